import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import logitfdr as lf
from logitfdr.theory.quadrature import logistic_normal

MODEL = lf.Model(delta=2, sparsity=0.1, kappa2=4)


def by_ratio(low, high):
    return st.floats(np.log(low), np.log(high)).map(lambda value: float(np.clip(np.exp(value), low, high)))


models = st.builds(
    lf.Model,
    by_ratio(0.02, 100),
    by_ratio(0.001, 1),
    by_ratio(0.05, 100),
    st.sampled_from(["gaussian", "two-point"]),
    st.none() | st.floats(0.01, 0.99),
)


def label_equations(fit):
    """The last three equations by brute force: a fine grid in Z₁ and Z₂, and the prox by bisection."""
    model, kappa = fit.model, fit.model.kappa2**0.5
    z1, z2 = np.meshgrid(np.linspace(-7, 7, 281), np.linspace(-7, 7, 701), indexing="ij")
    mass = np.exp(-(z1**2 + z2**2) / 2)
    mass /= mass.sum()
    h, risk = fit.intercept + kappa * fit.alpha * z1 + fit.sigma * z2, expit(model.intercept + kappa * z1)

    def residual(h):
        low, high = h - fit.gamma, h
        for _ in range(45):
            middle = (low + high) / 2
            above = middle + fit.gamma * expit(middle) > h
            low, high = np.where(above, low, middle), np.where(above, middle, high)
        return expit(low)

    e0, e1 = residual(h), residual(-h)

    def mean(function):
        return np.sum(mass * ((1 - risk) * function(e0) + risk * function(e1)))

    return [
        mean(np.square) / fit.r**2,
        np.sum(mass * risk * (1 - risk) * (e0 + e1)) / fit.theta,
        mean(lambda e: 1 / (1 + fit.gamma * e * (1 - e))) / (1 - fit.gamma / (fit.sigma * fit.tau)),
        np.sum(mass * (1 - risk) * e0) / np.sum(mass * risk * e1),
    ]


@pytest.mark.parametrize(
    ("setting", "lam"),
    [
        ((0.02, 0.001, 100, "two-point", 0.01), 0.5),
        ((100, 1, 100, "gaussian", 0.99), 0.001),
        ((0.3, 0.5, 0.05, "gaussian", 0.9), 0.02),
        ((1, 0.05, 60, "gaussian", None), 2),
        ((5, 1, 5, "gaussian", 0.638257), 0),
        ((5, 1, 5, "gaussian", 0.759951), 0),
    ],
)
def test_far_corners_satisfy_the_equations_by_another_quadrature(setting, lam):
    assert label_equations(lf.solve(lf.Model(*setting), lam)) == pytest.approx([1] * 4, abs=2e-6)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(models, by_ratio(0.001, 300))
def test_every_setting_in_the_promised_range_is_solved(model, lam):
    fit = lf.solve(model, lam)
    selected = model.sparsity * fit.tpp / (1 - fit.fdp)
    assert fit.residual <= 1e-8
    assert 0 <= fit.fdp <= 1 - model.sparsity + 1e-12  # never worse than choosing at random
    assert selected <= model.delta * (1 + 1e-7)  # a lasso selects at most n columns
    assert 0.4 < fit.accuracy < 1


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(models, st.permutations([0.003, 0.1, 0.1, 0.5, 4.0, np.inf]))
def test_a_curve_equals_its_points_in_any_order(model, lams):
    curve = lf.solve(model, lams)
    assert curve.mse == pytest.approx([lf.solve(model, lam).mse for lam in lams], rel=1e-5)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(models)
def test_no_penalty_beats_the_tuned_one(model):
    best = lf.tune(model)
    assert best.mse <= lf.solve(model, np.geomspace(0.003, 100, 50)).mse.min() + 1e-6 * model.kappa2


def test_hopeless_signals_tune_to_the_zero_fit():
    best = lf.tune(lf.Model(0.02, 1, 0.05, "two-point"))
    assert (best.lam, best.mse, best.tpp, best.fdp) == (np.inf, 0.05, 0, 0)


def test_swapping_the_classes_only_flips_the_intercept():
    rare, common = (lf.solve(lf.Model(2, 0.1, 4, prevalence=share), 0.2) for share in (0.1, 0.9))
    assert (rare.mse, rare.accuracy, rare.intercept) == pytest.approx(
        (common.mse, common.accuracy, -common.intercept)
    )


def test_the_normal_mixture_is_the_logistic_function():
    t = np.linspace(-40, 40, 8001)
    assert np.abs(logistic_normal(t, np.float64(0))[0] - expit(t)).max() < 1e-9


@pytest.mark.parametrize("penalty", ["lasso", "scad", "mcp", "bridge", "adaptive"])
@pytest.mark.parametrize("signal", ["gaussian", "two-point", lf.Signal([0, 3], [1, 0.2], [3, 1])])
def test_limits_of_a_users_function_match_the_closed_forms(penalty, signal):
    fit = lf.solve(lf.Model(2, 0.1, 2, signal), 0.6, penalty)
    assert fit.limit(lambda estimate, truth: (estimate - truth) ** 2) == pytest.approx(fit.mse, rel=1e-6)
    assert fit.limit(lambda estimate, truth: (estimate != 0) & (truth != 0)) == pytest.approx(0.1 * fit.tpp)


def test_a_sample_of_effects_behaves_like_the_law_it_came_from():
    from scipy.stats import norm

    sample = norm.ppf((np.arange(2000) + 0.5) / 2000)
    assert lf.solve(lf.Model(2, 0.1, 4, sample), 0.3).mse == pytest.approx(lf.solve(MODEL, 0.3).mse, rel=1e-3)


@pytest.mark.parametrize("penalty", ["bridge", "adaptive"])
def test_an_infinite_weight_at_zero_lets_the_oracle_select_no_null(penalty):
    fit = lf.solve(MODEL, 0.3, penalty)
    assert fit.fdp == 0 and 0.5 < fit.tpp < 1


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_the_mle_is_solved_up_to_its_phase_transition_and_refused_beyond(prevalence):
    least = lf.mle_boundary(4, prevalence)
    assert lf.solve(lf.Model(1.01 * least, 1, 4, prevalence=prevalence), 0).alpha > 4
    with pytest.raises(lf.NoSolutionError, match="phase transition"):
        lf.solve(lf.Model(0.99 * least, 1, 4, prevalence=prevalence), [0.1, 0])


def test_unpenalised_signals_that_separate_the_classes_are_reported():
    with pytest.raises(lf.NoSolutionError, match="MCP leaves large coefficients unpenalised"):
        lf.solve(lf.Model(0.5, 0.5, 10), 0.2, "mcp")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((-1,), "lam must be 0 or more"),
        ((np.nan,), "lam must be 0 or more"),
        (("big",), "lam must be a number"),
        (([],), "lam must be a number"),
        ((np.ones(200_000),), "number of penalties"),
        ((1, "ridge"), "penalty must be one of"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        lf.solve(MODEL, *arguments)


def test_a_solution_is_a_table_with_a_row_for_each_penalty():
    table = lf.solve(MODEL, [0.3, 0.1]).to_frame()
    assert list(table.lam) == [0.3, 0.1]
    assert table.fdp[0] == pytest.approx(lf.solve(MODEL, 0.3).to_frame().fdp[0])


def test_a_function_that_already_averages_is_refused():
    with pytest.raises(ValueError, match="each element"):
        lf.solve(MODEL, 0.3).limit(lambda estimate, truth: np.mean((estimate - truth) ** 2))
