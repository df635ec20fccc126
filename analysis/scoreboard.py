"""Every method at level 0.1, on the same planted signals."""

import logitfdr as lf
from logitfdr.methods import METHODS
from logitfdr.studies import Study

from .shared import matrices
from .shared.scores import score

SLOW, WIDEST = ("mds", "knockoff-derandomized"), ("wide chain", "very wide")


def replicate(rng, *, matrix, method):
    X, y, coef = matrices.plant(rng, matrix)
    try:
        return score(lf.select(X, y, 0.1, method, rng=rng).selected, coef) | {"refused": 0}
    except lf.NoSolutionError:
        return {"fdp": 0.0, "tpp": 0.0, "refused": 1}


STUDY = Study(
    replicate,
    [
        {"matrix": matrix, "method": method}
        for matrix in matrices.MATRICES
        for method in METHODS
        if not (method in SLOW and matrix in WIDEST)
    ],
    replications=lambda setting: (
        5 if setting["method"] in SLOW else 10 if setting["matrix"] in WIDEST else 25
    ),
    paired=("method",),
    check=[{"matrix": "counts", "method": method} for method in METHODS],
)
