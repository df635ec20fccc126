"""Li, Yao and Zhang's Figure 1: methods built on the MLE, with n = 3000 and p = 500."""

import numpy as np

from logitfdr.selection.mirrors.splitting import Halves, cauchy_ratios, scale_free
from logitfdr.selection.mirrors.statistics import mirror_statistic
from logitfdr.selection.thresholds import bh_levels, threshold
from logitfdr.studies import Study

from .shared.mirrors import attempt, autoregressive, gaussian_rows, plant, score


def replicate(rng, *, rows, features, signals, size, correlation, fdr):
    covariance = autoregressive(features, correlation) / rows
    data, truth = plant(rng, gaussian_rows(rng, rows, covariance), signals, size)
    found = [attempt(method, data, truth, fdr, rng) for method in ("gm", "bhq", "abhq")]
    for statistic in ("mle", "lcd"):
        options = {"label": f"knockoff-{statistic}", "statistic": statistic, "covariance": covariance}
        found.append(attempt("knockoff", data, truth, fdr, rng, **options))

    halves = Halves(data, rng)  # three methods share one split
    pair = halves.from_mle(halves.split())
    first, second = pair or halves.draw()  # without an MLE, the debiased lasso
    mirrors = mirror_statistic(first, second)
    found.append(score("ds", mirrors >= threshold(mirrors, fdr), truth))
    for method, test in {"sbh": scale_free, "cauchy-bh": cauchy_ratios}.items():
        selected = np.zeros_like(truth)
        if pair:
            _, p_values = test(first, second)
            selected = bh_levels(p_values) <= fdr
        found.append(score(method, selected, truth, refused=not pair))
    return found


PAPER = {"rows": 3000, "features": 500, "signals": 50, "size": 11, "correlation": 0.2, "fdr": 0.1}
STUDY = Study(
    replicate,
    [PAPER | {"correlation": correlation} for correlation in (0, 0.1, 0.2, 0.3, 0.4)]
    + [PAPER | {"size": size} for size in (8, 9, 10, 12)],
    replications=50,
    check=PAPER | {"rows": 600, "features": 60, "signals": 15},
)
