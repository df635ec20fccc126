"""The FDR and power of knockoffs from a factor model, on columns that mostly do not follow one."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices
from .shared.scores import score

FEATURES = 4500
SIGNALS = 15
STRENGTH = 10  # the standard deviation of the log odds: knockoffs select 1/level columns or none
LEVELS = (0.1, 0.2)


def pathways(rng, rows, features):
    """Each column follows two of 300 factors, so that its many weak correlations fit in no block."""
    activity = rng.normal(size=(rows, 300))
    first, second = rng.integers(300, size=(2, features))
    return activity[:, first] + activity[:, second] + 1.5 * rng.normal(size=(rows, features))


LAWS = {
    "weak chain": lambda rng, rows, features: matrices.chain(rng, rows, features, 0.25),
    "strong chain": lambda rng, rows, features: matrices.chain(rng, rows, features, 0.8),
    "blocks": matrices.blocks,
    "factors": matrices.factors,
    "pathways": pathways,
    "genotypes": matrices.genotypes,
}


def replicate(rng, *, law, rows):
    X = matrices.standardise(LAWS[law](rng, rows, FEATURES))
    coef = np.zeros(X.shape[1])
    coef[rng.choice(len(coef), SIGNALS, replace=False)] = rng.choice([-1, 1], SIGNALS)
    log_odds = X @ coef
    y = rng.logistic(size=rows) < STRENGTH * log_odds / log_odds.std()
    statistic = np.asarray(lf.select(X, y, method="knockoff", rng=rng).statistic)
    return [{"level": level, **score(statistic >= lf.threshold(statistic, level), coef)} for level in LEVELS]


SETTINGS = [{"law": law, "rows": 400} for law in LAWS]
STUDY = Study(replicate, SETTINGS, replications=60)
