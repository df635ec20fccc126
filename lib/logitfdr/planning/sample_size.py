"""Plans a study: given all but one of sample size, level, power and effect size, finds the other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import NoSolutionError
from ..effect_sizes import auc_of, odds_ratio_of
from ..methods import Method
from ..model import Signal
from ..seeds import Seed, generator
from ..words import plural
from .advice import advice
from .columns import MOST_CORRELATED, Columns
from .goal import LEVELS, Goal, Outline, OutOfReach, PowerOf
from .pilot import Strength, read_pilot
from .plan import Plan
from .predicted import LASSO, find_method, is_beyond_theory
from .question import Effect, Question, Sampling
from .sensitivity import Sensitivity, most_signals
from .simulated import MOST_ENTRIES, Simulator, calibrate, estimate

MOST_FEATURES = 1e7
_DRAWS = 10_000  # signals for the approximation that steers a simulation: an error of about 0.003


class Answer(NamedTuple):
    """An outline, and the functions that give its power to name a signal and to find it within a set."""

    outline: Outline
    naming: PowerOf
    finding: PowerOf
    error: float | None = None
    efficiencies: tuple[float, float] | None = None


def sample_size(
    features: int,
    signals: int | Sequence[int],
    *,
    kappa2: float | None = None,
    odds_ratio: float | None = None,
    auc: float | None = None,
    fdr: float | None = None,
    power: float | None = None,
    n: int | None = None,
    signal: str | Signal = "two-point",
    prevalence: float | None = None,
    controls_per_case: float | None = None,
    population_prevalence: float | None = None,
    method: str = "auto",
    correlation: float | None = None,
    pilot: ArrayLike | None = None,
    pilot_outcome: ArrayLike | None = None,
    within_sets: bool = False,
    rng: Seed = 0,
    jobs: int = -1,
) -> Plan:
    """Given all but one of the sample size, the level, the power and the effect size, find the other.

    Parameters
    ----------
    features : int
        The number of candidate predictors.
    signals : int or sequence of int
        How many of them matter. With several guesses, the plan is for the least favourable, and
        `plan.sensitivity()` has the answer for each.
    kappa2, odds_ratio, auc : float, optional
        The effect size, in one of three ways: the variance of the true log odds, each signal's odds ratio
        per standard deviation, or the true model's AUC.
    fdr : float, optional
        The level. If another quantity is missing too, it is 0.1.
    power : float, optional
        The expected share of the signals that is found.
    n : int, optional
        The sample size.
    signal : {"two-point", "gaussian"} or Signal
        Equal effects by default. Unequal ones can need several times the sample.
    prevalence : float, optional
        The share of cases in a cohort, one half by default.
    controls_per_case : float, optional
        Makes it an unmatched case-control study. Matched designs are not covered.
    population_prevalence : float, optional
        The share of cases in that study's population. Without it, the plan holds for the less favourable of
        a rare outcome (1%) and one as common as in the sample.
    method : str
        A method of `select`, by default its own default; or "lasso" for the paper's calculation. Theory
        covers these two, "knockoff" and "knockoff-lsm". The others are simulated.
    correlation, pilot : optional
        ρ, for a correlation of ρ^|i−j| between columns i and j; or rows of X from an earlier study.
    pilot_outcome : array, optional
        The pilot's labels. They suggest an effect size, which is used if the plan would otherwise lack one.
    within_sets : bool
        Count a signal as found when it is in a discovered set, and not only when it is named.
    rng : int or Generator
        Seeds the simulation, if there is one.
    jobs : int
        The processes that simulate, by default one for each core. The plan does not depend on it.

    Notes
    -----
    A plan is simulated if the columns are correlated, the method has no theory, a class has fewer than 30
    rows, or the AUC is above 0.98. The book's chapter on planning compares plans with real studies.

    Raises
    ------
    NoSolutionError
        If the goal cannot be met. The message says what could be.

    Examples
    --------
    >>> plan = sample_size(features=500, signals=25, kappa2=4, fdr=0.1, power=0.5, method="knockoff")
    >>> round(plan.n, -2), round(plan.power, 2)
    (600, 0.5)
    """
    features = checks.count("features", features, 2, MOST_FEATURES)
    record = find_method(method)
    guesses = _guesses(signals, features, record)
    sampling = Sampling.checked(prevalence, controls_per_case, population_prevalence)
    if correlation is not None and pilot is not None:
        raise ValueError("Give a correlation or a pilot, not both.")
    if pilot_outcome is not None and pilot is None:
        raise ValueError("pilot_outcome holds the labels of a pilot: give the pilot too.")

    columns = Columns(features, checks.number("correlation", correlation or 0, -1, 1))
    strength = None
    if pilot is not None:
        shape = sampling.shape(signal, sampling.populations[-1])
        columns, strength = read_pilot(features, pilot, pilot_outcome, shape)
    effect = Effect(kappa2, odds_ratio, auc)
    if strength and not effect.is_given and (n is None or power is None):
        effect = Effect(kappa2=strength.kappa2)

    unknown = _unknown({"n": n, "power": power, "kappa2": effect.is_given or None, "fdr": fdr})
    question = Question(
        method=record,
        columns=columns,
        signals=guesses[0],
        signal=signal,
        effect=effect,
        sampling=sampling,
        n=n,
        fdr=0.1 if fdr is None else checks.number("fdr", fdr, LEVELS[0], LEVELS[1], "[]"),
        goal=None if power is None else Goal(unknown, checks.number("power", power, 0, 1)),
        within_sets=checks.flag("within_sets", within_sets),
    )
    if len(guesses) > 1:
        question = max((replace(question, signals=count) for count in guesses), key=_difficulty)
    simulator = Simulator(columns, record.name, generator(rng, "plan"), _jobs(jobs))
    try:
        answer = _answer(question, simulator)
    except OutOfReach as failure:
        raise _refusal(advice(failure, question), question, guesses) from None
    except NoSolutionError as failure:
        raise _refusal(str(failure), question, guesses) from None
    return _plan(question, answer, method, guesses, strength)


def _refusal(reason: str, question: Question, guesses: list[int]) -> NoSolutionError:
    """The error for a plan that cannot be made. Of several guesses, it names the one that failed."""
    if len(guesses) > 1:
        reason = f"There is no plan for the guess of {plural(question.signals, 'signal')}. {reason}"
    return NoSolutionError(reason)


def _guesses(signals: Any, features: int, method: Method) -> list[int]:
    given = [signals] if np.ndim(signals) == 0 else list(signals)
    checks.count("The number of guesses at the signals", len(given), most=10)
    counts = sorted({checks.count("signals", count, 1, most_signals(np.inf, features)) for count in given})
    most = most_signals(method.most_signals, features)
    if counts[-1] > most:
        raise ValueError(
            f"The method {method.name} is for sparse models, and plans for it have at most {most} signals. "
            'For more, use the method "knockoff".'
        )
    return counts


def _jobs(jobs: int) -> int:
    return jobs if jobs == -1 else checks.count("jobs", jobs)


def _unknown(given: dict[str, float | None]) -> str:
    missing = [name for name, value in given.items() if value is None]
    if len(missing) > 1 and "fdr" in missing:
        missing.remove("fdr")
    if len(missing) != 1:
        names = " and ".join(missing).replace("kappa2", "the effect size")
        found = f"{names} are missing" if missing else "all four are given"
        raise ValueError(
            f"Give all but one of n, power, fdr and the effect size (kappa2, odds_ratio or auc): {found}."
        )
    return missing[0]


def _difficulty(question: Question) -> float:
    """Larger for a question that needs more samples, a looser level or larger effects, or has less power."""
    value = question.value(question.rough_power())
    if question.unknown == "kappa2":
        return value / question.signals
    return value if question.goal else -value


def _answer(question: Question, simulator: Simulator) -> Answer:
    """By the theory where it is reliable, and otherwise by a simulation that starts from it."""
    try:
        outline = question.answer(question.theory)
    except OutOfReach as failure:
        if not (is_beyond_theory(failure.best) and _can_simulate(question, failure.best)):
            raise
        outline = failure.best  # the theory may be wrong there, and so may its refusal
    if question.has_theory and not (is_beyond_theory(outline) and _can_simulate(question, outline)):
        return Answer(outline, question.theory, question.theory)

    _check_size(question, outline)
    curve = question.approximation(_DRAWS, exact_columns=True)
    outline, found, batches = calibrate(outline, question.goal, curve, simulator)
    other = estimate(batches, replace(found.curve, within_sets=not question.within_sets)).curve
    naming, finding = (other, found.curve) if question.within_sets else (found.curve, other)
    return Answer(outline, naming, finding, found.error, (naming.efficiency, finding.efficiency))


def _can_simulate(question: Question, outline: Outline) -> bool:
    method = question.method
    fits_in_memory = outline.n * outline.features <= MOST_ENTRIES
    return method is not LASSO and fits_in_memory and outline.features <= method.most_features


def _check_size(question: Question, outline: Outline) -> None:
    """Refuse a plan that must be simulated, and cannot be."""
    method = question.method
    most = method.most_features
    if not question.columns.independent:
        most = min(most, MOST_CORRELATED)
    name = f"features, in a simulated plan for the method {method.name},"
    checks.count(name, outline.features, method.least_features, most)
    if outline.n * outline.features > MOST_ENTRIES:
        raise NoSolutionError(
            f"This study has about {outline.n:,.0f} rows, but with {outline.features:,} features a plan is "
            f"simulated only up to {MOST_ENTRIES / outline.features:,.0f}."
        )


def _plan(
    question: Question, answer: Answer, method: str, guesses: list[int], strength: Strength | None
) -> Plan:
    sampling = question.sampling
    rows = answer.outline.n
    cases, controls = sampling.counts(rows) if question.n is None else sampling.split(int(rows))
    outline = answer.outline.at("n", cases + controls)
    power_of = answer.finding if question.within_sets else answer.naming
    power = power_of(outline)
    power_named = answer.naming(outline)

    varied = question.goal.unknown if question.goal else "n"
    low, high = outline.limits(varied)
    values = np.clip(getattr(outline, varied) * np.geomspace(1 / 4, 4, 13), low, high)
    values = np.unique(values.round(0 if varied == "n" else 6))
    value = getattr(outline, varied) if question.goal else power
    return Plan(
        n=cases + controls,
        cases=cases,
        controls=controls,
        power=power,
        fdr=outline.fdr,
        features=outline.features,
        signals=outline.signals,
        kappa2=outline.kappa2,
        odds_ratio=question.effect.odds_ratio or odds_ratio_of(outline.kappa2, outline.signals),
        auc=auc_of(outline.model),
        method=method,
        error=answer.error,
        power_named=power_named,
        power_within_sets=max(answer.finding(outline), power_named),
        strength=strength,
        assumptions=_assumptions(question, answer),
        varied=varied,
        values=values,
        powers=np.array([power_of(outline.at(varied, each)) for each in values.tolist()]),
        question=question,
        _sensitivity=Sensitivity(question, guesses, value, strength, answer.efficiencies),
    )


def _assumptions(question: Question, answer: Answer) -> str:
    laws = {"two-point": "equal effects", "gaussian": "Gaussian effects with that root mean square"}
    effects = laws.get(str(question.signal), "effects of the given shape with that root mean square")
    text = f"{effects}, {question.columns.description}, and {question.sampling.description}"
    if question.goal and answer.outline.is_least(question.unknown):
        text += f". Plans consider no smaller {question.unknown}, though one may be enough"
    if answer.error is None and is_beyond_theory(answer.outline):
        text += (
            ". With so small a class or so high an AUC the theory can be out by more than 0.05, and this "
            "study cannot be simulated"
        )
    return text
