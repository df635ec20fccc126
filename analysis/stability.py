"""How far two seeds agree on the same data."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices


def replicate(rng, *, matrix):
    X, y, _ = matrices.plant(rng, matrix)
    one, other = (lf.select(X, y, rng=seed).selected for seed in rng.spawn(2))
    return {"both": (one & other).sum(), "either": (one | other).sum()}


STUDY = Study(replicate, [{"matrix": name} for name in matrices.MATRICES], 40, check={"matrix": "counts"})
