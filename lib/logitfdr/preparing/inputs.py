"""Checks on the data that a fit is given."""

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..linalg import squares


def matrix(name: str, values: ArrayLike) -> Floats:
    """`values` as a two-dimensional array of finite floats, with no copy if it is one already."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is sparse, and must be dense: pass {name}.toarray().")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of real numbers with none missing: {error}.") from error
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} must have rows and columns, but its shape is {array.shape}.")
    if not -1e100 < array.min() <= array.max() < 1e100:
        row, column = np.argwhere(~(np.abs(array) < 1e100))[0]
        raise ValueError(
            f"{name} holds {array[row, column]} in row {row + 1}, column {column + 1}: "
            "values must be finite, below 1e100, and not missing."
        )
    return array


def labels(y: ArrayLike, rows: int) -> Floats:
    """The outcome as 0 and 1. Of its two values, the one that sorts last is the case."""
    array = np.asarray(y)
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"y must have one label for each of X's {rows} rows, but its shape is {array.shape}."
        )
    try:
        classes = np.unique(array)
        missing = (classes != classes).any()
    except TypeError:
        missing = True
    if missing:
        raise ValueError("y has missing values, or mixes numbers and text.")
    if len(classes) != 2:
        raise ValueError(f"y must have two classes, but has {len(classes)}: {classes[:5].tolist()}.")
    return (array.ravel() == classes[1]).astype(float)


def data(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Checked predictors and labels."""
    X = matrix("X", X)
    return X, labels(y, len(X))


def covariates(values: ArrayLike | None, rows: int) -> Floats:
    """Covariates as a matrix, which has no columns if there are none."""
    if values is None or np.shape(values) == (rows, 0):
        return np.empty((rows, 0))
    fixed = matrix("covariates", np.asarray(values)[:, None] if np.ndim(values) == 1 else values)
    if len(fixed) != rows:
        raise ValueError(f"covariates must have X's {rows} rows, not {len(fixed)}.")
    return fixed


def standardise(X: Floats, centre: bool = True) -> tuple[Floats, Floats, Floats]:
    """Columns of mean square 1, with their means and scales. A constant one becomes 0, with scale ∞."""
    means = np.ones(len(X)) @ X / len(X) if centre else np.zeros(X.shape[1])
    Z = X - means
    scales = np.sqrt(squares(Z) / len(X))
    if (scales < 1e-6 * np.abs(means)).any():  # the mean's rounding error could pass for variation
        rest = Z.mean(axis=0)
        Z, means = Z - rest, means + rest
        scales = np.sqrt(squares(Z) / len(X))
    scales[scales <= 1e-14 * np.abs(means)] = np.inf
    Z *= 1 / scales
    return Z, means, scales
