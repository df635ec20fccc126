"""Chooses the lasso's penalty by how well it predicts rows that it has not seen."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats, Mask
from ..results import Result, axes
from ..seeds import Seed, generator
from .mle import log_loss
from .path import LassoPath, checked_penalties, verified
from .solver import Problem, Solver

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

        return pd.DataFrame({"lam": self.lams, "loss": self.loss, "selected": (self.path.coef != 0).sum(1)})

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the held-out loss against the penalty, and mark the chosen one."""
        ax, order = axes(ax), np.argsort(self.lams)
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
    partial = [Solver(problem, mask) for mask in masks]

    order = np.argsort(-grid)
    fits, losses = [], []
    best: Floats = np.zeros(0)
    for lam in grid[order].tolist():
        solver.advance(lam)
        if method == "kfold":
            predictions: Floats = np.empty(len(problem.y))
            for mask, fold in zip(masks, partial, strict=True):
                fold.advance(lam, tolerance=1e-3)
                predictions[mask] = fold.log_odds[mask]
        else:
            predictions = solver.approximate_loo() if method == "alo" else solver.exact_loo()
        fits.append(solver.coef.copy())
        losses.append(log_loss(predictions, problem.y).mean())
        if np.argmin(losses) == len(losses) - 1:
            best = predictions
        if lams is None and _finished(losses, log_loss(predictions, problem.y) - log_loss(best, problem.y)):
            break

    given = np.argsort(order[: len(fits)])
    path = verified(problem, grid[: len(fits)], np.array(fits)[given])
    k = order[np.argmin(losses)]
    loss = np.array(losses)[given]
    return TunedLasso(float(grid[k]), path.coef[k], float(path.intercept[k]), path.lams, loss, best, path)


def _finished(losses: list[float], excess: Floats) -> bool:
    """Whether the loss is flat, or has clearly risen: `excess` is each row's loss above the best fit's."""
    if len(losses) > 10 and np.ptp(losses[-10:]) < 1e-4 * losses[-1]:
        return True
    return bool(len(losses) - np.argmin(losses) > 4 and excess.mean() > 3 * excess.std() / len(excess) ** 0.5)


def stratified_folds(y: Floats, folds: int, rng: Seed) -> list[Mask]:
    """Random folds of equal size, with equal shares of cases, as masks over the rows."""
    folds = checks.count("folds", folds, 2, len(y))
    shuffled = generator(rng, "folds").permutation(len(y))
    fold = np.empty(len(y), int)
    fold[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % folds
    return [fold == k for k in range(folds)]
