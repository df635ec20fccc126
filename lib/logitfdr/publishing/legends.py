"""Legends that cover nothing and are seen whole, whatever the parameters and the figure's width."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Bbox, ScaledTranslation

_PANEL_SHARE = 0.8  # of a figure's width, at the most: its axis and label take the rest


def arrange(figure: Figure) -> None:
    """Put a legend that covers any data under its panel, and give one that is too wide fewer columns."""
    for legend in figure.legends:
        _narrow(legend, figure.bbox.width)
    with_legends = [ax for ax in figure.axes if ax.get_legend()]
    for ax in with_legends:
        _narrow(ax.get_legend(), _PANEL_SHARE * figure.bbox.width)
    if with_legends:
        figure.draw_without_rendering()
    for ax in with_legends:
        if covers_data(ax):
            _move_below(ax)


def covers_data(ax: Axes) -> bool:
    """Whether a panel's own legend lies on a line, a point, a bar or a band, as last drawn."""
    legend: Any = ax.get_legend()
    box = Bbox.intersection(legend.get_window_extent(), ax.bbox)
    if box is None:
        return False
    points = [np.empty((0, 2))]
    strokes = []
    areas = [patch.get_transform().transform_path(patch.get_path()) for patch in ax.patches]
    for line in ax.lines:
        path: Any = line.get_transform().transform_path(line.get_path())
        points.append(path.vertices)
        if line.get_linestyle() != "None":
            strokes.append(path)
    for marks in ax.collections:
        if isinstance(marks, PathCollection):
            points.append(marks.get_offset_transform().transform(marks.get_offsets()))
        else:
            paths: list[Path] = [marks.get_transform().transform_path(path) for path in marks.get_paths()]
            areas.extend(paths)
    return (
        box.count_contains(np.concatenate(points)) > 0
        or any(path.intersects_bbox(box, filled=False) for path in strokes)
        or any(path.intersects_bbox(box, filled=True) for path in areas)
    )


def _move_below(ax: Axes) -> None:
    legend: Any = ax.get_legend()
    figure: Any = ax.figure
    labels = ax.xaxis.get_tightbbox() or ax.bbox
    drop = (ax.bbox.y0 - labels.y0) / figure.dpi
    legend.set_loc("upper center")
    legend.set_bbox_to_anchor((0.5, 0), ax.transAxes + ScaledTranslation(0, -drop, figure.dpi_scale_trans))
    _narrow(legend, ax.bbox.width)
    added = legend.get_window_extent().height / figure.dpi
    figure.set_figheight(figure.get_figheight() + added / len(_beside(ax)))


def _beside(ax: Axes) -> list[Axes]:
    """The panels in the same row, which share the height that their legends add."""
    middle = ax.bbox.intervaly.mean()
    return [other for other in ax.figure.axes if other.bbox.containsy(middle)]


def _narrow(legend: Any, width: float) -> None:
    """Deal the entries into fewer columns, until the legend fits.

    A legend cannot be laid out again, and one made from its `legend_handles` would lose its error bars.
    So the entries' own boxes are moved from column to column.
    """
    box, _frame = legend.get_children()
    _title, body = box.get_children()
    columns: Any = body.get_children()
    entries = [entry for column in columns for entry in column.get_children()]
    while len(columns) > 1 and legend.get_window_extent().width > width:
        columns.pop()
        shares = np.array_split(np.arange(len(entries)), len(columns))
        for column, share in zip(columns, shares, strict=True):
            column.get_children()[:] = [entries[place] for place in share]
