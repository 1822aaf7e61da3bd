"""What one run knows of the inputs that the claim does not pass."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from symcheck.tensor.symbolic.terms import ZERO, Sort, Term, node

from ..state.aliases import Path
from ..state.coverage import Coverage, Findings
from ..state.others import Others
from ..unknowns import Unknown, widest

SORTS: dict[str, Sort] = {"Real": "real", "bool": "bool", "int": "int", "Nat": "int", "Fin": "int"}


@dataclass
class Hidden:
    is_stateful: bool = False  # whether a class of the user's has a method that changes anything
    changed: dict[Path, str] = field(default_factory=dict)  # that should have been unknown, as what
    remembered: str = ""  # an attribute that the call changes and may read, but is no unknown
    handed: set[Path] = field(default_factory=set)  # tensors that it has put in others' reach
    assumed: dict[str, str] = field(default_factory=dict)  # what a proof takes each attribute to be
    set_by_call: list[str] = field(default_factory=list)  # those of them that the call may set
    others: Others | None = None
    coverage: Coverage = field(default_factory=Coverage)
    path_of: Callable[[object], Path | None] | None = None  # while an instance's lines are noted
    has_ended: bool = False  # whether all that the call changed has been seen
    is_trained: bool = False  # whether every parameter may have any value
    is_building: bool = False  # whether the constructor is running
    draws: int = 0  # so far, in the constructor or in the call
    history: str | None = None  # of a seeded call: the kinds of its draws so far, if all are known
    history_terms: tuple[Term, ...] = ()  # their shapes, strides and parameters
    steps: tuple[Term, ...] = ()  # the indices of the loops around the running code, and its rank
    generator: bytes = b""  # the state that the real generator must be in

    def entry(self, unknown: Unknown, *args: Term) -> Term:
        return node(
            "input", SORTS[unknown.kind], (ZERO, *args), (unknown.name, unknown.kind, unknown)
        )


@dataclass
class StateNotes:
    """The same for all the runs of a call."""

    is_stateful: bool = False
    changed: list[tuple[Path, str]] = field(default_factory=list)
    remembered: str = ""
    handed: set[Path] = field(default_factory=set)
    assumed: dict[str, str] = field(default_factory=dict)
    set_by_call: list[str] = field(default_factory=list)
    is_cut_short: bool = False  # whether some case was not run to its end
    others: list[Others] = field(default_factory=list)  # one for each way that it is built
    coverage: Coverage = field(default_factory=Coverage)

    def add(self, run: Hidden) -> None:
        self.is_stateful |= run.is_stateful
        self.changed += run.changed.items()
        self.remembered = self.remembered or run.remembered
        self.handed |= run.handed
        self.assumed |= run.assumed
        self.set_by_call += run.set_by_call
        self.coverage.add(run.coverage, run.has_ended)
        if run.others and all(o.holdings.keys() != run.others.holdings.keys() for o in self.others):
            self.others.append(run.others)

    def findings(self, old: Findings) -> Findings:
        """Equal to `old` if the runs have allowed for all that they have shown."""
        kinds = dict(old.kinds)
        for path, kind in self.changed:
            kinds[path] = widest(kind, kinds.get(path, kind))
        handed = old.handed.union(self.handed, self.coverage.handed())
        lines = frozenset(self.coverage.lines) if old.lines is None else old.lines
        new = Findings(kinds, handed, lines)
        if kinds == old.kinds and not any(each.differs_with(new) for each in self.others):
            return old
        is_first = old.lines is None and kinds != old.kinds  # more unknowns open more branches
        return Findings(kinds) if is_first else new
