"""System (6), against the six equations handed to SciPy as they are printed; and what is built on it."""

import runpy
from functools import partial
from itertools import product

import numpy as np
from _harness import SHARED, Timing, command, measure, row
from logitfdr.analysis.shared.correlations import factors

import logitfdr as lf
from logitfdr.theory.correlated import lasso_limits

BASELINE = SHARED / "baseline_solver.py"
SETTINGS = list(product((0.5, 1, 2, 5), (0.05, 0.2), (2, 4), (0.2, 0.5)))


def against_baseline(task, size, settings, ours, goal):
    """Seconds per solution, over the settings at which the baseline converges."""
    if not BASELINE.exists():
        return row(task, size, Timing(), "SciPy's root", Timing(skipped="../shared is absent"), goal)
    baseline = runpy.run_path(str(BASELINE))["solve"]

    def converges(delta, sparsity, kappa2, lam):
        try:
            with np.errstate(all="ignore"):
                alpha = baseline(delta, sparsity, kappa2, lam)[0]
        except RuntimeError:
            return False
        return np.isclose(alpha, lf.solve(lf.Model(delta, sparsity, kappa2), lam).alpha, rtol=1e-3)

    solved = [setting for setting in settings if converges(*setting)]
    theirs = measure(lambda: [baseline(*setting) for setting in solved], memory=False)
    theirs = theirs._replace(seconds=theirs.seconds / len(solved))
    mine = measure(lambda: ours(solved))
    mine = mine._replace(seconds=mine.seconds / len(solved))
    return row(
        task,
        size,
        mine,
        "SciPy's root",
        theirs,
        goal,
        f"the baseline solves {len(solved)} of {len(settings)}",
    )


def correlated_curve():
    """From the matrix to the curve, with nothing remembered from an earlier run."""
    lasso_limits.cache_clear()
    return lf.solve(lf.Model(2, 0.1, 4, correlation=factors(500, 0.7)), np.geomspace(0.05, 2, 50))


def run():
    def cold(settings):
        return [lf.solve(lf.Model(delta, sparsity, kappa2), lam) for delta, sparsity, kappa2, lam in settings]

    def curve(settings):
        delta, sparsity, kappa2, _ = settings[0]
        return lf.solve(lf.Model(delta, sparsity, kappa2), [lam for *_, lam in settings])

    yield against_baseline("solve, cold", "one penalty", SETTINGS, cold, 20)
    points = [(2, 0.1, 4, lam) for lam in np.geomspace(0.1, 1, 200)]
    yield against_baseline("solve, per point", "200 penalties", points, curve, 100)

    model = lf.Model(2, 0.1, 4)
    yield row("solve", "2,000 penalties", measure(lambda: lf.solve(model, np.geomspace(0.1, 1, 2000))))
    yield row("tune", "one model", measure(lambda: lf.tune(model)))
    for method in ("lasso", "knockoff", "knockoff-lsm", "ds", "best"):
        yield row(f"tradeoff, {method}", "200 cutoffs", measure(lambda m=method: lf.tradeoff(model, m)))
    yield row("power", "one model", measure(lambda: lf.power(model)))
    yield row("solve, five factors", "50 penalties, 500 columns", measure(correlated_curve))
    for features, signals in ((500, 25), (5000, 250)):
        size = f"{signals} signals in {features:,}"
        yield row(
            "sample_size",
            size,
            measure(lambda p=features, k=signals: lf.sample_size(p, k, kappa2=4, power=0.8)),
        )
        words = ("--features", features, "--signals", signals, "--kappa2", 4, "--power", 0.8)
        yield row("logitfdr plan, cold start", size, command("logitfdr", "plan", *words))
    for features in (500, 1600):
        X, y, _ = model.draw(features, rng=0)
        size = f"{2 * features:,} × {features:,}"
        for function in (lf.estimate_model, lf.estimate_fdp, lf.two_stage):
            yield row(function.__name__, size, measure(partial(function, X, y)))
