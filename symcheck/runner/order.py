"""Results arrive from workers in any order, and are announced in the order they were asked for."""

from __future__ import annotations

import time
from collections import deque

from symcheck.results import Result

from .common.run import Listener

PATIENCE = 1.0  # seconds for which a result waits for earlier ones


class InOrder:
    """A result that has been overtaken for being slow is announced when it comes."""

    def __init__(self, listener: Listener, total: int) -> None:
        self._listener = listener
        self._results: dict[int, Result] = {}
        self._cached: set[int] = set()
        self._arrivals: deque[tuple[float, int]] = deque()
        self._next = 0  # no result waits for one before this position
        listener.begin(total)

    @property
    def results(self) -> list[Result]:
        return [self._results[position] for position in sorted(self._results)]

    def add(self, position: int, result: Result, *, cached: bool = False) -> None:
        self._results[position] = result
        if cached:
            self._cached.add(position)
        if position < self._next:
            self._announce(position)
        else:
            self._arrivals.append((time.monotonic(), position))
            self._advance(self._next)

    def tick(self) -> None:
        overdue = time.monotonic() - PATIENCE
        while self._arrivals and self._arrivals[0][0] < overdue:
            self._advance(self._arrivals.popleft()[1])
        self._listener.tick()

    def _advance(self, least: int) -> None:
        """Goes on to position `least` whatever is missing, and then for as long as none is."""
        while self._next < least or self._next in self._results:
            if self._next in self._results:
                self._announce(self._next)
            self._next += 1

    def _announce(self, position: int) -> None:
        self._listener.result(self._results[position], cached=position in self._cached)
