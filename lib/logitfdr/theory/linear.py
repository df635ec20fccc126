"""The lasso's tradeoff in a linear model, for comparison with the logistic one."""

import numpy as np

from .. import checks
from ..model import Model
from ..penalties import Penalty
from .solution import beyond, check_model
from .system import coefficient_side, tails
from .tradeoff import Tradeoff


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
    check_model(model)
    checks.number("noise", noise)
    cutoffs = np.geomspace(
        0.02, 6 * (1 + (model.delta * np.max(model.law.means**2 + model.law.sds**2)) ** 0.5), 200
    )
    ones = np.ones_like(cutoffs)
    tau = ones * np.sqrt((noise + model.kappa2) / model.delta)
    for _ in range(2000):
        moments, _ = coefficient_side(model.delta, tails(model, cutoffs * tau, Penalty()), ones, tau, ones)
        covariance, variance, crowding = moments
        previous, tau = (
            tau,
            np.minimum(np.sqrt((noise + model.kappa2 - 2 * covariance + variance) / model.delta), 1e9),
        )
        settled, possible = np.abs(tau / previous - 1) < 1e-10, crowding < 1  # a lasso selects at most n
        if settled[possible].all():
            break
    cutoffs, tau = cutoffs[settled & possible], tau[settled & possible, None]
    law = model.law
    tpp = beyond(cutoffs[:, None] * tau, law.means, np.hypot(law.sds, tau)) @ law.weights
    false = (1 - model.sparsity) * beyond(cutoffs, np.zeros(1), np.ones(1))
    return Tradeoff(model, "linear lasso", cutoffs, false / (false + model.sparsity * tpp + 1e-300), tpp)
