"""Sliding windows over the last axes, and the pooling that they serve."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..symbolic import numbers
from ..symbolic.arrays import (
    Array,
    Position,
    Shape,
    axis_of,
    build,
    expect_same,
    flat_position,
    inserted,
    pointwise,
    replaced,
)
from ..symbolic.cases import Refused, check, decide, same
from ..symbolic.folds import fold
from ..symbolic.numbers import INFINITY, Number, choose
from ..symbolic.scalars import and_, at_most, equal, floordiv, less, maximum, minimum, mod, within
from ..symbolic.signs import positive
from ..symbolic.terms import FALSE, ONE, TRUE, ZERO, SymTerm, as_term, mul
from .creation import full
from .indexing import added_at, scatter_add
from .registry import RULES, rule

Sizes = Sequence[SymTerm | int]


class Slide(NamedTuple):
    """The windows on one axis."""

    extent: SymTerm
    windows: SymTerm  # how many
    width: SymTerm
    step: SymTerm
    pad: SymTerm
    dilation: SymTerm
    overhangs: bool  # whether a window may reach past the axis

    def source(self, window: SymTerm, offset: SymTerm) -> SymTerm:
        return window * self.step + offset * self.dilation - self.pad

    @property
    def is_never_all_padding(self) -> bool:
        """On an axis that is not empty. A dilated window may step over all of it."""
        return self.dilation is ONE and positive(self.width - self.pad)

    def holds(self, position: SymTerm) -> SymTerm:
        return within(position, self.extent) if self.overhangs else TRUE


def expect_filled(extents: Sequence[SymTerm]) -> None:
    """Kernels differ on empty axes. PyTorch's own error is shown, if it has one."""
    if any(same(extent, 0) for extent in extents):
        raise ValueError("an axis is empty")


def for_each_axis(values: Sizes, count: int) -> list[SymTerm]:
    return [as_term(value) for value in values] * (count // len(values))


def last(count: int) -> range:
    return range(-count, 0)


def slides_over(extents: Shape, *settings: Sizes, ceil_mode: bool = False) -> list[Slide]:
    """The settings are the widths, steps, pads and dilations."""
    slides, columns = [], (for_each_axis(each, len(extents)) for each in settings)
    for extent, width, step, pad, dilation in zip(extents, *columns, strict=True):
        check(and_(less(ZERO, step), less(ZERO, dilation), at_most(ZERO, pad)), "a bad window")
        room = extent + pad * 2 - dilation * (width - 1) - 1 + (step - 1) * int(ceil_mode)
        if not decide(at_most(ZERO, room)):
            raise Refused("the window is longer than the axis")
        count = floordiv(minimum(room, extent + pad - 1) if ceil_mode else room, step) + 1
        overhangs = ceil_mode or pad is not ZERO
        slides.append(Slide(extent, count, width, step, pad, dilation, overhangs))
    return slides


def _parts(i: Position, count: int) -> tuple[Position, Position, Position]:
    return i[: -2 * count], i[-2 * count : -count], i[-count:]


def windows(x: Array, slides: Sequence[Slide], fill: numbers.Operand = 0) -> Array:
    """An axis of windows in place of each of the last axes, then one axis inside a window each."""

    def entry(i: Position) -> Number:
        lead, window, offset = _parts(i, len(slides))
        at = list(map(Slide.source, slides, window, offset))
        return choose(and_(*map(Slide.holds, slides, at)), x.at([*lead, *at]), fill)

    lead = x.shape[: -len(slides)]
    return build([*lead, *(s.windows for s in slides), *(s.width for s in slides)], entry)


def overlaid(slides: Sequence[Slide], lead: Shape, item: Callable[..., Number]) -> Array:
    """The reverse: at each position, the sum of `item(lead, window, offset)` over the windows
    that hold it."""

    def entry(i: Position) -> Number:
        first, position, offset = _parts(i, len(slides))
        starts = [at - s.source(ZERO, k) for s, at, k in zip(slides, position, offset, strict=True)]
        window = [floordiv(start, s.step) for s, start in zip(slides, starts, strict=True)]
        aligned = (equal(mod(start, s.step), 0) for s, start in zip(slides, starts, strict=True))
        exists = map(within, window, [s.windows for s in slides])
        return choose(and_(*aligned, *exists), item(first, window, offset), 0)

    shape = [*lead, *(s.extent for s in slides), *(s.width for s in slides)]
    return build(shape, entry).sum(last(len(slides)))


# Pooling.


def _pools(
    x: Array, count: int, widths: Sizes, steps: Sizes, pads: Sizes, dilations: Sizes, ceil: bool
) -> list[Slide]:
    expect_filled(x.shape[-count - 1 :])
    return slides_over(x.shape[-count:], widths, steps or widths, pads, dilations, ceil_mode=ceil)


def _averaging(
    count: int,
    x: Array,
    widths: Sizes,
    steps: Sizes,
    pads: Sizes,
    ceil_mode: bool,
    counts_pads: bool,
    divisor: int | None,
) -> tuple[list[Slide], Array]:
    """The windows, and what each is divided by."""
    slides = _pools(x, count, widths, steps, pads, [1], ceil_mode)
    if count == 3 and not all(decide(at_most(s.width, s.extent)) for s in slides):
        raise Refused("the window is longer than the axis")

    def length(slide: Slide, window: SymTerm) -> SymTerm:
        start, margin = slide.source(window, ZERO), slide.pad * int(counts_pads)
        if not slide.overhangs or (counts_pads and not ceil_mode):
            return slide.width
        inside = minimum(start + slide.width, slide.extent + margin) - maximum(start, -margin)
        return maximum(inside, ONE)  # it is never less, and now its form shows that

    shape = [slide.windows for slide in slides]
    return slides, build(shape, lambda i: divisor or mul(*map(length, slides, i)))


def average_pool(count: int, x: Array, *settings: Any) -> Array:
    slides, divisors = _averaging(count, x, *settings)
    return windows(x, slides).sum(last(count)) / divisors


def average_pool_backward(count: int, grad: Array, x: Array, *settings: Any) -> Array:
    slides, divisors = _averaging(count, x, *settings)
    shares = grad / divisors
    return overlaid(slides, x.shape[:-count], lambda lead, at, _: shares.at([*lead, *at]))


def greatest(
    items: Array, places: Array, is_member: Array, count: int, is_finite: bool = False
) -> list[Array]:
    """The maximum over the last axes, and the least place of a member that has it."""
    best = items.reduce(partial(numbers.extreme, "max"), last(count), keepdim=True)
    best = best.map(lambda x: x.value) if is_finite else best
    reached = pointwise(lambda x, y, z: and_(z.value, numbers.equal(x, y)), items, best, is_member)
    flat = places.expand(items.shape).entry.term
    first = reached.reduce(lambda over, x: fold("min", over, flat, x.value), last(count), False)
    best = best.reshape(first.shape)
    lost = numbers.unmodelled("the position of a NaN in a pool").term
    return [best, pointwise(lambda x, at: choose(x.nan, lost, at), best, first)]


def _has_finite_pools(x: Array, slides: Sequence[Slide]) -> bool:
    return x.entry.bad is FALSE and all(slide.is_never_all_padding for slide in slides)


def max_pool(count: int, x: Array, *settings: Any) -> list[Array]:
    slides, extents = _pools(x, count, *settings), x.shape[-count:]
    places = windows(build(extents, lambda i: flat_position(i, extents)), slides)
    members = windows(full(extents, True), slides, False)
    is_finite = _has_finite_pools(x, slides)
    return greatest(windows(x, slides, -INFINITY), places, members, count, is_finite)


def max_pool_backward(count: int, grad: Array, x: Array, *settings: Any) -> Array:
    """The last of the settings is the places of the maxima."""
    lead, axes = x.shape[:-count], last(count)
    places, grad = (each.reshape((*lead, grad.count(axes))) for each in (settings[-1], grad))
    is_own = len(settings) > 1 and _has_finite_pools(x, _pools(x, count, *settings[:-1]))
    is_own = is_own and settings[-1] == max_pool(count, x, *settings[:-1])[1]
    add = added_at if is_own else scatter_add
    return add(full((*lead, x.count(axes)), 0), len(lead), places, grad).reshape(x.shape)


for _count in (2, 3):
    RULES[f"avg_pool{_count}d"] = partial(average_pool, _count)
    RULES[f"avg_pool{_count}d_backward"] = partial(average_pool_backward, _count)
    RULES[f"max_pool{_count}d_with_indices"] = partial(max_pool, _count)
    for _name in (f"max_pool{_count}d_with_indices", f"adaptive_max_pool{_count}d"):
        RULES[f"{_name}_backward"] = partial(max_pool_backward, _count)


# Windows as columns.


@rule("im2col")
def im2col(x: Array, widths: Sizes, dilations: Sizes, pads: Sizes, steps: Sizes) -> Array:
    patches = windows(x, _pools(x, 2, widths, steps, pads, dilations, ceil=False))
    *lead, channels, rows, columns, height, width = patches.shape
    shape = (*lead, channels, height, width, rows, columns)
    turned = build(shape, lambda i: patches.at([*i[:-4], *i[-2:], *i[-4:-2]]))
    return turned.reshape((*lead, channels * height * width, rows * columns))


@rule("col2im")
def col2im(
    x: Array, sizes: Sequence[SymTerm], widths: Sizes, dilations: Sizes, pads: Sizes, steps: Sizes
) -> Array:
    expect_filled([*x.shape[-2:], *sizes])
    slides = slides_over(tuple(sizes), widths, steps, pads, dilations)
    area, counts = slides[0].width * slides[1].width, [slide.windows for slide in slides]
    lead = (*x.shape[:-2], floordiv(x.shape[-2], area))
    expect_same(x.shape[-2:], [lead[-1] * area, mul(*counts)])
    x = x.reshape((*lead, *(slide.width for slide in slides), *counts))
    return overlaid(slides, lead, lambda i, at, offset: x.at([*i, *offset, *at]))


@rule("unfold_backward")
def unfold_backward(grad: Array, shape: Shape, dim: int, width: int, step: int) -> Array:
    if not shape:
        return grad.sum()
    axis = axis_of(dim, len(shape))

    def item(lead: Position, window: Position, offset: Position) -> Number:
        return grad.at([*inserted(lead, axis, *window), *offset])

    slides = slides_over((shape[axis],), [width], [step], [0], [1])
    moved = overlaid(slides, replaced(shape, axis), item)
    return build(shape, lambda i: moved.at([*replaced(i, axis), i[axis]]))
