"""A study gives the same file however it is run: killed and resumed, in parallel, or on a cluster."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import LocalCluster

from logitfdr.reproducing import reproduce
from logitfdr.studies import run_source

SOURCE = """
import os, time
from logitfdr.studies import Study

def replicate(rng, *, scale):
    value = rng.normal(0, scale)
    with open(__file__ + ".calls", "a") as calls:
        print(os.getpid(), value, file=calls)
    time.sleep(0.03)
    return {"value": value}

STUDY = Study(replicate, [{"scale": 1}, {"scale": 2}], 20)
"""


def define(folder, name="toy"):
    (folder / f"{name}.py").write_text(SOURCE)
    return run_source(SOURCE, str(folder / f"{name}.py"))["STUDY"]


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
        "studies = [run_source(Path(path).read_text(), path)['STUDY'] for path in paths]\n"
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


def test_a_cluster_that_loses_a_worker_gives_the_same_file(tmp_path, expected):
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, ThreadPoolExecutor() as pool:
        run = pool.submit(reproduce, [define(tmp_path)], tmp_path, scheduler=cluster.scheduler_address)
        wait_for(lambda: len(calls(tmp_path)) >= 8)
        worker = int(calls(tmp_path)[-1][0])
        assert worker != os.getpid()
        os.kill(worker, signal.SIGKILL)
        assert len(calls(tmp_path)) < 40
        run.result(timeout=120)
    assert (tmp_path / "toy.csv").read_text() == expected
