"""The knockoff filter and its constructions, against knockpy and R's knockoff; and on wide tables."""

import numpy as np
from _harness import in_python, in_r, mean_scores, mean_time, measure, measure_beside, planted, row
from logitfdr.analysis.shared.scores import score

import logitfdr as lf
from logitfdr.constructions import CONSTRUCTIONS

DATA_SETS = 8
WIDE = [(100, 7000), (500, 5000), (500, 20_000)]
KNOCKPY = "knockpy.KnockoffFilter(ksampler='gaussian', fstat='lasso').forward(X=X, y=y, fdr=0.1)"
R_KNOCKOFF = """knockoff.filter(X, y, fdr = 0.1, statistic = function(X, Xk, y)
  stat.glmnet_coefdiff(X, Xk, y, family = "binomial", cores = 1))"""


def filters(seed):
    """For each peer, our timing and its own on one data set, each with its FDP and TPP as the value."""
    X, y, truth = planted(1000, 300, 30, correlation=0.5, kappa2=9, seed=seed)
    peers = {
        "knockpy": in_python("knockpy", f"np.random.seed({seed})", KNOCKPY, "fit", X=X, y=y),
        "R knockoff": in_r("knockoff", R_KNOCKOFF, "1:ncol(X) %in% fit$selected", X=X, y=y),
    }

    def scored(timing):
        selected = np.zeros_like(truth) if timing.skipped else timing.value > 0
        return timing._replace(value=score(selected, truth))

    found = {}
    for name, theirs in peers.items():
        ours = measure_beside(theirs, lambda: lf.select(X, y, method="knockoff", rng=seed).selected)
        found[name] = scored(ours), scored(theirs)
    return found


def objective(name, correlation, s):
    return s.sum() if name == "sdp" else np.sum(1 / s) + np.trace(np.linalg.inv(2 * correlation - np.diag(s)))


def construction(name):
    correlation = 0.5 ** np.abs(np.subtract.outer(np.arange(500), np.arange(500)))
    call = f"knockpy.smatrix.compute_smatrix(correlation, method='{name}')"
    theirs = in_python(
        "knockpy", "", call, "np.append(np.diag(fit), knockpy.mac.DSDP_AVAILABLE)", correlation=correlation
    )
    ours = measure_beside(theirs, lambda: CONSTRUCTIONS[name](correlation))
    note = f"{'sum of s' if name == 'sdp' else 'trace'} {objective(name, correlation, ours.value):.2f}"
    if not theirs.skipped:
        note += f" against its {objective(name, correlation, theirs.value[:-1]):.2f}"
        if name == "sdp" and not theirs.value[-1]:
            note += ", without its fast solver DSDP"
    return row(f"{name.upper()} construction", "p = 500", ours, "knockpy", theirs, 2, note)


def wide(rows, features):
    X, y, _ = planted(rows, features, 15, correlation=0.5, kappa2=25)
    timing = measure(lambda: lf.select(X, y, method="knockoff", rng=0))
    return row("knockoff filter, factor model", f"{rows:,} × {features:,}", timing)


def run():
    runs = [filters(seed) for seed in range(DATA_SETS)]
    for peer in runs[0]:
        ours, theirs = zip(*(found[peer] for found in runs), strict=True)
        note = f"{mean_scores(ours)}; its {mean_scores(theirs)}; means of {DATA_SETS} data sets"
        yield row("knockoff filter", "1,000 × 300", mean_time(ours), peer, mean_time(theirs), 10, note)
    yield from map(construction, ("mvr", "sdp"))
    for rows, features in WIDE:
        yield wide(rows, features)
