import pickle

import numpy as np
import pytest
from sklearn.linear_model import Lasso

import logitfdr as lf

MODEL = lf.Model(delta=2, sparsity=0.2, kappa2=4)


def test_lcd_limits_are_the_limits_of_their_indicators():
    curve = lf.tradeoff(MODEL, "knockoff", cutoffs=[1.5])

    def share(event):
        return lf.knockoff_limit(MODEL, lambda fit, truth, rival: event(abs(fit) - abs(rival), truth != 0))

    selected = 0.2 * curve.tpp[0] / (1 - curve.fdp[0])
    shares = [
        share(lambda w, signal: w >= 1.5),
        share(lambda w, signal: w <= -1.5),
        share(lambda w, signal: (w <= -1.5) & signal),
    ]
    expected = selected * np.array([1, curve.fdp_hat[0], curve.bias[0]])
    assert shares == pytest.approx(expected, abs=5e-4)  # three digits, as documented for a Ψ with jumps


def test_knockoff_limits_are_in_the_units_of_the_columns_as_given():
    assert lf.knockoff_limit(MODEL, lambda fit, truth, rival: truth**2) == pytest.approx(4)
    tuned = lf.tradeoff(MODEL, "knockoff")
    assert tuned.lam == pytest.approx(2**0.5 * lf.tune(lf.Model(1, 0.1, 4)).lam)
    assert lf.tradeoff(MODEL, "knockoff", lam=tuned.lam).tpp == pytest.approx(tuned.tpp)


def test_an_exact_power_is_a_float_with_no_error():
    power = lf.power(lf.Model(2, 0.2, 4), 0.2)
    for each in (power, pickle.loads(pickle.dumps(power))):
        assert isinstance(each, float)
        assert each == pytest.approx(0.304, abs=5e-4)
        assert each.error == 0


def test_lsm_limit_matches_an_independent_value():
    assert lf.tradeoff(MODEL, "knockoff-lsm", cutoffs=[1.293]).tpp[0] == pytest.approx(0.354, abs=1e-3)


@pytest.mark.parametrize("method", ["lasso", "knockoff", "knockoff-lsm"])
def test_power_rises_with_the_level_and_the_sample(method):
    by_level = [lf.power(MODEL, fdr, method) for fdr in (0.01, 0.1, 0.5, 0.95)]
    by_sample = [lf.power(lf.Model(delta, 0.2, 4), 0.1, method) for delta in (0.1, 1, 10, 100)]
    assert np.all(np.diff(by_level) > 0) and np.all(np.diff(by_sample) > 0)


@pytest.mark.parametrize("method", ["lasso", "knockoff", "knockoff-lsm"])
def test_default_curves_are_fine_enough_to_read_the_power_from(method):
    curve = lf.tradeoff(MODEL, method)
    level = curve.fdp if method == "lasso" else curve.fdp_hat
    assert np.interp(0.2, level[::-1], curve.tpp[::-1]) == pytest.approx(
        lf.power(MODEL, 0.2, method), abs=1e-3
    )


def test_linear_tradeoff_matches_scikit_learns_lasso():
    model, gaps = lf.Model(0.8, 0.1, 2), []
    curve = lf.linear_tradeoff(model, noise=1)
    for seed in range(30):
        X, _, coef = model.draw(500, rng=seed)
        y = X @ coef + np.random.default_rng(seed).normal(size=len(X))
        chosen = Lasso(alpha=0.003, fit_intercept=False).fit(X, y).coef_ != 0
        gaps.append(
            chosen[coef != 0].mean() - np.interp(np.mean(coef[chosen] == 0), curve.fdp[::-1], curve.tpp[::-1])
        )
    error = np.std(gaps) / np.sqrt(len(gaps))
    assert error < 0.02 and abs(np.mean(gaps)) < 3 * error


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"fdr": 10}, "fdr"), ({"method": "gm"}, "method"), ({"method": "lasso", "lam": 1}, "lam belongs")],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        lf.power(MODEL, **options)
