"""Runs candidates. Whatever found an input, only `Judge.confirm` makes it a counterexample."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from symcheck import clock
from symcheck.exact import Inputs, Outcome, Program, Stop, Tally, Value, evaluate
from symcheck.exact.domains import Empty, belongs
from symcheck.exact.quantifiers import Settle
from symcheck.exact.values import parts
from symcheck.language import walk
from symcheck.language.core import Claim, FloatType, TupleType
from symcheck.refute.inputs.draw import Growing
from symcheck.refute.inputs.edits import held, rewrite
from symcheck.refute.inputs.survey import Survey

MAX_STEPS = 2_000_000
RUN_COST = 20  # of making and starting a candidate, in steps
REJECTION_COST = 1000


class OutOfTime(Exception):
    pass


class Found(NamedTuple):
    inputs: Inputs
    outcome: Outcome


class Trial(NamedTuple):
    outcome: Outcome
    met: int  # how many hypotheses held
    found: Found | None


def presume_none(*question: object) -> list[Value]:
    """Takes it that no witness exists beyond the easy guesses, which only steers a search."""
    return []


@dataclass(eq=False)
class Judge:
    claim: Claim
    settle: Settle
    also: Callable[[Inputs], bool] | None = None  # a further test that a counterexample must pass
    deadline: float = math.inf

    def __post_init__(self) -> None:
        self.program = Program(self.claim)
        self.survey = Survey(self.claim)
        self.names = self.claim.variables[len(self.claim.sizes) :]
        self.work = 0  # a clock that is the same in every run
        self.tried = 0
        self.judged = 0  # of those tried: the others were out of exact reach
        self.example: Inputs | None = None  # the first input on which the claim held
        self.largest = dict.fromkeys(self.claim.sizes, 0)
        self.doubt = ""  # why some input could not be judged
        self.rejected = 0  # failures that did not pass `also`
        self.undecided = 0  # runs
        kinds = (kind for param in self.claim.params for kind in walk.nodes(param))
        self._has_floats = any(isinstance(kind, FloatType) for kind in kinds)
        self._visited: set[tuple[int, ...]] = set()

    def is_new(self, sizes: Inputs) -> bool:
        """Whether this is the first time that these sizes are asked about."""
        before = len(self._visited)
        self._visited.add(tuple(sizes.values()))
        return len(self._visited) > before

    def kind(self, sizes: Inputs) -> TupleType:
        """The type of `values`."""
        types = self.program.types(sizes)
        return TupleType(tuple(types[name] for name in self.names))

    def values(self, inputs: Inputs) -> tuple[Value, ...]:
        return tuple(inputs[name] for name in self.names)

    def inputs(self, sizes: Inputs, values: tuple[Value, ...]) -> Inputs:
        known = {name: sizes[name] for name in self.claim.sizes}
        return known | dict(zip(self.names, values, strict=True))

    def completed(self, inputs: Inputs) -> Inputs:
        """With each parameter that a hypothesis defines set to its value, if that has one."""
        for name, value in self.survey.definitions.items():
            with suppress(Stop, KeyError):  # the latter if it names a local variable
                inputs = {**inputs, name: evaluate(value, inputs, Tally(MAX_STEPS, self.deadline))}
        return inputs

    def has_inputs(self, sizes: Inputs) -> bool:
        """False if these sizes make a type undefined, or are outside their own types."""
        try:
            types = self.program.types(sizes)
        except Empty:
            return False
        return all(belongs(sizes[name], types[name]) for name in self.claim.sizes if name in types)

    def spend(self, work: int) -> None:
        self.work += work
        if clock.now() > self.deadline:
            raise OutOfTime

    def attempt(self, inputs: Inputs, limit: int = MAX_STEPS) -> Trial:
        presumed = False
        if self._has_floats:
            inputs = self.inputs(inputs, rewrite(self.values(inputs), self.kind(inputs), held))

        def presume(*question: object) -> list[Value]:
            nonlocal presumed
            presumed = True
            return []

        tally = Tally(limit, self.deadline, presume)
        outcome = self.program.run(inputs, tally)
        self.spend(RUN_COST + min(tally.steps, limit))
        self.tried += 1
        if outcome.status == "undecided":
            self.undecided += tally.steps <= limit
            if tally.steps <= limit and 10 * self.undecided > self.tried:
                self.doubt = outcome.message
            return Trial(outcome, -1, None)
        self.judged += 1
        for name in self.claim.sizes:
            self.largest[name] = max(self.largest[name], inputs[name])
        for name in self.names:
            if isinstance(inputs[name], list):
                label = f"len({name})"
                self.largest[label] = max(self.largest.get(label, 0), len(inputs[name]))
        if self.example is None and outcome.status == "holds" and not presumed:
            fixed = self._fixed(inputs)
            if fixed is inputs or self.program.run(fixed, Tally(limit)).status == "holds":
                self.example = fixed
        found = self.confirm(inputs, None if presumed else outcome) if outcome.fails else None
        return Trial(outcome, tally.met, found)

    def _fixed(self, inputs: Inputs) -> Inputs:
        """The input with functions that have stopped choosing their results."""
        values = self.values(inputs)
        if not any(isinstance(part, Growing) for part in parts(values)):
            return inputs
        return self.inputs(inputs, rewrite(values, self.kind(inputs), lambda leaf, kind: leaf))

    def confirm(self, inputs: Inputs, seen: Outcome | None = None) -> Found | None:
        """Replays the input as it will be reported, unless the run just `seen` was that replay."""
        if (fixed := self._fixed(inputs)) is not inputs:
            inputs, seen = fixed, None
        if not self.program.accepts(inputs):
            return None
        if seen is None:
            tally = Tally(MAX_STEPS, self.deadline, self.settle)
            seen = self.program.run(inputs, tally)
            self.spend(tally.steps)
        if seen.status == "undecided":
            self.doubt = seen.message
        if not seen.fails:
            return None
        if self.also and not self.also(inputs):
            self.rejected += 1
            self.spend(REJECTION_COST)
            return None
        return Found(inputs, seen)
