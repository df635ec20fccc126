"""A study with one quantity left open, and the search for the value that reaches a power."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from ..checks import NoSolutionError
from ..effect_sizes import STRONGEST, WEAKEST
from ..model import Model, Signal

LEAST_ROWS, LEAST_CASES = 30, 5
RARE = 0.01  # stands for a rare outcome, when a case-control study's population is not described
_LEVELS = 0.001, 0.9
_MOST_ROWS_PER_SIGNAL = 1e6


@dataclass(frozen=True)
class Outline:
    """What determines a study's power, but for its method and the correlation of its columns."""

    features: int
    signals: int
    n: float
    kappa2: float
    fdr: float
    signal: str | Signal
    prevalence: float
    population_prevalence: float | None = None

    @property
    def model(self) -> Model:
        shares = self.n / self.features, self.signals / self.features
        return Model(*shares, self.kappa2, self.signal, self.prevalence, self.population_prevalence)

    def at(self, name: str, value: float) -> Outline:
        """The same outline with another `n`, `kappa2` or `fdr`."""
        return replace(self, **{name: value})  # type: ignore[arg-type]

    def limits(self, name: str) -> tuple[float, float]:
        """The range in which a quantity is sought."""
        rows = (
            max(LEAST_ROWS, LEAST_CASES / min(self.prevalence, 1 - self.prevalence)),
            _MOST_ROWS_PER_SIGNAL * self.signals,
        )
        return {"n": rows, "kappa2": (WEAKEST, STRONGEST), "fdr": _LEVELS}[name]


class OutOfReach(NoSolutionError):
    """No value of the open quantity gives the power. `best` is the outline at which the search ended."""

    def __init__(self, best: Outline, power: float, simulated: bool = False) -> None:
        super().__init__(f"The power cannot be raised above {power:.2f}.")
        self.best, self.power, self.simulated = best, power, simulated


def reach(outline: Outline, name: str, goal: float, power_of: Callable[[Outline], float]) -> Outline:
    """The outline with the least value of `name` whose power meets the goal, searched from its own value."""
    low, high = np.log(outline.limits(name))
    seen: dict[float, float] = {}

    def shortfall(log_value: float) -> float:
        if log_value not in seen:
            seen[log_value] = goal - power_of(outline.at(name, float(np.exp(log_value))))
        return seen[log_value]

    here = float(np.clip(np.log(getattr(outline, name)), low, high))
    stride = 0.5 if shortfall(here) > 0 else -0.5
    while (shortfall(there := float(np.clip(here + stride, low, high))) > 0) == (stride > 0):
        if there == high:
            raise OutOfReach(outline.at(name, float(np.exp(high))), goal - shortfall(there))
        if there == low:
            return outline.at(name, float(np.exp(low)))
        here, stride = there, 1.5 * stride
    brentq(shortfall, here, there, xtol=1e-3)
    return outline.at(name, float(np.exp(min(value for value, short in seen.items() if short <= 0))))
