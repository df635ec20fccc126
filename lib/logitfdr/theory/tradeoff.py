"""The limiting tradeoff between false and true discoveries, and the power at a level."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats
from ..model import Model
from ..results import Result, axes
from .knockoffs import Doubled, contest
from .solution import check_model, penalties, solve
from .system import penalty_scales

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METHODS = ("lasso", "knockoff", "knockoff-lsm")


@dataclass(frozen=True, repr=False, eq=False)
class Tradeoff(Result):
    """A method's limiting FDP and TPP, from its loosest cutoff to its strictest.

    Attributes
    ----------
    cutoff
        The penalty λ for the lasso, and the threshold t on the statistics for knockoffs.
    fdp, tpp
        (16) and (17) for the lasso, (30) and (31) for LCD, (38) and (39) for LSM.
    fdp_hat, bias
        With knockoffs, the limit of the estimated FDP, (32) or (40), and its excess, (34) or (41).
    lam
        For LCD, the penalty of equation (18) at which the statistics are computed.
    """

    model: Model = field(repr=False)
    method: str
    cutoff: Floats
    fdp: Floats
    tpp: Floats
    fdp_hat: Floats | None = None
    bias: Floats | None = None
    lam: float | None = None

    def plot(self, ax: Axes | None = None, *, estimated: bool = False, **style: object) -> Axes:
        """Draw the FDP, or its estimate, against the TPP. Other keywords go to matplotlib's `plot`."""
        ax = axes(ax)
        if estimated and self.fdp_hat is None:
            raise ValueError("Only knockoffs have an estimated FDP.")
        ax.plot(self.tpp, self.fdp_hat if estimated else self.fdp, **{"label": self.method, **style})  # type: ignore[arg-type]
        ax.set(xlabel="true positive proportion", ylabel="false discovery proportion")
        return ax


def curve_of(
    model: Model, method: str, lam: float | None = None, as_printed: bool = False
) -> tuple[Callable[[Floats], Tradeoff], float, float]:
    """A function from cutoffs to the method's curve, and the range of cutoffs in which anything changes."""
    check_model(model)
    if checks.choice("method", method, METHODS) != "knockoff" and lam is not None:
        raise ValueError(f'lam belongs to method="knockoff": the cutoff of {method} is itself a penalty.')

    def lasso(lams: Floats) -> Tradeoff:
        fit = solve(model, lams)
        return Tradeoff(model, method, lams, fit.fdp, fit.tpp)

    if method == "lasso":
        noise, top = penalty_scales(model)
        return lasso, 1e-3 * noise, top

    doubled = Doubled.of(model, as_printed)
    noise, top = penalty_scales(doubled.model)

    def from_contest(cutoffs: Floats, chances: tuple[Floats, ...], lam: float | None = None) -> Tradeoff:
        null_wins, tpp, signal_loses = chances
        false = (1 - model.sparsity) * null_wins
        selected = false + model.sparsity * tpp + 1e-300
        fdp, bias = false / selected, model.sparsity * signal_loses / selected
        return Tradeoff(model, method, cutoffs, fdp, tpp, fdp + bias, bias, lam)

    def lsm(cutoffs: Floats) -> Tradeoff:  # the paper leaves the penalty open: we solve at λ = t
        return from_contest(cutoffs, contest(doubled.fit(cutoffs), 0 * cutoffs))

    if method == "knockoff-lsm":
        return lsm, 1e-2 * noise * doubled.unit, top * doubled.unit

    fit = doubled.fit(None if lam is None else checks.number("lam", lam, ends="[]"))
    per_margin = fit.scale / doubled.unit

    def lcd(cutoffs: Floats) -> Tradeoff:
        return from_contest(
            cutoffs, contest(fit, np.minimum(cutoffs / per_margin, 1e30)), fit.lam * doubled.unit
        )

    return lcd, 1e-4 * fit.nu * per_margin, top * fit.nu / noise * per_margin


def tradeoff(
    model: Model,
    method: str = "lasso",
    *,
    cutoffs: ArrayLike | None = None,
    lam: float | None = None,
    as_printed: bool = False,
) -> Tradeoff:
    """The limiting tradeoff curve of the lasso or of independent knockoffs.

    Parameters
    ----------
    model : Model
    method : {"lasso", "knockoff", "knockoff-lsm"}
        Selection by non-zero coefficients, by the LCD statistic (22), or by the LSM statistic (21).
    cutoffs : sequence of float, optional
        Penalties for the lasso, thresholds for knockoffs. By default 200 that span the curve.
    lam : float, optional
        For "knockoff", the penalty of equation (18). By default the one with the least MSE.
    as_printed : bool
        Use the paper's rescaling for knockoffs, which halves the signal and understates the power.

    Examples
    --------
    >>> curve = tradeoff(Model(delta=2, sparsity=0.2, kappa2=4), "knockoff", cutoffs=[1, 2])
    >>> curve.fdp.round(2), curve.tpp.round(2)
    (array([0.35, 0.15]), array([0.41, 0.29]))
    """
    curve, low, high = curve_of(model, method, lam, as_printed)
    if cutoffs is not None:
        return curve(np.atleast_1d(penalties(cutoffs, "cutoffs")))
    return curve(span(low, high, 200))


def power(
    model: Model,
    fdr: float = 0.1,
    method: str = "knockoff",
    *,
    lam: float | None = None,
    as_printed: bool = False,
) -> float:
    """The limiting share of the signals that is found at level `fdr`.

    Knockoffs stop where their *estimated* FDP reaches the level, as they do on data. The lasso is given
    the penalty at which its true FDP does. The other arguments are those of `tradeoff`. This is the limit
    for many signals: `sample_size` counts what a finite study loses.

    Examples
    --------
    >>> model = Model(delta=2, sparsity=0.2, kappa2=4)
    >>> round(power(model, fdr=0.2), 3), round(power(model, fdr=0.2, as_printed=True), 3)
    (0.304, 0.193)
    """
    checks.number("fdr", fdr, 0, 1)
    curve, low, high = curve_of(model, method, lam, as_printed)
    cutoffs = span(low, high, 40)
    for _ in range(3):  # each round looks closer at where the best cutoff stops meeting the level
        found = curve(cutoffs)
        level = found.fdp if found.fdp_hat is None else found.fdp_hat
        tpp = np.where(level <= fdr, found.tpp, 0)
        best = len(tpp) - 1 - int(np.argmax(tpp[::-1] >= tpp.max() - 1e-14))
        if best == 0 or not tpp[best] or level[best - 1] <= fdr:
            return float(tpp[best])
        cutoffs = np.linspace(cutoffs[best - 1], cutoffs[best], 12)
    return float(np.interp(fdr, level[[best, best - 1]], found.tpp[[best, best - 1]]))


def span(low: float, high: float, points: int) -> Floats:
    """Cutoffs from `low` to `high`, spaced by ratios, but thinly near `low`, where little changes."""
    return high * (low / high) ** (np.linspace(1, 0, points) ** 2 / 2 + np.linspace(1, 0, points) / 2)
