"""The default method with missing values, confounders, categories, curved effects, and mimics."""

from functools import partial

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices
from .shared.scores import score


def missing(rng, handling, share, matrix, rows=None):
    X, y, coef = matrices.plant(rng, matrix)
    if rows:  # a large sample notices even a slight leak
        X = matrices.chain(rng, rows, X.shape[1], 0.9)
        y = rng.logistic(size=rows) < X @ coef
    X = np.where(rng.random(X.shape) < share, np.nan, X)
    if handling == "by the mean":
        X = np.where(np.isnan(X), np.nanmean(X, axis=0), X)
    return lf.select(X, y, rng=rng), coef


def confounded(rng, handling):
    """Age and the batch bear on the outcome. Twenty markers only track them, and five others are signals."""
    age, batch, X = rng.normal(size=500), rng.integers(4, size=500), rng.normal(size=(500, 60))
    X[:, :10] += age[:, None]
    X[:, 10:20] += (batch == 0)[:, None] * 2
    coef = np.repeat([0, 0.6], [55, 5])
    y = rng.logistic(size=500) < X @ coef + 1.5 * age + 2 * (batch == 0) - 1
    covariates = (
        pd.DataFrame({"age": age, "batch": pd.Categorical(batch)}) if handling == "adjusted" else None
    )
    return lf.select(X, y, covariates=covariates, rng=rng), coef


def categories(rng, _):
    """Ten numbers and ten variables of 3 to 30 categories. Four numbers and the first two of those matter."""
    numbers, codes = rng.normal(size=(600, 10)), rng.integers(np.arange(3, 31, 3), size=(600, 10))
    coef = np.repeat([0.6, 0, 1, 0], [4, 6, 2, 8])
    y = rng.logistic(size=600) < numbers @ coef[:10] + 1.2 * (codes[:, :2] == 0).sum(axis=1) - 1
    table = pd.DataFrame(np.hstack([numbers, codes])).astype(dict.fromkeys(range(10, 20), "category"))
    return lf.select(table, y, rng=rng), coef


def log_scale(rng, method, rows):
    """Six log-normal markers act on the log scale. Each has a null twin, of which three are skewed too."""
    logs, coef = rng.normal(size=(rows, 30)), np.repeat([0.6, 0], [6, 24])
    logs[:, 6:12] = 0.8 * logs[:, :6] + 0.6 * logs[:, 6:12]
    X = np.hstack([np.exp(1.2 * logs[:, :9]), logs[:, 9:]])
    return lf.select(X, rng.logistic(size=rows) < logs @ coef, method=method, rng=rng), coef


def interaction(rng, method):
    """Two signals interact. A null column tracks their product."""
    X, coef = rng.normal(size=(1000, 30)), np.repeat([0.6, 0], [5, 25])
    X[:, 5] = 0.7 * (X[:, 0] * X[:, 1] + X[:, 5])
    y = rng.logistic(size=1000) < X @ coef + 0.6 * X[:, 0] * X[:, 1]
    return lf.select(X, y, method=method, rng=rng), coef


def mimic(rng, method):
    """The third column has no effect, but its correlation with the sum of the only two signals is 0.98."""
    X, coef = rng.normal(size=(300, 30)), np.repeat([1.0, 0], [2, 28])
    X[:, 2] = 0.98 * X[:, :2].sum(axis=1) / np.sqrt(2) + np.sqrt(1 - 0.98**2) * X[:, 2]
    return lf.select(X, rng.logistic(size=300) < X @ coef, method=method, rng=rng), coef


FILLINGS = ("from the other columns", "by the mean")
CASES = {
    "2% missing, Wisconsin": (lambda rng, how: missing(rng, how, 0.02, "Wisconsin"), FILLINGS),
    "10% missing, Wisconsin": (lambda rng, how: missing(rng, how, 0.1, "Wisconsin"), FILLINGS),
    "10% missing, counts": (lambda rng, how: missing(rng, how, 0.1, "counts"), FILLINGS),
    "10% missing, 3,000 rows of a chain": (
        lambda rng, how: missing(rng, how, 0.1, "Wisconsin", 3000),
        FILLINGS,
    ),
    "markers of age and batch": (confounded, ("adjusted", "not adjusted")),
    "categorical variables": (categories, ("auto",)),
    "effects on the log scale, 500 rows": (partial(log_scale, rows=500), ("auto", "debiased")),
    "effects on the log scale, 3,000 rows": (partial(log_scale, rows=3000), ("auto", "debiased")),
    "a marker of an interaction": (interaction, ("auto", "debiased")),
    "a mimic of two signals": (mimic, ("auto", "debiased")),
}


def replicate(rng, *, case, handling):
    found, coef = CASES[case][0](rng, handling)
    return score(found.selected, coef)


STUDY = Study(
    replicate,
    [
        {"case": case, "handling": handling}
        for case, (_, handlings) in CASES.items()
        for handling in handlings
    ],
    replications=100,
    paired=("handling",),
    check={"case": "markers of age and batch", "handling": "adjusted"},
)
