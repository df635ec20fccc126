"""The knockoff filter's power in a finite study, from its statistics' limiting law and the real threshold."""

from collections.abc import Sequence

import numpy as np

from ..checks import Floats, Mask
from ..model import Model
from ..theory.curves import Tradeoff, span
from ..theory.tradeoff import curve_of

# The draws are the same at every call, so that power is a smooth and repeatable function of the design.
_SEED = 0
_SIGNALS_DRAWN = 40_000  # keeps the Monte Carlo error near 0.005, with few signals or many


def coefficient_difference_power(model: Model, features: int, fdr: float) -> float:
    """The expected share of the signals that the filter finds with the statistic (22)."""
    return filter_powers(limiting_curve(model, "knockoff"), features, [fdr])[0]


def signed_max_power(model: Model, features: int, fdr: float) -> float:
    """The expected share of the signals that the filter finds with the statistic (21)."""
    return filter_powers(limiting_curve(model, "knockoff-lsm"), features, [fdr])[0]


def limiting_curve(model: Model, method: str) -> Tradeoff:
    """The tradeoff curve that stands for the law of a statistic."""
    curve = curve_of(model, method)
    return curve.at(span(curve.low, curve.high, 100))


def filter_powers(curve: Tradeoff, features: int, levels: Sequence[float]) -> list[float]:
    """Draw p statistics from their limiting law for many studies, and apply the threshold with its +1."""
    assert curve.bias is not None
    sparsity = curve.model.sparsity
    signals = round(sparsity * features)
    studies = max(_SIGNALS_DRAWN // signals, 20)
    signal_rng, null_rng, sign_rng = np.random.default_rng(_SEED).spawn(3)

    # At each threshold t: P(|W| ≥ t) for a null, from (30), and P(W ≤ −t) for a signal, from (34).
    selected = sparsity * curve.tpp / (1 - curve.fdp)
    null_beyond = 2 * selected * curve.fdp / (1 - sparsity)
    signal_below = selected * curve.bias / sparsity

    uniform = signal_rng.random((studies, signals))
    true = _place(uniform, curve.tpp) - _place(1 - uniform, signal_below)

    # Only the largest nulls can matter: with every signal selected, the level pays for about
    # signals·q/(1 − q) positive ones and as many negative ones. The rest is a wide margin.
    nulls = features - signals
    loosest = max(levels)
    largest = min(nulls, int((3 * signals + 30) * loosest / (1 - loosest)) + 30)
    # Their tail chances are the least of so many uniform variables, by Rényi's representation.
    spacings = null_rng.exponential(size=(largest, studies)).T / (nulls - np.arange(largest))
    tail_chances = -np.expm1(-spacings.cumsum(axis=1))
    signs = sign_rng.choice([-1, 1], (largest, studies)).T
    false = signs * _place(tail_chances, null_beyond)

    statistics = np.hstack([true, false])
    return [float(mask[:, :signals].mean()) for mask in selections(statistics, levels)]


def _place(chance: Floats, tail: Floats) -> Floats:
    """Where on the curve the tail has this chance. Only the order of sizes matters, and zero has place 0."""
    return np.interp(-np.log(chance), -np.log(tail + 1e-300), np.arange(len(tail)))


def selections(statistics: Floats, levels: Sequence[float]) -> list[Mask]:
    """`statistics >= threshold(statistics, level)` for every row and level, where sizes do not tie."""
    largest_first = np.argsort(-np.abs(statistics), axis=1)
    ordered = np.take_along_axis(statistics, largest_first, axis=1)
    negatives = (ordered < 0).cumsum(axis=1)
    positives = (ordered > 0).cumsum(axis=1)
    sizes = np.where(ordered == 0, np.inf, np.abs(ordered))
    masks = []
    for level in levels:
        qualifies = 1 + negatives <= level * (1 + 1e-12) * positives  # (1.4); rounding must not break a tie
        thresholds = np.where(qualifies, sizes, np.inf).min(axis=1, keepdims=True)
        masks.append(statistics >= thresholds)
    return masks
