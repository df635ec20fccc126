"""SCAD, MCP, the bridge and the adaptive lasso on data: a lasso, then a weighted lasso."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats, Mask, NoSolutionError
from ..logistic import log_loss
from ..penalties import Penalty
from ..preparing.inputs import data
from ..seeds import Seed
from .path import LassoPath, lasso_path
from .tuning import stratified_folds, tune_lasso


def two_stage(
    X: ArrayLike,
    y: ArrayLike,
    penalty: str = "scad",
    lams: ArrayLike | None = None,
    *,
    a: float | None = None,
    intercept: bool = True,
    rng: Seed = 0,
) -> LassoPath:
    """Fit a tuned lasso, then refit with each weight set to the penalty's slope at that first estimate.

    Parameters
    ----------
    X, y, intercept
        As for `lasso_path`. SCAD and MCP compare λ with the coefficients themselves, so the columns'
        scale matters: the paper's columns have variance 1/p.
    penalty, a
        As for `solve`. The bridge and the adaptive lasso give an infinite weight to a column that the
        first stage dropped, so it cannot return.
    lams : float or sequence of float, optional
        The second stage's penalties, by default the one that 5-fold cross-validation prefers.
    rng : int or Generator
        Seeds those folds.

    Raises
    ------
    NoSolutionError
        If the coefficients that SCAD or MCP leaves unpenalised separate the classes.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, _ = Model(delta=2, sparsity=0.1, kappa2=4).draw(features=100, rng=0)
    >>> two_stage(X, y, "mcp", lams=[1, 0.5]).coef.shape
    (2, 100)
    """
    shape = Penalty.named(penalty, a)
    X, y = data(X, y)
    grid = [] if lams is None else [checks.number("lams", lam) for lam in np.ravel(lams)]
    first = tune_lasso(X, y, intercept=intercept)

    def second(rows: Mask | slice, start: Floats, lam: float) -> LassoPath:
        weights = shape.weight(np.abs(start), lam) / lam
        try:
            return lasso_path(X[rows], y[rows], lam, intercept, weights)
        except NoSolutionError as error:
            raise NoSolutionError(
                f"At lam = {lam:g}, {penalty} leaves so many coefficients unpenalised that they separate the "
                "classes. Use larger lams."
            ) from error

    def held_out(fold: Mask, start: Floats, lam: float) -> float:
        try:
            fit = second(~fold, start, lam)
        except NoSolutionError:
            return np.inf
        log_odds = fit.intercept[0] + X[fold] @ fit.coef[0]
        return float(log_loss(log_odds, y[fold]).sum())

    if not grid:  # both stages are repeated in each fold, or the weights would have seen its rows
        folds = stratified_folds(y, 5, rng)
        candidates = first.lam * np.geomspace(16, 0.25, 13)  # in steps of √2
        starts = [lasso_path(X[~fold], y[~fold], first.lam, intercept).coef[0] for fold in folds]
        losses: list[float] = []
        for lam in candidates:
            by_fold = [held_out(fold, start, lam) for fold, start in zip(folds, starts, strict=True)]
            losses.append(sum(by_fold))
            if min(losses[-2:]) > 1.01 * min(losses):  # the dense fits beyond are slow, and worse still
                break
        grid = [candidates[np.argmin(losses)]]
    fits = [second(slice(None), first.coef, lam) for lam in grid]
    return LassoPath(
        lams=np.concatenate([fit.lams for fit in fits]),
        coef=np.concatenate([fit.coef for fit in fits]),
        intercept=np.concatenate([fit.intercept for fit in fits]),
        violation=np.concatenate([fit.violation for fit in fits]),
    )
