"""Three ways to state the size of the effects: κ², an odds ratio, and the true model's AUC."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from . import checks
from .model import Model

WEAKEST, STRONGEST = 1e-3, 1e3  # the range of κ². Beyond it, labels are all but a function of X


def odds_ratio_of(kappa2: float, signals: int) -> float:
    """The odds ratio per standard deviation of each signal, or of a root-mean-square one if they differ."""
    return float(np.exp(np.sqrt(kappa2 / signals)))


def auc_of(model: Model) -> float:
    """The chance that the true model ranks a random case above a random control."""
    z = np.linspace(-8, 8, 8001)
    risk, mass = expit(model.intercept + model.kappa2**0.5 * z), np.exp(-(z**2) / 2)
    cases, controls = mass * risk, mass * (1 - risk)
    return float(cases @ (np.cumsum(controls) - controls / 2) / cases.sum() / controls.sum())


def kappa2_of(
    model: Model, signals: int, kappa2: float | None, odds_ratio: float | None, auc: float | None
) -> float | None:
    """κ² from whichever measure is given, or None if none is. `model` supplies the prevalence."""
    if sum(value is not None for value in (kappa2, odds_ratio, auc)) > 1:
        raise ValueError("Give the effect size in one way only: kappa2, odds_ratio or auc.")
    if auc is not None:
        least, most = (auc_of(replace(model, kappa2=end)) for end in (WEAKEST, STRONGEST))
        checks.number("auc", auc, round(least + 5e-4, 3), round(most - 5e-4, 3), "[]")
        return brentq(lambda strength: auc_of(replace(model, kappa2=strength)) - auc, WEAKEST, STRONGEST)
    if odds_ratio is not None:
        kappa2 = float(signals * np.log(checks.number("odds_ratio", odds_ratio)) ** 2)
        if not WEAKEST <= kappa2 <= STRONGEST:
            low, high = (odds_ratio_of(end, signals) for end in (WEAKEST, STRONGEST))
            raise ValueError(
                f"With {signals:,} signals, odds_ratio (or its inverse) must be from {low:.4g} to "
                f"{high:.4g}, not {odds_ratio:g}."
            )
    return None if kappa2 is None else checks.number("kappa2", kappa2, WEAKEST, STRONGEST, "[]")
