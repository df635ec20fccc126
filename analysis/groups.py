"""The FDR and power over the groups of `groups="auto"`."""

import numpy as np

import logitfdr as lf
from logitfdr.studies import Study

from .shared import matrices
from .shared.scores import score


def replicate(rng, *, matrix, truth):
    X, y, coef = matrices.plant(rng, matrix, truth)
    found = lf.select(X, y, groups="auto", rng=rng)
    group = np.unique(found.groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    scores = score(np.bincount(group, found.selected) > 0, np.bincount(group, coef != 0))
    return scores | {"groups": len(sizes), "median_size": np.median(sizes), "largest": sizes.max()}


STUDY = Study(
    replicate,
    [
        {"matrix": name, "truth": truth}
        for name in ("blocks", "Wisconsin", "products", "factors")
        for truth in ("usual", "weak", "none")
    ],
    replications=60,
)
