"""Multiple imputation under a joint Gaussian model of the columns and the outcome (Schafer, 1997)."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri, stdtrit

from ..checks import Floats, Mask
from ..linalg import cholesky, inverse

SWEEPS = 5  # between two imputations. With half of the information missing, 0.5⁵ of the last one remains
_SEED = 0  # the same data must give the same intervals


def imputations(Z: Floats, gaps: Mask, y: Floats, count: int) -> Iterator[Floats]:
    """Copies of standardised columns, in which the `gaps` are drawn given all else, the outcome included.

    Without the outcome, the drawn values would carry no effect, and so dilute it. The model's own
    uncertainty enters through a Bayesian bootstrap of the rows.
    """
    rng = np.random.default_rng(_SEED)
    rows, features = Z.shape
    table = np.column_stack([Z, (y - y.mean()) / y.std()])
    incomplete = [(j, np.flatnonzero(gaps[:, j])) for j in np.flatnonzero(gaps.any(axis=0))]
    for sweep in range(1, (count + 1) * SWEEPS + 1):
        weights = rng.dirichlet(np.ones(rows))
        centred = table - weights @ table
        weighted = centred * np.sqrt(weights)[:, None]
        covariance = weighted.T @ weighted + np.eye(features + 1) * 1e-6  # columns may be dependent
        precision = inverse(cholesky(covariance))
        for j, missing in incomplete:
            to_the_mean = -centred[missing] @ precision[j] / precision[j, j]
            change = to_the_mean + rng.standard_normal(len(missing)) / np.sqrt(precision[j, j])
            centred[missing, j] += change
            table[missing, j] += change
        if sweep > SWEEPS and sweep % SWEEPS == 0:
            yield table[:, :features].copy()


def pooled(coef: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Rubin's rules, for a row of estimates from each imputation.

    The variance is widened so that a Gaussian 95% interval is as long as Rubin's, which uses Student's t.
    """
    count = len(coef)
    between = (1 + 1 / count) * coef.var(axis=0, ddof=1)
    total = variance.mean(axis=0) + between
    freedom = (count - 1) / np.maximum(between / total, 1e-6) ** 2
    return coef.mean(axis=0), total * (stdtrit(freedom, 0.975) / ndtri(0.975)) ** 2
