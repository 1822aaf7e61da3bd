"""Stops a z3 query by processor time. z3's own `timeout` reads the wall clock, so under load it
would stop queries that otherwise succeed."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .. import clock

POLL_SECONDS = 0.02


class _Watchdog:
    """One thread, which lives only while queries keep coming."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._query: tuple[float, Callable[[], None]] | None = None
        self._is_wanted = False

    @contextmanager
    def limit(self, seconds: float, interrupt: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._query, self._is_wanted = (clock.now() + seconds, interrupt), True
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._watch, daemon=True)
                self._thread.start()
        try:
            yield
        finally:
            with self._lock:
                self._query = None

    def _watch(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                if not self._is_wanted:
                    self._thread = None
                    return
                self._is_wanted = self._query is not None
                if self._query and clock.now() > self._query[0]:
                    self._query[1]()


limit = _Watchdog().limit
