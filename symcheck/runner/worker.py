"""A worker process: it runs one task at a time, and may be killed at any moment."""

from __future__ import annotations

import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from .deep import start_deep
from .limits import wall_seconds

START_SECONDS = 300.0  # for imports, which no claim is charged for
ORPHAN_SECONDS = 5.0  # past its time, when the parent should long have killed it


class Channel:
    """What a task can tell the pool while it runs."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._nowhere = os.open(os.devnull, os.O_WRONLY)

    def start_clock(self, seconds: float) -> None:
        """From now the task has `seconds` of processor time; the pool kills it a little later."""
        # These timers need no interpreter lock, so they also end an orphan that is stuck in C code.
        faulthandler.dump_traceback_later(2 * wall_seconds(seconds), exit=True, file=self._nowhere)
        _end_after_working(1.1 * seconds + ORPHAN_SECONDS)
        self._connection.send(("clock", (seconds, time.process_time())))

    def progress(self, partial: object) -> None:
        self._connection.send(("progress", partial))

    def spoil(self) -> None:
        """User code has run here, so this worker must not outlive an edit."""
        self._connection.send(("spoiled", None))


Task = Callable[[Channel], Any]


def _end_after_working(seconds: float) -> None:
    """Has the system end this process after that much processor time; with 0, never."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def too_deep(channel: Channel) -> None:
    """Stands for a task that could not be sent."""
    raise RecursionError("the claim is nested too deeply")


def serve(connection: Connection, prepare: Callable[[], None]) -> None:
    """Works until it is killed or the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for everyone
    os.dup2(2, 1)  # whatever traced code prints stays out of the report
    sys.stdout = sys.stderr
    start_deep(lambda: _work(connection, prepare))
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _work(connection: Connection, prepare: Callable[[], None]) -> None:
    try:
        channel = Channel(connection)
        gc.disable()
        prepare()
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)
        gc.enable()
        connection.send(("done", None))
        while True:
            task: Task = connection.recv()
            answer = task(channel)
            faulthandler.cancel_dump_traceback_later()
            _end_after_working(0)
            connection.send(("done", answer))
    except MemoryError:
        connection.send(("failed", "the worker ran out of memory"))
    except BaseException as error:
        connection.send(("failed", f"the worker failed with {type(error).__name__}: {error}"))
    finally:
        os._exit(1)
