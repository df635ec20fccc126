"""The limits of data splitting."""

from dataclasses import replace

import numpy as np
import pytest

import logitfdr as lf
from logitfdr.selection.mirrors.splitting import scale_free
from logitfdr.selection.mirrors.statistics import MIRRORS
from logitfdr.selection.thresholds import bh_levels
from logitfdr.studies import load_study
from logitfdr.theory.splitting import debiased_half

DRAWS = 400_000
SIGNAL = lf.Signal(means=[0, 2], sds=[1, 0.3])


@pytest.mark.parametrize(
    ("model", "tpp"),  # from an independent solver
    [(lf.Model(6, 0.1, 2.017, "two-point"), 0.798), (lf.Model(8, 0.2, 4, "two-point"), 0.944)],
)
def test_reference_values(model, tpp):
    assert lf.power(model, 0.1, "ds") == pytest.approx(tpp, abs=1e-3)


@pytest.mark.parametrize("mirror", MIRRORS)
def test_the_integrals_match_draws_of_the_two_estimates(mirror):
    model = lf.Model(3, 0.2, 4, SIGNAL)
    half = debiased_half(model, lam=0.2, fast=False)
    coef = model.draw_coef(DRAWS, rng=0)
    scores = half.strength * coef + np.random.default_rng(1).normal(size=(2, DRAWS))
    first, second = np.sign(scores) * half.estimate(np.abs(scores))
    M = lf.mirror_statistic(first, second, mirror)

    cutoffs = np.array([0.1, 1, 3])
    curve = lf.tradeoff(model, "ds", cutoffs=cutoffs, lam=0.2, mirror=mirror)
    selected = cutoffs[:, None] <= M
    tolerance = 4 * 0.5 / np.sqrt(selected.sum(axis=1).min())  # four standard errors
    assert selected[:, coef != 0].mean(axis=1) == pytest.approx(curve.tpp, abs=tolerance)
    assert selected[:, coef == 0].sum(axis=1) / selected.sum(axis=1) == pytest.approx(
        curve.fdp, abs=tolerance
    )
    estimated = (-cutoffs[:, None] >= M).sum(axis=1) / selected.sum(axis=1)
    assert estimated == pytest.approx(curve.fdp_hat, abs=tolerance)


def test_sbh_matches_the_rule_on_draws_of_the_two_estimates():
    model = lf.Model(8, 0.2, 4, SIGNAL)
    fit = lf.solve(replace(model, delta=4), lam=0)
    coef = model.draw_coef(DRAWS, rng=0)
    first, second = fit.alpha * coef + fit.sigma * np.random.default_rng(1).normal(size=(2, DRAWS))
    selected = bh_levels(scale_free(first, second)[1]) <= 0.1
    assert selected[coef != 0].mean() == pytest.approx(lf.power(model, 0.1, "sbh"), abs=0.007)  # 4 errors


def test_the_limits_match_the_stored_simulations():
    runs = load_study("mirrors_limits").results()
    for key, rows in runs.groupby(["method", "statistic", "delta", "sparsity", "kappa2"]):
        method, statistic, delta, sparsity, kappa2 = key
        model = lf.Model(delta, sparsity, kappa2, "two-point")
        if statistic == "sbh":
            limit = lf.power(model, 0.1, "sbh")
        else:
            limit = lf.power(model, 0.1, method, mirror=statistic)
        error = rows.tpp.sem()
        if (method, delta) == (
            "ds",
            6,
        ):  # so near the phase transition, finite samples fall short
            assert -0.03 < rows.tpp.mean() - limit < 3 * error, key
        else:
            assert abs(rows.tpp.mean() - limit) < 3 * error < 0.04, key


def test_bad_input_names_its_cause():
    model = lf.Model(2, 0.1, 4)
    with pytest.raises(lf.NoSolutionError, match="delta above"):
        lf.power(model, method="sbh")
    with pytest.raises(ValueError, match="mirror must be one of"):
        lf.power(model, method="ds", mirror="max")
    with pytest.raises(ValueError, match="mirror belongs"):
        lf.power(model, method="knockoff", mirror="sum")
