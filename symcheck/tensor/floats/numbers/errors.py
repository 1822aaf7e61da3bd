"""How far a computed number is from the exact one, and how each operation carries that on."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from math import inf
from typing import NamedTuple

from . import functions, spans
from .rounding import Rounding
from .spans import Span, above, power, product, quotient


class Error(NamedTuple):
    """Two bounds that both hold: `absolute`, and `floor + relative * abs(exact)`.

    If either is finite, an infinity or NaN in one of the two numbers is the same in the other."""

    absolute: float
    relative: float
    floor: float

    @property
    def is_known(self) -> bool:
        return self.absolute < inf or max(self.relative, self.floor) < inf


NONE = Error(0.0, 0.0, 0.0)
UNKNOWN = Error(inf, inf, inf)
_USEFUL = 0.5  # a relative error beyond this says nothing


class Bounds(NamedTuple):
    value: Span  # what PyTorch computes
    exact: Span
    error: Error

    @property
    def size(self) -> float:
        """Of the finite exact values."""
        return self.exact.finite.size

    @property
    def share(self) -> float:
        """The error as a share of the exact value alone."""
        least = self.exact.least_size
        mixed = self.error.relative + quotient(self.error.floor, least)
        return above(min(mixed, quotient(self.error.absolute, least)))

    @property
    def hull(self) -> Span:
        """The finite numbers between a computed value and its exact one."""
        both = (self.value | self.exact).finite
        return spans.between(both.low, both.high)

    def __and__(self, other: Bounds) -> Bounds:
        size = min(self.size, other.size, 1e100)  # an infinite one would make all errors alike
        mixed = min(self.error, other.error, key=lambda e: e.floor + product(e.relative, size))
        error = mixed._replace(absolute=min(self.error.absolute, other.error.absolute))
        return Bounds(self.value & other.value, self.exact & other.exact, error)


def exactly(span: Span) -> Bounds:
    return Bounds(span, span, NONE)


def of_constant(values: Iterable[float], exact: Fraction | float) -> Bounds:
    """A number that a kernel may hold as any of `values`."""
    values = list(values)
    held, meant = spans.joined(map(spans.point, values)), spans.point(exact)
    if held.is_finite and meant.is_finite:
        gap = spans.point(max(abs(Fraction(value) - Fraction(exact)) for value in values)).high
        return Bounds(held, meant, error(gap, quotient(gap, meant.least_size), 0))
    return Bounds(held, meant, NONE if held == meant else UNKNOWN)


def error(absolute: float, relative: float = inf, floor: float = inf) -> Error:
    absolute, relative, floor = above(absolute), above(relative), above(floor)
    if relative > _USEFUL or floor >= absolute:
        return Error(absolute, 0.0, absolute)
    return Error(absolute, relative, floor)


def worst(*errors: Error) -> Error:
    return Error(*map(max, zip(*errors, strict=True)))


def settled(value: Span, exact: Span, found: Error) -> Bounds:
    """Each of the three, with what the other two imply."""
    if found == NONE:
        return exactly(value & exact)
    if value.is_finite and exact.is_finite:
        gap = spans.add(value, -exact).size
        found = error(min(found.absolute, gap), found.relative, found.floor)
    if found.is_known:
        most = above(found.floor + product(found.relative, exact.finite.size))
        found = found._replace(absolute=min(found.absolute, most))
        value &= spans.widened(exact, found.relative, found.floor)
        value &= spans.widened(exact, 0, found.absolute)
    return Bounds(value, exact, found)


# The rules. Operands have known errors, and at least one has some.


def of_rounding(x: Bounds, rounding: Rounding, is_sum: bool) -> Error:
    """The sum of two numbers of a format has no error among the subnormal numbers."""
    if rounding.may_overflow(x.value):
        return UNKNOWN
    size, unit = x.value.finite.size, rounding.relative
    tiny = 0.0 if is_sum and not rounding.ulps else rounding.tiny_for(x.value)
    step = product(unit, size) + tiny
    if not rounding.ulps:
        step = min(step, max(rounding.format.spacing(math.nextafter(size, 0)) / 2, rounding.tiny))
    absolute, relative, floor = x.error
    return error(absolute + step, relative + unit + relative * unit, floor * (1 + unit) + tiny)


def of_sum(x: Bounds, y: Bounds, is_difference: bool = False) -> Error:
    other = -y.exact if is_difference else y.exact
    absolute = x.error.absolute + y.error.absolute
    if min(x.exact.low, other.low) >= 0 or max(x.exact.high, other.high) <= 0:
        return error(
            absolute, max(x.error.relative, y.error.relative), x.error.floor + y.error.floor
        )
    # With |large| <= |sum| + |small|, only the small operand's size adds to the floor.
    small, large = sorted((x, y), key=lambda each: each.size)
    floor = large.error.floor + small.error.absolute + product(large.error.relative, small.size)
    return error(absolute, large.error.relative, floor)


def _keeps_infinity(x: Bounds, factor: Bounds) -> bool:
    """An infinite `x` times `factor` is the same infinity in both products."""
    return x.exact.size < inf or factor.error == NONE or factor.share < 1


def of_product(x: Bounds, y: Bounds) -> Error:
    if not (_keeps_infinity(x, y) and _keeps_infinity(y, x)):
        return UNKNOWN
    (a, r, f), (b, s, g) = x.error, y.error
    absolute = product(a, y.size) + product(b, x.size) + product(a, b)
    floor = product(f, y.size, 1 + s) + product(g, x.size, 1 + r) + product(f, g)
    return error(absolute, r + s + product(r, s), floor)


def of_quotient(x: Bounds, y: Bounds, size: float) -> Error:
    """`size` bounds the exact quotient."""
    least, share = y.exact.least_size, y.share
    if not least or share >= 1:
        return UNKNOWN
    drift = above(share / (1 - share))
    scale = quotient(1 + drift, least)
    absolute, relative, floor = x.error
    absolute = product(absolute, scale) + product(drift, size)
    return error(absolute, relative + drift + product(relative, drift), product(floor, scale))


def of_function(name: str, x: Bounds) -> Error:
    if name in ("sin", "cos"):
        return error(x.error.absolute)
    function = functions.MONOTONE[name]
    if x.hull.low < function.domain[0] or x.hull.high > function.domain[1]:
        return UNKNOWN
    absolute = product(x.error.absolute, above(function.slope(x.hull) + 1e-320))
    if name in ("exp", "sigmoid"):  # the logarithm of either has a slope of at most 1
        growth = math.expm1(min(x.error.absolute, 1))
        if name == "exp" and x.exact.high <= 0:  # a large exponent has a large error, but is small
            _, relative, floor = x.error
            near = floor + relative / (math.e * (1 - relative))
            absolute = min(absolute, product(near, functions.exp(floor)))
        return error(absolute, growth, 0)
    if name == "log" and x.share < 1:
        return error(min(absolute, -math.log1p(-x.share)))
    if name == "log1p" and x.hull.low >= 0 and x.error.relative < 1:
        absolute = min(absolute, -math.log1p(-x.error.relative) + x.error.floor)
    if name in ("tanh", "erf", "atan", "asinh") or (name == "log1p" and x.hull.low >= 0):
        _, relative, floor = x.error  # these are concave from 0 up
        return error(absolute, relative, 1.129 * floor)
    return error(absolute)


def of_power(x: Bounds, exponent: float) -> Error:
    hull = x.hull
    if (hull.low < 0 and not exponent.is_integer()) or (exponent < 0 and hull.has(0)):
        return UNKNOWN
    absolute = product(x.error.absolute, functions.power_function(exponent).slope(hull))

    def spread(share: float) -> float:
        if share >= 1:
            return inf
        return max(abs(math.expm1(min(exponent * math.log1p(s), 1))) for s in (share, -share))

    if 0 < exponent < 1:
        absolute = min(absolute, power(x.error.absolute, exponent))
        if x.share > 2 * x.error.relative:
            return error(absolute, spread(x.error.relative), power(x.error.floor, exponent))
    return error(absolute, spread(x.share), 0)
