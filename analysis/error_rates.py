"""What thresholds on LCD statistics control: (23) with and without the +1, and k-FWER by two rules."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared.scores import score

FEATURES = 200
LEVEL = 0.1


def replicate(rng, *, signals):
    X, y, coef = lf.Model(2, max(signals, 0.1) / FEATURES, 4).draw(FEATURES, rng=rng)  # 0.1 rounds to none
    W = lf.lcd(X, lf.independent_knockoffs(X, rng), y, lam=0.6, intercept=False)
    row = {}
    for offset in (0, 1):
        scores = score(lf.threshold(W, LEVEL, offset) <= W, coef)
        row |= {f"{name}_offset_{offset}": round(value, 3) for name, value in scores.items()}
    for k in (5, 10, 20):
        for rule in ("negative-binomial", "poisson"):
            row[f"false_{rule}_{k}"] = np.sum(W[coef == 0] >= lf.familywise_threshold(W, k, LEVEL, rule))
    return row


STUDY = Study(replicate, [{"signals": signals} for signals in (0, 10, 60)], replications=2000)
