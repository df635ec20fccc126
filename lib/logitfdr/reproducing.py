"""Running studies in parallel, on this machine or a Dask cluster, so that a killed run can resume."""

from __future__ import annotations

import ast
import hashlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from .compendium import LIBRARY, PACKED, replacing
from .progress import progress_bar
from .studies import CHECKED, Rows, Setting, Store, Study, label, load_study

Finished = tuple[str, int, Rows, float]  # the setting's label, the replication, its rows, CPU seconds


@dataclass(frozen=True)
class Task:
    """One replication, as it is sent to a worker."""

    path: Path  # the study's file
    library: str  # the digest of the library that must run it
    setting: Setting
    replication: int


def reproduce(
    studies: Sequence[Study],
    folder: Path,
    *,
    fresh: bool = False,
    jobs: int = -1,
    scheduler: str | None = None,
) -> None:
    """Store every study's results in `folder`. Stored rows are kept, unless `fresh`.

    Each finished replication goes to a journal at once. The journals stay until the last study is
    stored, so the same call, made again after an interruption, neither loses nor repeats one.
    """
    folder.mkdir(parents=True, exist_ok=True)
    journals = [_complete(study, folder, fresh, jobs, scheduler) for study in studies]
    for journal in journals:
        journal.unlink(missing_ok=True)


def stored_sizes(study: Study) -> list[tuple[Setting, int]]:
    """The settings that are stored, each with its number of replications."""
    plan = {label(setting): (setting, study.size(setting)) for setting in study.settings}
    for setting in study.checked:
        plan.setdefault(label(setting), (setting, CHECKED))
    return list(plan.values())


@cache
def library_digest() -> str:
    """A digest of the library's source, which tells two versions apart even if their numbers are equal."""
    files = [path for path in LIBRARY.rglob("*.py") if not path.is_relative_to(PACKED)]
    return _digest(sorted(path.read_text("utf-8") for path in files))


def sources(study: Study) -> dict[Path, str]:
    """The text of a study's file and of all that it imports from its own folder, by relative path."""
    texts: dict[Path, str] = {}
    waiting = [study.path]
    while waiting:
        path = waiting.pop()
        name = path.relative_to(study.path.parent)
        if name not in texts:
            texts[name] = path.read_text("utf-8")
            waiting.extend(_relative_imports(path, texts[name]))
    return texts


def _relative_imports(path: Path, text: str) -> Iterator[Path]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and node.level > 0:
            package = path.parents[node.level - 1]
            module = node.module.split(".") if node.module else []
            for alias in node.names:
                target = package
                for part in [*module, alias.name]:
                    target /= part
                    yield from filter(Path.is_file, [target.with_suffix(".py"), target / "__init__.py"])


def _code_digest(study: Study) -> str:
    """A digest of all that decides a replication's rows. The list of settings is no part of that."""
    texts = sources(study)
    own_text = texts.pop(Path(study.path.name))
    code = own_text.rpartition("STUDY =")[0]
    seeding = f"{study.seed} {study.paired} {np.__version__}"
    return _digest([library_digest(), seeding, code, *sorted(texts.values())])


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:12]


def _complete(study: Study, folder: Path, fresh: bool, jobs: int, scheduler: str | None) -> Path:
    """Run what is missing of one study, store it, and return its journal."""
    store = Store(study, folder, empty=fresh)
    plan = stored_sizes(study)
    code = _code_digest(study)
    missing = [(setting, range(store.size(setting), size)) for setting, size in plan]
    if store.code != code and any(numbers for _, numbers in missing):
        _refuse_stale_rows(store)
        store.code = code

    journal = folder / f"{study.name}.{code}.journal"
    for outdated in set(folder.glob(f"{study.name}.*.journal")) - {journal}:
        outdated.unlink()
    done = _read(journal)
    tasks = [
        Task(study.path, library_digest(), setting, number)
        for setting, numbers in missing
        for number in numbers
        if (label(setting), number) not in done
    ]
    results = _on_cluster(tasks, sources(study), scheduler) if scheduler else _on_this_machine(tasks, jobs)

    total = sum(size for _, size in plan)
    progress = progress_bar(study.name, total=total, initial=total - len(tasks), unit="rep")
    with progress, journal.open("a", encoding="utf-8") as file:
        for key, number, rows, seconds in results:
            # The newline comes first, to close a line that a killed run left unfinished.
            print("\n" + json.dumps([key, number, rows, seconds]), end="", file=file, flush=True)
            done[key, number] = rows, seconds
            progress.update()

    for setting, numbers in missing:
        if numbers:
            store.extend(setting, [done[label(setting), number] for number in numbers])
    store.write(plan)
    return journal


def _refuse_stale_rows(store: Store) -> None:
    """Rows that other code stored may be added to only if today's code gives them too."""
    study = store.study
    held = [setting for setting in study.checked if store.size(setting)]
    if not held:
        held = [setting for setting in study.settings if store.size(setting)][:1]
    if not all(store.is_current(setting) for setting in held):
        raise ValueError(
            f"The stored rows of {study.name} are not what today's code computes, so none can be added "
            "to them. Recompute them all with --fresh."
        )


def _read(journal: Path) -> dict[tuple[str, int], tuple[Rows, float]]:
    if not journal.exists():
        return {}
    done = {}
    for line in journal.read_text("utf-8").splitlines():
        with suppress(json.JSONDecodeError):
            key, number, rows, seconds = json.loads(line)
            done[key, number] = rows, seconds
    return done


def _run(task: Task) -> Finished:
    if task.library != library_digest():
        raise ValueError("A worker has another version of logitfdr. Install the same one everywhere.")
    study = load_study(task.path)
    with threadpool_limits(1):
        rows, seconds = study.run(task.setting, task.replication)
    return label(task.setting), task.replication, rows, seconds


def _run_from_sources(task: Task, texts: dict[Path, str]) -> Finished:
    """Run a task on a worker that shares no disk with the client, from its own copy of the study."""
    copy = _scratch_folder(_digest([f"{name} {text}" for name, text in texts.items()]))
    for name, text in texts.items():
        path = Path(copy.name, name)
        if not path.exists():
            with replacing(path) as draft:
                draft.write_text(text, "utf-8")
    return _run(replace(task, path=Path(copy.name, task.path.name)))


@cache
def _scratch_folder(digest: str) -> tempfile.TemporaryDirectory[str]:
    """A folder for one version of a study, which lasts as long as the worker."""
    return tempfile.TemporaryDirectory(prefix=f"logitfdr-{digest}-")


def _on_this_machine(tasks: list[Task], jobs: int) -> Iterator[Finished]:
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_run)(task) for task in tasks)


def _on_cluster(tasks: list[Task], texts: dict[Path, str], scheduler: str) -> Iterator[Finished]:
    from distributed import Client, as_completed

    try:
        client = Client(scheduler, timeout=10)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        futures = client.map(_run_from_sources, tasks, texts=texts, pure=False)
        for _, finished in as_completed(futures, with_results=True):
            yield finished
