"""A tuned fit against cv.glmnet with ten folds, with the loss of each on 5,000 new rows."""

import numpy as np
from _harness import in_r, measure, planted, row

import logitfdr as lf
from logitfdr.logistic import log_loss

CALL = 'cv.glmnet(X, y, family = "binomial", standardize = FALSE, nfolds = 10)'


def losses(rows, features, correlation, seed):
    """Our timing and the peer's on one data set, each with its test loss as the value."""
    X, y, _ = planted(rows + 5000, features, min(rows, features) // 25, correlation, seed=seed)
    X, y, new, labels = np.asfortranarray(X[:rows]), y[:rows], X[rows:], y[rows:]
    ours = measure(lambda: lf.tune_lasso(X, y))
    theirs = in_r("glmnet", CALL, 'as.matrix(coef(fit, s = "lambda.min"))', X=X, y=y)
    if theirs.skipped:
        return ours, theirs
    fits = np.append(ours.value.intercept, ours.value.coef), theirs.value
    own, other = (log_loss(fit[0] + new @ fit[1:], labels).mean() for fit in fits)
    return ours._replace(value=own), theirs._replace(value=other)


def compare(rows, features, correlation, data_sets):
    ours, theirs = zip(*(losses(rows, features, correlation, seed) for seed in range(data_sets)), strict=True)
    note = ""
    if not theirs[0].skipped:
        own, other = (np.mean([timing.value for timing in each]) for each in (ours, theirs))
        note = f"test loss {own:.3f} against its {other:.3f}, on {data_sets} data sets"
    ours, theirs = (
        each[0]._replace(seconds=np.mean([one.seconds for one in each])) for each in (ours, theirs)
    )
    size = f"{rows:,} × {features:,}, correlation {correlation:g}"
    return row("tuned lasso", size, ours, "cv.glmnet", theirs, 10, note)


def run():
    for size in [(250, 500, 0, 12), (1000, 1000, 0.8, 3), (200, 10_000, 0, 5), (5000, 200, 0.5, 3)]:
        yield compare(*size)
