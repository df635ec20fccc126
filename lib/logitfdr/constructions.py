"""The diagonal s that sets how far Gaussian knockoffs are from their originals.

For a correlation matrix Σ, a column and its knockoff have correlation 1 − sⱼ. Any s ≥ 0 with
2Σ − diag(s) positive semidefinite gives valid knockoffs. The constructions differ in their power.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve, eigvalsh

from .checks import Floats, NoSolutionError
from .linalg import cholesky, inverse, invert_factor, squares

# From s and the factor of 2Σ − diag(s), an objective gives its value and a function for its derivatives.
Objective = Callable[[Floats, Floats], tuple[float, Callable[[], tuple[Floats, Floats]]]]


def equicorrelated(correlation: Floats) -> Floats:
    """The largest s that is the same for all columns, a hair inside the boundary.

    Examples
    --------
    >>> equicorrelated(np.array([[1, 0.8], [0.8, 1]])).round(3)
    array([0.4, 0.4])
    """
    return np.full(len(correlation), min(1, 2 * _least_eigenvalue(correlation) * (1 - 1e-5)))


def mvr(correlation: Floats) -> Floats:
    """Spector and Janson's s, which makes each column hardest to reconstruct from all the others.

    It minimises the trace of the joint precision matrix, Σ 1/sⱼ + tr (2Σ − diag(s))⁻¹.

    Examples
    --------
    >>> mvr(np.eye(2)).round(3)
    array([1., 1.])
    """

    def objective(s: Floats, factor: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        root = invert_factor(factor)

        def slopes() -> tuple[Floats, Floats]:
            first = root.T @ root
            second = first.T @ first
            return np.diag(second) - s**-2, 2 * first * second + np.diag(2 * s**-3)

        return np.sum(1 / s) + squares(root).sum(), slopes

    start = _inside(correlation)
    return _minimise(objective, correlation, start, np.inf, tolerance=1e-6 * np.sum(1 / start))


def sdp(correlation: Floats) -> Floats:
    """The s ≤ 1 with the largest sum, to about four digits, by an interior-point method.

    Examples
    --------
    >>> sdp(np.array([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]])).round(2)
    array([0.4, 0.4, 1. ])
    """

    def objective(s: Floats, factor: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]]:
        def slopes() -> tuple[Floats, Floats]:
            first = inverse(factor)
            gradient = np.diag(first) - 1 / s + 1 / (1 - s) - pull
            return gradient, first**2 + np.diag(s**-2 + (1 - s) ** -2)

        return -pull * s.sum() - np.log(s * (1 - s) * np.diag(factor) ** 2).sum(), slopes

    s = np.minimum(_inside(correlation), 0.5)
    pull = 4 / s.mean()
    while True:
        s = _minimise(objective, correlation, s, 1, tolerance=1)
        if pull * s.mean() > 2e4:  # the sum is then within 3p/pull of the best, and mostly p/pull
            return s
        pull *= 6


CONSTRUCTIONS = {"mvr": mvr, "sdp": sdp, "equicorrelated": equicorrelated}


def _least_eigenvalue(symmetric: Floats) -> float:
    return float(eigvalsh(symmetric, subset_by_index=(0, 0), check_finite=False)[0])


def _inside(correlation: Floats) -> Floats:
    """A feasible s in proportion to each column's variance given the others."""
    precision = inverse(cholesky(correlation))
    variances = 1 / np.diag(precision)
    partial, vector = precision * np.sqrt(np.outer(variances, variances)), np.cos(np.arange(len(variances)))
    for _ in range(60):  # the power method, since the factor below leaves room for an error of a sixth
        vector = partial @ vector / np.linalg.norm(vector)
    room = 1 / np.linalg.norm(vector)
    return variances * room * (1.65 - 0.65 * room)


def _minimise(objective: Objective, correlation: Floats, s: Floats, top: float, tolerance: float) -> Floats:
    """Newton's method over 0 < s < top and 2Σ − diag(s) positive definite, from a point inside."""

    def at(s: Floats) -> tuple[float, Callable[[], tuple[Floats, Floats]]] | None:
        try:
            return objective(s, cholesky(2 * correlation - np.diag(s)))
        except np.linalg.LinAlgError:
            return None

    here = at(s) or at(s := s / 4)
    for _ in range(200):
        if here is None:
            break
        gradient, hessian = here[1]()
        step = -cho_solve((cholesky(hessian), True), gradient, check_finite=False)
        if (gain := -gradient @ step) < tolerance:
            return s
        length = 1 / max(1, np.max(-step / s) / 0.9, np.max(step / (top - s)) / 0.9)
        while (there := at(s + length * step)) is None or there[0] > here[0] - 0.1 * length * gain:
            length /= 2
            if length < 1e-10:
                there = None
                break
        s, here = s + length * step, there
    raise NoSolutionError("The correlation matrix is too close to singular to construct knockoffs from.")
