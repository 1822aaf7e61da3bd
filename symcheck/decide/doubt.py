"""Turns for the refuter in the midst of the prover's, which cannot stop and go on.

A theorem that is proved at once pays nothing for them. A false one is spared the rest of the
prover's time, which `softmax(x).max() >= 0.02` would use up, as it fails only from 51 entries.
"""

from __future__ import annotations

import math
from itertools import pairwise

from symcheck import clock
from symcheck.refute import Found, Search

# After so many seconds of the prover's, the refuter is due so many; in between, in proportion.
# Most false claims fail in its first 20 ms, and most true ones are proved within half a second.
SCHEDULE = ((0.008, 0.0), (0.024, 0.005), (0.1, 0.02), (0.5, 0.07), (2.0, 0.9))
SLOW_PACE = 2
LEAST_TURN = 0.002
OVERRUN = 0.4  # the share of the time left, after which the refuter drops the rest of a round


def due(seconds: float) -> float:
    for (start, low), (end, high) in pairwise(SCHEDULE):
        if seconds < end:
            return low + (high - low) * max(seconds - start, 0) / (end - start)
    return SCHEDULE[-1][1]


class Doubt:
    """Lets `search` go on in its usual order, so that no timing changes what it finds."""

    def __init__(self, search: Search, deadline: float, is_slow: bool = False) -> None:
        """A search `is_slow` on traced code or large tensors, and then gets its time sooner."""
        self._search, self._deadline, self._pace = search, deadline, SLOW_PACE if is_slow else 1
        self._began = clock.now() - search.seconds
        # When to look at the schedule again. A quantifier may take a proof of its own.
        self._next = math.inf if search.judge.survey.has_quantifier else 0.0
        self._found: Found | None = None
        self._accident: Exception | None = None

    def is_false(self) -> bool:
        """For the prover to ask between its steps."""
        search = self._search
        if self._found or self._accident or search.judge.rejected:
            return True
        if (now := clock.now()) > self._next:
            turn = due(self._pace * (now - self._began - search.seconds)) - search.seconds
            if turn >= LEAST_TURN:
                end = now + OVERRUN * (self._deadline - now)
                try:
                    with search.amid_a_proof():
                        self._found = search.find(end, pause=min(now + turn, (now + end) / 2))
                except Exception as error:  # the prover would take it for its own
                    self._accident = error
            self._next = clock.now() + LEAST_TURN
        return self._found is not None

    def found(self) -> Found | None:
        if self._accident:
            raise self._accident
        return self._found
