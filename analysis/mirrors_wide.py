"""Li, Yao and Zhang's Figure 2: data splitting and its fast forms, with n = 800 and p = 2000."""

import time

import numpy as np

from logitfdr.selection.mirrors.splitting import Halves, inclusion_rates
from logitfdr.selection.mirrors.statistics import mirror_statistic
from logitfdr.selection.thresholds import inclusion_threshold, threshold
from logitfdr.studies import Study

from .shared.mirrors import block_rows, plant, rate_totals, score

FEWER_SPLITS = 10
SPLITS = {"fast": 100, "slow": FEWER_SPLITS, "once": 1}


def replicate(rng, *, rows, features, signals, size, fdr, route):
    """`route` is "fast" for 100 fast splits, "slow" for fewer of the original ones, or "once" for one."""
    data, truth = plant(rng, block_rows(rng, rows, features), signals, size)

    start = time.process_time()
    halves = Halves(data, rng, fast=route == "fast")
    selections = []
    seconds = []
    for _ in range(SPLITS[route]):
        first, second = halves.draw()
        mirrors = mirror_statistic(first, second)
        selections.append(mirrors >= threshold(mirrors, fdr))
        seconds.append(time.process_time() - start)

    def result(method, splits):
        rates = inclusion_rates(np.array(selections[:splits]))
        selected = selections[0] if splits == 1 else rates >= inclusion_threshold(rates, fdr)
        cost = {"splits": splits, "seconds": seconds[splits - 1]}
        return score(method, selected, truth) | cost | rate_totals(rates, selected, truth)

    if route == "fast":
        return [result("ds-fast", 1), result("mds-fast", FEWER_SPLITS), result("mds-fast", 100)]
    return [result("ds", 1) if route == "once" else result("mds", FEWER_SPLITS)]


PAPER = {"rows": 800, "features": 2000, "signals": 60, "size": 4, "fdr": 0.1}
DESIGNS = [PAPER | {"signals": signals} for signals in (30, 40, 50, 60, 70)]
DESIGNS += [PAPER | {"size": size} for size in (2, 3, 5, 6)]
STUDY = Study(
    replicate,
    [design | {"route": route} for route in ("once", "fast", "slow") for design in DESIGNS],
    replications=lambda setting: 5 if setting["route"] == "slow" else 50,
    paired=("route",),
    check=[
        PAPER | {"rows": 400, "features": 300, "signals": 18, "route": route} for route in ("slow", "fast")
    ],
)
