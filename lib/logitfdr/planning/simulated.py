"""Plans beyond the theory: `select` is run on simulated studies, steered by the approximation."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import joblib
import numpy as np
from scipy.optimize import brentq
from threadpoolctl import threadpool_limits

from .. import logistic, methods
from ..checks import Floats, Mask, NoSolutionError
from ..fitting.ridge import ridge_logistic
from ..progress import progress_bar
from .approximation import Approximation, Signals, describe_signals
from .columns import Columns
from .goal import LEAST_CASES, Goal, Outline, OutOfReach, reach

MOST_ENTRIES = 2e7  # of one simulated table
_BATCH = 24  # studies
_LEAST_STUDIES = 2 * _BATCH
_MOST_STUDIES = 25 * _BATCH
_ENTRIES_IN_ALL = 3e8  # after which no study is added for precision alone: a few minutes' work
_MOST_BATCHES = 60
_POWER_ERROR = 0.012  # the standard error at which a power is known well enough: a quarter of 0.05
_SIZE_ERROR = 0.025  # the same for the logarithm of n, so that two seeds seldom differ by a tenth
_NEAR = 0.08  # in power: so near the goal, the approximation's slope is good enough to pool batches
_LONGEST_STEP = 2.5  # the factor by which one batch may change the efficiency


class Trial(NamedTuple):
    """One simulated study: its signals, and which of them were named, or found at least within a set."""

    signals: Signals
    named: Mask
    within_sets: Mask
    refused: bool = False  # the method had no result, as where an MLE does not exist


class Batch(NamedTuple):
    """Trials of one outline."""

    outline: Outline
    trials: list[Trial]


class Estimate(NamedTuple):
    """A mean power over some batches, its standard error, and the approximation that agrees with it."""

    power: float
    error: float
    curve: Approximation


@dataclass(frozen=True, eq=False)
class Simulator:
    """Draws studies and runs `select` on them. The trials do not depend on the number of processes."""

    columns: Columns
    method: str
    random: np.random.Generator
    jobs: int

    def __call__(self, outline: Outline, count: int) -> Iterator[Trial]:
        """So many trials."""
        study = joblib.delayed(_run_study)
        tasks = (study(outline, self.method, self.columns.root, rng) for rng in self.random.spawn(count))
        results = joblib.Parallel(self.jobs, return_as="generator")(tasks)
        for coef, score, named, within_sets, refused in results:
            yield Trial(describe_signals(self.columns, coef, score), named, within_sets, refused)


def _run_study(
    outline: Outline, method: str, root: Floats | None, rng: np.random.Generator
) -> tuple[Floats, Floats, Mask, Mask, bool]:
    from ..selection.select import select  # loads the compiler, which a plan from theory must not wait for

    named = np.zeros(outline.features, bool)
    within_sets = named.copy()
    refused = False
    with threadpool_limits(1):
        X, y, coef = outline.model.draw(outline.features, rng=rng, root=root)
        score = _standard_score(outline, X, y, coef, root, rng)
        try:
            if min(y.sum(), len(y) - y.sum()) >= LEAST_CASES:
                options = dict(methods.find(method).when_simulated)
                found = select(X, y, outline.fdr, method, rng=rng, **options)
                named = found.selected
                for discovery in found.discoveries:
                    within_sets[list(discovery.columns)] = True
        except NoSolutionError:
            refused = True
    is_signal = coef != 0
    unit = np.sqrt(outline.kappa2 / outline.model.sparsity)
    return coef / unit, score, named[is_signal], within_sets[is_signal], refused


def _standard_score(
    outline: Outline, X: Floats, y: Floats, coef: Floats, root: Floats | None, rng: np.random.Generator
) -> Floats:
    """The score at the true coefficients, made exactly N(0, Σ), so that its law is the approximation's.

    Given the labels and the log odds, every other direction of X is Gaussian. The direction of the log
    odds is not, so it is drawn afresh.
    """
    model = outline.model
    control_weight, case_weight = model.class_weights
    intercept = model.intercept + np.log(case_weight / control_weight)
    residuals = logistic.residuals(intercept + X @ coef, y)
    score = np.sqrt(outline.features) * (residuals @ X) / np.linalg.norm(residuals)
    covariance = coef if root is None else root @ (coef @ root)  # Σβ
    deviation = np.sqrt(coef @ covariance)
    return score + covariance / deviation * (rng.standard_normal() - coef @ score / deviation)


def calibrate(
    outline: Outline,
    goal: Goal | None,
    curve: Approximation,
    simulate: Callable[[Outline, int], Iterator[Trial]],
) -> tuple[Outline, Estimate, list[Batch]]:
    """The outline whose simulated power meets the goal, or with no goal the power of this one.

    After each batch, the approximation is made to agree with the batches near the goal. It then supplies
    the next outline to try. Also returns the batches on which the answer rests.
    """
    batches: list[Batch] = []
    if goal:
        outline, _ = _propose(outline, goal, curve)
    with progress_bar("Simulating", total=_LEAST_STUDIES, unit=" studies", delay=2, leave=False) as progress:
        for _ in range(_MOST_BATCHES):
            tried = outline
            trials = []
            for trial in simulate(tried, _BATCH):
                trials.append(trial)
                progress.update()
            if not goal and all(trial.refused for trial in trials):
                raise NoSolutionError(
                    f"The method has no result with {tried.n:,.0f} rows: its fits do not exist."
                )
            batches = [each for each in batches if not goal or abs(curve(each.outline) - goal.power) < _NEAR]
            batches.append(Batch(tried, trials))
            found = estimate(batches, curve)
            curve = found.curve
            studies = _BATCH * len(batches)
            to_come = _studies_needed(tried, goal, found, studies) - studies

            if goal:
                outline, is_reached = _propose(tried, goal, curve)
                is_hopeless = found.power + 3 * found.error < goal.power or to_come <= 0
                if not is_reached and outline == tried and is_hopeless:
                    raise OutOfReach(outline, min(found.power, curve(outline)), simulated=True)
                is_close = abs(found.power - goal.power) <= max(found.error, _POWER_ERROR / 2)
                is_least = outline == tried and outline.is_least(goal.unknown)
                if to_come <= 0 and not (is_reached and (is_close or is_least)):
                    batches = batches[len(batches) // 2 :]  # the older ones hold the search back
                    to_come = _BATCH
            if to_come <= 0:
                return outline, found, batches
            progress.total = progress.n + _BATCH * math.ceil(to_come / _BATCH)
    raise NoSolutionError(
        f"The simulated power had not settled after {_MOST_BATCHES * _BATCH:,} studies: it hardly changes "
        f"near {found.power:.2f}. Give n in place of the power, to see what a sample of that size finds."
    )


def _propose(outline: Outline, goal: Goal, curve: Approximation) -> tuple[Outline, bool]:
    """The outline that should meet the goal, and True; or else the best that can be simulated, and False."""
    try:
        outline = reach(outline, goal, curve)
        is_reached = True
    except OutOfReach as failure:
        outline = failure.best
        is_reached = False
    most_rows = MOST_ENTRIES // outline.features
    if outline.n > most_rows:
        return outline.at("n", most_rows), False
    return outline, is_reached


def _studies_needed(outline: Outline, goal: Goal | None, found: Estimate, studies: int) -> int:
    """How many studies in all would make the error small enough, as far as they can be afforded."""
    wanted_error = _POWER_ERROR
    if goal and goal.unknown == "n":
        slope = (found.curve(outline.at("n", 1.1 * outline.n)) - found.curve(outline)) / np.log(1.1)
        wanted_error = np.clip(_SIZE_ERROR * slope, _POWER_ERROR / 2, _POWER_ERROR)
    needed = studies * (found.error / wanted_error) ** 2
    affordable = min(_ENTRIES_IN_ALL / (outline.n * outline.features), _MOST_STUDIES)
    return int(max(min(needed, affordable), _LEAST_STUDIES))


def estimate(batches: list[Batch], curve: Approximation) -> Estimate:
    """The mean power of some batches, with the approximation's z-scores as control variates.

    A logistic regression predicts from its z-scores whether a signal is found. The predictions' mean is
    known from the approximation's many draws, so only their errors are left to chance.
    """
    predictors = []
    outcomes = []
    for outline, trials in batches:
        predictors.append(_predictors(curve, outline, Signals.joined([trial.signals for trial in trials])))
        outcomes += [trial.within_sets if curve.within_sets else trial.named for trial in trials]
    X = np.vstack(predictors)
    y = np.concatenate(outcomes).astype(float)
    weights = ridge_logistic(X, y, precision=1).coef  # exists even if every outcome is the same
    # The signals of one study share their luck, so the standard error is taken over studies.
    errors = logistic.residuals(X @ weights, y).reshape(len(outcomes), -1).mean(axis=1)
    outlines = [batch.outline for batch in batches]
    expected = [logistic.risk(_predictors(curve, each, curve.signals) @ weights).mean() for each in outlines]
    power = float(np.clip(np.mean(expected) + np.mean(errors), 0, 1))
    error = float(np.std(errors, ddof=1) / np.sqrt(len(errors)))
    return Estimate(power, error, _fitted(curve, outlines, power))


def _predictors(curve: Approximation, outline: Outline, signals: Signals) -> Floats:
    z_scores = curve.z_scores(outline, signals)
    margins = curve.margins(outline, z_scores)
    # Beyond these bounds a z-score has decided the matter, and would only gain leverage.
    return np.column_stack([np.ones(len(margins)), margins.clip(-4, 4), z_scores.clip(0, 6) - 3])


def _fitted(curve: Approximation, outlines: list[Outline], power: float) -> Approximation:
    """The approximation whose mean power at these outlines is the given one, or as near as one step goes."""

    def excess(log_efficiency: float) -> float:
        trial_curve = curve.with_efficiency(np.exp(log_efficiency))
        return float(np.mean([trial_curve(outline) for outline in outlines])) - power

    low = np.log(curve.efficiency / _LONGEST_STEP)
    high = np.log(curve.efficiency * _LONGEST_STEP)
    if excess(low) >= 0:
        best = low
    elif excess(high) <= 0:
        best = high
    else:
        best = brentq(excess, low, high, xtol=2e-3)
    return curve.with_efficiency(float(np.exp(best)))
