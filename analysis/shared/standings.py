"""What the stored study `peers` says: each entrant's rates, and where a peer beats the default."""

from functools import cache
from itertools import product

import pandas as pd

from logitfdr.studies import load_study

MARGIN = 2.5  # standard errors. Among so many cells, 2 would mark several by chance
OURS = ("default", "knockoff")
LONG_CHAIN = "knockpy-MLR-long"  # too slow for every trial: it shows what the shorter chain loses


@cache
def runs():
    """A row for each data set, reading and level."""
    return load_study("peers").results()


def cells(level):
    """For each reading and trial: the FDR with its error, whether it is broken, and the mean marks."""
    chosen = runs().query("level == @level")
    grouped = chosen[chosen.reading != LONG_CHAIN].groupby(["reading", "trial"], sort=False)
    table = grouped[["fdp", "found", "adjusted", "named", "seconds"]].mean().rename(columns={"fdp": "fdr"})
    table["error"] = grouped.fdp.sem()
    table["data_sets"] = grouped.size()
    table["broken"] = table.fdr > level + MARGIN * table.error
    return table


def means(level, trials):
    """For each reading, its means over these trials, its worst FDR, and the number of broken ones."""
    chosen = cells(level).query("trial in @trials").groupby("reading", sort=False)
    table = chosen[["fdr", "found", "adjusted", "named", "seconds"]].mean()
    return table.assign(worst=chosen.fdr.max(), broken=chosen.broken.sum())


def lead(reading, other, mark, level):
    """For each trial, by how much one reading's mark exceeds another's on the same data sets."""
    marks = runs().query("level == @level").set_index(["reading", "trial", "replication"])[mark].sort_index()
    differences = (marks[reading] - marks[other]).dropna()
    return differences.groupby("trial").agg(["mean", "sem"])


@cache
def peer_wins():
    """Where a peer holds its level and is measurably ahead of the default, by the mark that shows it most."""
    rows = []
    for level in runs().level.unique():
        table = cells(level)
        for reading, mark in product(table.index.unique("reading").drop(list(OURS)), ("found", "named")):
            ahead = lead(reading, "default", mark, level)
            for trial, gap in ahead[ahead["mean"] > MARGIN * ahead["sem"]].iterrows():
                if not table.broken[reading, trial]:
                    rows.append((trial, level, reading, mark, *gap, table.fdr[reading, trial]))
    wins = pd.DataFrame(rows, columns=["trial", "level", "reading", "mark", "lead", "error", "fdr"])
    largest_first = wins.sort_values(["level", "trial", "lead"], ascending=[True, True, False], kind="stable")
    return largest_first.drop_duplicates(["trial", "level", "reading"])
