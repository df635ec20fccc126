"""LSM statistics at fixed thresholds, to set beside the limits (36) to (41)."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

THRESHOLDS = [0.8, 1.0, 1.3, 1.6, 2.0, 2.5]


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    W = lf.lsm(X, lf.independent_knockoffs(X, rng), y, intercept=False)
    null = W[coef == 0]
    signal = W[coef != 0]
    return [
        {
            "threshold": t,
            "false": np.sum(null >= t),
            "true": np.sum(signal >= t),
            "negative_nulls": np.sum(null <= -t),
            "negative_signals": np.sum(signal <= -t),
        }
        for t in THRESHOLDS
    ]


SETTING = {"delta": 2, "sparsity": 0.2, "kappa2": 4, "features": 500}
STUDY = Study(replicate, [SETTING], replications=100, check=SETTING | {"features": 100})
