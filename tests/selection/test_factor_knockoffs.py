import numpy as np
import pandas as pd
import pytest
from logitfdr.analysis.shared.matrices import chain

import logitfdr as lf
from logitfdr.selection.knockoffs import factor_model
from logitfdr.selection.knockoffs.factor_model import FactorKnockoffs
from logitfdr.studies import load_study


def factors_and_blocks(rng, rows, features):
    """Two factors and blocks of three columns, with unequal scales. Returns X and its covariance."""
    loadings = rng.normal(size=(features, 2))
    block = np.array([[1, 0.7, -0.3], [0.7, 1, 0], [-0.3, 0, 1]])
    scales = rng.uniform(0.5, 5, features)
    covariance = (loadings @ loadings.T + np.kron(np.eye(features // 3), block)) * np.outer(scales, scales)
    return rng.normal(size=(rows, features)) @ np.linalg.cholesky(covariance).T, covariance


@pytest.mark.parametrize("grouped", [False, True])
def test_the_joint_covariance_given_the_covariates(grouped):
    rng = np.random.default_rng(0)
    rows = 300
    X, covariance = factors_and_blocks(rng, rows, 2400)
    age = rng.normal(size=(rows, 1))
    labels = np.arange(2400) // 2 if grouped else np.arange(2400)
    model = FactorKnockoffs(X + 3 * age + 10, age, groups=labels if grouped else None)

    scales = np.sqrt(np.diag(covariance))
    own = X / scales
    other = (model.draw(rng=0) - 3 * age - 10) / scales
    correlation = covariance / np.outer(scales, scales)
    apart = labels != labels[:, None]
    bound = 6 * np.sqrt(2 / rows)  # standard errors, for the largest of six million entries
    assert np.abs(other.T @ other / rows - correlation).max() < bound
    assert np.abs(own.T @ other / rows - correlation)[apart].max() < bound
    # A swap keeps each block's correlations, and yet knockoffs differ at least half as much as exact ones.
    first = np.arange(0, 2400, 6)
    gaps = (own[:, first + 1] * (other[:, first + 2] - own[:, first + 2])).mean(axis=0)
    assert abs(gaps.mean()) < 4 * gaps.std() / np.sqrt(len(gaps))
    exact_gap = np.diag(lf.GaussianKnockoffs(correlation[:600, :600]).gap).mean()
    assert ((own - other) ** 2).mean() / 2 > exact_gap / 2


@pytest.mark.parametrize("count", [0, 1, 7])
def test_the_number_of_factors_is_found(count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1500)) + rng.normal(size=(100, count)) @ rng.normal(0, 0.3, (count, 1500))
    assert FactorKnockoffs(X).factors.shape[1] == count


def test_blocks_keep_the_neighbours_that_factors_alone_lose(monkeypatch):
    X = chain(np.random.default_rng(0), 200, 2000, 0.8)

    def correlation_with_neighbour():
        return (FactorKnockoffs(X).draw(rng=0)[:, 1:] * X[:, :-1]).mean()

    assert correlation_with_neighbour() == pytest.approx(0.8, abs=0.02)
    monkeypatch.setattr(factor_model, "MOST_MEMBERS", 1)
    assert correlation_with_neighbour() < 0.5


def test_the_stored_fdr_is_within_its_level_with_power():
    cells = load_study("wide_knockoffs").results().groupby(["level", "law"])
    assert (cells.fdp.mean() <= cells["level"].first() + 2.5 * cells.fdp.sem()).all()
    power = cells.tpp.mean()[0.2]
    assert power["weak chain"] > 0.8 and power.mean() > 0.5


@pytest.mark.parametrize("options", [{}, {"groups": "auto"}, {"covariates": ["age"], "statistic": "lsm"}])
def test_a_wide_table_with_copies_sums_and_categories(options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 4100))
    X[:, 1:30] = X[:, :1]
    X[:, 30] = X[:, 31] + X[:, 32]
    table = pd.DataFrame(X).add_prefix("gene").assign(site=list("abcd") * 10, age=rng.normal(size=40))
    y = X[:, 100] > 0
    found = lf.select(table, y, method="knockoff", rng=0, **options)
    assert "factors" in found.detail
    assert found.to_frame().statistic.idxmax() == "gene100"


def test_the_limits_are_named():
    y = np.arange(6) % 2
    X = np.random.default_rng(0).normal(size=(6, 20_001))
    with pytest.raises(ValueError, match="at most 20,000 columns"):
        lf.select(X, y, method="knockoff")
    with pytest.raises(ValueError, match=r"covariance of 4,000 columns at most.*factor model"):
        lf.select(X[:, :4001], y, method="knockoff", covariance=np.eye(4001))
