# %% [markdown]
# # Mirrors and data splitting
#
# **What if the predictors' law is unknown, so that no knockoffs can be built?** Split the rows in two, and
# let each half check the other. That costs power: in the second paper's main setting one split finds
# {glue:text}`split` of the signals, where a method that uses all rows at once finds {glue:text}`whole`.
# This chapter follows {cite:t}`li2023`, a comment on {cite:t}`dai2023`.

# %% tags=["parameters"]
rows = 1000  # the data set that is drawn live
features = 100
signals = 25
kappa2 = 4.0  # the variance of the true log odds
correlation = 0.3  # between neighbouring columns
fdr = 0.1  # the level
mirror = "product"  # or "sum", or "min"
splits = 20

# %% tags=["checks"]
from dataclasses import replace

import numpy as np
import pandas as pd
from logitfdr.analysis.shared import mirrors as shared

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.selection.mirrors.splitting import Halves
from logitfdr.selection.mirrors.statistics import MIRRORS, as_knockoff_pair, knockoff_form
from logitfdr.studies import load_study

checks.count("rows", rows, 40, 100_000)
checks.count("signals", signals, most=checks.count("features", features, 20, 2000) - 1)
checks.number("correlation", correlation, -1, 1)
checks.choice("mirror", mirror, MIRRORS)
checks.count("splits", splits, 2, 10_000)
plots.use_style()

# %% [markdown]
# (sec-mirror)=
# ## Two estimates that must agree
#
# Estimate each coefficient on both halves, and scale the estimates to $T^1_j$ and $T^2_j$. A signal gets two
# large values of one sign. A null gets two independent draws of noise, which agree in sign half of the time.
# So the *mirror statistic*, the paper's (1.5),
#
# $$
# M_j = \operatorname{sign}(T^1_j T^2_j)\; f\big(|T^1_j|, |T^2_j|\big),
# $$ (eq-mirror)
#
# is large for a signal and symmetric about zero for a null. Here $f$ is the product, the sum or twice the
# minimum. Symmetry is all that the threshold {eq}`eq-threshold` needs, and the scale of the noise never has
# to be known. That matters, because the MLE's textbook standard errors are too small unless $n$ is far above
# $p$ {cite:p}`sur2019`. This is *data splitting*, `ds`.
#
# Where the MLE does not exist on a half, the *debiased lasso* replaces it: a lasso fit, plus one Newton step
# that undoes its shrinkage. The step needs the inverse Hessian, which is estimated by a lasso of each column
# on all the others, the *nodewise* lasso.

# %%
random, covariance = np.random.default_rng(0), shared.autoregressive(features, correlation)
X = shared.gaussian_rows(random, rows, covariance)
data, truth = shared.plant(random, X, signals, np.sqrt(kappa2 / signals))
halves = Halves(data, rng=0)
first, second = halves.draw()

# %% tags=["show-input"]
M = lf.mirror_statistic(first, second, mirror)
cutoff = lf.threshold(M, fdr)

# %%
figure, (left, right) = plots.panels(2)
kinds = {"nulls": (~truth, plots.GREY, "x"), "signals": (truth, plots.BLUE, "o")}
for label, (mask, colour, marker) in kinds.items():
    left.scatter(first[mask], second[mask], s=16, color=colour, marker=marker, label=label)
    right.scatter(np.flatnonzero(mask), M[mask], s=16, color=colour, marker=marker)
if np.isfinite(cutoff):
    right.axhline(cutoff, color=plots.RED, linestyle="-", linewidth=1.2, label="threshold")
    right.axhline(-cutoff, color=plots.RED, linestyle=":", linewidth=1.2, label="its mirror image")
left.set(xlabel="$T^1$, first half", ylabel="$T^2$, second half")
right.set(xlabel="column", ylabel="$M$")
plots.legend_below(figure, columns=4)
show(
    figure,
    "fig-mirror",
    caption=f"One split of a data set with {rows:,} rows and {features:,} predictors (seed 0), with "
    f"estimates from {halves.route}. Computed live; not in the paper.",
    alt="Nulls form a round cloud at the origin, and signals lie along the diagonal. The signals' mirror "
    "statistics stand above the threshold.",
)
chosen = cutoff <= M
say(f"""
    At level {fdr:g} this split selects {chosen.sum()} columns. The statistics below the mirror image put the
    number of false ones at {np.sum(-cutoff >= M)}, and the true number is {np.sum(chosen & ~truth)}.
""")

# %% [markdown]
# (sec-equivalence)=
# ## A mirror is a knockoff in other coordinates
#
# Turn the left panel by 45 degrees: let $Z = |T^1 + T^2|/2$ and $Z' = |T^1 - T^2|/2$. The sum holds the
# signal and some noise. The difference is a second copy of that noise alone, which is what a knockoff is.
# The two estimates agree in sign exactly when $Z > Z'$, and their sizes are $Z + Z'$ and $|Z - Z'|$. So
#
# $$
# M = \operatorname{sign}(Z - Z')\, f(Z + Z', |Z - Z'|),
# $$ (eq-equivalence)
#
# which is the paper's (2.1). The product gives $Z^2 - Z'^2$, and the sum gives twice the signed maximum.

# %%
gap = np.abs(knockoff_form(*as_knockoff_pair(first, second), mirror) - M).max()
say(f"On the data above the two sides {'agree to 12' if gap < 1e-12 else 'differ within 12'} decimal places.")

# %% [markdown]
# The algebra is the same, but the guarantee is not. Knockoffs make the nulls' signs *independent* coins. A
# mirror's signs are as correlated as the estimates are, so its FDR holds only in the limit, and only if that
# correlation is weak.
#
# (sec-other-methods)=
# ## The other methods
#
# Once the difference is seen as a copy of the noise, more methods suggest themselves.
#
# - **Scale-free BH** (`sbh`), the paper's (3.1), pools all $p$ differences into one estimate of the noise's
#   scale. That turns the sums into $z$-scores, for the rule of {cite:t}`benjamini1995`.
# - **Cauchy BH** (`cauchy-bh`) divides each sum by its own difference. The ratio is Cauchy for a null,
#   whatever its scale, but one degree of freedom is very little to go on.
# - **The Gaussian mirror** (`gm`) splits a column in place of the rows. It refits with $X_j + cZ$ and
#   $X_j - cZ$ for fresh noise $Z$, where $c$ makes their two estimates nearly independent
#   {cite:p}`xing2021`. For a linear model one draw of noise serves all columns: `lf.linear_gaussian_mirror`.
#
# The paper compares them with three more.
#
# - `bhq` is BH on the MLE's textbook p-values.
# - `abhq` corrects those p-values {cite:p}`sur2019`. The correction is the first paper's system at
#   $\lambda = 0$, at a signal strength estimated from leave-one-out predictions {cite:p}`yadlowsky2021`.
# - `knockoff` draws Gaussian knockoffs that copy the columns' correlations {cite:p}`candes2018`, chosen so
#   that no column is easy to reconstruct from the rest {cite:p}`spector2020`.

# %% tags=["show-input"]
found = [
    lf.select(X, data.y, fdr, "ds", mirror=mirror, rng=0),
    lf.select(X, data.y, fdr, "mds-fast", mirror=mirror, splits=splits, rng=0),
    lf.select(X, data.y, fdr, "knockoff", rng=0),
]

# %%
counts = [(np.sum(each.selected & truth), np.sum(each.selected & ~truth)) for each in found]
table(
    pd.DataFrame(counts, pd.Index([f"`{each.method}`" for each in found], name="Method"), ["True", "False"]),
    f"Discoveries in the data set above, which has {signals} signals. {{doc}}`methods` lists every option.",
)

# %% [markdown]
# (sec-moderate)=
# ## More rows than columns


# %%
def draw_sweeps(runs, sweeps, looks):
    """FDR above and power below, with a column of panels for each sweep."""
    figure, axes = plots.panels(4, height=2.7, sharex="col", sharey="row")
    for column, (varied, (label, held)) in enumerate(sweeps.items()):
        part = runs.query(held)
        nudge = np.ptp(part[varied]) / 90  # keeps the bars apart
        for ax, score in zip(axes[column::2], ("fdp", "tpp"), strict=True):
            for place, (method, name) in enumerate(looks.items()):
                points = part[part.method == method].groupby(varied)[score].agg(["mean", "sem"])
                places = points.index + nudge * (place - len(looks) / 2)
                style = {"color": plots.COLOURS[place], "linestyle": plots.DASHES[place], "linewidth": 1.5}
                ax.errorbar(places, points["mean"], 2 * points["sem"], elinewidth=0.8, label=name, **style)
        axes[column].axhline(0.1, color="black", linewidth=0.8, linestyle="-")
        axes[column + 2].set(xlabel=label, xticks=part[varied].unique())
    axes[0].set(ylabel="FDR", ylim=(0, None))
    axes[2].set(ylabel="power", ylim=(0, 1.02))
    plots.legend_below(figure, columns=4)
    return figure


def summary(runs, keys):
    """Means and standard errors, for download."""
    return (
        runs.groupby(keys)[["fdp", "tpp"]]
        .agg(["mean", "sem"])
        .pipe(lambda found: found.set_axis(found.columns.map("_".join), axis=1).reset_index())
    )


moderate = load_study("mirrors_moderate").results()
names = {"ds": "DS", "sbh": "sBH", "gm": "GM", "bhq": "BHq", "abhq": "ABHq"}
names |= {"knockoff-mle": "KN, on the MLE", "knockoff-lcd": "KN, on the lasso"}
sweeps = {"correlation": ("correlation", "size == 11"), "size": ("signal size", "correlation == 0.2")}
show(
    draw_sweeps(moderate, sweeps, names),
    "fig-moderate",
    caption="Figure 1 of {cite:t}`li2023`: 3,000 rows, 500 predictors of variance $1/n$, 50 signals, level "
    "0.1. The size is 11 on the left, and the correlation 0.2 on the right. Stored means of 50 data sets, "
    "with two standard errors. Knockoffs (KN) are given the true covariance.",
    alt="Every method but BHq keeps the FDR near 0.09. Among those, knockoffs on the lasso, ABHq and GM have "
    "the most power, then sBH and DS, and knockoffs on the MLE the least.",
    data=summary(moderate, ["correlation", "size", "method"]),
)
means = moderate.groupby("method")[["fdp", "tpp"]].mean()
say(f"""
    Averaged over the figure, the textbook p-values of BHq give an FDR of {means.fdp["bhq"]:.2f}, at only one
    predictor for six rows. Their correction brings it to {means.fdp["abhq"]:.3f}. As the paper says, sBH has
    a little more power than DS ({means.tpp["sbh"]:.2f} against {means.tpp["ds"]:.2f}), and less than GM
    ({means.tpp["gm"]:.2f}) and ABHq ({means.tpp["abhq"]:.2f}). Cauchy BH is not drawn: its power is
    {means.tpp["cauchy-bh"]:.3f}.

    The paper also puts knockoffs above sBH. That depends on their statistic, which its text does not name.
    With the lasso's, the power is {means.tpp["knockoff-lcd"]:.2f}. With the MLE's it is
    {means.tpp["knockoff-mle"]:.2f}, since an MLE on 1,000 columns and 3,000 rows is very noisy.
""")
central = moderate.query("size == 11 and correlation == 0.2").groupby("method").tpp.mean()
glue(split=f"{central['ds']:.0%}", whole=f"{central['abhq']:.0%}")

# %% [markdown]
# (sec-aggregation)=
# ## Many splits
#
# One split is a lottery: another seed gives another list. *Multiple data splitting* (`mds`) draws $T$ splits,
# with lists $S_1, \dots, S_T$, and shares one unit of credit among the members of each
# {cite:p}`dai2022`. A column's *inclusion rate* is its mean credit,
#
# $$
# I_j = \frac1T \sum_{t=1}^T \frac{1\{j \in S_t\}}{\max(|S_t|, 1)} .
# $$ (eq-inclusion)
#
# The paper's rule (4.1) discards the smallest rates until they sum to $q$, and selects the rest.
#
# Why should that keep the FDP down? The paper's Lemma 1 answers this, but its statement is illegible in our
# copy, so the bound that follows is ours. Sum {eq}`eq-inclusion` over the nulls. Split $t$ contributes its
# own FDP, so the nulls' total rate $N$ is the splits' mean FDP, which is about $q$. The rule discards a total
# $D$, also about $q$. If a part $L$ of that belonged to signals, the nulls lost $D - L$, and those that
# remain hold $N - D + L$. Each of them has at least the smallest selected rate, $I_{\min}$. So for the
# selection $S$,
#
# $$
# \mathrm{FDP} \le \frac{N - D + L}{|S|\; I_{\min}} .
# $$ (eq-aggregation)
#
# The rule spends its budget on the columns that come and go. If those are all nulls, $L = 0$ and almost no
# false discovery is left. If weak signals come and go as well, they use up the budget, and nulls stay in
# their place. So the FDP is far below $q$ when signals are strong, and nothing holds it to $q$ when they
# are weak.

# %%
wide = load_study("mirrors_wide").results()
many = shared.aggregation_bound(wide.query("method == 'mds-fast' and splits == 100 and size == 4"))
columns = {"null_mass": "$N$", "discarded_mass": "$D$", "lost_mass": "$L$", "bound": "Bound", "fdp": "FDP"}
table(
    many.groupby("signals")[[*columns, "tpp"]]
    .mean()
    .rename(columns=columns | {"tpp": "Power"})
    .rename_axis("Signals"),
    f"The terms of {{eq}}`eq-aggregation` for 100 fast splits at level 0.1, in the left panels of "
    f"{{numref}}`fig-wide`. Stored means of 50 data sets. The FDP's standard error is at most "
    f"{many.groupby('signals').fdp.sem().max():.3f}.",
    formats=".3f",
)
every = shared.aggregation_bound(wide.query("splits > 1"))
say(f"The bound holds in {every.holds.sum():,} of all {len(every):,} stored aggregations.")

# %% [markdown]
# (sec-fast)=
# ## More columns than rows, and fast splits
#
# Here every half needs the debiased lasso, and nearly all of the work is the $p$ nodewise fits. The paper
# notices that those describe the predictors, so they need not be split: compute them once, on all rows, and
# reuse them for each half of every split. These are `ds-fast` and `mds-fast`.

# %%
drawn = wide.query("not (method == 'mds-fast' and splits == 10)")
names = {"ds": "DS", "ds-fast": "DS.fast", "mds": "MDS, 10 splits", "mds-fast": "MDS.fast"}
sweeps = {"signals": ("signals", "size == 4"), "size": ("signal size", "signals == 60")}
show(
    draw_sweeps(drawn, sweeps, names),
    "fig-wide",
    caption="Figure 2 of {cite:t}`li2023`: 800 rows, 2,000 predictors in ten correlated blocks, and level "
    "0.1. The size is 4 on the left, and there are 60 signals on the right. Stored means of 50 data sets, "
    "with two standard errors, and 100 splits for MDS.fast. The slow MDS has only 5 data sets, with 10 "
    "splits each.",
    alt="The fast methods follow the slow ones closely. Many splits have more power than one, and an FDR a "
    "little above 0.1 where the power is low.",
    data=summary(drawn, ["signals", "size", "method"]),
)
weak = drawn.query("method == 'mds-fast' and signals >= 60").fdp
say(f"""
    The fast forms match the slow ones, and many splits beat one. But with 60 signals or more, the FDR of
    MDS.fast is {weak.mean():.3f} ± {weak.sem():.3f}, above its level. This is the case that
    {{eq}}`eq-aggregation` warns of.
""")
costs = wide.groupby(["method", "splits"]).seconds.mean().reset_index()
costs.insert(2, "fits", [shared.count_fits(*each) for each in zip(costs.method, costs.splits, strict=True)])
table(
    costs.assign(method=[f"`{name}`" for name in costs.method]).set_axis(
        ["Method", "Splits", "Lasso fits", "Seconds"], axis=1
    ),
    f"The cost of a selection. Fits are counted live, with $p = {shared.COUNTED_FEATURES}$, and leave out "
    f"the one tuning of the penalty. Seconds include it, and are stored CPU times at the size of "
    f"{{numref}}`fig-wide`.",
    formats=".2f",
)

# %% [markdown]
# The counts are the paper's: $2(p + 1)$ against $p + 2$ for one split, and $2T(p + 1)$ against $p + 2T$ for
# $T$ of them. The times differ by less, since a nodewise fit is much cheaper than a logistic one.
#
# (sec-regimes)=
# ## Each method where it belongs

# %%
regimes = load_study("mirrors_regimes").results()
cells = {}
for size, title in ((1200, "Tall"), (350, "Wide")):
    part = regimes[regimes["rows"] == size].groupby([regimes.signals > 0, "method"], sort=False)
    fdp, tpp = part.fdp.mean(), part.tpp.mean()
    cells |= {f"{title}: FDR": fdp[True], f"{title}: power": tpp[True], f"{title}: no signal": fdp[False]}
errors = regimes.groupby(["rows", "signals", "method"]).fdp.sem().groupby(lambda key: key[1] > 0).max()
table(
    pd.DataFrame(cells).rename(lambda name: f"`{name}`").rename_axis("Method"),
    f"Tall: 1,200 × 60 with 25 signals, at level 0.1. Wide: 350 × 400 with 12 signals, at level 0.2, where "
    f"there is no MLE. Neighbouring columns have correlation 0.5, and the covariance is estimated. The third "
    f"column of each is the FDR with no signal. Stored means of 100 data sets: an FDR's standard error is at "
    f"most {errors[True]:.3f}, and {errors[False]:.3f} with no signal.",
    formats=".2f",
)

# %% [markdown]
# The row `mds-as-printed` shows a trap. Strong signals are found in every split, so their rates tie. If the
# budget reaches the first of them, the printed rule discards them all. `mds` keeps such a tie unless the
# budget covers half of it. `knockoff-derandomized` aggregates draws of knockoffs by another route, which has
# a proof {cite:p}`ren2024`.
#
# (sec-splitting-limits)=
# ## What splitting costs
#
# The first paper's theory predicts the second paper's methods. Take the model of {ref}`sec-model`. A half is
# a study with $\delta/2$ rows for each predictor, so system (6) at $\delta/2$ gives its $\theta$ and $\nu$.
# By {eq}`eq-score`, and in units of $\nu$, a column's two scores are
#
# $$
# U^1 = aB + Z^1, \qquad U^2 = aB + Z^2, \qquad a = \theta/\nu,
# $$ (eq-half-scores)
#
# with the same $B$ and independent noise. Each estimate is a function of its score, $T = g(U)$.
#
# - **The MLE** has $\lambda = 0$, and is a multiple of its score. So $g(u) = u$, and $a = \alpha/\sigma$.
# - **The debiased lasso** adds a step to the lasso's coefficient $c\operatorname{soft}(U, \lambda)$. The
#   gradient there is $U - \operatorname{soft}(U, \lambda)$, and the step's length is $1/\bar w$, where
#   $\bar w$ is the fitted rows' mean of $\rho''$. A length of $c$ would give the score back. This one is
#   shorter, and leaves $g(u) = u + (c\bar w - 1)\operatorname{soft}(u, \lambda/\nu)$. The fast form takes
#   $\bar w$ from all rows. The penalty is the one with the least held-out loss on all rows, over $\sqrt2$.
#
# The chance that {eq}`eq-mirror` passes a threshold $t$ is now an integral over Gaussian variables. With
# $M$ for a column drawn at random,
#
# $$
# \begin{aligned}
# \mathrm{tpp}(t) &= P(M \ge t \mid B \ne 0), \\
# \mathrm{fdp}(t) &= P(B = 0 \mid M \ge t), \\
# \widehat{\mathrm{fdp}}(t) &= P(M \le -t) \,/\, P(M \ge t),
# \end{aligned}
# $$ (eq-mirror-limits)
#
# and the method stops where the last of these meets the level. For sBH the pooled scale becomes exact, which
# leaves the $z$-score $(U^1 + U^2)/\sqrt2 = \sqrt2\,aB + Z$. BH stops at the $t$ where
# $2\Phi(-t) = q\,P(|\sqrt2\,aB + Z| > t)$.

# %% tags=["show-input"]
figure_one = lf.Model(delta=6, sparsity=0.1, kappa2=50 * 11**2 / 3000, signal="two-point")
limit = lf.power(figure_one, 0.1, method="ds", mirror="product")


# %%
def method_for(method, statistic):
    """The arguments of `power` and `tradeoff` for a row of the study."""
    return {"method": "sbh"} if statistic == "sbh" else {"method": method, "mirror": statistic}


def draw_mean(ax, rows, **style):
    errors = {"yerr": 2 * rows.fdp.sem(), "xerr": 2 * rows.tpp.sem()}
    ax.errorbar(rows.tpp.mean(), rows.fdp.mean(), linewidth=1, linestyle="none", **errors, **style)


splitting = load_study("mirrors_limits").results()
sizes = ["delta", "sparsity", "kappa2"]
titles = {"product": "product", "sum": "sum", "min": "minimum", "sbh": "sBH"}
figure, (left, right) = plots.panels(2, height=3.7, sharey=True)
for ax, ratio, title in [(left, 6, "MLE"), (right, 3, "Debiased lasso")]:
    part = splitting[(splitting.method == "ds") & (splitting.delta == ratio)]
    model = lf.Model(ratio, part.sparsity.iloc[0], part.kappa2.iloc[0], "two-point")
    for place, (statistic, rows_of) in enumerate(part.groupby("statistic", sort=False)):
        colour = plots.COLOURS[place]
        curve = lf.tradeoff(model, **method_for("ds", statistic))
        curve.plot(ax, color=colour, linestyle=plots.DASHES[place], label=titles[statistic])
        draw_mean(ax, rows_of, color=colour, marker="osD^"[place], markersize=4)
    lf.tradeoff(model, "best").plot(ax, color=plots.GREY, linestyle="-", linewidth=1.2, label="best possible")
    ax.set(title=rf"{title}, $\delta = {ratio}$", xlim=(0.5, 1), ylim=(0, 0.2))
uncorrelated = moderate.query("correlation == 0 and size == 11")
for method, colour in {"ds": plots.BLUE, "sbh": plots.RED}.items():
    label = f"{titles.get(method, 'DS')} in Figure 1"
    draw_mean(left, uncorrelated[uncorrelated.method == method], color=colour, marker="x", label=label)
right.set_ylabel("")
plots.legend_below(figure, columns=4)
show(
    figure,
    "fig-splitting-limits",
    caption=r"The limits of one split, solved live, and stored simulations at level 0.1 with two standard "
    r"errors. Left: Figure 1 of {cite:t}`li2023` at correlation 0. Its crosses are the points of "
    r"{numref}`fig-moderate`, where DS has the threshold's $+1$. The other points leave that out, as the "
    r"limits do. Right: $s = 0.1$ and $\kappa^2 = 4$, with equal effects. In neither paper.",
    alt="Simulated points lie close to their curves. sBH and the sum lie furthest right, then the product, "
    "and the minimum well behind. All are far to the left of the best possible curve.",
)

comparison = {}
for (ratio, share, strength, method), part in splitting.groupby([*sizes, "method"], sort=False):
    model = lf.Model(ratio, share, strength, "two-point")
    on_the_mle = (part.statistic == "sbh").any()
    row = {"Estimates": "MLE" if on_the_mle else "debiased"} | dict.fromkeys(titles.values(), "")
    for statistic, tpp in part.groupby("statistic").tpp:
        predicted = lf.power(model, 0.1, **method_for(method, statistic))
        row[titles[statistic]] = f"{predicted:.2f} / {tpp.mean():.2f}"
    comparison[f"{ratio:g}, {share:g}, {strength:.3g}, `{method}`"] = row
error = splitting.groupby([*sizes, "method", "statistic"]).tpp.sem().max()
table(
    pd.DataFrame(comparison).T.rename_axis(r"$\delta$, $s$, $\kappa^2$, method"),
    f"Power at level 0.1, as limit / stored simulation, whose standard error is at most {error:.3f}. The "
    f"first row's halves are close to the MLE's phase transition, where finite samples fall a little short.",
)

whole = lf.solve(figure_one, lam=0)
half = lf.solve(replace(figure_one, delta=3), lam=0)
efficiency = 2 * (half.alpha / half.sigma) ** 2 / (whole.alpha / whole.sigma) ** 2
say(f"""
    Splitting costs in two ways. The first is the mirror, which uses the halves' difference where their sum
    holds all of the evidence. That is cheap for the sum and the product, and dear for the minimum. The second
    is that two small fits are noisier than one large one. In Figure 1's setting, the two halves' MLEs
    together have {efficiency:.0%} of the precision of the MLE on all rows. So one split finds {limit:.2f} of
    the signals, where {lf.power(figure_one, 0.1, "best"):.2f} is possible. Most of that loss is the MLE's: on
    the debiased lasso, which `ds-fast` always uses, the same split finds
    {lf.power(figure_one, 0.1, "ds-fast"):.2f}.
""")

# %% [markdown]
# For the MLE, {eq}`eq-half-scores` rests on the theorem of {cite:t}`sur2019`. For the debiased lasso it is a
# prediction, which takes the nodewise lasso to find that the columns are independent. {cite:t}`ke2024`
# compare mirror functions in a linear model with rare and weak signals.
#
# (sec-two-papers)=
# ## The two papers in one picture

# %%
runs = load_study("mirrors_tradeoff").results()
model = lf.Model(*runs.loc[0, ["delta", "sparsity", "kappa2"]])
figure, (ax,) = plots.panels(1, height=4.2)
lf.tradeoff(model).plot(ax, color=plots.BLUE, linestyle="--", label="lasso, theory")
lf.tradeoff(model, "knockoff").plot(ax, color=plots.RED, linestyle="-", label="knockoffs, theory")
lf.tradeoff(model, "ds-fast").plot(ax, color=plots.GREEN, linestyle="-.", label="one split, theory")
looks = {"knockoff": (plots.RED, "o"), "ds-fast": (plots.GREEN, "s"), "mds-fast": (plots.ORANGE, "^")}
points = summary(runs, ["method", "level"])
for method, (colour, marker) in looks.items():
    fdp, fdp_error, tpp, tpp_error = points[points.method == method].iloc[:, 2:].to_numpy().T
    ax.errorbar(tpp, fdp, 2 * fdp_error, 2 * tpp_error, marker, color=colour, linewidth=1, label=method)
ax.set(xlim=(0, 0.6), ylim=(0, 0.55))
plots.legend_below(figure)
show(
    figure,
    "fig-two-papers",
    caption=rf"The second paper's methods on the first paper's axes, at $\delta = {model.delta:g}$, "
    rf"$s = {model.sparsity:g}$ and $\kappa^2 = {model.kappa2:g}$. Curves are solved live. Points are at "
    f"levels 0.1 to 0.5: stored means of 50 data sets with 1,000 predictors, with two standard errors. "
    f"In neither paper.",
    alt="Simulated knockoffs lie on their curve, and one split on its own, to the left. Twenty splits lie on "
    "the knockoffs' curve, but stay below an FDP of 0.2 at every level.",
)

# %% [markdown]
# Lower and further right is better. One split pays for not knowing the predictors' law. Twenty splits win
# that back, and land on the knockoffs' curve. But they hardly move along it as the level rises: a higher
# level adds nulls that differ from split to split, and the rule discards them.
#
# :::{admonition} Exercise: what does the third mirror become?
# :class: dropdown
# Put $f(x, x') = 2\min(x, x')$ into {eq}`eq-equivalence`.
#
# The smaller argument is $|Z - Z'|$, so $M = 2(Z - Z')$. It is the coefficient difference {eq}`eq-lcd` of the
# first paper.
# :::
#
# ## What to take away
#
# - A mirror statistic is a knockoff statistic whose fake is the difference of two estimates. It needs no law
#   for the predictors, and its guarantee is only asymptotic.
# - Textbook p-values break the FDR well before $p$ nears $n$. Correct them, or use a scale-free method.
# - The first paper's system predicts the power of one split. Near the MLE's phase transition, the debiased
#   lasso has far more.
# - If you split, split often and use the fast form. With weak signals, expect an FDR above the level.
