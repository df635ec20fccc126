"""What a column holds: numbers, categories or nothing to analyse, unless that is in doubt."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ..checks import Floats, Mask
from ..preparing.classes import case_by_meaning
from ..preparing.encoding import MOST_CATEGORIES
from ..words import listed, plural
from . import identifiers, missing
from .columns import Column
from .numbers import folded, label_key, marks_of, to_number, to_numbers

NUMBERS = "numbers"
CATEGORIES = "categories"
IDENTIFIERS = "identifiers"
FREE_TEXT = "identifiers or free text"
DATES = "dates"
UNCLEAR = "unclear"

BLANK = "(blank)"
UNIT = r"^[$€£] ?| ?(%|[$€£]|°?[^\W\d_](?:[^\W\d_]|[/²³]){0,7})$"
DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}"
DATE = rf"({DAY})([ T]\d\d?:\d\d.*)?|\d\d?:\d\d:\d\d(\.\d+)?|[0-2]?\d:[0-5]\d"  # or a time of day
SHORT_WORDS = {"no", "y", "n", "t", "f", "m", "x", "ok", "ja", "si"}  # whose letter case means nothing
FEW = 10  # fewer distinct values than this are classes or a scale, and not names


@dataclass(frozen=True)
class Declared:
    """What the user has said. `missing` has the spellings by column, and under "" those for every column."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    missing: dict[str, set[str]] = field(default_factory=dict)
    reference: dict[str, str] = field(default_factory=dict)
    decimal: str | None = None

    def gaps(self, name: str) -> set[str]:
        """The spellings that are declared missing in a column."""
        return self.missing.get("", set()) | self.missing.get(name, set())


@dataclass(frozen=True)
class Reading:
    """How a column was read.

    Attributes
    ----------
    kind
        `NUMBERS` or `CATEGORIES` for a variable, `UNCLEAR` if it has a `doubt`, or else why it is none.
    gaps
        The spellings that were taken as missing, with their counts.
    doubt
        The evidence for two readings, and the options that settle it.
    """

    name: str
    kind: str
    values: Floats | pd.Categorical | None = None
    distinct: int = 0
    gaps: dict[str, int] = field(default_factory=dict)
    doubt: str = ""
    remark: str = ""


class DoubtError(Exception):
    """A column has two likely readings."""


def read_column(column: Column, declared: Declared) -> Reading:
    """Decide what a column holds. The outcome plays no part."""
    try:
        labelled = column.position in column.sheet.cells.levels and column.name not in declared.numeric
        if labelled or column.name in declared.categorical:
            return _declared_categories(column, declared)
        if column.name in declared.reference:  # which makes categories of numbers too
            read = _declared_categories if column.position in column.sheet.cells.value_labels else _words
            return read(column, declared)
        return _numbers(column, declared) or _words(column, declared)
    except DoubtError as doubt:
        return Reading(column.name, UNCLEAR, doubt=str(doubt))


def read_identifier(column: Column, declared: Declared) -> Reading:
    """A column that the user has named as an identifier."""
    gaps = declared.gaps(column.name)
    levels = [None if text in gaps or text.lower() in missing.GAPS else text for text in column.text()]
    return _categories(column, levels, declared, IDENTIFIERS)


def option(flag: str, value: str) -> str:
    """An option as it would be typed at a prompt."""
    plain = re.fullmatch(r"\w[\w.,=+-]*", value)
    return f"--{flag} {value}" if plain else f'--{flag} "{value}"'


def declared_gaps(spellings: list[str], gaps: set[str]) -> list[bool]:
    """Which spellings are among the declared `gaps`, as text or, like 999 and 999.0, by value."""
    codes = {to_number(gap) for gap in gaps} - {None}
    return [text in gaps or (bool(codes) and to_number(text) in codes) for text in spellings]


def _unusable(distinct: int, gaps: dict[str, int], rows: int) -> str:
    if distinct < 2:
        return "constant" if distinct else "empty"
    return "mostly missing" if 2 * sum(gaps.values()) > rows else ""


def _counted(column: Column, which: Mask) -> dict[str, int]:
    counts: dict[str, int] = {}
    if which.any():
        for text, count in zip(column.text(which), column.counts[which].tolist(), strict=True):
            counts[text] = counts.get(text, 0) + count
    return counts


# Numbers


def _numbers(column: Column, declared: Declared) -> Reading | None:
    """The column as numbers, or None if it holds words."""
    name = column.name
    gaps = declared.gaps(name)
    labels = column.sheet.cells.value_labels.get(column.position, {})
    gaps = gaps | {code for code, label in labels.items() if label in gaps}
    if labels and column.position in column.sheet.cells.levels:  # declared numeric: back to the codes
        code_of = {label: to_number(code) for code, label in labels.items()}
        values = np.array([code_of.get(text) for text in column.text()], float)
        strays = np.zeros(len(values), bool)
    else:
        values, strays = _values(column, gaps, declared.decimal)
    if strays.any():
        if name not in declared.numeric and _holds_words(column, values, strays):
            return None
        raise DoubtError(_stray_words(column, strays))
    if gaps:
        values[np.isin(values, [code for code in map(to_number, gaps) if code is not None])] = np.nan

    present = ~np.isnan(values)
    distinct, counts = _tally(values[present], column.counts[present])
    if len(distinct) == 1 and distinct[0] == 1 and column.text(~present) == [""]:
        return None  # a tick
    kind = NUMBERS
    if len(distinct) > 1 and name not in declared.numeric:
        if _are_identifiers(column, values, distinct, counts):
            kind = IDENTIFIERS
        else:
            if labels and _are_labelled_categories(column, labels, distinct):
                return _declared_categories(column, declared)
            sure = _sure_codes(column, distinct, counts)
            if sure:
                values[np.isin(values, sure)] = np.nan
                distinct = np.setdiff1d(distinct, sure)
    counted = _counted(column, np.isnan(values))
    if kind == NUMBERS:
        kind = _unusable(len(distinct), counted, len(column.codes)) or NUMBERS
    return Reading(name, kind, column.by_row(values), len(distinct), counted)


def _tally(values: Floats, counts: np.ndarray) -> tuple[Floats, np.ndarray]:
    """The distinct values in order, and their counts: 1 and 1.0 are two spellings of one."""
    order = values.argsort()
    values = values[order]
    is_new = values[1:] != values[:-1]
    if is_new.all():
        return values, counts[order]
    starts = np.flatnonzero(np.append(True, is_new))
    return values[starts], np.add.reduceat(counts[order], starts)


def _values(column: Column, gaps: set[str], decimal: str | None) -> tuple[Floats, Mask]:
    """Each spelling's value, and which spellings are neither numbers nor gaps."""
    usual = decimal or column.sheet.mark or "."
    other = "," if usual == "." else "."
    values = column.spellings.values(usual)[column.own]
    strays = np.isnan(values)
    is_gap = np.zeros(len(values), bool)
    if strays.any():
        texts = column.text(strays)
        is_gap[strays] = [text in gaps or text.lower() in missing.GAPS_AMONG_NUMBERS for text in texts]
        strays &= ~is_gap
    if not strays.any():
        if not (decimal or column.sheet.cells.typed):
            _check_mark(column, values, usual, other)
        return values, strays

    by_other_mark = column.spellings.values(other)[column.own]
    if not np.isnan(by_other_mark[~is_gap]).any():
        return by_other_mark, np.zeros_like(strays)
    without_unit = _without_unit(column, ~is_gap, usual) if np.isnan(values).all() else values
    return without_unit, np.isnan(without_unit) & ~is_gap


def _without_unit(column: Column, present: Mask, mark: str) -> Floats:
    """The values of the cells with the column's unit. Among many in mg, 1 g and ND get none."""
    values = np.full(len(present), np.nan)
    texts = column.text(present)
    if not any(re.match(r"[$€£]? ?[+\-−]?[\d.,]", text) for text in texts):
        return values
    units = [re.sub(r"[\d.,+\-− ]", "", text) for text in texts]
    unit, count = Counter(units).most_common(1)[0]
    if count == len(texts) or (count >= FEW and count > 0.75 * len(texts)):
        bare = [re.sub(UNIT, "", text) if own == unit else "" for text, own in zip(texts, units, strict=True)]
        values[present] = to_numbers(pa.array(bare), mark)
    return values


def _check_mark(column: Column, values: Floats, usual: str, other: str) -> None:
    """Raise if the mark in 1.579 or 1,579 may as well be the decimal one as group thousands."""
    marked = column.spellings.marked[column.own]
    if not marked.any():
        return
    if any(marks_of(text) == [usual] for text in column.text(marked.nonzero()[0][:4])):
        return  # as most columns do here, which spares reading them again
    otherwise = column.spellings.values(other)[column.own]
    present = ~np.isnan(values)
    if np.isnan(otherwise[present]).any() or (otherwise == values)[present].all():
        return
    marked &= present
    plain = np.abs(values[present & ~marked]).max(initial=0)
    read_as_fractions = np.abs(values[marked]).max() < np.abs(otherwise[marked]).max()
    if column.sheet.mark is None:
        in_doubt = plain > 0 or not read_as_fractions  # all else being 0, only the unit is at stake
    else:
        # As if the numbers from 1,000 on had been grouped, which makes them look the smallest.
        in_doubt = read_as_fractions and (plain >= 100 or plain > 2 * np.abs(values[marked]).min() + 10)
    if in_doubt:
        raise DoubtError(
            f"holds {column.cell(column.first_row(marked))!r}, which can be read two ways: as a fraction, or "
            "with its thousands grouped. Give the decimal mark: --decimal . or --decimal ,"
        )


def _holds_words(column: Column, values: Floats, strays: Mask) -> bool:
    """Whether a column with words in it is one of words, and not one of numbers with faults."""
    numbers = len(np.unique(values[~np.isnan(values)]))
    if not numbers or identifiers.names_an_identifier(column.name):
        return True
    censored = [bool(re.fullmatch(r"[<>≤≥]=? ?[\d.,]+", text)) for text in column.text(strays)]
    words = column.counts[strays][~np.array(censored)].sum()
    present = column.counts[strays | ~np.isnan(values)].sum()
    return bool(words > present / 2 and numbers < np.clip(strays.sum(), 3, FEW))


def _stray_words(column: Column, strays: Mask) -> str:
    row = column.first_row(strays)
    word = column.cell(row)
    count = int(column.counts[strays].sum())
    others = f" (and {plural(count - 1, 'more such cell')})" if count > 1 else ""
    return (
        f"holds {word!r} in {column.sheet.place(row)}{others}, among finite numbers. Correct it, or give "
        f"{option('missing', f'{column.name}={word}')}, {option('categorical', column.name)} or "
        f"{option('exclude', column.name)}."
    )


def _are_identifiers(column: Column, values: Floats, distinct: Floats, counts: np.ndarray) -> bool:
    """Whether numbers only name the rows. Raises if they may, or may be codes."""
    name = column.name
    if column.position in column.sheet.cells.index:
        return True
    if len(distinct) == 2 or (distinct % 1).any():
        return False
    if identifiers.names_an_identifier(name):
        return True
    once_each = len(distinct) >= FEW and counts.max() == 1
    is_first = name == next(iter(column.sheet.columns))
    unnamed = name == f"column {column.position + 1}"
    if is_first and unnamed and (once_each or (column.sheet.has_header and len(distinct) >= FEW)):
        return True
    row_numbers = is_first and identifiers.names_a_row_number(name)
    if row_numbers and once_each:
        return True
    if once_each or row_numbers:
        steps = np.diff(column.by_row(values))
        counts_up = np.mean(steps == 1) >= 0.5
        if counts_up and (row_numbers or (is_first and name == "X")):  # as R calls pandas' unnamed index
            return True
        if counts_up and (steps > 0).all():
            raise DoubtError(
                f"counts up from {distinct[0]:.0f} to {distinct[-1]:.0f}, as row numbers do. Give "
                f"{option('exclude', name)}, or {option('numeric', name)} if it is a measurement."
            )
    padded = column.spellings.padded[column.own]
    if padded.any():
        if once_each:
            return True
        raise DoubtError(
            f"holds {column.text(padded)[0]!r}, with a leading zero, as codes do. Give "
            f"{option('categorical', name)}, {option('numeric', name)} or {option('exclude', name)}."
        )
    return False


def _are_labelled_categories(column: Column, labels: dict[str, str], distinct: Floats) -> bool:
    """Whether all values but the declared gaps have labels. Raises unless a few only explain a scale."""
    used = {code: label for code, label in labels.items() if to_number(code) in distinct}
    if len(used) == len(distinct):
        return True
    name = column.name
    gaps = [code for code, label in used.items() if missing.says_no_answer(label)]
    if gaps:
        declaration = option("missing", f"{name}={','.join(gaps)}")
        raise DoubtError(
            f"holds {gaps[0]}, with the label {used[gaps[0]]!r}. Give {declaration} if that means missing, "
            f"or {option('numeric', name)} if it is a value."
        )
    at_both_ends = {to_number(code) for code in used} >= {distinct[0], distinct[-1]}
    if 2 * len(used) >= len(distinct) and not (at_both_ends and len(distinct) - len(used) > 1):
        raise DoubtError(
            f"has labels, such as {next(iter(used.values()))!r}, for only {len(used)} of its {len(distinct)} "
            f"values. Give {option('categorical', name)} or {option('numeric', name)}."
        )
    return False


def _sure_codes(column: Column, distinct: Floats, counts: np.ndarray) -> list[float]:
    """The codes that can only mean a missing value. Raises for those that may."""
    width = len(column.sheet.columns)
    least_count = 1 if width <= 100 else len(str(width)) - 1  # one more for every tenfold width
    codes = missing.suspect_codes(distinct, counts, least_count)
    if not codes:
        return []
    is_code = np.isin(distinct, codes)
    rest = distinct[~is_code]
    if all(missing.surely_missing(code, rest) for code in codes):
        return codes
    spelt = [f"{code:.12g}" for code in codes]
    declaration = option("missing", f"{column.name}={','.join(spelt)}")
    raise DoubtError(
        f"holds {' and '.join(spelt)} in {plural(int(counts[is_code].sum()), 'row')}, far from its other "
        f"values ({rest[0]:g} to {rest[-1]:g}). Give {declaration} if that means missing, or "
        f"{option('numeric', column.name)} if it is a value."
    )


# Words


def _declared_categories(column: Column, declared: Declared) -> Reading:
    """Categories that the user or the file's format has declared, which stay exactly as they are typed."""
    texts = column.text()
    labels = column.sheet.cells.value_labels.get(column.position, {})
    gaps = declared.gaps(column.name) | {""}
    gaps |= {column.sheet.label_of(column.name, gap) for gap in gaps}
    gaps |= {code for code, label in labels.items() if label in gaps and code not in labels.values()}
    is_gap = declared_gaps(texts, gaps)
    order = [level.strip() for level in column.sheet.cells.levels.get(column.position, [])]
    if not order:  # only some of the codes have labels, if any
        texts = [labels.get(text, text) for text in texts]
        order = list(labels.values())
    levels = [None if gap else text for text, gap in zip(texts, is_gap, strict=True)]
    if column.name not in declared.categorical:
        kind = _kind_of_words(column, levels)
        if kind != CATEGORIES:
            return _categories(column, levels, declared, kind)
    elif len(set(levels) - {None}) > MOST_CATEGORIES:
        raise DoubtError(
            f"has more than the limit of {MOST_CATEGORIES} categories. Merge some, or give "
            f"{option('exclude', column.name)}."
        )
    return _categories(column, levels, declared, CATEGORIES, order)


def _words(column: Column, declared: Declared) -> Reading:
    texts = column.text()
    is_declared = declared_gaps(texts, declared.gaps(column.name))
    gap_spellings = missing.GAPS
    if not any(re.fullmatch(r"\++|\+/-|±", text) for text in texts):
        gap_spellings = gap_spellings | missing.DASHES
    is_gap = [gap or text.lower() in gap_spellings for text, gap in zip(texts, is_declared, strict=True)]
    levels = [None if gap else text for text, gap in zip(texts, is_gap, strict=True)]
    kind = _kind_of_words(column, levels)
    if kind != CATEGORIES and column.name in declared.reference:
        raise ValueError(f"reference: {column.name!r} has too many values to be a column of categories.")
    if kind != CATEGORIES:
        return _categories(column, levels, declared, kind)

    levels = _merge_letter_cases(column, levels)
    named = list({level for level in levels if level is not None})
    for text, level, count, sure in zip(texts, levels, column.counts.tolist(), is_declared, strict=True):
        if level is not None or sure:
            continue
        # Parquet, Stata, SPSS and SAS have a gap of their own, so there even a rare NA is in doubt.
        share = 1 if column.sheet.cells.named else count / len(column.codes)
        if missing.could_be_a_category(text, named, share):
            raise DoubtError(
                f"holds {text!r} in {plural(count, 'row')}, beside {listed(sorted(named), 4)}. Give "
                f"{option('missing', f'{column.name}={text}')} if that means missing, or "
                f"{option('categorical', column.name)} if it is a category."
            )
    return _categories(column, levels, declared, CATEGORIES)


def _kind_of_words(column: Column, levels: list[str | None]) -> str:
    """Whether words are categories, or name the rows, or are dates or prose. Raises if there are many."""
    name = column.name
    words = {level for level in levels if level is not None}
    rows = sum(
        count for level, count in zip(levels, column.counts.tolist(), strict=True) if level is not None
    )
    if column.position in column.sheet.cells.index:
        return IDENTIFIERS
    if len(words) < 3:
        return CATEGORIES
    if all(re.fullmatch(DATE, word) for word in words):
        return DATES
    coded = identifiers.are_codes(words)
    if identifiers.names_a_subject(name) and (coded or len(words) >= FEW):
        return IDENTIFIERS
    if len(words) <= min(MOST_CATEGORIES, max(len(column.codes) / 3, 3)):
        return CATEGORIES
    if coded or identifiers.names_an_identifier(name):
        return IDENTIFIERS
    if len(words) <= min(rows / 2, MOST_CATEGORIES):
        raise DoubtError(
            f"has {len(words)} different values in {rows:,} rows. Give {option('categorical', name)}, "
            f"{option('subject', name)} or {option('exclude', name)}."
        )
    return FREE_TEXT


def _merge_letter_cases(column: Column, levels: list[str | None]) -> list[str | None]:
    """Yes and yes are one level, in its commonest spelling. AA, Aa and aa are three. Raises in between."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for level, count in zip(levels, column.counts.tolist(), strict=True):
        if level is not None:
            spellings[label_key(level)][level] += count
    shown = {}
    for key, counts in spellings.items():
        letters = [re.sub(r"[\W\d_]", "", text) for text in counts]
        is_a_word = len(letters[0]) > 2 or key in SHORT_WORDS
        oddly_cased = any(re.search(r"[a-z][A-Z]", text) for text in counts)
        if len(set(letters)) > 1 and (oddly_cased or not is_a_word):
            if len(spellings) == 1:
                return levels
            raise DoubtError(
                f"holds {listed(counts)}, which differ only in letter case. Give "
                f"{option('categorical', column.name)} if they are different categories, or else spell them "
                "alike."
            )
        shown.update(dict.fromkeys(counts, counts.most_common(1)[0][0]))
    return [None if level is None else shown[level] for level in levels]


def _categories(
    column: Column, levels: list[str | None], declared: Declared, kind: str, order: list[str] | None = None
) -> Reading:
    """The reading in which each spelling has the given level, or is a gap. The reference comes first."""
    counts: Counter[str] = Counter()
    for level, count in zip(levels, column.counts.tolist(), strict=True):
        if level is not None:
            counts[level] += count
    gaps = _counted(column, np.array([level is None for level in levels]))
    remark = ""
    if kind == CATEGORIES and len(counts) == 1 and list(gaps) == [""] and not order:
        remark = f"In {column.name}, a blank is read as the absence of {next(iter(counts))!r}."
        order = [BLANK, *counts]
        levels = [BLANK if level is None else level for level in levels]
        counts[BLANK] = gaps.pop("")

    names = list(counts)
    if kind == CATEGORIES:
        names = _in_order(counts, order or [])
        if column.name in declared.reference:
            wanted = column.sheet.label_of(column.name, declared.reference[column.name])
            names = _with_reference(column.name, names, wanted)
        kind = _unusable(len(names), gaps, len(column.codes)) or CATEGORIES
    code_of = {level: code for code, level in enumerate(names)}
    codes = np.array([-1 if level is None else code_of[level] for level in levels])
    values = pd.Categorical.from_codes(column.by_row(codes), names, validate=False)
    return Reading(column.name, kind, values, len(names), gaps, remark=remark)


def _in_order(counts: Counter[str], declared_order: list[str]) -> list[str]:
    """Of a pair such as yes and no, the no first. Else the file's own order, or the commonest first."""
    names = sorted(counts, key=lambda level: (-counts[level], level))
    if declared_order:
        names = [level for level in dict.fromkeys([*declared_order, *names]) if level in counts]
    if len(names) == 2 and BLANK not in names and case_by_meaning(names) == 0:
        names.reverse()
    return names


def _with_reference(name: str, levels: list[str], wanted: str) -> list[str]:
    matches = [wanted] if wanted in levels else [one for one in levels if folded(one) == folded(wanted)]
    if len(matches) != 1:
        raise ValueError(f"reference: {name!r} has no category {wanted!r}. It has {listed(levels)}.")
    return [matches[0], *(level for level in levels if level != matches[0])]
