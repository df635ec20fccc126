"""The limits of a lasso that is fitted to the predictors and to independent knockoffs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..checks import Floats
from ..model import Model
from .quadrature import normal_tail
from .solution import Solution, average, beyond, check_model, solve
from .tuning import tune


@dataclass(frozen=True)
class Doubled:
    """The problem with 2p columns, restated so that it meets (A1).

    Among 2p columns (A1) wants variance 1/(2p). So the columns shrink by √2, the coefficients grow by √2,
    and κ² stays. The paper halves κ² instead, which `as_printed` repeats.
    """

    model: Model
    unit: float  # the restated coefficients over the original ones

    @classmethod
    def of(cls, model: Model, as_printed: bool = False) -> "Doubled":
        kappa2 = model.kappa2 / 2 if as_printed else model.kappa2
        doubled = replace(model, delta=model.delta / 2, sparsity=model.sparsity / 2, kappa2=kappa2)
        return cls(doubled, 1 if as_printed else 2**0.5)

    def fit(self, lam: ArrayLike | None) -> Solution:
        """The restated problem's solution at the λ of equation (18), or at the tuned one."""
        return tune(self.model) if lam is None else solve(self.model, np.divide(lam, self.unit))


def contest(fit: Solution, margin: Floats) -> tuple[Floats, Floats, Floats]:
    """The chances that a null wins, that a signal wins, and that a signal loses, against its knockoff.

    To win is to have |U| > max(λ, |U'|) + margin, where U = θB + νZ and the knockoff's U' = νZ'. LCD
    statistics beyond t are wins by t/c; LSM statistics beyond λ are wins by any margin. A null loses as
    often as it wins.
    """
    law = fit.model.law
    lam, theta, nu, margin = (
        value[..., None] for value in np.broadcast_arrays(fit.lam, fit.theta, fit.nu, margin)
    )
    lam = np.minimum(lam, 1e30)
    means = (theta * np.append(0, law.means))[..., None]
    sds = np.hypot(theta * np.append(0, law.sds), nu)[..., None]

    z, mass = normal_tail(lam / nu)
    rival = np.concatenate([lam[..., None], nu[..., None] * z], axis=-1)
    mass = np.concatenate([1 - 2 * mass.sum(axis=-1, keepdims=True), 2 * mass], axis=-1)
    wins = np.vecdot(beyond(rival + margin[..., None], means, sds), mass)

    z, mass = normal_tail((lam + margin) / nu)
    losses = np.vecdot(1 - beyond(nu[..., None] * z - margin[..., None], means, sds), 2 * mass)
    return wins[..., 0], wins[..., 1:] @ law.weights, losses[..., 1:] @ law.weights


def knockoff_limit(
    model: Model,
    psi: Callable[[Floats, Floats, Floats], ArrayLike],
    lam: float | None = None,
    *,
    as_printed: bool = False,
) -> float:
    """The limit of the mean of Ψ(β̂ⱼ, βⱼ, β̂ⱼ₊ₚ) when the lasso is fitted with knockoffs (Theorem 3.1).

    Parameters
    ----------
    model : Model
        The study without its knockoffs.
    psi : callable
        Takes three arrays (a variable's estimate, its true coefficient and its knockoff's estimate) and
        works elementwise. One that jumps away from zero is integrated to about three digits.
    lam : float, optional
        The penalty of equation (18), tuned by default.
    as_printed : bool
        Use the paper's rescaling, which understates the signal.

    Examples
    --------
    The share of knockoffs that enters the tuned fit:

    >>> model = Model(delta=2, sparsity=0.2, kappa2=4)
    >>> round(knockoff_limit(model, lambda estimate, truth, knockoff: knockoff != 0), 2)
    0.2
    """
    check_model(model)
    doubled = Doubled.of(model, as_printed)
    fit = doubled.fit(None if lam is None else checks.number("lam", lam, ends="[]"))

    def mean(rows: slice, pieces: int) -> float:
        """The mean of Ψ over some of the true coefficients. A knockoff's estimate is a null's."""
        estimate, truth, mass = fit.joint_law(pieces)
        rivals, chances = estimate[0] / doubled.unit, mass[0] / mass[0].sum()
        estimate, truth = estimate[rows] / doubled.unit, truth[rows] / doubled.unit
        means = [average(psi(estimate, truth, np.full_like(truth, rival)), mass[rows]) for rival in rivals]
        return float(chances @ means / mass[rows].sum())

    return (1 - model.sparsity) * mean(slice(1), 300) + model.sparsity * mean(slice(1, None), 16)
