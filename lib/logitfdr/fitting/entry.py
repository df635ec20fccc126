"""The penalty at which each column first enters the lasso path."""

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Indices
from ..linalg import squares, whiten
from .solver import Problem, Solver

GRID = np.logspace(0, -3, 151)


def entry_penalties(
    X: ArrayLike,
    y: ArrayLike,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    rivals: Indices | None = None,
) -> Floats:
    """The largest λ at which each penalised column is in the fit; 0 if that is under λ_max/1000.

    Between two points of a grid, a column's distance from entering is close to linear in λ. Before, that
    distance is its bound minus its score. After, it is minus the score that its coefficient has absorbed.
    The root of that line has no ties. With `rivals`, two rows of positions, the path ends once one of each
    pair has entered.

    Examples
    --------
    >>> from logitfdr import Model, lasso_path
    >>> X, y, _ = Model(delta=4, sparsity=0.2, kappa2=4).draw(features=20, rng=0)
    >>> bool(np.isclose(entry_penalties(X, y).max(), lasso_path(X, y).lams[0], rtol=1e-3))
    True
    """
    problem = Problem(X, y, intercept, weights)
    solver = Solver(problem)
    entries = np.zeros(len(problem.weights))
    waiting = (problem.weights > 0) & np.append(np.ones(problem.first, bool), problem.used)
    pairs = np.stack([np.arange(len(entries))] * 2) if rivals is None else rivals + problem.first
    solver.advance(problem.lam_max)
    for lam in (problem.lam_max * GRID[1:]).tolist():
        last, gaps = solver.lam, solver.lam * solver.per_lam * problem.weights - np.abs(solver.score)
        solver.advance(lam)
        slots = np.flatnonzero((waiting & (solver.coef != 0))[solver.active[: solver.size]])
        if not slots.size:
            continue
        new, tail = solver.active[slots], slice(slots[0], solver.size)
        inverse_diagonal = squares(
            whiten(solver.R[tail, tail].T, np.eye(tail.stop - tail.start)[:, slots - slots[0]])
        )
        before, after = np.maximum(gaps[new], 0), np.abs(solver.coef[new]) / (solver.scale * inverse_diagonal)
        entries[new], waiting[new] = last + (lam - last) * before / (before + after), False
        if not waiting[pairs].all(axis=0).any():
            break
    return entries[problem.first :]
