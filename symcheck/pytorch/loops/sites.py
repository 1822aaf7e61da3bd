"""The places that make a list to which a loop over a size then appends.

Such a list must be a `Growing` from the start, since any name may refer to it by then.
"""

from __future__ import annotations

from contextvars import ContextVar
from itertools import count
from typing import Any, NoReturn

from symcheck.tensor.symbolic.cases import unsupported


class Sites:
    def __init__(self) -> None:
        self.growing: set[str] = set()
        self.reset()

    def reset(self) -> None:
        """Before each run."""
        self.made: dict[int, tuple[list[Any], str]] = {}  # it holds the list, so the id stays its
        self.serials = count(1)  # of the loops
        self.is_stale = False

    def start_again(self) -> NoReturn:
        self.is_stale = True
        unsupported("this loop")

    def has_grown(self, items: list[Any]) -> NoReturn:
        _, site = self.made.get(id(items), (None, None))
        if site is None:
            unsupported("changing the length of a list that was made elsewhere")
        self.growing.add(site)
        self.start_again()


sites: ContextVar[Sites] = ContextVar("sites")
