"""Missing values, filled from the other predictors and never from the outcome."""

import numpy as np

from ..checks import Floats

NEIGHBOURS = 20


def fill(X: Floats) -> None:
    """Replace each NaN, in place, by its regression on the columns most correlated with its own.

    A column's mean would be simpler, but would hand part of a signal to the columns that resemble it,
    which would then be false discoveries.
    """
    gaps = np.isnan(X)
    if not gaps.any():
        return
    means, scales = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
    Z = np.nan_to_num((X - means) / scales, copy=False)
    rows, incomplete = len(X), np.flatnonzero(gaps.any(axis=0))
    neighbours = {}
    for block in np.array_split(incomplete, 1 + len(incomplete) // 200):
        for column, strength in zip(block, np.abs(Z[:, block].T @ Z) / rows, strict=True):
            strength[column] = 0
            nearest = np.argsort(-strength)[: min(NEIGHBOURS, rows // 10)]
            neighbours[column] = nearest[strength[nearest] > 3 / np.sqrt(rows)]  # beyond chance
    for _ in range(2):  # the second pass sees the neighbours' own gaps filled
        for column, nearest in neighbours.items():
            gap, others = gaps[:, column], Z[:, nearest]
            seen = others[~gap]
            slopes = np.linalg.solve(seen.T @ seen + np.eye(len(nearest)), seen.T @ Z[~gap, column])
            Z[gap, column] = others[gap] @ slopes
    X[gaps] = (means + scales * Z)[gaps]
