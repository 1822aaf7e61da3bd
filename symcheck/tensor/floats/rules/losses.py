"""The losses that PyTorch computes in one kernel."""

from __future__ import annotations

from dataclasses import replace

from symcheck.language.formats import FLOAT32, FLOAT64, FORMATS

from ...symbolic import scalars
from ...symbolic.arrays import indices_of
from ...symbolic.cases import truth
from ...symbolic.terms import SymTerm
from ..numbers import spans
from ..numbers.errors import NONE
from ..values import FloatArray, Kernel, NoRule
from .elementwise import log_sigmoid
from .moving import one_hot
from .registry import rule

_NONE, _MEAN, _SUM = range(3)
_LEAST_LOG = -100  # binary cross entropy clamps its logarithms here
_LEAST_VARIANCE = 1e-12  # and the divisor of its gradient here


def _reduced(losses: FloatArray, reduction: int, weight: FloatArray | None = None) -> FloatArray:
    losses = losses if weight is None else losses * weight
    if reduction == _NONE:
        return losses
    k = losses.kernel
    return (
        k.widely.value(losses).mean() if reduction == _MEAN else losses.sum(adding=k.adding_in_half)
    )


def _chained(grad: FloatArray, slopes: FloatArray, reduction: int, factor: float = 1) -> FloatArray:
    """The factor and the number of entries are made one number first."""
    k = slopes.kernel
    if reduction != _MEAN:
        return slopes * factor * grad
    share = k.temporary(k.widely.approximate(k.widely.value(factor) / slopes.count(), 1))
    return slopes * share * grad


@rule("mse_loss")
def mse(_: Kernel, x: FloatArray, target: FloatArray, reduction: int) -> FloatArray:
    gap = x - target
    return _reduced(gap * gap, reduction)


@rule("mse_loss_backward")
def mse_backward(
    _: Kernel, grad: FloatArray, x: FloatArray, target: FloatArray, reduction: int
) -> FloatArray:
    return _chained(grad, x - target, reduction, 2)


@rule("huber_loss")
def huber(k: Kernel, x: FloatArray, target: FloatArray, reduction: int, delta: float) -> FloatArray:
    size = abs(x - target)
    linear = (size - k.value(delta) * 0.5) * delta
    return _reduced(k.where(size < delta, size * 0.5 * size, linear), reduction)


@rule("huber_loss_backward")
def huber_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, target: FloatArray, reduction: int, delta: float
) -> FloatArray:
    return _chained(grad, (x - target).max(-delta).min(delta), reduction)


@rule("smooth_l1_loss")
def smooth_l1(
    k: Kernel, x: FloatArray, target: FloatArray, reduction: int, beta: float
) -> FloatArray:
    size = abs(x - target)
    if not beta:
        return _reduced(size, reduction)
    return _reduced(
        k.where(size < beta, size * 0.5 * size / beta, size - k.value(beta) * 0.5), reduction
    )


@rule("smooth_l1_loss_backward")
def smooth_l1_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, target: FloatArray, reduction: int, beta: float
) -> FloatArray:
    return _chained(grad, (x - target).max(-beta).min(beta), reduction) / beta


def _in_narrowest_type(k: Kernel, *operands: FloatArray) -> list[FloatArray]:
    """For a chain of other kernels: half logits stay so for some steps, whatever the labels."""
    formats = {FORMATS[node.dtype] for node in k.node.operands if node.dtype in FORMATS}
    if len(formats - {FLOAT32}) > 1 or formats == {FLOAT32, FLOAT64}:
        raise NoRule(f"`{k.node.primitive}` of these mixed types")
    k = replace(k, format=min(formats, key=lambda format: format.digits))
    return list(map(k.value, operands))


@rule("soft_margin_loss")
def soft_margin(k: Kernel, x: FloatArray, target: FloatArray, reduction: int) -> FloatArray:
    x, target = _in_narrowest_type(k, x, target)
    return _reduced((-x * target).exp().log1p(), reduction)


@rule("soft_margin_loss_backward")
def soft_margin_backward(
    k: Kernel, grad: FloatArray, x: FloatArray, target: FloatArray, reduction: int
) -> FloatArray:
    x, target = _in_narrowest_type(k, x, target)
    odds = (-target * x).exp()
    return _chained(grad, -target * odds, reduction) / (odds + 1)


def _expect_probabilities(*tensors: FloatArray) -> None:
    for tensor in tensors:
        span = tensor.bounds.value
        if span.within(0, 1) != span:
            raise NoRule("`binary_cross_entropy` of a number that may be outside [0, 1]")


@rule("binary_cross_entropy")
def binary_cross_entropy(
    _: Kernel, x: FloatArray, target: FloatArray, weight: FloatArray | None, reduction: int
) -> FloatArray:
    _expect_probabilities(x, target)
    losses = (target - 1) * (-x).log1p().max(_LEAST_LOG) - target * x.log().max(_LEAST_LOG)
    return _reduced(losses, reduction, weight)


@rule("binary_cross_entropy_backward")
def binary_cross_entropy_backward(
    k: Kernel,
    grad: FloatArray,
    x: FloatArray,
    target: FloatArray,
    weight: FloatArray | None,
    reduction: int,
) -> FloatArray:
    _expect_probabilities(x, target)
    slopes = grad * (x - target) / ((1 - x) * x).max(_LEAST_VARIANCE)
    slopes = slopes if weight is None else slopes * weight
    return (
        k.widely.approximate(k.widely.value(slopes) / x.count(), 1)
        if reduction == _MEAN
        else slopes
    )


@rule("binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(
    k: Kernel,
    x: FloatArray,
    target: FloatArray,
    weight: FloatArray | None,
    positive: FloatArray | None,
    reduction: int,
) -> FloatArray:
    x, target = _in_narrowest_type(k, x, target)
    logs = log_sigmoid(x)
    logs = logs if positive is None else logs * ((x.kernel.value(positive) - 1) * target + 1)
    return _reduced((1 - target) * x - logs, reduction, weight)


@rule("multi_margin_loss", flags=(1,))
def multi_margin(
    k: Kernel,
    x: FloatArray,
    labels: FloatArray,
    p: FloatArray,
    margin: FloatArray,
    weight: FloatArray | None,
    reduction: int,
) -> FloatArray:
    """A range alone. Each row adds up its hinges, and then divides by the number of classes."""
    if labels.bounds.error != NONE:
        raise NoRule("labels that depend on rounding")
    gap = 2 * x.size + margin.size
    hinge = spans.product(gap, gap if p.size > 1 else 1, max(weight.size, 1) if weight else 1)
    hinge = spans.product(max(hinge, 1), k.drift(x.count()))
    total = k.up_to(spans.product(hinge, k.count(x.count()).high), x, weight or x)
    is_empty = k.count(x.count()).low < 1
    return k.anything() if is_empty else total


def _counted(k: Kernel, labels: FloatArray, position: int, ignored: SymTerm) -> FloatArray:
    if labels.bounds.error != NONE:
        raise NoRule("labels that depend on rounding")
    label = k.node.args[position].exact.entry.term
    if (known := scalars.equal(label, ignored)).op == "const":
        return k.condition(labels.shape, lambda _: truth(not known.data))
    return ~k.exactly.value(labels).equals(ignored)


@rule("nll_loss_forward", "nll_loss2d_forward", flags=(1,))
def nll(
    k: Kernel,
    x: FloatArray,
    labels: FloatArray,
    weight: FloatArray | None,
    reduction: int,
    ignored: SymTerm,
) -> list[FloatArray]:
    if x.rank < 2:
        raise NoRule("`nll_loss` of one sample")
    counted, i = _counted(k, labels, 1, ignored), indices_of(labels.shape)
    label = k.node.args[1].exact.entry.term
    losses = -FloatArray(k, labels.shape, x.at((i[0], label, *i[1:])))
    if weight is None:
        total = k.after(k.exactly.value(counted).sum())
        if counted.bounds.value.only == 1:
            total = k.value(labels.count())
    else:
        weights = FloatArray(k, labels.shape, weight.at([label]))
        losses, total = losses * weights, k.where(counted, weights, 0).sum(adding=k.adding_in_half)
    losses = k.where(counted, losses, 0)
    return [
        losses
        if reduction == _NONE
        else _reduced(losses, _SUM) / (total if reduction == _MEAN else 1),
        total,
    ]


@rule("nll_loss_backward", "nll_loss2d_backward", flags=(2,))
def nll_backward(
    k: Kernel,
    grad: FloatArray,
    x: FloatArray,
    labels: FloatArray,
    weight: FloatArray | None,
    reduction: int,
    ignored: SymTerm,
    total: FloatArray,
) -> FloatArray:
    if x.rank < 2:
        raise NoRule("`nll_loss` of one sample")
    counted = _counted(k, labels, 2, ignored).unsqueeze(1)
    slope = -(grad / total if reduction == _MEAN else grad).expand(labels.shape).unsqueeze(1)
    if weight is not None:
        slope = slope * weight.read(x.shape, lambda i: i[1:2])
    return k.where(one_hot(labels, k.node.args[2], x.shape[1], 1), k.where(counted, slope, 0), 0)
