"""Each fit and method at a usual size, with ten times the rows, and with ten times the columns."""

from functools import partial

from _harness import measure, planted, row

import logitfdr as lf
from logitfdr.methods import DEFAULT, METHODS

USUAL = (1000, 100)
TALL = (10_000, 100)
WIDE = (1000, 1000)


def select(method):
    return partial(lf.select, method=method, rng=0)


NEED_AN_MLE = {"mle": lf.mle} | {name: select(name) for name, method in METHODS.items() if method.needs_mle}
ANY_SHAPE = {function.__name__: function for function in (lf.lasso_path, lf.tune_lasso, lf.debiased_lasso)}
ANY_SHAPE |= {name: select(name) for name, method in METHODS.items() if not method.needs_mle}
ANY_SHAPE |= {f"{DEFAULT.name}, with groups": partial(lf.select, groups="auto")}


def run():
    samples = {}
    for rows, features in (USUAL, TALL, WIDE):
        X, y, _ = planted(rows, features, signals=20, correlation=0.4, seed=7)
        samples[rows, features] = X, y
    for task, function in (ANY_SHAPE | NEED_AN_MLE).items():
        for rows, features in samples if task in ANY_SHAPE else (USUAL, TALL):
            X, y = samples[rows, features]
            yield row(task, f"{rows:,} × {features:,}", measure(partial(function, X, y)))
