"""A selection's findings, worded for people: its table, its sets, and a paragraph on its methods."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import __version__
from ..words import listed, plural

if TYPE_CHECKING:
    from ..selection.result import Selection
    from .dataset import Table

RUNNERS_UP = 5
SELECTED = "selected"
COVARIATE = "covariate"
CONDITIONAL = (
    "A discovery is conditional on the other columns: it tells something about the outcome that they do not. "
    "That does not make it a cause."
)
ADJUSTED_INTERVAL = (
    "An interval can cover 1 although its variable is selected: the selection weighs other evidence than "
    "this regression, at another error rate."
)


def every_term(found: Selection) -> pd.DataFrame:
    """`to_frame()` with a row for each category, then the covariates, and each row's `finding` in words."""
    ranked = found.to_frame().reset_index()
    ranked["finding"] = np.where(ranked["selected"], SELECTED, "")
    for number, discovery in enumerate(found.discoveries, start=1):
        if not found.selected[discovery.columns[0]]:
            text = f"not on its own: at least one of the {len(discovery.columns)} in discovery {number}"
            ranked.loc[(ranked["discovery"] == number).fillna(False), "finding"] = text

    terms = found.odds_ratios().reset_index()
    covariates = terms[terms["covariate"]].assign(selected=False, associated=False, finding=COVARIATE)
    columns = list(ranked)
    variables = ranked[~ranked["name"].isin(covariates["name"])].drop(
        columns=["odds_ratio", "low", "high", "per"]
    )
    parts = [variables.merge(terms, on="name", how="left"), covariates]
    return pd.concat([part for part in parts if len(part)], ignore_index=True)[columns]


def leading_terms(found: Selection) -> pd.DataFrame:
    """The rows of `every_term` to show: those selected, the next few outside any set, and the covariates."""
    terms = every_term(found)
    runners_up = terms["name"][terms["finding"] == ""].unique()[:RUNNERS_UP]
    shown = terms["finding"].isin([SELECTED, COVARIATE]) | terms["name"].isin(runners_up)
    return terms[shown].reset_index(drop=True)


def readable(terms: pd.DataFrame) -> pd.DataFrame:
    """Rows of `leading_terms` as text."""
    columns = {
        "Variable": terms["name"].map(str),
        "Selected": terms["finding"].map({SELECTED: "yes", "": "no", COVARIATE: COVARIATE}),
        "Odds ratio": terms["odds_ratio"].map(_digits),
        "95% interval": [_interval(low, high) for low, high in zip(terms["low"], terms["high"], strict=True)],
        "Per": terms["per"].fillna(""),
        "Least level": terms["level"].map(_level),
    }
    if "group" in terms and terms.drop_duplicates("name")["group"].dropna().duplicated().any():
        columns["Group"] = [str(code + 1) if code >= 0 else "" for code in pd.factorize(terms["group"])[0]]
    return pd.DataFrame(columns)


def readable_sets(found: Selection) -> pd.DataFrame:
    """A row of text for each set, with each member's probability of being a signal."""
    rows = []
    for discovery in found.sets:
        members = [f"{found.names[j]} ({found.probability[j]:.2f})" for j in discovery.columns]
        rows.append(
            {"Estimated FDR": _level(discovery.level), "At least one of (probability)": ", ".join(members)}
        )
    return pd.DataFrame(rows)


def headline(found: Selection) -> str:
    """How much was found, and at what level."""
    verb = "discovered" if found.sets else "selected"
    return f"{found.count} {verb} at a false discovery rate of {found.fdr:g}."


def associated_names(found: Selection) -> list[str]:
    """The associated variables, the clearest first."""
    order = np.argsort(found.association_levels, kind="stable")
    return [found.names[j] for j in order[found.associated[order]]]


def on_odds_ratios(table: Table, found: Selection, terms: pd.DataFrame) -> str:
    """What the odds ratios in some rows compare, and what model they come from."""
    text = (
        f"The odds are those of {table.positive} against {table.negative}, in {table.target}. {found.fitted}"
    )
    covers_one = terms["selected"] & (terms["low"] < 1) & (terms["high"] > 1)
    all_levels_cover = covers_one.groupby(terms["name"]).all()
    return f"{text} {ADJUSTED_INTERVAL}" if all_levels_cover.any() else text


def filled_values(found: Selection) -> int:
    """The number of values that were filled, in the variables and the covariates."""
    return int(found.filled.sum()) + found.columns.covariates.filled_beside_X


def methods_paragraph(table: Table, found: Selection, seed: int) -> str:
    """All that was done between the file and the findings, for a paper."""
    rows = len(table.y)
    sentences = [
        f"The outcome was {table.target}: {table.positive} ({plural(int(table.y.sum()), 'row')}) against "
        f"{table.negative} ({plural(rows - int(table.y.sum()), 'row')})."
    ]
    if table.rows_left_out:
        reasons = " and ".join(f"{count:,} with {reason}" for reason, count in table.rows_left_out.items())
        sentences.append(f"Of {rows + sum(table.rows_left_out.values()):,} rows, we left out {reasons}.")
    if table.subject:
        subjects = plural(found.rows, "subject")
        sentences.append(f"The {rows:,} rows were averaged within {subjects}, by {table.subject}.")
    for reason, names in table.columns_left_out.items():
        why = "by choice" if reason == "excluded" else f"as {reason}"
        sentences.append(f"We left out {plural(len(names), 'column')} {why}: {listed(names, 20)}.")
    if filled_values(found):
        values = plural(filled_values(found), "missing value")
        sentences.append(f"For the selection we filled {values} from the other columns, without the outcome.")
    if found.far_out:
        cells = plural(len(found.far_out), "far-out value")
        sentences.append(f"We drew in {cells} of the candidates to the edge of the rest.")

    adjusted = "" if table.covariates is None else f", adjusting for {', '.join(table.covariates)}"
    over = " over groups" if found.grouped else ""
    sentences += [
        f"We selected among {plural(len(found.names), 'variable')} by logistic regression{adjusted}, at a "
        f"false discovery rate of {found.fdr:g}{over}.",
        f"We used logitfdr {__version__} with the seed {seed}, and its method {found.method} "
        f"({found.detail}).",
        f"Its assumptions follow. {found.assumes}",
    ]
    if found.sets:
        sentences.append(
            "A set of variables counts as one discovery, which is true if any member is a signal."
        )
    return " ".join([*sentences, found.fitted])


def _digits(value: float) -> str:
    if math.isnan(value):
        return "?"
    if 999 <= value < 1e6:
        return f"{float(f'{value:.3g}'):,.0f}"
    return f"{value:#.3g}".rstrip(".") if 1e-3 <= value < 999 else f"{value:.1e}"


def _interval(low: float, high: float) -> str:
    if math.isnan(low):
        return ""
    if low == 0 and high == math.inf:
        return "no limits"
    if high == math.inf:
        return f"from {_digits(low)}, no upper limit"
    if low == 0:
        return f"up to {_digits(high)}, no lower limit"
    return f"{_digits(low)} to {_digits(high)}"


def _level(level: float) -> str:
    """Rounded up, so that the level shown does select the variable."""
    if math.isnan(level):
        return ""
    return "none" if level >= 1 else f"{max(math.ceil(1000 * level - 1e-9), 1) / 1000:.3f}"
