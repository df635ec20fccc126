import numpy as np
import pytest
from scipy.stats import nbinom, poisson

import logitfdr as lf
from logitfdr.selection.knockoffs.familywise import allowed_negatives
from logitfdr.studies import load_study


@pytest.mark.parametrize("k", [1, 4, 10, 50])
@pytest.mark.parametrize("level", [0.01, 0.1, 0.9])
def test_each_rule_takes_the_largest_v_that_its_law_allows(k, level):
    for rule, tail in {
        "negative-binomial": lambda v: nbinom.sf(k - 1, v, 0.5),
        "poisson": lambda v: poisson.sf(k - 1, v),
    }.items():
        v = allowed_negatives(k, level, rule)
        assert tail(v + 1) > level and (v == 0 or tail(v) <= level)


def test_with_fair_signs_the_default_holds_its_level_and_the_printed_rule_does_not():
    statistics = np.random.default_rng(0).normal(size=(3000, 60))
    for rule, expected in {"negative-binomial": 0.0898, "poisson": 0.151}.items():
        errors = [np.sum(lf.familywise_threshold(W, 10, 0.1, rule) <= W) >= 10 for W in statistics]
        assert np.mean(errors) == pytest.approx(expected, abs=3 * 0.0065)  # three standard errors


def test_on_real_fits_too():
    runs = load_study("error_rates").results().query("signals == 10")
    assert (runs["false_negative-binomial_10"] >= 10).mean() < 0.1 < (runs["false_poisson_10"] >= 10).mean()


def test_too_few_negatives_select_every_positive_and_too_strict_a_level_nothing():
    assert lf.familywise_threshold([3, 2, 0, -1, 0.5], k=20) == 0.5
    assert lf.familywise_threshold([3, 2, 1], k=1) == np.inf
