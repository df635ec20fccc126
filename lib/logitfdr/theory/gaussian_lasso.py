"""The Gaussian lasso, which takes the place of soft thresholding when the columns are correlated.

    û = argmin ½uᵀΣu − uᵀ(θΣβ + νΣ^½z) + λ‖u‖₁,    with z standard Gaussian.

The fitted coefficients behave like c·û. With Σ = I this is soft(θβ + νz, λ), as in (7).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ..checks import Floats
from ..linalg import cholesky, inverse
from ..model import Law, Model

# The number of draws aims at so many signals in all, which puts a TPP's standard error near 0.005.
_SIGNALS_WANTED = 6000
_MOST_ENTRIES = 200_000  # draws × p, which bounds the work on few columns
_MOST_PRODUCTS = 60_000_000  # draws × p², which bounds it on many
_LEAST_PAIRS = 16  # enough for a standard error

# A chain is cut into pieces of so many correlation lengths, within these bounds.
_LENGTHS_PER_PIECE = 50
_PIECE_BOUNDS = (200, 1000)

_RIDGE = 2e-6  # times √p: just over the negative eigenvalue that a checked matrix may have from rounding
_LEAST_WEIGHT = 0.2  # of ADMM. The lasso avoids the directions in which a singular Σ is flat
_RELAXATION = 1.7  # of ADMM: Boyd and others (2011) advise 1.5 to 1.8
_NEGLIGIBLE = 1e-12  # smaller entries would make subnormal products in single precision, which are slow


class Fit(NamedTuple):
    """The estimates û, a row for each draw, and means over the draws."""

    estimates: Floats
    with_signal: float  # ûᵀΣβ/p
    with_noise: float  # ûᵀΣ^½z/p
    with_itself: float  # ûᵀΣû/p
    selected: float  # ‖û‖₀/p
    violation: float  # the root mean square by which the KKT conditions fail


def columns_of(model: Model) -> int:
    """The p of the Gaussian lasso: the model's own, or the length of a piece of an endless chain."""
    if model.features is not None:
        return model.features
    correlation_length = 1 / (1 - abs(model.correlation_matrix(2)[0, 1]))
    shortest, longest = _PIECE_BOUNDS
    return round(np.clip(_LENGTHS_PER_PIECE * correlation_length, shortest, longest))


def draw_coefficients(model: Model, correlation: Floats, random: np.random.Generator) -> Floats:
    """Vectors β, a row for each pair of draws, scaled so that βᵀΣβ/p = κ²."""
    features = len(correlation)
    wanted = _SIGNALS_WANTED / (model.sparsity * features)
    draws = min(wanted, _MOST_ENTRIES / features, _MOST_PRODUCTS / features**2)
    pairs = max(round(draws / 2), _LEAST_PAIRS)

    coef = np.zeros((pairs, features))
    endless = model.features is None  # then the rows are pieces of one vector
    vectors = coef.reshape(1, -1) if endless else coef
    places = np.array([model.draw_places(vectors.shape[1], random) for _ in vectors])
    if places.size == 0:
        raise ValueError(f"A sparsity of {model.sparsity:g} is too small for the theory of a chain.")
    effects = random.permutation(_quantiles(model.law, places.size)).reshape(places.shape)
    np.put_along_axis(vectors, places, effects, axis=1)

    variances = np.vecdot(coef @ correlation, coef) / features
    if endless:
        variances = np.full(pairs, variances.mean())
    model.check_signals_show(variances.min())
    return coef * np.sqrt(model.kappa2 / variances)[:, None]


def _quantiles(law: Law, count: int) -> Floats:
    """So many effects, evenly spread over each component of the law, so that they add no sampling error."""
    ranks = (np.arange(count) + 0.5) / count
    starts = np.cumsum(law.weights) - law.weights
    components = np.searchsorted(starts, ranks) - 1
    within = (ranks - starts[components]) / law.weights[components]
    z = ndtri(np.clip(within, 0.25 / count, 1 - 0.25 / count))
    return law.means[components] + law.sds[components] * z


class GaussianLasso:
    """Solves the problem for all draws at once, by ADMM. Its steps are not slowed by a few large factors.

    The iteration's whole state is one array, of which û is a soft threshold.
    """

    def __init__(self, correlation: Floats, coef: Floats, random: np.random.Generator) -> None:
        features = len(correlation)
        identity = np.eye(features)
        factor = cholesky(correlation + _RIDGE * np.sqrt(features) * identity)
        noise = random.standard_normal(coef.shape) @ factor.T

        # The second half of the draws repeats the first with the noise negated, which steadies a TPP.
        self.coef = np.vstack([coef, coef])
        self.noise = _single(np.vstack([noise, -noise]))
        self.signal = _single(self.coef @ correlation)
        self.correlation = _single(correlation)

        # ADMM is fastest with a weight near Σ's typical eigenvalue: here, the root of their geometric mean.
        self.weight = max(float(np.exp(np.mean(np.log(np.diag(factor))))), _LEAST_WEIGHT)
        self.resolvent = _single(self.weight * inverse(cholesky(correlation + self.weight * identity)))

    def scores(self, theta: float, nu: float) -> Floats:
        """θΣβ + νΣ^½z."""
        return float(theta) * self.signal + float(nu) * self.noise

    def estimates(self, state: Floats, lam: float) -> Floats:
        """û."""
        threshold = float(lam) / self.weight
        return state - np.clip(state, -threshold, threshold)

    def improve(self, state: Floats, scores: Floats, lam: float, steps: int) -> Floats:
        """The state after so many steps."""
        scaled_scores = scores / self.weight
        for _ in range(steps):
            sparse = self.estimates(state, lam)
            smooth = (scaled_scores + 2 * sparse - state) @ self.resolvent
            state = state + _RELAXATION * (smooth - sparse)
        return state

    def examine(self, state: Floats, scores: Floats, lam: float) -> Fit:
        """The estimates of a state, their means that the system needs, and how far they are from optimal."""
        estimates = self.estimates(state, lam)
        fitted = estimates @ self.correlation
        subgradient = self.weight * (state - estimates)  # of λ‖u‖₁, which the scores' residual must equal
        violations = scores - fitted - subgradient
        return Fit(
            estimates=estimates,
            with_signal=_mean(estimates * self.signal),
            with_noise=_mean(estimates * self.noise),
            with_itself=_mean(estimates * fitted),
            selected=np.count_nonzero(estimates) / estimates.size,
            violation=np.sqrt(_mean(violations**2)),
        )


def _mean(values: Floats) -> float:
    return float(values.mean(axis=1).mean(dtype=float))


def _single(values: Floats) -> Floats:
    return np.where(np.abs(values) < _NEGLIGIBLE, 0, values).astype(np.float32)
