"""What the studies of Li, Yao and Zhang's methods share: designs, planted signals and scores."""

from unittest import mock

import numpy as np
from scipy.linalg import toeplitz
from scipy.optimize import brentq
from scipy.stats import foldnorm

from logitfdr import NoSolutionError
from logitfdr.fitting import debiasing
from logitfdr.methods import METHODS
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors import splitting

from .scores import score as proportions

COUNTED_FEATURES = 100


def autoregressive(features, correlation):
    """The matrix with entries correlation^|i − j|."""
    return correlation ** np.abs(np.subtract.outer(np.arange(features), np.arange(features))).astype(float)


def gaussian_rows(rng, rows, covariance, blocks=1):
    """Gaussian rows whose covariance has `blocks` copies of the given one on its diagonal."""
    noise = rng.standard_normal((rows * blocks, len(covariance)))
    return (noise @ np.linalg.cholesky(covariance).T).reshape(rows, -1)


def block_rows(rng, rows, features):
    """The rows of the paper's Figure 2: ten blocks, in which the correlation falls from 0.3 to 0."""
    lags = np.append(1, np.linspace(0.3, 0, features // 10)[1:])
    return gaussian_rows(rng, rows, 0.1 * toeplitz(lags), blocks=10)


def plant(rng, X, signals, size, intercept=0):
    """Data with labels from `signals` coefficients of ±size in random places, and the mask of those."""
    coef = np.zeros(X.shape[1])
    coef[rng.choice(len(coef), signals, replace=False)] = rng.choice([-size, size], signals)
    y = rng.logistic(size=len(X)) < intercept + X @ coef
    return Data.checked(X, y), coef != 0


def score(method, selected, truth, refused=False):
    """One row of results."""
    return {"method": method, **proportions(selected, truth), "refused": int(refused)}


def attempt(method, data, truth, fdr, rng, label=None, **options):
    """The row of one method. One that refuses for want of an MLE selects nothing."""
    try:
        evidence = METHODS[method].run(data, fdr, rng, **options)
    except NoSolutionError:
        return score(label or method, np.zeros_like(truth), truth, refused=True)
    return score(label or method, evidence.statistic >= evidence.threshold, truth)


def count_fits(method, splits):
    """The lasso fits that a method makes on a small, wide table: one for a solver, p for a nodewise lasso."""
    rng = np.random.default_rng(0)
    data, _ = plant(rng, rng.standard_normal((80, COUNTED_FEATURES)), 3, 1)
    options = {"splits": splits} if splits > 1 else {}
    with (
        mock.patch.object(splitting, "Solver", wraps=splitting.Solver) as solvers,
        mock.patch.object(debiasing, "influence", wraps=debiasing.influence) as nodewise,
    ):
        METHODS[method].run(data, 0.1, rng, **options)
    return solvers.call_count + COUNTED_FEATURES * nodewise.call_count


def rate_totals(rates, selected, truth):
    """The terms of the book's bound on the FDP of many splits."""
    return {
        "null_mass": rates[~truth].sum(),
        "lost_mass": rates[truth & ~selected].sum(),
        "discarded_mass": rates[~selected].sum(),
        "least_rate": rates[selected].min() if selected.any() else 0.0,
        "selected": selected.sum(),
    }


def fast_minus_slow(runs):
    """For "ds" and "mds", what the fast form adds to the FDP and TPP on each data set of `mirrors_wide`."""
    scores = runs.set_index(["method", "splits", "signals", "size", "replication"])[
        ["fdp", "tpp"]
    ].sort_index()
    return {method: (scores.loc[f"{method}-fast"] - scores.loc[method]).dropna() for method in ("ds", "mds")}


def sign_correlation(correlation):
    """Of the signs of two nulls' mirror statistics, if their Gaussian estimates have this correlation."""
    return (2 / np.pi * np.arcsin(correlation)) ** 2


def cauchy_critical_strength(sparsity, fdr):
    """The signals' mean on a half, in standard errors, below which Cauchy BH has no power in the limit."""

    def excess(strength):
        slope = np.sqrt(np.pi / 2) * foldnorm.mean(np.sqrt(2) * strength)  # of a signal's p-values at 0
        return 1 - sparsity + sparsity * slope - 1 / fdr

    return brentq(excess, 0, 1 / (fdr * sparsity))
