"""Approximate message passing with the true prior, which shows that the theory's best curve is attained."""

import numpy as np
from scipy.special import softmax

from logitfdr.theory.quadrature import logistic_normal

MOST_ROUNDS = 80
SETTLED = 1e-6  # the mean square of a round's change, over κ²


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
        likelihood, slope, bend = logistic_normal(signs * log_odds, np.array(unexplained))
        likelihood = np.maximum(likelihood, 1e-12)
        scores = signs * slope / likelihood
        information = np.mean(scores**2 - bend / likelihood)  # minus the second derivative of log likelihood

        noise = 1 / (model.delta * information)
        previous = mean
        mean, variance, probability = posterior(model, mean + noise * (scores @ X), noise)
        unexplained = variance.mean()
        if np.mean((mean - previous) ** 2) < SETTLED * model.kappa2:
            break
    return probability
