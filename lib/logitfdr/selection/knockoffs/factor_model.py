"""Knockoffs for tables too wide for a p × p covariance: common factors, plus blocks of correlated columns.

The model is Σ = UUᵀ + B. Askari, Rebjock, d'Aspremont and El Ghaoui (2020) take B to be diagonal. Here it is
block diagonal, because no small number of factors holds the correlations of neighbours on a chromosome.
A knockoff keeps its column's part in the factors, and the rest is a Gaussian knockoff within the block.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ... import checks
from ...checks import Floats, Indices
from ...constructions import CONSTRUCTIONS
from ...linalg import squares
from ...preparing import inputs
from ...seeds import Seed, generator
from .gaussian import GaussianKnockoffs, residuals, standardised_residuals

# These were chosen on chains and blocks of 300 × 5,000. The study `wide_knockoffs` tries them on other laws.
EDGE_MARGIN = 1.1  # a factor's variance is this far above the largest that independent columns would give
ROWS_PER_FACTOR = 5
ROWS_PER_MEMBER = 4  # of a block, whose correlations must be estimated
MOST_MEMBERS = 100
CHANCE_LINKS = 0.5  # the mean number of columns to which an independent one is linked
NEIGHBOURS = 8  # a column's strongest links, which alone are kept
RIDGE = 1e-4  # makes a block of copies invertible, as in `estimate_covariance`
_TILE = 4_000_000  # correlations computed at once: 16 MB


class FactorKnockoffs:
    """A sampler of knockoffs for one table, in time and memory that never hold a p × p matrix.

    Attributes
    ----------
    factors : array of shape (n, k)
        The leading principal components of the columns, given the covariates.
    blocks : list of arrays
        The positions of the columns in each block of two or more.
    """

    def __init__(
        self,
        X: Floats,
        covariates: ArrayLike | None = None,
        construction: str = "mvr",
        groups: Indices | None = None,
    ) -> None:
        checks.choice("construction", construction, CONSTRUCTIONS)
        covariates = inputs.covariates(covariates, len(X))
        Z, _ = standardised_residuals(X, covariates)
        free_rows = len(X) - 1 - covariates.shape[1]
        self.factors = leading_factors(Z, free_rows)
        free_rows = max(free_rows - self.factors.shape[1], 2)

        self._X = X
        self._kept = np.hstack([covariates, self.factors])
        self._rest = residuals(X, self._kept)
        lengths = np.sqrt(squares(self._rest))
        lengths = np.maximum(lengths, 1e-8 * X.std(axis=0))  # the factors may hold all of a column
        self._scales = lengths / np.sqrt(free_rows)
        unit = self._rest / lengths
        labels = np.arange(X.shape[1]) if groups is None else groups
        largest = min(free_rows // ROWS_PER_MEMBER, MOST_MEMBERS)
        self.blocks = join(labels, strongest_links(unit, free_rows), largest)

        self._samplers = []
        for members in self.blocks:
            columns = unit[:, members]
            correlation = (1 - RIDGE) * columns.T @ columns
            np.fill_diagonal(correlation, 1)
            covariance = correlation * np.outer(self._scales[members], self._scales[members])
            own_groups = None if groups is None else groups[members]
            self._samplers.append(GaussianKnockoffs(covariance, construction, own_groups))

    def draw(self, *, rng: Seed = None) -> Floats:
        """Knockoffs of the table. They share its means, and its regression on the covariates and factors."""
        noise = generator(rng, "knockoffs").standard_normal(self._X.shape)
        change = noise * self._scales - self._rest
        for members, sampler in zip(self.blocks, self._samplers, strict=True):
            change[:, members] = sampler.change(self._rest[:, members], noise[:, members])
        return self._X + residuals(change, self._kept)


def leading_factors(Z: Floats, free_rows: int) -> Floats:
    """The principal components of standardised columns that stand out from Marchenko and Pastur's bulk."""
    variances, components = np.linalg.eigh(Z @ Z.T)
    variances = variances[::-1]
    components = components[:, ::-1]
    count = 0
    while count < free_rows // ROWS_PER_FACTOR:
        rows_left = free_rows - count
        mean = variances[count:].sum() / rows_left
        edge = mean * (1 + np.sqrt(rows_left / Z.shape[1])) ** 2
        if variances[count] < max(EDGE_MARGIN * edge, 1e-10 * variances[0]):
            break
        count += 1
    return components[:, :count]


def strongest_links(unit: Floats, free_rows: int) -> Indices:
    """Pairs of columns, of length 1, whose correlation is beyond chance: a row for each, strongest first."""
    features = unit.shape[1]
    t = stdtrit(free_rows - 1, 1 - CHANCE_LINKS / (2 * features))
    least = float(t / np.sqrt(free_rows - 1 + t**2))
    columns = np.ascontiguousarray(unit.T, np.float32)
    pairs = []
    strengths = []
    height = max(_TILE // features, 1)
    for start in range(0, features, height):
        tile = np.abs(columns[start : start + height] @ columns.T)
        for column, sizes in enumerate(tile, start):
            sizes[column] = 0
            others = np.flatnonzero(sizes > least)
            if len(others) > NEIGHBOURS:
                others = others[np.argpartition(sizes[others], -NEIGHBOURS)[-NEIGHBOURS:]]
            pairs += [(column, other) for other in others.tolist()]
            strengths += sizes[others].tolist()
    strongest_first = np.argsort(strengths, kind="stable")[::-1]
    return np.array(pairs, np.int64).reshape(-1, 2)[strongest_first]


def join(labels: Indices, links: Indices, largest: int) -> list[Indices]:
    """Blocks of two or more columns. Groups are joined along each link in turn, up to the `largest` size.

    Examples
    --------
    >>> join(np.array([0, 0, 1, 2, 3]), links=np.array([[1, 2], [2, 3]]), largest=3)
    [array([0, 1, 2])]
    """
    block_of = labels.tolist()
    members: dict[int, list[int]] = {}
    for column, block in enumerate(block_of):
        members.setdefault(block, []).append(column)
    for one, other in links.tolist():
        kept = block_of[one]
        absorbed = block_of[other]
        if kept == absorbed or len(members[kept]) + len(members[absorbed]) > largest:
            continue
        for column in members.pop(absorbed):
            block_of[column] = kept
            members[kept].append(column)
    return [np.sort(block) for block in members.values() if len(block) > 1]
