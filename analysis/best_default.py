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


SETTINGS = [SETTING, SETTING | {"signal": "gaussian"}, SETTING | {"delta": 1, "sparsity": 0.05}]
STUDY = Study(replicate, SETTINGS, replications=24, check=SETTING | {"features": 200})
