"""Which of an outcome's two classes holds the cases: one rule for files, `select` and every fit."""

import re
import unicodedata
from collections.abc import Sequence
from numbers import Real
from typing import Any

CASE_WORDS = """
    yes y true t positive pos present case event patient disease ill sick affected infected malignant m
    tumor tumour cancer dead died death deceased severe bad poor high resistant relapse ja oui si sí sim
    是 有 阳性 да
"""
CONTROL_WORDS = """
    n false f control ctrl ctl hc benign healthy normal well alive living censored mild good low sensitive
    susceptible nein não nao 否 无 阴性 нет
"""
NEGATIONS = {"no", "non", "not", "none", "never", "without", "free", "absent", "absence", "negative", "neg"}
NEGATING_PREFIXES = ("non", "not", "no", "un", "in", "im", "il", "ir", "dis", "ab", "a")
FILLERS = {"is", "has", "was", "had", "did", "status", "flag"}
SIGNS = {"+": "positive", "-": "negative", "–": "negative"}
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?"


def case_among(labels: Sequence[Any], outcome: Any = "") -> int:
    """The position of the cases' label: the one that `case_by_meaning` finds, or else the last in order.

    How often each label occurs plays no part, so every sample from one study gets the same answer.

    Examples
    --------
    >>> case_among(["Cases", "controls"]), case_among(["2", "10"]), case_among(["right", "left"])
    (0, 1, 0)
    """
    case = case_by_meaning(labels, outcome)
    if case is not None:
        return case
    first, second = labels
    return int((_text(second), str(second)) > (_text(first), str(first)))


def case_by_meaning(labels: Sequence[Any], outcome: Any = "") -> int | None:
    """The position of the cases' label, or None if the two labels do not tell.

    The first of these that tells them apart decides: the label that repeats the `outcome`'s name; a word
    for cases against one for controls, or a label against its negation; the label that is part of that name;
    the larger number in the label.

    Examples
    --------
    >>> case_by_meaning(["died", "survived"]), case_by_meaning(["died", "survived"], outcome="Survived")
    (0, 1)
    >>> case_by_meaning(["1 - Yes", "2 - No"]), case_by_meaning([b"exposed", b"unexposed"])
    (0, 0)
    """
    first, second = (_text(label) for label in labels)
    name = _stems(_text(outcome or ""))
    first_signs = _signs_of_a_case(first, second, name)
    second_signs = _signs_of_a_case(second, first, name)
    if first_signs == second_signs:
        return None
    return int(second_signs > first_signs)


def _signs_of_a_case(label: str, other: str, name: list[str]) -> tuple[bool, int, bool, float]:
    """The evidence that a label is the case, the weightiest first."""
    if re.fullmatch(NUMBER, label):
        return False, 0, False, float(label)
    stems = _stems(label)
    repeats_name = bool(name) and stems == name
    code = re.search(r"\d+", label)
    in_name = bool(stems) and set(stems) <= set(name)
    return repeats_name, _polarity(stems, _stems(other)), in_name, float(code[0]) if code else 0.0


def _polarity(stems: list[str], other: list[str]) -> int:
    """1 for a label that speaks of cases, −1 for one that speaks of controls, and otherwise 0."""
    negated = bool(_NEGATIONS.intersection(stems))
    for prefix in NEGATING_PREFIXES:
        if other and prefix + other[0] in stems:
            negated = True
            stems = other
    if len(stems) > 1:  # a letter is a word only on its own: Y is yes, but "T cell" is not true
        stems = [stem for stem in stems if len(stem) > 1 or not stem.isascii()]
    if _CONTROLS.intersection(stems):
        denies_health = negated and set(stems) - _NEGATIONS == set(other)  # unlike "negative control"
        return 1 if denies_health else -1
    if negated:
        return -1
    return int(bool(_CASES.intersection(stems)))


def _text(label: Any) -> str:
    if isinstance(label, bytes):
        label = label.decode(errors="replace")
    elif isinstance(label, Real):
        label = int(label) if isinstance(label, int) else float(label)
    return unicodedata.normalize("NFKC", str(label)).replace("−", "-").strip().casefold()


def _stems(text: str) -> list[str]:
    """A label's words without their endings. A closing sign, as in "ER+", counts as a word."""
    text = re.sub(r"^b'(.*)'$", r"\1", text)  # bytes, as they are printed into a CSV
    words = re.findall(r"[^\W\d_]+", re.sub(r"n['’]t\b", " not", text))
    sign = re.search(r"([+\-–])(ve|\))?$", text)
    if sign:
        words.append(SIGNS[sign[1]])
    return [_stem(word) for word in words if word not in FILLERS]


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(e|ed|al|ing|er|or)?s?$", "", word, count=1)


_CASES = {_stem(word) for word in CASE_WORDS.split()}
_CONTROLS = {_stem(word) for word in CONTROL_WORDS.split()}
_NEGATIONS = {_stem(word) for word in NEGATIONS}
