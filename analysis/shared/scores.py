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
    values = (found.sparsity, *found.sparsity_interval, found.kappa2, *found.kappa2_interval)
    names = ("s_hat", "s_low", "s_high", "kappa2_hat", "kappa2_low", "kappa2_high")
    return {name: float(f"{value:.4g}") for name, value in zip(names, values, strict=True)}
