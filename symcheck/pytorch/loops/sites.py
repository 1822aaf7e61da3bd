"""What runs have learnt about places in the code, which the next run must know from its start."""

from __future__ import annotations

from contextvars import ContextVar
from itertools import count
from typing import Any, NoReturn

from symcheck.language.core import Place
from symcheck.tensor.symbolic.cases import Origin, Unsupported, unsupported


class Sites:
    def __init__(self) -> None:
        self.growing: set[str] = set()  # they make a list to which a loop over a size appends
        self.unrolled: dict[Place, Origin] = {}  # loops that have no general step, and why
        self.last_apart: set[Place] = set()  # loops whose last step runs by itself
        self.reset()

    def reset(self) -> None:
        """Before each run."""
        self.made: dict[int, tuple[list[Any], str]] = {}  # it holds the list, so the id stays its
        self.serials = count(1)  # of the loops
        self.lossy: set[Place] = set()  # loops that have left a variable unbound
        self.is_stale = False

    def start_again(self) -> NoReturn:
        self.is_stale = True
        unsupported("this loop")

    def unroll(self, loop: Place, reason: Unsupported) -> NoReturn:
        if not self.is_stale:
            self.unrolled[loop], self.is_stale = Origin(str(reason), reason.place), True
        raise reason

    def missed_variable(self) -> None:
        """The code has raised `NameError`, perhaps for a variable that only a real step sets."""
        self.is_stale |= not self.last_apart >= self.lossy
        self.last_apart |= self.lossy

    def has_grown(self, items: list[Any]) -> NoReturn:
        """It must be a `Growing` from the start, since any name may refer to it by now."""
        _, site = self.made.get(id(items), (None, None))
        if site is None:
            unsupported("changing the length of a list that was made elsewhere")
        self.growing.add(site)
        self.start_again()


sites: ContextVar[Sites] = ContextVar("sites")
