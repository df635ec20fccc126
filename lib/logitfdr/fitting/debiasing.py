"""The debiased lasso, on all rows or on part of them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from .. import checks
from ..checks import Floats, NoSolutionError
from ..linalg import squares
from ..preparing import inputs
from ..results import Result
from . import nodewise
from .observables import estimate_gamma
from .path import lasso_path
from .tuning import tune_lasso

MOST_FEATURES = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class DebiasedLasso(Result):
    """Estimates that are close to Gaussian about the true coefficients, with their standard errors."""

    coef: Floats
    se: Floats


def debiased_lasso(
    X: ArrayLike, y: ArrayLike, lam: float | None = None, covariates: ArrayLike | None = None
) -> DebiasedLasso:
    """A lasso fit with an intercept, plus one Newton step whose inverse Hessian is the nodewise lasso's.

    The step is lengthened for the degrees of freedom that the lasso has spent, which matters when it selects
    more than a few percent as many columns as there are rows.

    Parameters
    ----------
    X, y
        As for `lasso_path`. X may have up to 10,000 columns.
    lam : float, optional
        The lasso's penalty, tuned by default.
    covariates : array, optional
        Columns that are in the fit, unpenalised.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=1, sparsity=0.01, kappa2=4, signal="two-point").draw(300, rng=0)
    >>> fit = debiased_lasso(X, y)
    >>> bool(coef[np.abs(fit.coef / fit.se).argmax()] != 0)
    True
    """
    X, y = inputs.data(X, y)
    check_size(X.shape[1])
    fixed = inputs.covariates(covariates, len(y))
    columns, weights = np.hstack([X, fixed]), np.repeat([1.0, 0.0], [X.shape[1], fixed.shape[1]])
    if lam is None:
        lam = tune_lasso(columns, y, weights=weights).lam * weights.mean()
    fit = lasso_path(columns, y, checks.number("lam", lam) / weights.mean(), weights=weights)
    risk = expit(fit.intercept[0] + columns @ fit.coef[0])
    directions = influence(X, fixed, risk) / curvature_left(risk, fit.coef)
    return debias(fit.coef[0, : X.shape[1]], directions, y, risk)


def curvature_left(risk: Floats, coef: Floats) -> float:
    """The share of the loss's curvature that a fit with an intercept leaves in its residuals."""
    curvature, freedom = risk * (1 - risk), int(np.count_nonzero(coef)) + 1
    return float(freedom / estimate_gamma(curvature, freedom) / curvature.sum())


def check_size(features: int) -> None:
    """Refuse more columns than the nodewise lasso can hold the correlations of."""
    if features > MOST_FEATURES:
        raise ValueError(
            f"The nodewise lasso is limited to {MOST_FEATURES:,} columns, not {features:,}: "
            "use the method 'auto'."
        )


def influence(X: Floats, covariates: Floats, risk: Floats) -> Floats:
    """X·Θᵀ, where Θ is the nodewise lasso's estimate of the inverse of XᵀWX/n.

    The intercept and the covariates are projected out first. A column that they explain gets zeros.
    """
    rows, features = X.shape
    root = np.sqrt(risk * (1 - risk) / rows)[:, None]
    fixed = np.column_stack([np.ones(rows), inputs.standardise(covariates)[0]])
    rest = X - fixed @ ((np.linalg.pinv(root * fixed) * root.T) @ X)
    scales = np.sqrt(squares(root * rest))
    scales[scales <= 1e-10 * np.sqrt(squares(X) / rows)] = np.inf
    columns = np.ascontiguousarray((rest / scales).T, np.float32)
    weighted, out = columns * root.T.astype(np.float32), np.empty_like(columns)
    level = np.sqrt(np.log(features + 1) / rows)
    if not nodewise.residualise(weighted @ weighted.T, level, columns, out):
        raise NoSolutionError("The nodewise lasso did not converge: the columns are too nearly dependent.")
    return out.T / scales


def debias(coef: Floats, directions: Floats, y: Floats, risk: Floats) -> DebiasedLasso:
    """b + ΘXᵀe/n, from the lasso's coefficients and fitted probabilities, and `directions` = X·Θᵀ.

    The variance is the sandwich's, but never less than the model's, rescaled to the same residuals. The
    sandwich alone is far too small for a rare column whose few carriers happen to share a label.
    """
    residual, curvature = y - risk, risk * (1 - risk)
    spreads = np.stack([residual**2, curvature * (residual @ residual) / curvature.sum()])
    se = np.sqrt((spreads.astype(directions.dtype) @ directions**2).max(axis=0), dtype=float) / len(y)
    step = residual.astype(directions.dtype) @ directions / len(y)
    return DebiasedLasso(coef + step, np.where(se > 0, se, np.inf))
