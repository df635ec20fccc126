"""The law of a planned study's predictors: independent, a chain, or correlated as in a pilot."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import toeplitz

from .. import checks
from ..checks import Floats
from ..linalg import cholesky, inverse

MOST_CORRELATED = 5000  # columns: three matrices of this size take 600 MB


@dataclass(frozen=True, eq=False)
class Columns:
    """Gaussian predictors of variance 1, correlated as `pilot` or else by `neighbours`^|i − j|."""

    features: int
    neighbours: float = 0.0
    pilot: Floats | None = None  # a correlation matrix

    @property
    def independent(self) -> bool:
        """Whether no two of them are correlated."""
        return self.pilot is None and self.neighbours == 0

    @cached_property
    def correlation(self) -> Floats:
        """The matrix Σ."""
        if self.pilot is not None:
            return self.pilot
        checks.count("features, with a correlation,", self.features, most=MOST_CORRELATED)
        return toeplitz(self.neighbours ** np.arange(self.features))

    @cached_property
    def root(self) -> Floats | None:
        """A matrix L with LLᵀ = Σ, or None for independent columns."""
        return None if self.independent else np.linalg.cholesky(self.correlation)

    @cached_property
    def precision(self) -> Floats:
        """The inverse of Σ."""
        return inverse(cholesky(self.correlation))

    @property
    def label(self) -> str:
        """Their entry in a table."""
        if self.pilot is not None:
            return "as in the pilot"
        return "independent" if self.independent else f"neighbours at {self.neighbours:g}"

    @property
    def description(self) -> str:
        """Their description in a sentence."""
        if self.pilot is not None:
            return "Gaussian predictors with the pilot data's correlations"
        if self.independent:
            return "independent Gaussian predictors"
        return f"Gaussian predictors with a correlation of {self.neighbours:g} between neighbours"
