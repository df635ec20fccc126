"""Tables and drawings of simulated FDPs and TPPs, which several chapters share."""

import numpy as np
import pandas as pd

from logitfdr import plots

MARKERS = "osD^v<>"  # one for each of the palette's colours


def mean_scores(runs, keys):
    """The mean FDP and TPP of each group of runs, with their standard errors and the group's size."""
    groups = runs.groupby(keys, sort=False, dropna=False)
    means = groups.agg(
        fdp=("fdp", "mean"),
        fdp_error=("fdp", "sem"),
        tpp=("tpp", "mean"),
        tpp_error=("tpp", "sem"),
        data_sets=("fdp", "size"),
    )
    return means.reset_index()


def curve_points(curve, **labels):
    """A tradeoff curve as a table, with a column for each label."""
    return pd.DataFrame({**labels, "source": "theory", "tpp": curve.tpp, "fdp": curve.fdp})


def span(values, spec=","):
    """The range of some numbers, in words: "8 to 36", or just "8"."""
    least = format(min(values), spec)
    most = format(max(values), spec)
    return least if least == most else f"{least} to {most}"


def estimate(values):
    """A mean with its standard error, in words."""
    return f"{values.mean():.3f} ± {values.sem():.3f}".replace("-", "−")


def look(number):
    """The colour, dashes and marker of a figure's first, second, ... method."""
    return {"color": plots.COLOURS[number], "linestyle": plots.DASHES[number], "marker": MARKERS[number]}


def draw_points(ax, points, **style):
    """Rows of `mean_scores` on the axes of a tradeoff curve, with two standard errors."""
    style = {"linestyle": "none", "linewidth": 1, "markersize": 4} | style
    ax.errorbar(points.tpp, points.fdp, yerr=2 * points.fdp_error, xerr=2 * points.tpp_error, **style)


def draw_line(ax, places, points, score, **style):
    """The means of one score, "fdp" or "tpp", joined by a line and with two standard errors."""
    errors = 2 * points[f"{score}_error"]
    ax.errorbar(places, points[score], errors, linewidth=1.5, elinewidth=0.8, markersize=3.5, **style)


def draw_level(ax, fdr):
    ax.axhline(fdr, color="black", linewidth=0.8, linestyle="-", label="the level")


def draw_rates(points, varied, label, names, fdr):
    """The FDR and the power of each method in `names`, against the column `varied`."""
    figure, (left, right) = plots.panels(2, height=3.3)
    for number, (method, name) in enumerate(names.items()):
        own = points[points.method == method].sort_values(varied)
        draw_line(left, own[varied], own, "fdp", label=name, **look(number))
        draw_line(right, own[varied], own, "tpp", **look(number))
    draw_level(left, fdr)
    left.set(xlabel=label, ylabel="FDR", ylim=(0, None))
    right.set(xlabel=label, ylabel="power", ylim=(-0.02, 1.02))
    plots.legend_below(figure, columns=4)
    return figure


def draw_sweeps(points, sweeps, names, fdr):
    """FDR above and power below. `sweeps` maps each varied column to its label and a query for its rows.

    Methods that hold their level have nearly the same FDR, so above each has a lane of its own.
    """
    figure, axes = plots.panels(4, height=3.0, sharey="row")
    for column, (varied, (label, query)) in enumerate(sweeps.items()):
        above = axes[column]
        below = axes[column + 2]
        sweep = points.query(query).sort_values(varied)
        for number, (method, name) in enumerate(names.items()):
            own = sweep[sweep.method == method]
            lane = number + np.linspace(-0.32, 0.32, len(own))
            draw_line(above, lane, own, "fdp", **look(number))
            draw_line(below, own[varied], own, "tpp", label=name, **look(number))
        draw_level(above, fdr)
        above.set_xticks(range(len(names)), [name.replace(", ", "\n") for name in names.values()], size=9)
        above.set_xticks(np.arange(len(names) - 1) + 0.5, minor=True)
        above.grid(False, axis="x")
        above.grid(True, axis="x", which="minor")
        above.set_title(f"In each lane, {label} {span(sweep[varied], 'g')}", size=10)
        below.set(xlabel=label, xticks=sweep[varied].unique())
    axes[0].set(ylabel="FDR", ylim=(0, None))
    axes[2].set(ylabel="power", ylim=(0, 1.02))
    plots.legend_below(figure, columns=min(len(names) // 2 + 1, 4))
    return figure
