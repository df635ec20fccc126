"""The default method's FDR, power and intervals, also where its prior is wrong. One fit serves all levels."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices
from .shared.scores import score

QUICK = ("blocks", "skewed", "counts", "binary", "genotypes", "Wisconsin")


def replicate(rng, *, matrix, truth):
    X, y, coef = matrices.plant(rng, matrix, truth)
    found, outputs = lf.select(X, y, rng=rng), {}
    for percent in (5, 10, 20):
        scores = score(found.levels <= percent / 100, coef)
        outputs |= {f"{name}_{percent}": round(value, 4) for name, value in scores.items()}
    table = found.to_frame().sort_index()
    covered = ((table["low"] <= np.exp(coef)) & (np.exp(coef) <= table["high"])).to_numpy()
    for name, among in {"nulls": coef == 0, "signals": coef != 0, "selected": found.selected}.items():
        outputs |= {name: among.sum(), f"covered_{name}": covered[among].sum()}
    return outputs


SETTINGS = [{"matrix": name, "truth": truth} for truth in ("usual", "none") for name in matrices.MATRICES]
SETTINGS += [
    {"matrix": name, "truth": truth}
    for truth in ("weak", "rare", "three", "Gaussian", "dense", "clustered", "fixed")
    for name in QUICK
]
STUDY = Study(
    replicate,
    SETTINGS,
    replications=lambda setting: 200 if setting["truth"] in ("usual", "none", "weak", "rare") else 100,
    check={"matrix": "counts", "truth": "three"},
)
