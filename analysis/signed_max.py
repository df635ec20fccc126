"""LSM statistics at fixed thresholds, to set beside the limits (36) to (41)."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared.contests import counts

THRESHOLDS = [0.8, 1.0, 1.3, 1.6, 2.0, 2.5]


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    W = lf.lsm(X, lf.independent_knockoffs(X, rng), y, intercept=False)
    return counts(W, coef, THRESHOLDS)


SETTING = {"delta": 2, "sparsity": 0.2, "kappa2": 4, "features": 500}
STUDY = Study(replicate, [SETTING], replications=100, check=SETTING | {"features": 100})
