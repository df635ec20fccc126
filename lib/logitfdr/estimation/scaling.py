"""Puts data on the scale of assumption (A1), and asks whether its columns look independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..preparing.inputs import data, standardise

LEAST_PER_CLASS = 10
LEAST_FEATURES = 20


class Design(NamedTuple):
    """Centred columns of variance 1/p, the labels, and the columns' excess correlation.

    `overlap` estimates the sum of a column's squared correlations with all the others, which (A1) makes 0.
    """

    X: Floats
    y: Floats
    overlap: float
    orthogonal: bool  # exactly, as in the paper's UVᵀ
    columns: Floats  # of the original X, each column's standard deviation: infinite if it is constant

    @property
    def correlated(self) -> bool:
        """Whether the overlap is beyond both chance and what the theory tolerates."""
        return abs(self.overlap) > 0.15 + 10 / len(self.y) and not self.orthogonal

    @property
    def objection(self) -> str:
        """Why the theory does not apply, for correlated columns."""
        return (
            f"The columns are not independent: each one's squared correlations with the others sum to "
            f"{self.overlap:+.2g} beyond chance."
        )

    @property
    def noise(self) -> float:
        """The noise level ν of the zero fit."""
        return float(np.sqrt(self.y.var() * self.X.shape[1] / len(self.y)))


def design(X: ArrayLike, y: ArrayLike) -> Design:
    """Check and rescale data. Constant columns are left out."""
    X, y = data(X, y)
    X, _, scales = standardise(X)
    if np.isinf(scales).any():
        X = X[:, np.isfinite(scales)]
    rows, features = X.shape
    if (fewer := int(min(y.sum(), rows - y.sum()))) < LEAST_PER_CLASS or features < LEAST_FEATURES:
        raise ValueError(
            f"The limits need at least {LEAST_FEATURES} columns that vary and {LEAST_PER_CLASS} rows of each "
            f"class, but there are {features} columns and the smaller class has {fewer} rows."
        )
    X /= np.sqrt(features)
    single = X.astype(np.float32)
    gram = single.T @ single if rows > features else single @ single.T
    squares = np.einsum("ij,ij->", gram, gram, dtype=float) * features / rows**2
    orthogonal = bool(squares < 1 + 1e-5) and rows > features + 10
    return Design(X, y, float(squares - 1 - (features - 1) / (rows - 1)), orthogonal, scales)
