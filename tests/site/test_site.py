import functools
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pypdf import PdfReader

import logitfdr as lf
from logitfdr.compendium import ROOT
from logitfdr.publishing.chapters import Chapter, chapter_names
from logitfdr.publishing.plain import ROLE

PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
# MathJax draws an unknown command in red, and leaves a formula that it cannot find the end of as text.
BAD_FORMULAS = """async () => {
    await window.MathJax?.startup?.promise;
    const errors = document.querySelectorAll('mjx-merror, [data-mjx-error], mtext[mathcolor="red"]');
    const raw = [...document.querySelectorAll('.math')].filter(e => !e.querySelector('mjx-container'));
    return [...errors, ...raw].map(e => e.textContent);
}"""


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@functools.cache
def anchors(path):
    return {element["id"] for element in parsed(path).select("[id]")}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_loads_offline_with_its_formulas_and_fits_a_phone(name, page):
    page.goto(f"/{name}.html")
    assert page.evaluate(BAD_FORMULAS) == []
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert lf.__version__ in page.locator("footer.bd-footer-content").inner_text()


def test_a_broken_formula_would_be_noticed(page):
    page.goto("/book/equations.html")
    page.evaluate(BAD_FORMULAS)
    page.evaluate(r"async () => document.body.append(await MathJax.tex2chtmlPromise('\\nosuchcommand'))")
    page.evaluate("MathJax.typesetPromise()")
    assert page.locator("mjx-merror, [style*='color: red']").count()


@pytest.mark.parametrize("name", PAGES)
def test_no_link_is_broken_and_no_markup_shows(name, site):
    path = site / f"{name}.html"
    for element in parsed(path).select("a[href], img[src], source[srcset]"):
        link = urlsplit(element.get("href") or element.get("src") or element["srcset"])
        if not link.scheme:
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file(), link
            assert not link.fragment or unquote(link.fragment) in anchors(target), link
    texts = parsed(path).article.find_all(string=True)
    prose = "".join(text for text in texts if not text.find_parent(["pre", "code", "script"]))
    assert not re.findall(r".{0,30}(?:\$|\{glue|\{cite|:::|``).{0,30}", prose)


def test_the_front_page_is_at_the_top_and_the_menu_opens_on_a_phone(page):
    page.goto("/")
    page.wait_for_url("**/intro.html")
    link = page.locator("nav.bd-links a[href='explorer.html']")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    link.click()
    page.wait_for_url("**/explorer.html")


def test_search_finds_a_term(page):
    page.goto("/search.html?q=malignant")
    expect(page.locator("#search-results a[href*='wisconsin']").first).to_be_visible()


def test_figures_turn_over_in_dark_mode(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/book/intro.html")
    expect(page.locator("figure img")).to_have_css("filter", re.compile("invert"))


def test_repository_links_are_absent_until_the_address_is_set(site):
    is_set = 'logitfdr_repository: ""' not in (ROOT / "_config.yml").read_text("utf-8")
    links = parsed(site / "book" / "equations.html").select("a[href*='github.com'], a[href*='mybinder']")
    assert bool(links) == is_set


def test_every_figure_has_its_numbers(site):
    for name in PAGES:
        for figure in parsed(site / f"{name}.html").select("article figure"):
            numbers = pd.read_csv(site / "book" / figure.select_one("a.numbers")["href"])
            assert numbers.select_dtypes("number").notna().sum().sum() >= 4


@pytest.mark.parametrize("name", [name for name in chapter_names() if Chapter(name).defaults])
def test_a_download_is_plain_markdown(name, site):
    notebook = nbformat.read(site / "files" / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    text = "\n".join(texts + [output.get("data", {}).get("text/markdown", "") for output in outputs])
    assert not ROLE.findall(text)
    assert not re.findall(r"(?m)^.*(?::::|```\{|\((?:eq|sec)-[\w-]+\)|“sec-).*$", text)


def test_a_download_runs_in_plain_jupyter(site, tmp_path):
    (tmp_path / "mine.ipynb").write_bytes((site / "files" / "equations.ipynb").read_bytes())
    script = "import nbclient, nbformat; nbclient.execute(nbformat.read('mine.ipynb', 4))"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_pdfs_contents_point_at_its_chapters(site):
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(site.parent / "logitfdr.pdf").pages]
    entries = re.findall(r"(\d+)\. \D+ (\d+)", pages[1])
    assert len(entries) >= 5
    for chapter, number in entries:
        assert pages[int(number) - 1].startswith(f"{number} {chapter}. ")
    assert "Bibliography" in " ".join(pages[-3:])
    assert "\\(" not in " ".join(pages)
