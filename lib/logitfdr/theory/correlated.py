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
from .gaussian_lasso import Draws, GaussianLasso, Means, columns_of, draw_coefficients, soft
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
    """The solution at one penalty."""

    lam: float
    root: Root
    limits: dict[str, float]  # the fields that `CorrelatedSolution` has beyond the root


class LassoLimits:
    """The lasso's limits at every penalty, for a model's sizes and these draws of the coefficients."""

    def __init__(self, model: Model, correlation: Floats, coef: Floats, random: np.random.Generator) -> None:
        self.model = model
        self.lasso = GaussianLasso(correlation)
        self.draws = self.lasso.draw(coef, random)
        self.ended = False  # at λ = 0, or where no solution was found

        unknowns = zero_fit(model)
        theta, self.noise = np.exp(unknowns[:2])
        scores = self.draws.scores(theta, self.noise)
        self.top = float(np.abs(scores).max())  # the least penalty that selects nothing
        root = Root(unknowns, moments=np.zeros(3), residual=np.array(0.0))
        limits = self._limits(np.zeros_like(scores))
        self.rungs = [Rung(self.top, root, limits)]
        self.states = [scores]  # of the Gaussian lasso, at the last two rungs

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

    def coefficients(self, lam: float, draws: Draws) -> Floats:
        """The fitted coefficients c·û at one penalty, for any draws."""
        if lam >= self.top:
            return np.zeros_like(draws.coef)
        fit = self.solution(lam)
        scores = draws.scores(fit.theta, fit.nu)
        self.lasso.expect(selected=fit.gamma * self.model.delta / fit.scale)  # (6b)
        state = np.clip(scores, -float(lam), float(lam))
        for _ in range(_MOST_ROUNDS):
            state = self.lasso.improve(state, scores, lam, _STEPS_PER_ROUND)
            if self._is_optimal(state, scores, lam, fit.nu):
                return fit.scale * soft(state, lam)
        raise _no_solution(lam, lam)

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
        settled = self._settle(lam)
        self.ended = lam == 0 or not settled

    def _settle(self, lam: float) -> bool:
        """Improve û and the unknowns in turn, and add a rung once neither moves. False if they never rest."""
        unknowns, state = self._extrapolate(lam)
        self.lasso.expect(selected=float(np.mean(np.abs(state) > lam)))
        for _ in range(_MOST_ROUNDS):
            theta, nu = np.exp(unknowns[:2])
            scores = self.draws.scores(theta, nu)
            state = self.lasso.improve(state, scores, lam, _STEPS_PER_ROUND)
            estimates = soft(state, lam)
            means = self.lasso.means(estimates, self.draws)
            columns = partial(_column_side_near, self.model.delta, means, theta, nu)
            root = newton(self.model, columns, unknowns)
            if not root.found:  # û is still too rough
                continue
            change = np.abs(root.unknowns - unknowns).max()
            unknowns = root.unknowns
            if change <= TOLERANCE and self._is_optimal(state, scores, lam, nu):
                c = np.exp(unknowns[2])
                self.rungs.append(Rung(lam, root._replace(residual=change), self._limits(c * estimates)))
                self.states = [self.states[-1], state]
                return True
        return False

    def _is_optimal(self, state: Floats, scores: Floats, lam: float, nu: float) -> bool:
        return self.lasso.violation(state, scores, lam) <= TOLERANCE * (lam + _FLOOR * nu)

    def _extrapolate(self, lam: float) -> tuple[Floats, Floats]:
        """The unknowns and the state at λ, on a line through the last two rungs."""
        last = self.rungs[-1]
        if len(self.rungs) == 1:
            return last.root.unknowns, self.states[-1]
        before = self.rungs[-2]
        further = (lam - last.lam) / (last.lam - before.lam)
        unknowns = last.root.unknowns + further * (last.root.unknowns - before.root.unknowns)
        state = self.states[-1] + further * (self.states[-1] - self.states[-2])
        return unknowns, state

    def _limits(self, coef: Floats) -> dict[str, float]:
        truth = self.draws.coef
        selected = coef != 0
        is_signal = truth != 0
        false = selected & ~is_signal
        tpp, tpp_error = ratio_with_error(sum_pairs(selected & is_signal), sum_pairs(is_signal))

        # A chain's draws are pieces of one study. Otherwise each is a study, with an FDP of its own. With
        # factors, or few columns, the mean of those is not the ratio of the mean counts.
        if self.model.features is None:
            fdp, fdp_error = ratio_with_error(sum_pairs(false), sum_pairs(selected))
        else:
            sizes = np.maximum(selected.sum(axis=1, keepdims=True), 1)
            fdp, fdp_error = ratio_with_error(sum_pairs(false / sizes), sum_pairs(np.ones_like(sizes)))

        # The draws are scaled by βᵀΣβ, so the MSE is a ratio to that.
        squared_errors = sum_pairs((coef - truth) ** 2)
        log_odds_variances = sum_pairs(truth * self.draws.signal) / self.model.kappa2
        mse, mse_error = ratio_with_error(squared_errors, log_odds_variances)

        return {
            "mse": mse,
            "mean_fdp": fdp,
            "mean_tpp": tpp,
            "mse_error": mse_error,
            "fdp_error": fdp_error,
            "tpp_error": tpp_error,
        }


@dataclass(frozen=True, repr=False, eq=False)
class CorrelatedSolution(Solution):
    """A `Solution` whose limits are means over draws of the Gaussian lasso, with their standard errors."""

    mse_error: Values
    fdp_error: Values
    tpp_error: Values
    mean_fdp: Values = field(repr=False)
    mean_tpp: Values = field(repr=False)
    source: LassoLimits = field(repr=False)

    @property
    def excess_mse(self) -> Values:
        """The change in the MSE from the zero fit's ‖β‖²/p, which correlation can set apart from κ²."""
        return self.mse - self.source.rungs[0].limits["mse"]

    def limit(self, psi: Callable[[Floats, Floats], ArrayLike]) -> Values:
        """The mean of Ψ(β̂ⱼ, βⱼ) over the coefficients and the draws."""
        if np.ndim(self.lam):
            return np.array([self[k].limit(psi) for k in range(len(self))])
        truth = self.source.draws.coef
        values = psi(self.source.coefficients(self.lam, self.source.draws), truth.copy())
        return average(values, np.full(truth.shape, 1 / truth.size))

    @property
    def fdp(self) -> Values:
        """The mean share of the selections that is false."""
        return self.mean_fdp

    @property
    def tpp(self) -> Values:
        """The mean share of the signals that is selected."""
        return self.mean_tpp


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


def ratio_with_error(numerators: Floats, denominators: Floats) -> tuple[Values, Values]:
    """The ratio of two sums over a last axis of independent draws, and its error by the delta method."""
    total = denominators.sum(axis=-1) + 1e-300
    ratio = numerators.sum(axis=-1) / total
    deviations = numerators - ratio[..., None] * denominators
    return ratio, np.sqrt(deviations.shape[-1] * deviations.var(axis=-1, ddof=1)) / total


def _column_side_near(
    delta: float, fit: Means, fit_theta: float, fit_nu: float, theta: Floats, nu: Floats, c: Floats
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
