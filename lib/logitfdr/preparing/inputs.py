"""The one way in for data: every function that takes X or y reads them through this module."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats
from ..linalg import squares
from .classes import case_among

MOST_CELLS = 50_000_000  # 400 MB in double precision
LARGEST = 1e100  # squares and products of such numbers are still finite


def native(name: str, values: Any) -> Any:
    """A table or a column from any library, as NumPy or pandas holds it. A masked cell is missing."""
    if isinstance(values, np.ma.MaskedArray):
        holder = float if values.dtype.kind in "biuf" else object
        return np.ma.filled(values.astype(holder), np.nan)
    if values is None or isinstance(values, np.ndarray | list | tuple) or is_pandas(values):
        return values
    if hasattr(values, "toarray"):
        check_size(name, values.shape[0], values.shape[-1])
        return values.toarray()
    import narwhals

    wrapped = narwhals.from_native(values, eager_only=True, allow_series=True, pass_through=True)
    return values if wrapped is values else wrapped.to_pandas()


def is_pandas(values: Any) -> bool:
    """Whether this is a DataFrame or a Series, told without importing pandas."""
    return hasattr(values, "iloc")


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse a table too large to hold densely."""
    if rows * columns > MOST_CELLS:
        raise ValueError(f"{name} may have {MOST_CELLS:,} cells, but has {rows:,} × {columns:,}.")


def check_row_order(X: Any, **others: Any) -> None:
    """Rows are matched by position, which is surely a slip if pandas has the same ones in another order."""
    for name, other in others.items():
        if not (is_pandas(X) and is_pandas(other) and len(other) == len(X)):
            continue
        if not other.index.equals(X.index) and other.index.isin(X.index).all():
            raise ValueError(f"X and {name} have their rows in different orders: use {name}.loc[X.index].")


def numbers(name: str, values: ArrayLike) -> Floats:
    """`values` as a two-dimensional array of floats, with no copy if it is one already."""
    values = native(name, values)
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"its type is {array.dtype}")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of real numbers with none missing: {error}.") from error
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"{name} must have rows and columns, but its shape is {array.shape}.")
    return array


def matrix(name: str, values: ArrayLike) -> Floats:
    """`numbers`, all of them finite."""
    array = numbers(name, values)
    if not -LARGEST < array.min() <= array.max() < LARGEST:
        row, column = np.argwhere(~(np.abs(array) < LARGEST))[0]
        raise ValueError(
            f"{name} holds {array[row, column]} in row {row + 1}, column {column + 1}: "
            "values must be finite, below 1e100, and not missing."
        )
    return array


def outcome(y: ArrayLike, rows: int) -> tuple[Floats, Any]:
    """The outcome as 0 and 1, and the label of the cases.

    Examples
    --------
    >>> outcome(["case", "control", "control"], rows=3)
    (array([1., 0., 0.]), 'case')
    """
    array = np.asarray(native("y", y))
    if array.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"y must have one label for each of X's {rows} rows, but its shape is {array.shape}."
        )
    try:
        classes, codes = np.unique(array.ravel(), return_inverse=True)
        missing = (classes != classes).any()
    except TypeError:
        missing = True
    if missing:
        raise ValueError("y has missing values, or mixes numbers and text.")
    if len(classes) != 2:
        raise ValueError(f"y must have two classes, but has {len(classes)}: {classes[:5].tolist()}.")
    labels = classes.tolist()
    case = case_among(labels, getattr(y, "name", ""))
    return (codes == case).astype(float), labels[case]


def data(X: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Checked predictors and labels."""
    check_row_order(X, y=y)
    X = matrix("X", X)
    return X, outcome(y, len(X))[0]


def covariates(values: ArrayLike | None, rows: int) -> Floats:
    """Covariates as a matrix, which has no columns if there are none."""
    values = native("covariates", values)
    if values is None or np.shape(values) == (rows, 0):
        return np.empty((rows, 0))
    if np.ndim(values) == 1:
        values = np.asarray(values)[:, None]
    fixed = matrix("covariates", values)
    if len(fixed) != rows:
        raise ValueError(f"covariates must have X's {rows} rows, not {len(fixed)}.")
    return fixed


def standardise(X: Floats, centre: bool = True) -> tuple[Floats, Floats, Floats]:
    """Columns of mean square 1, with their means and scales. A constant one becomes 0, with scale ∞."""
    means = np.ones(len(X)) @ X / len(X) if centre else np.zeros(X.shape[1])
    Z = X - means
    scales = np.sqrt(squares(Z) / len(X))
    if (scales < 1e-6 * np.abs(means)).any():  # the mean's rounding error could pass for variation
        rounding = Z.mean(axis=0)
        Z -= rounding
        means += rounding
        scales = np.sqrt(squares(Z) / len(X))
    scales[scales <= 1e-14 * np.abs(means)] = np.inf
    Z *= 1 / scales
    return Z, means, scales


def refuse_mask(name: str, columns: list[Any]) -> None:
    """Raise if a list of columns holds True or False, which would pass for the positions 1 and 0."""
    if any(isinstance(column, bool | np.bool_) for column in columns):
        raise ValueError(
            f"{name} must list columns, not True and False. For a mask, use np.flatnonzero(mask)."
        )
