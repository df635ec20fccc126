"""The limiting tradeoff between false and true discoveries, and the power at a level, for every method."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats
from ..model import Model, check_independent, check_model
from .best import best_curve, message_passing_curve
from .correlated_curves import correlated_lasso_curve, correlated_lcd_curve, power_with_error
from .curves import Curve, Estimate, Tradeoff, span
from .guesses import penalty_scales
from .knockoffs import lcd_curve, lsm_curve
from .solution import penalties, solve
from .splitting import mirror_curve, scale_free_curve

METHODS = ("lasso", "knockoff", "knockoff-lsm", "ds", "ds-fast", "sbh", "best", "message-passing")
_POINTS = 200  # of a default curve: the power can be read from it to three digits


def tradeoff(
    model: Model,
    method: str = "lasso",
    *,
    cutoffs: ArrayLike | None = None,
    lam: float | None = None,
    mirror: str | None = None,
    as_printed: bool = False,
) -> Tradeoff:
    """A method's limiting tradeoff curve.

    Parameters
    ----------
    model : Model
        With a correlation, the method is "lasso" or "knockoff", and the curve has Monte Carlo errors.
    method : str
        "lasso" selects the non-zero coefficients. "knockoff" and "knockoff-lsm" use the LCD statistic (22)
        and the LSM statistic (21). "ds", "ds-fast" and "sbh" split the rows, as in `select`. "best" is the
        Bayes-optimal limit, which no method passes, and "message-passing" is what the best known fast
        algorithm reaches.
    cutoffs : sequence of float, optional
        Penalties for the lasso, and thresholds for the others: see `Tradeoff`. By default 200 that span the
        curve.
    lam : float, optional
        For "knockoff", the penalty of equation (18), by default the one with the least MSE. For "ds" and
        "ds-fast", the penalty of the debiased lasso on a half. Without it "ds" uses the MLE, if that exists.
    mirror : {"product", "sum", "min"}, optional
        The mirror function of "ds" and "ds-fast". By default the product.
    as_printed : bool
        Use the paper's rescaling for knockoffs, which halves the signal and understates the power.

    Examples
    --------
    >>> curve = tradeoff(Model(delta=2, sparsity=0.2, kappa2=4), "knockoff", cutoffs=[1, 2])
    >>> curve.fdp.round(2), curve.tpp.round(2)
    (array([0.35, 0.15]), array([0.41, 0.29]))
    """
    curve = curve_of(model, method, lam, as_printed, mirror)
    if cutoffs is None:
        return curve.at(span(curve.low, curve.high, _POINTS))
    return curve.at(np.atleast_1d(penalties(cutoffs, "cutoffs")))


def power(
    model: Model,
    fdr: float = 0.1,
    method: str = "knockoff",
    *,
    lam: float | None = None,
    mirror: str | None = None,
    as_printed: bool = False,
) -> Estimate:
    """The limiting share of the signals that is found at level `fdr`.

    Knockoffs and data splitting stop where their *estimated* FDP reaches the level, as they do on data. The
    lasso, "best" and "message-passing" stop where their true FDP does. The other arguments are those of
    `tradeoff`. This is the limit for many signals: `sample_size` counts what a finite study loses.

    The result is a float with an attribute `error`: its Monte Carlo standard error with correlated columns,
    and otherwise 0.

    Examples
    --------
    >>> model = Model(delta=2, sparsity=0.2, kappa2=4)
    >>> round(power(model, fdr=0.2), 3), round(power(model, fdr=0.2, as_printed=True), 3)
    (0.304, 0.193)
    >>> round(power(model, fdr=0.1, method="best"), 4)
    0.2722
    """
    checks.number("fdr", fdr, 0, 1)
    curve = curve_of(model, method, lam, as_printed, mirror)
    if not model.independent:
        return power_with_error(curve, fdr)
    tpp, _ = curve.power(fdr)
    return Estimate(tpp)


def curve_of(
    model: Model, method: str, lam: float | None = None, as_printed: bool = False, mirror: str | None = None
) -> Curve:
    """The method's curve, for the arguments of `tradeoff`."""
    check_model(model)
    checks.choice("method", method, METHODS)
    if lam is not None:
        if method not in ("knockoff", "ds", "ds-fast"):
            raise ValueError(f'lam belongs to the methods "knockoff", "ds" and "ds-fast", not to "{method}".')
        lam = checks.number("lam", lam, ends="[]")
    if mirror is not None and method not in ("ds", "ds-fast"):
        raise ValueError(f'mirror belongs to the methods "ds" and "ds-fast", not to "{method}".')

    if method == "lasso":
        return _lasso_curve(model)
    if method == "knockoff" and not model.independent and not as_printed:
        return correlated_lcd_curve(model, lam)

    check_independent(model, "as_printed" if method == "knockoff" else f'method="{method}"')
    match method:
        case "knockoff":
            return lcd_curve(model, lam, as_printed)
        case "knockoff-lsm":
            return lsm_curve(model, as_printed)
        case "ds" | "ds-fast":
            return mirror_curve(model, method, "product" if mirror is None else mirror, lam)
        case "sbh":
            return scale_free_curve(model)
        case "best":
            return best_curve(model)
        case _:
            return message_passing_curve(model)


def _lasso_curve(model: Model) -> Curve:
    if not model.independent:
        return correlated_lasso_curve(model)

    def at(lams: Floats) -> Tradeoff:
        fit = solve(model, lams)
        return Tradeoff(model, "lasso", cutoff=lams, fdp=fit.fdp, tpp=fit.tpp)

    noise, top = penalty_scales(model)
    return Curve(at, low=1e-3 * noise, high=top)
