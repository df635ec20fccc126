"""Common factors of many columns, which the chains may use in place of a crowd of small effects.

If dozens of correlated columns each act a little, a sparse model explains their sum by a lucky few, and is
too sure of those. Offered the factor itself, it takes that instead. A factor is never a discovery.
"""

import numpy as np

from ...checks import Floats
from ...preparing.data import Data

LEAST_MEMBERS = 25  # fewer can be found as a set
LEAST_CORRELATION = 0.35
MOST_FACTORS = 5
SEEDS = 12  # the columns most associated with the outcome, around which factors are looked for
SAME_FACTOR = 0.9


def chance_correlation(rows: int, features: int) -> float:
    """About the largest correlation that a column has with so many unrelated ones."""
    return float(np.sqrt(2 * np.log(features) / rows))


def common_factors(data: Data, Z: Floats) -> Floats:
    """Standardised rows, each close to the first principal component of a seed's many correlated columns."""
    features, rows = Z.shape
    least = max(LEAST_CORRELATION, chance_correlation(rows, features))
    association = np.abs(Z @ (data.y - data.y.mean()).astype(np.float32))
    seeds = np.argsort(-association)[:SEEDS]
    factors: list[Floats] = []
    for seed, correlation in zip(seeds, Z[seeds] @ Z.T / rows, strict=True):
        members = np.flatnonzero(np.abs(correlation) >= least)
        if len(np.unique(data.group[members])) < LEAST_MEMBERS or len(factors) == MOST_FACTORS:
            continue
        columns = Z[members]
        factor = Z[seed]
        for _ in range(3):  # the power method
            factor = (columns @ factor) @ columns
            factor /= factor.std()
        if all(abs(factor @ other) < SAME_FACTOR * rows for other in factors):
            factors.append(factor)
    return np.array(factors, np.float32).reshape(-1, rows)
