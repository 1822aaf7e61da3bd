"""Short turns for the refuter in the midst of the prover's, which cannot stop and go on.

A theorem that is proved at once pays nothing for them. A false one is spared the rest of the
prover's time, which `softmax(x).max() >= 0.02` would use up, as it fails only from 51 entries.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from symcheck import clock
from symcheck.exact import Inputs
from symcheck.language.core import Claim
from symcheck.refute import DIG, GLANCE, Found, Search


class Turns(NamedTuple):
    first_round: int
    moments: tuple[float, ...]  # seconds into the prover's turn
    seconds: float  # for each


EARLY = Turns(GLANCE, moments=(0.05,), seconds=0.005)
LATE = Turns(DIG, moments=(0.8, 2.5), seconds=0.25)


class Doubt:
    """`also` is a further test that a counterexample must pass."""

    def __init__(self, claim: Claim, also: Callable[[Inputs], bool] | None, turns: Turns) -> None:
        self._claim, self._also, self._turns = claim, also, turns
        self._moments = [clock.now() + seconds for seconds in turns.moments]
        self.found: Found | None = None

    @cached_property
    def search(self) -> Search:
        return Search(self._claim, also=self._also, solves=False, first=self._turns.first_round)

    def is_false(self) -> bool:
        """For the prover to ask between its steps."""
        if self._moments and not self.found and (now := clock.now()) > self._moments[0]:
            del self._moments[0]
            pause = now + self._turns.seconds
            self.found = self.search.find(pause + self._turns.seconds / 2, pause=pause)
        return self.found is not None
