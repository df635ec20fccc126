"""The figures that the front page quotes, as text. A test holds the README to the same ones."""

import pandas as pd

import logitfdr as lf
from logitfdr.compendium import DATA
from logitfdr.studies import load_study

from . import standings
from .peer_trials import HELD_OUT, MANY

# The picture of the knockoffs' power.
SETTING = {"delta": 2, "sparsity": 0.2, "kappa2": 4}
MODEL = lf.Model(**SETTING)
LEVEL = 0.2
MOST_LEVEL = 0.52
MOST_POWER = 0.55


def simulated_power():
    """The mean share of the signals that knockoffs found at each level, with its standard error."""
    return (
        load_study("knockoffs")
        .results([SETTING | {"features": 1000}])
        .groupby("fdr")
        .tpp.agg(["mean", "sem"])
    )


def knockoffs():
    return {
        "simulated": f"{simulated_power()['mean'][LEVEL]:.0%}",
        "corrected": f"{lf.power(MODEL, LEVEL):.0%}",
        "printed": f"{lf.power(MODEL, LEVEL, as_printed=True):.0%}",
    }


def peers():
    many = standings.means(0.1, list(MANY))
    rival = many.named.drop(list(standings.OURS)).idxmax()
    loose = standings.means(0.2, list(MANY)).named
    broken = standings.means(0.1, list(HELD_OUT)).broken
    lost = set(standings.peer_wins().trial) & set(HELD_OUT)
    return {
        "trials": str(len(HELD_OUT)),
        "many_trials": str(len(MANY)),
        "default_named": f"{many.named['default']:.0%}",
        "default_fdr": f"{many.fdr['default']:.2f}",
        "default_broken": str(broken["default"]),
        "rival": rival,
        "rival_named": f"{many.named[rival]:.0%}",
        "rival_fdr": f"{many.fdr[rival]:.2f}",
        "rival_broken": str(broken[rival]),
        "default_loose": f"{loose['default']:.0%}",
        "rivals_loose": f"{loose.drop(list(standings.OURS)).max():.0%}",
        "trials_lost": str(len(lost)),
    }


def speed():
    rows = pd.read_csv(DATA / "benchmarks.csv")
    tasks = {"susie": ("select", "susieR"), "glmnet": ("lasso path", "glmnet")}
    figures = {}
    for name, (task, peer) in tasks.items():
        ratios = rows[(rows.task == task) & (rows.peer == peer)].set_index("size").ratio
        mean = ratios.pop("geometric mean")
        figures[f"{name}_mean"] = f"{mean:.2g}"
        figures[f"{name}_range"] = f"{ratios.min():.2g} to {ratios.max():.2g}"
    return figures
