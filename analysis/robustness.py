"""Solves system (6) with no starting point, at random settings over the whole supported range."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study
from logitfdr.theory.guesses import penalty_scales


def replicate(rng):
    def by_ratio(low, high):
        """Log-uniform, but on one of the two limits a fifth of the time."""
        return float(rng.choice([low, high]) if rng.random() < 0.2 else low * (high / low) ** rng.random())

    share = float(np.clip(rng.uniform(-0.1, 1.1), 0.01, 0.99))
    signal, prevalence = rng.choice(["gaussian", "two-point"]), share if rng.random() < 2 / 3 else None
    model = lf.Model(by_ratio(0.02, 100), by_ratio(0.001, 1), by_ratio(0.05, 100), str(signal), prevalence)
    lam = by_ratio(0.001, penalty_scales(model)[1])
    try:
        fit = lf.solve(model, lam)
    except lf.NoSolutionError:
        return {"solved": False, "residual": np.inf, "mse": np.nan}
    solved = np.isfinite([fit.mse, fit.accuracy, fit.fdp, fit.tpp]).all()
    return {"solved": solved, "residual": float(f"{fit.residual:.1e}"), "mse": fit.mse}


STUDY = Study(replicate, [{}], replications=10_000)
