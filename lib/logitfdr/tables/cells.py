"""A file's cells as text, from CSV and its relatives, a spreadsheet or Parquet."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit
from numpy.typing import NDArray
from tqdm import tqdm

from .numbers import is_number

MOST_BYTES, MOST_CELLS, MOST_COLUMNS = 2 * 10**9, 5 * 10**7, 100_000
ENCODINGS = ("utf-8", "windows-1252", "latin-1")  # for text with no byte-order mark
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


class Cells(NamedTuple):
    """The rows that are not empty, padded to one width, with each one's line and number of fields."""

    table: pa.Table
    lines: NDArray[np.int_]
    widths: NDArray[np.int_]
    form: str  # how the file was read, in words
    names: list[str] | None = None  # if the format keeps them apart from the rows


def read_cells(path: Path, sheet: str | None = None, encoding: str | None = None) -> Cells:
    """Read a file. Its first bytes tell its format, whatever its name."""
    if not path.is_file():
        raise ValueError(f"There is no file at the path {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is larger than the limit of {MOST_BYTES / 1e9:g} GB.")
    with path.open("rb") as file:
        start = file.read(4)
    if not start:
        raise ValueError("The file is empty.")
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _spreadsheet(path, sheet)
    if sheet:
        raise ValueError(f"{path.name} is not a spreadsheet, so it has no sheet {sheet!r}.")
    return _parquet(path) if start == b"PAR1" else _text(path, encoding)


def _text(path: Path, encoding: str | None) -> Cells:
    try:
        chosen = [codecs.lookup(encoding).name] if encoding else []
    except LookupError as error:
        raise ValueError(f"There is no encoding {encoding!r}: try one such as cp1251 or gbk.") from error
    decoded = UnicodeDammit(path.read_bytes(), chosen, user_encodings=ENCODINGS)
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    del decoded
    if "\0" in text:
        raise ValueError(
            f"{path.name} is not CSV, TSV, Excel or Parquet: it holds zero bytes. If it is compressed, "
            "unpack it. If it is text in UTF-16, give its encoding."
        )
    separator = max(SEPARATORS, key=lambda separator: _fit(islice(_split(text, separator), 100)))
    doubt = " (if names look wrong, give the encoding)" if used in ENCODINGS[1:] and not encoding else ""
    return _gather(_split(text, separator), f"{used} text{doubt} separated by {SEPARATORS[separator]}")


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n|\Z)", text))
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            if reader.line_num > line and text.endswith(row[-1]):  # a field ran to the end of the file
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"A quotation mark in line {line} is never closed.") from error


def _fit(numbered: Iterable[tuple[int, list[str]]]) -> float:
    """How much like a table rows look: many have one width, and their cells are numbers."""
    rows: list[list[str]] = []
    with suppress(csv.Error):  # with the wrong separator, a long line is one field
        rows.extend(row for _, row in numbered if any(row))
    width, count = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    if width < 2:
        return 0
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:50] if cell]
    return count / len(rows) + sum(map(is_number, cells)) / max(len(cells), 1)


def _spreadsheet(path: Path, sheet: str | None) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if sheet and sheet not in workbook.sheet_names:
            raise ValueError(f"There is no sheet {sheet!r}. There are: {', '.join(workbook.sheet_names)}.")
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([sheet] if sheet else workbook.sheet_names)
        ]
    except CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a spreadsheet: {error}.") from error
    largest = max(sheets, key=lambda one: one.height * one.width)
    rivals = [one.name for one in sheets if 3 * one.height * one.width > largest.height * largest.width]
    if len(rivals) > 1:
        raise ValueError(f"Several sheets could be the data: choose a sheet among {', '.join(rivals)}.")
    _check_size(largest.height, largest.width)
    rows = ([_as_typed(cell) for cell in row] for row in largest.to_python(skip_empty_area=False))
    return _gather(enumerate(rows, 1), f"the sheet {largest.name}")


def _as_typed(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _parquet(path: Path) -> Cells:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(path)
        _check_size(file.metadata.num_rows, file.metadata.num_columns)
        stored = file.read()
        columns = [
            pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null("")) for column in stored.columns
        ]
    except pa.ArrowException as error:
        raise ValueError(f"{path.name} cannot be read as a flat Parquet table: {error}.") from error
    table = pa.table(columns, [str(number) for number in range(len(columns))])
    rows = np.arange(1, len(table) + 1)
    return Cells(table, rows, np.full(len(rows), len(columns)), "Parquet", stored.column_names)


def _gather(numbered: Iterable[tuple[int, list[str]]], form: str) -> Cells:
    """Rows go into Arrow a block at a time, since Python's strings take five times the memory."""
    block: list[list[str]] = []
    blocks, lines, widths, widest = [], [], [], 0

    def flush() -> None:
        columns = enumerate(zip_longest(*block, fillvalue=""))
        blocks.append(
            pa.table(
                {str(at): pc.utf8_trim_whitespace(pa.array(cells, pa.string())) for at, cells in columns}
            )
        )
        block.clear()

    try:
        for line, row in tqdm(numbered, "Reading", unit=" rows", delay=2, leave=False, disable=None):
            if any(map(str.strip, row)):
                block.append(row)
                lines.append(line)
                widths.append(len(row))
                widest = max(widest, len(row))
                _check_size(len(lines), widest)
                if len(block) * widest > 10**6:
                    flush()
    except csv.Error as error:
        raise ValueError(str(error)) from error
    if not lines:
        raise ValueError("The file is empty.")
    flush()
    table = pa.concat_tables(blocks, promote_options="default")
    columns = [column.fill_null("") if column.null_count else column for column in table.columns]
    return Cells(pa.table(columns, table.column_names), np.array(lines), np.array(widths), form)


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        raise ValueError(
            f"The table is past the limits of {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )
