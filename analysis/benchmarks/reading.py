"""Reading wide and tall files, each from a cold start."""

import tempfile
from pathlib import Path

import numpy as np
from _harness import command, row

READ = "import sys, logitfdr; logitfdr.read_table(sys.argv[1], 'y')"


def write(path, values, form):
    labels = np.random.default_rng(1).integers(0, 2, len(values))
    names = [f"x{j}" for j in range(values.shape[1])]
    table = np.column_stack([labels, values])
    np.savetxt(path, table, form, delimiter=",", header=",".join(["y", *names]), comments="")


def run():
    random = np.random.default_rng(0)
    tables = {
        "500 × 50,000 genotypes": (random.integers(0, 3, (500, 50_000)), "%d"),
        "100,000 × 200 measurements": (random.normal(size=(100_000, 200)), "%.6g"),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for size, (values, form) in tables.items():
            write(path, values, form)
            timing = command("python", "-c", READ, path, repeats=2)
            yield row("read_table", size, timing, note=f"a CSV of {path.stat().st_size / 1e6:.0f} MB")
