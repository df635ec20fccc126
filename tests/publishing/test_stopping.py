"""The commands on an awkward machine, and when they are stopped."""

import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from logitfdr.cli.main import main
from logitfdr.publishing import pdf

COMMAND = [sys.executable, "-m", "logitfdr"]


def test_a_long_temporary_folder_does_not_stop_a_run(tmp_path):
    folder = tmp_path / ("long" * 30)
    folder.mkdir()
    words = [*COMMAND, "run", "intro", "--out", tmp_path / "page.html"]
    run = subprocess.run(words, env=os.environ | {"TMPDIR": str(folder)}, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stderr.startswith("Wrote")


def test_a_browser_that_does_not_start_gets_one_message_before_the_build(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("LOGITFDR_BROWSER", shutil.which("false"))
    assert main(["book", "--pdf", "--out", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "did not start" in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["Chromium", "Google Chrome", "Microsoft Edge"])
def test_each_browser_is_found_on_macos(name, monkeypatch):
    installed = f"/Applications/{name}.app/Contents/MacOS/{name}"
    monkeypatch.delenv("LOGITFDR_BROWSER", raising=False)
    monkeypatch.setattr(shutil, "which", {installed: installed}.get)
    assert pdf.find_browser() == installed


def stopped_in_a_cell(words, number, folder):
    """The status and messages of a command that gets a signal while a kernel is in an endless cell."""
    busy = folder / "busy"
    startup = folder / "startup.py"  # a kernel runs this before its first cell
    startup.write_text(
        "import os, pathlib, time\n"
        "def wait(cell):\n"
        f"    pathlib.Path({str(busy)!r}).write_text(str(os.getpid()))\n"
        "    time.sleep(600)\n"
        "get_ipython().events.register('pre_run_cell', wait)\n"
    )
    process = subprocess.Popen(
        [*COMMAND, *words],
        env=os.environ | {"PYTHONSTARTUP": str(startup)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    try:
        while process.poll() is None and not (busy.exists() and busy.read_text()):
            time.sleep(0.1)
        process.send_signal(number)
        messages = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    assert not psutil.pid_exists(int(busy.read_text()))
    return process.returncode, messages


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_the_old_file_and_no_draft(number, tmp_path):
    out = tmp_path / "out" / "page.html"
    out.parent.mkdir()
    out.write_text("old")
    status, messages = stopped_in_a_cell(["run", "equations", "--out", out], number, tmp_path)
    assert (status, messages) == (128 + number, "")
    assert list(out.parent.iterdir()) == [out]
    assert out.read_text() == "old"


def test_ctrl_c_in_a_build_is_not_a_fault_of_the_book(tmp_path):
    status, messages = stopped_in_a_cell(["book", "--out", tmp_path / "out"], signal.SIGINT, tmp_path)
    assert status == 130
    assert "faults" not in messages
    assert "Traceback" not in messages
