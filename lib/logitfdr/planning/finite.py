"""The power of a finite study, from the limiting law of its statistics and the real selection rule."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..checks import Floats
from ..model import Model
from ..theory.tradeoff import curve_of, power, span
from .posterior_power import posterior_power

# The draws are the same at every call, so that power is a smooth and repeatable function of the design.
_SEED = 0
_SIGNALS_DRAWN = 40_000  # keeps the Monte Carlo error near 0.005, with few signals or many


def knockoff_power(model: Model, features: int, fdr: float, method: str) -> float:
    """Draw p statistics from their limiting law, and apply the threshold with its +1."""
    signals = round(model.sparsity * features)
    curve_at, low, high = curve_of(model, method)
    curve = curve_at(span(low, high, 100))
    assert curve.bias is not None
    selected = model.sparsity * curve.tpp / (1 - curve.fdp)
    null_beyond = 2 * selected * curve.fdp / (1 - model.sparsity)
    signal_below = selected * curve.bias / model.sparsity

    # Only the order of sizes matters, so a size is its place on the curve. Zero statistics get place 0.
    def size(chance: Floats, beyond: Floats) -> Floats:
        return np.interp(-np.log(chance), -np.log(beyond + 1e-300), np.arange(len(beyond)))

    studies = max(_SIGNALS_DRAWN // signals, 20)
    luck, gaps, coins = np.random.default_rng(_SEED).spawn(3)
    draws = luck.random((studies, signals))
    true = size(draws, curve.tpp) - size(1 - draws, signal_below)
    # Only the largest nulls can matter. Their tail chances are the least of so many uniform variables.
    nulls = features - signals
    largest = min(nulls, int((3 * signals + 30) * fdr / (1 - fdr)) + 30)
    spacings = gaps.exponential(size=(largest, studies)).T / (nulls - np.arange(largest))
    false = (
        size(-np.expm1(-spacings.cumsum(axis=1)), null_beyond) * coins.choice([-1, 1], (largest, studies)).T
    )
    return float(selections(np.hstack([true, false]), fdr)[:, :signals].mean())


def selections(statistics: Floats, fdr: float) -> Floats:
    """`statistics >= threshold(statistics, fdr)` for every row at once, where sizes do not tie."""
    ordered = np.take_along_axis(statistics, np.argsort(-np.abs(statistics), axis=1), axis=1)
    qualifies = 1 + (ordered < 0).cumsum(axis=1) <= fdr * (1 + 1e-12) * (ordered > 0).cumsum(axis=1)
    return statistics >= np.where(qualifies & (ordered != 0), np.abs(ordered), np.inf).min(
        axis=1, keepdims=True
    )


def lasso_power(model: Model, features: int, fdr: float) -> float:
    """The paper's calculation: the lasso's limit where its FDP is the level, for any number of features."""
    return power(model, fdr, "lasso")


PREDICTED: dict[str, Callable[[Model, int, float], float]] = {
    "auto": posterior_power,
    "posterior": posterior_power,
    "knockoff": partial(knockoff_power, method="knockoff"),
    "knockoff-lsm": partial(knockoff_power, method="knockoff-lsm"),
    "lasso": lasso_power,
}
