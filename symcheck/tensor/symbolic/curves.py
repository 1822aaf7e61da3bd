"""Trigonometric and hyperbolic functions. Those written here need a case for infinities."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from symcheck.language import composites

from . import numbers, scalars
from .numbers import NAN, Number, choose, less, log, sqrt
from .scalars import ite, or_
from .terms import PI, ZERO, SymTerm

QUARTER_TURN = Number(PI * Fraction(1, 2))


def atan(x: Number) -> Number:
    sine = scalars.div(x.term, scalars.sqrt(x.term * x.term + 1))
    return numbers.levelled(x, scalars.asin(sine), QUARTER_TURN)


def is_below_zero(x: Number) -> SymTerm:
    """The sign bit of a number that is not NaN."""
    return ite(x.zero, numbers.is_minus_zero(x.term), x.negative)


def atan2(y: Number, x: Number) -> Number:
    square = x.term * x.term + y.term * y.term
    arc = scalars.asin(scalars.div(y.term, scalars.sqrt(square)))
    arc = ite(scalars.is_zero(square), ZERO, arc)
    angle = ite(is_below_zero(x), ite(is_below_zero(y), -PI, PI) - arc, arc)
    return choose(or_(x.bad, y.bad), numbers.unmodelled("`atan2` of NaN or an infinity"), angle)


_COMPOSITES = ("acos", "atanh", "cosh", "erfc", "expm1", "log1p", "sinh", "tan", "tanh")
# By the names that `math` and PyTorch share.
FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{name: getattr(Number, name) for name in ("sin", "cos", "asin", "erf")},
    **{name: composites.UNARY[name] for name in _COMPOSITES},
    "atan": atan,
    "atan2": atan2,
    "asinh": lambda x: choose(x.bad, x, log(x + sqrt(x * x + 1))),
    "acosh": lambda x: choose(less(x, 1), NAN, log(x + sqrt(x * x - 1))),
}
