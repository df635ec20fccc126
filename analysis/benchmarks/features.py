"""Sets, files, limits and plans, in the library, as a command and as a report: small, and ten times that."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
from _harness import command, measure, planted, row
from logitfdr.analysis.shared.correlations import factors

import logitfdr as lf
from logitfdr.theory.correlated import lasso_limits
from logitfdr.theory.correlated_curves import correlated_lcd_curve

WRITERS = {
    "csv": partial(pd.DataFrame.to_csv, index=False),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "parquet": pd.DataFrame.to_parquet,
    "dta": pyreadstat.write_dta,
    "sav": pyreadstat.write_sav,
}


def once(*words):
    return command("logitfdr", *words, repeats=1)


def report(folder, chapter, **parameters):
    options = [word for name, value in parameters.items() for word in ("-p", name, value)]
    return once("run", chapter, *options, "--out", folder / "report.html")


def as_frame(X, y):
    return pd.DataFrame(X).add_prefix("x").round(4).assign(y=y.astype(int))


def discoveries_and_odds_ratios(X, y):
    found = lf.select(X, y, rng=0)
    found.odds_ratios()
    return found


def sets(folder, rows, features):
    """Neighbours are nearly copies, so that discoveries are often sets."""
    X, y, _ = planted(rows, features, signals=4, correlation=0.995, kappa2=5)
    size = f"{rows:,} × {features:,}"
    timing = measure(lambda: discoveries_and_odds_ratios(X, y))
    note = f"{len(timing.value.sets)} of {len(timing.value.discoveries)} discoveries are sets"
    yield row("sets: select and odds_ratios", size, timing, note=note)
    path = folder / "sets.csv"
    as_frame(X, y).to_csv(path, index=False)
    yield row("sets: the command select", size, once("select", path, "--target", "y"))
    yield row("sets: the report your-data", size, report(folder, "your-data", path=path, target="y"))


def files(folder, rows, features):
    X, y, _ = planted(rows, features, signals=5)
    frame = as_frame(X, y)
    size = f"{rows:,} × {features:,}"
    for ending, write in WRITERS.items():
        path = folder / f"table.{ending}"
        write(frame, path)
        yield row(f"files: read_table, .{ending}", size, measure(partial(lf.read_table, path, "y")))

    frame.index = pd.Index([f"P{number}" for number in range(rows)], name="id")
    frame.drop(columns="y").T.to_csv(folder / "genes.csv")
    frame[["y"]].iloc[::-1].to_csv(folder / "labels.csv")
    options = {"labels": folder / "labels.csv", "id": "id", "transpose": True}
    timing = measure(lambda: lf.read_table(folder / "genes.csv", "y", **options))
    yield row("files: read_table, transposed, with labels", size, timing)
    workbook = folder / "table.xlsx"
    yield row("files: the command describe, .xlsx", size, once("describe", workbook))
    yield row(
        "files: the report your-data, .xlsx", size, report(folder, "your-data", path=workbook, target="y")
    )


def correlated_limit(features, method):
    """From the matrix to the curve, with nothing remembered from an earlier run."""
    lasso_limits.cache_clear()
    correlated_lcd_curve.cache_clear()
    return lf.tradeoff(lf.Model(2, 0.1, 4, correlation=factors(features, 0.5)), method)


def limits(folder):
    model = lf.Model(2, 0.1, 4)
    for method in ("best", "ds"):
        for count in (200, 2000):
            cutoffs = np.linspace(0.01, 0.99, count)
            timing = measure(partial(lf.tradeoff, model, method, cutoffs=cutoffs))
            yield row(f"limits: tradeoff, {method}", f"{count:,} cutoffs", timing)
    for method in ("lasso", "knockoff"):
        for features in (50, 500):
            timing = measure(partial(correlated_limit, features, method))
            yield row(f"limits: tradeoff, {method}, five factors", f"{features} columns", timing)
    for chapter in ("best", "correlated"):
        for features in (50, 500):
            few = {"features": features, "replications": 2}
            yield row(
                f"limits: the report {chapter}", f"{features:,} columns", report(folder, chapter, **few)
            )


def plans(folder, features, signals):
    size = f"{signals} signals in {features:,}"
    plan = partial(lf.sample_size, features, signals, odds_ratio=1.5, power=0.8, jobs=1)
    yield row("plans: sample_size", size, measure(plan))
    yield row("plans: sample_size and sensitivity", size, measure(lambda: plan().sensitivity()))
    yield row(
        "plans: sample_size, correlation 0.5", size, measure(partial(plan, correlation=0.5), memory=False)
    )
    words = ["--features", features, "--signals", signals, "--odds-ratio", 1.5, "--power", 0.8]
    yield row("plans: the command plan", size, once("plan", *words))
    yield row(
        "plans: the report planning", size, report(folder, "planning", features=features, signals=signals)
    )


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows, features in [(500, 100), (5000, 100), (500, 1000)]:
            yield from sets(folder, rows, features)
        for rows, features in [(500, 100), (5000, 100), (500, 1000)]:
            yield from files(folder, rows, features)
        yield from limits(folder)
        for features, signals in [(50, 3), (500, 30)]:
            yield from plans(folder, features, signals)
