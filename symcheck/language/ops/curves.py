"""Trigonometry and rounding on single values, in terms of sin, cos, asin and floor."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symcheck.language import core
from symcheck.language.ops import scalars
from symcheck.language.ops.builder import Builder, Value, literal
from symcheck.language.ops.convert import choose
from symcheck.language.ops.nature import PLAIN
from symcheck.language.ops.scalars import binary, floor, unary
from symcheck.language.ops.types import REAL

PI = Value(core.Prim("pi", ()), REAL, pure=True, nature=PLAIN)
E = Value(core.Prim("exp", (core.Const(1),)), REAL, pure=True, nature=PLAIN)
_HALF = literal(Fraction(1, 2))


def tan(b: Builder, x: Value) -> Value:
    x = b.share(x)
    return binary(b, "div", unary(b, "sin", x), unary(b, "cos", x), "the cosine", "tan")


def acos(b: Builder, x: Value) -> Value:
    return binary(b, "sub", binary(b, "mul", _HALF, PI), unary(b, "asin", x, b.operand, "acos"))


def atan(b: Builder, x: Value) -> Value:
    x = b.share(x)
    hypotenuse = unary(b, "sqrt", binary(b, "add", literal(1), binary(b, "mul", x, x)))
    return unary(b, "asin", binary(b, "div", x, hypotenuse))


def ceil(b: Builder, x: Value) -> Value:
    return unary(b, "neg", floor(unary(b, "neg", x)))


def trunc(b: Builder, x: Value) -> Value:
    x = b.share(x)
    return choose(b, scalars.compare(b, "<", x, literal(0)).expr, ceil(b, x), floor(x))


def nearest(b: Builder, x: Value) -> Value:
    """A tie goes to the even integer."""
    raised = b.share(binary(b, "add", x, _HALF))
    above = b.share(floor(raised))
    even = binary(b, "sub", above, binary(b, "mod", above, literal(2)))
    return choose(b, scalars.equal(b, above, raised).expr, even, above)


# Each gives an integer.
ROUNDINGS: dict[str, Callable[[Builder, Value], Value]] = {
    "floor": lambda b, x: floor(x),
    "ceil": ceil,
    "trunc": trunc,
    "round": nearest,
}
