"""Puts data on the scale of assumption (A1), and asks whether its columns look independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Mask
from ..preparing import inputs

LEAST_PER_CLASS = 10
LEAST_FEATURES = 20
_TOLERATED_OVERLAP = 0.15  # what a chain has at a correlation of about 0.26
_CHANCE_OVERLAP = 10  # over n: five standard deviations of the overlap of independent columns


class ScaledData(NamedTuple):
    """Centred columns of variance 1/p, the labels, and the columns' excess correlation.

    `overlap` estimates the sum of a column's squared correlations with all the others, which (A1) makes 0.
    """

    X: Floats
    y: Floats
    overlap: float
    orthogonal: bool  # exactly, as in the paper's UVᵀ
    varies: Mask  # over the original columns: those that were kept

    @property
    def correlated(self) -> bool:
        """Whether the overlap is beyond both chance and what the theory tolerates."""
        return abs(self.overlap) > _TOLERATED_OVERLAP + _CHANCE_OVERLAP / len(self.y) and not self.orthogonal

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


def scale_data(X: ArrayLike, y: ArrayLike) -> ScaledData:
    """Check and rescale data. Constant columns are left out."""
    X, y = inputs.data(X, y)
    X, _, scales = inputs.standardise(X)
    varies = np.isfinite(scales)
    if not varies.all():
        X = X[:, varies]
    rows, features = X.shape
    smaller_class = int(min(y.sum(), rows - y.sum()))
    if smaller_class < LEAST_PER_CLASS or features < LEAST_FEATURES:
        raise ValueError(
            f"The limits need at least {LEAST_FEATURES} columns that vary and {LEAST_PER_CLASS} rows of each "
            f"class, but there are {features} columns and the smaller class has {smaller_class} rows."
        )
    X /= np.sqrt(features)

    # Both Gram matrices have the same sum of squares, so the smaller one will do.
    single = X.astype(np.float32)
    gram = single.T @ single if rows > features else single @ single.T
    squared_correlations = np.einsum("ij,ij->", gram, gram, dtype=float) * features / rows**2  # per column
    with_others = squared_correlations - 1
    by_chance = (features - 1) / (rows - 1)
    orthogonal = bool(with_others < 1e-5) and rows > features + 10
    return ScaledData(X, y, overlap=float(with_others - by_chance), orthogonal=orthogonal, varies=varies)
