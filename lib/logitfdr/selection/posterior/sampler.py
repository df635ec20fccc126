"""Runs independent chains from scattered starts, until they agree."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from ... import logistic
from ...checks import Floats, Indices, NoSolutionError
from ...methods import DEFAULT
from ...preparing.data import Data
from ...progress import progress_bar
from . import chain, prior, shortlist
from .draws import TOLERATED_ERROR, Draws
from .factors import common_factors

CHAINS = 4
WARM_UP = (8, 8, 16, 32)  # sweeps, with a new surrogate after each stretch
BATCH = 48  # sweeps that see the same columns
LEAST_BATCHES = 3  # of each chain
# The Monte Carlo error at which to stop, once so much work is done. It is below what is tolerated, since a
# lucky estimate stops a run, and lower still while that costs next to nothing. Work is counted in
# multiplications, of which 1e10 take a few seconds.
AIMS = {0: 0.012, 5e7: 0.016, 1.5e9: 0.022}
# The chains are given up on when they have run so many batches and done so much work, by any of these.
BUDGETS = ((24, 1e10), (LEAST_BATCHES, 5e11), (300, 0))
DRAWS_TO_FIT = 64  # that the surrogate is fitted to
MODELS_TO_SHORTLIST = 6


@dataclass
class Position:
    """Where a chain is: its columns, with the fixed ones first, their coefficients, and its slab."""

    column: Indices
    coef: Floats
    slab: chain.Slab
    random: np.random.Generator
    work: float = 0


@contextmanager
def sharing_the_cores() -> Iterator[int]:
    """Give the chains the threads that BLAS may use, and BLAS one, so that their number changes no result."""
    blas = _blas()
    threads = max((library["num_threads"] for library in blas.info()), default=1)
    with blas.limit(limits=1):
        yield min(threads, CHAINS)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class Sampler:
    """The chains, and the surrogate and the shortlist that they share.

    Attributes
    ----------
    Z
        The intercept, the covariates, the columns of X and their common factors, as rows in single precision.
    risk, weight
        Each row's mean risk and curvature over the draws that the surrogate was last fitted to.
    log_odds
        Once sampled, each row's mean log odds from the columns and the factors.
    chance
        Each column's chance of being seen by a batch. Those that always are, are the `core`.
    """

    def __init__(self, data: Data, random: np.random.Generator, threads: int = 1) -> None:
        rows, features = data.X.shape
        self.n_fixed = 1 + data.covariates.shape[1]
        self.Z = np.empty((self.n_fixed + features, rows), np.float32)
        self.Z[0] = 1
        self.Z[1 : self.n_fixed] = data.covariates.T
        for start in range(0, rows, 256):  # a transpose in blocks stays in the cache
            self.Z[self.n_fixed :, start : start + 256] = data.X[start : start + 256].T
        factors = common_factors(data, self.Z[self.n_fixed :])
        if len(factors):
            self.Z = np.vstack([self.Z, factors])
        self.y = np.ascontiguousarray(data.y)
        self.group = data.group
        self.threads = threads
        self.prior = _prior(data, self.n_fixed, len(factors))

        intercept = math.log(data.y.mean() / (1 - data.y.mean()))
        self._fit_surrogate(np.full((1, rows), intercept))
        self.positions = [self._scattered_start(intercept, each) for each in random.spawn(CHAINS)]
        self._shortlist([each.column for each in self.positions], np.zeros(len(self.Z)))

    @property
    def columns(self) -> Floats:
        """The columns of X, as rows."""
        return self.Z[self.n_fixed : self.n_fixed + len(self.group)]

    def _scattered_start(self, intercept: float, random: np.random.Generator) -> Position:
        """A model of up to five columns, at random among the fifty most associated with the outcome."""
        candidates = np.argsort(-np.abs(self.score[self.n_fixed :]))[:50]
        most = min(len(self.prior.entry_odds) - self.n_fixed - 1, 5)
        chosen = random.choice(candidates, random.integers(most + 1), replace=False)
        size = self.prior.least_size * random.uniform(1.5, 5)
        width = max(2 * size, 1)
        slab = chain.Slab(
            mean=np.array([size, -size, 0, 0]),
            variance=np.array([(prior.NARROW * size) ** 2] * 2 + [width**2, chain.FLAT]),
            share=np.array([1, 1, 1, 0]) / 3,
        )
        column = np.append(np.arange(self.n_fixed), self.n_fixed + chosen)
        coef = np.zeros(len(column))
        coef[0] = intercept
        coef[self.n_fixed :] = self.prior.least_size * np.sign(self.score[column[self.n_fixed :]])
        return Position(column, coef, slab, random)

    def sample(self, tolerance: float | None = None) -> Draws:
        """Warm the chains up, and lengthen them until they agree or a budget is spent.

        A `tolerance` is the Monte Carlo error at which they do, in place of our own aims.
        """
        bar = progress_bar("Markov chains", unit=" sweeps", delay=2, leave=False, disable=None)
        with bar, ThreadPoolExecutor(self.threads) as pool:
            each_chain: Callable[..., Iterator[sparse.csr_array]] = pool.map if self.threads > 1 else map

            def run_all(sweeps: int, batches: int) -> list[sparse.csr_array]:
                def run_one(position: Position) -> sparse.csr_array:
                    return self.run(position, sweeps, batches, bar.update)

                return list(each_chain(run_one, self.positions))

            for sweeps in WARM_UP:
                self.adapt(sparse.vstack(run_all(sweeps, 1), format="csr"))
            batches = LEAST_BATCHES
            traces = run_all(BATCH, batches)
            while True:
                trace = sparse.vstack(traces, format="csr")
                own = trace[:, self.n_fixed : self.n_fixed + len(self.group)].tocoo()
                draws = Draws(own, self.group, CHAINS, tolerance or TOLERATED_ERROR)
                work = sum(position.work for position in self.positions)
                aim = tolerance or max(error for least_work, error in AIMS.items() if work >= least_work)
                spent = any(batches >= most and work >= most_work for most, most_work in BUDGETS)
                if draws.error <= aim or spent:
                    coef = trace.mean(axis=0).astype(np.float32)
                    self.log_odds = coef[self.n_fixed :] @ self.Z[self.n_fixed :]
                    return draws
                self.adapt(trace)
                growth = np.clip((draws.error / aim) ** 2, 1.3, 2)  # errors fall like 1/√sweeps
                more = math.ceil(batches * (growth - 1))
                pairs = zip(traces, run_all(BATCH, more), strict=True)
                traces = [sparse.vstack(pair, format="csr") for pair in pairs]
                batches += more

    def adapt(self, trace: sparse.csr_array) -> None:
        """Fit the surrogate and the shortlist to these draws."""
        count = trace.shape[0]
        thinned = trace[np.linspace(0, count - 1, min(DRAWS_TO_FIT, count)).astype(int)]
        visited = np.unique(thinned.indices)
        self._fit_surrogate(thinned[:, visited].toarray() @ self.Z[visited])
        sweeps = np.linspace(count - 1, 0, MODELS_TO_SHORTLIST, endpoint=False).astype(int)
        active = [trace.indices[trace.indptr[sweep] : trace.indptr[sweep + 1]] for sweep in sweeps]
        models = [np.union1d(np.arange(self.n_fixed), columns) for columns in active]
        self._shortlist(models, np.bincount(trace.indices, minlength=len(self.Z)) / count)

    def _fit_surrogate(self, log_odds: Floats) -> None:
        """Match the likelihood's mean slope and curvature over some draws of the rows' log odds."""
        risk = logistic.risk(log_odds)
        self.risk = risk.mean(axis=0, dtype=float)
        self.weight = (risk * (1 - risk)).mean(axis=0, dtype=float) + 1e-9  # single precision can give 0
        self.linear = self.y - self.risk + self.weight * log_odds.mean(axis=0)
        self.score = self.Z @ self.linear.astype(np.float32)

    def _shortlist(self, models: list[Indices], frequency: Floats) -> None:
        """Choose each column's chance of being seen, and prepare the columns that always are."""
        weight = self.weight.astype(np.float32)
        self.chance: Floats = np.ones(len(self.Z))
        if shortlist.worth_it(len(self.y), len(self.Z)):
            size = float(np.mean([position.slab.mean[chain.UP] for position in self.positions]))
            guess = shortlist.guess(self.Z, weight, self.score, models, self.prior, size)
            self.chance = shortlist.chances(frequency + guess)
            self.chance[: self.n_fixed] = 1
        self.core = np.flatnonzero(self.chance == 1)
        self.core_Z = self.Z[self.core]
        weighted = self.core_Z * np.sqrt(weight)
        self.core_gram = (weighted @ weighted.T).astype(float)

    def run(
        self, position: Position, sweeps: int, batches: int = 1, report: Callable[[int], object] = int
    ) -> sparse.csr_array:
        """Advance one chain by so many batches, and return its coefficients, with a row for each sweep."""
        sizes = []
        columns = []
        coefs = []
        for _ in range(batches):
            seen, trace = self._run_batch(position, sweeps)
            active = trace != 0
            sizes.append(active.sum(axis=1))
            columns.append(seen[np.flatnonzero(active) % len(seen)])
            coefs.append(trace[active])
            report(sweeps)
        starts = np.append(0, np.cumsum(sizes))
        shape = sweeps * batches, len(self.Z)
        return sparse.csr_array((np.concatenate(coefs), np.concatenate(columns), starts), shape=shape)

    def _run_batch(self, position: Position, sweeps: int) -> tuple[Indices, Floats]:
        """The columns that this batch saw, and their coefficients after each sweep."""
        drawn = position.random.random(len(self.Z)) < self.chance
        drawn[position.column] = True
        drawn[self.core] = False
        seen = np.append(self.core, np.flatnonzero(drawn))
        place = np.empty(len(self.Z), np.int64)
        place[seen] = np.arange(len(seen))

        batch_prior = self.prior._replace(share=self.prior.share[seen] / self.chance[seen])
        slots = min(len(self.prior.entry_odds), len(seen) + 1)
        state = _state(place[position.column], position.coef, slots, len(seen), len(self.y))
        trace = np.zeros((sweeps, len(seen)), np.float32)
        chain.advance(self._surrogate(seen), batch_prior, position.slab, state, trace, position.random)

        k = int(state.n_active[0])
        if k - self.n_fixed >= DEFAULT.most_signals < len(self.group):
            raise NoSolutionError(
                f"More than {DEFAULT.most_signals} columns seem to be signals, which is too many for a "
                "sparse model. The methods 'debiased' and 'abhq' have no such limit."
            )
        position.column = seen[state.column[:k]]
        position.coef = state.coef[:k]
        position.work += sweeps * (k + 10) * (k * len(seen) + 3 * (len(self.y) + len(seen)))
        return seen, trace

    def _surrogate(self, seen: Indices) -> chain.Surrogate:
        """The surrogate on these columns, of which the first are the core."""
        Z = self.core_Z
        gram = self.core_gram
        core = len(self.core)
        if len(seen) > core:
            Z = self.Z[seen]
            gram = np.empty((len(seen), len(seen)))
            gram[:core, :core] = self.core_gram
            gram[core:] = (Z[core:] * self.weight.astype(np.float32)) @ Z.T
            gram[:core, core:] = gram[core:, :core].T
        return chain.Surrogate(Z, self.y, self.weight, self.linear, gram, self.score[seen].astype(float))


def _prior(data: Data, n_fixed: int, n_factors: int) -> chain.Prior:
    rows, features = data.X.shape
    most = int(min(features, rows // 2, DEFAULT.most_signals))
    # A group is as likely as √size single columns, but never more likely than not.
    weights = np.sqrt(np.bincount(data.group))
    entry_odds = np.minimum(prior.entry_odds(np.arange(float(most)), weights.sum()), 1 / weights.max())
    return chain.Prior(
        n_fixed=n_fixed,
        entry_odds=np.pad(entry_odds, (n_fixed, 1)),
        share=np.concatenate([np.zeros(n_fixed), 1 / weights[data.group], np.ones(n_factors)]),
        narrow=prior.NARROW,
        least_size=prior.least_size(rows, float(data.y.mean())),
        median_size=prior.SIZE,
        median_width=prior.WIDTH,
        size_taper=prior.SIZE_TAPER,
        width_taper=prior.WIDTH_TAPER,
        wide_count=prior.WIDE_SHARE[0],
        narrow_count=prior.WIDE_SHARE[1],
    )


def _state(column: Indices, coef: Floats, slots: int, columns: int, rows: int) -> chain.State:
    """The kernel's state with these columns in the model. It draws the free ones' kinds itself."""
    k = len(column)
    state = chain.State(
        n_active=np.array([k], np.int64),
        slot_of=np.full(columns, chain.NONE, np.int64),
        column=np.zeros(slots, np.int64),
        kind=np.full(slots, chain.FIXED, np.int64),
        coef=np.zeros(slots),
        fit=np.zeros(1),
        gap=np.zeros(1),
        mean=np.zeros(slots),
        covariance=np.empty((slots, slots)),
        regression=np.empty((slots, columns)),
        information=np.empty(columns),
        score=np.empty(columns),
        log_odds=np.empty(rows, np.float32),
        trial=np.empty(rows, np.float32),
        weights=np.empty(2 * columns + chain.STRIDE),
        kind_weights=np.empty(chain.FIXED),
        vectors=np.empty((4, slots)),
    )
    state.column[:k] = column
    state.coef[:k] = coef
    state.slot_of[column] = np.arange(k)
    return state
