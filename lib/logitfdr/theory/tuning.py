"""The penalty with the least limiting MSE, equation (10)."""

import numpy as np
from numpy.polynomial import Chebyshev

from ..checks import Floats
from ..model import Model
from .solution import Solution, Values, check_model, solve
from .system import penalty_scales

MEASURABLE = 1e-6  # the least share of κ² by which a fit must beat the zero fit
_STRIDE = 0.3  # in log λ


def tune(model: Model) -> Solution:
    """The lasso at the penalty with the least limiting MSE, equation (10).

    Where no penalty lowers the MSE by a millionth of κ², this is the zero fit, with an infinite `lam`.

    Examples
    --------
    >>> best = tune(Model(delta=2, sparsity=0.2, kappa2=4))
    >>> print(f"{best.lam:.4f} {best.mse:.4f}")
    0.2345 1.4543
    """

    def excess(log_lam: float | Floats) -> Values:
        """MSE − κ², in a form that keeps its digits near the zero fit."""
        fit = solve(model, np.exp(log_lam))
        return fit.sigma**2 + model.kappa2 * fit.alpha * (fit.alpha - 2)

    check_model(model)
    noise, top = penalty_scales(model)
    here = np.log(noise)
    least, stride = excess(here), _STRIDE
    if excess(here + stride) > least:
        stride = -stride
    while np.log(1e-6 * noise) < here < np.log(top) and (further := excess(here + stride)) < least:
        here, least = here + stride, further
    if least > -MEASURABLE * model.kappa2 / 10:
        return solve(model, np.inf)

    # The minimum is bracketed. A polynomial through a few points finds it to the solver's own accuracy.
    ends = np.array([here - _STRIDE, here + _STRIDE])
    curve = Chebyshev.interpolate(excess, 10, ends)
    candidates = np.clip(curve.deriv().roots().real, *ends)
    best = candidates[np.argmin(curve(candidates))]
    return solve(model, np.exp(best) if curve(best) < -MEASURABLE * model.kappa2 else np.inf)
