"""Fits a spike and slab to scores that are signal plus standard normal noise."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ..checks import Floats
from ..model import Law

# With weak signals the likelihood is flat towards many small ones, and in simulations its maximum overstates
# their share by about 7% in the median. Weighting it by this power of 1/s removes that.
_TILT = 1 / 3
_BINS = 40  # in one standard deviation: rounding to them adds under 1e-4 to the noise's variance


class Slab(NamedTuple):
    """The likeliest share of signals, its profile interval, and the signal's mean square over all scores."""

    sparsity: float
    interval: tuple[float, float]
    energy: float


def fit_slab(scores: Floats, shape: Law, quantile: float) -> Slab:
    """Maximum likelihood for a slab whose `shape` has mean square 1, and whose size is unknown."""
    sizes, counts = np.unique(np.round(np.abs(scores) * _BINS) / _BINS, return_counts=True)
    shares = np.geomspace(0.5 / len(scores), 1, 50)

    def log_likelihood(energy: Floats) -> Floats:
        """For each share (rows) and each of its energies (columns)."""
        share = shares[:, None, None]
        size = np.sqrt(energy[..., None] / share)
        density = (1 - share) * np.exp(-(sizes**2) / 2) + 1e-300
        for mean, sd, weight in zip(*shape, strict=True):
            spread = np.sqrt(1 + (size * sd) ** 2)
            centres = [size * mean, -size * mean] if mean else [mean]  # the scores' signs are not used
            for centre in centres:
                part = weight / len(centres) * share / spread
                density = density + part * np.exp(-(((sizes - centre) / spread) ** 2) / 2)
        return np.log(density) @ counts

    # Each round looks closer at every share's best log energy. The first spans e⁻⁹ to e mean squares.
    best_logs = np.full(len(shares), np.log(np.mean(scores**2)) - 4)
    width = 5.0
    for _ in range(4):
        logs = best_logs[:, None] + width * np.linspace(-1, 1, 11)
        values = log_likelihood(np.exp(logs))
        best_logs = logs[np.arange(len(shares)), values.argmax(axis=1)]
        width /= 5

    fine = np.geomspace(shares[0], 1, 2000)
    profile = CubicSpline(np.log(shares), values.max(axis=1))(np.log(fine))
    log_energies = CubicSpline(np.log(shares), best_logs)(np.log(fine))
    best = (profile - _TILT * np.log(fine)).argmax()
    inside = fine[profile >= min(profile.max() - quantile**2 / 2, profile[best])]
    low = float(inside[0]) if inside[0] > fine[0] else 0.0
    return Slab(
        sparsity=float(fine[best]),
        interval=(low, float(inside[-1])),
        energy=float(np.exp(log_energies[best])),
    )
