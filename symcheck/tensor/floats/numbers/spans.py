"""Sets of numbers: a few closed intervals, and perhaps NaN. Every bound is rounded outward.

An infinite end belongs to its interval. Zero stands for both of its signs.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import inf, isinf, nextafter
from typing import NamedTuple

from symcheck.language.formats import FLOAT64

Piece = tuple[float, float]

MOST_PIECES = 4  # as for {-inf}, [-10, -1], {0} and [1, 10]
LARGEST = sys.float_info.max
_TINY = 1e-290  # below this, a product or a quotient may have lost digits
_HALF_DIGITS = 2.0**26


class Span(NamedTuple):
    pieces: tuple[Piece, ...]  # apart, and in order
    nan: bool = False

    @property
    def low(self) -> float:
        return self.pieces[0][0] if self.pieces else inf

    @property
    def high(self) -> float:
        return self.pieces[-1][1] if self.pieces else -inf

    @property
    def size(self) -> float:
        """The greatest absolute value."""
        return max(-self.low, self.high, 0.0)

    @property
    def least_size(self) -> float:
        return min((max(low, -high, 0.0) for low, high in self.pieces), default=inf)

    @property
    def is_empty(self) -> bool:
        return not self.pieces and not self.nan

    @property
    def is_finite(self) -> bool:
        return not self.nan and self.size < inf

    @property
    def only(self) -> float | None:
        """Its one number, if it has nothing else."""
        return self.low if self.low == self.high and not self.nan else None

    @property
    def numbers(self) -> Span:
        return Span(self.pieces)

    @property
    def finite(self) -> Span:
        """Without NaN, and without infinities that stand alone."""
        return Span(tuple(p for p in self.pieces if p[0] < inf and p[1] > -inf))

    def has(self, number: float) -> bool:
        if math.isnan(number):
            return self.nan
        return any(low <= number <= high for low, high in self.pieces)

    def within(self, low: float, high: float) -> Span:
        """Its numbers from `low` to `high`."""
        cut = ((max(low, a), min(high, b)) for a, b in self.pieces)
        return Span(tuple(piece for piece in cut if piece[0] <= piece[1]))

    def with_nan(self, nan: bool) -> Span:
        return Span(self.pieces, self.nan or nan)

    def __or__(self, other: Span) -> Span:
        return span((*self.pieces, *other.pieces), self.nan or other.nan)

    def __and__(self, other: Span) -> Span:
        if self == other:
            return self
        common = [piece for each in other.pieces for piece in self.within(*each).pieces]
        return span(common, self.nan and other.nan)

    def __neg__(self) -> Span:
        return Span(tuple((-high, -low) for low, high in reversed(self.pieces)), self.nan)

    def __abs__(self) -> Span:
        return self if self.low >= 0 else (self | -self).within(0, inf).with_nan(self.nan)


def span(pieces: Iterable[Piece], nan: bool = False) -> Span:
    merged: list[Piece] = []
    for low, high in sorted(pieces):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        elif low <= high:
            merged.append((low, high))
    while len(merged) > MOST_PIECES:
        at = min(range(1, len(merged)), key=lambda k: _worth(merged[k - 1][1], merged[k][0]))
        merged[at - 1 : at + 1] = [(merged[at - 1][0], merged[at][1])]
    return Span(tuple(merged), nan)


def _worth(low: float, high: float) -> float:
    """Of keeping a gap: most if it sets an infinity apart, then if it keeps numbers from 0."""
    if isinf(low) or isinf(high):
        return 3
    return 2 if low <= 0 <= high else (high - low) / max(high, -low)


def between(low: float, high: float) -> Span:
    return Span(((low, high),) if low <= high else ())


def point(number: float | Fraction) -> Span:
    if isinstance(number, float):
        return NAN if math.isnan(number) else between(number, number)
    return between(FLOAT64.down(number), FLOAT64.up(number))


def joined(spans: Iterable[Span]) -> Span:
    spans = list(spans)
    return span((p for each in spans for p in each.pieces), any(each.nan for each in spans))


EMPTY = Span(())
NAN = Span((), True)
NUMBERS = between(-inf, inf)
ANYTHING = NUMBERS.with_nan(True)
NATURALS = between(0.0, inf)
FALSE, TRUE = between(0.0, 0.0), between(1.0, 1.0)
EITHER = FALSE | TRUE


def truths(may_hold: bool, may_fail: bool) -> Span:
    return (EITHER if may_fail else TRUE) if may_hold else FALSE if may_fail else EMPTY


# One operation on two doubles, as an interval that holds its exact result.


def _around(rounded: float, is_positive: bool) -> Piece:
    """A result that is not 0 and was rounded once, perhaps to 0 or to an infinity."""
    low, high = nextafter(rounded, -inf), nextafter(rounded, inf)
    return (max(low, 0.0), high) if is_positive else (low, min(high, 0.0))


def _is_short(number: float) -> bool:
    """Two such numbers have a product that a double holds."""
    return (math.frexp(number)[0] * _HALF_DIGITS).is_integer()


def plus(a: float, b: float) -> Piece:
    total = a + b
    if isinf(a) or isinf(b) or (total - a == b and total - b == a):
        return total, total
    return _around(total, total > 0)


def times(a: float, b: float) -> Piece:
    if not a or not b:
        return 0.0, 0.0
    product = a * b
    is_exact = abs(a) == 1 or abs(b) == 1 or (_is_short(a) and _is_short(b))
    if isinf(a) or isinf(b) or (is_exact and _TINY < abs(product) < inf):
        return product, product
    return _around(product, (a > 0) == (b > 0))


def over(a: float, b: float) -> Piece:
    """For `b` from 0 up. Where the quotient is open, it is the limit that is nearest to 0."""
    if not a or isinf(b):
        return 0.0, 0.0
    if not b or isinf(a):
        return math.copysign(inf, a), math.copysign(inf, a)
    quotient = a / b
    if abs(a) == b or times(quotient, b) == (a, a):
        return quotient, quotient
    return _around(quotient, a > 0)


# Arithmetic on sets, with the infinities and NaN of IEEE 754.


def _pairwise(x: Span, y: Span, combine: Callable[[Piece, Piece], Piece], nan: bool) -> Span:
    return span([combine(p, q) for p in x.pieces for q in y.pieces], nan or x.nan or y.nan)


def _added(p: Piece, q: Piece) -> Piece:
    low = inf if inf in (p[0], q[0]) else plus(p[0], q[0])[0]
    return low, -inf if -inf in (p[1], q[1]) else plus(p[1], q[1])[1]


def add(x: Span, y: Span) -> Span:
    clash = (x.high == inf and y.low == -inf) or (x.low == -inf and y.high == inf)
    return _pairwise(x, y, _added, clash)


def _hull(corners: list[Piece]) -> Piece:
    return min(corner[0] for corner in corners), max(corner[1] for corner in corners)


def _multiplied(p: Piece, q: Piece) -> Piece:
    if p[0] >= 0 <= q[0]:
        return times(p[0], q[0])[0], times(p[1], q[1])[1]
    return _hull([times(a, b) for a in p for b in q])


def multiply(x: Span, y: Span) -> Span:
    clash = (x.size == inf and y.has(0)) or (y.size == inf and x.has(0))
    return _pairwise(x, y, _multiplied, clash)


def square(x: Span) -> Span:
    return span([_multiplied(piece, piece) for piece in abs(x).pieces], x.nan)


def _divided(p: Piece, q: Piece) -> Piece:
    return _hull([over(a, b) for a in p for b in q])


def divide(x: Span, y: Span) -> Span:
    nan = x.size == y.size == inf or (x.has(0) and y.has(0))
    result = _pairwise(x, y.within(0, inf), _divided, nan or y.nan)
    if y.low < 0:
        result |= -_pairwise(x, -y.within(-inf, 0), _divided, nan)
    return result | span([(-inf, -inf), (inf, inf)]) if y.has(0) and x.size else result


def maximum(x: Span, y: Span) -> Span:
    if not x.pieces or not y.pieces:
        return Span((), x.nan or y.nan)
    return (x | y).within(max(x.low, y.low), inf).with_nan(x.nan or y.nan)


def minimum(x: Span, y: Span) -> Span:
    return -maximum(-x, -y)


def widened(x: Span, relative: float, absolute: float) -> Span:
    """What is within `absolute + relative * abs(v)` of some v in `x`. Infinities stay."""
    if relative >= 1:
        relative, absolute = 0, above(absolute + product(relative, x.finite.size))

    def moved(end: float, direction: int) -> float:
        step = above(absolute + product(relative, abs(end)))
        return end if isinf(end) else plus(end, direction * step)[direction > 0]

    return span([(moved(low, -1), moved(high, 1)) for low, high in x.pieces], x.nan)


# Upper bounds that are numbers from 0 up.


def above(bound: float) -> float:
    """Makes up for the roundings of the few operations that computed a bound."""
    return inf if math.isnan(bound) else bound and bound * (1 + 2.0**-46) + 4 * FLOAT64.least


def product(*factors: float) -> float:
    """0 if a factor is, even if another is infinite."""
    result = 1.0
    for factor in factors:
        result = times(result, factor)[1]
    return result


def quotient(a: float, b: float) -> float:
    return over(a, max(b, 0.0))[1]


def power(base: float, exponent: float) -> float:
    """Near `base ** exponent`, for a base from 0 up, and infinite where Python would raise."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        return inf


def is_power_of_two(number: float) -> bool:
    return abs(math.frexp(number)[0]) == 0.5
