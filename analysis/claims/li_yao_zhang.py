"""The checkable claims of Li, Yao and Zhang, each with its verdict."""

import numpy as np
import pandas as pd

import logitfdr as lf
from logitfdr.selection.mirrors.statistics import MIRRORS, as_knockoff_pair, knockoff_form
from logitfdr.studies import load_study

from ..shared.mirrors import COUNTED_FEATURES, aggregation_bound, autoregressive, count_fits, gaussian_rows
from ..shared.scores import score
from .verdicts import AtMost, Claim, Every, Kind, Positive, Readings, Zero


def estimate(values):
    return f"{values.mean():.3f} ± {values.sem():.3f}"


def at_most(values, level):
    return AtMost(values.mean(), values.sem(), bound=level)


def positive(values):
    return Positive(values.mean(), values.sem())


def algebra():
    rates = load_study("error_rates").results().groupby("signals").fdp_offset_1
    found = f"With knockoffs at level 0.1 it is at most {rates.mean().max():.3f}."
    safe = AtMost(rates.mean(), rates.sem(), bound=0.1)
    yield Claim(
        where="(1.4)",
        says="The threshold with an offset of 1 controls the FDR.",
        found=found,
        check=safe,
        evidence="sec-plus-one",
    )

    one, other = np.random.default_rng(0).normal(size=(2, 10_000))
    own, fake = as_knockoff_pair(one, other)
    mirrors = {name: lf.mirror_statistic(one, other, name) for name in MIRRORS}
    same = np.all([np.isclose(mirrors[name], knockoff_form(own, fake, name)) for name in MIRRORS], axis=0)
    says = "A mirror statistic is a knockoff statistic of the halves' sum and difference."
    found = f"The two agree on {same.sum():,} of {len(same):,} random pairs, for all three mirrors."
    yield Claim(
        where="(2.1)",
        says=says,
        found=found,
        check=Zero(np.mean(~same)),
        kind=Kind.IDENTITY,
        evidence="sec-equivalence",
    )

    same = np.isclose(mirrors["sum"] / 2, np.sign(own - fake) * np.maximum(own, fake))
    same &= np.isclose(mirrors["product"], own**2 - fake**2)
    says = "The mean matches the signed maximum, and the product a difference of squares."
    found = f"Both do, on {same.sum():,} of those pairs."
    yield Claim(
        where="Section 2",
        says=says,
        found=found,
        check=Zero(np.mean(~same)),
        kind=Kind.IDENTITY,
        evidence="sec-equivalence",
    )


def one_shot():
    rng = np.random.default_rng(0)
    coef = np.repeat([0.3, 0], [25, 35])
    covariance = autoregressive(60, 0.3)
    scores = []
    for _ in range(300):
        X = gaussian_rows(rng, 300, covariance)
        M = lf.linear_gaussian_mirror(X, X @ coef + rng.normal(size=300), rng=rng)
        scores.append(score(lf.threshold(M, 0.1) <= M, coef))
    scores = pd.DataFrame(scores)
    says = "For a linear model, one draw of noise makes all the Gaussian mirrors."
    found = (
        f"At level 0.1 on 300 × 60, the FDR is {estimate(scores.fdp)} and the power {scores.tpp.mean():.2f}."
    )
    yield Claim(
        where="Section 2",
        says=says,
        found=found,
        check=Every([at_most(scores.fdp, 0.1), positive(scores.tpp - 0.5)]),
        evidence="sec-other-methods",
    )


def moderate():
    runs = load_study("mirrors_moderate").results()
    runs = runs.pivot(index=["correlation", "size", "replication"], columns="method", values=["fdp", "tpp"])
    fdp = runs["fdp"]
    tpp = runs["tpp"]
    where = "Figure 1"
    found = f"It is {estimate(fdp.sbh)} over the figure's settings."
    yield Claim(
        where=where,
        says="The FDR of sBH is at most $q p_0/p = 0.09$.",
        found=found,
        check=at_most(fdp.sbh, 0.09),
        evidence="sec-moderate",
    )

    gain = tpp.sbh - tpp.ds
    found = f"It gains {estimate(gain)}."
    yield Claim(
        where=where,
        says="sBH has slightly more power than DS.",
        found=found,
        check=positive(gain),
        evidence="sec-moderate",
    )

    behind = {name: tpp[name] - tpp.sbh for name in ("abhq", "gm", "knockoff-lcd", "knockoff-mle")}
    found = f"It has {behind['abhq'].mean():.2f} and {behind['gm'].mean():.2f} less."
    check = Every([positive(behind["abhq"]), positive(behind["gm"])])
    yield Claim(
        where=where,
        says="sBH has less power than ABHq and GM.",
        found=found,
        check=check,
        evidence="sec-moderate",
    )

    found = (
        f"Its power is {tpp.sbh.mean():.2f}. Knockoffs have {tpp['knockoff-lcd'].mean():.2f} on the lasso "
        f"and {tpp['knockoff-mle'].mean():.2f} on the MLE, and the text does not name their statistic."
    )
    ahead = [positive(behind[name]) for name in ("knockoff-lcd", "knockoff-mle")]
    check = Readings(ahead)
    yield Claim(
        where=where,
        says="sBH has less power than knockoffs.",
        found=found,
        check=check,
        evidence="sec-moderate",
    )

    found = f"Its power is {tpp['cauchy-bh'].mean():.3f}."
    check = positive(tpp.sbh / 2 - tpp["cauchy-bh"])
    yield Claim(
        where="Section 3",
        says="BH on Cauchy ratios loses much power.",
        found=found,
        check=check,
        evidence="sec-moderate",
    )


def wide():
    runs = load_study("mirrors_wide").results()
    bounds = aggregation_bound(runs.query("splits > 1"))
    found = (
        f"Its statement is illegible in our copy. A bound of our own holds in {bounds.holds.sum():,} of "
        f"{len(bounds):,} runs, and allows an FDP above the level when signals are weak."
    )
    yield Claim(
        where="Lemma 1",
        says="The rule (4.1) keeps the FDP down.",
        found=found,
        check=None,
        evidence="sec-aggregation",
    )

    p = COUNTED_FEATURES
    fits = count_fits("ds-fast", 1), count_fits("ds", 1)
    says = "DS.fast needs $p + 2$ lasso fits, and DS needs $2(p + 1)$."
    found = f"With $p = {p}$ we count {fits[0]} and {fits[1]}."
    yield Claim(
        where="Section 5",
        says=says,
        found=found,
        check=Zero(np.subtract(fits, (p + 2, 2 * (p + 1)))),
        kind=Kind.IDENTITY,
        evidence="sec-fast",
    )

    fits = count_fits("mds-fast", 10), count_fits("mds", 10)
    says = "MDS.fast costs of the order of $T + p$ fits, and MDS of $Tp$."
    found = f"With $T = 10$ we count {fits[0]} and {fits[1]:,}."
    yield Claim(
        where="Section 5",
        says=says,
        found=found,
        check=Zero(np.subtract(fits, (p + 20, 20 * (p + 1)))),
        kind=Kind.IDENTITY,
        evidence="sec-fast",
    )

    paired = runs.query("splits <= 10").pivot(
        index=["signals", "size", "replication"], columns="method", values=["fdp", "tpp"]
    )
    for method in ("ds", "mds"):
        fdp = (paired["fdp", f"{method}-fast"] - paired["fdp", method]).dropna()
        tpp = (paired["tpp", f"{method}-fast"] - paired["tpp", method]).dropna()
        found = f"On {len(fdp)} shared data sets it adds {estimate(fdp)} in FDR and {estimate(tpp)} in power."
        says = f"{method.upper()}.fast performs like {method.upper()}."
        yield Claim(
            where="Figure 2",
            says=says,
            found=found,
            check=Zero([fdp.mean(), tpp.mean()], [fdp.sem(), tpp.sem()], slack=0.03),
            evidence="sec-fast",
        )


def claims():
    for part in (algebra, one_shot, moderate, wide):
        yield from part()
