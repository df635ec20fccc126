import numpy as np
import pytest

import logitfdr as lf
from logitfdr.planning.goal import Outline, OutOfReach
from logitfdr.planning.simulated import calibrate, correlation_root

OUTLINE = Outline(features=100, signals=10, n=300, kappa2=4, fdr=0.1, signal="two-point", prevalence=0.5)


def theory(outline):
    return 1 - np.exp(-outline.n / 400)


def trials(power_at):
    random = np.random.default_rng(0)
    return lambda outline: random.binomial(10, power_at(outline.n)) / 10


def test_the_search_finds_a_curve_that_the_theory_gets_wrong():
    def truth(n):
        return n / (n + 1500)

    found = calibrate(OUTLINE, ("n", 0.6), theory, trials(truth))
    assert found.error <= 0.012 and truth(found.outline.n) == pytest.approx(0.6, abs=3 * found.error)


def test_a_power_that_levels_off_below_the_goal_is_reported():
    with pytest.raises(lf.NoSolutionError, match=r"0\.[34]\d") as caught:
        calibrate(OUTLINE, ("n", 0.9), theory, trials(lambda n: 0.4))
    assert isinstance(caught.value, OutOfReach)


def test_drawn_columns_have_the_pilots_correlation():
    pilot = lf.Model(400, 1, 1).draw(10, rng=0, root=correlation_root(10, 0.8, None)).X
    X = lf.Model(400, 1, 1).draw(10, rng=1, root=correlation_root(10, None, pilot * np.arange(1, 11))).X
    assert np.corrcoef(X.T)[0, :3] == pytest.approx([1, 0.8, 0.64], abs=0.04)  # three standard errors


def test_correlation_costs_samples():
    study = {"features": 30, "signals": 5, "kappa2": 2, "power": 0.8, "method": "bhq"}
    plan = lf.sample_size(**study, correlation=0.9)
    assert plan.n > 3 * lf.sample_size(**study).n
    assert plan.error <= 0.012 and "simulation" in str(plan) and "0.9 between neighbours" in str(plan)
