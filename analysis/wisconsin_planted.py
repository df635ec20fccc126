"""Known signals planted in the Wisconsin design UVᵀ, whose columns are orthogonal and so do not meet (A1)."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import estimates, score
from .wisconsin import prepared


def replicate(rng, *, sparsity, kappa2):
    X, observed = prepared(True)
    model = lf.Model(len(X) / X.shape[1], sparsity, kappa2, prevalence=observed.mean())
    coef = model.draw_coef(X.shape[1], rng)
    y = rng.logistic(size=len(X)) < model.intercept + X @ coef
    W = lf.lcd(X, lf.independent_knockoffs(X, rng), y)
    return estimates(lf.estimate_model(X, y)) | score(lf.threshold(W, 0.25) <= W, coef)


STUDY = Study(replicate, [{"sparsity": 0.1, "kappa2": 4}, {"sparsity": 0.25, "kappa2": 20}], replications=100)
