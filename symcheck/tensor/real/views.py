"""Operations that rearrange entries. A `View` shares them with its source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..symbolic import scalars
from ..symbolic.arrays import (
    Array,
    Position,
    Shape,
    axis_of,
    broadcast_position,
    build,
    expect_fit,
    expect_same,
    indices_of,
    inserted,
    replaced,
    reshaped_position,
    unflat_position,
)
from ..symbolic.cases import Refused, check, current, decide, pin, same, unsupported
from ..symbolic.numbers import Number, choose
from ..symbolic.scalars import and_, at_most, equal, floordiv, is_nonnegative, less, mod, within
from ..symbolic.terms import FALSE, ONE, TRUE, ZERO, SymTerm, add, const, long_division, mul
from .creation import full
from .registry import rule


@dataclass(frozen=True)
class View:
    shape: Shape
    source: Callable[[Position], Position]  # where an entry of the view comes from
    target: (
        Callable[[Position], tuple[SymTerm, Position]] | None
    )  # whether and where an entry shows

    def read(self, whole: Array) -> Array:
        return build(self.shape, lambda i: whole.at(self.source(i)))

    def write(self, whole: Array, part: Array) -> Array:
        target = self.target or unsupported("writing to a view whose entries overlap")
        shows, position = target(whole.indices)
        return Array(whole.shape, choose(shows, part.at(position), whole.entry))


def _reshaped(x: Array, shape: Shape) -> View:
    return View(
        shape,
        lambda i: reshaped_position(i, shape, x.shape),
        lambda i: (TRUE, reshaped_position(i, x.shape, shape)),
    )


@rule("alias", "detach")
def alias(x: Array) -> View:
    return _reshaped(x, x.shape)


@rule("view.default", "_unsafe_view")
def view(x: Array, sizes: Sequence[SymTerm]) -> View:
    shape = tuple(sizes)
    if -ONE in shape:
        axis = shape.index(-ONE)
        others = mul(*replaced(shape, axis))
        if same(others, 0):
            raise Refused("the size -1 is ambiguous")
        shape = replaced(shape, axis, floordiv(x.count(), others))
    check(and_(*map(is_nonnegative, shape)), "a size is negative")
    expect_same([mul(*shape)], [x.count()])
    return _reshaped(x, shape)


@rule("unsqueeze")
def unsqueeze(x: Array, dim: int) -> View:
    return _reshaped(x, inserted(x.shape, axis_of(dim, x.rank + 1), ONE))


@rule("squeeze")
def squeeze(x: Array, dims: int | list[int] | None = None) -> View:
    axes = [] if dims == [] else x.axes(dims)
    return _reshaped(x, tuple(n for k, n in enumerate(x.shape) if k not in axes or not same(n, 1)))


@rule("permute")
def permute(x: Array, dims: Sequence[int]) -> View:
    order = [axis_of(dim, x.rank) for dim in dims]
    return View(
        tuple(x.shape[axis] for axis in order),
        lambda i: [i[order.index(axis)] for axis in range(x.rank)],
        lambda i: (TRUE, [i[axis] for axis in order]),
    )


@rule("transpose", "t")
def transpose(x: Array, first: int = 0, second: int = -1) -> View:
    one, other = axis_of(first, x.rank), axis_of(second, x.rank)
    return permute(x, [{one: other, other: one}.get(axis, axis) for axis in range(x.rank)])


@rule("expand")
def expand(x: Array, sizes: Sequence[SymTerm], implicit: bool = False) -> View:
    kept = x.rank - len(sizes)
    shape = tuple(x.shape[axis + kept] if n is -ONE else n for axis, n in enumerate(sizes))
    expect_fit(x.shape, full(shape, 0).shape)
    if shape == (ONE,) * -kept + x.shape:
        return _reshaped(x, shape)
    nowhere = (lambda _: (FALSE, (ZERO,) * len(shape))) if ZERO in shape else None
    return View(shape, lambda i: broadcast_position(i, x.shape), nowhere)


@rule("select")
def select(x: Array, dim: int, number: SymTerm) -> View:
    axis = axis_of(dim, x.rank)
    at = number + x.shape[axis] if decide(less(number, 0)) else number
    if not decide(within(at, x.shape[axis])):
        raise Refused("an index is out of range")
    return View(
        replaced(x.shape, axis),
        lambda i: inserted(i, axis, at),
        lambda i: (equal(i[axis], at), replaced(i, axis)),
    )


_NO_END = 2**62  # PyTorch spells a missing end as the greatest int64


def _clamped(bound: SymTerm, extent: SymTerm) -> SymTerm:
    if bound.op == "const" and bound.data >= _NO_END:
        return extent
    if decide(less(bound, 0)):
        return bound + extent if decide(is_nonnegative(bound + extent)) else ZERO
    if current.get().case.question(at_most(bound, extent)) is True:
        return bound
    return bound if decide(less(bound, extent)) else extent


@rule("slice")
def slice_(
    x: Array, dim: int, first: SymTerm | None, last: SymTerm | None, step: SymTerm = ONE
) -> View:
    axis = axis_of(dim, x.rank)
    start = _clamped(first or ZERO, x.shape[axis])
    end = _clamped(last or x.shape[axis], x.shape[axis])
    check(less(ZERO, step), "the step of a slice must be positive")
    length = floordiv(end - start + step - 1, step) if decide(at_most(start, end)) else ZERO

    def target(i: Position) -> tuple[SymTerm, Position]:
        offset = i[axis] - start
        shows = and_(within(offset, end - start), equal(mod(offset, step), 0))
        return shows, replaced(i, axis, floordiv(offset, step))

    return View(
        replaced(x.shape, axis, length),
        lambda i: replaced(i, axis, start + i[axis] * step),
        target,
    )


@rule("diagonal")
def diagonal(x: Array, offset: int = 0, first: int = 0, second: int = 1) -> View:
    row, column = axis_of(first, x.rank), axis_of(second, x.rank)
    others = [axis for axis in range(x.rank) if axis not in (row, column)]
    starts = {row: max(0, -offset), column: max(0, offset)}
    height, width = (x.shape[axis] - start for axis, start in starts.items())
    length = scalars.minimum(height, width)
    length = length if decide(is_nonnegative(length)) else ZERO

    def source(i: Position) -> Position:
        return [i[-1] + starts[k] if k in starts else i[others.index(k)] for k in range(x.rank)]

    def target(i: Position) -> tuple[SymTerm, Position]:
        shows = equal(i[column], i[row] + offset)
        return shows, [*(i[axis] for axis in others), i[row] - starts[row]]

    return View((*(x.shape[axis] for axis in others), length), source, target)


@rule("unfold")
def unfold(x: Array, dim: int, width: int, step: int) -> View:
    if not x.rank:
        return View((const(width),), lambda _: [], None)
    axis = axis_of(dim, x.rank)
    if not decide(at_most(const(width), x.shape[axis])):
        raise Refused("the window is longer than the axis")
    windows = floordiv(x.shape[axis] - width, const(step)) + 1
    shape = (*replaced(x.shape, axis, windows), const(width))
    return View(shape, lambda i: replaced(i[:-1], axis, i[axis] * step + i[-1]), None)


@rule("as_strided")
def as_strided(
    x: Array, sizes: Sequence[SymTerm], steps: Sequence[SymTerm], start: SymTerm | None
) -> View:
    """Of a tensor whose memory holds its entries in order, and nothing else."""
    shape, first = full(sizes, 0).shape, start or ZERO
    check(and_(*map(is_nonnegative, (first, *steps))), "a stride is negative")
    end = add(first, *((n - 1) * step for n, step in zip(shape, steps, strict=True)))
    if not same(mul(*shape), 0) and not decide(less(end, x.count())):
        raise Refused("the view reaches past the memory")
    return View(shape, lambda i: unflat_position(add(first, *map(mul, i, steps)), x.shape), None)


@rule("unbind")
def unbind(x: Array, dim: int) -> list[View]:
    return [select(x, dim, const(k)) for k in range(pin(x.shape[dim]))]


@rule("split", "unsafe_split")
def split(x: Array, length: SymTerm, dim: int) -> list[View]:
    extent = x.shape[dim]
    whole, rest = long_division(extent, length)
    if same(extent, 0):
        return split_with_sizes(x, [ZERO], dim)
    check(less(ZERO, length), "the length of a part must be positive")
    parts = pin(whole if rest is ZERO else floordiv(extent + length - 1, length))
    return split_with_sizes(x, [*[length] * (parts - 1), extent - length * (parts - 1)], dim)


@rule("split_with_sizes")
def split_with_sizes(x: Array, lengths: Sequence[SymTerm], dim: int) -> list[View]:
    check(and_(*map(is_nonnegative, lengths)), "a size is negative")
    expect_same([add(*lengths)], [x.shape[dim]])
    return [slice_(x, dim, add(*lengths[:k]), add(*lengths[: k + 1])) for k in range(len(lengths))]


def _backward_of(forward: Callable[..., View]) -> Callable[..., Array]:
    def backward(grad: Array, shape: Sequence[SymTerm], *args: object) -> Array:
        zeros = full(shape, 0)
        return forward(zeros, *args).write(zeros, grad)

    return backward


rule("select_backward")(_backward_of(select))
rule("slice_backward")(_backward_of(slice_))
rule("diagonal_backward")(_backward_of(diagonal))


# These copy.


@rule("diag_embed")
def diag_embed(x: Array, offset: int, first: int, second: int) -> Array:
    shape = x.shape[:-1]
    for axis in sorted(axis_of(dim, x.rank + 1) for dim in (first, second)):
        shape = inserted(shape, axis, x.shape[-1] + abs(offset))
    zeros = full(shape, 0)
    return diagonal(zeros, offset, first, second).write(zeros, x)


@rule("cat")
def cat(parts: Sequence[Array], dim: int) -> Array:
    rank = max(part.rank for part in parts)
    parts = [part for part in parts if part.rank == rank or not same(part.shape[0], 0)]
    axis = axis_of(dim, rank)
    for part in parts:
        expect_same(replaced(part.shape, axis), replaced(parts[0].shape, axis))
    shape = replaced(parts[0].shape, axis, add(*(part.shape[axis] for part in parts)))

    def entry(i: Position, parts: Sequence[Array]) -> Number:
        head, *rest = parts
        if not rest:
            return head.at(i)
        later = entry(replaced(i, axis, i[axis] - head.shape[axis]), rest)
        return choose(less(i[axis], head.shape[axis]), head.at(i), later)

    filled = [part for part in parts if part.shape[axis] is not ZERO]
    return build(shape, lambda i: entry(i, filled or parts))


@rule("stack")
def stack(parts: Sequence[Array], dim: int) -> Array:
    return cat([part.unsqueeze(dim) for part in parts], dim)


@rule("flip")
def flip(x: Array, dims: Sequence[int]) -> Array:
    axes = x.axes(dims) if dims else []
    pairs = enumerate(zip(x.indices, x.shape, strict=True))
    return Array(x.shape, x.at([n - 1 - i if k in axes else i for k, (i, n) in pairs]))


@rule("roll")
def roll(x: Array, shifts: Sequence[SymTerm], dims: Sequence[int]) -> Array:
    if not dims:
        return roll(x.reshape((x.count(),)), shifts, [0]).reshape(x.shape)
    for shift, dim in zip(shifts, dims, strict=True):
        axis = axis_of(dim, x.rank)
        moved = mod(x.indices[axis] - shift, x.shape[axis])
        x = Array(x.shape, x.at(replaced(x.indices, axis, moved)))
    return x


@rule("repeat")
def repeat(x: Array, times: Sequence[SymTerm]) -> Array:
    x = x.reshape((*[ONE] * (len(times) - x.rank), *x.shape))
    shape = tuple(map(mul, full(times, 0).shape, x.shape))
    return Array(shape, x.at(list(map(mod, indices_of(shape), x.shape))))


@rule("constant_pad_nd")
def constant_pad_nd(x: Array, padding: Sequence[SymTerm], value: Array) -> Array:
    for axis, before, after in zip(
        reversed(range(x.rank)), padding[::2], padding[1::2], strict=False
    ):
        shape = full(replaced(x.shape, axis, before + x.shape[axis] + after), 0).shape
        i = indices_of(shape)
        inner = x.at(replaced(i, axis, i[axis] - before))
        x = Array(shape, choose(within(i[axis] - before, x.shape[axis]), inner, value.entry))
    return x


@rule("triu")
def triu(x: Array, offset: SymTerm | int) -> Array:
    row, column = x.indices[-2:]
    return Array(x.shape, choose(at_most(row + offset, column), x.entry, 0))


@rule("tril")
def tril(x: Array, offset: SymTerm | int) -> Array:
    row, column = x.indices[-2:]
    return Array(x.shape, choose(at_most(column, row + offset), x.entry, 0))
