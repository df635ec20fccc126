"""The default `select`, with its chains, sets and tests, against susieR's linear fit with ten effects."""

import numpy as np
from _harness import Timing, in_r, measure, planted, row

import logitfdr as lf

SHAPES = [(600, 300), (400, 3000), (200, 20_000), (300, 30_000), (500, 50_000), (20_000, 500)]
LARGE = [(100, 10_000, 3), (100_000, 200, 20), (3000, 1000, 50)]
SIGNALS = 6
DATA_SETS = 3  # our chains run until they agree, so their time depends on the data


def against_susie(rows, features):
    ours = []
    theirs = []
    for seed in range(DATA_SETS):
        X, y, _ = planted(rows, features, SIGNALS, correlation=0.6, kappa2=5, seed=seed)
        ours.append(measure(lambda X=X, y=y: lf.select(X, y), memory=False).seconds)
        theirs.append(in_r("susieR", "susie(X, y, L = 10)", X=X, y=y))
    peer = Timing(np.mean([each.seconds for each in theirs]), skipped=theirs[0].skipped)
    note = f"means of {DATA_SETS} data sets; our longest took {max(ours):.2g} s"
    return row("select", f"{rows:,} × {features:,}", Timing(np.mean(ours)), "susieR", peer, 2, note)


def run():
    lf.select(*planted(100, 600, SIGNALS)[:2])  # loads the compiled code
    lines = [against_susie(rows, features) for rows, features in SHAPES]
    yield from lines
    mean_ratio = np.exp(np.mean(np.log([line["ratio"] for line in lines])))
    yield row("select", "geometric mean", Timing(), "susieR", goal=4) | {"ratio": mean_ratio}
    for rows, features, signals in LARGE:
        X, y, _ = planted(rows, features, signals, correlation=0.5, kappa2=9)
        timing = measure(lambda X=X, y=y: lf.select(X, y))
        yield row("select", f"{rows:,} × {features:,}, {signals} signals", timing)
