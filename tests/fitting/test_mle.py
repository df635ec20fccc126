import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import logitfdr as lf


def test_agrees_with_glm_in_r():
    i, j = np.ogrid[1:61, 1:6]
    X = j * np.sin(i * j + j * j)
    fit = lf.mle(X, X[:, 0] - X[:, 2] / 2 + 2 * np.cos(7.7 * i[:, 0]) > 0.5)
    assert fit.intercept == pytest.approx(-0.61417, abs=1e-6)
    assert fit.coef == pytest.approx([1.429297, 0.183496, -0.430141, 0.023485, 0.033317], abs=1e-6)
    assert fit.se == pytest.approx([0.55886, 0.254066, 0.1556, 0.112083, 0.087096], abs=1e-5)
    centred = X - X.mean(axis=0)
    assert fit.tau == pytest.approx(np.diag(np.linalg.inv(centred.T @ centred)) ** -0.5)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(features=st.integers(1, 30), ratio=st.floats(2, 6), binary=st.booleans(), seed=st.integers(0, 10**6))
def test_it_raises_exactly_when_a_linear_programme_separates_the_classes(features, ratio, binary, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(int(ratio * features) + 3, features))
    X = 1.0 * (X > 0.8) if binary else X  # rare binary columns separate with ties
    y = random.logistic(size=len(X)) < 2 * X[:, 0]
    signed = np.column_stack([np.ones(len(X)), X]) * (2 * y - 1)[:, None]
    assume(0 < y.mean() < 1 and np.linalg.matrix_rank(signed) == features + 1)
    if linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1)).fun < -1e-7:
        with pytest.raises(lf.NoSolutionError, match="separates"):
            lf.mle(X, y)
    else:
        residual = y - (1 + np.tanh(lf.mle(X, y).log_odds / 2)) / 2
        assert np.abs(residual @ X).max() < 1e-7


def test_dependent_columns_are_named_as_such():
    X, y, _ = lf.Model(20, 0.5, 1).draw(5, rng=0)
    with pytest.raises(lf.NoSolutionError, match="dependent"):
        lf.mle(np.column_stack([X, X[:, 0] - X[:, 1]]), y)
