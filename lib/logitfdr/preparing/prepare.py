"""What a selection method is given for a user's tables, and the way back to the user's variables."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..checks import Floats, Indices
from ..selection.evidence import Data
from . import groups as grouping
from .classes import case_among
from .encoding import PER_SD, encode, fill, originals


class Design:
    """Numeric, complete and distinct columns, each with its variable and its group.

    Attributes
    ----------
    data
        The columns to analyse: no constant one, and no copy of another.
    source
        For each encoded column, its place in `data.X`, or that of its original, or −1 if it is set aside.
    group
        The group of each column of `data.X`, numbered from 0.
    labels
        The group of each variable, as the user will see it.
    """

    def __init__(self, X: Any, y: ArrayLike, covariates: Any, groups: Any, every_category: bool) -> None:
        self.variables = encode("X", X, every_category)
        values, self.names, owner, _ = self.variables
        self.notes: list[str] = []
        fixed, adjusting = self._covariates(covariates)
        if np.isnan(values).any() or np.isnan(fixed).any():
            values, fixed = np.hsplit(
                fill(np.hstack([values, fixed]) if fixed.size else values), [len(owner)]
            )
        if adjusting.all():
            raise ValueError("Every column of X is a covariate, so there is nothing to select.")
        if adjusting.any():
            values, fixed = values * ~adjusting[owner], np.hstack([fixed, values[:, adjusting[owner]]])
        data = Data.checked(values, y, fixed)
        data = data._replace(y=self._cases(np.asarray(y).ravel(), data.y))

        varying, first = np.flatnonzero(np.isfinite(data.scales)), originals(data.X)
        distinct = first == np.arange(len(first))
        self.source = np.full(len(owner), -1)
        self.source[varying] = (np.cumsum(distinct) - 1)[first]
        self.units = np.where(np.array(self.variables.contrasts) == PER_SD, 1, data.scales)
        if not distinct.all():
            self.units[varying] *= np.sign(np.einsum("ij,ij->j", data.X, data.X[:, first]))
            scales = data.scales.copy()
            scales[varying[~distinct]] = np.inf
            data = data._replace(X=data.X[:, distinct], scales=scales)
        self.data, self.owner = data, owner[varying[distinct]]

        self.filled = self.variables.missing % len(values)  # an empty column is set aside, not filled
        self._note(
            f"{self.filled.sum():,} missing values were filled from the other columns, in", self.filled > 0
        )
        self._note("Set aside as constant or empty", (np.bincount(owner, self.source >= 0) == 0) & ~adjusting)
        self._group(groups, owner[varying[first]], owner[varying])

    def _cases(self, labels: Any, last: Floats) -> Floats:
        """The cases, given the rows whose label sorts last. Among words, that need not be them."""
        sides = (1, 0) if last.mean() > 0.5 else (0, 1)
        names = [labels[np.argmax(last == side)] for side in sides]
        if not all(isinstance(name, str) for name in names):
            return last
        case = case_among(names)
        self.notes.append(f"The cases are the class {str(names[case])!r}.")
        return (last == sides[case]).astype(float)

    def _covariates(self, covariates: Any) -> tuple[Floats, Any]:
        """The covariates that were given as a table, and a mask of the variables that were named as such."""
        rows, named = len(self.variables.values), np.zeros(len(self.names), bool)
        covariates = [covariates] if isinstance(covariates, str) else covariates
        if covariates is None or 0 in getattr(covariates, "shape", ()):
            return np.empty((rows, 0)), named
        if np.ndim(covariates) == 1 and len(covariates) != rows:
            if unknown := [name for name in covariates if name not in self.names]:
                raise ValueError(
                    f"covariates must have X's {rows} rows, or name its columns: {unknown[0]!r} is not one."
                )
            return np.empty((rows, 0)), np.array([name in list(covariates) for name in self.names])
        if np.ndim(covariates) == 1:
            import pandas as pd

            covariates = pd.DataFrame(covariates)
        found = encode("covariates", covariates, every_category=False)
        if len(found.values) != rows:
            raise ValueError(f"covariates must have X's {rows} rows, not {len(found.values)}.")
        if filled := (found.missing % rows).sum():
            self.notes.append(
                f"{filled:,} missing values of the covariates were filled from the other columns."
            )
        return found.values, named

    def _group(self, groups: Any, original: Indices, copy: Indices) -> None:
        """Label the variables. Each `copy` joins the group of its `original`."""
        count = len(self.names)
        labels: list[Any] = [None] * count
        if isinstance(groups, str) and groups == "auto":
            plain = np.bincount(self.variables.owner)[self.owner] == 1  # categories stay on their own
            numbers = count + np.arange(count)
            numbers[self.owner[plain]] = grouping.cluster(
                self.data.X if plain.all() else self.data.X[:, plain]
            )
        elif groups is not None:
            labels = grouping.given(groups, self.names)
            numbers = grouping.in_order(labels)
        else:
            numbers = np.arange(count)
        for first in np.unique(original[original != copy]):
            same = np.isin(np.arange(count), copy[original == first])
            numbers[np.isin(numbers, numbers[same])] = numbers[first]
            self._note("Copies of one another, and so one discovery", same)
        numbers = grouping.in_order(numbers.tolist())
        self.group = np.unique(numbers[self.owner], return_inverse=True)[1]
        leaders = np.unique(numbers, return_index=True)[1][numbers]
        named = any(label is not None for label in labels)
        self.labels = [self.names[j] if labels[j] is None else labels[j] for j in leaders] if named else []
        if len(set(self.labels)) != numbers.max() + 1:  # no labels of the user's, or ambiguous ones
            self.labels = (numbers + 1).tolist()

    def _note(self, opening: str, mask: Any) -> None:
        if names := [repr(self.names[j]) for j in np.flatnonzero(mask)]:
            more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
            self.notes.append(f"{opening}: {', '.join(names[:10])}{more}.")

    def note_curves(self, curved: tuple[int, ...]) -> None:
        """Say which of `data.columns` were given a curve."""
        own = [j for j in curved if j < len(self.owner)]
        opening = "Given a curve, since a line does not fit, so their odds ratios are only a trend"
        self._note(opening, np.isin(np.arange(len(self.names)), self.owner[own]))
        if len(own) < len(curved):
            self.notes.append("A covariate was given a curve, since a line does not fit its effect.")

    def strongest(self, strength: Floats) -> Indices:
        """Each variable's encoded column with the greatest `strength`, which is given over `data.X`."""
        owner = self.variables.owner
        order = np.lexsort((-np.append(strength, -np.inf)[self.source], owner))
        return order[np.searchsorted(owner, np.arange(len(self.names)))]

    def spread(self, values: Floats, otherwise: float) -> Floats:
        """From the columns of `data.X` to the variables, for values that are equal within a group."""
        return np.append(values, otherwise)[self.source[self.strongest(np.zeros(len(values)))]]
