"""Real numbers that may be irrational, kept as the expressions that made them.

Arithmetic only builds the expression. The work is done by a comparison, which is exact or raises
`Undecided`. Constructors here trust that the operation is defined; `numbers` checks that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, Literal

from symcheck.exact.errors import Undecided

MAX_BITS = 1 << 17  # of a numerator or a denominator: about 39,000 digits
TOO_LARGE = "a number has more than 39,000 digits"

# Charges the current run, if there is one, for comparisons that are hard to work out.
meter: ContextVar[Callable[[int], None]] = ContextVar("meter", default=lambda steps: None)

Rational = int | Fraction
Kind = Literal["add", "mul", "pow", "root", "exp", "log", "pi", "sin", "cos", "asin", "erf"]


class Symbolic:
    """`pow` has a base and a rational exponent; `root` has a `roots.Root`."""

    __slots__ = ("args", "enclosure", "inverse", "kind", "precision")

    def __init__(self, kind: Kind, *args: Any) -> None:
        self.kind = kind
        self.args = args
        self.precision = 0
        self.enclosure: Any = None  # an interval, at `precision` bits
        self.inverse: Number | None = None  # kept, so that quotients by this share one factor

    def __add__(self, other: Number) -> Number:
        return add_all((self, other))

    def __mul__(self, other: Number) -> Number:
        return multiply_all((self, other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return 0 if self is other else self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __abs__(self) -> Number:
        return self * sign(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Fraction | Symbolic) and sign(self - other) == 0

    def __lt__(self, other: Number) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Number) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Number) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Number) -> bool:
        return sign(self - other) >= 0

    def __bool__(self) -> bool:
        return sign(self) != 0

    def __float__(self) -> float:
        from symcheck.exact.reals.intervals import decimal

        return float(decimal(self, 17))

    def __repr__(self) -> str:
        return f"{self.kind}{self.args!r}"


Number = int | Fraction | Symbolic


def pi() -> Symbolic:
    return Symbolic("pi")  # a new one each time, since it keeps the narrowest enclosure so far


def turns(angle: Number) -> Rational | None:
    """The rational c, if the angle is written as c * pi."""
    match angle:
        case Symbolic(kind="pi"):
            return 1
        case Symbolic(kind="mul", args=(int() | Fraction() as factor, Symbolic() as rest)):
            inner = turns(rest)
            return inner and factor * inner
    return None


def sign(number: Number) -> int:
    if not isinstance(number, Symbolic):
        return (number > 0) - (number < 0)
    from symcheck.exact.reals import signs  # mpmath loads only once an irrational is compared

    return signs.sign(number)


def whole(number: Rational) -> Rational:
    """The same number, as an `int` if it is one: those are much faster."""
    return number.numerator if number.denominator == 1 else number


def bits(number: Rational) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def rational_power(base: Rational, exponent: int) -> Rational:
    if (bits(base) - 1) * abs(exponent) > MAX_BITS:
        raise Undecided(TOO_LARGE)
    if exponent < 0:
        return whole(Fraction(base) ** exponent)
    result: Rational = base**exponent
    return result


def add_all(terms: Iterable[Number]) -> Number:
    constant: Rational = 0
    rest: list[Number] = []
    for term in terms:
        if isinstance(term, Symbolic):
            rest.append(term)
        else:
            constant += term
    if constant or not rest:
        rest.insert(0, whole(constant))
    return rest[0] if len(rest) == 1 else Symbolic("add", *rest)


def multiply_all(factors: Iterable[Number]) -> Number:
    constant: Rational = 1
    rest: list[Number] = []
    for factor in factors:
        if isinstance(factor, Symbolic):
            rest.append(factor)
        else:
            constant *= factor
            if bits(constant) > MAX_BITS:
                raise Undecided(TOO_LARGE)
    if constant == 0:
        return 0
    if constant != 1 or not rest:
        rest.insert(0, whole(constant))
    return rest[0] if len(rest) == 1 else Symbolic("mul", *rest)


def raised(base: Number, exponent: Rational) -> Number:
    """The base is not 0 if the exponent is negative, and is positive if it is fractional."""
    if exponent == 0:
        return 1
    if exponent.denominator == 1 and not isinstance(base, Symbolic):
        return rational_power(base, exponent.numerator)
    if bits(exponent) > 64:
        raise Undecided(TOO_LARGE)
    return base if exponent == 1 else Symbolic("pow", base, whole(exponent))
