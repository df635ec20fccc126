"""The values behind the explorer's sliders."""

import itertools
import json
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..model import Model
from ..theory.tradeoff import curve_of, span

GRID: dict[str, list[Any]] = {
    "delta": [0.25, 0.5, 1, 1.5, 2, 3, 5, 10],
    "sparsity": [0.01, 0.05, 0.1, 0.2],
    "kappa2": [1, 2, 4, 8, 16],
    "signal": ["two-point", "gaussian"],
}
LEVELS = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
POWERS = [0.3, 0.5, 0.7, 0.8, 0.9]
DELTAS = np.geomspace(0.03, 100, 22)  # at which power is computed, to find the sample size
POINTS = 70


def script() -> str:
    """JavaScript that defines EXPLORER. A script loads from file:// too, which JSON would not."""
    models = (Model(*values) for values in itertools.product(*GRID.values()))
    designs = itertools.product(*list(GRID.values())[1:])
    values = {
        "grid": GRID,
        "levels": LEVELS,
        "powers": POWERS,
        "models": [{method: _entry(model, method) for method in ("lasso", "knockoff")} for model in models],
        "needed": [_needed(*design) for design in designs],
    }
    return f"const EXPLORER = {json.dumps(values, separators=(',', ':'))};\n"


def _entry(model: Model, method: str) -> dict[str, list[float]]:
    """A curve, and the power at each level."""
    curve_at, low, high = curve_of(model, method)
    curve = curve_at(span(low, high, POINTS if method == "lasso" else 3 * POINTS))
    level = curve.fdp if curve.fdp_hat is None else curve.fdp_hat
    falling = np.minimum.accumulate(level)  # the loosest cutoff that meets a level is the one used
    power = np.interp(np.log(LEVELS), np.log(falling[::-1] + 1e-300), curve.tpp[::-1], left=0)
    drawn = slice(None, None, len(level) // POINTS)
    columns = {"tpp": curve.tpp[drawn], "fdp": curve.fdp[drawn], "level": level[drawn], "power": power}
    return {name: column.round(3).tolist() for name, column in columns.items()}


def _needed(sparsity: float, kappa2: float, signal: str) -> list[list[float | None]]:
    """For each level and power, the δ at which knockoffs reach it, or None if that is outside DELTAS."""
    found = [_entry(Model(delta, sparsity, kappa2, signal), "knockoff")["power"] for delta in DELTAS]
    fine = np.geomspace(DELTAS[0], DELTAS[-1], 2000)
    powers = PchipInterpolator(np.log(DELTAS), found)(np.log(fine)).T
    first = (powers[:, None] >= np.array(POWERS)[:, None]).argmax(axis=2)
    return [[round(float(fine[at]), 4) if at else None for at in row] for row in first]
