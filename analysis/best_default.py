"""The default method on the first paper's model: its selection at level 0.1, and its ranking."""

import logitfdr as lf
from logitfdr.studies import Study

from .best_curve import LENGTHS, SETTING
from .shared.scores import score, score_ranking

LEVEL = 0.1


def replicate(rng, *, delta, sparsity, kappa2, signal, prevalence, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2, signal, prevalence).draw(features, rng=rng)
    found = lf.select(X, y, LEVEL, rng=rng)
    rows = [{"procedure": "selection", "length": None, **score(found.selected, coef)}]
    for length in LENGTHS:
        rows.append(
            {"procedure": "ranking", "length": length, **score_ranking(found.probability, coef, length)}
        )
    return rows


SETTINGS = [
    SETTING,
    SETTING | {"signal": "gaussian"},
    SETTING | {"sparsity": 0.2, "signal": "gaussian"},
    SETTING | {"delta": 1, "sparsity": 0.05},
    SETTING | {"delta": 0.5, "sparsity": 0.02, "kappa2": 9},
]


def replications(setting):
    """More where signals are few, since those studies are quick and vary most."""
    return {0.2: 8, 0.1: 12, 0.05: 24, 0.02: 36}[setting["sparsity"]]


STUDY = Study(replicate, SETTINGS, replications, check=SETTING | {"features": 200})
