# %% [markdown]
# # The scoreboard
#
# **Which method should I use on real columns?** The default. On twelve matrices at level 0.1 its mean FDR
# is {glue:text}`fdr` and its mean power {glue:text}`power`, where the best other method has
# {glue:text}`rival`. This chapter shows every method's results, and where each fails, the default included.

# %% tags=["parameters"]
# For the live trial at the end:
matrix = "genotypes"  # a row of the first table
truth = "usual"  # or none, weak, rare, three, Gaussian, dense, clustered, fixed
methods = "auto,debiased,knockoff"
fdr = 0.1
replications = 5

# %% tags=["checks"]
import numpy as np
import pandas as pd
import seaborn as sns
from logitfdr.analysis.shared import matrices as recipes
from logitfdr.analysis.shared.scores import score
from matplotlib.patches import Rectangle

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.methods import METHODS
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.choice("matrix", matrix, recipes.MATRICES)
checks.choice("truth", truth, recipes.TRUTHS)
entrants = [checks.choice("methods", name.strip(), ["auto", *METHODS]) for name in methods.split(",")]
checks.count("replications", replications, 2)
plots.use_style()

# %% [markdown]
# ## The trial
#
# On real data nobody knows which discoveries are false. So we keep a matrix's columns and *plant* the
# outcome: a few columns at random get equal effects of random sign, and labels are drawn from that logistic
# model. The log odds have mean −1 and standard deviation 3.

# %%
about = {
    "chain": "Gaussian; neighbours have correlation 0.5",
    "wide chain": "The same, with 0.3",
    "very wide": "The same, with 0.5",
    "blocks": "Blocks of ten with correlation 0.9",
    "factors": "Five common factors carry two thirds of the variance",
    "skewed": "Log-normal",
    "counts": "Overdispersed, mostly zero, with a shared depth",
    "binary": "Correlated, with frequencies from 1% to 50%",
    "genotypes": "Allele counts in strong linkage",
    "pixels": "Real: Alpaydin's handwritten digits, from scikit-learn",
    "Wisconsin": "Real: the table of {doc}`wisconsin`",
    "products": "Real: the same, with all products",
}
shapes = [
    (name, "{:,} × {:,}".format(*recipes.matrix(name).shape), signals, about[name])
    for name, (_, signals) in recipes.MATRICES.items()
]
table(pd.DataFrame(shapes, columns=["Matrix", "Size", "Signals", "Columns"]), "The twelve matrices.")

# %% [markdown]
# (sec-scoreboard)=
# ## Every method

# %%
runs = load_study("scoreboard").results().replace({"method": {"posterior": "auto"}})
cells = runs.groupby(["method", "matrix"], sort=False)
board = cells.agg(
    fdr=("fdp", "mean"), error=("fdp", "sem"), power=("tpp", "mean"), refused=("refused", "mean")
)
board["broken"] = board.fdr > 0.1 + 2 * board.error
order = board.power.groupby("method").mean().sort_values(ascending=False).index
grid = board.unstack().loc[order].reindex(columns=list(about), level=1)

figure, axes = plots.panels(2, columns=1, height=4.4)
figure.set_figwidth(plots.WIDTH)
for ax, (name, title, colours, top) in zip(
    axes, [("power", "Power, %", "Blues", 130), ("fdr", "FDR, %", "Oranges", 50)], strict=True
):
    shown = 100 * grid[name].where(grid.refused < 1)
    sns.heatmap(
        shown, ax=ax, cmap=colours, vmin=0, vmax=top, cbar=False, annot=True, fmt=".0f", annot_kws={"size": 8}
    )
    ax.set(title=title, xlabel="", ylabel="")
    ax.set_xticks(np.arange(shown.shape[1]) + 0.5, shown.columns, rotation=90)
    ax.set_yticks(np.arange(len(shown)) + 0.5, shown.index.str.replace("omized", "."))
    ax.grid(False)
for row, column in np.argwhere(grid.broken.eq(True)):
    axes[1].add_patch(Rectangle((column, row), 1, 1, fill=False, edgecolor="black", linewidth=1.5))
show(
    figure,
    "fig-scoreboard",
    caption=f"""Each method with its defaults, at level 0.1, on the same data sets. A boxed FDR is more than
        two standard errors above the level. Stored means of 25 data sets, but of 10 on the two widest
        matrices, and of 5 for `mds` and `knockoff-derandomized`, which were not run on those two. Elsewhere
        a blank means that the method refused, for want of an MLE; an occasional refusal counts as an empty
        list. The median standard error of an FDR is {board.error[board.fdr > 0].median():.2f}.""",
    alt="Two grids of methods by matrices. The default has the most power on nearly every matrix, and a low "
    "FDR. The methods built on the MLE have no answer on the wide ones.",
    data=board.reset_index(),
)
means = board.groupby("method")[["fdr", "power"]].mean()
rival = means.power.drop("auto").idxmax()
glue(fdr=f"{means.fdr['auto']:.2f}", power=f"{means.power['auto']:.2f}", rival=f"{means.power[rival]:.2f}")
broken = board[board.broken].reset_index().groupby("method", sort=False).matrix.agg(", ".join)
listed = "; ".join(f"`{method}` on {names}" for method, names in broken.items())
say(f"The runner-up is `{rival}`. The FDR is clearly broken by {listed or 'none'}.")

# %% [markdown]
# Knockoffs and mirrors must select ten columns or none at this level, so they have little to offer where
# the signals are fewer. A near copy leaves a knockoff no room to differ from its column. And on `products`
# no method finds much, because the data cannot tell which of several near copies is the signal.
#
# (sec-default-holds)=
# ## Does the default hold its level?
#
# Its FDR is not proved, so we try to break it. Each of these truths changes one thing.

# %%
runs = load_study("default_method").results()
levels = {"fdp_5": 0.05, "fdp_10": 0.1, "fdp_20": 0.2}
cells = runs.groupby(["truth", "matrix"], sort=False)
rates, errors = cells[list(levels)].mean(), cells[list(levels)].sem()
by_truth = rates.groupby("truth", sort=False)
spans = by_truth.mean().map("{:.3f}".format) + by_truth.max().map(" ({:.2f})".format)
spans.columns = [f"FDR at {level:g}" for level in levels.values()]
spans["Power at 0.1"] = cells.tpp_10.mean().groupby("truth").mean().drop("none")
table(
    spans.rename(recipes.TRUTHS).rename_axis("The truth"),
    f"""The mean FDR over matrices, and in brackets the worst. The first two rows have all twelve matrices,
    and the others six. Stored means of 200 data sets for each matrix in the first four rows, and of 100 in
    the rest. One matrix's standard error is at most {errors.max(axis=None):.3f}.""",
    formats=".2f",
)
excess = (rates - list(levels.values())).gt(3 * errors).stack()
failed = "; ".join(
    f"{rates.loc[(name, where), column]:.2f} at level {levels[column]:g} on {where}, with the truth `{name}`"
    for name, where, column in excess.index[excess]
)
say(f"""
    Of these {len(excess)} rates, {excess.sum() or "none"} {"are" if excess.sum() > 1 else "is"} more than
    three standard errors above the level{": " * bool(failed)}{failed}.
""")

# %%
pairs = load_study("stability").results().query("either > 0")
jaccard = (pairs.both / pairs.either).groupby(pairs.matrix).mean()
usual = runs.query("truth == 'usual'").groupby("matrix").sum(numeric_only=True)
kinds = ("nulls", "signals", "selected")
covered = {name: usual[f"covered_{name}"].sum() / usual[name].sum() for name in kinds}
of_signals = usual.covered_signals / usual.signals
say(f"""
    **Stability.** Two seeds on the same data give lists with a mean Jaccard index of {jaccard.mean():.2f},
    and {jaccard.min():.2f} on the worst matrix, `{jaccard.idxmin()}` (40 stored data sets each, not counting
    pairs of empty lists). With no seed given, the list is the same every time.

    **Intervals.** Under the usual truth, the 95% intervals of the odds ratios cover {covered["nulls"]:.0%}
    of the nulls, {covered["signals"]:.0%} of the signals and {covered["selected"]:.0%} of the selected
    columns. A signal whose near copy is in the model gets too little credit, so on `{of_signals.idxmin()}`
    only {of_signals.min():.0%} of the signals are covered.
""")

# %% [markdown]
# (sec-groups)=
# ## Groups recover what near copies hide

# %%
grouped = load_study("groups").results().query("truth == 'usual'").groupby("matrix", sort=False)
columns = {
    "groups": "Groups",
    "median_size": "Median size",
    "largest": "Largest",
    "fdp": "FDR",
    "tpp": "Power",
}
found = grouped[list(columns)].mean().rename(columns=columns)
found["Power, ungrouped"] = cells.tpp_10.mean()["usual"]
table(
    found.rename_axis("Matrix"),
    f"""`groups="auto"` at level 0.1. The FDR and the power count groups. Stored means of 60 data sets, with
    standard errors up to {grouped[["fdp", "tpp"]].sem().max(axis=None):.2f}.""",
    formats=dict.fromkeys(["FDR", "Power", "Power, ungrouped"], ".2f"),
)

# %% [markdown]
# (sec-complications)=
# ## Missing values, curves and mimics

# %%
cases = load_study("complications").results().groupby(["case", "handling"], sort=False)[["fdp", "tpp"]]
table(
    cases.mean().set_axis(["FDR", "Power"], axis=1).rename_axis(["Case", "Handling"]),
    f"""Level 0.1, with the default method unless another is named. Values are missing completely at random.
    Stored means of 100 data sets, with standard errors up to {cases.sem().max(axis=None):.2f}.""",
    formats=".2f",
)

# %% [markdown]
# Filling a gap by its column's mean, as is common, breaks the FDR: correlated neighbours then know something
# about the missing value, and are discovered for it. `select` fills from the other columns.
#
# Where skewed markers act on the log scale, a linear fit credits their curves to nulls that track them. The
# default {doc}`looks for such curves <selecting>`, which works once the sample is large enough to show them.
# It does not look for interactions: if you expect one, add its product as a column.
#
# The last case is built to defeat the default, and does. A null column nearly equals the sum of the only two
# signals, so one column explains the outcome as well as two, and a sparse prior prefers the one. The result's
# `advice` points out a selected column that two others could replace. It is not dropped, because among
# correlated columns many true signals look just the same. If totals or scores sit beside their own parts in
# your table, leave them out, or use `debiased`.
#
# ## Your own trial

# %% tags=["show-input"]
trials = []
for random in np.random.default_rng(0).spawn(replications):
    X, y, coef = recipes.plant(random, matrix, truth)
    for method in entrants:
        selected = lf.select(X, y, fdr, method, rng=random).selected
        trials.append({"Method": method, **score(selected, coef)})

# %%
table(
    pd.DataFrame(trials)
    .groupby("Method", sort=False)
    .agg(["mean", "sem"])
    .set_axis(["FDR", "SE of FDR", "Power", "SE of power"], axis=1),
    f"{replications} data sets on `{matrix}` with the truth `{truth}`, at level {fdr:g}. Computed live.",
    formats=".2f",
)

# %% [markdown]
# :::{admonition} Exercise: why not run every method, and keep the longest list?
# :class: dropdown
# Each list has its own luck, and the longest tends to be the one with the most false discoveries. With no
# signal, five independent methods at level 0.1 could give some discovery 41% of the time, as
# $1 - 0.9^5 = 0.41$.
# :::
#
# ## What to take away
#
# - Start with the default, and with groups if columns are near copies.
# - Planted outcomes follow a sparse logistic model, which is what the default assumes. Knockoffs assume
#   nothing of the outcome, and are the safer choice if you doubt that model but know the predictors' law.
# - No method can name a signal that another column imitates.
