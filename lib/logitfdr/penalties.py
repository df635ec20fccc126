"""Penalties as weighted lassos: a coefficient's weight is the penalty's slope at its size."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Floats


class Shape(NamedTuple):
    """A penalty's usual shape parameter, and the open interval that it may lie in."""

    default: float
    low: float
    high: float = np.inf


SHAPES = {
    "lasso": Shape(default=1.0, low=0),
    "scad": Shape(default=3.7, low=1),  # Fan and Li's choice
    "mcp": Shape(default=2.0, low=1),
    "bridge": Shape(default=0.5, low=0, high=1),
    "adaptive": Shape(default=1.0, low=0),
}


@dataclass(frozen=True)
class Penalty:
    """One of the penalties of Zhou and Claeskens' section 2.1, with its shape parameter `a`."""

    name: str = "lasso"
    a: float = 1.0

    @classmethod
    def named(cls, name: str, a: float | None = None) -> "Penalty":
        """The penalty of that name, with its usual shape unless `a` is given."""
        shape = SHAPES[checks.choice("penalty", name, SHAPES)]
        if a is None:
            return cls(name, shape.default)
        if name == "lasso":
            raise ValueError("The lasso has no shape parameter a: leave it out, or name another penalty.")
        return cls(name, checks.number(f"a, for {name},", a, shape.low, shape.high))

    def weight(self, size: ArrayLike, lam: float | Floats) -> Floats:
        """The weight w of a coefficient of absolute value `size`. Two penalties are infinite at 0."""
        size = np.asarray(size, dtype=float)
        match self.name:
            case "scad":
                return np.clip((self.a * lam - size) / (self.a - 1), 0, lam)
            case "mcp":
                return np.maximum(lam - size / self.a, 0)
            case "bridge":
                return _power_law(self.a * lam, size, exponent=self.a - 1)
            case "adaptive":
                return _power_law(lam, size, exponent=-self.a)
            case _:
                return lam + np.zeros_like(size)


def _power_law(factor: float | Floats, size: Floats, exponent: float) -> Floats:
    """factor·size^exponent, which is 0 without a penalty even where the power is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(factor == 0, 0, factor * size**exponent)
