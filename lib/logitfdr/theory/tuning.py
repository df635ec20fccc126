"""The penalty with the least limiting MSE, equation (10)."""

from collections.abc import Callable
from functools import partial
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
    return least_mse(model, partial(solve, model))


def least_mse(model: Model, solve_at: Callable[[Any], Solution]) -> Solution:
    """The solution with the least MSE, of those that `solve_at` gives for a penalty or an array of them."""

    def excess(log_lam: float | Floats) -> Values:
        return solve_at(np.exp(log_lam)).excess_mse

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
        return solve_at(np.inf)

    low = here - _STRIDE
    high = here + _STRIDE
    curve = Chebyshev.interpolate(excess, _DEGREE, domain=[low, high])
    candidates = np.clip(curve.deriv().roots().real, low, high)
    best = candidates[np.argmin(curve(candidates))]
    if curve(best) >= -measurable:
        return solve_at(np.inf)
    return solve_at(np.exp(best))
