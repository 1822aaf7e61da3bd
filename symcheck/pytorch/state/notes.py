"""What one run of a call, or all its runs, have shown of the instance's state."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..unknowns import widest
from .coverage import Coverage, Findings
from .others import Others
from .paths import Path


@dataclass
class StateNotes:
    is_stateful: bool = False  # whether a class of the user's has a method that changes anything
    is_cut_short: bool = False  # whether some case was not run to its end
    changed: list[tuple[Path, str]] = field(default_factory=list)  # and was no unknown of that kind
    remembered: str = ""  # an attribute that changes and may be read, but that no unknown can be
    remembered_as: str = ""  # what it has beyond its values, if that is why
    handed: set[Path] = field(default_factory=set)  # tensors that the call puts in others' reach
    assumed: dict[str, str] = field(default_factory=dict)  # what a proof takes each attribute to be
    set_by_call: list[str] = field(default_factory=list)  # those of them that the call may set
    others: list[Others] = field(default_factory=list)  # one for each way that it is built
    coverage: Coverage = field(default_factory=Coverage)

    def add(self, more: StateNotes) -> None:
        self.is_stateful |= more.is_stateful
        self.is_cut_short |= more.is_cut_short
        self.changed += more.changed
        if not self.remembered:
            self.remembered, self.remembered_as = more.remembered, more.remembered_as
        self.handed |= more.handed
        self.assumed |= more.assumed
        self.set_by_call += more.set_by_call
        self.coverage.add(more.coverage)
        known = [each.holdings.keys() for each in self.others]
        self.others += [each for each in more.others if each.holdings.keys() not in known]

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
