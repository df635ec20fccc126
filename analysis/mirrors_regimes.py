"""Each method's FDR and power in the regime that it is meant for, and with no signal at all."""

import numpy as np

from logitfdr.selection.mirrors.splitting import mds
from logitfdr.selection.thresholds import inclusion_threshold
from logitfdr.studies import Study

from .shared.mirrors import attempt, autoregressive, gaussian_rows, plant, score

KNOCKOFFS = {"knockoff": {}, "knockoff-lsm": {}, "knockoff-derandomized": {"draws": 10}}
SPLITS = {"ds": {}, "mds": {"splits": 20}, "ds-fast": {}, "mds-fast": {"splits": 20}, "cauchy-bh": {}}
ON_THE_MLE = {"gm": {}, "sbh": {}, "bhq": {}, "abhq": {}}


def replicate(rng, *, rows, features, signals, correlation, fdr):
    """Equal effects with κ² = 9, and an intercept of −1."""
    X = gaussian_rows(rng, rows, autoregressive(features, correlation))
    data, truth = plant(rng, X, signals, 3 / np.sqrt(max(signals, 1)), intercept=-1)
    methods = KNOCKOFFS | SPLITS | (ON_THE_MLE if rows > features else {})
    found = [attempt(method, data, truth, fdr, rng, **options) for method, options in methods.items()]
    if rows > features:
        rates = mds(data, fdr, rng, **SPLITS["mds"]).statistic
        selected = rates >= inclusion_threshold(rates, fdr, as_printed=True)
        found.append(score("mds-as-printed", selected, truth))
    return found


TALL = {"rows": 1200, "features": 60, "signals": 25, "correlation": 0.5, "fdr": 0.1}
WIDE = {"rows": 350, "features": 400, "signals": 12, "correlation": 0.5, "fdr": 0.2}
STUDY = Study(
    replicate,
    [TALL, TALL | {"signals": 0}, WIDE, WIDE | {"signals": 0}],
    replications=100,
    check=TALL | {"rows": 500, "features": 25, "signals": 12, "fdr": 0.2},
)
