"""A selection, with its ranked table and an account of what it may have missed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from ..checks import Floats, Indices, Mask
from ..preparing.encoding import PER_SD
from ..results import Result, axes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Effects(NamedTuple):
    """Each variable's adjusted log odds ratio, its standard error, and what it compares.

    `missed` is the posterior's expected number of signals among the variables that it did not select.
    `stand_ins` names each selected variable that two others could replace, followed by those two.
    """

    coef: Floats
    se: Floats
    per: list[str]
    missed: float
    stand_ins: list[list[Any]]


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Result):
    """The variables selected, with the evidence. Arrays have an entry for each column of X.

    A discovery is conditional: the variable tells something about the outcome that the other columns do not.

    Attributes
    ----------
    method, detail, assumes
        The method that ran, what it computed, and what its FDR rests on.
    selected
        A mask: `statistic >= threshold`. A column that was set aside has statistic 0.
    levels
        The least level at which each column is selected (1 for none), or NaN if the method defines none.
    names
        A DataFrame's column names, or positions from 0.
    groups
        A label for each column. Columns with the same label are selected together, as one discovery.
    rows, cases
        The number of rows, and of cases among them.
    filled
        The number of missing values that were filled.
    notes
        Sentences on what was filled, set aside, merged or given a curve.
    """

    method: str
    fdr: float
    selected: Mask
    statistic: Floats
    threshold: float
    levels: Floats
    detail: str
    assumes: str
    names: list[Any]
    groups: list[Any]
    rows: int
    cases: int
    filled: Indices
    notes: list[str]
    estimate: Effects | Callable[[], Effects]

    def __repr__(self) -> str:
        found = [self.names[j] for j in np.flatnonzero(self.selected)]
        listed = ", ".join(map(repr, found[:10])) + ", …" * (len(found) > 10)
        return f"<Selection by {self.method} at level {self.fdr:g}: {self.count}{': ' * bool(found)}{listed}>"

    @property
    def grouped(self) -> bool:
        """Whether some columns can only be selected together."""
        return len(set(self.groups)) < len(self.groups)

    @property
    def count(self) -> str:
        """How many discoveries there are, of how many possible, in words. A group is one."""
        found = {label for label, selected in zip(self.groups, self.selected, strict=True) if selected}
        things = "groups of variables" if self.grouped else "variables"
        return f"{len(found):,} of {len(set(self.groups)):,} {things}"

    @cached_property
    def effects(self) -> Effects:
        """The estimates behind the odds ratios. Any that need a fit of their own get it on first use."""
        return self.estimate() if callable(self.estimate) else self.estimate

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, the strongest first.

        `odds_ratio` is per standard deviation, or between the categories in `per`, and `low` and `high` are
        its 95% interval. It is adjusted for the covariates, and for the other columns as far as they seem to
        be signals. It is not shrunk, so for a variable that was only just selected it tends to be too large.
        """
        import pandas as pd

        coef, se, per, *_ = self.effects
        with np.errstate(over="ignore"):
            odds_ratio, low, high = np.exp(coef + np.outer([0, -1, 1], ndtri(0.975) * se))
        columns = {"selected": self.selected, "level": self.levels, "odds_ratio": odds_ratio}
        columns |= {"low": low, "high": high, "per": per, "statistic": self.statistic}
        frame = pd.DataFrame(columns, index=pd.Index(self.names, name="name", tupleize_cols=False))
        if self.grouped:
            frame["group"] = self.groups
        return frame.iloc[self._ranking()]

    def _ranking(self) -> Indices:
        z = np.nan_to_num(np.abs(self.effects.coef / self.effects.se), nan=-1)
        first = {label: j for j, label in enumerate(self.groups)}
        group = np.array([first[label] for label in self.groups])
        strongest = np.full(len(z), -1.0)
        np.maximum.at(strongest, group, z)
        return np.lexsort((-z, group, -strongest[group], -self.statistic, z < 0))

    @property
    def advice(self) -> str:
        """Why the selection is empty and what would change that, or what it may have missed or mistaken."""
        missed, sentences = self.effects.missed, []
        if not self.selected.any():
            sentences = self._why_empty()
        elif self.grouped:
            sentences = ["A group is one discovery. It says that some column of it matters, and not which."]
        if self.method == "posterior" and missed >= 1:
            sentences.append(
                f"The model expects {missed:.0f} signal{'s' * (missed >= 1.5)} among the columns not "
                f"selected, too weak or too like other columns to name."
            )
            if not self.grouped:
                sentences.append(
                    "If columns are strongly correlated, selecting groups of them may find more."
                )
        if self.method == "posterior" and (found := self.effects.stand_ins):
            listed = "; ".join("{!r} for {!r} and {!r}".format(*names) for names in found[:5])
            more = f"; and {len(found) - 5} more" if len(found) > 5 else ""
            sentences.append(
                f"The data cannot rule out that a selected column stands in for two others: {listed}{more}. "
                "It was preferred as the simpler account."
            )
        return " ".join(sentences)

    def _why_empty(self) -> list[str]:
        best = self._ranking()[0]
        name, level, (coef, se, per, *_) = self.names[best], self.levels[best], self.effects
        sentences = [f"Nothing is selected at level {self.fdr:g}."]
        if thresholded := self.method.startswith(("knockoff", "ds", "mds", "gm")):
            least = np.ceil((2 if self.method == "knockoff-derandomized" else 1) / self.fdr)
            sentences.append(
                f"The threshold of {self.method} needs about {least:.0f} discoveries to make any: the method "
                f"'auto' can find fewer."
            )
        if level <= 0.5:
            sentences.append(f"Level {np.ceil(100 * level) / 100:g} would select {name!r}, the nearest.")
        elif not np.isnan(level):
            sentences.append(f"Nor would any level up to 0.5 select one. The nearest is {name!r}.")
        if (fewest := min(self.cases, self.rows - self.cases)) < 10:
            sentences.append(f"The smaller class has only {fewest} row{'s' * (fewest > 1)}.")
        # A lone signal is found four times in five at about this z-score, and z grows like √n.
        needed = ndtri(0.8) - ndtri(self.fdr / 4 / len(set(self.groups)))
        rows = self.rows * (needed * se[best] / max(abs(coef[best]), 1e-9)) ** 2
        if self.rows < rows < 100 * self.rows:
            unit = "per standard deviation" if per[best] == PER_SD else f"for {per[best]}"
            sentences.append(
                f"If the odds ratio of {name!r} is truly {np.exp(coef[best]):.3g} {unit}, about "
                f"{float(f'{rows:.2g}'):,.0f} rows instead of {self.rows:,} would probably find it"
                f"{' by that method' * thresholded}. "
                "Expect to need more, as the largest of many estimates is usually too large."
            )
        return sentences

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each column's statistic, and the threshold."""
        ax = axes(ax)
        for mask, label, marker in ((self.selected, "selected", "o"), (~self.selected, "not selected", "x")):
            ax.scatter(np.flatnonzero(mask), self.statistic[mask], s=14, marker=marker, label=label)
        if np.isfinite(self.threshold):
            ax.axhline(self.threshold, color="grey", linestyle=":")
        ax.set(
            xlabel="column", ylabel="probability of a signal" if self.method == "posterior" else "statistic"
        )
        ax.legend()
        return ax
