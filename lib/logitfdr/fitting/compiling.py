"""Compiles kernels, caches them on disk where that is possible, and says why a first call waits.

Left to itself, numba optimises each function and turns it into machine code, and then does so again inside
each of its callers. Here that is done once, for the entry point and all that it calls together.
"""

import gc
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import register_jitable

# The two libraries below override private methods, so any newer numba compiles in its own way.
NEWEST_TESTED = (0, 68)
_OPTIONS = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}


def entry_point(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """The function as machine code, for Python to call. It assumes finite numbers, and checks no index."""
    options = {**_OPTIONS, "nogil": True, "pipeline_class": _compiler(_WholeProgram), **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the installation nor the user's home can be written to
        return numba.njit(function, **options)


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A function that is compiled into each entry point that calls it. From Python, it runs as Python."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": _compiler(_LinkedOnly), **options}
    return register_jitable(**options)(function)


class _LinkedOnly(JITCodeLibrary):
    """Code that waits to be linked into an entry point, and never runs on its own."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)  # there is no address to write to

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeProgram(JITCodeLibrary):
    """An entry point, whose callees are private to it: LLVM may then drop their unused arguments."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._optimize_final_module()


def _compiler(library: type[JITCodeLibrary]) -> type[Compiler]:
    """numba's compiler, writing into this kind of library."""

    class IntoLibrary(Compiler):
        def compile_extra(self, function: Callable[..., Any]) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            collecting = gc.isenabled()
            gc.disable()  # searching the compiler's many small objects for cycles takes a seventh of the time
            try:
                return super().compile_extra(function)
            finally:
                if collecting:
                    gc.enable()

    return IntoLibrary if numba.version_info.short <= NEWEST_TESTED else Compiler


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
