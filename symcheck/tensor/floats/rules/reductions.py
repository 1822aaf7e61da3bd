"""Sums, extremes, norms, products of matrices, and sorting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import inf

from symcheck.language.formats import FLOAT32

from ...symbolic import scalars, terms
from ...symbolic.arrays import Dims, axis_of, indices_of, replaced
from ...symbolic.terms import ONE, SymTerm
from ..entries import INTEGERS, Adding
from ..numbers import errors, spans
from ..numbers.errors import NONE, UNKNOWN, Bounds
from ..values import FloatArray, Kernel, NoRule, OneOrMany, any_of
from .registry import RULES, Rule, formulas, rule

_ROOT_ULPS = 1024  # the exponent 1 / p is rounded, which a large logarithm magnifies
_FAINT = 2.0**-70  # above every number whose square float32 would lose


def _is_one_run(k: Kernel, x: FloatArray, dims: Dims) -> bool:
    """Whether a reduction's entries are evenly spaced, so that one loop adds them all up."""
    source = k.node.operands[0]
    axes = [axis for axis in source.exact.axes(dims) if x.shape[axis] is not ONE]
    if len(axes) <= 1 or source.strides is None:
        return len(axes) <= 1
    strides = source.strides
    return all(strides[a] is strides[b] * x.shape[b] for a, b in pairwise(axes))


@rule("sum", kind="casting")
def sum_(k: Kernel, x: FloatArray, dims: Dims = None, keepdim: bool = False) -> FloatArray:
    """Each thread stores its part of a sum in the result's type, and so does each outer loop."""
    if not k.is_half:
        return x.sum(dims, keepdim)
    adding = Adding(k.working, k.format) if _is_one_run(k, x, dims) else k.adding_in_half
    return x.sum(dims, keepdim, adding)


@rule("nansum", kind="casting")
def nansum(k: Kernel, x: FloatArray, dims: Dims, keepdim: bool) -> FloatArray:
    return sum_(k, k.where(k.apply("isnan", x), 0, x), dims, keepdim)


def along(x: FloatArray, dim: int, otherwise: float) -> FloatArray:
    """With a new last axis, which holds the entries of `dim` up to the own one."""
    axis, shape = axis_of(dim, x.rank), (*x.shape, x.shape[dim])
    earlier = x.kernel.condition(shape, lambda i: scalars.at_most(i[-1], i[axis]))
    return x.kernel.where(
        earlier, x.read(shape, lambda i: replaced(i[:-1], axis, i[-1])), otherwise
    )


@rule("cumsum", kind="casting")
def cumsum(k: Kernel, x: FloatArray, dim: int) -> FloatArray:
    adding = None if k.device == "cpu" else k.adding_in_half
    return along(x, dim, 0).sum(-1, adding=adding) if x.rank else x


def moments(x: FloatArray, dims: Dims) -> tuple[FloatArray, FloatArray]:
    """The mean, and the squared deviations. Welford's running means are as good as this one."""
    k = x.kernel.widely
    mean = k.approximate(k.value(x).reduce("mean", dims, True, Adding(k.working)), 4)
    deviation = k.value(x) - mean
    return mean, k.approximate(deviation * deviation, 4)


@rule("var.correction")
def var(
    k: Kernel, x: FloatArray, dims: Dims, correction: FloatArray | None, keepdim: bool
) -> FloatArray:
    lost = 1.0 if correction is None else correction.bounds.exact.only
    if lost is None or not lost.is_integer():
        raise NoRule("this `correction` of a variance")
    freedom = x.count(dims) - int(lost)
    if k.count(scalars.maximum(freedom, terms.ZERO)).low < 1:
        freedom = scalars.maximum(freedom, terms.ZERO)
    total = moments(x, dims)[1].sum(dims, keepdim)
    return k.unless_near_overflow(total / freedom, total)  # it may add up in a double


@rule("std.correction")
def std(
    k: Kernel, x: FloatArray, dims: Dims, correction: FloatArray | None, keepdim: bool
) -> FloatArray:
    """The kernel keeps the variance in a double, so entries 1e-30 apart have a spread above 0."""
    spread = var(k, x, dims, correction, keepdim).sqrt()
    if spread.bounds.value.low >= _FAINT or k.working is not FLOAT32:
        return spread
    faint = Bounds(spans.between(0, _FAINT), spans.point(0), errors.error(_FAINT))
    return spread.max(FloatArray(k, spread.shape, any_of(faint, spread.shape)))


def _with_mean(
    spread: str, k: Kernel, x: FloatArray, dims: Dims, correction: FloatArray | None, keepdim: bool
) -> list[FloatArray]:
    result = RULES[spread].function(k, x, dims, correction, keepdim)
    return [result, moments(x, dims)[0].reshape(result.shape)]


def greatest(x: FloatArray, dims: Dims, keepdim: bool = True) -> FloatArray:
    return x.reduce("greatest", dims, keepdim)


@rule("logsumexp", kind="plain")
def logsumexp(k: Kernel, x: FloatArray, dims: Dims, keepdim: bool) -> FloatArray:
    """It is a chain of other kernels, each of which gives a tensor of the result's type."""
    stored, top = k.temporary, greatest(x, dims)
    shift = k.where(abs(top).equals(inf), 0, top)
    weights = stored(stored(x - shift).exp())
    is_one_run = not k.is_half or len(k.node.operands[0].exact.axes(dims)) <= 1
    adding = Adding(k.working, k.format if k.is_half else None) if is_one_run else k.adding_in_half
    result = stored(stored(weights.sum(dims, True, adding)).log()) + shift
    return result if keepdim else result.reshape(k.node.shape)


def position(k: Kernel, x: FloatArray, extent: SymTerm) -> FloatArray:
    """Where an extreme is. Rounding can change that."""
    span = spans.between(0.0, k.count(extent).high - 1)
    bounds = Bounds(span, span, NONE if x.bounds.error == NONE else UNKNOWN)
    return FloatArray(k, k.node.shape, any_of(bounds, k.node.shape, INTEGERS))


def _extreme(
    op: str, _: Kernel, x: FloatArray, dims: Dims = None, keepdim: bool = False
) -> FloatArray:
    return x.reduce(op, dims, keepdim)


def _extreme_and_position(
    op: str, k: Kernel, x: FloatArray, dim: int, keepdim: bool
) -> list[FloatArray]:
    return [x.reduce(op, dim, keepdim), position(k, x, x.count(dim))]


def _in_order(k: Kernel, x: FloatArray, dim: Dims) -> list[FloatArray]:
    """The k-th least computed entry is as near to the k-th least exact one as any entry is."""
    bounds = x.bounds
    bounds = bounds._replace(error=errors.UNKNOWN) if bounds.value.nan else bounds
    values = FloatArray(k, k.node.shape, any_of(bounds, k.node.shape, x.entry.table.holds))
    if values.rank == x.rank and not bounds.value.nan:  # so a mask of `x < kth` keeps the maximum
        values = values.min(greatest(x, dim))
    return [values, position(k, x, x.count(dim))]


def _median(k: Kernel, x: FloatArray) -> FloatArray:
    found = _in_order(k, x, None)[0]
    return found if k.count(x.count()).low else k.anything()


for _name, _op in (("max", "greatest"), ("min", "least")):
    RULES[f"{_name}.default"] = RULES[f"a{_name}"] = Rule(partial(_extreme, _op), "moving", ())
    RULES[f"{_name}.dim"] = Rule(partial(_extreme_and_position, _op), "moving", ())
    RULES[f"arg{_name}"] = Rule(lambda k, x, dim, _: position(k, x, x.count(dim)), "moving", ())


def _truth(
    op: str, _: Kernel, x: FloatArray, dims: Dims = None, keepdim: bool = False
) -> FloatArray:
    return x.truth().reduce(op, dims, keepdim)


formulas(
    "moving",
    {
        **dict.fromkeys(("any", "_is_any_true"), partial(_truth, "any")),
        **dict.fromkeys(("all", "_is_all_true"), partial(_truth, "all")),
        "count_nonzero": lambda k, x, dims: x.truth().sum(dims),
        "aminmax": lambda k, x, dim, keepdim: [
            x.reduce(op, dim, keepdim) for op in ("least", "greatest")
        ],
        "sort": lambda k, x, dim=-1, *_, **__: _in_order(k, x, dim),
        "topk": lambda k, x, _count, dim, *_: _in_order(k, x, dim),
        "kthvalue": lambda k, x, _number, dim, _: _in_order(k, x, dim),
        "median.dim": lambda k, x, dim, _: _in_order(k, x, dim),
        "median.default": _median,
    },
)
formulas(
    "fused",
    {
        "var_mean.correction": partial(_with_mean, "var.correction"),
        "std_mean.correction": partial(_with_mean, "std.correction"),
    },
)
formulas("casting", {"mean": lambda _, x, dims=None, keepdim=False: x.mean(dims, keepdim)})


@rule("linalg_vector_norm", "norm", kind="casting", flags=(1,))
def norm(
    k: Kernel, x: FloatArray, order: FloatArray | None, dims: Dims = None, keepdim: bool = False
) -> FloatArray:
    """That of one entry is its size, with no square that could overflow or vanish."""
    p, count = 2.0 if order is None else order.bounds.exact.only, k.count(x.count(dims))
    has_powers = p is not None and 1 < p < inf
    if has_powers and count.low <= 1 < count.high:
        raise OneOrMany(x.count(dims))
    return length(x, 1 if has_powers and count.high <= 1 else p, dims, keepdim)


def length(x: FloatArray, order: float | None, dims: Dims, keepdim: bool = False) -> FloatArray:
    if order in (inf, -inf):
        return abs(x).reduce("greatest" if order == inf else "least", dims, keepdim)
    if order == 1:
        return abs(x).sum(dims, keepdim)
    if order is None or order < 1:
        raise NoRule("a norm of this order")
    if order != 2:
        k = x.kernel
        total = k.call("power", abs(x), order).sum(dims, keepdim)
        root = k.approximate(k.apply("power", total, data=1 / order), _ROOT_ULPS)
        return k.unless_near_overflow(root, total)
    squares = replace(x.kernel, is_fused=True).value(x) * x
    return x.kernel.value(squares).sum(dims, keepdim).sqrt()


# Products of matrices.


def inner(
    k: Kernel, x: FloatArray, y: FloatArray, dims: Dims, extra: FloatArray | None = None
) -> FloatArray:
    """The sums of the products, in any order, perhaps with one more item among them."""
    k = replace(k, is_fused=True, rounds_temporaries=False)
    x, y = k.value(x), k.value(y)
    flushes = k.format is not None and k.format.dtype == "bfloat16"
    if flushes:
        x, y = (k.approximate(side, 0.5) for side in (x, y))
    products = k.approximate(x * y, 0.5) if flushes else x * y
    adding = Adding(k.format, flushes=flushes)
    total = k.temporary(products).sum(dims, adding=adding)
    if extra is None:
        return total
    if k.format is None or k.working is None:
        return total + extra
    # The extra item may take part in every addition, and so in all their errors.
    size = abs(products).sum(dims, adding=adding) + abs(extra)
    if size.size > k.format.largest / 2:
        return k.anything(total.shape)
    steps = (k.count(products.count(dims)).high + 1) * k.format.unit / k.working.unit
    return k.noisy(total + extra, size, steps)


def _product(
    k: Kernel, x: FloatArray, y: FloatArray, extra: FloatArray | None = None
) -> FloatArray:
    if y.rank == 1:
        return inner(k, x, y, -1, extra)
    return inner(k, x.unsqueeze(-1), y.unsqueeze(-3), -2, extra)


formulas("plain", dict.fromkeys(("mm", "bmm", "mv", "dot"), _product))


@rule("addmm", "baddbmm", "addmv", kind="plain")
def addmm(
    k: Kernel, bias: FloatArray, x: FloatArray, y: FloatArray, beta: FloatArray, alpha: FloatArray
) -> FloatArray:
    if alpha.bounds.exact.only != 1 or beta.bounds.exact.only not in (0, 1):
        raise NoRule("a product of matrices with `alpha` or `beta`")
    return _product(k, x, y, bias if beta.bounds.exact.only else None)


def window(x: FloatArray, shape: Sequence[SymTerm], count: SymTerm) -> FloatArray:
    """With a new last axis of `count` entries from somewhere in `x`, any of which may be 0."""
    whole = (*shape, count)
    picked = FloatArray(x.kernel, whole, x.somewhere(indices_of(whole)))
    inside = FloatArray(x.kernel, whole, any_of(errors.exactly(spans.EITHER), whole, INTEGERS))
    return x.kernel.where(inside, picked, 0)
