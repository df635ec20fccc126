"""Turns a user's table into numeric columns, without looking at the outcome."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..checks import Floats, Indices
from ..linalg import squares
from . import inputs

MOST_CELLS = 50_000_000
MOST_CATEGORIES = 100
MOST_HELPERS, MOST_FIT_ROWS = 30, 4000  # the columns and rows from which a missing value is predicted
PER_SD = "SD"


class Variables(NamedTuple):
    """Numeric columns, NaN where missing. A categorical variable owns an indicator for each category."""

    values: Floats
    names: list[Any]  # of the variables
    owner: Indices  # each column's variable
    contrasts: list[str]  # what each column's odds ratio compares

    @property
    def missing(self) -> Indices:
        """The number of missing values of each variable."""
        counts = np.zeros(len(self.names), np.int64)
        counts[self.owner] = np.isnan(self.values).sum(axis=0)
        return counts


def encode(name: str, table: Any, every_category: bool) -> Variables:
    """The variables of an array or DataFrame. Without `every_category`, the commonest is left out."""
    if hasattr(table, "shape") and len(table.shape) == 2:
        _check_size(name, *table.shape)
    names = list(getattr(table, "columns", []))
    if not names or all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in table.dtypes):
        values = _numbers(name, table)
        count = values.shape[1]
        found = Variables(values, names or list(range(count)), np.arange(count), [PER_SD] * count)
    else:
        parts = [_encode_column(table.iloc[:, j], every_category) for j in range(len(names))]
        contrasts = [contrast for _, some in parts for contrast in some]
        _check_size(name, len(table), len(contrasts))
        owner = np.repeat(np.arange(len(names)), [len(some) for _, some in parts])
        found = Variables(np.hstack([values for values, _ in parts], dtype=float), names, owner, contrasts)
    if (huge := np.abs(found.values) >= 1e100).any():
        row, column = np.argwhere(huge)[0]
        raise ValueError(
            f"{name} holds {found.values[row, column]} in row {row + 1}, column "
            f"{repr(names[found.owner[column]]) if names else column + 1}: values must be finite, and below "
            f"1e100."
        )
    rows, missing = len(found.values), found.missing
    if (sparse := np.flatnonzero((2 * missing > rows) & (missing < rows))).size:
        raise ValueError(
            f"Column {found.names[sparse[0]]!r} of {name} lacks {missing[sparse[0]]:,} of its {rows:,} "
            f"values. More than half is too many to fill: leave the column out, or the rows."
        )
    return found


def _check_size(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise ValueError(f"{name} may have {MOST_CELLS:,} cells, but has {rows:,} × {columns:,}.")


def _numbers(name: str, table: Any) -> Floats:
    """A matrix of floats, in which NaN is allowed."""
    try:
        array = np.asarray(table)
        if array.ndim == 2 and array.size and array.dtype.kind not in "cmM":
            return array.astype(float, copy=False)
    except (TypeError, ValueError):
        pass
    return inputs.matrix(name, table)  # which says what is wrong


def _encode_column(column: Any, every_category: bool) -> tuple[NDArray[Any], list[str]]:
    import pandas as pd

    present = column.notna().to_numpy()
    if column.dtype.kind in "cmM":
        raise ValueError(f"Column {column.name!r} has the type {column.dtype}: give it as a real number.")
    if not isinstance(column.dtype, pd.CategoricalDtype):
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        words = np.flatnonzero(present & np.isnan(numbers))
        if not words.size:
            return numbers[:, None], [PER_SD]
        if 2 * words.size < present.sum():
            raise ValueError(
                f"Column {column.name!r} holds {column.iloc[words[0]]!r} in row {words[0] + 1}, among "
                f"numbers. Correct it, or give the column the type 'category'."
            )
    codes, categories = pd.factorize(column)
    if len(categories) > min(MOST_CATEGORIES, max(len(column) // 2, 2)):
        raise ValueError(
            f"Column {column.name!r} has {len(categories):,} categories in {len(column):,} rows, which is "
            f"too many: the limit is {MOST_CATEGORIES}, or half the rows. If it is an identifier, drop it."
        )
    if len(categories) < 2:
        return np.where(present, 0.0, np.nan)[:, None], [PER_SD]
    counts = np.bincount(codes[present])
    order = sorted(range(len(counts)), key=lambda code: (-counts[code], str(categories[code]).casefold()))
    all_in = every_category and len(order) > 2
    coded, base = (order, "the rest") if all_in else (order[1:], categories[order[0]])
    values = np.where(present[:, None], codes[:, None] == coded, np.float32(np.nan))
    return values, [f"{categories[code]} vs {base}" for code in coded]


def fill(values: Floats) -> Floats:
    """Replace each NaN by its prediction from the columns most correlated with its own.

    A column's mean would not do: its correlated neighbours would then know something about the missing
    values, and so about the outcome, and be discovered for it.

    Examples
    --------
    >>> line = np.outer(np.arange(50.0), [1, 2])
    >>> line[10, 1] = np.nan
    >>> round(float(fill(line)[10, 1]))
    20
    """
    missing = np.isnan(values)
    if not missing.any():
        return values
    filled = np.where(missing, 0, values)
    means = filled.sum(axis=0) / np.maximum((~missing).sum(axis=0), 1)
    np.copyto(filled, means, where=missing)
    Z, means, scales = inputs.standardise(filled)
    incomplete = np.flatnonzero(missing.any(axis=0) & np.isfinite(scales))
    Z, stride = np.ascontiguousarray(Z.T), -(-len(Z) // MOST_FIT_ROWS)
    count, sample = min(MOST_HELPERS, len(Z) - 1, len(values) // 10), Z[:, ::stride].astype(np.float32)
    helpers = [
        np.argpartition(-row, count)[: count + 1]
        for start in range(0, len(incomplete), 500)
        for row in np.abs(sample[incomplete[start : start + 500]] @ sample.T)
    ]
    for _ in range(3):  # the helpers have gaps too, which each pass fills better
        for j, near in zip(incomplete, helpers, strict=True):
            gaps, known = np.flatnonzero(missing[:, j]), np.flatnonzero(~missing[:, j])[::stride]
            near = near[near != j]
            Z[j, gaps] = _ridge(Z[np.ix_(near, known)], Z[j, known], Z[np.ix_(near, gaps)])
            filled[gaps, j] = means[j] + scales[j] * Z[j, gaps]
    return filled


def _ridge(helpers: Floats, target: Floats, new: Floats) -> Floats:
    """Predictions within the target's range, at the penalty that generalised cross-validation prefers."""
    centres, mean, rows = helpers.mean(axis=1, keepdims=True), target.mean(), len(target)
    helpers = helpers - centres
    values, vectors = np.linalg.eigh(helpers @ helpers.T)
    scores = helpers @ (target - mean) @ vectors
    inverses = 1 / (values + rows * np.geomspace(1e-4, 1e2, 13)[:, None])
    residual = rows * target.var() - (inverses * (2 - inverses * values)) @ scores**2
    best = np.argmin(residual / (rows - 1 - inverses @ values + 1e-9) ** 2)
    return np.clip(mean + vectors @ (inverses[best] * scores) @ (new - centres), target.min(), target.max())


def originals(Z: Floats) -> Indices:
    """For each standardised column, the first that it repeats up to sign: itself, if it is no copy.

    Examples
    --------
    >>> originals(np.array([[1.0, 1, -1], [-1, 0, 1], [0, -1, 0]]))
    array([0, 1, 0])
    """
    keys = np.abs(np.cos(np.arange(len(Z)) ** 2.0) @ Z)  # equal for copies, and hardly ever otherwise
    order, first = np.argsort(keys), np.arange(Z.shape[1])
    gaps = np.flatnonzero(np.diff(keys[order]) > 1e-6 * np.sqrt(len(Z))) + 1
    for run in np.split(order, gaps) if len(gaps) < len(order) - 1 else []:
        while len(run) > 1:
            same = np.abs(Z[:, run.min()] @ Z[:, run]) > (1 - 1e-12) * squares(Z[:, run])
            first[run[same]], run = run.min(), run[~same]
    return first
