"""When a worker has had its share of time or memory.

The limit counts processor time, so that a loaded machine gives the same verdicts as an idle one.
Code that waits uses none, and is stopped by the wall clock.
"""

from __future__ import annotations

import contextlib
import time

TICK = 0.05  # seconds between looks at a worker
GRACE = 0.5  # seconds past the limit in which a task may still answer by itself
FIRST_LOOK = 0.25  # seconds; most tasks have ended by then
LEAST_SLEEP = 10.0  # seconds without any work, before a task counts as asleep
SLOWEST = 30  # times the limit: what the wall clock allows a task that does some work


def wall_seconds(limit: float) -> float:
    return SLOWEST * (limit + GRACE) + LEAST_SLEEP


class Meter:
    """Watches one process from the moment at which it had used `used` seconds of processor time."""

    def __init__(self, pid: int, limit: float, used: float | None = None) -> None:
        self._pid = pid
        self._limit = limit
        self._used_before = used  # None: as much as at the first look
        self._began = self._looked = time.monotonic()
        self._used = self._used_by_children = self._idle = 0.0

    def excess(self, megabytes: float) -> str | None:
        """Why the process has to stop now, if it has."""
        now = time.monotonic()
        if now < self._began + FIRST_LOOK:
            return None
        import psutil

        try:
            process = psutil.Process(self._pid)
            used, held = sum(process.cpu_times()[:2]), process.memory_info().rss / 2**20
        except psutil.Error:  # it has died, which its connection will show
            return None
        if self._used_before is None:
            self._used_before = used
        if used - self._used_before > 1.05 * self._limit + GRACE:
            return f"stopped at the time limit of {self._limit:g} s"
        if held > megabytes:
            return f"stopped at the memory limit of {megabytes} MB"
        if self._is_asleep(used, now) or now > self._began + wall_seconds(self._limit):
            return f"stopped after waiting past the time limit of {self._limit:g} s"
        return None

    def _is_asleep(self, used: float, now: float) -> bool:
        # A longer gap between looks means that this process was held up as well, as by Ctrl-Z.
        waited = min(now - self._looked, 4 * TICK)
        self._idle = self._idle + waited if used == self._used else 0.0
        self._used, self._looked = used, now
        if self._idle < max(self._limit, LEAST_SLEEP):
            return False
        before, self._used_by_children = self._used_by_children, self._children_seconds()
        self._idle = 0.0
        return before == self._used_by_children

    def _children_seconds(self) -> float:
        import psutil

        seconds = 0.0
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._pid).children(recursive=True):
                seconds += sum(child.cpu_times()[:2])
        return seconds
