"""Fits a spike and slab to scores that are signal plus standard normal noise."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ..checks import Floats
from ..model import Law

# With weak signals the likelihood is flat towards many small ones, and in simulations its maximum overstates
# their share by about 7% in the median. Weighting it by this power of 1/s removes that.
_TILT = 1 / 3


class Slab(NamedTuple):
    """The likeliest share of signals, its profile interval, and the signal's mean square over all scores."""

    sparsity: float
    interval: tuple[float, float]
    energy: float


def fit_slab(scores: Floats, shape: Law, quantile: float) -> Slab:
    """Maximum likelihood for a slab whose `shape` has mean square 1, and whose size is unknown."""
    sizes, counts = np.unique(np.round(np.abs(scores) * 40) / 40, return_counts=True)
    shares = np.geomspace(0.5 / len(scores), 1, 50)

    def log_likelihood(energy: Floats) -> Floats:
        """For each share (rows) and each of its energies (columns)."""
        share = shares[:, None, None]
        size = np.sqrt(energy[..., None] / share)
        density = (1 - share) * np.exp(-(sizes**2) / 2) + 1e-300
        for mean, sd, weight in zip(*shape, strict=True):
            spread = np.sqrt(1 + (size * sd) ** 2)
            for centre in (size * mean, -size * mean) if mean else (mean,):
                part = weight / (2 if mean else 1) * share / spread
                density = density + part * np.exp(-(((sizes - centre) / spread) ** 2) / 2)
        return np.log(density) @ counts

    centre, width = np.full(len(shares), np.log(np.mean(scores**2)) - 4), 5.0
    for _ in range(4):  # each round looks closer at every share's best energy
        logs = centre[:, None] + width * np.linspace(-1, 1, 11)
        values = log_likelihood(np.exp(logs))
        centre, width = logs[np.arange(len(shares)), values.argmax(axis=1)], width / 5

    fine = np.geomspace(shares[0], 1, 2000)
    profile, energies = CubicSpline(np.log(shares), np.array([values.max(axis=1), centre]).T)(np.log(fine)).T
    best = (profile - _TILT * np.log(fine)).argmax()
    inside = fine[profile >= min(profile.max() - quantile**2 / 2, profile[best])]
    interval = float(inside[0]) if inside[0] > fine[0] else 0.0, float(inside[-1])
    return Slab(float(fine[best]), interval, float(np.exp(energies[best])))
