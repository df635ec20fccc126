"""Penalties as weighted lassos: a coefficient's weight is the penalty's slope at its size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import checks
from .checks import Floats

# Each penalty's default shape parameter, and the open interval that it may lie in.
SHAPES = {
    "lasso": (1.0, 0, np.inf),
    "scad": (3.7, 1, np.inf),
    "mcp": (2.0, 1, np.inf),
    "bridge": (0.5, 0, 1),
    "adaptive": (1.0, 0, np.inf),
}


@dataclass(frozen=True)
class Penalty:
    """One of the penalties of Zhou and Claeskens' section 2.1, with its shape parameter `a`."""

    name: str = "lasso"
    a: float = 1.0

    @classmethod
    def named(cls, name: str, a: float | None = None) -> "Penalty":
        """The penalty of that name, with its usual shape unless `a` is given."""
        default, low, high = SHAPES[checks.choice("penalty", name, SHAPES)]
        if a is not None and name == "lasso":
            raise ValueError("The lasso has no shape parameter a: leave it out, or name another penalty.")
        return cls(name, default if a is None else checks.number(f"a, for {name},", a, low, high))

    def weight(self, size: ArrayLike, lam: float | Floats) -> Floats:
        """The weight w of a coefficient of absolute value `size`. Two penalties are infinite at 0."""
        size = np.asarray(size, dtype=float)
        match self.name:
            case "scad":
                return np.clip((self.a * lam - size) / (self.a - 1), 0, lam)
            case "mcp":
                return np.maximum(lam - size / self.a, 0)
            case "lasso":
                return lam + np.zeros_like(size)
        factor, exponent = (self.a, self.a - 1) if self.name == "bridge" else (1, -self.a)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(lam == 0, 0, factor * lam * size**exponent)
