"""Commands, chapters and the book, each from a cold start."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from _harness import command, row

import logitfdr as lf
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
        for rows, features in [(10_000, 200), (100_000, 200), (100, 10_000)]:
            timing = command("logitfdr", "select", table(folder, rows, features), "--target", "y", repeats=1)
            yield row("logitfdr select", f"{rows:,} × {features:,}", timing)
        for chapter in chapter_names():
            timing = command("logitfdr", "run", chapter, "--out", str(folder / "page.html"), repeats=1)
            yield row(f"logitfdr run {chapter}", "paper", timing)
        yield row("logitfdr book", "paper", command("logitfdr", "book", "--out", name, repeats=1))
