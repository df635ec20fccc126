"""Runs the knockoff filter at the sample size that `sample_size` plans for it."""

from functools import cache

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import score

planned = cache(lf.sample_size)


def draw(rng, plan, signal, prevalence, population, root=None):
    """A study as planned. With a population's prevalence, its rows are sampled by outcome."""
    model = lf.Model(
        delta=plan.n / plan.features,
        sparsity=plan.signals / plan.features,
        kappa2=plan.kappa2,
        signal=signal,
        prevalence=prevalence,
        population_prevalence=population,
    )
    return model.draw(plan.features, rng=rng, root=root)


def classes(prevalence, population):
    """The options of a cohort or, with a population's prevalence, of a case-control study."""
    if population is None:
        return {"prevalence": prevalence}
    return {"controls_per_case": 1 / prevalence - 1, "population_prevalence": population}


def replicate(rng, *, prevalence, population, **study):
    plan = planned(method="knockoff", **study, **classes(prevalence, population))
    X, y, coef = draw(rng, plan, study["signal"], prevalence, population)
    if plan.features <= 500:
        selected = lf.select(X, y, plan.fdr, "knockoff", rng=rng).selected
    else:  # the same filter, told that the columns are independent: estimating that takes most of the time
        W = lf.lcd(X, lf.independent_knockoffs(X, rng), y)
        selected = lf.threshold(W, plan.fdr) <= W
    return {"n": plan.n, **{name: round(value, 3) for name, value in score(selected, coef).items()}}


KEYS = ("features", "signals", "kappa2", "prevalence", "population", "signal", "fdr", "power")
GRID = [
    (100, 10, 4, 0.5, None, "two-point", 0.1, 0.5),
    (100, 10, 4, 0.2, None, "two-point", 0.1, 0.8),
    (100, 10, 2, 0.05, None, "two-point", 0.2, 0.6),
    (100, 20, 6, 0.5, None, "two-point", 0.1, 0.3),
    (100, 50, 4, 0.3, None, "two-point", 0.1, 0.8),
    (200, 10, 6, 0.3, None, "two-point", 0.1, 0.7),
    (200, 20, 4, 0.1, None, "two-point", 0.1, 0.5),
    (200, 20, 4, 0.5, None, "gaussian", 0.1, 0.5),
    (200, 50, 8, 0.05, None, "two-point", 0.1, 0.6),
    (200, 100, 8, 0.5, None, "two-point", 0.05, 0.5),
    (500, 25, 4, 0.5, None, "two-point", 0.1, 0.5),
    (500, 25, 4, 0.2, None, "two-point", 0.1, 0.9),
    (500, 50, 4, 0.5, None, "gaussian", 0.2, 0.4),
    (500, 200, 10, 0.5, None, "two-point", 0.1, 0.5),
    (1000, 10, 6, 0.5, None, "two-point", 0.2, 0.7),
    (1000, 50, 8, 0.1, None, "two-point", 0.1, 0.7),
    (1000, 100, 6, 0.3, None, "two-point", 0.1, 0.4),
    (2000, 20, 8, 0.5, None, "two-point", 0.1, 0.8),
    (2000, 50, 8, 0.2, None, "two-point", 0.2, 0.6),
    (2000, 200, 12, 0.5, None, "two-point", 0.1, 0.5),
    (200, 20, 4, 0.5, 0.01, "two-point", 0.1, 0.7),
    (200, 20, 2, 0.2, 0.05, "two-point", 0.1, 0.5),
    (500, 50, 4, 0.25, 0.01, "two-point", 0.1, 0.8),
]


def replications(setting):
    """More where signals are few, since those studies find nearly all of them or none."""
    count = {10: 800, 20: 500, 25: 300, 50: 100, 100: 60, 200: 20}[setting["signals"]]
    is_slow = setting["features"] > 500 and setting["signals"] < 100
    return count // 3 if is_slow else count


STUDY = Study(replicate, [dict(zip(KEYS, values, strict=True)) for values in GRID], replications)
