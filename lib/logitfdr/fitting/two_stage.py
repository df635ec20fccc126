"""SCAD, MCP, the bridge and the adaptive lasso on data: a lasso, then a weighted lasso."""

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..penalties import Penalty
from .inputs import data
from .path import LassoPath, lasso_path
from .tuning import tune_lasso


def two_stage(
    X: ArrayLike,
    y: ArrayLike,
    penalty: str = "scad",
    lams: ArrayLike | None = None,
    *,
    a: float | None = None,
    intercept: bool = True,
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
        The second stage's penalties, by default the first stage's.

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
    fits = [
        lasso_path(X, y, lam, intercept, shape.weight(np.abs(first.coef), lam) / lam)
        for lam in grid or [first.lam]
    ]
    return LassoPath(
        *(np.concatenate([getattr(fit, name) for fit in fits]) for name in LassoPath.__dataclass_fields__)
    )
