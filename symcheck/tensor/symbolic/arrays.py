"""A tensor's value: a symbolic shape, and its entry at the indices of its axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import add, mul, sub, truediv

from symcheck.language import composites

from . import numbers, terms
from .cases import Refused, same
from .folds import fold, substitute
from .numbers import Number, number
from .scalars import floordiv, mod, not_
from .terms import ONE, ZERO, SymTerm, index

Shape = tuple[SymTerm, ...]
Position = Sequence[SymTerm]
Dims = int | Sequence[int] | None


def indices_of(shape: Shape) -> tuple[SymTerm, ...]:
    return tuple(index(axis, extent) for axis, extent in enumerate(shape))


def axis_of(dim: int, rank: int) -> int:
    if not -max(rank, 1) <= dim < max(rank, 1):
        raise Refused(f"dimension {dim} is out of range")
    return dim % max(rank, 1)


def replaced(items: Sequence[SymTerm], axis: int, *new: SymTerm) -> tuple[SymTerm, ...]:
    return (*items[:axis], *new, *items[axis + 1 :])


def inserted(items: Sequence[SymTerm], axis: int, *new: SymTerm) -> tuple[SymTerm, ...]:
    return (*items[:axis], *new, *items[axis:])


@dataclass(frozen=True)
class Fibre:
    """The values of `entry` as `indices` run, for `composites`."""

    indices: tuple[SymTerm, ...]
    entry: Number

    def size(self) -> Number:
        return Number(terms.mul(*map(terms.extent_of, self.indices)))

    def sum(self, term: Callable[[Number], Number]) -> Number:
        return numbers.total(self.indices, term(self.entry))


@dataclass(frozen=True)
class Array:
    shape: Shape
    entry: Number

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def indices(self) -> tuple[SymTerm, ...]:
        return indices_of(self.shape)

    def at(self, position: Position) -> Number:
        values = dict(zip(self.indices, position, strict=True))
        return self.entry.map(lambda term: substitute(term, values))

    def map(self, function: Callable[[Number], numbers.Operand]) -> Array:
        return Array(self.shape, number(function(self.entry)))

    def axes(self, dims: Dims) -> list[int]:
        """The axes that `dims` names. Naming none means all."""
        named = [dims] if isinstance(dims, int) else dims or range(self.rank)
        return sorted({axis_of(dim, self.rank) for dim in named} & set(range(self.rank)))

    def count(self, dims: Dims = None) -> SymTerm:
        return terms.mul(*(self.shape[axis] for axis in self.axes(dims)))

    def reduce(
        self, reduction: Callable[[Shape, Number], numbers.Operand], dims: Dims, keepdim: bool
    ) -> Array:
        axes = self.axes(dims)
        entry = number(reduction(tuple(self.indices[axis] for axis in axes), self.entry))
        kept = Array(tuple(ONE if k in axes else n for k, n in enumerate(self.shape)), entry)
        if keepdim:
            return kept
        return kept.reshape(tuple(n for k, n in enumerate(self.shape) if k not in axes))

    def over(self, formula: Callable[[Fibre], Number], dims: Dims, keepdim: bool) -> Array:
        return self.reduce(lambda indices, entry: formula(Fibre(indices, entry)), dims, keepdim)

    def sum(self, dims: Dims = None, keepdim: bool = False) -> Array:
        return self.reduce(numbers.total, dims, keepdim)

    def mean(self, dims: Dims = None, keepdim: bool = False) -> Array:
        return self.over(composites.mean, dims, keepdim)

    def any(self, dims: Dims = None, keepdim: bool = False) -> Array:
        return self.reduce(lambda over, x: fold("any", over, not_(x.zero)), dims, keepdim)

    def expand(self, shape: Shape) -> Array:
        """Broadcasts to a shape that is known to fit."""
        if shape == self.shape:
            return self
        return build(shape, lambda i: self.at(broadcast_position(i, self.shape)))

    def reshape(self, shape: Shape) -> Array:
        """Lays the entries out in a shape that is known to have as many."""
        return build(shape, lambda i: self.at(reshaped_position(i, shape, self.shape)))

    def unsqueeze(self, dim: int) -> Array:
        return self.reshape(inserted(self.shape, axis_of(dim, self.rank + 1), ONE))

    def __neg__(self) -> Array:
        return Array(self.shape, -self.entry)

    def __add__(self, other: Operand) -> Array:
        return pointwise(add, self, other)

    def __sub__(self, other: Operand) -> Array:
        return pointwise(sub, self, other)

    def __mul__(self, other: Operand) -> Array:
        return pointwise(mul, self, other)

    def __truediv__(self, other: Operand) -> Array:
        return pointwise(truediv, self, other)


Operand = Array | numbers.Operand


def array(value: Operand) -> Array:
    return value if isinstance(value, Array) else Array((), number(value))


def build(shape: Sequence[SymTerm], entry: Callable[[Shape], numbers.Operand]) -> Array:
    return Array(tuple(shape), number(entry(indices_of(tuple(shape)))))


def pointwise(function: Callable[..., numbers.Operand], *operands: Operand) -> Array:
    arrays = [array(operand) for operand in operands]
    shape = broadcast_shape(*(each.shape for each in arrays))
    return Array(shape, number(function(*(each.expand(shape).entry for each in arrays))))


def broadcast_shape(*shapes: Shape) -> Shape:
    result = [ONE] * max(map(len, shapes))
    for shape in shapes:
        for axis in range(-len(shape), 0):
            result[axis] = _broadcast_extent(result[axis], shape[axis])
    return tuple(result)


def _broadcast_extent(left: SymTerm, right: SymTerm) -> SymTerm:
    if left is ONE or right is ONE:
        return right if left is ONE else left
    if same(left, right) or same(right, 1):
        return left
    if same(left, 1):
        return right
    raise Refused("the shapes do not broadcast")


def broadcast_position(position: Position, source: Shape) -> list[SymTerm]:
    """Where in `source` the entry at the general position of a larger shape comes from."""
    trailing = position[len(position) - len(source) :]
    return [
        i if extent is not ONE and same(extent, terms.extent_of(i)) else ZERO
        for i, extent in zip(trailing, source, strict=True)
    ]


def expect_same(left: Sequence[SymTerm], right: Sequence[SymTerm]) -> None:
    if len(left) != len(right) or not all(map(same, left, right)):
        raise Refused("the shapes do not match")


def expect_fit(source: Shape, target: Shape) -> None:
    expect_same(broadcast_shape(target, source), target)


def flat_position(position: Position, shape: Shape) -> SymTerm:
    flat = ZERO
    for coordinate, extent in zip(position, shape, strict=True):
        flat = flat * extent + coordinate
    return flat


def unflat_position(flat: SymTerm, shape: Shape) -> list[SymTerm]:
    if len(shape) <= 1:
        return [flat] * len(shape)
    return [*unflat_position(floordiv(flat, shape[-1]), shape[:-1]), mod(flat, shape[-1])]


def reshaped_position(position: Position, shape: Shape, other: Shape) -> list[SymTerm]:
    """The same entry's position in another shape. Axes that both have are left alone."""
    if shape and shape[0] is ONE:
        return reshaped_position(position[1:], shape[1:], other)
    if other and other[0] is ONE:
        return [ZERO, *reshaped_position(position, shape, other[1:])]
    if not shape or not other:
        return [ZERO] * len(other)
    groups = (
        (i, j)
        for i in range(1, len(shape) + 1)
        for j in range(1, len(other) + 1)
        if terms.mul(*shape[:i]) is terms.mul(*other[:j])
    )
    i, j = next(groups, (len(shape), len(other)))
    head = unflat_position(flat_position(position[:i], shape[:i]), other[:j])
    return [*head, *reshaped_position(position[i:], shape[i:], other[j:])]
