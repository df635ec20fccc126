"""The lasso's tradeoff in a linear model, for comparison with the logistic one."""

import numpy as np
from scipy.special import ndtr

from .. import checks
from ..model import Model, check_independent
from ..penalties import Penalty
from .curves import Tradeoff, false_share
from .quadrature import beyond
from .system import column_side, tails

_POINTS = 200
_MOST_ROUNDS = 2000
_DIVERGED = 1e9  # at too low a cutoff τ grows without end, and is held here


def linear_tradeoff(model: Model, noise: float) -> Tradeoff:
    """The lasso's limiting tradeoff if y = xᵀβ + ε were observed, with Var ε = `noise`.

    An estimate behaves like soft(B + τZ, aτ), where δτ² = noise + MSE (Bayati and Montanari). The
    result's `cutoff` is a, the threshold in standard deviations of the noise.

    Examples
    --------
    >>> curve = linear_tradeoff(Model(delta=0.5, sparsity=0.1, kappa2=2), noise=0.25)
    >>> round(float(curve.tpp[curve.fdp <= 0.2].max()), 1)
    0.4
    """
    check_independent(model, "linear_tradeoff")
    checks.number("noise", noise)
    law = model.law
    largest_effect = np.sqrt(np.max(law.means**2 + law.sds**2))
    cutoffs = np.geomspace(0.02, 6 * (1 + model.delta**0.5 * largest_effect), _POINTS)

    # The linear lasso's coefficients are the logistic one's at θ = c = 1 and ν = τ.
    ones = np.ones_like(cutoffs)
    tau = ones * np.sqrt((noise + model.kappa2) / model.delta)
    for _ in range(_MOST_ROUNDS):
        thresholded = tails(model, cutoffs * tau, Penalty())
        moments, _ = column_side(model.delta, thresholded, theta=ones, nu=tau, c=ones)
        covariance, variance, selected_per_row = moments
        mse = model.kappa2 - 2 * covariance + variance
        previous = tau
        tau = np.minimum(np.sqrt((noise + mse) / model.delta), _DIVERGED)
        settled = np.abs(tau / previous - 1) < 1e-10
        possible = selected_per_row < 1  # a lasso selects at most n columns
        if settled[possible].all():
            break

    cutoffs = cutoffs[settled & possible]
    tau = tau[settled & possible, None]
    tpp = beyond(cutoffs[:, None] * tau, law.means, np.hypot(law.sds, tau)) @ law.weights
    fdp = false_share(model, nulls=2 * ndtr(-cutoffs), signals=tpp)
    return Tradeoff(model, "linear lasso", cutoff=cutoffs, fdp=fdp, tpp=tpp)
