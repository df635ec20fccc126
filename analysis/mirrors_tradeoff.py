"""Mirrors and knockoffs at several levels, on data from the first paper's model."""

import numpy as np

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors.splitting import Halves, inclusion_rates
from logitfdr.selection.thresholds import inclusion_threshold, threshold_levels
from logitfdr.studies import Study

from .shared.scores import score

SPLITS = 20


def replicate(rng, *, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2).draw(features, rng=rng)
    knockoffs = threshold_levels(lf.lcd(X, lf.independent_knockoffs(X, rng), y))
    halves = Halves(Data.checked(X, y), rng, fast=True)
    draws = [halves.draw() for _ in range(SPLITS)]
    mirrors = np.array([threshold_levels(lf.mirror_statistic(first, second)) for first, second in draws])
    rows = []
    for level in (0.1, 0.2, 0.3, 0.4, 0.5):
        rates = inclusion_rates(mirrors <= level)
        selections = {
            "knockoff": knockoffs <= level,
            "ds-fast": mirrors[0] <= level,
            "mds-fast": rates >= inclusion_threshold(rates, level),
        }
        rows += [{"method": name, "level": level, **score(mask, coef)} for name, mask in selections.items()]
    return rows


SETTING = {"delta": 2, "sparsity": 0.2, "kappa2": 4, "features": 1000}
STUDY = Study(replicate, [SETTING], replications=50, check=SETTING | {"features": 200})
