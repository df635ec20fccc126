"""Three ways to state the size of the effects: κ², an odds ratio, and the true model's AUC."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from . import checks, logistic
from .model import Model

WEAKEST = 1e-3  # the least κ²: an AUC of 0.51
STRONGEST = 1e3  # beyond it, labels are all but a function of X


def odds_ratio_of(kappa2: float, signals: int) -> float:
    """The odds ratio per standard deviation of each signal, or of a root-mean-square one if they differ."""
    return float(np.exp(np.sqrt(kappa2 / signals)))


def auc_of(model: Model) -> float:
    """The chance that the true model ranks a random case above a random control."""
    z = np.linspace(-8, 8, 8001)
    mass = np.exp(-(z**2) / 2)
    risk = logistic.risk(model.intercept + np.sqrt(model.kappa2) * z)
    cases = mass * risk
    controls = mass * (1 - risk)
    controls_below = np.cumsum(controls) - controls / 2  # a tie counts as half
    return float(cases @ controls_below / cases.sum() / controls.sum())


def kappa2_of(
    model: Model, signals: int, kappa2: float | None, odds_ratio: float | None, auc: float | None
) -> float | None:
    """κ² from whichever measure is given, or None if none is. `model` supplies the prevalence."""
    if sum(value is not None for value in (kappa2, odds_ratio, auc)) > 1:
        raise ValueError("Give the effect size in one way only: kappa2, odds_ratio or auc.")
    if auc is not None:
        # Both limits are rounded inwards, to the three digits that a message shows.
        least = round(auc_of(replace(model, kappa2=WEAKEST)) + 5e-4, 3)
        most = round(auc_of(replace(model, kappa2=STRONGEST)) - 5e-4, 3)
        checks.number("auc", auc, least, most, "[]")
        return brentq(lambda strength: auc_of(replace(model, kappa2=strength)) - auc, WEAKEST, STRONGEST)
    if odds_ratio is not None:
        kappa2 = float(signals * np.log(checks.number("odds_ratio", odds_ratio)) ** 2)
        if not WEAKEST <= kappa2 <= STRONGEST:
            low = odds_ratio_of(WEAKEST, signals)
            high = odds_ratio_of(STRONGEST, signals)
            raise ValueError(
                f"With {signals:,} signals, odds_ratio (or its inverse) must be from {low:.4g} to "
                f"{high:.4g}, not {odds_ratio:g}."
            )
    return None if kappa2 is None else checks.number("kappa2", kappa2, WEAKEST, STRONGEST, "[]")
