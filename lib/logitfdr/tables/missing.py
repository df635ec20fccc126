"""How missing values are spelt, and which spellings and codes could also be something else."""

import re

from ..checks import Floats
from .numbers import folded

# What programs and people write for a gap. No number is spelt so.
GAPS = {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "./.", "#n/a", "#null!"}
GAPS_AMONG_NUMBERS = GAPS | {"missing"}  # among words it is a category that someone chose
DASHES = {"-", "--", "–", "—", "−"}  # a gap, or zero, or negative
MAYBE_GAPS = GAPS_AMONG_NUMBERS | DASHES | {"none"}

# The codes of surveys and registries: 9, 77, 98, 999, 99.9, 8888 and the like, and some negative ones.
_LARGE_CODES = {
    float(digit * (length - 1) + last)
    for length in range(2, 10)
    for digit, last in ("55", "66", "77", "88", "96", "97", "98", "99")
}
_LARGE_CODES |= {99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99}
CODES = _LARGE_CODES | {7, 8, 9} | {-code for code in _LARGE_CODES} | {-1, -7, -8, -9}
_MANY_VALUES = 10  # so many distinct values show the shape of a measurement, and fewer are a scale


def could_be_a_category(gap: str, levels: list[str], share: float) -> bool:
    """Whether a spelling of a gap may be meant as one more category, given its share of the rows.

    Examples
    --------
    >>> could_be_a_category("NA", ["EU", "APAC"], 0.1), could_be_a_category("NA", ["male", "female"], 0.1)
    (True, False)
    """
    if gap in DASHES or (gap and len(levels) == 1):
        return True
    if folded(gap) not in ("na", "null"):  # North America, sodium, a null genotype
        return False
    if {folded(level) for level in levels} <= {"true", "false"}:  # as R writes a logical column
        return False
    written_alike = any(_letter_case(level) == _letter_case(gap) for level in levels if len(level) > 1)
    return written_alike or share >= 0.2


def _letter_case(word: str) -> tuple[bool, bool]:
    letters = re.sub(r"[\W\d_]", "", word)
    return letters[:1].isupper(), letters[1:2].isupper()


def suspect_codes(distinct: Floats, counts: Floats, least_count: int) -> list[float]:
    """The values at either end of a column that are spelt like a code and lie far from the rest.

    `distinct` is sorted. A positive code must occur `least_count` times: among thousands of skewed columns,
    some will end in a lone 99 by chance.

    Examples
    --------
    >>> import numpy as np
    >>> suspect_codes(np.array([1.0, 2, 3, 4, 5, 98, 99]), np.array([20, 20, 20, 20, 20, 2, 6]), 1)
    [98.0, 99.0]
    """
    if distinct[0] not in CODES and distinct[-1] not in CODES:
        return []
    if distinct.tolist() == [-1, 0, 1, 2]:  # a genotype's gap is near, but a scale would be symmetric
        return [-1.0]
    low = _codes_at_the_top(-distinct[::-1], counts[::-1], sign=-1, least_count=1)
    high = _codes_at_the_top(distinct[low:], counts[low:], sign=1, least_count=least_count)
    if high and not low:  # the high codes may have hidden the low ones
        low = _codes_at_the_top(-distinct[-high - 1 :: -1], counts[-high - 1 :: -1], sign=-1, least_count=1)
    return [*distinct[:low].tolist(), *distinct[len(distinct) - high :].tolist()]


def _codes_at_the_top(distinct: Floats, counts: Floats, sign: int, least_count: int) -> int:
    """How many of the largest values are suspect. With the `sign` −1, they are the smallest, negated."""
    suspects = 0
    for taken in range(1, len(distinct)):
        code = distinct[-taken]
        if code <= 0 or sign * code not in CODES:
            break
        rest = distinct[:-taken]
        count = counts[-taken:].sum()
        gap = code - rest[-1]
        span = rest[-1] - rest[0]
        if gap < 2 or count < least_count or 0 < distinct[-1] * sign < 9:
            continue
        far = distinct[-1] - rest[-1] >= span and (span > 0 or (code >= 9 and count > 1))
        shaped = len(rest) >= _MANY_VALUES
        isolated_heap = shaped and code > 9 and count >= 3 * least_count and gap > span / 4
        only_negative = shaped and sign < 0 and rest[-1] <= 0
        if far or isolated_heap or only_negative:
            suspects = taken
    return suspects


def surely_missing(code: float, rest: Floats) -> bool:
    """Whether a suspect code has one likely reading only, as −999 has, five ranges below all else."""
    return code <= -99 and rest[0] - code > 5 * (rest[-1] - rest[0]) > 0
