"""Simulation studies: their settings, their seeds, and their stored results."""

from __future__ import annotations

import hashlib
import io
import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from . import __version__, checks
from .compendium import ANALYSIS, RESULTS, replacing

FORMAT = 1
Setting = Mapping[str, Any]
Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Study:
    """A simulation, defined as `STUDY` in a file of analysis/.

    Parameters
    ----------
    replicate : callable
        `replicate(rng, **setting)` runs one replication, and returns its outputs as a dict, or as a
        list of dicts for several rows. Outputs are kept to six significant digits.
    settings : sequence of dict
        Their values are numbers, strings, booleans or None.
    replications : int or callable
        How many to store, or a function from a setting to that number.
    seed : int
        With the study's name, the setting and the replication's number, it gives the random stream.
    paired : sequence of str
        Keys left out of the seed, so that settings which differ only in these see the same data.
    check : dict, optional
        The cheap setting that the tests recompute, by default the first. It need not be among `settings`.

    Examples
    --------
    >>> def replicate(rng, *, rows):
    ...     return {"mean": rng.normal(size=rows).mean()}
    >>> Study(replicate, [{"rows": 10}, {"rows": 100}], replications=3).results().shape
    (6, 3)
    """

    replicate: Callable[..., dict[str, Any] | Rows]
    settings: Sequence[Setting]
    replications: int | Callable[[Setting], int]
    seed: int = 0
    paired: Sequence[str] = ()
    check: Setting | None = None

    @property
    def path(self) -> Path:
        """The file that defines the study."""
        return Path(self.replicate.__code__.co_filename)

    @property
    def name(self) -> str:
        """The name of that file, and of the stored results."""
        return self.path.stem

    def size(self, setting: Setting) -> int:
        """The number of replications that are stored for a setting."""
        return self.replications(setting) if callable(self.replications) else self.replications

    def run(self, setting: Setting, replication: int) -> tuple[Rows, float]:
        """One replication's rows, and the CPU seconds that it took."""
        unpaired = {key: value for key, value in setting.items() if key not in self.paired}
        digest = hashlib.sha256(f"{self.name} {label(unpaired)}".encode()).digest()
        rng = np.random.default_rng([self.seed, int.from_bytes(digest[:16]), replication])
        start = time.process_time()
        outputs = self.replicate(rng, **setting)
        rows = [outputs] if isinstance(outputs, Mapping) else outputs
        if not rows or any(row.keys() & {*setting, "replication"} for row in rows):
            raise ValueError(f"{self.name} must return at least one row, with no key of its setting.")
        rows = [{key: _plain(value) for key, value in row.items()} for row in rows]
        return rows, time.process_time() - start

    def results(
        self,
        settings: Sequence[Setting] | None = None,
        replications: int | None = None,
        *,
        folder: Path = RESULTS,
    ) -> pd.DataFrame:
        """A table of the settings' columns, `replication` (from 0) and the outputs.

        Stored rows are used where they exist, and the others are simulated now. `.attrs["stored"]`
        is True when nothing was simulated, and `.attrs["source"]` says the same in words, for a caption.
        """
        store, parts, simulated = Store(self, folder), [], False
        for setting in self.settings if settings is None else settings:
            size = self.size(setting) if replications is None else checks.count("replications", replications)
            if missing := range(store.size(setting), size):
                simulated = True
                with threadpool_limits(1):
                    store.extend(setting, [self.run(setting, number) for number in missing])
            parts.append((setting, store.rows(setting, size)))
        table = pd.concat(
            [pd.concat([pd.DataFrame(dict(setting), rows.index), rows], axis=1) for setting, rows in parts],
            ignore_index=True,
        ).infer_objects()
        source = "simulated as this page was built" if simulated else "from stored simulations"
        table.attrs.update(stored=not simulated, source=source)
        return table


class Store:
    """A study's results in a folder: NAME.csv has the rows, NAME.json the seed, sizes and run times."""

    def __init__(self, study: Study, folder: Path, *, empty: bool = False) -> None:
        self.study = study
        self.csv, self.json = folder / f"{study.name}.csv", folder / f"{study.name}.json"
        self.tables: dict[str, pd.DataFrame] = {}
        self.seconds: dict[str, float] = {}  # CPU time of one replication, on average
        if not empty and self.csv.exists() and self.json.exists():
            self._read()

    def _read(self) -> None:
        record = json.loads(self.json.read_text("utf-8"))
        if record["format"] > FORMAT:
            raise ValueError(f"{self.csv} was written by a later release of logitfdr: upgrade to read it.")
        if (record["seed"], record["paired"]) != (self.study.seed, list(self.study.paired)):
            return
        keys = record["setting_columns"]
        table = _parse(self.csv.read_text("utf-8"), keys)
        for values, rows in table.groupby(keys, sort=False) if keys else [((), table)]:
            self.tables[label(dict(zip(keys, values, strict=True)))] = rows.drop(columns=keys)
        self.seconds = record["seconds_per_replication"]

    def size(self, setting: Setting) -> int:
        """How many replications of a setting are held. They are numbered from 0, with no gap."""
        rows = self.tables.get(label(setting))
        return 0 if rows is None else int(rows["replication"].max()) + 1

    def rows(self, setting: Setting, size: int) -> pd.DataFrame:
        """The outputs of a setting's first `size` replications."""
        rows = self.tables[label(setting)]
        return rows[rows["replication"] < size]

    def extend(self, setting: Setting, runs: Sequence[tuple[Rows, float]]) -> None:
        """Add the next replications of a setting."""
        key, held = label(setting), self.size(setting)
        new = [{"replication": held + i, **row} for i, (rows, _) in enumerate(runs) for row in rows]
        table = _parse(_text(pd.DataFrame(new)))  # as if stored, so that both ways give the same digits
        self.tables[key] = pd.concat([self.tables[key], table], ignore_index=True) if held else table
        seconds = held * self.seconds.get(key, 0) + sum(seconds for _, seconds in runs)
        self.seconds[key] = float(f"{seconds / (held + len(runs)):.3g}")

    def write(self, plan: Sequence[tuple[Setting, int]]) -> None:
        """Store so many replications of each setting."""
        keys = list(dict.fromkeys(key for setting, _ in plan for key in setting))
        parts = [
            self.rows(setting, size).assign(**{key: _cell(setting.get(key)) for key in keys})
            for setting, size in plan
        ]
        table = pd.concat(parts, ignore_index=True)
        record = {
            "format": FORMAT,
            "seed": self.study.seed,
            "paired": list(self.study.paired),
            "versions": {"logitfdr": __version__, "numpy": np.__version__},
            "setting_columns": keys,
            "replications": {label(setting): size for setting, size in plan},
            "seconds_per_replication": {label(setting): self.seconds[label(setting)] for setting, _ in plan},
        }
        with replacing(self.json) as notes, replacing(self.csv) as rows:
            rows.write_bytes(_text(table[[*keys, *table.columns.drop(keys)]]).encode())
            notes.write_bytes(f"{json.dumps(record, indent=1)}\n".encode())


def study_names() -> list[str]:
    """The studies in analysis/. A file whose name begins with an underscore is not one."""
    return sorted(path.stem for path in ANALYSIS.glob("[!_]*.py"))


def load_study(name: str) -> Study:
    """The study that analysis/NAME.py defines."""
    checks.choice("study", name, study_names())
    study: Study = load_analysis(name)["STUDY"]
    return study


def load_analysis(name: str) -> dict[str, Any]:
    """Everything that analysis/NAME.py defines, for studies and chapters that share a helper."""
    path = ANALYSIS / f"{name}.py"
    return run_source(path.read_text("utf-8"), str(path))


@cache
def run_source(source: str, path: str) -> dict[str, Any]:
    """Run a study's file from its text, which is what a worker on another machine is sent."""
    names = {"__name__": "builtins", "__file__": path}
    exec(compile(source, path, "exec", dont_inherit=True), names)
    return names


def label(setting: Setting) -> str:
    """A setting's identity. The order of keys, 2 against 2.0, and a key set to None make no difference."""
    return " ".join(f"{key}={_cell(value)}" for key, value in sorted(setting.items()) if _cell(value))


def _cell(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{value:.12g}"
    return "" if value is None else str(value)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def _text(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _parse(text: str, keys: Sequence[str] = ()) -> pd.DataFrame:
    options = {"keep_default_na": False, "na_values": [""], "low_memory": False}
    table = pd.read_csv(io.StringIO(text), dtype=dict.fromkeys(keys, str), **options)
    return table.fillna(dict.fromkeys(keys, ""))
