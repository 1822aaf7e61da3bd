"""Intervals of rational numbers, each of whose ends may be left out."""

from __future__ import annotations

from fractions import Fraction
from math import inf
from typing import NamedTuple

Value = int | Fraction | float  # a float is an infinity
_MOST_BITS = 256  # of an end; a deep model would square them for ever


class End(NamedTuple):
    value: Value
    is_open: bool = False

    def __neg__(self) -> End:
        return End(-self.value, self.is_open)

    def plus(self, other: End) -> End:
        """Of two lower ends."""
        if -inf in (self.value, other.value):
            return _NO_END
        return End(self.value + other.value, self.is_open or other.is_open)

    def times(self, other: End) -> End:
        if zeros := [end for end in (self, other) if end.value == 0]:
            return End(0, all(end.is_open for end in zeros))
        if inf in (abs(self.value), abs(other.value)):
            return End(inf if (self.value > 0) == (other.value > 0) else -inf, True)
        return End(self.value * other.value, self.is_open or other.is_open)


_NO_END = End(-inf, True)


class Span(NamedTuple):
    """Each x with `low` below x and `negated` below -x. Of two ends, the greater says more."""

    low: End = _NO_END
    negated: End = _NO_END

    @staticmethod
    def between(low: Value, high: Value) -> Span:
        return Span(End(low, low == -inf), End(-high, high == inf))

    @property
    def is_positive(self) -> bool:
        return self.low > End(0)

    @property
    def is_nonnegative(self) -> bool:
        return self.low >= End(0)

    def __neg__(self) -> Span:
        return Span(self.negated, self.low)

    def __and__(self, other: Span) -> Span:
        return Span(*map(max, self, other))

    def __or__(self, other: Span) -> Span:
        return Span(*map(min, self, other))

    def plus(self, other: Span) -> Span:
        return Span(*map(End.plus, self, other))

    def times(self, other: Span) -> Span:
        corners = [a.times(b) for a in self._ends() for b in other._ends()]
        return Span(_shortened(min(corners)), _shortened(min(-end for end in corners)))

    def maximum(self, other: Span) -> Span:
        return Span(max(self.low, other.low), min(self.negated, other.negated))

    def absolute(self) -> Span:
        return self.maximum(-self) & NONNEGATIVE

    def reciprocal(self) -> Span:
        """Of those that are not 0."""
        if not self.is_nonnegative:
            return -(-self).reciprocal() if (-self).is_nonnegative else Span()
        low, high = self._ends()
        if high.value <= 0:
            return Span()
        least = End(0 if high.value == inf else 1 / Fraction(high.value), high.is_open)
        return Span(least, End(-1 / Fraction(low.value), low.is_open) if low.value else _NO_END)

    def _ends(self) -> tuple[End, End]:
        return self.low, -self.negated


def _shortened(low: End) -> End:
    if isinstance(value := low.value, float):
        return _NO_END  # only an empty span starts at +inf
    if max(value.numerator.bit_length(), value.denominator.bit_length()) <= _MOST_BITS:
        return low
    return End(0, True) if value > 0 else _NO_END


NONNEGATIVE = Span(End(0))
POSITIVE = Span(End(0, True))
