"""Mirror statistics: large when two independent estimates agree, and symmetric about 0 for a null."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ... import checks
from ...checks import Floats

Pairing = Callable[[Floats, Floats], Floats]
MIRRORS: dict[str, Pairing] = {
    "product": np.multiply,
    "sum": np.add,
    "min": lambda a, b: 2 * np.minimum(a, b),
}


def mirror_statistic(first: ArrayLike, second: ArrayLike, mirror: str = "product") -> Floats:
    """M = sign(T¹T²)·f(|T¹|, |T²|), Li, Yao and Zhang's (1.5). f is the product, the sum or twice the min.

    Examples
    --------
    >>> mirror_statistic([3, -2, 1], [2, -1, -1], "sum")
    array([ 5.,  3., -2.])
    """
    first = np.asarray(first, dtype=float)
    second = np.asarray(second, dtype=float)
    combine = MIRRORS[checks.choice("mirror", mirror, MIRRORS)]
    return np.sign(first) * np.sign(second) * combine(np.abs(first), np.abs(second))  # (1.5)


def as_knockoff_pair(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    """Z = |T¹ + T²|/2, which holds the signal, and Z' = |T¹ − T²|/2, which acts as its knockoff.

    Examples
    --------
    >>> as_knockoff_pair([3.0], [2.0])
    (array([2.5]), array([0.5]))
    """
    return np.abs(np.add(first, second)) / 2, np.abs(np.subtract(first, second)) / 2


def knockoff_form(own: ArrayLike, other: ArrayLike, mirror: str = "product") -> Floats:
    """W = sign(Z − Z')·f(Z + Z', |Z − Z'|). By (2.1) it is the mirror statistic of the pair's estimates.

    Examples
    --------
    >>> own, other = as_knockoff_pair([3, -2, 1], [2, -1, -1])
    >>> knockoff_form(own, other, "sum")
    array([ 5.,  3., -2.])
    """
    return mirror_statistic(np.add(own, other), np.subtract(own, other), mirror)  # (2.1)
