"""Gives `select`, with its defaults, studies of the size that `sample_size` plans with its own."""

import logitfdr as lf
from logitfdr.planning.columns import Columns
from logitfdr.studies import Study

from .plans import KEYS, draw, plan_for
from .shared.scores import score


def replicate(rng, *, correlation, **setting):
    plan = plan_for("auto", **setting, correlation=correlation)
    root = Columns(plan.features, correlation).root
    X, y, coef = draw(rng, plan, setting["signal"], setting["prevalence"], setting["population"], root)
    scores = score(lf.select(X, y, plan.fdr, rng=rng).selected, coef)
    return {"n": plan.n, **{name: round(value, 3) for name, value in scores.items()}}


GRID = [
    (100, 3, 4, 0.5, None, "two-point", 0.1, 0.8, 0),
    (100, 3, 0.75, 0.2, None, "two-point", 0.1, 0.5, 0),
    (1000, 3, 2, 0.5, None, "two-point", 0.1, 0.7, 0),
    (100, 5, 3, 0.05, None, "two-point", 0.05, 0.6, 0),
    (500, 5, 4, 0.5, None, "gaussian", 0.1, 0.5, 0),
    (200, 8, 4, 0.1, None, "two-point", 0.1, 0.6, 0),
    (2000, 5, 3, 0.5, None, "two-point", 0.2, 0.7, 0),
    (100, 20, 6, 0.5, None, "two-point", 0.1, 0.3, 0),
    (200, 20, 4, 0.3, None, "gaussian", 0.1, 0.5, 0),
    (500, 25, 4, 0.5, None, "two-point", 0.1, 0.5, 0),
    (500, 25, 4, 0.2, None, "two-point", 0.1, 0.9, 0),
    (200, 50, 4, 0.5, None, "two-point", 0.1, 0.8, 0),
    (500, 100, 6, 0.3, None, "two-point", 0.1, 0.4, 0),
    (400, 200, 10, 0.5, None, "two-point", 0.1, 0.5, 0),
    (10, 9, 0.3, 0.5, None, "two-point", 0.1, 0.8, 0),
    (100, 5, 10, 0.02, None, "two-point", 0.1, 0.8, 0),
    (200, 20, 24, 0.5, None, "two-point", 0.1, 0.8, 0),
    (100, 5, 2, 0.5, 0.01, "two-point", 0.1, 0.8, 0),
    (200, 20, 4, 0.25, 0.05, "two-point", 0.1, 0.6, 0),
    (100, 5, 3, 0.5, None, "two-point", 0.1, 0.7, 0.8),
    (100, 10, 3, 0.3, None, "two-point", 0.1, 0.5, 0.5),
]
SETTINGS = [dict(zip((*KEYS, "correlation"), values, strict=True)) for values in GRID]


def replications(setting):
    return max(min(4000 // setting["signals"], 600), 20) // (2 if setting["features"] >= 1000 else 1)


STUDY = Study(replicate, SETTINGS, replications)
