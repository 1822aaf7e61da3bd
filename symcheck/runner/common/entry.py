"""A claim as the runner lists it, and one question about it. Both are plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from symcheck.results import Result, Sought, Verdict


@dataclass
class Entry:
    """A claim, or with `error` a claim or file that cannot be read."""

    name: str
    file: str  # absolute
    line: int
    column: int
    declared: Literal["theorem", "refuted"] = "theorem"
    doc: str = ""
    source: str = ""
    hypotheses: dict[str, str] = field(default_factory=dict)
    needs: list[str] = field(default_factory=list)
    fingerprint: str = ""  # of its meaning, through every definition under it
    is_traced: bool = False
    error: str = ""

    def result(self, verdict: Verdict, **details: Any) -> Result:
        heading = (self.name, self.file, verdict, self.line, self.column, self.declared)
        return Result(*heading, self.doc, self.source, self.hypotheses, **details)


@dataclass
class Question:
    """Does `entry` hold without `dropped`, on the inputs that meet `where`?"""

    entry: Entry
    dropped: tuple[str, ...] = ()
    where: str | None = None
    needs: bool = False  # also drop each hypothesis that `needs` names
    explain: bool = False  # give the proof's steps and its certificate, or try harder to mend
    seeks: Sought = "verdict"
    suggests: bool = True  # look for a hypothesis that mends a false claim
    timeout: float | None = None  # in place of the default, where the user has set none
    tracing: float | None = None  # likewise, for tracing alone
    # In place of `Subject.modules`, so that claims about one package share its import.
    modules: tuple[tuple[str, str], ...] = ()
