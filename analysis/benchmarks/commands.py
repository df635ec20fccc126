"""Commands, chapters and the book, each from a cold start."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import SHARED, Timing, command, row

import logitfdr as lf
from logitfdr.compendium import DATA
from logitfdr.publishing.chapters import chapter_names


def table(folder, rows, features):
    X, y, _ = lf.Model(rows / features, 10 / features, 4, "two-point").draw(features, rng=1)
    frame = pd.DataFrame(X * np.sqrt(features)).add_prefix("x").round(6).assign(y=y)
    frame.to_csv(folder / "table.csv", index=False)
    return str(folder / "table.csv")


def run():
    yield row("logitfdr --help", "", command("logitfdr", "--help"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wisconsin = command("logitfdr", "select", str(DATA / "wisconsin.csv"), "--target", "diagnosis")
        yield row("logitfdr select", "569 × 30", wisconsin)
        for rows, features in [(10_000, 200), (100_000, 200)]:
            timing = command("logitfdr", "select", table(folder, rows, features), "--target", "y", repeats=1)
            yield row("logitfdr select", f"{rows:,} × {features}", timing)
        arcene = SHARED / "data" / "arcene_train"
        timing = Timing(skipped="../shared is absent")
        if SHARED.is_dir():
            timing = command(
                "logitfdr", "select", f"{arcene}.data", "--labels", f"{arcene}.labels", repeats=1
            )
        yield row("logitfdr select", "100 × 10,000", timing)
        for chapter in chapter_names():
            timing = command("logitfdr", "run", chapter, "--out", str(folder / "page.html"), repeats=1)
            yield row(f"logitfdr run {chapter}", "paper", timing)
        yield row("logitfdr book", "paper", command("logitfdr", "book", "--out", name, repeats=1))
