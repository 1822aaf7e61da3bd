"""Softmax, normalisation, convolutions and distances, with their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

from symcheck.language.formats import FLOAT32

from ...symbolic import terms
from ...symbolic.arrays import Dims
from ...symbolic.scalars import floordiv
from ...symbolic.terms import ONE, Term
from ..values import Kernel, NoRule, Value
from .reductions import greatest, inner, length, moments, norm, window
from .registry import rule


def _shifted(k: Kernel, x: Value, dim: int) -> tuple[Value, Value, Value]:
    """The distances from the greatest entry, their exponentials, and the sum of those."""
    x = k.widely.value(x)
    gaps = x - greatest(x, dim)
    weights = gaps.exp()
    return gaps, weights, k.temporary(weights.sum(dim, keepdim=True))


@rule("_softmax")
def softmax(k: Kernel, x: Value, dim: int, _half_to_float: object = None) -> Value:
    """It may multiply by the reciprocal of the sum."""
    _, weights, total = _shifted(k, x, dim)
    return k.widely.approximate(k.apply("div", weights, total), 2, is_anchored=True)


@rule("_safe_softmax")
def safe_softmax(k: Kernel, x: Value, dim: int) -> Value:
    return k.where(greatest(x, dim).equals(-inf), 0, softmax(k, x, dim))


@rule("_log_softmax")
def log_softmax(k: Kernel, x: Value, dim: int, _half_to_float: bool) -> Value:
    gaps, _, total = _shifted(k, x, dim)
    return gaps - k.temporary(total.log())


@rule("_softmax_backward_data")
def softmax_backward(_: Kernel, grad: Value, y: Value, dim: int, _dtype: object) -> Value:
    return y * (grad - (grad * y).sum(dim, keepdim=True))


@rule("_log_softmax_backward_data")
def log_softmax_backward(_: Kernel, grad: Value, y: Value, dim: int, _dtype: object) -> Value:
    return grad - y.exp() * grad.sum(dim, keepdim=True)


# Normalisation.


def _statistics(x: Value, dims: Dims, eps: float) -> tuple[Value, Value]:
    """The mean, and the reciprocal of the spread.

    The kernel joins the moments of its parts, starting from 0, and so squares the mean itself."""
    mean, squares = moments(x, dims)
    k = squares.kernel
    scale = k.call("power", squares.mean(dims, keepdim=True) + eps, -0.5)
    return mean, k.unless_near_overflow(scale, k.value(x) * x, squares.sum(dims))


def _standardized(
    x: Value, mean: Value, scale: Value, weight: Value | None, bias: Value | None
) -> Value:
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
    _: Kernel, x: Value, shape: Sequence[Term], weight: Value | None, bias: Value | None, eps: float
) -> list[Value]:
    mean, scale = _statistics(x, range(-len(shape), 0), eps)
    return [_standardized(x, mean, scale, weight, bias), mean, scale]


@rule("native_layer_norm_backward")
def layer_norm_backward(
    k: Kernel,
    grad: Value,
    x: Value,
    shape: Sequence[Term],
    mean: Value,
    scale: Value,
    weight: Value | None,
    _bias: Value | None,
    _wanted: Sequence[bool],
) -> list[Value]:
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
    k: Kernel, x: Value, weight: Value | None, bias: Value | None, *settings: Any
) -> list[Value]:
    strides = k.node.args[0].strides
    if x.rank > 3 and (strides is None or (strides[1] is ONE and x.shape[1] is not ONE)):
        raise NoRule("group norm with the channels last")  # it subtracts the mean's square
    groups, eps = terms.const(settings[3]), settings[4]
    grouped = x.reshape((x.shape[0], groups, floordiv(x.shape[1], groups), *x.shape[2:]))
    mean, scale = _statistics(grouped, range(2, grouped.rank), eps)
    shape = (*grouped.shape[1:3], *[ONE] * (x.rank - 2))
    weight, bias = (each and each.reshape(shape) for each in (weight, bias))
    return [_standardized(grouped, mean, scale, weight, bias).reshape(x.shape), mean, scale]


def _per_channel(x: Value, values: Value | None) -> Value | None:
    return values and values.reshape((x.shape[1], *[ONE] * (x.rank - 2)))


@rule("native_batch_norm")
def batch_norm(
    k: Kernel,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    running_mean: Value | None,
    running_variance: Value | None,
    training: bool,
    _momentum: float,
    eps: float,
) -> list[Value]:
    if k.is_half:
        raise NoRule("batch norm in a half type")
    mean, variance = _per_channel(x, running_mean), _per_channel(x, running_variance)
    if training or mean is None or variance is None:
        mean, scale = _statistics(x, [0, *range(2, x.rank)], eps)
    else:
        scale = k.call("power", variance + eps, -0.5)
    result = _standardized(x, mean, scale, _per_channel(x, weight), _per_channel(x, bias))
    if not training:
        return [result, k.anything(), k.anything()]
    return [result, mean.reshape(x.shape[1:2]), scale.reshape(x.shape[1:2])]


@rule("native_batch_norm_backward")
def batch_norm_backward(
    k: Kernel,
    grad: Value,
    x: Value,
    weight: Value | None,
    running_mean: Value | None,
    running_variance: Value | None,
    saved_mean: Value,
    saved_scale: Value,
    training: bool,
    eps: float,
    _wanted: Sequence[bool],
) -> list[Value]:
    if k.is_half:
        raise NoRule("batch norm in a half type")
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
    return [inputs, (along * scale).reshape(x.shape[1:2]), grad.sum(dims)]


@rule("convolution", kind="plain")
def convolution(k: Kernel, x: Value, weight: Value, bias: Value | None, *options: object) -> Value:
    """Of a direct convolution: each result is a sum over a window."""
    if k.device != "cpu" or options[3]:  # a GPU may use Fourier or Winograd transforms
        raise NoRule("a transposed convolution, or one on a GPU")
    shape, count = k.node.shape, terms.mul(*weight.shape[1:])
    extra = bias and bias.reshape((shape[1], *[ONE] * (len(shape) - 2)))
    return inner(k, window(x, shape, count), window(weight, shape, count), -1, extra)


# Distances.


@rule("_cdist_forward")
def cdist(k: Kernel, x: Value, y: Value, p: float, _mode: int | None = None) -> Value:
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
def dist(k: Kernel, x: Value, y: Value, order: Value) -> Value:
    gaps = replace(x - y, kernel=k.widely)
    return norm(k, gaps, order)
