"""Sums, extremes, norms, products of matrices, and running totals."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from symcheck.language import composites

from ..symbolic import numbers, scalars
from ..symbolic.arrays import (
    Array,
    Dims,
    axis_of,
    build,
    expect_fit,
    expect_same,
    pointwise,
    replaced,
)
from ..symbolic.cases import Refused, decide, same, unsupported
from ..symbolic.folds import fold
from ..symbolic.numbers import Number, absolute, choose, equal
from ..symbolic.scalars import and_, or_
from ..symbolic.terms import FALSE, ONE, TRUE, ZERO, SymTerm
from .elementwise import is_true, vague
from .registry import RULES, rule

RULES.update({"sum": Array.sum, "mean": Array.mean, "any": Array.any, "_is_any_true": Array.any})


@rule("all", "_is_all_true")
def all_(x: Array, dims: Dims = None, keepdim: bool = False) -> Array:
    return x.map(lambda x: x.zero).any(dims, keepdim).map(lambda x: x.zero)


@rule("nansum")
def nansum(x: Array, dims: Dims, keepdim: bool) -> Array:
    return x.map(lambda x: choose(x.nan, 0, x)).sum(dims, keepdim)


@rule("prod")
def prod(x: Array, dim: int | None = None, keepdim: bool = False) -> Array:
    return x.reduce(numbers.product, dim, keepdim)


@rule("var.correction")
def var(x: Array, dims: Dims, correction: Array | None, keepdim: bool) -> Array:
    surplus = x.count(dims) - (ONE if correction is None else correction.entry.term)
    freedom = Number(scalars.maximum(surplus, ZERO))
    return x.over(lambda fibre: composites.var(fibre, freedom), dims, keepdim)


@rule("std.correction")
def std(x: Array, dims: Dims, correction: Array | None, keepdim: bool) -> Array:
    return var(x, dims, correction, keepdim).map(numbers.sqrt)


@rule("var_mean.correction")
def var_mean(x: Array, dims: Dims, correction: Array | None, keepdim: bool) -> list[Array]:
    return [var(x, dims, correction, keepdim), vague(x.mean(dims, keepdim))]


@rule("std_mean.correction")
def std_mean(x: Array, dims: Dims, correction: Array | None, keepdim: bool) -> list[Array]:
    return [std(x, dims, correction, keepdim), vague(x.mean(dims, keepdim))]


@rule("logsumexp")
def logsumexp(x: Array, dims: Dims, keepdim: bool) -> Array:
    same(x.count(dims), 0)  # an empty axis is a case of its own, so that other sums are positive
    return x.over(composites.logsumexp, dims, keepdim)


# Extremes.


def extreme(op: str, x: Array, dims: Dims = None, keepdim: bool = False) -> Array:
    if same(x.count(dims), 0):
        raise Refused(f"{op} of nothing")
    return x.reduce(partial(numbers.extreme, op), dims, keepdim)


def position_of_extreme(op: str, x: Array, dim: int | None, keepdim: bool) -> Array:
    """The first position of the extreme, which a NaN is."""
    if dim is None or not x.rank:
        flat = position_of_extreme(op, x.reshape((x.count(),)), 0, keepdim=False)
        return flat.reshape((ONE,) * x.rank) if keepdim else flat
    best = extreme(op, x, dim, keepdim=True)
    if x.entry.bad is FALSE:
        key = x if op == "max" else -x
        return key.reduce(lambda over, x: fold("argmax", over, x.term), dim, keepdim)
    reached = pointwise(lambda x, best: or_(x.nan, equal(x, best)), x, best)
    return reached.reduce(lambda over, x: fold("min", over, over[0], x.value), dim, keepdim)


def _extreme_and_position(op: str, x: Array, dim: int, keepdim: bool) -> list[Array]:
    return [extreme(op, x, dim, keepdim), position_of_extreme(op, x, dim, keepdim)]


for _op in ("max", "min"):
    RULES[f"{_op}.default"] = RULES[f"a{_op}"] = partial(extreme, _op)
    RULES[f"{_op}.dim"] = partial(_extreme_and_position, _op)
    RULES[f"arg{_op}"] = partial(position_of_extreme, _op)


@rule("aminmax")
def aminmax(x: Array, dim: int | None, keepdim: bool) -> list[Array]:
    return [extreme(op, x, dim, keepdim) for op in ("min", "max")]


@rule("linalg_vector_norm", "norm")
def norm(x: Array, order: Array | None, dims: Dims = None, keepdim: bool = False) -> Array:
    p = numbers.number(2) if order is None else order.entry
    if p.bad is TRUE:
        return extreme("min" if p.minus is TRUE else "max", x.map(absolute), dims, keepdim)
    if p.term.op != "const" or p.term.data < 0:
        unsupported("a norm of this order")
    if p.term is ZERO:
        return x.map(is_true).sum(dims, keepdim)
    return x.over(lambda fibre: composites.norm(fibre, p.term.data), dims, keepdim)


@rule("dist")
def dist(x: Array, y: Array, order: Array) -> Array:
    return norm(x - y, order)


# Products of matrices.


@rule("mm", "bmm")
def matmul(x: Array, y: Array) -> Array:
    expect_same((*x.shape[:-2], x.shape[-1]), y.shape[:-1])
    return (x.unsqueeze(-1) * y.unsqueeze(-3)).sum(-2)


@rule("mv", "dot")
def matvec(x: Array, y: Array) -> Array:
    expect_same(x.shape[-1:], y.shape)
    return (x * y).sum(-1)


@rule("addmm", "baddbmm", "addmv")
def addmm(bias: Array, x: Array, y: Array, beta: Array, alpha: Array) -> Array:
    product = (matvec if y.rank == 1 else matmul)(x, y) * alpha
    expect_fit(bias.shape, product.shape)
    return product if decide(beta.entry.zero) else product + bias * beta


# Operations that compare each entry of an axis with the others.


def along(
    x: Array, axis: int, entry: Callable[[Number, SymTerm, SymTerm], numbers.Operand]
) -> Array:
    """An array with a new last axis j, whose entry is made from x at j, the own index and j."""
    if not x.rank:
        return build([ONE], lambda _: entry(x.entry, ZERO, ZERO))
    shape = (*x.shape, x.shape[axis])
    return build(shape, lambda i: entry(x.at(replaced(i[:-1], axis, i[-1])), i[axis], i[-1]))


@rule("cumsum")
def cumsum(x: Array, dim: int) -> Array:
    axis = axis_of(dim, x.rank)
    return along(x, axis, lambda y, i, j: choose(scalars.at_most(j, i), y, 0)).sum(-1)


@rule("cumprod")
def cumprod(x: Array, dim: int) -> Array:
    axis = axis_of(dim, x.rank)
    return prod(along(x, axis, lambda y, i, j: choose(scalars.at_most(j, i), y, 1)), -1)


@rule("logcumsumexp")
def logcumsumexp(x: Array, dim: int) -> Array:
    return cumsum(x.map(numbers.exp), dim).map(numbers.log)


def _running_extreme(op: str, x: Array, dim: int) -> list[Array]:
    """With the last position of each extreme."""
    axis = axis_of(dim, x.rank)
    loser = -numbers.INFINITY if op == "max" else numbers.INFINITY
    seen = along(x, axis, lambda y, i, j: choose(scalars.at_most(j, i), y, loser))
    best = seen.reduce(partial(numbers.extreme, op), -1, keepdim=False)

    def is_reached(y: Number, i: SymTerm, j: SymTerm) -> SymTerm:
        return and_(scalars.at_most(j, i), or_(y.nan, equal(y, best.entry)))

    reached = along(x, axis, is_reached)
    return [best, reached.reduce(lambda j, x: fold("max", j, j[0], x.value), -1, keepdim=False)]


RULES.update({f"cum{op}": partial(_running_extreme, op) for op in ("max", "min")})
