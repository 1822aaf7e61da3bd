"""Convolutions of every kind, and their gradients.

The input is on the wide side of the windows, and the result on the narrow one. A transposed
convolution goes the other way, as does the gradient.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ..symbolic.arrays import Array, Position, build, expect_same
from ..symbolic.cases import Refused, decide, same
from ..symbolic.numbers import Number
from ..symbolic.scalars import floordiv, less, mod
from ..symbolic.terms import ONE, ZERO, SymTerm
from .elementwise import finite_part, if_finite
from .registry import rule
from .windows import (
    Sizes,
    Slide,
    expect_filled,
    for_each_axis,
    last,
    overlaid,
    slides_over,
    windows,
)


class _Filters(NamedTuple):
    slides: list[Slide]
    groups: SymTerm
    share: SymTerm  # the filters in each group
    depth: SymTerm  # the channels that each filter sees

    def _patches(self, wide: Array) -> Array:
        """By sample, filter, channel of its group, window and offset."""
        patches = windows(wide, self.slides)

        def entry(i: Position) -> Number:
            return patches.at([i[0], floordiv(i[1], self.share) * self.depth + i[2], *i[3:]])

        shape = [wide.shape[0], self.groups * self.share, self.depth, *patches.shape[2:]]
        return build(shape, entry)

    def narrowed(self, wide: Array, weight: Array) -> Array:
        count = len(self.slides)
        kernel = weight.reshape((*weight.shape[:2], *[ONE] * count, *weight.shape[2:]))
        return (self._patches(wide) * kernel).sum([2, *last(count)])

    def widened(self, narrow: Array, weight: Array) -> Array:
        def item(lead: Position, window: Position, offset: Position) -> Number:
            sample, channel, member = lead
            own = floordiv(channel, self.depth) * self.share + member
            factor = weight.at([own, mod(channel, self.depth), *offset])
            return narrow.at([sample, own, *window]) * factor

        lead = narrow.shape[0], self.depth * self.groups, self.share
        return overlaid(self.slides, lead, item).sum(2)

    def correlated(self, wide: Array, narrow: Array) -> Array:
        count = len(self.slides)
        factor = narrow.reshape((*narrow.shape[:2], ONE, *narrow.shape[2:], *[ONE] * count))
        return (self._patches(wide) * factor).sum([0, *range(3, 3 + count)])


def _filters(
    x: Array,
    weight: Array,
    steps: Sizes,
    pads: Sizes,
    dilations: Sizes,
    transposed: bool,
    extra: Sizes,
    groups: SymTerm,
) -> _Filters:
    (count, depth, *widths), extents = weight.shape, x.shape[2:]
    expect_filled([*x.shape[1:], *weight.shape])
    if not decide(less(ZERO, groups)) or not same(mod(count, groups), 0):
        raise Refused("the groups do not divide the filters")
    expect_same([x.shape[1]], [count if transposed else depth * groups])
    channels = groups, floordiv(count, groups), depth
    if not transposed:
        return _Filters(slides_over(extents, widths, steps, pads, dilations), *channels)
    slides = []
    settings = (for_each_axis(each, len(extents)) for each in (steps, pads, dilations, extra))
    for narrow, width, step, pad, dilation, more in zip(extents, widths, *settings, strict=True):
        wide = (narrow - 1) * step - pad * 2 + dilation * (width - 1) + more + 1
        if not decide(less(ZERO, wide)):
            raise ValueError("the result is empty")
        slides.append(Slide(wide, narrow, width, step, pad, dilation, pad is not ZERO))
    return _Filters(slides, *channels)


def _of_finite(product: Callable[[Array, Array], Array], left: Array, right: Array) -> Array:
    """By type and size, kernels multiply an infinity by the padding and by the holes of a dilated
    filter, or skip those."""
    return if_finite(product(finite_part(left), finite_part(right)), left, right)


@rule("convolution")
def convolution(x: Array, weight: Array, bias: Array | None, *settings: Any) -> Array:
    filters, transposed = _filters(x, weight, *settings), settings[3]
    result = _of_finite(filters.widened if transposed else filters.narrowed, x, weight)
    if bias is None:
        return result
    expect_same(bias.shape, result.shape[1:2])
    return result + bias.reshape((*bias.shape, *[ONE] * (x.rank - 2)))


@rule("convolution_backward")
def convolution_backward(
    grad: Array, x: Array, weight: Array, _bias_shape: object, *settings: Any
) -> list[Array]:
    filters, transposed = _filters(x, weight, *settings[:-1]), settings[3]
    inputs = _of_finite(filters.narrowed if transposed else filters.widened, grad, weight)
    weights = _of_finite(filters.correlated, *((grad, x) if transposed else (x, grad)))
    biases = grad.sum([0, *range(2, grad.rank)])
    return [inputs.expand(x.shape), weights.expand(weight.shape), biases]
