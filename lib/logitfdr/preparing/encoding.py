"""Turns a user's table into numeric columns, without looking at the outcome."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..checks import Floats, Indices, Mask
from . import inputs

MOST_CATEGORIES = 100  # more than this are names, not classes
PER_SD = "SD"


@dataclass(frozen=True)
class Variables:
    """Numeric columns, NaN where missing. A categorical variable owns an indicator for each category.

    Attributes
    ----------
    names
        Of the variables. The other arrays have an entry for each column.
    owner
        The variable that a column belongs to.
    contrasts
        What its odds ratio compares.
    reference
        Whether it is the commonest of three or more categories, which the other indicators determine.
    """

    values: Floats
    names: list[Any]
    owner: Indices
    contrasts: list[str]
    reference: Mask

    @classmethod
    def numeric(cls, values: Floats, names: list[Any]) -> Variables:
        """Variables of one column each."""
        count = len(names)
        return cls(values, names, np.arange(count), [PER_SD] * count, np.zeros(count, bool))

    @property
    def missing(self) -> Indices:
        """The number of missing values of each variable."""
        counts = np.zeros(len(self.names), np.int64)
        counts[self.owner] = np.isnan(self.values).sum(axis=0)
        return counts


class _Encoded(NamedTuple):
    """One variable's columns."""

    values: Floats
    contrasts: list[str]


def encode(name: str, table: Any) -> Variables:
    """The variables of an array or DataFrame."""
    if len(getattr(table, "shape", ())) == 2:
        inputs.check_size(name, table.shape[0], table.shape[1])
    names = list(getattr(table, "columns", []))
    if names and not all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in table.dtypes):
        variables = _encode_frame(name, table)
    else:
        values = inputs.numbers(name, table)
        variables = Variables.numeric(values, names or list(range(values.shape[1])))
    _check_finite(name, variables, named=bool(names))
    _check_gaps(name, variables)
    return variables


def _encode_frame(name: str, table: Any) -> Variables:
    parts = [_encode_column(column) for _, column in table.items()]
    widths = np.array([len(part.contrasts) for part in parts])
    inputs.check_size(name, len(table), widths.sum())
    owner = np.repeat(np.arange(len(parts)), widths)
    is_first = np.diff(owner, prepend=-1) > 0
    return Variables(
        values=np.hstack([part.values for part in parts], dtype=float),
        names=list(table.columns),
        owner=owner,
        contrasts=[contrast for part in parts for contrast in part.contrasts],
        reference=is_first & (widths[owner] > 1),
    )


def _encode_column(column: Any) -> _Encoded:
    import pandas as pd

    if column.dtype.kind in "cmM":
        raise ValueError(f"Column {column.name!r} has the type {column.dtype}: give it as a real number.")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _indicators(column)
    present = column.notna().to_numpy()
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    words = np.flatnonzero(present & np.isnan(numbers))
    if not words.size:
        return _Encoded(numbers[:, None], [PER_SD])
    if 2 * words.size < present.sum():
        raise ValueError(
            f"Column {column.name!r} holds {column.iloc[words[0]]!r} in row {words[0] + 1}, among "
            f"numbers. Correct it, or give the column the type 'category'."
        )
    return _indicators(column)


def _indicators(column: Any) -> _Encoded:
    """An indicator for each category, the commonest first. Two categories need only the second."""
    codes, categories = column.factorize()
    present = codes >= 0
    if len(categories) > min(MOST_CATEGORIES, max(len(column) // 2, 2)):
        raise ValueError(
            f"Column {column.name!r} has {len(categories):,} categories in {len(column):,} rows, which is "
            f"too many: the limit is {MOST_CATEGORIES}, or half the rows. If it is an identifier, drop it."
        )
    if len(categories) < 2:
        return _Encoded(np.where(present, 0.0, np.nan)[:, None], [PER_SD])
    counts = np.bincount(codes[present])
    order = sorted(range(len(counts)), key=lambda code: (-counts[code], str(categories[code]).casefold()))
    coded = order if len(order) > 2 else order[1:]
    values = np.where(present[:, None], codes[:, None] == coded, np.float32(np.nan))
    return _Encoded(values, [f"{categories[code]} vs {categories[order[0]]}" for code in coded])


def _check_finite(name: str, variables: Variables, named: bool) -> None:
    values = variables.values
    too_large = (values >= inputs.LARGEST) | (values <= -inputs.LARGEST)
    if too_large.any():
        row, column = np.argwhere(too_large)[0]
        label = repr(variables.names[variables.owner[column]]) if named else column + 1
        raise ValueError(
            f"{name} holds {values[row, column]} in row {row + 1}, column {label}: "
            "values must be finite, and below 1e100."
        )


def _check_gaps(name: str, variables: Variables) -> None:
    rows = len(variables.values)
    missing = variables.missing
    mostly_missing = np.flatnonzero((2 * missing > rows) & (missing < rows))
    if mostly_missing.size:
        first = mostly_missing[0]
        raise ValueError(
            f"Column {variables.names[first]!r} of {name} lacks {missing[first]:,} of its {rows:,} "
            f"values. More than half is too many to fill: leave the column out, or the rows."
        )
