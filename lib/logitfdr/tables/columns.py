"""What a column of text holds: numbers, categories, an outcome, or nothing to analyse."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..checks import Floats
from ..preparing.classes import case_among
from .layout import LIKELY_ID, SURE_ID, Sheet
from .numbers import MISSING, MISSING_NUMBER, decimal_mark, folded, is_number, to_numbers

MOST_LEVELS = 50
IDENTIFIERS = "identifiers, dates or free text"
MISSING_CODES = (-9999, -999, -99, 999, 9999)
UNIT = r"^[$€£] ?| ?(%|[$€£]|°?[\pLµ][\pL/²³]{0,7})$"


def numbers(sheet: Sheet, name: str) -> Floats | None:
    """A column's numbers, with NaN where one is missing, or None if it is a column of words."""
    cells = sheet.columns[name]
    with suppress(pa.ArrowInvalid):  # the usual case, which is ten times faster
        values = np.asarray(cells.cast(pa.float64()), dtype=float)
        if sheet.mark != "," and not np.isinf(values).any():
            return values
    present = ~np.asarray(pc.is_in(pc.utf8_lower(cells), pa.array(MISSING_NUMBER)))
    bare = _without_unit(cells, present)
    first, second = sorted(".,", key=lambda mark: mark != (sheet.mark or "."))
    values = to_numbers(bare, first)
    if np.isnan(values[present]).any() and not np.isnan((other := to_numbers(bare, second))[present]).any():
        return other
    strays = np.flatnonzero(present & ~np.isfinite(values))
    censored = np.asarray(pc.match_substring_regex(cells, r"^[<>≤≥]=? ?[\d.,]+$")).sum()
    distinct = len(np.unique(values[np.isfinite(values)]))
    mostly_words = len(strays) - censored > present.sum() / 2
    few_numbers = distinct < np.clip(len(pc.unique(cells.take(strays))), 3, 10)
    if len(strays) and (not distinct or (mostly_words and few_numbers) or re.search(SURE_ID, name)):
        return None
    if len(strays):
        others = f" (and {len(strays) - 1} more such cells)" if len(strays) > 1 else ""
        raise ValueError(
            f"Line {sheet.lines[strays[0]]}, column {name!r}, holds {cells[strays[0]].as_py()!r} among "
            f"finite numbers{others}. Correct or empty the cell, exclude the column, or make it categorical."
        )
    commas = [] if sheet.mark else cells.filter(pc.match_substring(cells, ",")).to_pylist()
    if commas and not decimal_mark(commas):
        raise ValueError(
            f"Column {name!r} holds {commas[0]!r}, which can be read two ways: give the decimal mark."
        )
    return values


def _without_unit(cells: pa.ChunkedArray, present: np.ndarray) -> pa.ChunkedArray:
    """12 mg and 15 mg are numbers, but 12 mg and 15 g are not."""
    if not present.any() or is_number(cells[int(present.argmax())].as_py()):
        return cells
    units = pc.unique(pc.replace_substring_regex(cells.filter(present), r"[\d.,+\- ]", ""))
    return pc.replace_substring_regex(cells, UNIT, "") if len(units) == 1 else cells


def missing_code(values: Floats) -> float | None:
    """A code such as −999, if it is repeated, and five times the other values' range away from them."""
    for code in {np.fmin.reduce(values), np.fmax.reduce(values)} & set(MISSING_CODES):
        others = values[(values != code) & ~np.isnan(values)]
        if (
            np.sum(values == code) > 1
            and others.size
            and 0 < 5 * np.ptp(others) < np.abs(others - code).min()
        ):
            return float(code)
    return None


def categories(sheet: Sheet, name: str) -> pd.Categorical:
    """A column's levels, the commonest first. Spellings such as Yes and yes, or 1 and 1.0, are one level."""
    cells = sheet.columns[name].combine_chunks().dictionary_encode()
    spellings = cells.dictionary.to_pylist()
    keys = [_level(spelling) for spelling in spellings]
    shown = dict(zip(keys[::-1], spellings[::-1], strict=True))
    counts: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(cells.indices), strict=True):
        counts[key] += count
    order = sorted(counts.keys() - MISSING, key=lambda key: (-counts[key], key))
    code = {key: at for at, key in enumerate(order)}
    codes = np.array([code.get(key, -1) for key in keys])[np.asarray(cells.indices)]
    return pd.Categorical.from_codes(codes, [shown[key] for key in order])


def _level(spelling: str) -> str:
    key = folded(spelling)
    with suppress(ValueError):
        return (
            repr(float(key.replace("−", "-").replace(",", ".")) + 0.0) if is_number(key) else key.rstrip(".")
        )
    return key


def outcome(sheet: Sheet, name: str, positive: str | None) -> tuple[Floats, str, str]:
    """The labels as 0, 1 and NaN, then the positive class and the negative one."""
    labels = categories(sheet, name)
    levels = list(labels.categories)
    if len(levels) != 2:
        counts = [f"{level} ({np.sum(labels.codes == at):,})" for at, level in enumerate(levels[:8])]
        listed = ", ".join(counts) + (", …" if len(levels) > 8 else "")
        raise ValueError(
            f"The outcome {name!r} must have two classes, but has {len(levels)}: {listed or 'none'}."
        )
    keys = [_level(level) for level in levels]
    if positive:
        if _level(positive) not in keys:
            raise ValueError(
                f"positive must be a class of {name!r}, {' or '.join(levels)}, not {positive!r}."
            )
        case = keys.index(_level(positive))
    else:
        case = case_among(keys)
    return np.where(labels.codes < 0, np.nan, labels.codes == case), levels[case], levels[1 - case]


def reason_to_skip(name: str, values: Floats | pd.Categorical, first_unnamed: bool, declared: bool) -> str:
    """Why a column cannot be a predictor, or "" if it can. The outcome plays no part.

    A column that the user has `declared` categorical is never taken for identifiers.
    """
    rows, words = len(values), isinstance(values, pd.Categorical)
    present = (
        values.codes[values.codes >= 0] if isinstance(values, pd.Categorical) else values[~np.isnan(values)]
    )
    distinct = np.unique(present)
    if len(distinct) < 2:
        return "constant" if len(distinct) else "empty"
    if len(present) < rows / 2:
        return "mostly missing"
    if words:
        return IDENTIFIERS if not declared and len(distinct) > min(MOST_LEVELS, max(rows / 3, 3)) else ""
    if len(distinct) == 2 or (distinct % 1).any():
        return ""
    once_each = len(distinct) == len(present) >= 10
    counting = once_each and (np.diff(present) > 0).all() and np.median(np.diff(present)) == 1
    named = re.search(SURE_ID, name) or (once_each and (first_unnamed or re.search(LIKELY_ID, name)))
    return IDENTIFIERS if counting or named else ""
