"""The FDP along a fitted lasso path, estimated with no knowledge of the signal."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from .. import checks
from ..checks import Floats, Mask
from ..fitting.observables import observe
from ..fitting.path import lasso_path
from ..results import Result, axes
from .scaling import scale_data

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class PathFDP(Result):
    """A lasso path with its estimated FDP.

    Attributes
    ----------
    lams
        Falling penalties, for X's columns centred and scaled to variance 1/p.
    size, fdp_hat
        The number of columns selected at each penalty, and the estimated share of them that is false.
    support
        A mask over X's columns for each penalty.
    """

    lams: Floats
    size: Floats
    fdp_hat: Floats
    support: Mask = field(repr=False)

    def penalty(self, fdp: float) -> float:
        """The least penalty whose estimated FDP is at most `fdp`; infinite if that selects nothing."""
        checks.number("fdp", fdp, 0, 1)
        return float(self.lams[(self.fdp_hat <= fdp) & (self.size > 0)].min(initial=np.inf))

    def selected(self, fdp: float) -> Mask:
        """The columns that the lasso selects at that penalty."""
        return self.support[self.lams == self.penalty(fdp)].any(axis=0)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the estimated FDP against the number of columns selected."""
        ax = axes(ax)
        ax.plot(self.size, self.fdp_hat, label="estimated")
        ax.set(xlabel="columns selected", ylabel="false discovery proportion")
        return ax


def estimate_fdp(X: ArrayLike, y: ArrayLike) -> PathFDP:
    """Estimate the FDP at every point of the lasso path, to choose a penalty for a target FDP.

    By (14), the lasso selects 2p(1 − s)Φ(−λ/ν) nulls. ν is read from the fit's residuals, and 1 − s is
    bounded by twice the share of scores in the middle half of the null law, as in Storey's rule.

    Raises
    ------
    ValueError
        If the columns are correlated, where the estimate is too low. Use `select` there.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=4, sparsity=0.1, kappa2=4).draw(features=200, rng=0)
    >>> chosen = estimate_fdp(X, y).selected(fdp=0.1)
    >>> bool((coef[chosen] != 0).mean() > 0.7)
    True
    """
    data = scale_data(X, y)
    if data.correlated:
        raise ValueError(f"{data.objection} The path's FDP cannot be estimated: use logitfdr.select instead.")
    rows, features = data.X.shape
    first_entry = np.abs(data.X.T @ (data.y - data.y.mean())).max() * features / rows
    least_penalty = min(0.6 * data.noise, first_entry / 2)  # at 0.6ν about half of the nulls are in
    path = lasso_path(data.X, data.y, np.geomspace(0.999 * first_entry, least_penalty, 150))
    support = path.coef != 0
    fits = [
        observe(data.X, data.y, coef, b, data.orthogonal)
        for coef, b in zip(path.coef, path.intercept, strict=True)
    ]
    nu = np.array([fit.nu for fit in fits])
    # The last fit has removed most of the signal from the noise, so it tells the nulls apart best.
    in_middle_half = np.sum(np.abs(fits[-1].scores) < ndtri(0.75) * nu[-1])
    nulls = min(features, 2 * (1 + in_middle_half))
    size = support.sum(axis=1)
    false = 2 * nulls * ndtr(-path.lams / nu)  # (14)
    fdp_hat = np.minimum(false / np.maximum(size, 1), 1)
    everywhere = np.zeros((len(size), len(data.varies)), bool)
    everywhere[:, data.varies] = support
    return PathFDP(path.lams, size, fdp_hat, everywhere)
