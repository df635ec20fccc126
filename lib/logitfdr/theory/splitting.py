"""The limits of Li, Yao and Zhang's data splitting, from system (6) on half of the rows.

On each half a coefficient has a score U = θB + νZ, with noise that is independent of the other half's. The
MLE is a multiple of that score, and the debiased lasso an increasing function of it. Scores are in units of ν
here, so that a null's is standard Gaussian.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr, ndtr

from .. import checks, logistic
from ..checks import Floats, NoSolutionError
from ..model import Model
from .curves import Contest, Curve, Tradeoff, false_share, selected_share
from .existence import mle_boundary
from .limits import Solution, Values
from .quadrature import REACH, beyond, density, joined, logistic_normal, panels
from .solution import solve
from .system import NEVER, rows_by_label
from .tuning import best_penalty


@dataclass(frozen=True)
class Mirror:
    """A mirror function f of (1.5), by the two things that its limits need.

    `partner(x, t)` is the least x' ≥ x with f(x, x') ≥ t, if that is above x. `diagonal(t)` is the x with
    f(x, x) = t.
    """

    partner: Callable[[Floats, Floats], Floats]
    diagonal: Callable[[Floats], Floats]


MIRRORS = {
    "product": Mirror(partner=lambda x, t: t / np.maximum(x, 1 / NEVER), diagonal=np.sqrt),
    "sum": Mirror(partner=lambda x, t: t - x, diagonal=lambda t: t / 2),
    "min": Mirror(partner=lambda x, t: np.where(2 * x >= t, 0, NEVER), diagonal=lambda t: t / 2),
}


@dataclass(frozen=True)
class Half:
    """The estimate on one half: T = U + boost·soft(U, threshold), where U = strength·B + Z.

    The boost is 0 for the MLE. A debiasing step that takes the loss's mean curvature for 1/c is too short,
    which leaves part of the lasso's coefficient in the estimate.
    """

    strength: float
    boost: float = 0
    threshold: float = 0
    lam: float | None = None

    def estimate(self, score: Floats) -> Floats:
        """|T| from |U|."""
        return score + self.boost * np.maximum(score - self.threshold, 0)

    def score(self, estimate: Floats) -> Floats:
        """|U| from |T|."""
        return estimate - self.boost / (1 + self.boost) * np.maximum(estimate - self.threshold, 0)


def mle_half(model: Model) -> Half | None:
    """The MLE on half of the rows, or None where it does not exist."""
    if model.delta / 2 <= mle_boundary(model.kappa2, model.prevalence, model.population_prevalence):
        return None
    fit = solve(replace(model, delta=model.delta / 2), lam=0)
    return Half(strength=fit.theta / fit.nu)


def debiased_half(model: Model, lam: float | None, fast: bool) -> Half:
    """The debiased lasso on half of the rows. If `fast`, its step takes the curvature from all of them."""
    # `select` tunes on all rows, by the held-out log loss.
    whole = solve(model, best_penalty(model, lambda lam: excess_log_loss(solve(model, lam))))
    if lam is None:
        lam = whole.lam / np.sqrt(2)  # the original method's penalty
    fit = solve(replace(model, delta=model.delta / 2), lam)
    step = 1 / mean_curvature(whole if fast else fit)
    return Half(
        strength=fit.theta / fit.nu, boost=fit.scale / step - 1, threshold=min(lam / fit.nu, NEVER), lam=lam
    )


def excess_log_loss(fit: Solution) -> Values:
    """The log loss of the fit on a new row, less that of the zero fit."""
    model = fit.model
    log_odds, mass = model.log_odds_rule()
    z = log_odds / np.sqrt(model.kappa2)
    sd, slope, unexplained = fit.predictions
    predicted = np.asarray(fit.intercept)[..., None] + sd[..., None] * z
    risk = logistic_normal(model.intercept + slope[..., None] * z, unexplained)[0]

    control_weight, case_weight = model.class_weights
    controls = control_weight * (1 - risk) * logistic.log_loss(predicted, np.array(0))
    cases = case_weight * risk * logistic.log_loss(predicted, np.array(1))
    prevalence = model.prevalence or 0.5
    return (controls + cases) @ mass - entr(prevalence) - entr(1 - prevalence)


def mean_curvature(fit: Solution) -> float:
    """E ρ''(x) over the rows that were fitted, which is E|e| − E e²."""
    covariance = fit.model.kappa2 * fit.alpha
    moments = np.array([covariance, covariance * fit.alpha + fit.sigma**2, fit.gamma])
    controls, cases = rows_by_label(fit.model, moments, np.array(fit.intercept))
    _, mean_square, _, mean_size = (controls + cases)[:, 0]
    return float(mean_size - mean_square)


def mirror_curve(model: Model, method: str, mirror: str, lam: float | None) -> Curve:
    """The limits of the mirror statistic (1.5), with its threshold (1.4)."""
    function = MIRRORS[checks.choice("mirror", mirror, MIRRORS)]
    half = mle_half(model) if method == "ds" and lam is None else None
    if half is None:
        half = debiased_half(model, lam, fast=method == "ds-fast")
    means = half.strength * model.law.means
    sds = half.strength * model.law.sds

    def at(cutoffs: Floats) -> Tradeoff:
        finite = np.minimum(cutoffs, NEVER)
        null_wins, _ = _agreement(half, function, finite, mean=0, sd=0)
        signals = [_agreement(half, function, finite, mean, sd) for mean, sd in zip(means, sds, strict=True)]
        signal_wins, signal_losses = np.tensordot(model.law.weights, signals, axes=1)
        return Contest(null_wins, signal_wins, signal_losses).tradeoff(model, method, cutoffs, half.lam)

    largest = float(half.estimate(np.max(np.abs(means) + REACH * np.hypot(sds, 1))))
    return Curve(at, low=1e-3, high=largest**2 if mirror == "product" else 2 * largest)


def _agreement(half: Half, mirror: Mirror, cutoffs: Floats, mean: float, sd: float) -> tuple[Floats, Floats]:
    """P(M ≥ t) and P(M ≤ −t) if the two scores are S + Z₁ and S + Z₂, where S ~ N(mean, sd²).

    By symmetry, let the first score be the smaller in size, and double. Given it, the second is Gaussian and
    must pass a bound, so one integral is left.
    """
    score_sd = np.hypot(sd, 1)
    size, width = _size_rule(half, mirror, cutoffs, abs(mean), score_sd)
    partner = mirror.partner(half.estimate(size), cutoffs[:, None])
    bound = np.maximum(size, half.score(partner))

    correlation = sd**2 / score_sd**2
    second_sd = np.sqrt(1 + correlation)
    wins = np.zeros(len(cutoffs))
    losses = np.zeros(len(cutoffs))
    for signed_mean in (mean, -mean):  # a negative first score is a positive one with S mirrored
        mass = 2 * width * density((size - signed_mean) / score_sd) / score_sd
        second_mean = signed_mean + correlation * (size - signed_mean)
        wins += np.vecdot(mass, ndtr((second_mean - bound) / second_sd))
        losses += np.vecdot(mass, ndtr((-second_mean - bound) / second_sd))
    return wins, losses


def _size_rule(half: Half, mirror: Mirror, cutoffs: Floats, mean: float, sd: float) -> tuple[Floats, Floats]:
    """Nodes and weights for the smaller score's size, with a row for each cutoff."""
    top = mean + REACH * sd
    across = mean + sd * np.linspace(-REACH, REACH, 11)
    near_zero = np.array([0, 0.5, 1, 2, 4, REACH])  # where the signs can differ
    shared_edges = np.concatenate([across, near_zero, [half.threshold]])

    # The bound has a kink on the diagonal, and rises steeply below it.
    kink = half.score(mirror.diagonal(cutoffs))[:, None]
    own_edges = np.hstack([kink * 0.5 ** np.arange(6), kink - np.array([1, 3])])
    return panels(np.sort(np.clip(joined(shared_edges, own_edges), 0, top)))


def scale_free_curve(model: Model) -> Curve:
    """The limits of sBH, (3.1). Its pooled scale becomes exact, and leaves a z-score for each column."""
    half = mle_half(model)
    if half is None:
        least = 2 * mle_boundary(model.kappa2, model.prevalence, model.population_prevalence)
        raise NoSolutionError(
            f"sbh needs the MLE on both halves, which takes a delta above {least:.4g}, not {model.delta:g}. "
            'Use the method "ds".'
        )
    strength = np.sqrt(2) * half.strength  # of the two halves' sum, over its noise
    means = strength * model.law.means
    sds = np.hypot(strength * model.law.sds, 1)

    def at(cutoffs: Floats) -> Tradeoff:
        p_values = 2 * ndtr(-cutoffs)
        tpp = beyond(cutoffs[:, None], means, sds) @ model.law.weights
        fdp = false_share(model, p_values, tpp)
        fdp_hat = p_values / selected_share(model, p_values, tpp)  # BH counts every column as a null
        return Tradeoff(model, "sbh", cutoff=cutoffs, fdp=fdp, tpp=tpp, fdp_hat=fdp_hat, bias=fdp_hat - fdp)

    return Curve(at, low=1e-3, high=np.max(np.abs(means) + REACH * sds))
