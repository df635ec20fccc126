"""The default method: a sparse posterior proposes the discoveries, and each must beat its stand-ins."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import checks
from ...checks import Floats, Indices
from ...preparing.data import Data
from ...seeds import Seed, generator
from ..evidence import Alternatives, Evidence
from ..thresholds import least_selected
from . import rule
from .claims import LEAST_LEAD, Claim, Claims
from .curves import find_curves
from .draws import Draws
from .sampler import Sampler, sharing_the_cores
from .straightening import shared_curve, straighten

LIKELY = 0.2  # the probability at which a column's effect is tested for a curve
LEAST_LEVEL = 0.001  # the shortest run of the chains cannot vouch for less


def posterior(data: Data, fdr: float, rng: Seed, *, tolerance: float | None = None) -> Evidence:
    """Discover single columns where the data can name them, and otherwise the smallest sets.

    The statistic is a column's posterior probability, or its group's, times one less its p-value against its
    stand-ins. With no seed it takes a fixed one. `tolerance` is the Monte Carlo error of a probability at
    which the chains may stop.
    """
    checks.number("fdr, for the method 'posterior',", fdr, LEAST_LEVEL, 1, "[)")
    if tolerance is not None:
        checks.number("tolerance", tolerance, 0, 1)
    return Posterior(data, rng, tolerance).evidence(fdr)


class Posterior:
    """All of the method's work that does not depend on the level."""

    def __init__(self, data: Data, rng: Seed, tolerance: float | None = None) -> None:
        random = generator(0 if rng is None else rng, "posterior")
        with sharing_the_cores() as threads:

            def fit(data: Data) -> tuple[Sampler, Draws, Floats]:
                sampler = Sampler(data, random, threads)
                draws = sampler.sample(tolerance)
                return sampler, draws, _probability(data, draws)

            sampler, draws, probability = fit(data)
            likely = probability > LIKELY
            share = shared_curve(data, sampler.columns, draws.coef, likely, sampler.risk, sampler.weight)
            self.straightened: list[int] = []
            if share:
                data, self.straightened = straighten(data, share)
                sampler, draws, probability = fit(data)

            curves = find_curves(data, sampler.columns, probability > LIKELY, sampler.risk, sampler.weight)
            if curves:
                data = replace(data, covariates=np.hstack([data.covariates, *curves.values()]))
                sampler, draws, probability = fit(data)
            self.claims = Claims(data, sampler.columns, draws, sampler.log_odds, sampler.weight)
        self.data = data
        self.draws = draws
        self.curved = list(curves)
        self.probability = probability

    def evidence(self, fdr: float) -> Evidence:
        """The discoveries at one level."""
        singles = self.claims.singles
        leads = [claim.members[0] for claim in singles]
        statistic = self.draws.probability.copy()
        statistic[leads] = [1 - claim.doubt for claim in singles]
        levels = np.ones(len(statistic))
        levels[leads] = np.maximum(rule.single_levels(singles), LEAST_LEVEL)
        levels[statistic < LEAST_LEAD] = 1  # or columns that were never tested would pass the threshold
        threshold = least_selected(statistic, levels, fdr)

        named = [claim for claim in singles if statistic[claim.members[0]] >= threshold]
        with sharing_the_cores():
            sets = rule.choose_sets(self.claims, named, fdr)
        return Evidence(
            statistic=statistic[self.data.group],
            threshold=threshold,
            levels=levels[self.data.group],
            detail=f"posterior probabilities in a sparse logistic model, from {self.draws.sweeps:,} sweeps "
            f"of {self.draws.chains} Markov chains, and a test of each discovery against its stand-ins",
            sets=[Alternatives(self._columns(claim), level) for claim, level in sets],
            probability=self.probability,
            converged=self.draws.agree,
            adjusted=self._curve_notes(),
        )

    def _columns(self, claim: Claim) -> Indices:
        """The columns of a claim's groups, the likeliest first."""
        columns = np.flatnonzero(np.isin(self.data.group, claim.members))
        return columns[np.argsort(-self.probability[columns], kind="stable")]

    def _curve_notes(self) -> list[tuple[str, list[int]]]:
        own = [j for j in self.curved if j < self.data.X.shape[1]]
        notes = []
        if self.straightened:
            reason = (
                "Made less skewed for the selection. An odds ratio is on the original scale, and only a trend"
            )
            notes.append((reason, self.straightened))
        if own:
            notes.append(("Given a curve, since a line does not fit, so an odds ratio is only a trend", own))
        if len(own) < len(self.curved):
            notes.append(("A covariate was given a curve, since a line does not fit its effect", []))
        return notes


def _probability(data: Data, draws: Draws) -> Floats:
    """For each column, the probability that its variable is a signal."""
    return replace(draws, group=data.variable).probability[data.variable]
