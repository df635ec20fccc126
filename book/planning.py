# %% [markdown]
# # Planning a study
#
# **How many samples do I need?** {glue:text}`answer` That rests on guesses which nobody can make well, so a
# plan also shows how the answer moves with them: here from {glue:text}`fewest` to {glue:text}`most`. Change
# the parameters below to plan your own study, or use the command `logitfdr plan`.

# %% tags=["parameters"]
features = 500  # candidate predictors
signals = 25  # how many of them matter
odds_ratio = 1.5  # of each signal, per standard deviation
fdr = 0.1  # the level
power = 0.8  # the expected share of the signals that is found
prevalence = 0.5  # the share of cases
signal = "two-point"  # equal effects; or "gaussian"
method = "auto"  # the default of `select`; or "knockoff", "knockoff-lsm" or "lasso"

# %% tags=["checks"]
from dataclasses import replace

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.planning.finite import coefficient_difference_power
from logitfdr.planning.predicted import find_method
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.count("signals", signals, most=features - 1)
checks.number("odds_ratio", odds_ratio)
checks.number("power", power, 0, 1)
find_method(method)
plots.use_style()

# %% [markdown]
# ## A plan
#
# A study measures $p$ candidate predictors on $n$ samples. Of these, $k$ are *signals*: they have non-zero
# coefficients in the logistic model {eq}`eq-model`. A method selects some predictors, and holds the false
# discovery rate at a level $q$. Its *power* is
#
# $$
# \Pi(n, q, \kappa^2) = E\left[\frac{\text{signals selected}}{k}\right],
# $$ (eq-plan-power)
#
# where the mean is over the data and over the signals' places, signs and sizes. So power is a share of the
# signals, and not the chance of finding any one. Given the power and two of its three arguments,
# `sample_size` solves for the third. The rest of this chapter says how $\Pi$ is computed.
#
# The usual formula for logistic regression plans one test of one predictor {cite:p}`hsieh1998`. Formulas for
# the FDR plan many tests, each of which ignores the other predictors {cite:p}`jung2005`. Here all predictors
# are in one model, as in section 2.3.1 of {cite:t}`zhou2024`, who read a sample size off a family of
# tradeoff curves.

# %% tags=["show-input"]
study = {
    "features": features,
    "signals": signals,
    "prevalence": prevalence,
    "signal": signal,
    "method": method,
}
plan = lf.sample_size(**study, odds_ratio=odds_ratio, fdr=fdr, power=power)

# %%
say(f"`print(plan)` gives a sentence for a proposal:\n\n> {plan}")
goal = f"{power:.0%} of {signals} signals among {features:,} predictors"
glue(answer=f"To find {goal}, at an odds ratio of {odds_ratio:g} and an FDR of {fdr:g}, you need {plan.n:,}.")

# %% [markdown]
# Often the budget fixes the sample, and the question is what it can buy. Section 2.3.2 of the paper asks
# which level a wanted power needs. One can equally ask for the least effect that can be found.

# %% tags=["show-input"]
budget = round(0.85 * plan.n)
level = lf.sample_size(**study, odds_ratio=odds_ratio, n=budget, power=0.9 * power)
effect = lf.sample_size(**study, fdr=fdr, n=budget, power=0.9 * power)

# %%
figure, axes = plots.panels(3, columns=3, height=2.8, sharey=True)
for ax, each in zip(axes, (plan, level, effect), strict=True):
    each.plot(ax).set_ylabel("power" if each is plan else "")
show(
    figure,
    "fig-plans",
    caption=f"The curves that come with the three plans. The last two have {budget:,} samples. Computed "
    f"live; not in the paper.",
    alt="Three rising curves of power: against the sample size, the level and the signal strength.",
)
say(f"""
    With {budget:,} samples, a power of {0.9 * power:.2g} needs a level of {level.fdr:.2g}, or else an odds
    ratio of {effect.odds_ratio:.2f}. A goal that nothing can meet raises `NoSolutionError`, which says what
    could be reached.
""")

# %% [markdown]
# ## Stating the effects
#
# With $k$ signals of the same odds ratio per standard deviation, the log odds have variance
#
# $$
# \kappa^2 = k \,(\log \mathrm{OR})^2 .
# $$ (eq-odds-ratio)
#
# If the effects differ, $\log \mathrm{OR}$ stands for their root mean square. The third measure is the AUC of
# the *true* model: the chance that a random case has higher true log odds than a random control. It depends
# only on $\kappa^2$ and the prevalence. It is often the easiest to guess, but remember that a published,
# fitted model's AUC is lower.
#
# (sec-sensitivity)=
# ## How far the plan rests on guesses
#
# Nobody knows $k$, how unequal the effects are, or how correlated the predictors will be. So every plan
# carries a table that changes these one at a time, and the command always prints it.

# %% tags=["show-input"]
changes = plan.sensitivity()

# %%
reachable = changes.named[np.isfinite(changes.named)]
glue(fewest=round(reachable.min()), most=round(reachable.max()))
headers = {"named": "To name a signal", "within_sets": "To find it within a set", "source": "By"}
table(
    changes.replace(np.inf, np.nan).rename(columns=headers).rename_axis("Change"),
    "The samples needed when one assumption changes. An empty cell is out of reach. Other numbers of signals "
    "keep the odds ratio. Computed live.",
    ",.0f",
)

# %% [markdown]
# The number of signals matters most when the effect is stated as an AUC, which more signals must share. Give
# several guesses. The plan is then for the least favourable, and its table has the others.

# %% tags=["show-input"]
cautious = lf.sample_size(features=500, signals=[3, 10, 30], auc=0.85, power=0.8)

# %%
sizes = cautious.sensitivity().named
say(f"""
    At an AUC of 0.85, guesses of 3, 10 and 30 signals need {sizes["3 signals"]:,.0f},
    {sizes["10 signals"]:,.0f} and {cautious.n:,} samples.
""")

# %% [markdown]
# ## Cohorts and case-control studies
#
# A cohort takes its cases as they come. A case-control study draws them apart from the controls, so that
# cases are $w_1$ times, and controls $w_0$ times, as common as in the population. That adds $\log(w_1/w_0)$
# to the intercept and leaves the odds ratios alone {cite:p}`prentice1979`. But it changes the law of the true
# log odds $t$, and so the information in a row, which is the mean variance of its label:
#
# $$
# I = E\left[\frac{w_1\rho'(t)\; w_0\rho'(-t)}{w_1\rho'(t) + w_0\rho'(-t)}\right],
# \qquad t \sim N(b_0, \kappa^2).
# $$ (eq-row-information)
#
# In a cohort $w_0 = w_1 = 1$ and $I = E[\rho''(t)]$. Unless you give `population_prevalence`, a case-control
# plan holds for the less favourable of a rare outcome (1%) and one as common as in the sample. Matched
# designs need conditional logistic regression, and are not covered.

# %%
common = {"features": features, "signals": signals, "odds_ratio": odds_ratio, "fdr": fdr, "power": power}
designs = {
    "Cohort with 50% cases": {},
    "Cohort with 5% cases": {"prevalence": 0.05},
    "Case-control, 1 control per case": {"controls_per_case": 1},
    "Case-control, 4 controls per case": {"controls_per_case": 4},
}
others = [lf.sample_size(**common, signal=signal, method=method, **each) for each in designs.values()]
table(
    pd.DataFrame(
        [(each.n, each.cases, each.controls) for each in others],
        pd.Index(designs, name="Design"),
        ["Samples", "Cases", "Controls"],
    ),
    "The same goal under four designs. Computed live.",
)

# %% [markdown]
# (sec-finite)=
# ## Independent predictors: from the limit to a finite study
#
# The limits have infinitely many signals, and a real study may have ten. The limit still describes each
# *single* statistic well. What it misses is the rule that turns $p$ statistics into a selection. So we draw
# the statistics from their limiting law, apply the real rule, and average over many such draws. No model is
# fitted.
#
# **Knockoffs.** The limits of {doc}`knockoffs` give $P(W \ge t)$ and $P(W \le -t)$ at every $t$, for a signal
# and for a null. That is the whole law of the statistic $W$. We draw $k$ signals and $p - k$ nulls from it,
# and apply the threshold {eq}`eq-threshold`. Its +1 now matters: the filter selects at least $1/q$ variables
# or none, so it must find most of a few signals to report any.

# %%
ratios = np.geomspace(0.4, 6, 16)
models = [lf.Model(ratio, 0.05, 4, "two-point", 0.5) for ratio in ratios]
figure, (ax,) = plots.panels(1, height=3.7)
ax.plot(ratios, [lf.power(each, 0.1) for each in models], label="the limit")
for count in (50, 20, 10, 8):
    ax.plot(
        ratios,
        [coefficient_difference_power(each, 20 * count, 0.1) for each in models],
        label=f"{count} signals",
    )
ax.set(xlabel=r"samples per predictor $\delta$", ylabel="power")
plots.legend_below(figure)
show(
    figure,
    "fig-finite",
    caption=r"The knockoff filter at level 0.1, with equal effects, $s = 0.05$ and $\kappa^2 = 4$. Computed "
    r"live; not in the paper.",
    alt="With fewer signals the power curve falls further below the limit. With eight signals it stays low "
    "for ever.",
)

# %% [markdown]
# **The default method** of {doc}`selecting` has no such threshold, and can find a lone signal. Given all the
# other coefficients, it sees the log odds ratio $b_j$ of predictor $j$ through Gaussian noise:
#
# $$
# \hat b_j \sim N\left(b_j, \; \frac{1}{n\, I(e)}\right).
# $$ (eq-plan-noise)
#
# Here $e$ is the part of $\kappa^2$ that the other signals' estimates explain, and $I(e)$ is the information
# in a label whose remaining variance $\kappa^2 - e$ acts as noise. With $e = \kappa^2$ it is
# {eq}`eq-row-information`. Less noise explains more, and the two are solved together as for the best possible
# method, in {eq}`eq-best-noise` and {eq}`eq-best-explained`. We make two allowances, which are heuristic. A
# signal does not help to find itself, so $e$ becomes $e(1 - 1/k) + \kappa^2/2k$. And the method does not know
# the effects' law, so each signal keeps the posterior variance that its prior leaves.
#
# For each drawn study, the method's prior then gives predictor $j$ a probability $\varepsilon_j$ of being no
# signal:
#
# $$
# \varepsilon_j = \sum_\phi P(b_j = 0 \mid \hat b_j, \phi)\, P(\phi \mid \hat b_1, \dots, \hat b_p),
# $$ (eq-plan-errors)
#
# where $\phi$ runs over a grid of the prior's unknowns: the share of signals and their sizes. We then select
# as the method does: the longest list, in order of $\varepsilon_j$, whose mean $\varepsilon_j$ is at most
# $q$, leaving out any that is too doubtful by itself. On independent predictors nothing can stand in for a
# signal, so the method's sets and its tests of them are left out. When cases are rare, we also average over
# how many a cohort happens to hold.
#
# (sec-correlated)=
# ## Correlated predictors
#
# Give `correlation`, for $\rho^{|i-j|}$ between predictors $i$ and $j$, or a `pilot` table of predictors.
# A pilot's correlations $\Sigma$ are shrunk towards independence, since it has few rows.
#
# ```bash
# logitfdr plan --features 30 --signals 5 --odds-ratio 2 --power 0.8 --correlation 0.5
# ```
#
# Correlation makes a signal hard to tell from its neighbours. Where the data cannot, the default method
# reports a set: "at least one of these". So there are two powers, to *name* a signal and to find it at least
# *within a set*. A plan gives both, and aims at the first unless you ask for `within_sets`.
#
# **An approximation.** At the true coefficients, the score $X^\top(y - \rho'(Xb))$ is nearly
# $N(0, nI\Sigma)$. So in a model $M$ that holds all the signals, signal $j$ has the z-score
#
# $$
# \begin{gathered}
# z_j(M) = |b_j| \sqrt{n\, I\, \big(1 - R_j^2(M)\big)} + Z_j(M), \\
# Z_j(M) \sim N(0, 1),
# \end{gathered}
# $$ (eq-plan-z)
#
# where $R_j^2(M)$ is the share of predictor $j$'s variance that the others in $M$ explain. This is the
# variance inflation of {cite:t}`hsieh1998`. We follow three models: the signals alone, $S$; the signals with
# the one null that best stands in for $j$, $S^+$; and all predictors, $A$. A signal counts as
#
# - found within a set if $z_j(S) > \tau$;
# - named if, besides, $z_j(S^+)$ and $z_j(A)$ both exceed $\Phi^{-1}(1 - q)$;
# - selected by a method without sets if $z_j(A) > \tau$.
#
# The threshold $\tau$ is the one at which independent predictors get the power of the last section. The
# approximate power $\tilde\Pi(n)$ is the share of many drawn signals that pass. It takes a fraction of a
# second, and supplies the correlated rows of a plan's table.
#
# **The simulation.** The plan itself is not left to the approximation. It runs `select` on batches of
# simulated studies with Gaussian rows, and repeats three steps.
#
# 1. Estimate the power from the batches near the goal. A logistic regression predicts, from its three
#    z-scores, the chance $c$ that a signal is found. The mean of $c$ is known from the approximation's many
#    draws, so it serves as a control variate:
#
#    $$
#    \hat\Pi = E[c] + \operatorname{mean}(\text{found} - c).
#    $$
#
#    Only what the z-scores cannot predict is left to chance.
# 2. Find the efficiency $\eta$ at which $\tilde\Pi(\eta n) = \hat\Pi$.
# 3. Run the next batch at the $n$ where $\tilde\Pi(\eta n)$ meets the goal.
#
# It stops when $\hat\Pi$ is at the goal and its standard error is about 0.01, which takes a few hundred
# studies, each with short chains. The largest tables get fewer, and the plan states its error. It gives up
# only at the end of the range: a plan may simulate 5,000 correlated predictors and 20 million cells.
#
# The same simulation serves methods that have no theory, such as those of {doc}`mirrors`. It also replaces
# the theory where that was found to be out by more than 0.05: when a class has fewer than 30 rows, or the AUC
# is above 0.98. The lasso alone needs none, since the limits of {doc}`correlated` cover it.
#
# (sec-pilot-strength)=
# ## What a pilot's outcome says
#
# A pilot is too small to find the signals, but it can suggest their total strength. Let $Z$ hold its
# standardised predictors. If the signals have random places and signs, as plans assume, the labels have
#
# $$
# \operatorname{Cov}(y) \propto h\, \frac{ZZ^\top}{p} + (1 - h)\, \mathbb{I},
# \qquad h = \operatorname{Corr}(y, t)^2 ,
# $$ (eq-pilot-strength)
#
# whatever the predictors' correlation, and $h$ rises with $\kappa^2$. Geneticists estimate heritability in
# this way {cite:p}`yang2010`. We treat $y$ as Gaussian, and take the 90% interval of the restricted
# likelihood. The estimate is the posterior median under a flat prior on the AUC.
#
# With `--pilot FILE --target COLUMN`, or `pilot_outcome=`, a plan reports this, and its table gains a row
# for each end of the interval. If you state no effect size, it uses the estimate.

# %%
pilots = load_study("pilot_strength").results()
pilots["covered"] = (pilots.low <= pilots.truth) & (pilots.truth <= pilots.high)
by_pilot = pilots.groupby(["rows", "features", "columns"], sort=False)
summary = by_pilot[["auc", "low", "high"]].median().assign(covered=by_pilot.covered.mean())
summary.columns = ["Estimate", "Low end", "High end", "Coverage"]
table(
    summary.rename_axis(["Rows", "Predictors", "Correlation"]),
    f"Pilots with five signals and a true AUC of {pilots.truth[0]:.2f}: medians, and the coverage of the 90% "
    f"interval, over {by_pilot.size().min()} stored simulations each (standard error 0.02).",
    ".2f",
)

# %% [markdown]
# The intervals of small pilots are wide. Plan for the low end if you can afford it.
#
# (sec-plans-hold)=
# ## Do the plans hold?
#
# For each of a grid of plans we drew fresh studies of the planned size, and ran the real procedure on them.

# %%
knockoff_runs = load_study("plans").results().assign(columns="independent", simulated=False)
default_runs = load_study("default_plans").results()
runs = pd.concat({"knockoff filter": knockoff_runs, "default method": default_runs}, names=["method"])
runs = runs.reset_index()
runs["design"] = np.select(
    [runs["columns"] != "independent", runs.simulated, runs.population.notna()],
    ["correlated", "small or separable", "case-control"],
    "cohort",
)
keys = ["method", "design", "features", "signals", "prevalence", "signal", "fdr", "power", "n"]
reached = runs.groupby(keys, sort=False).tpp.agg(["mean", "sem"]).reset_index()
reached["gap"] = reached["mean"] - reached.power

figure, axes = plots.panels(2, height=3.4, sharey=True)
markers = {"cohort": "o", "case-control": "s", "small or separable": "D", "correlated": "^"}
for ax, (title, plans) in zip(axes, reached.groupby("method", sort=False), strict=True):
    places = plans.signals * 1.06 ** (plans.groupby("signals").cumcount() - 1)  # moves equal counts apart
    for design, part in plans.groupby("design", sort=False):
        ax.errorbar(
            places[part.index], part.gap, 2 * part["sem"], fmt=markers[design], linewidth=1, label=design
        )
    ax.axhspan(-0.05, 0.05, color=plots.GREY, alpha=0.15, linewidth=0, label="within 0.05")
    ax.set(title=title, xscale="log", xlabel="signals", xlim=(2.3, 260))
    ax.set_xticks([3, 10, 30, 100], ["3", "10", "30", "100"])
axes[0].set_ylabel("power reached − promised")
plots.legend_below(figure)
show(
    figure,
    "fig-plans-hold",
    caption=f"{len(reached)} plans with 10 to 2,000 predictors, 4% to 50% cases and a promised power of 0.3 "
    f"to 0.9. Case-control studies are sampled by outcome. Bars are two standard errors. Stored simulations; "
    f"not in the paper.",
    alt="The gaps between reached and promised power scatter around zero, beside a band of 0.05.",
    data=reached,
)
for title, plans in reached.groupby("method", sort=False):
    say(f"""
        For the {title}, the {len(plans)} gaps run from ${plans.gap.min():+.3f}$ to ${plans.gap.max():+.3f}$,
        with standard errors of {plans["sem"].min():.3f} to {plans["sem"].max():.3f}.
    """)

# %%
correlated = default_runs[default_runs["columns"] != "independent"].groupby("columns", sort=False)
compared = correlated[["n", "approximate_n", "power", "tpp", "planned_in_sets", "tpp_in_sets"]].mean()
compared = compared.astype({"n": int, "approximate_n": int})
compared.columns = ["Samples", "By approximation", "Named: plan", "reached", "In a set: plan", "reached "]
table(
    compared.rename_axis("Predictors"),
    "The correlated plans, with the size that the approximation alone would give, and both kinds of power. "
    "The pilot has 70 rows of 40 predictors that share three factors. Stored simulations.",
    ".2f",
)

# %% [markdown]
# (sec-linear)=
# ## Why logistic regression needs so many samples
#
# The paper remarks that its power is far below the linear lasso's {cite:p}`su2017`, and leaves the reason
# open. The reason is noise. In a linear model with noise variance $v$, the standardised scores carry
#
# $$
# \frac{\nu^2}{\theta^2} = \frac{v + \mathrm{MSE}}{\delta}, \qquad\text{and in ours}\qquad
# \frac{\nu^2}{\theta^2} \approx \frac{1}{\delta\, E[\rho''(\kappa Z)]}
# $$ (eq-noise)
#
# when the fit is good. Since $\rho'' \le 1/4$, a label is never noise more than a linear response with noise
# variance 4. A stronger signal makes $\rho''$ smaller, so this noise *grows* with $\kappa$. Pictures of the
# linear tradeoff are usually drawn with little or no noise, a regime that binary labels cannot reach.

# %%
model = lf.Model(2, 0.1, 2)
figure, axes = plots.panels(2, sharey=True)
for ax, each in zip(axes, (replace(model, delta=0.5), model), strict=True):
    log_odds, mass = each.log_odds_rule()
    noise = 1 / (mass @ (0.25 / np.cosh(log_odds / 2) ** 2))
    lf.tradeoff(each).plot(ax, label="logistic")
    lf.linear_tradeoff(each, noise).plot(ax, label=rf"linear, noise $1/E[\rho''] = {noise:.1f}$")
    lf.linear_tradeoff(each, 0.25).plot(ax, label="linear, noise 0.25")
    ax.set_title(rf"$\delta = {each.delta:g}$")
axes[1].set_ylabel("")
plots.legend_below(figure)
show(
    figure,
    "fig-linear",
    caption=r"The logistic and the linear lasso {cite:p}`bayati2012` on the same predictors and "
    r"coefficients, with $s = 0.1$ and $\kappa^2 = 2$. Solved live; not in the paper.",
    alt="The logistic curve nearly coincides with a very noisy linear model's, far to the left of a "
    "low-noise one's.",
)

# %% [markdown]
# Given the noise that a label implies, the linear curve lands almost on the logistic one. So the gap comes
# from how little one bit says, and hardly from the shape of the link. If a continuous measurement lies
# behind your yes or no, analyse the measurement.
#
# :::{admonition} Exercise: ten times the candidates
# :class: dropdown
# You can measure ten times as many predictors, with no more signals among them. How much larger must the
# study be?
#
# By a factor of {glue:text}`wider`. The threshold grows only like $\sqrt{\log p}$.
# :::
#
# ## What to take away
#
# - A plan is conditional on guesses. Report its table with it, and give several numbers of signals.
# - Equal effects and independent predictors are the hopeful case. Use a pilot's correlations if you have one.
# - With correlated predictors, decide whether a set of candidates would do: naming a signal costs more.
# - With few signals, trust the finite plan and not the limit.

# %%
wider = lf.sample_size(**study | {"features": 10 * features}, odds_ratio=odds_ratio, fdr=fdr, power=power)
glue(wider=f"{wider.n / plan.n:.1f}")
