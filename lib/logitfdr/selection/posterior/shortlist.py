"""Which columns a chain should look at, so that a sweep's cost does not grow with a wide table.

Each batch of sweeps sees the columns in its model, and every other column j with a chance πⱼ. Multiplying
j's prior odds by 1/πⱼ for that batch leaves the posterior exactly as it was, whatever the chances. Good
ones, which follow the columns' probabilities, only make the chain mix faster.
"""

import math

import numpy as np
from scipy.special import expit, softmax

from ...checks import Floats, Indices
from ...linalg import products
from .chain import FLAT, Prior

# A column of at least this probability is in every batch. On wide tables, real and planted, 0.02 took twice
# as long and runs agreed no better, and with 0.15 they agreed less.
ALWAYS_SEEN = 0.08
RANDOM_COLUMNS = 24  # so many are seen in each batch, however unlikely they seem
MOST_SEEN = 2000  # the Gram matrix then takes 16 MB


def worth_it(rows: int, features: int) -> bool:
    """Whether choosing among the columns saves more than it costs, as measured on chains of columns."""
    return features > 500 or (features > 150 and rows > 2000)


def chances(probability: Floats) -> Floats:
    """Each column's chance of being seen in a batch, from a rough guess at its posterior probability."""
    features = len(probability)
    cut = ALWAYS_SEEN
    while np.minimum(probability / cut, 1).sum() > MOST_SEEN:
        cut *= 1.5
    chance = np.minimum(probability / cut + RANDOM_COLUMNS / features, 1)
    if features <= MOST_SEEN and chance.sum() > features / 2:  # too little is saved to pay for the draws
        return np.ones(features)
    return np.where(chance > 0.5, 1, chance)


def guess(
    Z: Floats, weight: Floats, score: Floats, models: list[Indices], prior: Prior, size: float
) -> Floats:
    """Each column's chance of joining a model or replacing one of its columns, on average over the models.

    It is computed under the surrogate, as if every effect were Gaussian with deviation `size`.
    """
    used = np.unique(np.concatenate(models))
    gram_rows = (Z[used] * weight) @ Z.T
    information = np.einsum("ij,ij,j->i", Z, Z, weight)
    total = np.zeros(len(Z))
    for model in models:
        rows = gram_rows[np.searchsorted(used, model)]
        free = model >= prior.n_fixed
        covariance = np.linalg.inv(rows[:, model] + np.diag(np.where(free, size**-2, 1 / FLAT)))
        mean = (covariance @ score[model]).astype(np.float32)
        regression = covariance.astype(np.float32) @ rows
        information_left = information - products(regression, rows)
        score_left = score - mean @ rows
        entry_odds = prior.entry_odds[min(len(model), len(prior.entry_odds) - 2)]
        total += expit(_log_bayes_factor(information_left, score_left, size) + math.log(entry_odds))

        ratio = regression[free] / np.diag(covariance)[free, None].astype(np.float32)
        freed_information = information_left + ratio * regression[free]
        freed_score = score_left + ratio * mean[free, None]
        total += softmax(_log_bayes_factor(freed_information, freed_score, size), axis=1).sum(axis=0)
    return total / len(models)


def _log_bayes_factor(information: Floats, score: Floats, size: float) -> Floats:
    precision = np.maximum(information, 0) + size**-2
    return (score**2 / precision - np.log(size**2 * precision)) / 2
