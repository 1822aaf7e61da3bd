"""Values that a kernel gives, and of which a proof knows little more than what they depend on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from . import scalars
from .arrays import Array, Shape, build, replaced
from .cases import unsupported
from .scalars import ite
from .terms import FALSE, ONE, ZERO, Sort, SymTerm, const, extent_of, free_in, node


class Kernel(NamedTuple):
    """An entry of `exact.kernels.KERNELS`, with its options."""

    name: str
    options: tuple[object, ...] = ()

    @property
    def label(self) -> str:
        """The options of one of ATen's operations begin with its name."""
        return str(self.options[0])


class Order(NamedTuple):
    """A permutation along one axis that puts entries in rising order.

    Its first `count` places, which the ordering holds, have the least entries."""

    kernel: Kernel
    axis: int
    is_sorted: bool = True  # otherwise those places are in any order, as are the others


STABLE = Kernel("stable order")


def _closed(op: str, parts: Sequence[SymTerm], x: Array, data: object = None) -> SymTerm:
    if not set(free_in(parts)) <= set(x.indices):
        unsupported("this operation inside a loop over a size")
    return node(op, parts[0].sort, (*parts, *x.indices), data)


def grid(x: Array) -> SymTerm:
    """All the finite entries, as one operand."""
    return _closed("grid", [x.entry.term], x)


def opaque(kernel: Kernel, sort: Sort, *operands: SymTerm) -> SymTerm:
    """An unknown function of numbers and grids."""
    return node("opaque", sort, operands, kernel)


def ordering(order: Order, keys: Array, descending: bool, count: SymTerm = ZERO) -> SymTerm:
    """Keys are compared by their level first: minus infinity, numbers, infinity, NaN."""
    x = keys.entry
    level = ite(x.nan, const(2), ite(x.infinite, ite(x.minus, -ONE, ONE), ZERO))
    value = ite(x.bad, ZERO, x.term)
    side = -1 if descending else 1
    return _closed("ordering", [value * side, level * side, count], keys, order)


def shape_of(ordering: SymTerm) -> Shape:
    return tuple(map(extent_of, ordering.args[3:]))


def places(ordering: SymTerm, is_rank: bool = False) -> Array:
    return build(shape_of(ordering), lambda i: scalars.place(ordering, i, is_rank))


def inverse_order(x: Array, axis: int, shape: Shape) -> Array | None:
    """The inverse, if x holds the first places on this axis of an order that has this shape."""
    term = x.entry.term
    if term.op != "place" or x.entry.bad is not FALSE or term.args[1:] != x.indices:
        return None
    whole = term.args[0]
    fits = shape_of(whole) == shape and replaced(x.shape, axis) == replaced(shape, axis)
    return places(whole, not term.data) if fits and whole.data.axis == axis else None
