import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf

import logitfdr as lf
from logitfdr.constructions import CONSTRUCTIONS
from logitfdr.selection.knockoffs.statistics import mle_difference

CORRELATION = 0.6 ** np.abs(np.subtract.outer(np.arange(6), np.arange(6)))
CORRELATION[0, 5] = CORRELATION[5, 0] = -0.2
# knockpy 1.3.5's compute_smatrix on that matrix, with the tolerance that its solvers leave.
KNOCKPY = {
    "mvr": [0.30701, 0.27797, 0.33929, 0.33929, 0.27798, 0.307],
    "sdp": [0.53991, 0.3391, 0.60633, 0.60633, 0.3391, 0.53991],
    "equicorrelated": [0.44902] * 6,
}


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_constructions_agree_with_knockpy(name):
    assert CONSTRUCTIONS[name](CORRELATION) == pytest.approx(KNOCKPY[name], abs=3e-3)


@pytest.mark.parametrize("name", CONSTRUCTIONS)
@pytest.mark.parametrize("noise", [1, 0.01])
def test_constructions_are_feasible_on_hard_matrices(name, noise):
    random = np.random.default_rng(0)
    X = random.normal(size=(90, 4)) @ random.normal(size=(4, 80)) + noise * random.normal(size=(90, 80))
    correlation = np.corrcoef(X.T)
    s = CONSTRUCTIONS[name](correlation)
    assert s.min() > 0 and np.linalg.eigvalsh(2 * correlation - np.diag(s)).min() > 0
    assert name != "sdp" or s.sum() > CONSTRUCTIONS["mvr"](correlation).sum()


@pytest.mark.parametrize("groups", [None, list("aabbbcc")])
@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_the_joint_covariance_given_the_covariates(name, groups):
    random, scales, correlation = np.random.default_rng(0), np.arange(1.0, 8), np.eye(7)
    correlation[:6, :6] = CORRELATION
    covariance, age = correlation * np.outer(scales, scales), random.normal(size=(40_000, 1))
    X = random.multivariate_normal(np.zeros(7), covariance, len(age)) + 3 * age + 10
    sampler = lf.GaussianKnockoffs(covariance, name, groups)
    both = np.hstack([X, sampler.draw(X, age, rng=0)]) - 3 * age - 10
    cross = covariance - sampler.gap
    error = both.T @ both / len(age) - np.block([[covariance, cross], [cross, covariance]])
    assert np.abs(error / np.outer(*[np.tile(scales, 2)] * 2)).max() < 0.03  # 4 standard errors
    labels = np.array(groups or range(7))
    assert np.abs(sampler.gap[labels != labels[:, None]]).max() < 1e-12


@pytest.mark.parametrize("statistic", [lf.lcd, lf.lsm, mle_difference])
def test_a_swap_flips_the_sign_and_nothing_else(statistic):
    X, y, _ = lf.Model(15, 0.3, 4).draw(20, rng=0)
    knockoffs, swap, age = (
        lf.independent_knockoffs(X, 0),
        np.arange(20) % 3 == 0,
        np.cos(np.arange(300.0) ** 2),
    )
    W = statistic(X, knockoffs, y, covariates=age)
    swapped = statistic(np.where(swap, knockoffs, X), np.where(swap, X, knockoffs), y, covariates=age)
    assert np.array_equal(swapped, np.where(swap, -W, W)) and W[swap].any()


@pytest.mark.parametrize("statistic", [lf.lcd, lf.lsm])
def test_a_knockoff_that_is_a_copy_says_nothing(statistic):
    X, y, _ = lf.Model(10, 0.3, 4).draw(20, rng=0)
    assert not statistic(X, X, y).any()


def test_statistics_are_those_of_the_fit_on_all_columns():
    X, y, _ = lf.Model(6, 0.3, 4).draw(30, rng=0)
    knockoffs = lf.independent_knockoffs(X, 0)
    both = np.hstack([X, knockoffs])
    sizes = np.abs(lf.lasso_path(both, y, 0.4).coef[0])
    assert lf.lcd(X, knockoffs, y, 0.4) == pytest.approx(sizes[:30] - sizes[30:], abs=2e-3)
    assert np.abs(lf.lsm(X, knockoffs, y)).max() == pytest.approx(lf.lasso_path(both, y).lams[0], rel=1e-3)


def test_the_seed_that_made_the_data_does_not_make_its_knockoffs():
    X = np.random.default_rng(0).standard_normal((400, 400))
    for knockoffs in (lf.independent_knockoffs(X, 0), lf.GaussianKnockoffs(np.eye(400)).draw(X, rng=0)):
        assert abs(np.mean(X * knockoffs)) < 0.01


def test_the_estimated_covariance_is_ledoit_and_wolfs_but_keeps_near_copies():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 100)) + 0.4 * random.normal(size=(200, 1))
    X /= X.std(axis=0)
    assert lf.estimate_covariance(X) == pytest.approx(ledoit_wolf(X)[0])
    X[:, 1] = 0.99 * X[:, 0] + 0.14 * X[:, 1]
    assert lf.estimate_covariance(X)[0, 1] > 0.97 > 0.8 > ledoit_wolf(X)[0][0, 1]


@pytest.mark.parametrize("covariance", [[[1, 2], [2, 1]], [[1, 0.5], [0, 1]], [[1, 0]], [[0, 0], [0, 1]]])
def test_a_bad_covariance_is_refused(covariance):
    with pytest.raises(ValueError, match="covariance must be"):
        lf.GaussianKnockoffs(covariance)


def test_too_many_columns_are_refused_before_their_covariance_is_made():
    with pytest.raises(ValueError, match="5,000"):
        lf.estimate_covariance(np.ones((3, 100_000)))
