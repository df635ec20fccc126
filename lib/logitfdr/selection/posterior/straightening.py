"""Makes all skewed columns less skewed, where many of them act on a compressed scale such as the logarithm.

Each one's curve is then too slight for `curves` to find, but together they give its neighbours false credit.
"""

from dataclasses import replace

import numpy as np

from ...checks import Floats, Indices, Mask
from ...preparing.data import Data
from .curves import is_skewed, normal_scores, score_test, weighted_fit

MANY_SKEWED = 10  # likely signals. Fewer have curves large enough to be found one by one
FALSE_ALARM = 0.001  # lower than for one curve, since it changes every skewed column


def shared_curve(data: Data, Z: Floats, coef: Floats, likely: Mask, risk: Floats, weight: Floats) -> float:
    """How far the skewed columns should move towards their normal scores: from 0, not at all, to 1.

    This is the score test of one constructed variable, the change in the log odds if they all moved. The
    arguments are those of `find_curves`, with the linear fit's coefficients.
    """
    acting = _bendable(data, np.flatnonzero(likely))
    if len(acting) < MANY_SKEWED:
        return 0.0
    change = sum(coef[j] * (_moved(data, j, share=1) - Z[j]) for j in acting)
    held = np.vstack([Z[likely], data.covariates.T])
    root, fitted, residual = weighted_fit(data, held, risk, weight)
    added = root * np.reshape(change, (-1, 1))
    if score_test(added, fitted, residual) > FALSE_ALARM:
        return 0.0
    added -= fitted @ (fitted.T @ added)
    newton_step = np.sum(added * residual) / np.sum(added**2)
    return float(np.clip(newton_step, 0, 1))


def straighten(data: Data, share: float) -> tuple[Data, list[int]]:
    """The data with each skewed column moved this share of the way to its normal scores, and which moved."""
    positions = _bendable(data, np.arange(data.X.shape[1]))
    X = data.X.copy()
    for j in positions:
        X[:, j] = _moved(data, j, share)
    return replace(data, X=X), positions


def _observed(data: Data, j: int) -> Floats:
    return data.X[:, j] if data.gaps is None else data.X[~data.gaps[:, j], j]


def _bendable(data: Data, positions: Indices) -> list[int]:
    """The skewed ones among these columns that have more than two observed values."""
    skewed = positions[is_skewed(data.X[:, positions].T)].tolist()
    return [j for j in skewed if len(np.unique(_observed(data, j))) > 2]


def _moved(data: Data, j: int, share: float) -> Floats:
    """Column j, moved this share of the way to its normal scores, and standardised again."""
    # Filled cells get no ranks of their own. Beside many ties, those would flag that a cell is missing.
    column = data.X[:, j]
    observed = _observed(data, j)
    values, first = np.unique(observed, return_index=True)
    scores = np.interp(column, values, normal_scores(observed)[first])
    moved = (1 - share) * column + share * scores / scores.std()
    return (moved - moved.mean()) / moved.std()
