"""Firth's (1993) bias-reduced logistic fit, which is finite even where the classes can be separated."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize

from .. import logistic
from ..checks import Floats, NoSolutionError
from ..linalg import cholesky, invert_factor, squares, whiten
from .ridge import ridge_logistic

_TOLERANCE = 1e-3  # on the score, in standard errors


class FirthFit(NamedTuple):
    """The coefficients, with each row's log odds and leverage, and the Cholesky factor of XᵀWX."""

    coef: Floats
    log_odds: Floats
    leverage: Floats
    factor: Floats
    loss: float


def firth(design: Floats, y: Floats) -> FirthFit:
    """Minimise Σ log loss − ½·log det XᵀWX, over independent standardised columns and an intercept's.

    Examples
    --------
    For a table of two by two, that adds ½ to every cell:

    >>> design = np.array([[1.0, 0], [1, 0], [1, 0], [1, 1], [1, 1]])
    >>> odds_ratio = np.exp(firth(design, np.array([0.0, 0, 1, 1, 1])).coef[1])
    >>> bool(np.isclose(odds_ratio, (2.5 / 0.5) / (1.5 / 2.5), rtol=1e-3))
    True
    """
    start = ridge_logistic(design, y, precision=0.1)  # a prior as weak as Firth's, and far cheaper
    return _minimise(design, y, start.coef, invert_factor(start.factor).T)


def profile_limit(design: Floats, y: Floats, column: int, z: float) -> float:
    """The coefficient at which the penalised profile likelihood has fallen by z²/2, on the side of z's sign.

    Where one class has no exposed row, Wald's limit is far from this (Heinze and Schemper, 2002).
    """
    fit = firth(design, y)
    se = np.sqrt(squares(invert_factor(fit.factor))[column])
    hessian = fit.factor @ fit.factor.T
    free = np.arange(len(fit.coef)) != column
    directions = np.zeros((len(free), free.sum()))
    directions[free] = invert_factor(cholesky(hessian[np.ix_(free, free)])).T
    valley = np.linalg.solve(hessian, ~free)  # along which the other coefficients follow this one

    def excess(errors: float) -> float:
        start = fit.coef + np.sign(z) * errors * se * valley / valley[column]
        return _minimise(design, y, start, directions).loss - fit.loss - z**2 / 2

    far = abs(z)
    while excess(far) < 0:
        far *= 2
    return float(fit.coef[column] + np.sign(z) * se * brentq(excess, 0, far, xtol=1e-3))


def _evaluate(design: Floats, y: Floats, coef: Floats) -> FirthFit:
    log_odds = design @ coef
    weighted = design.T * np.sqrt(logistic.curvature(log_odds))
    hessian = weighted @ weighted.T
    np.fill_diagonal(hessian, hessian.diagonal() * (1 + 1e-12) + 1e-100)  # a trial step may go very far
    factor = cholesky(hessian)
    loss = logistic.log_loss(log_odds, y).sum() - np.log(factor.diagonal()).sum()
    return FirthFit(coef, log_odds, squares(whiten(factor, weighted)), factor, float(loss))


def adjusted_residuals(log_odds: Floats, leverage: Floats, y: Floats) -> Floats:
    """y − π + h·(½ − π): Firth's score is their product with the columns."""
    risk = logistic.risk(log_odds)
    return y - risk + leverage * (0.5 - risk)


def _minimise(design: Floats, y: Floats, start: Floats, directions: Floats) -> FirthFit:
    """Search from `start` along some directions, in which the Hessian is close to the identity."""

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        fit = _evaluate(design, y, start + directions @ position)
        return fit.loss, -adjusted_residuals(fit.log_odds, fit.leverage, y) @ design @ directions

    options = {"gtol": _TOLERANCE / 10, "ftol": 0}
    found = minimize(
        loss_and_gradient, np.zeros(directions.shape[1]), jac=True, method="L-BFGS-B", options=options
    )
    if not np.abs(found.jac).max() <= _TOLERANCE:
        raise NoSolutionError("Firth's fit did not converge.")
    return _evaluate(design, y, start + directions @ found.x)
