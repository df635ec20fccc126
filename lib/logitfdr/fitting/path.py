"""The lasso path of a logistic regression, with its optimality verified at every point."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, NoSolutionError
from ..results import Result, axes
from .mle import maximise
from .problem import Problem
from .solver import AIM, TOLERANCE, Solver

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_COEFFICIENTS = 2e8  # 1.6 GB


@dataclass(frozen=True, repr=False, eq=False)
class LassoPath(Result):
    """Lasso fits at several penalties.

    Attributes
    ----------
    lams
        The penalties, in the order given.
    coef, intercept
        A row of coefficients, and an intercept, for each penalty.
    violation
        Each fit's largest violation of the optimality (KKT) conditions, as a share of its λ.
    """

    lams: Floats
    coef: Floats
    intercept: Floats
    violation: Floats

    def to_frame(self) -> pd.DataFrame:
        """A row for each penalty: the intercept, then the coefficients by position."""
        import pandas as pd

        frame = pd.DataFrame(self.coef, index=pd.Index(self.lams, name="lam"))
        frame.insert(0, "intercept", self.intercept)
        return frame

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the coefficients against the penalty."""
        ax = axes(ax)
        order = np.argsort(self.lams)
        ax.plot(self.lams[order], self.coef[order][:, self.coef.any(axis=0)], linewidth=0.8)
        ax.set(xscale="log", xlabel="penalty λ", ylabel="coefficient")
        return ax


def lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    intercept: bool = True,
    weights: ArrayLike | None = None,
) -> LassoPath:
    """Minimise mean(log(1 + exp(ηᵢ)) − yᵢηᵢ) + (λ/p)·Σ wⱼ|βⱼ|, with η = b + Xβ: equation (3).

    Parameters
    ----------
    X : array of shape (n, p)
        Used as given: a column's scale changes its penalty.
    y : array of n labels
        Two values, of which the one that sorts last (1, True) is the case.
    lams : float or sequence of float, optional
        Penalties in any order; 0 gives the MLE. By default 100, evenly spaced in log λ from the least that
        selects nothing down to a hundredth of it, or a thousandth when n > p.
    intercept : bool
        Whether to fit an unpenalised intercept b.
    weights : array of p numbers, optional
        The wⱼ, 1 by default. A weight of 0 leaves a column unpenalised, and infinity leaves it out.

    Returns
    -------
    LassoPath
        Every fit meets the optimality conditions within 1e-4·λ, checked in double precision.

    Raises
    ------
    NoSolutionError
        If the unpenalised columns separate the classes, so that no fit exists.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, _ = Model(delta=2, sparsity=0.1, kappa2=4).draw(features=100, rng=0)
    >>> path = lasso_path(X, y, lams=[5, 0.3])
    >>> path.coef.shape, path.coef.any(axis=1)
    ((2, 100), array([False,  True]))
    """
    problem = Problem(X, y, intercept, weights)
    if lams is None:
        rows, features = problem.X.shape
        decades = 3 if rows > features else 2
        lams = problem.lam_max * np.logspace(0, -decades, 100)
    lams = checked_penalties(lams, problem)
    return verified(problem, lams, _follow(problem, lams, AIM))


def checked_penalties(lams: ArrayLike, problem: Problem) -> Floats:
    """The penalties as a new one-dimensional array."""
    try:
        lams = np.array(lams, dtype=float, ndmin=1)
    except (TypeError, ValueError) as error:
        raise ValueError(f"lams must be numbers, not {lams!r}.") from error
    if lams.ndim != 1 or not lams.size or not ((lams >= 0) & (lams < 1e100)).all():
        raise ValueError("lams must be one or more finite penalties, none of them negative.")
    if lams.size * len(problem.weights) > MOST_COEFFICIENTS:
        raise ValueError(f"A path holds at most {MOST_COEFFICIENTS:,.0f} coefficients: use fewer lams.")
    return lams


def _follow(problem: Problem, lams: Floats, tolerance: float) -> Floats:
    """Standardised fits, a row for each penalty."""
    fits = np.zeros((len(lams), len(problem.weights)))
    if (lams == 0).any():
        unpenalised = maximise(problem.exact_columns(problem.used), problem.y)[0]
        fits[np.ix_(lams == 0, problem.fitted())] = unpenalised
    solver = Solver(problem)
    largest_first = np.argsort(-lams)[: np.count_nonzero(lams)]
    for k in largest_first:
        solver.advance(float(lams[k]), tolerance)
        fits[k] = solver.coef
    return fits


def verified(problem: Problem, lams: Floats, fits: Floats) -> LassoPath:
    """The path on X as given. Fits that single precision left short of optimal are made again in double."""
    coef, intercepts, violation = problem.verify(lams, fits)
    short = ~(violation <= TOLERANCE)  # a NaN is short too
    if short.any():
        problem.store(np.float64)
        again = _follow(problem, lams[short], TOLERANCE / 10)
        coef[short], intercepts[short], violation[short] = problem.verify(lams[short], again)
        short = ~(violation <= TOLERANCE)
    if short.any():
        raise NoSolutionError(
            f"Rounding errors hide whether the fit at lam = {lams[short].max():.3g} is optimal. "
            "Use a larger penalty, or centre and scale the columns."
        )
    return LassoPath(lams=lams, coef=coef, intercept=intercepts, violation=violation)


def to_glmnet(lam: ArrayLike, features: int) -> Floats:
    """glmnet's `lambda` for the same fit, with `standardize = FALSE`.

    Examples
    --------
    >>> float(to_glmnet(0.5, features=100))
    0.005
    """
    return np.asarray(lam, dtype=float) / features


def from_glmnet(glmnet_lambda: ArrayLike, features: int) -> Floats:
    """The λ of equation (3) for glmnet's `lambda`, with `standardize = FALSE`.

    Examples
    --------
    >>> float(from_glmnet(0.005, features=100))
    0.5
    """
    return np.asarray(glmnet_lambda, dtype=float) * features


def to_sklearn(lam: ArrayLike, rows: int, features: int) -> Floats:
    """The `C` of scikit-learn's `LogisticRegression` for the same fit. The map is its own inverse.

    Examples
    --------
    >>> float(to_sklearn(0.25, rows=200, features=100))
    2.0
    """
    return features / (rows * np.asarray(lam, dtype=float))
