"""Adjusted odds ratios, which depend on the data alone, with a statement of what was fitted."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from .. import logistic
from ..checks import Floats, Indices, Mask, NoSolutionError
from ..fitting import double_selection, imputing
from ..fitting.double_selection import Adjustment, with_intercept
from ..fitting.firth import firth, profile_limit
from ..fitting.mle import maximise
from ..linalg import invert_factor, products, squares
from ..preparing.columns import Columns
from ..preparing.data import Data
from ..preparing.encoding import PER_SD
from ..preparing.groups import originals
from ..preparing.terms import Terms
from ..words import listed, plural

if TYPE_CHECKING:
    import pandas as pd

Z_95 = float(ndtri(0.975))
# Events are rows of the smaller class. Five to a term are enough for maximum likelihood (Vittinghoff and
# McCulloch, 2007), but only among few terms: its bias, over its error, grows like terms/√events.
EVENTS_FOR_MLE = 5
EVENTS_FOR_FIRTH = 3
MOST_WORK = 1e10  # rows·terms² of one fit, which then takes a few seconds
MOST_REFITS = 30
IMPUTATIONS = 20
IMPUTATIONS_IF_LARGE = 5  # Rubin's rules allow for their number


class Estimates(NamedTuple):
    """Coefficients on standardised terms, their variances, how they were fitted, and with what base."""

    coef: Floats
    variance: Floats
    by_mle: bool
    adjustment: Adjustment
    exact: Indices  # the terms whose estimates are those of a converged regression, and not of a step


@dataclass(frozen=True)
class Effects:
    """Log odds ratios with 95% intervals, for each term: a number, or a category against its reference.

    Attributes
    ----------
    variable
        Each term's position in X. That of a covariate from a table of its own is negative.
    fitted
        Sentences that say what model gave them.
    """

    names: list[Any]
    per: list[str]
    variable: Indices
    is_covariate: Mask
    coef: Floats
    se: Floats
    low: Floats
    high: Floats
    fitted: str

    def to_frame(self) -> pd.DataFrame:
        """A row for each term, as odds ratios."""
        import pandas as pd

        with np.errstate(over="ignore"):
            columns = {
                "per": self.per,
                "odds_ratio": np.exp(self.coef),
                "low": np.exp(self.low),
                "high": np.exp(self.high),
                "covariate": self.is_covariate,
            }
        return pd.DataFrame(columns, index=pd.Index(self.names, name="name", tupleize_cols=False))

    def by_variable(self, names: list[Any]) -> Effects:
        """For each variable of X its clearest term, or NaN if it has none."""
        clearness = np.nan_to_num(np.abs(self.coef / self.se), nan=-1)
        clearest = np.full(len(names), -1)
        for term in np.argsort(clearness, kind="stable").tolist():
            if self.variable[term] >= 0:
                clearest[self.variable[term]] = term
        has_one = clearest >= 0
        return Effects(
            names=names,
            per=[self.per[term] if term >= 0 else PER_SD for term in clearest],
            variable=np.arange(len(names)),
            is_covariate=has_one & self.is_covariate[clearest],
            coef=np.where(has_one, self.coef[clearest], np.nan),
            se=np.where(has_one, self.se[clearest], np.nan),
            low=np.where(has_one, self.low[clearest], np.nan),
            high=np.where(has_one, self.high[clearest], np.nan),
            fitted=self.fitted,
        )


def effects(data: Data, columns: Columns) -> Effects:
    """The full model's estimates where the rows are ample, and otherwise those of double selection."""
    covariates = len(columns.covariates.names)
    terms = columns.covariates.followed_by(columns.terms(data)).against_references()
    original = originals(terms.Z)
    distinct = np.flatnonzero(original == np.arange(len(original)))
    place = np.searchsorted(distinct, original)
    has_copies = len(distinct) < len(original)
    Z = terms.Z[:, distinct] if has_copies else terms.Z
    gaps = terms.gaps[:, distinct] if has_copies else terms.gaps
    units = terms.units * np.sign(products(terms.Z, Z[:, place])) if has_copies else terms.units

    found = _full_model(Z, data.y, data.smaller_class)
    is_full = found is not None
    if found is None:
        all_siblings = terms.siblings()
        siblings = [place[all_siblings[term]] for term in distinct]
        found = _double_selection(Z, data, gaps, np.flatnonzero(distinct < covariates), siblings)
    imputations = _pool_over_imputations(Z, data.y, gaps, found)

    coef = found.coef[place] / units
    se = np.sqrt(found.variance[place]) / np.abs(units)
    low = coef - Z_95 * se
    high = coef + Z_95 * se
    no_floor, no_ceiling = _unbounded(terms, data.y)
    profiled = (no_floor != no_ceiling) & np.isin(place, found.exact) & (not imputations)
    for term in np.flatnonzero(profiled):
        design = with_intercept(Z, found.adjustment.model_of(Z, place[term]))
        side = -Z_95 if no_ceiling[term] else Z_95
        limit = profile_limit(design, data.y, column=0, z=side * np.sign(units[term])) / units[term]
        low[term] = high[term] = limit  # the other end is opened below
    low[no_floor & ~np.isnan(coef)] = -np.inf
    high[no_ceiling & ~np.isnan(coef)] = np.inf

    is_covariate = np.arange(len(coef)) < covariates
    if is_full:
        sentences = [_full_model_in_words(terms, covariates, found.by_mle)]
    else:
        base = distinct[found.adjustment.base]
        sentences = [_double_selection_in_words(terms, covariates, base, len(found.exact))]
    if imputations:
        sentences.append(
            f"Gaps in that model were imputed {imputations} times, from its columns and the outcome, and the "
            "fits pooled by Rubin's rules."
        )
    if profiled.any():
        sentences.append("Where such a regression sets one limit only, that is from its profile likelihood.")
    if gaps.any() and not is_full:
        sentences.append("A variable outside the model is judged on the rows in which it was seen.")
    if columns.far_out:
        sentences.append("Far-out cells were drawn in first.")
    sentences += _exceptions_in_words(terms, np.isnan(coef), np.isinf(low), np.isinf(high), has_copies)
    return Effects(
        names=terms.names,
        per=terms.per,
        variable=terms.variable,
        is_covariate=is_covariate,
        coef=coef,
        se=se,
        low=low,
        high=high,
        fitted=" ".join(sentences),
    )


def _full_model(Z: Floats, y: Floats, events: int) -> Estimates | None:
    """One fit of all terms, or None if the rows are too few for that, or the terms too many."""
    rows, count = Z.shape
    if events < EVENTS_FOR_FIRTH * count or rows * count**2 > MOST_WORK:
        return None
    base = double_selection.independent(Z, np.arange(count))
    design = with_intercept(Z, base)
    by_mle = events >= EVENTS_FOR_MLE * count and count**2 <= 4 * events
    coef, variance, log_odds, by_mle = _fit(design, y, by_mle)
    # Rows that are all but certain tell nothing, so the information is counted too: an even row gives ¼.
    if logistic.curvature(log_odds).sum() < len(base) and count > 2:
        return None
    undefined = np.full(count, np.nan)
    found = Estimates(undefined.copy(), undefined.copy(), by_mle, Adjustment(base, {}), exact=base)
    found.coef[base] = coef
    found.variance[base] = variance
    return found


def _fit(design: Floats, y: Floats, by_mle: bool) -> tuple[Floats, Floats, Floats, bool]:
    """Slopes, their variances and the log odds: by maximum likelihood if wanted and possible, or Firth's."""
    if by_mle:
        with suppress(NoSolutionError):
            coef, factor, _ = maximise(design, y)
            return coef[:-1], squares(invert_factor(factor))[:-1], design @ coef, True
    fit = firth(design, y)
    return fit.coef[:-1], squares(invert_factor(fit.factor))[:-1], fit.log_odds, False


def _double_selection(
    Z: Floats, data: Data, gaps: Mask, covariates: Indices, siblings: list[Indices]
) -> Estimates:
    affordable = int(np.sqrt(MOST_WORK / 10 / len(Z)))  # since the base is fitted several times
    most = max(min(data.smaller_class // EVENTS_FOR_MLE, affordable), 1)
    adjustment = double_selection.choose_adjustment(Z, data.y, covariates, siblings, most)
    everything = np.arange(Z.shape[1])
    coef, variance = double_selection.estimate(
        Z, data.y, adjustment, everything, gaps if gaps.any() else None
    )

    # The first order is enough in a large sample. In a small one, refits are both needed and cheap.
    refits = int(min(MOST_REFITS, MOST_WORK / 100 / (len(Z) * (len(adjustment.base) + 1) ** 2)))
    priority = np.abs(coef) / np.sqrt(variance)
    priority[adjustment.base] += priority.max(where=~np.isnan(priority), initial=0)
    priority[gaps.any(axis=0)] = np.nan
    exact = np.argsort(-priority)[: min(refits, np.sum(~np.isnan(priority)))]
    for j in exact.tolist():
        coef[j], variance[j] = double_selection.refit(Z, data.y, adjustment, j)
    return Estimates(coef, variance, by_mle=False, adjustment=adjustment, exact=exact)


def _pool_over_imputations(Z: Floats, y: Floats, gaps: Mask, found: Estimates) -> int:
    """If the base or its neighbours have gaps, replace its estimates. Returns the number of imputations."""
    base = found.adjustment.base
    neighbours = found.adjustment.neighbours
    used = np.unique(np.concatenate([base, *(neighbours[j] for j in base if j in neighbours)]))
    if not gaps[:, used].any():
        return 0
    within = Adjustment(
        base=np.searchsorted(used, base),
        neighbours={
            int(np.searchsorted(used, j)): np.searchsorted(used, neighbours[j])
            for j in base
            if j in neighbours
        },
    )
    count = IMPUTATIONS if len(Z) * len(used) ** 2 < MOST_WORK / 100 else IMPUTATIONS_IF_LARGE
    coef = np.empty((count, len(base)))
    variance = np.empty((count, len(base)))
    for number, completed in enumerate(imputing.imputations(Z[:, used], gaps[:, used], y, count)):
        if within.neighbours:
            coef[number], variance[number] = double_selection.estimate(completed, y, within, within.base)
        else:
            coef[number], variance[number] = _fit(with_intercept(completed, within.base), y, found.by_mle)[:2]
    found.coef[base], found.variance[base] = imputing.pooled(coef, variance)
    return count


def _unbounded(terms: Terms, y: Floats) -> tuple[Mask, Mask]:
    """The terms whose likelihood keeps rising as their log odds ratio falls, and those as it grows.

    That is so, whatever else is in the model, if a term or its reference alone separates the classes.
    """
    lower_in_cases, higher_in_cases = _separating(terms.Z, ~terms.gaps, y)
    flipped = terms.units < 0
    no_floor = np.where(flipped, higher_in_cases, lower_in_cases)
    no_ceiling = np.where(flipped, lower_in_cases, higher_in_cases)
    for term, block in enumerate(terms.siblings()):
        if len(block) > 1 and term == block[0]:
            reference = terms.reference_indicator(block)[:, None]
            only_controls, only_cases = _separating(reference, ~terms.gaps[:, [term]], y)
            no_ceiling[block] |= only_controls
            no_floor[block] |= only_cases
    return no_floor, no_ceiling


def _separating(Z: Floats, seen: Mask, y: Floats) -> tuple[Mask, Mask]:
    """The columns in which no case lies above any control, and those in which none lies below."""
    cases = seen & (y == 1)[:, None]
    controls = seen & (y == 0)[:, None]
    rounding = 1e-9
    below = (
        Z.max(axis=0, where=cases, initial=-np.inf) < Z.min(axis=0, where=controls, initial=np.inf) + rounding
    )
    above = (
        Z.min(axis=0, where=cases, initial=np.inf) > Z.max(axis=0, where=controls, initial=-np.inf) - rounding
    )
    return below, above


def _covariates_in_words(terms: Terms, covariates: int) -> str:
    names = listed(dict.fromkeys(terms.names[:covariates]), 30)
    return f", adjusted for {names}" if names else ""


def _full_model_in_words(terms: Terms, covariates: int, by_mle: bool) -> str:
    variables = plural(len(set(terms.variable[covariates:])), "variable")
    how = "maximum likelihood" if by_mle else "Firth's bias-reduced likelihood"
    return (
        f"Odds ratios are from one logistic regression on the {variables}, selected or not"
        f"{_covariates_in_words(terms, covariates)}, fitted by {how}, with 95% Wald intervals."
    )


def _double_selection_in_words(terms: Terms, covariates: int, base: Indices, refits: int) -> str:
    chosen = listed(dict.fromkeys(terms.names[term] for term in base if term >= covariates), 30)
    text = (
        "These data cannot bear a model of all the variables, so odds ratios are from double selection. Each "
        "is from a logistic regression, by Firth's bias-reduced likelihood, on the variable and on those "
        f"that forward selection chose for the outcome ({chosen or 'none'})"
        f"{_covariates_in_words(terms, covariates)}. "
    )
    most = double_selection.MOST_WITH_NEIGHBOURS
    which = "Each regression" if len(terms.names) <= most else f"For the {most} strongest terms, it"
    text += f"{which} also holds up to {double_selection.MOST_NEIGHBOURS} columns that predict the variable. "
    if not refits:
        text += "All were approximated from one shared fit. "
    elif refits < len(terms.names):
        text += f"The leading {refits} were fitted in full, and the others approximated from one shared fit. "
    return text + "The 95% Wald intervals do not allow for these choices."


def _exceptions_in_words(
    terms: Terms, undefined: Mask, no_floor: Mask, no_ceiling: Mask, has_copies: bool
) -> list[str]:
    def named(mask: Mask) -> str:
        return listed(dict.fromkeys(terms.names[term] for term in np.flatnonzero(mask)))

    sentences = ["Copies of one another share one term."] if has_copies else []
    if undefined.any():
        sentences.append(
            f"Other columns determine {named(undefined)}: that gets no ratio, and theirs include its effect."
        )
    for side, mask in (("upper", no_ceiling), ("lower", no_floor)):
        if mask.any():
            sentences.append(
                f"The data set no {side} limit for {named(mask)}, where some values occur in one class only."
            )
    return sentences
