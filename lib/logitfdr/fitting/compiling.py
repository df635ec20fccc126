"""Compiles kernels, caches them on disk where that is possible, and says why a first call waits."""

import sys
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """The function as machine code. It assumes finite numbers, and checks no index."""
    options = {"fastmath": True, "nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the installation nor the user's home can be written to
        return numba.njit(function, **options)


class _Notice(event.Listener):
    """Speaks once, when one of our kernels is not in the cache. A notebook shows that it is busy."""

    given = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("logitfdr.")
        in_notebook = "ipykernel" in sys.modules
        if self.given or not ours or in_notebook or sys.__stderr__ is None:
            return
        self.given = True
        print("Compiling for this machine: it takes some seconds, the first time only.", file=sys.__stderr__)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
