import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import logitfdr as lf
from logitfdr.cli.main import main
from logitfdr.effect_sizes import auc_of
from logitfdr.planning.finite import PREDICTED, selections
from logitfdr.studies import load_study

STUDY = {"features": 500, "signals": 25, "method": "knockoff"}


@pytest.fixture(scope="module")
def plan():
    return lf.sample_size(**STUDY, kappa2=4, fdr=0.1, power=0.6)


def test_any_three_quantities_give_back_the_fourth(plan):
    known = {"n": plan.n, "kappa2": 4, "fdr": 0.1, "power": plan.power}
    assert plan.power == pytest.approx(0.6, abs=0.01) and plan.power >= 0.6 - 1e-3
    for name in ("kappa2", "fdr", "power"):
        found = lf.sample_size(**STUDY, **{key: value for key, value in known.items() if key != name})
        assert getattr(found, name) == pytest.approx(known[name], rel=0.03)


def test_three_measures_of_one_effect_give_one_plan(plan):
    assert plan.odds_ratio == pytest.approx(np.exp(2 / 5))
    for effect in ({"odds_ratio": plan.odds_ratio}, {"odds_ratio": 1 / plan.odds_ratio}, {"auc": plan.auc}):
        assert lf.sample_size(**STUDY, **effect, power=0.6).n == pytest.approx(plan.n, abs=1)


def test_the_auc_is_scikit_learns_on_a_large_sample():
    model = lf.Model(20_000, 1, 3, "two-point", 0.1)
    X, y, coef = model.draw(10, rng=0)
    assert roc_auc_score(y, X @ coef) == pytest.approx(auc_of(model), abs=0.004)  # three standard errors


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.1, 0.2, 0.5]))
def test_the_rule_applied_to_many_draws_is_the_librarys_threshold(seed, fdr):
    random = np.random.default_rng(seed)
    statistics = random.normal(1.5, size=(3, 40)) * (random.random((3, 40)) < 0.8)
    assert np.array_equal(selections(statistics, fdr), [lf.threshold(row, fdr) <= row for row in statistics])


@pytest.mark.parametrize("method", ["knockoff", "knockoff-lsm"])
def test_many_signals_have_the_limits_power_and_few_have_less(method):
    model = lf.Model(1, 0.05, 4, "two-point", 0.5)
    limit = lf.power(model, 0.1, method)
    assert PREDICTED[method](model, 100_000, 0.1) == pytest.approx(limit, abs=0.015)
    assert PREDICTED[method](model, 200, 0.1) < limit - 0.1


@pytest.mark.parametrize("name", ["plans", "default_plans"])
def test_stored_studies_reach_their_planned_power(name):
    study = load_study(name)
    runs = study.results()
    plans = runs.groupby(list(study.settings[0]), dropna=False)
    assert plans.ngroups >= 20
    assert (plans.tpp.mean() - plans.power.mean()).abs().max() <= 0.05  # standard errors are 0.01 to 0.025
    assert (plans.fdp.mean() <= plans.fdr.mean() + 3 * plans.fdp.sem()).all()


def test_a_case_control_plan_keeps_its_ratio_and_states_its_limits():
    plan = lf.sample_size(**STUDY, odds_ratio=1.4, power=0.7, controls_per_case=3)
    assert plan.controls == 3 * plan.cases and plan.n == 4 * plan.cases
    assert f"{plan.cases} cases" in str(plan) and "matched designs are not covered" in str(plan)
    for population in (0.001, 0.05, 0.25):
        known = lf.sample_size(
            **STUDY, odds_ratio=1.4, n=plan.n, controls_per_case=3, population_prevalence=population
        )
        assert known.power >= 0.7 - 0.005


def test_a_case_control_plan_from_an_auc_is_that_of_the_worse_population():
    study = STUDY | {"auc": 0.8, "power": 0.8, "controls_per_case": 1}
    each = [lf.sample_size(**study, population_prevalence=share).n for share in (0.01, 0.5)]
    plan = lf.sample_size(**study)
    assert (plan.n, plan.auc) == (max(each), pytest.approx(0.8))


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"signals": 5, "kappa2": 4, "power": 0.8}, r"at least 10 variables.*level of 0\.2"),
        ({"signals": 8, "kappa2": 4, "power": 0.8, "fdr": 0.12, "method": "ds"}, r"level of 0\.13"),
        ({"n": 100, "power": 0.9}, "however large the effects: the most is 0"),
    ],
)
def test_a_goal_out_of_reach_says_what_could_be(options, advice):
    with pytest.raises(lf.NoSolutionError, match=advice):
        lf.sample_size(**STUDY | options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"signals": 500}, "signals must be"),
        ({"kappa2": None}, "n and the effect size are missing"),
        ({"n": 900, "fdr": 0.1}, "all four are given"),
        ({"auc": 0.8}, "one way only"),
        ({"kappa2": None, "odds_ratio": 1}, "odds_ratio"),
        ({"kappa2": None, "auc": 0.4}, "auc"),
        ({"power": 80}, "power must be"),
        ({"prevalence": 0.2, "controls_per_case": 1}, "not both"),
        ({"correlation": 1}, "correlation"),
        ({"pilot": np.eye(20)}, "pilot has 20 columns"),
        ({"method": "magic"}, "method must be one of"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        lf.sample_size(**STUDY | {"kappa2": 4, "power": 0.5} | options)


def test_the_command_gives_the_librarys_plan(plan, capsys):
    words = "plan --features 500 --signals 25 --kappa2 4 --power 0.6 --method knockoff"
    assert main([*words.split(), "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["n"], answer["power"], answer["sentence"]) == (plan.n, plan.power, str(plan))
    assert main(["plan", "--signals", "25", "--kappa2", "4", "--power", "0.6"]) == 2


def test_a_plan_from_theory_loads_no_compiler():
    code = (
        "import sys, logitfdr as lf; lf.sample_size(500, 25, kappa2=4, n=600); print('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
