"""Integers that stand for many steps of a loop at once.

A `Span` is the steps from `first` to `last`. Whatever reads one gives its answer for `first`, and
lowers `last` until that answer is right for every step. A span only ever narrows, so what was
computed before stays right.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import count

from symcheck.exact.values import Value

MAX_PARTS = 40  # of a formula, whose bounds are worked out again and again

_serial = count()


class Moving:
    """An integer that depends on the steps of `spans`, the outermost first."""

    __slots__ = ()
    first: int
    parts: int
    spans: tuple[Span, ...]

    def bounds(self) -> tuple[int, int]:
        """They hold on all the steps, and are exact when each span has one."""
        raise NotImplementedError

    def keep(self, least: float, most: float) -> None:
        """Narrows the spans until this stays within two bounds, which `first` is within."""

        def fits() -> bool:
            low, high = self.bounds()
            return least <= low and high <= most

        if fits():
            return
        for span in self.spans:
            good, bad = span.first, span.last
            span.last = good
            if fits():
                while bad - good > 1:
                    span.last = (good + bad) // 2
                    good, bad = (span.last, bad) if fits() else (good, span.last)
                span.last = good
                return


class Span(Moving):
    __slots__ = ("first", "last", "serial")
    parts = 1

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last, self.serial = first, last, next(_serial)

    @property
    def spans(self) -> tuple[Span, ...]:  # type: ignore[override]
        return (self,)

    def bounds(self) -> tuple[int, int]:
        return self.first, self.last

    def keep(self, least: float, most: float) -> None:
        if most < self.last:
            self.last = int(most)


class Dependent(Moving):
    """An operation that is least and greatest at corners of its operands' bounds."""

    __slots__ = ("first", "left", "operation", "parts", "right", "spans")

    def __init__(self, operation: Callable[[int, int], int], left: Value, right: Value) -> None:
        self.operation, self.left, self.right = operation, left, right
        self.first = operation(first_of(left), first_of(right))
        moving = [each for each in (left, right) if isinstance(each, Moving)]
        self.parts = 1 + sum(each.parts for each in moving)
        spans = {span for each in moving for span in each.spans}
        self.spans = tuple(sorted(spans, key=lambda span: span.serial))

    def bounds(self) -> tuple[int, int]:
        rights = _bounds(self.right)
        corners = [self.operation(a, b) for a in _bounds(self.left) for b in rights]
        return min(corners), max(corners)

    def keep(self, least: float, most: float) -> None:
        """The commonest indices, `i + 1` and `i // 224`, need no search."""
        by = self.right
        if type(by) is int and self.operation is operator.add:
            self.left.keep(least - by, most - by)
        elif type(by) is int and self.operation is operator.sub:
            self.left.keep(least + by, most + by)
        elif type(by) is int and self.operation is operator.floordiv:
            self.left.keep(least * by, (most + 1) * by - 1)
        else:
            super().keep(least, most)


class Remainder(Dependent):
    """By a positive integer that does not move."""

    __slots__ = ()

    def bounds(self) -> tuple[int, int]:
        (low, high), divisor = self.left.bounds(), self.right
        wraps = low // divisor != high // divisor
        return (0, divisor - 1) if wraps else (low % divisor, high % divisor)

    def keep(self, least: float, most: float) -> None:
        if least > 0 or most < self.right - 1:
            start = self.left.first - self.first
            self.left.keep(start + max(least, 0), start + min(most, self.right - 1))


def _bounds(value: Value) -> tuple[int, int]:
    return value.bounds() if isinstance(value, Moving) else (value, value)


def first_of(value: Value) -> Value:
    return value.first if isinstance(value, Moving) else value


def fixed(value: Value) -> Value:
    """The value itself, on steps narrowed until it does not move."""
    if not isinstance(value, Moving):
        return value
    value.keep(value.first, value.first)
    return value.first


def keep_side(value: Moving, edge: int) -> None:
    """Keeps it below `edge`, or not below, as it is at first."""
    if value.first < edge:
        value.keep(-math.inf, edge - 1)
    else:
        value.keep(edge, math.inf)


def can_move(left: Value, right: Value) -> bool:
    """Whether two operands make a `Dependent`: both are integers, and at least one moves."""
    if isinstance(left, Moving):
        is_short = left.parts < MAX_PARTS
        return is_short and (type(right) is int or can_move(right, 0))
    return type(left) is int and isinstance(right, Moving) and right.parts < MAX_PARTS
