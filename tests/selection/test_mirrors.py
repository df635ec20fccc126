import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logitfdr.analysis.shared.mirrors import cauchy_critical_strength, sign_correlation
from sklearn.linear_model import LogisticRegression

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors.gaussian_mirror import mirror_statistics
from logitfdr.selection.mirrors.splitting import cauchy_ratios, scale_free
from logitfdr.selection.mirrors.statistics import MIRRORS, as_knockoff_pair, knockoff_form
from logitfdr.selection.p_values.likelihood import signal_strength
from logitfdr.selection.thresholds import bh_levels

quarters = st.integers(-80, 80).map(lambda k: k / 4)  # exact in binary, so that ties stay ties


@settings(deadline=None, derandomize=True)
@given(quarters, quarters)
def test_mirror_statistics_are_knockoff_statistics(first, second):
    own, other = as_knockoff_pair(first, second)
    for mirror in MIRRORS:
        assert knockoff_form(own, other, mirror) == lf.mirror_statistic(first, second, mirror)
    assert lf.mirror_statistic(first, second, "product") == own**2 - other**2
    assert lf.mirror_statistic(first, second, "sum") == 2 * np.sign(own - other) * max(own, other)
    assert lf.mirror_statistic(first, second, "min") == 2 * (own - other)


def test_scale_free_p_values_are_uniform_at_any_scale():
    pair = np.random.default_rng(0).normal(size=(2, 20_000))
    for _, p_values in (scale_free(*(7 * pair)), cauchy_ratios(*(pair * np.logspace(-2, 2, 20_000)))):
        assert np.mean(p_values < 0.1) == pytest.approx(0.1, abs=0.007)  # three standard errors


@pytest.mark.parametrize("correlation", [0, -0.5, 0.9])
def test_the_signs_of_two_nulls_are_tied_as_the_book_says(correlation):
    draws = 100_000
    covariance = [[1, correlation], [correlation, 1]]
    first, second = np.random.default_rng(0).multivariate_normal([0, 0], covariance, (2, draws))
    signs = np.sign(lf.mirror_statistic(first, second))
    assert signs.prod(axis=1).mean() == pytest.approx(sign_correlation(correlation), abs=3 / np.sqrt(draws))


def test_cauchy_bh_has_power_only_above_its_critical_strength():
    truth = np.arange(200_000) < 40_000
    noise = np.random.default_rng(0).normal(size=(2, len(truth)))

    def power(strength):
        _, p_values = cauchy_ratios(*(noise + strength * truth))
        return np.mean(bh_levels(p_values)[truth] <= 0.1)

    critical = cauchy_critical_strength(truth.mean(), 0.1)
    assert power(0.8 * critical) < 0.01
    assert power(1.2 * critical) > 0.3


@pytest.mark.parametrize("rows", [400, 45])  # with few rows, fits are too far apart to share a Hessian
def test_the_gaussian_mirror_is_its_definition(rows):
    data = Data.checked(*lf.Model(rows / 8, 0.5, 4, prevalence=0.4).draw(8, rng=1)[:2])
    noise, expected = np.random.default_rng(0).standard_normal((8, rows), dtype=np.float32), []
    for j, z in enumerate(noise):
        x, others = data.X[:, j], np.column_stack([np.ones(rows), np.delete(data.X, j, axis=1)])
        own, added = np.sqrt(np.linalg.lstsq(others, np.column_stack([x, z]))[1])
        c = own / added
        model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10, fit_intercept=False)
        plus, minus = model.fit(np.column_stack([x + c * z, x - c * z, others]), data.y).coef_[0, :2]
        expected.append(plus * minus * (own**2 / rows + c**2))
    assert mirror_statistics(data, noise) == pytest.approx(expected, abs=2e-4 * np.abs(expected).max())


def test_the_linear_mirror_holds_its_fdr():
    random, truth, scores = np.random.default_rng(0), np.arange(60) < 20, []
    for _ in range(200):
        X = random.normal(size=(200, 60)) + 0.7 * random.normal(size=(200, 1))
        M = lf.linear_gaussian_mirror(X, 5 + X @ truth + 3 * random.normal(size=200), rng=random)
        selected = lf.threshold(M, 0.2) <= M
        scores.append([(selected & ~truth).sum() / max(selected.sum(), 1), selected[truth].mean()])
    (fdr, power), (error, _) = np.mean(scores, axis=0), np.std(scores, axis=0) / np.sqrt(200)
    assert fdr < 0.2 + 2 * error and power > 0.85


def test_the_signal_strength_is_recovered_from_the_mle():
    found = []
    for seed in range(20):
        X, y, _ = lf.Model(8, 1, 5, "two-point", prevalence=0.3).draw(100, rng=seed)
        found.append(signal_strength(lf.mle(X, y), y)[0])
    assert np.mean(found) == pytest.approx(5, abs=3 * np.std(found) / np.sqrt(20))
    assert np.std(found) < 1.5
