"""Where the maximum likelihood estimate exists: the phase transition of Candès and Sur."""

import numpy as np
from scipy.special import expit, ndtr

from .. import checks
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
    kappa2 = max(checks.number("kappa2", kappa2, ends="[)"), 1e-20)
    model = Model(1, 1, kappa2, prevalence=prevalence, population_prevalence=population_prevalence)
    log_odds, mass = model.log_odds_rule()
    cases = expit(model.intercept + log_odds)
    mass = np.concatenate(
        [model.class_weights[1] * mass * cases, model.class_weights[0] * mass * (1 - cases)]
    )
    rows = np.column_stack([np.ones_like(log_odds), log_odds / np.sqrt(kappa2)])
    rows = np.concatenate([rows, -rows])
    t = np.zeros(2)
    for _ in range(200):  # Newton's method: the objective is smooth and convex
        m = rows @ t
        above, height = ndtr(m), density(m)
        step = np.linalg.solve((rows.T * (mass * above)) @ rows, (mass * (m * above + height)) @ rows)
        if np.abs(step).max() < 1e-9:
            return float(1 / (mass @ ((m * m + 1) * above + m * height)))
        t -= step
    raise NoSolutionError(f"The phase transition was not found for kappa2 = {kappa2:g}.")
