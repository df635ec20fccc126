"""The logistic loss and its derivatives."""

import numpy as np
import pytest
from scipy.stats import bernoulli

from logitfdr import logistic

LOG_ODDS = np.linspace(-8, 8, 33)
STEP = 1e-5


@pytest.mark.parametrize("y", [0.0, 1.0])
def test_each_function_is_the_slope_of_the_one_before(y):
    def slope(function):
        return (function(LOG_ODDS + STEP, y) - function(LOG_ODDS - STEP, y)) / (2 * STEP)

    assert logistic.log_loss(LOG_ODDS, y) == pytest.approx(-bernoulli.logpmf(y, logistic.risk(LOG_ODDS)))
    assert logistic.residuals(LOG_ODDS, y) == pytest.approx(-slope(logistic.log_loss))
    assert logistic.curvature(LOG_ODDS) == pytest.approx(-slope(logistic.residuals))


def test_a_confident_right_prediction_keeps_its_digits():
    tiny = pytest.approx(np.exp(-100), rel=1e-12, abs=0)
    assert logistic.log_loss(100.0, 1.0) == tiny
    assert logistic.residuals(100.0, 1.0) == tiny
    assert logistic.curvature(100.0) == tiny
