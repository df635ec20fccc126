"""LCD statistics at a fixed penalty and fixed thresholds, to set beside the limits (30) to (32)."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared.contests import counts

LAM = 0.6  # of equation (18)
THRESHOLDS = [0.25, 0.5, 1.0, 1.5, 2.0]


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    W = lf.lcd(X, lf.independent_knockoffs(X, rng), y, LAM, intercept=False)
    return counts(W, coef, THRESHOLDS)


SETTINGS = [{"delta": delta, "sparsity": 0.2, "kappa2": 4, "features": 1000} for delta in (1, 2)]
STUDY = Study(replicate, SETTINGS, replications=100, check=SETTINGS[0] | {"features": 200})
