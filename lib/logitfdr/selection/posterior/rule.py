"""Which claims to make at a level: single groups first, and then sets with what is left of it."""

from __future__ import annotations

import numpy as np

from ...checks import Floats
from . import prior
from .claims import MOST_SET_DOUBT, Claim, Claims

SET_DOUBTS = (4, 3, 2.2, 1.6, 1.2, 0.8)  # the limits on a set's doubt that are tried, over the level
SET_BONUS = 0.1  # a true set is worth this, for pointing at a signal, and 1/size for how closely


def count_mimics(singles: list[Claim]) -> float:
    """A cautious estimate of how many leads only imitate other columns.

    A mimic's p-value is uniform, so as in Storey's rule half of them exceed a half. A lead counts by its
    probability, and one for which nothing can stand in does not count. One more is added, since a
    mimic that tests badly may not be among the leads at all.
    """
    exposed = sum(1 - claim.error for claim in singles if claim.p_value > 0)
    failing = sum(1 - claim.error for claim in singles if claim.p_value > 0.5)
    return 1 + min(exposed, 2 * (1 + failing))


def estimated_fdr(claims: list[Claim], mimics: float) -> Floats:
    """For the first claim, the first two and so on: the share of them that is expected to be false.

    The posterior expects the sum of their errors. If its prior misleads, each mimic passes with the chance
    of the largest p-value accepted. The two mostly count the same mistakes, so they add in quadrature.
    """
    by_posterior = np.cumsum([claim.error for claim in claims])
    by_test = mimics * np.maximum.accumulate([claim.p_value for claim in claims])
    return np.hypot(by_posterior, by_test) / np.arange(1, len(claims) + 1)


def single_levels(singles: list[Claim]) -> Floats:
    """The least level at which each claim is made. They come in order of doubt, and so do the levels."""
    estimates = estimated_fdr(singles, count_mimics(singles))
    return prior.levels(estimates, np.array([claim.doubt for claim in singles]))


def choose_sets(claims: Claims, named: list[Claim], fdr: float) -> list[tuple[Claim, float]]:
    """The sets to add to the claims that name one group, each with the estimated FDR of the list up to it.

    A loose limit on doubt gives small sets, of which the level may not pay for all. A tight one gives large
    sets. The list that is worth most is kept.
    """
    mimics = count_mimics(claims.singles)
    best: list[tuple[Claim, float]] = []
    for multiple in SET_DOUBTS:
        sets = claims.smallest_sets(min(multiple * fdr, MOST_SET_DOUBT), [each.members[0] for each in named])
        estimates = estimated_fdr(named + sets, mimics)[len(named) :]
        levels = np.minimum.accumulate(estimates[::-1])[::-1]
        chosen = [(claim, float(level)) for claim, level in zip(sets, levels, strict=True) if level <= fdr]
        if _value(chosen) > _value(best):
            best = chosen
        if len(chosen) == len(sets):
            break
    return best


def _value(sets: list[tuple[Claim, float]]) -> float:
    return sum((1 - claim.error) * (SET_BONUS + 1 / len(claim.members)) for claim, _ in sets)
