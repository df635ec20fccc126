"""The built site, gathered into one document and printed by the system's Chromium."""

import io
import os
import posixpath
import shutil
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import Error, sync_playwright
from pypdf import PdfReader

from .. import __version__
from ..compendium import BOOK, ROOT, replacing

BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "msedge",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
ONLINE_ONLY = {"explorer", "api", "changelog"}
NOT_PRINTED = ".headerlink, details.hide, a.numbers, .online, script, source"


def find_browser() -> str:
    """The program named by LOGITFDR_BROWSER, or else Chromium, Chrome or Edge."""
    chosen = os.environ.get("LOGITFDR_BROWSER")
    for name in [chosen] if chosen else BROWSERS:
        program = shutil.which(name)
        if program:
            return program
    if chosen:
        raise ValueError(f"LOGITFDR_BROWSER names {chosen}, which is not a program that can be run.")
    raise ValueError("The PDF needs Chromium, Chrome or Edge: install one, or name it in LOGITFDR_BROWSER.")


def check_browser(browser: str) -> None:
    """Raise if the browser does not start, which is better known before the book is built."""
    with sync_playwright() as playwright:
        try:
            playwright.chromium.launch(executable_path=browser).close()
        except Error as error:
            cause = error.message.splitlines()[0].removeprefix("BrowserType.launch: ")
            raise ValueError(
                f"The browser {browser} did not start ({cause}). Name another in LOGITFDR_BROWSER."
            ) from error


def print_book(site: Path, out: Path, browser: str) -> None:
    """Print twice: the first copy tells on which page each entry of the contents falls."""
    document = site / "book" / "_print.html"
    document.write_text(_document(site), "utf-8")
    try:
        with sync_playwright() as playwright, replacing(out) as draft:
            page = playwright.chromium.launch(executable_path=browser).new_page()
            page.goto(document.as_uri(), timeout=300_000)
            page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => true)")
            proof: Any = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
            places = proof.named_destinations.items()
            numbers = {
                f"#{name.lstrip('/')}": proof.get_destination_page_number(at) + 1 for name, at in places
            }
            fill = "a => a.lastChild.textContent = numbers[a.getAttribute('href')]"
            page.evaluate(f"numbers => document.querySelectorAll('nav a').forEach({fill})", numbers)
            page.pdf(path=draft, prefer_css_page_size=True, print_background=True, outline=True, tagged=True)
    finally:
        document.unlink()


def _document(site: Path) -> str:
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    title = escape(yaml.safe_load((ROOT / "_config.yml").read_text("utf-8"))["title"])
    contents = []
    articles = []
    toc["parts"].insert(0, {"caption": "", "chapters": [{"file": toc["root"]}]})
    for part in toc["parts"]:
        contents.append(f"<p>{escape(part['caption'])}</p>")
        for name in (posixpath.basename(chapter["file"]) for chapter in part["chapters"]):
            if name not in ONLINE_ONLY:
                article = _article(site, name)
                articles.append(article)
                heading = article.h1.decode_contents()
                contents.append(f'<a href="#{name}"><span>{heading}</span><span>000</span></a>')
    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf").as_uri()  # it ships the STIX fonts
    style = (BOOK / "_static" / "print.css").read_text("utf-8").replace("FONTS", fonts)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{style}</style>'
        '<script>MathJax = {options: {ignoreHtmlClass: "mathjax_ignore", processHtmlClass: "math"}}</script>'
        '<script src="../_static/mathjax/tex-chtml.js"></script>'
        f"<header><div>{title}</div><p>An independent reproduction of two papers, and more</p>"
        f"<p>The logitfdr developers<br>Version {__version__}</p><p>Licensed under CC BY 4.0</p></header>"
        f"<nav><h1>Contents</h1>{''.join(contents)}</nav>{''.join(map(str, articles))}</html>"
    )


def _article(site: Path, name: str) -> Any:
    """A page's text, with anchors that are unique in the whole book and links that stay inside it."""
    page = BeautifulSoup((site / "book" / f"{name}.html").read_text("utf-8"), "html.parser")
    article: Any = page.select_one("article.bd-article")
    for element in article.select(NOT_PRINTED):
        element.extract()
    for element in article.select("[id]"):
        element["id"] = f"{name}--{element['id']}"
    article["id"] = name
    for link in article.select("a[href]:not([href*='://'])"):
        file, _, anchor = link["href"].partition("#")
        target = posixpath.basename(file).removesuffix(".html") or name
        link["href"] = f"#{target}--{anchor}" if anchor else f"#{target}"
        if target in ONLINE_ONLY or file.startswith(("../files", "../logitfdr.pdf")):
            link.unwrap()
    return article
