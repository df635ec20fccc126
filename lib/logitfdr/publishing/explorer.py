"""The values behind the explorer's sliders."""

import itertools
import json
from typing import Any

import numpy as np

from ..model import Model
from ..theory.tradeoff import curve_of, span

GRID: dict[str, list[Any]] = {
    "delta": [0.25, 0.5, 1, 1.5, 2, 3, 5, 10],
    "sparsity": [0.01, 0.05, 0.1, 0.2],
    "kappa2": [1, 2, 4, 8, 16],
    "signal": ["two-point", "gaussian"],
}
LEVELS = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5]
POINTS = 70


def script() -> str:
    """JavaScript that defines EXPLORER. A script loads from file:// too, which JSON would not."""
    models = (Model(*values) for values in itertools.product(*GRID.values()))
    values = {"grid": GRID, "levels": LEVELS, "models": [_entry(model) for model in models]}
    return f"const EXPLORER = {json.dumps(values, separators=(',', ':'))};\n"


def _entry(model: Model) -> dict[str, Any]:
    entry = {}
    for method in ("lasso", "knockoff"):
        curve_at, low, high = curve_of(model, method)
        curve = curve_at(span(low, high, POINTS if method == "lasso" else 3 * POINTS))
        level = curve.fdp if curve.fdp_hat is None else curve.fdp_hat
        falling = np.minimum.accumulate(level)  # the loosest cutoff that meets a level is the one used
        power = np.interp(np.log(LEVELS), np.log(falling[::-1] + 1e-300), curve.tpp[::-1], left=0)
        drawn = slice(None, None, len(level) // POINTS)
        columns = {"tpp": curve.tpp[drawn], "fdp": curve.fdp[drawn], "level": level[drawn], "power": power}
        entry[method] = {name: column.round(3).tolist() for name, column in columns.items()}
    return entry
