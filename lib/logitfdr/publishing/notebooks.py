"""An executed chapter in its two forms: a page of the book, and a notebook for plain Jupyter."""

import ast
import copy
import html
import itertools
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from .. import __version__
from . import parameters
from .page import KEY, quoted
from .plain import GLUE, plain_markdown, references, with_glue

UNFOLDED = {"parameters", "show-input"}
PROSE = "computed-prose"  # the tag of a code cell that stands for Markdown
_PREAMBLE = "from logitfdr.publishing.page import forget, quote\n\nforget()"


def for_jupyter(executed: NotebookNode) -> NotebookNode:
    """The notebook with plain Markdown, and its references at the end.

    A paragraph with computed numbers becomes a hidden code cell, so that a rerun writes it afresh.
    """
    notebook = _tidied(executed)
    glued = _glued(notebook)
    cited = []
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cited.append(with_glue(cell.source, glued))
            cells.extend(_prose_cells(cell, glued))
            continue
        cells.append(cell)
        if only_speaks(cell.source):
            cell.metadata.jupyter = {"source_hidden": True}
        for output in cell.outputs:
            if output.get("metadata", {}).get(KEY) is not None:
                cited.append(output.data["text/plain"])
                output.metadata[KEY] = {}
    quoting = [cell for cell in cells if PROSE in cell.metadata.tags]
    if quoting:
        quoting[0].source = f"{_PREAMBLE}\n{quoting[0].source}"
    notebook.cells = cells
    works = "".join(f"- {line}\n" for line in references("\n".join(cited)))
    closing = f"---\nMade with logitfdr {__version__}. To rerun it, install that with its `book` extra."
    if works:
        closing = f"## References\n\n{works}\n{closing}"
    notebook.cells.append(new_markdown_cell(closing, id="closing"))
    return notebook


def for_site(executed: NotebookNode, files: Path, link: str) -> NotebookNode:
    """The notebook with code folded, and computed prose and figures as MyST cells.

    Figures and their numbers are written to the folder `files`, which the page reaches by `link`.
    """
    notebook = _tidied(executed)
    glued = _glued(notebook)
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cells.append(new_markdown_cell(with_glue(cell.source, glued)))
        else:
            cells.extend(_site_cells(cell, files, link))
    return new_notebook(cells=cells, metadata=notebook.metadata)


def only_speaks(code: str) -> bool:
    """Whether a cell does nothing but word what others have computed."""

    def speaks(line: ast.stmt) -> bool:
        if isinstance(line, ast.If):
            return all(map(speaks, line.body + line.orelse))
        return ast.unparse(line).startswith(("say(", "glue("))

    return all(map(speaks, ast.parse(code).body))


def _tidied(executed: NotebookNode) -> NotebookNode:
    """A copy without papermill's notes or progress bars, and with each parameter stated once."""
    notebook = copy.deepcopy(executed)
    del notebook.metadata["papermill"]
    # papermill's own cell of parameters would silently undo a reader's change to the chapter's.
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.tags]
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags}
        if "parameters" in cell.metadata.tags:
            cell.source = parameters.restate(cell.source, notebook.metadata[KEY]["parameters"])
        if cell.cell_type == "code":
            cell.outputs = [
                out for out in cell.outputs if out.get("name") != "stderr" or "Warning" in out.text
            ]
    return notebook


def _glued(notebook: NotebookNode) -> dict[str, str]:
    values = {}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            ours = output.get("metadata", {}).get(KEY, {})
            values.update(ours.get("glue", {}))
    return values


def _prose_cells(cell: NotebookNode, glued: dict[str, str]) -> Iterator[NotebookNode]:
    """A Markdown cell, cut at the paragraphs that quote glued values."""
    paragraphs = plain_markdown(cell.source).split("\n\n")
    runs = itertools.groupby(paragraphs, key=lambda paragraph: bool(GLUE.search(paragraph)))
    for number, (computed, run) in enumerate(runs):
        text = "\n\n".join(run)
        name = f"{cell.id}-{number}"
        if computed:
            lines = "".join(f"    {line!r}\n" for line in text.splitlines(keepends=True))
            output = new_output("display_data", quoted(text, glued))
            metadata = {"tags": [PROSE], "jupyter": {"source_hidden": True}}
            yield new_code_cell(f"quote(\n{lines})", id=name, outputs=[output], metadata=metadata)
        else:
            yield new_markdown_cell(text, id=name, metadata={"tags": []})


def _site_cells(cell: NotebookNode, files: Path, link: str) -> Iterator[NotebookNode]:
    ours = [output.metadata[KEY] for output in cell.outputs if KEY in output.get("metadata", {})]
    others = [output for output in cell.outputs if KEY not in output.get("metadata", {})]
    if any("image/png" in output.get("data", {}) for output in others):
        raise RuntimeError(f"A figure has no caption or alt text. Pass it to `show` in:\n{cell.source}")
    if not only_speaks(cell.source):
        tags = list(cell.metadata.tags)
        if UNFOLDED.isdisjoint(tags):
            tags.append("hide-input")
        yield new_code_cell(cell.source, outputs=others, metadata={"tags": tags})
    for part in ours:
        if "myst" in part:
            yield new_markdown_cell(part["myst"])
        elif "figure" in part:
            yield new_markdown_cell(_figure(**part["figure"], texts=part["files"], files=files, link=link))


def _figure(name: str, caption: str, alt: str, texts: dict[str, str], files: Path, link: str) -> str:
    for ending, text in texts.items():
        (files / f"{name}{ending}").write_bytes(text.encode())
    download = f'<a class="numbers" href="{link}/{name}.csv" download>Numbers (CSV)</a>'
    phone = f'<source media="(max-width: 600px)" srcset="{link}/{name}-phone.svg">'
    image = f'<img src="{link}/{name}.svg" alt="{html.escape(alt)}">'
    picture = f"<picture>{phone}{image}" if "-phone.svg" in texts else f'<picture class="wide">{image}'
    return f"````{{drawing}} {name}\n{picture}</picture>\n\n{caption} {download}\n````"
