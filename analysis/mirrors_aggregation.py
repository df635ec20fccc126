"""Many splits in Li, Yao and Zhang's model (1.6), where each single split provably holds its FDR."""

import numpy as np

from logitfdr.selection.mirrors.splitting import inclusion_rates
from logitfdr.selection.mirrors.statistics import mirror_statistic
from logitfdr.selection.thresholds import inclusion_threshold, threshold
from logitfdr.studies import Study

from .shared.mirrors import rate_totals, score


def replicate(rng, *, features, signals, strength, splits, fdr):
    """Each half's estimate has variance 1. Their mean belongs to the data, their difference to the split."""
    truth = np.arange(features) < signals
    whole = strength * truth + rng.standard_normal(features) / np.sqrt(2)
    differences = rng.standard_normal((splits, features)) / np.sqrt(2)
    mirrors = mirror_statistic(whole + differences, whole - differences)
    selections = np.array([each >= threshold(each, fdr) for each in mirrors])
    rates = inclusion_rates(selections)
    lists = {
        "ds": selections[0],
        "mds": rates >= inclusion_threshold(rates, fdr),
        "mds-as-printed": rates >= inclusion_threshold(rates, fdr, as_printed=True),
    }
    return [score(name, mask, truth) | rate_totals(rates, mask, truth) for name, mask in lists.items()]


SETTING = {"features": 2000, "signals": 60, "splits": 50, "fdr": 0.1}  # the sizes of their Figure 2
SETTINGS = [SETTING | {"strength": strength} for strength in (1, 1.5, 2, 2.5, 3, 4, 5, 6)]
# Strong signals that are a fixed share of ever more columns: the regime of the paper's section 4.
GROWING = [SETTINGS[-1] | {"features": 5 * signals, "signals": signals} for signals in (20, 160, 1280)]
STUDY = Study(replicate, SETTINGS + GROWING, replications=300, check=SETTINGS[2])
