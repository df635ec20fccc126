"""What every result shares: a readable repr, a table, and axes to draw on."""

from __future__ import annotations

from dataclasses import dataclass, fields
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The base of all results. A field declared with `repr=False` stays out of the repr and the table."""

    def _shown(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.repr}

    def __repr__(self) -> str:
        parts = ", ".join(f"{name}={_brief(value)}" for name, value in self._shown().items())
        return f"{type(self).__name__}({parts})"

    def to_frame(self) -> pd.DataFrame:
        """The result's numbers as a table, with a row for each point."""
        import pandas as pd

        shown = self._shown().items()
        columns = {name: value for name, value in shown if isinstance(value, Real | str | np.ndarray)}
        rows = max(getattr(value, "size", 1) for value in columns.values())
        return pd.DataFrame(columns, index=range(rows))


def axes(ax: Axes | None) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    try:
        import matplotlib.pyplot as plt
    except ImportError as error:
        raise ImportError("Plots need matplotlib: install it, or logitfdr's `book` extra.") from error
    return plt.subplots()[1]


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=4, threshold=6, edgeitems=2, separator=", ")
    if isinstance(value, tuple) and all(isinstance(part, float) for part in value):
        return f"({', '.join(map(_brief, value))})"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)
