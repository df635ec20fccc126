"""Message passing where the theory has two solutions: started from the prior, and from the truth."""

import logitfdr as lf
from logitfdr.studies import Study

from .shared.message_passing import signal_probabilities
from .shared.scores import score_ranking


def replicate(rng, *, delta, sparsity, kappa2, features):
    """The share of signals among the likeliest columns, as many as there are signals."""
    model = lf.Model(delta, sparsity, kappa2, "two-point")
    X, y, coef = model.draw(features, rng=rng)
    return [
        {"start": name, "tpp": score_ranking(signal_probabilities(model, X, y, start), coef, share=1)["tpp"]}
        for name, start in {"prior": None, "truth": coef}.items()
    ]


SETTING = {"sparsity": 0.05, "kappa2": 1000, "features": 4000}
SETTINGS = [SETTING | {"delta": delta} for delta in (0.2, 0.3, 0.36, 0.43, 0.5, 0.55)]
STUDY = Study(replicate, SETTINGS, replications=20, check=SETTINGS[-1] | {"features": 400})
