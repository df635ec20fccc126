"""A study's description (sizes, signal, prevalence), and data drawn from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from . import checks
from .checks import Floats
from .seeds import Seed, generator


@dataclass(frozen=True)
class Signal:
    """The shape of the non-zero coefficients: a mixture of Gaussians and point masses.

    A `Model` rescales it to its own `kappa2`, so only the proportions matter.

    Parameters
    ----------
    means, sds : sequence of float
        One entry for each component. A standard deviation of 0 makes a point mass.
    weights : sequence of float, optional
        The components' shares, equal by default.

    Examples
    --------
    Nine small effects to each large one:

    >>> Signal(means=[1, 4], sds=[0, 0], weights=[9, 1]).weights
    (0.9, 0.1)
    """

    means: tuple[float, ...]
    sds: tuple[float, ...]
    weights: tuple[float, ...]

    def __init__(self, means: ArrayLike, sds: ArrayLike = 0, weights: ArrayLike = 1) -> None:
        try:
            mean, sd, weight = table = np.array(np.broadcast_arrays(np.ravel(means), sds, weights), float)
        except (TypeError, ValueError) as error:
            raise ValueError("A signal's means, sds and weights must be numbers, equally many.") from error
        if table.ndim != 2 or mean.size == 0 or not np.isfinite(table).all():
            raise ValueError("A signal needs at least one component, and finite numbers.")
        if (sd < 0).any() or (weight <= 0).any():
            raise ValueError("A signal's sds cannot be negative, and its weights must be positive.")
        if ((mean == 0) & (sd == 0)).any():
            raise ValueError("A signal describes the non-zero coefficients: leave the zeros to `sparsity`.")
        for name, values in {"means": mean, "sds": sd, "weights": weight / weight.sum()}.items():
            object.__setattr__(self, name, tuple(values.tolist()))

    def __repr__(self) -> str:
        if len(self.means) > 6:
            return f"Signal({len(self.means)} components)"
        return f"Signal(means={self.means}, sds={self.sds}, weights={self.weights})"


SIGNALS = {"gaussian": Signal([0], [1]), "two-point": Signal([-1, 1])}


class Law(NamedTuple):
    """A mixture of Gaussians as arrays, with an entry for each component."""

    means: Floats
    sds: Floats
    weights: Floats


class Sample(NamedTuple):
    """Data drawn from a model, with the coefficients that made it."""

    X: Floats
    y: Floats
    coef: Floats


@dataclass(frozen=True)
class Model:
    """A sparse logistic regression with many predictors, under assumptions (A1) and (A2).

    Rows of X are N(0, I/p), and P(y = 1 | x) = 1 / (1 + exp(−b₀ − xᵀβ)).

    Parameters
    ----------
    delta : float
        Samples per predictor, n/p.
    sparsity : float
        The share of coefficients that are not zero, s.
    kappa2 : float
        The variance of the true log odds xᵀβ, κ².
    signal : {"gaussian", "two-point"}, Signal or sequence of float
        The shape of the non-zero coefficients. "two-point" means equal effects of either sign. A
        sequence is a sample of effects, each equally likely. Any shape is rescaled to `kappa2`.
    prevalence : float, optional
        The share of cases in the sample. With None there is no intercept, in the truth or in the fit.
    population_prevalence : float, optional
        For a case-control study, the share of cases in the population that the model above describes.
        Cases and controls are drawn from it apart, in the proportions of `prevalence`.

    Examples
    --------
    >>> X, y, coef = Model(delta=2, sparsity=0.1, kappa2=4).draw(features=100, rng=0)
    >>> X.shape, int((coef != 0).sum())
    ((200, 100), 10)
    """

    delta: float
    sparsity: float
    kappa2: float
    signal: str | Signal = "gaussian"
    prevalence: float | None = None
    population_prevalence: float | None = None

    def __post_init__(self) -> None:
        checks.number("delta", self.delta)
        checks.number("sparsity", self.sparsity, 0, 1, "(]")
        checks.number("kappa2", self.kappa2, 0, 1e4, "(]")
        if self.population_prevalence is not None:
            checks.number("population_prevalence", self.population_prevalence, 1e-4, 1 - 1e-4, "[]")
        if self.prevalence is not None or self.population_prevalence is not None:
            checks.number("prevalence", self.prevalence, 1e-4, 1 - 1e-4, "[]")
        if isinstance(self.signal, str):
            checks.choice("signal", self.signal, SIGNALS)
        elif not isinstance(self.signal, Signal):
            object.__setattr__(self, "signal", Signal(self.signal))

    @cached_property
    def law(self) -> Law:
        """The law of a non-zero coefficient B', scaled so that s·E[B'²] = κ²."""
        shape = SIGNALS[self.signal] if isinstance(self.signal, str) else self.signal
        means, sds, weights = np.array([shape.means, shape.sds, shape.weights])
        scale = np.sqrt(self.kappa2 / self.sparsity / (weights @ (means**2 + sds**2)))
        return Law(scale * means, scale * sds, weights)

    @cached_property
    def intercept(self) -> float:
        """The true intercept b₀, which gives the population its share of cases."""
        prevalence = self.population_prevalence or self.prevalence
        if prevalence is None:
            return 0.0
        log_odds, mass = self.log_odds_rule()
        intercept = 0.0
        for _ in range(100):  # Newton's method on the logit scale, where the equation is almost linear
            risk = expit(intercept + log_odds)
            share = mass @ risk
            step = (logit(share) - logit(prevalence)) * share * (1 - share) / (mass @ (risk - risk**2))
            intercept -= step
            if abs(step) < 1e-10:
                return float(intercept)
        raise checks.NoSolutionError(f"No intercept was found for a prevalence of {prevalence}.")

    @property
    def class_weights(self) -> tuple[float, float]:
        """How many times commoner controls, and cases, are in the sample than in the population."""
        if self.prevalence is None or self.population_prevalence is None:
            return 1, 1
        return (1 - self.prevalence) / (
            1 - self.population_prevalence
        ), self.prevalence / self.population_prevalence

    def log_odds_rule(self) -> tuple[Floats, Floats]:
        """Nodes and weights that integrate a logistic function of κZ to about twelve digits."""
        kappa = np.sqrt(self.kappa2)
        z = np.linspace(-9, 9, 2 * int(16 * max(kappa, 1)) + 1)
        mass = np.exp(-(z**2) / 2)
        return kappa * z, mass / mass.sum()

    def draw_coef(self, features: int, rng: Seed = None) -> Floats:
        """Coefficients with round(s·p) non-zero entries, in random places, drawn from the signal's law."""
        random = generator(rng, "coefficients")
        signals = round(self.sparsity * checks.count("features", features))
        component = random.choice(len(self.law.weights), signals, p=self.law.weights)
        coef = np.zeros(features)
        coef[random.choice(features, signals, replace=False)] = random.normal(
            self.law.means[component], self.law.sds[component]
        )
        return coef

    def draw(self, features: int, *, rng: Seed = None, root: Floats | None = None) -> Sample:
        """A data set with `features` columns and round(δ·p) rows. Labels are 0 and 1.

        With `root`, a matrix L, the columns have covariance LLᵀ/p instead of I/p.
        """
        random = generator(rng, "sample")
        rows = round(self.delta * checks.count("features", features))
        checks.count("The number of entries in X (delta · features²)", rows * features, most=1e9)
        coef = self.draw_coef(features, random)
        effect = coef if root is None else root.T @ coef  # on the independent columns that are mixed below
        X = random.standard_normal((features, rows)).T  # columns are contiguous, as the fits want them
        X /= np.sqrt(features)
        if self.prevalence is None or self.population_prevalence is None:
            y = random.logistic(size=rows) < self.intercept + X @ effect
        else:
            y = random.permutation(rows) < round(self.prevalence * rows)
            self._sample_by_outcome(X, y, effect, random)
        return Sample(X if root is None else (root @ X.T).T, y.astype(float), coef)

    def _sample_by_outcome(
        self, X: Floats, y: checks.Mask, coef: Floats, random: np.random.Generator
    ) -> None:
        """Redraw each row's log odds given its label. The other directions do not depend on the label."""
        if not coef.any():
            return
        z = np.linspace(-9, 9, 20_001)
        log_odds = z * np.linalg.norm(coef) / np.sqrt(len(coef))
        for label, sign in ((False, -1), (True, 1)):
            mass = np.exp(-(z**2) / 2) * expit(sign * (self.intercept + log_odds))
            drawn = random.choice(log_odds, (y == label).sum(), p=mass / mass.sum())
            X[y == label] += np.outer(drawn - X[y == label] @ coef, coef / (coef @ coef))
