"""A study plan: its numbers, its curve, and a sentence for a proposal."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..checks import Floats
from ..results import Result, axes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_AXES = {"n": "sample size", "kappa2": "signal strength κ²", "fdr": "FDR level"}
_METHODS = {
    "auto": "logitfdr's default selection",
    "knockoff": "the knockoff filter with the lasso coefficient difference",
    "knockoff-lsm": "the knockoff filter with the lasso signed max",
    "lasso": "a lasso whose penalty is set to that false discovery proportion",
}


@dataclass(frozen=True, repr=False, eq=False)
class Plan(Result):
    """A planned study. `print(plan)` gives a sentence for a proposal, with its assumptions.

    Attributes
    ----------
    n, cases, controls
        The sample size and its two classes, which in a cohort are expected numbers.
    power
        The expected share of the signals that is found.
    kappa2, odds_ratio, auc
        The same effect size in three ways.
    error
        The Monte Carlo error of a power that was found by simulation, and otherwise None.
    varied, values, powers
        The curve: the power at several values of "n", "kappa2" or "fdr". In a simulated plan it is only a
        guide: the theory's curve, stretched to pass through the one point that was simulated.
    """

    n: int
    cases: int
    controls: int
    power: float
    fdr: float
    features: int
    signals: int
    kappa2: float
    odds_ratio: float
    auc: float
    method: str
    error: float | None
    assumptions: str = field(repr=False)
    varied: str = field(repr=False)
    values: Floats = field(repr=False)
    powers: Floats = field(repr=False)

    @property
    def sentence(self) -> str:
        """The plan in words."""
        method = _METHODS.get(self.method, f"logitfdr's method {self.method}")
        source = (
            "asymptotic theory" if self.error is None else f"simulation (standard error {self.error:.2f})"
        )
        return (
            f"With {self.n:,} samples ({self.cases:,} cases and {self.controls:,} controls), {method} is "
            f"expected to find {100 * self.power:.{0 if self.power < 0.99 else 1}f}% of {self.signals:,} "
            f"true signal{'s' * (self.signals > 1)} among {self.features:,} candidate predictors, at a false "
            f"discovery rate of {self.fdr:.3g}. The calculation uses {source} for a logistic model in which "
            f"the odds ratio per standard deviation is {self.odds_ratio:#.3g} (AUC {self.auc:.2f}). It "
            f"assumes {self.assumptions}."
        )

    def __str__(self) -> str:
        return self.sentence

    def to_frame(self) -> pd.DataFrame:
        """The curve, with a row for each point."""
        import pandas as pd

        return pd.DataFrame({self.varied: self.values, "power": self.powers})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the curve, and mark the plan on it."""
        ax = axes(ax)
        (line,) = ax.plot(self.values, self.powers, label=self.method)
        ax.scatter(getattr(self, self.varied), self.power, color=line.get_color(), zorder=3)
        ax.set(xlabel=_AXES[self.varied], ylabel="power", ylim=(0, 1.02))
        return ax
