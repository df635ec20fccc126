"""Solves system (6), and reads the fit's limits from the solution."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from .. import checks
from ..checks import Floats, NoSolutionError
from ..model import Model
from ..penalties import Penalty
from ..results import Result, axes
from .existence import mle_boundary
from .newton import TOLERANCE, Root, find_root, find_roots
from .quadrature import logistic_normal, normal_tail, point_masses
from .system import NEVER, weighted_law

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Values = Any  # a float for one penalty, an array for several
MOST_PENALTIES = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Result):
    """The solution of system (6), with floats for one penalty and arrays for several.

    Attributes
    ----------
    lam
        The penalty λ of equation (3).
    alpha, sigma
        The fit is α times the truth, plus noise of mean square σ².
    gamma, theta, tau, r
        The other unknowns. A fitted coefficient behaves like στ·soft(θB + νZ, w), where ν = r/√δ.
    intercept
        The fitted intercept, 0 in a model without one.
    mse, accuracy, fdp, tpp
        The limits (9), (11), (16) and (17).
    residual
        The largest relative error left in any equation, at most 1e-8.
    """

    model: Model = field(repr=False)
    penalty: Penalty = field(repr=False)
    lam: Values
    alpha: Values
    sigma: Values
    gamma: Values
    theta: Values
    tau: Values
    r: Values
    intercept: Values
    mse: Values
    residual: Values
    scale: Values = field(repr=False)  # c = στ, which stays finite when σ vanishes

    @property
    def nu(self) -> Values:
        """The noise level ν = r/√δ that the threshold competes with."""
        return self.r / self.model.delta**0.5

    @property
    def tpp(self) -> Values:
        """The limiting share of the signals that is selected, (17)."""
        return self._selected[1] / self.model.sparsity

    @property
    def fdp(self) -> Values:
        """The limiting share of the selections that is false, (16); 0 if there are none."""
        false, true = self._selected
        return false / (false + true + 1e-300)

    @cached_property
    def accuracy(self) -> Values:
        """The limiting share of new labels that is predicted correctly, (11)."""
        model = self.model
        sd = np.sqrt(model.kappa2 * self.alpha**2 + self.sigma**2) + 1e-100
        lean = np.asarray(model.kappa2 * self.alpha / sd)
        # Always predicting 0 is right for the controls. Where h ≥ 0, we gain the cases and lose those.
        z, mass = normal_tail(-self.intercept / sd, pieces=6 + int(4 * model.kappa2**0.5))
        cases = logistic_normal(model.intercept + lean[..., None] * z, np.abs(model.kappa2 - lean**2))
        gain = model.class_weights[1] * cases[0] - model.class_weights[0] * (1 - cases[0])
        return _plain(1 - (model.prevalence or 0.5) + np.vecdot(gain, mass))

    def limit(self, psi: Callable[[Floats, Floats], ArrayLike]) -> Values:
        """The limit of the mean of Ψ(β̂ⱼ, βⱼ) over the coefficients (Lemma 2.1).

        `psi` takes two arrays and works elementwise. A smooth Ψ, or one that jumps only where an argument
        is zero, is integrated to about seven digits; one with other jumps, to about three.

        Examples
        --------
        >>> fit = solve(Model(delta=2, sparsity=0.1, kappa2=4), lam=0.3)
        >>> round(fit.limit(lambda estimate, truth: abs(estimate - truth)), 3)
        0.407
        """
        if np.ndim(self.lam):
            return np.array([self[k].limit(psi) for k in range(len(self.lam))])
        estimate, truth, mass = self.joint_law(pieces=48)
        return average(psi(estimate, truth), mass)

    def joint_law(self, pieces: int) -> tuple[Floats, Floats, Floats]:
        """Nodes for (β̂, B) at one penalty, and their masses. The first row holds the nulls."""
        law = point_masses(self.model.law, np.array([1, self.penalty.a]) * min(self.lam, NEVER))
        truth = np.append(0, law.means)[:, None]
        share = np.append(1 - self.model.sparsity, self.model.sparsity * law.weights)[:, None]
        weight = np.minimum(self.penalty.weight(np.abs(truth), min(self.lam, NEVER)), NEVER)
        estimates, masses = [0 * truth], []
        for sign in (1, -1):
            start = (weight - sign * self.theta * truth) / self.nu
            z, mass = normal_tail(start[:, 0], pieces)
            estimates.append(sign * self.scale * self.nu * np.maximum(z - start, 0))
            masses.append(mass)
        mass = np.hstack(masses)
        mass = share * np.hstack([1 - mass.sum(axis=1, keepdims=True), mass])
        return np.hstack(estimates), np.broadcast_to(truth, mass.shape), mass

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the MSE against the penalty."""
        ax = axes(ax)
        ax.plot(self.lam, self.mse, "-" if np.size(self.lam) > 1 else "o")
        ax.set(xlabel="penalty λ", ylabel="limiting MSE")
        return ax

    def __len__(self) -> int:
        """The number of penalties."""
        return int(np.size(self.lam))

    def __getitem__(self, index: Any) -> Solution:
        """The solution at some of its penalties."""
        names = [name for name in self.__dataclass_fields__ if name not in ("model", "penalty")]
        return Solution(self.model, self.penalty, *(_plain(getattr(self, name)[index]) for name in names))

    @cached_property
    def _selected(self) -> tuple[Values, Values]:
        """False and true selections per column, (14) and (15)."""
        (means, sds, shares), weights = weighted_law(self.model, np.minimum(self.lam, NEVER), self.penalty)
        theta, nu = np.asarray(self.theta)[..., None], np.asarray(self.nu)[..., None]
        kept = shares * beyond(weights, theta * means, np.hypot(theta * sds, nu))
        return _plain(kept[..., 0]), _plain(kept[..., 1:].sum(axis=-1))

    def _shown(self) -> dict[str, Any]:
        shown = super()._shown() | {"accuracy": self.accuracy, "fdp": self.fdp, "tpp": self.tpp}
        shown["residual"] = shown.pop("residual")
        if self.model.prevalence is None:
            del shown["intercept"]
        return shown


def solve(model: Model, lam: ArrayLike, penalty: str = "lasso", *, a: float | None = None) -> Solution:
    """Solve system (6): what a penalised logistic regression does as n and p grow together.

    The fit minimises (1/n) Σᵢ [log(1 + exp(xᵢᵀβ)) − yᵢxᵢᵀβ] + (1/p) Σⱼ wⱼ|βⱼ|, with labels 0 and 1.

    Parameters
    ----------
    model : Model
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
    shape, lams = Penalty.named(penalty, a), penalties(lam)
    check_model(model)
    least = 0 if lams.all() else mle_boundary(model.kappa2, model.prevalence, model.population_prevalence)
    if model.delta <= least:
        raise NoSolutionError(
            f"With lam = 0 there is no solution at delta = {model.delta:g}: below the phase transition at "
            f"delta = {least:.4g}, a hyperplane separates the classes and the MLE does not exist. "
            "Use a positive lam, or more samples."
        )
    if lams.ndim == 0:
        root = find_root(model, np.minimum(lams, NEVER), shape)
    else:
        distinct, place = np.unique(np.minimum(lams, NEVER), return_inverse=True)
        root = Root(*(part[..., place] for part in find_roots(model, distinct, shape)))
    if not (root.residual <= TOLERANCE).all():
        failed = np.max(lams, where=~(root.residual <= TOLERANCE), initial=0)
        reason = "the fit is too close to separating the classes"
        if penalty in ("scad", "mcp"):
            reason = f"{penalty.upper()} leaves large coefficients unpenalised, and they separate the classes"
        raise NoSolutionError(f"No solution was found at lam = {failed:g}: {reason}. Use a larger lam.")
    return _solution_at(model, shape, lams, root)


def _solution_at(model: Model, penalty: Penalty, lam: Floats, root: Root) -> Solution:
    """Translate a root into the paper's six unknowns."""
    theta, nu, c = np.exp(root.unknowns[:3])
    covariance, variance, gamma = root.moments
    alpha = covariance / model.kappa2
    sigma = np.sqrt(np.maximum(variance - covariance * alpha, 0))
    with np.errstate(divide="ignore"):
        tau = c / sigma
    intercept = root.unknowns[3] if model.prevalence else 0 * c
    mse = model.kappa2 * (alpha - 1) ** 2 + sigma**2  # (9)
    values = lam, alpha, sigma, gamma, theta, tau, nu * model.delta**0.5, intercept, mse, root.residual, c
    return Solution(model, penalty, *map(_plain, values))


def beyond(cut: Floats, mean: Floats, sd: Floats) -> Floats:
    """P(|U| > cut) for a Gaussian U."""
    return ndtr((mean - cut) / sd) + ndtr((-mean - cut) / sd)


def average(values: ArrayLike, mass: Floats) -> float:
    """The mean of a user's function over quadrature nodes."""
    if np.shape(values) != mass.shape:
        raise ValueError(
            "psi must return a value for each element of its arguments, and not their mean or sum."
        )
    total = float(np.sum(np.asarray(values, dtype=float) * mass))
    if not np.isfinite(total):
        raise ValueError("psi must return finite numbers, also where a coefficient is zero.")
    return total


def check_model(model: object) -> None:
    """Raise unless this is a `Model`."""
    if not isinstance(model, Model):
        raise ValueError(f"model must be a logitfdr.Model, not {model!r}.")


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


def _plain(values: Floats) -> Values:
    return values if values.ndim else float(values)
