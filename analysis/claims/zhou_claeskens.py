"""The checkable claims of Zhou and Claeskens, each with its verdict."""

import numpy as np

import logitfdr as lf
from logitfdr.datasets import orthogonalised, with_products
from logitfdr.selection.knockoffs.familywise import allowed_negatives, error_chance
from logitfdr.studies import load_study

from ..shared.correlations import model_of
from .verdicts import CLOSE, Claim, holds, mended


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
    yield Claim(
        where="(6), (9)",
        says="The system gives the lasso's limiting MSE.",
        found=f"Simulated means are within {relative:.1%} at {len(means)} points.",
        verdict=holds(relative < CLOSE),
        evidence="sec-agreement",
    )
    printed = means.alpha * np.sqrt(means.kappa2 * means.features) - theory["alpha"]
    found = (
        f"With $\\lVert\\beta\\rVert^2$ below the line, the ratio is within {gap['alpha'].max():.3f} of "
        f"$\\alpha$. As printed it grows with $p$."
    )
    yield Claim(
        where="(8)",
        says=r"$\hat\beta^\top\beta / \lVert\beta\rVert$ tends to $\alpha$.",
        found=found,
        verdict=mended(printed.max(), gap["alpha"].max()),
        evidence="sec-agreement",
    )
    yield Claim(
        where="(11)",
        says="The system gives the limiting accuracy.",
        found=f"Within {gap['accuracy'].max():.3f}.",
        verdict=holds(gap["accuracy"].max() < CLOSE),
        evidence="sec-agreement",
    )
    found = (
        f"Within {gap['tpp'].max():.3f} for the TPP and {gap['fdp'].max():.3f} for the FDP. The proof has a "
        f"gap; the result stands."
    )
    yield Claim(
        where="(16), (17), Figure 3",
        says="The system gives the lasso's limiting FDP and TPP.",
        found=found,
        verdict=holds(max(gap["tpp"].max(), gap["fdp"].max()) < CLOSE),
        evidence="sec-fdp-tpp",
    )

    curves = [lf.solve(lf.Model(delta, 0.2, 2), np.geomspace(0.02, 3, 100)) for delta in (0.5, 1, 5)]
    minima = [np.sum(np.diff(np.sign(np.diff(curve.mse))) > 0) for curve in curves]
    found = f"It has exactly one on {minima.count(1)} of the 3 curves."
    yield Claim(
        where="Figure 1",
        says="The MSE has one minimum in the penalty.",
        found=found,
        verdict=holds(minima == [1, 1, 1]),
        evidence="sec-agreement",
    )
    far = lf.solve(lf.Model(1, 0.2, 2), 10)
    found = (
        f"At $\\lambda = 10$, $\\alpha$, $\\sigma$ and $\\gamma$ are below "
        f"{np.ceil(1e3 * max(far.alpha, far.sigma, far.gamma)) / 1e3:g}, and the MSE is {far.mse:.3f}."
    )
    yield Claim(
        where="Figure 1",
        says=r"At a large penalty the plotted unknowns vanish, and the MSE is $\kappa^2$.",
        found=found,
        verdict=holds(abs(far.mse - 2) + far.sigma < 1e-3),
        evidence="sec-agreement",
    )

    medians = stored("tuning").groupby(["delta", "sparsity"]).mse.median()
    limits = [lf.tune(lf.Model(delta, sparsity, kappa2=2)).mse for delta, sparsity in medians.index]
    excess = (medians / limits - 1).abs().max()
    yield Claim(
        where="Figure 2",
        says="The least limiting MSE is close to the median under leave-one-out.",
        found=f"Within {excess:.1%} in the four settings.",
        verdict=holds(excess < 0.1),
        evidence="sec-cross-validation",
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
    yield Claim(
        where="Section 2.1",
        says="The system covers SCAD, MCP and the bridge through their weights.",
        found=found,
        verdict=holds(gaps["oracle"] < CLOSE),
        evidence="sec-penalties",
    )


def curves():
    def lasso(delta, sparsity, kappa2, fdr):
        return lf.power(lf.Model(delta, sparsity, kappa2), fdr, "lasso")

    low = [lasso(2, sparsity, 2, fdr=0.1) for sparsity in (0.1, 0.5)]
    high = [lasso(2, sparsity, 2, fdr=0.45) for sparsity in (0.1, 0.5)]
    found = (
        f"At $\\delta = 2$, the TPP for $s = 0.1$ against 0.5 is {low[0]:.2f} against {low[1]:.2f} at an FDP "
        f"of 0.1, and {high[0]:.2f} against {high[1]:.2f} at 0.45. So it holds only at a large FDP."
    )
    verdict = holds(low[0] < low[1], "corrected" if high[0] < high[1] else "not reproduced")
    yield Claim(
        where="Figure 4",
        says="High sparsity costs power at a given FDP.",
        found=found,
        verdict=verdict,
        evidence="sec-sparsity",
    )
    sparse = lasso(delta=0.5, sparsity=0.01, kappa2=2, fdr=0.1)
    denser = lasso(delta=0.5, sparsity=0.1, kappa2=2, fdr=0.1)
    found = f"At an FDP of 0.1 the TPP is {sparse:.3f} for $s = 0.01$ and {denser:.3f} for $s = 0.1$."
    yield Claim(
        where="Section 5",
        says=r"With $p \ge n$, high sparsity gains power at a low FDP.",
        found=found,
        verdict=holds(sparse > denser),
        evidence="sec-sparsity",
    )

    gains = [
        lasso(delta, share, 4, 0.2) - lasso(delta, share, 2, 0.2) for delta in (2, 5) for share in (0.1, 0.5)
    ]
    yield Claim(
        where="Figure 5",
        says="A stronger signal gains power.",
        found=f"By {min(gains):.2f} to {max(gains):.2f} at an FDP of 0.2.",
        verdict=holds(min(gains) > 0),
        evidence="sec-strength",
    )
    one = [lasso(1, share, 2, fdr=0.2) for share in (0.1, 0.2)]
    two = [lasso(2, share, 2, fdr=0.2) for share in (0.1, 0.2)]
    found = (
        f"For $s = 0.1$ (the text) and 0.2 (the caption): {two[0]:.3f} and {two[1]:.3f} at $\\delta = 2$; "
        f"{one[0]:.3f} and {one[1]:.3f} at 1."
    )
    yield Claim(
        where="Figure 6",
        says=r"Of four ratios, only $\delta = 2$ gives a TPP of 0.2 at an FDP of 0.2.",
        found=found,
        verdict=holds(max(one) < 0.2 <= min(two)),
        evidence="sec-sample",
    )

    model = lf.Model(0.5, 0.1, 2)
    linear_curves = [lf.linear_tradeoff(model, noise) for noise in (0.25, 4)]
    linear = [np.interp(0.2, curve.fdp[::-1], curve.tpp[::-1]) for curve in linear_curves]
    found = (
        f"In Figure 3's setting at an FDP of 0.2: {lasso(0.5, 0.1, 2, 0.2):.2f}, against {linear[0]:.2f} for "
        f"a linear model with noise variance 0.25 and {linear[1]:.2f} with 4. A label is worth less than the "
        f"second."
    )
    yield Claim(
        where="Section 2.3.1",
        says="Power is much lower than for the linear lasso.",
        found=found,
        verdict=holds(lasso(0.5, 0.1, 2, 0.2) < linear[0] / 2),
        evidence="sec-linear",
    )

    independent = lf.power(lf.Model(2, 0.1, 4, "two-point"), 0.1, "lasso")
    chain = lf.power(model_of("chain", 0.5, 2, 0.1, 4, "two-point", 500), 0.1, "lasso")
    null_blocks = lf.power(model_of("null blocks", 0.9, 2, 0.1, 4, "two-point", 500), 0.1, "lasso")
    yield Claim(
        where="Section 2.3.1",
        says="Independent predictors bound the TPP under any correlation.",
        found=f"Usually, but not always. At an FDP of 0.1 the TPP is {independent:.2f} with independent "
        f"predictors, {chain:.2f} in a chain, and {null_blocks:.2f} if only the nulls are correlated.",
        verdict=holds(max(chain, null_blocks) < independent + CLOSE),
        evidence="sec-bound",
    )


def knockoffs():
    simulated = stored("knockoffs").groupby(["delta", "fdr"]).tpp.mean()

    def largest_gap(as_printed):
        limits = [
            lf.power(lf.Model(delta, 0.2, 4), fdr, as_printed=as_printed) for delta, fdr in simulated.index
        ]
        return (simulated - limits).abs().max()

    printed = largest_gap(as_printed=True)
    ours = largest_gap(as_printed=False)
    found = (
        f"Simulated power is up to {printed:.3f} from that limit, and within {ours:.3f} of the one that "
        f"keeps $\\kappa^2$."
    )
    yield Claim(
        where="Section 3, Figure 8",
        says=r"The problem with knockoffs has signal strength $\kappa^2/2$.",
        found=found,
        verdict=mended(printed, ours),
        evidence="sec-decide",
    )
    yield Claim(
        where="(30) to (32)",
        says="Given the right rescaling, these are the LCD limits.",
        found=f"Within {ours:.3f}. Theorem 3.1 does not cover the LCD event; the result stands.",
        verdict=holds(ours < CLOSE),
        evidence="sec-decide",
    )

    model = lf.Model(2, 0.2, 4)
    curve = lf.tradeoff(model, "knockoff")
    bias = [np.interp(level, curve.fdp_hat[::-1], curve.bias[::-1]) for level in (0.05, 0.5)]
    found = f"The bias is {bias[0]:.3f} where the estimate is 0.05, and {bias[1]:.3f} where it is 0.5."
    yield Claim(
        where="(34), Figure 7",
        says="The estimated FDP is too high, and accurate when it is small.",
        found=found,
        verdict=holds(0 < bias[0] < min(0.01, bias[1])),
        evidence="sec-bias",
    )
    loss = lf.power(model, 0.5, "lasso") - np.interp(0.5, curve.fdp[::-1], curve.tpp[::-1])
    found = (
        f"By {loss:.3f} at $\\delta = 2$ and an FDP of 0.5, which is less than the printed rescaling gives."
    )
    yield Claim(
        where="Figure 8",
        says="Knockoffs lose power to the lasso at a large FDP.",
        found=found,
        verdict=holds(loss > 0),
        evidence="sec-decide",
    )

    runs = stored("error_rates")
    without = runs.groupby("signals").fdp_offset_0.mean().max()
    with_one = runs.groupby("signals").fdp_offset_1.mean().max()
    found = (
        f"At level 0.1 its FDR reaches {without:.2f}, and {with_one:.2f} with a +1. It is a standard rule, "
        f"which controls a modified FDR and has the same limits."
    )
    yield Claim(
        where="(23)",
        says="The threshold controls the FDR.",
        found=found,
        verdict=mended(without - 0.1, with_one - 0.1),
        evidence="sec-plus-one",
    )
    poisson = (runs["false_poisson_10"] >= 10).groupby(runs.signals).mean().max()
    ours = (runs["false_negative-binomial_10"] >= 10).groupby(runs.signals).mean().max()
    worst = error_chance(10, allowed_negatives(10, 0.1, "poisson"))
    found = (
        f"For $k = 10$ at level 0.1 the error rate reaches {poisson:.3f} ({worst:.3f} at worst in theory), "
        f"and {ours:.3f} with a negative binomial."
    )
    yield Claim(
        where="(27)",
        says="A Poisson count gives conservative $k$-FWER control.",
        found=found,
        verdict=mended(poisson - 0.1, ours - 0.1),
        evidence="sec-fwer",
    )

    counts = stored("signed_max").groupby("threshold").true.mean() / 100
    gap = np.abs(counts - lf.tradeoff(model, "knockoff-lsm", cutoffs=counts.index).tpp).max()
    found = (
        f"The TPP is within {gap:.3f}, if the system is rescaled as above and solved at $\\lambda = t$. The "
        f"paper names no penalty."
    )
    yield Claim(
        where="(36) to (41)",
        says="These are the LSM limits.",
        found=found,
        verdict=holds(gap < CLOSE),
        evidence="sec-lsm",
    )


def wisconsin():
    expanded = with_products(lf.load_wisconsin()[0])
    X = orthogonalised(expanded)
    _, sizes, right = np.linalg.svd(expanded, full_matrices=False)
    unit = X * np.sqrt(X.shape[1] / len(X))
    beta = np.eye(len(sizes))[0]
    target = expanded.to_numpy() @ beta

    def relative_error(coef):
        return np.linalg.norm(unit @ coef - target) / np.linalg.norm(target)

    printed = relative_error(sizes * beta)  # diag(D)β
    ours = relative_error(right.T @ (sizes * (right @ beta)))  # VDVᵀβ
    likeness = np.median(np.abs(np.sum(unit * expanded.to_numpy(), axis=0))) / np.sqrt(len(X))
    found = (
        f"They are $VDV^\\top\\beta$. A new column's median correlation with the variable that it is named "
        f"after is {likeness:.2f}."
    )
    yield Claim(
        where="Section 4",
        says=r"The coefficients of $UV^\top$ are $\operatorname{diag}(D)\beta$, so its columns keep "
        "their names.",
        found=found,
        verdict=mended(printed, ours),
        evidence="sec-names",
    )

    draws = stored("wisconsin").query("offset == 0").groupby(["fdr", "standardise", "intercept"]).selected
    low = draws.quantile(0.025)
    high = draws.quantile(0.975)
    possible = ((low[0.05] <= 11) & (high[0.05] >= 11) & (low[0.25] <= 45) & (high[0.25] >= 45)).sum()
    found = (
        f"Draws give {low[0.05].min():.0f} to {high[0.05].max():.0f} and {low[0.25].min():.0f} to "
        f"{high[0.25].max():.0f}. Both counts are ordinary under {possible} of our 3 readings of the "
        f"preprocessing. The paper's own draw is unknown."
    )
    yield Claim(
        where="Section 4",
        says="Knockoffs select 11 columns at level 0.05, and 45 at 0.25.",
        found=found,
        verdict="cannot be told" if possible else "not reproduced",
        evidence="sec-draws",
    )

    table, y = lf.load_wisconsin()
    models = []
    for design in (X, orthogonalised(with_products(table, standardise=False))):
        for seed in range(3):
            coef = lf.tune_lasso(design, y, "kfold", rng=seed).coef
            models.append(lf.Model(len(X) / X.shape[1], np.mean(coef != 0), np.mean(coef**2)))
    strict = np.array([lf.power(model, 0.05, as_printed=True) for model in models])
    loose = np.array([lf.power(model, 0.25, as_printed=True) for model in models])
    found = (
        f"With our plug-in estimates and the printed rescaling, {strict.min():.0%} to {strict.max():.0%} and "
        f"{loose.min():.0%} to {loose.max():.0%}, by the preprocessing and the folds. The paper does not "
        f"report its estimates."
    )
    verdict = holds(strict.max() < 0.05 and np.abs(loose - 0.1).max() < CLOSE, "cannot be told")
    yield Claim(
        where="Figure 9",
        says="Power is below 5% at level 0.05, and about 10% at 0.25.",
        found=found,
        verdict=verdict,
        evidence="sec-figure-nine",
    )


def discussion():
    means = stored("small_penalties").query("lam == 0.001").groupby("delta").mse.mean()
    gap = max(abs(mse / lf.solve(lf.Model(delta, 0.1, 2), 0.001).mse - 1) for delta, mse in means.items())
    found = (
        f"At $\\lambda = 0.001$ and $\\delta \\le 1$ we find one, within {gap:.1%} of the simulated MSE. The "
        f"authors are right at $\\lambda = 0$."
    )
    yield Claim(
        where="Section 5",
        says=r"For $n \le p$ and a small penalty, a solution may not exist.",
        found=found,
        verdict="corrected" if gap < CLOSE else "cannot be told",
        evidence="sec-small-penalties",
    )

    medians = stored("plug_in").groupby("method")[["s_hat", "kappa2_hat"]].median()
    errors = np.abs(medians / [0.1, 4] - 1).max(axis=1)
    pairs = {name: f"{row.s_hat:.2f} and {row.kappa2_hat:.1f}" for name, row in medians.iterrows()}
    found = f"For $s = 0.1$ and $\\kappa^2 = 4$ it gives {pairs['plug-in']}."
    yield Claim(
        where="Sections 2.3 and 4",
        says="The plug-in estimate of the signal is biased.",
        found=found,
        verdict=holds(errors["plug-in"] > 0.2),
        evidence="sec-plug-in",
    )
    found = (
        f"Averaged, it gives {pairs['bootstrap mean']}; as a bias correction, "
        f"{pairs['bootstrap, corrected']}. The paper only suggests it, and may mean another scheme."
    )
    yield Claim(
        where="Section 5",
        says="The bootstrap may improve that estimate.",
        found=found,
        verdict=holds(errors.filter(like="bootstrap").min() < errors["plug-in"] / 2, "cannot be told"),
        evidence="sec-plug-in",
    )


def claims():
    for part in (limits, curves, knockoffs, wisconsin, discussion):
        yield from part()
