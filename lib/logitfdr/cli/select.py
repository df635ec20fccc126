"""Select variables from a table, at a false discovery rate.

FILE is CSV, TSV, Excel or Parquet. Columns are given by name, or by position from 1.
"""

from __future__ import annotations

import argparse
import json
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from . import _reading

if TYPE_CHECKING:
    import pandas as pd

RUNNERS_UP = 5
CONDITIONAL = (
    "A discovery is conditional on the other columns: it tells something about the outcome that they do not. "
    "That does not make it a cause."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    _reading.add_arguments(parser)
    add = parser.add_argument_group("the analysis").add_argument
    add("--fdr", type=float, default=0.1, metavar="LEVEL", help="default: 0.1")
    add("--method", default="auto", help="default: auto")
    add("--groups", action="store_true", help="select groups of correlated columns")
    add("--complete-cases", action="store_true", help="set aside rows with gaps, instead of filling them")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--out", type=Path, metavar="FILE", help="write every variable to a .csv or .json file")
    add("--json", action="store_true", help="print one JSON object instead of the table")


def run(arguments: argparse.Namespace) -> None:
    """Read, select and report."""
    from .. import __version__, checks
    from ..compendium import replacing
    from ..tables.dataset import read_table

    checks.number("--fdr", arguments.fdr, 0, 1)
    checks.count("--seed", arguments.seed, least=0)
    if out := arguments.out:
        _check_out(out, [arguments.file, arguments.labels])
    table = read_table(arguments.file, complete_cases=arguments.complete_cases, **_reading.options(arguments))
    groups = "auto" if arguments.groups else None
    found = table.select(arguments.fdr, arguments.method, groups=groups, rng=arguments.seed)
    ranked, remarks = found.to_frame().reset_index(), table.remarks + found.notes
    record = {
        "format": 1,
        "selected": ranked["name"][ranked["selected"]].tolist(),
        "method": found.method,
        "fdr": found.fdr,
        "rows": found.rows,
        "features": table.X.shape[1],
        "positive": table.positive,
        "negative": table.negative,
        "filled": int(found.filled.sum()),
        "seed": arguments.seed,
        "version": __version__,
        "checksum": table.checksum,
        "assumes": found.assumes,
        "advice": found.advice,
        "remarks": remarks,
        "variables": json.loads(ranked.to_json(orient="records", double_precision=15)),
    }
    if out:
        text = json.dumps(record, indent=1) if out.suffix.lower() == ".json" else _spreadsheet_safe(ranked)
        with replacing(out) as draft:
            draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the mark
    print(*map(_abridged, remarks), f"Seed: {arguments.seed}\n", sep="\n", file=sys.stderr)
    if arguments.json:
        print(json.dumps(record))
        return
    count = len(record["selected"])
    print(f"{found.count} selected at a false discovery rate of {found.fdr:g}.")
    print(f"Odds ratios are adjusted, and are for {table.positive} against {table.negative}.\n")
    print(_printed(ranked[: count + RUNNERS_UP]))
    method = f"Method: {found.method} ({found.detail}). {found.assumes}"
    for paragraph in filter(None, [found.advice, CONDITIONAL, method]):
        print("\n" + textwrap.fill(paragraph, 100))


def _check_out(out: Path, inputs: list[Path | None]) -> None:
    if out.suffix.lower() not in (".csv", ".json") or out.is_dir():
        raise ValueError(f"--out must name a file that ends in .csv or .json, not {out}.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise ValueError(f"--out would overwrite the data in {out}.")


def _abridged(remark: str) -> str:
    return remark if len(remark) < 1000 else f"{remark[:900].rpartition(',')[0]}, … (--json lists them all)."


def _printed(ranked: pd.DataFrame) -> str:
    from ..tables.ranking import readable

    cells = readable(ranked)
    rows = [list(cells), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _spreadsheet_safe(ranked: pd.DataFrame) -> str:
    """CSV in which no name can be taken for a formula."""
    safe = ranked.replace(r"^(\s*[=+\-@＝＋－＠])", r"'\1", regex=True)
    return str(safe.to_csv(index=False, float_format="%.6g", lineterminator="\n"))
