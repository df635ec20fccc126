"""The default `select`, against knockpy on the planted matrices, and on large tables."""

import runpy

import numpy as np
from _harness import SHARED, Timing, in_python, measure, planted, row

import logitfdr as lf

KNOCKPY = "knockpy.KnockoffFilter(ksampler='gaussian', fstat='lasso').forward(X=X, y=y, fdr=0.1)"
DATA_SETS = 31
LARGE = [(100, 10_000, 3), (100_000, 200, 20), (3000, 1000, 50)]


def against_knockpy(name, X, outcomes):
    """Our chain runs until its list is settled, so its time depends on the outcome: the median counts."""
    times = [measure(lambda y=y: lf.select(X, y), memory=False).seconds for y in outcomes]
    theirs = in_python("knockpy", "np.random.seed(0)", KNOCKPY, X=X, y=outcomes[0])
    note = f"median of {len(times)} outcomes; mean {np.mean(times):.2g} s, longest {max(times):.2g} s"
    size = f"{name}, {len(X):,} × {X.shape[1]:,}"
    return row("select", size, Timing(np.median(times)), "knockpy", theirs, 10, note)


def run():
    if (SHARED / "planted.py").exists():
        shared = runpy.run_path(SHARED / "planted.py")
        for name, X in shared["designs"]().items():
            outcomes = [shared["plant"](X, shared["SIGNALS"][name], seed)[0] for seed in range(DATA_SETS)]
            yield against_knockpy(name, X, outcomes)
    else:
        yield row("select", "planted matrices", Timing(skipped="../shared is absent"), "knockpy")
    for rows, features, signals in LARGE:
        X, y, _ = planted(rows, features, signals, correlation=0.5, kappa2=9)
        yield row(
            "select", f"{rows:,} × {features:,}, {signals} signals", measure(lambda X=X, y=y: lf.select(X, y))
        )
