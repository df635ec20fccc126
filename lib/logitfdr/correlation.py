"""Correlation matrices: a chain's, and a user's once it has been checked."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh, toeplitz

from .checks import Floats

MOST_COLUMNS = 10_000  # a matrix of this size takes 800 MB
_ROUNDING = 1e-6  # what single precision can leave in an entry


class CorrelationMatrix:
    """A checked correlation matrix that cannot change, so that a `Model` can be compared and hashed.

    Examples
    --------
    >>> np.asarray(CorrelationMatrix([[1, 0.5], [0.5, 1]]))
    array([[1. , 0.5],
           [0.5, 1. ]])
    """

    def __init__(self, matrix: ArrayLike) -> None:
        entries = _checked_entries(matrix)
        self.entries: Floats = (entries + entries.T) / 2
        np.fill_diagonal(self.entries, 1)
        self.entries.flags.writeable = False
        self.is_identity = bool(np.count_nonzero(self.entries) == len(entries))
        self.root = _root(self.entries)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.entries, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.entries)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CorrelationMatrix):
            return NotImplemented
        return self is other or np.array_equal(self.entries, other.entries)

    def __hash__(self) -> int:
        return hash(self._sum_of_squares)

    def __repr__(self) -> str:
        return f"<{len(self):,} × {len(self):,} correlation matrix>"

    @cached_property
    def _sum_of_squares(self) -> float:
        return float(np.sum(self.entries**2))


def chain_matrix(correlation: float, features: int) -> Floats:
    """The matrix with entries ρ^|i − j|."""
    _check_size(features)
    return toeplitz(correlation ** np.arange(features))


def chain_root(correlation: float, features: int) -> Floats:
    """The chain's Cholesky factor: each column is ρ times the one before, plus fresh noise."""
    root = np.tril(chain_matrix(correlation, features))
    root[:, 1:] *= np.sqrt(1 - correlation**2)
    return root


def _check_size(features: int) -> None:
    if features > MOST_COLUMNS:
        raise ValueError(f"Correlated columns are limited to {MOST_COLUMNS:,}, not {features:,}.")


def _checked_entries(matrix: ArrayLike) -> Floats:
    try:
        entries = np.asarray(matrix).astype(float, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise ValueError("correlation must be a number, or a square matrix of real numbers.") from error
    if entries.ndim != 2 or entries.shape[0] != entries.shape[1] or entries.size == 0:
        raise ValueError(
            f"correlation must be a number or a square matrix, not an array of shape {entries.shape}. "
            "For a table X of data, use np.corrcoef(X, rowvar=False)."
        )
    _check_size(len(entries))
    if not np.isfinite(entries).all():
        raise ValueError("correlation has missing or infinite entries. A constant column gives those.")

    diagonal = np.diag(entries)
    worst = np.abs(diagonal - 1).argmax()
    if abs(diagonal[worst] - 1) > _ROUNDING:
        raise ValueError(
            f"correlation must have 1 on its diagonal, but entry [{worst}, {worst}] is {diagonal[worst]:g}. "
            "Divide a covariance matrix by the columns' standard deviations."
        )
    row, column = np.unravel_index(np.abs(entries - entries.T).argmax(), entries.shape)
    if abs(entries[row, column] - entries[column, row]) > _ROUNDING:
        raise ValueError(
            f"correlation must be symmetric, but entry [{row}, {column}] is {entries[row, column]:g} and "
            f"entry [{column}, {row}] is {entries[column, row]:g}."
        )
    largest = entries.flat[np.abs(entries).argmax()]
    if abs(largest) > 1 + _ROUNDING:
        raise ValueError(f"The entries of correlation must lie between -1 and 1, but one is {largest:g}.")
    return entries


def _root(entries: Floats) -> Floats:
    """The symmetric square root, which singular matrices have too, and which no choice of LAPACK's moves."""
    variances, directions = eigh(entries, driver="evd")
    if variances[0] < -_ROUNDING * np.sqrt(len(entries)):
        raise ValueError(
            f"correlation must be positive semidefinite, but it has the eigenvalue {variances[0]:.3g}: "
            "no variables have these correlations. Rounding, or pairs from different rows, can do that."
        )
    return (directions * np.sqrt(np.maximum(variances, 0))) @ directions.T
