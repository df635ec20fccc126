"""Knockoff statistics, whose sign flips when a column changes places with its knockoff."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...checks import Floats
from ...fitting.entry import entry_penalties
from ...fitting.mle import mle
from ...fitting.path import lasso_path
from ...fitting.tuning import tune_lasso
from ...preparing import inputs
from ...seeds import Seed, generator


def independent_knockoffs(X: ArrayLike, rng: Seed = None) -> Floats:
    """Gaussian noise with each column's own mean and variance: exact for independent Gaussian columns.

    Examples
    --------
    >>> X = np.array([[1.0, 10], [2, 30], [6, 20]])
    >>> independent_knockoffs(X, rng=0).mean(axis=0).round(9)
    array([ 3., 20.])
    """
    X = inputs.matrix("X", X)
    rows, features = X.shape
    by_column = generator(rng, "knockoffs").standard_normal((features, rows))
    noise, _, _ = inputs.standardise(by_column.T)
    noise *= X.std(axis=0)
    noise += X.mean(axis=0)
    return noise


def lcd(
    X: ArrayLike,
    knockoffs: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    intercept: bool = True,
    covariates: ArrayLike | None = None,
) -> Floats:
    """The lasso coefficient difference (22), Wⱼ = |β̂ⱼ| − |β̂ⱼ₊ₚ|.

    `lam` is the penalty of `lasso_path` on the 2p columns, tuned by approximate leave-one-out if None.
    Covariates are in the fit, unpenalised, and change neither W's length nor the meaning of `lam`.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=10, sparsity=0.1, kappa2=4, signal="two-point").draw(50, rng=0)
    >>> bool((lcd(X, independent_knockoffs(X, rng=0), y)[coef != 0] > 0).all())
    True
    """

    def sizes(columns: Floats, weights: Floats) -> Floats:
        if lam is None:
            return np.abs(tune_lasso(columns, y, intercept=intercept, weights=weights).coef)
        penalty = checks.number("lam", lam, ends="[)") / weights.mean()
        return np.abs(lasso_path(columns, y, penalty, intercept, weights).coef[0])

    own, other = _importances(sizes, X, knockoffs, covariates)
    return own - other


def lsm(
    X: ArrayLike,
    knockoffs: ArrayLike,
    y: ArrayLike,
    intercept: bool = True,
    covariates: ArrayLike | None = None,
) -> Floats:
    """The lasso signed max (21): the penalty at which the first of a pair enters, negative for a knockoff.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=10, sparsity=0.1, kappa2=4, signal="two-point").draw(50, rng=0)
    >>> bool(coef[lsm(X, independent_knockoffs(X, rng=0), y).argmax()] != 0)
    True
    """

    def entries(columns: Floats, weights: Floats) -> Floats:
        pairs = np.flatnonzero(weights).reshape(2, -1)
        return entry_penalties(columns, y, intercept, weights, rivals=pairs) * weights.mean()

    own, other = _importances(entries, X, knockoffs, covariates)
    return np.sign(own - other) * np.maximum(own, other)


def mle_difference(
    X: ArrayLike,
    knockoffs: ArrayLike,
    y: ArrayLike,
    intercept: bool = True,
    covariates: ArrayLike | None = None,
) -> Floats:
    """Wⱼ = |τⱼbⱼ| − |τ̃ⱼb̃ⱼ| from the MLE on all 2p columns, as in Li, Yao and Zhang's Figure 1.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=40, sparsity=0.1, kappa2=4, signal="two-point").draw(20, rng=0)
    >>> bool(coef[mle_difference(X, independent_knockoffs(X, rng=0), y).argmax()] != 0)
    True
    """

    def sizes(columns: Floats, _: Floats) -> Floats:
        fit = mle(columns, y, intercept)
        return np.abs(fit.tau * fit.coef)

    own, other = _importances(sizes, X, knockoffs, covariates)
    return own - other


def _importances(
    measure: Callable[[Floats, Floats], Floats],
    X: ArrayLike,
    knockoffs: ArrayLike,
    covariates: ArrayLike | None,
) -> tuple[Floats, Floats]:
    """`measure(columns, weights)` for the originals and for the knockoffs, blind to which is which.

    Where a knockoff is nearly a copy, a solver may favour whichever comes first. So each pair is put in an
    order that its values decide, and a swap then flips the statistic's sign exactly.
    """
    X = inputs.matrix("X", X)
    knockoffs = inputs.matrix("knockoffs", knockoffs)
    rows, features = X.shape
    if knockoffs.shape != X.shape:
        raise ValueError(f"knockoffs must have the shape of X, {X.shape}, not {knockoffs.shape}.")
    fixed = inputs.covariates(covariates, rows)
    lead = np.cos(np.arange(rows)) @ (X - knockoffs)  # any fixed direction that data are unlikely to share
    first = np.arange(features)
    second = first + features
    own = np.where(lead < 0, second, first)
    other = np.where(lead < 0, first, second)

    columns = np.empty((2 * features + fixed.shape[1], rows))
    columns[own] = X.T
    columns[other] = knockoffs.T
    columns[2 * features :] = fixed.T
    weights = np.append(np.ones(2 * features), np.zeros(fixed.shape[1]))
    values = measure(columns.T, weights)
    return values[own], np.where(lead == 0, values[own], values[other])
