import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import logitfdr as lf
from logitfdr.datasets import with_products
from logitfdr.fitting.entry import entry_penalties
from logitfdr.fitting.problem import Problem
from logitfdr.fitting.solver import Solver


def sample(rows=120, features=60, seed=0):
    return lf.Model(rows / features, 0.2, 4, prevalence=0.35).draw(features, rng=seed)[:2]


def violation(X, y, path, weights=1.0, intercept=True):
    """The KKT conditions of equation (3), written out apart from the library's own check."""
    residual = y - expit(path.intercept[:, None] + path.coef @ X.T)
    assert not intercept or np.abs(residual.mean(axis=1)).max() < 1e-8
    score = residual @ X / len(y) * X.shape[1] / path.lams[:, None]
    with np.errstate(invalid="ignore"):
        on = np.abs(score - np.sign(path.coef) * weights)
    return np.where(path.coef != 0, on, np.abs(score) - weights).max()


# glmnet 4.1.6: lambda = 0.04, standardize = FALSE, thresh = 1e-14. The intercept comes first.
@pytest.mark.parametrize(
    ("weights", "intercept", "expected"),
    [
        (None, True, [-0.475575, 0.762086, 0, -0.321098, 0, 0.005404]),
        (None, False, [0, 0.730615, 0, -0.305412, 0, 0.008681]),
        ([0, 2, 1, 0.5, 1.5], True, [-0.514828, 1.261428, 0, -0.356575, 0, 0]),
        ([0, 2, 1, 0.5, 1.5], False, [0, 1.203187, 0, -0.338313, 0, 0.002775]),
    ],
)
def test_agrees_with_glmnet(weights, intercept, expected):
    i, j = np.ogrid[1:61, 1:6]
    X = j * np.sin(i * j + j * j)
    y = X[:, 0] - X[:, 2] / 2 + 2 * np.cos(7.7 * i[:, 0]) > 0.5
    path = lf.lasso_path(X, y, lf.from_glmnet(0.04, 5), intercept, weights)
    assert np.append(path.intercept, path.coef) == pytest.approx(expected, abs=1e-4)
    assert lf.to_glmnet(path.lams, 5) == pytest.approx(0.04)


def test_agrees_with_scikit_learn():
    X, y = sample()
    peer = LogisticRegression(
        C=float(lf.to_sklearn(0.2, *X.shape)),
        l1_ratio=1,
        solver="saga",
        tol=1e-9,
        max_iter=10**5,
        random_state=0,
    )
    assert lf.lasso_path(X, y, 0.2).coef == pytest.approx(peer.fit(X, y).coef_, abs=2e-3)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    rows=st.integers(2, 90),
    features=st.integers(1, 120),
    factor=st.sampled_from([0, 1, 30]),
    kind=st.sampled_from(["plain", "binary", "copies", "scaled", "shifted", "heavy", "constant"]),
    intercept=st.booleans(),
    weighted=st.booleans(),
    seed=st.integers(0, 10**6),
)
def test_every_point_is_optimal(rows, features, factor, kind, intercept, weighted, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features)) + factor * random.normal(size=(rows, 1))
    y = np.append([0, 1], random.logistic(size=rows - 2) < 2 * X[2:, 0])
    X = {
        "plain": X,
        "binary": 1.0 * (X > 1),
        "copies": X[:, random.integers(features, size=features)],
        "scaled": X * 10 ** random.uniform(-4, 4, features),
        "shifted": X + 1000,
        "heavy": X**5,
        "constant": np.where(np.arange(features) % 2, X, 0.1),
    }[kind]
    weights = random.choice([0.3, 1, 5, np.inf], features) if weighted else np.ones(features)
    assert violation(X, y, lf.lasso_path(X, y, None, intercept, weights), weights, intercept) <= 1e-4


def test_columns_that_share_a_large_mean_are_fitted_without_an_intercept():
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = 1000 + random.normal(size=(60, 30))
        y = 1.0 * (random.logistic(size=60) < 2 * (X[:, 0] - 1000))
        assert violation(X, y, lf.lasso_path(X, y, intercept=False), np.ones(30), False) <= 1e-4


def test_far_down_the_path_of_near_copies():
    table = lf.load_wisconsin()
    X, y = with_products(table[0]).to_numpy(), np.asarray(table[1], float)
    lams = lf.lasso_path(X, y).lams[0] * np.array([1e-2, 1e-4, 1e-6])
    assert violation(X, y, lf.lasso_path(X, y, lams)) <= 1e-4


def test_the_default_grid_starts_where_the_first_column_enters():
    X, y = sample()
    path = lf.lasso_path(X, y)
    assert not path.coef[0].any() and lf.lasso_path(X, y, path.lams[0] * 0.999).coef.any()
    assert path.to_frame().shape == (100, 61)


def test_penalties_keep_their_order_and_zero_is_the_mle():
    X, y = sample(300, 20)
    path = lf.lasso_path(X, y, [0.1, 50, 0, 0.3, 0.1])
    for lam, coef in zip(path.lams, path.coef, strict=True):
        assert coef == pytest.approx(lf.lasso_path(X, y, lam).coef[0], abs=1e-3)
    assert path.coef[2] == pytest.approx(lf.mle(X, y).coef)


def test_separable_unpenalised_columns_raise():
    X, y = sample()
    X[:, 0] = y
    with pytest.raises(lf.NoSolutionError, match="separates"):
        lf.lasso_path(X, y, 0.5, weights=np.arange(60) > 0)
    with pytest.raises(lf.NoSolutionError, match="separates"):
        lf.lasso_path(X, y, 0)


def test_any_layout_and_any_two_labels_give_one_fit():
    X, y = sample()
    expected = lf.lasso_path(X, y, 0.3).coef
    for columns, labels in [
        (pd.DataFrame(X), np.where(y, "M", "B")),
        (X.copy("C"), 2 * y - 1),
        (X.tolist(), y > 0),
    ]:
        assert lf.lasso_path(columns, labels, 0.3).coef == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[1, 2], [np.nan, 1], [0, 1]]}, "row 2, column 1"),
        ({"X": [["a", 2], [1, 1], [0, 1]]}, "real numbers"),
        ({"X": [1, 2, 3]}, "rows and columns"),
        ({"y": [0, 1]}, "3 rows"),
        ({"y": [0, 1, 2]}, "two classes"),
        ({"y": [0, 1, np.nan]}, "missing"),
        ({"y": ["a", "b", None]}, "missing"),
        ({"lams": [1, -1]}, "negative"),
        ({"lams": []}, "one or more"),
        ({"weights": [1]}, "one for each column"),
        ({"weights": [1, np.nan]}, "from 0 to infinity"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        lf.lasso_path(**{"X": [[1, 2], [3, 1], [0, 1]], "y": [0, 1, 1]} | change)


def test_entry_penalties_match_a_very_fine_grid_and_have_no_ties():
    X, y = sample(300, 40)
    entries = entry_penalties(X, y)
    fine = lf.lasso_path(X, y, entries.max() * np.logspace(0.001, -3, 5000))
    expected = (fine.lams[:, None] * (fine.coef != 0)).max(axis=0)
    assert entries == pytest.approx(expected, rel=0.01)  # a step of the library's grid is 4.7%
    assert len(set(entries)) == 40


@pytest.mark.parametrize("shift", [0, 1e4])
def test_the_check_of_a_wide_path_finds_what_a_plain_sum_finds(shift):
    rng = np.random.default_rng(0)
    X = shift + rng.normal(size=(40, 2000)) * rng.uniform(0.5, 2, 2000)
    y = np.arange(40) % 2
    problem = Problem(X, y, intercept=True, weights=None)
    lams = problem.lam_max * np.linspace(1.2, 0.6, 25)
    empty_fits = np.zeros((len(lams), 2001))
    largest_score = np.abs((y - 0.5) @ X).max() * 2000 / 40
    expected = np.maximum(largest_score / lams - 1, 0)
    assert problem.verify(lams, empty_fits)[2] == pytest.approx(expected, abs=1e-8)


def test_no_column_that_the_solver_skips_is_beyond_its_penalty():
    X, y, _ = lf.Model(delta=0.03, sparsity=0.003, kappa2=4).draw(3000, rng=0)
    problem = Problem(X, y, intercept=True, weights=None)
    solver = Solver(problem)
    skipped = []
    for lam in problem.lam_max * np.logspace(0, -2, 100):
        solver.advance(lam)
        scores = np.abs(problem.Z @ solver.checked)
        assert (scores <= solver.ceiling + 1e-5 * scores.max()).all()
        assert (scores <= 1.0002 * lam * solver.penalty_per_lam * problem.weights)[1:].all()
        skipped.append(np.mean(solver.ceiling > 1.01 * scores))
    assert np.mean(skipped) > 0.5
