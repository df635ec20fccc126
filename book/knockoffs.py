# %% [markdown]
# # Knockoffs, and what they cost
#
# **Can one stop at a chosen false discovery rate without knowing the truth, and how much power is lost?**
# Knockoffs do it, and we can compute the price. At level {glue:text}`level`, in the setting
# below, they find {glue:text}`corrected` of the signals, and a lasso that is told its true FDP finds
# {glue:text}`oracle`. The paper's formulas, as printed, give {glue:text}`printed`. Simulation gives
# {glue:text}`simulated`.

# %% tags=["parameters"]
delta = 2.0  # samples per predictor, for the numbers in the text and the right panels
other_delta = 1.0  # for the left panels
sparsity = 0.2  # the share of predictors that matter
kappa2 = 4.0  # the variance of the true log odds
fdr = 0.2  # the level in the text
features = 1000  # predictors in the simulations
replications = 100

# %% tags=["checks"]
import numpy as np

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.number("other_delta", other_delta)
plots.use_style()

# %% [markdown]
# ## The filter
#
# Give every predictor a *knockoff*: a fake column that is built without looking at the labels, and that
# could change places with the original without changing the predictors' joint law
# {cite:p}`barber2015,candes2018`. Under (A1) fresh Gaussian noise will do. Fit the lasso to all $2p$ columns,
# and let each variable compete with its own fake through the *lasso coefficient difference* (LCD), the
# paper's (22):
#
# $$
# W_j = |\hat\beta_j| - |\hat\beta_{j+p}| .
# $$ (eq-lcd)
#
# A signal tends to win. A null is indistinguishable from its knockoff, so the sign of its $W_j$ is a fair
# coin. The statistics below $-t$ therefore count, near enough, the nulls above $t$. Select those
# at or above
#
# $$
# \hat t = \min\left\{ t > 0 : \widehat{\mathrm{FDP}}(t) \le q \right\}, \qquad
# \widehat{\mathrm{FDP}}(t) = \frac{1 + \#\{j : W_j \le -t\}}{\max(\#\{j : W_j \ge t\}, 1)} ,
# $$ (eq-threshold)
#
# and nothing if no $t$ qualifies. The FDR is then at most $q$, in any sample size.

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2)
X, y, coef = model.draw(features, rng=0)
W = lf.lcd(X, lf.independent_knockoffs(X, rng=0), y, intercept=False)
selected = np.flatnonzero(lf.threshold(W, fdr) <= W)

# %%
say(f"""
    In this data set (seed 0) the filter selects {len(selected)} variables, of which
    {np.sum(coef[selected] == 0)} are false. There are {np.count_nonzero(coef)} signals to find.
""")

# %% [markdown]
# (sec-rescaling)=
# ## The limit, and a factor of two
#
# The fit with knockoffs is one more lasso, so the six equations apply to it. It has $2p$ columns and the
# same signals, so $\delta$ and $s$ are halved. What about $\kappa^2$?
#
# The paper halves it too, since $\lVert\beta\rVert^2/(2p) = \kappa^2/2$. But the equations assume (A1),
# which for $2p$ columns means a variance of $1/(2p)$, and these columns have $1/p$. To meet (A1) we must
# divide the columns by $\sqrt2$ and multiply the coefficients by $\sqrt2$. That doubles their mean square
# again:
#
# $$
# (\tilde\delta,\ \tilde s,\ \tilde\kappa^2) = \left(\frac\delta2,\ \frac s2,\ \kappa^2\right).
# $$ (eq-rescaling)
#
# It has to be so. $\kappa^2$ is the variance of the true log odds, and adding columns of noise cannot
# change how predictable the labels are. The library uses {eq}`eq-rescaling`, and the paper's version with
# `as_printed=True`. We have the paper's text but not its code, so we cannot tell which one drew its figures.
#
# Solve that problem at its tuned penalty. A variable has the score $U = \theta B + \nu Z$ and its knockoff
# an independent $U' = \nu Z'$, so on the original scale
#
# $$
# W = \frac{c}{\sqrt2}\,\big( |\operatorname{soft}(U, \tilde\lambda)| - |\operatorname{soft}(U',
# \tilde\lambda)| \big).
# $$ (eq-lcd-limit)
#
# The paper's (30) to (32) are probabilities of this one variable:
#
# $$
# \begin{aligned}
# \mathrm{tpp}(t) &= P(W \ge t \mid B \ne 0), \\
# \mathrm{fdp}(t) &= P(B = 0 \mid W \ge t), \\
# \widehat{\mathrm{fdp}}(t) &= P(W \le -t) \,/\, P(W \ge t).
# \end{aligned}
# $$ (eq-knockoff-limits)
#
# The paper's Theorem 3.1 covers functions that add a term for the variable to a term for its knockoff.
# The event $W \ge t$ is not of that form, so here too we lean on simulation. `lf.knockoff_limit` computes
# the limit of any function of the pair.
#
# (sec-bias)=
# ## How good is the estimated FDP?
#
# Nulls lose as often as they win. So the estimate exceeds the truth by exactly the *signals* that lose to
# their knockoffs, the paper's (34):
#
# $$
# \widehat{\mathrm{fdp}}(t) - \mathrm{fdp}(t) = \frac{s\, P(W \le -t \mid B \ne 0)}{P(W \ge t)} .
# $$ (eq-bias)

# %%
ratios = list(dict.fromkeys([other_delta, delta]))
versions = {"as printed": True, "corrected": False}
curves = {
    (version, ratio): lf.tradeoff(lf.Model(ratio, sparsity, kappa2), "knockoff", as_printed=as_printed)
    for version, as_printed in versions.items()
    for ratio in ratios
}
figure, axes = plots.panels(len(curves), len(ratios), height=2.7, sharey=True)
for ax, ((version, ratio), curve) in zip(axes, curves.items(), strict=True):
    shown = curve.tpp >= 0.02 * curve.tpp.max()
    ax.plot(curve.cutoff[shown], curve.fdp_hat[shown], "-", color=plots.RED, label="estimated fdp")
    ax.plot(curve.cutoff[shown], curve.fdp[shown], "--", color=plots.GREEN, label="true fdp")
    ax.set(title=rf"$\delta = {ratio:g}$, {version}", xlabel="threshold $t$", ylabel="FDP")
plots.legend_below(figure)
show(
    figure,
    "fig-estimate",
    caption=rf"Figure 7 of {{cite:t}}`zhou2024`, as printed and as corrected, at $s = {sparsity:g}$ and "
    rf"$\kappa^2 = {kappa2:g}$. The paper does not state this figure's setting, so we use that of its "
    rf"Figure 8. Solved live.",
    alt="In every panel the estimated FDP lies a little above the true one, and both fall as the threshold "
    "rises.",
)

# %%
curve = curves["corrected", delta]
if curve.fdp_hat.max() > fdr:
    say(f"""
        Where the estimate is {fdr:g}, the true FDP is
        {np.interp(fdr, curve.fdp_hat[::-1], curve.fdp[::-1]):.3f}. The filter errs on the safe side, by a
        margin that comes from signals too weak to beat noise.
    """)

# %% [markdown]
# (sec-decide)=
# ## Which curve is right?
#
# {numref}`fig-knockoffs` draws both versions beside the lasso's curve, and adds the filter itself, run on
# simulated data. Its penalty is tuned by leave-one-out, so the simulation uses neither theory.

# %%
settings = [
    {"delta": ratio, "sparsity": sparsity, "kappa2": kappa2, "features": features} for ratio in ratios
]
runs = load_study("knockoffs").results(settings, replications)
points = runs.groupby(["delta", "fdr"]).tpp.agg(["mean", "sem"])

figure, axes = plots.panels(len(curves), len(ratios), height=2.8, sharey=True, sharex="col")
for ax, ((version, ratio), curve) in zip(axes, curves.items(), strict=True):
    curve.plot(ax, estimated=True, color=plots.RED, linestyle="-", label="knockoffs, estimated fdp")
    curve.plot(ax, color=plots.GREEN, linestyle=":", label="knockoffs, true fdp")
    lf.tradeoff(curve.model).plot(ax, color=plots.BLUE, linestyle="--", label="lasso")
    mean, error = points.loc[ratio].to_numpy().T
    ax.errorbar(
        mean,
        points.loc[ratio].index,
        xerr=2 * error,
        fmt="o",
        color="black",
        label="the filter, at its level",
    )
    ax.set(title=rf"$\delta = {ratio:g}$, {version}", xlabel="TPP", ylabel="FDP")
    ax.set(xlim=(0, 1.25 * max(points.loc[ratio, "mean"].max(), 0.04)), ylim=(0, 0.65))
plots.legend_below(figure, columns=2)
show(
    figure,
    "fig-knockoffs",
    caption=rf"Figure 8 of {{cite:t}}`zhou2024`, as printed and as corrected, at $s = {sparsity:g}$ and "
    rf"$\kappa^2 = {kappa2:g}$. Curves are solved live. Points should lie on the solid curve. They are means "
    f"of {replications} runs with {features:,} predictors, with two standard errors, {runs.attrs['source']}.",
    alt="Tradeoff curves of knockoffs and the lasso, with simulated points, under the printed and the "
    "corrected rescaling.",
)

# %%
verdict = points.loc[delta].rename(columns={"mean": "Simulated", "sem": "Standard error"})
verdict["Corrected"] = [lf.power(model, level) for level in verdict.index]
verdict["As printed"] = [lf.power(model, level, as_printed=True) for level in verdict.index]
verdict["Lasso"] = [lf.power(model, level, "lasso") for level in verdict.index]
table(
    verdict.rename_axis("Level"),
    rf"Power at $\delta = {delta:g}$. The lasso is given the penalty at which its true FDP is the level.",
    formats=dict.fromkeys(verdict, ".3f"),
)
corrected, printed = ((verdict[name] - verdict.Simulated).abs().max() for name in ("Corrected", "As printed"))
say(f"""
    The corrected limit is never further than {corrected:.3f} from the simulation, and the printed one is as
    far as {printed:.3f}. {"The simulation decides for the correction." if printed > 3 * corrected else ""}
""")
if curve.fdp.max() > 0.5:
    at_half = np.interp(0.5, curve.fdp[::-1], curve.tpp[::-1]), lf.power(model, 0.5, "lasso")
    if at_half[0] < at_half[1]:
        say(f"""
            The paper's conclusion, that knockoffs lose power to the lasso at a large FDP, survives. At a true
            FDP of 0.5 they find {at_half[0]:.3f} of the signals, against {at_half[1]:.3f}.
        """)
glue(
    level=f"{fdr:g}",
    corrected=f"{lf.power(model, fdr):.0%}",
    printed=f"{lf.power(model, fdr, as_printed=True):.0%}",
    oracle=f"{lf.power(model, fdr, 'lasso'):.0%}",
    simulated=f"{np.interp(fdr, verdict.index, verdict.Simulated):.0%}"
    if 0.05 <= fdr <= 0.5
    else "no value at this level",
)

# %% [markdown]
# With a sparse signal, knockoffs can even beat the lasso, despite twice the columns. To reach a low FDP the
# lasso needs a large penalty. That shrinks the signals, and what it leaves unexplained becomes noise in every
# score. The filter fits at the tuned penalty and thresholds afterwards, which avoids that noise
# {cite:p}`weinstein2020`.
#
# (sec-plus-one)=
# ## The +1
#
# The paper's threshold (23) lacks the 1 in the numerator of {eq}`eq-threshold`. That is a standard rule,
# with the same limits, and the points above use it. But it controls only a modified FDR. With no signal
# at all, it selects something whenever the largest statistic is positive, which is half of the time.

# %%
rates = load_study("error_rates").results().groupby("signals")
columns = {
    "fdp_offset_0": "FDR without",
    "fdp_offset_1": "FDR with",
    "tpp_offset_0": "Power without",
    "tpp_offset_1": "Power with",
}
table(
    rates[list(columns)].mean().rename(columns=columns).rename_axis("Signals"),
    f"The threshold at level 0.1, without and with the +1. Stored means of {rates.size().min():,} data sets "
    f"with 400 rows and 200 predictors. Standard errors are at most "
    f"{rates[list(columns)].sem().max(axis=None):.3f}.",
    formats=".3f",
)

# %% [markdown]
# `lf.threshold` includes the +1 unless it is given `offset=0`. The price is that it selects either
# nothing or at least $1/q$ variables, which matters when signals are few. {doc}`planning` counts that cost.
#
# :::{admonition} Exercise: how often does a knockoff beat a real signal?
# :class: dropdown
# ```python
# import logitfdr as lf
#
# model = lf.Model(delta=2, sparsity=0.2, kappa2=4)
# lf.knockoff_limit(model, lambda own, truth, fake: (abs(fake) > abs(own)) & (truth != 0)) / model.sparsity
# ```
# With this page's parameters in the model, the answer is {glue:text}`beaten`. These are the signals behind
# {eq}`eq-bias`.
# :::
#
# ## What to take away
#
# - Knockoffs estimate the FDP from the data, on the safe side: the more so, the more weak signals there are.
# - Their limits come from the same six equations, with $\delta$ and $s$ halved and $\kappa^2$ unchanged.
# - Keep the +1 if you want the FDR itself controlled.

# %%
beaten = lf.knockoff_limit(model, lambda own, truth, fake: (abs(fake) > abs(own)) & (truth != 0))
glue(beaten=f"{beaten / sparsity:.2f}")
