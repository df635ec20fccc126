"""`solve`: system (6) at the penalties that a user asks for."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats, NoSolutionError
from ..model import Model, check_independent, check_model
from ..penalties import Penalty
from .correlated import lasso_limits
from .existence import mle_boundary
from .limits import Solution, solution_at
from .newton import Root, find_root, find_roots
from .system import NEVER

MOST_PENALTIES = 100_000


def solve(model: Model, lam: ArrayLike, penalty: str = "lasso", *, a: float | None = None) -> Solution:
    """Solve system (6): what a penalised logistic regression does as n and p grow together.

    The fit minimises (1/n) Σᵢ [log(1 + exp(xᵢᵀβ)) − yᵢxᵢᵀβ] + (1/p) Σⱼ wⱼ|βⱼ|, with labels 0 and 1.

    Parameters
    ----------
    model : Model
        With a correlation, the lasso's solution is a repeatable Monte Carlo estimate, with standard errors.
    lam : float or sequence of float
        The penalty λ of equation (3). 0 gives the MLE, and infinity the zero fit.
    penalty : {"lasso", "scad", "mcp", "bridge", "adaptive"}
        The lasso has wⱼ = λ. The others take their weights from the *true* coefficients, as the paper
        does, so their limits are an oracle's. `two_stage` is the fit that data allow.
    a : float, optional
        The penalty's shape: by default 3.7 for SCAD, 2 for MCP, 1/2 for the bridge and 1 for "adaptive".

    Raises
    ------
    NoSolutionError
        If the unpenalised coefficients are enough to separate the classes.

    Examples
    --------
    >>> fit = solve(Model(delta=1, sparsity=0.2, kappa2=2), lam=0.5)
    >>> print(f"{fit.mse:.4f} {fit.fdp:.4f} {fit.tpp:.4f}")
    1.4675 0.6484 0.3844
    """
    shape = Penalty.named(penalty, a)
    lams = penalties(lam)
    check_model(model)
    if penalty != "lasso":
        check_independent(model, f"the penalty {penalty!r}")
    if not lams.all():
        _check_mle_exists(model)
    if not model.independent:
        return lasso_limits(model).solution(lams)

    root = _root(model, np.minimum(lams, NEVER), shape)
    if not root.found.all():
        failed = np.max(lams, where=np.logical_not(root.found), initial=0)
        reason = "the fit is too close to separating the classes"
        if penalty in ("scad", "mcp"):
            reason = f"{penalty.upper()} leaves large coefficients unpenalised, and they separate the classes"
        raise NoSolutionError(f"No solution was found at lam = {failed:g}: {reason}. Use a larger lam.")
    return solution_at(model, shape, lams, root)


def _root(model: Model, lams: Floats, penalty: Penalty) -> Root:
    """The root at one penalty, or at several in any order."""
    if lams.ndim == 0:
        return find_root(model, lams, penalty)
    distinct, place = np.unique(lams, return_inverse=True)
    roots = find_roots(model, distinct, penalty)
    return Root(
        unknowns=roots.unknowns[:, place], moments=roots.moments[:, place], residual=roots.residual[place]
    )


def _check_mle_exists(model: Model) -> None:
    least = mle_boundary(model.kappa2, model.prevalence, model.population_prevalence)
    if model.delta <= least:
        raise NoSolutionError(
            f"With lam = 0 there is no solution at delta = {model.delta:g}: below the phase transition at "
            f"delta = {least:.4g}, a hyperplane separates the classes and the MLE does not exist. "
            "Use a positive lam, or more samples."
        )


def penalties(lam: ArrayLike, name: str = "lam") -> Floats:
    """A checked number or sequence of numbers, none negative."""
    lams = np.asarray(lam)
    if lams.dtype.kind not in "iuf" or lams.ndim > 1 or not lams.size:
        raise ValueError(f"{name} must be a number or a flat sequence of numbers, not {lam!r}.")
    if not (lams >= 0).all():
        raise ValueError(f"{name} must be 0 or more, not {lams.min():g}.")
    if lams.size > MOST_PENALTIES:
        checks.count("The number of penalties", lams.size, most=MOST_PENALTIES)
    return lams.astype(float)
