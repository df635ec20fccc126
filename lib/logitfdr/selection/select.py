"""The front door: selects variables at a false discovery rate, by any of the methods."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats, Mask
from ..results import Result, axes
from ..seeds import Seed
from . import filters, gaussian_mirror, likelihood, splitting
from .evidence import Data, Evidence

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

METHODS: dict[str, Callable[..., Evidence]] = {
    "knockoff": filters.knockoff,
    "knockoff-lsm": filters.knockoff_lsm,
    "knockoff-derandomized": filters.knockoff_derandomized,
    "ds": splitting.ds,
    "mds": splitting.mds,
    "ds-fast": splitting.ds_fast,
    "mds-fast": splitting.mds_fast,
    "gm": gaussian_mirror.gm,
    "sbh": splitting.sbh,
    "cauchy-bh": splitting.cauchy_bh,
    "bhq": likelihood.bhq,
    "abhq": likelihood.abhq,
}


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Result):
    """The variables selected, with the evidence.

    Attributes
    ----------
    selected
        A mask over X's columns: `statistic >= threshold`. A constant column has statistic 0.
    levels
        The least level at which each column is selected (1 for none), or NaN if the method defines none.
    detail
        What was computed, in words.
    names
        A DataFrame's column names, or positions from 0.
    """

    method: str
    fdr: float
    selected: Mask
    statistic: Floats
    threshold: float
    levels: Floats = field(repr=False)
    detail: str = field(repr=False)
    names: list[Any] = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each column, the strongest first."""
        import pandas as pd

        columns = {"selected": self.selected, "statistic": self.statistic, "level": self.levels}
        return pd.DataFrame(columns, index=self.names).sort_values(
            "statistic", ascending=False, kind="stable"
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each column's statistic, and the threshold."""
        ax = axes(ax)
        for mask, label in ((self.selected, "selected"), (~self.selected, "not selected")):
            ax.scatter(np.flatnonzero(mask), self.statistic[mask], s=12, label=label)
        if np.isfinite(self.threshold):
            ax.axhline(self.threshold, color="grey", linestyle=":")
        ax.set(xlabel="column", ylabel="statistic")
        ax.legend()
        return ax


def select(
    X: ArrayLike,
    y: ArrayLike,
    fdr: float = 0.1,
    method: str = "knockoff",
    covariates: ArrayLike | None = None,
    *,
    rng: Seed = None,
    **options: Any,
) -> Selection:
    """Select the columns of X that bear on y given the others, at a false discovery rate.

    Columns are standardised, and every fit has an intercept.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
    y : array of n labels with two values
    fdr : float
        The level: the expected share of the selections that may be false.
    method : str
        A key of `METHODS`.
    covariates : array, optional
        Columns that are always in the model and never selected.
    rng : int or Generator, optional
        Seeds knockoffs and splits.
    **options
        The method's own, such as `splits`, `mirror`, `by` or `covariance`.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=20, sparsity=0.2, kappa2=9, signal="two-point").draw(100, rng=0)
    >>> bool(select(X, y, method="ds", rng=0).selected[coef != 0].all())
    True
    """
    fdr = checks.number("fdr", fdr, 0, 1)
    function = METHODS[checks.choice("method", method, METHODS)]
    known = list(inspect.signature(function).parameters)[3:]
    if unknown := [name for name in options if name not in known]:
        raise ValueError(f"The method {method} has no option {unknown[0]}. It has: {', '.join(known)}.")
    data = Data.checked(X, y, covariates)
    evidence, kept = function(data, fdr, rng, **options), np.isfinite(data.scales)
    statistic, levels = np.zeros(len(kept)), np.ones(len(kept))
    statistic[kept], levels[kept] = evidence.statistic, np.nan if evidence.levels is None else evidence.levels
    names = list(getattr(X, "columns", range(len(kept))))
    selected = kept & (statistic >= evidence.threshold)
    return Selection(method, fdr, selected, statistic, evidence.threshold, levels, evidence.detail, names)
