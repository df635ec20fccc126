"""The debiased lasso against hidimstat's linear one, and the Gaussian mirror against p separate fits."""

import numpy as np
from _harness import in_python, measure, planted, row
from sklearn.linear_model import LogisticRegression

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors.gaussian_mirror import mirror_statistics


def one_by_one(X, y, noise):
    """The Gaussian mirror by p fits of scikit-learn's L-BFGS, each started at the full MLE."""
    rows, features = X.shape
    model = LogisticRegression(C=np.inf, tol=1e-7, warm_start=True, max_iter=1000).fit(X, y)
    coef = model.coef_[0].copy()
    intercept = model.intercept_.copy()

    # cⱼ² is the ratio of what the other columns leave of column j and of its noise.
    design = np.column_stack([np.ones(rows), X])
    precision = np.linalg.inv(design.T @ design)
    overlap = noise @ design
    slopes = overlap @ precision
    tau2 = 1 / np.diag(precision)[1:]
    noise_left = (noise**2).sum(1) - (overlap * slopes).sum(1) + np.diag(slopes, 1) ** 2 * tau2
    c2 = tau2 / noise_left

    wider = np.column_stack([X, noise[0]])
    statistic = np.empty(features)
    for j in range(features):
        wider[:, -1] = noise[j]
        model.coef_ = np.append(coef, 0)[None]
        model.intercept_ = intercept.copy()
        b, d = model.fit(wider, y).coef_[0, [j, -1]]
        statistic[j] = (b**2 - d**2 / c2[j]) / 4 * (tau2[j] / rows + c2[j])
    return statistic


def run():
    wide, labels, _ = planted(500, 1000, 20, correlation=0.5)
    theirs = in_python(
        "hidimstat", "", "hidimstat.DesparsifiedLasso().fit_importance(X, y)", X=wide, y=labels
    )
    yield row(
        "debiased lasso",
        "500 × 1,000",
        measure(lambda: lf.debiased_lasso(wide, labels)),
        "hidimstat",
        theirs,
        10,
    )

    X, y, _ = planted(3000, 500, 50, correlation=0.2, kappa2=2)
    noise = np.random.default_rng(1).standard_normal((500, 3000), dtype=np.float32)
    data = Data.checked(X, y)
    ours = measure(lambda: mirror_statistics(data, noise))
    theirs = measure(lambda: one_by_one(data.X, y, noise.astype(float)), memory=False)
    gap = np.abs(ours.value - theirs.value).max() / np.abs(theirs.value).max()
    note = f"statistics differ by {gap:.0e} of the largest"
    yield row("Gaussian mirror", "3,000 × 500", ours, "p warm-started fits", theirs, 20, note)
