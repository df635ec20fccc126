"""The terms of a model that a person reads: a number, or one category against its reference."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..checks import Floats, Indices, Mask
from . import inputs
from .encoding import PER_SD, Variables


@dataclass(frozen=True)
class Terms:
    """Standardised columns, with what each one's odds ratio compares.

    Attributes
    ----------
    gaps
        Which cells of `Z` were filled.
    units
        The coefficient in `Z` that means a log odds ratio of 1.
    names, per
        Each term's variable, and its contrast.
    variable
        That variable's position in X. A covariate from a table of its own has a negative number.
    swapped
        As in `Variables`, until `against_references` has been called.
    """

    Z: Floats
    gaps: Mask
    units: Floats
    names: list[Any]
    per: list[str]
    variable: Indices
    swapped: Mask

    @classmethod
    def of(cls, variables: Variables, filled: Floats, wanted: Mask, in_X: bool) -> Terms:
        """The terms among some encoded columns, given their values once filled."""
        columns = np.flatnonzero(wanted & ~variables.reference)
        Z, _, scales = inputs.standardise(filled[:, columns])
        varies = np.isfinite(scales)
        columns = columns[varies]
        owner = variables.owner[columns]
        return cls(
            Z=Z[:, varies],
            gaps=np.isnan(variables.values[:, columns]),
            units=np.nan_to_num(scales[varies] / variables.steps[columns], nan=1),
            names=[variables.names[j] for j in owner],
            per=[variables.contrasts[j] for j in columns],
            variable=owner if in_X else -1 - owner,
            swapped=variables.swapped[columns],
        )

    def followed_by(self, other: Terms) -> Terms:
        """These terms, and then the others."""
        if not self.names:
            return other
        return Terms(
            Z=np.hstack([self.Z, other.Z]),
            gaps=np.hstack([self.gaps, other.gaps]),
            units=np.append(self.units, other.units),
            names=self.names + other.names,
            per=self.per + other.per,
            variable=np.append(self.variable, other.variable),
            swapped=np.append(self.swapped, other.swapped),
        )

    @property
    def filled_beside_X(self) -> int:
        """The number of values that were filled in a table of covariates."""
        variables, first_terms = np.unique(self.variable, return_index=True)
        return int(self.gaps[:, first_terms[variables < 0]].sum())

    def siblings(self) -> list[Indices]:
        """For each term, all the terms of its variable."""
        starts = np.flatnonzero(np.diff(self.variable)) + 1
        return [block for block in np.split(np.arange(len(self.names)), starts) for _ in block]

    def reference_indicator(self, block: Indices) -> Floats:
        """The centred indicator of the category that a variable's terms leave out."""
        return -self.Z[:, block] @ self.units[block]

    def against_references(self) -> Terms:
        """The terms with each wanted reference left out, and a standard deviation that of the values seen."""
        Z = self.Z.copy() if self.swapped.any() else self.Z
        units = self.units.copy()
        siblings = self.siblings()
        for term in np.flatnonzero(self.swapped):
            indicator = self.reference_indicator(siblings[term])
            units[term] = indicator.std()
            Z[:, term] = indicator / units[term]
        for term in np.flatnonzero(self.gaps.any(axis=0)):
            if self.per[term] == PER_SD:
                units[term] /= Z[~self.gaps[:, term], term].std()
        return replace(self, Z=Z, units=units, swapped=np.zeros_like(self.swapped))
