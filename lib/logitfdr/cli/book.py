"""Execute every chapter and build the book."""

import argparse
import shutil
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("--set", default="paper", metavar="NAME", help="a parameter set (default: paper)")
    parser.add_argument(
        "--out", type=Path, default=Path("_build"), metavar="DIR", help="gets html/ (default: _build)"
    )
    parser.add_argument("--pdf", action="store_true", help="also print DIR/logitfdr.pdf, with Chromium")


def run(arguments: argparse.Namespace) -> None:
    """Build the site, with warnings as errors."""
    from jupyter_book.sphinx import build_sphinx

    from .. import checks
    from ..compendium import ROOT
    from ..publishing.chapters import Chapter, chapter_names

    set_names = dict.fromkeys(name for chapter in chapter_names() for name in Chapter(chapter).sets)
    checks.choice("--set", arguments.set, set_names)
    if arguments.pdf:
        from ..publishing import pdf

        browser = pdf.find_browser()
        pdf.check_browser(browser)
    site = arguments.out.resolve() / "html"
    site.mkdir(parents=True, exist_ok=True)
    index = site / "index.html"
    had_index = index.exists()  # Jupyter Book writes this redirect only where there is none
    failed = build_sphinx(
        ROOT,
        site,
        noconfig=True,
        path_config=ROOT / "_config.yml",
        confoverrides={
            "latex_individualpages": False,
            "external_toc_path": (ROOT / "_toc.yml").as_posix(),
            "logitfdr_set": arguments.set,
            "logitfdr_pdf": arguments.pdf,
        },
        quiet=True,
        freshenv=True,
        warningiserror=True,
        keep_going=True,
    )
    if isinstance(failed, KeyboardInterrupt):  # Jupyter Book catches it, and returns it
        raise failed
    if failed:
        raise SystemExit("logitfdr: the book has the faults shown above.")
    if had_index:
        print(f"Wrote {site / 'book' / 'intro.html'}, and left {index} as it was", file=sys.stderr)
    else:
        print(f"Wrote {index}", file=sys.stderr)
    if arguments.pdf:
        pdf.print_book(site, site.parent / "logitfdr.pdf", browser)
        shutil.copy(site.parent / "logitfdr.pdf", site)
        print(f"Wrote {site.parent / 'logitfdr.pdf'}", file=sys.stderr)
