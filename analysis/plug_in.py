"""The paper's estimates of s and κ² (the 5-fold lasso's own), their bootstrap, and `estimate_model`."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study


def plug_in(coef):
    return np.array([np.mean(coef != 0), np.mean(coef**2)])


def replicate(rng, *, delta, sparsity, kappa2, features, resamples):
    X, y, _ = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    fit = lf.tune_lasso(X, y, "kfold", rng=rng)
    # The penalty stays fixed: cross-validation would meet the same rows in training and in testing.
    rows = rng.integers(len(y), size=(resamples, len(y)))
    bootstrap = np.mean([plug_in(lf.lasso_path(X[row], y[row], fit.lam).coef[0]) for row in rows], axis=0)
    ours = lf.estimate_model(X, y)
    estimates = {
        "plug-in": plug_in(fit.coef),
        "bootstrap mean": bootstrap,
        "bootstrap, corrected": 2 * plug_in(fit.coef) - bootstrap,
        "estimate_model": (ours.sparsity, ours.kappa2),
    }
    return [
        {"method": method, "s_hat": s, "kappa2_hat": strength} for method, (s, strength) in estimates.items()
    ]


SETTING = {"delta": 2, "sparsity": 0.1, "kappa2": 4, "features": 1000, "resamples": 20}
STUDY = Study(replicate, [SETTING], replications=40, check=SETTING | {"features": 200})
