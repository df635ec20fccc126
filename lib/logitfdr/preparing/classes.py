"""Which of an outcome's two classes holds the cases."""

from collections.abc import Sequence
from contextlib import suppress

CASE_WORDS = {"yes", "y", "true", "t", "positive", "pos", "+", "present"}
CASE_WORDS |= {"case", "m", "malignant", "dead", "died"}
CONTROL_WORDS = {"no", "n", "false", "control", "negative", "neg", "benign", "healthy", "normal", "alive"}


def case_among(labels: Sequence[str]) -> int:
    """Of two labels, the position of the larger number, of a word such as "yes", or else of the second.

    Examples
    --------
    >>> case_among(["Case", "control"]), case_among(["10", "2"]), case_among(["a", "b"])
    (0, 0, 1)
    """
    first, second = (label.strip().casefold() for label in labels)
    with suppress(ValueError):
        return int(float(second) > float(first))
    return int(not (first in CASE_WORDS or second in CONTROL_WORDS))
