"""Gathers what could stand in for a column: other columns, and products, curves and gaps of them.

Only the rows' weights and the columns' probabilities come from the outcome.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...checks import Floats, Indices, Mask
from ...preparing.data import Data
from .curves import is_skewed, normal_scores

PASSES = 3  # later ones find columns that matter only beside others, as height does for BMI beside weight
PER_PASS = 24
# The ridge is a Gaussian prior, which gives a stand-in's columns effects about a third of the lead's.
RIDGE = 8.0
LEAST_RIDGE = 1e-4  # well above the rounding error of single precision
ALL_PAIRS_UP_TO = 100  # columns. With more, products are tried only among the likeliest
LIKELIEST = 30
MOST_PRODUCTS = 5
MOST_RESHAPED = 8  # the nearest columns, whose curves and gaps are tried
SAME_TERM = 0.98  # a column so correlated with a product or a curve of others is that term, not its marker
LEAST_CANCELLED = 0.3  # of an item's effect, by what its total passes on to it
TOTAL_REMAINDER = 0.2  # a column of which others leave less than this share of the variance is their total
COVARIATE = -1  # in place of a column


@dataclass(frozen=True)
class Pool:
    """A lead column and the terms that may stand in for it, all standardised under the rows' weights.

    Attributes
    ----------
    terms
        A row for each.
    parents
        The two columns that each term is made from, which differ only for a product.
    gram, overlap
        The terms' weighted products with each other, with the ridge added, and with the lead.
    effect_variance
        That of each term's effect under the ridge's prior.
    """

    lead: Floats
    terms: Floats
    parents: Indices
    gram: Floats
    overlap: Floats
    effect_variance: float

    @cached_property
    def slopes(self) -> Floats:
        """The ridge fit's coefficients on all terms."""
        return np.linalg.solve(self.gram, self.overlap)

    @property
    def remainder(self) -> Floats:
        """What that fit leaves of the lead."""
        return self.lead - self.slopes @ self.terms

    def stand_in(self, allowed: Mask) -> tuple[Floats, Floats]:
        """The ridge fit of the lead on the allowed terms, and what it would lose without each."""
        inverse = np.linalg.inv(self.gram[allowed][:, allowed])
        slopes = inverse @ self.overlap[allowed]
        return slopes @ self.terms[allowed], slopes**2 / np.diag(inverse)


class Gatherer:
    """Finds the pools of one data set. Z has its columns as rows, in single precision."""

    def __init__(self, data: Data, Z: Floats, coef: Floats, probability: Floats, curvature: Floats) -> None:
        self.data = data
        self.Z = Z
        self.probability = probability
        weight = curvature + 0.1 * curvature.mean()  # where classes separate, a few rows would have it all
        self.weight = weight / weight.sum()
        single = self.weight.astype(np.float32)
        variances = np.einsum("ij,ij,j->i", Z, Z, single) - (Z @ single) ** 2
        self.spreads = np.sqrt(np.maximum(variances, 1e-12))
        self.effects = coef / np.maximum(probability, 1e-3) * self.spreads
        self.effect_variances = (self.effects**2 + 1 / curvature.sum()) / RIDGE
        self.ridges = 1 / (self.effect_variances * curvature.sum())

        operands = np.arange(len(Z))
        if len(Z) > ALL_PAIRS_UP_TO:
            operands = np.argsort(-probability)[: min(LIKELIEST, np.sum(probability > 0.02))]
        self.operands = np.vstack([Z[operands], data.covariates.T], dtype=np.float32)
        self.operand_columns = np.append(operands, np.full(data.covariates.shape[1], COVARIATE))
        self._bends: dict[int, Floats | None] = {}

    def pools(self, leads: list[int]) -> dict[int, Pool]:
        """For each lead, what is clearly correlated with it, or with what the first finds leave of it."""
        pools = {lead: self._pool(lead, np.empty(0, np.int64)) for lead in leads}
        growing = leads
        for _ in range(PASSES):
            if not growing:
                break
            weighted = self._standardised(np.array([pools[lead].remainder for lead in growing])) * self.weight
            correlations = np.abs(weighted.astype(np.float32) @ self.Z.T) / self.spreads
            grown = []
            for lead, correlation in zip(growing, correlations, strict=True):
                members = pools[lead].parents[:, 0]
                new = self._newcomers(lead, members, correlation)
                if new.size:
                    pools[lead] = self._pool(lead, np.append(members, new))
                    grown.append(lead)
            growing = grown
        return self._completed(pools)

    def _completed(self, pools: dict[int, Pool]) -> dict[int, Pool]:
        """The pools with each lead's relatives, and then with the shapes that it may be tracking."""
        leads = list(pools)
        totals = {
            lead: pools[lead]
            for lead in leads
            if self.probability[lead] > 0.5 and self.weight @ pools[lead].remainder ** 2 < TOTAL_REMAINDER
        }
        for lead in leads:
            relatives = self._relatives(lead, totals)
            if relatives.size:
                members = pools[lead].parents[:, 0]
                members = np.append(members, np.setdiff1d(relatives, members))
                pools[lead] = self._pool(lead, members, unshrunk=relatives)
        return {lead: self._with_shapes(lead, pools[lead]) for lead in leads}

    def _newcomers(self, lead: int, members: Indices, correlation: Floats) -> Indices:
        """The columns whose correlation is beyond what the largest of so many would be by chance."""
        features, rows = self.Z.shape
        by_chance = np.sqrt(2 * np.log(features + 1) * (self.weight @ self.weight))
        correlation[members] = 0
        clear = np.flatnonzero(correlation > by_chance)
        clear = clear[self.data.group[clear] != self.data.group[lead]]
        room = min(PER_PASS, rows // 3 - len(members))
        return clear[np.argsort(-correlation[clear])][:room]

    def _relatives(self, lead: int, totals: dict[int, Pool]) -> Indices:
        """A likely total whose share of the lead the lead's own effect would cancel, and its other items.

        If the posterior takes a total for those of its items that act, a null item seems to act too, by
        taking itself out again. The other items are then as likely to be signals as the total is.
        """
        for total, pool in totals.items():
            items = pool.parents[:, 0]
            if lead not in items:
                continue
            through_total = self.effects[total] * pool.slopes[items == lead][0]
            if -through_total / self.effects[lead] > LEAST_CANCELLED:
                columns = np.append(total, items)
                return columns[self.data.group[columns] != self.data.group[lead]]
        return np.empty(0, np.int64)

    def _standardised(self, terms: Floats) -> Floats:
        centred = terms - (terms @ self.weight)[..., None]
        return centred / np.sqrt(centred**2 @ self.weight + 1e-24)[..., None]

    def _pool(self, lead: int, members: Indices, unshrunk: Indices | None = None) -> Pool:
        """The pool of these columns. Those that are probably signals themselves are hardly shrunk."""
        ridges = self.ridges[lead] * (1 - self.probability[members])
        if unshrunk is not None:
            ridges[np.isin(members, unshrunk)] = 0
        return self._assemble(lead, self.Z[members], np.column_stack([members, members]), ridges)

    def _assemble(self, lead: int, terms: Floats, parents: Indices, ridges: Floats) -> Pool:
        own = self._standardised(self.Z[lead])
        terms = self._standardised(terms)
        weighted = terms * self.weight
        gram = weighted @ terms.T + np.diag(ridges + LEAST_RIDGE)
        return Pool(own, terms, parents, gram, weighted @ own, self.effect_variances[lead])

    def _with_shapes(self, lead: int, pool: Pool) -> Pool:
        """Add the terms that a linear model lacks, and for which the lead might be taken."""
        weighted = self.weight * pool.remainder
        nearest = pool.parents[:MOST_RESHAPED, 0].tolist()
        shapes = self._products(lead, weighted) + self._curves(nearest, weighted) + self._gaps(nearest)
        if not shapes:
            return pool
        terms = np.array([term for term, _ in shapes], float)
        parents = np.array([pair for _, pair in shapes])
        distinct = np.abs(self._standardised(terms) @ (self.weight * pool.lead)) < SAME_TERM
        ridges = np.append(np.diag(pool.gram) - 1 - LEAST_RIDGE, np.zeros(distinct.sum()))
        terms = np.vstack([pool.terms, terms[distinct]])
        return self._assemble(lead, terms, np.vstack([pool.parents, parents[distinct]]), ridges)

    def _products(self, lead: int, weighted: Floats) -> list[tuple[Floats, tuple[int, int]]]:
        """The products and squares of other columns that clearly predict the lead's weighted remainder."""
        others = self.operand_columns != lead
        operands = self.operands[others]
        columns = self.operand_columns[others]
        scaled = operands * weighted.astype(np.float32)
        z = np.abs(np.triu(scaled @ operands.T)) / np.sqrt(scaled**2 @ operands.T**2 + 1e-30)
        pairs = np.argwhere(z > np.sqrt(2 * np.log(z.size + 100)))
        clearest = np.argsort(-z[pairs[:, 0], pairs[:, 1]])[:MOST_PRODUCTS]
        return [(operands[a] * operands[b], (columns[a], columns[b])) for a, b in pairs[clearest]]

    def _curves(self, columns: list[int], weighted: Floats) -> list[tuple[Floats, tuple[int, int]]]:
        """The normal scores of skewed columns, where their bend clearly predicts the remainder."""
        found = []
        for j in columns:
            if j not in self._bends:
                self._bends[j] = self._bend(j)
            bend = self._bends[j]
            if bend is not None and abs(bend @ weighted) > 3 * np.linalg.norm(bend * weighted):
                found.append((normal_scores(self.Z[j]), (j, j)))
        return found

    def _bend(self, j: int) -> Floats | None:
        if not is_skewed(self.Z[[j]])[0]:
            return None
        line = self._standardised(self.Z[j])
        scores = self._standardised(normal_scores(self.Z[j]))
        bend = scores - (scores * line @ self.weight) * line
        return bend if bend**2 @ self.weight > 1e-6 else None  # a binary column has none

    def _gaps(self, columns: list[int]) -> list[tuple[Floats, tuple[int, int]]]:
        """A level and a slope for a column's filled cells, which need not be missing at random."""
        gaps = self.data.gaps
        if gaps is None:
            return []
        incomplete = [j for j in columns if gaps[:, j].any()]
        return [
            (term, (j, j)) for j in incomplete for term in (gaps[:, j].astype(float), gaps[:, j] * self.Z[j])
        ]
