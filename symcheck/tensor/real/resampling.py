"""Padding and adaptive pooling, which map each of the last axes linearly, as interpolation does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..symbolic.arrays import Array, Position, Shape, build, flat_position, pointwise, replaced
from ..symbolic.cases import Refused, decide
from ..symbolic.numbers import INFINITY, Number, choose, number
from ..symbolic.scalars import and_, equal, floordiv, ite, less, maximum, mod
from ..symbolic.terms import ONE, ZERO, SymTerm, const
from .registry import RULES
from .windows import expect_filled, greatest, last, slides_over, windows

Taps = list[tuple[SymTerm, SymTerm]]  # positions in the source, each with its weight


class Line(NamedTuple):
    """One axis. Each result has a few `taps`, or else a `weight` for every position."""

    extent: SymTerm
    results: SymTerm
    taps: Callable[[SymTerm], Taps] | None = None
    weight: Callable[[SymTerm, SymTerm], tuple[SymTerm, Number]] | None = (
        None  # whether it counts, and how
    )

    def share(self, result: SymTerm, source: SymTerm, value: Number) -> Number:
        if self.weight:
            counts, weight = self.weight(result, source)
            return choose(counts, value * weight, 0)
        assert self.taps
        parts = (choose(equal(at, source), value * w, 0) for at, w in self.taps(result))
        return sum(parts, number(0))


def _forward(x: Array, axis: int, line: Line) -> Array:
    shape = replaced(x.shape, axis, line.results)

    def tapped(i: Position) -> Number:
        assert line.taps
        return sum((x.at(replaced(i, axis, at)) * w for at, w in line.taps(i[axis])), number(0))

    def weighted(i: Position) -> Number:
        return line.share(i[axis], i[-1], x.at(replaced(i[:-1], axis, i[-1])))

    return build(shape, tapped) if line.taps else build((*shape, line.extent), weighted).sum(-1)


def _backward(grad: Array, axis: int, line: Line) -> Array:
    def item(i: Position) -> Number:
        return line.share(i[-1], i[axis], grad.at(replaced(i[:-1], axis, i[-1])))

    return build((*replaced(grad.shape, axis, line.extent), line.results), item).sum(-1)


def resampled(x: Array, lines: Sequence[Line], backward: bool = False) -> Array:
    for axis, line in enumerate(lines, x.rank - len(lines)):
        x = (_backward if backward else _forward)(x, axis, line)
    return x


# Padding.


def _padding(reflects: bool, x: Array, pads: Sequence[SymTerm]) -> list[Line]:
    def line(extent: SymTerm, before: SymTerm, after: SymTerm) -> Line:
        if reflects and not decide(and_(less(before, extent), less(after, extent))):
            raise Refused("the padding is longer than the axis")
        cuts = (before, after, before + after) if reflects else (before + after,)
        if not all(decide(less(-cut, extent)) for cut in cuts):
            raise ValueError("the padding cuts off the whole axis")

        def taps(result: SymTerm) -> Taps:
            at = result - before
            low, high = (-at, (extent - 1) * 2 - at) if reflects else (ZERO, extent - 1)
            return [(ite(less(at, 0), low, ite(less(at, extent), at, high)), ONE)]

        return Line(extent, before + extent + after, taps)

    count = len(pads) // 2
    expect_filled(x.shape[-count - 1 :])
    return list(map(line, x.shape[-count:], pads[-2::-2], pads[::-2]))


def _padded(reflects: bool, x: Array, pads: Sequence[SymTerm]) -> Array:
    return resampled(x, _padding(reflects, x, pads))


def _padded_backward(reflects: bool, grad: Array, x: Array, pads: Sequence[SymTerm]) -> Array:
    return resampled(grad, _padding(reflects, x, pads), backward=True)


for _name in (f"{kind}_pad{k}d" for kind in ("reflection", "replication") for k in (1, 2, 3)):
    RULES[_name] = partial(_padded, "reflection" in _name)
    RULES[f"{_name}_backward"] = partial(_padded_backward, "reflection" in _name)


# Adaptive pooling.


def _is_pooled(extent: SymTerm, count: SymTerm, result: SymTerm, source: SymTerm) -> SymTerm:
    """Whether the two overlap, when both axes are stretched to one length."""
    start, other = result * extent, source * count
    return and_(less(start, other + count), less(other, start + extent))


def _adaptive(extent: SymTerm, count: SymTerm) -> Line:
    def weight(result: SymTerm, source: SymTerm) -> tuple[SymTerm, Number]:
        length = -floordiv(-(result + 1) * extent, count) - floordiv(result * extent, count)
        return _is_pooled(extent, count, result, source), 1 / Number(maximum(length, ONE))

    return Line(extent, count, weight=weight)


def _adaptive_average(x: Array, counts: Shape) -> Array:
    extents = x.shape[-len(counts) :]
    expect_filled([*x.shape[-len(counts) - 1 :], *counts])
    if all(rest is ZERO for rest in map(mod, extents, counts)):
        widths = list(map(floordiv, extents, counts))
        return windows(x, slides_over(extents, widths, widths, [0], [1])).mean(last(len(counts)))
    return resampled(x, list(map(_adaptive, extents, counts)))


def _adaptive_average_backward(count: int, grad: Array, x: Array) -> Array:
    expect_filled([*x.shape[1:], *grad.shape[1:]])
    lines = list(map(_adaptive, x.shape[-count:], grad.shape[-count:]))
    return resampled(grad, lines, backward=True)


def _adaptive_max(x: Array, sizes: Sequence[int]) -> list[Array]:
    count, counts = len(sizes), tuple(map(const, sizes))
    lead, extents = x.shape[:-count], x.shape[-count:]
    expect_filled([*x.shape[-count - 1 :], *counts])
    members = build(
        (*counts, *extents), lambda i: and_(*map(_is_pooled, extents, counts, i[:count], i[count:]))
    )
    spread = x.reshape((*lead, *[ONE] * count, *extents))
    items = pointwise(lambda x, member: choose(member.value, x, -INFINITY), spread, members)
    return greatest(items, build(extents, lambda i: flat_position(i, extents)), members, count)


for _count in (2, 3):
    RULES[f"_adaptive_avg_pool{_count}d"] = _adaptive_average
    RULES[f"_adaptive_avg_pool{_count}d_backward"] = partial(_adaptive_average_backward, _count)
    RULES[f"adaptive_max_pool{_count}d"] = _adaptive_max
