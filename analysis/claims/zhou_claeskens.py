"""The checkable claims of Zhou and Claeskens: where each is, what it says, finding, verdict and evidence."""

import numpy as np

import logitfdr as lf
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.selection.knockoffs.familywise import allowed_negatives, error_chance
from logitfdr.studies import load_study

CLOSE = 0.03  # a simulated proportion agrees with its limit if it is this near


def holds(condition, otherwise="not reproduced"):
    return "reproduced" if condition else otherwise


def mended(printed_gap, our_gap):
    """The verdict where the printed version and a correction both face a simulation."""
    return holds(printed_gap < CLOSE, "corrected" if our_gap < CLOSE else "not reproduced")


def stored(name):
    return load_study(name).results()


def limits():
    means = stored("agreement").query("prevalence.isna()").groupby(["delta", "lam"]).mean(numeric_only=True)
    fits = [lf.solve(lf.Model(delta, 0.2, 2), lam) for delta, lam in means.index]
    theory = {
        name: np.array([getattr(fit, name) for fit in fits])
        for name in ("mse", "accuracy", "tpp", "fdp", "alpha")
    }
    gap = {name: (means[name] - values).abs() for name, values in theory.items()}
    relative = (gap["mse"] / means.mse).max()
    yield (
        "(6), (9)",
        "The system gives the lasso's limiting MSE.",
        f"Simulated means are within {relative:.1%} at {len(means)} points.",
        holds(relative < CLOSE),
        "sec-agreement",
    )
    printed = means.alpha * np.sqrt(means.kappa2 * means.features) - theory["alpha"]
    found = (
        f"With $\\lVert\\beta\\rVert^2$ below the line, the ratio is within {gap['alpha'].max():.3f} of "
        f"$\\alpha$. As printed it grows with $p$."
    )
    yield (
        "(8)",
        r"$\hat\beta^\top\beta / \lVert\beta\rVert$ tends to $\alpha$.",
        found,
        mended(printed.max(), gap["alpha"].max()),
        "sec-agreement",
    )
    yield (
        "(11)",
        "The system gives the limiting accuracy.",
        f"Within {gap['accuracy'].max():.3f}.",
        holds(gap["accuracy"].max() < CLOSE),
        "sec-agreement",
    )
    found = (
        f"Within {gap['tpp'].max():.3f} for the TPP and {gap['fdp'].max():.3f} for the FDP. The proof has a "
        f"gap; the result stands."
    )
    yield (
        "(16), (17), Figure 3",
        "The system gives the lasso's limiting FDP and TPP.",
        found,
        holds(max(gap["tpp"].max(), gap["fdp"].max()) < CLOSE),
        "sec-fdp-tpp",
    )

    curves = [lf.solve(lf.Model(delta, 0.2, 2), np.geomspace(0.02, 3, 100)) for delta in (0.5, 1, 5)]
    minima = [np.sum(np.diff(np.sign(np.diff(curve.mse))) > 0) for curve in curves]
    found = f"It has exactly one on {minima.count(1)} of the 3 curves."
    yield (
        "Figure 1",
        "The MSE has one minimum in the penalty.",
        found,
        holds(minima == [1, 1, 1]),
        "sec-agreement",
    )
    far = lf.solve(lf.Model(1, 0.2, 2), 10)
    found = (
        f"At $\\lambda = 10$, $\\alpha$, $\\sigma$ and $\\gamma$ are below "
        f"{np.ceil(1e3 * max(far.alpha, far.sigma, far.gamma)) / 1e3:g}, and the MSE is {far.mse:.3f}."
    )
    yield (
        "Figure 1",
        r"At a large penalty the plotted unknowns vanish, and the MSE is $\kappa^2$.",
        found,
        holds(abs(far.mse - 2) + far.sigma < 1e-3),
        "sec-agreement",
    )

    medians = stored("tuning").groupby(["delta", "sparsity"]).mse.median()
    excess = max(abs(median / lf.tune(lf.Model(*key, 2)).mse - 1) for key, median in medians.items())
    yield (
        "Figure 2",
        "The least limiting MSE is close to the median under leave-one-out.",
        f"Within {excess:.1%} in the four settings.",
        holds(excess < 0.1),
        "sec-cross-validation",
    )

    points = stored("penalties").groupby(["weights", "penalty", "lam"]).tpp.mean()
    gaps = {
        source: max(
            abs(tpp - lf.solve(lf.Model(2, 0.1, 2), lam, name).tpp)
            for (name, lam), tpp in points[source].items()
        )
        for source in ("oracle", "data")
    }
    found = (
        f"With the true coefficients' weights the TPP is within {gaps['oracle']:.3f}. With estimated weights "
        f"it is up to {gaps['data']:.2f} away; the authors say that this case needs more analysis."
    )
    yield (
        "Section 2.1",
        "The system covers SCAD, MCP and the bridge through their weights.",
        found,
        holds(gaps["oracle"] < CLOSE),
        "sec-penalties",
    )


def curves():
    def lasso(delta, sparsity, kappa2, fdr):
        return lf.power(lf.Model(delta, sparsity, kappa2), fdr, "lasso")

    low, high = ([lasso(2, sparsity, 2, fdr) for sparsity in (0.1, 0.5)] for fdr in (0.1, 0.45))
    found = (
        f"At $\\delta = 2$, the TPP for $s = 0.1$ against 0.5 is {low[0]:.2f} against {low[1]:.2f} at an FDP "
        f"of 0.1, and {high[0]:.2f} against {high[1]:.2f} at 0.45. So it holds only at a large FDP."
    )
    verdict = holds(low[0] < low[1], "corrected" if high[0] < high[1] else "not reproduced")
    yield "Figure 4", "High sparsity costs power at a given FDP.", found, verdict, "sec-sparsity"
    sparse, denser = lasso(0.5, 0.01, 2, 0.1), lasso(0.5, 0.1, 2, 0.1)
    found = f"At an FDP of 0.1 the TPP is {sparse:.3f} for $s = 0.01$ and {denser:.3f} for $s = 0.1$."
    yield (
        "Section 5",
        r"With $p \ge n$, high sparsity gains power at a low FDP.",
        found,
        holds(sparse > denser),
        "sec-sparsity",
    )

    gains = [
        lasso(delta, share, 4, 0.2) - lasso(delta, share, 2, 0.2) for delta in (2, 5) for share in (0.1, 0.5)
    ]
    yield (
        "Figure 5",
        "A stronger signal gains power.",
        f"By {min(gains):.2f} to {max(gains):.2f} at an FDP of 0.2.",
        holds(min(gains) > 0),
        "sec-strength",
    )
    one, two = ([lasso(delta, share, 2, 0.2) for share in (0.1, 0.2)] for delta in (1, 2))
    found = (
        f"For $s = 0.1$ (the text) and 0.2 (the caption): {two[0]:.3f} and {two[1]:.3f} at $\\delta = 2$; "
        f"{one[0]:.3f} and {one[1]:.3f} at 1."
    )
    yield (
        "Figure 6",
        r"Of four ratios, only $\delta = 2$ gives a TPP of 0.2 at an FDP of 0.2.",
        found,
        holds(max(one) < 0.2 <= min(two)),
        "sec-sample",
    )

    model = lf.Model(0.5, 0.1, 2)
    linear = [
        np.interp(0.2, c.fdp[::-1], c.tpp[::-1])
        for c in (lf.linear_tradeoff(model, noise) for noise in (0.25, 4))
    ]
    found = (
        f"In Figure 3's setting at an FDP of 0.2: {lasso(0.5, 0.1, 2, 0.2):.2f}, against {linear[0]:.2f} for "
        f"a linear model with noise variance 0.25 and {linear[1]:.2f} with 4. A label is worth less than the "
        f"second."
    )
    yield (
        "Section 2.3.1",
        "Power is much lower than for the linear lasso.",
        found,
        holds(lasso(0.5, 0.1, 2, 0.2) < linear[0] / 2),
        "sec-linear",
    )


def knockoffs():
    simulated = stored("knockoffs").groupby(["delta", "fdr"]).tpp.mean()
    printed, ours = (
        max(
            abs(tpp - lf.power(lf.Model(delta, 0.2, 4), fdr, as_printed=version))
            for (delta, fdr), tpp in simulated.items()
        )
        for version in (True, False)
    )
    found = (
        f"Simulated power is up to {printed:.3f} from that limit, and within {ours:.3f} of the one that "
        f"keeps $\\kappa^2$."
    )
    yield (
        "Section 3, Figure 8",
        r"The problem with knockoffs has signal strength $\kappa^2/2$.",
        found,
        mended(printed, ours),
        "sec-decide",
    )
    yield (
        "(30) to (32)",
        "Given the right rescaling, these are the LCD limits.",
        f"Within {ours:.3f}. Theorem 3.1 does not cover the LCD event; the result stands.",
        holds(ours < CLOSE),
        "sec-decide",
    )

    model = lf.Model(2, 0.2, 4)
    curve = lf.tradeoff(model, "knockoff")
    bias = [np.interp(level, curve.fdp_hat[::-1], curve.bias[::-1]) for level in (0.05, 0.5)]
    found = f"The bias is {bias[0]:.3f} where the estimate is 0.05, and {bias[1]:.3f} where it is 0.5."
    yield (
        "(34), Figure 7",
        "The estimated FDP is too high, and accurate when it is small.",
        found,
        holds(0 < bias[0] < min(0.01, bias[1])),
        "sec-bias",
    )
    loss = lf.power(model, 0.5, "lasso") - np.interp(0.5, curve.fdp[::-1], curve.tpp[::-1])
    found = (
        f"By {loss:.3f} at $\\delta = 2$ and an FDP of 0.5, which is less than the printed rescaling gives."
    )
    yield (
        "Figure 8",
        "Knockoffs lose power to the lasso at a large FDP.",
        found,
        holds(loss > 0),
        "sec-decide",
    )

    runs = stored("error_rates")
    without, with_one = (runs.groupby("signals")[f"fdp_offset_{offset}"].mean().max() for offset in (0, 1))
    found = (
        f"At level 0.1 its FDR reaches {without:.2f}, and {with_one:.2f} with a +1. It is a standard rule, "
        f"which controls a modified FDR and has the same limits."
    )
    yield (
        "(23)",
        "The threshold controls the FDR.",
        found,
        mended(without - 0.1, with_one - 0.1),
        "sec-plus-one",
    )
    poisson, ours = (
        (runs[f"false_{rule}_10"] >= 10).groupby(runs.signals).mean().max()
        for rule in ("poisson", "negative-binomial")
    )
    worst = error_chance(10, allowed_negatives(10, 0.1, "poisson"))
    found = (
        f"For $k = 10$ at level 0.1 the error rate reaches {poisson:.3f} ({worst:.3f} at worst in theory), "
        f"and {ours:.3f} with a negative binomial."
    )
    yield (
        "(27)",
        "A Poisson count gives conservative $k$-FWER control.",
        found,
        mended(poisson - 0.1, ours - 0.1),
        "sec-fwer",
    )

    counts = stored("signed_max").groupby("threshold").true.mean() / 100
    gap = np.abs(counts - lf.tradeoff(model, "knockoff-lsm", cutoffs=counts.index).tpp).max()
    found = (
        f"The TPP is within {gap:.3f}, if the system is rescaled as above and solved at $\\lambda = t$. The "
        f"paper names no penalty."
    )
    yield "(36) to (41)", "These are the LSM limits.", found, holds(gap < CLOSE), "sec-lsm"


def wisconsin():
    expanded = with_products(lf.load_wisconsin()[0])
    X = orthogonalised(expanded)
    _, sizes, right = np.linalg.svd(expanded, full_matrices=False)
    unit, beta = X * np.sqrt(X.shape[1] / len(X)), np.eye(len(sizes))[0]
    target = expanded.to_numpy() @ beta
    printed, ours = (
        np.linalg.norm(unit @ coef - target) / np.linalg.norm(target)
        for coef in (sizes * beta, right.T @ (sizes * (right @ beta)))
    )
    likeness = np.median(np.abs(np.sum(unit * expanded.to_numpy(), axis=0))) / np.sqrt(len(X))
    found = (
        f"They are $VDV^\\top\\beta$. A new column's median correlation with the variable that it is named "
        f"after is {likeness:.2f}."
    )
    yield (
        "Section 4",
        r"The coefficients of $UV^\top$ are $\operatorname{diag}(D)\beta$, so its columns keep their names.",
        found,
        mended(printed, ours),
        "sec-names",
    )

    draws = stored("wisconsin").query("offset == 0").groupby(["fdr", "standardise", "intercept"]).selected
    low, high = draws.quantile(0.025), draws.quantile(0.975)
    possible = ((low[0.05] <= 11) & (high[0.05] >= 11) & (low[0.25] <= 45) & (high[0.25] >= 45)).sum()
    found = (
        f"Draws give {low[0.05].min():.0f} to {high[0.05].max():.0f} and {low[0.25].min():.0f} to "
        f"{high[0.25].max():.0f}. Both counts are ordinary under {possible} of our 3 readings of the "
        f"preprocessing. The paper's own draw is unknown."
    )
    yield (
        "Section 4",
        "Knockoffs select 11 columns at level 0.05, and 45 at 0.25.",
        found,
        "cannot be told" if possible else "not reproduced",
        "sec-draws",
    )

    y, models = lf.load_wisconsin()[1], []
    for design in (X, orthogonalised(with_products(lf.load_wisconsin()[0], standardise=False))):
        for seed in range(3):
            coef = lf.tune_lasso(design, y, "kfold", rng=seed).coef
            models.append(lf.Model(len(X) / X.shape[1], np.mean(coef != 0), np.mean(coef**2)))
    strict, loose = (
        np.array([lf.power(model, fdr, as_printed=True) for model in models]) for fdr in (0.05, 0.25)
    )
    found = (
        f"With our plug-in estimates and the printed rescaling, {strict.min():.0%} to {strict.max():.0%} and "
        f"{loose.min():.0%} to {loose.max():.0%}, by the preprocessing and the folds. The paper does not "
        f"report its estimates."
    )
    verdict = holds(strict.max() < 0.05 and np.abs(loose - 0.1).max() < CLOSE, "cannot be told")
    yield (
        "Figure 9",
        "Power is below 5% at level 0.05, and about 10% at 0.25.",
        found,
        verdict,
        "sec-figure-nine",
    )


def discussion():
    means = stored("small_penalties").query("lam == 0.001").groupby("delta").mse.mean()
    gap = max(abs(mse / lf.solve(lf.Model(delta, 0.1, 2), 0.001).mse - 1) for delta, mse in means.items())
    found = (
        f"At $\\lambda = 0.001$ and $\\delta \\le 1$ we find one, within {gap:.1%} of the simulated MSE. The "
        f"authors are right at $\\lambda = 0$."
    )
    yield (
        "Section 5",
        r"For $n \le p$ and a small penalty, a solution may not exist.",
        found,
        "corrected" if gap < CLOSE else "cannot be told",
        "sec-small-penalties",
    )

    medians = stored("plug_in").groupby("method")[["s_hat", "kappa2_hat"]].median()
    errors = np.abs(medians / [0.1, 4] - 1).max(axis=1)
    found = "For $s = 0.1$ and $\\kappa^2 = 4$ it gives {:.2f} and {:.1f}.".format(*medians.loc["plug-in"])
    yield (
        "Sections 2.3 and 4",
        "The plug-in estimate of the signal is biased.",
        found,
        holds(errors["plug-in"] > 0.2),
        "sec-plug-in",
    )
    found = (
        "Averaged, it gives {:.2f} and {:.1f}; as a bias correction, {:.2f} and {:.1f}. The paper only "
        "suggests it, and may mean another scheme."
    ).format(*medians.loc["bootstrap mean"], *medians.loc["bootstrap, corrected"])
    yield (
        "Section 5",
        "The bootstrap may improve that estimate.",
        found,
        holds(errors.filter(like="bootstrap").min() < errors["plug-in"] / 2, "cannot be told"),
        "sec-plug-in",
    )


def claims():
    for part in (limits, curves, knockoffs, wisconsin, discussion):
        yield from part()
