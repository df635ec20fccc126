"""The lasso path against glmnet and adelie, on glmnet's own penalties."""

import numpy as np
from _harness import Timing, in_python, in_r, measure_beside, planted, row
from scipy.special import expit

import logitfdr as lf

SIZES = [(250, 500), (1000, 1000), (3000, 1000), (200, 10_000)]
PATH = 'glmnet(X, y, "binomial", standardize = FALSE{})'
ADELIE = (
    """adelie.grpnet(X, adelie.glm.binomial(y), lmda_path=lams, early_exit=False, progress_bar=False{})"""
)


def violation(X, y, lams, fits):
    """The worst KKT violation over λ, in glmnet's units. A row of `fits` has the intercept first."""
    fits = fits.reshape(-1, X.shape[1] + 1)
    if len(fits) < len(lams):
        return np.inf
    coef = fits[:, 1:]
    score = (y - expit(fits[:, :1] + coef @ X.T)) @ X / len(y) / lams[:, None]
    return np.where(coef != 0, np.abs(score - np.sign(coef)), np.abs(score) - 1).max()


def glmnet(X, y, lams, tighter):
    options = f", lambda = lams, thresh = 1e-{7 + tighter}, maxit = 1e8"
    return in_r("glmnet", PATH.format(options), "as.matrix(coef(fit))", X=X, y=y, lams=lams)


def adelie(X, y, lams, tighter):
    options = f", tol=1e-{7 + tighter}, irls_tol=1e-{7 + tighter}, max_iters=10**8" if tighter else ""
    result = "np.column_stack([fit.intercepts, fit.betas.toarray()])"
    return in_python(
        "adelie", "X = np.asfortranarray(X)", ADELIE.format(options), result, X=X, y=y, lams=lams
    )


def at_equal_accuracy(peer, X, y, lams, default):
    """The peer with its tolerance tightened until it reaches our 1e-4, or until it takes over ten seconds."""
    found = default
    tighter = 0  # by so many powers of ten
    while found.seconds < 10 and tighter < 10:
        worst = violation(X, y, lams, found.value)
        if worst <= 1e-4:
            break
        tighter += int(np.clip(1.6 * np.log10(worst / 1e-4), 1, 3))  # it needs about 2, so this stops short
        found = peer(X, y, lams, tighter)
    return found


def compare(rows, features, correlation):
    X, y, _ = planted(rows, features, min(rows, features) // 10, correlation)
    size = f"{rows:,} × {features:,}, correlation {correlation:g}"
    grid = in_r("glmnet", PATH.format(""), "fit$lambda", X=X, y=y)
    lams = lf.to_glmnet(lf.lasso_path(X, y).lams, features) if grid.skipped else grid.value
    for peer in (glmnet, adelie):
        default = peer(X, y, lams, 0)
        cases = {
            "lasso path": (default, 3),
            "lasso path, equal accuracy": (at_equal_accuracy(peer, X, y, lams, default), 8),
        }
        for task, (theirs, goal) in cases.items():
            ours = measure_beside(theirs, lambda: lf.lasso_path(X, y, lf.from_glmnet(lams, features)))
            note = "" if theirs.skipped else f"its KKT violation {violation(X, y, lams, theirs.value):.0e}"
            yield row(task, size, ours, peer.__name__, theirs, goal, note)


def run():
    ratios = {}
    for correlation in (0, 0.8):
        for rows, features in SIZES:
            for line in compare(rows, features, correlation):
                ratios.setdefault((line["task"], line["peer"], line["goal"]), []).append(line["ratio"])
                yield line
    for (task, peer, goal), found in ratios.items():
        yield row(task, "geometric mean", Timing(), peer, goal=goal) | {"ratio": np.exp(np.log(found).mean())}
