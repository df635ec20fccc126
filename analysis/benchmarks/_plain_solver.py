"""The yardstick for system (6), which no public program solves: all six equations, given to SciPy's `root`.

It covers the lasso with Gaussian signals, integrates on a Gauss–Hermite grid, and has one starting point.
"""

import numpy as np
from scipy.optimize import root
from scipy.special import expit, ndtr

NODES = 80  # in each of two dimensions
START = {"alpha": 0.4, "sigma": 0.7, "gamma": 1.0, "theta": 0.15, "tau": 9.0, "r": 0.4}

_nodes, _weights = np.polynomial.hermite_e.hermegauss(NODES)
Z1 = np.repeat(_nodes, NODES)
Z2 = np.tile(_nodes, NODES)
WEIGHTS = np.kron(_weights, _weights) / _weights.sum() ** 2


def prox(h, gamma):
    """The x at which x + γ·ρ'(x) = h, by Newton's method. SciPy's own would flatter us with its overhead."""
    x = h - gamma * expit(h) / (1 + gamma / 4)
    for _ in range(100):
        risk = expit(x)
        error = (x + gamma * risk - h) / (1 + gamma * risk * (1 - risk))
        x -= error
        if np.abs(error).max() < 1e-10:
            break
    return x


def soft_threshold_moments(deviation, lam):
    """P(|U| > λ) and E[soft(U, λ)²], for a Gaussian U of mean 0."""
    cut = lam / deviation
    beyond = 2 * ndtr(-cut)
    density = np.exp(-(cut**2) / 2) / np.sqrt(2 * np.pi)
    return beyond, deviation**2 * ((1 + cut**2) * beyond - 2 * cut * density)


def gaps(logs, delta, sparsity, kappa2, lam):
    """For each line of (6), the ratio of its sides less 1."""
    alpha, sigma, gamma, theta, tau, r = np.exp(logs)
    c = sigma * tau
    null_beyond, null_square = soft_threshold_moments(r / np.sqrt(delta), lam)
    signal_deviation = np.sqrt(r**2 / delta + theta**2 * kappa2 / sparsity)
    signal_beyond, signal_square = soft_threshold_moments(signal_deviation, lam)
    beyond = (1 - sparsity) * null_beyond + sparsity * signal_beyond
    square = (1 - sparsity) * null_square + sparsity * signal_square

    kappa = np.sqrt(kappa2)
    control = expit(-kappa * Z1)
    h = kappa * alpha * Z1 + sigma * Z2
    x = prox(h, gamma)
    risk = expit(x)
    ratios = [
        c * theta * signal_beyond / alpha,  # (6a)
        c * beyond / (delta * gamma),  # (6b)
        c**2 * square / (kappa2 * alpha**2 + sigma**2),  # (6c)
        2 * WEIGHTS @ (control * (h - x) ** 2) / (r * gamma) ** 2,  # (6d)
        -2 * WEIGHTS @ (control * (1 - control) * x) / (theta * gamma),  # (6e)
        2 * WEIGHTS @ (control / (1 + gamma * risk * (1 - risk))) + gamma / c,  # (6f)
    ]
    return np.subtract(ratios, 1)


def solve_alpha(delta, sparsity, kappa2, lam):
    """The solution's α. Raises RuntimeError if `root` finds none."""
    found = root(gaps, np.log(list(START.values())), args=(delta, sparsity, kappa2, lam), tol=1e-10)
    if not found.success:
        raise RuntimeError(found.message)
    return np.exp(found.x[0])
