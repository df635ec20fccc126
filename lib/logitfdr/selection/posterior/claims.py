"""Claims that "at least one of these groups holds a signal", and the two ways in which one can be wrong."""

from __future__ import annotations

import heapq
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...checks import Floats, Indices
from ...preparing.data import Data
from .draws import Draws
from .factors import chance_correlation
from .pools import Gatherer
from .stand_ins import StandInTest

LEAST_LEAD = 0.1  # the probability that a group needs to lead a claim
# These three keep a set recognisable. Every member is correlated with the lead, and does a share of the work.
LEAST_CORRELATION = 0.3
LEAST_GAIN = 0.03  # of the set's error, which a member chosen from the draws must remove
MOST_MEMBERS = 20
OVERLAP_COST = 0.3  # a member that is a signal beside the set, not in its place, could be its own discovery
MOST_SET_DOUBT = 0.4  # a set more doubtful than this is never made, and so need not be tested

Members = tuple[int, ...]


@dataclass(frozen=True)
class Claim:
    """A claim about some groups, of which the first is the lead.

    Attributes
    ----------
    error
        The posterior probability that none of them holds a signal.
    p_value
        That of the lead against its stand-ins from outside these groups.
    widenings
        The groups that could be added, the most useful first.
    """

    members: Members
    error: float
    p_value: float
    widenings: list[int]

    @property
    def doubt(self) -> float:
        """What claims are ranked by."""
        return 1 - (1 - self.error) * (1 - self.p_value)


class Claims:
    """The claims that one run of the chains allows. Z has the columns as rows, in single precision."""

    def __init__(self, data: Data, Z: Floats, draws: Draws, log_odds: Floats, curvature: Floats) -> None:
        self.group = data.group
        self.draws = draws
        probability = draws.probability
        leads = np.flatnonzero(probability >= LEAST_LEAD).tolist()
        by_effect = np.lexsort((-np.abs(draws.coef), data.group))
        self.lead_column = by_effect[np.searchsorted(data.group[by_effect], np.arange(len(probability)))]
        lead_columns = self.lead_column[leads].tolist()
        pools = Gatherer(data, Z, draws.coef, probability[data.group], curvature).pools(lead_columns)
        self.test = StandInTest(data, Z, draws.coef, log_odds, pools)

        rows = len(data.y)
        least = max(LEAST_CORRELATION, chance_correlation(rows, len(Z)))
        correlated = np.abs(Z[lead_columns] @ Z.T) >= least * rows
        self.related = {lead: np.unique(data.group[row]) for lead, row in zip(leads, correlated, strict=True)}
        # Only groups that the chains visited can lower a claim's error. The last row stands for all others.
        visited = np.unique(np.concatenate([np.array(leads, np.int64), *self.related.values()]))
        visited = visited[probability[visited] >= 0.002]
        self.bits = np.pad(draws.bits(visited), ((0, 1), (0, 0), (0, 0)))
        self.bits_row = np.full(len(probability), len(visited))
        self.bits_row[visited] = np.arange(len(visited))

        self._known: dict[tuple[int, frozenset[int]], Claim] = {}
        self.singles = sorted((self.about((lead,)) for lead in leads), key=lambda claim: claim.doubt)

    def about(self, members: Members) -> Claim:
        """The claim about these groups."""
        key = members[0], frozenset(members)
        if key not in self._known:
            self._known[key] = self._assess(members)
        return self._known[key]

    def _assess(self, members: Members) -> Claim:
        lead = members[0]
        error = self.draws.chance_of_none(self.bits[self.bits_row[list(members)]])
        substitutes = self._substitutes(members, error)
        if len(members) > 1 and error > MOST_SET_DOUBT:
            return Claim(members, error, 1.0, substitutes)

        inside = np.zeros(len(self.lead_column), bool)
        inside[list(members)] = True
        verdict = self.test(self.lead_column[lead], inside[self.group])
        related = set(self.related[lead].tolist())
        stand_ins = [group for group in self.group[verdict.stand_ins].tolist() if group in related]
        if error > MOST_SET_DOUBT:
            widenings = substitutes
        elif error > verdict.p_value:  # mend the greater weakness first
            widenings = substitutes + stand_ins
        else:
            widenings = stand_ins + substitutes
        return Claim(members, error, verdict.p_value, widenings)

    def _substitutes(self, members: Members, error: float) -> list[int]:
        """The related groups, none likelier than the lead, that hold a signal when these do not."""
        probability = self.draws.probability
        others: Indices = self.related[members[0]]
        others = others[
            (probability[others] > LEAST_GAIN * error) & (probability[others] <= probability[members[0]])
        ]
        empty = ~np.bitwise_or.reduce(self.bits[self.bits_row[list(members)]])
        gain = np.bitwise_count(self.bits[self.bits_row[others]] & empty).sum(axis=(1, 2)) / self.draws.sweeps
        merit = gain - OVERLAP_COST * error * (probability[others] - gain)
        useful = merit > LEAST_GAIN * error
        return others[useful][np.argsort(-merit[useful])].tolist()

    def smallest_sets(self, most_doubt: float, named: Iterable[int]) -> list[Claim]:
        """Disjoint sets of at most this doubt, without the groups that are `named`, the surest first.

        Every lead's set grows by one member in turn. The first to be sure enough keeps its members.
        """
        taken = set(named)
        found = []
        queue = [(1, claim.doubt, claim.members) for claim in self.singles]
        while queue:
            members = heapq.heappop(queue)[-1]
            lost = [place for place, group in enumerate(members) if group in taken]
            if lost:
                members = members[: lost[0]]
            if not members:
                continue
            claim = self.about(members)
            if len(members) > 1 and claim.doubt <= most_doubt:
                found.append(claim)
                taken.update(members)
                continue
            free = [group for group in claim.widenings if group not in taken and group not in members]
            if free and len(members) < MOST_MEMBERS:
                wider = (*members, free[0])
                heapq.heappush(queue, (len(wider), self.about(wider).doubt, wider))
        return sorted(found, key=lambda claim: claim.doubt)
