"""The nodewise lasso: a sparse regression of each column on all the others, from their correlations."""

import numpy as np

from ..checks import Floats, Indices
from .compiling import compiled

TOLERANCE = 0.02  # as a share of the penalty, which matters only as a bound on the bias
_MOST_SWEEPS = 200_000
_LEAST_SPREAD = 0.1  # keeps the penalty of a column that has a copy above zero


@compiled
def _subtract(target: Floats, multiple: float, source: Floats) -> None:
    """A twin of `kernels.add_multiple`: numba's cache would not notice a change in another file."""
    for i in range(len(target)):
        target[i] -= multiple * source[i]


@compiled
def _sweep(gram: Floats, coef: Floats, score: Floats, penalty: float, order: Indices, seed: int) -> None:
    """One pass of coordinate descent, in a new order: a fixed one crawls when columns share a factor."""
    for k in range(len(order)):
        seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
        other = (seed * (k + 1)) >> 32
        order[k], order[other] = order[other], order[k]
    for k in order:
        target = coef[k] + score[k]
        change = target - max(-penalty, min(target, penalty)) - coef[k]
        if change != 0:
            coef[k] += change
            for i in range(len(score)):
                score[i] -= change * gram[k, i]


@compiled
def _settle(gram: Floats, target: Floats, coef: Floats, score: Floats, level: float) -> float:
    """Solve the scaled lasso on a working set. Returns its penalty, or −1 if it did not converge."""
    order = np.arange(len(coef))
    for sweep in range(_MOST_SWEEPS):
        explained, broken = np.float32(0), 0
        for k in range(len(coef)):
            explained += coef[k] * (target[k] + score[k])
        penalty = np.float32(level * np.sqrt(max(1.0 - float(explained), _LEAST_SPREAD**2)))
        for k in range(len(coef)):
            broken += abs(score[k]) > (1 + TOLERANCE) * penalty
            broken += score[k] * coef[k] < (1 - TOLERANCE) * penalty * abs(coef[k])
        if not broken:
            return float(penalty)
        _sweep(gram, coef, score, penalty, order, sweep)
    return -1.0


@compiled
def _count_above(score: Floats, bar: float) -> int:
    count = 0
    for i in range(len(score)):
        count += abs(score[i]) > np.float32(bar)
    return count


@compiled
def residualise(correlation: Floats, level: float, columns: Floats, out: Floats) -> bool:
    """Set out[j] = (columns[j] − Σ gₖ·columns[k]) / τⱼ², and return whether every lasso converged.

    g is the lasso of j on the others, with a penalty of `level` times its residual's standard deviation,
    and τⱼ² is that residual's covariance with column j. Arrays are float32, with a row for each column.
    """
    features = len(correlation)
    work, gram = np.empty(features, np.int64), np.empty((features, features | 16), np.float32)
    target, coef, local = np.empty_like(gram[0]), np.empty_like(gram[0]), np.empty_like(gram[0])
    for j in range(features):
        size, penalty, score = 0, level, correlation[j].copy()
        while True:
            score[j] = 0
            for k in range(size):
                score[work[k]] = 0
            if not _count_above(score, (1 + TOLERANCE) * penalty):
                break
            bar = 0.9 * penalty  # near misses join too, unless there are many
            while _count_above(score, bar) > 48 and _count_above(score, 1.2 * bar):
                bar *= 1.2
            for i in range(features):
                if abs(score[i]) > np.float32(bar):
                    work[size], target[size], coef[size], local[size] = i, correlation[j, i], 0, score[i]
                    size += 1
                    for k in range(size):
                        gram[size - 1, k] = gram[k, size - 1] = correlation[i, work[k]]
            penalty = _settle(gram, target[:size], coef[:size], local[:size], level)
            if penalty < 0:
                return False
            score = correlation[j].copy()
            for k in range(size):
                if coef[k] != 0:
                    _subtract(score, coef[k], correlation[work[k]])
        tau2, residual = 1.0, columns[j].copy()
        for k in range(size):
            if coef[k] != 0:
                tau2 -= coef[k] * target[k]
                _subtract(residual, coef[k], columns[work[k]])
        for i in range(len(residual)):
            out[j, i] = residual[i] / tau2
    return True
