"""Control of the k-familywise error rate with knockoff or mirror statistics: equations (24) to (27)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, pdtrc

from ... import checks

RULES = ("negative-binomial", "poisson")


def error_chance(k: int, negatives: ArrayLike, rule: str = "negative-binomial") -> checks.Floats:
    """The chance of k or more false discoveries before so many negative statistics, by the rule's law."""
    if checks.choice("rule", rule, RULES) == "poisson":
        return pdtrc(k - 1, negatives)
    return betainc(k, negatives, 0.5)  # P(NB(v, ½) ≥ k)


def allowed_negatives(k: int, level: float, rule: str = "negative-binomial") -> int:
    """The largest v that keeps the chance of k or more false discoveries within the level, or 0."""
    checks.number("level", level, 0, 1)
    k = checks.count("k", k, most=1e6)
    negatives = np.arange(1, 3 * k + 100)  # beyond these, k errors are all but certain
    return int(np.sum(error_chance(k, negatives, rule) <= level))


def familywise_threshold(
    statistic: ArrayLike, k: int, level: float = 0.1, rule: str = "negative-binomial"
) -> float:
    """The threshold at which k or more false discoveries have a chance of at most `level`.

    Going down the statistics by size, it stops at the v-th negative one. Select those at or above the
    threshold, which is infinite when nothing can be selected.

    Parameters
    ----------
    statistic : array
        Knockoff statistics, such as `select(X, y, method="knockoff").statistic`.
    k : int
        The number of false discoveries that counts as an error.
    level : float
        A level below 2⁻ᵏ cannot be met by any v, and selects nothing.
    rule : {"negative-binomial", "poisson"}
        Null signs are fair coins, so the false discoveries are at most negative binomial (Janson and Su).
        "poisson" is equation (27) as printed. It does *not* hold the level, and is here for comparison.

    Examples
    --------
    >>> familywise_threshold([9, 8, -7, 6, 5, -4, 3], k=6, level=0.1)
    5.0
    """
    values = np.asarray(statistic, dtype=float)
    if values.ndim != 1 or not np.isfinite(values).all():
        raise ValueError("statistic must be a flat sequence of finite numbers.")
    negative_sizes = -np.sort(values[values < 0])  # the largest first
    stops = np.concatenate([[np.inf], negative_sizes, [0]])
    allowed = allowed_negatives(k, level, rule)
    stop = stops[min(allowed, len(stops) - 1)]
    return float(values[values > stop].min(initial=np.inf))
