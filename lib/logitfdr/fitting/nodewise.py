"""The nodewise lasso: a sparse regression of each column on all the others, from their correlations."""

import numpy as np

from ..checks import Floats
from .kernels import compiled

TOLERANCE = 0.02  # as a share of the penalty, which matters only as a bound on the bias
_MOST_SWEEPS = 200_000
_LEAST_SPREAD = 0.1  # keeps the penalty of a column that has a copy above zero


@compiled
def _subtract(target: Floats, multiple: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] -= multiple * source[i]


@compiled
def _sweep(gram: Floats, coef: Floats, score: Floats, penalty: float) -> None:
    """One pass of coordinate descent over a working set."""
    for k in range(len(coef)):
        target = coef[k] + score[k]
        change = np.float32(target - max(-penalty, min(target, penalty)) - coef[k])
        if change != 0:
            coef[k] += change
            _subtract(score, change, gram[k])


@compiled
def _settle(gram: Floats, target: Floats, coef: Floats, score: Floats, level: float) -> float:
    """Solve the scaled lasso on a working set. Returns its penalty, or −1 if it did not converge."""
    for _ in range(_MOST_SWEEPS):
        variance, worst = 1.0, 0.0
        for k in range(len(coef)):
            variance -= coef[k] * (target[k] + score[k])
        penalty = level * np.sqrt(max(variance, _LEAST_SPREAD**2))
        for k in range(len(coef)):
            excess = abs(score[k]) - penalty if coef[k] == 0 else abs(score[k] - np.sign(coef[k]) * penalty)
            worst = max(worst, excess)
        if worst <= TOLERANCE * penalty:
            return penalty
        _sweep(gram, coef, score, penalty)
        _sweep(gram, coef, score, penalty)
    return -1.0


@compiled
def residualise(correlation: Floats, level: float, columns: Floats, out: Floats) -> bool:
    """Set out[j] = (columns[j] − Σ gₖ·columns[k]) / τⱼ², and return whether every lasso converged.

    g is the lasso of j on the others, with a penalty of `level` times its residual's standard deviation,
    and τⱼ² is that residual's covariance with column j. Arrays are float32, with a row for each column.
    """
    features = len(correlation)
    work, gram = np.empty(features, np.int64), np.empty((features, features), np.float32)
    target, coef, local = np.empty_like(gram[0]), np.empty_like(gram[0]), np.empty_like(gram[0])
    for j in range(features):
        size, penalty, score = 0, level, correlation[j].copy()
        while True:
            score[j] = 0
            for k in range(size):
                score[work[k]] = 0
            worst = np.float32(0)
            for i in range(features):
                worst = max(worst, abs(score[i]))
            if (size and worst <= (1 + TOLERANCE) * penalty) or worst == 0:
                break
            bar = min(worst, max(0.9 * penalty, 0.6 * worst))
            for i in range(features):
                if abs(score[i]) >= bar:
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
