"""What a chapter calls to put computed prose, tables and figures on its page.

Each shows plain Markdown in Jupyter, and leaves what the book needs in the output's metadata. Its
plain-text form holds its numbers, for nbval to compare.
"""

from __future__ import annotations

import base64
import inspect
import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import DisplayHandle, display

from . import figures
from .plain import GLUE, plain_markdown, with_glue

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KEY = "logitfdr"  # of an output's metadata
_glued: dict[str, str] = {}
_quoting: dict[str, DisplayHandle] = {}  # where each text of `quote` stands


def say(text: str) -> None:
    """Show MyST Markdown as part of the prose. Indentation is removed, and an empty text shows nothing."""
    text = inspect.cleandoc(text)
    if text:
        _display({"text/markdown": plain_markdown(text), "text/plain": text}, myst=text)


def glue(**values: str | float) -> None:
    """Name values, which any Markdown cell of the chapter can quote with the role `glue:text`."""
    texts = {name: _format(value) for name, value in values.items()}
    listing = "\n".join(f"{name}: {text}" for name, text in texts.items())
    _display({"text/plain": listing, "text/markdown": ""}, glue=texts)  # Jupyter shows the empty form
    _glued.update(texts)
    for text, place in _quoting.items():
        if not texts.keys().isdisjoint(GLUE.findall(text)):
            place.update(quoted(text, _glued), raw=True)


def quote(text: str) -> None:
    """Show prose that quotes glued values. Each is a gap until a later cell glues it, and is then filled in.

    In a notebook for Jupyter this stands for the Markdown that quotes them, which could not follow a rerun.
    """
    _quoting[text] = display(quoted(text, _glued), raw=True, display_id=True)


def quoted(text: str, values: Mapping[str, str]) -> dict[str, str]:
    """The output of `quote`."""
    gaps = dict.fromkeys(GLUE.findall(text), "…")
    return {"text/markdown": plain_markdown(with_glue(text, {**gaps, **values}))}


def forget() -> None:
    """Drop the values that were glued, so that a run which stops early shows none from the run before."""
    _glued.clear()
    _quoting.clear()


def literal(text: object) -> str:
    """A user's text, such as a column's name, in a form that Markdown shows exactly as it is."""
    special = r"[^\w ,;?%/-]|(?<![^\W_])_|_(?![^\W_])|^-"  # an underscore inside a word is harmless
    return re.sub(special, lambda found: f"&#{ord(found[0])};", " ".join(str(text).split()))


def table(frame: pd.DataFrame, caption: str = "", formats: str | Mapping[str, str] = "") -> None:
    """Show a table. Its headers and text cells are Markdown, and its index is shown if it has a name.

    `formats` is a format such as ".2f", for all floats or by column. The default is three digits.
    """
    body = markdown_table(frame, formats)
    say(f":::{{table}} {' '.join(caption.split())}\n{body}\n:::" if caption else body)


def markdown_table(frame: pd.DataFrame, formats: str | Mapping[str, str] = "") -> str:
    """The text that `table` shows."""
    frame = frame.reset_index() if any(frame.index.names) else frame
    specs = [formats if isinstance(formats, str) else formats.get(name, "") for name in frame.columns]
    header = [str(name) for name in frame.columns]
    alignment = ["--:" if pd.api.types.is_numeric_dtype(dtype) else ":--" for dtype in frame.dtypes]
    rows = [header, alignment]
    for values in frame.itertuples(index=False):
        rows.append([_format(value, spec) for value, spec in zip(values, specs, strict=True)])
    return "\n".join(_table_line(row) for row in rows)


def _table_line(cells: list[str]) -> str:
    escaped = [cell.replace("|", r"\|") for cell in cells]
    return f"| {' | '.join(escaped)} |"


def show(figure: Figure, name: str, *, caption: str, alt: str, data: pd.DataFrame) -> None:
    """Show a figure and close it.

    `name` begins with "fig-", is unique in the book, and is the label for the role `numref`. `data` holds
    all that the figure draws, in named columns, and is its CSV for download.
    """
    if not re.fullmatch(r"fig-[a-z0-9-]+", name) or not caption.strip() or not alt.strip():
        raise ValueError(f"A figure needs a name such as 'fig-power', a caption and alt text: see {name!r}.")
    caption = " ".join(caption.split())
    alt = " ".join(alt.split())
    png, drawings = figures.render(figure)
    _display(
        {
            "image/png": base64.b64encode(png).decode(),
            "text/plain": f"<{name}, of mean sizes {_sizes(data)}>",
        },
        {"image/png": {"width": round(100 * figure.get_figwidth()), "alt": alt}},
        figure={"name": name, "caption": caption, "alt": alt},
        files={".csv": data.to_csv(index=False, float_format="%.6g"), **drawings},
    )
    _display({"text/markdown": plain_markdown(f"**{{numref}}`{name}`.** {caption}"), "text/plain": caption})


def _sizes(data: pd.DataFrame) -> str:
    """A number for each numeric column, by which a snapshot notices that a figure has changed."""
    sizes = data.select_dtypes("number").astype(float).abs()
    return " ".join(f"{size:.3g}" for size in sizes[sizes < float("inf")].mean().round(6))


def _display(data: dict[str, str], metadata: dict[str, Any] | None = None, **for_book: Any) -> None:
    display(data, raw=True, metadata={KEY: for_book, **(metadata or {})})


def _format(value: Any, spec: str = "") -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{int(value):,}"
    number = float(value)
    if not spec:
        spec = ",.0f" if abs(number) >= 999.5 else ".3g"  # three digits, but never an exponent
    return format(number, spec).replace("-", "−")
