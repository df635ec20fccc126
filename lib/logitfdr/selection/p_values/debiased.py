"""Benjamini and Hochberg's rule on the p-values of a debiased lasso."""

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtrc, expit, ndtr

from ...checks import Floats
from ...fitting import debiasing
from ...fitting.tuning import tune_lasso
from ...preparing.data import Data
from ...seeds import Seed
from ..evidence import Evidence, from_p_values


def debiased(data: Data, fdr: float, rng: Seed, *, by: bool = False) -> Evidence:
    """One Newton step from the tuned lasso, and a test of each column or group given all the others.

    With at least twice as many rows as columns the step inverts the whole Hessian. Otherwise it takes the
    nodewise lasso's inverse, beyond any common factors, and is lengthened for the lasso's degrees of freedom.
    The statistic is −log₁₀ p.
    """
    (rows, features), columns = data.X.shape, data.columns
    fit = tune_lasso(columns, data.y, weights=data.weights)
    risk = expit(fit.intercept + columns @ fit.coef)
    curvature, tall = risk * (1 - risk), rows >= 2 * columns.shape[1]
    if tall:
        directions = _exact_influence(columns, curvature)[:, :features]
    else:
        left = debiasing.curvature_left(risk, fit.coef)
        directions = debiasing.influence(data.X, np.hstack([data.covariates, _factors(data.X)]), risk) / left
    estimate = debiasing.debias(fit.coef[:features], directions, data.y, risk)
    spread = np.sqrt(curvature @ directions**2) / rows
    z = estimate.coef / (np.maximum(estimate.se, spread) if tall else estimate.se)

    group = data.group
    _, first, sizes = np.unique(group, return_index=True, return_counts=True)
    p_values = 2 * ndtr(-np.abs(z[first]))
    for number in np.flatnonzero(sizes > 1):
        members = group == number
        noise = directions[:, members] * np.sqrt(curvature)[:, None] / (rows * spread[members] + 1e-300)
        p_values[number] = _joint_p_value(z[members], noise.T @ noise)
    detail = f"the p-values of a debiased lasso, with the {'exact' if tall else 'nodewise'} inverse Hessian"
    found = from_p_values(-np.log10(np.maximum(p_values, 1e-300)), p_values, fdr, by, detail)
    return found.by_column(group)


def _exact_influence(columns: Floats, curvature: Floats) -> Floats:
    """X·(XᵀWX/n)⁻¹, after the intercept. A column that the others determine gets zeros."""
    centred = columns - curvature @ columns / curvature.sum()
    weighted = centred * np.sqrt(curvature)[:, None]
    hessian = weighted.T @ weighted + 1e-6 * np.eye(columns.shape[1])
    inverse = np.linalg.inv(hessian)
    return centred @ (inverse * (len(columns) * (np.diag(inverse) < 1e3)))


def _factors(X: Floats) -> Floats:
    """The principal components that stand well above Marchenko and Pastur's edge, at most one in ten rows."""
    rows, features = X.shape
    edge = (np.sqrt(rows) + np.sqrt(features)) ** 2
    vectors = eigh(X @ X.T if rows < features else X.T @ X, subset_by_value=(2 * edge, np.inf))[1]
    return (vectors if rows < features else X @ vectors)[:, ::-1][:, : rows // 10]


def _joint_p_value(z: Floats, correlation: Floats) -> float:
    """Wald's test that all of these z-scores have mean zero."""
    values, vectors = np.linalg.eigh(correlation)
    kept = values > 1e-6
    return (
        float(chdtrc(kept.sum(), np.sum((z @ vectors[:, kept]) ** 2 / values[kept]))) if kept.any() else 1.0
    )
