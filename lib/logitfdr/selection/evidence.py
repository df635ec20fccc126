"""What every selection method is given, and what it returns.

A method is a function `method(data, fdr, rng, **options) -> Evidence`.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..checks import Floats
from ..preparing import inputs
from .thresholds import bh_levels, least_selected, threshold, threshold_levels


class Data(NamedTuple):
    """Standardised columns and covariates, none of them constant, and labels 0 and 1.

    `scales` has the standard deviation of every column that the user gave, and ∞ for those left out.
    """

    X: Floats
    y: Floats
    covariates: Floats
    scales: Floats

    @classmethod
    def checked(cls, X: ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None) -> Data:
        """Data from arrays as users give them."""
        X, y = inputs.data(X, y)
        X, _, scales = inputs.standardise(X)
        fixed, _, spreads = inputs.standardise(inputs.covariates(covariates, len(y)))
        if np.isinf(scales).all():
            raise ValueError("Every column of X is constant, so there is nothing to select.")
        return cls(X[:, np.isfinite(scales)], y, fixed[:, np.isfinite(spreads)], scales)

    @property
    def columns(self) -> Floats:
        """X, then the covariates."""
        return np.hstack([self.X, self.covariates]) if self.covariates.size else self.X

    @property
    def weights(self) -> Floats:
        """The lasso's weights for `columns`: covariates are not penalised."""
        return np.repeat([1.0, 0.0], [self.X.shape[1], self.covariates.shape[1]])


class Evidence(NamedTuple):
    """A statistic for each column, which is selected where `statistic >= threshold`.

    `levels` has the least FDR level that selects each column (1 for none), if the method defines one.
    `detail` says in words what was computed.
    """

    statistic: Floats
    threshold: float
    levels: Floats | None
    detail: str


def from_signs(statistic: Floats, fdr: float, offset: float, detail: str) -> Evidence:
    """Evidence from knockoff or mirror statistics, whose nulls are symmetric about 0."""
    return Evidence(statistic, threshold(statistic, fdr, offset), threshold_levels(statistic, offset), detail)


def from_p_values(statistic: Floats, p_values: Floats, fdr: float, by: bool, detail: str) -> Evidence:
    """Evidence from p-values that fall as the statistic grows."""
    levels = bh_levels(p_values, by)
    rule = "Benjamini–Yekutieli" if by else "Benjamini–Hochberg"
    return Evidence(statistic, least_selected(statistic, levels, fdr), levels, f"{rule} on {detail}")


def rounds(count: int, unit: str) -> Iterable[int]:
    """range(count), with a progress bar on a terminal once it has taken two seconds."""
    return tqdm(range(count), unit=unit, delay=2, leave=False, disable=None)
