"""What the studies of Li, Yao and Zhang's methods share: designs, planted signals and scores."""

from unittest import mock

import numpy as np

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


def aggregation_bound(runs):
    """Rows of the study `mirrors_wide`, with the book's bound on their FDP and whether it holds."""
    held = runs.null_mass - runs.discarded_mass + runs.lost_mass
    bound = (held / (runs.selected * runs.least_rate)).where(runs.selected > 0, 0)
    return runs.assign(bound=bound, holds=runs.fdp <= bound + 1e-4)  # the rows keep six digits
