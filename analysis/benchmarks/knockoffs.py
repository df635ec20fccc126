"""The knockoff filter and its constructions, against knockpy and R's knockoff."""

import numpy as np
from _harness import in_python, in_r, measure, planted, row
from logitfdr.analysis.shared.scores import score

import logitfdr as lf
from logitfdr.constructions import CONSTRUCTIONS

DATA_SETS = 8
KNOCKPY = "knockpy.KnockoffFilter(ksampler='gaussian', fstat='lasso').forward(X=X, y=y, fdr=0.1)"
R_KNOCKOFF = """knockoff.filter(X, y, fdr = 0.1, statistic = function(X, Xk, y)
  stat.glmnet_coefdiff(X, Xk, y, family = "binomial", cores = 1))"""


def filters(seed):
    """For each implementation, its timing on one data set, its FDP and its TPP."""
    X, y, truth = planted(1000, 300, 30, correlation=0.5, kappa2=9, seed=seed)
    ours = measure(lambda: lf.select(X, y, method="knockoff", rng=seed).selected)
    knockpy = in_python("knockpy", f"np.random.seed({seed})", KNOCKPY, "fit", X=X, y=y)
    knockoff = in_r("knockoff", R_KNOCKOFF, "1:ncol(X) %in% fit$selected", X=X, y=y)
    found = {}
    for name, timing in {"ours": ours, "knockpy": knockpy, "R knockoff": knockoff}.items():
        selected = np.zeros_like(truth) if timing.skipped else timing.value > 0
        scores = score(selected, truth)
        found[name] = timing, scores["fdp"], scores["tpp"]
    return found


def objective(name, correlation, s):
    return s.sum() if name == "sdp" else np.sum(1 / s) + np.trace(np.linalg.inv(2 * correlation - np.diag(s)))


def construction(name):
    correlation = 0.5 ** np.abs(np.subtract.outer(np.arange(500), np.arange(500)))
    ours = measure(lambda: CONSTRUCTIONS[name](correlation))
    call = f"knockpy.smatrix.compute_smatrix(correlation, method='{name}')"
    theirs = in_python(
        "knockpy", "", call, "np.append(np.diag(fit), knockpy.mac.DSDP_AVAILABLE)", correlation=correlation
    )
    note = f"{'sum of s' if name == 'sdp' else 'trace'} {objective(name, correlation, ours.value):.2f}"
    if not theirs.skipped:
        note += f" against its {objective(name, correlation, theirs.value[:-1]):.2f}"
        if name == "sdp" and not theirs.value[-1]:
            note += ", without its fast solver DSDP"
    return row(f"{name.upper()} construction", "p = 500", ours, "knockpy", theirs, 2, note)


def run():
    runs = [filters(seed) for seed in range(DATA_SETS)]
    timings = {}
    scores = {}
    for name in runs[0]:
        each, fdp, tpp = zip(*(found[name] for found in runs), strict=True)
        timings[name] = each[0]._replace(seconds=np.median([timing.seconds for timing in each]))
        scores[name] = f"FDR {np.mean(fdp):.2f}, power {np.mean(tpp):.2f}"
    for peer in ("knockpy", "R knockoff"):
        note = f"{scores['ours']}; its {scores[peer]}; {DATA_SETS} data sets"
        yield row("knockoff filter", "1,000 × 300", timings["ours"], peer, timings[peer], 10, note)
    yield from map(construction, ("mvr", "sdp"))
