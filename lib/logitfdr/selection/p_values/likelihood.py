"""Benjamini and Hochberg's rule on the MLE, with classical or corrected p-values: bhq and abhq."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from ... import logistic
from ...checks import Floats, NoSolutionError
from ...fitting.mle import MLE, mle
from ...linalg import invert_factor, squares
from ...model import Model
from ...preparing.data import Data
from ...seeds import Seed
from ...theory.solution import Solution, solve
from ..evidence import Evidence, from_p_values

WITHOUT_MLE = "The methods 'auto', 'knockoff', 'ds' and 'debiased' do not need it."


def full_mle(data: Data) -> MLE:
    """The MLE on all columns and covariates, or an error that names methods which work without it."""
    try:
        return mle(data.columns, data.y)
    except NoSolutionError as error:
        raise NoSolutionError(f"{error} {WITHOUT_MLE}") from None


def bhq(data: Data, fdr: float, rng: Seed, *, by: bool = False) -> Evidence:
    """BH on the classical p-values, which are too small unless n is far above p."""
    fit = full_mle(data)
    z = np.abs(fit.coef / fit.se)[: data.X.shape[1]]
    return from_p_values(z, 2 * ndtr(-z), fdr, by, "the MLE's classical p-values")


def abhq(data: Data, fdr: float, rng: Seed, *, by: bool = False) -> Evidence:
    """BH on Sur and Candès's p-values: the MLE's noise comes from system (6) at λ = 0."""
    fit = full_mle(data)
    rows = len(data.y)
    features = len(fit.coef)
    kappa2, limit = signal_strength(fit, data.y)
    variance = fit.tau**2 / (rows - features)  # of each column given the others; (A1) has 1/p
    se = limit.sigma / np.sqrt(features * variance)
    z = np.abs(fit.coef / se)[: data.X.shape[1]]
    detail = f"the MLE's corrected p-values, at an estimated κ² of {kappa2:.3g}"
    return from_p_values(z, 2 * ndtr(-z), fdr, by, detail)


def signal_strength(fit: MLE, y: Floats) -> tuple[float, Solution]:
    """The κ² at which κ²α² + σ² is the leave-one-out log odds' variance (SLOE), and (6) solved there."""
    reach = squares(invert_factor(fit.factor) @ fit.design.T)  # xᵀH⁻¹x for each row
    leverage = logistic.curvature(fit.log_odds) * reach
    residuals = logistic.residuals(fit.log_odds, y)
    held_out = fit.log_odds - residuals * reach / np.maximum(1 - leverage, 1e-6)
    observed = np.var(held_out)

    def limit(kappa2: float) -> Solution:
        model = Model(delta=len(y) / len(fit.coef), sparsity=1, kappa2=kappa2, prevalence=float(y.mean()))
        return solve(model, lam=0)

    def shortfall(log_kappa2: float) -> float:
        try:
            found = limit(np.exp(log_kappa2))
        except NoSolutionError:  # beyond the phase transition, towards which the variance grows without bound
            return -1
        return observed / (np.exp(log_kappa2) * found.alpha**2 + found.sigma**2) - 1

    # The MLE only inflates, so κ² is below the observed variance, and `Model` takes up to 10,000.
    low = np.log(1e-4)
    high = np.log(np.clip(observed, 1e-3, 9999))
    try:
        if shortfall(low) <= 0:
            root = low
        elif shortfall(high) >= 0:
            root = high
        else:
            root = brentq(shortfall, low, high, xtol=1e-4)
        return float(np.exp(root)), limit(np.exp(root))
    except NoSolutionError:
        raise NoSolutionError(
            f"The MLE exists here only by luck: the theory has none at this n/p. {WITHOUT_MLE}"
        ) from None
