# %% [markdown]
# # Correlated predictors
#
# **What does correlation among the predictors cost?** {cite:t}`zhou2024` assume none, and leave the question
# open. Their system extends to any correlation matrix, with a small lasso in place of soft thresholding. In
# the setting below, a correlation of {glue:text}`correlation` between neighbours takes the power of knockoffs
# from {glue:text}`independent` to {glue:text}`chain`. But correlation does not always hurt, and the paper's
# bound for it has a counterexample.

# %% tags=["parameters"]
delta = 2.0  # samples per predictor
sparsity = 0.1  # the share of predictors that matter
kappa2 = 4.0  # the variance of the true log odds
signal = "two-point"  # equal effects; or "gaussian"
correlation = 0.5  # between neighbours, or within a block; or the share of the variance that factors carry
fdr = 0.1  # the level
features = 1000  # predictors in the simulations
replications = None  # None for as many as are stored, 100 to 400

# %% tags=["checks"]
from dataclasses import replace

import numpy as np
import pandas as pd
from logitfdr.analysis.correlated import REAL, gaussian_settings
from logitfdr.analysis.shared.correlations import model_of

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.publishing.page import glue, say, show, table
from logitfdr.studies import load_study

checks.number("correlation", correlation, 0, 1)
checks.count("features", features, 20, 2500)
checks.count("The number of signals, sparsity · features,", round(sparsity * features), 1, features - 1)
plots.use_style()

# %% [markdown]
# (sec-correlated-system)=
# ## The system with a correlation matrix
#
# Let the rows be $N(0, \Sigma/p)$, where $\Sigma$ has a unit diagonal. The variance of the true log odds is
# now $\kappa^2 = \beta^\top\Sigma\beta/p$, and we scale the coefficients to keep it fixed. We repeat the
# argument of {doc}`equations`.
#
# **A row** sees the fit only through two Gaussian numbers, its true and its predicted log odds. Their
# variances and covariance are all that matter. So {eq}`eq-system-rows` does not change.
#
# **The columns** can no longer be left out one at a time, since each stands in for its neighbours. Take them
# together. Their scores, which were $\theta\beta_j + \nu Z_j$, now inherit the correlation, in their means
# and in their noise. The loss is still nearly quadratic, with curvature $\Sigma/c$ in place of $1/c$. So the
# fit behaves like $c\,\hat u$, where
#
# $$
# \begin{gathered}
# \hat u = \operatorname*{arg\,min}_u \; \tfrac12 u^\top\Sigma u - u^\top\big(\theta\,\Sigma\beta +
# \nu\,\Sigma^{1/2} z\big) + \lambda \|u\|_1 , \\ z \sim N(0, I_p). \end{gathered}
# $$ (eq-gaussian-lasso)
#
# This *Gaussian lasso* has no rows and no labels. Its solution replaces soft thresholding in
# {eq}`eq-system-columns`:
#
# $$
# \begin{gathered}
# \kappa^2\alpha = \frac cp\, E\,\hat u^\top\Sigma\beta, \\
# \kappa^2\alpha^2 + \sigma^2 = \frac{c^2}{p}\, E\,\hat u^\top\Sigma\hat u, \\
# \delta\gamma = \frac cp\, E\,\|\hat u\|_0 .
# \end{gathered}
# $$ (eq-correlated-columns)
#
# With $\Sigma = I$, problem {eq}`eq-gaussian-lasso` splits into $p$ soft thresholds, and system (6) is back.
# Otherwise the FDP, the TPP and the MSE are those of $c\,\hat u$. For knockoffs, $\Sigma$ is the joint
# correlation of the $2p$ columns, with the MVR construction that `select` uses {cite:p}`spector2020`.
#
# **Computing it.** The expectations are means over fixed draws of $(\beta, z)$, with 12,000 signals or more
# in all where time allows. So an answer is repeatable, and has a Monte Carlo error. With a matrix, each draw
# is a study of that size, and the FDP is their mean. A chain is taken to be endless.
#
# 1. Start at the penalty that selects nothing, and go down a ladder of penalties.
# 2. At each, alternate a few steps of ADMM {cite:p}`boyd2011` on {eq}`eq-gaussian-lasso` with a solution of
#    the other equations, until neither moves by a thousandth.
# 3. Interpolate between the rungs.
#
# `correlation` takes a matrix, or a number $\rho$ for the chain $\Sigma_{ij} = \rho^{|i - j|}$.

# %% tags=["show-input"]
model = lf.Model(delta, sparsity, kappa2, signal, correlation=correlation)
fit = lf.tune(model)
power = lf.power(model, fdr, method="knockoff")

# %%
independent = replace(model, correlation=0)
plain_fit = lf.tune(independent)
plain_power = lf.power(independent, fdr, method="knockoff")
table(
    pd.DataFrame(
        {
            "Independent": [plain_fit.mse, plain_fit.fdp, plain_fit.tpp, plain_power],
            "Chain": [fit.mse, fit.fdp, fit.tpp, power],
            "Its standard error": [fit.mse_error, fit.fdp_error, fit.tpp_error, power.error],
        },
        pd.Index(
            ["Tuned lasso: MSE", "Tuned lasso: FDP", "Tuned lasso: TPP", "Knockoffs: power"], name="Limit"
        ),
    ),
    rf"A chain with $\rho = {correlation:g}$, at $\delta = {delta:g}$, $s = {sparsity:g}$, "
    rf"$\kappa^2 = {kappa2:g}$ and level {fdr:g}. The errors are `fit.mse_error`, `fit.fdp_error`, "
    f"`fit.tpp_error` and `power.error`.",
    formats={"Independent": ".2f", "Chain": ".2f", "Its standard error": ".3f"},
)
glue(correlation=f"{correlation:g}", independent=f"{plain_power:.0%}", chain=f"{power:.0%}")

# %% [markdown]
# (sec-correlated-agreement)=
# ## Theory against simulation
#
# We try three kinds of matrix, with signals in random places: a *chain*, *blocks* of ten columns with one
# correlation inside each, and five common *factors*. The simulated knockoffs tune their penalty on the data,
# and know nothing of the theory. As in {doc}`knockoffs`, their threshold leaves out the $+1$, which a limit
# cannot see.

# %%
study = load_study("correlated")
settings = gaussian_settings(delta, sparsity, kappa2, signal, correlation, features)


def model_for(setting):
    """The model that a setting of the study describes."""
    return model_of(**{key: value for key, value in setting.items() if key not in ("gaussian", "knockoffs")})


def simulated(runs, procedure):
    """Means and standard errors at each penalty of the lasso, or each level of knockoffs."""
    groups = runs[runs.procedure == procedure].groupby("at")[["fdp", "tpp"]]
    return groups.mean().join(groups.sem().add_suffix("_error"))


def lasso_gaps(each, points):
    """The largest distances between the lasso's limits and its simulated means."""
    limits = lf.solve(each, points.index.to_numpy())
    return {"FDP": np.abs(limits.fdp - points.fdp).max(), "TPP": np.abs(limits.tpp - points.tpp).max()}


def draw_points(ax, points, **style):
    errors = {"yerr": 2 * points.fdp_error, "xerr": 2 * points.tpp_error}
    ax.errorbar(points.tpp, points.fdp, linestyle="none", linewidth=1, markersize=4, **errors, **style)


figure, (left, right) = plots.panels(2, height=3.9)
lf.tradeoff(independent).plot(left, color=plots.GREY, linestyle="-", linewidth=1.2, label="independent")
plain_curve = lf.tradeoff(independent, "knockoff")
plain_curve.plot(right, color=plots.GREY, linestyle="-", linewidth=1.2, label="independent")

gaps = {}
lasso_powers = {"independent": lf.power(independent, fdr, "lasso")}
offset_costs = []
sizes = []
largest_error = 0
for number, setting in enumerate(settings):
    each = model_for(setting)
    name = f"{setting['design']}, {setting['correlation']:g}"
    runs = study.results([setting], replications)
    sizes.append(runs.replication.nunique())
    line = {"color": plots.COLOURS[number], "linestyle": plots.DASHES[number + 1], "label": name}
    marks = {"color": plots.COLOURS[number], "marker": "osD^v"[number]}

    points = simulated(runs, "lasso")
    lf.tradeoff(each).plot(left, **line)
    draw_points(left, points, **marks)
    gaps[name] = {f"Lasso: {score}": gap for score, gap in lasso_gaps(each, points).items()}
    lasso_powers[name] = lf.power(each, fdr, "lasso")
    largest_error = max(largest_error, points.fdp_error.max(), points.tpp_error.max())

    if setting["knockoffs"]:
        points = simulated(runs, "knockoff")
        curve = lf.tradeoff(each, "knockoff")
        curve.plot(right, **line)
        draw_points(right, points, **marks)
        on_curve = np.interp(points.tpp, curve.tpp[::-1], curve.fdp[::-1])
        gaps[name]["Knockoffs: FDP"] = np.abs(on_curve - points.fdp).max()
        predicted = [lf.power(each, level, "knockoff") for level in points.index]
        gaps[name]["Knockoffs: power"] = np.abs(predicted - points.tpp).max()
        largest_error = max(largest_error, points.tpp_error.max())
        offset_costs.extend(points.tpp - simulated(runs, "knockoff+").tpp)

left.set(title="Lasso", xlim=(0, 1), ylim=(0, 0.8))
right.set(title="Knockoffs", xlim=(0, 1), ylim=(0, 0.45), ylabel="")
plots.legend_below(figure)
show(
    figure,
    "fig-correlated",
    caption=rf"Tradeoff curves under correlation, at $\delta = {delta:g}$, $s = {sparsity:g}$ and "
    rf"$\kappa^2 = {kappa2:g}$, solved live. Points are at five penalties on the left, and at levels 0.1, "
    f"0.2 and 0.3 on the right. They are means of {min(sizes)} to {max(sizes)} data sets with {features:,} "
    f"predictors, {runs.attrs['source']}, with two standard errors. Null blocks are the counterexample of "
    f"{{ref}}`sec-bound`. In neither paper.",
    alt="Simulated points lie on their curves. Chains, blocks and factors lie above and to the left of the "
    "independent curve, and null blocks below it.",
)
table(
    pd.DataFrame(gaps).T.rename_axis("Design"),
    f"The largest gap between theory and simulation among the points of {{numref}}`fig-correlated`. The "
    f"lasso is compared at the same penalty. For knockoffs, the FDP is compared at the same TPP, and the "
    f"power at the same level. A simulated mean has a standard error of up to {largest_error:.3f}.",
    formats=".2f",
)
say(f"""
    A finite study's threshold is random, so it does not stop just where the limit does. Without the $+1$ it
    tends to go further along the curve. With it, as in `select`, it stops sooner, and here finds up to
    {max(offset_costs):.2f} less.
""")

# %% [markdown]
# Correlation hurts the lasso in a way that no penalty mends. A null that resembles a signal takes a share of
# its score, and can enter first. With factors the curve can even turn back: the first columns to enter are
# those that follow the factors, signals or not. This is the failure of the *irrepresentable condition*
# {cite:p}`zhao2006`, in numbers. Knockoffs keep their level, and pay in power: the better the other columns
# predict one column, the closer its knockoff must be to it.
#
# (sec-correlated-real)=
# ## Columns that are not Gaussian
#
# Real columns are skewed or discrete, and there may be few of them. Here the theory is given only their
# correlation matrix. We simulate twice, on Gaussian rows with that matrix and on the rows themselves, to tell
# the error of a small size from that of the columns' shape.

# %%
real_gaps = {}
for setting in REAL:
    points = simulated(study.results([setting]), "lasso")
    rows = "Gaussian rows" if setting["gaussian"] else "its own rows"
    found = lasso_gaps(model_for(setting), points)
    found["Standard error"] = max(points.fdp_error.max(), points.tpp_error.max())
    real_gaps[f"{setting['design'].capitalize()}, {rows}"] = found
table(
    pd.DataFrame(real_gaps).T.rename_axis("Design"),
    r"The lasso's largest gap between theory and stored simulations, over five penalties, with planted equal "
    r"effects and $\kappa^2 = 4$. Genotypes: 1,000 simulated people, 500 allele counts in linkage with "
    r"frequencies from 2% to 50%, and 50 signals. Wisconsin: 569 rows, 30 columns and 6 signals.",
    formats=".2f",
)

# %% [markdown]
# The genotypes behave like Gaussian columns. On Wisconsin's skewed measurements, the theory is right for the
# correlations and too hopeful about the TPP. A likely reason is that much of such a column's variance lies in
# a few extreme rows, whose labels are nearly certain and so say little.
#
# (sec-bound)=
# ## Are independent predictors the best case?
#
# Section 2.3.1 of the paper says so. It concludes that a TPP which is out of reach with independent
# predictors is out of reach, at the same $\delta$, $s$ and $\kappa^2$, with any correlation. It gives no
# proof.
#
# Try this design. The signals are independent of everything. The nulls come in blocks of ten, with
# correlation 0.9 inside a block. `places` says where the signals are:

# %% tags=["show-input"]
from scipy.linalg import block_diag

block = np.full((10, 10), 0.9) + 0.1 * np.eye(10)
matrix = block_diag(np.eye(50), np.kron(np.eye(45), block))
example = lf.Model(delta=2, sparsity=0.1, kappa2=4, signal="two-point", correlation=matrix, places=range(50))
gained = lf.power(example, 0.1, method="lasso")

# %%
usual = replace(example, correlation=0, places=None)
say(f"""
    At an FDP of 0.1 the lasso finds {gained:.2f} ± {gained.error:.2f} of the signals. With independent
    predictors it finds {lf.power(usual, 0.1, "lasso"):.2f}, and even the best possible method finds
    {lf.power(usual, 0.1, "best"):.2f}. So the bound does not hold for every correlation.
""")
table(
    pd.Series(lasso_powers, name="TPP").rename_axis("Design").to_frame(),
    f"The lasso's limiting TPP at an FDP of {fdr:g}, for the designs of {{numref}}`fig-correlated`.",
    formats=".2f",
)

# %% [markdown]
# The reason is simple. Ten nulls that are nearly copies get nearly the same score, so they have little more
# than one chance to look like a signal. When they do, the lasso selects one or two, and that explains the
# rest away. The study behaves like one with far fewer nulls.
#
# What hurts is correlation *with the signals*. When signals lie in random places among correlated columns,
# they have it, and the paper's bound held in every such case that we tried. As advice for planning it is
# sound: expect less than the independent curve.
#
# (sec-correlated-status)=
# ## What is proved
#
# - For the *linear* lasso, {cite:t}`celentano2023` prove that a Gaussian lasso describes the fit, if the
#   eigenvalues of $\Sigma$ stay away from zero and infinity.
# - {cite:t}`loureiro2021` prove such equations for the training and test errors of convex losses and
#   penalties, the logistic loss among them. {cite:t}`zhao2022` treat the logistic MLE with any covariance.
# - The FDP and TPP of the logistic lasso, and all of the results for knockoffs, are predictions that we have
#   checked by simulation. Factors lie outside the theorems, since their eigenvalues grow with $p$.
#
# :::{admonition} Exercise: no penalty
# :class: dropdown
# Solve {eq}`eq-gaussian-lasso` at $\lambda = 0$. What does correlation do to the MLE?
#
# The solution is $\hat u = \theta\beta + \nu\,\Sigma^{-1/2} z$. Then {eq}`eq-correlated-columns` does not
# depend on $\Sigma$, so neither do $\alpha$, $\sigma$ and $\gamma$. Only the noise of coefficient $j$ grows,
# by the classical variance inflation factor $(\Sigma^{-1})_{jj}$.
# :::
#
# ## What to take away
#
# - Give `Model` a `correlation`, and `solve`, `tune`, `tradeoff`, `power` and `draw` all use it. The limits
#   cover the lasso and `method="knockoff"`, and the other methods refuse such a model.
# - Moderate correlation can cost much of the power, so a plan should not assume independence.
# - The independent curve is the usual best case, but it is no bound. Where the signals lie matters.
