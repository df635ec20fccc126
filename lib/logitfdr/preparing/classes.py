"""Which of an outcome's two classes holds the cases."""

from collections.abc import Sequence
from contextlib import suppress

CASE_WORDS = {"yes", "y", "true", "t", "positive", "pos", "+", "present"}
CASE_WORDS |= {"case", "m", "malignant", "dead", "died"}
CONTROL_WORDS = {"no", "n", "false", "control", "negative", "neg", "benign", "healthy", "normal", "alive"}


def case_among(labels: Sequence[str]) -> int:
    """Of two labels, the commoner first: the larger number, a word such as "yes", or else the rarer one.

    Examples
    --------
    >>> case_among(["Case", "control"]), case_among(["2", "10"]), case_among(["good", "bad"])
    (0, 1, 1)
    """
    common, rare = (label.strip().casefold() for label in labels)
    with suppress(ValueError):
        return int(float(rare) > float(common))
    return int(not (common in CASE_WORDS or rare in CONTROL_WORDS))
