"""Benjamini and Hochberg's rule on the MLE, with classical or corrected p-values: bhq and abhq."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from ...checks import NoSolutionError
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
    rows, features = len(data.y), len(fit.coef)
    kappa2, limit = signal_strength(fit, data.y)
    variance = fit.tau**2 / (rows - features)  # of each column given the others; (A1) has 1/p
    z = (np.abs(fit.coef) * np.sqrt(features * variance) / limit.sigma)[: data.X.shape[1]]
    detail = f"the MLE's corrected p-values, at an estimated κ² of {kappa2:.3g}"
    return from_p_values(z, 2 * ndtr(-z), fdr, by, detail)


def signal_strength(fit: MLE, y: np.ndarray) -> tuple[float, Solution]:
    """The κ² at which κ²α² + σ² is the leave-one-out log odds' variance (SLOE), and (6) solved there."""
    risk = expit(fit.log_odds)
    reach = squares(invert_factor(fit.factor) @ fit.design.T)
    observed = np.var(fit.log_odds - (y - risk) * reach / np.maximum(1 - risk * (1 - risk) * reach, 1e-6))

    def limit(kappa2: float) -> Solution:
        return solve(Model(len(y) / len(fit.coef), 1, kappa2, prevalence=float(y.mean())), 0)

    def shortfall(log_kappa2: float) -> float:
        try:
            found = limit(np.exp(log_kappa2))
        except NoSolutionError:  # beyond the phase transition, towards which the variance grows without bound
            return -1
        return observed / (np.exp(log_kappa2) * found.alpha**2 + found.sigma**2) - 1

    low, high = np.log([1e-4, min(max(observed, 1e-3), 9999)])
    try:
        root = (
            low
            if shortfall(low) <= 0
            else high
            if shortfall(high) >= 0
            else brentq(shortfall, low, high, xtol=1e-4)
        )
        return float(np.exp(root)), limit(np.exp(root))
    except NoSolutionError:
        raise NoSolutionError(
            f"The MLE exists here only by luck: the theory has none at this n/p. {WITHOUT_MLE}"
        ) from None
