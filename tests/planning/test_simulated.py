from dataclasses import replace

import numpy as np
import pytest

import logitfdr as lf
from logitfdr.methods import DEFAULT
from logitfdr.planning.approximation import Approximation, describe_signals, draw_signals
from logitfdr.planning.columns import Columns
from logitfdr.planning.goal import Goal, Outline, OutOfReach
from logitfdr.planning.predicted import predicted_power
from logitfdr.planning.simulated import Trial, _standard_score, calibrate

OUTLINE = Outline(features=100, signals=10, n=300, kappa2=4, fdr=0.1, signal="two-point", prevalence=0.5)
COLUMNS = Columns(100)


def theory(outline):
    return predicted_power(DEFAULT, outline)


@pytest.fixture(scope="module")
def curve():
    return Approximation(draw_signals(COLUMNS, OUTLINE, 5000), theory, gives_sets=True)


def toy_method(is_found, seed=0):
    """A simulator in which `is_found(n, noise, random)` says which signals are found."""
    random = np.random.default_rng(seed)

    def simulate(outline, count):
        for _ in range(count):
            signals = describe_signals(COLUMNS, np.ones(10), random.normal(size=10))
            found = is_found(outline.n, signals.noise[:, 0], random)
            yield Trial(signals, found, found)

    return simulate


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("half_way", [60, 1500, 20_000])
def test_the_search_finds_a_slow_curve_that_the_theory_gets_wrong(curve, half_way, seed):
    def truth(n):
        return n / (n + half_way)

    method = toy_method(lambda n, noise, random: random.random(10) < truth(n), seed)
    outline, found, _ = calibrate(OUTLINE, Goal("n", 0.6), curve, method)
    assert found.error < 0.05 / 3
    assert truth(outline.n) == pytest.approx(0.6, abs=3 * found.error)


def test_the_control_variates_remove_the_chance_that_they_can_see(curve):
    method = toy_method(lambda n, noise, random: noise > -0.5)
    _, found, batches = calibrate(OUTLINE, None, curve, method)
    plain_error = np.sqrt(0.6915 * 0.3085 / (10 * sum(len(batch.trials) for batch in batches)))
    assert found.error < plain_error / 2
    assert found.power == pytest.approx(0.6915, abs=3 * found.error + 0.005)  # Φ(0.5)


def test_a_power_that_levels_off_below_the_goal_is_reported(curve):
    method = toy_method(lambda n, noise, random: random.random(10) < 0.4)
    with pytest.raises(OutOfReach) as caught:
        calibrate(OUTLINE, Goal("n", 0.9), curve, method)
    assert caught.value.power == pytest.approx(0.4, abs=0.1)  # three standard errors of one batch


def test_the_score_of_a_real_study_has_the_approximations_law():
    columns = Columns(4, 0.7)
    outline = Outline(4, 1, 40, 30, 0.1, "two-point", 0.3, 0.01)
    random = np.random.default_rng(0)
    scores = []
    for _ in range(400):
        X, y, coef = outline.model.draw(4, rng=random, root=columns.root)
        scores.append(_standard_score(outline, X, y, coef, columns.root, random))
    assert np.cov(scores, rowvar=False) == pytest.approx(columns.correlation, abs=0.21)  # 3 standard errors


def test_the_three_z_scores_are_those_of_least_squares():
    random = np.random.default_rng(0)
    columns = Columns(8, pilot=np.corrcoef(random.normal(size=(8, 12))))
    coef = np.array([0, 1, 0, 0, -2, 0, 0, 0.0])
    score = random.normal(size=8)

    def fit(others):
        places = [4, 1, *others]
        precision = np.linalg.inv(columns.correlation[np.ix_(places, places)])
        return 1 / precision[0, 0], -precision[0] @ score[places] / np.sqrt(precision[0, 0])

    nulls = [0, 2, 3, 5, 6, 7]
    expected = [fit([]), min(fit([null]) for null in nulls), fit(nulls)]
    signals = describe_signals(columns, coef, score)
    assert np.column_stack([signals.share[1], signals.noise[1]]) == pytest.approx(np.array(expected))


def test_correlation_costs_samples_and_the_processes_do_not_matter():
    study = {"features": 30, "signals": 5, "kappa2": 2, "power": 0.8, "method": "bhq"}
    plan = lf.sample_size(**study, correlation=0.9, jobs=1)
    assert plan.n > 3 * lf.sample_size(**study, jobs=1).n
    assert plan.error <= 0.012 and "simulation" in str(plan) and "0.9 between neighbours" in str(plan)
    assert lf.sample_size(**study, correlation=0.9, jobs=2).n == plan.n


@pytest.mark.parametrize("study", [{"kappa2": 4, "n": 50}, {"auc": 0.99, "n": 600}])
def test_a_small_class_or_a_high_auc_is_simulated(study):
    """The study `default_plans` checks such plans for the default method, which takes longer."""
    plan = lf.sample_size(features=8, signals=4, **study, fdr=0.3, method="knockoff", jobs=1)
    model = lf.Model(plan.n / 8, 0.5, plan.kappa2, "two-point", 0.5)
    samples = [model.draw(8, rng=seed) for seed in range(100)]
    found = [lf.select(X, y, 0.3, "knockoff", rng=0).selected[coef != 0].mean() for X, y, coef in samples]
    assert plan.error is not None and np.mean(found) > 0.2
    assert plan.power == pytest.approx(
        np.mean(found), abs=3 * np.hypot(plan.error, np.std(found) / 10) + 1e-3
    )


def test_the_lasso_is_planned_by_the_theory_for_correlated_columns():
    plan = lf.sample_size(60, 6, kappa2=4, n=300, method="lasso", correlation=0.7)
    model = lf.Model(5, 0.1, 4, "two-point", 0.5, correlation=Columns(60, 0.7).correlation)
    assert (plan.power, plan.error) == (pytest.approx(lf.power(model, 0.1, "lasso")), None)
    assert plan.power < plan.sensitivity().named["independent"] - 0.1


def test_a_plan_beyond_both_theory_and_simulation_says_so():
    plan = lf.sample_size(500, 25, auc=0.99, power=0.5, method="lasso")
    assert plan.error is None and "can be out by more than 0.05" in str(plan)


@pytest.mark.parametrize("method", ["auto", "knockoff"])
@pytest.mark.parametrize("power", [0.5, 0.9])
@pytest.mark.parametrize(("signals", "odds_ratio"), [(12, 2), (25, 1.5)])
def test_next_to_no_correlation_costs_next_to_nothing(signals, odds_ratio, power, method):
    plan = lf.sample_size(500, signals, odds_ratio=odds_ratio, power=power, method=method)
    question = replace(plan.question, columns=Columns(500, 0.001))
    # A power from 2,000 draws has an error of 0.01, which is worth 1% to 2% of the rows.
    assert question.value(question.rough_power()) == pytest.approx(plan.n, rel=0.03)
