"""Finds effects that are clearly not linear, such as a skewed marker's that acts on the log scale.

What a line leaves of such an effect would be credited to any null column that is correlated with it.
"""

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc, ndtri

from ...checks import Floats, Mask
from ...preparing.data import Data
from ..thresholds import bh_levels

FALSE_ALARM = 0.05  # the chance of finding a curve where every effect is linear
ANOTHER_ALARM = 0.2  # once one skewed column needs a curve, the others probably do
MOST_CURVES = 20


def find_curves(data: Data, likely: Mask, risk: Floats, weight: Floats) -> dict[int, Floats]:
    """The positions in `data.columns` that need a curve, each with the columns that supply it.

    `likely` marks the columns of X that a linear fit holds, and `risk` and `weight` are that fit's. Those
    columns are tested, with the covariates and the skewed columns that they might be standing in for.
    """
    columns, rows = data.columns, len(data.y)
    held = np.append(likely, np.ones(data.covariates.shape[1], bool))
    skewed = np.abs(np.einsum("ij,ij,ij->j", columns, columns, columns)) > rows
    near = (np.abs(columns[:, held].T @ columns) > 0.3 * rows).any(axis=0)
    tried = np.flatnonzero(held | (skewed & near)).tolist()

    root = np.sqrt(np.maximum(weight, 1e-9, dtype=float))[:, None]
    fitted = orth(root * np.column_stack([np.ones(rows), columns[:, held]]))
    residual = (data.y - risk)[:, None] / root

    def p_value(j: int) -> float:
        bend = _bend(columns[:, j], root)[:, : 1 if skewed[j] else 2]  # the skewed have one likely shape
        return _score_test(root * bend, fitted, residual)

    found: dict[int, Floats] = {}
    p_values = np.array([p_value(j) for j in tried])
    # The clearest curve goes in first, so that it is not credited to its neighbours.
    for _, level, j in sorted(zip(p_values, bh_levels(p_values), tried, strict=True)):
        if len(found) == min(MOST_CURVES, rows // 40):
            break
        alike = skewed[j] and skewed[list(found)].any()
        if (level <= FALSE_ALARM or alike) and p_value(j) <= (ANOTHER_ALARM if alike else FALSE_ALARM):
            found[j] = _bend(columns[:, j], root)
            fitted = orth(np.column_stack([fitted, root * columns[:, [j]], root * found[j]]))
    return found


def _bend(column: Floats, root: Floats) -> Floats:
    """A column's normal scores and their squares, less what a line explains. A binary one has no bend."""
    _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
    scores = ndtri((np.cumsum(counts) - counts / 2) / len(column))[place]
    shapes = np.column_stack([np.ones(len(column)), column, scores, scores**2])[:, : len(counts)]
    bend = np.linalg.qr(root * shapes)[0][:, 2:] / root
    return bend / bend.std(axis=0)


def _score_test(added: Floats, fitted: Floats, residual: Floats) -> float:
    """The p-value of adding weighted columns, by the larger of the model's variance and the observed one."""
    added = added - fitted @ (fitted.T @ added)
    terms = added * residual
    score = terms.sum(axis=0)
    statistic = min(
        score @ np.linalg.solve(part.T @ part + 1e-9 * np.eye(len(score)), score) for part in (added, terms)
    )
    return float(chdtrc(len(score), statistic)) if len(score) else 1.0
