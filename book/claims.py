# %% [markdown]
# # The papers' claims
#
# **What holds?** Most of it. Of {glue:text}`total` claims that we examined, {glue:text}`tally`.
# Code computes every finding and verdict below, each time the book is built.

# %% tags=["checks"]
import pandas as pd
from logitfdr.analysis.claims import li_yao_zhang, zhou_claeskens

from logitfdr.publishing.page import glue, table

# %% [markdown]
# We had the papers' text, but not their figures or code. So a fault is attributed to the text, and the
# authors' own computations may well be right. A claim is given in our words.
#
# - **Reproduced:** it holds as stated. A simulated proportion must be within 0.03 of its limit.
# - **Corrected:** it fails as printed, and holds after a change that we give.
# - **Not reproduced:** it fails, and we have no repair.
# - **Cannot be told:** the text leaves out something that the check needs.

# %%
papers = {"zhou2024": zhou_claeskens, "li2023": li_yao_zhang}
verdicts = []
for key, paper in papers.items():
    claims = list(paper.claims())
    rows = [
        (f"**{where}.** {says}", found, f"{{ref}}`{verdict} <{evidence}>`")
        for where, says, found, verdict, evidence in claims
    ]
    table(
        pd.DataFrame(rows, columns=["The claim", "What we find", "Verdict"]),
        f"The claims of {{cite:t}}`{key}`. Each verdict links to its evidence.",
    )
    verdicts += [claim[3] for claim in claims]
words = {
    "reproduced": "are reproduced",
    "corrected": "need a correction",
    "not reproduced": "we could not reproduce",
}
tally = [
    f"{count} {words.get(verdict, verdict)}" for verdict, count in pd.Series(verdicts).value_counts().items()
]
glue(total=len(verdicts), tally=f"{', '.join(tally[:-1])} and {tally[-1]}")

# %% [markdown]
# ## Slips that change no result
#
# A reader who implements the first paper should know of these. In (16), $t_2$ stands for $r/\sqrt\delta$. In
# (18), the loss should be a mean, as in (3). In (33), the counts are already restricted to nulls and to
# signals, so the factors $1 - s$ and $s$ do not belong. In the caption of Figure 7, the true fdp is (30).
#
# ## What to take away
#
# - The first paper's central idea is sound: six equations predict the lasso's and the knockoff filter's
#   errors closely, in studies of ordinary size.
# - Two corrections change what one would do. Keep $\kappa^2$ when adding knockoffs, and do not use the
#   Poisson rule for the $k$-familywise error rate.
# - The second paper's identities, costs and comparisons hold wherever we can check them.
