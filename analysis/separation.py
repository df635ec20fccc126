"""Whether the MLE exists, on either side of its phase transition."""

import logitfdr as lf
from logitfdr.studies import Study

FEATURES = 200


def replicate(rng, *, kappa2, prevalence, margin):
    delta = margin * lf.mle_boundary(kappa2, prevalence)
    X, y, _ = lf.Model(delta, 1, kappa2, "two-point", prevalence).draw(FEATURES, rng=rng)
    try:
        lf.lasso_path(X, y, 0)
    except lf.NoSolutionError:
        return {"exists": False}
    return {"exists": True}


SETTINGS = [
    {"kappa2": kappa2, "prevalence": prevalence, "margin": margin}
    for prevalence in (0.5, 0.1)
    for kappa2 in (1, 5, 25)
    for margin in (0.8, 1, 1.25)
]
STUDY = Study(replicate, SETTINGS, replications=40)
