"""Running studies in parallel, on this machine or a Dask cluster, so that a killed run can resume."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .studies import Rows, Setting, Store, Study, label, run_source

CHECKED = 3  # replications of a study's `check` setting that the tests may recompute
Task = tuple[str, str, Setting, int]  # the study's text and path, a setting, a replication's number
Finished = tuple[str, int, Rows, float]  # the setting's label, that number, the rows, CPU seconds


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
        journal.unlink()


def stored_sizes(study: Study) -> list[tuple[Setting, int]]:
    """The settings that are stored, each with its number of replications."""
    plan = {label(setting): (setting, study.size(setting)) for setting in study.settings}
    if study.check is not None:
        plan.setdefault(label(study.check), (study.check, CHECKED))
    return list(plan.values())


def _complete(study: Study, folder: Path, fresh: bool, jobs: int, scheduler: str | None) -> Path:
    source, store, plan = (
        study.path.read_text("utf-8"),
        Store(study, folder, empty=fresh),
        stored_sizes(study),
    )
    # A journal outlives a change to the list of settings, but not one to the code or the seeds.
    code = hashlib.sha256(f"{source.rpartition('STUDY =')[0]} {study.seed} {study.paired}".encode())
    journal = folder / f"{study.name}.{code.hexdigest()[:8]}.journal"
    for outdated in set(folder.glob(f"{study.name}.*.journal")) - {journal}:
        outdated.unlink()
    done = _read(journal)
    wanted = [(setting, number) for setting, size in plan for number in range(store.size(setting), size)]
    tasks = [(source, str(study.path), s, number) for s, number in wanted if (label(s), number) not in done]
    total, pause = sum(size for _, size in plan), 0.2 if sys.stderr.isatty() else 10
    progress = tqdm(desc=study.name, total=total, initial=total - len(tasks), unit="rep", mininterval=pause)
    with progress, journal.open("a", encoding="utf-8") as file:
        for finished in _on_cluster(tasks, scheduler) if scheduler else _on_this_machine(tasks, jobs):
            # The newline comes first, to close a line that a killed run left unfinished.
            print("\n" + json.dumps(finished), end="", file=file, flush=True)
            done[finished[:2]] = finished[2:]
            progress.update()
    for setting, size in plan:
        if runs := [done[label(setting), number] for number in range(store.size(setting), size)]:
            store.extend(setting, runs)
    store.write(plan)
    return journal


def _read(journal: Path) -> dict[tuple[str, int], tuple[Rows, float]]:
    done = {}
    for line in journal.read_text("utf-8").splitlines() if journal.exists() else []:
        with suppress(json.JSONDecodeError):
            key, number, rows, seconds = json.loads(line)
            done[key, number] = rows, seconds
    return done


def _run(task: Task) -> Finished:
    source, path, setting, number = task
    study = run_source(source, path)["STUDY"]
    with threadpool_limits(1):
        rows, seconds = study.run(setting, number)
    return label(setting), number, rows, seconds


def _on_this_machine(tasks: list[Task], jobs: int) -> Iterator[Finished]:
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(_run)(task) for task in tasks)


def _on_cluster(tasks: list[Task], scheduler: str) -> Iterator[Finished]:
    from distributed import Client, as_completed

    try:
        client = Client(scheduler, timeout=10)
    except OSError as error:
        raise ValueError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        for _, finished in as_completed(client.map(_run, tasks, pure=False), with_results=True):
            yield finished
