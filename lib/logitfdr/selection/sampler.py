"""Gaussian model-X knockoffs for correlated columns."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from .. import checks
from ..checks import Floats
from ..fitting import inputs
from ..fitting.linalg import cholesky, inverse, squares
from ..seeds import Seed, generator
from .constructions import CONSTRUCTIONS

MOST_FEATURES = 4000


class GaussianKnockoffs:
    """A sampler of knockoffs for Gaussian rows, built once and drawn from many times.

    Parameters
    ----------
    covariance : array of shape (p, p)
        The covariance Σ of the columns, given the covariates if there are any.
    construction : {"mvr", "sdp", "equicorrelated"}
        How to choose `gap`.
    groups : array of p labels, optional
        With groups, only a whole group can be swapped with its knockoffs, which leaves more room for power.

    Attributes
    ----------
    gap : array of shape (p, p)
        The matrix S: the covariance between columns and knockoffs is Σ − S.

    Examples
    --------
    >>> sampler = GaussianKnockoffs([[1, 0.8], [0.8, 1]], "equicorrelated")
    >>> sampler.gap.round(2)
    array([[0.4, 0. ],
           [0. , 0.4]])
    >>> sampler.draw(np.random.default_rng(0).normal(size=(50, 2)), rng=0).shape
    (50, 2)
    """

    def __init__(self, covariance: ArrayLike, construction: str = "mvr", groups: ArrayLike | None = None):
        construct = CONSTRUCTIONS[checks.choice("construction", construction, CONSTRUCTIONS)]
        covariance = inputs.matrix("covariance", covariance)
        check_size(len(covariance))
        variances = np.diag(covariance)
        if covariance.shape != (len(variances),) * 2 or (variances <= 0).any():
            raise ValueError("covariance must be a square matrix with a positive diagonal.")
        self.scales = np.sqrt(variances)
        correlation = covariance / np.outer(self.scales, self.scales)
        try:
            precision = inverse(cholesky(correlation))
        except np.linalg.LinAlgError:
            precision = None
        if precision is None or precision.max() > 1e10 or np.abs(correlation - correlation.T).max() > 1e-6:
            raise ValueError("covariance must be symmetric and positive definite.")
        if groups is None:
            s = construct(correlation)
            gap, self._pull = np.diag(s), precision * s
            spread = 2 * gap - s[:, None] * self._pull
        else:
            gap = _grouped(construct, correlation, groups)
            self._pull = precision @ gap
            spread = 2 * gap - gap @ self._pull
        self._noise = cholesky(spread).T * self.scales
        self._pull *= self.scales / self.scales[:, None]
        self.gap = gap * np.outer(self.scales, self.scales)

    def draw(self, X: ArrayLike, covariates: ArrayLike | None = None, *, rng: Seed = None) -> Floats:
        """Knockoffs of X. They share its means, and its regression on the covariates."""
        X = inputs.matrix("X", X)
        if X.shape[1] != len(self.gap):
            raise ValueError(f"X must have the covariance's {len(self.gap)} columns, not {X.shape[1]}.")
        noise = generator(rng, "knockoffs").standard_normal(X.shape)
        return X + residuals(noise @ self._noise - (X - X.mean(axis=0)) @ self._pull, covariates)


def estimate_covariance(X: ArrayLike, covariates: ArrayLike | None = None) -> Floats:
    """The columns' covariance given the covariates, with Ledoit and Wolf's shrinkage of the correlations.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(20, 50))
    >>> bool(np.linalg.eigvalsh(estimate_covariance(X)).min() > 0)
    True
    """
    X = inputs.matrix("X", X)
    rows, features = X.shape
    check_size(features)
    Z, _, scales = inputs.standardise(residuals(X, covariates))
    if (lost := np.isinf(scales) | (scales < 1e-8 * X.std(axis=0))).any():
        raise ValueError(f"Column {lost.argmax() + 1} of X is constant, given the covariates.")
    correlation = Z.T @ Z / rows
    total = squares(correlation).sum()
    noise = (np.mean(squares(Z.T) ** 2) - total) / rows
    shrinkage = np.clip(noise / max(total - features, 1e-12), 1e-6, 1)
    correlation *= 1 - shrinkage
    np.fill_diagonal(correlation, 1)
    return correlation * np.outer(scales, scales)


def check_size(features: int) -> None:
    """Refuse a covariance matrix too large to construct knockoffs from."""
    if features > MOST_FEATURES:
        raise ValueError(
            f"Knockoffs take {MOST_FEATURES:,} columns at most, not {features:,}: use method='debiased'."
        )


def residuals(X: Floats, covariates: ArrayLike | None) -> Floats:
    """What is left of each column after least squares on an intercept and the covariates."""
    X, fixed = X - X.mean(axis=0), inputs.standardise(inputs.covariates(covariates, len(X)))[0]
    if fixed.size:
        basis = orth(fixed)
        X -= basis @ (basis.T @ X)
    return X


def _grouped(construct: Callable[[Floats], Floats], correlation: Floats, groups: ArrayLike) -> Floats:
    """A block-diagonal S, which is diagonal on each group's principal components."""
    labels = np.asarray(groups)
    if labels.shape != (len(correlation),):
        raise ValueError(f"groups must have one label for each of the {len(correlation)} columns.")
    forth, back = np.zeros((2, *correlation.shape))
    for label in np.unique(labels):
        block = np.ix_(labels == label, labels == label)
        variances, directions = np.linalg.eigh(correlation[block])
        forth[block], back[block] = directions / np.sqrt(variances), directions * np.sqrt(variances)
    return (back * construct(forth.T @ correlation @ forth)) @ back.T
