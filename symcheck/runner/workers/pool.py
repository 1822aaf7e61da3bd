"""Killable workers. A crash, a hang or a memory blow-up costs the one task that caused it."""

from __future__ import annotations

import contextlib
import io
import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any

from ..common.deep import deeply
from .limits import GRACE, TICK, Meter
from .worker import GO_ON, LEAVE, START_SECONDS, Isolated, Task, kill_descendants, serve, too_deep

TASKS_PER_WORKER = 2000  # then it is replaced, with all that its tables have gathered
LOOKAHEAD = 500  # waiting tasks, among which a worker takes one whose code it has imported
FORK_SECONDS = 2.0  # that a killed fork may take to end

_one_start_at_a_time = threading.Lock()


@dataclass
class Stopped:
    """Stands for the answer of a task that gave none."""

    reason: str
    partial: Any  # its last progress report
    seconds: float


class Worker:
    """The parent's handle on one process. It is busy from its start until it has imported."""

    def __init__(self, method: str, prepare: Callable[[], None]) -> None:
        context: Any = multiprocessing.get_context(method)
        self.connection, far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(far_end, prepare), daemon=True)
        self.process.start()
        far_end.close()
        self.served = 0
        self.spoiled = False  # by user code, so that it takes no further task
        self._isolates = False
        self._hosted: Isolated | None = None  # a task whose setup its host has run
        self._fork: int | None = None  # the process that runs the task, if that is not the worker
        self._begin(None)

    def takes(self, task: Task | Isolated) -> bool:
        """A worker that has done tasks itself is no clean start for user code."""
        return self._isolates or not self.served or not isinstance(task, Isolated)

    def has_imported(self, task: Task | Isolated) -> bool:
        hosted = self._hosted
        return isinstance(task, Isolated) and hosted is not None and task.key == hosted.key

    def assign(self, index: int, task: Task | Isolated) -> None:
        message = _pickled(task)
        isolated = task if isinstance(task, Isolated) and message is not None else None
        if not (isolated and self.has_imported(isolated)):
            self.forget_user_code()
        self._hosted = isolated
        self._isolates |= isolated is not None
        self._begin(index)
        self.served += 1
        self._send(message or pickle.dumps(too_deep))

    def forget_user_code(self) -> None:
        if self._hosted is not None:
            self._hosted = None
            self._send(pickle.dumps(LEAVE))

    def poll(self, has_message: bool, megabytes: int) -> Any:
        """Takes in its messages. If that leaves it no longer busy, returns the task's answer."""
        try:
            while has_message:
                kind, content = self.connection.recv()
                if kind == "done":
                    self.busy = False
                    return content
                if kind == "failed":
                    return self._stop(content)
                if kind == "clock":
                    self.meter = Meter(*content)
                elif kind == "forked":
                    self._fork = content
                elif kind == "progress":
                    self.partial = content
                else:
                    self.spoiled = True
                has_message = self.connection.poll()
        except (EOFError, OSError):
            return self._stop(self._cause_of_death())
        excess = self.meter.excess(math.inf if self.index is None else megabytes)
        return None if excess is None else self._stop(excess, spares_host=True)

    def dismiss(self) -> None:
        """Begins what `kill` completes."""
        if self._isolates and not self.busy and not self.is_dead:  # each waits for its own fork
            self.forget_user_code()
            self._send(pickle.dumps(LEAVE))
        elif not self._isolates:
            self.process.kill()

    def kill(self) -> None:
        self.dismiss()
        if self._isolates and not self.busy and not self.is_dead:
            self.process.join(GRACE)
        if self._isolates and self.process.is_alive():
            kill_descendants(self.process.pid)
        self.process.kill()
        self.process.join()
        self.connection.close()
        self.busy = False

    @property
    def has_task(self) -> bool:
        return self.busy and self.index is not None

    @property
    def is_dead(self) -> bool:
        return bool(self.connection.closed)

    def _begin(self, index: int | None) -> None:
        self.index = index
        self.busy = True
        self.partial = None
        self._fork = None
        self.began = time.monotonic()
        self.meter = Meter(self.process.pid, START_SECONDS)

    def _stop(self, reason: str, spares_host: bool = False) -> Stopped:
        if spares_host and self._kill_fork():
            self.busy = False
        else:
            self.kill()
        return Stopped(reason, self.partial, time.monotonic() - self.began)

    def _kill_fork(self) -> bool:
        """Whether the worker can go on, which saves importing torch and the user's code again."""
        import psutil

        if self._fork is None:
            return False
        self._send(pickle.dumps(GO_ON))
        kill_descendants(self._fork)
        try:
            fork = psutil.Process(self._fork)
            fork.kill()
            fork.wait(FORK_SECONDS)
        except psutil.Error:
            return False
        return not self.connection.poll()  # else it may have left half a message

    def _cause_of_death(self) -> str:
        self.process.join(GRACE)
        code = self.process.exitcode
        if code is not None and code < 0:
            return f"the worker crashed: {signal.strsignal(-code)}"
        return f"the worker crashed with exit status {code}"

    def _send(self, message: bytes) -> None:
        with contextlib.suppress(OSError):  # it has died, which `poll` will find
            self.connection.send_bytes(message)


class Pool:
    """Starts up to `jobs` workers as they are needed, and keeps them between runs."""

    def __init__(self, jobs: int, megabytes: int, method: str, prepare: Callable[[], None]) -> None:
        self.jobs = jobs
        self.megabytes = megabytes
        self.method = method
        self.prepare = prepare
        self.workers: list[Worker] = []

    def grow(self, size: int) -> None:
        while len(self.workers) < min(size, self.jobs):
            with _starting():
                self.workers.append(Worker(self.method, self.prepare))

    def run(
        self, tasks: Sequence[Task | Isolated], tick: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[int, Any]]:
        """Yields each task's position and answer, as the answers come. The caller may append
        further tasks meanwhile."""
        self._retire(lambda worker: worker.has_task)  # its answer is to a run that was interrupted
        waiting: deque[int] = deque()
        count = 0
        while True:
            waiting.extend(range(count, count := len(tasks)))
            self._hand_out(tasks, waiting)
            if not (waiting or self._working()):
                return
            busy = [worker for worker in self.workers if worker.busy]
            heard = wait([worker.connection for worker in busy], TICK)
            answers = []
            for worker in busy:
                answer = worker.poll(worker.connection in heard, self.megabytes)
                if worker.index is not None and not worker.busy:
                    answers.append((worker.index, answer))
                elif worker.is_dead and waiting:  # it could not start, and must not do so for ever
                    answers.append((waiting.popleft(), answer))
            self._hand_out(tasks, waiting)
            yield from answers
            tick()

    def reset(self) -> None:
        """Ends the workers that an interrupted run left busy. User code is imported afresh."""
        self._retire(lambda worker: worker.spoiled or worker.has_task)
        for worker in self.workers:
            worker.forget_user_code()

    def close(self) -> None:
        for worker in self.workers:  # each takes some milliseconds to end, so they do it together
            worker.dismiss()
        self._retire(lambda worker: True)

    def _working(self) -> int:
        return sum(worker.has_task for worker in self.workers)

    def _hand_out(self, tasks: Sequence[Task | Isolated], waiting: deque[int]) -> None:
        for worker in [worker for worker in self.workers if not worker.busy]:
            if worker.served >= TASKS_PER_WORKER:
                self.method = "spawn"  # a fork would start with this process's thousands of claims
            is_worn = worker.is_dead or worker.spoiled or worker.served >= TASKS_PER_WORKER
            if is_worn or (waiting and not worker.takes(tasks[waiting[0]])):
                self._end(worker)
            elif waiting:
                warm = (k for k in islice(waiting, LOOKAHEAD) if worker.has_imported(tasks[k]))
                waiting.remove(index := next(warm, waiting[0]))
                worker.assign(index, tasks[index])
        if waiting:
            self.grow(self._working() + len(waiting))

    def _retire(self, is_due: Callable[[Worker], bool]) -> None:
        for worker in [worker for worker in self.workers if is_due(worker)]:
            self._end(worker)

    def _end(self, worker: Worker) -> None:
        worker.kill()
        self.workers.remove(worker)


def _pickled(task: Task | Isolated) -> bytes | None:
    """None if it is nested too deeply."""
    with contextlib.suppress(RecursionError):
        return pickle.dumps(task)
    with contextlib.suppress(RecursionError):
        # From Python 3.12 the C pickler has a fixed depth; only this one heeds the limit.
        stream = io.BytesIO()
        deeply(lambda: pickle._Pickler(stream).dump(task))
        return stream.getvalue()
    return None


@contextlib.contextmanager
def _starting() -> Iterator[None]:
    """Keeps a new process from seeing a Ctrl-C, from running the caller's script again, and from
    taking a file in the current folder for a part of the standard library."""
    with _one_start_at_a_time, contextlib.ExitStack() as undo:
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = ModuleType("__main__")
        if "PYTHONSAFEPATH" not in os.environ:
            undo.callback(os.environ.pop, "PYTHONSAFEPATH")
            os.environ["PYTHONSAFEPATH"] = "1"
        yield
