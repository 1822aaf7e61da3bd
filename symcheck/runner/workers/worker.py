"""A worker process: it runs one task at a time, and may be killed at any moment.

User code never runs in the worker itself, which keeps torch loaded and unspoilt. A forked host
imports the code, and each task runs in a fork of that host, so no task sees what another did.
"""

from __future__ import annotations

import contextlib
import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from ..common.deep import start_deep
from .limits import wall_seconds

START_SECONDS = 300.0  # for imports, which no claim is charged for
ORPHAN_SECONDS = 5.0  # past its time, when the parent should long have killed it
FINISHED = 113  # the exit status of a fork that did its work; user code may well exit with 0
FORKS = sys.platform == "linux"  # elsewhere a worker ends with its first task on user code
LEAVE = None  # the message that ends a host, or else the worker
GO_ON = "go on"  # tells a host that the pool kills its fork, and that it is not to end too


class Channel:
    """What a task can tell the pool while it runs."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def start_clock(self, seconds: float) -> None:
        """From now the task has `seconds` of processor time; the pool kills it a little later."""
        _end_after(working=1.1 * seconds + ORPHAN_SECONDS, waiting=2 * wall_seconds(seconds))
        self._connection.send(("clock", (os.getpid(), seconds, time.process_time())))

    def progress(self, partial: object) -> None:
        self._connection.send(("progress", partial))


Task = Callable[[Channel], Any]


@dataclass
class Isolated:
    """A task that runs user code. It finds the process as `load` and `setup` left it."""

    work: Task
    load: Callable[[], object]  # imports what is ours, once for each worker
    setup: Task | None = None  # imports the user's code
    key: object = ()  # tasks with equal keys have the same setup, and may share one run of it


def too_deep(channel: Channel) -> None:
    """Stands for a task that could not be sent."""
    raise RecursionError("the claim is nested too deeply")


def kill_descendants(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        for child in reversed(psutil.Process(pid).children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                child.kill()


def serve(connection: Connection, prepare: Callable[[], None]) -> None:
    """Works until it is killed or the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for everyone
    os.dup2(2, 1)  # whatever traced code prints stays out of the report
    sys.stdout = sys.stderr
    server = _Server(connection)
    start_deep(lambda: server.end_with(lambda: server.run(prepare)))
    _end_with_parent()


class _Server:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._channel = Channel(connection)

    def run(self, prepare: Callable[[], None]) -> None:
        _for_good(prepare)
        gc.set_threshold(50_000, 20, 20)
        self._connection.send(("done", None))
        isolates = False  # from then on nothing runs here, as a solver's threads would not fork
        while (task := self._connection.recv()) is not LEAVE:
            if isinstance(task, Isolated):
                isolates = True
                _for_good(task.load)
                self._apart(self._host, task)
            elif isolates:
                self._apart(self._answer, task)
            else:
                self._answer(task)

    def end_with(self, work: Callable[[], None]) -> NoReturn:
        """Calls `work`, and ends this process."""
        status = 1
        try:
            work()
            status = FINISHED
        except MemoryError:
            self._connection.send(("failed", "the worker ran out of memory"))
        except BaseException as error:
            reason = f"the worker failed with {type(error).__name__}: {error}"
            self._connection.send(("failed", reason))
        finally:
            os._exit(status)

    def _host(self, task: Isolated) -> None:
        threads = threading.active_count()
        if task.setup is not None:
            task.setup(self._channel)
        _stop_clock()
        if not FORKS or threading.active_count() > threads:  # a fork would lose those threads
            self._connection.send(("spoiled", None))
            self._answer(task.work)
            self._connection.recv()
            return
        gc.freeze()
        while task is not LEAVE:
            self._apart(self._as_guest, task.work)
            task = self._connection.recv()

    def _as_guest(self, task: Task) -> None:
        self._connection.send(("forked", os.getpid()))
        self._answer(task)

    def _answer(self, task: Task) -> None:
        answer = task(self._channel)
        _stop_clock()
        self._connection.send(("done", answer))

    def _apart(self, work: Callable[[Any], None], task: Task | Isolated) -> None:
        """Calls `work` in a fork and waits. If that dies, this process dies in the same way,
        unless the pool has said to go on."""
        if not FORKS:
            return work(task)

        def in_fork() -> None:
            threading.Thread(target=_end_with_parent, daemon=True).start()
            work(task)
            with contextlib.suppress(ChildProcessError):  # raised at once if it started none
                os.waitpid(-1, os.WNOHANG)
                kill_descendants(os.getpid())

        with warnings.catch_warnings(action="ignore"):  # of the other thread, which only waits
            pid = os.fork()
        if pid == 0:
            self.end_with(in_fork)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if (
            status == -signal.SIGKILL
            and self._connection.poll()
            and self._connection.recv() == GO_ON
        ):
            return
        if status < 0:
            faulthandler.disable()
            os.kill(os.getpid(), -status)
        if status != FINISHED:
            os._exit(status)


def _for_good(load: Callable[[], object]) -> None:
    """Calls `load`, and spares the garbage collector all that it makes."""
    gc.disable()
    load()
    gc.freeze()
    gc.enable()


def _end_with_parent() -> NoReturn:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _end_after(working: float, waiting: float) -> None:
    """Has this process ended after that much processor time or wall time; with 0, never.

    These timers need no interpreter lock, so they also end an orphan that is stuck in C code."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, working)
        signal.setitimer(signal.ITIMER_REAL, waiting)
    elif waiting:
        faulthandler.dump_traceback_later(waiting, exit=True, file=_nowhere())
    else:
        faulthandler.cancel_dump_traceback_later()


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def _stop_clock() -> None:
    _end_after(working=0, waiting=0)
