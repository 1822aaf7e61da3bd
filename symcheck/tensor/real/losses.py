"""The losses that PyTorch computes in one kernel. It spells the others with simpler operations."""

from __future__ import annotations

from symcheck.language import composites
from symcheck.language.composites import log_sigmoid, sigmoid

from ..symbolic import numbers, scalars
from ..symbolic.arrays import Array, build, expect_fit, expect_same, pointwise, replaced
from ..symbolic.cases import unsupported
from ..symbolic.numbers import Number, at_most, choose, less, log, maximum
from ..symbolic.scalars import and_, not_, or_
from ..symbolic.terms import SymTerm
from .creation import full
from .elementwise import applied, check_none, if_finite
from .indexing import gather, one_hot, out_of_range
from .registry import rule

_NONE, _MEAN, _SUM = range(3)
_LEAST_VARIANCE = 1e-12  # the least divisor in the gradient of binary cross entropy


def _reduced(losses: Array, reduction: int, weight: Array | None = None) -> Array:
    if weight:
        expect_fit(weight.shape, losses.shape)
        losses = losses * weight
    return losses if reduction == _NONE else losses.mean() if reduction == _MEAN else losses.sum()


def _chained(grad: Array, slopes: Array, reduction: int) -> Array:
    return slopes * grad / slopes.count() if reduction == _MEAN else slopes * grad


@rule("mse_loss")
def mse(x: Array, target: Array, reduction: int) -> Array:
    return _reduced(pointwise(composites.mse_loss, x, target), reduction)


@rule("mse_loss_backward")
def mse_backward(grad: Array, x: Array, target: Array, reduction: int) -> Array:
    return _chained(grad, (x - target) * 2, reduction)


def _huber_slope(gap: Number, delta: float) -> Number:
    return numbers.minimum(maximum(gap, -delta), delta)


@rule("huber_loss")
def huber(x: Array, target: Array, reduction: int, delta: float) -> Array:
    return _reduced(pointwise(composites.huber_loss, x, target, delta), reduction)


@rule("huber_loss_backward")
def huber_backward(grad: Array, x: Array, target: Array, reduction: int, delta: float) -> Array:
    return _chained(grad, (x - target).map(lambda gap: _huber_slope(gap, delta)), reduction)


@rule("smooth_l1_loss")
def smooth_l1(x: Array, target: Array, reduction: int, beta: float) -> Array:
    return _reduced(pointwise(composites.smooth_l1_loss, x, target, beta), reduction)


@rule("smooth_l1_loss_backward")
def smooth_l1_backward(grad: Array, x: Array, target: Array, reduction: int, beta: float) -> Array:
    return huber_backward(grad, x, target, reduction, beta) / beta


@rule("soft_margin_loss")
def soft_margin(x: Array, target: Array, reduction: int) -> Array:
    expect_fit(target.shape, x.shape)
    return _reduced(-(x * target).map(log_sigmoid), reduction)


@rule("soft_margin_loss_backward")
def soft_margin_backward(grad: Array, x: Array, target: Array, reduction: int) -> Array:
    return if_finite(_chained(grad, -target * (-x * target).map(sigmoid), reduction), x, target)


@rule("binary_cross_entropy")
def binary_cross_entropy(x: Array, target: Array, weight: Array | None, reduction: int) -> Array:
    for values in (x, target):
        outside = values.map(lambda p: or_(not_(at_most(0, p)), not_(at_most(p, 1))))
        check_none(outside, "a probability is outside [0, 1]")
    losses = pointwise(lambda p, t: composites.binary_cross_entropy(p, t, log), x, target)
    return _reduced(losses, reduction, weight)


@rule("binary_cross_entropy_backward")
def binary_cross_entropy_backward(
    grad: Array, x: Array, target: Array, weight: Array | None, reduction: int
) -> Array:
    slopes = (x - target) / x.map(lambda p: maximum(p * (1 - p), _LEAST_VARIANCE))
    return _chained(grad, slopes * weight if weight else slopes, reduction)


@rule("binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(
    x: Array, target: Array, weight: Array | None, positive: Array | None, reduction: int
) -> Array:
    if positive:
        expect_fit(positive.shape, x.shape)
    losses = applied(composites.binary_cross_entropy_with_logits, x, target, positive)
    return _reduced(losses, reduction, weight)


def _class_axis(x: Array) -> int:
    return min(1, x.rank - 1)


def _weight_of(label: SymTerm, weight: Array | None) -> Number:
    return weight.at([label]) if weight else numbers.number(1)


@rule("nll_loss_forward", "nll_loss2d_forward")
def nll(
    x: Array, labels: Array, weight: Array | None, reduction: int, ignored: SymTerm
) -> list[Array]:
    axis = _class_axis(x)
    labels = labels if x.rank > 1 else labels.reshape(())
    expect_same(labels.shape, replaced(x.shape, axis))
    if weight:
        expect_same(weight.shape, [x.shape[axis]])
    label = labels.entry.term
    counted = not_(scalars.equal(label, ignored))
    fault = and_(counted, out_of_range(label, x.shape[axis]))
    check_none(Array(labels.shape, Number(fault)), "a label is out of range")

    def where_counted(value: Number) -> Array:
        return Array(labels.shape, choose(counted, choose(fault, 0, value), 0))

    picked = x.at((*labels.indices[:axis], label, *labels.indices[axis:]))
    losses = where_counted(-picked * _weight_of(label, weight))
    total = where_counted(_weight_of(label, weight)).sum()
    return [losses.sum() / total if reduction == _MEAN else _reduced(losses, reduction), total]


@rule("nll_loss_backward", "nll_loss2d_backward")
def nll_backward(
    grad: Array,
    x: Array,
    labels: Array,
    weight: Array | None,
    reduction: int,
    ignored: SymTerm,
    total: Array,
) -> Array:
    axis = _class_axis(x)
    labels = labels if x.rank > 1 else labels.reshape(())
    grad = (grad / total if reduction == _MEAN else grad).expand(labels.shape)

    def entry(i: tuple[SymTerm, ...]) -> Number:
        label = labels.at(replaced(i, axis)).term
        hit = and_(not_(scalars.equal(label, ignored)), scalars.equal(label, i[axis]))
        return choose(hit, -grad.at(replaced(i, axis)) * _weight_of(i[axis], weight), 0)

    return build(x.shape, entry)


def _margins(x: Array, labels: Array, margin: Array, weight: Array | None) -> list[Array]:
    """By how much each wrong class is within the margin, the labels, and each sample's weight."""
    if x.rank != 2:
        unsupported("`multi_margin_loss` of one sample")
    expect_same(labels.shape, x.shape[:1])
    truth = one_hot(labels, x.shape[1])
    gaps = margin - gather(x, 1, labels.unsqueeze(1)) + x
    gaps = pointwise(lambda gap, true: choose(and_(true.zero, less(0, gap)), gap, 0), gaps, truth)
    if weight:
        expect_same(weight.shape, x.shape[1:])
    return [gaps, truth, gather(weight, 0, labels) if weight else full(labels.shape, 1)]


@rule("multi_margin_loss")
def multi_margin(
    x: Array, labels: Array, p: Array, margin: Array, weight: Array | None, reduction: int
) -> Array:
    gaps, _, weights = _margins(x, labels, margin, weight)
    return _reduced(pointwise(numbers.power, gaps, p).mean(1), reduction, weights)


@rule("multi_margin_loss_backward")
def multi_margin_backward(
    grad: Array,
    x: Array,
    labels: Array,
    p: Array,
    margin: Array,
    weight: Array | None,
    reduction: int,
) -> Array:
    gaps, truth, weights = _margins(x, labels, margin, weight)
    slopes = pointwise(lambda z, p: choose(z.zero, 0, p * numbers.power(z, p - 1)), gaps, p)
    scale = _chained(grad, weights, reduction).unsqueeze(1) / x.shape[1]
    return if_finite((slopes - truth * slopes.sum(1, keepdim=True)) * scale, x, scale)
