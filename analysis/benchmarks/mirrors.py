"""The debiased lasso against hidimstat's linear one, and the Gaussian mirror against p separate fits."""

import numpy as np
from _harness import in_python, mean_scores, mean_time, measure, measure_beside, planted, row
from logitfdr.analysis.shared.scores import score
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors.gaussian_mirror import mirror_statistics
from logitfdr.selection.thresholds import bh_levels

DATA_SETS = 4
HIDIMSTAT_SETUP = "model = hidimstat.DesparsifiedLasso(random_state=0)"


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


def debiased(seed):
    """Our timing and the peer's on one data set, with the FDP and TPP of their p-values at level 0.1."""
    X, y, truth = planted(500, 1000, 10, correlation=0.5, kappa2=9, seed=seed)
    theirs = in_python("hidimstat", HIDIMSTAT_SETUP, "model.fit_importance(X, y)", "model.pvalues_", X=X, y=y)
    ours = measure_beside(theirs, lambda: lf.debiased_lasso(X, y))
    own_p_values = 2 * ndtr(-np.abs(ours.value.coef / ours.value.se))
    other_p_values = np.ones(len(truth)) if theirs.skipped else theirs.value
    ours = ours._replace(value=score(bh_levels(own_p_values) <= 0.1, truth))
    theirs = theirs._replace(value=score(bh_levels(other_p_values) <= 0.1, truth))
    return ours, theirs


def run():
    ours, theirs = zip(*map(debiased, range(DATA_SETS)), strict=True)
    note = (
        "another estimator: ours is logistic, and it fits a line to the labels. "
        f"{mean_scores(ours)}; its {mean_scores(theirs)}; means of {DATA_SETS} data sets"
    )
    peer = "hidimstat's linear one"
    yield row("debiased lasso", "500 × 1,000", mean_time(ours), peer, mean_time(theirs), 10, note)

    X, y, _ = planted(3000, 500, 50, correlation=0.2, kappa2=2)
    noise = np.random.default_rng(1).standard_normal((500, 3000), dtype=np.float32)
    data = Data.checked(X, y)
    theirs = measure(lambda: one_by_one(data.X, y, noise.astype(float)), memory=False)
    ours = measure_beside(theirs, lambda: mirror_statistics(data, noise))
    gap = np.abs(ours.value - theirs.value).max() / np.abs(theirs.value).max()
    note = f"statistics differ by {gap:.0e} of the largest"
    yield row("Gaussian mirror", "3,000 × 500", ours, "p warm-started fits", theirs, 20, note)
