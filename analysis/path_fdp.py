"""The lasso at the penalty that `estimate_fdp` chooses for a target FDP."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import score


def replicate(rng, *, delta, sparsity, kappa2, prevalence, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2, prevalence=prevalence).draw(features, rng=rng)
    path = lf.estimate_fdp(X, y)
    return [{"target": target, **score(path.selected(target), coef)} for target in (0.05, 0.1, 0.2, 0.4)]


KEYS = ("delta", "sparsity", "kappa2", "prevalence")
VALUES = [(2, 0.1, 4, 0.5), (0.5, 0.02, 4, 0.5), (2, 0.1, 4, 0.15), (4, 0.4, 4, 0.5), (1, 1e-6, 1, 0.5)]
STUDY = Study(replicate, [dict(zip(KEYS, values, strict=True), features=500) for values in VALUES], 200)
