"""`select` with the method mds-fast and its defaults, at the centre of Li, Yao and Zhang's Figure 2.

The study `mirrors_wide` found an FDR above the level there. This one asks again, on new data sets.
"""

import logitfdr as lf
from logitfdr.selection.thresholds import inclusion_threshold
from logitfdr.studies import Study

from .mirrors_wide import PAPER
from .shared.mirrors import block_rows, plant, rate_totals, score


def replicate(rng, *, rows, features, signals, size, fdr):
    data, truth = plant(rng, block_rows(rng, rows, features), signals, size)
    found = lf.select(data.X, data.y, fdr, "mds-fast", rng=rng)
    rates = found.statistic
    lists = {
        "mds-fast": found.selected,
        "mds-as-printed": rates >= inclusion_threshold(rates, fdr, as_printed=True),
    }
    return [score(name, mask, truth) | rate_totals(rates, mask, truth) for name, mask in lists.items()]


STUDY = Study(
    replicate, [PAPER], replications=150, check=PAPER | {"rows": 400, "features": 300, "signals": 18}
)
