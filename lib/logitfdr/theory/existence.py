"""Where the maximum likelihood estimate exists: the phase transition of Candès and Sur."""

import numpy as np
from scipy.special import ndtr

from .. import checks, logistic
from ..checks import NoSolutionError
from ..model import Model
from .quadrature import density


def mle_boundary(
    kappa2: float, prevalence: float | None = None, population_prevalence: float | None = None
) -> float:
    """The least δ = n/p above which the unpenalised fit exists. Below it a hyperplane separates the classes.

    1/δ is the minimum over t₀ and t₁ of E(t₀Y + t₁YX − Z)₊², with labels Y = ±1, X the true log odds
    over κ, and Z an independent standard normal. The arguments are those of `Model`.

    Examples
    --------
    >>> round(mle_boundary(kappa2=4.55**2), 2)
    5.0
    """
    kappa2 = checks.number("kappa2", kappa2, ends="[)")
    kappa2 = max(kappa2, 1e-20)  # a `Model` needs some signal
    model = Model(
        delta=1, sparsity=1, kappa2=kappa2, prevalence=prevalence, population_prevalence=population_prevalence
    )

    # Nodes for (Y, YX), first the cases' and then the controls'.
    log_odds, mass = model.log_odds_rule()
    risk = logistic.risk(model.intercept + log_odds)
    control_weight, case_weight = model.class_weights
    mass = np.concatenate([case_weight * mass * risk, control_weight * mass * (1 - risk)])
    cases = np.column_stack([np.ones_like(log_odds), log_odds / np.sqrt(kappa2)])
    nodes = np.concatenate([cases, -cases])

    t = np.zeros(2)
    for _ in range(200):  # Newton's method: the objective is smooth and convex
        margin = nodes @ t
        tail = ndtr(margin)
        excess = margin * tail + density(margin)  # E(margin − Z)₊
        gradient = (mass * excess) @ nodes
        hessian = (nodes.T * (mass * tail)) @ nodes
        step = np.linalg.solve(hessian, gradient)
        if np.abs(step).max() < 1e-9:
            squared_excess = margin * excess + tail  # E(margin − Z)₊²
            return float(1 / (mass @ squared_excess))
        t -= step
    raise NoSolutionError(f"The phase transition was not found for kappa2 = {kappa2:g}.")
