# %% [markdown]
# # When a solution exists
#
# **When do the six equations have a solution?** The paper leaves this open, and reports finding none for
# $n \le p$ and a small penalty. The answer follows the fit that the equations describe. With no penalty,
# there is a solution only above a sharp boundary: here, more than {glue:text}`boundary` samples per
# predictor. With any positive lasso penalty we always find one, and it agrees with simulation.

# %% tags=["parameters"]
delta = 0.5  # samples per predictor, for the curves in the penalty
sparsity = 0.1  # the share of predictors that matter
kappa2 = 2.0  # the variance of the true log odds
features = 1000  # predictors in the simulations
replications = 40

# %% tags=["checks"]
import textwrap

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import plots
from logitfdr.publishing.page import glue, say, show
from logitfdr.studies import load_study

plots.use_style()

# %% [markdown]
# (sec-transition)=
# ## No penalty: a phase transition
#
# If a hyperplane separates the cases from the controls, the likelihood keeps rising along its normal, and
# the MLE does not exist. With few samples per predictor such a hyperplane always exists.
# {cite:t}`candes2020` found where that ends. Write the labels as $Y = \pm 1$, the true log odds as
# $b_0 + \kappa X$, and let $Z$ be an independent standard normal. The MLE exists, in the limit, when
#
# $$
# \frac1\delta \;<\; \min_{t_0, t_1} \; E\,(t_0 Y + t_1 Y X - Z)_+^2 .
# $$ (eq-transition)
#
# With no signal and even classes the right side is one half, so two samples per predictor are needed.
# A stronger signal, or a rarer class, makes separation easier and raises the bar. Sparsity plays no part.

# %% tags=["show-input"]
boundary = lf.mle_boundary(kappa2)

# %%
trials = load_study("separation").results()
found = trials.groupby(["prevalence", "kappa2", "margin"]).exists.mean().reset_index()
found["delta"] = [row.margin * lf.mle_boundary(row.kappa2, row.prevalence) for row in found.itertuples()]
strengths = np.geomspace(0.2, 100, 40)

figure, axes = plots.panels(2, sharey=True, height=3.5)
for ax, prevalence in zip(axes, (0.5, 0.1), strict=True):
    least = [lf.mle_boundary(strength, prevalence) for strength in strengths]
    ax.fill_between(strengths, 0, least, color=plots.ORANGE, alpha=0.25, linewidth=0, label="no MLE")
    ax.plot(strengths, least, "-", color=plots.ORANGE)
    part = found[found.prevalence == prevalence]
    ax.plot(part.kappa2, part.delta, "o", color=plots.BLUE, label="share of data sets with an MLE")
    for row in part.itertuples():
        ax.annotate(
            f"{row.exists:.0%}",
            (row.kappa2, row.delta),
            (-5, -1) if row.margin >= 1 else (5, -4),
            textcoords="offset points",
            size=9,
            ha="right" if row.margin >= 1 else "left",
        )
    ax.set(
        title=f"{prevalence:.0%} cases",
        xscale="log",
        yscale="log",
        xlabel=r"signal strength $\kappa^2$",
        ylim=(1.5, 20),
    )
    ax.set_yticks([2, 3, 5, 10, 20], ["2", "3", "5", "10", "20"])
    ax.set_yticks([], minor=True)
axes[0].set_ylabel(r"samples per predictor $\delta$")
plots.legend_below(figure)
show(
    figure,
    "fig-transition",
    caption="The boundary {eq}`eq-transition`, solved live. Each point is 40 stored data sets with 200 "
    "predictors. Not in the paper.",
    alt="A rising boundary. Data sets above it almost always have an MLE, and those below it almost never.",
)
glue(boundary=f"{boundary:.2f}")

# %% [markdown]
# Below the boundary, `lf.solve(model, lam=0)` raises `NoSolutionError` and says so.
#
# (sec-small-penalties)=
# ## A small penalty: large, but finite
#
# The lasso's objective grows without limit in every direction, so it has a minimiser for every
# $\lambda > 0$ and every data set, separable or not. One should expect the equations to have a solution
# too. We have no proof, but we have not met a setting without one ({ref}`sec-solver`).
#
# What happens is that the solution becomes extreme. When the classes can be separated, the residuals at the
# optimum must be as small as the penalty, so margins grow like $\log(1/\lambda)$. The weights $\rho''$ are
# then of order $\lambda$, and the leverage $\gamma$ grows roughly like $\log(1/\lambda)/\lambda$. A
# general-purpose solver that starts near 1 will not find a $\gamma$ of many thousands. On a logarithmic scale
# it is an ordinary walk.

# %%
ratios = sorted({0.2, delta, 1.0})
settings = [
    {"delta": ratio, "sparsity": sparsity, "kappa2": kappa2, "features": features} for ratio in ratios
]
runs = load_study("small_penalties").results(settings, replications)
means = runs.groupby(["delta", "lam"]).mse.mean()
lams = np.geomspace(1e-5, 1, 80)

figure, (left, right) = plots.panels(2)
gaps = []
for ratio in ratios:
    model = lf.Model(ratio, sparsity, kappa2)
    curve = lf.solve(model, lams)
    (line,) = left.plot(lams, curve.mse, label=rf"$\delta = {ratio:g}$")
    left.scatter(means[ratio].index, means[ratio], color=line.get_color(), s=22, zorder=3)
    right.plot(lams, curve.gamma)
    gaps.append(means[ratio] / lf.solve(model, means[ratio].index).mse - 1)
left.set(xscale="log", yscale="log", xlabel=r"penalty $\lambda$", ylabel="MSE")
right.set(xscale="log", yscale="log", xlabel=r"penalty $\lambda$", ylabel=r"leverage $\gamma$")
plots.legend_below(figure)
show(
    figure,
    "fig-small-penalties",
    caption=rf"The lasso at small penalties, with $s = {sparsity:g}$ and $\kappa^2 = {kappa2:g}$. Lines are "
    rf"solved live. Points are means of {replications} fits with {features:,} predictors, "
    rf"{runs.attrs['source']}. Not in the paper.",
    alt="As the penalty falls, the MSE grows slowly and the leverage grows by orders of magnitude. Simulated "
    "points lie on the lines.",
)
say(f"The simulated means are all within {pd.concat(gaps).abs().max():.1%} of the limits.")

# %% [markdown]
# (sec-unpenalised)=
# ## SCAD and MCP: in between
#
# These penalties leave a coefficient unpenalised once it exceeds $a\lambda$. Those coefficients form an
# MLE of their own, and when there are too many for the sample they separate the classes. Here the solution
# really can fail to exist, and the library raises `NoSolutionError`.

# %% tags=["show-input"]
try:
    lf.solve(lf.Model(delta=0.5, sparsity=0.5, kappa2=10), lam=0.2, penalty="mcp")
except lf.NoSolutionError as error:
    print(textwrap.fill(str(error), 80))

# %% [markdown]
# :::{admonition} Exercise: ten events per variable
# :class: dropdown
# A rule of thumb asks for ten cases for each predictor. With 10% cases and $\kappa^2 = 4$, how many are
# needed for the MLE merely to exist, and how biased is it with ten?
#
# The boundary is `lf.mle_boundary(4, prevalence=0.1)`, which is {glue:text}`events` cases per predictor. With
# ten, $\delta$ is 100 and the MLE overstates effects by a factor of {glue:text}`bias`.
# :::
#
# ## What to take away
#
# - Without a penalty there is a sharp boundary, and it rises with the signal and with the imbalance of the
#   classes.
# - The lasso's equations can be solved far below that boundary. The failure that the paper reports appears to
#   be the optimiser's.

# %%
glue(
    events=f"{0.1 * lf.mle_boundary(4, prevalence=0.1):.2f}",
    bias=f"{lf.solve(lf.Model(100, 1, 4, prevalence=0.1), 0).alpha:.2f}",
)
