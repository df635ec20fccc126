"""The prior of the method `posterior`, and its rule from error probabilities to a selection.

It needs NumPy alone, so that a plan can use it without waiting for the compiler.
"""

import numpy as np

from ...checks import Floats

# An effect, in log odds per standard deviation, is near ±size or else comes from a wide Gaussian.
NARROW = 0.25  # the deviation about ±size, over size
SIZE, WIDTH = 0.5, 1.0  # prior medians of the size and of the wide deviation; their logs have deviation 1
LEAST_SIZE = 1.5  # standard errors: smaller effects cannot be told from none, and count as none
WIDE_SHARE = (1.0, 2.0)  # the Beta prior of the wide effects' share
SPENT = 0.8  # of the level: the rest is held back against the prior's being wrong


def least_size(rows: float, prevalence: float) -> float:
    """The least typical effect that the prior allows."""
    return float(LEAST_SIZE / np.sqrt(rows * prevalence * (1 - prevalence)))


def log_count_prior(signals: Floats) -> Floats:
    """The log prior probability of so many signals, up to a constant. "None" has about two fifths.

    A lighter tail would explain many weak signals by a few. A heavier one slows the chain.
    """
    return signals * np.log(0.9) - np.log((signals + 2) * (signals + 3))


def entry_odds(others: Floats, variables: float) -> Floats:
    """The prior odds that a variable is a signal, given that so many others are, but at most even."""
    ratio = (others + 1) * np.exp(log_count_prior(others + 1) - log_count_prior(others))
    return ratio / np.maximum(variables - others, ratio)


def error_levels(errors: Floats) -> Floats:
    """The least level that selects each variable, from the probabilities that selecting them is an error.

    A list's mean error is its expected share of false discoveries, and may use `SPENT` of the level. A
    variable that is more likely false than true never rides along on the certainty of others.

    Examples
    --------
    >>> error_levels(np.array([0.0, 0.08, 0.4, 0.6])).round(3)
    array([0.  , 0.05, 0.2 , 0.6 ])
    """
    ordered = np.sort(errors)
    length = np.searchsorted(ordered, errors, side="right")
    means = np.cumsum(ordered)[length - 1] / length
    return np.clip(means / SPENT, np.where(errors > 0.5, errors, 0), 1)
