"""The lasso with more predictors than samples, at the small penalties where the paper found no solution."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

LAMS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    fits = lf.lasso_path(X, y, LAMS, intercept=False).coef
    return [{"lam": lam, "mse": np.mean((fit - coef) ** 2)} for lam, fit in zip(LAMS, fits, strict=True)]


SETTINGS = [{"delta": delta, "sparsity": 0.1, "kappa2": 2, "features": 1000} for delta in (0.2, 0.5, 1)]
STUDY = Study(replicate, SETTINGS, replications=40)
