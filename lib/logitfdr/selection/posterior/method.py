"""The default method: the posterior probability that each variable is a signal, by an exact Markov chain."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import checks
from ...checks import Floats, Indices, NoSolutionError
from ...linalg import squares
from ...preparing.data import Data
from ...seeds import Seed, generator
from ..evidence import Evidence, rounds
from ..thresholds import least_selected
from . import chain, prior
from .curves import find_curves

MOST_SIGNALS = 500
MOST_GRAM = 4000  # columns; with more, the Gram matrix's rows are computed as they are needed
WARM_UP = (3, 3, 4, 5, 8, 12)  # rounds, with a new surrogate after each stretch
STAGES, BATCHES, ROUNDS = 5, 8, 16  # the first stage has 8 batches of 16 rounds, and each doubles the total
MOST_WORK = 2e10  # multiplications, roughly, after which no stage is added
SETTLED = 0.04  # the share of the list that chance may still change


def posterior(data: Data, fdr: float, rng: Seed) -> Evidence:
    """Select by posterior probabilities under a sparse prior, whose sparsity and effect sizes are learnt.

    The statistic is the probability that a column is a signal with the sign found, or that its group holds
    a signal. The chain runs until the list at `fdr` is settled. With no seed it takes a fixed one.
    If an effect then proves not to be linear, it runs again with that effect's curve among the covariates.
    """
    checks.number("fdr, for the method 'posterior',", fdr, 0.001, 1, "[)")
    group = data.group
    random = generator(0 if rng is None else rng, "posterior")
    sampler = Sampler(data, group, random)
    found = _settle(sampler, fdr)
    _, risk, weight = sampler.rows
    if curves := find_curves(data, sampler.likely, risk, weight):
        data = replace(data, covariates=np.hstack([data.covariates, *curves.values()]))
        found = _settle(Sampler(data, group, random), fdr)
        found = replace(found, adjusted=[("Given a curve, since a line does not fit", list(curves))])
    return found


def _settle(sampler: Sampler, fdr: float) -> Evidence:
    """Run the chain in stages, until its list no longer depends on chance."""
    group, random = sampler.group[sampler.prior.fixed :], sampler.random
    for length in WARM_UP:
        sampler.run(length, 1)
        sampler.refit()

    batches, estimates = sampler.run(ROUNDS, BATCHES)
    for stage in range(STAGES):
        kept, sweeps = batches[1:], (BATCHES - 1) * ROUNDS * 2**stage * chain.SWEEPS  # less the first batch
        settled = sampler.work > MOST_WORK or _unsettled(kept, sweeps, fdr, random) < SETTLED
        if stage == STAGES - 1 or (settled and sweeps * fdr > 5):
            break
        if stage < 2:
            sampler.refit()
        shares, moments = sampler.run(2 * ROUNDS * 2**stage, BATCHES // 2)
        batches = np.concatenate([(batches[::2] + batches[1::2]) / 2, shares])
        estimates = (estimates + moments) / 2

    errors = _errors(kept.mean(axis=0), sweeps)
    statistic, levels = 1 - errors[group], prior.error_levels(errors)[group]
    detail = f"posterior probabilities in a sparse logistic model, from {sweeps:,} sweeps of a Markov chain"
    cut = least_selected(statistic, levels, fdr)
    return Evidence(statistic, cut, levels, detail, probability=statistic)


def _errors(shares: Floats, sweeps: int) -> Floats:
    """Error probabilities from the shares of sweeps with each sign. No finite run proves one to be zero."""
    return 1 - (shares.max(axis=-2) * sweeps + 0.5) / (sweeps + 1)


def _unsettled(batches: Floats, sweeps: int, fdr: float, random: np.random.Generator) -> float:
    """The mean Jaccard distance from the list to those of resampled batches."""
    batches = batches[:, :, batches.max(axis=(0, 1)) > min(0.3, 1 - fdr)]
    if not batches.size:
        return 0.0
    centre, count = batches.mean(axis=0), len(batches)
    draws = centre + np.tensordot(random.normal(size=(20, count)), batches - centre, 1) / (count - 1)
    first, *others = (prior.error_levels(_errors(one, sweeps)) <= fdr for one in [centre, *draws])
    return float(np.mean((first ^ others).sum(axis=1) / np.maximum((first | others).sum(axis=1), 1)))


class Sampler:
    """Holds the chain's state, and fits its surrogate to where the chain has been."""

    def __init__(self, data: Data, group: Indices, random: np.random.Generator) -> None:
        (rows, features), fixed = data.X.shape, 1 + data.covariates.shape[1]
        self.Z = np.ones((fixed + features, rows), np.float32)
        self.Z[1:fixed], self.Z[fixed:] = data.covariates.T, data.X.T
        self.y, self.random, self.work = np.ascontiguousarray(data.y), random, 0.0
        self.group, self.sizes = np.pad(group, (fixed, 0)), np.bincount(group)

        most, prevalence = min(features, rows // 2, MOST_SIGNALS), float(data.y.mean())
        # A group is as likely as √size single columns, but never more likely than not.
        weights = np.sqrt(self.sizes)
        entry = np.minimum(prior.entry_odds(np.arange(float(most)), weights.sum()), 1 / weights.max())
        entry, share = np.pad(entry, (fixed, 1)), np.pad(1 / weights[group], (fixed, 0))
        floor = prior.least_size(rows, prevalence)
        medians = (prior.SIZE, prior.WIDTH)
        self.prior = chain.Prior(fixed, entry, share, prior.NARROW, floor, medians, prior.WIDE_SHARE)
        self.state = _empty_state(rows, len(self.Z), len(entry), fixed, 3 * floor)
        self.state.coef[0] = np.log(prevalence / (1 - prevalence))
        self.rows = np.outer([self.state.coef[0], prevalence, prevalence * (1 - prevalence)], np.ones(rows))
        self.refit()

    def refit(self) -> None:
        """Match the surrogate to the likelihood's mean slope and curvature over the last run."""
        (log_odds, risk, weight), Z = self.rows, self.Z
        pull, weighted = self.y - risk + weight * log_odds, Z * np.sqrt(weight)
        gram = weighted @ weighted.T if len(Z) <= MOST_GRAM else np.empty((0, 0))
        self.surrogate = chain.Surrogate(Z, self.y, weight, pull, gram, squares(weighted.T), Z @ pull)

    def run(self, length: int, count: int) -> tuple[Floats, Floats]:
        """Run `count` batches of `length` rounds.

        Returns each batch's share of sweeps in which each group was in, by sign if it is a single column,
        and the columns' two moments. Leaves the rows' means in `rows`, and the columns often in as `likely`.
        """
        (columns, rows), fixed, variables = self.Z.shape, self.prior.fixed, len(self.sizes)
        shares, moments, visits = np.zeros((count, 2, variables)), np.zeros((2, columns)), np.zeros(columns)
        self.rows = np.zeros((3, rows))
        single = fixed + np.flatnonzero(self.sizes[self.group[fixed:]] == 1)
        for batch in rounds(count, "batch") if self.work > 1e8 else range(count):
            tally = chain.Tally(np.zeros((2, columns)), np.zeros((2, variables)), moments, self.rows)
            chain.advance(self.surrogate, self.prior, self.state, self.group, tally, length, self.random)
            shares[batch, 0], shares[batch][:, self.group[single]] = tally.groups[0], tally.signs[:, single]
            visits += tally.signs.sum(axis=0)
            k = self.state.size[0]
            self.work += length * (k + 10) * (3 * k * columns + 10 * (rows + columns))
            if k - fixed >= MOST_SIGNALS < columns - fixed:
                raise NoSolutionError(
                    f"More than {MOST_SIGNALS} columns seem to be signals, which is too many for a sparse "
                    "model. The methods 'debiased' and 'abhq' have no such limit."
                )
        self.rows /= count * length
        self.likely = visits[fixed:] > 0.2 * count * length * chain.SWEEPS
        return shares / (length * chain.SWEEPS), moments[:, fixed:] / (count * length)


def _empty_state(rows: int, columns: int, slots: int, fixed: int, size: float) -> chain.State:
    """The state with only the fixed columns in the model, and a first guess at the effects' size."""
    slab = np.zeros((4, 3))
    slab[chain.UP, 0], slab[chain.WIDE, 1], slab[: chain.FIXED, 2] = size, max(2 * size, 1) ** 2, 1 / 3
    return chain.State(
        size=np.array([fixed], np.int64),
        slot=np.full(columns, -1, np.int64),
        column=np.arange(slots, dtype=np.int64),
        kind=np.full(slots, chain.FIXED, np.int64),
        coef=np.zeros(slots),
        misfit=np.zeros(1),
        slab=slab,
        gram=np.zeros((slots, columns)),
        mean=np.zeros(slots),
        covariance=np.zeros((slots, slots)),
        overlap=np.zeros((slots, columns)),
        information=np.zeros(columns),
        score=np.zeros(columns),
        log_odds=np.zeros(rows, np.float32),
        weights=np.zeros(2 * columns + chain.BLOCK),
        vectors=np.zeros((4, slots)),
    )
