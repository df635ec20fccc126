"""The power of `select`'s default method on independent columns, without running it.

Given everything else, a coefficient is seen as through Gaussian noise. We find that noise, draw p such
estimates for many studies, and apply the method's own prior and rule to each.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from ..checks import Floats
from ..model import Model
from ..selection.posterior import prior
from ..theory.quadrature import density, logistic_normal

_EDGES = np.append(np.linspace(0, 7, 57), [8, 10, 14, 20, np.inf])  # bins of |z|
_CENTRES = np.minimum((_EDGES[:-1] + _EDGES[1:]) / 2, 25)


def posterior_power(model: Model, features: int, fdr: float) -> float:
    """The expected share of the signals that is selected. The same draws serve every call.

    A cohort's number of cases is random, and too few cost more than too many gain. So the power is averaged
    over studies that are worth one standard deviation more and less.
    """
    share, cohort = model.prevalence or 0.5, model.population_prevalence is None
    spread = cohort * min(abs(1 - 2 * share) / np.sqrt(model.delta * features * share * (1 - share)), 0.5)
    studies = [replace(model, delta=model.delta * worth) for worth in {1 - spread, 1 + spread}]
    return float(np.mean([_power(each, features, fdr) for each in studies]))


def _power(model: Model, features: int, fdr: float) -> float:
    signals, rows = round(model.sparsity * features), model.delta * features
    root_snr = np.sqrt(model.delta * information(model, signals))
    studies = int(np.clip(4000 // signals, 20, 240))
    luck, chance = np.random.default_rng(0).spawn(2)

    # Stratified draws: the signals of all studies together have exactly the right law.
    means, sds = root_snr * model.law.means, np.hypot(root_snr * model.law.sds, 1)
    below = (
        ndtr((_EDGES[:, None] - means) / sds) - ndtr((-_EDGES[:, None] - means) / sds)
    ) @ model.law.weights
    places = (luck.permutation(studies * signals).reshape(studies, signals) + 0.5) / (studies * signals)
    true = np.diff((places[..., None] < below).sum(axis=1), axis=1)
    false = chance.multinomial(features - signals, np.diff(2 * ndtr(_EDGES)), size=studies)

    standard_error = 1 / (root_snr * np.sqrt(features))  # of a log odds ratio per standard deviation
    errors = _errors(true + false, standard_error, prior.least_size(rows, model.prevalence or 0.5))

    # From the largest estimates down, take what the budget of expected errors pays for.
    counts, true, errors = (true + false)[:, ::-1], true[:, ::-1], errors[:, ::-1]
    cost = errors - prior.SPENT * fdr
    left = cost * counts - np.cumsum(cost * counts, axis=1)
    affordable = np.where(cost > 0, np.floor(np.maximum(left, 0) / np.maximum(cost, 1e-12)), np.inf)
    taken = np.minimum(affordable / np.maximum(counts, 1), 1) * (errors <= max(0.5, fdr))
    return float((taken * true).sum() / (studies * signals))


def information(model: Model, signals: int) -> float:
    """What a row says about one coefficient, once the signals that can be found have been.

    With a variance q of the log odds explained, the rest is noise. A row is then worth the mean of
    (E ρ'')²/(m(1 − m)), where m is the predicted risk. That in turn says how much can be explained.
    """
    z = np.linspace(-6, 6, 49 + 8 * int(model.kappa2**0.5))
    mass = density(z) / density(z).sum()
    control, case = model.class_weights
    effect = model.kappa2 / model.sparsity
    slack = prior.NARROW**2 * effect
    explained, worth = 0.0, 0.0
    for _ in range(50):
        # A coefficient does not help to find itself, but half of its own share counts: hence the 1/2k.
        known = explained * (1 - 1 / signals) + model.kappa2 / (2 * signals)
        risk, slope, _ = logistic_normal(
            model.intercept + known**0.5 * z, np.array(max(model.kappa2 - known, 0))
        )
        risk = np.clip(risk, 1e-12, 1 - 1e-12)
        sampled = case * control / (case * risk + control * (1 - risk))
        previous, worth = worth, mass @ (slope**2 / (risk * (1 - risk)) * sampled)
        if abs(worth - previous) < 1e-5 * worth:
            break
        noise = 1 / (model.delta * worth)
        # The method does not know that effects are equal, so even those that it finds keep some error.
        explained = _explained(model, noise) * (1 - slack * noise / (slack + noise) / effect)
    return float(worth)


def _explained(model: Model, noise: float) -> float:
    """The mean square of B's posterior mean, when B is seen through Gaussian noise of that variance."""
    means, sds, weights = model.law
    u = np.linspace(-1, 1, 1201)[:, None] * (np.max(np.abs(means) + 6 * sds) + 7 * noise**0.5)
    variances = sds**2 + noise
    signal = model.sparsity * weights * density((u - means) / variances**0.5) / variances**0.5
    null = (1 - model.sparsity) * density(u[:, 0] / noise**0.5) / noise**0.5
    weighted = np.vecdot(signal, means + sds**2 / variances * (u - means))
    return float(
        min(np.sum(weighted**2 / (null + signal.sum(axis=1) + 1e-300)) * (u[1, 0] - u[0, 0]), model.kappa2)
    )


def _errors(counts: Floats, se: float, floor: float) -> Floats:
    """For each study and bin, the chance that selecting is an error, by sums over a grid of the prior."""
    features, x = counts[0].sum(), se * _CENTRES

    def normal(mean: Floats | float, variance: Floats | float) -> Floats:
        return np.exp(-((x - mean) ** 2) / (variance + se**2) / 2) / np.sqrt(variance + se**2)

    share = np.geomspace(0.2 / features, 0.5, 28).reshape(-1, 1, 1, 1, 1)
    size = np.geomspace(floor, max(4 * floor, 1.2 * x[counts.any(axis=0)].max()), 12).reshape(-1, 1, 1, 1)
    width = size * np.array([1.5, 3.4, 7.6]).reshape(-1, 1, 1)
    # Nodes and weights for WIDE_SHARE's prior.
    wide, weight = np.array([[0.07, 0.3, 0.68], [0.31, 0.44, 0.25]])[..., None]
    right, wrong = ((1 - wide) / 2 * normal(sign * size, (prior.NARROW * size) ** 2) for sign in (1, -1))
    broad = wide * normal(0, width**2)
    total = (1 - share) * normal(0, 0) + share * (right + wrong + broad) + 1e-300
    correct = share * (right + broad * ndtr(_CENTRES / np.hypot(1, se / width))) / total

    log_prior = np.log(weight * share) + prior.log_count_prior(features * share)
    log_prior = log_prior - (np.log(size / prior.SIZE) ** 2 + np.log(width / prior.WIDTH) ** 2) / 2
    log_posterior = counts @ np.log(total).reshape(-1, len(x)).T + log_prior.ravel()
    posterior = np.exp(np.maximum(log_posterior - log_posterior.max(axis=1, keepdims=True), -50))
    return 1 - posterior @ correct.reshape(-1, len(x)) / posterior.sum(axis=1, keepdims=True)
