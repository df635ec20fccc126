"""How selections and estimates are recorded."""


def score(selected, coef):
    """The false discovery and true positive proportions, (12) and (13)."""
    signals = coef != 0
    return {
        "fdp": (selected & ~signals).sum() / max(selected.sum(), 1),
        "tpp": (selected & signals).sum() / max(signals.sum(), 1),
    }


def estimates(found):
    """The estimates and intervals of `estimate_model`, to four digits."""
    values = {
        "s_hat": found.sparsity,
        "s_low": found.sparsity_interval[0],
        "s_high": found.sparsity_interval[1],
        "kappa2_hat": found.kappa2,
        "kappa2_low": found.kappa2_interval[0],
        "kappa2_high": found.kappa2_interval[1],
    }
    return {name: float(f"{value:.4g}") for name, value in values.items()}


def score_ranking(evidence, coef, share):
    """The score of the columns with most evidence, as many as `share` times the number of signals."""
    count = round(share * (coef != 0).sum())
    ranks = (-evidence).argsort(kind="stable").argsort()
    return score(ranks < count, coef)
