"""Sorting and searching.

Sorted values are read in the stable order. Where PyTorch leaves the positions of equal entries
open, they are those of another order, which is an unknown function of the whole input.
"""

from __future__ import annotations

from ..symbolic import numbers, scalars
from ..symbolic.arrays import Array, axis_of, build, expect_same, pointwise, replaced
from ..symbolic.cases import Refused, check, decide, same
from ..symbolic.numbers import NAN, Number, at_most, choose, less
from ..symbolic.scalars import and_, floordiv, not_, or_, within
from ..symbolic.terms import ONE, ZERO, SymTerm, const
from ..symbolic.unknowns import STABLE, Kernel, Order, inverse_order, ordering, places
from .indexing import gather
from .reductions import extreme
from .registry import rule
from .views import select, slice_


def _arranged(x: Array, axis: int, order: Array) -> Array:
    return Array(x.shape, x.at(replaced(x.indices, axis, order.entry.term)))


def _sorted(
    x: Array, dim: int, descending: bool, kernel: Kernel, count: SymTerm = ZERO
) -> list[Array]:
    if not x.rank:
        return [x, Array((), Number(ZERO))]
    axis = axis_of(dim, x.rank)
    if not descending and (order := inverse_order(x, axis, x.shape)):  # `argsort().argsort()`
        return [_arranged(x, axis, order), order]
    stable = places(ordering(Order(STABLE, axis), x, descending))
    order = (
        stable if kernel is STABLE else places(ordering(Order(kernel, axis), x, descending, count))
    )
    return [_arranged(x, axis, stable), order]


@rule("sort")
def sort(
    x: Array, dim: int = -1, descending: bool = False, stable: bool | None = False
) -> list[Array]:
    return _sorted(x, dim, descending, STABLE if stable else Kernel("sort", (descending,)))


@rule("topk")
def topk(x: Array, count: SymTerm, dim: int, largest: bool, is_sorted: bool) -> list[Array]:
    if not x.rank:
        check(within(count, const(2)), "k is out of range")
        return sort(x)
    axis, kernel = axis_of(dim, x.rank), Kernel("topk", (largest, is_sorted))
    check(within(count, x.shape[axis] + 1), "k is out of range")
    if is_sorted:
        parts = _sorted(x, dim, largest, kernel, count)
    else:
        order = places(ordering(Order(kernel, axis, is_sorted), x, largest, count))
        parts = [_arranged(x, axis, order), order]
    return [slice_(part, dim, ZERO, count).read(part) for part in parts]


def _picked(name: str, x: Array, number: SymTerm, dim: int, keepdim: bool) -> list[Array]:
    """The entry that is at this number, from 1, once they are sorted."""
    if not decide(within(number - 1, x.count(dim))):
        raise Refused("k is out of range")
    parts = _sorted(x, dim, False, Kernel(name), number)
    if x.rank:
        parts = [select(part, dim, number - 1).read(part) for part in parts]
    return [part.unsqueeze(dim) for part in parts] if keepdim and x.rank else parts


@rule("kthvalue")
def kthvalue(x: Array, number: SymTerm, dim: int, keepdim: bool) -> list[Array]:
    return _picked("kthvalue", x, number, dim, keepdim)


@rule("median.dim")
def median_along(x: Array, dim: int, keepdim: bool) -> list[Array]:
    """Of two middle entries, the lower."""
    value, place = _picked("median", x, floordiv(x.count(dim) + 1, const(2)), dim, keepdim)
    nan = x.map(lambda x: x.nan).any(dim, keepdim).entry.value
    lost = numbers.unmodelled("the position of a NaN as a median").term
    return [value.map(lambda y: choose(nan, NAN, y)), place.map(lambda at: choose(nan, lost, at))]


@rule("median.default")
def median(x: Array) -> Array:
    if same(x.count(), 0):
        return Array((), NAN)
    return median_along(x.reshape((x.count(),)), 0, keepdim=False)[0]


@rule("searchsorted")
def searchsorted(
    edges: Array, x: Array, out_int32: bool, right: bool, side: str | None, sorter: Array | None
) -> Array:
    """A binary search, which counts the edges below each entry only if they are in order."""
    edges = edges if sorter is None else gather(edges, -1, sorter)
    if edges.rank > 1:
        expect_same(edges.shape[:-1], x.shape[:-1])
    low, high = (slice_(edges, -1, *ends).read(edges) for ends in ((ZERO, -ONE), (ONE, None)))
    faults = pointwise(lambda low, high: not_(at_most(low, high)), low, high)
    is_open = or_(faults.any().entry.value, edges.map(lambda x: x.nan).any().entry.value)
    is_past = less if right or side == "right" else at_most
    rows = edges.unsqueeze(-2) if edges.rank > 1 else edges
    counts = pointwise(lambda x, edge: not_(is_past(x, edge)), x.unsqueeze(-1), rows).sum(-1)
    lost = numbers.unmodelled("searching among edges that are not in order").term
    return counts.map(lambda count: choose(is_open, lost, count))


@rule("bucketize")
def bucketize(x: Array, edges: Array, out_int32: bool, right: bool) -> Array:
    return searchsorted(edges, x, out_int32, right, None, None)


@rule("histc")
def histc(x: Array, bins: int, least: Array, most: Array) -> Array:
    if decide(numbers.equal(least.entry, most.entry)) and not same(x.count(), 0):
        least, most = extreme("min", x), extreme("max", x)
    low, high = least.entry, most.entry
    check(and_(not_(low.bad), not_(high.bad), at_most(low, high)), "the range is not finite")
    margin = choose(numbers.equal(low, high), 1, 0)
    low, high = Number((low - margin).term), Number((high + margin).term)

    def bin_of(x: Number) -> Number:
        below = scalars.floor(((x - low) * bins / (high - low)).term)
        is_inside = and_(at_most(low, x), at_most(x, high))
        return choose(is_inside, scalars.minimum(below, const(bins - 1)), -1)

    chosen = x.reshape((x.count(),)).map(bin_of)
    shape = const(bins), *chosen.shape
    return build(shape, lambda i: numbers.equal(chosen.at(i[1:]), i[0])).sum(1)
