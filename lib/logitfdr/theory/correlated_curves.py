"""The tradeoff curves of the lasso and of Gaussian knockoffs on correlated columns, with their errors."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..checks import Floats
from ..constructions import mvr
from ..model import Model
from ..seeds import generator
from .correlated import MOST_COLUMNS, LassoLimits, check_size, lasso_limits, ratio_with_error, sum_pairs
from .curves import Contest, Curve, Tradeoff
from .gaussian_lasso import columns_of, draw_coefficients
from .knockoffs import Doubled
from .tuning import least_mse

_LEAST_PENALTY = 0.1  # of a default curve, over the zero fit's ν. Below it the FDP is near its ceiling
_LEAST_EIGENVALUE = 1e-6  # of a matrix that leaves room for knockoffs


class Estimate(float):
    """A number from Monte Carlo, whose attribute `error` is its standard error."""

    error: float


def correlated_lasso_curve(model: Model) -> Curve:
    """The lasso's curve."""
    limits = lasso_limits(model)

    def at(lams: Floats) -> Tradeoff:
        fit = limits.solution(lams)
        return Tradeoff(
            model,
            "lasso",
            cutoff=lams,
            fdp=fit.fdp,
            tpp=fit.tpp,
            fdp_error=fit.fdp_error,
            tpp_error=fit.tpp_error,
        )

    return Curve(at, low=limits.lowest(_LEAST_PENALTY * limits.noise), high=limits.top)


@lru_cache(maxsize=2)
def knockoff_limits(model: Model, seed: int = 0) -> LassoLimits:
    """The lasso's limits on the columns and their MVR knockoffs, restated as `Doubled` restates them."""
    features = columns_of(model)
    check_size(features, MOST_COLUMNS // 2, "knockoffs")
    correlation = model.correlation_matrix(features)
    if np.linalg.eigvalsh(correlation)[0] < _LEAST_EIGENVALUE:
        raise ValueError(
            "The correlation matrix is singular, so a knockoff would be a copy of its column. "
            "A matrix from fewer rows than columns is: shrink it, as `estimate_covariance` does."
        )
    across = correlation - np.diag(mvr(correlation))
    joint = np.block([[correlation, across], [across, correlation]])

    random = generator(seed, "gaussian lasso")
    doubled = Doubled.of(model)
    coef = doubled.unit * draw_coefficients(model, correlation, random)
    return LassoLimits(doubled.model, joint, np.hstack([coef, np.zeros_like(coef)]), random)


def correlated_lcd_curve(model: Model, lam: float | None, seed: int = 0) -> Curve:
    """The curve of the lasso coefficient difference, at the penalty `lam` or the tuned one."""
    limits = knockoff_limits(model, seed)
    unit = Doubled.of(model).unit
    if lam is None:
        lam = least_mse(limits.model, limits.solution).lam * unit
    own, knockoffs = np.hsplit(np.abs(limits.coefficients(lam / unit)) / unit, 2)
    statistics = own - knockoffs  # (22)
    is_signal, _ = np.hsplit(limits.is_signal, 2)

    # A null's sign is a fair coin, so each one beyond a cutoff counts as half a win and half a loss.
    null_sizes = np.where(is_signal, 0, np.abs(statistics))
    signal_statistics = np.where(is_signal, statistics, 0)
    nulls = sum_pairs(~is_signal)
    signals = sum_pairs(is_signal)

    def shares_beyond(cutoff: float) -> list[float]:
        false = sum_pairs(null_sizes > cutoff) / 2
        true = sum_pairs(signal_statistics > cutoff)
        lost = sum_pairs(signal_statistics < -cutoff)
        null_wins, _ = ratio_with_error(false, nulls)
        signal_losses, _ = ratio_with_error(lost, signals)
        tpp, tpp_error = ratio_with_error(true, signals)
        _, fdp_error = ratio_with_error(false, false + true)
        return [null_wins, tpp, signal_losses, fdp_error, tpp_error]

    def at(cutoffs: Floats) -> Tradeoff:
        shares = np.array([shares_beyond(cutoff) for cutoff in cutoffs])
        null_wins, tpp, signal_losses, fdp_error, tpp_error = shares.T
        curve = Contest(null_wins, tpp, signal_losses).tradeoff(model, "knockoff", cutoffs, lam)
        return replace(curve, fdp_error=fdp_error, tpp_error=tpp_error)

    largest = float(np.abs(statistics).max()) or 1.0  # the zero fit has no scale of its own
    return Curve(at, low=1e-4 * largest, high=largest)


def power_with_error(curve: Curve, fdr: float) -> Estimate:
    """The power at a level, whose error is that of the TPP plus that of where the level is met.

    The two are added, and not their squares, because a draw with more true discoveries also has a lower FDP.
    """
    tpp, cutoff = curve.power(fdr)
    there = curve.at(np.array([cutoff]))
    assert there.fdp_error is not None and there.tpp_error is not None
    looser, _ = curve.power(fdr + there.fdp_error[0])
    stricter, _ = curve.power(max(fdr - there.fdp_error[0], 0))
    estimate = Estimate(tpp)
    estimate.error = float(there.tpp_error[0] + (looser - stricter) / 2)
    return estimate
