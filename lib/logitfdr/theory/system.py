"""System (6), reduced to three unknowns (four with an intercept), with its Jacobian.

With ν = r/√δ and c = στ, a fitted coefficient behaves like c·soft(θB + νZ, w(B)). The first three
equations then give the variance of the fitted log odds, their covariance with the true ones, and γ. The
last three must give back θ, ν and c. Every function takes one penalty, or an array of them.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, wrightomega

from ..checks import Floats
from ..model import Law, Model
from ..penalties import Penalty
from .quadrature import REACH, density, each, logistic_normal, point_masses

NEVER = 1e30  # stands for an infinite weight, and keeps 0·∞ out of the sums
_MOST_NODES = 20_000
_OWN_SLOPES = np.diag([-1.0, -2.0, 1.0])  # of θ, ν² and c in the three ratios that must be 1
_SHRINKAGES = np.linspace(0.1, 1, 20) ** 3
_SHRINKS = np.array([1, 1, -1])


class Tails(NamedTuple):
    """The law of B with each component twice, once mirrored, so that only upper tails are needed."""

    means: Floats
    variances: Floats
    shares: Floats
    thresholds: Floats


def weighted_law(model: Model, lam: Floats, penalty: Penalty) -> tuple[Law, Floats]:
    """The law of B with the nulls as its first component, and each component's weight w(B)."""
    law = model.law
    if penalty.name != "lasso":  # the weight varies within a Gaussian component
        law = point_masses(law, np.multiply.outer(lam, [1, penalty.a]))
    null = np.zeros((*law.means.shape[:-1], 1))
    means = np.concatenate([null, law.means], axis=-1)
    sds = np.concatenate([null, law.sds + 0 * law.means], axis=-1)
    shares = np.concatenate([null + (1 - model.sparsity), model.sparsity * law.weights], axis=-1)
    return Law(means, sds, shares), np.minimum(penalty.weight(np.abs(means), each(lam)), NEVER)


def tails(model: Model, lam: Floats, penalty: Penalty) -> Tails:
    (means, sds, shares), weights = weighted_law(model, lam, penalty)
    halves = (means, -means), (sds**2,) * 2, (shares,) * 2, (weights,) * 2
    return Tails(*(np.concatenate(pair, axis=-1) for pair in halves))


def zero_fit(model: Model) -> Floats:
    """The unknowns (log θ, log ν, log c, and b with an intercept) where nothing is selected."""
    cases = model.prevalence or 0.5
    spread = cases * (1 - cases)
    theta = logistic_normal(np.array([model.intercept]), np.array(model.kappa2))[1, 0]
    theta *= model.class_weights[0] * cases + model.class_weights[1] * (1 - cases)
    logs = np.log([theta, (spread / model.delta) ** 0.5, 1 / spread])
    return logs if model.prevalence is None else np.append(logs, logit(cases))


def penalty_scales(model: Model) -> tuple[float, float]:
    """The noise level ν of the zero fit, and a lasso penalty that selects a billionth of the signals."""
    theta, nu = np.exp(zero_fit(model)[:2])
    return nu, np.max(theta * np.abs(model.law.means) + 6 * np.hypot(theta * model.law.sds, nu))


def first_guess(model: Model, law: Tails) -> Floats:
    """The unknowns at one penalty if the loss were quadratic: θ, ν and 1/c all shrink by 1 − df/δ."""
    unknowns = zero_fit(model)
    theta, nu = np.exp(unknowns[:2])
    z = (theta * law.means - law.thresholds / _SHRINKAGES[:, None]) / (
        theta**2 * law.variances + nu**2
    ) ** 0.5
    shrinkage = np.interp(1.0, _SHRINKAGES + ndtr(z) @ law.shares / model.delta, _SHRINKAGES)
    unknowns[:3] += np.log(shrinkage) * _SHRINKS
    return unknowns


def coefficient_side(delta: float, law: Tails, theta: Floats, nu: Floats, c: Floats) -> tuple[Floats, Floats]:
    """The first three equations: κ²α, κ²α² + σ² and γ, and their slopes in log θ, log ν and log c."""
    noise = nu * nu
    mean, spread = each(theta) * law.means, each(theta * theta) * law.variances
    variance = spread + each(noise)
    sd, gap = np.sqrt(variance), mean - law.thresholds
    z = gap / sd
    kept, edge = ndtr(z), density(z) / sd
    soft, bend = gap * kept + variance * edge, -z * edge / sd
    drift = mean * edge + spread * bend
    terms = [
        kept,
        gap * soft + variance * kept,
        mean * soft + spread * kept,
        edge * mean * spread + drift * spread + (mean * mean + spread) * kept,
        drift,
        bend,
    ]
    df, square, product, growth, df_theta, df_nu = np.vecdot(np.array(terms), law.shares)
    to_covariance, to_variance, to_gamma = c / theta, c * c, c / delta
    covariance, variance, gamma = to_covariance * product, to_variance * square, to_gamma * df
    slopes = [
        [to_covariance * growth, to_covariance * noise * df_theta, covariance],
        [2 * to_variance * product, 2 * to_variance * noise * df, 2 * variance],
        [to_gamma * df_theta, to_gamma * noise * df_nu, gamma],
    ]
    return np.array([covariance, variance, gamma]), np.array(slopes)


def prox(h: Floats, gamma: Floats) -> Floats:
    """The x at which x + γρ'(x) = h, closely enough to serve as a limit of integration."""
    upper = h > gamma / 2  # the equation is symmetric about x = 0
    side = 1.0 - 2.0 * upper
    h = side * h + gamma * upper
    x = h - wrightomega(h + np.log(gamma + 1e-300))  # exact if ρ'(x) were exp(x)
    e = expit(x)
    return side * (x - (x + gamma * e - h) / (1 + gamma * e * (1 - e)))


def label_side(kappa2: float, b0: float, fit: Floats, b: Floats) -> Floats:
    """Averages over the rows with label 0: of θ's integrand, e², de/dh and e, where e = ρ'(prox(h)).

    Each row holds the average, then its slopes in the three entries of `fit` and in the intercept b.
    """
    covariance, variance, gamma = fit
    variance = variance + 1e-11  # keeps h − b above rounding error where almost nothing is selected
    sd = variance**0.5
    lean = covariance / sd  # given h, the true log odds have mean b₀ + lean·z and variance `rest`
    rest = abs(kappa2 - lean * lean)

    # Integrating over x = prox(h) needs no root finding. The trapezoid rule converges geometrically,
    # once its step resolves ρ'(x), the density of h and the label's dependence on h.
    high = prox(b + REACH * sd, gamma)
    steepest = expit(np.minimum(high, 0))
    low = np.maximum(prox(b - REACH * sd, gamma), np.minimum(high, -np.log1p(gamma)) - 26)
    per_unit = (1 + gamma * steepest * (1 - steepest)) * (1 + lean * lean / (1 + rest)) ** 0.5 / sd
    needed = np.fmax.reduce((high - low) * (1.2 * per_unit**2 + 2) ** 0.5, axis=None)
    nodes = int(needed) + 2 if 0 < needed < _MOST_NODES else _MOST_NODES
    step = (high - low) / (nodes - 1)
    x = each(low) + each(step) * np.arange(nodes)

    gamma = each(gamma)
    e = expit(x)
    square = e * e
    w = e - square
    stretch = 1.0 + gamma * w  # dh/dx
    z = (x + gamma * e - each(b)) / each(sd)
    mass = density(z) * stretch * each(step / sd)
    label = logistic_normal(-b0 - each(lean) * z, rest)

    # By Gaussian integration by parts, slopes in the moments of h are averages of derivatives in h,
    # and the slope of e in γ is −e·e'.
    e1, lever = w / stretch, (1.0 - e - e) / (stretch * stretch)
    e2 = e1 * lever
    e3 = e2 * lever * (3.0 - 2.0 * stretch) - 2.0 * e1 * e1 / (stretch * stretch)
    terms = np.array([e, e1, e2, e3, square, e * e1, e1 * e1 + e * e2, square * e1]) * mass
    m = np.vecdot(terms[:, None], label)
    return np.array(
        [
            [m[0, 1], -m[1, 2], m[2, 1] / 2, -m[5, 1], m[1, 1]],
            [m[4, 0], -2 * m[5, 1], m[6, 0], -2 * m[7, 0], 2 * m[5, 0]],
            [m[1, 0], -m[2, 1], m[3, 0] / 2, -m[6, 0], m[2, 0]],
            [m[0, 0], -m[1, 1], m[2, 0] / 2, -m[5, 0], m[1, 0]],
        ]
    )


def equations(model: Model, law: Tails, unknowns: Floats) -> tuple[Floats, Floats, Floats]:
    """The relative residuals and their Jacobian, with the penalties' axis first, and the fit's moments."""
    theta, nu, c = np.exp(unknowns[:3])
    fit, slopes = coefficient_side(model.delta, law, theta, nu, c)
    free = len(unknowns) == 4
    b = unknowns[3] if free else 0 * theta
    table = label_side(model.kappa2, model.intercept, fit, b)
    if free:
        table *= model.class_weights[0]
        cases = model.class_weights[1] * label_side(model.kappa2, -model.intercept, fit, -b)
        cases[:, 4] *= -1
        balance = table[3, 1:] / table[3, 0] - cases[3, 1:] / cases[3, 0], table[3, 0] / cases[3, 0]
        table = table + cases
    else:
        table = 2 * table[:3]
    ratios = [table[0, 0] / theta, table[1, 0] / (model.delta * nu * nu), table[2, 0] * c]
    relative = table[:, 1:] / table[:, :1]
    if free:
        relative[3] = balance[0]
        ratios.append(balance[1])  # the residuals e average to zero
    relative = relative.T.mT
    jacobian = relative[..., :3] @ slopes.T.mT
    jacobian[..., :3, :] += _OWN_SLOPES
    if free:
        jacobian = np.concatenate([jacobian, relative[..., 3:]], axis=-1)
    return np.log(ratios).T, jacobian, fit
