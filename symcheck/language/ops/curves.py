"""Rounding and `atan` on single values, in terms of `floor` and `asin`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symcheck.language import composites
from symcheck.language.ops import scalars
from symcheck.language.ops.builder import Builder, Typed, literal
from symcheck.language.ops.convert import choose
from symcheck.language.ops.formulas import Formula
from symcheck.language.ops.scalars import binary, floor, unary

_HALF = literal(Fraction(1, 2))


def atan(b: Builder, x: Typed) -> Typed:
    x = b.share(x)
    hypotenuse = unary(b, "sqrt", binary(b, "add", literal(1), binary(b, "mul", x, x)))
    return unary(b, "asin", binary(b, "div", x, hypotenuse))


def ceil(b: Builder, x: Typed) -> Typed:
    return composites.ceil(Formula(b, x)).value


def trunc(b: Builder, x: Typed) -> Typed:
    return composites.trunc(Formula(b, x).shared()).value


def nearest(b: Builder, x: Typed) -> Typed:
    """A tie goes to the even integer."""
    raised = b.share(binary(b, "add", x, _HALF))
    above = b.share(floor(raised))
    even = binary(b, "sub", above, binary(b, "mod", above, literal(2)))
    return choose(b, scalars.equal(b, above, raised).expr, even, above)


# Each gives an integer.
ROUNDINGS: dict[str, Callable[[Builder, Typed], Typed]] = {
    "floor": lambda b, x: floor(x),
    "ceil": ceil,
    "trunc": trunc,
    "round": nearest,
}
