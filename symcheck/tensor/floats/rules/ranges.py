"""Kernels whose steps vary with the sizes and the processor, so that only a range is stated."""

from __future__ import annotations

import math
from typing import Any

from ...symbolic import terms
from ...symbolic.terms import ONE, Term
from .. import spans
from ..spans import Span, between, product
from ..values import Kernel, NoRule, Value
from .registry import formulas, rule

_SHIFT = 1.0  # more than rounding adds to the logarithm of a sum of exponentials, or takes from it


def _range(x: Value) -> Span:
    return x.bounds.value


def _mixture(k: Kernel, x: Value, steps: Term) -> Span:
    """Of entries and zeros, with weights from 0 up that add up to at most 1."""
    span = _range(x)
    lost = product(k.count(steps).high, k.format.least) if k.format else 0  # on subnormal numbers
    below, up = (
        product(end + lost, k.drift(steps)) if end > 0 else 0 for end in (-span.low, span.high)
    )
    return between(-below, up)


def _averaged(k: Kernel, x: Value, *settings: Any) -> Value:
    """The sum is taken first. It has at most as many items as a plane of the input has."""
    if k.node.primitive.startswith("avg") and settings[-1] is not None:
        raise NoRule("`divisor_override`")
    count = terms.mul(*x.shape[-int(k.node.primitive[-2]) :])
    if k.within(spans.multiply(_mixture(k, x, count), k.count(count)), x).bounds.value.nan:
        return k.anything(k.node.shape)
    return k.within(_mixture(k, x, count), x)


def _picked(k: Kernel, x: Value, *_: Any) -> Value:
    if k.node.output:
        raise NoRule(f"the positions that `{k.node.primitive}` gives")
    return k.within(_range(x), x)


def _max_pool(k: Kernel, x: Value, *settings: Any) -> Value:
    padding, dilation = settings[2:4]
    if any(padding) and max(dilation) > 1:  # a window may hold nothing but padding
        raise NoRule("a maximum over a window that is padded and dilated")
    return _picked(k, x)


def _interpolated(k: Kernel, x: Value, *_: Any) -> Value:
    return k.within(_mixture(k, x, ONE * 32), x)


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


def _multiplied(k: Kernel, x: Value, dim: int | None = None, *_: Any) -> Value:
    count = x.count(dim)
    size = _range(x).size
    most = (
        1.0
        if size <= 1
        else spans.above(product(spans.power(size, k.count(count).high), k.drift(count)))
    )
    return k.within(between(0.0 if _range(x).low >= 0 else -most, most), x)


formulas("casting", {"prod": _multiplied})


@rule("logcumsumexp", kind="casting")
def logcumsumexp(k: Kernel, x: Value, dim: int) -> Value:
    """Each step takes the greater of two, and adds at most log(2)."""
    span, count = _range(x), x.count(dim)
    top = product(
        max(span.high, 0) + product(k.count(count).high, math.log(2)) + _SHIFT, k.drift(count)
    )
    return k.within(between(span.low, top), x)


@rule("_scaled_dot_product_flash_attention_for_cpu", kind="moving")
def attention(
    k: Kernel,
    query: Value,
    key: Value,
    value: Value,
    dropout: float,
    _is_causal: bool,
    attn_mask: Value | None,
    scale: float | None,
) -> Value:
    """Scores and sums are in float32 or better. A row that is all masked gives zeros."""
    if dropout or k.node.output or k.working is None:
        raise NoRule("this use of attention")
    width, keys = query.shape[-1], key.shape[-2]
    scores = product(
        _range(query).size, _range(key).size, k.count(width).high, max(abs(scale or 1), 1)
    )
    total = product(_range(value).size, k.count(keys).high)
    mask = _range(attn_mask) if attn_mask else spans.FALSE
    is_safe = max(scores, total, mask.high) < k.working.largest / 8 and not mask.nan
    steps = ONE * 8 if k.is_half and k.count(keys).high < 2**12 else keys * 2
    return k.within(_mixture(k, value, steps) if is_safe else spans.ANYTHING, query, key, value)


@rule("_cdist_backward", kind="moving")
def cdist_backward(k: Kernel, grad: Value, x: Value, y: Value, p: float, distance: Value) -> Value:
    """Each row gets a sum of `grad * (x - y) / distance`, over the distances that are not 0."""
    if p not in (1, 2):
        raise NoRule("the gradient of a distance of this order")
    least = _range(distance).within(5e-324, math.inf).low
    slope = (
        1.0 if p == 1 else spans.quotient(max(_range(x).size + _range(y).size, 1), min(least, 1))
    )
    rows = y.shape[-2]
    return k.up_to(
        product(_range(grad).size, slope, k.count(rows).high, k.drift(rows)), grad, x, y, distance
    )
