"""The outcome's column as cases and controls."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..checks import Floats
from ..preparing.classes import case_among, case_by_meaning
from . import missing
from .layout import Sheet
from .meaning import declared_gaps, option
from .numbers import folded, label_key, to_number


class Outcome(NamedTuple):
    """Each row's class as 1, 0 or NaN, the labels of 1 and 0, and a remark if the choice was arbitrary."""

    y: Floats
    positive: str
    negative: str
    remark: str


def read_outcome(sheet: Sheet, name: str, positive: str | None, gaps: set[str]) -> Outcome:
    """Read two classes, whatever their letter case or their spelling as numbers."""
    cells = sheet.text(name)
    if sheet.columns[name] not in sheet.cells.levels:  # even if only some of its codes have labels
        value_labels = sheet.cells.value_labels.get(sheet.columns[name], {})
        cells = [value_labels.get(cell, cell) for cell in cells]
    spellings = Counter(cells)
    declared = declared_gaps(list(spellings), gaps | {sheet.label_of(name, gap) for gap in gaps})
    keys = {text: _key(text) for text, gap in zip(spellings, declared, strict=True) if not gap}
    classes = set(keys.values()) - missing.GAPS
    if len(classes - missing.DASHES) == 2 and "+" not in classes:
        classes -= missing.DASHES

    labels: dict[str, str] = {}  # each class in its commonest spelling
    counts: Counter[str] = Counter()
    for text, count in spellings.most_common():
        if keys.get(text) in classes:
            counts[labels.setdefault(keys[text], text)] += count
    if len(labels) != 2:
        raise ValueError(_not_two_classes(name, counts))

    pair = list(labels.values())
    remark = ""
    if positive:
        positive = sheet.label_of(name, positive)
        if _key(positive) not in labels:
            raise ValueError(f"positive must be a class of {name!r}, {' or '.join(pair)}, not {positive!r}.")
        case = list(labels).index(_key(positive))
    else:
        case = case_among(pair, name)
        if case_by_meaning(pair, name) is None:
            order = [level.strip() for level in sheet.cells.levels.get(sheet.columns[name], [])]
            if set(pair) <= set(order):
                case = int(order.index(pair[1]) > order.index(pair[0]))
            remark = (
                f"The labels do not say which class holds the cases, so the last in order does: "
                f"{pair[case]}. For the other, give {option('positive', pair[1 - case])}."
            )
    value_of = {key: float(label == pair[case]) for key, label in labels.items()}
    y = np.array([value_of.get(keys.get(cell, ""), np.nan) for cell in cells])
    return Outcome(y, positive=pair[case], negative=pair[1 - case], remark=remark)


def _key(text: str) -> str:
    number = to_number(text)
    if number is not None:
        return repr(number + 0.0)  # which makes −0 into 0
    return folded(text) if folded(text) in missing.GAPS else label_key(text)


def _not_two_classes(name: str, counts: Counter[str]) -> str:
    shown = [f"{label} ({count:,})" for label, count in counts.most_common(8)]
    if len(counts) > 8:
        shown.append("…")
    message = (
        f"The outcome {name!r} must have two classes, but has {len(counts)}: {', '.join(shown) or 'none'}."
    )
    if 2 < len(counts) <= 8:
        others = ",".join(label for label, _ in counts.most_common()[2:])
        message += f" To set rows aside, give their labels, as in {option('missing', f'{name}={others}')}."
    return message
