"""A sheet's columns, each as its distinct spellings, so that what a spelling means is worked out once."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from ..checks import Floats, Indices, Mask
from .layout import Sheet
from .numbers import to_numbers

_BLOCK = 100_000  # cells of neighbouring columns that share their spellings: few enough to stay in the cache


class Spellings:
    """The distinct cells of some columns, and their values under each decimal mark."""

    def __init__(self, cells: pa.Array) -> None:
        self.cells = pc.utf8_trim_whitespace(cells)
        self._values: dict[str, Floats] = {}

    def values(self, mark: str) -> Floats:
        """NaN for a spelling that is no number."""
        if mark not in self._values:
            self._values[mark] = to_numbers(self.cells, mark)
        return self._values[mark]

    @cached_property
    def marked(self) -> Mask:
        """The spellings that hold a point or a comma."""
        marked = pc.or_(pc.match_substring(self.cells, "."), pc.match_substring(self.cells, ","))
        return np.asarray(marked)

    @cached_property
    def padded(self) -> Mask:
        """The whole numbers with a leading zero, such as 007."""
        padded = pc.and_(pc.starts_with(self.cells, "0"), pc.ascii_is_decimal(self.cells))
        return np.asarray(padded) & (np.asarray(pc.binary_length(self.cells)) > 1)


class Column:
    """One column. Arrays about its spellings are in the order of `own`.

    Attributes
    ----------
    codes
        Each row's place among the shared `spellings`.
    own, counts
        The places that occur in this column, and how often.
    """

    def __init__(self, sheet: Sheet, name: str, spellings: Spellings, codes: np.ndarray) -> None:
        self.sheet = sheet
        self.name = name
        self.position = sheet.columns[name]
        self.spellings = spellings
        self.codes = codes
        counts = np.bincount(codes)
        self.own = counts.nonzero()[0]
        self.counts = counts[self.own]

    def text(self, which: Mask | Indices | slice = slice(None)) -> list[str]:
        """Some of the column's spellings, or all."""
        places = self.own[which]
        if len(places) < 5:  # the usual few gaps, for which a call of `take` would cost ten times as much
            return [self.spellings.cells[place].as_py() for place in places.tolist()]
        return list(self.spellings.cells.take(places).to_pylist())

    def by_row(self, by_spelling: np.ndarray) -> np.ndarray:
        """Spread an array from the column's spellings to its rows."""
        shared = np.empty(self.own[-1] + 1, by_spelling.dtype)
        shared[self.own] = by_spelling
        return shared[self.codes]

    def first_row(self, which: Mask) -> int:
        """The first row that holds one of some spellings."""
        return int(self.by_row(which).argmax())

    def cell(self, row: int) -> str:
        """The text in one row."""
        return str(self.spellings.cells[self.codes[row]].as_py())


def columns_of(sheet: Sheet, names: list[str]) -> Iterator[Column]:
    """The named columns, in the order given."""
    width = max(_BLOCK // len(sheet.rows), 1)
    starts = range(0, len(names), width)
    for start in tqdm(starts, "Reading columns", delay=2, leave=False, disable=None):
        block = names[start : start + width]
        positions = np.array([sheet.columns[name] for name in block])
        encoded = sheet.cells.by_column(sheet.rows, positions).dictionary_encode()
        spellings = Spellings(encoded.dictionary)
        codes = np.asarray(encoded.indices).astype(np.intp).reshape(len(block), -1)
        for name, own_codes in zip(block, codes, strict=True):
            yield Column(sheet, name, spellings, own_codes)
