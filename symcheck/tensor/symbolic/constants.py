"""The exact number that a float in the code stands for."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction

from symcheck.language.formats import FORMATS

DOUBLE_DIGITS = 12
SINGLE_DIGITS = 6
_SIMPLE = 10**9  # a fraction whose two parts multiply to less is not near a float by chance
_NOISE = 32  # units in the last place


def meaning_of_float(value: float) -> Fraction:
    """A short decimal is itself, and so is a number that float32 holds, such as its `eps`.

    Any other is the simplest fraction near it, so `1 / 3` and `1 - 0.9` mean what they say."""
    decimal = Decimal(repr(value)).normalize()
    if len(decimal.as_tuple().digits) <= DOUBLE_DIGITS:
        return Fraction(decimal)
    if value.is_integer() or fits_a_single(value):
        return Fraction(value)
    return _simplest_near(value, DOUBLE_DIGITS)


def fits_a_single(value: float) -> bool:
    """Whether it has no more binary digits than float32."""
    return (math.frexp(value)[0] * 2**24).is_integer()


def meaning_of_single(value: float) -> Fraction:
    """Of an entry of a float32 tensor."""
    if (short := _short_single(value)) is not None:
        return short
    return Fraction(value) if value.is_integer() else _simplest_near(value, SINGLE_DIGITS + 1)


def is_rounded_single(value: float) -> bool:
    """Whether `meaning_of_single` is only a guess at the number that was rounded."""
    return math.isfinite(value) and _short_single(value) is None


def _short_single(value: float) -> Fraction | None:
    short = Fraction(f"{value:.{SINGLE_DIGITS}g}")
    return short if FORMATS["float32"].nearest(short) == value else None


def is_moved(value: float, dtype: str = "float64") -> bool:
    """Whether another float is nearer to its meaning, as 0.1 is to that of `1 - 0.9`."""
    if not math.isfinite(value):
        return False
    meant = meaning_of_single(value) if dtype == "float32" else meaning_of_float(value)
    is_simple = abs(meant.numerator * meant.denominator) < _SIMPLE
    return is_simple and FORMATS[dtype].nearest(meant) != value


def meaning_as_threshold(value: float) -> Fraction:
    """In a comparison, rounding changes the branch: `1 - 0.9` is below 0.1."""
    return Fraction(value) if is_moved(value) else meaning_of_float(value)


def _simplest_near(value: float, digits: int) -> Fraction:
    size = abs(Fraction(repr(value)))
    slack = size / 10**digits
    simplest = _simplest_between(size - slack, size + slack)
    if (simplest.numerator * simplest.denominator).bit_count() == 1:
        return Fraction(value)  # a step off a power of two is meant, as in `1 - 1e-15`
    step = Fraction(10) ** round(math.log10(abs(size - simplest) or 1))
    beside = simplest + (step if size > simplest else -step)
    if float(beside) == abs(value) and step > _NOISE * math.ulp(value):
        simplest = beside  # so is a power of ten, as in `10 - 1e-12`
    return simplest if value > 0 else -simplest


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))
