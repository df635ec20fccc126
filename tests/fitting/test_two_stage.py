import numpy as np
import pytest
from scipy.special import expit

import logitfdr as lf
from logitfdr.penalties import Penalty
from logitfdr.studies import load_study

LAM = 0.8
# The penalties as the paper defines them, at their usual shapes.
PENALTIES = {
    "scad": lambda x: np.select(
        [x <= LAM, x < 3.7 * LAM], [LAM * x, (7.4 * LAM * x - x**2 - LAM**2) / 5.4], LAM**2 * 4.7 / 2
    ),
    "mcp": lambda x: np.where(x <= 2 * LAM, LAM * x - x**2 / 4, LAM**2),
    "bridge": lambda x: LAM * np.sqrt(x),
    "adaptive": lambda x: LAM * np.log(x),
}


@pytest.mark.parametrize("name", PENALTIES)
def test_a_weight_is_the_penaltys_slope(name):
    x = np.linspace(0.05, 5, 57)
    slope = (PENALTIES[name](x + 1e-6) - PENALTIES[name](x - 1e-6)) / 2e-6
    assert Penalty.named(name).weight(x, LAM) == pytest.approx(slope, abs=1e-5)


@pytest.mark.parametrize("name", PENALTIES)
def test_the_second_stage_is_optimal_for_the_first_stages_weights(name):
    X, y, _ = lf.Model(3, 0.1, 4).draw(100, rng=0)
    weights = Penalty.named(name).weight(np.abs(lf.tune_lasso(X, y).coef), LAM)
    fit = lf.two_stage(X, y, name, LAM)
    coef = fit.coef[0]
    gradient = X.T @ (y - expit(fit.intercept[0] + X @ coef)) / 3
    assert coef.any() and np.all(np.abs(gradient) <= weights + 1e-3)
    assert gradient[coef != 0] == pytest.approx(weights[coef != 0] * np.sign(coef[coef != 0]), abs=1e-3)


def test_fits_with_the_oracles_weights_have_the_theorys_power():
    runs = load_study("penalties").results().query("weights == 'oracle'")
    for (penalty, lam), part in runs.groupby(["penalty", "lam"]):
        limit = lf.solve(lf.Model(2, 0.1, 2), lam, penalty).tpp
        assert part.tpp.mean() == pytest.approx(limit, abs=3.5 * part.tpp.sem())  # 20 comparisons


@pytest.mark.parametrize("name", PENALTIES)
def test_the_default_penalty_estimates_about_as_well_as_the_tuned_lasso(name):
    errors = []
    for seed in range(6):
        X, y, coef = lf.Model(2, 0.1, 4).draw(150, rng=seed)
        errors.append(
            [
                np.mean((fit - coef) ** 2)
                for fit in (lf.two_stage(X, y, name).coef[0], lf.tune_lasso(X, y).coef)
            ]
        )
    ours, lasso = np.mean(errors, axis=0)
    assert ours < 1.5 * lasso  # at the first stage's own penalty, SCAD's is some twenty times the lasso's
