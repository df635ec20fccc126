"""Benjamini and Hochberg's rule on the p-values of a debiased lasso."""

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtrc, ndtr

from ... import logistic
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
    rows, features = data.X.shape
    columns = data.columns
    fit = tune_lasso(columns, data.y, weights=data.weights)
    log_odds = fit.intercept + columns @ fit.coef
    risk = logistic.risk(log_odds)
    curvature = logistic.curvature(log_odds)

    tall = rows >= 2 * columns.shape[1]
    if tall:
        directions = _exact_influence(columns, curvature)[:, :features]
    else:
        projected_out = np.hstack([data.covariates, _factors(data.X)])
        directions = debiasing.influence(data.X, projected_out, risk)
        directions = directions / debiasing.curvature_left(risk, fit.coef)
    estimate = debiasing.debias(fit.coef[:features], directions, data.y, risk)
    model_se = np.sqrt(curvature @ directions**2) / rows
    se = np.maximum(estimate.se, model_se) if tall else estimate.se
    z = estimate.coef / se

    _, first, sizes = np.unique(data.group, return_index=True, return_counts=True)
    p_values = 2 * ndtr(-np.abs(z[first]))
    for number in np.flatnonzero(sizes > 1):
        members = data.group == number
        noise = directions[:, members] * np.sqrt(curvature)[:, None]
        noise /= rows * model_se[members] + 1e-300  # columns of length 1
        p_values[number] = _joint_p_value(z[members], correlation=noise.T @ noise)

    inverse = "exact" if tall else "nodewise"
    detail = f"the p-values of a debiased lasso, with the {inverse} inverse Hessian"
    statistic = -np.log10(np.maximum(p_values, 1e-300))
    return from_p_values(statistic, p_values, fdr, by, detail).by_column(data.group)


def _exact_influence(columns: Floats, curvature: Floats) -> Floats:
    """X·(XᵀWX/n)⁻¹, after the intercept. A column that the others determine gets zeros."""
    centred = columns - curvature @ columns / curvature.sum()
    weighted = centred * np.sqrt(curvature)[:, None]
    hessian = weighted.T @ weighted + 1e-6 * np.eye(columns.shape[1])
    inverse = np.linalg.inv(hessian)
    determined = np.diag(inverse) >= 1e3  # only the ridge above holds such a column
    inverse[:, determined] = 0
    return centred @ (len(columns) * inverse)


def _factors(X: Floats) -> Floats:
    """The principal components that stand well above Marchenko and Pastur's edge, at most one in ten rows."""
    rows, features = X.shape
    edge = (np.sqrt(rows) + np.sqrt(features)) ** 2
    wide = rows < features
    gram = X @ X.T if wide else X.T @ X
    _, vectors = eigh(gram, subset_by_value=(2 * edge, np.inf))
    components = vectors if wide else X @ vectors
    largest_first = components[:, ::-1]
    return largest_first[:, : rows // 10]


def _joint_p_value(z: Floats, correlation: Floats) -> float:
    """Wald's test that all of these z-scores have mean zero."""
    values, vectors = np.linalg.eigh(correlation)
    kept = values > 1e-6
    if not kept.any():
        return 1.0
    chi_square = np.sum((z @ vectors[:, kept]) ** 2 / values[kept])
    return float(chdtrc(kept.sum(), chi_square))
