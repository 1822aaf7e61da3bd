"""`torch.nn.functional`, with PyTorch's own thresholds and epsilons."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from symcheck.language import composites, core
from symcheck.language.errors import Misuse
from symcheck.language.ops import indexing, layout, reductions, scalars, tensors, types
from symcheck.language.ops.builder import Builder, Typed, at, length, literal, shape
from symcheck.language.ops.convert import choose, convert, in_range, within
from symcheck.language.ops.formulas import Formula, entrywise
from symcheck.language.reader.library import tensor_functions, written

_IGNORED = literal(-100)
_ZERO, _ONE, _TWO, _FALSE = literal(0), literal(1), literal(2), literal(False)
_SLOPE, _LINEAR_FROM = literal(Fraction("0.01")), literal(20)
_NORM_EPS, _COSINE_EPS = literal(Fraction("1e-12")), literal(Fraction("1e-8"))
_DISTANCE_EPS = literal(Fraction("1e-6"))


# Activations.


def _leaky_relu(b: Builder, x: Typed, negative_slope: Typed = _SLOPE) -> Typed:
    return entrywise(b, composites.leaky_relu, x, negative_slope)


def _elu(b: Builder, x: Typed, alpha: Typed = _ONE) -> Typed:
    return entrywise(b, composites.elu, x, alpha)


def _gelu(b: Builder, x: Typed, approximate: str = "none") -> Typed:
    if approximate not in ("none", "tanh"):
        raise Misuse('`approximate` is "none" or "tanh"')
    return entrywise(b, lambda p: composites.gelu(p, approximate), x)


def _softplus(b: Builder, x: Typed, beta: Typed = _ONE, threshold: Typed = _LINEAR_FROM) -> Typed:
    return entrywise(b, composites.softplus, x, beta, threshold, within="softplus")


# Lengths and angles.


def _normalize(
    b: Builder, x: Typed, p: Typed = _TWO, dim: Typed = _ONE, eps: Typed = _NORM_EPS
) -> Typed:
    x = tensors.operand(b, x)
    norm = reductions.norm(b, x, written.order(p), written.dims(dim), keepdim=True)
    return tensors.binary(b, "div", x, tensors.binary(b, "max", norm, eps), "the norm")


def _cosine_similarity(
    b: Builder, x1: Typed, x2: Typed, dim: Typed = _ONE, eps: Typed = _COSINE_EPS
) -> Typed:
    x1, x2, eps = tensors.operand(b, x1), tensors.operand(b, x2), b.share(eps)
    full = [length(size) for size in tensors.broadcast(b, [shape(x1), shape(x2)])]
    first, second = (_normalize(b, layout.expand(b, x, full), _TWO, dim, eps) for x in (x1, x2))
    return reductions.fold(b, "sum", tensors.binary(b, "mul", first, second), written.dims(dim))


def _pairwise_distance(
    b: Builder, x1: Typed, x2: Typed, p: Typed = _TWO, eps: Typed = _DISTANCE_EPS
) -> Typed:
    gaps = entrywise(b, lambda u, v, shift: u - v + shift, x1, x2, eps)
    return reductions.norm(b, gaps, written.order(p), [-1])


def _linear(b: Builder, x: Typed, weight: Typed, bias: Typed | None = None) -> Typed:
    product = reductions.matmul(b, x, layout.reverse_axes(b, tensors.matrix(b, weight)))
    return product if bias is None else tensors.binary(b, "add", product, bias)


def _one_hot(b: Builder, x: Typed, num_classes: Typed) -> Typed:
    x, classes = _classes(b, x), b.size(num_classes, "`num_classes`")
    if not classes.natural():
        b.model(core.Prim("le", (core.Const(0), classes.expr())), "`num_classes` is negative")
    if not within(Typed(x.expr, x.entry_type), classes):
        fits = tensors.elementwise(b, lambda i: Typed(in_range(i, classes), types.BOOL), x)
        b.require(reductions.fold(b, "all", fits).expr, "a class is outside `num_classes`")

    def entry(ix: list[Typed]) -> Typed:
        return convert(b, scalars.equal(b, at(x, ix[:-1]), ix[-1]), types.NAT)

    return b.build([*shape(x), classes], entry)


# Losses.


def _reduced(b: Builder, losses: Typed, reduction: str) -> Typed:
    if reduction not in ("mean", "sum", "none"):
        raise Misuse('`reduction` is "mean", "sum" or "none"')
    if reduction == "none":
        return losses
    return reductions.mean(b, losses) if reduction == "mean" else reductions.fold(b, "sum", losses)


def _pointwise(
    loss: Callable[..., Formula], b: Builder, x: Typed, target: Typed, *, reduction: str = "mean"
) -> Typed:
    return _reduced(b, entrywise(b, loss, x, target), reduction)


def _huber_loss(
    b: Builder, x: Typed, target: Typed, reduction: str = "mean", delta: Typed = _ONE
) -> Typed:
    return _reduced(b, entrywise(b, composites.huber_loss, x, target, delta), reduction)


def _smooth_l1_loss(
    b: Builder, x: Typed, target: Typed, *, reduction: str = "mean", beta: Typed = _ONE
) -> Typed:
    return _reduced(b, entrywise(b, composites.smooth_l1_loss, x, target, beta), reduction)


def _binary_cross_entropy(p: Formula, target: Formula) -> Formula:
    def log(q: Formula) -> Formula:
        return q.eq(0).choose(composites.LEAST_LOG, q.log())

    return composites.binary_cross_entropy(p, target, log)


def _binary_cross_entropy_with_logits(
    b: Builder, x: Typed, target: Typed, *, reduction: str = "mean", pos_weight: Typed | None = None
) -> Typed:
    operands = [x, target] if pos_weight is None else [x, target, pos_weight]
    losses = entrywise(b, composites.binary_cross_entropy_with_logits, *operands)
    return _reduced(b, losses, reduction)


def _kl_div(
    b: Builder, x: Typed, target: Typed, *, reduction: str = "mean", log_target: Typed = _FALSE
) -> Typed:
    def loss(log_q: Formula, p: Formula) -> Formula:
        if written.flag(log_target, "`log_target`"):
            return p.exp() * (p - log_q)
        return p.eq(0).choose(0, p * (p.log() - log_q))

    x = tensors.operand(b, x)
    losses = entrywise(b, loss, x, target)
    if reduction != "batchmean":
        return _reduced(b, losses, reduction)
    batch = length(shape(x)[0]) if shape(x) else _ONE
    return scalars.binary(b, "div", _reduced(b, losses, "sum"), batch, "the batch size")


def _nll_loss(
    b: Builder, x: Typed, target: Typed, *, ignore_index: Typed = _IGNORED, reduction: str = "mean"
) -> Typed:
    x, target = _scores(b, x), _classes(b, target)
    if len(shape(target)) != len(shape(x)) - 1:
        raise Misuse("the target must hold one class for each row")
    for own, rows in zip(shape(target), shape(x), strict=False):
        b.require_equal(own, rows, "there are {} targets for {} rows")
    ignored = b.share(ignore_index)
    item = target.entry_type
    may_ignore = not (types.is_natural(item) and ignored.size and (-ignored.size).positive())

    def entry(row: list[Typed]) -> Typed:
        loss = scalars.unary(b, "neg", indexing.entry_at(b, x, [*row, at(target, row)]))
        if not may_ignore:
            return loss
        return choose(b, scalars.equal(b, at(target, row), ignored).expr, _ZERO, loss)

    losses = b.build(shape(target), entry)
    if reduction != "mean" or not may_ignore:
        return _reduced(b, losses, reduction)
    count = reductions.fold(b, "sum", tensors.compare(b, "!=", target, ignored))
    return scalars.binary(b, "div", _reduced(b, losses, "sum"), count, "the number of targets")


def _cross_entropy(
    b: Builder,
    x: Typed,
    target: Typed,
    *,
    ignore_index: Typed = _IGNORED,
    reduction: str = "mean",
    label_smoothing: Typed | None = None,
) -> Typed:
    logs, target = b.share(reductions.log_softmax(b, _scores(b, x), -1)), tensors.operand(b, target)
    if len(shape(target)) < len(shape(logs)):
        if label_smoothing is None:
            return _nll_loss(b, logs, target, ignore_index=ignore_index, reduction=reduction)
        if ignore_index is not _IGNORED or not types.is_natural(target.entry_type):
            raise Misuse("`label_smoothing` needs targets of a `Fin` type, and no `ignore_index`")
        target = _one_hot(b, target, length(shape(logs)[-1]))
    if label_smoothing is not None:
        classes = length(shape(logs)[-1])
        target = entrywise(b, lambda p, s, k: (1 - s) * p + s / k, target, label_smoothing, classes)
    losses = entrywise(b, lambda p, log: -(p * log), target, logs)
    return _reduced(b, reductions.fold(b, "sum", losses, [-1]), reduction)


def _scores(b: Builder, x: Typed) -> Typed:
    x = tensors.operand(b, x)
    if len(shape(x)) not in (1, 2):
        raise Misuse("the scores must be a vector, or a matrix with a row for each sample")
    return x


def _classes(b: Builder, x: Typed) -> Typed:
    if not types.is_position(x.entry_type):
        raise Misuse(f"classes must be integers, not {types.show(x.type)}")
    return tensors.operand(b, x)


FUNCTIONS: dict[str, Callable[..., Typed]] = {
    **{
        n: tensor_functions.FUNCTIONS[n]
        for n in ("relu", "sigmoid", "tanh", "softmax", "log_softmax")
    },
    "binary_cross_entropy": partial(_pointwise, _binary_cross_entropy),
    "binary_cross_entropy_with_logits": _binary_cross_entropy_with_logits,
    "cosine_similarity": _cosine_similarity,
    "cross_entropy": _cross_entropy,
    "elu": _elu,
    "gelu": _gelu,
    "huber_loss": _huber_loss,
    "kl_div": _kl_div,
    "l1_loss": partial(_pointwise, lambda p, q: (p - q).abs()),
    "leaky_relu": _leaky_relu,
    "linear": _linear,
    "logsigmoid": lambda b, x: entrywise(b, composites.log_sigmoid, x),
    "mse_loss": partial(_pointwise, composites.mse_loss),
    "nll_loss": _nll_loss,
    "normalize": _normalize,
    "one_hot": _one_hot,
    "pairwise_distance": _pairwise_distance,
    "silu": lambda b, x: entrywise(b, composites.silu, x),
    "smooth_l1_loss": _smooth_l1_loss,
    "softplus": _softplus,
}
