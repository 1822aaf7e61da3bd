"""Pooling and convolution: sums over sliding windows of the last axes."""

from __future__ import annotations

from collections.abc import Sequence

from ..symbolic.arrays import Array, expect_same
from ..symbolic.cases import pin, same, unsupported
from ..symbolic.terms import ONE, Term, const
from .creation import full
from .registry import rule
from .views import constant_pad_nd, unfold


def _windows(x: Array, widths: Sequence[int], steps: Sequence[int], pads: Sequence[int]) -> Array:
    """An axis of windows in place of each of the last axes, then one axis inside a window each."""
    count, first = len(widths), x.rank - len(widths)
    steps, pads = ([*values] * (count // len(values)) for values in (steps, pads))
    if any(pads):
        x = constant_pad_nd(x, [const(pad) for pad in pads[::-1] for _ in range(2)], full([], 0))
    for axis, (width, step) in enumerate(zip(widths, steps, strict=True), first):
        x = unfold(x, axis, width, step).read(x)
    return x


@rule("avg_pool2d")
def avg_pool2d(
    x: Array,
    widths: list[int],
    steps: list[int],
    pads: list[int],
    ceil_mode: bool,
    count_pads: bool,
    divisor: int | None,
) -> Array:
    if ceil_mode or (any(pads) and not count_pads) or same(x.count([-3, -2, -1]), 0):
        unsupported("this use of `avg_pool2d`")
    windows = _windows(x, widths * (2 // len(widths)), steps or widths, pads)
    return windows.sum([-2, -1]) / (divisor or windows.count([-2, -1]))


@rule("convolution")
def convolution(
    x: Array,
    weight: Array,
    bias: Array | None,
    steps: list[Term],
    pads: list[Term],
    dilations: list[Term],
    transposed: bool,
    _output_padding: list[Term],
    groups: Term,
) -> Array:
    """Dense, or with one filter a channel."""
    (filters, depth, *widths), ones = weight.shape, [ONE] * (weight.rank - 2)
    dense = same(groups, 1)
    plain = not transposed and all(dilation is ONE for dilation in dilations)
    if not plain or not (dense or same(groups, filters)) or same(x.count() * weight.count(), 0):
        unsupported("this kind of convolution")
    expect_same([x.shape[1]], [depth * groups])
    if not dense and not same(depth, 1):
        unsupported("this kind of convolution")
    windows = _windows(x, *([pin(each) for each in values] for values in (widths, steps, pads)))
    kernel = weight.reshape((filters, depth, *ones, *widths))
    result = (windows.unsqueeze(1 if dense else 2) * kernel).sum([2, *range(-len(widths), 0)])
    if bias is None:
        return result
    expect_same(bias.shape, [filters])
    return result + bias.reshape((filters, *ones))
