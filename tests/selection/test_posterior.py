"""The chain samples the posterior that is documented, and the rule built on it holds its FDR."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from logitfdr.analysis.shared.matrices import plant
from logitfdr.analysis.shared.scores import score
from scipy.stats import norm

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.posterior import method as posterior
from logitfdr.selection.posterior import prior


def weighted_prior_draws(data, entry, share, rng, draws=300_000):
    """Coefficients from the prior, with the weights that make them a sample of the posterior."""
    rows, features = data.X.shape
    size, width = np.exp(rng.normal(np.log([0.5, 1]), 1, (4 * draws, 2))).T
    allowed = np.flatnonzero((size >= 1.5 / np.sqrt(rows * data.y.var())) & (width >= size))[:draws]
    size, width, shape = size[allowed, None], width[allowed, None], (len(allowed), features)
    narrow = rng.choice([-1, 1], shape) * size * rng.normal(1, 0.25, shape)
    coef = np.where(rng.random(shape) < rng.beta(1, 2, size.shape), width * rng.normal(size=shape), narrow)
    inside = rng.random(shape) < 0.5
    centre = np.log(data.y.mean() / (1 - data.y.mean()))
    intercept = rng.normal(centre, 0.8, len(coef))
    log_odds = intercept[:, None] + (coef * inside) @ data.X.T
    log_weight = log_odds @ data.y - np.logaddexp(0, log_odds).sum(axis=1)
    log_weight += norm.logpdf(intercept, 0, 10) - norm.logpdf(intercept, centre, 0.8)
    log_weight += np.log(np.cumprod([1, *entry]))[inside.sum(axis=1)] + inside @ np.log(share)
    weight = np.exp(log_weight - log_weight.max())
    return coef * inside, weight / weight.sum()


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize("group", [[0, 1, 2, 3], [0, 0, 1, 2]])
def test_the_chain_agrees_with_importance_sampling_where_no_gaussian_approximation_would(
    monkeypatch, group, gram
):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(36, 4)) + rng.normal(size=(36, 1)))
    X[:, 1], X[:, 3] = X[:, 0] + 0.3 * X[:, 1], np.arange(36) < 3
    data = Data.checked(X, rng.logistic(size=36) < 0.6 * X[:, 0] - 2)
    group, sizes = np.array(group), np.bincount(group)
    variables, others = np.sqrt(sizes).sum(), np.arange(4)
    entry = 0.9 * (others + 2) / (others + 4) * (others + 1) / (variables - others)
    entry = np.minimum(entry, sizes.max() ** -0.5)
    coef, weight = weighted_prior_draws(data, entry, sizes[group] ** -0.5, rng)
    expected = np.stack([weight @ (coef > 0), weight @ (coef < 0)])
    if sizes.max() > 1:
        expected = np.column_stack([[weight @ coef[:, :2].any(axis=1), 0], expected[:, 2:]])

    monkeypatch.setattr(posterior, "MOST_GRAM", 100 if gram else 0)
    sampler = posterior.Sampler(data, group, rng)
    sampler.run(100, 1)
    sampler.refit()
    batches = sampler.run(800, 20)[0]
    se = np.sqrt(batches.var(axis=0, ddof=1) / 20 + expected * (1 - expected) * (weight @ weight))
    assert se.max() < 0.01
    assert (np.abs(batches.mean(axis=0) - expected) <= 4 * se).all()


@given(st.lists(st.sampled_from([0, 0.01, 0.2, 0.5]) | st.floats(0, 1), min_size=1), st.floats(0.01, 0.9))
@settings(derandomize=True, deadline=None)
def test_a_list_takes_the_surest_first_and_spends_at_most_its_share_of_the_level(errors, fdr):
    errors = np.array(errors)
    selected = prior.error_levels(errors) <= fdr
    if selected.any():
        assert errors[selected].mean() <= 0.8 * fdr + 1e-12
        assert errors[selected].max() <= max(0.5, fdr)
        assert errors[selected].max() <= errors[~selected].min(initial=1)
    assert selected[errors < min(0.79 * fdr, 0.5)].all()


@pytest.mark.parametrize(
    ("matrix", "truth", "least_power"),
    [("skewed", "usual", 0.7), ("binary", "usual", 0.7), ("counts", "three", 0.9), ("skewed", "none", 0)],
)
def test_the_fdr_holds_with_power(matrix, truth, least_power):
    rng, scores = np.random.default_rng(2), []
    for _ in range(40):
        X, y, coef = plant(rng, matrix, truth)
        scores.append(list(score(lf.select(X, y, rng=rng).selected, coef).values()))
    fdp, tpp = np.transpose(scores)
    assert fdp.mean() <= 0.1 + 2 * fdp.std(ddof=1) / np.sqrt(40)
    assert tpp.mean() >= least_power


def test_seeds_agree_and_no_seed_repeats():
    rng, overlaps = np.random.default_rng(3), []
    for _ in range(20):
        X, y, _ = plant(rng, "Wisconsin")
        one, other = (lf.select(X, y, rng=seed) for seed in (1, 2))
        overlaps.append(
            1 - np.sum(one.selected ^ other.selected) / max(np.sum(one.selected | other.selected), 1)
        )
    assert (one.statistic != other.statistic).any()
    assert np.mean(overlaps) >= 0.9
    assert (lf.select(X, y).statistic == lf.select(X, y).statistic).all()


def test_one_huge_effect_neither_hides_small_ones_nor_leaks_to_its_neighbours():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(4000, 30))
    X[:, 1:6] += 2 * X[:, :1]
    y = rng.logistic(size=4000) < 8 * X[:, 0] + 0.5 * X[:, -3:].sum(axis=1)
    assert np.flatnonzero(lf.select(X, y, fdr=0.02).selected).tolist() == [0, 27, 28, 29]


def test_separated_classes_and_tiny_tables_get_an_answer():
    rng = np.random.default_rng(5)
    X = rng.normal(size=(66, 5))
    assert np.flatnonzero(lf.select(X, X[:, 2] > 0).selected).tolist() == [2]
    assert lf.select(X[:, 2:3], X[:, 2] > 0).selected.all()
    assert "only 2 rows" in lf.select(X, np.arange(66) < 2).advice
    assert not lf.select(X[:2], [0, 1]).selected.any()


def test_too_many_signals_and_too_low_a_level_are_refused(monkeypatch):
    X, y, _ = plant(np.random.default_rng(6), "counts")
    with pytest.raises(ValueError, match=r"0\.001"):
        lf.select(X, y, fdr=1e-4)
    monkeypatch.setattr(posterior, "MOST_SIGNALS", 4)
    with pytest.raises(lf.NoSolutionError, match=r"too many for a sparse model.*debiased"):
        lf.select(X, y)
