"""`estimate_model` under (A1): with the right law named, with the wrong one, and where data cannot tell."""

from itertools import product

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import estimates


def replicate(rng, *, delta, sparsity, kappa2, prevalence, signal, named, features):
    X, y, _ = lf.Model(delta, sparsity, kappa2, signal, prevalence).draw(features, rng=rng)
    return estimates(lf.estimate_model(X, y, named))


def setting(delta, sparsity, kappa2, prevalence, signal):
    model = {
        "delta": delta,
        "sparsity": sparsity,
        "kappa2": kappa2,
        "prevalence": prevalence,
        "signal": signal,
    }
    return model | {"named": signal, "features": 1000}


GRID = [
    setting(delta, sparsity, kappa2, prevalence, signal)
    for delta, sparsity, kappa2 in product((1, 2), (0.05, 0.1), (2, 4))
    for prevalence, signal in product((0.5, 0.3), ("gaussian", "two-point"))
]
USUAL = setting(delta=2, sparsity=0.1, kappa2=4, prevalence=0.5, signal="gaussian")
MISNAMED = [USUAL | {"named": "two-point"}, USUAL | {"signal": "two-point"}]
BLIND = [USUAL | {"delta": 1, "kappa2": kappa2} for kappa2 in (1e-9, 1e4)]
# Seed 0 was used to measure the bias that the estimate of s corrects for, so the check uses other data.
STUDY = Study(replicate, GRID + MISNAMED + BLIND, replications=200, seed=1, paired=("named",))
