# %% [markdown]
# # False discoveries in sparse logistic regression
#
# **How many samples do you need, and which variables can you trust?** This book answers both for a yes/no
# outcome and many predictors, with a library, `logitfdr`, that reruns every page on your numbers or data.
#
# - **Reproduced:** the nine figures of {cite:t}`zhou2024`, who predict the lasso's false and true
#   discoveries, and the methods of {cite:t}`li2023`, who control the false ones with mirror statistics.
# - **Corrected:** knockoffs are more powerful than the first paper's formulas say. Below, at level 0.2, they
#   find {glue:text}`simulated` of the signals. We predict {glue:text}`corrected`, and the printed formulas
#   {glue:text}`printed`.

# %% tags=["checks"]
import pandas as pd

import logitfdr as lf
from logitfdr import plots
from logitfdr.publishing.page import glue, show
from logitfdr.studies import load_study

plots.use_style()
model = lf.Model(delta=2, sparsity=0.2, kappa2=4)
results = load_study("knockoffs").results([{"delta": 2, "sparsity": 0.2, "kappa2": 4, "features": 1000}])
power = results.groupby("fdr").tpp.agg(["mean", "sem"])

figure, (ax,) = plots.panels(1, height=2.7)
drawn = {}
for as_printed, label in ((False, "corrected"), (True, "as printed")):
    curve = lf.tradeoff(model, "knockoff", as_printed=as_printed)
    ax.plot(curve.fdp_hat, curve.tpp, label=label)
    drawn[label] = pd.DataFrame({"level": curve.fdp_hat, "power": curve.tpp})
drawn["simulated"] = power.reset_index().set_axis(["level", "power", "standard_error"], axis=1)
ax.errorbar(power.index, power["mean"], 2 * power["sem"], fmt="o", color="black", label="simulated")
ax.set(xlim=(0, 0.52), ylim=(0, 0.55), xlabel="false discovery rate allowed", ylabel="share of signals found")
ax.legend(loc="lower right")
show(
    figure,
    "fig-overview",
    caption=f"""The power of knockoffs with 2,000 samples, 1,000 predictors and 200 signals. Curves are
        computed live. Points are {results.attrs["source"]}, with two standard errors.""",
    alt="Power rises with the level. Simulated points follow the corrected curve, above the printed one.",
    data=pd.concat(drawn, names=["series"]).reset_index("series"),
)
glue(
    simulated=f"{power['mean'][0.2]:.0%}",
    corrected=f"{lf.power(model, 0.2):.0%}",
    printed=f"{lf.power(model, 0.2, as_printed=True):.0%}",
)

# %% [markdown]
# ## Where to start
#
# | You want to | Go to |
# |---|---|
# | See what a sample size buys | The {doc}`explorer <explorer>` |
# | Plan a study | {doc}`planning` |
# | Select variables from your table | {doc}`your-data` |
# | Know how much any method could find | {doc}`best`, and {doc}`correlated` |
# | Choose a method | {doc}`scoreboard` |
# | Know which of the papers' claims held | {doc}`claims` |
# | Understand the theory | {doc}`equations`, and on through Part I |
# | Run it yourself | {doc}`rerunning` |
# | Translate from glmnet, knockpy or scikit-learn | {doc}`coming-from` |
#
# ## The problem
#
# A study measures $p$ predictors on $n$ people, and records who is a case. Few of the predictors matter, and
# we want to name them. Any rule for doing so makes two kinds of mistake. The *false discovery proportion*
# (FDP) is the share of the selected predictors that do not matter, and its expectation is the *false
# discovery rate* (FDR). The *true positive proportion* (TPP) is the share of the real signals that is
# selected, and its expectation is the *power*.
#
# When $n$ is only a few times $p$, or less, classical theory fails. The maximum likelihood estimate is
# biased, or does not exist {cite:p}`sur2019`. The lasso lets false variables in before the last true ones,
# whatever its penalty {cite:p}`su2017`. But when $n$ and $p$ grow together, the FDP and the TPP settle on
# values that can be computed from three numbers: the samples per predictor, the share of predictors that
# matter, and the strength of the signal. That turns "how many samples?" into a calculation.
#
# Part I follows the first paper, and needs only a course in regression. Part II goes on to the best
# possible method, correlated predictors, planning a study, the second paper's methods, your own table, and
# our verdicts. Part III is the manual.
#
# ## How to read a chapter
#
# A chapter opens with its question and the answer. Its numbers are computed when the book is built. The
# theory is solved afresh each time. Large simulations are stored with their seeds, and a caption says which
# you are seeing. On the site, code is folded and each figure's numbers can be downloaded. A chapter ends with
# the command that reruns it.
#
# This is an independent reproduction, made from the papers' text without their authors' code or figures.
# {doc}`citing` says what to cite for what.
