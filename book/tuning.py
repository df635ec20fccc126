# %% [markdown]
# # Choosing the penalty
#
# **Which penalty estimates the coefficients best, and can data find it?** The equations give the mean
# squared error at every penalty, so the best one is a search in one dimension. Leave-one-out
# cross-validation, which knows nothing of the truth, has a median error within {glue:text}`median_gap` of
# that minimum in all the settings below.

# %% tags=["parameters"]
delta = 2.0  # samples per predictor, in the worked example
sparsity = 0.1  # the share of predictors that matter, in the worked example
kappa2 = 2.0  # the variance of the true log odds
deltas = [0.5, 1.0, 2.0, 5.0]  # the settings of the paper's Figure 2,
sparsities = [0.1, 0.1, 0.5, 0.5]  # taken in pairs
features = 500  # predictors in the simulations
replications = 300

# %% tags=["checks"]
import numpy as np
import pandas as pd
from scipy.special import expit

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.count("The length of sparsities, which pairs with deltas,", len(sparsities), len(deltas), len(deltas))
plots.use_style()

# %% [markdown]
# (sec-mse)=
# ## The mean squared error
#
# Take $\Psi(\hat b, b) = (\hat b - b)^2$ in {eq}`eq-lemma` and expand the square. The first two equations
# of {eq}`eq-system-columns` supply $E[\hat B B] = \kappa^2\alpha$ and
# $E[\hat B^2] = \kappa^2\alpha^2 + \sigma^2$, so
#
# $$
# \frac1p \lVert \hat\beta - \beta \rVert^2 \;\to\;
# \underbrace{\kappa^2 (1 - \alpha)^2}_{\text{shrinkage}} + \underbrace{\sigma^2}_{\text{noise}} .
# $$ (eq-mse)
#
# That is the paper's (9). Under (A1) it is also the mean squared error of the predicted log odds. The
# *tuned* penalty, the paper's (10), minimises it:
#
# $$
# \lambda_{\text{opt}} = \operatorname*{arg\,min}_\lambda \; \kappa^2 \{1 - \alpha(\lambda)\}^2 +
# \sigma(\lambda)^2 .
# $$ (eq-tuned)

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2)
best = lf.tune(model)

# %% [markdown]
# ## Accuracy
#
# The fit predicts 1 for a new row when $h = \kappa\alpha Z_1 + \sigma Z_2 \ge 0$. Given $Z_1$, the label is
# 1 with probability $\rho'(\kappa Z_1)$ and, independently, $h \ge 0$ with probability
# $\Phi(\kappa\alpha Z_1/\sigma)$. Both are 0 equally often, so the paper's (11) reduces to
#
# $$
# \text{accuracy} \;\to\; 2\, E\!\left[\rho'(\kappa Z)\, \Phi\!\left(\frac{\kappa\alpha
# Z}{\sigma}\right)\right].
# $$ (eq-accuracy)
#
# Only the ratio $\alpha/\sigma$ matters. Shrinking all coefficients alike harms the MSE and leaves every
# prediction as it was, so the two criteria need not choose the same penalty.

# %%
curve = lf.solve(model, np.geomspace(0.03, 3, 200) / delta**0.5)
z = np.linspace(-8, 8, 4001)
ceiling = np.average(expit(np.abs(kappa2**0.5 * z)), weights=np.exp(-(z**2) / 2))

figure, (left, right) = plots.panels(2)
left.plot(curve.lam, curve.mse, label="MSE")
left.plot(curve.lam, kappa2 * (1 - curve.alpha) ** 2, label="shrinkage")
left.plot(curve.lam, curve.sigma**2, label="noise")
left.set(ylim=(0, 1.5 * kappa2), ylabel="mean square")
right.plot(curve.lam, curve.accuracy, color=plots.PURPLE, label="accuracy")
right.axhline(ceiling, color=plots.RED, linestyle="--", label="with the true coefficients")
right.set(ylabel="share predicted correctly")
for ax in (left, right):
    if np.isfinite(best.lam):
        ax.axvline(best.lam, color=plots.GREY, linestyle=":", label="tuned penalty")
    ax.set(xscale="log", xlabel=r"penalty $\lambda$")
plots.legend_below(figure)
show(
    figure,
    "fig-mse",
    caption=rf"The two parts of {{eq}}`eq-mse`, and the accuracy, at $\delta = {delta:g}$, "
    rf"$s = {sparsity:g}$ and $\kappa^2 = {kappa2:g}$. Solved live; not in the paper.",
    alt="Shrinkage rises with the penalty and noise falls, so their sum has a minimum. Accuracy has a broad "
    "peak.",
)

# %%
if np.isfinite(best.lam):
    say(rf"""
        Here the tuned penalty is {best.lam:.3f}. It lowers the MSE from {kappa2:g}, the error of selecting
        nothing, to {best.mse:.3f}. It predicts {best.accuracy:.1%} of new labels, where the best penalty for
        that purpose predicts {max(curve.accuracy.max(), best.accuracy):.1%} and the true coefficients
        {ceiling:.1%}. Of the variables that it selects, {best.fdp:.0%} are false.
    """)
else:
    say("Here the signals are so weak that no penalty measurably beats selecting nothing.")
if best.fdp > 0.4:
    say("""
        So a penalty that is tuned for estimation is a poor tool for selection. To shrink the real signals
        less, it lets in many small false ones. {doc}`tradeoff` takes this up.
    """)

# %% [markdown]
# (sec-cross-validation)=
# ## Against cross-validation
#
# Equation {eq}`eq-tuned` needs $s$ and $\kappa^2$. With data one would leave out each row in turn, and choose
# the penalty with the least loss on the rows left out. {numref}`fig-tuning` compares the two.

# %%
pairs = list(dict.fromkeys(zip(deltas, sparsities, strict=True)))
settings = [{"delta": d, "sparsity": s, "kappa2": kappa2, "features": features} for d, s in pairs]
runs = load_study("tuning").results(settings, replications)
limits = [lf.tune(lf.Model(d, s, kappa2)) for d, s in pairs]
medians = runs.groupby(["delta", "sparsity"], sort=False)[["lam", "mse"]].median()
summary = pd.DataFrame(
    {
        r"$\delta$": [d for d, _ in pairs],
        "$s$": [s for _, s in pairs],
        r"$\lambda_{\text{opt}}$": [limit.lam for limit in limits],
        r"Median chosen $\lambda$": medians.lam.to_numpy(),
        "Least limiting MSE": [limit.mse for limit in limits],
        "Median MSE": medians.mse.to_numpy(),
    }
)

shares = list(dict.fromkeys(sparsities))
figure, axes = plots.panels(len(shares))
for ax, share in zip(axes, shares, strict=True):
    part = summary[summary["$s$"] == share].sort_values(r"$\delta$")
    boxes = [runs.query("sparsity == @share and delta == @ratio").mse for ratio in part[r"$\delta$"]]
    look = {"patch_artist": True, "boxprops": {"facecolor": plots.SKY}, "medianprops": {"color": "black"}}
    ax.boxplot(boxes, tick_labels=[f"{ratio:g}" for ratio in part[r"$\delta$"]], widths=0.5, **look)
    ax.plot(
        range(1, len(part) + 1),
        part["Least limiting MSE"],
        "^",
        color=plots.RED,
        ms=9,
        label="least limiting MSE",
        zorder=3,
    )
    ax.set(title=f"$s = {share:g}$", xlabel=r"samples per predictor $\delta$", ylabel="MSE")
plots.legend_below(figure)
show(
    figure,
    "fig-tuning",
    caption=rf"Figure 2 of {{cite:t}}`zhou2024`, at $\kappa^2 = {kappa2:g}$. Each box holds {replications} "
    rf"fits with {features:,} predictors, tuned by approximate leave-one-out, {runs.attrs['source']}. The "
    "triangles are solved live. The paper does not state its number of predictors.",
    alt="Box plots of the cross-validated MSE, each with the theoretical minimum near its median.",
    data=runs,
)
table(
    summary,
    "The tuned penalty and its MSE, in theory and by cross-validation.",
    formats=dict.fromkeys(summary.columns[2:], ".3f"),
)
glue(median_gap=f"{np.abs(summary['Median MSE'] / summary['Least limiting MSE'] - 1).max():.1%}")

# %% [markdown]
# Much of a box's height has nothing to do with tuning. Each replication draws its own coefficients, so
# its $\lVert\beta\rVert^2/p$ scatters around $\kappa^2$, most of all when there are few signals.
#
# (sec-alo)=
# ## Leave-one-out for the price of one fit
#
# The paper refits $n$ times for each penalty. One Newton step from the full fit gives nearly the same
# predictions. With residuals $e_i$, weights $w_i = \rho''(x_i^\top\hat\beta)$ and only the selected
# columns in $X$, the log odds of row $i$ without that row are about
#
# $$
# x_i^\top\hat\beta - \frac{e_i k_i}{1 - w_i k_i}, \qquad k_i = x_i^\top (X^\top W X)^{-1} x_i .
# $$ (eq-alo)
#
# This is {eq}`eq-prox` again, with $k_i/(1 - w_i k_i)$ in the place of $\gamma$. `tune_lasso` uses it by
# default, and offers the exact version and stratified $k$-fold too:

# %% tags=["show-input"]
X, y, coef = model.draw(features=200, rng=0)
fits = {method: lf.tune_lasso(X, y, method, rng=0) for method in ("loo", "alo", "kfold")}

# %%
names = {"loo": "exact leave-one-out", "alo": "approximate leave-one-out", "kfold": "5-fold"}
figure, (ax,) = plots.panels(1, height=3.6)
for method, fit in fits.items():
    ax.plot(fit.lams, fit.loss, label=names[method])
ax.set(xlabel=r"penalty $\lambda$", ylabel="held-out log loss")
ax.legend()
show(
    figure,
    "fig-alo",
    caption="Three estimates of the loss on new rows, for one data set of the worked example with 200 "
    "predictors (seed 0). Computed live; not in the paper.",
    alt="The exact and approximate leave-one-out curves nearly coincide, and the 5-fold curve has the same "
    "shape.",
)

# %%
trials = (
    load_study("leave_one_out").results().pivot(index=["delta", "sparsity", "replication"], columns="method")
)
comparison = pd.DataFrame({f"MSE, {name}": trials.mse[method] for method, name in names.items()})
comparison["Loss, approximate against exact"] = (trials.loss.alo / trials.loss.loo - 1).abs()
table(
    comparison.groupby(["delta", "sparsity"])
    .mean()
    .reset_index()
    .rename(columns={"delta": r"$\delta$", "sparsity": "$s$"}),
    "Means over 30 stored data sets with 200 predictors in each of the paper's settings: the MSE of the "
    "fit that each method chooses, and the relative gap between the two leave-one-out losses at the exact "
    "one's penalty.",
    formats=dict.fromkeys(comparison, ".3f") | {"Loss, approximate against exact": ".2%"},
)

# %% [markdown]
# :::{admonition} Exercise: what does doubling the sample buy?
# :class: dropdown
# Double $\delta$ in the worked example and tune again, with `lf.tune(lf.Model(2 * delta, sparsity, kappa2))`.
# In a classical regression the MSE would halve. Here it is multiplied by {glue:text}`doubling`.
# :::
#
# ## What to take away
#
# - The MSE is shrinkage plus noise, and `lf.tune` finds the penalty that balances them.
# - Cross-validation finds nearly the same balance from data, so limits at the tuned penalty describe what
#   a careful user would get. {doc}`knockoffs` relies on this.
# - Approximate leave-one-out is as good a guide as the exact version, costs one path, and is not random.

# %%
glue(doubling=f"{lf.tune(lf.Model(2 * delta, sparsity, kappa2)).mse / best.mse:.2f}")
