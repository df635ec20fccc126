"""How far two runs of the default agree, with other seeds and the columns in another order."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices


def replicate(rng, *, matrix):
    X, y, _ = matrices.plant(rng, matrix)
    order = rng.permutation(X.shape[1])
    first = lf.select(X, y, rng=rng)
    second = lf.select(X[:, order], y, rng=rng)
    selected = first.selected[order]
    return {
        "both": (selected & second.selected).sum(),
        "either": (selected | second.selected).sum(),
        "difference": round(np.abs(first.probability[order] - second.probability).max(), 2),
        "converged": int(first.converged and second.converged),
    }


STUDY = Study(replicate, [{"matrix": name} for name in matrices.MATRICES], 8, check={"matrix": "counts"})
