"""Which of a file's rows are the header, the data, and titles or notes around them."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Cells
from .numbers import MISSING_NUMBER, decimal_mark, folded, is_number

SEARCHED = 200  # rows in which the header is looked for
SUMMARY = r"(grand )?(totals?|sum|mean|average)\b"
# The last word of an identifier's name. Most could also name a measurement, whose values would repeat.
SURE_ID = r"(?i:(^|[\W_])(id|identifier))$|[a-z]I[Dd]$"
LIKELY_ID = (
    r"(?i:(^|[\W_])(index|row|no|nr|number|code|key|patient|subject|sample|participant|record|mrn|eid))\W*$"
)


class Sheet(NamedTuple):
    """Named columns of text. `positions` has each one's place in the file, counted from 1."""

    columns: dict[str, pa.ChunkedArray]
    positions: dict[int, str]
    lines: NDArray[np.int_]
    has_header: bool
    mark: str | None  # the decimal mark, if any cell tells
    remarks: list[str]

    def find(self, wanted: str | int, role: str) -> str:
        """The column with this name or, failing that, at this position."""
        wanted = str(wanted).strip()
        alike = [name for name in self.columns if _key(name) == _key(wanted)]
        if wanted in self.columns or len(alike) == 1:
            return wanted if wanted in self.columns else alike[0]
        if wanted.isdecimal() and int(wanted) in self.positions:
            return self.positions[int(wanted)]
        names = ", ".join(list(self.columns)[:12]) + (", …" if len(self.columns) > 12 else "")
        hint = f"The columns are {names}" if self.has_header else "The file has no header"
        raise ValueError(
            f"{role}: no single column is named {wanted!r}. {hint}. "
            f"A position from {min(self.positions)} to {max(self.positions)} will do too."
        )


def lay_out(cells: Cells, target: str = "") -> Sheet:
    """Find the header and the data. A row that holds the target's name is taken for the header."""
    top = _rows(cells.table.slice(0, SEARCHED))
    header, start = (None, 0) if cells.names else _find_header(top, target)
    stop = len(cells.table) - (0 if cells.names else _count_notes(_rows(cells.table[start:][-20:])))
    if stop <= start:
        raise ValueError("The file has no rows of data.")
    lines, body = cells.lines[start:stop], cells.table[start:stop].columns
    used = [at for at, column in enumerate(body) if pc.max(pc.binary_length(column)).as_py()]
    names = cells.names or ([""] * len(body) if header is None else top[header])
    if header is not None:
        names = _aligned(names, cells.lines[header], body[: used[-1] + 1], lines)
    if (short := np.flatnonzero(cells.widths[start:stop] <= used[-1])).size:
        raise ValueError(
            f"Line {lines[short[0]]} has {cells.widths[start + short[0]]} fields where others have "
            f"{used[-1] + 1}, so its values may be in the wrong columns."
        )
    positions = _unique({at + 1: names[at] for at in sorted({*used, *np.flatnonzero(names).tolist()})})
    skipped = [str(cells.lines[at]) for at in [*range(start), *range(stop, len(cells.lines))] if at != header]
    remarks = [f"Lines not read as data (titles, units or notes): {', '.join(skipped)}."] if skipped else []
    mark = decimal_mark(cell for row in top[start:] for cell in row[:500])
    columns = {name: body[at - 1] for at, name in positions.items()}
    return Sheet(columns, positions, lines, header is not None or bool(cells.names), mark, remarks)


def _rows(table: pa.Table) -> list[list[str]]:
    return [list(row) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]


def _key(name: str) -> str:
    return re.sub(r"[ _]+", " ", folded(name))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _find_header(rows: list[list[str]], target: str) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    lower = rows[len(rows) // 2 :]
    sampled = range(0, len(rows[0]), 1 + len(rows[0]) // 200)
    numeric = [at for at in sampled if _mostly_numbers([row[at] for row in lower])]
    usual = np.median([_filled(row) for row in lower])
    wide = [at for at, row in enumerate(rows) if _filled(row) > usual / 2]

    def wordy(at: int) -> bool:
        cells = [rows[at][column] for column in numeric]
        return _mostly_numbers(cells) is False

    named = [
        at for at in wide[:20] if target and not is_number(target) and _key(target) in map(_key, rows[at])
    ]
    first = next((at for at in wide if at > max(named[:1], default=-1) and not wordy(at)), len(rows))
    above = [at for at in wide if at < first]
    if above:  # names are more varied than units, or than the titles of groups of columns
        merit = {at: (at in named, rows[at][0][:1] != "#", len(set(rows[at]) - {""})) for at in above}
        return max(above, key=merit.__getitem__), above[-1] + 1
    if _names_in_disguise(rows[first], rows[first + 1 :], numeric):
        return first, first + 1
    if first and _filled(rows[first - 1]) > 1:  # too short for a header, as `_aligned` will say
        return (None, first - 1) if any(map(is_number, rows[first - 1])) else (first - 1, first)
    return None, first


def _mostly_numbers(cells: list[str]) -> bool | None:
    present = [is_number(cell.lstrip("<>≤≥=")) for cell in cells if folded(cell) not in MISSING_NUMBER]
    return 2 * sum(present) >= len(present) if present else None


def _names_in_disguise(row: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether a row is a header although numbers, such as wavelengths, stand over the numeric columns."""
    whole = [int(cell) for cell in row if cell.isascii() and cell.isdecimal()]
    if len(whole) > 3 and len(whole) >= len(row) - 2 and set(np.diff(whole)) == {1}:
        return True
    levels = [{folded(other[at]) for other in below} for at in range(min(len(row), 500))]
    news = [
        folded(cell) not in seen | MISSING_NUMBER
        for at, (cell, seen) in enumerate(zip(row, levels, strict=False))
        if at not in numeric and 1 < len(seen) <= len(below) / 5 and not any(map(is_number, seen))
    ]
    return bool(news) and all(news)


def _count_notes(rows: list[list[str]]) -> int:
    """How many of the last rows are totals or footnotes."""
    usual = max(map(_filled, rows), default=0)
    for count, row in enumerate(reversed(rows)):
        first = folded(next(filter(None, row)))
        alone = _filled(row) == 1 < usual - 1 and not is_number(first)
        total = re.match(SUMMARY, first) and sum(first in map(folded, other) for other in rows) == 1
        if not (alone or total):
            return count
    return 0


def _aligned(names: list[str], line: int, body: list[pa.ChunkedArray], lines: NDArray[np.int_]) -> list[str]:
    """The header's names, once it is certain that each stands over its own column."""
    count = max(at for at, name in enumerate(names, 1) if name)
    if count >= len(body):
        return names
    beyond = np.flatnonzero(np.asarray(pc.not_equal(body[-1], "")))
    if len(beyond) < len(lines) / 2:
        raise ValueError(f"Line {lines[beyond[0]]} has {len(body)} fields, but the header has {count} names.")
    if count == len(body) - 1 and _row_names(body[0].to_pylist(), names[0]):
        return ["", *names]  # R writes no name over its row names
    raise ValueError(
        f"The header in line {line} has {count} names, but the rows below it have {len(body)} fields. "
        "Name every column, or remove that line and give columns by position."
    )


def _row_names(cells: list[str], first_name: str) -> bool:
    """Whether a first column only names the rows, and the header's first name is not meant for it."""
    if cells == [str(row + 1) for row in range(len(cells))]:
        return True
    measured = any(is_number(cell) and not cell.isdecimal() for cell in cells)
    return (
        len(set(cells)) == len(cells) and not measured and not re.search(f"{SURE_ID}|{LIKELY_ID}", first_name)
    )


def _unique(names: dict[int, str]) -> dict[int, str]:
    tidy = {at: re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", name).strip() for at, name in names.items()}
    counts = Counter(tidy.values())
    return {
        at: f"column {at}" if not name else f"{name} (column {at})" if counts[name] > 1 else name
        for at, name in tidy.items()
    }
