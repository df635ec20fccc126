"""The logistic fit under a Gaussian prior, which exists for any data."""

from typing import NamedTuple

import numpy as np

from .. import logistic
from ..checks import Floats, NoSolutionError
from ..linalg import cholesky, solve


class RidgeFit(NamedTuple):
    """The coefficients, each row's log odds, and the Cholesky factor of the penalised Hessian."""

    coef: Floats
    log_odds: Floats
    factor: Floats


def ridge_logistic(
    design: Floats, y: Floats, precision: Floats | float, start: Floats | None = None, tolerance: float = 1e-8
) -> RidgeFit:
    """Minimise Σ log loss + Σ precisionⱼ·βⱼ²/2 by Newton's method. An intercept is a column of `design`.

    It stops after a step whose squared length, in standard errors, is below `tolerance`.

    Examples
    --------
    >>> fit = ridge_logistic(np.ones((4, 1)), np.array([1.0, 1, 1, 0]), precision=1e-9)
    >>> np.exp(fit.coef).round(4)
    array([3.])
    """
    precisions = np.broadcast_to(precision, design.shape[1])
    coef = np.zeros(design.shape[1]) if start is None else start

    def objective(coef: Floats) -> float:
        return float(logistic.log_loss(design @ coef, y).sum() + precisions @ coef**2 / 2)

    loss = objective(coef)
    for _ in range(200):
        log_odds = design @ coef
        score = logistic.residuals(log_odds, y) @ design - precisions * coef
        weighted = design * np.sqrt(logistic.curvature(log_odds))[:, None]
        factor = cholesky(weighted.T @ weighted + np.diag(precisions))
        step = solve(factor, score)
        if step @ score < tolerance:
            coef = coef + step
            return RidgeFit(coef, design @ coef, factor)
        trial = objective(coef + step)
        while trial > loss:
            step /= 2
            trial = objective(coef + step)
        coef = coef + step
        loss = trial
    raise NoSolutionError("A ridge fit did not converge.")
