"""The prior of the method `posterior`, and its rule from estimated error rates to levels.

It needs NumPy alone, so that a plan can use it without waiting for the compiler. The constants were set on
the trials that the scoreboard's chapter lists as such.
"""

import numpy as np

from ...checks import Floats

# An effect, in log odds per standard deviation, is near ±size or else comes from a wide Gaussian.
NARROW = 0.15  # the deviation about ±size, over size
WIDE_SHARE = (1, 3)  # the Beta prior of the wide effects' share
# The size and the wide deviation are log-normal about these medians, with a deviation of 1 on the log scale.
SIZE = 0.5
WIDTH = 1.0
# A Gaussian taper keeps them from running off where a few columns happen to separate the classes.
SIZE_TAPER = 1.5
WIDTH_TAPER = 2.0
LEAST_SIZE = 1.5  # standard errors: smaller effects cannot be told from none, and count as none
# The first few dozen signals cost this much more in log prior, or correlated columns would invent some. Later
# ones cost next to nothing more, or many weak signals would be explained by too few.
EARLY_COST = 3.0
EARLY_SIGNALS = 15
MOST_DOUBT = 5  # times the level: a claim more doubtful than this is not carried by the certainty of others


def least_size(rows: float, prevalence: float) -> float:
    """The least typical effect that the prior allows."""
    return float(LEAST_SIZE / np.sqrt(rows * prevalence * (1 - prevalence)))


def log_count_prior(signals: Floats) -> Floats:
    """The log prior probability of so many signals, up to a constant."""
    early = EARLY_COST * (1 - np.exp(-signals / EARLY_SIGNALS))
    return -early - np.log((signals + 2) * (signals + 3))


def entry_odds(others: Floats, variables: float) -> Floats:
    """The prior odds that a variable is a signal, given that so many others are, but at most even."""
    ratio = (others + 1) * np.exp(log_count_prior(others + 1) - log_count_prior(others))
    return ratio / np.maximum(variables - others, ratio)


def least_level(doubt: Floats) -> Floats:
    """The level below which a claim is too doubtful to make, whatever else is on the list.

    One that is more likely false than true needs a level as high as its doubt.
    """
    return np.where(doubt > 0.5, doubt, doubt / MOST_DOUBT)


def levels(estimated_fdr: Floats, doubt: Floats) -> Floats:
    """The least level that makes each claim, given in order of doubt with the FDR of the list up to it.

    Examples
    --------
    >>> doubt = np.array([0.0, 0.08, 0.4, 0.6])
    >>> levels(np.cumsum(doubt) / [1, 2, 3, 4], doubt).round(3)
    array([0.  , 0.04, 0.16, 0.6 ])
    """
    last_of_tie = np.searchsorted(doubt, doubt, side="right") - 1
    needed = np.maximum(estimated_fdr[last_of_tie], least_level(doubt))
    return np.minimum.accumulate(np.minimum(needed, 1)[::-1])[::-1]
