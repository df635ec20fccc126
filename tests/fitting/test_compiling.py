import os
import subprocess
import sys

import numba
import pytest

from logitfdr.fitting import compiling

KERNEL = """
import gc, sys
from logitfdr.fitting import compiling

compiling.NEWEST_TESTED = {newest}
__name__ = "logitfdr.example"
sys.modules[__name__] = sys.modules["__main__"]

@compiling.compiled
def square(x):
    return x * x

@compiling.entry_point
def sum_of_squares(count):
    total = 0
    for x in range(count):
        total += square(x)
    return total

print(sum_of_squares(4), square(3), gc.isenabled(), len(sum_of_squares.stats.cache_hits))
"""


@pytest.fixture(params=["compiling.NEWEST_TESTED", (0, 0)], ids=["tested numba", "newer numba"])
def start(request, tmp_path):
    module = tmp_path / "kernel.py"
    module.write_text(KERNEL.format(newest=request.param))

    def started(**environment):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, module], env=os.environ | environment, **pipes)

    return started


def test_two_first_runs_at_once_work_and_a_later_one_does_not_wait(start, tmp_path):
    first = [run.communicate() for run in [start(NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]]
    assert all(out.startswith("14 9 True") for out, _ in first)
    assert any("Compiling" in remark for _, remark in first)
    assert start(NUMBA_CACHE_DIR=str(tmp_path)).communicate() == ("14 9 True 1\n", "")


def test_kernels_work_with_nowhere_to_cache_them(start):
    # numba may then use only its locator for notebook cells, which finds no place for a module.
    assert start(NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator").communicate()[0] == "14 9 True 0\n"


def test_the_pinned_numba_is_one_whose_compiler_was_tested():
    assert numba.version_info.short <= compiling.NEWEST_TESTED, "test this numba, then raise NEWEST_TESTED"
