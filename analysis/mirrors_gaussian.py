"""One split in Li, Yao and Zhang's model (1.6), with errors that are correlated or of unequal variance."""

import numpy as np

from logitfdr.selection.mirrors.splitting import cauchy_ratios, scale_free
from logitfdr.selection.mirrors.statistics import mirror_statistic
from logitfdr.selection.thresholds import bh_levels, threshold
from logitfdr.studies import Study

from .shared.scores import score


def replicate(rng, *, features, signals, strength, correlation, spread, fdr):
    """Any two errors of a half have the same `correlation`, and their scales run from 1 to `spread`.

    A signal's mean is `strength` times its own scale. No regression is fitted.
    """
    truth = np.arange(features) < signals
    scales = rng.permutation(np.geomspace(1, spread, features))
    common = np.sqrt(correlation) * rng.standard_normal((2, 1))
    own = np.sqrt(1 - correlation) * rng.standard_normal((2, features))
    first, second = scales * (strength * truth + common + own)

    mirrors = mirror_statistic(first, second)
    selections = {"ds": mirrors >= threshold(mirrors, fdr)}
    for method, test in {"sbh": scale_free, "cauchy-bh": cauchy_ratios}.items():
        _, p_values = test(first, second)
        selections[method] = bh_levels(p_values) <= fdr
    return [{"method": method, **score(selected, truth)} for method, selected in selections.items()]


PLAIN = {"features": 500, "signals": 50, "strength": 2.5, "correlation": 0, "spread": 1, "fdr": 0.1}
CORRELATED = [PLAIN | {"correlation": correlation} for correlation in (0, 0.1, 0.3, 0.6, 0.9)]
UNEQUAL = [PLAIN | {"spread": spread} for spread in (2, 4, 10)]
STUDY = Study(replicate, CORRELATED + UNEQUAL, replications=500, check=[CORRELATED[2], UNEQUAL[1]])
