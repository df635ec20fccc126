"""Plans beyond the theory: `select` is run on simulated studies, starting from the theory's answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import toeplitz
from tqdm import tqdm

from .. import checks
from ..checks import Floats, NoSolutionError
from ..preparing import inputs
from ..selection.knockoffs.gaussian import estimate_covariance
from ..selection.select import select
from .goal import Outline, OutOfReach, reach

MOST_FEATURES, MOST_ENTRIES = 5000, 2e7
_ERROR = 0.012  # the Monte Carlo error at which a power is known well enough
_BATCH, _MOST_BATCHES = 30, 40


class Simulated(NamedTuple):
    """A study, its power with the Monte Carlo error, and the worth of a row against one in the theory."""

    outline: Outline
    power: float
    error: float
    efficiency: float


def correlation_root(features: int, correlation: float | None, pilot: ArrayLike | None) -> Floats | None:
    """A square root of the columns' correlation matrix: ρ^|i−j|, or a shrunk estimate from pilot rows."""
    checks.count("features, in a plan that is simulated,", features, most=MOST_FEATURES)
    if pilot is None:
        return np.linalg.cholesky(toeplitz(correlation ** np.arange(features))) if correlation else None
    columns, _, scales = inputs.standardise(inputs.matrix("pilot", pilot))
    if columns.shape[1] != features:
        raise ValueError(f"The pilot has {columns.shape[1]:,} columns, but features is {features:,}.")
    checks.count("The pilot's number of rows", len(columns), least=10)
    if np.isinf(scales).any():
        raise ValueError(f"Column {np.isinf(scales).argmax() + 1} of the pilot is constant: leave it out.")
    covariance = estimate_covariance(columns)
    return np.linalg.cholesky(covariance) / np.sqrt(np.diag(covariance))[:, None]


def simulate(outline: Outline, method: str, root: Floats | None, rng: np.random.Generator) -> float:
    """The share of the signals that `select` finds in one simulated study; NaN if it has no result."""
    X, y, coef = outline.model.draw(outline.features, rng=rng, root=root)
    if min(y.sum(), len(y) - y.sum()) < 5:
        return 0.0
    try:
        return float(select(X, y, outline.fdr, method, rng=rng).selected[coef != 0].mean())
    except NoSolutionError:  # such as an MLE that does not exist: that study finds nothing
        return np.nan


def calibrate(
    outline: Outline,
    goal: tuple[str, float] | None,
    theory: Callable[[Outline], float],
    trial: Callable[[Outline], float],
) -> Simulated:
    """Find the outline whose simulated power meets the goal, or with no goal the power of this one.

    Each batch of trials shows how many of the theory's rows one real row is worth. The theory then
    supplies the next outline to try. Batches that land near the goal are pooled.
    """
    efficiency = 1.0
    pooled: list[float] = []
    worths: list[float] = []
    last = None  # how far the search got

    def adjusted(each: Outline) -> float:
        return theory(each.at("n", each.n * efficiency))

    with tqdm(desc="Simulating", unit=" studies", delay=2, leave=False) as progress:
        for _ in range(_MOST_BATCHES):
            if goal:
                outline = reach(outline, *goal, adjusted)
            if outline.n * outline.features > MOST_ENTRIES:
                if last is not None:
                    raise last
                raise NoSolutionError(
                    f"This study has about {outline.n:,.0f} rows, but with {outline.features:,} features a "
                    f"plan is simulated only up to {MOST_ENTRIES / outline.features:,.0f}."
                )
            found = []
            for _ in range(_BATCH):
                found.append(trial(outline))
                progress.update()
            if not goal and np.isnan(found).all():
                raise NoSolutionError(
                    f"The method has no result with {outline.n:,.0f} rows: they are too few for its fits to "
                    f"exist."
                )
            found = np.nan_to_num(found).tolist()
            last = OutOfReach(outline, float(np.mean(found)), simulated=True)
            if goal:
                worth = _worth(outline, float(np.mean(found)), efficiency, theory)
                if not pooled and abs(np.mean(found) - goal[1]) > 0.05 + _error(found):
                    efficiency = worth
                    continue
                worths.append(worth)
                efficiency = float(np.exp(np.log(worths).mean()))
            pooled += found
            if len(pooled) > _BATCH and _error(pooled) <= _ERROR:
                break
    if not goal:
        power = float(np.mean(pooled))
        return Simulated(outline, power, _error(pooled), _worth(outline, power, 1, theory, reach_by=100))
    if not pooled or abs(np.mean(pooled) - goal[1]) > 0.05:
        raise OutOfReach(outline, float(np.mean(pooled or found)), simulated=True)
    outline = reach(outline, *goal, adjusted)
    return Simulated(outline, goal[1], _error(pooled), efficiency)


def _worth(
    outline: Outline, power: float, guess: float, theory: Callable[[Outline], float], reach_by: float = 2.5
) -> float:
    """The rows that the theory needs for this power, over the outline's own; within a factor of the guess."""
    try:
        rows = reach(replace(outline, n=outline.n * guess), "n", power, theory).n
    except OutOfReach:
        rows = np.inf
    return float(np.clip(rows / outline.n, guess / reach_by, guess * reach_by))


def _error(shares: list[float]) -> float:
    return float(np.std(shares, ddof=1) / np.sqrt(len(shares)))
