"""Tests a column against the best imitation of it that other columns can make.

A sparse prior prefers one column to several that add up to it, so the posterior can be sure of a total whose
items are the signals. This test owes nothing to that prior. It splits the column into its stand-in û and a
remainder r, fits the outcome on û, and asks whether r adds to the fit. If only the other columns matter, it
does not. This is the idea of the distilled conditional randomisation test, as a score test.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ... import logistic
from ...checks import Floats, Indices, Mask
from ...fitting.ridge import RidgeFit, ridge_logistic
from ...linalg import solve
from ...preparing.data import Data
from .chain import FLAT
from .pools import COVARIATE, Pool

# The score's variance is at least this share of what the prior expects from leaks. That matters only where
# other columns nearly determine the lead, so that its remainder is hardly more than the leak.
LEAK = 0.5


class Verdict(NamedTuple):
    """A one-sided p-value, which is 0 if nothing can stand in, and the stand-in's columns by weight."""

    p_value: float
    stand_ins: Indices


class StandInTest:
    """The tests of one data set, given its leads' pools and the posterior means of `coef` and `log_odds`."""

    def __init__(self, data: Data, Z: Floats, coef: Floats, log_odds: Floats, pools: dict[int, Pool]) -> None:
        self.data = data
        self.Z = Z
        self.coef = coef
        self.pools = pools
        self.log_odds = log_odds
        self._starts: dict[int, Floats] = {}

    def __call__(self, lead: int, inside: Mask) -> Verdict:
        """Test the hypothesis that the columns `inside`, the lead among them, have no effect."""
        pool = self.pools[lead]
        allowed = ~(inside[pool.parents] & (pool.parents != COVARIATE)).any(axis=1)
        if not allowed.any():
            return Verdict(0.0, np.empty(0, np.int64))
        stand_in, importance = pool.stand_in(allowed)
        elsewhere = self.log_odds - self.coef[inside] @ self.Z[inside]
        design = np.column_stack([stand_in, elsewhere, np.ones(len(stand_in)), self.data.covariates])
        fit = ridge_logistic(design, self.data.y, 1 / FLAT, self._starts.get(lead), tolerance=0.05)
        self._starts.setdefault(lead, fit.coef)

        z = np.sign(self.coef[lead]) * self._score(pool, allowed, pool.lead - stand_in, design, fit)
        columns = pool.parents[allowed, 0][np.argsort(-importance)]
        return Verdict(float(ndtr(-z)), columns[columns != COVARIATE])

    def _score(self, pool: Pool, allowed: Mask, remainder: Floats, design: Floats, fit: RidgeFit) -> float:
        """The standardised score for adding the remainder to a fit."""
        weight = logistic.curvature(fit.log_odds)
        remainder = remainder - design @ solve(fit.factor, (weight * remainder) @ design)
        score = logistic.residuals(fit.log_odds, self.data.y) @ remainder
        # A ridge leaves a little of the terms in the remainder, and their effects could pass for its own.
        leaks = (pool.terms @ (weight * remainder))[allowed]
        variance = max(weight @ remainder**2, LEAK * pool.effect_variance * (leaks @ leaks))
        return float(score / np.sqrt(variance + 1e-12))
