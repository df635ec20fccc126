"""One split's three mirrors and sBH, on the MLE and on the debiased lasso, against their limits."""

import logitfdr as lf
from logitfdr.preparing.data import Data
from logitfdr.selection.mirrors.splitting import Halves, scale_free
from logitfdr.selection.mirrors.statistics import MIRRORS
from logitfdr.selection.thresholds import bh_levels
from logitfdr.studies import Study

from .shared.scores import score

LEVEL = 0.1


def replicate(rng, *, method, delta, sparsity, kappa2, features):
    X, y, coef = lf.Model(delta, sparsity, kappa2, "two-point").draw(features, rng=rng)
    halves = Halves(Data.checked(X, y), rng, fast=method == "ds-fast")
    first, second = halves.draw()
    rows = []
    for mirror in MIRRORS:
        M = lf.mirror_statistic(first, second, mirror)
        selected = lf.threshold(M, LEVEL, offset=0) <= M  # the limits do not see the +1
        rows.append({"statistic": mirror, **score(selected, coef)})
    if halves.route == "the MLE":
        _, p_values = scale_free(first, second)
        rows.append({"statistic": "sbh", **score(bh_levels(p_values) <= LEVEL, coef)})
    return rows


# The second paper's Figure 1 at r = 0 and size 11, where the MLE only just exists on a half. Then a study
# where it exists with room to spare, and one where it does not.
FIGURE_ONE = {"delta": 6, "sparsity": 0.1, "kappa2": 50 * 11**2 / 3000, "features": 500}
TALL = {"delta": 10, "sparsity": 0.2, "kappa2": 2, "features": 400}
CROWDED = {"delta": 3, "sparsity": 0.1, "kappa2": 4, "features": 1000}
SETTINGS = [
    sizes | {"method": method} for sizes in (FIGURE_ONE, TALL, CROWDED) for method in ("ds", "ds-fast")
]
STUDY = Study(
    replicate,
    SETTINGS,
    replications=lambda setting: 120 if setting["features"] == 500 else 50,
    paired=["method"],
    check=[setting | {"features": 100} for setting in SETTINGS[:2]],
)
