"""Plans a study: given all but one of sample size, level, power and effect size, finds the other."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import NoSolutionError
from ..effect_sizes import auc_of, kappa2_of, odds_ratio_of
from ..model import Model, Signal
from ..seeds import Seed, generator
from .finite import PREDICTED
from .goal import LEAST_CASES, RARE, Outline, OutOfReach, reach
from .plan import Plan

MOST_FEATURES, MOST_SIGNALS = 1e7, 1e4
MOST_SPARSE_SIGNALS = 400  # the default method holds at most 500 columns in its model
# These select at least 1/fdr variables, or none.
_THRESHOLDED = ("knockoff", "knockoff-lsm", "knockoff-derandomized", "ds", "ds-fast", "gm")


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

    Notes
    -----
    The book's chapter on planning compares plans with simulation. The theory can be out by more than 0.05
    where the classes are nearly separable (an AUC above 0.98), or one has fewer than about 30 rows.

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
    effect = kappa2, odds_ratio, auc
    size = next((value for value in effect if value is not None), None)
    unknown = _unknown({"n": n, "power": power, "kappa2": size, "fdr": fdr})
    goal = None if power is None else (unknown, checks.number("power", power, 0, 1))
    level = 0.1 if fdr is None else checks.number("fdr", fdr, 0.001, 0.9, "[]")
    if correlation is not None and pilot is not None:
        raise ValueError("Give a correlation or a pilot, not both.")
    correlated = bool(checks.number("correlation", correlation or 0, -1, 1)) or pilot is not None
    predict = _predictor(method, signals, correlated)

    @cache
    def theory(each: Outline) -> float:
        return predict(each.model, features, each.fdr)

    def answer(population: float | None) -> Outline:
        """The theory's answer for one population. What is unknown starts from a rough guess."""
        shape = Model(1, 1, 1, signal, share, population)
        strength = kappa2_of(shape, signals, *effect) or 4.0
        guess = 3 * signals * (1 + 4 / strength) / (share * (1 - share))
        outline = Outline(features, signals, guess, strength, level, shape.signal, share, population)
        if n is not None:
            least = math.ceil(outline.limits("n")[0] - 1e-9)
            outline = outline.at(
                "n", checks.count(f"n, for {LEAST_CASES} rows of each class,", n, least, 1e9)
            )
        return reach(outline, *goal, theory) if goal else outline

    efficiency, error = 1.0, None
    try:
        outline = max(
            map(answer, populations), key=lambda each: getattr(each, unknown) if goal else -theory(each)
        )
        if correlated or method not in PREDICTED:
            outline, power, error, efficiency = _simulated(
                outline, goal, theory, method, correlation, pilot, rng
            )
    except OutOfReach as failure:
        raise NoSolutionError(_advice(failure, unknown, method, power)) from None

    varied = "n" if unknown == "power" else unknown
    at_limit = goal is not None and math.isclose(getattr(outline, varied), outline.limits(varied)[0])
    cases, controls = _counts(outline.n, share, controls_per_case if n is None else None)
    outline = outline.at("n", cases + controls)
    values = np.clip(getattr(outline, varied) * 2 ** np.linspace(-2, 2, 13), *outline.limits(varied))
    values = np.unique(values.round(0 if varied == "n" else 6))
    points = (outline.at(varied, value) for value in values.tolist())
    assumptions = _assumptions(outline, populations, correlation, pilot is not None)
    return Plan(
        n=cases + controls,
        cases=cases,
        controls=controls,
        power=theory(outline) if error is None or power is None else power,
        fdr=outline.fdr,
        features=features,
        signals=signals,
        kappa2=outline.kappa2,
        odds_ratio=odds_ratio or odds_ratio_of(outline.kappa2, signals),
        auc=auc_of(outline.model),
        method=method,
        error=error,
        assumptions=assumptions
        + at_limit * f". Plans consider no smaller {varied}, though one may be enough",
        varied=varied,
        values=values,
        powers=np.array([theory(each.at("n", each.n * efficiency)) for each in points]),
    )


def _predictor(method: str, signals: int, correlated: bool) -> Callable[[Model, int, float], float]:
    """The method's theory or, for a simulation to start from, that of the method most like it."""
    if method == "lasso" and correlated:
        raise ValueError(
            "The lasso's plan is a limit for independent columns. With correlated ones, use another method."
        )
    if method in ("auto", "posterior") and signals > MOST_SPARSE_SIGNALS:
        raise ValueError(
            f"The default method is for sparse models, and plans for it have at most {MOST_SPARSE_SIGNALS} "
            'signals. For more, use the method "knockoff".'
        )
    return PREDICTED.get(method) or PREDICTED["knockoff" if method in _THRESHOLDED else "auto"]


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
        share = 0.5 if prevalence is None else checks.number("prevalence", prevalence, 0.001, 0.999, "[]")
        return share, [None]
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
    from ..methods import METHODS
    from .simulated import calibrate, correlation_root, simulate

    checks.choice("method", method, ["auto", *METHODS, "lasso"])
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
    remedies = ["aim for less power"] if failure.power >= 0.05 else []
    remedies += ["leave out n to find the sample that it takes"] if unknown != "n" else []
    reason = ""
    if method in _THRESHOLDED and best.signals * best.fdr < 1:
        least = math.ceil(1 / best.fdr)
        reason = f" The method {method} selects nothing or at least {least} variables: more than the signals."
        remedies = ["use the default method"]
        remedies += (
            [f"a level of {math.ceil(100 / best.signals) / 100:g} or more"] if best.signals > 1 else []
        )
    remedy = f" You could {', or '.join(remedies)}." if remedies else ""
    return f"A power of {goal:g} cannot be reached {what} {failure.power:.2f}.{reason}{remedy}"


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
