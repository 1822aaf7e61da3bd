"""Softmax, normalisation and distances, with their gradients."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..symbolic import numbers
from ..symbolic.arrays import Array, Dims, array, build, expect_same, pointwise
from ..symbolic.cases import Refused, same, truth, unsupported
from ..symbolic.numbers import NAN, Number, choose
from ..symbolic.scalars import div, floordiv, is_zero, less, mod, or_
from ..symbolic.terms import FALSE, ONE, ZERO, SymTerm, const
from .creation import full
from .elementwise import if_finite, vague
from .indexing import index, index_put
from .reductions import logsumexp, norm, var
from .registry import rule
from .views import transpose
from .windows import expect_filled


def _spoiled(result: Array, x: Array, dim: int) -> Array:
    """One NaN or +inf makes the whole row of a softmax NaN."""
    rows = x.map(lambda x: or_(x.nan, x.plus_infinity)).any(dim, keepdim=True)
    return pointwise(lambda y, row: choose(row.value, NAN, y), result, rows)


@rule("_softmax")
def softmax(x: Array, dim: int, _half_to_float: bool) -> Array:
    if same(x.count(dim), 0):
        return x
    weights = x.map(numbers.exp)

    def share(weight: Number, total: Number) -> Number:
        """The total is 0 only in a row that is masked throughout, and no share is infinite."""
        quotient = div(weight.term, total.term)
        is_blank = FALSE if x.entry.bad is FALSE else is_zero(total.term)
        return choose(is_blank, NAN, quotient)

    return _spoiled(pointwise(share, weights, weights.sum(dim, keepdim=True)), x, dim)


@rule("_log_softmax")
def log_softmax(x: Array, dim: int, _half_to_float: bool) -> Array:
    return _spoiled(x - logsumexp(x, dim, keepdim=True), x, dim)


@rule("_softmax_backward_data")
def softmax_backward(grad: Array, y: Array, dim: int, _dtype: object) -> Array:
    return y * (grad - (grad * y).sum(dim, keepdim=True))


@rule("_log_softmax_backward_data")
def log_softmax_backward(grad: Array, y: Array, dim: int, _dtype: object) -> Array:
    return grad - y.map(numbers.exp) * grad.sum(dim, keepdim=True)


# Normalisation.


def _moments(x: Array, dims: Dims) -> tuple[Array, Array]:
    mean = x.mean(dims, keepdim=True)
    return mean, ((x - mean) * (x - mean)).mean(dims, keepdim=True)


def _affine(x: Array, weight: Array | None, bias: Array | None) -> Array:
    x = x * weight if weight else x
    return x + bias if bias else x


def _standardized_backward(grad: Array, unit: Array, scale: Array, dims: Dims) -> Array:
    """The gradient through subtracting the mean and scaling by the spread; `unit` is the result."""
    along = unit * (grad * unit).mean(dims, keepdim=True)
    return (grad - grad.mean(dims, keepdim=True) - along) * scale


def _per_channel(x: Array, values: Array | None) -> Array | None:
    if values is None:
        return None
    expect_same([values.count()], [x.shape[1]])
    return values.reshape((x.shape[1], *[ONE] * (x.rank - 2)))


def _batch_statistics(
    x: Array, mean: Array | None, variance: Array | None, training: bool, eps: float
) -> tuple[Array, Array, list[int]]:
    dims = [0, *range(2, x.rank)]
    mean, variance = _per_channel(x, mean), _per_channel(x, variance)
    if training or mean is None or variance is None:
        mean, variance = _moments(x, dims)
    return mean, (variance + eps).map(numbers.sqrt), dims


@rule("native_batch_norm")
def batch_norm(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    running_mean: Array | None,
    running_variance: Array | None,
    training: bool,
    _momentum: float,
    eps: float,
) -> list[Array]:
    mean, spread, _ = _batch_statistics(x, running_mean, running_variance, training, eps)
    result = vague(_affine((x - mean) / spread, _per_channel(x, weight), _per_channel(x, bias)))
    if not training:
        return [result, full([ZERO], 0), full([ZERO], 0)]
    return [result, *(vague(each).reshape(x.shape[1:2]) for each in (mean, array(1) / spread))]


def running_statistics(x: Array, mean: Array, variance: Array, momentum: float) -> list[Array]:
    """What they are after a step of training."""
    dims = [0, *range(2, x.rank)]
    news = x.mean(dims), var(x, dims, None, keepdim=False)
    rate = numbers.number(momentum)
    return [
        old * (1 - rate) + new.reshape(old.shape) * rate
        for old, new in zip((mean, variance), news, strict=True)
    ]


@rule("native_batch_norm_backward")
def batch_norm_backward(
    grad: Array,
    x: Array,
    weight: Array | None,
    running_mean: Array | None,
    running_variance: Array | None,
    _saved_mean: Array | None,
    _saved_scale: Array | None,
    training: bool,
    eps: float,
    _wanted: Sequence[bool],
) -> list[Array]:
    mean, spread, dims = _batch_statistics(x, running_mean, running_variance, training, eps)
    unit, scale = (x - mean) / spread, (_per_channel(x, weight) or array(1)) / spread
    inputs = _standardized_backward(grad, unit, scale, dims) if training else grad * scale
    return [inputs, (grad * unit).sum(dims), grad.sum(dims)]


@rule("native_layer_norm")
def layer_norm(
    x: Array, shape: Sequence[SymTerm], weight: Array | None, bias: Array | None, eps: float
) -> list[Array]:
    for given in (x.shape[-len(shape) :], *(each.shape for each in (weight, bias) if each)):
        expect_same(given, shape)
    mean, variance = _moments(x, range(-len(shape), 0))
    spread = (variance + eps).map(numbers.sqrt)
    return [vague(_affine((x - mean) / spread, weight, bias)), vague(mean), array(1) / spread]


@rule("native_layer_norm_backward")
def layer_norm_backward(
    grad: Array,
    x: Array,
    shape: Sequence[SymTerm],
    mean: Array,
    scale: Array,
    weight: Array | None,
    _bias: Array | None,
    _wanted: Sequence[bool],
) -> list[Array]:
    unit = (x - mean) * scale
    inputs = _standardized_backward(_affine(grad, weight, None), unit, scale, range(-len(shape), 0))
    leading = range(x.rank - len(shape) + 1)
    return [inputs, (grad * unit).unsqueeze(0).sum(leading), grad.unsqueeze(0).sum(leading)]


def _grouped(x: Array, groups: int) -> Array:
    """By sample, group, channel of the group, and whatever else."""
    expect_filled(x.shape[1:])
    if not same(mod(x.shape[1], const(groups)), 0):
        raise Refused("the groups do not divide the channels")
    return x.reshape((x.shape[0], const(groups), floordiv(x.shape[1], const(groups)), *x.shape[2:]))


@rule("native_group_norm")
def group_norm(x: Array, weight: Array | None, bias: Array | None, *settings: Any) -> list[Array]:
    grouped, eps = _grouped(x, settings[3]), settings[4]
    mean, variance = _moments(grouped, range(2, grouped.rank))
    spread = (variance + eps).map(numbers.sqrt)
    unit = ((grouped - mean) / spread).reshape(x.shape)
    saved = (vague(each).reshape(grouped.shape[:2]) for each in (mean, array(1) / spread))
    return [vague(_affine(unit, _per_channel(x, weight), _per_channel(x, bias))), *saved]


@rule("native_group_norm_backward")
def group_norm_backward(
    grad: Array, x: Array, mean: Array, scale: Array, weight: Array | None, *settings: Any
) -> list[Array]:
    grouped, dims = _grouped(x, settings[3]), [0, *range(2, x.rank)]
    mean, scale = (each.reshape((*each.shape, *[ONE] * (x.rank - 1))) for each in (mean, scale))
    unit = (grouped - mean) * scale
    weighted = _grouped(_affine(grad, _per_channel(x, weight), None), settings[3])
    inputs = _standardized_backward(weighted, unit, scale, range(2, grouped.rank))
    return [inputs.reshape(x.shape), (grad * unit.reshape(x.shape)).sum(dims), grad.sum(dims)]


# Distances.


def _differences(x: Array, y: Array) -> Array:
    expect_same(x.shape[-1:], y.shape[-1:])
    return x.unsqueeze(-2) - y.unsqueeze(-3)


@rule("_cdist_forward")
def cdist(x: Array, y: Array, p: float, _mode: int | None = None) -> Array:
    return norm(_differences(x, y), array(p), -1)


@rule("_cdist_backward")
def cdist_backward(grad: Array, x: Array, y: Array, p: float, distance: Array) -> Array:
    return if_finite(_distance_slopes(grad, x, y, p, distance), grad, x, y)


def _distance_slopes(grad: Array, x: Array, y: Array, p: float, distance: Array) -> Array:
    if p == 1:
        return (_differences(x, y).map(numbers.sign) * grad.unsqueeze(-1)).sum(-2)

    def slope(grad: Number, step: Number, length: Number) -> Number:
        size, side = numbers.absolute(step), numbers.sign(step)
        if p == 2:
            return choose(length.zero, 0, grad * step / length)
        if p == math.inf:
            return choose(numbers.equal(size, length), grad * side, 0)
        share = numbers.power(size / length, numbers.number(p) - 1)
        return choose(or_(step.zero, truth(p == 0)), 0, grad * side * share)

    return pointwise(slope, grad.unsqueeze(-1), _differences(x, y), distance.unsqueeze(-1)).sum(-2)


def _pairs(x: Array) -> Array:
    return build([x.shape[0]] * 2, lambda i: less(*i))


@rule("_pdist_forward")
def pdist(x: Array, p: float) -> Array:
    return index(cdist(x, x, p), [_pairs(x)])


@rule("_pdist_backward")
def pdist_backward(grad: Array, x: Array, p: float, _distance: Array) -> Array:
    if same(x.shape[0], 0):
        unsupported("the gradient of `pdist` of no rows, which crashes PyTorch,")
    upper = index_put(full(_pairs(x).shape, 0), [_pairs(x)], grad, accumulate=False)
    return cdist_backward(upper + transpose(upper).read(upper), x, x, p, cdist(x, x, p))
