"""Solves system (6) with no starting point, at random settings over the whole supported range."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study
from logitfdr.theory.guesses import penalty_scales


def replicate(rng):
    def by_ratio(low, high):
        """Log-uniform, but on one of the two limits a fifth of the time."""
        if rng.random() < 0.2:
            return float(rng.choice([low, high]))
        return float(low * (high / low) ** rng.random())

    share = float(np.clip(rng.uniform(-0.1, 1.1), 0.01, 0.99))
    signal = str(rng.choice(["gaussian", "two-point"]))
    has_intercept = rng.random() < 2 / 3
    model = lf.Model(
        delta=by_ratio(0.02, 100),
        sparsity=by_ratio(0.001, 1),
        kappa2=by_ratio(0.05, 100),
        signal=signal,
        prevalence=share if has_intercept else None,
    )
    lam = by_ratio(0.001, penalty_scales(model)[1])
    try:
        fit = lf.solve(model, lam)
    except lf.NoSolutionError:
        return {"solved": False, "residual": np.inf, "mse": np.nan}
    solved = np.isfinite([fit.mse, fit.accuracy, fit.fdp, fit.tpp]).all()
    return {"solved": solved, "residual": float(f"{fit.residual:.1e}"), "mse": fit.mse}


STUDY = Study(replicate, [{}], replications=10_000)
