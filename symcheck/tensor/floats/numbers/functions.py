"""The real functions of one argument: their ranges over a set, and how steep they are there."""

from __future__ import annotations

import math
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from . import spans
from .spans import Piece, Span, above, power, quotient

_LIBM_ERROR = 2.0**-49  # relative: Python's own functions are within a few units of a double
_EXACT_AT = (0.0, inf, -inf)


class Function(NamedTuple):
    """It is monotone on its domain, and NaN outside."""

    at: Callable[[float], float]
    slope: Callable[[Span], float]  # the greatest size of its derivative over an interval
    domain: Piece = (-inf, inf)
    range: Piece = (-inf, inf)
    exact_at: tuple[float, ...] = _EXACT_AT

    def over(self, x: Span) -> Span:
        pieces: list[Piece] = []
        for piece in x.within(*self.domain).pieces:
            ends = self._enclosed(piece[0]) | self._enclosed(piece[1])
            whole = spans.between(ends.low, ends.high)
            for anchor in self.exact_at:  # exp(-1e-30) is not above exp(0)
                if self.domain[0] <= anchor <= self.domain[1] and not piece[0] < anchor < piece[1]:
                    near, far = self.at(anchor), self.at(self.domain[anchor <= piece[0]])
                    whole = whole.within(near if near < far else -inf, near if near > far else inf)
            pieces += whole.within(*self.range).pieces
        return spans.span(pieces, x.nan or x.low < self.domain[0] or x.high > self.domain[1])

    def _enclosed(self, argument: float) -> Span:
        value = self.at(argument)
        if argument in self.exact_at:
            return spans.point(value)
        value = max(-spans.LARGEST, min(value, spans.LARGEST))
        return spans.widened(spans.point(value), _LIBM_ERROR, 1e-320)


def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return inf


def _log(x: float) -> float:
    return math.log(x) if x else -inf


def _sigmoid(x: float) -> float:
    return 1 / (1 + exp(-x)) if x > 0 else exp(x) / (1 + exp(x))


def _atanh(x: float) -> float:
    return math.atanh(x) if abs(x) < 1 else x * inf


def _arc_slope(x: Span) -> float:
    return power(max((1 - x.size) * (1 + x.size), 0), -0.5)


_UNIT = (-1.0, 1.0)
_WITH_ONE = (*_EXACT_AT, 1.0)

MONOTONE = {
    "exp": Function(exp, lambda x: exp(x.high), range=(0, inf)),
    "expm1": Function(
        lambda x: math.expm1(x) if x < 100 else exp(x), lambda x: exp(x.high), range=(-1, inf)
    ),
    "log": Function(_log, lambda x: quotient(1, x.low), (0, inf), exact_at=_WITH_ONE),
    "log1p": Function(
        lambda x: math.log1p(x) if x > -1 else -inf,
        lambda x: quotient(1, 1 + x.low),
        (-1, inf),
        exact_at=(*_EXACT_AT, -1.0),
    ),
    "sigmoid": Function(_sigmoid, lambda x: min(0.25, exp(-x.least_size)), range=(0, 1)),
    "tanh": Function(math.tanh, lambda x: min(1, 4 * exp(-2 * x.least_size)), range=_UNIT),
    "erf": Function(math.erf, lambda x: 1.129 * exp(-x.least_size * x.least_size), range=_UNIT),
    "erfc": Function(math.erfc, lambda x: 1.129 * exp(-x.least_size * x.least_size), range=(0, 2)),
    "atanh": Function(_atanh, lambda x: power(_arc_slope(x), 2), _UNIT, exact_at=(0.0, *_UNIT)),
    "asin": Function(math.asin, _arc_slope, _UNIT, exact_at=(0.0,)),
    "acos": Function(math.acos, _arc_slope, _UNIT, exact_at=(1.0,)),
    "atan": Function(math.atan, lambda x: 1, exact_at=(0.0,)),
    "asinh": Function(math.asinh, lambda x: 1),
    "acosh": Function(
        math.acosh,
        lambda x: power(max((x.low - 1) * (x.low + 1), 0), -0.5),
        (1, inf),
        exact_at=(1.0, inf),
    ),
}
STEPS: dict[str, Callable[[float], float]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "rint": round,
}


def stepped(name: str, x: Span) -> Span:
    def step(end: float) -> float:
        return end if math.isinf(end) else float(STEPS[name](end))

    return spans.span([(step(low), step(high)) for low, high in x.pieces], x.nan)


def wave(name: str, x: Span) -> Span:
    """`sin` or `cos`, whose slope is at most 1."""
    if x.size > 1e6 or not x.pieces:
        return spans.between(-1.0, 1.0).with_nan(x.nan or x.size == inf)
    values = [getattr(math, name)(end) for end in (x.low, x.high)]
    peak = math.pi / 2 if name == "sin" else 0.0
    turns = [(end - peak) / math.pi for end in (x.low, x.high)]
    first, last = math.ceil(turns[0] - 1e-9), math.floor(turns[1] + 1e-9)
    values += [(-1.0) ** turn for turn in range(first, min(last, first + 1) + 1)]
    ends = spans.widened(spans.between(min(values), max(values)), _LIBM_ERROR, 0)
    return ends.within(-1, 1).with_nan(x.nan)


def power_function(exponent: float) -> Function:
    """For a base from 0 up."""

    def slope(x: Span) -> float:
        return above(
            abs(exponent) * max(power(end, exponent - 1) for end in (x.least_size, x.size))
        )

    return Function(lambda x: power(x, exponent), slope, (0, inf), (0, inf), _WITH_ONE)


def raised(x: Span, exponent: float) -> Span:
    """`x ** exponent`, for an exponent that is not 0."""
    function = power_function(exponent)
    result, negative = function.over(x.within(0, inf)), x.within(-inf, -5e-324)
    if exponent.is_integer():
        mirrored = function.over(-negative)
        result |= -mirrored if exponent % 2 else mirrored
    elif negative.pieces:  # kernels differ at minus infinity
        result |= spans.ANYTHING if x.low == -inf else spans.NAN
    if x.has(0) and exponent < 0 and (exponent % 2 == 1 or exponent == -0.5):
        result |= spans.point(-inf)  # from a zero with a minus sign
    return result.with_nan(x.nan)
