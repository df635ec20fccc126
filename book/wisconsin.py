# %% [markdown]
# # The Wisconsin data
#
# **What does the theory say about a real data set, and which variables can be trusted?** The paper
# expands 30 measurements of breast tumours to 465 columns, makes them orthogonal, and selects 11 and 45 of
# them with knockoffs at two levels. Such counts depend on choices that the paper leaves open, and on the
# draw of the knockoffs: at levels {glue:text}`levels`, our medians are {glue:text}`medians`. And the selected
# columns are mixtures, which cannot be given the variables' names. We end with an analysis that can.

# %% tags=["parameters"]
standardise = True  # False takes products of the raw columns
intercept = True  # fit an unpenalised intercept
folds = 5  # of the cross-validation
low = 0.05  # the two levels at which knockoffs select
high = 0.25
replications = 200  # draws of the knockoffs
seed = 0

# %% tags=["checks"]
import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.number("high", high, checks.number("low", low, 0, 1), 1)
plots.use_style()

# %% [markdown]
# ## The table and the design
#
# {cite:t}`wolberg1993` measured ten features of cell nuclei in 569 biopsies, 212 of them malignant. Each
# feature is summarised three ways (its mean, its standard error and its worst values), which gives 30
# variables. Their 435 pairwise products bring the number of columns to $p = 465$, so $\delta = 1.22$.
#
# These columns are far from the independence of (A1). Radius, perimeter and area are nearly one variable.
# The paper's remedy is to take the singular value decomposition $X = UDV^\top$ and to replace $X$ by
# $UV^\top$, the nearest matrix with orthogonal columns. Its entries have variance $1/n$, so we multiply it
# by $\sqrt{n/p}$ to get the scale of (A1).
#
# The paper does not say whether the variables were standardised before their products were taken, or
# whether an intercept was fitted. Both are parameters of this chapter.

# %% tags=["show-input"]
measurements, y = lf.load_wisconsin()
expanded = with_products(measurements, standardise)
X = orthogonalised(expanded)

# %% [markdown]
# (sec-names)=
# ## What a column now means
#
# The model survives the change, since
#
# $$
# X\beta = UDV^\top\beta = (UV^\top)(VDV^\top\beta).
# $$ (eq-rotation)
#
# But the new coefficients are $VDV^\top\beta$, and not the $\operatorname{diag}(D)\,\beta$ of the paper's
# text. Each of them mixes all the old ones. A sparse $\beta$ is no longer sparse, and column $j$ of
# $UV^\top$ is no longer variable $j$. {numref}`fig-names` shows how little the two have in common.

# %%
likeness = expanded.corrwith(pd.DataFrame(X, columns=expanded.columns)).abs()
figure, (ax,) = plots.panels(1, height=3)
ax.hist(likeness, bins=np.linspace(0, 1, 41), color=plots.BLUE)
ax.set(xlabel="correlation with the variable of the same name", ylabel="columns")
show(
    figure,
    "fig-names",
    caption=f"The median correlation is {likeness.median():.2f}. Computed live; not in the paper.",
    alt="A histogram of correlations, most of them well below one half.",
)

# %% [markdown]
# So the next three sections are about the columns of $UV^\top$. They illustrate the method, and say
# nothing about a named measurement.
#
# (sec-figure-nine)=
# ## The paper's tradeoff curves
#
# The curves need $s$ and $\kappa^2$. The paper reads both from a cross-validated lasso: the share of its
# coefficients that are not zero, and their mean square.

# %% tags=["show-input"]
seeds = range(seed, seed + 10)
fits = [lf.tune_lasso(X, y, "kfold", folds, intercept=intercept, rng=k).coef for k in seeds]
plug_in = pd.DataFrame({"s": np.mean(fit != 0), "kappa2": np.mean(fit**2)} for fit in fits)
model = lf.Model(len(X) / X.shape[1], *plug_in.median())

# %%
say(rf"""
    Over ten random splits into {folds} folds (seeds {seed} to {seed + 9}), $s$ runs from
    {plug_in.s.min():.2f} to {plug_in.s.max():.2f} and $\kappa^2$ from {plug_in.kappa2.min():.0f} to
    {plug_in.kappa2.max():.0f}. We use the medians, {model.sparsity:.2f} and {model.kappa2:.0f}.
""")

# %%
figure, axes = plots.panels(2, sharey=True, sharex=True)
for ax, (title, as_printed) in zip(axes, {"as printed": True, "corrected": False}.items(), strict=True):
    curve = lf.tradeoff(model, "knockoff", as_printed=as_printed)
    curve.plot(ax, estimated=True, color=plots.RED, linestyle="-", label="knockoffs, estimated fdp")
    curve.plot(ax, color=plots.GREEN, linestyle=":", label="knockoffs, true fdp")
    lf.tradeoff(model).plot(ax, color=plots.BLUE, linestyle="--", label="lasso")
    ax.set_title(title)
axes[1].set_ylabel("")
plots.legend_below(figure)
show(
    figure,
    "fig-wisconsin",
    caption="Figure 9 of {cite:t}`zhou2024` from the plug-in estimates, with the knockoff curves as printed "
    "and as corrected in {ref}`sec-rescaling`. Computed live.",
    alt="Tradeoff curves of the lasso and of knockoffs, which rise steeply at a small TPP.",
)

# %%
say(f"""
    The paper reads from its figure a power below 5% at level 0.05, and of about 10% at level 0.25. With these
    estimates, knockoffs at those levels find {lf.power(model, 0.05, as_printed=True):.0%} and
    {lf.power(model, 0.25, as_printed=True):.0%} of the signals as printed, and {lf.power(model, 0.05):.0%}
    and {lf.power(model, 0.25):.0%} as corrected. The paper does not report its estimates, so we cannot say
    where any difference arises.
""")

# %% [markdown]
# (sec-figure-nine-again)=
# ## The same curves, with their uncertainty
#
# The plug-in estimates are biased, as the authors say: a tuned lasso selects too many columns and shrinks
# them all. {doc}`estimation` derives estimates that correct for both, and that come with intervals.

# %% tags=["show-input"]
estimate = lf.estimate_model(X, y)

# %%
table(
    estimate.to_frame()
    .rename({"sparsity": "$s$", "kappa2": r"$\kappa^2$"})
    .rename_axis("Quantity")
    .rename(columns=str.capitalize),
    r"Estimates for Gaussian signals, with 90% intervals. An estimate of $\kappa^2$ is reported as 1,000 at "
    r"most.",
)
say(estimate.remark.replace("kappa2", r"$\kappa^2$"))

figure, axes = plots.panels(2, sharey=True, sharex=True)
for ax, (title, method) in zip(
    axes, {"lasso": "lasso", "knockoffs, true fdp": "knockoff"}.items(), strict=True
):
    estimate.plot(ax, method).lines[-1].set_label("estimated, with its band")
    lf.tradeoff(model, method).plot(ax, label="plug-in")
    ax.set_title(title)
axes[1].set_ylabel("")
plots.legend_below(figure)
show(
    figure,
    "fig-wisconsin-band",
    caption="Figure 9 of {cite:t}`zhou2024` redrawn with `estimate_model`. A band holds the curves at the "
    "ends of the two intervals. Computed live.",
    alt="Two tradeoff curves, each inside a wide band, beside the plug-in curve.",
)

# %%
planted = load_study("wisconsin_planted").results()
covered = planted.eval("s_low <= sparsity <= s_high"), planted.eval("kappa2_low <= kappa2 <= kappa2_high")
say(rf"""
    Orthogonal columns are not independent ones, and `estimate_model` allows for the difference. In
    {len(planted)} stored data sets with Gaussian signals planted in the standardised $UV^\top$, its intervals
    covered $s$ {covered[0].mean():.0%} of the time and $\kappa^2$ {covered[1].mean():.0%}, and knockoffs at
    level 0.25 had an FDR of {planted.fdp.mean():.2f} ± {planted.fdp.sem():.2f}. The real signal need not be
    Gaussian, or sparse, so the band is a guide and no more.
""")

# %% [markdown]
# (sec-draws)=
# ## Selections, over many draws
#
# Knockoffs are random, and so are the folds. The paper reports one draw. Here are many.

# %%
setting = {"standardise": standardise, "intercept": intercept, "folds": folds, "low": low, "high": high}
draws = load_study("wisconsin").results([setting], replications)
reported = {0.05: 11, 0.25: 45}

figure, axes = plots.panels(2, sharex=True, sharey=True)
bins = np.arange(-0.5, draws.selected.max() + 4, 4)
for ax, (level, part) in zip(axes, draws.groupby("fdr"), strict=True):
    ax.hist(part.query("offset == 0").selected, bins, color=plots.SKY, label="the paper's threshold")
    ax.hist(
        part.query("offset == 1").selected,
        bins,
        histtype="step",
        color=plots.BLUE,
        linewidth=1.6,
        label="with the +1",
    )
    if level in reported:
        ax.axvline(reported[level], color=plots.RED, linestyle="--", label="reported in the paper")
    ax.set(title=f"level {level:g}", xlabel="columns selected")
axes[0].set_ylabel("draws")
plots.legend_below(figure)
show(
    figure,
    "fig-draws",
    caption=f"The number of columns selected in {replications} draws of knockoffs and folds, "
    f"{draws.attrs['source']}. Not in the paper.",
    alt="Two histograms of the number selected, with the paper's counts marked.",
)

# %%
every = load_study("wisconsin").results().query("offset == 0")
spread = (
    every.groupby(["standardise", "intercept", "fdr"], sort=False)
    .selected.quantile([0.025, 0.5, 0.975])
    .unstack()
)
spread = spread.set_axis(["2.5%", "Median", "97.5%"], axis=1).round().astype(int).reset_index()
spread["Paper"] = spread.fdr.map(reported)
table(
    spread.rename(columns={"standardise": "Standardised", "intercept": "Intercept", "fdr": "Level"}),
    "Columns selected with the paper's threshold, under three readings of its section 4: quantiles of 200 "
    "stored draws.",
)
medians = draws.query("offset == 0").groupby("fdr").selected.median()
ordinary = (
    spread.Paper.between(spread["2.5%"], spread["97.5%"])
    .groupby([spread.standardise, spread.intercept])
    .all()
)
if ordinary[False].all() and not ordinary[True].any():
    say("""
        Both of the paper's counts are ordinary draws if the products are taken of the raw columns, so that
        is probably what its authors did. We standardise by default, because the raw products differ in size
        by many orders of magnitude and a few of them dominate the decomposition.
    """)
glue(levels=f"{low:g} and {high:g}", medians=f"{medians[low]:.0f} and {medians[high]:.0f}")

# %% [markdown]
# (sec-named)=
# ## The named variables
#
# To learn about the measurements, analyse them as they are. The difficulty is then out in the open. No
# method can tell whether it is a tumour's radius, its perimeter or its area that matters, because the
# three are nearly the same column. What can be discovered is that *at least one* of them matters, given the
# other columns. The default method of {doc}`selecting` names a column where it can, and otherwise finds such
# a set.

# %% tags=["show-input"]
named = lf.select(measurements, y, fdr=0.1, rng=seed)

# %% tags=["nbval-ignore-output"]
discoveries = [
    {
        "The claim": "This matters" if len(each.names) == 1 else "At least one of these matters",
        "Measurements, the likeliest first": ", ".join(each.names),
    }
    for each in named.discoveries
]
table(
    pd.DataFrame(discoveries),
    "The discoveries among the 30 measurements at level 0.1, the surest first. A member of a set is not a "
    "finding on its own. Computed live.",
)
say(f"""
    That is {named.count}. By contrast, {named.associated.sum()} of the 30 differ between benign and
    malignant tumours when taken one at a time, most of them because they track the others.
""")

# %% [markdown]
# ## What to take away
#
# - Orthogonalising makes the theory usable, at the price of the variables' names.
# - A single count of knockoff selections is one draw among many. Report the seed, or use
#   a method that does not depend on it.
# - Plug-in estimates give one curve, and no hint of how uncertain it is.
# - Where variables are near copies, the honest discovery is a set.
