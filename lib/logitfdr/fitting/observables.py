"""The unknowns of system (6), read off one lasso fit to independent columns (after Bellec)."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from .. import logistic
from ..checks import Floats, NoSolutionError


class Observables(NamedTuple):
    """What one fit reveals.

    `scores` behave like θβ + νZ, and `held_out` like the log odds predicted without each row.
    """

    nu: float
    gamma: float
    scale: float
    scores: Floats
    held_out: Floats


def observe(X: Floats, y: Floats, coef: Floats, intercept: float, orthogonal: bool = False) -> Observables:
    """Read a lasso fit to centred columns of variance 1/p, which are independent or exactly `orthogonal`."""
    rows, features = X.shape
    log_odds = intercept + X @ coef
    residuals = logistic.residuals(log_odds, y)
    curvature = logistic.curvature(log_odds)
    selected = int(np.count_nonzero(coef))
    gamma = estimate_gamma(curvature, selected)
    scale = 1 / np.mean(curvature / (1 + gamma * curvature))
    gradient = X.T @ residuals * (features / rows)
    noise = np.mean(residuals**2)
    if orthogonal:  # columns do not crowd each other, and the noise is what they all leave unexplained
        scale *= 1 - selected / rows
        noise = np.sum((residuals - X @ gradient) ** 2) / (rows - features - 1)
    return Observables(
        nu=np.sqrt(noise * features / rows),
        gamma=gamma,
        scale=scale,
        scores=coef / scale + gradient,
        held_out=log_odds - gamma * residuals,
    )


def estimate_gamma(curvature: Floats, freedom: int) -> float:
    """The γ of system (6): at it, the rows' leverages γw/(1 + γw) sum to the fit's free coefficients."""

    def excess(gamma: float) -> float:
        return float(np.sum(gamma * curvature / (1 + gamma * curvature))) - freedom

    if excess(1e12) <= 0:
        raise NoSolutionError("The fit selects as many columns as it has informative rows. Use a larger lam.")
    return float(brentq(excess, 0, 1e12, maxiter=500))
