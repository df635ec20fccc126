"""The front door: selects variables at a false discovery rate, by any of the methods."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..preparing.groups import best_pair
from ..preparing.prepare import Design
from ..seeds import Seed
from .evidence import Evidence
from .knockoffs import filters
from .mirrors import gaussian_mirror, splitting
from .p_values import likelihood
from .p_values.debiased import debiased
from .posterior.method import Posterior, posterior
from .result import Effects, Selection

METHODS: dict[str, Callable[..., Evidence | Posterior]] = {
    "posterior": posterior,
    "debiased": debiased,
    "knockoff": filters.knockoff,
    "knockoff-lsm": filters.knockoff_lsm,
    "knockoff-derandomized": filters.knockoff_derandomized,
    "ds": splitting.ds,
    "mds": splitting.mds,
    "ds-fast": splitting.ds_fast,
    "mds-fast": splitting.mds_fast,
    "gm": gaussian_mirror.gm,
    "sbh": splitting.sbh,
    "cauchy-bh": splitting.cauchy_bh,
    "bhq": likelihood.bhq,
    "abhq": likelihood.abhq,
}
AUTO = "posterior"
# What a method's FDR rests on, besides independent rows, by the start of its name.
ASSUMES = {
    "posterior": "the log odds are a sum of effects of a few of the columns. The FDR is an average over "
    "which columns those are: a column that nearly equals a sum of several signals can be taken for them",
    "knockoff": "the columns are jointly Gaussian, with the covariance used. Nothing is assumed of the "
    "outcome",
    "bhq": "the log odds are linear in the columns, and the rows far outnumber the columns",
    "abhq": "the log odds are linear in the columns, which are roughly Gaussian",
    "": "the log odds are linear in the columns, and the sample is large enough for Gaussian estimates",
}


def select(
    X: ArrayLike,
    y: ArrayLike,
    fdr: float = 0.1,
    method: str = "auto",
    covariates: Any = None,
    groups: Any = None,
    *,
    rng: Seed = None,
    **options: Any,
) -> Selection:
    """Select the columns of X that bear on y given the others, at a false discovery rate.

    Columns are standardised, and every fit has an intercept. Missing values are filled from the other
    columns, constant columns are set aside, and copies of a column count as one discovery.

    Parameters
    ----------
    X : array or DataFrame of shape (n, p)
        At most 50 million cells. A DataFrame's column of text or categories is one variable.
    y : array of n labels
        Two values. The cases are the larger number, a word such as "yes" or "case", or the rarer word.
    fdr : float
        The level: the expected share of the discoveries that may be false.
    method : str
        "auto", which runs "posterior", or a key of `METHODS`.
    covariates : array, DataFrame or list of X's column names, optional
        Always in the model, unpenalised, and never selected.
    groups : "auto", a label for each column, or a dict from labels to lists of columns, optional
        Select whole groups, with the FDR over groups. "auto" clusters correlated columns, without y.
    rng : int or Generator, optional
        Seeds chains, knockoffs and splits. Without it "posterior" uses a fixed seed, the others a fresh one.
    **options
        The method's own, such as `splits`, `mirror`, `by` or `covariance`.

    Examples
    --------
    >>> from logitfdr import Model
    >>> X, y, coef = Model(delta=5, sparsity=0.04, kappa2=9, signal="two-point").draw(100, rng=0)
    >>> found = select(X, y)
    >>> found.method, bool(found.selected[coef != 0].all())
    ('posterior', True)
    """
    fdr = checks.number("fdr", fdr, 0, 1)
    method = AUTO if checks.choice("method", method, ["auto", *METHODS]) == "auto" else method
    known = list(inspect.signature(METHODS[method]).parameters)[3:]
    if unknown := [name for name in options if name not in known]:
        others = ", ".join(name for name in known if name != "groups") or "none"
        raise ValueError(f"The method {method} has no option {unknown[0]}. It has: {others}.")
    if hasattr(X, "iloc"):
        _check_rows(X, y=y, covariates=covariates)
    design = Design(X, y, covariates, groups, every_category=method == "posterior")
    if design.group.max() + 1 < len(design.group):
        if "groups" not in known:
            name = design.names[design.owner[np.argmax(np.bincount(design.group)[design.group] > 1)]]
            raise ValueError(
                f"The method {method} cannot select a group, or a variable with more than two categories, as "
                f"it would have to for {name!r}. The methods 'auto', 'debiased' and 'knockoff' can."
            )
        options["groups"] = design.group

    found = METHODS[method](design.data, fdr, rng, **options)
    estimate: Effects | Callable[[], Effects] = partial(_effects, design)
    if isinstance(found, Posterior):
        design.note_curves(found.curved)
        estimate = _effects(design, found)
        if len(design.variables.owner) > len(design.names):
            estimate = partial(_contrasts, estimate, Design(X, y, covariates, groups, every_category=False))
    statistic = design.spread(found.statistic, np.nan)
    levels = np.full(len(found.statistic), np.nan) if found.levels is None else found.levels
    assumes = next(words for start, words in ASSUMES.items() if method.startswith(start))
    return Selection(
        method=method,
        fdr=fdr,
        selected=statistic >= found.threshold,
        statistic=np.where(np.isnan(statistic), 0, statistic),
        threshold=found.threshold,
        levels=design.spread(levels, 1),
        detail=found.detail,
        assumes=f"The rows are independent, and {assumes}.",
        names=design.names,
        groups=design.labels,
        rows=len(design.data.y),
        cases=int(design.data.y.sum()),
        filled=design.filled,
        notes=design.notes,
        estimate=estimate,
    )


def _check_rows(X: Any, **others: Any) -> None:
    """Rows are matched by position, which is surely a slip if pandas has the same ones in another order."""
    for name, other in others.items():
        shuffled = hasattr(other, "iloc") and len(other) == len(X) and not other.index.equals(X.index)
        if shuffled and other.index.isin(X.index).all():
            raise ValueError(f"X and {name} have their rows in different orders: use {name}.loc[X.index].")


def _effects(design: Design, found: Posterior | None = None) -> Effects:
    """Each variable's effect, or that of its clearest category."""
    if found is None:
        found = posterior(design.data, 0.1, None, groups=design.group)
    shown = design.strongest(np.abs(found.coef) / found.se)
    source, units = design.source[shown], design.units[shown]
    coef, se = np.append(found.coef, np.nan)[source] / units, np.append(found.se, np.nan)[source] / abs(units)
    first = np.unique(design.group, return_index=True)[1]
    missed = found.statistic[first] @ (found.statistic[first] < found.threshold)
    per = [design.variables.contrasts[column] for column in shown]
    return Effects(coef, se, per, float(missed), _stand_ins(design, found))


def _contrasts(effects: Effects, design: Design) -> Effects:
    """The effects, with odds ratios from a design in which each categorical variable has a reference."""
    coef, se, per, *_ = _effects(design)
    return effects._replace(coef=coef, se=se, per=per)


def _stand_ins(design: Design, found: Posterior) -> list[list[Any]]:
    """Each selected column whose z-score would fall below 2 beside two unselected ones, and those two."""
    selected, z, listed = found.statistic >= found.threshold, np.abs(found.coef) / found.se, []
    for j in np.flatnonzero(selected & (np.bincount(design.group)[design.group] == 1)):
        share, pair = best_pair(design.data.X, int(j), ~selected)
        if share > 0.75 and z[j] * np.sqrt(1 - share) < 2:
            listed.append([design.names[owner] for owner in design.owner[[j, *sorted(pair)]]])
    return listed
