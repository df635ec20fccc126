"""A tuned fit against cv.glmnet with ten folds, with the loss of each on 5,000 new rows."""

import numpy as np
from _harness import in_r, mean_time, measure_beside, planted, row

import logitfdr as lf
from logitfdr.logistic import log_loss

CALL = 'cv.glmnet(X, y, family = "binomial", standardize = FALSE, nfolds = 10)'


def losses(rows, features, correlation, seed):
    """Our timing and the peer's on one data set, each with its test loss as the value."""
    X, y, _ = planted(rows + 5000, features, min(rows, features) // 25, correlation, seed=seed)
    new = X[rows:]
    labels = y[rows:]
    X = np.asfortranarray(X[:rows])
    y = y[:rows]
    theirs = in_r("glmnet", CALL, 'as.matrix(coef(fit, s = "lambda.min"))', X=X, y=y)
    ours = measure_beside(theirs, lambda: lf.tune_lasso(X, y))
    if theirs.skipped:
        return ours, theirs
    own = log_loss(ours.value.intercept + new @ ours.value.coef, labels).mean()
    other = log_loss(theirs.value[0] + new @ theirs.value[1:], labels).mean()
    return ours._replace(value=own), theirs._replace(value=other)


def compare(rows, features, correlation, data_sets):
    ours, theirs = zip(*(losses(rows, features, correlation, seed) for seed in range(data_sets)), strict=True)
    note = ""
    if not theirs[0].skipped:
        own = np.mean([timing.value for timing in ours])
        other = np.mean([timing.value for timing in theirs])
        note = f"test loss {own:.3f} against its {other:.3f}, on {data_sets} data sets"
    size = f"{rows:,} × {features:,}, correlation {correlation:g}"
    return row("tuned lasso", size, mean_time(ours), "cv.glmnet", mean_time(theirs), 10, note)


def run():
    yield compare(rows=250, features=500, correlation=0, data_sets=12)
    yield compare(rows=1000, features=1000, correlation=0.8, data_sets=3)
    yield compare(rows=200, features=10_000, correlation=0, data_sets=5)
    yield compare(rows=5000, features=200, correlation=0.5, data_sets=3)
