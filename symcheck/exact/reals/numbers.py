"""The operations on exact numbers that Python's own operators do not give.

`+ - * abs < <= ==`, `min` and `max` work on any `Number`. A partial operation raises `Undefined`
with what is wrong with its operand, as in "is 0".
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal

from symcheck.exact.errors import Undecided, Undefined
from symcheck.exact.reals.symbolic import (
    MAX_BITS,
    TOO_LARGE,
    Number,
    Rational,
    Symbolic,
    add_all,
    bits,
    pi,
    raised,
    sign,
    turns,
    whole,
)

_SQUARED_COSINES: dict[Rational, Rational] = {  # of these multiples of pi
    0: 1,
    Fraction(1, 6): Fraction(3, 4),
    Fraction(1, 4): Fraction(1, 2),
    Fraction(1, 3): Fraction(1, 4),
    Fraction(1, 2): 0,
}


def total(terms: Sequence[Any]) -> Number:
    kinds = set(map(type, terms))
    if Symbolic in kinds:
        return add_all(terms)
    if Fraction not in kinds:
        return int(sum(terms))
    common = math.lcm(*{term.denominator for term in terms})
    return divide(sum(term.numerator * (common // term.denominator) for term in terms), common)


def multiply(left: Number, right: Number) -> Number:
    result = left * right
    if type(result) is int:
        if result.bit_length() > MAX_BITS:
            raise Undecided(TOO_LARGE)
        return result
    return result if isinstance(result, Symbolic) else _bounded(result)


def product(factors: Sequence[Number]) -> Number:
    result: Number = 1
    for factor in factors:
        result = multiply(result, factor)
    return result


def _bounded(number: int | Fraction) -> Number:
    if bits(number) > MAX_BITS:
        raise Undecided(TOO_LARGE)
    return whole(number)


def divide(dividend: Number, divisor: Number) -> Number:
    if not divisor:
        raise Undefined("is 0")
    if isinstance(divisor, Symbolic):
        if divisor.inverse is None:
            divisor.inverse = raised(divisor, -1)
        return dividend * divisor.inverse
    if isinstance(dividend, Symbolic):
        return dividend * raised(divisor, -1)
    return _bounded(Fraction(dividend, divisor))


def floor_divide(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Undefined("is 0")
    return dividend // divisor


def modulo(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Undefined("is 0")
    return dividend % divisor


def power(base: Number, exponent: int) -> Number:
    if exponent < 0:
        raise Undefined("is negative")
    return raised(base, exponent + 0)


def sqrt(number: Number) -> Number:
    side = sign(number)
    if side < 0:
        raise Undefined("is negative")
    if side == 0:
        return 0
    if not isinstance(number, Symbolic):
        above, below = math.isqrt(number.numerator), math.isqrt(number.denominator)
        if (above * above, below * below) == (number.numerator, number.denominator):
            return divide(above, below)
    return Symbolic("pow", number, Fraction(1, 2))


def exp(number: Number) -> Number:
    if isinstance(number, Symbolic):
        return number.args[0] if number.kind == "log" else Symbolic("exp", number)
    return Symbolic("exp", number + 0) if number else 1


def log(number: Number) -> Number:
    if isinstance(number, Symbolic) and number.kind == "exp":
        return number.args[0]  # type: ignore[no-any-return]
    side = sign(number)
    if side <= 0:
        raise Undefined("is negative" if side else "is 0")
    return Symbolic("log", number) if isinstance(number, Symbolic) or number != 1 else 0


def cos_of_turns(count: Rational) -> Number | None:
    """cos(count * pi), where it is rational or the root of a rational."""
    count = abs(Fraction(count + 1) % 2 - 1)
    square = _SQUARED_COSINES.get(min(count, 1 - count))
    return None if square is None else sqrt(square) * (1 if 2 * count < 1 else -1)


def _wave(kind: Literal["sin", "cos"], angle: Number) -> Number:
    count = turns(angle) if isinstance(angle, Symbolic) or angle else 0
    known = None if count is None else cos_of_turns(count - Fraction(kind == "sin", 2))
    return Symbolic(kind, angle + 0) if known is None else known


def sin(angle: Number) -> Number:
    return _wave("sin", angle)


def cos(angle: Number) -> Number:
    return _wave("cos", angle)


def asin(number: Number) -> Number:
    square = number * number
    if square > 1:
        raise Undefined("is not between -1 and 1")
    for count, known in _SQUARED_COSINES.items():
        if square == known:
            return pi() * ((Fraction(1, 2) - count) * sign(number))
    return Symbolic("asin", number)


def erf(number: Number) -> Number:
    return Symbolic("erf", number + 0) if isinstance(number, Symbolic) or number else 0


def floor(number: Number) -> int:
    if not isinstance(number, Symbolic):
        return math.floor(number)
    from symcheck.exact.reals.intervals import nearest_integer

    near = nearest_integer(number)
    return near if number >= near else near - 1
