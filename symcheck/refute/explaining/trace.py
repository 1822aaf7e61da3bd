"""Runs a claim once more, and notes the values that explain its failure."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from symcheck.exact import Compiler, Undefined, Value
from symcheck.exact.frames import Code, Frame, Slots
from symcheck.exact.large.blockwise import Blockwise
from symcheck.exact.large.spans import first_of
from symcheck.language import core

MAX_VALUES = 6


@dataclass
class Comparison:
    place: core.Place
    variables: dict[str, Value]  # the local ones that its text names
    sides: dict[str, tuple[core.Shown, Value]] = field(default_factory=dict)
    value: Value = None


@dataclass
class Calls:
    """What one call in the source gave, each time that it ran; and the calls inside the last."""

    result: core.Type | None = None
    values: list[Value] = field(default_factory=list)
    count: int = 0
    inner: dict[core.Place, Calls] = field(default_factory=dict)
    is_open: bool = False  # the run stopped inside it


class Trace(Compiler):
    """Good for one run."""

    def __init__(self) -> None:
        super().__init__()
        self.held: list[str] = []  # hypotheses
        self.comparisons: dict[core.Place, Comparison] = {}  # of the last step, as last evaluated
        self.calls = Calls()
        self.failed_code: core.Definition | None = None  # the traced function that had no value
        self._open: list[Comparison] = []
        self._inside = self.calls

    def test(self, step: core.Assert | core.Assume, slots: Slots) -> Code:
        condition = super().test(step, slots)

        def run(frame: Frame) -> Value:
            self.comparisons.clear()
            before = dict(self._inside.inner)
            value = condition(frame)
            if value:
                self._inside.inner = before
                self.held += [step.name] if isinstance(step, core.Assume) else []
            return value

        return run

    def on_shown(self, node: core.Shown, slots: Slots) -> Code:
        code = self.compile(node.value, slots)

        def side(frame: Frame) -> Value:
            value = code(frame)
            if self._open:
                self._open[-1].sides[node.role] = node, value
            return value

        words = set(re.findall(r"(?<![\w.])\w+", node.place.text))
        names = {name.partition("#")[0]: slot for name, slot in slots.of.items()}
        named = Slots({name: slot for name, slot in names.items() if name in words})

        def comparison(frame: Frame) -> Value:
            variables = {name: first_of(value) for name, value in named.values(frame).items()}
            noted = Comparison(node.place, variables)
            self._open.append(noted)
            try:
                noted.value = code(frame)
            finally:
                self._open.pop()
            if not self._open:
                self.comparisons[node.place] = noted
            return noted.value

        return comparison if node.role == "comparison" else side

    def on_call(self, node: core.Call, slots: Slots) -> Code:
        place = node.place
        if place is None:
            return self._on_traced_call(node, slots)
        arguments = self.several(node.args, slots)
        call = self.callee(node.definition)

        def run(frame: Frame) -> Value:
            values, outer = arguments(frame), self._inside
            noted = self._inside = outer.inner.setdefault(place, Calls(node.definition.result))
            noted.inner, noted.is_open = {}, True
            try:
                value = call(frame[0], values)
            finally:
                self._inside = outer
            noted.is_open = False
            noted.count += 1
            noted.values += [value] * (noted.count <= MAX_VALUES)
            return value

        return run

    def _on_traced_call(self, node: core.Call, slots: Slots) -> Code:
        arguments = self.several(node.args, slots)
        call = self.callee(node.definition)

        def run(frame: Frame) -> Value:
            values = arguments(frame)
            try:
                return call(frame[0], values)
            except Undefined:
                self.failed_code = node.definition
                raise

        return run


class BlockwiseTrace(Trace, Blockwise):
    notes_sides = True
