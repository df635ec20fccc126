import numpy as np
import pytest
from matplotlib.figure import Figure

import logitfdr as lf
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.fitting.observables import observe
from logitfdr.studies import load_study

MODEL = lf.Model(2, 0.1, 4, prevalence=0.3)


def test_one_fit_reveals_the_systems_unknowns():
    limit, seen = lf.solve(MODEL, 0.3), []
    for seed in range(20):
        X, y, _ = MODEL.draw(400, rng=seed)
        path = lf.lasso_path(X, y, 0.3)
        seen.append(observe(X, y, path.coef[0], path.intercept[0])[:3])
    errors = np.std(seen, axis=0) / np.sqrt(len(seen))
    assert np.all(np.abs(np.mean(seen, axis=0) - [limit.nu, limit.gamma, limit.scale]) < 3 * errors)


def test_stored_estimates_are_centred_and_their_intervals_cover():
    runs = load_study("estimation").results().query("signal == named and 1 < kappa2 < 10")
    keys = [runs[name] for name in ("signal", "delta", "sparsity", "kappa2", "prevalence")]
    for name, truth in (("s", runs.sparsity), ("kappa2", runs.kappa2)):
        assert (runs[f"{name}_hat"] / truth).groupby(keys).median().between(0.9, 1.1).all()
        covered = truth.between(runs[f"{name}_low"], runs[f"{name}_high"])
        assert covered.groupby(keys).mean().min() >= 0.85  # each has a standard error near 0.02
        assert (runs[f"{name}_high"] / runs[f"{name}_low"]).median() < 3.5  # covering must not come cheaply


def test_estimates_do_not_depend_on_units_constant_columns_or_which_class_is_the_case():
    X, y, _ = MODEL.draw(300, rng=1)
    changed = np.column_stack([X * np.arange(1, 301) + 7, np.ones(len(X))])
    assert np.allclose(
        lf.estimate_model(changed, 1 - y).to_frame(), lf.estimate_model(X, y).to_frame(), rtol=1e-2
    )


def test_the_interval_says_when_data_cannot_tell():
    runs = load_study("estimation").results()
    # An interval misses on one side 5% of the time. Of 200, three standard errors are another 4.6%.
    assert runs.query("kappa2 < 1").kappa2_low.eq(0).mean() > 0.9
    assert np.isinf(runs.query("kappa2 > 10").kappa2_high).mean() > 0.9


def correlated():
    X, y, _ = MODEL.draw(200, rng=0)
    return X + X[:, :1] / 2, y


def test_correlated_columns_get_no_confident_estimate():
    found = lf.estimate_model(*correlated())
    assert (found.independent, found.sparsity_interval, found.kappa2_interval) == (False, (0, 1), (0, np.inf))
    assert "not independent" in found.remark
    with pytest.raises(ValueError, match="not independent"):
        lf.estimate_fdp(*correlated())


def test_too_little_data_is_refused():
    X, y, _ = MODEL.draw(10, rng=0)
    with pytest.raises(ValueError, match="at least 20 columns"):
        lf.estimate_model(X, y)


def test_a_penalty_for_a_target_fdp_holds_it_with_the_power_of_the_limit():
    runs = load_study("path_fdp").results()
    for (delta, sparsity, prevalence, target), part in runs.groupby(
        ["delta", "sparsity", "prevalence", "target"]
    ):
        assert part.fdp.mean() <= target + 3 * part.fdp.sem()
        if sparsity > 1e-3:
            limit = lf.power(lf.Model(delta, sparsity, 4, prevalence=prevalence), target, "lasso")
            assert part.tpp.mean() > 0.8 * limit


def test_the_chosen_penalty_gives_that_selection_in_the_lasso():
    X, y, _ = MODEL.draw(200, rng=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(200)
    path = lf.estimate_fdp(X, y)
    assert path.selected(0.3).any()
    assert np.array_equal(path.selected(0.3), lf.lasso_path(X, y, path.penalty(0.3)).coef[0] != 0)


def test_an_estimate_at_the_cap_is_labelled_so_and_lies_in_its_band():
    table, y = lf.load_wisconsin()
    estimate = lf.estimate_model(orthogonalised(with_products(table)), y)
    assert estimate.capped
    assert estimate.plot(Figure().subplots()).lines[-1].get_label() == "lasso, at the cap κ² = 1,000"
    band = estimate.band()
    assert band.eval("low <= fdp <= high").all()
    assert (band.high - band.low).max() > 0.05
    X, y, _ = lf.Model(2, 0.1, 4).draw(200, rng=0)
    assert not lf.estimate_model(X, y).capped
