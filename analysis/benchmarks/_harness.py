"""Times our code and its peers in one run. A benchmark is a file here whose `run()` yields `row(...)`s."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import tracemalloc
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from logitfdr.analysis.shared import peers

BUDGET = 1.0  # seconds: a call is repeated until it has used this, up to REPEATS times, and the best counts
REPEATS = 7


class Timing(NamedTuple):
    """CPU seconds, peak megabytes and what the call returned, or the reason why it was skipped."""

    seconds: float = np.nan
    megabytes: float = np.nan
    value: Any = None
    skipped: str = ""


NO_PEER = Timing()


def row(task, size, ours, peer="", theirs=NO_PEER, goal=np.nan, note=""):
    """One line of the table. `ratio` is how many times faster we are, and `goal` the ratio aimed at."""
    skipped = ours.skipped or theirs.skipped
    return {
        "task": task,
        "size": size,
        "seconds": ours.seconds,
        "megabytes": ours.megabytes,
        "peer": peer,
        "peer_seconds": theirs.seconds,
        "ratio": theirs.seconds / ours.seconds,
        "goal": goal,
        "note": f"skipped: {skipped}" if skipped else note,
    }


def measure(call, memory=True):
    """Time a call in this process. A first call, which is not timed, warms it up and traces its memory."""
    peak = _peak(call) if memory else np.nan
    times = []
    while sum(times) < BUDGET and len(times) < REPEATS:
        seconds, value = _timed(call)
        times.append(seconds)
    if memory and min(times) < BUDGET:  # the first call may have counted the loading of compiled code
        peak = _peak(call)
    return Timing(min(times), peak, value)


def measure_beside(theirs, call, memory=True):
    """Time a call as often as the peer was, since the best of more tries would be lower."""
    if theirs.skipped:
        return measure(call, memory)
    repeats = min(math.ceil(BUDGET / theirs.seconds), REPEATS)
    call()  # loads the compiled code, as the peer's time leaves out loading its own
    times = []
    for _ in range(repeats):
        seconds, value = _timed(call)
        times.append(seconds)
    return Timing(min(times), _peak(call) if memory else np.nan, value)


def mean_time(timings):
    """The first of some data sets' timings, with the mean of their seconds."""
    return timings[0]._replace(seconds=np.mean([timing.seconds for timing in timings]))


def mean_scores(timings):
    """The FDR and power, in words, of timings whose values are a `score`."""
    fdr = np.mean([timing.value["fdp"] for timing in timings])
    power = np.mean([timing.value["tpp"] for timing in timings])
    return f"FDR {fdr:.2f}, power {power:.2f}"


def command(*words, env=None, repeats=3):
    """Time a command from a cold start, with its whole memory. "python" and "logitfdr" are ours."""
    program = shutil.which(words[0], path=Path(sys.executable).parent) or words[0]
    # A small go-between, because a child's peak memory starts at its parent's.
    watch = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
    line = [sys.executable, "-c", watch, program, *map(str, words[1:])]
    runs = [[float(word) for word in _output(line, env).split()] for _ in range(repeats)]
    seconds, peak = min(runs)
    per_megabyte = 1e6 if sys.platform == "darwin" else 1e3  # macOS counts bytes, Linux kilobytes
    return Timing(seconds, peak / per_megabyte)


def in_python(package, setup, call, result="0", **arrays):
    """Time `fit = call` in a peer's own environment. The arrays are its variables, and `result` its value."""
    python = peers.interpreter(package)
    if python is None:
        return Timing(skipped=peers.lacking([package]))
    script = f"""
import sys, time, numpy as np, {package}
globals().update(np.load(sys.argv[1] + "/in.npz"))
{textwrap.dedent(setup)}
times = []
while sum(times) < {BUDGET} and len(times) < {REPEATS}:
    start = time.process_time()
    fit = {call}
    times.append(time.process_time() - start)
np.append(min(times), np.ravel({result})).tofile(sys.argv[1] + "/out")
"""
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/in.npz", **arrays)
        _output([python, "-c", script, folder])
        return _timing(folder)


def in_r(package, call, result="0", **arrays):
    """Time `fit <- call` in the first R that has the package. `result` comes back flattened by column."""
    rscript = peers.interpreter(package)
    if rscript is None:
        return Timing(skipped=peers.lacking([package]))
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"suppressMessages(library({package}))", "set.seed(0)"]
        for name, array in arrays.items():
            np.asarray(array, float).T.tofile(f"{folder}/{name}")
            lines.append(f'{name} <- readBin("{folder}/{name}", "double", {np.size(array)})')
            if np.ndim(array) == 2:
                lines.append(f"dim({name}) <- c{array.shape}")
        lines += [
            f"times <- c(); while (sum(times) < {BUDGET} && length(times) < {REPEATS})",
            f"  times <- c(times, sum(system.time(fit <- {call})[1:2]))",
            f'writeBin(c(min(times), as.numeric({result})), "{folder}/out")',
        ]
        Path(folder, "peer.R").write_text("\n".join(lines))
        _output([rscript, f"{folder}/peer.R"])
        return _timing(folder)


def planted(rows, features, signals, correlation=0.0, kappa2=4.0, seed=0):
    """Autoregressive Gaussian columns of variance 1, labels from equal effects, and the mask of those."""
    random = np.random.default_rng(seed)
    columns = random.standard_normal((features, rows))
    for j in range(1, features):
        columns[j] = correlation * columns[j - 1] + np.sqrt(1 - correlation**2) * columns[j]
    coef = np.zeros(features)
    coef[random.choice(features, signals, replace=False)] = random.choice([-1, 1], signals)
    log_odds = coef @ columns
    labels = random.logistic(size=rows) < np.sqrt(kappa2) * log_odds / log_odds.std()
    return columns.T, labels.astype(float), coef != 0


def _timed(call):
    start = time.process_time()
    value = call()
    return time.process_time() - start, value


def _peak(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _timing(folder):
    numbers = np.fromfile(f"{folder}/out")
    return Timing(numbers[0], value=numbers[1:])


def _output(line, env=None):
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | (env or {}))
    if done.returncode:
        raise RuntimeError(f"{line[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout
