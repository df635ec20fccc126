"""A study gives the same file however it is run: killed and resumed, in parallel, or on a cluster."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

from logitfdr import reproducing
from logitfdr.reproducing import reproduce
from logitfdr.studies import load_study

SOURCE = """
import os, time
from logitfdr.studies import Study
from .helpers.noise import draw

def replicate(rng, *, scale):
    value = draw(rng, scale)
    with open(CALLS, "a") as calls:
        print(os.getpid(), value, file=calls)
    time.sleep(0.03)
    return {"value": value}

STUDY = Study(replicate, [{"scale": 1}, {"scale": 2}], 20)
"""


def define(folder, name="toy"):
    (folder / "helpers").mkdir(exist_ok=True)
    (folder / "helpers" / "noise.py").write_text("def draw(rng, scale): return rng.normal(0, scale)")
    (folder / f"{name}.py").write_text(SOURCE.replace("CALLS", repr(f"{folder / name}.py.calls")))
    return load_study(folder / f"{name}.py")


def calls(folder, name="toy"):
    path = folder / f"{name}.py.calls"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    reproduce([define(folder)], folder, jobs=1)
    return (folder / "toy.csv").read_text()


def test_a_killed_run_resumes_without_losing_or_repeating(tmp_path, expected):
    studies = [define(tmp_path, "first"), define(tmp_path)]
    script = (
        "from pathlib import Path; from logitfdr.reproducing import *\n"
        f"paths = {[str(study.path) for study in studies]}\n"
        "studies = [load_study(path) for path in paths]\n"
        "reproduce(studies, Path(paths[0]).parent, fresh=True, jobs=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as run:
        wait_for(lambda: len(calls(tmp_path)) >= 10)
        run.kill()
    (journal,) = tmp_path.glob("toy.*.journal")
    finished, started = journal.read_text().count("\n"), len(calls(tmp_path))
    assert 9 <= started - 1 <= finished < 40
    with journal.open("a") as file:
        file.write('\n["scale=2", 19, [{"val')  # as if the kill had come in the middle of a line

    reproduce(studies, tmp_path, fresh=True, jobs=2)
    assert len(calls(tmp_path, "first")) == 40
    assert len(calls(tmp_path)) - started == 40 - finished
    assert (tmp_path / "toy.csv").read_text() == expected
    assert not list(tmp_path.glob("*.journal"))


@pytest.mark.parametrize(("changed", "repeated"), [("nothing", 0), ("library", 5), ("helper", 5)])
def test_a_resumed_run_keeps_only_rows_of_the_same_code(changed, repeated, tmp_path, monkeypatch):
    def interrupted(tasks, jobs):
        yield from map(reproducing._run, tasks[:5])
        raise KeyboardInterrupt

    study = define(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reproducing, "_on_this_machine", interrupted)
        reproduce([study], tmp_path)
    if changed == "library":
        monkeypatch.setattr(reproducing, "library_digest", lambda: "another version")
    if changed == "helper":
        (tmp_path / "helpers" / "noise.py").write_text("def draw(rng, scale): return 0")
    reproduce([study], tmp_path, jobs=1)
    assert len(calls(tmp_path)) == 40 + repeated


def test_a_worker_with_another_library_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reproducing, "library_digest", lambda: "another version")
    with pytest.raises(ValueError, match="another version of logitfdr"):
        reproduce([define(tmp_path)], tmp_path, jobs=2)


def test_a_cluster_that_loses_a_worker_gives_the_same_file(tmp_path, expected):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, ThreadPoolExecutor() as pool:
        run = pool.submit(reproduce, [define(tmp_path)], tmp_path, scheduler=cluster.scheduler_address)
        wait_for(lambda: len(calls(tmp_path)) >= 8)
        (tmp_path / "helpers" / "noise.py").unlink()  # the new worker cannot read the client's disk
        worker = int(calls(tmp_path)[-1][0])
        assert worker != os.getpid()
        os.kill(worker, signal.SIGKILL)
        assert len(calls(tmp_path)) < 40
        run.result(timeout=120)
    assert (tmp_path / "toy.csv").read_text() == expected
