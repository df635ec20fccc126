"""A tuned fit against cv.glmnet with ten folds, with the loss of each on 5,000 new rows."""

import numpy as np
from _harness import in_r, measure, planted, row

import logitfdr as lf
from logitfdr.fitting.mle import log_loss

CALL = 'cv.glmnet(X, y, family = "binomial", standardize = FALSE, nfolds = 10)'


def compare(rows, features, correlation):
    X, y, _ = planted(rows + 5000, features, min(rows, features) // 25, correlation)
    X, y, new, labels = np.asfortranarray(X[:rows]), y[:rows], X[rows:], y[rows:]
    ours = measure(lambda: lf.tune_lasso(X, y))
    theirs = in_r("glmnet", CALL, 'as.matrix(coef(fit, s = "lambda.min"))', X=X, y=y)
    note = f"test loss {log_loss(ours.value.intercept + new @ ours.value.coef, labels).mean():.3f}"
    if not theirs.skipped:
        note += f" against its {log_loss(theirs.value[0] + new @ theirs.value[1:], labels).mean():.3f}"
    return row(
        "tuned lasso",
        f"{rows:,} × {features:,}, correlation {correlation:g}",
        ours,
        "cv.glmnet",
        theirs,
        10,
        note,
    )


def run():
    for size in [(250, 500, 0), (1000, 1000, 0.8), (200, 10_000, 0), (5000, 200, 0.5)]:
        yield compare(*size)
