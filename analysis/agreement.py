"""Lasso fits at fixed penalties, to set beside the solution of system (6)."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import score

LAMS = [0.1, 0.2, 0.35, 0.5, 0.75, 1.0, 1.5]


def replicate(rng, *, delta, sparsity, kappa2, signal, prevalence, features):
    model = lf.Model(delta, sparsity, kappa2, signal, prevalence)
    X, y, coef = model.draw(features, rng=rng)
    path = lf.lasso_path(X, y, LAMS, intercept=prevalence is not None)
    new = rng.normal(size=(500, features)) / np.sqrt(features)
    labels = rng.logistic(size=len(new)) < model.intercept + new @ coef
    rows = []
    for lam, fit, intercept in zip(LAMS, path.coef, path.intercept, strict=True):
        alpha = fit @ coef / (coef @ coef)  # (8)
        row = {
            "lam": lam,
            "alpha": alpha,
            "sigma": np.sqrt(np.mean((fit - alpha * coef) ** 2)),
            "mse": np.mean((fit - coef) ** 2),  # (9)
            "accuracy": np.mean((intercept + new @ fit >= 0) == labels),  # (11)
        }
        rows.append(row | score(fit != 0, coef))
    return rows


PAPER = {"sparsity": 0.2, "kappa2": 2, "signal": "gaussian", "features": 1000}
SETTINGS = [PAPER | {"delta": delta, "prevalence": None} for delta in (0.5, 1, 5)]
STUDY = Study(replicate, [*SETTINGS, PAPER | {"delta": 2, "prevalence": 0.15}], replications=50)
