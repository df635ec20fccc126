"""Chooses the lasso's penalty by how well it predicts rows that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats, Mask
from ..logistic import log_loss
from ..results import Result, axes
from ..seeds import Seed, generator
from .path import LassoPath, checked_penalties, verified
from .problem import Problem
from .solver import Solver

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

GRID = np.logspace(0, -4, 101)  # shares of the least penalty that selects nothing


@dataclass(frozen=True, repr=False, eq=False)
class TunedLasso(Result):
    """The lasso at the penalty with the least held-out loss.

    Attributes
    ----------
    lam, coef, intercept
        That penalty, and the fit to all rows there.
    lams, loss
        The penalties tried, and the mean held-out log loss of each.
    held_out
        Each row's log odds at `lam`, predicted without that row.
    path
        The fits to all rows at `lams`.
    """

    lam: float
    coef: Floats
    intercept: float
    lams: Floats = field(repr=False)
    loss: Floats = field(repr=False)
    held_out: Floats = field(repr=False)
    path: LassoPath = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each penalty tried, with its loss and the number of columns that it selects."""
        import pandas as pd

        selected = np.count_nonzero(self.path.coef, axis=1)
        return pd.DataFrame({"lam": self.lams, "loss": self.loss, "selected": selected})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the held-out loss against the penalty, and mark the chosen one."""
        ax = axes(ax)
        order = np.argsort(self.lams)
        ax.plot(self.lams[order], self.loss[order])
        ax.axvline(self.lam, color="grey", linestyle=":")
        ax.set(xscale="log", xlabel="penalty λ", ylabel="held-out log loss")
        return ax


def tune_lasso(
    X: ArrayLike,
    y: ArrayLike,
    method: str = "alo",
    folds: int = 5,
    lams: ArrayLike | None = None,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    *,
    rng: Seed = None,
) -> TunedLasso:
    """Fit the lasso at the penalty whose held-out log loss is least.

    Parameters
    ----------
    X, y, intercept, weights
        As for `lasso_path`.
    method : {"alo", "kfold", "loo"}
        Approximate leave-one-out, which costs one path and is not random; stratified k-fold
        cross-validation; or exact leave-one-out, which refits n times at each penalty.
    folds : int
        The number of folds of "kfold".
    lams : sequence of float, optional
        Penalties to try, all of them. By default they fall by 9% a step from the least that selects
        nothing, until the loss is three standard errors above its minimum or has stopped changing.
    rng : int or Generator, optional
        Seeds the folds.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, _ = Model(delta=2, sparsity=0.1, kappa2=4).draw(features=100, rng=0)
    >>> fit = tune_lasso(X, y)
    >>> bool(fit.loss.min() < fit.loss[0])
    True
    """
    checks.choice("method", method, ("alo", "kfold", "loo"))
    problem = Problem(X, y, intercept, weights)
    grid = problem.lam_max * GRID if lams is None else checked_penalties(lams, problem)
    if not grid.all():
        raise ValueError("The penalties to tune over must be above 0.")
    if min(problem.y.sum(), (1 - problem.y).sum()) < 2:
        raise ValueError("Tuning leaves rows out, so it needs at least two of each class.")
    solver = Solver(problem)
    masks = stratified_folds(problem.y, folds, rng) if method == "kfold" else []
    fold_solvers = [Solver(problem, held_out=mask) for mask in masks]

    largest_first = np.argsort(-grid)
    fits = []
    losses = []
    best: Floats = np.zeros(0)
    for lam in grid[largest_first].tolist():
        solver.advance(lam)
        if method == "kfold":
            predictions = _cross_predict(fold_solvers, masks, lam)
        elif method == "alo":
            predictions = solver.approximate_loo()
        else:
            predictions = solver.exact_loo()
        row_losses = log_loss(predictions, problem.y)
        fits.append(solver.coef.copy())
        losses.append(row_losses.mean())
        if np.argmin(losses) == len(losses) - 1:
            best = predictions
        if lams is None and _finished(losses, row_losses - log_loss(best, problem.y)):
            break

    as_given = np.argsort(largest_first[: len(fits)])
    path = verified(problem, grid[: len(fits)], np.array(fits)[as_given])
    chosen = largest_first[np.argmin(losses)]
    return TunedLasso(
        lam=float(grid[chosen]),
        coef=path.coef[chosen],
        intercept=float(path.intercept[chosen]),
        lams=path.lams,
        loss=np.array(losses)[as_given],
        held_out=best,
        path=path,
    )


def _cross_predict(solvers: list[Solver], masks: list[Mask], lam: float) -> Floats:
    """Each row's log odds, from the solver that holds it out."""
    predictions = np.empty(len(masks[0]))
    for mask, solver in zip(masks, solvers, strict=True):
        solver.advance(lam, tolerance=1e-3)  # far below the noise of a held-out loss
        predictions[mask] = solver.log_odds[mask]
    return predictions


def _finished(losses: list[float], excess: Floats) -> bool:
    """Whether the loss is flat, or has clearly risen: `excess` is each row's loss above the best fit's."""
    if len(losses) > 10 and np.ptp(losses[-10:]) < 1e-4 * losses[-1]:
        return True
    steps_past_best = len(losses) - 1 - np.argmin(losses)
    standard_error = excess.std() / len(excess) ** 0.5
    return bool(steps_past_best >= 4 and excess.mean() > 3 * standard_error)


def stratified_folds(y: Floats, folds: int, rng: Seed) -> list[Mask]:
    """Random folds of equal size, with equal shares of cases, as masks over the rows."""
    folds = checks.count("folds", folds, 2, len(y))
    shuffled = generator(rng, "folds").permutation(len(y))
    fold = np.empty(len(y), int)
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    fold[by_class] = np.arange(len(y)) % folds
    return [fold == k for k in range(folds)]
