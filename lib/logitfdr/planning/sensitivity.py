"""How a plan's answer moves with what nobody knows: the signals, their sizes and the correlation."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..effect_sizes import STRONGEST, WEAKEST, odds_ratio_of
from ..model import SIGNALS
from ..words import plural
from .approximation import Approximation
from .columns import Columns
from .pilot import Strength
from .predicted import LASSO
from .question import Effect, Question

OWN = "as planned"
CORRELATIONS = (0.0, 0.5, 0.8)
EFFECTS = {"two-point": "equal effects", "gaussian": "Gaussian effects"}


class Row(NamedTuple):
    """One assumption changed, and the answer with it. An answer that does not exist is infinite."""

    change: str
    named: float
    within_sets: float  # NaN for a method that gives no sets
    source: str


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """A plan's question, and what its table of other answers takes from the plan.

    Attributes
    ----------
    guesses
        The numbers of signals that the user gave.
    answer
        The plan's own value of the unknown.
    efficiencies
        For naming a signal and for finding it within a set, what a simulation measured.
    """

    question: Question
    guesses: Sequence[int]
    answer: float
    strength: Strength | None
    efficiencies: tuple[float, float] | None

    @property
    def quantity(self) -> str:
        """What the table holds. An effect size is shown as an odds ratio."""
        return "odds_ratio" if self.question.unknown == "kappa2" else self.question.unknown

    def rows(self) -> list[Row]:
        """The plan itself, and then each change."""
        return [self._own_row()] + [self._row(change, question) for change, question in self._changes()]

    def _own_row(self) -> Row:
        question = self.question
        source = "simulation" if self.efficiencies else "theory"
        named = in_sets = self.answer
        if question.method.gives_sets and not question.columns.independent:
            rough_named, rough_in_sets, _ = self._values(question)
            if question.within_sets:
                named = rough_named
            else:
                in_sets = rough_in_sets
        return self._shown_row(OWN, question, named, in_sets, source)

    def _changes(self) -> Iterator[tuple[str, Question]]:
        question = self.question
        for signals in self._other_counts():
            yield plural(signals, "signal"), replace(question, signals=signals)
        for signal in SIGNALS:
            if signal != question.signal:
                yield EFFECTS[signal], replace(question, signal=signal)
        # The lasso's theory for correlated columns would take many seconds for each row.
        for neighbours in (0.0,) if question.method is LASSO else CORRELATIONS:
            columns = Columns(question.columns.features, neighbours)
            if columns.label != question.columns.label:
                yield columns.label, replace(question, columns=columns)
        if self.strength and question.unknown != "kappa2":
            ends = zip(
                ["low", "high"], self.strength.auc_interval, self.strength.kappa2_interval, strict=True
            )
            for end, auc, kappa2 in ends:
                yield f"AUC {auc:.2f}, the pilot's {end} end", replace(question, effect=Effect(kappa2))

    def _other_counts(self) -> list[int]:
        """The user's other guesses, or else a third and three times as many, where a plan can take them."""
        question = self.question
        counts = set(self.guesses)
        if len(counts) == 1:
            most = most_signals(question.method.most_signals, question.columns.features)
            counts = {max(round(question.signals / 3), 1), min(3 * question.signals, most)}
        if question.effect.odds_ratio:
            each = math.log(question.effect.odds_ratio) ** 2
            counts = {count for count in counts if WEAKEST <= count * each <= STRONGEST}
        return sorted(counts - {question.signals})

    def _row(self, change: str, question: Question) -> Row:
        named, in_sets, source = self._values(question)
        return self._shown_row(change, question, named, in_sets, source)

    def _values(self, question: Question) -> tuple[float, float, str]:
        """The unknown for naming a signal and for finding it within a set, and where they come from."""
        power_of = question.rough_power()
        if not isinstance(power_of, Approximation):
            value = question.value(power_of)
            return value, value, "theory"
        # What simulation measured belongs to the plan's columns, or to a method that has no theory.
        carries_over = question.columns is self.question.columns or not question.method.predicted_by
        naming, finding = self.efficiencies if self.efficiencies and carries_over else (1.0, 1.0)
        named = question.value(replace(power_of, within_sets=False, efficiency=naming))
        in_sets = question.value(replace(power_of, within_sets=True, efficiency=finding))
        if question.method.predicted_by:
            # The approximation knows nothing of a least number of discoveries, so the theory bounds it.
            independent = question.value(question.theory)
            worse = max if question.goal else min
            named = worse(named, independent)
            in_sets = worse(in_sets, independent)
        return named, in_sets, "approximation"

    def _shown_row(self, change: str, question: Question, named: float, in_sets: float, source: str) -> Row:
        if not question.method.gives_sets:
            in_sets = math.nan
        elif not self.question.within_sets or change != OWN:
            # A signal that is named is also in a set, whatever the errors of two approximations say.
            in_sets = min(in_sets, named) if question.goal else max(in_sets, named)
        return Row(change, self._shown(named, question), self._shown(in_sets, question), source)

    def _shown(self, value: float, question: Question) -> float:
        if not math.isfinite(value):
            return value
        if question.unknown == "n":
            return math.ceil(value - 1e-6)
        return odds_ratio_of(value, question.signals) if question.unknown == "kappa2" else value


def most_signals(method_limit: float, features: int) -> int:
    """The most signals that a plan takes. A method's own limit must leave room for its false leads."""
    return int(min(features - 1, 0.8 * method_limit, 10_000))
