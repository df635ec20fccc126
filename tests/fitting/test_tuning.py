import numpy as np
import pytest

import logitfdr as lf
from logitfdr.fitting.tuning import GRID, stratified_folds
from logitfdr.logistic import log_loss

MODEL = lf.Model(2, 0.2, 6, prevalence=0.4)


@pytest.mark.parametrize("method", ["loo", "kfold"])
def test_held_out_loss_is_that_of_separate_fits(method):
    X, y, _ = MODEL.draw(25, rng=0)
    lams, predictions = [0.2, 0.6, 0.1], np.empty((3, 50))
    for out in np.eye(50, dtype=bool) if method == "loo" else stratified_folds(y, 5, 1):
        path = lf.lasso_path(X[~out], y[~out], lams)
        predictions[:, out] = path.intercept[:, None] + path.coef @ X[out].T
    fit = lf.tune_lasso(X, y, method, lams=lams, rng=1)
    expected = log_loss(predictions, y).mean(axis=1)
    assert fit.loss == pytest.approx(expected, abs=1e-3)
    assert fit.lam == lams[expected.argmin()]
    assert fit.held_out == pytest.approx(predictions[expected.argmin()], abs=0.01)
    assert fit.coef == pytest.approx(lf.lasso_path(X, y, fit.lam).coef[0], abs=2e-3)


def test_approximate_leave_one_out_agrees_with_the_exact_one():
    X, y, _ = MODEL.draw(200, rng=0)
    approximate = lf.tune_lasso(X, y)
    exact = lf.tune_lasso(X, y, "loo", lams=approximate.lams)
    assert approximate.loss == pytest.approx(exact.loss, abs=0.02)
    assert exact.loss[approximate.loss.argmin()] - exact.loss.min() < 0.005 < np.ptp(exact.loss) / 10


def test_stopping_early_costs_next_to_nothing():
    regrets = []
    for seed in range(20):
        X, y, _ = MODEL.draw(100, rng=seed)
        early = lf.tune_lasso(X, y)
        assert len(early.lams) < 60
        regrets.append(early.loss.min() - lf.tune_lasso(X, y, lams=early.lams[0] * GRID[:60]).loss.min())
    assert np.mean(regrets) < 0.002


def test_folds_are_a_stratified_partition():
    y = np.arange(103) < 11
    folds = np.array(stratified_folds(y, 5, 0))
    assert (folds.sum(axis=0) == 1).all()
    assert np.ptp(folds.sum(axis=1)) == np.ptp(folds[:, y].sum(axis=1)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "cv"}, "one of"), ({"method": "kfold", "folds": 1}, "folds"), ({"lams": [0, 1]}, "above 0")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        lf.tune_lasso(*MODEL.draw(20, rng=0)[:2], **options)
