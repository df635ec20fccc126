import numpy as np
import pytest
from scipy.special import expit

import logitfdr as lf


@pytest.mark.parametrize("prevalence", [0.01, 0.3])
def test_a_cohort_has_its_prevalence_and_signal_strength(prevalence):
    X, y, coef = lf.Model(5000, 0.5, 9, "two-point", prevalence).draw(20, rng=1)
    assert y.mean() == pytest.approx(prevalence, abs=4 * (prevalence / len(y)) ** 0.5)
    assert np.var(X @ coef) == pytest.approx(9, rel=4 * (2 / len(y)) ** 0.5)


def test_sampling_by_outcome_matches_picking_from_a_population():
    model = lf.Model(1000, 0.5, 4, "two-point", prevalence=0.5, population_prevalence=0.05)
    X, y, coef = model.draw(20, rng=1)
    population = np.random.default_rng(2).normal(scale=2, size=1_000_000)
    risk = expit(model.intercept + population)
    assert y.mean() == 0.5 and risk.mean() == pytest.approx(0.05, abs=5e-4)
    for label, weights in ((1, risk), (0, 1 - risk)):
        drawn = X[y == label] @ coef
        error = drawn.std() / len(drawn) ** 0.5
        assert drawn.mean() == pytest.approx(np.average(population, weights=weights), abs=4 * error)


def test_a_seed_repeats_but_is_not_the_users_own_stream():
    model = lf.Model(1, 0.1, 1)
    assert np.array_equal(model.draw(30, rng=0).X, model.draw(30, rng=0).X)
    assert not np.isin(model.draw(16, rng=0).X * 4, np.random.default_rng(0).standard_normal(1000)).any()


@pytest.mark.parametrize(
    "bad",
    [
        {"delta": 0},
        {"delta": "2"},
        {"sparsity": 1.5},
        {"kappa2": np.nan},
        {"prevalence": 1},
        {"signal": "cauchy"},
        {"signal": [1, 0, 2]},
        {"signal": []},
    ],
)
def test_an_impossible_model_is_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        lf.Model(**{"delta": 1, "sparsity": 0.1, "kappa2": 1} | bad)
