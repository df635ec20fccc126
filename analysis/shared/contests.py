"""How often knockoff statistics win and lose, in simulation and in the limit."""

import numpy as np
import pandas as pd


def counts(W, coef, thresholds):
    """A row for each threshold t: the nulls and the signals at or above t, and those at or below −t."""
    null = W[coef == 0]
    signal = W[coef != 0]
    return [
        {
            "threshold": t,
            "false": np.sum(null >= t),
            "true": np.sum(signal >= t),
            "negative_nulls": np.sum(null <= -t),
            "negative_signals": np.sum(signal <= -t),
        }
        for t in thresholds
    ]


def rates(runs):
    """The TPP, the FDP and its estimate at each threshold of one setting, and their standard errors.

    Each is a ratio of mean counts, whose error comes from the delta method.
    """
    selected = runs["false"] + runs["true"]
    ratios = {
        "tpp": (runs["true"], runs.features * runs.sparsity),
        "fdp": (runs["false"], selected),
        "fdp_hat": (runs.negative_nulls + runs.negative_signals, selected),
    }
    means = {}
    errors = {}
    for name, (above, below) in ratios.items():
        scale = below.groupby(runs.threshold).mean()
        means[name] = above.groupby(runs.threshold).mean() / scale
        residual = above - runs.threshold.map(means[name]) * below
        errors[name] = residual.groupby(runs.threshold).sem() / scale
    return pd.DataFrame(means), pd.DataFrame(errors)
