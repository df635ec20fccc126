import numpy as np
import pytest
from sklearn.linear_model import Lasso

import logitfdr as lf
from logitfdr.fitting.debiasing import influence


def correlated(random, rows, features):
    lags = np.abs(np.subtract.outer(np.arange(features), np.arange(features)))
    return random.normal(size=(rows, features)) @ np.linalg.cholesky(0.5**lags).T


def test_the_nodewise_lasso_agrees_with_scikit_learn():
    X = correlated(np.random.default_rng(0), 80, 120)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    directions = influence(X, X[:, :0], np.full(80, 0.5))
    for j in (0, 50, 119):
        others, residual = np.delete(X, j, axis=1), X[:, j]
        for _ in range(15):  # the scaled lasso, by alternating between the fit and its noise level
            penalty = np.sqrt(np.log(121) / 80) * residual.std()
            residual = X[:, j] - Lasso(penalty, tol=1e-8).fit(others, X[:, j]).predict(others)
        expected = residual / np.mean(residual * X[:, j] / 4)
        assert np.linalg.norm(directions[:, j] - expected) < 0.03 * np.linalg.norm(expected)


def test_null_statistics_are_standard_normal_and_signals_are_far_less_shrunk():
    random, coef = np.random.default_rng(0), np.where(np.arange(400) % 50 == 0, 0.6, 0)
    z, debiased, lasso = [], [], []
    for _ in range(20):
        X = correlated(random, 300, 400)
        y = random.logistic(size=300) < X @ coef - 0.5
        fit = lf.debiased_lasso(X, y)
        z.append((fit.coef / fit.se)[coef == 0])
        debiased.append(fit.coef[coef != 0].mean())
        lasso.append(lf.tune_lasso(X, y).coef[coef != 0].mean())
    assert np.mean(np.abs(z) > 1.96) == pytest.approx(0.05, abs=0.012)  # the standard error is about 0.003
    assert abs(np.mean(debiased) - 0.6) < abs(np.mean(lasso) - 0.6) / 2


def test_rare_columns_are_not_found_by_their_carriers_sharing_the_common_label():
    random = np.random.default_rng(0)
    fit = lf.debiased_lasso(random.random((500, 300)) < 0.02, random.random(500) < 0.1)
    assert np.mean(fit.coef / fit.se < -1.96) < 0.025


def test_a_column_that_only_tracks_a_covariate_gets_no_credit():
    random = np.random.default_rng(0)
    age, X = random.normal(size=600), random.normal(size=(600, 20))
    X[:, 0] += 2 * age
    y = random.logistic(size=600) < 2 * age
    alone, adjusted = lf.debiased_lasso(X, y), lf.debiased_lasso(X, y, covariates=age)
    assert abs(adjusted.coef[0] / adjusted.se[0]) < 3 < alone.coef[0] / alone.se[0]
