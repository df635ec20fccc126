# %% [markdown]
# # False against true discoveries
#
# **How many of the real signals can the lasso find before it fills up with false ones?** Usually fewer
# than one hopes. In the first setting below, a penalty at which {glue:text}`level` of the selected
# variables are false finds {glue:text}`power` of the signals. No choice of penalty escapes the curve that
# links the two. It moves only with the sample and the signal.

# %% tags=["parameters"]
delta = 0.5  # samples per predictor, in the paper's Figure 3
sparsity = 0.1  # the share of predictors that matter
kappa2 = 2.0  # the variance of the true log odds
signal = "gaussian"  # or "two-point", for equal effects
prevalence = None  # the share of cases; None for a model with no intercept
fdr = 0.2  # the FDP at which curves are compared
features = 500  # predictors in the simulated paths
replications = 10
seed = 0

# %% tags=["checks"]
from dataclasses import replace

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import plots
from logitfdr.publishing.page import glue, say, show, table

plots.use_style()

# %% [markdown]
# (sec-fdp-tpp)=
# ## Two proportions
#
# Call a variable *discovered* when its coefficient is not zero. With $V$ false and $T$ true discoveries,
# the false discovery proportion and the true positive proportion are
#
# $$
# \mathrm{FDP} = \frac{V}{\max(V + T, 1)}, \qquad \mathrm{TPP} = \frac{T}{\text{number of signals}} .
# $$ (eq-fdp-tpp)
#
# Their means over data sets are the false discovery rate (FDR) and the power. By {eq}`eq-soft`, a
# variable is discovered when its score $\theta B + \nu Z$ exceeds $\lambda$ in size. A null has $B = 0$,
# so that happens with probability $2\Phi(-\lambda/\nu)$. Counting both kinds gives the paper's (16) and (17):
#
# $$
# \begin{aligned}
# \mathrm{tpp}(\lambda) &= P(|\theta B' + \nu Z| > \lambda), \\
# \mathrm{fdp}(\lambda) &= \frac{2(1 - s)\,\Phi(-\lambda/\nu)}{2(1 - s)\,\Phi(-\lambda/\nu) +
# s\,\mathrm{tpp}(\lambda)} .
# \end{aligned}
# $$ (eq-lasso-limits)
#
# Lower case marks a limit. The paper derives these from {eq}`eq-lemma` by calling an indicator locally
# Lipschitz, which it is not. That is a gap in the proof and not in the result, as the simulations of
# {ref}`sec-agreement` show.
#
# As $\lambda$ falls, the pair traces the *tradeoff curve*. The same idea for linear models is due to
# {cite:t}`su2017`.

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2, signal, prevalence)
curve = lf.tradeoff(model, method="lasso")
power = lf.power(model, fdr, method="lasso")

# %%
figure, (ax,) = plots.panels(1, height=3.9)
random = np.random.default_rng(seed)
for number in range(replications):
    X, y, coef = model.draw(features, rng=random)
    chosen = lf.lasso_path(X, y, intercept=prevalence is not None).coef != 0
    true = chosen[:, coef != 0].sum(axis=1)
    proportions = (
        true / max(np.count_nonzero(coef), 1),
        (chosen.sum(axis=1) - true) / np.maximum(chosen.sum(axis=1), 1),
    )
    ax.plot(
        *proportions,
        "-",
        color=plots.ORANGE,
        linewidth=0.9,
        alpha=0.7,
        label=None if number else "one data set",
    )
curve.plot(ax, color=plots.BLUE, linestyle="-", linewidth=2.6, label="limit")
ax.legend(loc="lower right")
show(
    figure,
    "fig-paths",
    caption=rf"Figure 3 of {{cite:t}}`zhou2024`, at $\delta = {delta:g}$, $s = {sparsity:g}$ and "
    rf"$\kappa^2 = {kappa2:g}$: the limit, and {replications} lasso paths with {features:,} predictors (seed "
    rf"{seed}). Computed live.",
    alt="Jagged paths of FDP against TPP scatter around a smooth rising curve.",
)
glue(level=f"{fdr:.0%}", power=f"{power:.0%}")

# %% [markdown]
# A good curve stays low and reaches far to the right. Single paths scatter most at the left, where one
# variable changes the FDP a great deal. The curve is a statement about averages, and one study can be
# much luckier or unluckier.
#
# The next three figures change one thing at a time, in the paper's own settings.
#
# (sec-sparsity)=
# ## Sparsity
#
# At a fixed $\kappa^2$, fewer signals are each stronger, but they hide among more nulls.

# %%
figure, axes = plots.panels(2, sharey=True)
crossings = []
for ax, (ratio, shares) in zip(axes, [(0.5, (0.01, 0.1)), (2, (0.1, 0.5))], strict=True):
    models = [replace(model, delta=ratio, sparsity=share) for share in shares]
    for each in models:
        lf.tradeoff(each).plot(ax, label=f"$s = {each.sparsity:g}$")
    ax.set_title(rf"$\delta = {ratio:g}$")
    ax.legend(loc="lower right")
    levels = np.arange(0.02, 1 - shares[1], 0.02)
    sparse, dense = (np.interp(levels, c.fdp[::-1], c.tpp[::-1]) for c in map(lf.tradeoff, models))
    crossings.append((ratio, *shares, sparse[4], dense[4], levels[dense > sparse].min(initial=np.inf)))
axes[1].set_ylabel("")
show(
    figure,
    "fig-sparsity",
    caption=rf"Figure 4 of {{cite:t}}`zhou2024`, at $\kappa^2 = {kappa2:g}$. Solved live.",
    alt="Two panels, each with the tradeoff curves of a sparser and of a denser signal.",
)

# %%
for ratio, few, many, sparse, dense, crossing in crossings:
    turn = f"The denser signal pulls ahead near an FDP of {crossing:.2f}." if crossing < 1 else ""
    say(rf"""
        At $\delta = {ratio:g}$ and an FDP of 0.1, the TPP is {sparse:.3f} for $s = {few:g}$ and {dense:.3f}
        for $s = {many:g}$. {turn}
    """)
if all(sparse > dense for *_, sparse, dense, _ in crossings):
    say("""
        The text beside the paper's Figure 4 says that high sparsity costs power, while its section 5 says
        that it helps when the target FDP is low. The second is right at the levels that people use. The
        first holds only at a large FDP, where a dense signal gains because the FDP cannot exceed $1 - s$.
    """)

# %% [markdown]
# (sec-strength)=
# ## Signal strength
#
# Doubling $\kappa^2$ helps, but less than one might think. Strong signals push the probabilities towards
# 0 and 1, where a label says little about any one coefficient.

# %%
figure, axes = plots.panels(4, height=2.7, sharex=True)
for ax, (ratio, share) in zip(axes, [(2, 0.1), (5, 0.1), (2, 0.5), (5, 0.5)], strict=True):
    for strength in (kappa2, 2 * kappa2):
        each = replace(model, delta=ratio, sparsity=share, kappa2=strength)
        lf.tradeoff(each).plot(ax, label=rf"$\kappa^2 = {strength:g}$")
    ax.set(title=rf"$\delta = {ratio:g}$, $s = {share:g}$", xlabel="TPP", ylabel="FDP")
plots.legend_below(figure)
show(
    figure,
    "fig-strength",
    caption="Figure 5 of {cite:t}`zhou2024`. Solved live.",
    alt="Four panels. In each, the stronger signal's curve lies to the right of the weaker one's.",
)

# %% [markdown]
# (sec-sample)=
# ## Sample size
#
# A study's designer cannot choose $s$ or $\kappa^2$, but can choose $\delta$. The paper gives
# $s = 0.1$ for this figure in its text and $s = 0.2$ in the caption, so we draw both.

# %%
ratios = [0.2, 0.5, 1, 2]
figure, axes = plots.panels(2, sharey=True)
for ax, share in zip(axes, (0.1, 0.2), strict=True):
    for ratio in ratios:
        lf.tradeoff(replace(model, delta=ratio, sparsity=share)).plot(ax, label=rf"$\delta = {ratio:g}$")
    ax.axhline(fdr, color=plots.GREY, linestyle="-", linewidth=0.8)
    ax.set_title(f"$s = {share:g}$")
axes[1].set_ylabel("")
plots.legend_below(figure, columns=4)
show(
    figure,
    "fig-sample",
    caption=rf"Figure 6 of {{cite:t}}`zhou2024`, at $\kappa^2 = {kappa2:g}$. The grey line marks an FDP of "
    rf"{fdr:g}. Solved live.",
    alt="Two panels of four curves, which move to the right as the sample grows.",
)

# %%
powers = pd.DataFrame(
    {
        f"$s = {share:g}$": [
            lf.power(replace(model, delta=ratio, sparsity=share), fdr, "lasso") for ratio in ratios
        ]
        for share in (0.1, 0.2)
    },
    index=pd.Index(ratios, name=r"$\delta$"),
)
table(powers, f"The lasso's limiting TPP at an FDP of {fdr:g}.", formats=dict.fromkeys(powers, ".3f"))
if fdr == 0.2 and (powers >= 0.2).eq(powers.index == 2, axis=0).all(axis=None):
    say(r"""
        The paper's example asks for a TPP of 0.2 at an FDP of 0.2, and concludes that only $\delta = 2$ is
        enough. That holds for both sparsities.
    """)

# %% [markdown]
# :::{admonition} Exercise: equal effects
# :class: dropdown
# Gaussian signals include many that are nearly zero. Give all signals the same size, with
# `signal="two-point"`, at $\delta = 5$ and the other values of this page. Does the power rise?
#
# It is {glue:text}`equal_power`, against {glue:text}`gaussian_power` for Gaussian signals. With a
# small sample the order can reverse, because then only a Gaussian's few largest effects can be found at all.
# :::
#
# ## What to take away
#
# - The penalty only moves a study along its curve. The curve itself is set by $\delta$, $s$, $\kappa^2$,
#   the signal's shape and the share of cases.
# - Read from the other side, a curve answers "how many samples?". {doc}`planning` does that for finite
#   studies.
# - To stop at a chosen FDP one must know where on the curve one is. {doc}`knockoffs` finds that out from the
#   data.

# %%
equal, gaussian = (
    lf.power(replace(model, delta=5, signal=shape), fdr, "lasso") for shape in ("two-point", "gaussian")
)
glue(equal_power=f"{equal:.2f}", gaussian_power=f"{gaussian:.2f}")
