"""Exact and approximate leave-one-out, 5-fold cross-validation and the zero fit, on the same data."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .tuning import SETTINGS


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    lams = lf.tune_lasso(X, y, intercept=False).lams
    fits = {
        way: lf.tune_lasso(X, y, way, lams=lams, intercept=False, rng=rng) for way in ("loo", "alo", "kfold")
    }
    best = fits["loo"].loss.argmin()
    rows = [
        {"method": way, "lam": fit.lam, "mse": np.mean((fit.coef - coef) ** 2), "loss": fit.loss[best]}
        for way, fit in fits.items()
    ]
    return [*rows, {"method": "zero", "lam": np.inf, "mse": np.mean(coef**2), "loss": np.log(2)}]


STUDY = Study(replicate, [setting | {"features": 200} for setting in SETTINGS], 30)
