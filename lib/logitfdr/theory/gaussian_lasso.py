"""The Gaussian lasso, which takes the place of soft thresholding when the columns are correlated.

    û = argmin ½uᵀΣu − uᵀ(θΣβ + νΣ^½z) + λ‖u‖₁,    with z standard Gaussian.

The fitted coefficients behave like c·û. With Σ = I this is soft(θβ + νz, λ), as in (7).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import ndtri

from ..checks import Floats
from ..model import Law, Model

# The number of draws aims at so many signals in all, which puts a TPP's standard error near 0.004.
_SIGNALS_WANTED = 12_000
_STUDIES_WANTED = 320  # with a fixed p: factors make one draw's FDP vary by up to 0.2
_MOST_ENTRIES = 320_000  # draws × p, which bounds the work on few columns
_MOST_PRODUCTS = 320_000_000  # draws × p², which bounds it on many
_LEAST_PAIRS = 16  # enough for a standard error

# A chain is cut into pieces of so many correlation lengths, within these bounds.
_LENGTHS_PER_PIECE = 50
_PIECE_BOUNDS = (200, 1000)

_FLAT = 0.02  # the lasso avoids directions with smaller eigenvalues, so they count as this
_RELAXATION = 1.7  # of ADMM: Boyd and others (2011) advise 1.5 to 1.8
_NEGLIGIBLE = 1e-12  # smaller entries would make subnormal products in single precision, which are slow


class Draws(NamedTuple):
    """Draws of β, Σβ and Σ^½z, a row for each.

    The second half of the rows repeats the first with the noise negated, which steadies a TPP.
    """

    coef: Floats
    signal: Floats
    noise: Floats

    def scores(self, theta: float, nu: float) -> Floats:
        """θΣβ + νΣ^½z."""
        return float(theta) * self.signal + float(nu) * self.noise


class Means(NamedTuple):
    """Means over the draws of the estimates û."""

    with_signal: float  # ûᵀΣβ/p
    with_noise: float  # ûᵀΣ^½z/p
    with_itself: float  # ûᵀΣû/p
    selected: float  # ‖û‖₀/p


def columns_of(model: Model) -> int:
    """The p of the Gaussian lasso: the model's own, or the length of a piece of an endless chain."""
    if model.features is not None:
        return model.features
    correlation_length = 1 / (1 - abs(model.correlation_matrix(2)[0, 1]))
    shortest, longest = _PIECE_BOUNDS
    return round(np.clip(_LENGTHS_PER_PIECE * correlation_length, shortest, longest))


def draw_coefficients(
    model: Model, correlation: Floats, random: np.random.Generator, effort: float = 1
) -> Floats:
    """Vectors β, a row for each pair of draws, scaled so that βᵀΣβ/p = κ². `effort` scales their number."""
    features = len(correlation)
    endless = model.features is None  # then the rows are pieces of one vector
    wanted = _SIGNALS_WANTED / (model.sparsity * features)
    if not endless:
        wanted = max(wanted, _STUDIES_WANTED)
    draws = effort * min(wanted, _MOST_ENTRIES / features, _MOST_PRODUCTS / features**2)
    pairs = max(round(draws / 2), _LEAST_PAIRS)

    coef = np.zeros((pairs, features))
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
    """Solves the problem for all draws at once, by ADMM, whose steps a few large factors do not slow.

    The iteration's state is one array, û plus a subgradient of λ‖u‖₁, so that û is its soft threshold.
    """

    def __init__(self, correlation: Floats) -> None:
        eigenvalues, directions = eigh(correlation, driver="evd")
        self.eigenvalues = np.maximum(eigenvalues, 0)
        self.directions = _single(directions)
        self.correlation = _single(correlation)
        self.weight = np.nan  # ADMM's, and the matrix that goes with it
        self.resolvent: Floats = np.empty((0, 0))

    def draw(self, coef: Floats, random: np.random.Generator) -> Draws:
        """Two draws for each row of coefficients."""
        # The root is the symmetric one, which does not depend on LAPACK's choice of eigenvectors.
        z = _single(random.standard_normal(coef.shape))
        noise = (z @ self.directions * _single(np.sqrt(self.eigenvalues))) @ self.directions.T
        signal = _single(coef) @ self.correlation
        return Draws(
            coef=np.vstack([coef, coef]), signal=np.vstack([signal, signal]), noise=np.vstack([noise, -noise])
        )

    def expect(self, selected: float) -> None:
        """Choose ADMM's weight for a fit that selects about this share of the columns.

        It is fastest at the geometric mean of the least curvature among the selected columns and the
        greatest among the others. We guess those as Σ's typical eigenvalue, and as 1/`selected`.
        """
        least = np.exp(np.mean(np.log(np.maximum(self.eigenvalues, _FLAT))))
        greatest = 1 / max(selected, 1 / self.eigenvalues[-1])
        weight = 2.0 ** round(np.log2(least * greatest) / 2)  # rounded, so that it seldom changes
        if weight != self.weight:
            self.weight = weight
            scaled = self.directions * _single(weight / (self.eigenvalues + weight))
            self.resolvent = _single(scaled @ self.directions.T)

    def improve(self, state: Floats, scores: Floats, lam: float, steps: int) -> Floats:
        """The state after so many steps of ADMM, in Douglas and Rachford's form."""
        start = soft(state, lam)
        point = start + (state - start) / self.weight
        threshold = lam / self.weight

        # Only the change from `start` goes through the resolvent, so that its rounding errors die away.
        pull = (scores - start @ self.correlation) / self.weight - start
        estimates = start
        for _ in range(steps):
            smooth = start + (pull + 2 * estimates - point) @ self.resolvent
            point += _RELAXATION * (smooth - estimates)
            estimates = soft(point, threshold)
        return estimates + self.weight * (point - estimates)

    def violation(self, state: Floats, scores: Floats, lam: float) -> float:
        """The root mean square by which the KKT conditions fail."""
        estimates = soft(state, lam)
        subgradient = state - estimates
        return np.sqrt(_mean((scores - estimates @ self.correlation - subgradient) ** 2))

    def means(self, estimates: Floats, draws: Draws) -> Means:
        """What the system needs to know of the estimates."""
        return Means(
            with_signal=_mean(estimates * draws.signal),
            with_noise=_mean(estimates * draws.noise),
            with_itself=_mean(estimates * (estimates @ self.correlation)),
            selected=float(np.count_nonzero(estimates) / estimates.size),
        )


def soft(values: Floats, threshold: float) -> Floats:
    """Soft thresholding, in the precision of the values."""
    return values - np.clip(values, -float(threshold), float(threshold))


def _mean(values: Floats) -> float:
    return float(values.mean(axis=1).mean(dtype=float))


def _single(values: Floats) -> Floats:
    return np.where(np.abs(values) < _NEGLIGIBLE, 0, values).astype(np.float32)
