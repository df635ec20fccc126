"""The Bayes-optimal limit."""

from dataclasses import replace

import numpy as np
import pytest
from logitfdr.analysis.shared.message_passing import signal_probabilities
from logitfdr.analysis.shared.scores import score_ranking
from scipy.integrate import quad
from scipy.special import entr, expit
from scipy.stats import norm

import logitfdr as lf
from logitfdr.theory.best import best_fixed_point, fixed_points, hard_phase

HARD = lf.Model(0.43, 0.05, 1000, "two-point")
LOPSIDED = lf.Signal(means=[1, -2], sds=[0.2, 0], weights=[4, 1])


@pytest.mark.parametrize(
    ("model", "noise", "tpp"),  # from an independent solver
    [
        (lf.Model(2, 0.2, 4), 4.0673, 0.2722),
        (lf.Model(2, 0.1, 4), 3.7674, 0.4110),
        (lf.Model(1, 0.05, 4, "two-point"), 8.3127, 0.5653),
        (lf.Model(2, 0.1, 4, "two-point"), 3.9462, 0.7138),
        (lf.Model(0.5, 0.02, 9, "two-point"), 19.8408, 0.9550),
    ],
)
def test_reference_values(model, noise, tpp):
    assert best_fixed_point(model).noise == pytest.approx(noise, abs=1e-4)
    assert lf.power(model, 0.1, "best") == pytest.approx(tpp, abs=1e-4)
    assert lf.power(model, 0.1, "message-passing") == lf.power(model, 0.1, "best")


@pytest.mark.parametrize("seed", range(12))
def test_no_method_passes_the_limit(seed):
    random = np.random.default_rng(seed)
    prevalence, population = [(None, None), (0.1, None), (0.5, 0.02)][seed % 3]
    model = lf.Model(
        delta=10 ** random.uniform(-0.5, 1.3),
        sparsity=10 ** random.uniform(-2.5, -0.5),
        kappa2=10 ** random.uniform(-0.3, 1.5),
        signal=["gaussian", "two-point", LOPSIDED, [1, 2, 5]][seed % 4],
        prevalence=prevalence,
        population_prevalence=population,
    )
    best = lf.power(model, 0.2, "best")
    assert all(lf.power(model, 0.2, method) <= best + 1e-6 for method in ("lasso", "knockoff", "ds"))


def test_a_lopsided_law_gets_the_region_of_highest_likelihood_ratio():
    model = lf.Model(2, 0.1, 4, LOPSIDED)
    noise = best_fixed_point(model).noise
    u = np.linspace(-40, 40, 400_001)
    means, sds, weights = model.law
    signals = norm.pdf(u[:, None], means, np.sqrt(sds**2 + noise)) @ weights
    nulls = norm.pdf(u, 0, np.sqrt(noise))
    order = np.argsort(nulls / signals)
    tpp = np.cumsum(signals[order]) / signals.sum()
    false = 0.9 * np.cumsum(nulls[order]) / nulls.sum()
    assert lf.power(model, 0.1, "best") == pytest.approx(
        tpp[false / (false + 0.1 * tpp) <= 0.1].max(), abs=1e-4
    )


def test_message_passing_attains_the_limit_with_rare_cases_and_a_lopsided_law():
    model = lf.Model(4, 0.1, 4, LOPSIDED, prevalence=0.2)
    found = []
    for seed in range(30):
        X, y, coef = model.draw(500, rng=seed)
        found.append(score_ranking(signal_probabilities(model, X, y), coef, share=1)["tpp"])
    curve = lf.tradeoff(model, "best")
    expected = np.interp(1, (curve.tpp + curve.fdp)[::-1], curve.tpp[::-1])  # as many selected as signals
    error = np.std(found) / np.sqrt(len(found))
    assert error < 0.012
    assert abs(np.mean(found) - expected) < 3 * error


def free_energy_by_definition(model, explained, noise):
    """I(B; U) + δ·E H(m) − (κ² − q)/2v for equal effects, by SciPy's adaptive quadrature."""
    size = model.law.means[1] / np.sqrt(noise)
    weights = np.array([model.sparsity / 2, 1 - model.sparsity, model.sparsity / 2])
    centres = np.array([-size, 0, size])
    entropy = quad(lambda u: entr(weights @ norm.pdf(u - centres)), -size - 9, size + 9, points=centres)[0]

    z = np.linspace(-8, 8, 4001)
    mass = norm.pdf(z) / norm.pdf(z).sum()

    def label_entropy(known):
        risk = mass @ expit(known + np.sqrt(model.kappa2 - explained) * z)
        return (entr(risk) + entr(max(1 - risk, 0))) * norm.pdf(known, 0, np.sqrt(explained))

    labels = 2 * quad(label_entropy, 0, 8 * np.sqrt(model.kappa2), points=[2, 10, 50])[0]
    return entropy - norm.entropy() + model.delta * labels - (model.kappa2 - explained) / (2 * noise)


@pytest.mark.parametrize(("delta", "best_is_good"), [(0.33, False), (0.43, True)])
def test_the_free_energy_decides_between_two_solutions(delta, best_is_good):
    model = replace(HARD, delta=delta)
    poor, good = fixed_points(model)
    energies = [free_energy_by_definition(model, point.explained, point.noise) for point in (poor, good)]
    assert good.free_energy == pytest.approx(energies[1] - energies[0], abs=1e-5)
    assert best_fixed_point(model) == (good if best_is_good else poor)
    assert (lf.power(model, 0.1, "best") > 0.99) == best_is_good
    assert lf.power(model, 0.1, "message-passing") < 0.8


def test_the_hard_phase_is_where_the_two_curves_differ():
    begins, ends = hard_phase(HARD)
    deltas = [0.99 * begins, 1.01 * begins, 0.99 * ends, 1.01 * ends]
    models = [replace(HARD, delta=delta) for delta in deltas]
    gaps = [lf.power(model, 0.1, "best") - lf.power(model, 0.1, "message-passing") for model in models]
    assert [gap > 0.1 for gap in gaps] == [False, True, True, False]


@pytest.mark.parametrize(
    "model",
    [
        lf.Model(1e-3, 0.5, 1e-3),
        lf.Model(1e5, 1e-6, 1e4, "two-point"),
        lf.Model(2, 1, 4),
        lf.Model(50, 0.01, 100, [1], prevalence=1e-4),
    ],
)
def test_extreme_models_give_a_monotone_curve(model):
    curve = lf.tradeoff(model, "best")
    assert np.all(np.diff(curve.tpp) <= 1e-12) and np.all(np.diff(curve.fdp) <= 1e-9)
    assert curve.tpp[0] > 0.99 and curve.tpp[-1] < 1e-6
    assert lf.tradeoff(model, "best", cutoffs=[0, np.inf]).tpp == pytest.approx([1, 0])


def test_a_rare_disease_gives_the_information_of_two_gaussian_means():
    """Cases are then shifted by β, and equal classes estimate that with an information of 1/4 a row."""
    model = lf.Model(2, 0.1, 0.25, prevalence=0.5, population_prevalence=1e-4)
    assert best_fixed_point(model).noise == pytest.approx(4 / model.delta, rel=1e-3)
