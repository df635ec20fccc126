"""Gaussian model-X knockoffs for correlated columns."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ... import checks
from ...checks import Floats
from ...constructions import CONSTRUCTIONS
from ...linalg import cholesky, inverse, squares
from ...preparing import inputs
from ...seeds import Seed, generator

NEAR_COPY = 0.7  # the correlation at which two columns share half of their variance
MOST_COLUMNS = 4000  # a construction factors a matrix of this side dozens of times


class GaussianKnockoffs:
    """A sampler of knockoffs for Gaussian rows, built once and drawn from many times.

    Parameters
    ----------
    covariance : array of shape (p, p)
        The covariance Σ of the columns, given the covariates if there are any.
    construction : {"mvr", "sdp", "equicorrelated"}
        How to choose `gap`. A column that is uncorrelated with all others always gets independent noise.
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
        if covariance.shape != (len(variances), len(variances)) or (variances <= 0).any():
            raise ValueError("covariance must be a square matrix with a positive diagonal.")
        self._scales = np.sqrt(variances)
        # A column that is uncorrelated with all others gets plain noise, and stays out of the algebra.
        covaries = covariance != 0
        np.fill_diagonal(covaries, False)
        linked = np.flatnonzero(covaries.any(axis=0) | covaries.any(axis=1))
        self._linked = linked
        if groups is not None and np.shape(groups) != variances.shape:
            raise ValueError(f"groups must have one label for each of the {len(variances)} columns.")
        self.gap = np.diag(variances)
        if not linked.size:
            return

        block = np.ix_(linked, linked)
        scales = self._scales[linked]
        correlation = covariance[block] / np.outer(scales, scales)
        precision = _precision(correlation)
        # Given X, knockoffs have the mean X − X·Σ⁻¹S and the covariance 2S − SΣ⁻¹S (Candès et al., 2018).
        if groups is None:
            s = construct(correlation)
            gap = np.diag(s)
            regression = precision * s
            noise_covariance = 2 * gap - s[:, None] * regression
        else:
            gap = _grouped(construct, correlation, np.asarray(groups)[linked])
            regression = precision @ gap
            noise_covariance = 2 * gap - gap @ regression
        self._noise_root = cholesky(noise_covariance).T * scales
        self._regression = regression * scales / scales[:, None]
        self.gap[block] = gap * np.outer(scales, scales)

    def __repr__(self) -> str:
        likeness = 1 - np.mean(np.diag(self.gap) / self._scales**2)
        return f"<GaussianKnockoffs of {len(self.gap):,} columns, correlated {likeness:.2f} with their own>"

    def draw(self, X: ArrayLike, covariates: ArrayLike | None = None, *, rng: Seed = None) -> Floats:
        """Knockoffs of X. They share its means, and its regression on the covariates."""
        X = inputs.matrix("X", X)
        if X.shape[1] != len(self.gap):
            raise ValueError(f"X must have the covariance's {len(self.gap)} columns, not {X.shape[1]}.")
        noise = generator(rng, "knockoffs").standard_normal(X.shape)
        return X + residuals(self.change(X, noise), covariates)

    def change(self, X: Floats, noise: Floats) -> Floats:
        """The knockoffs less X, for columns of mean 0 and standard Gaussian noise of their shape."""
        change = noise * self._scales - X
        linked = self._linked
        if linked.size:
            change[:, linked] = noise[:, linked] @ self._noise_root - X[:, linked] @ self._regression
        return change


def estimate_covariance(X: ArrayLike, covariates: ArrayLike | None = None) -> Floats:
    """The columns' covariance given the covariates, with Ledoit and Wolf's shrinkage of the correlations.

    Shrinkage alone hides near copies, whose knockoffs then look too unlike them: with pairs of correlation
    0.95 that doubled the FDR. So a cluster of columns linked by correlations above 0.7 is shrunk towards its
    own estimate, not towards independence.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(20, 50))
    >>> bool(np.linalg.eigvalsh(estimate_covariance(X)).min() > 0)
    True
    """
    X = inputs.matrix("X", X)
    rows, features = X.shape
    checks.count("X's number of columns", features, most=5000)  # the result then takes 200 MB
    Z, scales = standardised_residuals(X, covariates)
    sample = Z.T @ Z / rows
    target = np.eye(features)
    clusters = connected_components(csr_array(np.abs(sample) > NEAR_COPY), directed=False)[1]
    for cluster in np.flatnonzero(np.bincount(clusters) > 1):
        members = np.flatnonzero(clusters == cluster)
        block = np.ix_(members, members)
        target[block] = _shrunk(Z[:, members], sample[block], target[block])
    return _shrunk(Z, sample, target) * np.outer(scales, scales)


def _shrunk(Z: Floats, sample: Floats, target: Floats) -> Floats:
    """The sample correlations of standardised columns, moved towards a target by Ledoit and Wolf's weight."""
    total = squares(sample).sum()
    sampling_error = (np.mean(squares(Z.T) ** 2) - total) / len(Z)
    distance_from_identity = max(total - len(sample), 1e-12)
    weight = max(sampling_error / distance_from_identity, 1e-4)  # some is needed to make it invertible
    if weight > 0.95:  # what is left is noise, and exact zeros spare the construction its algebra
        weight = 1.0
    return target + (1 - weight) * (sample - target)


def _precision(correlation: Floats) -> Floats:
    with suppress(np.linalg.LinAlgError):
        precision = inverse(cholesky(correlation))
        if precision.max() < 1e10 and np.abs(correlation - correlation.T).max() < 1e-6:
            return precision
    raise ValueError("covariance must be symmetric and positive definite.")


def check_size(features: int) -> None:
    """Refuse a covariance matrix too large to construct knockoffs from."""
    if features > MOST_COLUMNS:
        raise ValueError(
            f"Knockoffs take a covariance of {MOST_COLUMNS:,} columns at most, not {features:,}. "
            "Given none, `select` fits a factor model to a wider table."
        )


def residuals(X: Floats, covariates: ArrayLike | None) -> Floats:
    """What is left of each column after least squares on an intercept and the covariates."""
    X = X - X.mean(axis=0)
    fixed, _, _ = inputs.standardise(inputs.covariates(covariates, len(X)))
    if fixed.size:
        basis = orth(fixed)
        X -= basis @ (basis.T @ X)
    return X


def standardised_residuals(X: Floats, covariates: ArrayLike | None) -> tuple[Floats, Floats]:
    """The `residuals` over their scales, and those scales."""
    Z, _, scales = inputs.standardise(residuals(X, covariates))
    lost = np.isinf(scales) | (scales < 1e-8 * X.std(axis=0))
    if lost.any():
        raise ValueError(f"Column {lost.argmax() + 1} of X is constant, given the covariates.")
    return Z, scales


def _grouped(construct: Callable[[Floats], Floats], correlation: Floats, labels: np.ndarray) -> Floats:
    """A block-diagonal S, which is diagonal on each group's principal components."""
    to_components = np.zeros_like(correlation)
    from_components = np.zeros_like(correlation)
    for label in np.unique(labels):
        block = np.ix_(labels == label, labels == label)
        variances, directions = np.linalg.eigh(correlation[block])
        to_components[block] = directions / np.sqrt(variances)
        from_components[block] = directions * np.sqrt(variances)
    s = construct(to_components.T @ correlation @ to_components)
    return (from_components * s) @ from_components.T
