"""The cells of any file that is read, with what its format says of their types."""

import datetime
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from .cells import Cells, check_size
from .delimited import MOST_BYTES, read_delimited

# By a name's ending: the program, and pyreadstat's function for it.
STATISTICAL = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
}
NOT_READ = {
    "an R data file": ".rds .rda .rdata .fst .qs",
    "a JMP table": ".jmp",
    "a Minitab file": ".mtw .mpx .mpj",
    "a Prism file": ".pzf .pzfx .prism",
    "a catalogue of SAS formats": ".sas7bcat",
    "an HDF5 file": ".h5 .hdf5 .h5ad .loom",
    "a MATLAB file": ".mat",
    "a NumPy file": ".npy .npz",
    "a Python pickle": ".pkl .pickle",
    "a Feather file": ".feather .arrow",
    "a JSON file": ".json .jsonl .ndjson",
    "an ARFF file": ".arff",
    "a file of genetic variants": ".vcf .bcf .bed .bgen",
    "a database": ".db .sqlite .mdb .accdb",
    "a document": ".pdf .doc .docx .html .htm .xml .numbers",
    "an archive": ".zip .tar .tgz .7z .rar .xz",
}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_GROUPED = re.compile(r" *-?[1-9]\d{0,2}[.,]\d{3} *")  # stored as text, it is as unclear as in a CSV


def read_cells(path: Path, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """Read a file. A workbook or Parquet is told by its first bytes, whatever its name."""
    if not path.is_file():
        raise ValueError(f"There is no file at the path {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MOST_BYTES / 1e9:g} GB.")
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    for kind, endings in NOT_READ.items():
        if ending in endings.split():
            raise ValueError(
                f"{path.name} is {kind} ({ending}), which is not read. Save or unpack the table as CSV, "
                "Excel, Parquet, Stata, SPSS or SAS."
            )
    with path.open("rb") as file:
        start = file.read(4)
    if start in _WORKBOOK_STARTS:
        return _workbook(path, sheet)
    if sheet:
        raise ValueError(f"{path.name} is not a spreadsheet, so it has no sheet {sheet!r}.")
    if start == b"PAR1":
        return _parquet(path)
    if ending in STATISTICAL and path.suffix.lower() == ".gz":
        raise ValueError(f"{path.name} is compressed, and only text is read so: unpack it.")
    if ending in STATISTICAL:
        return _statistical(path, ending, encoding)
    return read_delimited(path, encoding)


def _workbook(path: Path, name: str | None) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if name and name not in workbook.sheet_names:
            raise ValueError(f"There is no sheet {name!r}. There are: {', '.join(workbook.sheet_names)}.")
        visible = [one.name for one in workbook.sheets_metadata if one.visible == SheetVisibleEnum.Visible]
        names = [name] if name else visible
        try:
            sheets = [workbook.get_sheet_by_name(one, load_merged_cells=True) for one in names]
        except MergedCellsNotSupported:  # as in OpenDocument
            sheets = [workbook.get_sheet_by_name(one, load_merged_cells=False) for one in names]
    except CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a spreadsheet: {error}.") from error

    largest = max(sheets, key=lambda one: one.height * one.width)
    rivals = [one.name for one in sheets if 3 * one.height * one.width > largest.height * largest.width]
    if len(rivals) > 1:
        raise ValueError(f"Several sheets could be the data: choose a sheet among {', '.join(rivals)}.")
    check_size(largest.total_height, largest.total_width)
    stored = largest.to_python(skip_empty_area=False)
    typed = not any(isinstance(cell, str) and _GROUPED.fullmatch(cell) for row in stored for cell in row)
    rows = [[_as_typed(cell) for cell in row] for row in stored]
    _fill_merged(rows, largest.merged_cell_ranges or [])
    return replace(Cells.from_rows(enumerate(rows, 1), f"the sheet {largest.name}"), place="row", typed=typed)


def _fill_merged(rows: list[list[str]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Give every cell of a merged range its value. A title, which is alone in its row, stays one cell."""
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]) or sum(map(bool, rows[top])) < 2:
            continue
        for row in rows[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = rows[top][left]


def _as_typed(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime.timedelta):
        return repr(value.total_seconds())
    return str(value)


def _parquet(path: Path) -> Cells:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        stored = file.read().unify_dictionaries()
        columns = [column.combine_chunks() for column in stored.columns]
        texts = [_as_text(column) for column in columns]
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path.name} cannot be read as Parquet: {error}.") from error

    # Parquet itself keeps the categories of text alone. pandas notes its other ones, and its index.
    notes = stored.schema.pandas_metadata or {}
    coded = {one["field_name"] for one in notes.get("columns", []) if one["pandas_type"] == "categorical"}
    index = [name for name in notes.get("index_columns", []) if isinstance(name, str)]
    levels = {}
    for j, (name, column) in enumerate(zip(stored.column_names, columns, strict=True)):
        if pa.types.is_dictionary(column.type):
            levels[j] = column.dictionary.cast(pa.string()).to_pylist()
        elif name in coded:
            levels[j] = column.drop_null().unique().sort().cast(pa.string()).to_pylist()
    cells = Cells.from_columns(stored.column_names, texts, "Parquet")
    index_columns = tuple(j for j, name in enumerate(stored.column_names) if name in index)
    return replace(cells, levels=levels, index=index_columns)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_duration(column.type):
        return pa.array([None if one is None else _as_typed(one) for one in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def _statistical(path: Path, ending: str, encoding: str | None) -> Cells:
    """Declared missing values come as gaps. A column whose every value has a label holds those labels."""
    import pyreadstat

    program, function = STATISTICAL[ending]
    read = getattr(pyreadstat, function)
    options: dict[str, Any] = {"encoding": encoding} if encoding and ending != ".por" else {}
    try:
        _, about = read(str(path), metadataonly=True)
        check_size(about.number_rows or 0, about.number_columns)
        frame, about = read(str(path), **options)
        labels_of = (
            _sas_labels(path, about, encoding) if ending == ".sas7bdat" else about.variable_value_labels
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(f"{path.name} cannot be read as {program} data: {error}.") from error

    texts = []
    levels = {}
    value_labels = {}
    for j, (name, column) in enumerate(frame.items()):
        labels = labels_of.get(name, {})
        if labels:
            value_labels[j] = {_as_typed(code): label.strip() for code, label in labels.items()}
        values = column.dropna().unique() if labels else []
        if labels and all(value in labels or value == "" for value in values):
            levels[j] = [labels[value] for value in sorted(values) if value in labels]
            column = column.map(labels)
        array = pa.array(column, from_pandas=True).cast(pa.string())
        texts.append(array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array)
    form = f"{program} data, with its value labels and declared missing values"
    return replace(
        Cells.from_columns(list(frame.columns), texts, form), levels=levels, value_labels=value_labels
    )


def _sas_labels(path: Path, about: Any, encoding: str | None) -> dict[str, dict[Any, str]]:
    """Each variable's value labels, which SAS keeps in a catalogue beside the data."""
    import pyreadstat

    for catalogue in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")):
        if catalogue.is_file():
            _, formats = pyreadstat.read_sas7bcat(str(catalogue), encoding=encoding)
            return {
                name: formats.value_labels.get(form, {}) for name, form in about.variable_to_label.items()
            }
    return {}
