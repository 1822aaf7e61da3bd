"""Long sums of polynomials, computed on integers with their common factor set aside.

The values are those of `Compiler`, several times sooner on large tensors and later on small ones.
So `eval` uses this, and no verdict does.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from symcheck.exact.compiler import Compiler
from symcheck.exact.frames import Code, Frame, Slots
from symcheck.exact.reals import numbers
from symcheck.exact.reals.symbolic import Number, Rational, Symbolic
from symcheck.exact.values import Value
from symcheck.language import core

FEWEST_TERMS = 8
MAX_EXPONENT = 8
MAX_COMMON_BITS = 2048


class Unlike(Exception):
    """The numbers have no convenient common factor."""


class Column(NamedTuple):
    """The numbers `unit * k` for each `k` in `counts`."""

    counts: list[int]
    unit: Number


class Bulk(Compiler):
    def on_reduce(self, node: core.Reduce, slots: Slots) -> Code:
        leaves: dict[str, core.Expr] = {}
        polynomial = _polynomial(node.over.item, leaves)
        if node.op != "sum" or isinstance(polynomial, core.Var):
            return super().on_reduce(node, slots)
        items = self.clauses(node.over.clauses, core.ListOf(tuple(leaves.values())), slots)
        term = self.function(list(leaves), polynomial)

        def run(frame: Frame) -> Value:
            rows = list(items(frame))
            try:
                if len(rows) < FEWEST_TERMS:
                    raise Unlike
                columns = dict(zip(leaves, map(_column, zip(*rows, strict=True)), strict=True))
                counts, unit = _computed(polynomial, columns)
            except Unlike:
                return numbers.total([term([frame[0], *row]) for row in rows])
            return numbers.multiply(sum(counts), unit)

        return run


def _polynomial(node: core.Expr, leaves: dict[str, core.Expr]) -> core.Expr:
    """`node` with a variable for each part that is no sum, difference, product or small power."""
    match node:
        case core.Prim("add" | "sub" | "mul"):
            return core.Prim(node.op, tuple(_polynomial(arg, leaves) for arg in node.args))
        case core.Prim("pow", (base, core.Const(int(k)) as exponent)) if 0 <= k <= MAX_EXPONENT:
            return core.Prim("pow", (_polynomial(base, leaves), exponent))
    name = f"#{len(leaves)}"
    leaves[name] = node
    return core.Var(name)


def _computed(node: Any, columns: dict[str, Column]) -> Column:
    if isinstance(node, core.Var):
        return columns[node.name]
    if node.op == "pow":
        (counts, unit), exponent = _computed(node.args[0], columns), node.args[1].value
        return Column([count**exponent for count in counts], numbers.power(unit, exponent))
    parts = [_computed(arg, columns) for arg in node.args]
    if node.op == "mul":
        return reduce(_times, parts)
    return reduce(lambda left, right: _combined(getattr(operator, node.op), left, right), parts)


def _times(left: Column, right: Column) -> Column:
    counts = list(map(operator.mul, left.counts, right.counts))
    return Column(counts, numbers.multiply(left.unit, right.unit))


def _combined(operation: Callable[[int, int], int], left: Column, right: Column) -> Column:
    if isinstance(left.unit, Symbolic) or isinstance(right.unit, Symbolic):
        raise Unlike
    (a, b), unit = _rationals([left.unit, right.unit])
    counts = map(operation, [a * k for k in left.counts], [b * k for k in right.counts])
    return Column(list(counts), unit)


def _column(values: Sequence[Any]) -> Column:
    kinds = set(map(type, values))
    if Symbolic not in kinds:
        return _rationals(values) if Fraction in kinds else Column(list(values), 1)
    weights, factors = zip(*map(_split, values), strict=True)
    common = next(factor for factor in factors if factor is not None)
    if any(weight and factor is not common for weight, factor in zip(weights, factors)):
        raise Unlike
    counts, unit = _rationals(weights)
    return Column(counts, numbers.multiply(unit, common))


def _split(number: Number) -> tuple[Rational, Symbolic | None]:
    if not isinstance(number, Symbolic):
        return number, None
    if number.kind == "mul" and len(number.args) == 2 and type(number.args[0]) is not Symbolic:
        return number.args[0], number.args[1]
    return 1, number


def _rationals(values: Sequence[Rational]) -> Column:
    ratios = [value.as_integer_ratio() for value in values]
    common = math.lcm(*{below for _, below in ratios})
    if common.bit_length() > MAX_COMMON_BITS:
        raise Unlike
    return Column([above * (common // below) for above, below in ratios], numbers.divide(1, common))
