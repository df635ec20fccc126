"""How missing values are spelt, and which spellings and codes could also be something else."""

import re

import numpy as np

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
    for digit, last in ("55", "66", "77", "88", "95", "96", "97", "98", "99")
}
_LARGE_CODES |= {9.99, 9.999, 77.7, 88.8, 99.9, 99.99, 777.7, 888.8, 999.9, 999.99, 9999.9, 9999.99}
CODES = _LARGE_CODES | {7, 8, 9} | {-code for code in _LARGE_CODES} | {-999.25, *range(-9, 0)}
_NINES = np.array([10.0**digits - 1 for digits in range(2, 10)])
_MANY_VALUES = 10  # so many distinct values show the shape of a measurement, and fewer are a scale
_HEAP = 3  # so many rows with one value, where there are no others, are no accident

# Categories that leave no room for one more called NA.
_ANSWERS = {"true", "false", "yes", "no", "male", "female", "pos", "neg", "positive", "negative"}
_GENOTYPE = r"[acgt][/|]?[acgt]"
_NO_ANSWER = r"missing|refus|unknown|n.t know|not (known|applicable|asked|stated)|no answer|\b(n/?a|dk)\b"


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
    if all(level in _ANSWERS or re.fullmatch(_GENOTYPE, level) for level in map(folded, levels)):
        return False
    written_alike = any(_letter_case(level) == _letter_case(gap) for level in levels if len(level) > 1)
    return written_alike or share >= 0.2


def says_no_answer(label: str) -> bool:
    """Whether a value's label, such as "refused", says that it stands for a gap."""
    return bool(re.search(_NO_ANSWER, folded(label)))


def _letter_case(word: str) -> tuple[bool, bool]:
    letters = re.sub(r"[\W\d_]", "", word)
    return letters[:1].isupper(), letters[1:2].isupper()


def suspect_codes(distinct: Floats, counts: Floats, least_count: int) -> list[float]:
    """The values of a column that are spelt like a code and stand apart from the rest.

    `distinct` is sorted. In a skewed column a positive code must occur `least_count` times: among thousands
    of those, some will end in a lone 99 by chance.

    Examples
    --------
    >>> suspect_codes(np.array([1.0, 2, 3, 4, 5, 98, 99]), np.array([20, 20, 20, 20, 20, 2, 6]), 1)
    [98.0, 99.0]
    """
    suspects = _heaps_of_nines(distinct, counts, least_count)
    if distinct[0] in CODES or distinct[-1] in CODES:
        low = _codes_at_the_bottom(distinct, counts, least_count)
        high = _codes_at_the_top(distinct[low:], counts[low:], least_count)
        if high and not low:  # the high codes may have hidden the low ones
            low = _codes_at_the_bottom(distinct[:-high], counts[:-high], least_count)
        suspects += [*distinct[:low].tolist(), *distinct[len(distinct) - high :].tolist()]
    return sorted(set(suspects))


def _codes_at_the_top(distinct: Floats, counts: Floats, least_count: int) -> int:
    """How many of the largest values are suspect."""
    suspects = 0
    for taken in range(1, len(distinct)):
        code = distinct[-taken]
        if code <= 0 or code not in CODES:
            break
        rest = distinct[:-taken]
        count = counts[-taken:].sum()
        gap = code - rest[-1]
        if gap < 2:
            continue
        skewed = _is_skewed(rest, counts[:-taken])
        # A scale uses every step up to its last, where a count thins out.
        steps = 1 < len(rest) < _MANY_VALUES and (np.diff(rest) == 1).all()
        beyond_a_scale = steps and count > least_count and counts[-taken - 1] >= _HEAP * least_count
        if distinct[-1] < 9:
            apart = beyond_a_scale and gap >= len(rest)
        else:
            apart = beyond_a_scale or _stand_apart(distinct[-taken:], count, rest, least_count, skewed)
        if apart:
            suspects = taken
    return suspects


def _codes_at_the_bottom(distinct: Floats, counts: Floats, least_count: int) -> int:
    """How many of the smallest values are suspect."""
    if _is_a_stray_minus_one(distinct, counts, least_count):
        return 1
    suspects = 0
    for taken in range(1, len(distinct)):
        code = distinct[taken - 1]
        if code >= 0 or code not in CODES:
            break
        rest = distinct[taken:]
        count = counts[:taken].sum()
        if rest[0] - code < 2:
            continue
        only_negative = rest[0] >= 0 and len(rest) > 1
        if distinct[0] <= -7:
            apart = only_negative or _stand_apart(-distinct[taken - 1 :: -1], count, -rest[::-1])
        else:  # unless it is the tail of a change, or one end of a scale such as −2 to 2
            beyond_chance = count > least_count or rest[0] - code > _MANY_VALUES
            apart = only_negative and beyond_chance and distinct[0] != -rest[-1]
        if apart:
            suspects = taken
    return suspects


def _is_a_stray_minus_one(distinct: Floats, counts: Floats, least_count: int) -> bool:
    """Whether −1 is the only negative value, and no tail of the others, however near it is to them."""
    if distinct[0] != -1 or len(distinct) < 4 or distinct[1] < 0:
        return False
    if distinct.tolist() == [-1, 0, 1, 2]:  # genotypes, since a scale would be symmetric
        return True
    among_fractions = (distinct % 1).any()
    heaped = counts[0] > _HEAP * counts[1]
    below_counts = counts[1] > 1.5 * counts[2] and distinct[-1] > 3  # which are commonest at 0
    return bool(counts[0] > least_count and (among_fractions or heaped or below_counts))


def _stand_apart(codes: Floats, count: int, rest: Floats, least_count: int = 1, skewed: bool = True) -> bool:
    """Whether codes above the rest are far from it. The more of them there are, the nearer they may be."""
    span = rest[-1] - rest[0]
    gap = codes[0] - rest[-1]
    if skewed and count < least_count:
        return False
    if codes[-1] - rest[-1] >= span:
        return bool(span > 0 or (codes[0] >= 9 and count > 1))
    if len(rest) < _MANY_VALUES:
        return False
    if gap > span / 2:
        return not skewed or count >= 2 * least_count
    return bool(gap > span / 4 and count >= _HEAP * least_count)


def _is_skewed(distinct: Floats, counts: Floats) -> bool:
    """Whether values reach much further above their median than below, as counts do."""
    median = _quantiles(distinct, counts, [0.5])[0]
    return bool(distinct[-1] - median > 2 * (median - distinct[0]))


def _heaps_of_nines(distinct: Floats, counts: Floats, least_count: int) -> list[float]:
    """Codes that are not the largest value: 999 among birth weights, or below one wild measurement."""
    if distinct[-1] <= _NINES[0] or len(distinct) < _MANY_VALUES:
        return []
    heaps = []
    places = np.searchsorted(distinct, _NINES[distinct[-1] > _NINES])
    for place in places[counts[places] >= _HEAP * least_count].tolist():
        code = float(distinct[place])
        if code in _NINES:
            rest = np.delete(distinct, place)
            lower, upper = _quantiles(rest, np.delete(counts, place), [0.25, 0.75])
            if np.abs(rest - code).min() > (upper - lower) / 2:
                heaps.append(code)
    return heaps


def _quantiles(distinct: Floats, counts: Floats, shares: list[float]) -> Floats:
    cumulative = np.cumsum(counts)
    return distinct[np.searchsorted(cumulative, np.multiply(shares, cumulative[-1]))]


def surely_missing(code: float, rest: Floats) -> bool:
    """Whether a suspect code has one likely reading only, as −999 has, five ranges below all else."""
    return code <= -99 and rest[0] - code > 5 * (rest[-1] - rest[0]) > 0
