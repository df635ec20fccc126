"""Finds effects that are clearly not linear, such as a skewed marker's that acts on the log scale.

What a line leaves of such an effect would be credited to any null column that is correlated with it.
"""

import numpy as np
from scipy.special import chdtrc, ndtri

from ...checks import Floats, Mask
from ...preparing.data import Data
from ..thresholds import bh_levels

FALSE_ALARM = 0.05  # the chance of finding a curve where every effect is linear
ANOTHER_ALARM = 0.2  # once one skewed column needs a curve, the others probably do
MOST_CURVES = 20
ROWS_PER_CURVE = 40
NEAR = 0.3  # a skewed column so correlated with a likely signal may be the real one


def find_curves(data: Data, Z: Floats, likely: Mask, risk: Floats, weight: Floats) -> dict[int, Floats]:
    """The positions in `data.columns` that need a curve, each with the columns that supply it.

    Z has the columns of X as rows. `likely` marks those that a linear fit holds, and `risk` and `weight` are
    that fit's. They are tested, with the covariates and the skewed columns that they might stand in for.
    """
    features, rows = Z.shape
    held = np.vstack([Z[likely], data.covariates.T], dtype=np.float32)
    near = np.flatnonzero((np.abs(held @ Z.T) > NEAR * rows).any(axis=0))
    positions = np.union1d(np.flatnonzero(likely), near[is_skewed(Z[near])])
    columns = np.vstack([Z[positions], data.covariates.T], dtype=float)
    positions = np.append(positions, features + np.arange(data.covariates.shape[1]))
    skewed = is_skewed(columns)

    root, fitted, residual = weighted_fit(data, held, risk, weight)

    def p_value(j: int) -> float:
        bend = _bend(columns[j], root)
        shapes = bend[:, :1] if skewed[j] else bend  # the skewed have one likely shape
        return score_test(root * shapes, fitted, residual)

    found: dict[int, Floats] = {}
    p_values = np.array([p_value(j) for j in range(len(columns))])
    levels = bh_levels(p_values)
    for j in np.argsort(p_values).tolist():  # the clearest first, so that it is not credited to a neighbour
        if len(found) == min(MOST_CURVES, rows // ROWS_PER_CURVE):
            break
        alike = skewed[j] and skewed[list(found)].any()
        alarm = ANOTHER_ALARM if alike else FALSE_ALARM
        if (levels[j] <= FALSE_ALARM or alike) and p_value(j) <= alarm:
            found[j] = _bend(columns[j], root)
            fitted = _basis(np.column_stack([fitted, root * columns[j, :, None], root * found[j]]))
    return {int(positions[j]): bend for j, bend in found.items()}


def is_skewed(Z: Floats) -> Mask:
    """Whether each standardised row has a skewness beyond ±1."""
    return np.abs(np.einsum("ij,ij,ij->i", Z, Z, Z)) > Z.shape[1]


def normal_scores(column: Floats) -> Floats:
    """The Gaussian quantiles of a column's mid-ranks."""
    _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
    return ndtri((np.cumsum(counts) - counts / 2) / len(column))[place]


def weighted_fit(data: Data, held: Floats, risk: Floats, weight: Floats) -> tuple[Floats, Floats, Floats]:
    """The roots of the rows' weights, a basis of the weighted rows `held`, and the weighted residuals."""
    root = np.sqrt(np.maximum(weight, 1e-9))[:, None]
    fitted = _basis(root * np.column_stack([np.ones(len(root)), held.T]))
    return root, fitted, (data.y - risk)[:, None] / root


def _basis(columns: Floats) -> Floats:
    """Orthonormal columns with the same span, less any direction that is only rounding error."""
    values, vectors = np.linalg.eigh(columns.T @ columns)
    kept = values > 1e-10 * values[-1]
    return columns @ (vectors[:, kept] / np.sqrt(values[kept]))


def _bend(column: Floats, root: Floats) -> Floats:
    """A column's normal scores and their squares, less what a line explains. A binary one has no bend."""
    scores = normal_scores(column)
    shapes = np.column_stack([np.ones(len(column)), column, scores, scores**2])
    distinct = len(np.unique(scores))
    bend = np.linalg.qr(root * shapes[:, :distinct])[0][:, 2:] / root
    return bend / bend.std(axis=0)


def score_test(added: Floats, fitted: Floats, residual: Floats) -> float:
    """The p-value of adding weighted columns, by the larger of the model's variance and the observed one."""
    freedom = added.shape[1]
    if not freedom:
        return 1.0
    added = added - fitted @ (fitted.T @ added)
    terms = added * residual
    score = terms.sum(axis=0)
    guard = 1e-9 * np.eye(freedom)
    by_model = score @ np.linalg.solve(added.T @ added + guard, score)
    as_observed = score @ np.linalg.solve(terms.T @ terms + guard, score)
    return float(chdtrc(freedom, min(by_model, as_observed)))
