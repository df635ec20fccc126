import os
import subprocess
import sys

KERNEL = "import numpy as np; from logitfdr.fitting.kernels import dot; print(dot(np.ones(3), np.ones(3)))"


def start(**environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", KERNEL], env=os.environ | environment, **pipes)


def test_two_first_runs_at_once_work_and_a_later_one_does_not_wait(tmp_path):
    first = [run.communicate() for run in [start(NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]]
    assert [out for out, _ in first] == ["3.0\n"] * 2
    assert any("Compiling" in remark for _, remark in first)
    assert start(NUMBA_CACHE_DIR=str(tmp_path)).communicate() == ("3.0\n", "")


def test_kernels_work_with_nowhere_to_cache_them():
    # numba may then use only its locator for notebook cells, which finds no place for a module.
    assert start(NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator").communicate()[0] == "3.0\n"
