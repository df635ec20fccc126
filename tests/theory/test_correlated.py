"""The lasso and knockoffs on correlated columns."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from logitfdr.analysis.shared.correlations import blocks, factors, model_of
from sklearn.linear_model import Lasso

import logitfdr as lf
from logitfdr.correlation import chain_matrix
from logitfdr.studies import load_study
from logitfdr.theory.correlated import lasso_limits

PLAIN = lf.Model(2, 0.1, 4, "two-point")
CHAIN = replace(PLAIN, correlation=0.5)


@pytest.mark.parametrize("correlation", [0, None, np.eye(50)])
def test_the_identity_is_system_six(correlation):
    assert lf.solve(replace(PLAIN, correlation=correlation), 0.5).mse == lf.solve(PLAIN, 0.5).mse


@pytest.mark.parametrize("exact", [PLAIN, lf.Model(0.7, 0.05, 9, prevalence=0.5, population_prevalence=0.05)])
def test_monte_carlo_near_the_identity_gives_system_six_back(exact):
    near = replace(exact, correlation=1e-9)
    lams = [0.1, 0.3, 0.7]
    found, expected = lf.solve(near, lams), lf.solve(exact, lams)
    for name in ("mse", "fdp", "tpp"):
        assert np.all(
            abs(getattr(found, name) - getattr(expected, name)) < 4 * getattr(found, f"{name}_error")
        )
    assert max(found.fdp_error.max(), found.tpp_error.max()) < 0.01
    assert found.accuracy == pytest.approx(expected.accuracy, abs=0.005)
    assert lf.tune(near).lam == pytest.approx(lf.tune(exact).lam, rel=0.05)
    power = lf.power(near, 0.2)
    assert abs(power - lf.power(exact, 0.2)) < 3 * power.error < 0.04


def test_without_a_penalty_only_the_noise_of_each_coefficient_changes():
    """Zhao, Sur and Candès (2022): α and σ stay, and a chain inflates variances by (1 + ρ²)/(1 − ρ²)."""
    exact = lf.solve(lf.Model(8, 0.1, 4), 0)
    found = lf.solve(lf.Model(8, 0.1, 4, correlation=0.5), 0)
    # 60,000 independent noises, fed back through the system, give σ a relative error of 0.005.
    assert [found.alpha, found.sigma] == pytest.approx([exact.alpha, exact.sigma], rel=0.015)
    assert found.mse == pytest.approx(4 * (exact.alpha - 1) ** 2 + exact.sigma**2 * 5 / 3, rel=0.03)


def test_the_gaussian_lasso_is_scikit_learns():
    correlation = factors(60, 0.7)
    model = replace(PLAIN, correlation=correlation)
    limits = lasso_limits(model)
    fit = lf.solve(model, 0.4)
    root = np.linalg.cholesky(correlation).T
    for scores, found in zip(
        limits.draws.scores(fit.theta, fit.nu)[:5], limits.coefficients(0.4, limits.draws), strict=False
    ):
        peer = Lasso(alpha=0.4 / 60, fit_intercept=False, tol=1e-10).fit(
            root, np.linalg.solve(root.T, scores)
        )
        assert found == pytest.approx(fit.scale * peer.coef_, abs=0.02)
    assert fit.limit(lambda estimate, truth: (estimate - truth) ** 2) == pytest.approx(fit.mse, rel=2e-3)


def test_an_answer_does_not_depend_on_what_was_asked_before():
    lasso_limits.cache_clear()
    alone = lf.solve(CHAIN, 0.7)
    lasso_limits.cache_clear()
    among_others = lf.solve(CHAIN, [0.05, 0.7, np.inf])
    assert (alone.tpp, alone.mse) == (among_others[1].tpp, among_others[1].mse)
    assert (among_others[2].tpp, among_others[2].fdp, among_others[2].alpha) == (0, 0, 0)


def test_the_stated_errors_are_the_spread_over_seeds():
    model = replace(PLAIN, correlation=blocks(100, 0.5))
    fits = [lasso_limits(model, seed).solution(0.9) for seed in range(12)]
    for name in ("mse", "fdp", "tpp"):
        spread = np.std([getattr(fit, name) for fit in fits], ddof=1)
        stated = np.mean([getattr(fit, f"{name}_error") for fit in fits])
        assert 0.4 < spread / stated < 1.65, name  # a spread of 12 has a relative error of 0.21


def stored(design, correlation, procedure):
    runs = load_study("correlated").results().query("features == 1000")
    rows = runs[(runs.design == design) & (runs.correlation == correlation) & (runs.procedure == procedure)]
    return rows.groupby("at")[["fdp", "tpp"]].mean()


@pytest.mark.parametrize(
    ("design", "correlation"), [("chain", 0.5), ("chain", 0.8), ("blocks", 0.5), ("null blocks", 0.9)]
)
def test_the_lasso_is_within_two_hundredths_of_stored_simulations(design, correlation):
    means = stored(design, correlation, "lasso")  # their standard errors are below 0.008
    fit = lf.solve(model_of(design, correlation, 2, 0.1, 4, "two-point", 1000), means.index.to_numpy())
    assert fit.fdp == pytest.approx(means.fdp.to_numpy(), abs=0.02)
    assert fit.tpp == pytest.approx(means.tpp.to_numpy(), abs=0.02)


def test_knockoffs_are_within_two_hundredths_of_stored_simulations():
    means = stored("chain", 0.5, "knockoff")
    assert [lf.power(CHAIN, level) for level in means.index] == pytest.approx(means.tpp.tolist(), abs=0.02)


def test_independent_columns_are_the_usual_best_case_but_no_bound():
    bound = lf.power(PLAIN, 0.1, "lasso")
    assert lf.power(CHAIN, 0.1, "lasso") < bound - 0.1
    assert lf.power(model_of("null blocks", 0.9, 2, 0.1, 4, "two-point", 200), 0.1, "lasso") > bound + 0.1


@pytest.mark.parametrize(
    "correlation",
    [0.5 + 0.5 * np.eye(150), np.corrcoef(np.random.default_rng(0).normal(size=(100, 30))), -0.9],
    ids=["one factor", "singular", "negative"],
)
def test_hard_matrices_give_a_whole_curve(correlation):
    curve = lf.tradeoff(lf.Model(1, 0.1, 4, correlation=correlation))
    assert curve.cutoff[0] < 0.06 and curve.tpp[0] > 0.2 and curve.tpp[-1] == 0


@pytest.mark.parametrize("correlation", [0.6, chain_matrix(0.6, 10)])
def test_draws_have_the_correlation_the_places_and_the_signal_strength(correlation):
    model = lf.Model(4000, 0.3, 4, signal=[1], correlation=correlation, places=[2, 3, 4])
    X, _, coef = model.draw(rng=0)
    assert np.cov(X.T) * 10 == pytest.approx(chain_matrix(0.6, 10), abs=0.03)  # 4 standard errors
    assert np.flatnonzero(coef).tolist() == [2, 3, 4]
    assert coef @ chain_matrix(0.6, 10) @ coef / 10 == pytest.approx(4)


def test_a_model_keeps_its_own_copy_of_the_matrix_and_compares_by_value():
    matrix = chain_matrix(0.5, 20)
    model = replace(PLAIN, correlation=matrix)
    matrix[0, 1] = 0
    assert {model} == {pickle.loads(pickle.dumps(model)), replace(PLAIN, correlation=chain_matrix(0.5, 20))}
    assert model != replace(PLAIN, correlation=chain_matrix(0.4, 20))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"correlation": 1}, r"in \(-1, 1\)"),
        ({"correlation": "high"}, "must be a number"),
        ({"correlation": np.ones((3, 2))}, "square"),
        ({"correlation": [[1, 0], [0]]}, "square"),
        ({"correlation": 2 * np.eye(10)}, "diagonal"),
        ({"correlation": [[1, 0.5], [0.1, 1]]}, "symmetric"),
        ({"correlation": [[1, 2], [2, 1]]}, "between -1 and 1"),
        ({"correlation": [[1, np.nan], [np.nan, 1]]}, "missing"),
        ({"correlation": 1.9 * np.eye(3) - 0.9}, "positive semidefinite"),
        ({"correlation": np.eye(3)}, "no signal"),
        ({"correlation": np.eye(20), "places": [1, 2, 3]}, "places lists 3"),
        ({"places": [0, 20]}, "columns 0 to 19"),
        ({"places": [1, 1]}, "twice"),
        ({"places": [True, False]}, "flatnonzero"),
    ],
)
def test_a_bad_matrix_or_list_of_places_is_refused_with_the_reason(options, cause):
    with pytest.raises(ValueError, match=cause):
        replace(PLAIN, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lf.power(CHAIN, method="best"), "independent columns"),
        (lambda: lf.power(CHAIN, method="ds"), "independent columns"),
        (lambda: lf.power(CHAIN, as_printed=True), "independent columns"),
        (lambda: lf.solve(CHAIN, 0.5, "mcp"), "independent columns"),
        (lambda: lf.linear_tradeoff(CHAIN, 1), "independent columns"),
        (lambda: lf.solve(CHAIN, 0), "MLE does not exist"),
        (lambda: lf.power(replace(PLAIN, correlation=np.ones((10, 10)))), "singular"),
        (lambda: replace(PLAIN, correlation=np.eye(10)).draw(20), "10 columns"),
    ],
)
def test_what_the_theory_does_not_cover_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
