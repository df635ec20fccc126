"""Where the book, the studies and the data are: in the checkout, or packed into the installed package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKED = Path(__file__).parent / "_compendium"
IN_CHECKOUT = not _PACKED.is_dir()
ROOT = Path(__file__).resolve().parents[2] if IN_CHECKOUT else _PACKED
BOOK = ROOT / "book"
ANALYSIS = ROOT / "analysis"
DATA = ROOT / "data"
RESULTS = DATA / "results"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
