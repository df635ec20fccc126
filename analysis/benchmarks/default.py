"""The default `select`, with its chains, sets and tests, against susieR's linear fit with ten effects."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from _harness import Timing, command, in_r, mean_time, measure, measure_beside, planted, row

import logitfdr as lf

# Each shape's number of data sets. Our chains run until they agree, so one data set in twenty can take fifty
# times the usual time, and a mean needs many where that happens.
SHAPES = {
    (600, 300): 20,
    (400, 3000): 40,
    (200, 20_000): 12,
    (300, 30_000): 12,
    (500, 50_000): 8,
    (20_000, 500): 12,
}
TENFOLD = [(300, 3000), (500, 5000)]  # each is timed again with ten times the columns
TENFOLD_DATA_SETS = 12
DENSE = (1000, 500, 50)  # rows, columns and signals
SIGNALS = 6
FIRST_SEED = 1000  # the method was tuned on lower ones


def data_sets(count, rows, features, signals=SIGNALS, kappa2=5):
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        yield planted(rows, features, signals, correlation=0.6, kappa2=kappa2, seed=seed)[:2]


def against_susie(task, size, tables, effects=10):
    ours = []
    theirs = []
    for X, y in tables:
        theirs.append(in_r("susieR", f"susie(X, y, L = {effects})", X=X, y=y))
        ours.append(measure_beside(theirs[-1], partial(lf.select, X, y), memory=not ours))
    seconds = [timing.seconds for timing in ours]
    spread = f"our median is {np.median(seconds):.2g} s, and longest {max(seconds):.2g} s"
    note = f"means of {len(ours)} data sets; {spread}"
    return row(task, size, mean_time(ours), "susieR", mean_time(theirs), 2, note)


def tenfold(rows, features):
    timings = []
    for columns in (features, 10 * features):
        tables = data_sets(TENFOLD_DATA_SETS, rows, columns)
        timings.append(mean_time([measure(partial(lf.select, X, y), memory=False) for X, y in tables]))
    growth = timings[1].seconds / timings[0].seconds
    note = f"{growth:.1f} times as long as {features:,} columns; means of {TENFOLD_DATA_SETS} data sets"
    return row("select, ten times the columns", f"{rows:,} × {10 * features:,}", timings[1], note=note)


def whole_process(rows, features):
    """The time and memory of a process that loads a table and selects from it."""
    ((X, y),) = data_sets(1, rows, features)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.npz")
        np.savez(path, X=X, y=y)
        script = "import sys, numpy, logitfdr; logitfdr.select(**numpy.load(sys.argv[1]))"
        timing = command("python", "-c", script, path, repeats=1)
    return row("select, a whole process", f"{rows:,} × {features:,}", timing)


def run():
    ratios = []
    for (rows, features), count in SHAPES.items():
        line = against_susie("select", f"{rows:,} × {features:,}", data_sets(count, rows, features))
        ratios.append(line["ratio"])
        yield line
    mean_ratio = np.exp(np.mean(np.log(ratios)))
    yield row("select", "geometric mean", Timing(), "susieR", goal=4) | {"ratio": mean_ratio}

    rows, features, signals = DENSE
    tables = data_sets(4, rows, features, signals, kappa2=9)
    yield against_susie(f"select, {signals} signals and effects", f"{rows:,} × {features}", tables, signals)
    for rows, features in TENFOLD:
        yield tenfold(rows, features)
    yield whole_process(500, 50_000)
    yield whole_process(100_000, 200)
