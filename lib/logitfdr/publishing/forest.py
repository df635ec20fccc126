"""Odds ratios with their intervals, drawn so that any names and any range stay readable."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from .. import plots
from ..preparing.encoding import PER_SD
from ..tables.printing import display_width
from ..tables.ranking import COVARIATE, SELECTED

LIMIT = 1000  # the axis ends here at the most, and at its inverse
_LABEL_WIDTH = 34  # characters, which leave over half of the figure to the axes
_LOOKS = {
    SELECTED: ("selected", "o", plots.BLUE),
    "": ("not selected", "x", plots.GREY),
    COVARIATE: ("covariate", "s", plots.ORANGE),
}


def forest(terms: pd.DataFrame) -> Figure:
    """Draw rows of `leading_terms`, each numbered by its index. An arrow is an interval that goes on."""
    figure, (ax,) = plots.panels(1)
    figure.set_size_inches(plots.WIDTH, 1.4 + 0.34 * len(terms))
    values = terms[["odds_ratio", "low", "high"]].to_numpy()
    finite = values[(values > 0) & np.isfinite(values)]
    left = max(finite.min(initial=1) / 1.3, 1 / LIMIT)
    right = min(finite.max(initial=1) * 1.3, LIMIT)

    for row, (finding, (ratio, low, high)) in enumerate(zip(terms["finding"], values, strict=True)):
        label, marker, colour = _LOOKS[finding]
        ax.hlines(row, max(low, left), min(high, right), color=colour, linewidth=1.6)
        ax.plot(ratio, row, marker, color=colour, label=label)
        if low < left:
            ax.plot(left, row, "<", color=colour, clip_on=False)
        if high > right:
            ax.plot(right, row, ">", color=colour, clip_on=False)
    ax.axvline(1, color=plots.GREY, linewidth=1, linestyle=":")
    ax.set(xscale="log", xlabel="adjusted odds ratio", xlim=(left, right), ylim=(len(terms) - 0.5, -0.5))
    labels = []
    families = list(font_manager.FontProperties().get_family())
    for number, name, per in terms[["name", "per"]].itertuples():
        text = name if per == PER_SD else f"{name}: {per}"
        needed = _fonts_for(text)
        labels.append(f"no. {number} in the table" if needed is None else _wrapped(f"{number}. {text}"))
        families += [family for family in needed or [] if family not in families]
    ax.set_yticks(range(len(terms)), labels, parse_math=False, fontsize=9, fontfamily=families)
    _plain_ticks(ax, left, right)
    plots.legend_below(figure)
    return figure


def _fonts_for(text: str) -> list[str] | None:
    """The installed font that a text needs besides the usual one, if any, or None if none has its letters."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = {ord(letter) for letter in text if not usual.get_char_index(ord(letter))}
    if not lacking:
        return []
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name):
        regular = entry.style == "normal" and entry.weight == 400
        if regular and "lastresort" not in entry.name.replace(" ", "").lower():  # which draws boxes
            font = font_manager.get_font(entry.fname)
            if all(font.get_char_index(letter) for letter in lacking):
                return [entry.name]
    return None


def _wrapped(text: str) -> str:
    """At most two lines."""
    width = _LABEL_WIDTH * len(text) // display_width(text)
    lines = textwrap.wrap(text, width)
    if len(lines) > 2:  # long names often differ only at their ends
        lines = [lines[0], f"…{text[1 - width :]}"]
    return "\n".join(lines)


def _plain_ticks(ax: Axes, left: float, right: float) -> None:
    """The finest round numbers that stand over a sixth of the axis apart, as a phone needs, written out."""
    decades = 10.0 ** np.arange(-3, 4)
    leading_digits = ([1, 1.25, 1.5, 2, 3, 4, 5, 6.5, 8], [1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1])
    choices = [np.outer(decades, digits).ravel() for digits in leading_digits]
    for ticks in [*choices, decades[1::2]]:
        if np.diff(np.log(ticks)).min() > np.log(right / left) / 5.5:
            break
    ticks = ticks[(ticks >= left) & (ticks <= right)]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
