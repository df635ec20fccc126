"""Power on correlated columns, approximated from three z-scores of each signal. No model is fitted.

At the true coefficients the score Xᵀ(y − π) is Gaussian, with covariance proportional to Σ. So is a
signal's z-score in any model that holds all the signals. It only loses the share of the signal's variance
that the model's other columns explain.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from .. import logistic
from ..checks import Floats
from ..model import Model
from .columns import Columns
from .goal import Outline, PowerOf

_SEED = 0  # the same draws serve every call, so that power is a smooth and repeatable function
_MOST_STUDIES = 2000
_STEP = 1.3  # the ratio between sample sizes at which the theory is asked
_MOST_TELLING_POWER = 0.97  # one nearer to 1 says little of the threshold


class Signals(NamedTuple):
    """Signals of one or more studies, with a row for each.

    `share` and `noise` have a column for each of three models: the signals alone, the signals with this
    one's best stand-in, and all columns.
    """

    size: Floats  # the coefficient's, over the root mean square of its law
    inflation: Floats  # of its study's log odds variance, by correlation: βᵀΣβ/βᵀβ
    share: Floats  # of its variance that the model's other columns leave unexplained
    noise: Floats  # of its z-score: standard Gaussian, and positive when it helps

    @classmethod
    def joined(cls, parts: list[Signals]) -> Signals:
        """All the rows of several."""
        return cls._make(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


def describe_signals(columns: Columns, coef: Floats, score: Floats) -> Signals:
    """One study's signals, from its coefficients in units of their law, and a score that is N(0, Σ)."""
    places = np.flatnonzero(coef)
    effects = coef[places]
    if columns.independent:
        inflation = 1.0
        variances: Floats = np.ones((len(places), 3))
        errors = np.tile(score[places, None], 3)
    else:
        among_signals = columns.correlation[np.ix_(places, places)]
        inflation = float(effects @ among_signals @ effects / (effects @ effects))
        variances, errors = _estimation_errors(columns, places, score)
    return Signals(
        size=np.abs(effects),
        inflation=np.full(len(places), inflation),
        share=1 / variances,
        noise=np.sign(effects)[:, None] * errors / np.sqrt(variances),
    )


def _estimation_errors(columns: Columns, places: np.ndarray, score: Floats) -> tuple[Floats, Floats]:
    """The variance and the error of each signal's least squares coefficient, in each of the three models."""
    with_signals = columns.correlation[places]
    signals_precision = np.linalg.inv(with_signals[:, places])
    variance = np.diag(signals_precision)
    error = signals_precision @ score[places]

    # Adding one column changes both, by the formula for a partitioned inverse.
    slopes = signals_precision @ with_signals
    unexplained = 1 - np.einsum("ij,ij->j", slopes, with_signals)
    unexplained[places] = np.inf
    added_variance = slopes**2 / unexplained
    stand_in = added_variance.argmax(axis=1)
    stand_in_coef = (score - score[places] @ slopes)[stand_in] / unexplained[stand_in]
    own = np.arange(len(places))
    variance_beside = variance + added_variance[own, stand_in]
    error_beside = error - slopes[own, stand_in] * stand_in_coef

    variances = np.column_stack([variance, variance_beside, columns.precision[places, places]])
    errors = np.column_stack([error, error_beside, columns.precision[places] @ score])
    return variances, errors


def draw_signals(columns: Columns, outline: Outline, count: int) -> Signals:
    """About `count` signals of studies with these columns, each also with its noise reversed."""
    signals = max(round(outline.signals * columns.features / outline.features), 1)
    sparsity = signals / columns.features
    unit_law = Model(1, sparsity, sparsity, outline.signal)  # its signals have mean square 1
    studies = int(np.clip(count // signals, 4, _MOST_STUDIES))
    random = np.random.default_rng(_SEED)
    scores = random.standard_normal((studies, columns.features))
    if columns.root is not None:
        scores = scores @ columns.root.T
    parts = [describe_signals(columns, unit_law.draw_coef(columns.features, random), s) for s in scores]
    drawn = Signals.joined(parts)
    return Signals.joined([drawn, drawn._replace(noise=-drawn.noise)])


def information_per_row(model: Model, inflation: Floats) -> Floats:
    """The mean variance of a label in the sample, where the log odds have variance κ² times `inflation`."""
    log_odds, mass = model.log_odds_rule()
    control_weight, case_weight = model.class_weights
    nodes = np.geomspace(inflation.min(), inflation.max(), 9)
    risk = logistic.risk(model.intercept + np.outer(np.sqrt(nodes), log_odds))
    cases = case_weight * risk
    controls = control_weight * (1 - risk)
    information = (cases * controls / (cases + controls)) @ mass / ((cases + controls) @ mass)
    return np.interp(np.log(inflation), np.log(nodes), information)


def typical_z(outline: Outline, inflation: Floats) -> Floats:
    """The mean z-score of a signal of root mean square size, of whose variance nothing is explained."""
    information = outline.n * information_per_row(outline.model, inflation)
    return np.sqrt(information * outline.kappa2 / outline.signals)


@dataclass(frozen=True, eq=False)
class Approximation:
    """A method's approximate power on correlated columns.

    Attributes
    ----------
    signals
        Draws from the law of the signals.
    theory
        The method's power on independent columns, which fixes the z-score that a discovery takes.
    gives_sets, within_sets
        Whether the method reports sets, and whether a signal in a set counts as found.
    efficiency
        How many of the approximation's rows one real row is worth. Simulation measures it.
    """

    signals: Signals
    theory: PowerOf
    gives_sets: bool
    within_sets: bool = False
    efficiency: float = 1.0

    def __call__(self, outline: Outline) -> float:
        """The expected share of the signals that is found."""
        z_scores = self.z_scores(outline, self.signals)
        return float(np.mean(self.margins(outline, z_scores) > 0))

    def with_efficiency(self, efficiency: float) -> Approximation:
        """The same approximation, with rows of another worth."""
        return replace(self, efficiency=efficiency)

    def z_scores(self, outline: Outline, signals: Signals) -> Floats:
        """Each signal's z-score in the three models."""
        means = typical_z(outline, signals.inflation) * signals.size * np.sqrt(self.efficiency)
        return means[:, None] * np.sqrt(signals.share) + signals.noise

    def margins(self, outline: Outline, z_scores: Floats) -> Floats:
        """By how much each signal passes the hardest test that it faces."""
        among_signals, beside_stand_in, among_all = z_scores.T
        threshold = self.threshold(outline)
        if not self.gives_sets:
            return among_all - threshold
        if self.within_sets:
            return among_signals - threshold
        # A signal that has been found is named if it also beats what could stand in for it.
        naming = np.minimum(beside_stand_in, among_all) - ndtri(1 - outline.fdr)
        return np.minimum(among_signals - threshold, naming)

    def threshold(self, outline: Outline) -> float:
        """The z-score that, on independent columns, is passed as often as the theory says."""
        # It is interpolated between fixed sample sizes, to spare calls to the theory.
        step = math.log(outline.n * self.efficiency, _STEP)
        nodes = sorted({math.floor(step), math.ceil(step)})
        return float(np.interp(step, nodes, [self._threshold_at(outline, node) for node in nodes]))

    def _threshold_at(self, outline: Outline, node: int) -> float:
        """The threshold with `_STEP`^node rows, or with the most rows at which it can be read."""
        fewest_rows, _ = outline.limits("n")
        study = outline.at("n", _STEP**node)
        while self.theory(study) > _MOST_TELLING_POWER and study.n > fewest_rows:
            node -= 1
            study = outline.at("n", _STEP**node)
        z_scores = typical_z(study, np.ones(1)) * self.signals.size + self.signals.noise[:, 0]
        return float(np.quantile(z_scores, 1 - self.theory(study)))
