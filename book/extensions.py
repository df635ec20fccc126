# %% [markdown]
# # Other penalties, signals and error rates
#
# **Do the ideas that the paper describes, but does not plot, work as described?** Mostly. Its theory
# for SCAD and MCP is right, but it describes an oracle, which the two-stage fits below do not approach. Its
# limits for the signed-max statistic hold once a missing penalty is filled in. Its Poisson rule for the
# $k$-familywise error rate does not hold its level, and a negative binomial rule does.

# %% tags=["parameters"]
delta = 2.0  # samples per predictor
sparsity = 0.1  # the share of predictors that matter
kappa2 = 2.0  # the variance of the true log odds
fdr = 0.1  # the level at which signal laws are compared
effects = [1.0, 1.0, 1.0, 2.0, 5.0]  # a sample of effects: only their proportions matter
features = 500  # predictors in the simulations
replications = 100

# %% tags=["checks"]
from dataclasses import replace

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.selection.knockoffs.familywise import allowed_negatives, error_chance
from logitfdr.studies import load_study

for effect in effects:
    checks.number("effects", effect)
plots.use_style()

# %% [markdown]
# (sec-penalties)=
# ## Penalties as weights
#
# The lasso shrinks large and small coefficients alike. Concave penalties shrink the large ones less, and
# the paper handles them by their tangent: a lasso in which coefficient $j$ has its own weight $w(|\beta_j|)$,
# the penalty's slope there.
#
# | Penalty | Weight $w(x)$ | Default $a$ |
# |:--|:--|--:|
# | SCAD {cite:p}`fan2001` | $\lambda$ up to $x = \lambda$, then $(a\lambda - x)_+/(a - 1)$ | 3.7 |
# | MCP {cite:p}`zhang2010` | $(\lambda - x/a)_+$ | 2 |
# | Bridge | $\lambda a x^{a-1}$ | 0.5 |
# | Adaptive lasso {cite:p}`zou2006` | $\lambda / x^a$ | 1 |
#
# In the system, $w(B)$ takes the place of $\lambda$ and nothing else changes. But $B$ is the *true*
# coefficient. The weights know which variables matter, so these limits are an oracle's. A user must take
# the weights from a first fit, which is what `two_stage` does. The authors say so themselves,
# and note that this case needs a second analysis.

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2)
oracle = lf.solve(model, lam=1.0, penalty="mcp")

X, y, coef = model.draw(features, rng=0)
staged = lf.two_stage(X, y, "mcp", lams=1.0, intercept=False)

# %%
setting = {"delta": delta, "sparsity": sparsity, "kappa2": kappa2, "features": features}
runs = load_study("penalties").results([setting], replications)
points = runs.groupby(["penalty", "weights", "lam"])[["tpp", "fdp"]].mean()
titles = {"scad": "SCAD", "mcp": "MCP", "bridge": "bridge", "adaptive": "adaptive lasso"}
lasso = lf.tradeoff(model)

figure, axes = plots.panels(4, height=2.7, sharex=True, sharey=True)
for ax, (penalty, title) in zip(axes, titles.items(), strict=True):
    lasso.plot(ax, color=plots.GREY, linestyle="--", label="lasso, limit")
    limit = lf.solve(model, np.geomspace(points.loc[penalty, "oracle"].index.min(), 30, 60), penalty)
    ax.plot(limit.tpp, limit.fdp, "-", color=plots.BLUE, label="oracle weights, limit")
    ax.plot(
        *points.loc[penalty, "oracle"].to_numpy().T, "o", color=plots.BLUE, label="oracle weights, simulated"
    )
    ax.plot(
        *points.loc[penalty, "data"].to_numpy().T, "s", color=plots.ORANGE, label="two-stage fit, simulated"
    )
    ax.set(title=title, xlabel="TPP", ylabel="FDP")
plots.legend_below(figure, columns=2)
show(
    figure,
    "fig-penalties",
    caption=rf"Oracle and two-stage fits at $\delta = {delta:g}$, $s = {sparsity:g}$ and "
    rf"$\kappa^2 = {kappa2:g}$. Lines are solved live. Points are means of {replications} fits with "
    rf"{features:,} predictors at five penalties, {runs.attrs['source']}. Not in the paper.",
    alt="In four panels, the oracle curves lie far to the right of the lasso's, and the two-stage fits lie "
    "close to it.",
)

# %%
gain = (points.tpp - np.interp(points.fdp, lasso.fdp[::-1], lasso.tpp[::-1])).groupby("weights").max()
say(f"""
    At an equal FDP, the oracle's weights raise the TPP above the lasso's by as much as {gain["oracle"]:.2f}.
    The largest gain of any two-stage fit is {gain["data"]:.2f}.
""")

# %% [markdown]
# The bridge and the adaptive lasso make the difference plain, because their weight at zero is infinite.
#
# - **For the oracle**, every null has an infinite weight, so it is never selected. The FDP is exactly 0 at
#   every penalty, and the curve lies on the axis. That says nothing about a method: the answer was put into
#   the weights.
# - **For the two-stage fit**, the infinite weight falls on every column that the first lasso dropped. The
#   second stage can only prune. It removes small false discoveries, and can never recover a missed signal.
#
# SCAD and MCP have the finite weight $\lambda$ at zero, so nulls can enter in both versions. Their
# weight is zero for large coefficients, which can make the problem unsolvable: see {ref}`sec-unpenalised`.
#
# (sec-laws)=
# ## Any law for the signals
#
# The paper plots Gaussian signals, but the system takes any law for $B'$. A `Signal` is a mixture of
# Gaussians and point masses, and a plain list is a sample of effects. Each is rescaled to the model's
# $\kappa^2$.

# %% tags=["show-input"]
laws = {
    "Gaussian": "gaussian",
    "equal effects": "two-point",
    "many small, few large": lf.Signal(means=[0, 0], sds=[1, 5], weights=[9, 1]),
    "the sample `effects`": effects,
}
models = {name: replace(model, signal=law) for name, law in laws.items()}

# %%
ratios = np.geomspace(0.25, 32, 22)
figure, (ax,) = plots.panels(1, height=3.8)
for name, each in models.items():
    ax.plot(
        ratios, [lf.power(replace(each, delta=ratio), fdr) for ratio in ratios], label=name.replace("`", "")
    )
ax.set(xscale="log", xlabel=r"samples per predictor $\delta$", ylabel="power")
ax.legend()
show(
    figure,
    "fig-laws",
    caption=rf"The limiting power of knockoffs at level {fdr:g}, for four signal laws with the same "
    rf"$s = {sparsity:g}$ and $\kappa^2 = {kappa2:g}$. Solved live; not in the paper.",
    alt="Power rises with the sample for every law: abruptly for equal effects, slowly for the others.",
)

# %% [markdown]
# Equal effects are all missed or all found within a narrow range of samples. Unequal ones give up their
# largest members early and their smallest very late. The shape matters as much as $\kappa^2$, which is
# why a plan must state it.
#
# (sec-lsm)=
# ## The signed-max statistic
#
# Let $Z_j$ be the largest penalty at which column $j$ is in the fit. The *lasso signed max* (LSM), the
# paper's (21), is the entry penalty of whichever of a pair comes first, negative if that is the knockoff:
#
# $$
# W_j = \operatorname{sign}(Z_j - Z_{j+p}) \max(Z_j, Z_{j+p}).
# $$ (eq-lsm)
#
# On a grid of penalties many columns would tie. `lf.lsm` locates each entry between the grid's points.
#
# A variable has $W_j \ge t$ when it is in the fit at $\lambda = t$ and got there before its knockoff.
# With the scores $U$ and $U'$ of {eq}`eq-lcd-limit`, the paper's (36) to (41) all follow from
#
# $$
# \begin{aligned}
# P(W \ge t) &\approx P\big(|U| > \max(\tilde t, |U'|)\big), \\
# P(W \le -t) &\approx P\big(|U'| > \max(\tilde t, |U|)\big),
# \end{aligned}
# $$ (eq-lsm-limit)
#
# where $\tilde t = t/\sqrt2$. The paper does not say at which penalty $\theta$ and $\nu$ are to be taken. We
# solve the system at $\lambda = t$. That is an approximation, because an order of entry involves several
# penalties at once. The table shows how good it is, in the setting of the paper's Figure 8.

# %%
counts = load_study("signed_max").results().groupby("threshold")
mean, reference = counts.mean(), lf.Model(2, 0.2, 4)
limit = lf.tradeoff(reference, "knockoff-lsm", cutoffs=mean.index)
chosen, signals = mean.false + mean.true, mean.features * mean.sparsity
simulated = {
    "TPP": (mean.true / signals, limit.tpp),
    "FDP": (mean.false / chosen, limit.fdp),
    "Estimated FDP": ((mean.negative_nulls + mean.negative_signals) / chosen, limit.fdp_hat),
    "Bias": (mean.negative_signals / chosen, limit.bias),
}
cells = {name: [f"{a:.3f} ({b:.3f})" for a, b in zip(*pair, strict=True)] for name, pair in simulated.items()}
table(
    pd.DataFrame(cells, mean.index.rename("$t$")),
    r"LSM statistics at $\delta = 2$, $s = 0.2$ and $\kappa^2 = 4$: simulated, and the limit in brackets. "
    rf"Stored counts from 100 data sets with 500 predictors. The TPP's standard error is at most "
    rf"{(counts.true.sem() / signals).max():.3f}.",
)
say(f"""
    At level 0.2 in this setting, LSM has a limiting power of {lf.power(reference, 0.2, "knockoff-lsm"):.3f}
    and LCD of {lf.power(reference, 0.2):.3f}. LSM compares columns at a large penalty, and so shares the
    lasso's extra noise.
""")

# %% [markdown]
# (sec-fwer)=
# ## At most $k - 1$ false discoveries
#
# Sometimes the *number* of false discoveries $V$ matters more than their share. The $k$-familywise error
# rate is $P(V \ge k)$. To control it, go down the statistics in order of size, select the positive ones,
# and stop at the $v$-th negative one: the paper's (24).
#
# How large may $v$ be? The nulls' signs are fair coins. At worst every negative statistic is a null's,
# and then $V$ is the number of heads before the $v$-th tail. That is negative binomial {cite:p}`janson2016`:
#
# $$
# P(V \ge k) \le \sum_{i \ge k} \binom{i + v - 1}{i} 2^{-(i + v)} .
# $$ (eq-fwer)
#
# The paper's (27) uses a Poisson law with the same mean $v$, and calls it conservative. But the negative
# binomial's variance is $2v$, twice the Poisson's, so the Poisson tail is too light and allows too large a
# $v$.

# %% tags=["show-input"]
W = lf.lcd(X, lf.independent_knockoffs(X, rng=0), y, intercept=False)
cutoff = lf.familywise_threshold(W, k=10, level=0.1)  # rule="poisson" gives the paper's

# %%
trials = load_study("error_rates").results()
rows = []
for k in (5, 10, 20):
    for rule in ("negative-binomial", "poisson"):
        v = allowed_negatives(k, 0.1, rule)
        errors = trials[f"false_{rule}_{k}"].ge(k).groupby(trials.signals).mean()
        name = rule.capitalize().replace("-", " ")
        rows.append(
            {"$k$": k, "Rule": name, "$v$": v, "Worst case": error_chance(k, v)}
            | errors.add_suffix(" signals").to_dict()
        )
table(
    pd.DataFrame(rows),
    "The chance of $k$ or more false discoveries, at level 0.1. The worst case is {eq}`eq-fwer`. The other "
    "columns are stored simulations of 2,000 data sets each, with 400 rows and 200 predictors; their "
    "standard errors are below 0.01.",
    formats=".3f",
)

# %% [markdown]
# The paper's argument is that signals supply some of the $v$ negatives, which leaves fewer to the nulls.
# That is true, and it helps when weak signals are plentiful, as in the last column. It does not help
# when nulls dominate, which is the sparse case that the paper is about.
#
# :::{admonition} Exercise: the ordinary familywise error rate
# :class: dropdown
# What can knockoffs select if even one false discovery is an error, at level 0.1?
#
# Nothing. With $k = 1$ and $v = 1$, {eq}`eq-fwer` is the chance that the first null is positive, which is
# one half. The least $k$ that works at this level is {glue:text}`least_k`.
# :::
#
# ## What to take away
#
# - Curves computed from $w(B)$ are an oracle's. Judge a concave penalty by its two-stage fit.
# - State the shape of the signal: it changes the power as much as its strength does.
# - For $k$-familywise control, use the negative binomial rule. It is the library's default.

# %%
glue(least_k=next(k for k in range(1, 10) if allowed_negatives(k, 0.1)))
