"""Ctrl-C, a killed parent, a killed worker, and `--watch`."""

import json
import os
import signal
import sys

import psutil
import pytest

from tests.support.cli import FALSE, HARD, NEEDY, TRUE, eventually, spec, started, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends Unix signals")
# Seven hard claims keep a run going however soon the search gives up on one.
SLOW = [HARD.replace("fermat", f"fermat{k}") for k in range(7)]


def heed_ctrl_c():
    """A test run in the background of a shell ignores the signal, and its children would too."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path):
    runs = []

    def start(*arguments):
        options = {"start_new_session": True, "preexec_fn": heed_ctrl_c}
        runs.append(started("prove", "all", *arguments, cwd=tmp_path, **options))
        return runs[-1]

    yield start
    for run in runs:
        run.kill()
        run.communicate()


def read_until(run, words):
    lines = []
    for line in run.stdout:
        lines.append(line)
        if words in line:
            return "".join(lines)
    raise AssertionError(f"the run ended without saying {words!r}: {lines}")


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("method", ["", "spawn"])
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_process_and_no_file_is_left(tmp_path, start, monkeypatch, method, how):
    monkeypatch.setenv("SYMCHECK_START_METHOD", method)
    spec(tmp_path / "specs/a.py", TRUE, *SLOW)
    run = start("--junit", "report.xml", "--jobs", "2")
    read_until(run, "squares")
    workers = psutil.Process(run.pid).children(recursive=True)
    if how == "kill":
        run.kill()
    else:
        os.killpg(run.pid, signal.SIGINT)
    assert "Traceback" not in run.stdout.read()
    assert run.wait() == (130 if how == "ctrl-c" else -signal.SIGKILL)
    assert workers
    eventually(lambda: all(map(is_gone, workers)))
    assert [path.name for path in tmp_path.iterdir()] == ["specs"]


def test_ctrl_c_leaves_one_json_object_and_no_passing_report(tmp_path, start):
    spec(tmp_path / "specs/a.py", TRUE)
    start("--junit", "report.xml").wait()
    spec(tmp_path / "specs/a.py", *SLOW)
    run = start("--json", "--junit", "report.xml")
    eventually(lambda: 'errors="1"' in (tmp_path / "report.xml").read_text())
    run.send_signal(signal.SIGINT)
    run.send_signal(signal.SIGINT)
    assert json.loads(run.stdout.read().removeprefix("\nInterrupted.\n"))["status"] == 130
    assert run.wait() == 130


def test_a_killed_worker_costs_one_claim(tmp_path, start):
    spec(tmp_path / "specs/a.py", TRUE, HARD, NEEDY)
    run = start("--jobs", "1", "--timeout", "100")
    read_until(run, "squares")
    for worker in psutil.Process(run.pid).children():
        worker.kill()
    output = run.stdout.read()
    assert "fermat: unknown\n  the worker crashed" in output
    assert "FAILED: 2 proved, 1 unknown" in output


def test_watch_checks_only_what_a_save_changes(tmp_path, start):
    spec(tmp_path / "specs/a.py", TRUE, FALSE)
    run = start("--watch")
    assert "grows: refuted" in read_until(run, "Watching")

    spec(tmp_path / "specs/a.py", TRUE, FALSE.replace("> 0", ">= 0"))
    output = read_until(run, "OK: 2 proved")
    assert "grows" in output
    assert "squares" not in output

    write(tmp_path / "specs/b.py", "from symcheck import (")
    assert "specs/b.py:1:" in read_until(run, "1 with an error")

    spec(tmp_path / "specs/b.py", NEEDY)
    assert "2 cached" in read_until(run, "OK: 3 proved")


def test_watch_abandons_a_run_at_a_save(tmp_path, start):
    spec(tmp_path / "specs/a.py", TRUE, *SLOW)
    run = start("--watch", "--timeout", "100")
    read_until(run, "squares")
    spec(tmp_path / "specs/a.py", TRUE)
    assert "OK: 1 proved" in read_until(run, "Watching")
