"""The diagonal s that sets how far Gaussian knockoffs are from their originals.

For a correlation matrix Σ, a column and its knockoff have correlation 1 − sⱼ. Any s ≥ 0 with
2Σ − diag(s) positive semidefinite gives valid knockoffs. The constructions differ in their power.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh

from .checks import Floats, NoSolutionError
from .linalg import cholesky, inverse, invert_factor, solve, squares

_TOO_SINGULAR = "The correlation matrix is too close to singular to construct knockoffs from."
Derivatives = Callable[[], tuple[Floats, Floats]]


class Point(NamedTuple):
    """An objective's value, and a function for its gradient and Hessian, which are not always needed."""

    value: float
    derivatives: Derivatives


Objective = Callable[[Floats, Floats], Point]  # of s, and of the Cholesky factor of 2Σ − diag(s)


def equicorrelated(correlation: Floats) -> Floats:
    """The largest s that is the same for all columns, a hair inside the boundary.

    Examples
    --------
    >>> equicorrelated(np.array([[1, 0.8], [0.8, 1]])).round(3)
    array([0.4, 0.4])
    """
    boundary = 2 * _least_eigenvalue(correlation)
    return np.full(len(correlation), min(1, boundary * (1 - 1e-5)))


def mvr(correlation: Floats) -> Floats:
    """Spector and Janson's s, which makes each column hardest to reconstruct from all the others.

    It minimises the trace of the joint precision matrix, Σ 1/sⱼ + tr (2Σ − diag(s))⁻¹.

    Examples
    --------
    >>> mvr(np.eye(2)).round(3)
    array([1., 1.])
    """

    def objective(s: Floats, factor: Floats) -> Point:
        root = invert_factor(factor)

        def derivatives() -> tuple[Floats, Floats]:
            precision = root.T @ root
            squared = precision.T @ precision
            gradient = np.diag(squared) - s**-2
            hessian = 2 * precision * squared + np.diag(2 * s**-3)
            return gradient, hessian

        return Point(np.sum(1 / s) + squares(root).sum(), derivatives)

    start = _inside(correlation)
    return _minimise(objective, correlation, start, np.inf, tolerance=1e-6 * np.sum(1 / start))


def sdp(correlation: Floats) -> Floats:
    """The s ≤ 1 with the largest sum, to about four digits, by an interior-point method.

    Examples
    --------
    >>> sdp(np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])).round(2)
    array([0.4, 0.4, 1. ])
    """

    def objective(s: Floats, factor: Floats) -> Point:
        def derivatives() -> tuple[Floats, Floats]:
            precision = inverse(factor)
            gradient = np.diag(precision) - 1 / s + 1 / (1 - s) - weight
            hessian = precision**2 + np.diag(s**-2 + (1 - s) ** -2)
            return gradient, hessian

        barrier = -np.log(s * (1 - s) * np.diag(factor) ** 2).sum()
        return Point(barrier - weight * s.sum(), derivatives)

    s = np.minimum(_inside(correlation), 0.5)
    weight = 4 / s.mean()  # of the sum against the barrier. Its start and its growth affect the speed alone
    while True:
        s = _minimise(objective, correlation, s, 1, tolerance=1)
        if weight * s.mean() > 2e4:  # the sum is then within 3p/weight of the best
            return s
        weight *= 6


CONSTRUCTIONS = {"mvr": mvr, "sdp": sdp, "equicorrelated": equicorrelated}


def _least_eigenvalue(symmetric: Floats) -> float:
    return float(eigvalsh(symmetric, subset_by_index=(0, 0), check_finite=False)[0])


def _inside(correlation: Floats) -> Floats:
    """A feasible s in proportion to each column's variance given the others."""
    precision = inverse(cholesky(correlation))
    variances = 1 / np.diag(precision)
    partial = precision * np.sqrt(np.outer(variances, variances))
    vector = np.cos(np.arange(len(variances)))  # any fixed start will do
    for _ in range(60):  # the power method, since the factor below leaves room for an error of a sixth
        vector = partial @ vector / np.linalg.norm(vector)
    room = 1 / np.linalg.norm(vector)  # the boundary is at 2·room·variances
    return variances * room * (1.65 - 0.65 * room)


def _minimise(objective: Objective, correlation: Floats, s: Floats, top: float, tolerance: float) -> Floats:
    """Newton's method over 0 < s < top and 2Σ − diag(s) positive definite, from a point inside."""

    def at(s: Floats) -> Point | None:
        try:
            return objective(s, cholesky(2 * correlation - np.diag(s)))
        except np.linalg.LinAlgError:
            return None

    here = at(s)
    if here is None:  # the power method fell short
        s = s / 4
        here = at(s)
    for _ in range(200):
        if here is None:
            break
        gradient, hessian = here.derivatives()
        step = -solve(cholesky(hessian), gradient)
        decrement = -gradient @ step
        if decrement < tolerance:
            return s

        # Go at most nine tenths of the way to a bound, and halve that until Armijo's condition holds.
        share_of_room = max(np.max(-step / s), np.max(step / (top - s)))
        length = 1 / max(1, share_of_room / 0.9)
        there = at(s + length * step)
        while there is None or there.value > here.value - 0.1 * length * decrement:
            length /= 2
            if length < 1e-10:
                raise NoSolutionError(_TOO_SINGULAR)
            there = at(s + length * step)
        s = s + length * step
        here = there
    raise NoSolutionError(_TOO_SINGULAR)
