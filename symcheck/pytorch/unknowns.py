"""The inputs of a call that the claim does not pass: weights, state and draws.

Each is an unknown function of a position. So it has no shape of its own, which may differ from
case to case, and a weight of real width costs nothing until an entry is read."""

from __future__ import annotations

from typing import Literal, NamedTuple

Role = Literal[
    "state",  # a weight, a buffer or an attribute; a counterexample sets it
    "kept",  # too large to write out, or perhaps never changed; a counterexample leaves it as it is
    "built",  # a draw in the constructor
    "draw",  # a draw in the call, new each time
    "seeded",  # a draw after `manual_seed`; calls that have drawn alike so far share it
]
NEVER_DRAWN = 1 << 30  # as the number of a draw: an arbitrary value that no real run makes


class Unknown(NamedTuple):
    role: Role
    label: str  # the attribute's path, the draw's number, or a digest of the draws so far
    kind: str  # of an entry: "Real", "int", "Nat" or "bool"
    params: tuple[str, ...]  # the kinds of its arguments, which end in the position
    number: int = 0  # of a draw, among those of the constructor or of the call
    rank: int = 0
    is_variance: bool = False  # then the entry is the absolute value

    @property
    def name(self) -> str:
        """Of its parameter in a model. No spec can write it."""
        return f"{self.role} {self.label} {self.kind} {len(self.params)}"

    @property
    def is_drawn(self) -> bool:
        return self.role in ("built", "draw", "seeded")


def widest(*kinds: str) -> str:
    return max(kinds, key=("bool", "Nat", "int", "Real").index)
