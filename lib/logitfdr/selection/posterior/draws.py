"""What the chains drew, and what follows from it: probabilities, and whether the chains agree."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ...checks import Floats, Indices

Bits = NDArray[np.uint64]

TOLERATED_ERROR = 0.03  # two runs then differ by 0.1 only at 2.4 standard errors, of the worst column
PARTS = 3  # of each chain, whose means show the Monte Carlo error


@dataclass(frozen=True)
class Draws:
    """Equally many sweeps of each chain, one chain after another.

    Attributes
    ----------
    trace
        The coefficients, with a row for each sweep.
    group
        The group of each column.
    tolerance
        The largest Monte Carlo error at which the chains count as agreeing.
    """

    trace: sparse.coo_array
    group: Indices
    chains: int
    tolerance: float = TOLERATED_ERROR

    @property
    def sweeps(self) -> int:
        """The number of sweeps, over all chains."""
        return int(self.trace.shape[0])

    @cached_property
    def coef(self) -> Floats:
        """The posterior mean of each column's coefficient."""
        return np.bincount(self.trace.col, self.trace.data, len(self.group)) / self.sweeps

    @cached_property
    def present(self) -> sparse.csc_array:
        """Whether each group holds a signal, with a row for each sweep."""
        places = self.trace.row, self.group[self.trace.col]
        shape = self.sweeps, self.group.max() + 1
        return sparse.csc_array((np.ones(self.trace.nnz, bool), places), shape=shape)

    @cached_property
    def probability(self) -> Floats:
        """The share of the sweeps in which each group holds a signal."""
        return np.diff(self.present.indptr) / self.sweeps

    @cached_property
    def error(self) -> float:
        """The largest Monte Carlo error of a probability, from the means of the chains' parts.

        A chain that stays apart from the others raises it, however steady that chain looks by itself.
        """
        parts = self.chains * PARTS
        groups = len(self.probability)
        part = self.present.indices.astype(np.int64) * parts // self.sweeps
        group = np.repeat(np.arange(groups), np.diff(self.present.indptr))
        counts = np.bincount(part * groups + group, minlength=parts * groups).reshape(parts, groups)
        shares = counts * parts / self.sweeps
        return float(shares.std(axis=0, ddof=1).max() / np.sqrt(parts))

    @property
    def agree(self) -> bool:
        """Whether the error is tolerable: by default, whether another run would agree to within 0.1."""
        return self.error <= self.tolerance

    def bits(self, groups: Indices) -> Bits:
        """For each of these groups and each chain, a bit for each sweep: whether the group held a signal."""
        length = self.sweeps // self.chains
        flags = np.zeros((len(groups), self.chains, 64 * (length // 64 + 1)), bool)
        flags[..., :length] = self.present[:, groups].T.toarray().reshape(len(groups), self.chains, length)
        return np.packbits(flags, axis=-1).view(np.uint64)

    def chance_of_none(self, bits: Bits) -> float:
        """The probability that none of the groups with these bits holds a signal.

        If the chains disagree, it is the most doubtful chain's. No finite run proves it to be zero.
        """
        held = np.bitwise_count(np.bitwise_or.reduce(bits)).sum(axis=1)
        count = held.sum() if self.agree else held.min() * self.chains
        return float(1 - (count + 0.5) / (self.sweeps + 1))
