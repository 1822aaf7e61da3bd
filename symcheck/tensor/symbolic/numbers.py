"""Exact numbers with the infinities and NaN of IEEE 754.

For most numbers the flags are the constant `FALSE`, and every formula below collapses to the
plain one.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from symcheck.language import composites

from . import scalars
from .cases import current, settled, truth, unsupported
from .constants import meaning_of_float
from .folds import assuming, fold
from .irrationals import irrational_meaning
from .scalars import and_, is_zero, ite, not_, numeric, or_, xor
from .signs import nonnegative
from .terms import FALSE, ONE, PI, TRUE, ZERO, SymTerm, const, node, unknown

GREATEST_EXPONENT = 256


@dataclass(frozen=True)
class Number:
    value: SymTerm  # means nothing where `bad`
    bad: SymTerm = FALSE  # NaN or infinite
    nan: SymTerm = FALSE
    minus: SymTerm = FALSE  # the sign of an infinity; means nothing elsewhere

    @property
    def parts(self) -> tuple[SymTerm, ...]:
        return self.value, self.bad, self.nan, self.minus

    @property
    def term(self) -> SymTerm:
        return numeric(self.value)

    @property
    def infinite(self) -> SymTerm:
        return FALSE if self.bad is self.nan else and_(self.bad, not_(self.nan))

    @property
    def minus_infinity(self) -> SymTerm:
        return and_(self.infinite, self.minus)

    @property
    def plus_infinity(self) -> SymTerm:
        return and_(self.infinite, not_(self.minus))

    @property
    def zero(self) -> SymTerm:
        is_false = not_(self.value) if self.value.sort == "bool" else is_zero(self.value)
        return and_(not_(self.bad), is_false)

    @property
    def negative(self) -> SymTerm:
        return ite(self.infinite, self.minus, scalars.less(self.term, 0))

    def map(self, change: Callable[[SymTerm], SymTerm]) -> Number:
        return Number(*map(change, self.parts))

    def __neg__(self) -> Number:
        return _number(scalars.times(self.term, -ONE), self.bad, self.nan, not_(self.minus))

    def __add__(self, operand: Operand) -> Number:
        other = number(operand)
        clash = and_(self.infinite, other.infinite, xor(self.minus, other.minus))
        minus = _minus_of_either(self.infinite, self, other)
        bad = or_(self.bad, other.bad)
        value = scalars.plus(self.term, other.term)
        return _number(value, bad, or_(self.nan, other.nan, clash), minus)

    def __sub__(self, operand: Operand) -> Number:
        return self + -number(operand)

    def __mul__(self, operand: Operand) -> Number:
        other = number(operand)
        value, bad = scalars.times(self.term, other.term), or_(self.bad, other.bad)
        nan = or_(self.nan, other.nan)
        if self.infinite is other.infinite is FALSE:
            return _number(value, bad, nan, FALSE)
        nan = or_(nan, and_(self.infinite, other.zero), and_(other.infinite, self.zero))
        return _number(value, bad, nan, xor(self.negative, other.negative))

    def __truediv__(self, operand: Operand) -> Number:
        other = number(operand)
        vanishes = settled(is_zero(other.term))
        by_zero = and_(not_(other.bad), vanishes)
        value = ite(or_(other.infinite, vanishes), ZERO, scalars.div(self.term, other.term))
        bad = or_(self.bad, other.nan, by_zero)
        if bad is FALSE:
            return Number(value)
        nan = or_(self.nan, other.nan, and_(self.infinite, other.bad), and_(by_zero, self.zero))
        flips = other.negative
        if by_zero is not FALSE:
            flips = ite(by_zero, is_minus_zero(other.term), flips)
        return _number(value, bad, nan, xor(self.negative, flips))

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, operand: Operand) -> Number:
        return number(operand) - self

    def __rtruediv__(self, operand: Operand) -> Number:
        return number(operand) / self

    # The rest of `composites.Primitives`.

    def __pow__(self, exponent: Operand) -> Number:
        return power(self, exponent)

    def abs(self) -> Number:
        return absolute(self)

    def square(self) -> Number:
        return self * self

    def sqrt(self) -> Number:
        return sqrt(self)

    def exp(self) -> Number:
        return exp(self)

    def log(self) -> Number:
        return log(self)

    def sin(self) -> Number:
        return Number(scalars.sin(self.term), self.bad, self.bad)

    def cos(self) -> Number:
        return Number(scalars.cos(self.term), self.bad, self.bad)

    def asin(self) -> Number:
        outside = settled(or_(scalars.less(self.term, -1), scalars.less(-self.term, -1)))
        bad = or_(self.bad, outside)
        return Number(ite(outside, ZERO, scalars.asin(self.term)), bad, bad)

    def erf(self) -> Number:
        return levelled(self, scalars.erf(self.term), 1)

    def floor(self) -> Number:
        return floor(self)

    def maximum(self, other: Operand) -> Number:
        return maximum(self, other)

    def lt(self, other: Operand) -> Number:
        return Number(less(self, other))

    def gt(self, other: Operand) -> Number:
        return Number(less(other, self))

    def eq(self, other: Operand) -> Number:
        return Number(equal(self, other))

    def pi(self) -> Number:
        return Number(PI)

    def constant(self, value: Operand) -> Number:
        return number(value)

    def choose(self, then: Operand, otherwise: Operand) -> Number:
        return choose(self.value, then, otherwise)

    def shared(self) -> Number:
        return self

    def called(self, _text: str) -> Number:
        return self


Operand = Number | SymTerm | bool | int | float | Fraction

NAN = Number(ZERO, TRUE, TRUE)
INFINITY = Number(ZERO, TRUE)
SPOILT = Number(ZERO, TRUE, unknown("bool", "telling NaN from inf here"), unknown("bool", "a sign"))


def _number(value: SymTerm, bad: SymTerm, nan: SymTerm, minus: SymTerm) -> Number:
    """Drops the parts that mean nothing."""
    if bad is FALSE:
        return Number(value)
    return Number(ZERO if bad is TRUE else value, bad, nan, FALSE if bad is nan else minus)


def _minus_of_either(first: SymTerm, left: Number, right: Number) -> SymTerm:
    if right.infinite is FALSE and left.minus.op == "const":
        return left.minus
    if left.infinite is FALSE and right.minus.op == "const":
        return right.minus
    return ite(first, left.minus, right.minus)


def is_minus_zero(term: SymTerm) -> SymTerm:
    """Of a term that is 0, within the operation that is being recorded."""
    if (term.op == "input" or nonnegative(term)) and not current.get().has_minus_zero():
        return FALSE
    return unknown("bool", "the sign of a zero")


def unmodelled(what: str) -> Number:
    bad, nan, minus = (node("unknown", "bool", (const(k),), what) for k in range(3))
    return Number(unknown("int", what), bad, and_(bad, nan), minus)


def number(value: Operand) -> Number:
    if isinstance(value, Number):
        return value
    if isinstance(value, SymTerm):
        return Number(value)
    if isinstance(value, bool):
        return Number(truth(value))
    if not isinstance(value, float):
        return Number(const(value))
    if math.isfinite(value):
        return Number(irrational_meaning(value) or const(meaning_of_float(value)))
    return NAN if math.isnan(value) else INFINITY if value > 0 else -INFINITY


def choose(condition: SymTerm, then: Operand, otherwise: Operand) -> Number:
    left, right = number(then), number(otherwise)
    if condition.op == "const":
        return left if condition.data else right
    value = ite(condition, left.value, right.value)
    bad, nan = ite(condition, left.bad, right.bad), ite(condition, left.nan, right.nan)
    return _number(value, bad, nan, _minus_of_either(condition, left, right))


# Comparisons.


def less(first: Operand, second: Operand) -> SymTerm:
    left, right = number(first), number(second)
    finite = ite(right.infinite, not_(right.minus), scalars.less(left.term, right.term))
    ordered = ite(left.infinite, and_(left.minus, not_(right.minus_infinity)), finite)
    return and_(not_(left.nan), not_(right.nan), ordered)


def at_most(first: Operand, second: Operand) -> SymTerm:
    left, right = number(first), number(second)
    return and_(not_(left.nan), not_(right.nan), not_(less(right, left)))


def equal(first: Operand, second: Operand) -> SymTerm:
    left, right = number(first), number(second)
    if left == right:
        return not_(left.nan)
    infinite = and_(left.infinite, right.infinite, not_(xor(left.minus, right.minus)))
    return ite(or_(left.bad, right.bad), infinite, scalars.equal(left.term, right.term))


# Functions.


def maximum(first: Operand, second: Operand) -> Number:
    left, right = number(first), number(second)
    value = scalars.maximum(left.term, right.term)
    value = ite(left.minus_infinity, right.term, ite(right.minus_infinity, left.term, value))
    nan = or_(left.nan, right.nan)
    minus = and_(left.minus_infinity, right.minus_infinity)
    return _number(value, or_(nan, left.plus_infinity, right.plus_infinity, minus), nan, minus)


def minimum(first: Operand, second: Operand) -> Number:
    left, right = number(first), number(second)
    flags = -maximum(-left, -right)
    value = scalars.minimum(left.term, right.term)
    value = ite(left.plus_infinity, right.term, ite(right.plus_infinity, left.term, value))
    return _number(value, flags.bad, flags.nan, flags.minus)


def absolute(x: Number) -> Number:
    return _number(scalars.absolute(x.term), x.bad, x.nan, FALSE)


def sign(x: Number) -> Number:
    return choose(less(0, x), 1, choose(less(x, 0), -1, 0))


def exp(x: Number) -> Number:
    value = ite(x.minus_infinity, ZERO, scalars.exp(assuming(x.term, not_(x.minus_infinity))))
    return _number(value, or_(x.nan, x.plus_infinity), x.nan, FALSE)


def log(x: Number) -> Number:
    outside = settled(scalars.at_most(x.term, 0))
    value = ite(outside, ZERO, scalars.log(x.term))
    return _number(value, or_(x.bad, outside), or_(x.nan, less(x, 0)), not_(x.bad))


def sqrt(x: Number) -> Number:
    outside = settled(scalars.less(x.term, 0))
    value = ite(outside, ZERO, scalars.sqrt(x.term))
    nan = or_(x.nan, outside if x.infinite is FALSE else less(x, 0))
    return _number(value, or_(x.bad, outside), nan, FALSE)


def levelled(x: Number, value: SymTerm, limit: Operand) -> Number:
    """An odd function that tends to a limit."""
    at_infinity = choose(x.minus, -number(limit), limit)
    return Number(choose(x.infinite, at_infinity, value).value, x.nan, x.nan)


def power(base: Number, operand: Operand) -> Number:
    exponent = number(operand)
    if exponent.bad is FALSE and exponent.term.op == "const":
        return _constant_power(base, Fraction(exponent.term.data))
    result = exp(exponent * log(base))
    if (is_negative := less(base, 0)) is not FALSE:
        result = choose(is_negative, _power_of_negative(base, exponent), result)
    trivial = or_(exponent.zero, and_(exponent.bad, equal(base, 1)))
    return result if base.term.op == "const" and base.term.data > 1 else choose(trivial, 1, result)


def _power_of_negative(base: Number, exponent: Number) -> Number:
    whole = scalars.floor(exponent.term)
    side = choose(is_zero(scalars.mod(whole, const(2))), 1, -1)
    size = exp(Number(exponent.term * log(Number(-base.term)).term))
    result = choose(scalars.equal(whole, exponent.term), side * size, NAN)
    beyond = unmodelled("a negative number to a power, where one of them is not finite")
    return choose(or_(base.bad, exponent.bad), beyond, result)


def _constant_power(base: Number, exponent: Fraction) -> Number:
    if exponent.denominator == 1 and abs(exponent) > GREATEST_EXPONENT:
        unsupported(f"an exponent above {GREATEST_EXPONENT}")
    if exponent.denominator == 1:
        result = Number(ONE)
        for _ in range(abs(exponent.numerator)):
            result = result * base
        return result if exponent >= 0 else 1 / result
    if abs(exponent) == Fraction(1, 2):
        # At minus infinity, float16 follows `pow` and the other types `sqrt`.
        either = SPOILT if exponent > 0 else unmodelled("minus infinity to the power -0.5")
        return choose(base.minus_infinity, either, _constant_power(sqrt(base), 2 * exponent))
    if exponent.denominator == 2:
        result = _constant_power(sqrt(base), 2 * exponent)
    else:
        result = exp(log(base) * exponent)
    return choose(base.minus_infinity, INFINITY if exponent > 0 else 0, result)


def floor(x: Number) -> Number:
    return _number(scalars.floor(x.term), x.bad, x.nan, x.minus)


def nearest(x: Number) -> Number:
    """A tie goes to the even integer."""
    raised = x.term + Fraction(1, 2)
    above = scalars.floor(raised)
    value = ite(scalars.equal(above, raised), above - scalars.mod(above, const(2)), above)
    return x if x.term.sort == "int" else _number(value, x.bad, x.nan, x.minus)


def truncated(x: Number) -> Number:
    return x if x.term.sort == "int" else composites.trunc(x)


def integer_division(
    op: Callable[[SymTerm, SymTerm], SymTerm], left: SymTerm, right: SymTerm
) -> SymTerm:
    """`floordiv` or `mod`, with 0 for a divisor of 0."""
    if left.sort != "int" or right.sort != "int":
        unsupported("rounding division of real numbers")
    return ite(settled(is_zero(right)), ZERO, op(left, right))


# Reductions over indices.


def total(variables: tuple[SymTerm, ...], x: Number) -> Number:
    value, bad = fold("sum", variables, x.term), fold("any", variables, x.bad)
    if x.infinite is FALSE:
        return _number(value, bad, bad, FALSE)
    up, down = (fold("any", variables, flag) for flag in (x.plus_infinity, x.minus_infinity))
    return _number(value, bad, or_(fold("any", variables, x.nan), and_(up, down)), down)


def product(variables: tuple[SymTerm, ...], x: Number) -> Number:
    value, bad = fold("prod", variables, x.term), fold("any", variables, x.bad)
    infinite, zero = (fold("any", variables, flag) for flag in (x.infinite, x.zero))
    minus = scalars.less(fold("prod", variables, ite(x.negative, -ONE, ONE)), 0)
    return _number(value, bad, or_(fold("any", variables, x.nan), and_(infinite, zero)), minus)


def extreme(op: str, variables: tuple[SymTerm, ...], x: Number) -> Number:
    """The max or min over ranges that are not empty."""
    if x.bad is FALSE:
        return Number(fold(op, variables, x.term))
    winning, losing = x.plus_infinity, x.minus_infinity
    if op == "min":
        winning, losing = losing, winning
    nan, won = fold("any", variables, x.nan), fold("any", variables, winning)
    lost = FALSE if losing is FALSE else not_(fold("any", variables, not_(losing)))
    value = fold(op, variables, assuming(x.term, not_(losing)), not_(losing))
    return _number(value, or_(nan, won, lost), nan, won if op == "min" else lost)
