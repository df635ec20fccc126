"""A lasso problem in the solver's units, and a solver that follows its path."""

from __future__ import annotations

import copy
import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ..checks import Floats, Mask, NoSolutionError
from ..linalg import cholesky, invert_factor, squares
from ..preparing import inputs
from . import kernels
from .mle import maximise

TOLERANCE = 1e-4  # the largest KKT violation of a returned fit, as a share of λ
_ROUNDING = 3e-6  # a score's error in single precision, with a margin, over the residuals' length
_LONGEST_STRIDE = 0.5  # in log λ: a penalty farther down the path is reached by rough fits on the way


class Problem:
    """Checked data, standardised and stored by column, with the intercept as an unpenalised first column."""

    def __init__(self, X: ArrayLike, y: ArrayLike, intercept: bool, weights: ArrayLike | None) -> None:
        self.X, self.y = inputs.data(X, y)
        rows, features = self.X.shape
        self.first = int(bool(intercept))  # where X's columns start
        given = _checked_weights(weights, features)
        self.rows: slice | Mask = slice(None)
        self.store(np.float32)
        self.used = np.isfinite(given) & np.isfinite(self.scales)
        scales = np.where(self.used, self.scales, 1)
        penalised = self.used & (given > 0)
        self.bounds = np.where(self.used, np.minimum(given, 1e100), 1e100)  # the kernels allow no infinity
        self.weights = np.append(np.zeros(self.first), np.minimum(self.bounds / scales, 1e100))

        self.start = np.zeros(len(self.weights))
        free = self.exact_columns(self.used & ~penalised)
        if free.shape[1] > self.first:
            self.start[self.weights == 0] = maximise(free, self.y)[0]
        elif intercept:
            self.start[0] = math.log(self.y.mean() / (1 - self.y.mean()))
        residual = self.y - expit(free @ self.start[self.weights == 0])
        scores = np.abs(residual @ self.X - residual.sum() * self.means)[penalised] / given[penalised]
        self.lam_max = float(scores.max(initial=0) * features / rows) or 1.0

        # A violation is judged on X as given, and never more loosely than the column's own scale asks.
        slack = min(1, np.median(given[penalised]) if penalised.any() else 1) / scales
        slack[~penalised] = np.minimum(slack[~penalised], features / math.sqrt(rows) / self.lam_max)
        self.least_slack = float(slack[self.used].min(initial=1 / scales.max()))
        self.slack = np.append(np.full(self.first, self.least_slack / 2), slack)

    def store(self, dtype: type) -> None:
        """Standardise X into `Z`, a few columns at a time so that they stay in the cache."""
        rows, features = self.X.shape
        self.Z: Floats = np.empty((self.first + features, len(self.y)), dtype)
        self.Z[: self.first] = 1
        self.means, self.scales = np.empty((2, features))
        width = max(16, 60_000 // rows)
        for start in range(0, features, width):
            part = slice(start, start + width)
            block, self.means[part], self.scales[part] = inputs.standardise(self.X[:, part], self.first > 0)
            self.Z[self.first :][part] = block[self.rows].T

    def restricted(self, rows: Mask) -> Problem:
        """The problem on some rows, in the same units, for a `Solver` that need not predict the others."""
        part = copy.copy(self)
        part.rows, part.y, part.Z = rows, self.y[rows], self.Z.compress(rows, axis=1)
        return part

    def exact_columns(self, mask: Mask) -> Floats:
        """The intercept's column and the chosen standardised ones, in double precision."""
        chosen = (self.X[:, mask] - self.means[mask]) / self.scales[mask]
        return np.hstack([np.ones((len(self.y), self.first)), chosen])

    def verify(self, lams: Floats, fits: Floats) -> tuple[Floats, Floats, Floats]:
        """Coefficients and intercepts on X as given, and KKT violations over λ, in double precision."""
        rows, features = self.X.shape
        support = np.flatnonzero(fits[:, self.first :].any(axis=0))
        on = fits[:, self.first + support] / self.scales[support]
        coef = np.zeros((len(lams), features))
        coef[:, support] = on
        intercepts = fits[:, : self.first].sum(axis=1) - on @ self.means[support]
        log_odds = on @ self.X.T[support] if 2 * len(support) < features else coef @ self.X.T
        with np.errstate(over="ignore"):
            risk = 1 / (1 + np.exp(-intercepts[:, None] - log_odds))
        residual = self.y - risk
        if self.first:  # a last Newton step for the intercept, whose error each column's mean would multiply
            curvature = risk * (1 - risk)
            step = residual.sum(axis=1) / curvature.sum(axis=1)
            intercepts += step
            residual -= step[:, None] * curvature
        unit = np.where(lams > 0, lams, self.lam_max)[:, None]
        score = (residual * (features / rows / unit)) @ self.X
        inside = np.abs(score[:, support] - np.sign(on) * np.outer(lams > 0, self.bounds[support])) * (
            on != 0
        )
        beyond = np.subtract(np.abs(score, out=score), self.bounds, out=score)
        return coef, intercepts, np.maximum(inside.max(axis=1, initial=0), beyond.max(axis=1))


def _checked_weights(weights: ArrayLike | None, features: int) -> Floats:
    try:
        given = np.ones(features) if weights is None else np.asarray(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError("weights must be numbers.") from error
    if given.shape != (features,) or not (given >= 0).all():
        raise ValueError(f"weights must be {features} numbers, one for each column, from 0 to infinity.")
    return given


class Solver:
    """The fit at one penalty, on all rows or on those not `held_out`, ready to move to a smaller one."""

    def __init__(self, problem: Problem, held_out: Mask | None = None) -> None:
        self.problem = problem
        self.signs = 2 * problem.y - 1
        if held_out is not None:
            self.signs[held_out] = 0
        self.per_lam = np.count_nonzero(self.signs) / problem.X.shape[1]  # the kernel's loss is a sum
        self.lam, self.stride, self.full = problem.lam_max, 0.0, 0
        self.coef, self.previous = problem.start.copy(), problem.start.copy()
        self.precision: type = np.float32  # of the factor, which only has to point the way
        self.score = np.zeros(len(self.coef))
        free = problem.weights == 0
        self.log_odds = self.coef[free] @ problem.Z[free]
        self.refactor()

    def refactor(self) -> Floats:
        """Factor the Hessian afresh, with room to grow. Returns the weighted active columns."""
        Z, weights = self.problem.Z, self.problem.weights
        support = np.flatnonzero((self.coef != 0) | (weights == 0))
        self.orthant = np.sign(self.coef) * (weights > 0)
        tail = np.exp(-np.minimum(np.abs(self.log_odds), 25))
        self.curvature = (np.abs(self.signs) * tail / (1 + tail) ** 2).astype(self.precision)
        self.rounding = _ROUNDING * math.sqrt(self.curvature.sum()) / self.problem.least_slack
        weighted: Floats = Z[support].astype(self.precision, copy=False)
        weighted *= np.sqrt(self.curvature)
        hessian = weighted @ weighted.T
        self.size = size = len(support)
        room = min(len(weights), max(size + size // 2, 2 * self.full) + 64) | 1
        self.R: Floats = np.zeros((room, room), self.precision)
        self.active = np.zeros(room, np.int64)
        self.active[:size] = support
        self.ridge = (
            2e-6 if self.precision is np.float32 else 1e-12
        )  # copies of a column make the Hessian singular
        while size:
            try:
                hessian.flat[:: size + 1] = hessian.diagonal() * (1 + self.ridge) + 1e-20
                self.R[:size, :size] = cholesky(hessian).T
                break
            except np.linalg.LinAlgError:
                self.ridge *= 10
        self.scale, self.patience = 1.0, 8 + size // 8  # the steps that a new factor costs
        return weighted

    def advance(self, lam: float, tolerance: float = 0.7 * TOLERANCE) -> None:
        """Move down the path to `lam`."""
        distance = math.log(self.lam / lam)
        for stops_left in range(math.ceil(distance / _LONGEST_STRIDE) - 1, 0, -1):
            self._stride_to(lam * (self.lam / lam) ** (stops_left / (stops_left + 1)), 0.03)
        self._stride_to(lam, tolerance)

    def _stride_to(self, lam: float, tolerance: float) -> None:
        stride = max(math.log(self.lam / lam), 0)
        here = self.coef.copy()
        if 0 < stride < 3 * self.stride:
            state = self.R, self.active, self.size, self.coef, self.previous, self.orthant
            self.size = kernels.extrapolate(*state, stride / self.stride)
        self.previous, self.stride, self.lam = here, stride, min(lam, self.lam)
        self._descend(lam, tolerance, screen=lam * math.exp(-1.2 * stride))

    def _descend(self, lam: float, tolerance: float, screen: float) -> None:
        problem, penalty = self.problem, lam * self.per_lam
        for attempt in range(200):
            if attempt == 15:
                self.precision = np.float64
            if problem.Z.dtype == np.float32 and (attempt == 15 or penalty * tolerance < self.rounding):
                problem.store(np.float64)
            if attempt:
                self.refactor()
            done, self.size, self.scale, self.patience = kernels.descend(
                *(problem.Z, self.signs, problem.weights, problem.slack),
                *(penalty, penalty * tolerance, screen * self.per_lam),
                *(self.coef, self.orthant, self.score, self.log_odds),
                *(self.curvature, self.ridge, self.R, self.active, self.size, self.scale, self.patience),
            )
            self.full = self.size if self.size == len(self.active) else 0
            if done:
                return
        raise NoSolutionError(
            f"The lasso did not converge at lam = {lam:.3g}. Use a larger penalty, or columns of like scales."
        )

    def approximate_loo(self) -> Floats:
        """Each row's log odds had it been left out, from one Newton step on the active columns."""
        weighted = self.refactor()
        if not self.size:
            return self.log_odds.copy()
        leverage = squares(invert_factor(self.R[: self.size, : self.size].T) @ weighted)
        residual = self.signs * expit(-self.signs * self.log_odds)
        return self.log_odds - residual / self.curvature * leverage / np.maximum(1 - leverage, 1e-6)

    def exact_loo(self) -> Floats:
        """Each row's log odds had it been left out, from a refit that starts at this fit and its factor."""
        self.refactor()
        predictions = np.empty(len(self.signs))
        for row in range(len(self.signs)):
            other = copy.copy(self)
            for name in ("signs", "coef", "orthant", "score", "log_odds", "R", "active"):
                setattr(other, name, getattr(self, name).copy())
            other.signs[row] = 0
            other.per_lam *= 1 - 1 / len(self.signs)
            other._descend(self.lam, TOLERANCE, screen=0.85 * self.lam)
            predictions[row] = other.log_odds[row]
        return predictions
