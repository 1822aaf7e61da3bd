"""Backward kernels of which only a range is stated, from the sizes of their operands."""

from __future__ import annotations

from math import inf
from typing import Any

from symcheck.language.formats import FLOAT32

from ...symbolic import terms
from ...symbolic.terms import ONE, SymTerm
from ..numbers import functions, spans
from ..numbers.spans import product
from ..values import FloatArray, Kernel, NoRule
from .layers import expect_channels_first
from .ranges import greatest_score, mixture
from .registry import formulas, rule

_SLACK = 8  # a rounding among the subnormal numbers can double a factor


def _sum_of(k: Kernel, count: SymTerm, *factors: float) -> float:
    """The size of a sum of so many products."""
    return product(_SLACK, k.count(count).high, k.drift(count), *factors)


def _spread(k: Kernel, grad: FloatArray, *settings: Any) -> FloatArray:
    """Each entry gets a share of some entries of the gradient, within its own plane."""
    name = k.node.primitive.removesuffix("_backward").removesuffix("_with_indices")
    if name.startswith("avg") and settings[-1] is not None:
        raise NoRule("`divisor_override`")
    count = terms.mul(*grad.shape[-int(name[-2]) :]) if name[-2].isdigit() else grad.count()
    return k.within(spans.multiply(mixture(k, grad, count), k.count(count)), grad)


_SPREADING = (
    *("avg_pool2d", "_adaptive_avg_pool2d", "max_pool2d_with_indices", "adaptive_max_pool2d"),
    *("upsample_nearest1d", "upsample_nearest2d", "upsample_linear1d", "upsample_bilinear2d"),
    *("reflection_pad1d", "reflection_pad2d", "replication_pad1d", "replication_pad2d", "unfold"),
)
formulas("moving", {f"{name}_backward": _spread for name in _SPREADING})
formulas(
    "fused",
    {
        "hardsigmoid_backward": lambda k, grad, x: k.up_to(grad.size, grad, x),
        "hardswish_backward": lambda k, grad, x: k.up_to(product(2, grad.size), grad, x),
        "glu_backward": lambda k, grad, x, _: k.up_to(
            product(2, grad.size, max(x.size, 1)), grad, x
        ),
    },
)


@rule("_cdist_backward", kind="moving")
def cdist_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, y: FloatArray, p: float, distance: FloatArray
) -> FloatArray:
    """Each row gets a sum of `grad * (x - y) / distance`, over the distances that are not 0."""
    if p not in (1, 2):
        raise NoRule("the gradient of a distance of this order")
    least = distance.bounds.value.within(5e-324, inf).low
    slope = 1.0 if p == 1 else spans.quotient(max(x.size + y.size, 1), min(least, 1))
    rows = y.shape[-2]
    size = product(grad.size, slope, k.count(rows).high, k.drift(rows))
    return k.up_to(size, grad, x, y, distance)


@rule("native_group_norm_backward", kind="moving")
def group_norm_backward(
    k: Kernel,
    grad: FloatArray,
    x: FloatArray,
    mean: FloatArray,
    scale: FloatArray,
    weight: FloatArray | None,
    *_: Any,
) -> FloatArray:
    """It multiplies `mean * sum(grad) - sum(grad * x)` by the cube of the scale, and then by x."""
    expect_channels_first(k.node.args[1])
    sources = grad, x, mean, scale, weight or x
    reach, gain = max(x.size + mean.size, 1), max(weight.size if weight else 1, 1)
    steep = max(scale.size, 1)
    factor = product(_SLACK, gain, reach, reach, steep, steep, steep, k.drift(ONE))
    working, count = k.working or FLOAT32, k.count(x.count()).high
    drift = functions.exp(product(working.unit, count))
    if product(factor, max(grad.size, 1), count, drift) > working.largest:
        return k.anything(k.node.shape)
    if k.node.output:
        return k.up_to(_sum_of(k, x.count(), grad.size, reach, steep), *sources)
    return k.up_to(product(factor, grad.size, drift), *sources)


@rule("_scaled_dot_product_flash_attention_for_cpu_backward", kind="moving")
def attention_backward(
    k: Kernel,
    grad: FloatArray,
    query: FloatArray,
    key: FloatArray,
    value: FloatArray,
    result: FloatArray,
    _logsumexp: FloatArray,
    _dropout: float,
    _is_causal: bool,
    attn_mask: FloatArray | None,
    scale: float | None,
) -> FloatArray:
    """It makes the weights again, from scores whose rounding may differ from the first time."""
    assert k.working and k.format
    width, keys = query.shape[-1], key.shape[-2]
    score = greatest_score(k, query, key, scale) + (
        attn_mask.bounds.value.finite.size if attn_mask else 0
    )
    weight = functions.exp(product(2 * k.working.unit, k.count(width).high + 8, score + 100))
    slope = product(
        _SLACK, weight, k.count(value.shape[-1]).high, grad.size, value.size + result.size
    )
    if max(slope, weight) > k.format.largest:
        return k.anything(k.node.shape)
    rows, gain = query.count([-3, -2]), max(abs(scale or 1), 1)
    sizes = [
        _sum_of(k, keys, slope, key.size, gain),
        _sum_of(k, rows, slope, query.size, gain),
        _sum_of(k, rows, weight, grad.size),
    ]
    return k.up_to(sizes[k.node.output] + k.format.least_normal, grad, query, key, value, result)
