# %% [markdown]
# # Your own data
#
# **Which variables in this table can be trusted?** {glue:text}`answer`
#
# This page is a report on one file. To get it for yours, as a single file that you can send on:
#
# ```bash
# logitfdr run your-data -p path FILE -p target NAME --out report.html
# ```

# %% tags=["parameters"]
path = ""  # CSV, TSV, Excel or Parquet; empty for the Wisconsin table
target = "diagnosis"  # the outcome: a column's name, or its position from 1
labels = ""  # or a file that holds the outcome
positive = ""  # the class of the cases, if the guess is wrong
adjust = ""  # columns that are always in the model, such as "age,sex"
exclude = ""  # columns to leave out
fdr = 0.1  # the share of the discoveries that may be false, on average
method = "auto"
groups = False  # select groups of correlated columns
seed = 0
# Only for a file that is ambiguous:
categorical = ""
sheet = ""
encoding = ""
decimal = ""

# %% tags=["checks"]
import warnings

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr import checks, plots
from logitfdr.compendium import DATA
from logitfdr.methods import METHODS
from logitfdr.publishing.page import glue, literal, say, show, table
from logitfdr.tables.ranking import readable

checks.choice("method", method, ["auto", *METHODS])
plots.use_style()
warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the figure's font lacks
data = lf.read_table(
    path or DATA / "wisconsin.csv",
    None if labels else target,
    labels=labels or None,
    positive=positive,
    adjust=adjust,
    exclude=exclude,
    categorical=categorical,
    sheet=sheet,
    encoding=encoding,
    decimal=decimal,
)

# %% tags=["show-input"]
found = data.select(fdr, method, groups="auto" if groups else None, rng=seed)
ranked = found.to_frame().reset_index()

# %% [markdown]
# ## What was read

# %%
say("\n".join(f"- {literal(remark)}" for remark in data.remarks + found.notes))

# %% [markdown]
# ## The selection
#
# A discovery is conditional on the other columns: the variable tells something about the outcome that they
# do not. That does not make it a cause. And a variable that is not selected may still matter, if its effect
# is small or another column carries the same information.

# %%
count = int(found.selected.sum())
names = ", ".join(map(literal, ranked["name"][: min(count, 8)])) + (" and others" if count > 8 else "")
listed = ". The table below lists their members." if found.grouped else f": {names}."
glue(answer=f"At a false discovery rate of {fdr:g} we select {found.count}{listed if count else '.'}")
table(
    readable(ranked[: count + 5]).map(literal),
    f"""The strongest variables. Odds ratios are adjusted, and are for {literal(data.positive)} against
    {literal(data.negative)}; SD is a standard deviation. The least level is the lowest FDR at which the
    variable is selected.""",
)
say(literal(found.advice))

# %%
drawn = ranked[: min(count + 5, 25)].dropna(subset="odds_ratio").reset_index(drop=True)
drawn[["odds_ratio", "low", "high"]] = drawn[["odds_ratio", "low", "high"]].clip(1e-3, 1e3)
figure, (ax,) = plots.panels(1, height=1.4 + 0.24 * len(drawn))
for chosen, rows in drawn.groupby("selected"):
    look = {"fmt": "o", "color": plots.BLUE} if chosen else {"fmt": "x", "color": plots.GREY}
    ends = [rows.odds_ratio - rows.low, rows.high - rows.odds_ratio]
    ax.errorbar(
        rows.odds_ratio, rows.index, xerr=ends, label="selected" if chosen else "not selected", **look
    )
ax.axvline(1, color=plots.GREY, linewidth=1, linestyle=":")
ax.set_yticks(drawn.index, [name[:28] for name in drawn["name"]], parse_math=False)
ax.set(xscale="log", xlabel="adjusted odds ratio", ylim=(len(drawn) - 0.5, -0.5))
plots.legend_below(figure)
show(
    figure,
    "fig-your-odds",
    caption="""Odds ratios with 95% intervals, computed live. That of a variable which was only just selected
        tends to be too large, since luck helped to select it.
        Intervals are cut off at 0.001 and 1,000.""",
    alt="The odds ratios of the table above, as points with intervals on a logarithmic axis.",
    data=drawn[["selected", "odds_ratio", "low", "high"]]
    .rename(lambda row: row + 1)
    .reset_index(names="rank"),
)

# %% [markdown]
# ## How much signal is there?
#
# With many independent predictors, one lasso fit gives the share $s$ of them that matter and the strength
# $\kappa^2$ of the signal. Those give the tradeoff between false and true discoveries.

# %%
estimate = None
if data.covariates is not None or data.X.select_dtypes("number").shape != data.X.shape:
    say("That theory has no place for covariates or categories, so no estimate is given here.")
else:
    try:
        estimate = lf.estimate_model(data.X.fillna(data.X.mean()), data.y)
    except ValueError as error:
        say(f"No estimate is given here. {literal(error)}")
if estimate and not estimate.independent:
    say("The columns of this table are too strongly correlated for that theory, so no estimate is given.")
elif estimate:
    rows = estimate.to_frame().set_axis(pd.Index(["$s$", r"$\kappa^2$"], name="Quantity"))
    table(rows, f"Estimates with {estimate.confidence:.0%} intervals, if the effects are Gaussian.", ".2g")
    say(literal(estimate.remark))
    figure, (ax,) = plots.panels(1)
    estimate.plot(ax, "knockoff")
    show(
        figure,
        "fig-your-tradeoff",
        caption="The tradeoff that knockoffs face on such data, with a band for its uncertainty. Computed "
        "live.",
        alt="The false discovery proportion rises with the true positive proportion.",
    )

# %% [markdown]
# ## Methods
#
# A paragraph to adapt for a paper. {doc}`citing` says what to cite.

# %%
adjusted = "" if data.covariates is None else f", adjusting for {', '.join(data.covariates)}"
filled = f" {np.sum(found.filled):,} missing values were filled without the outcome." * bool(
    found.filled.any()
)
paragraph = f"""
    We selected among {len(ranked):,} variables in {found.rows:,} rows ({found.cases:,} of class
    {data.positive}) by logistic regression{adjusted}, at a false discovery rate of
    {fdr:g}{" over groups" * found.grouped}.{filled} We used logitfdr {lf.__version__}
    with the seed {seed} and its method {found.method} ({found.detail}). Its assumptions follow.
    {found.assumes}"""
say(f"> {literal(paragraph)} The data file has the SHA-256 checksum `{data.checksum}`.")

# %% [markdown]
# ## What to take away
#
# - The level bounds the share of false discoveries on average over studies, and not in each one.
# - Choose the level, the method and the covariates before you look. Trying several and keeping the longest
#   list voids the guarantee.
# - `logitfdr select` gives the same table at a prompt, or as CSV or JSON: see {doc}`files`.
