# %% [markdown]
# # Planning a study
#
# **How many samples do I need?** {glue:text}`answer` Give any three of the sample size, the level, the
# power and the effect size, and `sample_size` finds the fourth. Change the parameters below to plan your
# own study, or use the command `logitfdr plan`.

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
# Section 2.3.1 of {cite:t}`zhou2024` reads a sample size off a family of tradeoff curves. `sample_size`
# searches for it. Power here is the expected *share of the true signals* that is found, and not the chance
# of finding any one.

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
# With $k$ signals of the same odds ratio per standard deviation,
#
# $$
# \kappa^2 = k \,(\log \mathrm{OR})^2 .
# $$ (eq-odds-ratio)
#
# If the effects differ, the odds ratio stands for their root mean square. The third measure is the AUC of
# the *true* model, which depends only on $\kappa^2$ and the prevalence. It is often the easiest to guess,
# but remember that a published, fitted model's AUC is lower.
#
# Two things are easy to forget. Rare cases cost many samples, and so do unequal effects if the power is to be
# high. In a case-control study the sample is drawn by outcome, and the plan counts cases and controls apart.

# %%
base = {
    "features": features,
    "signals": signals,
    "odds_ratio": odds_ratio,
    "fdr": fdr,
    "power": power,
    "method": method,
}
designs = {
    "Equal effects, half cases": {},
    "Gaussian effects, half cases": {"signal": "gaussian"},
    "Cohort with 5% cases": {"prevalence": 0.05},
    "Case-control, 1 control per case": {"controls_per_case": 1},
    "Case-control, 4 controls per case": {"controls_per_case": 4},
}
others = [lf.sample_size(**base, **options) for options in designs.values()]
table(
    pd.DataFrame(
        [(each.n, each.cases, each.controls) for each in others],
        pd.Index(designs, name="Design"),
        ["Samples", "Cases", "Controls"],
    ),
    "The same goal under five designs. Computed live.",
)

# %% [markdown]
# Sampling by outcome leaves the odds ratios as they are, but it changes the predictors' law along the
# signal, and with it the power. The system allows for that by reweighting its two labels. Unless you give
# `population_prevalence`, a plan holds for the less favourable of a rare and a common outcome. Matched
# designs need conditional logistic regression, and are not covered.
#
# (sec-finite)=
# ## Finite studies
#
# The limit has infinitely many signals. With 10 or 20, the +1 in {eq}`eq-threshold` matters: the filter
# selects at least $1/q$ variables or none, so it must find most of the signals to report any.
#
# There is a cheap way to count this. The theory gives the law of a statistic, for a signal and for a null.
# Draw $p$ statistics from it, apply the real threshold, and average over many such draws. No model is fitted.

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
# The default method of `select` has no such threshold, and can find a lone signal. Its plans use the same
# device, with another law: given the rest, a coefficient is seen through Gaussian noise, whose size follows
# from how much of the signal the model can explain. We draw $p$ such estimates and apply the method's own
# prior and rule. When cases are rare, we also average over how many a cohort happens to hold.
#
# (sec-plans-hold)=
# ## Do the plans hold?
#
# For each of a grid of plans we simulated studies of the planned size, and ran the real procedure on them.

# %%
studies = {"knockoff filter": "plans", "default method": "default_plans"}
runs = pd.concat(
    {title: load_study(name).results() for title, name in studies.items()}, names=["method"]
).reset_index()
runs["design"] = np.select(
    [runs.population.notna(), runs.correlation > 0], ["case-control", "correlated"], "cohort"
)
keys = ["method", "design", "features", "signals", "prevalence", "signal", "fdr", "power", "n"]
reached = runs.groupby(keys, sort=False).tpp.agg(["mean", "sem"]).reset_index()
reached["gap"] = reached["mean"] - reached.power

figure, axes = plots.panels(2, height=3.4, sharey=True)
markers = {"cohort": "o", "case-control": "s", "correlated": "^"}
for ax, (title, plans) in zip(axes, reached.groupby("method", sort=False), strict=True):
    places = plans.signals * (
        1 + 0.05 * (plans.groupby("signals").cumcount() - 1)
    )  # moves equal counts apart
    for design, part in plans.groupby("design", sort=False):
        ax.errorbar(
            places[part.index], part.gap, 2 * part["sem"], fmt=markers[design], linewidth=1, label=design
        )
    ax.axhspan(-0.05, 0.05, color=plots.GREY, alpha=0.15, linewidth=0, label="within 0.05")
    ax.set(title=title, xscale="log", xlabel="signals", xlim=(2.3, 260))
    ax.set_xticks([3, 10, 30, 100], ["3", "10", "30", "100"])
axes[0].set_ylabel("power reached − promised")
plots.legend_below(figure, columns=4)
show(
    figure,
    "fig-plans-hold",
    caption=f"{len(reached)} plans with 10 to 2,000 predictors, 2% to 50% cases and a promised power of 0.3 "
    f"to 0.9. Case-control studies are sampled by outcome. Bars are two standard errors. Stored simulations; "
    f"not in the paper.",
    alt="The gaps between reached and promised power scatter around zero, beside a band of 0.05.",
    data=reached,
)
for title, gaps in reached.groupby("method", sort=False).gap:
    say(f"For the {title}, the {len(gaps)} gaps run from ${gaps.min():+.3f}$ to ${gaps.max():+.3f}$.")

# %% [markdown]
# (sec-correlated)=
# ## Correlated predictors
#
# Correlation makes a signal hard to tell from its neighbours, and no formula covers it. Give
# `correlation` (for $\rho^{|i-j|}$ between columns $i$ and $j$) or a `pilot` table of predictors, and the
# plan is found by simulation. It starts at the theory's answer and runs `select` on batches of simulated
# studies. Each batch shows how many independent rows one real row is worth, and the theory turns that into
# the next size to try. It stops when the power is known to a standard error of about 0.01, which takes a few
# hundred fits.
#
# ```bash
# logitfdr plan --features 30 --signals 5 --odds-ratio 2 --power 0.8 --correlation 0.5
# ```
#
# The rows are drawn from a Gaussian with those correlations. Methods that have no theory, such as those of
# {doc}`mirrors`, are planned in the same way. A simulated plan may have 5,000 predictors and 20 million
# cells.
#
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
# when the fit is good. Since $\rho'' \le 1/4$, a label is never worth more than a linear response with noise
# variance 4. A stronger signal makes $\rho''$ smaller, so this noise *grows* with $\kappa$. Pictures of the
# linear tradeoff are usually drawn with little or no noise, a regime that binary labels cannot reach.

# %%
model = lf.Model(2, 0.1, 2)
figure, axes = plots.panels(2, sharey=True)
for ax, each in zip(axes, (replace(model, delta=0.5), model), strict=True):
    log_odds, mass = each.log_odds_rule()
    worth = 1 / (mass @ (0.25 / np.cosh(log_odds / 2) ** 2))
    lf.tradeoff(each).plot(ax, label="logistic")
    lf.linear_tradeoff(each, worth).plot(ax, label=rf"linear, noise $1/E[\rho''] = {worth:.1f}$")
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
# - State the number of signals and their size, and treat the plan as conditional on that guess.
# - Equal effects are the hopeful case. Unequal ones need far more samples for a high power.
# - With few signals, trust the finite plan and not the limit.

# %%
wider = lf.sample_size(**study | {"features": 10 * features}, odds_ratio=odds_ratio, fdr=fdr, power=power)
glue(wider=f"{wider.n / plan.n:.1f}")
