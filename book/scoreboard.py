# %% [markdown]
# # The scoreboard
#
# **Which method should I use on real columns?** The default. On twelve matrices at level 0.1 its mean FDR
# is {glue:text}`fdr`. It finds {glue:text}`found` of the signals and names {glue:text}`power` of them singly,
# where the best of the library's other methods names {glue:text}`rival`. This chapter shows every method's
# results, and then tries to break the default.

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
from logitfdr.analysis.shared import truths
from logitfdr.analysis.shared.discoveries import marks_of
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
#
# A discovery is true if it holds a signal. The share of the signals that is **found** counts every true
# discovery once. The **adjusted** share counts a set of $s$ columns as $1/s$, and the **named** share counts
# only single columns. For a method that makes no sets, all three are its power.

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
    fdr=("fdp", "mean"), error=("fdp", "sem"), power=("named", "mean"), refused=("refused", "mean")
)
board["broken"] = board.fdr > 0.1 + 2 * board.error
order = board.power.groupby("method").mean().sort_values(ascending=False).index
grid = board.unstack().loc[order].reindex(columns=list(about), level=1)

figure, axes = plots.panels(2, columns=1, height=4.4)
figure.set_figwidth(plots.WIDTH)
for ax, (name, title, colours, top) in zip(
    axes, [("power", "Signals named, %", "Blues", 130), ("fdr", "FDR, %", "Oranges", 50)], strict=True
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
glue(
    fdr=f"{means.fdr['auto']:.2f}",
    found=f"{cells.found.mean()['auto'].mean():.0%}",
    power=f"{means.power['auto']:.0%}",
    rival=f"{means.power[rival]:.0%}",
)
broken = board[board.broken].reset_index().groupby("method", sort=False).matrix.agg(", ".join)
listed = "; ".join(f"`{method}` on {names}" for method, names in broken.items())
say(f"The runner-up is `{rival}`. The FDR is clearly broken by {listed or 'none'}.")

# %% [markdown]
# Knockoffs and mirrors must select ten columns or none at this level, so they have little to offer where
# the signals are fewer. A near copy leaves a knockoff no room to differ from its column. And on `products`
# no method names much, because the data cannot tell which of several near copies is the signal.
#
# (sec-default-holds)=
# ## Does the default hold its level?
#
# Its FDR for a fixed truth is not proved, so we try to break it. We look at three levels, and at two rates:
# over all discoveries, and over those of a single column. First, the same matrices with more data sets.

# %%
RATES = ["fdp", "fdp_singles"]
SHARES = {"found": "Found", "adjusted": "Adjusted", "named": "Named"}


def summary(runs, by):
    """For each value of `by`: both FDRs at each level, and the shares of the signals at level 0.1."""
    rates = runs.groupby([by, "level"], sort=False)[RATES].mean().map("{:.2f}".format)
    pairs = (rates.fdp + " (" + rates.fdp_singles + ")").unstack(sort=False)
    shares = runs.query("level == 0.1").groupby(by, sort=False)[list(SHARES)].mean()
    return pairs.add_prefix("FDR at ").join(shares.rename(columns=SHARES))


def caption(runs, by):
    """What a summary holds, and how sure it is."""
    groups = runs.groupby([by, "level"])
    return (
        f"In brackets, the FDR over single columns. The shares of the signals are at level 0.1. Stored means "
        f"of at least {groups.size().min()} data sets, with standard errors up to "
        f"{groups[RATES].sem().max(axis=None):.3f} for an FDR."
    )


def verdict(runs, by):
    """Which of the rates lie more than 2.5 standard errors above their level."""
    groups = runs.groupby([*by, "level"])[RATES]
    rates = groups.mean()
    excess = rates.sub(rates.index.get_level_values("level"), axis=0)
    failed = (excess > 2.5 * groups.sem()).stack()
    places = [
        f"{rates.stack()[key]:.2f} at level {key[-2]:g} on {' and '.join(key[:-2])}"
        for key in failed.index[failed]
    ]
    if not places:
        return f"None of these {len(failed)} rates is more than 2.5 standard errors above its level."
    return (
        f"Of {len(failed)} rates, these are over 2.5 standard errors above their level: {'; '.join(places)}."
    )


planted = load_study("default_method").results()
usual = planted.query("truth == 'usual'")
table(
    summary(usual, "matrix").rename_axis("Matrix"),
    f"The default on planted signals. {caption(usual, 'matrix')}",
    formats=".2f",
)
say(f"{verdict(usual, ['matrix'])} Each of the next truths changes one thing.")
varied = planted.query("truth != 'usual'")
table(
    summary(varied, "truth").rename(recipes.TRUTHS).rename_axis("The truth"),
    f"Pooled over six of the matrices, and over all twelve for no signal. {caption(varied, 'truth')}",
    formats=".2f",
)
say(f"Matrix by matrix: {verdict(varied, ['truth', 'matrix'])}")

# %% [markdown]
# (sec-ordinary)=
# ## Truths that are unlike the prior
#
# Planted signals are sparse and placed at random, which is what the default's prior expects. Real tables are
# less kind. They hold totals beside their items, curves, slips of the pen, and gaps that are not there by
# chance. Each of the truths below is of such a kind.
#
# The default's constants were set on trials like those of the first table, on the Wisconsin, blocks, factors
# and genotypes matrices above, on the UCI sonar, ionosphere and musk tables, and on independent columns.
# Results on those flatter it. No constant was set on the truths of the second table.

# %%
ordinary = load_study("ordinary").results()
for names, title in (
    (truths.DESIGNED_ON, "Truths on which the default was designed"),
    (truths.WRITTEN_AFTERWARDS, "Truths that were written afterwards"),
):
    runs = ordinary[ordinary.truth.isin(list(names))]
    table(
        summary(runs, "truth").rename_axis("The truth"), f"{title}. {caption(runs, 'truth')}", formats=".2f"
    )
say(verdict(ordinary, ["truth"]))
recipes_in_words = "\n".join(
    f"- **{name}.** {getattr(recipe, 'func', recipe).__doc__}" for name, recipe in truths.TRUTHS.items()
)
say(f":::{{admonition}} What each truth is\n:class: dropdown\n{recipes_in_words}\n:::")

# %% [markdown]
# Where many weak signals share a factor, or a total, little is found. One discovery then stands for all of
# them, or none can be made. `found.associated` is the answer for such tables.

# %%
pairs = load_study("stability").results()
agreed = pairs.query("converged == 1")
lists = pairs.query("either > 0")
say(f"""
    **Stability.** We ran the default twice on each of {len(pairs)} planted data sets, with another seed and
    the columns in another order. Both runs converged on {len(agreed)}. On those, the largest difference in
    any column's probability had a median of {agreed.difference.median():.2f}, and was at most
    {agreed.difference.max():.2f}. It exceeded 0.1 on {(agreed.difference > 0.1).sum()}. That can happen when
    a curve is only just significant, and one run allows for it. The lists of named columns had a mean
    Jaccard index of {(lists.both / lists.either).mean():.2f}. With no seed given, the result is always the
    same.
""")

# %% [markdown]
# (sec-groups)=
# ## Groups chosen in advance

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
table(
    found.rename_axis("Matrix"),
    f"""`groups="auto"` at level 0.1. The power counts groups. Stored means of {grouped.size().min()} data
    sets, with standard errors up to {grouped[["fdp", "tpp"]].sem().max(axis=None):.2f}.""",
    formats=dict.fromkeys(["FDR", "Power"], ".2f"),
)

# %% [markdown]
# (sec-complications)=
# ## Filling gaps, and adjusting

# %%
cases = load_study("complications").results().groupby(["case", "handling"], sort=False)[["fdp", "found"]]
table(
    cases.mean().set_axis(["FDR", "Found"], axis=1).rename_axis(["Case", "Handling"]),
    f"""The default at level 0.1. Values are missing completely at random.
    Stored means of {cases.size().min()} data sets, with standard errors up to
    {cases.sem().max(axis=None):.2f}.""",
    formats=".2f",
)

# %% [markdown]
# Filling a gap by its column's mean, as is common, breaks the FDR: correlated neighbours then know something
# about the missing value, and are discovered for it. `select` fills from the other columns.
#
# ## Your own trial

# %% tags=["show-input"]
trials = []
for random in np.random.default_rng(0).spawn(replications):
    X, y, coef = recipes.plant(random, matrix, truth)
    for method in entrants:
        selection = lf.select(X, y, fdr, method, rng=random)
        trials.append({"Method": method, **marks_of(selection, coef != 0)})

# %%
table(
    pd.DataFrame(trials)
    .groupby("Method", sort=False)[["fdp", "found"]]
    .agg(["mean", "sem"])
    .set_axis(["FDR", "SE of FDR", "Found", "SE of found"], axis=1),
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
# - Start with the default. Where columns are near copies, it answers with sets.
# - Planted outcomes follow a sparse logistic model, which is what the default assumes. Knockoffs assume
#   nothing of the outcome, and are the safer choice if you doubt that model but know the predictors' law.
# - No method can name a signal that another column imitates.
