"""The functions that `symcheck` exports, and the methods of tensors, with PyTorch's parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from typing import Literal

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import (
    curves,
    formulas,
    indexing,
    layout,
    lists,
    nature,
    reductions,
    scalars,
    sizes,
    tensors,
    types,
)
from symcheck.language.ops.builder import Builder, Typed, length, literal, shape, tuple_of
from symcheck.language.ops.convert import convert
from symcheck.language.ops.nature import Indices, Nature
from symcheck.language.ops.types import List, Tensor, Tuple
from symcheck.language.reader.library import written

Maybe = Typed | None


def _tensor(b: Builder, x: Typed) -> Typed:
    """Reductions take a list of numbers as well."""
    return b.share(tensors.from_items(b, x))


def _extents(b: Builder, values: Sequence[Typed]) -> Sequence[Typed]:
    if len(values) == 1 and isinstance(values[0].type, Tuple):
        return lists.members(b, values[0])
    return written.spread(values)


# Entry by entry.


def _unary(op: core.Op, b: Builder, x: Typed) -> Typed:
    return tensors.unary(b, op, x, b.operand)


def _binary(op: core.Op, b: Builder, x: Typed, other: Typed) -> Typed:
    return tensors.binary(b, op, x, other, "the second operand")


def _mapped(function: Callable[..., Typed], b: Builder, x: Typed) -> Typed:
    return tensors.elementwise(b, partial(function, b), x)


def _rounded(name: str, b: Builder, x: Typed) -> Typed:
    """A tensor keeps its type."""

    def entry(p: Typed) -> Typed:
        return convert(b, curves.ROUNDINGS[name](b, p), types.REAL) if p.type == types.REAL else p

    return tensors.elementwise(b, entry, x)


def _sign(b: Builder, x: Typed) -> Typed:
    x, zero = b.share(x), literal(0)
    above, below = scalars.compare(b, ">", x, zero), scalars.compare(b, "<", x, zero)
    return scalars.binary(b, "sub", above, below)


def _clamp(b: Builder, x: Typed, min: Maybe = None, max: Maybe = None) -> Typed:
    return tensors.clamp(b, x, min, max)


def _cast(name: str, b: Builder, x: Typed) -> Typed:
    def entry(p: Typed) -> Typed:
        if name == "bool":
            return scalars.truth(p)
        if name == "int" and p.type == types.REAL:
            return curves.trunc(b, p)
        target = types.REAL if name == "float" else types.NAT if p.type == types.BOOL else None
        return convert(b, scalars.number(p), target or p.type)

    return tensors.elementwise(b, entry, x)


def _item(b: Builder, x: Typed) -> Typed:
    return layout.reshape(b, x, [])


def _finite(b: Builder, value: Typed, /) -> Typed:
    if types.holds(value.type, types.Function):
        raise Misuse("`finite` takes a value, not a function; call it first")
    if isinstance(value.expr, core.Traced):
        value = value._replace(expr=replace(value.expr, is_read=False))
    b.share(value)
    return literal(True)


# Reductions.


def _fold(op: lists.Fold, b: Builder, x: Typed, dim: Maybe = None, keepdim: Maybe = None) -> Typed:
    if isinstance(x.type, List) and types.is_number(x.type.item) and dim is keepdim is None:
        return lists.fold(b, op, x)
    if lists.is_generator(x) and dim is keepdim is None:
        return reductions.fold_items(b, op, x)
    if op == "argmax" and dim is not None:
        written.integer(dim)
    return reductions.fold(b, op, _tensor(b, x), written.dims(dim), written.flag(keepdim))


def _argmin(b: Builder, x: Typed, dim: Maybe = None, keepdim: Maybe = None) -> Typed:
    return _fold("argmax", b, tensors.unary(b, "neg", _tensor(b, x)), dim, keepdim)


def _extreme(
    op: Literal["min", "max"], b: Builder, x: Typed, dim: Maybe = None, keepdim: Maybe = None
) -> Typed:
    if dim is None:
        return _fold(op, b, x, dim, keepdim)
    if nature.is_tensor(dim) and keepdim is None:
        return tensors.binary(b, op, x, dim)
    locate = partial(_fold, "argmax") if op == "max" else _argmin
    birth = b.serial if b.region.steps else b.region.mark
    indices = Indices(lambda: locate(b, x, dim, keepdim), birth)
    return _fold(op, b, x, dim, keepdim).being(Nature(indices=indices))


def _masked_fill(b: Builder, x: Typed, mask: Typed, value: Typed) -> Typed:
    return tensors.where(b, mask, tensors.stored(value, x.entry_type), x)


def _mean(b: Builder, x: Typed, dim: Maybe = None, keepdim: Maybe = None) -> Typed:
    return reductions.mean(b, _tensor(b, x), written.dims(dim), written.flag(keepdim))


def _var(
    b: Builder,
    x: Typed,
    dim: Maybe = None,
    unbiased: Maybe = None,
    keepdim: Maybe = None,
    *,
    correction: Maybe = None,
) -> Typed:
    if dim is not None and dim.type == types.BOOL and unbiased is None:
        dim, unbiased = None, dim
    if unbiased is not None and correction is not None:
        raise Misuse("give `correction` or `unbiased`, not both")
    correction = correction or literal(
        int(unbiased is None or written.flag(unbiased, "`unbiased`"))
    )
    return reductions.var(b, _tensor(b, x), written.dims(dim), written.flag(keepdim), correction)


@wraps(_var)  # whose parameters it has
def _std(b: Builder, x: Typed, *args: Maybe, **keywords: Maybe) -> Typed:
    return tensors.unary(b, "sqrt", _var(b, x, *args, **keywords), "the variance")


def _norm(b: Builder, x: Typed, p: Maybe = None, dim: Maybe = None, keepdim: Maybe = None) -> Typed:
    order = written.order(p)
    return reductions.norm(b, _tensor(b, x), order, written.dims(dim), written.flag(keepdim))


def _logsumexp(b: Builder, x: Typed, dim: Maybe = None, keepdim: Maybe = None) -> Typed:
    return reductions.logsumexp(b, _tensor(b, x), written.dims(dim), written.flag(keepdim))


def _along(function: Callable[..., Typed], b: Builder, x: Typed, dim: Maybe = None) -> Typed:
    x = _tensor(b, x)
    if dim is None and len(shape(x)) > (1 if function is reductions.cumsum else 2):
        raise Misuse("say which axis is meant, as in `dim=-1`")
    return function(b, x, -1 if dim is None else written.integer(dim))


def _dot(b: Builder, x: Typed, other: Typed) -> Typed:
    return reductions.matmul(b, reductions.vector(b, x), reductions.vector(b, other))


# Shapes.


def _size(b: Builder, x: Typed, dim: Maybe = None) -> Typed:
    extents = shape(tensors.operand(b, x))
    if dim is None:
        return tuple_of([length(size) for size in extents])
    return length(extents[tensors.axis_of(written.integer(dim), len(extents))])


def _flatten(b: Builder, x: Typed, start_dim: Maybe = None, end_dim: Maybe = None) -> Typed:
    first, last = start_dim or literal(0), end_dim or literal(-1)
    return layout.flatten(b, x, written.integer(first), written.integer(last))


def _reshape(b: Builder, x: Typed, *extents: Typed) -> Typed:
    return layout.reshape(b, x, _extents(b, extents))


def _permute(b: Builder, x: Typed, *dims: Typed) -> Typed:
    return layout.permute(b, x, [written.integer(dim) for dim in written.spread(dims)])


def _flip(b: Builder, x: Typed, dims: Typed, *more: Typed) -> Typed:
    return layout.flip(b, x, [written.integer(dim) for dim in written.spread([dims, *more])])


def _transpose(b: Builder, x: Typed, dim0: Typed, dim1: Typed) -> Typed:
    return layout.transpose(b, x, written.integer(dim0), written.integer(dim1))


def _t(b: Builder, x: Typed) -> Typed:
    x = tensors.operand(b, x)
    return x if len(shape(x)) < 2 else layout.reverse_axes(b, tensors.matrix(b, x))


def _join(function: Callable[..., Typed], b: Builder, tensors: Typed, dim: Maybe = None) -> Typed:
    return function(b, tensors, 0 if dim is None else written.integer(dim))


def _triangle(relation: scalars.Relation, b: Builder, x: Typed, diagonal: Maybe = None) -> Typed:
    return tensors.triangle(b, x, relation, diagonal or literal(0))


def _filled(entry: int, b: Builder, size: Typed, *more: Typed) -> Typed:
    return tensors.full(b, _extents(b, [size, *more]), literal(Fraction(entry)))


def _filled_like(entry: int, b: Builder, x: Typed) -> Typed:
    def like(p: Typed) -> Typed:
        return (
            literal(Fraction(entry))
            if p.type == types.REAL
            else tensors.stored(literal(entry), p.type)
        )

    return tensors.elementwise(b, like, tensors.operand(b, x))


def _arange(b: Builder, first: Typed, end: Maybe = None, step: Maybe = None) -> Typed:
    if end is not None and step is not None:
        return tensors.from_items(b, lists.range_of(b, first, end, step))
    if step is not None:
        raise Misuse("with a step, `arange` takes a start and an end")
    start, end = (literal(0), b.share(first)) if end is None else (b.share(first), b.share(end))
    b.require_natural(b.size(end) - b.size(start), "`arange` would have {} entries")
    return tensors.from_items(b, lists.range_of(b, start, end))


def _tolist(b: Builder, x: Typed) -> Typed:
    if not isinstance(x.type, Tensor):
        return x
    return lists.as_list(b, lists.each(b, b.share(x), lambda row: _tolist(b, row)))


# Both `f(x, ...)` and `x.f(...)`.
_EITHER: dict[str, Callable[..., Typed]] = {
    **{op: partial(_unary, op) for op in ("sqrt", "exp", "log", "sin", "cos", "asin", "erf")},
    **{name: partial(formulas.unary, name) for name in ("acos", "sigmoid", "tan", "tanh")},
    **{name: partial(_rounded, name) for name in ("floor", "ceil", "trunc")},
    **{op: partial(_fold, op) for op in ("prod", "argmax")},
    "argmin": _argmin,
    "atan": partial(_mapped, curves.atan),
    "clamp": _clamp,
    "cumsum": partial(_along, reductions.cumsum),
    "diag": tensors.diag,
    "dot": _dot,
    "flatten": _flatten,
    "flip": _flip,
    "log_softmax": partial(_along, reductions.log_softmax),
    "logsumexp": _logsumexp,
    "matmul": reductions.matmul,
    "maximum": partial(_binary, "max"),
    "mean": _mean,
    "minimum": partial(_binary, "min"),
    "norm": _norm,
    "outer": reductions.outer,
    "relu": partial(_mapped, scalars.relu),
    "reshape": _reshape,
    "sign": partial(_mapped, _sign),
    "softmax": partial(_along, reductions.softmax),
    "square": lambda b, x: tensors.binary(b, "pow", x, literal(2)),
    "std": _std,
    "trace": lambda b, x: reductions.fold(b, "sum", tensors.diagonal(b, x)),
    "transpose": _transpose,
    "tril": partial(_triangle, "<="),
    "triu": partial(_triangle, ">="),
    "unsqueeze": lambda b, x, dim: layout.unsqueeze(b, x, written.integer(dim)),
    "var": _var,
}

FUNCTIONS: dict[str, Callable[..., Typed]] = {
    **_EITHER,
    "arange": _arange,
    "cat": partial(_join, layout.cat),
    "eye": lambda b, n, m=None: tensors.eye(b, n, m),
    "finite": _finite,
    "full": lambda b, size, fill_value: tensors.full(b, _extents(b, [size]), fill_value),
    "monus": lambda b, x, y, /: tensors.elementwise(b, partial(scalars.monus, b), x, y),
    "ones": partial(_filled, 1),
    "ones_like": partial(_filled_like, 1),
    "stack": partial(_join, layout.stack),
    "tensor": tensors.from_items,
    "where": tensors.where,
    "zeros": partial(_filled, 0),
    "zeros_like": partial(_filled_like, 0),
}

METHODS: dict[str, Callable[..., Typed]] = {
    **_EITHER,
    **{op: partial(_unary, op) for op in ("abs", "neg")},
    **{op: partial(_binary, op) for op in ("add", "sub", "mul", "div", "pow")},
    **{op: partial(_fold, op) for op in ("sum", "all", "any")},
    **dict.fromkeys(("clone", "contiguous", "detach"), tensors.operand),
    **dict.fromkeys(("float", "double"), partial(_cast, "float")),
    **dict.fromkeys(("int", "long"), partial(_cast, "int")),
    "amax": partial(_fold, "max"),
    "amin": partial(_fold, "min"),
    "bool": partial(_cast, "bool"),
    "clamp_max": lambda b, x, max: tensors.clamp(b, x, None, max),
    "clamp_min": lambda b, x, min: tensors.clamp(b, x, min, None),
    "clip": _clamp,
    "diagonal": tensors.diagonal,
    "dim": lambda b, x: literal(len(shape(tensors.operand(b, x)))),
    "expand": lambda b, x, *extents: layout.expand(b, x, _extents(b, extents)),
    "gather": lambda b, x, dim, index: indexing.gather(b, x, written.integer(dim), index),
    "item": _item,
    "masked_fill": _masked_fill,
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "numel": lambda b, x: length(sizes.product(shape(tensors.operand(b, x)))),
    "permute": _permute,
    "round": partial(_rounded, "round"),
    "size": _size,
    "squeeze": lambda b, x, dim=None: layout.squeeze(b, x, written.dims(dim)),
    "t": _t,
    "tolist": _tolist,
    "view": _reshape,
    "where": lambda b, x, condition, other: tensors.where(b, condition, x, other),
}
