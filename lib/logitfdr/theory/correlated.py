"""System (6) for correlated columns, by Monte Carlo.

Equations (6d) to (6f) stay as they are. In (6a) to (6c), soft thresholding becomes the Gaussian lasso û:

    κ²α = c·ûᵀΣβ/p,    γ = c·‖û‖₀/(pδ),    κ²α² + σ² = c²·ûᵀΣû/p,

each averaged over fixed draws of (β, z). The system is solved at a ladder of penalties, from the top down and
only as far as it is asked for, and is interpolated between the rungs. The ladder depends on the model alone,
so an answer never depends on what was asked before.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.special import ndtri

from ..checks import Floats, Mask, NoSolutionError
from ..model import Model
from ..penalties import Penalty
from ..seeds import generator
from .gaussian_lasso import Fit, GaussianLasso, columns_of, draw_coefficients, soft
from .guesses import zero_fit
from .limits import Solution, Values, average, plain, solution_at
from .newton import Root, newton
from .quadrature import density

MOST_COLUMNS = 5000  # of the Gaussian lasso, whose matrices then take about 2 GB
TOLERANCE = 1e-3  # of the unknowns, and of the KKT conditions: a fifth of the usual Monte Carlo error
_STEPS_PER_ROUND = 8  # of ADMM, between two updates of the unknowns
_MOST_ROUNDS = 150

# The ladder's stride in log λ moves the threshold by about 0.3ν, within these bounds.
_STRIDE_IN_NOISE = 0.3
_STRIDE_BOUNDS = (0.1, 0.35)
_FLOOR = 0.02  # times the zero fit's ν, and added to λ, so that a logarithmic ladder can end at λ = 0


class Rung(NamedTuple):
    """The solution at one penalty, with the state of the Gaussian lasso that gives it."""

    lam: float
    root: Root
    state: Floats
    limits: dict[str, float]  # the fields that `CorrelatedSolution` has beyond the root


class LassoLimits:
    """The lasso's limits at every penalty, for a model's sizes and these draws of the coefficients."""

    def __init__(self, model: Model, correlation: Floats, coef: Floats, random: np.random.Generator) -> None:
        self.model = model
        self.lasso = GaussianLasso(correlation, coef, random)
        self.is_signal = self.lasso.coef != 0
        self.ended = False  # at λ = 0, or where no solution was found

        unknowns = zero_fit(model)
        theta, self.noise = np.exp(unknowns[:2])
        scores = self.lasso.scores(theta, self.noise)
        self.top = float(np.abs(scores).max())  # the least penalty that selects nothing
        root = Root(unknowns, moments=np.zeros(3), residual=np.array(0.0))
        limits = self._limits(np.zeros_like(scores))
        self.rungs = [Rung(self.top, root, scores, limits)]

    def solution(self, lam: ArrayLike) -> CorrelatedSolution:
        """The solution at one penalty or several."""
        lams = np.asarray(lam, dtype=float)
        self._check_reaches(lams.min())
        rungs = self.rungs[::-1]
        heights = self._height(np.array([rung.lam for rung in rungs]))
        wanted = self._height(np.minimum(lams, self.top))

        def interpolate(values: list[Any]) -> Floats:
            """Monotone cubics, each of which depends on the four nearest rungs alone."""
            table = np.array(values)
            found = PchipInterpolator(heights, table)(wanted)
            found[lams >= self.top] = table[-1]  # the zero fit, with no rounding error
            return found.T

        root = Root(
            unknowns=interpolate([rung.root.unknowns for rung in rungs]),
            moments=np.maximum(interpolate([rung.root.moments for rung in rungs]), 0),
            residual=interpolate([rung.root.residual for rung in rungs]),
        )
        shared = solution_at(self.model, Penalty(), lams, root)
        values = {each.name: getattr(shared, each.name) for each in fields(shared)}
        for name in rungs[0].limits:
            values[name] = plain(np.maximum(interpolate([rung.limits[name] for rung in rungs]), 0))

        # A monotone cubic would put the least MSE on a rung. This one takes its slopes from the neighbours.
        mse = np.array([rung.limits["mse"] for rung in rungs])
        values["mse"] = plain(CubicHermiteSpline(heights, mse, np.gradient(mse, heights))(wanted))
        return CorrelatedSolution(source=self, **values)

    def coefficients(self, lam: float) -> Floats:
        """Draws of the fitted coefficients c·û at one penalty, a row for each."""
        if lam >= self.top:
            return np.zeros(self.is_signal.shape)
        self._check_reaches(lam)
        above = [rung for rung in self.rungs if rung.lam > lam]
        rung = self._settle(lam, above)
        if rung is None:
            raise _no_solution(lam, above[-1].lam)
        return np.exp(rung.root.unknowns[2]) * soft(rung.state, lam)

    def lowest(self, lam: float) -> float:
        """`lam`, or the last rung's penalty if the ladder ends above it."""
        # Two rungs at or below λ, and four in all, fix the cubic around it.
        while not self.ended and (len(self.rungs) < 4 or self.rungs[-2].lam > lam):
            self._add_rung()
        return max(lam, self.rungs[-1].lam)

    def _check_reaches(self, lam: float) -> None:
        lowest = self.lowest(lam)
        if lowest > lam or len(self.rungs) == 1:
            raise _no_solution(lam, lowest)

    def _height(self, lam: Any) -> Any:
        return np.log(lam + _FLOOR * self.noise)

    def _add_rung(self) -> None:
        last = self.rungs[-1].lam
        shortest, longest = _STRIDE_BOUNDS
        stride = np.clip(_STRIDE_IN_NOISE * self.noise / last, shortest, longest)
        lam = max(float(np.exp(self._height(last) - stride) - _FLOOR * self.noise), 0)
        rung = self._settle(lam, self.rungs)
        if rung is not None:
            self.rungs.append(rung)
        self.ended = rung is None or lam == 0

    def _settle(self, lam: float, above: list[Rung]) -> Rung | None:
        """Improve û and the unknowns in turn, until neither moves. None if they do not come to rest."""
        unknowns, state = self._extrapolate(lam, above)
        self.lasso.expect(selected=float(np.mean(np.abs(state) > lam)))
        for _ in range(_MOST_ROUNDS):
            theta, nu = np.exp(unknowns[:2])
            scores = self.lasso.scores(theta, nu)
            state = self.lasso.improve(state, scores, lam, _STEPS_PER_ROUND)
            fit = self.lasso.examine(state, scores, lam)
            root = newton(self.model, partial(_column_side_near, self.model.delta, fit, theta, nu), unknowns)
            if not root.found:  # û is still too rough
                continue
            change = np.abs(root.unknowns - unknowns).max()
            violation = fit.violation / (lam + _FLOOR * nu)
            unknowns = root.unknowns
            if max(change, violation) <= TOLERANCE:
                coef = np.exp(unknowns[2]) * fit.estimates
                return Rung(lam, root._replace(residual=change), state, self._limits(coef))
        return None

    def _extrapolate(self, lam: float, above: list[Rung]) -> tuple[Floats, Floats]:
        """The unknowns and the state at λ, on a line through the two rungs above it."""
        last = above[-1]
        if len(above) == 1:
            return last.root.unknowns, last.state
        before = above[-2]
        further = float((lam - last.lam) / (last.lam - before.lam))
        unknowns = last.root.unknowns + further * (last.root.unknowns - before.root.unknowns)
        state = last.state + further * (last.state - before.state)
        return unknowns, state

    def _limits(self, coef: Floats) -> dict[str, float]:
        truth = self.lasso.coef
        false = sum_pairs((coef != 0) & ~self.is_signal)
        true = sum_pairs((coef != 0) & self.is_signal)
        signals = sum_pairs(self.is_signal)
        nulls = sum_pairs(~self.is_signal)

        # The draws are scaled by βᵀΣβ, so the MSE is a ratio to that.
        squared_errors = sum_pairs((coef - truth) ** 2)
        log_odds_variances = sum_pairs(truth * self.lasso.signal) / self.model.kappa2
        mse, mse_error = ratio_with_error(squared_errors, log_odds_variances)

        tpp, tpp_error = ratio_with_error(true, signals)
        return {
            "mse": mse,
            "mse_error": mse_error,
            "nulls_selected": ratio_with_error(false, nulls)[0],
            "signals_selected": tpp,
            "fdp_error": ratio_with_error(false, false + true)[1],
            "tpp_error": tpp_error,
        }


@dataclass(frozen=True, repr=False, eq=False)
class CorrelatedSolution(Solution):
    """A `Solution` whose limits are means over draws of the Gaussian lasso, with their standard errors."""

    mse_error: Values
    fdp_error: Values
    tpp_error: Values
    nulls_selected: Values = field(repr=False)
    signals_selected: Values = field(repr=False)
    source: LassoLimits = field(repr=False)

    @property
    def excess_mse(self) -> Values:
        """The change in the MSE from the zero fit's ‖β‖²/p, which correlation can set apart from κ²."""
        return self.mse - self.source.rungs[0].limits["mse"]

    def limit(self, psi: Callable[[Floats, Floats], ArrayLike]) -> Values:
        """The mean of Ψ(β̂ⱼ, βⱼ) over the coefficients and the draws."""
        if np.ndim(self.lam):
            return np.array([self[k].limit(psi) for k in range(len(self))])
        truth = self.source.lasso.coef
        values = psi(self.source.coefficients(self.lam), truth.copy())
        return average(values, np.full(truth.shape, 1 / truth.size))

    @property
    def _selected(self) -> tuple[Values, Values]:
        return self.nulls_selected, self.signals_selected


@lru_cache(maxsize=2)  # `tune`, `tradeoff` and `power` all ask for the same model in turn
def lasso_limits(model: Model, seed: int = 0) -> LassoLimits:
    """The lasso's limits for a model with correlated columns."""
    features = columns_of(model)
    check_size(features, MOST_COLUMNS, "the lasso")
    random = generator(seed, "gaussian lasso")
    correlation = model.correlation_matrix(features)
    return LassoLimits(model, correlation, draw_coefficients(model, correlation, random), random)


def check_size(features: int, most: int, subject: str) -> None:
    """Refuse more correlated columns than memory allows."""
    if features > most:
        raise ValueError(
            f"The theory of {subject} takes at most {most:,} correlated columns, not {features:,}."
        )


def sum_pairs(values: Floats | Mask) -> Floats:
    """The sum over each draw and its twin with the opposite noise. These sums are independent."""
    return values.sum(axis=1, dtype=float).reshape(2, -1).sum(axis=0)


def ratio_with_error(numerators: Floats, denominators: Floats) -> tuple[float, float]:
    """The ratio of two sums over independent draws, and its standard error by the delta method."""
    total = denominators.sum()
    if total == 0:
        return 0.0, 0.0
    ratio = numerators.sum() / total
    deviations = numerators - ratio * denominators
    return float(ratio), float(np.sqrt(len(deviations) * deviations.var(ddof=1)) / total)


def _column_side_near(
    delta: float, fit: Fit, fit_theta: float, fit_nu: float, theta: Floats, nu: Floats, c: Floats
) -> tuple[Floats, Floats]:
    """(6a) to (6c) as powers of θ, ν and c, which are exact at the θ and ν of the fit.

    The exponents steer the search, and have no effect on where it ends. The variance's are exact. The others
    are those of independent columns when many are selected.
    """
    with_itself = max(fit.with_itself, 1e-300)
    z = -ndtri(max(fit.selected, 1e-300) / 2)  # the threshold that selects as many nulls
    exponents = np.array(
        [
            [1, 0, 1],
            [2 * fit_theta * fit.with_signal / with_itself, 2 * fit_nu * fit.with_noise / with_itself, 2],
            [0, 2 * z * density(z) / max(fit.selected, 1e-300), 1],
        ]
    )
    at_fit = np.array([fit.with_signal, fit.with_itself, fit.selected / delta])
    moments = at_fit * np.exp(exponents @ np.log([theta / fit_theta, nu / fit_nu, c]))
    return moments, moments[:, None] * exponents


def _no_solution(lam: float, lowest: float) -> NoSolutionError:
    return NoSolutionError(
        f"No solution was found at lam = {lam:g}: the fit is too close to separating the classes, or its "
        f"columns to being dependent. Use a lam above {lowest:.3g}."
    )
