"""What a command gives: its results, and whether they are what was asked for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from symcheck.results import Result

Command = Literal["prove", "counterexample", "audit", "verify", "scan", "diff"]


def passes(result: Result, command: Command) -> bool:
    if command == "scan":
        return result.verdict != "refuted"
    if command in ("counterexample", "audit") or result.declared == "refuted":
        return result.verdict == "refuted"
    return result.verdict == "proved" and all(need.verdict == "refuted" for need in result.needs)


@dataclass
class Outline:
    """What a reader of a claim wants beside its source.

    Inputs are named by their paths, as in `graph.positiveEdges`."""

    sizes: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)  # their sources, the nearest first
    code: dict[str, str] = field(default_factory=dict)  # the target of each traced function
    ranks: int = 0  # the most that a call runs on
    ranked: list[str] = field(default_factory=list)  # the inputs whose first axis is the ranks
    tensors: dict[str, int] = field(default_factory=dict)  # the number of axes of each
    edge_lists: dict[str, str] = field(default_factory=dict)  # the size that counts its nodes


@dataclass
class Run:
    command: Command
    results: list[Result]
    remarks: list[Result] = field(default_factory=list)  # audit: further checks that went badly
    cached: int = 0  # how many of the results came from the cache
    seconds: float = 0.0
    # Of `scan` and `diff`, whose claims are in no file of the user's.
    outlines: list[Outline] | None = None  # one for each result
    notes: list[str] = field(default_factory=list)
    is_checked: bool = True  # false if nothing could be

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not passes(result, self.command)]

    @property
    def status(self) -> int:
        """The exit status: 0 as asked for, 1 not, 2 something could not be read."""
        if not self.is_checked or any(result.verdict == "error" for result in self.results):
            return 2
        return 1 if self.failures or self.remarks else 0

    @property
    def ok(self) -> bool:
        return self.status == 0


class Listener:
    """Hears of a run as it goes. This one ignores it."""

    def begin(self, total: int) -> None:
        """`total` results will follow."""

    def result(self, result: Result, cached: bool) -> None:
        """A result is in."""

    def advance(self) -> None:
        """A step is done that has no result to show. `total` counts such steps, and may grow."""

    def tick(self) -> None:
        """Called many times a second while workers are busy. May raise to abandon the run."""
