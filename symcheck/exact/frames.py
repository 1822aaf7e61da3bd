"""What compiled code runs on: a frame is a list of the `Tally`, then a slot for each variable."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from symcheck import clock
from symcheck.exact.errors import Undecided
from symcheck.exact.quantifiers import Settle, give_up
from symcheck.exact.values import Value

Frame = list[Any]
Code = Callable[[Frame], Value]
Callee = Callable[["Tally", list[Value]], Value]

MAX_STEPS = 20_000_000
STEPS_A_LOOK = 64  # at the clock, which costs as much as several steps


class Tally:
    """What one run has used and met so far."""

    __slots__ = ("_next_look", "calls", "deadline", "limit", "met", "settle", "steps")

    def __init__(
        self, limit: int = MAX_STEPS, deadline: float = math.inf, settle: Settle = give_up
    ) -> None:
        self.limit = limit
        self.deadline = deadline  # on `clock.now`
        self.settle = settle
        self.steps = self._next_look = 0
        self.met = 0  # hypotheses
        self.calls: dict[Code, tuple[list[Value], Value]] = {}  # each definition's last call

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limit:
            raise Undecided(f"the run takes more than {self.limit:,} steps")
        if self.steps >= self._next_look:
            if clock.now() > self.deadline:
                raise Undecided("the run took too long")
            self._next_look = self.steps + STEPS_A_LOOK


class Slots:
    """The slot of each visible variable. Those of one frame share its `width`."""

    def __init__(self, of: dict[str, int] | None = None, width: list[int] | None = None):
        self.of = of or {}
        self.width = width or [1]

    def bind(self, *names: str) -> tuple[Slots, int]:
        """With these names in new slots, one after another; and the first of those."""
        first = self.width[0]
        self.width[0] += len(names)
        added = {name: first + offset for offset, name in enumerate(names)}
        return Slots(self.of | added, self.width), first

    def values(self, frame: Frame) -> dict[str, Value]:
        return {name: frame[slot] for name, slot in self.of.items()}
