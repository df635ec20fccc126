"""Figure 2: the MSE of the lasso when approximate leave-one-out chooses its penalty."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    fit = lf.tune_lasso(X, y, intercept=False)
    return {"lam": fit.lam, "mse": np.mean((fit.coef - coef) ** 2)}


PAIRS = [(0.5, 0.1), (1, 0.1), (2, 0.5), (5, 0.5)]
SETTINGS = [{"delta": delta, "sparsity": sparsity, "kappa2": 2, "features": 500} for delta, sparsity in PAIRS]
STUDY = Study(replicate, SETTINGS, replications=300)
