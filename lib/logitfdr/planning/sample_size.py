"""Plans a study: given all but one of sample size, level, power and effect size, finds the other."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import NoSolutionError
from ..model import Model, Signal
from ..seeds import Seed, generator
from .effects import auc_of, kappa2_of, odds_ratio_of
from .finite import PREDICTED
from .goal import LEAST_ROWS, RARE, Outline, OutOfReach, reach
from .plan import Plan

MOST_FEATURES, MOST_SIGNALS = 1e7, 1e4


def sample_size(
    features: int,
    signals: int,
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
    rng: Seed = 0,
) -> Plan:
    """Given all but one of the sample size, the level, the power and the effect size, find the other.

    Parameters
    ----------
    features, signals : int
        The number of candidate predictors, and of those that matter.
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
    rng : int or Generator
        Seeds the simulation that correlated columns, and methods with no theory, need.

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
    signals = checks.count("signals", signals, 1, min(features - 1, MOST_SIGNALS))
    share, populations = _classes(prevalence, controls_per_case, population_prevalence)
    shape = Model(1, 1, 1, signal, share, populations[0])
    kappa2 = kappa2_of(shape, signals, kappa2, odds_ratio, auc)
    unknown = _unknown({"n": n, "power": power, "kappa2": kappa2, "fdr": fdr})
    if correlation is not None and pilot is not None:
        raise ValueError("Give a correlation or a pilot, not both.")
    checks.number("correlation", correlation or 0, -1, 1)

    # What is unknown gets a value to search from.
    strength = kappa2 or 4.0
    guess = 3 * signals * (1 + 4 / strength) / (share * (1 - share))
    rows = guess if n is None else checks.count("n", n, max(LEAST_ROWS, math.ceil(features / 1000)), 1e9)
    level = 0.1 if fdr is None else checks.number("fdr", fdr, 0, 0.9, "(]")
    outline = Outline(features, signals, rows, strength, level, shape.signal, share, populations[0])
    goal = None if power is None else (unknown, checks.number("power", power, 0, 1))
    predict = PREDICTED.get(method, PREDICTED["auto"])  # a simulation starts from it

    @cache
    def theory(each: Outline) -> float:
        return predict(each.model, features, each.fdr)

    efficiency, error = 1.0, None
    try:
        # Of several populations, the least favourable one is the one that has less power at this answer.
        outline = reach(outline, *goal, theory) if goal else outline
        worst = min((replace(outline, population_prevalence=each) for each in populations), key=theory)
        outline = reach(worst, *goal, theory) if goal and worst != outline else worst
        if method not in PREDICTED or correlation or pilot is not None:
            outline, power, error, efficiency = _simulated(
                outline, goal, theory, method, correlation, pilot, rng
            )
    except OutOfReach as failure:
        raise NoSolutionError(_advice(failure, unknown, method, power)) from None

    cases, controls = _counts(outline.n, share, controls_per_case if n is None else None)
    outline = outline.at("n", cases + controls)
    varied = "n" if unknown == "power" else unknown
    values = np.unique(
        np.clip(getattr(outline, varied) * 2 ** np.linspace(-2, 2, 13), *outline.limits(varied))
    )
    values = values.round() if varied == "n" else values
    points = (outline.at(varied, value) for value in values.tolist())
    return Plan(
        cases + controls,
        cases,
        controls,
        theory(outline) if error is None or power is None else power,
        outline.fdr,
        features,
        signals,
        outline.kappa2,
        odds_ratio_of(outline.kappa2, signals),
        auc_of(replace(shape, kappa2=outline.kappa2)),
        method,
        error,
        _assumptions(outline, populations, correlation, pilot is not None),
        varied,
        values,
        np.array([theory(each.at("n", each.n * efficiency)) for each in points]),
    )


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


def _classes(
    prevalence: float | None, ratio: float | None, population: float | None
) -> tuple[float, list[float | None]]:
    """The share of cases in the sample, and the populations that it may come from."""
    if ratio is None:
        if population is not None:
            raise ValueError(
                "population_prevalence belongs to a case-control study: give controls_per_case too."
            )
        return 0.5 if prevalence is None else checks.number("prevalence", prevalence, 0.001, 0.999, "[]"), [
            None
        ]
    if prevalence is not None:
        raise ValueError(
            "Give prevalence for a cohort or controls_per_case for a case-control study, not both."
        )
    share = 1 / (1 + checks.number("controls_per_case", ratio, 0.01, 100, "[]"))
    return share, [min(RARE, share), share] if population is None else [population]


def _counts(rows: float, share: float, controls_per_case: float | None) -> tuple[int, int]:
    """Whole numbers of cases and controls, which keep a case-control study's ratio."""
    if controls_per_case:
        cases = math.ceil(rows * share)
        return cases, math.ceil(cases * controls_per_case - 1e-9)
    total = math.ceil(rows - 1e-6)
    return round(total * share), total - round(total * share)


def _simulated(
    outline: Outline,
    goal: tuple[str, float] | None,
    theory: Callable[[Outline], float],
    method: str,
    correlation: float | None,
    pilot: ArrayLike | None,
    rng: Seed,
) -> tuple[Outline, float, float, float]:
    from ..selection.select import METHODS  # loads the compiler, which a plan from theory must not wait for
    from .simulated import calibrate, correlation_root, simulate

    checks.choice("method", method, ["auto", *METHODS])
    root = correlation_root(outline.features, correlation, pilot)
    return calibrate(
        outline, goal, theory, partial(simulate, method=method, root=root, rng=generator(rng, "plan"))
    )


def _advice(failure: OutOfReach, unknown: str, method: str, goal: float | None) -> str:
    best = failure.best
    what = {
        "n": f"with any sample size: even {best.n:,.0f} samples give",
        "kappa2": f"with {best.n:,.0f} samples, however large the effects: the most is",
        "fdr": f"at any level: even {best.fdr:.2g} gives",
    }[unknown]
    if failure.simulated:
        what = f"in simulation: {best.n:,.0f} samples, kappa2 {best.kappa2:.3g} and level {best.fdr:.2g} give"
    remedy = "Aim for less power" + (
        "." if unknown == "n" else ", or leave out n to find the sample that it takes."
    )
    if method.startswith("knockoff") and best.signals * best.fdr < 1:
        remedy = (
            f"Knockoffs select nothing or at least {math.ceil(1 / best.fdr)} variables, and there are only "
            f"{best.signals} signals. Use the default method, or a level of {1 / best.signals:.2g} or more."
        )
    return f"A power of {goal:g} cannot be reached {what} {failure.power:.2f}. {remedy}"


def _assumptions(
    outline: Outline, populations: list[float | None], correlation: float | None, pilot: bool
) -> str:
    effects = {"two-point": "equal effects", "gaussian": "Gaussian effects with that root mean square"}
    columns = "independent Gaussian predictors"
    if pilot:
        columns = "Gaussian predictors with the pilot data's correlations"
    elif correlation:
        columns = f"Gaussian predictors with a correlation of {correlation:g} between neighbours"
    design = f"a cohort with {outline.prevalence:.1%} cases".replace(".0%", "%")
    if populations[0] is not None:
        source = (
            "a rare or a common outcome"
            if populations[1:]
            else f"an outcome of prevalence {populations[0]:g}"
        )
        design = f"an unmatched case-control sample of {source} (matched designs are not covered)"
    shape = effects.get(str(outline.signal), "effects of the given shape with that root mean square")
    return f"{shape}, {columns}, and {design}"
