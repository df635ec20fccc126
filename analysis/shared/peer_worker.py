"""Runs knockpy and hidimstat for `peers.ask`, in their own environment."""

import sys
import time
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from hidimstat import D0CRT
from knockpy import KnockoffFilter
from sklearn.linear_model import LassoCV, LogisticRegressionCV

# The packages' own grids reach penalties so small that one fit can take minutes, and are judged by accuracy,
# which is noisier than the likelihood.
PENALTIES = np.geomspace(1, 100, 15)
SCORING = "neg_log_loss"


def knockoff_filter(statistic, X, y, seed, levels, **options):
    """Gaussian MVR knockoffs on a Ledoit–Wolf covariance, which are knockpy's defaults."""
    np.random.seed(seed)  # noqa: NPY002  (knockpy draws from the global generator)
    fit = KnockoffFilter(ksampler="gaussian", fstat=statistic, fstat_kwargs=options, knockoff_kwargs={})
    fit.forward(X=X, y=y)
    return [fit.make_selections(fit.W, level) for level in levels]


def knockpy_lasso(X, y, most_signals, seed, levels):
    return knockoff_filter("lasso", X, y, seed, levels, alphas=PENALTIES, scoring=SCORING)


def knockpy_mlr(X, y, most_signals, seed, levels, sweeps):
    """The masked likelihood ratio. Its prior allows a fifth of the columns to act, unless more may."""
    least_null_share = min(0.8, max(1 - most_signals / X.shape[1], 0.05))
    return knockoff_filter("mlr", X, y, seed, levels, min_p0=least_null_share, n_iter=sweeps, chains=1)


def dcrt(X, y, most_signals, seed, levels):
    """The logistic dCRT with Benjamini–Hochberg. It tests a tenth of the columns, unless more may act."""
    lasso = LogisticRegressionCV(Cs=1 / PENALTIES, l1_ratios=(1,), solver="liblinear", scoring=SCORING)
    least_penalty = 0.01 if X.shape[1] > len(X) else 0.001  # as in glmnet: smaller ones interpolate
    tested = np.clip(100 * most_signals / X.shape[1], 10, 100)
    fit = D0CRT(
        lasso,
        lasso_screening=lasso,
        model_distillation_x=LassoCV(alphas=10, eps=least_penalty),
        screening_threshold=tested,
        random_state=seed,
    )
    fit.fit_importance(X, y)
    return [fit.fdr_selection(level) for level in levels]


ENTRANTS = {
    "knockpy-lasso": ("knockpy", knockpy_lasso),
    "knockpy-MLR": ("knockpy", partial(knockpy_mlr, sweeps=200)),
    "knockpy-MLR-long": ("knockpy", partial(knockpy_mlr, sweeps=2000)),
    "dCRT": ("hidimstat", dcrt),
}


def answer(entrant, folder, rows, features, most_signals, seed, *levels):
    package, method = ENTRANTS[entrant]
    X = np.fromfile(Path(folder, "X")).reshape(int(features), int(rows)).T.copy()
    y = np.fromfile(Path(folder, "y"))
    start = time.process_time()
    masks = method(X, y, int(most_signals), int(seed), list(map(float, levels)))
    lines = [f"{package} {version(package)}\t{time.process_time() - start}"]
    for level, mask in zip(levels, masks, strict=True):
        lines.append(f"{entrant}\t{level}\t{';'.join(map(str, np.flatnonzero(mask)))}")
    Path(folder, "answer").write_text("\n".join(lines))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn would print thousands
    for request in sys.stdin:
        answer(*request.rstrip("\n").split("\t"))
        print("\nanswered", flush=True)
