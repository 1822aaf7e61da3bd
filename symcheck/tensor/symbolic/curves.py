"""Trigonometric and hyperbolic functions, and erf, on numbers with infinities and NaN."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from . import numbers, scalars
from .cases import settled
from .numbers import NAN, Number, choose, exp, less, log, sqrt
from .scalars import ite, or_
from .terms import PI, ZERO, Term

QUARTER_TURN = Number(PI * Fraction(1, 2))


def sin(x: Number) -> Number:
    return Number(scalars.sin(x.term), x.bad, x.bad)


def cos(x: Number) -> Number:
    return Number(scalars.cos(x.term), x.bad, x.bad)


def _levelled(x: Number, value: Term, limit: numbers.Operand) -> Number:
    """An odd function that tends to a limit."""
    at_infinity = choose(x.minus, -numbers.number(limit), limit)
    return Number(choose(x.infinite, at_infinity, value).value, x.nan, x.nan)


def erf(x: Number) -> Number:
    return _levelled(x, scalars.erf(x.term), 1)


def asin(x: Number) -> Number:
    outside = settled(or_(scalars.less(x.term, -1), scalars.less(-x.term, -1)))
    bad = or_(x.bad, outside)
    return Number(ite(outside, ZERO, scalars.asin(x.term)), bad, bad)


def atan(x: Number) -> Number:
    sine = scalars.div(x.term, scalars.sqrt(x.term * x.term + 1))
    return _levelled(x, scalars.asin(sine), QUARTER_TURN)


def is_below_zero(x: Number) -> Term:
    """The sign bit of a number that is not NaN."""
    return ite(x.zero, numbers.is_minus_zero(x.term), x.negative)


def atan2(y: Number, x: Number) -> Number:
    square = x.term * x.term + y.term * y.term
    arc = scalars.asin(scalars.div(y.term, scalars.sqrt(square)))
    arc = ite(scalars.is_zero(square), ZERO, arc)
    angle = ite(is_below_zero(x), ite(is_below_zero(y), -PI, PI) - arc, arc)
    return choose(or_(x.bad, y.bad), numbers.unmodelled("`atan2` of NaN or an infinity"), angle)


# By the names that `math` and PyTorch share.
FUNCTIONS: dict[str, Callable[..., Number]] = {
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "asin": asin,
    "acos": lambda x: QUARTER_TURN - asin(x),
    "atan": atan,
    "atan2": atan2,
    "erf": erf,
    "erfc": lambda x: 1 - erf(x),
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "tanh": lambda x: 2 * (1 / (1 + exp(-(2 * x)))) - 1,
    "asinh": lambda x: choose(x.bad, x, log(x + sqrt(x * x + 1))),
    "acosh": lambda x: choose(less(x, 1), NAN, log(x + sqrt(x * x - 1))),
    "atanh": lambda x: (log(1 + x) - log(1 - x)) / 2,
    "expm1": lambda x: exp(x) - 1,
    "log1p": lambda x: log(1 + x),
}
