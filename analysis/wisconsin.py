"""The paper's knockoff analysis of the Wisconsin data, over many draws of the knockoffs."""

from functools import cache

import numpy as np

import logitfdr as lf
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.studies import Study


@cache
def prepared(standardise):
    table, y = lf.load_wisconsin()
    return orthogonalised(with_products(table, standardise)), y.to_numpy()


def statistics(rng, X, y, folds, intercept):
    """LCD statistics from one draw of the knockoffs and of the folds."""
    knockoffs = lf.independent_knockoffs(X, rng)
    lam = lf.tune_lasso(np.hstack([X, knockoffs]), y, "kfold", folds, intercept=intercept, rng=rng).lam
    return lf.lcd(X, knockoffs, y, lam, intercept)


def replicate(rng, *, standardise, intercept, folds, low, high):
    X, y = prepared(standardise)
    W = statistics(rng, X, y, folds, intercept)
    return [
        {"fdr": fdr, "offset": offset, "selected": np.sum(lf.threshold(W, fdr, offset) <= W)}
        for fdr in (low, high)
        for offset in (0, 1)
    ]


PAPER = {"standardise": True, "intercept": True, "folds": 5, "low": 0.05, "high": 0.25}
STUDY = Study(
    replicate, [PAPER, PAPER | {"intercept": False}, PAPER | {"standardise": False}], replications=200
)
