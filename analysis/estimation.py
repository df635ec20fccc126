"""`estimate_model` under (A1): with the right law named, with the wrong one, and where data cannot tell."""

from itertools import product

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import estimates


def replicate(rng, *, delta, sparsity, kappa2, prevalence, signal, named, features):
    X, y, _ = lf.Model(delta, sparsity, kappa2, signal, prevalence).draw(features, rng=rng)
    return estimates(lf.estimate_model(X, y, named))


KEYS = ("delta", "sparsity", "kappa2", "prevalence", "signal")
GRID = [
    dict(zip(KEYS, values, strict=True), named=values[-1], features=1000)
    for values in product((1, 2), (0.05, 0.1), (2, 4), (0.5, 0.3), ("gaussian", "two-point"))
]
USUAL = dict(zip(KEYS, (2, 0.1, 4, 0.5, "gaussian"), strict=True), named="gaussian", features=1000)
MISNAMED = [USUAL | {"named": "two-point"}, USUAL | {"signal": "two-point"}]
BLIND = [USUAL | {"delta": 1, "kappa2": kappa2} for kappa2 in (1e-9, 1e4)]
# Seed 0 was used to measure the bias that the estimate of s corrects for, so the check uses other data.
STUDY = Study(replicate, GRID + MISNAMED + BLIND, replications=200, seed=1, paired=("named",))
