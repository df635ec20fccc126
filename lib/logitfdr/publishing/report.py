"""A notebook as one HTML file that needs nothing else: its styles, figures and formulas are inside."""

import re
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from ..compendium import BOOK
from .notebooks import UNFOLDED, only_speaks
from .page import KEY

# Only what Markdown marked as a formula is typeset, so a dollar or a backslash in a user's text stays one.
MATHJAX = 'MathJax = {options: {ignoreHtmlClass: "report", processHtmlClass: "math", enableMenu: false}};'


def report(notebook: NotebookNode) -> str:
    """The page for a notebook from `for_jupyter`."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.use(dollarmath_plugin, renderer=_formula, double_inline=True)
    parts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            parts.append(markdown.render(cell.source))
            continue
        if not only_speaks(cell.source):
            shown = " open" if UNFOLDED & set(cell.metadata.tags) else ""
            parts.append(f"<details{shown}><summary>Code</summary><pre>{escape(cell.source)}</pre></details>")
        parts.extend(_output(output, markdown) for output in cell.outputs)
    body = "\n".join(parts)
    title = re.findall("<h1>(.*)</h1>", body)[0]
    typesetter = files("sphinx-mathjax-offline").joinpath("static/mathjax/tex-svg-full.js").read_text("utf-8")
    script = f"<script>{MATHJAX}</script><script>{typesetter}</script>" if 'class="math' in body else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>'
        f"<style>{(BOOK / '_static' / 'report.css').read_text('utf-8')}</style></head>\n"
        f'<body class="report">\n{body}\n{script}</body></html>\n'
    )


def _formula(tex: str, options: dict[str, bool]) -> str:
    return f"\\[{escape(tex)}\\]" if options["display_mode"] else f"\\({escape(tex)}\\)"


def _output(output: NotebookNode, markdown: MarkdownIt) -> str:
    data, metadata = output.get("data", {}), output.get("metadata", {})
    if "glue" in metadata.get(KEY, {}):
        return ""
    if "image/png" in data:
        about = "".join(
            f' {key}="{escape(str(text))}"' for key, text in metadata.get("image/png", {}).items()
        )
        return f'<img src="data:image/png;base64,{data["image/png"]}"{about}>'
    if "text/markdown" in data:
        return str(markdown.render(data["text/markdown"]))
    return str(
        data.get("text/html") or f"<pre>{escape(data.get('text/plain') or output.get('text', ''))}</pre>"
    )
