"""The penalty at which each column first enters the lasso path."""

import numpy as np
from numpy.typing import ArrayLike

from .. import logistic
from ..checks import Floats, Indices
from ..linalg import squares, whiten
from .problem import Problem
from .solver import Solver

GRID = np.logspace(0, -3, 151)  # shares of λ_max, which fall by 4.5% a step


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
    waiting = (problem.weights > 0) & problem.fitted()
    own_rivals = np.tile(np.arange(len(entries)), (2, 1))
    pairs = own_rivals if rivals is None else rivals + problem.first
    solver.advance(problem.lam_max)
    for lam in (problem.lam_max * GRID[1:]).tolist():
        last_lam = solver.lam
        last_log_odds = solver.log_odds.copy()
        solver.advance(lam)
        active = solver.factor.active[: solver.size]
        slots = np.flatnonzero(waiting[active] & (solver.coef[active] != 0))
        if not slots.size:
            continue
        entered = active[slots]
        scores = problem.Z[entered] @ logistic.residuals(last_log_odds, problem.y)
        bounds = last_lam * solver.penalty_per_lam * problem.weights[entered]
        before = np.maximum(bounds - np.abs(scores), 0)
        after = np.abs(solver.coef[entered]) / _inverse_hessian_diagonal(solver, slots)
        entries[entered] = last_lam + (lam - last_lam) * before / (before + after)
        waiting[entered] = False
        both_waiting = waiting[pairs].all(axis=0)
        if not both_waiting.any():
            break
    return entries[problem.first :]


def _inverse_hessian_diagonal(solver: Solver, slots: Indices) -> Floats:
    """Its entries for some active columns, which need only the factor's corner from the first of them on."""
    first = slots[0]
    corner = solver.factor.R[first : solver.size, first : solver.size]
    unit_vectors = np.eye(len(corner))[:, slots - first]
    return solver.scale * squares(whiten(corner.T, unit_vectors))
