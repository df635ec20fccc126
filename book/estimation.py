# %% [markdown]
# # Estimating the signal
#
# **The equations need $s$ and $\kappa^2$. Can data supply them?** Yes, from one lasso fit, when the
# predictors are independent. In {glue:text}`settings` simulated settings, the median estimate is never
# further than {glue:text}`bias` from the truth, and 90% intervals cover it at least {glue:text}`coverage` of
# the time. The same fit gives the FDP along the lasso path, with no knowledge of the signal at all. The
# paper lists both as open problems.

# %% tags=["parameters"]
delta = 2.0  # samples per predictor, in the worked example
sparsity = 0.1  # the share of predictors that matter
kappa2 = 4.0  # the variance of the true log odds
signal = "gaussian"  # or "two-point", for equal effects
prevalence = 0.5  # the share of cases
fdr = 0.1  # the target FDP
features = 1000
seed = 0

# %% tags=["checks"]
import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.count("features", features, least=100)
plots.use_style()

# %% [markdown]
# (sec-observables)=
# ## The unknowns can be observed
#
# The unknowns of the system look like mathematical devices, but {cite:t}`bellec2022` showed that a fit
# reveals them. Take a lasso with $m$ selected columns, residuals $e_i$ and weights
# $w_i = \rho''(x_i^\top\hat\beta)$. Replacing expectations by means in {eq}`eq-system-columns` and
# {eq}`eq-system-rows` gives
#
# $$
# \nu^2 = \frac{\overline{e^2}}{\delta}, \qquad
# \overline{\left(\frac{\gamma w}{1 + \gamma w}\right)} = \frac mn, \qquad
# c = \frac{\gamma n}{m},
# $$ (eq-observables)
#
# where a bar is a mean over the rows. With these, the two leave-one-out quantities of {doc}`equations` can be
# computed:
#
# $$
# u = \frac{\hat\beta}{c} + \frac pn X^\top e \;\approx\; \theta\beta + \nu Z, \qquad
# h_i = x_i^\top\hat\beta - \gamma e_i .
# $$ (eq-debiased-scores)
#
# Three steps lead from there to the signal.
#
# 1. **The scores give $s$ and $\theta\kappa$.** They are a spike and a slab, blurred by noise of known size.
#    Maximum likelihood finds the slab's weight $s$, and the signal's mean square $(\theta\kappa)^2$.
#    We weight the likelihood by $s^{-1/3}$, which removes a small upward bias when signals are weak.
# 2. **The scores and the fit give $\kappa\alpha$.** The mean of $u_j\hat\beta_j$ is
#    $\theta\kappa \cdot \kappa\alpha + \nu^2 c\, m/p$, by Stein's lemma.
# 3. **The labels give $\kappa$.** The covariance of $y$ and $h$ is
#    $\kappa\alpha\, E[Z\rho'(b_0 + \kappa Z)]$, and the share of cases is $E[\rho'(b_0 + \kappa Z)]$. These
#    are two equations in $\kappa$ and $b_0$.
#
# The interval for $s$ comes from its profile likelihood. The one for $\kappa^2$ carries the sampling error of
# the scores' mean square through steps 2 and 3, and adds the luck of drawing these particular coefficients.

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2, signal, prevalence)
X, y, coef = model.draw(features, rng=seed)
estimate = lf.estimate_model(X, y, signal)

# %%
shown = estimate.to_frame().rename(columns=str.capitalize).assign(Truth=[sparsity, kappa2])
table(
    shown.rename({"sparsity": "$s$", "kappa2": r"$\kappa^2$"}).rename_axis("Quantity"),
    f"One data set with {len(y):,} rows and {features:,} predictors (seed {seed}): estimates and 90% "
    f"intervals.",
    formats=".3g",
)
say(estimate.remark.replace("kappa2", r"$\kappa^2$"))

# %% [markdown]
# (sec-calibration)=
# ## How well it works

# %%
study = load_study("estimation")
runs = study.results()
runs["s_ratio"], runs["kappa2_ratio"] = runs.s_hat / runs.sparsity, runs.kappa2_hat / runs.kappa2
runs["s_covered"] = runs.eval("s_low <= sparsity <= s_high")
runs["kappa2_covered"] = runs.eval("kappa2_low <= kappa2 <= kappa2_high")
named = runs.query("signal == named and 1 < kappa2 < 10").groupby(
    ["signal", "delta", "sparsity", "kappa2", "prevalence"]
)
medians, coverage = named[["s_ratio", "kappa2_ratio"]].median(), named[["s_covered", "kappa2_covered"]].mean()

figure, axes = plots.panels(2, sharey=True, sharex=True)
for ax, (name, title) in zip(axes, {"s": "$s$", "kappa2": r"$\kappa^2$"}.items(), strict=True):
    for law, marker in {"gaussian": "o", "two-point": "s"}.items():
        ax.plot(
            medians.loc[law, f"{name}_ratio"],
            coverage.loc[law, f"{name}_covered"],
            marker,
            linestyle="",
            label=f"{law} signals",
        )
    ax.axhline(0.9, color=plots.GREY, linewidth=0.8)
    ax.axvline(1, color=plots.GREY, linewidth=0.8)
    ax.set(title=title, xlabel="median estimate over truth", xlim=(0.8, 1.2), ylim=(0.75, 1))
axes[0].set_ylabel("coverage of 90% intervals")
plots.legend_below(figure)
show(
    figure,
    "fig-calibration",
    caption=rf"Each point is one setting, with {named.size().min()} stored data sets of 1,000 predictors: "
    rf"$\delta$ of 1 or 2, $s$ of 0.05 or 0.1, $\kappa^2$ of 2 or 4, and 50% or 30% cases. A coverage has a "
    rf"standard error near 0.02. Not in the paper.",
    alt="Two clouds of points, near a ratio of one and at or above a coverage of 0.9.",
    data=medians.join(coverage).reset_index(),
)
glue(
    settings=len(medians),
    bias=f"{(medians - 1).abs().max(axis=None):.0%}",
    coverage=f"{coverage.min(axis=None):.0%}",
)

# %% [markdown]
# **The law must be named.** The data show how many scores stand out, but not how many signals hide in the
# noise. Only the slab's shape says that. So $s$ depends on the law that is named, while $\kappa^2$
# depends on it much less.

# %%
usual = runs.query("delta == 2 and sparsity == 0.1 and kappa2 == 4 and prevalence == 0.5").groupby(
    ["signal", "named"]
)
wrong = usual[["s_hat", "kappa2_hat"]].median().join(usual[["s_covered", "kappa2_covered"]].mean())
wrong.columns = ["Median $s$", r"Median $\kappa^2$", "Covers $s$", r"Covers $\kappa^2$"]
table(
    wrong.rename_axis(["True law", "Named law"]),
    r"Naming the right and the wrong law, when $s = 0.1$, $\kappa^2 = 4$ and $\delta = 2$. Stored "
    r"simulations.",
    formats=".3g",
)

# %%
silent, separable = runs.query("kappa2 < 1"), runs.query("kappa2 > 10")
say(rf"""
    **Sometimes the data cannot tell**, and the interval says so. With no signal, the interval for $\kappa^2$
    reached down to 0 in {silent.kappa2_low.eq(0).mean():.0%} of the stored data sets. With labels that are
    almost a function of $X$ ($\kappa^2 = 10^4$), it reached up to infinity in
    {np.isinf(separable.kappa2_high).mean():.0%}. With correlated columns the method does not apply, and both
    intervals cover everything. In each case `remark` gives the reason in words.
""")

# %% [markdown]
# (sec-plug-in)=
# ## The plug-in, and the bootstrap
#
# The paper reads $s$ and $\kappa^2$ straight from a cross-validated lasso, notes that this is biased,
# and suggests the bootstrap as a remedy. A bootstrap can be used in two ways: average the resampled
# estimates, or use them to estimate the bias and subtract it.

# %%
rivals = load_study("plug_in").results().groupby("method", sort=False)
quartiles = {
    title: rivals[name].apply(
        lambda v: f"{v.median():.3g} ({v.quantile(0.25):.2g} to {v.quantile(0.75):.2g})"
    )
    for title, name in {"$s$, truly 0.1": "s_hat", r"$\kappa^2$, truly 4": "kappa2_hat"}.items()
}
table(
    pd.DataFrame(quartiles).rename({"estimate_model": "`estimate_model`"}).rename_axis("Estimate"),
    r"Medians and quartiles over 40 stored data sets with $\delta = 2$ and 1,000 predictors, with 20 "
    r"resamples of the rows each.",
)

# %% [markdown]
# The bootstrap does not repair the plug-in. A resample repeats rows, so it behaves like a smaller and
# noisier study. The lasso selects still more columns there, and the change says little about the
# original bias.
#
# (sec-path-fdp)=
# ## A penalty for a target FDP
#
# By {eq}`eq-lasso-limits`, the lasso selects about $2p(1 - s)\Phi(-\lambda/\nu)$ nulls, and $\nu$ is
# observed. So
#
# $$
# \widehat{\mathrm{FDP}}(\lambda) = \frac{2\,\hat p_0\, \Phi(-\lambda/\nu)}{\text{number selected}},
# $$ (eq-path-fdp)
#
# where $\hat p_0$ bounds the number of nulls: twice the number of scores in the middle half of the
# null law, and never more than $p$. No law is assumed for the signal. For a target FDP, take the least
# penalty whose estimate meets it.

# %% tags=["show-input"]
path = lf.estimate_fdp(X, y)
chosen = path.selected(fdp=fdr)

# %%
figure, (left, right) = plots.panels(2)
path.plot(left)
left.plot(path.size, path.support[:, coef == 0].sum(axis=1) / np.maximum(path.size, 1), label="true")
left.set_title("one path")
left.legend()

targets = load_study("path_fdp").results().groupby(["delta", "sparsity", "prevalence"], sort=False)
right.plot([0, 0.42], [0, 0.42], "-", color=plots.GREY, linewidth=0.8)
for (ratio, share, cases), part in targets:
    rates = part.groupby("target").fdp.agg(["mean", "sem"])
    label = rf"$\delta = {ratio:g}$, $s = {share:g}$" + (f", {cases:.0%} cases" if cases != 0.5 else "")
    right.errorbar(
        rates.index,
        rates["mean"],
        2 * rates["sem"],
        marker="o",
        linewidth=1.2,
        label=label if share > 1e-3 else "no signal",
    )
right.set(title="many data sets", xlabel="target FDP", ylabel="mean true FDP")
figure.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=3)
show(
    figure,
    "fig-path-fdp",
    caption="Left: the estimated and the true FDP along the worked example's path, computed live. Right: the "
    "FDR at the chosen penalty, with two standard errors, from 200 stored data sets with 500 predictors in "
    "each setting. Not in the paper.",
    alt="The estimated FDP follows the true one along a path, and the mean FDP lies on or below the target.",
)
say(f"""
    In the worked example, a target of {fdr:g} selects {chosen.sum()} columns, of which
    {np.sum(coef[chosen] == 0)} are false. This rests on the limit and on independent columns, so it has none
    of the guarantee of knockoffs. It needs no fake columns, though, and gives the same answer every time.
""")

# %% [markdown]
# :::{admonition} Exercise: from a pilot to a plan
# :class: dropdown
# Treat the worked example as a pilot study. What power would knockoffs have with twice the sample?
#
# Double `delta` in `estimate.model` and call `lf.power`. At this page's level the answer is
# {glue:text}`doubled`. The true model gives {glue:text}`truth`.
# :::
#
# ## What to take away
#
# - One lasso fit reveals the noise level of its own scores, and from it $s$, $\kappa^2$ and the path's FDP.
# - The estimate of $s$ is only as good as the law that you name. That of $\kappa^2$ depends on it less.
# - All of this needs independent columns. For real tables, see {doc}`your-data`.

# %%
bigger = [
    lf.Model(2 * delta, each.sparsity, each.kappa2, signal, prevalence) for each in (estimate.model, model)
]
glue(doubled=f"{lf.power(bigger[0], fdr):.2f}", truth=f"{lf.power(bigger[1], fdr):.2f}")
