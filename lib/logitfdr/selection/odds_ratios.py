"""Each variable's adjusted odds ratio, which depends on the data alone."""

from typing import NamedTuple

import numpy as np

from .. import logistic
from ..checks import Floats
from ..fitting.ridge import ridge_logistic
from ..fitting.tuning import tune_lasso
from ..linalg import inverse, squares, whiten
from ..preparing.columns import Columns
from ..preparing.data import Data

FLAT = 0.01  # the precision of a prior that is as good as none


class Effects(NamedTuple):
    """Each variable's adjusted log odds ratio, its standard error, and what it compares."""

    coef: Floats
    se: Floats
    per: list[str]


def effects(data: Data, columns: Columns) -> Effects:
    """Each variable's effect, or its clearest category's, beside the columns that a tuned lasso keeps."""
    kept = np.zeros(data.X.shape[1], bool)
    if data.smaller_class > 1:
        kept = tune_lasso(data.columns, data.y, weights=data.weights).coef[: len(kept)] != 0
    analysed = columns.source >= 0
    kept[columns.source[analysed & (np.bincount(columns.owner)[columns.owner] > 1)]] = True
    kept[columns.source[analysed & columns.reference]] = False
    design = np.column_stack([data.X[:, kept], data.covariates, np.ones(len(data.y))])
    fit = ridge_logistic(design, data.y, FLAT)

    # A column outside the fit gets one Newton step from zero.
    weight = logistic.curvature(fit.log_odds)
    variance = 1 / (weight @ data.X**2 - squares(whiten(fit.factor, (design.T * weight) @ data.X)) + FLAT)
    coef = variance * (logistic.residuals(fit.log_odds, data.y) @ data.X)
    coef[kept] = fit.coef[: kept.sum()]
    variance[kept] = np.diag(inverse(fit.factor))[: kept.sum()]

    shown = analysed & ~columns.reference
    coef = np.where(shown, coef[columns.source], np.nan) / columns.units
    se = np.where(shown, np.sqrt(variance[columns.source]), np.nan) / np.abs(columns.units)
    order = np.lexsort((-np.nan_to_num(np.abs(coef / se), nan=-1), columns.owner))
    clearest = order[np.searchsorted(columns.owner, np.arange(len(columns.names)))]
    return Effects(coef[clearest], se[clearest], [columns.contrasts[j] for j in clearest])
