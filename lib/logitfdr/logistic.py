"""The logistic loss ρ(t) − y·t, where ρ(t) = log(1 + eᵗ), and its derivatives in the log odds t.

Labels are 0 and 1. Every form keeps its digits where the risk is close to 0 or to 1.
"""

import numpy as np
from scipy.special import expit

from .checks import Floats


def log_loss(log_odds: Floats, y: Floats) -> Floats:
    """ρ(t) − y·t: minus the log likelihood of each label."""
    sign = 2 * y - 1
    return np.logaddexp(0, -sign * log_odds)


def risk(log_odds: Floats) -> Floats:
    """ρ'(t): the probability of the label 1."""
    return expit(log_odds)


def residuals(log_odds: Floats, y: Floats) -> Floats:
    """y − ρ'(t): minus the slope of the loss. A plain subtraction would round a tiny one to 0."""
    sign = 2 * y - 1
    return sign * expit(-sign * log_odds)


def curvature(log_odds: Floats) -> Floats:
    """ρ''(t): the variance of a label, and the weight of its row in the Hessian."""
    return expit(log_odds) * expit(-log_odds)
