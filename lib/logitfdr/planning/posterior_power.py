"""The power of `select`'s default method on independent columns, without running it.

Given everything else, a coefficient is seen as through Gaussian noise. We find that noise, draw p such
estimates for many studies, and apply the method's own prior and rule to each.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import logit, ndtr, roots_jacobi, softmax

from ..checks import Floats
from ..methods import DEFAULT
from ..model import Model
from ..selection.posterior import prior
from ..theory.best import explained_variance, information_per_row

_SEED = 0  # the same draws serve every call, so that power is a smooth and repeatable function
_SIGNALS_DRAWN = 4000  # with stratified draws, the Monte Carlo error is about 0.005

# A study is summarised by its counts in bins of |z|, so that the cost does not grow with p.
_EDGES = np.append(np.linspace(0, 7, 57), [8, 10, 14, 20, np.inf])
_CENTRES = np.minimum((_EDGES[:-1] + _EDGES[1:]) / 2, 25)

# The grid over which the prior's parameters are summed.
_WIDTHS_OVER_SIZE = np.array([1.5, 3.4, 7.6])
_nodes, _WIDE_WEIGHTS = roots_jacobi(3, prior.WIDE_SHARE[1] - 1, prior.WIDE_SHARE[0] - 1)
_WIDE_SHARES = (1 + _nodes) / 2  # Gauss's rule for their Beta prior


def posterior_power(model: Model, features: int, fdr: float) -> float:
    """The expected share of the signals that is selected.

    A cohort's number of cases is random, and too few cost more than too many gain. So the power is averaged
    over studies with one standard deviation more and less information.
    """
    share = model.prevalence or 0.5
    if model.population_prevalence is not None or share == 0.5:
        return _power(model, features, fdr)
    # The relative standard deviation of π̂(1 − π̂), by the delta method.
    spread = min(abs(1 - 2 * share) / np.sqrt(model.delta * features * share * (1 - share)), 0.5)
    fewer = _power(replace(model, delta=model.delta * (1 - spread)), features, fdr)
    more = _power(replace(model, delta=model.delta * (1 + spread)), features, fdr)
    return (fewer + more) / 2


def _power(model: Model, features: int, fdr: float) -> float:
    signals = round(model.sparsity * features)
    noise = noise_variance(model, signals)
    true, false = _binned_scores(model, features, noise)
    standard_error = np.sqrt(noise / features)  # of a log odds ratio per standard deviation
    least_size = prior.least_size(model.delta * features, model.prevalence or 0.5)
    errors = _error_probabilities(true + false, standard_error, least_size)
    selected = _selected_shares(true + false, errors, fdr)
    return float((selected * true).sum() / true.sum())


def noise_variance(model: Model, signals: int) -> float:
    """The variance v with which a coefficient is seen, once the signals that can be found have been.

    It is the best method's fixed point, with two allowances for a finite study and a prior that is learnt.
    """
    effect = model.kappa2 / model.sparsity  # a signal's mean square
    slab_variance = prior.NARROW**2 * effect
    explained = 0.0
    noise = np.inf
    for _ in range(50):
        # A coefficient does not help to find itself, but half of its own share counts: hence the 1/2k.
        known = explained * (1 - 1 / signals) + model.kappa2 / (2 * signals)
        previous = noise
        noise = 1 / (model.delta * information_per_row(model, known))
        if abs(noise - previous) < 1e-5 * noise:
            break
        # The method does not know that effects are equal, so even those that it finds keep some error.
        posterior_variance = slab_variance * noise / (slab_variance + noise)
        explained = explained_variance(model, noise) * (1 - posterior_variance / effect)
    return noise


def _binned_scores(model: Model, features: int, noise: float) -> tuple[Floats, Floats]:
    """For each study and bin of |z|, the numbers of signals and of nulls."""
    signals = round(model.sparsity * features)
    studies = int(np.clip(_SIGNALS_DRAWN // signals, 20, 240))
    signal_rng, null_rng = np.random.default_rng(_SEED).spawn(2)

    means = model.law.means / np.sqrt(noise)
    sds = np.sqrt(model.law.sds**2 / noise + 1)
    edges = _EDGES[:, None]
    share_below = (ndtr((edges - means) / sds) - ndtr((-edges - means) / sds)) @ model.law.weights
    # Stratified draws: the signals of all studies together have exactly the right law.
    ranks = signal_rng.permutation(studies * signals).reshape(studies, signals)
    quantiles = (ranks + 0.5) / ranks.size
    true = np.diff((quantiles[..., None] < share_below).sum(axis=1), axis=1)
    false = null_rng.multinomial(features - signals, np.diff(2 * ndtr(_EDGES)), size=studies)
    return true, false.astype(float)


def _error_probabilities(counts: Floats, standard_error: float, least_size: float) -> Floats:
    """For each study and bin, the posterior chance that a column is no signal."""
    features = counts[0].sum()
    estimates = standard_error * _CENTRES
    largest = estimates[counts.any(axis=0)].max()

    # The axes are the share of signals, their size, the wide effects' deviation, their share, and the bins.
    shares, share_weights = _share_prior(int(features))
    share = shares.reshape(-1, 1, 1, 1, 1)
    size = np.geomspace(least_size, max(4 * least_size, 1.2 * largest), 16).reshape(-1, 1, 1, 1)
    width = size * _WIDTHS_OVER_SIZE.reshape(-1, 1, 1)
    wide_share = _WIDE_SHARES.reshape(-1, 1)

    def density(mean: Floats | float, deviation: Floats | float) -> Floats:
        variance = deviation**2 + standard_error**2
        return np.exp(-((estimates - mean) ** 2) / variance / 2) / np.sqrt(variance)

    narrow = (density(size, prior.NARROW * size) + density(-size, prior.NARROW * size)) / 2
    slab = (1 - wide_share) * narrow + wide_share * density(0, width)
    spike = (1 - share) * density(0, 0)
    likelihood = spike + share * slab + 1e-300

    log_prior = np.log(_WIDE_WEIGHTS.reshape(-1, 1) * share_weights.reshape(share.shape) + 1e-300)
    log_prior = log_prior - (np.log(size / prior.SIZE) ** 2 + np.log(width / prior.WIDTH) ** 2) / 2
    log_prior = log_prior - ((size / prior.SIZE_TAPER) ** 2 + (width / prior.WIDTH_TAPER) ** 2) / 2
    bins = len(_CENTRES)
    log_posterior = counts @ np.log(likelihood).reshape(-1, bins).T + log_prior.ravel()
    log_posterior -= log_posterior.max(axis=1, keepdims=True)
    posterior = np.exp(np.maximum(log_posterior, -50))  # smaller numbers would only slow the product
    return posterior @ (spike / likelihood).reshape(-1, bins) / posterior.sum(axis=1, keepdims=True)


@lru_cache
def _share_prior(features: int) -> tuple[Floats, Floats]:
    """Shares of signals, and weights under which their binomial counts have the method's prior.

    Given the share, columns are independent. The weights are found by the EM algorithm for a mixture.
    """
    most = int(min(features, DEFAULT.most_signals))
    counts = np.arange(most + 1.0)
    fewer = counts[:-1]
    ratios = prior.entry_odds(fewer, features) * (features - fewer) / (fewer + 1)
    count_prior = softmax(np.append(0, np.cumsum(np.log(ratios))))

    shares = np.geomspace(0.05 / features, min(most / features, 0.5), 32)
    log_chances = np.outer(counts, logit(shares)) + features * np.log1p(-shares)
    chances = softmax(log_chances, axis=1)  # of each count, up to a factor that EM does not see
    weights = np.full(len(shares), 1 / len(shares))
    for _ in range(300):
        weights *= (count_prior / (chances @ weights + 1e-300)) @ chances
    return shares, weights


def _selected_shares(counts: Floats, errors: Floats, fdr: float) -> Floats:
    """The share of each bin that is selected: from the largest estimates down, what the level pays for."""
    counts = counts[:, ::-1]
    errors = errors[:, ::-1]
    cost = errors - fdr  # of one selection, to the budget of expected errors
    budget_left = cost * counts - np.cumsum(cost * counts, axis=1)
    affordable = np.floor(np.maximum(budget_left, 0) / np.maximum(cost, 1e-12))
    shares = np.where(cost > 0, np.minimum(affordable / np.maximum(counts, 1), 1), 1)
    shares[prior.least_level(errors) > fdr] = 0
    return shares[:, ::-1]
