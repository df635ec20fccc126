"""From a file to the arrays that `select` takes, with an account of everything that was done."""

from __future__ import annotations

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from .. import checks
from ..checks import Floats
from . import columns
from .cells import read_cells
from .filling import fill
from .layout import Sheet, lay_out

Names = str | Sequence[str | int]
Variable: TypeAlias = Floats | pd.Categorical


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A file's data, ready for `select`.

    Attributes
    ----------
    X, covariates
        Data frames with nothing missing. Categories get a column for each level but the commonest.
    y
        1 for the class `positive` and 0 for `negative`.
    variables
        For each column of X, the file's column that it comes from.
    copies
        For a variable, the columns that duplicate it, which are left out of X.
    remarks
        Sentences that say what was read, set aside and filled.
    checksum
        The file's SHA-256.
    """

    X: pd.DataFrame
    y: Floats
    covariates: pd.DataFrame
    variables: list[str]
    copies: dict[str, list[str]]
    positive: str
    negative: str
    remarks: list[str]
    checksum: str

    def __repr__(self) -> str:
        return "\n".join(self.remarks)


def read_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    labels: str | os.PathLike[str] | None = None,
    positive: str | None = None,
    adjust: Names = (),
    exclude: Names = (),
    categorical: Names = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read predictors and a two-class outcome from CSV, TSV, Excel or Parquet.

    Parameters
    ----------
    path : path
    target : str or int
        The outcome's column: its name, or its position from 1.
    labels : path
        In place of `target`, a file with one label for each row.
    positive : str, optional
        The class of the cases. By default the larger number, a word such as "yes", or the rarer class.
    adjust, exclude, categorical : names or positions, in a list or separated by commas
        Columns that become covariates, that are left out, and whose numbers are codes.
    sheet, encoding, decimal : str, optional
        Needed only where the file is ambiguous.

    Examples
    --------
    >>> from logitfdr.compendium import DATA
    >>> table = read_table(DATA / "wisconsin.csv", "diagnosis")
    >>> table.X.shape, table.positive
    ((569, 30), 'M')
    """
    if (target is None) == (labels is None):
        raise ValueError("Give the outcome either as a target column or as a file of labels.")
    path = Path(path).expanduser()
    data, form = _read_sheet(path, str(target or ""), sheet, encoding, decimal)
    source = data if labels is None else _read_labels(Path(labels).expanduser(), len(data.lines), encoding)
    outcome = data.find(target, "target") if target is not None else list(source.columns)[-1]
    y, case, control = columns.outcome(source, outcome, positive and str(positive))
    adjusted, excluded = _find_all(data, adjust, "adjust"), _find_all(data, exclude, "exclude")
    if source is data and outcome in adjusted:
        raise ValueError(f"The outcome {outcome!r} cannot be adjusted for.")
    excluded += [outcome] if source is data else []
    remarks = [
        f"Read {path.name} as {form}, {'with' if data.has_header else 'without'} a header.",
        *data.remarks,
    ]
    if not (known := ~np.isnan(y)).all():
        remarks.append(f"Rows set aside for having no outcome: {np.sum(~known):,}.")
        kept = {name: cells.filter(known) for name, cells in data.columns.items()}
        data, y = data._replace(columns=kept, lines=data.lines[known]), y[known]

    names = dict.fromkeys([*adjusted, *(name for name in data.columns if name not in excluded)])
    variables = _usable(data, list(names), adjusted, _find_all(data, categorical, "categorical"), remarks)
    del data, source
    copies = _merge_copies(variables, adjusted, remarks)
    _point_out_leaks(variables, adjusted, y, remarks)
    frame, origins = _encode(variables, len(y), remarks)
    fixed = np.isin(origins, adjusted)
    if fixed.all():
        raise ValueError(" ".join(["No column is left to select from.", *remarks[1:]]))
    predictors = [name for name in origins if name not in adjusted]
    remarks.append(
        f"Using {len(y):,} rows and {len(set(predictors)):,} variables. The positive class is {case} "
        f"({y.sum():,.0f} rows), against {control} ({len(y) - y.sum():,.0f})."
    )
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return Table(
        frame.loc[:, ~fixed], y, frame.loc[:, fixed], predictors, copies, case, control, remarks, checksum
    )


def _read_sheet(
    path: Path, target: str, sheet: str | None, encoding: str | None, decimal: str | None
) -> tuple[Sheet, str]:
    cells = read_cells(path, sheet, encoding)
    data = lay_out(cells, target)
    if decimal:
        data = data._replace(mark=checks.choice("decimal", decimal, (".", ",")))
    return data, cells.form + (" and decimal commas" if data.mark == "," else "")


def _read_labels(path: Path, rows: int, encoding: str | None) -> Sheet:
    labels = lay_out(read_cells(path, encoding=encoding))
    if len(labels.columns) > 1:
        raise ValueError(f"The labels in {path.name} must be one column, not {len(labels.columns)}.")
    if len(labels.lines) != rows:
        raise ValueError(f"{path.name} has {len(labels.lines):,} labels, but the table has {rows:,} rows.")
    return labels


def _find_all(data: Sheet, wanted: Names, role: str) -> list[str]:
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in data.columns else [part for part in wanted.split(",") if part.strip()]
    return [data.find(one, role) for one in wanted]


def _usable(
    data: Sheet, names: list[str], adjusted: list[str], coded: list[str], remarks: list[str]
) -> dict[str, Variable]:
    variables, skipped = {}, defaultdict(list)
    first = next(iter(data.positions))
    for name in names:
        values = None if name in coded else columns.numbers(data, name)
        variable = columns.categories(data, name) if values is None else values
        if not (reason := columns.reason_to_skip(name, variable, name == f"column {first}")):
            variables[name] = variable
        elif name in adjusted and reason != "constant":
            raise ValueError(
                f"Cannot adjust for {name!r} ({reason}). If it holds codes, declare it categorical."
            )
        else:
            skipped[reason].append(name)
    remarks.extend(f"Set aside as {reason}: {', '.join(names)}." for reason, names in skipped.items())
    return variables


def _merge_copies(
    variables: dict[str, Variable], adjusted: list[str], remarks: list[str]
) -> dict[str, list[str]]:
    """Keep the first of columns that are the same but for their unit, or for the names of their levels."""
    sets = defaultdict(list)
    for name, values in variables.items():
        if isinstance(values, pd.Categorical):
            pattern = pd.factorize(values)[0]
        else:
            pattern = ((values - np.nanmean(values)) / np.nanstd(values)).round(8) + 0.0
        sets[hashlib.sha256(pattern.tobytes()).digest()].append(name)
    copies = {first: rest for first, *rest in sets.values() if rest}
    for name in (name for rest in copies.values() for name in rest):
        del variables[name]
    if copies:
        together = [" = ".join([first, *rest]) for first, rest in copies.items()]
        remarks.append(f"Duplicates, analysed as one and reported together: {'; '.join(together)}.")
    return {first: rest for first, rest in copies.items() if first not in adjusted}


def _point_out_leaks(
    variables: dict[str, Variable], adjusted: list[str], y: Floats, remarks: list[str]
) -> None:
    """Set aside a column that tells the classes apart without fault, and name one that almost does."""
    tried = math.log(1000 * max(len(variables), 1))
    for name, values in list(variables.items()):
        if isinstance(values, pd.Categorical):
            scores = pd.Series(y).groupby(values.codes).transform("mean").to_numpy()
            seen, freedom = np.ones(len(y), bool), len(values.categories)
        else:
            scores, seen, freedom = values, ~np.isnan(values), 1
        cases, controls = int(y[seen].sum()), int((1 - y[seen]).sum())
        orders = math.lgamma(cases + controls + 1) - math.lgamma(cases + 1) - math.lgamma(controls + 1)
        if orders < tried + freedom:  # with so few rows of a class, chance could do it
            continue
        area = (rankdata(scores[seen])[y[seen] == 1].mean() - (cases + 1) / 2) / controls
        if abs(area - 0.5) > 0.5 - 1e-12 and name not in adjusted:
            remarks.append(
                f"Set aside because it gives the label away, separating the classes perfectly: {name}."
            )
            del variables[name]
        elif abs(area - 0.5) > 0.49:
            remarks.append(
                f"{name} alone all but separates the classes. Exclude it if it gives the label away."
            )


def _encode(variables: dict[str, Variable], rows: int, remarks: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Numbers with nothing missing, and the variable that each column comes from."""
    gaps = {name: count for name, values in variables.items() if (count := int(pd.isna(values).sum()))}
    if gaps:
        counts = ", ".join(f"{name} ({count:,})" for name, count in gaps.items())
        remarks.append(
            f"Missing values filled from the other predictors: {sum(gaps.values()):,}, in {counts}."
        )
    parts: list[tuple[str, str, Floats]] = []
    for name, values in variables.items():
        if isinstance(values, pd.Categorical):
            for code, level in enumerate(values.categories[1:], 1):
                indicator = np.where(values.codes < 0, np.nan, values.codes == code)
                parts.append((name, f"{name}: {level} vs {values.categories[0]}", indicator))
        else:
            parts.append((name, name, values))
    X = np.array([values for _, _, values in parts]).reshape(len(parts), rows).T
    fill(X)
    return pd.DataFrame(X, columns=[label for _, label, _ in parts], copy=False), [part[0] for part in parts]
