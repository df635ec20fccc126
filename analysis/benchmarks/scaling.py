"""Each fit and method at a usual size, with ten times the rows, and with ten times the columns."""

import tempfile
from functools import partial

from _harness import command, measure, planted, row

import logitfdr as lf
from logitfdr.methods import METHODS

USUAL, TALL, WIDE = (1000, 100), (10_000, 100), (1000, 1000)
FIRST_CALL = "import logitfdr as lf; lf.lasso_path(*lf.Model(2, 0.1, 4).draw(100, rng=0)[:2])"


def select(method):
    return partial(lf.select, method=method, rng=0)


NEED_AN_MLE = {"mle": lf.mle} | {method: select(method) for method in ("gm", "sbh", "bhq", "abhq")}
ANY_SHAPE = {function.__name__: function for function in (lf.lasso_path, lf.tune_lasso, lf.debiased_lasso)}
ANY_SHAPE |= {method: select(method) for method in METHODS if method not in NEED_AN_MLE}
ANY_SHAPE |= {"posterior, with groups": partial(lf.select, groups="auto")}


def run():
    samples = {size: planted(*size, signals=20, correlation=0.4, seed=7)[:2] for size in (USUAL, TALL, WIDE)}
    for task, function in (ANY_SHAPE | NEED_AN_MLE).items():
        for size in (USUAL, TALL, WIDE) if task in ANY_SHAPE else (USUAL, TALL):
            yield row(task, "{:,} × {:,}".format(*size), measure(partial(function, *samples[size])))
    with tempfile.TemporaryDirectory() as cache:
        for task in ("first ever lasso_path, compiling", "first lasso_path of a later process"):
            yield row(
                task,
                "200 × 100",
                command("python", "-c", FIRST_CALL, env={"NUMBA_CACHE_DIR": cache}, repeats=1),
            )
