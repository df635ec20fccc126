"""How numbers and missing values are spelt."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..checks import Floats

MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "-", "--", "–", "—", "#n/a", "#null!"}
MISSING_NUMBER = MISSING | {"none", "missing"}  # among categories, these two can be a level
# By decimal mark. Thousands may be grouped by the other mark, a space or an apostrophe.
SPELLINGS = {
    mark: rf"^[+-]?(([1-9]\d{{0,2}}([{other} ']\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"
    for mark, other in (".,", ",.")
}


def folded(text: str) -> str:
    """Text without the differences that a reader would not see as such: case, spacing and Unicode forms."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def marks_of(cell: str) -> set[str]:
    """The decimal marks under which a cell is a number."""
    cell = folded(cell).replace("−", "-")
    return {mark for mark, spelling in SPELLINGS.items() if re.match(spelling, cell, re.ASCII)}


def is_number(cell: str) -> bool:
    """Whether a cell is a number, under either decimal mark."""
    return bool(marks_of(cell))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the telling cells use. 0,5 is telling, and 1,234 is not."""
    telling = [marks.pop() for marks in map(marks_of, set(cells)) if len(marks) == 1]
    return max(SPELLINGS, key=telling.count) if telling else None


def to_numbers(cells: pa.ChunkedArray, mark: str) -> Floats:
    """The cells' values, with NaN for each that is no number under this decimal mark."""
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    numbers = pc.if_else(pc.match_substring_regex(cells, SPELLINGS[mark]), cells, None)
    for grouping in " '" + ".,".replace(mark, ""):
        numbers = pc.replace_substring(numbers, grouping, "")
    return np.asarray(pc.replace_substring(numbers, ",", ".").cast(pa.float64()), dtype=float)
