"""Select variables from a table, at a false discovery rate.

FILE is CSV, TSV, Excel, Parquet, Stata, SPSS or SAS. Columns are given by name, or by position from 1.
"""

from __future__ import annotations

import argparse
import json
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _reading

if TYPE_CHECKING:
    import pandas as pd

    from ..selection.result import Selection
    from ..tables.dataset import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument_group("the analysis").add_argument
    add("--fdr", type=float, default=0.1, metavar="LEVEL", help="default: 0.1")
    add("--method", default="auto", help="default: auto")
    add("--groups", action="store_true", help="select groups of correlated columns")
    add("--complete-cases", action="store_true", help="set aside rows with gaps, instead of filling them")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--out", type=Path, metavar="FILE", help="write every variable to a .csv or .json file")
    add("--json", action="store_true", help="print one JSON object instead of the table")
    _reading.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    """Read, select and report."""
    from .. import checks, methods
    from ..tables.dataset import read_table

    checks.number("--fdr", arguments.fdr, 0, 1)
    checks.count("--seed", arguments.seed, least=0)
    methods.find(arguments.method)
    if arguments.out:
        _check_out(arguments.out, [arguments.file, arguments.labels])
    table = read_table(arguments.file, complete_cases=arguments.complete_cases, **_reading.options(arguments))
    groups = "auto" if arguments.groups else None
    found = table.select(arguments.fdr, arguments.method, groups=groups, rng=arguments.seed)

    if arguments.out:
        _write(arguments.out, table, found, arguments.seed)
    for remark in table.remarks + found.notes:
        print(_abridged(remark), file=sys.stderr)
    print(f"Seed: {arguments.seed}\n", file=sys.stderr)
    if arguments.json:
        print(json.dumps(_record(table, found, arguments.seed)))
    else:
        print("\n\n".join(_paragraphs(table, found)))


def _check_out(out: Path, inputs: list[Path | None]) -> None:
    if out.suffix.lower() not in (".csv", ".json") or out.is_dir():
        raise ValueError(f"--out must name a file that ends in .csv or .json, not {out}.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise ValueError(f"--out would overwrite the data in {out}.")


def _abridged(remark: str) -> str:
    return remark if len(remark) < 1000 else f"{remark[:900].rpartition(',')[0]}, … (--json lists them all)."


def _paragraphs(table: Table, found: Selection) -> list[str]:
    """The discoveries first, then how to read them, and last what is mere association."""
    from ..selection import wording
    from ..tables import ranking
    from ..tables.printing import aligned
    from ..words import listed

    def wrapped(text: str) -> str:
        return textwrap.fill(text, 100, break_on_hyphens=False)

    paragraphs = [ranking.headline(found)]
    if found.sets:
        paragraphs.append(f"Sets, each of them one discovery:\n{aligned(ranking.readable_sets(found))}")
    terms = ranking.leading_terms(found)
    if len(terms):
        title = "Single variables:\n" if found.sets else ""
        paragraphs.append(title + aligned(ranking.readable(terms)))
    if found.advice:
        paragraphs.append(wrapped(found.advice))
    paragraphs.append(wrapped(ranking.CONDITIONAL))
    paragraphs.append(wrapped(ranking.on_odds_ratios(table, found, terms)))
    paragraphs.append(wrapped(f"Method: {found.method} ({found.detail}). {found.assumes}"))

    association = wording.association(found)
    if found.associated.any():
        association += f" The clearest first: {listed(ranking.associated_names(found))}."
    paragraphs.append(f"Apart from the discoveries:\n{wrapped(association)}")
    return paragraphs


def _record(table: Table, found: Selection, seed: int) -> dict[str, Any]:
    """The result in format 1, whose keys only ever grow. An undefined or infinite number is null."""
    from .. import __version__
    from ..tables import ranking

    ranked = found.to_frame().reset_index()
    far_out = [
        {
            "place": f"{table.places.name} {table.places[cell.row]}",
            "name": found.names[cell.column],
            "value": cell.value,
            "used": cell.used,
        }
        for cell in found.far_out
    ]
    return {
        "format": 1,
        "selected": ranked["name"][ranked["selected"]].tolist(),
        "discoveries": [discovery.names for discovery in found.discoveries],
        "associated": ranking.associated_names(found),
        "signal_p_value": found.signal_p_value,
        "converged": bool(found.converged),
        "method": found.method,
        "fdr": found.fdr,
        "rows": found.rows,
        "features": table.X.shape[1],
        "target": table.target,
        "positive": table.positive,
        "negative": table.negative,
        "subject": table.subject,
        "filled": ranking.filled_values(found),
        "far_out": far_out,
        "seed": seed,
        "version": __version__,
        "checksum": table.checksum,
        "labels_checksum": table.labels_checksum,
        "assumes": found.assumes,
        "advice": found.advice,
        "fitted": found.fitted,
        "remarks": table.remarks + found.notes,
        "variables": _rows(ranked),
        "odds_ratios": _rows(found.odds_ratios().reset_index()),
    }


def _rows(frame: pd.DataFrame) -> Any:
    return json.loads(frame.to_json(orient="records", double_precision=15))


def _write(out: Path, table: Table, found: Selection, seed: int) -> None:
    from ..compendium import replacing
    from ..tables.printing import spreadsheet_safe
    from ..tables.ranking import every_term

    if out.suffix.lower() == ".json":
        text = json.dumps(_record(table, found, seed), indent=1)
    else:
        text = spreadsheet_safe(every_term(found))
    with replacing(out) as draft:
        draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))  # Excel needs the mark
