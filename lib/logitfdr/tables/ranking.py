"""A selection's ranked table, worded for people."""

import math

import pandas as pd


def readable(ranked: pd.DataFrame) -> pd.DataFrame:
    """Rows of `Selection.to_frame().reset_index()` as text."""
    columns = {
        "Variable": ranked["name"].map(str),
        "Selected": ranked["selected"].map({True: "yes", False: "no"}),
        "Odds ratio": ranked["odds_ratio"].map(_digits),
        "95% interval": ranked["low"].map(_digits) + " to " + ranked["high"].map(_digits),
        "Per": ranked["per"],
        "Least level": ranked["level"].map(_level),
    }
    if "group" in ranked and ranked["group"].duplicated().any():
        columns["Group"] = [str(code + 1) for code in pd.factorize(ranked["group"])[0]]
    return pd.DataFrame(columns)


def _digits(value: float) -> str:
    if math.isnan(value):
        return "?"
    return f"{value:#.3g}".rstrip(".") if 1e-3 <= value < 999 else f"{value:.1g}"


def _level(level: float) -> str:
    """Rounded up, so that the level shown does select the variable."""
    if math.isnan(level):
        return ""
    return "none" if level >= 1 else f"{max(math.ceil(1000 * level - 1e-9), 1) / 1000:.3f}"
