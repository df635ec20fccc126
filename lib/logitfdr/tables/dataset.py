"""From a file to the data that `select` takes, with an account of everything that was done."""

from __future__ import annotations

import hashlib
import math
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import checks
from ..checks import Floats
from . import columns
from .cells import read_cells
from .layout import Sheet, lay_out

if TYPE_CHECKING:
    from ..selection.result import Selection

Names = str | Sequence[str | int]
Variable: TypeAlias = Floats | pd.Categorical


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A file's data, ready for `select`.

    Attributes
    ----------
    X, covariates
        Data frames of numbers and categories. Missing values are left for `select` to fill.
    y
        1 for the class `positive` and 0 for `negative`.
    remarks
        Sentences that say what was read and set aside.
    checksum
        The file's SHA-256.
    """

    X: pd.DataFrame
    y: Floats
    covariates: pd.DataFrame | None
    positive: str
    negative: str
    remarks: list[str]
    checksum: str

    def __repr__(self) -> str:
        return "\n".join(self.remarks)

    def select(self, fdr: float = 0.1, method: str = "auto", **options: Any) -> Selection:
        """Call `select` on these data."""
        from ..selection.select import select

        return select(self.X, self.y, fdr, method, self.covariates, **options)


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
    data, remarks = _read_sheet(path, str(target or ""), sheet, encoding, decimal)
    source = data if labels is None else _read_labels(Path(labels).expanduser(), len(data.lines), encoding)
    outcome = data.find(target, "target") if target is not None else list(source.columns)[-1]
    y, case, control = columns.outcome(source, outcome, positive and str(positive))
    adjusted, excluded = _find_all(data, adjust, "adjust"), _find_all(data, exclude, "exclude")
    if source is data and outcome in adjusted:
        raise ValueError(f"The outcome {outcome!r} cannot be adjusted for.")
    excluded += [outcome] if source is data else []
    if not (known := ~np.isnan(y)).all():
        remarks.append(f"Rows set aside for having no outcome: {np.sum(~known):,}.")
        kept = {name: cells.filter(known) for name, cells in data.columns.items()}
        data, y = data._replace(columns=kept, lines=data.lines[known]), y[known]

    names = dict.fromkeys([*adjusted, *(name for name in data.columns if name not in excluded)])
    variables = _usable(data, list(names), adjusted, _find_all(data, categorical, "categorical"), remarks)
    del data, source  # the text takes far more memory than the numbers
    pa.default_memory_pool().release_unused()
    _point_out_leaks(variables, adjusted, y, remarks)
    covariates = pd.DataFrame({name: variables.pop(name) for name in adjusted if name in variables})
    X = _frame(variables, remarks)
    _point_out_repeats(X, remarks)
    remarks.append(
        f"Using {len(y):,} rows and {X.shape[1]:,} variables. The positive class is {case} "
        f"({y.sum():,.0f} rows), against {control} ({len(y) - y.sum():,.0f})."
    )
    if not covariates.empty:
        remarks.append(f"Adjusted for {', '.join(covariates)}.")
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return Table(X, y, None if covariates.empty else covariates, case, control, remarks, checksum)


def read_predictors(path: str | os.PathLike[str], exclude: Names = ()) -> tuple[pd.DataFrame, list[str]]:
    """The numeric columns of a pilot table, with nothing missing, and remarks on what was set aside."""
    from ..preparing.filling import fill

    data, remarks = _read_sheet(Path(path).expanduser())
    excluded = _find_all(data, exclude, "exclude")
    variables = _usable(data, [name for name in data.columns if name not in excluded], [], [], remarks)
    if words := [name for name, values in variables.items() if isinstance(values, pd.Categorical)]:
        remarks.append(f"Set aside as categories or an outcome: {', '.join(words)}.")
    X = _frame({name: values for name, values in variables.items() if name not in words}, remarks)
    if gaps := int(X.isna().to_numpy().sum()):
        remarks.append(f"Missing values filled from the other columns: {gaps:,}.")
    return pd.DataFrame(fill(X.to_numpy()), columns=X.columns), remarks


def _frame(variables: dict[str, Variable], remarks: list[str]) -> pd.DataFrame:
    if not variables:
        raise ValueError(" ".join(["No column is left to select from.", *remarks[1:]]))
    return pd.DataFrame(variables)


def _read_sheet(
    path: Path,
    target: str = "",
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> tuple[Sheet, list[str]]:
    cells = read_cells(path, sheet, encoding)
    data = lay_out(cells, target)
    if decimal:
        data = data._replace(mark=checks.choice("decimal", decimal, (".", ",")))
    commas = ", with decimal commas" if data.mark == "," else ""
    header = "a header" if data.has_header else "no header"
    return data, [f"Read {path.name} as {cells.form}{commas}. It has {header}.", *data.remarks]


def _read_labels(path: Path, rows: int, encoding: str | None) -> Sheet:
    if not path.is_file():
        raise ValueError(f"There is no file of labels at {path}.")
    labels = lay_out(read_cells(path, encoding=encoding))
    if len(labels.columns) > 1:
        raise ValueError(f"The labels in {path.name} must be one column, not {len(labels.columns)}.")
    if len(labels.lines) != rows:
        raise ValueError(f"{path.name} has {len(labels.lines):,} labels, but the table has {rows:,} rows.")
    return labels


def _find_all(data: Sheet, wanted: Names, role: str) -> list[str]:
    lists = [wanted] if isinstance(wanted, str) else map(str, wanted)
    parts = [part for one in lists for part in ([one] if one in data.columns else one.split(","))]
    return [data.find(part, role) for part in parts if part.strip()]


def _usable(
    data: Sheet, names: list[str], adjusted: list[str], coded: list[str], remarks: list[str]
) -> dict[str, Variable]:
    variables, skipped = {}, defaultdict(list)
    first = next(iter(data.positions))
    for name in names:
        values = None if name in coded else columns.numbers(data, name)
        variable = columns.categories(data, name) if values is None else values
        if values is not None and (code := columns.missing_code(values)) is not None:
            remarks.append(f"In {name}, {code:g} lies far from all else, and was read as a missing value.")
            variable = np.where(values == code, np.nan, values)
        if not (reason := columns.reason_to_skip(name, variable, name == f"column {first}", name in coded)):
            variables[name] = variable
        elif name in adjusted and reason != "constant":
            raise ValueError(
                f"Cannot adjust for {name!r} ({reason}). If it holds codes, declare it categorical."
            )
        else:
            skipped[reason].append(name)
    remarks.extend(f"Set aside as {reason}: {', '.join(names)}." for reason, names in skipped.items())
    return variables


def _point_out_repeats(X: pd.DataFrame, remarks: list[str]) -> None:
    """Rows that were entered twice count twice, which makes every effect look surer than it is."""
    leading = X.iloc[:, :100]
    repeats = pd.util.hash_pandas_object(leading, index=False).duplicated().sum()
    if repeats <= 0.02 * len(X):
        return
    kinds = leading.nunique()
    by_chance = np.log(kinds).sum() < np.log(1000 * len(X)) or kinds.max() < 20
    if not by_chance:
        remarks.append(
            f"{repeats:,} rows repeat an earlier one. If they are not separate subjects, remove them: the "
            "FDR rests on independent rows."
        )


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
        if np.array_equal(seen, y) or np.array_equal(seen, 1 - y):  # recorded for one class only
            scores, seen = seen, np.ones(len(y), bool)
        cases, controls = int(y[seen].sum()), int((1 - y[seen]).sum())
        orders = math.lgamma(cases + controls + 1) - math.lgamma(cases + 1) - math.lgamma(controls + 1)
        if orders < tried + freedom:  # with so few rows of a class, chance could do it
            continue
        area = (pd.Series(scores[seen]).rank().to_numpy()[y[seen] == 1].mean() - (cases + 1) / 2) / controls
        if abs(area - 0.5) > 0.5 - 1e-12 and name not in adjusted:
            remarks.append(
                f"Set aside because it gives the label away, separating the classes perfectly: {name}."
            )
            del variables[name]
        elif abs(area - 0.5) > 0.49:
            remarks.append(
                f"{name} alone all but separates the classes. Exclude it if it gives the label away."
            )
