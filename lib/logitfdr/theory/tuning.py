"""The penalty with the least limiting MSE, equation (10)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev

from ..checks import Floats
from ..model import Model, check_model
from .guesses import penalty_scales
from .limits import Solution, Values
from .solution import solve

MEASURABLE = 1e-6  # the least share of κ² by which a fit must beat the zero fit
_STRIDE = 0.3  # in log λ
_DEGREE = 10  # of a polynomial that follows the MSE over two strides to the solver's own accuracy


def tune(model: Model) -> Solution:
    """The lasso at the penalty with the least limiting MSE, equation (10).

    Where no penalty lowers the MSE by a millionth of κ², this is the zero fit, with an infinite `lam`.

    Examples
    --------
    >>> best = tune(Model(delta=2, sparsity=0.2, kappa2=4))
    >>> print(f"{best.lam:.4f} {best.mse:.4f}")
    0.2345 1.4543
    """
    check_model(model)
    return solve(model, best_penalty(model, lambda lam: solve(model, lam).excess_mse))


def best_penalty(model: Model, excess_loss: Callable[[Any], Values]) -> float:
    """The penalty with the least loss, or infinity if none is measurably below the zero fit's.

    `excess_loss` takes a penalty, or an array of them, and gives the loss less that of the zero fit.
    """

    def excess(log_lam: float | Floats) -> Values:
        return excess_loss(np.exp(log_lam))

    noise, top = penalty_scales(model)
    measurable = MEASURABLE * model.kappa2

    # Walk downhill from λ = ν until the next stride would go up.
    here = np.log(noise)
    least = excess(here)
    stride = -_STRIDE if excess(here + _STRIDE) > least else _STRIDE
    while np.log(1e-6 * noise) < here < np.log(top):
        further = excess(here + stride)
        if further >= least:
            break
        here += stride
        least = further
    if least > -measurable / 10:  # too far from measurable for a finer search to matter
        return np.inf

    low = here - _STRIDE
    high = here + _STRIDE
    curve = Chebyshev.interpolate(excess, _DEGREE, domain=[low, high])
    candidates = np.clip(curve.deriv().roots().real, low, high)
    best = candidates[np.argmin(curve(candidates))]
    if curve(best) >= -measurable:
        return np.inf
    return float(np.exp(best))
