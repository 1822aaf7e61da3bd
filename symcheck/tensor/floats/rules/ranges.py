"""Kernels whose steps vary with the sizes and the processor, so that only a range is stated."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ...symbolic import terms
from ...symbolic.terms import ONE, SymTerm
from ..numbers import spans
from ..numbers.spans import Span, between, product
from ..values import FloatArray, Kernel, NoRule
from .reductions import position
from .registry import formulas, rule

_LEAST_ARGUMENT = 1e-15  # of the gamma functions, whose series square a reciprocal
_SHIFT = 1.0  # more than rounding adds to the logarithm of a sum of exponentials, or takes from it


def _range(x: FloatArray) -> Span:
    return x.bounds.value


def mixture(k: Kernel, x: FloatArray, steps: SymTerm) -> Span:
    """Of entries and zeros, with weights from 0 up that add up to at most 1."""
    span = _range(x)
    lost = product(k.count(steps).high, k.format.least) if k.format else 0  # on subnormal numbers
    below, up = (
        product(end + lost, k.drift(steps)) if end > 0 else 0 for end in (-span.low, span.high)
    )
    return between(-below, up)


def _averaged(k: Kernel, x: FloatArray, *settings: Any) -> FloatArray:
    """The sum is taken first. It has at most as many items as a plane of the input has."""
    if k.node.primitive.startswith("avg") and settings[-1] is not None:
        raise NoRule("`divisor_override`")
    count = terms.mul(*x.shape[-int(k.node.primitive[-2]) :])
    if k.within(spans.multiply(mixture(k, x, count), k.count(count)), x).bounds.value.nan:
        return k.anything(k.node.shape)
    return k.within(mixture(k, x, count), x)


def _picked(k: Kernel, x: FloatArray, *_: Any) -> FloatArray:
    if k.node.output:
        return position(k, x, x.count())
    return k.within(_range(x), x)


def _max_pool(k: Kernel, x: FloatArray, *settings: Any) -> FloatArray:
    padding, dilation = settings[2:4]
    if any(padding) and max(dilation) > 1:  # a window may hold nothing but padding
        raise NoRule("a maximum over a window that is padded and dilated")
    return _picked(k, x)


def _interpolated(k: Kernel, x: FloatArray, *_: Any) -> FloatArray:
    return k.within(mixture(k, x, ONE * 32), x)


formulas(
    "moving",
    {
        **dict.fromkeys(("avg_pool2d", "avg_pool3d"), _averaged),
        **dict.fromkeys(("_adaptive_avg_pool2d", "_adaptive_avg_pool3d"), _averaged),
        **{f"{side}_pad{n}d": _picked for side in ("reflection", "replication") for n in (1, 2)},
        **{f"upsample_nearest{n}d.default": _picked for n in (1, 2)},
        **dict.fromkeys(("adaptive_max_pool2d", "cummax", "cummin"), _picked),
        "max_pool2d_with_indices": _max_pool,
        **dict.fromkeys(
            ("upsample_linear1d.default", "upsample_bilinear2d.default"), _interpolated
        ),
    },
)


def _multiplied(k: Kernel, x: FloatArray, dim: int | None = None, *_: Any) -> FloatArray:
    count = x.count(dim)
    size = x.size
    most = (
        1.0
        if size <= 1
        else spans.above(product(spans.power(size, k.count(count).high), k.drift(count)))
    )
    return k.within(between(0.0 if _range(x).low >= 0 else -most, most), x)


formulas("casting", dict.fromkeys(("prod", "cumprod"), _multiplied))


@rule("logcumsumexp", kind="casting")
def logcumsumexp(k: Kernel, x: FloatArray, dim: int) -> FloatArray:
    """Each step takes the greater of two, and adds at most log(2)."""
    span, count = _range(x), x.count(dim)
    top = product(
        max(span.high, 0) + product(k.count(count).high, math.log(2)) + _SHIFT, k.drift(count)
    )
    return k.within(between(span.low, top), x)


@rule("linspace", kind="moving")
def linspace(k: Kernel, start: FloatArray, end: FloatArray, _steps: object) -> FloatArray:
    """A half type holds the step too, and the count of steps is rounded."""
    ends = _range(start) | _range(end)
    unit, least = (k.format.unit, k.format.least) if k.format else (0, 0)
    slack = product(16 * unit, ends.size) + product(k.count(k.node.shape[0]).high, least)
    is_safe = k.format and max(2 * ends.size, k.count(k.node.shape[0]).high) < k.format.largest
    wide = spans.widened(between(ends.low, ends.high), 0, slack)
    return k.within(wide if is_safe else spans.ANYTHING, start, end)


def _left_over(k: Kernel, x: FloatArray, y: FloatArray) -> FloatArray:
    """The kernel may divide first, and that quotient must be finite."""
    divisor = _range(y)
    is_safe = k.working and spans.quotient(x.size, divisor.least_size) < k.working.largest / 8
    if k.format is None:
        raise NoRule("a remainder of integers that depend on rounding")
    if not is_safe or divisor.has(0):
        return k.anything(k.node.shape)
    is_natural = (divisor if k.node.primitive == "remainder" else _range(x)).low >= 0
    most = product(y.size, k.drift(ONE))
    return k.within(between(0.0 if is_natural else -most, most), x, y)


def _of_positive(size_at: Callable[[float], float], k: Kernel, x: FloatArray) -> FloatArray:
    """`size_at` bounds the function's size, and is greatest at an end of any interval."""
    span = _range(x)
    if not span.is_finite or span.low < _LEAST_ARGUMENT:
        return k.anything(x.shape)
    return k.up_to(product(max(size_at(span.low), size_at(span.high)), k.drift(ONE), 1.001), x)


def _polygamma(k: Kernel, order: int, x: FloatArray) -> FloatArray:
    if order != 1:
        raise NoRule("`polygamma` of this order")
    return _of_positive(lambda z: 1 / z + 1 / z / z + 1e-6, k, x)


def _erfinv(k: Kernel, x: FloatArray) -> FloatArray:
    return k.up_to(math.sqrt(-math.log1p(-x.size)) + 0.1 if x.size < 1 else math.inf, x)


formulas(
    "plain",
    {
        **dict.fromkeys(("remainder", "fmod"), _left_over),
        "lgamma": partial(_of_positive, lambda z: (z + 1) * abs(math.log(z)) + 1),
        "digamma": partial(_of_positive, lambda z: abs(math.log(z)) + 1 / z + 1),
        "polygamma": _polygamma,
        "erfinv": _erfinv,
    },
)


def greatest_score(k: Kernel, query: FloatArray, key: FloatArray, scale: float | None) -> float:
    return product(query.size, key.size, k.count(query.shape[-1]).high, max(abs(scale or 1), 1))


@rule("_scaled_dot_product_flash_attention_for_cpu", kind="moving")
def attention(
    k: Kernel,
    query: FloatArray,
    key: FloatArray,
    value: FloatArray,
    dropout: float,
    _is_causal: bool,
    attn_mask: FloatArray | None,
    scale: float | None,
) -> FloatArray:
    """Scores and sums are in float32 or better. A row that is all masked gives zeros."""
    if dropout or k.working is None:
        raise NoRule("this use of attention")
    if k.node.output:
        return k.anything(k.node.shape)
    scores, keys = greatest_score(k, query, key, scale), key.shape[-2]
    total = product(value.size, k.count(keys).high)
    mask = _range(attn_mask) if attn_mask else spans.FALSE
    is_safe = max(scores, total, mask.high) < k.working.largest / 8 and not mask.nan
    steps = ONE * 8 if k.is_half and k.count(keys).high < 2**12 else keys * 2
    return k.within(mixture(k, value, steps) if is_safe else spans.ANYTHING, query, key, value)
