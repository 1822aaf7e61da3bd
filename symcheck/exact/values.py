"""The values that a claim runs on. Python's `==` on them is the language's `eq`.

Numbers are `int`, `Fraction` or `Symbolic`; conditions are `bool`; lists are `list`; tuples and
records are `tuple`. No value is changed once it is made.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from symcheck.exact.reals.symbolic import Symbolic
from symcheck.language.core import Lambda

Value = Any
Inputs = Mapping[str, Value]  # a value for each of a claim's `variables`
NUMBERS = (int, Fraction, Symbolic)


@dataclass(slots=True)
class Tensor:
    shape: tuple[int, ...]
    entries: list[Value]  # the last axis runs fastest

    @property
    def cells(self) -> list[Value]:
        """The values that it stores, among which is every entry."""
        return self.entries

    def at(self, position: Sequence[int]) -> Value:
        offset = 0
        for size, index in zip(self.shape, position, strict=True):
            offset = offset * size + index
        return self.entries[offset]

    def map(self, change: Callable[[Value], Value]) -> Tensor:
        return Tensor(self.shape, list(map(change, self.entries)))

    def rows(self) -> list[Value]:
        """The items along the first axis."""
        if len(self.shape) == 1:
            return self.entries
        inner = self.shape[1:]
        step = math.prod(inner)
        starts = (row * step for row in range(self.shape[0]))
        return [Tensor(inner, self.entries[start : start + step]) for start in starts]


@dataclass(frozen=True, slots=True)
class Abstract:
    """One of the endlessly many values that a counterexample gives to an abstract type."""

    name: str
    key: str
    index: int


@dataclass(eq=False, slots=True)
class Table:
    """A total function: `results` at `arguments`, and `default` elsewhere."""

    arity: int
    default: Value
    arguments: list[tuple[Value, ...]] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)

    def __call__(self, *args: Value) -> Value:
        try:
            return self.results[self.arguments.index(args)]
        except ValueError:
            return self.missing(args)

    def missing(self, args: tuple[Value, ...]) -> Value:
        return self.default


@dataclass(eq=False, slots=True)
class Closure:
    """A `lambda`, with the values of the variables that were in scope."""

    node: Lambda
    body: Callable[[list[Value]], Value]
    slots: Mapping[str, int]
    first: int  # the slot of its first parameter
    frame: list[Value]

    def __call__(self, *args: Value) -> Value:
        frame = self.frame.copy()
        frame[self.first : self.first + len(args)] = args
        return self.body(frame)

    @property
    def captured(self) -> dict[str, Value]:
        return {name: self.frame[slot] for name, slot in self.slots.items()}


def parts(value: Value) -> Iterator[Value]:
    """The value, and all the values inside it."""
    yield value
    if isinstance(value, Tensor):
        inside = value.rows()
        if type(value) is not Tensor:  # a run of rows is one object
            inside = list({id(row): row for row in inside}.values())
    elif isinstance(value, list | tuple):
        inside = list(value)
    elif isinstance(value, Table):
        inside = [value.default, *value.arguments, *value.results]
    elif isinstance(value, Closure):
        inside = list(value.captured.values())
    else:
        return
    for item in inside:
        yield from parts(item)


def distinct(items: list[Value]) -> bool:
    try:
        return len(set(items)) == len(items)
    except TypeError:
        return all(item not in items[:position] for position, item in enumerate(items))
