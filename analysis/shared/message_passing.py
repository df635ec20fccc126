"""Approximate message passing with the true prior, which shows that the theory's best curve is attained."""

import numpy as np
from scipy.special import softmax

from logitfdr.theory.quadrature import logistic_normal

MOST_ROUNDS = 300
DAMPING = 0.3  # the share of the old means and variance that is kept, against oscillation at a finite size


def posterior(model, estimates, noise):
    """Each coefficient's mean, variance and probability of being a signal, given B + √noise·Z."""
    law = model.law.with_nulls(model.sparsity)
    variances = law.sds**2 + noise
    deviations = estimates[:, None] - law.means
    chances = softmax(np.log(law.weights / np.sqrt(variances)) - deviations**2 / (2 * variances), axis=1)
    shrinkage = law.sds**2 / variances
    means = law.means + shrinkage * deviations
    mean = np.vecdot(chances, means)
    variance = np.vecdot(chances, (means - mean[:, None]) ** 2 + shrinkage * noise)
    return mean, variance, 1 - chances[:, 0]


def signal_probabilities(model, X, y, start=None):
    """Rangan's algorithm, from the prior or else from the coefficients `start`, taken as certain."""
    mean = np.zeros(X.shape[1]) if start is None else start
    unexplained = model.kappa2 if start is None else 0.0
    signs = 2 * y - 1
    scores = np.zeros(len(y))
    for _ in range(MOST_ROUNDS):
        # Onsager's term removes each row's own pull, which leaves a leave-one-out prediction.
        log_odds = model.intercept + X @ mean - unexplained * scores
        likelihood, slope, _ = logistic_normal(signs * log_odds, np.array(unexplained))
        scores = signs * slope / np.maximum(likelihood, 1e-12)

        noise = 1 / (model.delta * np.mean(scores**2))
        new_mean, variance, probability = posterior(model, mean + noise * (scores @ X), noise)
        if (
            np.mean((new_mean - mean) ** 2) < 1e-8 * model.kappa2
            and abs(variance.mean() - unexplained) < 1e-3
        ):
            break
        mean = DAMPING * mean + (1 - DAMPING) * new_mean
        unexplained = DAMPING * unexplained + (1 - DAMPING) * variance.mean()
    return probability
