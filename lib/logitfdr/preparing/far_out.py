"""Finds cells that lie far beyond the rest of their column, such as one that lost its decimal point."""

from typing import NamedTuple

import numpy as np

from ..checks import Floats

# A Gaussian column's extreme lies about 3 deviations out, so a gap of this factor starts at about 9.
GAP = 3
LEAST_ROWS = 20  # in fewer, such gaps are common
MOST_SHARE = 0.02  # of a column's rows, and at least three. More than that are a subgroup, not slips
# Where the rest have only a few distinct values, as a rare count has, small gaps are ordinary.
FEW_VALUES = 4
GAP_AMONG_FEW = 9


class FarOut(NamedTuple):
    """A cell's position from 0, its value, and the value that was used in its place."""

    row: int
    column: int
    value: float
    used: float


def far_out_cells(values: Floats) -> list[FarOut]:
    """The cells at least `GAP` times as far from their column's median as all the rest.

    Each is drawn in to the edge of the rest. That bounds the harm of a slip, and leaves an honest extreme
    the largest in its column. Missing values are ignored.

    Examples
    --------
    >>> column = np.append(np.arange(30.0), 900)
    >>> far_out_cells(column[:, None])
    [FarOut(row=30, column=0, value=900.0, used=29.0)]
    """
    cells = []
    for j in _suspects(values):
        column = values[:, j]
        rows = _far_out_rows(column)
        rest = np.delete(column, rows)
        used = np.clip(column[rows], np.nanmin(rest), np.nanmax(rest))
        for row, value in zip(rows, used, strict=True):
            cells.append(FarOut(row, j, float(column[row]), float(value)))
    return cells


def _most_cells(rows: int) -> int:
    return max(int(MOST_SHARE * rows), 3)


def _suspects(values: Floats) -> list[int]:
    """The columns worth sorting: those in which only a few cells come anywhere near the extreme."""
    rows, features = values.shape
    if rows < LEAST_ROWS:
        return []
    shift = _most_cells(rows) / rows  # how far those cells can pull the mean, as a share of the extreme
    near = (1 / GAP + shift) / (1 - shift)
    suspects = []
    width = max(64, 100_000 // rows)  # a block that stays in the cache
    for start in range(0, features, width):
        block = values[:, start : start + width]
        present = ~np.isnan(block)
        means = block.sum(axis=0, where=present) / np.maximum(present.sum(axis=0), 1)
        distances = block - means
        np.abs(distances, out=distances)
        extremes = np.fmax.reduce(distances, axis=0)
        few = (distances > near * extremes).sum(axis=0) <= _most_cells(rows)
        suspects += (start + np.flatnonzero(few & (extremes > 0))).tolist()
    return suspects


def _far_out_rows(column: Floats) -> list[int]:
    present = np.flatnonzero(~np.isnan(column))
    distances = np.abs(column[present] - np.median(column[present]))
    order = np.argsort(-distances)[: _most_cells(len(present)) + 1]
    largest = distances[order]
    few_values = len(np.unique(np.delete(column[present], order[:-1]))) <= FEW_VALUES
    gap = GAP_AMONG_FEW if few_values else GAP
    gaps = np.flatnonzero((largest[:-1] >= gap * largest[1:]) & (largest[1:] > 0))
    return present[order[: gaps[-1] + 1]].tolist() if gaps.size else []
