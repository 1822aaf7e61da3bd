"""What one run knows of the inputs that the claim does not pass."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.terms import ZERO, Sort, SymTerm, node

from ..state.notes import StateNotes
from ..state.paths import Path
from ..unknowns import Unknown

SORTS: dict[str, Sort] = {"Real": "real", "bool": "bool", "int": "int", "Nat": "int", "Fin": "int"}


@dataclass
class Hidden:
    state: StateNotes = field(default_factory=StateNotes)
    path_of: Callable[[object], Path | None] | None = None  # while an instance's lines are noted
    is_trained: bool = False  # whether every parameter may have any value
    is_building: bool = False  # whether the constructor is running
    draws: int = 0  # so far, in the constructor or in the call
    history: str | None = None  # of a seeded call: the kinds of its draws so far, if all are known
    history_terms: tuple[SymTerm, ...] = ()  # their shapes, strides and parameters
    steps: tuple[SymTerm, ...] = ()  # the indices of the loops around the running code
    rank: tuple[SymTerm, ...] = ()  # that is running, if there are ranks
    is_shared: bool = False  # whether all ranks have made the same draws so far
    drawn: dict[object, Array] = field(default_factory=dict)  # by generator state and draw
    generator: bytes = b""  # the state that the real generator must be in

    def entry(self, unknown: Unknown, *args: SymTerm) -> SymTerm:
        return node(
            "input", SORTS[unknown.kind], (ZERO, *args), (unknown.name, unknown.kind, unknown)
        )
