"""A selection in sentences."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from ..preparing.encoding import PER_SD
from ..words import listed, plural

if TYPE_CHECKING:
    from .result import Discovery, Selection

SMALL_CLASS = 10  # with fewer in a class, an odds ratio is too rough to plan a larger study on
SETS = (
    "A set says that at least one of its members is a signal, and not which: they can stand in for one "
    "another. No member is a finding on its own."
)
GROUPS = "A group is one discovery. It says that some column of it matters, and not which."
UNSETTLED = (
    "The Markov chains did not agree before their time ran out, so only what every chain supports is claimed."
)


def claim(found: Selection, discovery: Discovery) -> str:
    """What one discovery says."""
    if len(discovery.names) == 1:
        return repr(discovery.names[0])
    return f"at least one of {listed(discovery.names)}"


def count(found: Selection) -> str:
    """How many discoveries there are, of how many possible."""
    things = "groups of variables" if found.grouped else "variables"
    named = len(found.discoveries) - len(found.sets)
    text = f"{named:,} of {_candidates(found):,} {things}"
    return f"{text} and {plural(len(found.sets), 'set')}" if found.sets else text


def _candidates(found: Selection) -> int:
    """How many variables or groups could be discovered. Covariates and what was set aside could not."""
    return len({found.groups[j] for j in np.flatnonzero(found.columns.analysed >= 0)})


def association(found: Selection) -> str:
    """Whether there is any signal, and how many columns differ between the classes."""
    p_value = found.signal_p_value
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if p_value <= 0.05:
        verdict = "There is evidence of some signal"
    elif found.discoveries or found.associated.any():
        verdict = "The overall test for a signal is not conclusive on its own"
    else:
        verdict = "There is no clear evidence of any signal"
    given = ", given the covariates" if found.data.covariates.size else ""
    differing = int(found.associated.sum())
    if not differing:
        return f"{verdict} ({shown}). No single variable clearly differs between the classes{given}."
    verb = "differs" if differing == 1 else "differ"
    return (
        f"{verdict} ({shown}). Taken one at a time, {plural(differing, 'variable')} {verb} between the "
        f"classes{given}, at the same false discovery rate. That is association, and not discovery: a "
        "variable can differ only because it tracks another."
    )


def advice(found: Selection) -> str:
    """How to read the discoveries or, if there are none, why and what would change that."""
    sentences = [] if found.discoveries else _why_empty(found)
    if found.sets:
        sentences.append(SETS)
    if found.selected.sum() > len(found.discoveries) - len(found.sets):
        sentences.append(GROUPS)
    if not found.converged:
        sentences.append(UNSETTLED)
    return " ".join(sentences)


def _why_empty(found: Selection) -> list[str]:
    sentences = [f"Nothing is discovered at level {found.fdr:g}."]
    least = found.record.least_discoveries(found.fdr)
    if least > 1:
        sentences.append(
            f"The threshold of {found.method} needs about {least} discoveries to make any: the method 'auto' "
            "can find fewer."
        )
    nearest = found.ranking()[0]
    name = found.names[nearest]
    level = found.levels[nearest]
    if level <= 0.5:
        sentences.append(f"Level {math.ceil(100 * level) / 100:g} would select {name!r}, the nearest.")
    elif found.fdr >= 0.5:
        sentences.append(f"The nearest is {name!r}.")
    elif not np.isnan(level):
        sentences.append(f"Nor would any level up to 0.5 select a variable. The nearest is {name!r}.")
    smaller_class = found.data.smaller_class
    if smaller_class < SMALL_CLASS:
        sentences.append(f"The smaller class has only {plural(smaller_class, found.columns.row_noun)}.")
    if _overlapping(found):
        groups = "wider groups" if found.grouped else "groups"
        sentences.append(
            f"Yet {found.associated.sum():,} variables differ between the classes. They overlap so much that "
            "these rows cannot tell which of them carry the signal: report them as associated, or ask about "
            f"{groups} of them."
        )
    elif smaller_class >= SMALL_CLASS:
        sentences += _rows_needed(found, nearest)
    return sentences


def _overlapping(found: Selection) -> bool:
    """Whether several associated columns are strongly correlated with the clearest of them."""
    associated = np.flatnonzero(found.associated)
    if len(associated) < 3:
        return False
    clearest = associated[np.argmin(found.association_levels[associated])]
    analysed = found.columns.analysed
    correlations = found.data.X[:, analysed[clearest]] @ found.data.X[:, analysed[associated]] / found.rows
    return bool(np.sum(np.abs(correlations) > 0.5) >= 3)


def _rows_needed(found: Selection, nearest: int) -> list[str]:
    """A sentence on the sample that would find the nearest variable, if that is within reach."""
    coef = found.effects.coef[nearest]
    se = found.effects.se[nearest]
    per = found.effects.per[nearest]
    # A lone signal is found four times in five at about this z-score, and z grows like √n.
    needed_z = ndtri(0.8) - ndtri(found.fdr / 4 / _candidates(found))
    rows = found.rows * (needed_z * se / max(abs(coef), 1e-9)) ** 2
    if not found.rows < rows < 100 * found.rows:
        return []
    unit = "per standard deviation" if per == PER_SD else f"for {per}"
    sample = plural(int(float(f"{rows:.2g}")), found.columns.row_noun)
    return [
        f"If the odds ratio of {found.names[nearest]!r} is truly {np.exp(coef):.3g} {unit}, the method "
        f"'auto' would probably find it in about {sample} instead of {found.rows:,}. Expect to "
        "need more, as the largest of many estimates is usually too large."
    ]
