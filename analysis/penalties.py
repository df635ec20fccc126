"""Weighted lassos with the oracle's weights, and with those that a first-stage fit gives."""

import numpy as np

import logitfdr as lf
from logitfdr.penalties import Penalty
from logitfdr.studies import Study

from .shared.scores import score

LAMS = {
    "scad": [0.4, 0.6, 0.8, 1.1, 1.5],
    "mcp": [0.4, 0.6, 0.8, 1.1, 1.5],
    "bridge": [0.3, 0.8, 1.4, 2.2, 3.5],
    "adaptive": [0.1, 0.3, 0.7, 1.5, 3],
}


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    rows = []
    for penalty, lams in LAMS.items():
        staged = lf.two_stage(X, y, penalty, lams, intercept=False).coef
        for lam, second in zip(lams, staged, strict=True):
            weights = Penalty.named(penalty).weight(np.abs(coef), lam)
            oracle = lf.lasso_path(X, y, 1, intercept=False, weights=weights).coef[0]
            for source, fit in {"oracle": oracle, "data": second}.items():
                rows.append({"penalty": penalty, "weights": source, "lam": lam, **score(fit != 0, coef)})
    return rows


SETTING = {"delta": 2, "sparsity": 0.1, "kappa2": 2, "features": 500}
STUDY = Study(replicate, [SETTING], replications=100, check=SETTING | {"features": 200})
