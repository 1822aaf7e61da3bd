"""The one definition of a smaller input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symcheck.exact import Abstract, Inputs, Symbolic, Table, Tensor, Value
from symcheck.language.core import Claim
from symcheck.refute.inputs.large import is_large


class SizeKey(NamedTuple):
    zeros: int  # a size of 0 teaches little, so it counts as larger than any other
    total: int
    each: tuple[int, ...]


class Key(NamedTuple):
    """Inputs compare by these, in turn."""

    sizes: SizeKey
    length: int  # list items, table rows and further blocks of large tensors, in all
    irrationals: int
    weight: int  # of all the numbers
    weights: tuple[int, ...]  # of each number, so that simple ones come first

    @property
    def form(self) -> tuple[SizeKey, int]:
        return self.sizes, self.length


def size_key(sizes: Sequence[int]) -> SizeKey:
    return SizeKey(list(sizes).count(0), sum(sizes), tuple(sizes))


def weight(scalar: Value) -> int:
    """Orders the numbers 0, 1, -1, 2, -2, 1/2, 3, ..."""
    if isinstance(scalar, Abstract):
        return 2 * scalar.index
    if isinstance(scalar, Symbolic):
        parts = () if scalar.kind == "root" else scalar.args
        return 8 + sum(map(weight, parts))
    fraction = 4 * scalar.denominator - 4 if scalar.denominator > 1 else 0
    return int(2 * abs(scalar.numerator) + fraction + (scalar < 0))


def key(claim: Claim, inputs: Inputs) -> Key:
    scalars: list[Value] = []

    def length(value: Value) -> int:
        if isinstance(value, Tensor):
            scalars.extend(cells := value.cells)
            return len(cells) - 1 if is_large(value) else 0
        elif isinstance(value, list | tuple):
            return sum(map(length, value)) + len(value) * isinstance(value, list)
        elif isinstance(value, Table):
            return length((value.default, *value.arguments)) + length(value.results)
        else:
            scalars.append(value)
        return 0

    total = sum(length(inputs[name]) for name in claim.variables[len(claim.sizes) :])
    weights = tuple(map(weight, scalars))
    irrationals = sum(isinstance(scalar, Symbolic) for scalar in scalars)
    sizes = size_key([inputs[name] for name in claim.sizes])
    return Key(sizes, total, irrationals, sum(weights), weights)
