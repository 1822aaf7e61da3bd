"""Softmax, normalisation, convolutions and distances, with their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

from symcheck.language.formats import FLOAT32

from ...graph import Node
from ...symbolic import terms
from ...symbolic.arrays import Dims
from ...symbolic.scalars import floordiv
from ...symbolic.terms import ONE, SymTerm
from ..numbers import spans
from ..values import FloatArray, Kernel, NoRule
from .reductions import greatest, inner, length, moments, norm, window
from .registry import rule


def _shifted(k: Kernel, x: FloatArray, dim: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The distances from the greatest entry, their exponentials, and the sum of those."""
    x = k.widely.value(x)
    gaps = x - greatest(x, dim)
    weights = gaps.exp()
    return gaps, weights, k.temporary(weights.sum(dim, keepdim=True))


@rule("_softmax")
def softmax(k: Kernel, x: FloatArray, dim: int, _half_to_float: object = None) -> FloatArray:
    """It may multiply by the reciprocal of the sum, and off the last axis store the weights."""
    _, weights, total = _shifted(k, x, dim)
    weights = weights if dim in (-1, x.rank - 1) else k.temporary(weights)
    return k.widely.approximate(k.apply("div", weights, total), 2, is_anchored=True)


@rule("_safe_softmax")
def safe_softmax(k: Kernel, x: FloatArray, dim: int) -> FloatArray:
    return k.where(greatest(x, dim).equals(-inf), 0, softmax(k, x, dim))


@rule("_log_softmax")
def log_softmax(k: Kernel, x: FloatArray, dim: int, _half_to_float: bool) -> FloatArray:
    gaps, _, total = _shifted(k, x, dim)
    return gaps - k.temporary(total.log())


@rule("_softmax_backward_data")
def softmax_backward(
    _: Kernel, grad: FloatArray, y: FloatArray, dim: int, _dtype: object
) -> FloatArray:
    return y * (grad - (grad * y).sum(dim, keepdim=True))


@rule("_log_softmax_backward_data")
def log_softmax_backward(
    _: Kernel, grad: FloatArray, y: FloatArray, dim: int, _dtype: object
) -> FloatArray:
    return grad - y.exp() * grad.sum(dim, keepdim=True)


# Normalisation.


def _statistics(x: FloatArray, dims: Dims, eps: float) -> tuple[FloatArray, FloatArray]:
    """The mean, and the reciprocal of the spread.

    The kernel joins the moments of its parts, starting from 0, and so squares the mean itself."""
    mean, squares = moments(x, dims)
    k = squares.kernel
    scale = k.call("power", squares.mean(dims, keepdim=True) + eps, -0.5)
    return mean, k.unless_near_overflow(scale, k.value(x) * x, squares.sum(dims))


def _standardized(
    x: FloatArray,
    mean: FloatArray,
    scale: FloatArray,
    weight: FloatArray | None,
    bias: FloatArray | None,
) -> FloatArray:
    """A kernel may compute `x * scale - mean * scale`, where large products cancel."""
    k = scale.kernel
    unit = (k.value(x) - mean) * scale
    unit = unit if weight is None else unit * weight
    factor = scale if weight is None else scale * abs(weight)  # which may vanish or overflow
    products = (abs(k.value(x)) + abs(mean)) * factor.max((k.working or FLOAT32).least_normal)
    unit = k.noisy(unit, products if bias is None else products + abs(bias), 4)
    return unit if bias is None else unit + bias


@rule("native_layer_norm")
def layer_norm(
    _: Kernel,
    x: FloatArray,
    shape: Sequence[SymTerm],
    weight: FloatArray | None,
    bias: FloatArray | None,
    eps: float,
) -> list[FloatArray]:
    mean, scale = _statistics(x, range(-len(shape), 0), eps)
    return [_standardized(x, mean, scale, weight, bias), mean, scale]


@rule("native_layer_norm_backward")
def layer_norm_backward(
    k: Kernel,
    grad: FloatArray,
    x: FloatArray,
    shape: Sequence[SymTerm],
    mean: FloatArray,
    scale: FloatArray,
    weight: FloatArray | None,
    _bias: FloatArray | None,
    _wanted: Sequence[bool],
) -> list[FloatArray]:
    w, dims = k.widely, range(-len(shape), 0)
    grad, x, mean, scale = map(w.value, (grad, x, mean, scale))
    pulled = grad if weight is None else grad * weight
    along = (pulled.sum(dims, True) * mean - (pulled * x).sum(dims, True)) * scale * scale * scale
    slope = along / x.count(dims)
    inputs = (
        scale * pulled
        + slope * x
        + (-slope * mean - pulled.sum(dims, True) * scale / x.count(dims))
    )
    leading = range(x.rank - len(shape) + 1)
    unit = _standardized(x, mean, scale, None, None)
    sums = [k.temporary(k.value(each).unsqueeze(0)) for each in (grad * unit, grad)]
    return [inputs, *(each.sum(leading, adding=k.adding_in_half) for each in sums)]


@rule("native_group_norm")
def group_norm(
    k: Kernel, x: FloatArray, weight: FloatArray | None, bias: FloatArray | None, *settings: Any
) -> list[FloatArray]:
    expect_channels_first(k.node.args[0])
    groups, eps = terms.const(settings[3]), settings[4]
    grouped = x.reshape((x.shape[0], groups, floordiv(x.shape[1], groups), *x.shape[2:]))
    mean, scale = _statistics(grouped, range(2, grouped.rank), eps)
    shape = (*grouped.shape[1:3], *[ONE] * (x.rank - 2))
    weight, bias = (each and each.reshape(shape) for each in (weight, bias))
    return [_standardized(grouped, mean, scale, weight, bias).reshape(x.shape), mean, scale]


def expect_channels_first(x: Node) -> None:
    """Otherwise group norm takes a variance as the mean of squares less the mean's square."""
    if len(x.shape) > 3 and (x.strides is None or (x.strides[1] is ONE and x.shape[1] is not ONE)):
        raise NoRule("group norm with the channels last")


def _range_in_half(k: Kernel, x: FloatArray) -> FloatArray:
    """A half batch norm stores other temporaries for each layout."""
    if not k.is_half:
        return x
    span = x.bounds.value
    slack = spans.product(span.size, k.drift(ONE) - 1)
    wide = spans.widened(spans.between(span.low, span.high), 0, slack)
    return k.within(wide.within(0 if span.low >= 0 else -inf, inf), x)


def _per_channel(x: FloatArray, values: FloatArray | None) -> FloatArray | None:
    return values and values.reshape((x.shape[1], *[ONE] * (x.rank - 2)))


@rule("native_batch_norm")
def batch_norm(
    k: Kernel,
    x: FloatArray,
    weight: FloatArray | None,
    bias: FloatArray | None,
    running_mean: FloatArray | None,
    running_variance: FloatArray | None,
    training: bool,
    _momentum: float,
    eps: float,
) -> FloatArray:
    mean, variance = _per_channel(x, running_mean), _per_channel(x, running_variance)
    if training or mean is None or variance is None:
        mean, scale = _statistics(x, [0, *range(2, x.rank)], eps)
    else:
        scale = k.approximate(1 / (variance + eps).sqrt())
    mean, scale = k.temporary(mean), k.temporary(scale)
    result = _standardized(x, mean, scale, _per_channel(x, weight), _per_channel(x, bias))
    if k.node.output == 0:
        return _range_in_half(k, result)
    if not training:
        return k.anything()
    return _range_in_half(k, (mean, scale)[k.node.output - 1].reshape(x.shape[1:2]))


@rule("native_batch_norm_backward")
def batch_norm_backward(
    k: Kernel,
    grad: FloatArray,
    x: FloatArray,
    weight: FloatArray | None,
    running_mean: FloatArray | None,
    running_variance: FloatArray | None,
    saved_mean: FloatArray,
    saved_scale: FloatArray,
    training: bool,
    eps: float,
    _wanted: Sequence[bool],
) -> FloatArray:
    dims = [0, *range(2, x.rank)]
    if not training:
        assert running_mean and running_variance
        saved_mean, saved_scale = running_mean, k.call("power", running_variance + eps, -0.5)
    mean, scale = (
        each.reshape((x.shape[1], *[ONE] * (x.rank - 2))) for each in (saved_mean, saved_scale)
    )
    along = ((x - mean) * grad).sum(dims, True)
    inputs = grad
    if training:
        inputs = grad - grad.mean(dims, True) - (x - mean) * (along * scale * scale / x.count(dims))
    inputs = inputs * scale * (_per_channel(x, weight) or 1)
    results = inputs, (along * scale).reshape(x.shape[1:2]), grad.sum(dims)
    return _range_in_half(k, results[k.node.output])


def _over_windows(
    k: Kernel, x: FloatArray, y: FloatArray, count: SymTerm, extra: FloatArray | None = None
) -> FloatArray:
    """Of a direct convolution: each result is a sum of at most `count` products."""
    if k.device != "cpu":  # it may use Fourier or Winograd transforms
        raise NoRule("a convolution on a GPU")
    shape = k.node.shape
    return inner(k, window(x, shape, count), window(y, shape, count), -1, extra)


def _without_axis(x: FloatArray, axis: int) -> SymTerm:
    return x.count([each for each in range(x.rank) if each != axis])


@rule("convolution", kind="plain")
def convolution(
    k: Kernel, x: FloatArray, weight: FloatArray, bias: FloatArray | None, *options: object
) -> FloatArray:
    extra = bias and bias.reshape((k.node.shape[1], *[ONE] * (x.rank - 2)))
    return _over_windows(k, x, weight, _without_axis(weight, 1 if options[3] else 0), extra)


@rule("convolution_backward", kind="plain")
def convolution_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, weight: FloatArray, *options: object
) -> FloatArray:
    is_transposed = options[4]
    if k.node.output == 0:
        return _over_windows(k, grad, weight, _without_axis(weight, 0 if is_transposed else 1))
    if k.node.output == 1:
        return _over_windows(k, grad, x, _without_axis(x if is_transposed else grad, 1))
    return grad.sum([0, *range(2, grad.rank)], adding=k.adding_in_half)


# Distances.


@rule("_cdist_forward")
def cdist(
    k: Kernel, x: FloatArray, y: FloatArray, p: float, _mode: int | None = None
) -> FloatArray:
    x, y = (k.widely.value(each) for each in (x.unsqueeze(-2), y.unsqueeze(-3)))
    if p != 2:
        return length(x - y, p, -1)
    # It may expand the square, and then large products cancel.
    gaps, sizes = x - y, abs(x) + abs(y)
    steps = k.count(x.shape[-1]).high + 4
    if k.is_half:
        return k.anything(k.node.shape)
    return k.noisy((gaps * gaps).sum(-1), (sizes * sizes).sum(-1), steps).max(0).sqrt()


@rule("dist")
def dist(k: Kernel, x: FloatArray, y: FloatArray, order: FloatArray) -> FloatArray:
    gaps = replace(x - y, kernel=k.widely)
    return norm(k, gaps, order)
