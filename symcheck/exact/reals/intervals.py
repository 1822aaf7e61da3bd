"""Certified enclosures of symbolic numbers, and the signs that they settle."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import reduce

from mpmath import libmp

from symcheck.exact.errors import Undecided
from symcheck.exact.reals import enclosures
from symcheck.exact.reals.enclosures import Imprecise, Interval, shared_sign
from symcheck.exact.reals.symbolic import TOO_LARGE, Number, Rational, Symbolic, bits, turns

FIRST_PRECISION = 64
MAX_PRECISION = 1 << 12
MAX_ALGEBRAIC_PRECISION = 1 << 16


def enclose(number: Number, precision: int) -> Interval:
    if not isinstance(number, Symbolic):
        if number.denominator == 1:
            point = libmp.from_int(int(number))
            return point, point
        ratio = number.numerator, number.denominator, precision
        return libmp.from_rational(*ratio, "f"), libmp.from_rational(*ratio, "c")
    if number.precision < precision:
        number.enclosure = _enclose(number, precision)
        number.precision = precision
    enclosure: Interval = number.enclosure
    return enclosure


def _enclose(number: Symbolic, precision: int) -> Interval:
    if number.kind == "root":
        low, high = number.args[0].between(precision)
        return enclose(low, precision)[0], enclose(high, precision)[1]
    if number.kind == "pow":
        return _power(enclose(number.args[0], precision), number.args[1], precision)
    parts = [enclose(arg, precision) for arg in number.args]
    if number.kind in enclosures.FUNCTIONS:
        return enclosures.FUNCTIONS[number.kind](*parts, precision)
    combine = libmp.mpi_add if number.kind == "add" else libmp.mpi_mul
    return reduce(lambda left, right: combine(left, right, precision), parts)


def _power(base: Interval, exponent: Rational, precision: int) -> Interval:
    if (exponent < 0 or exponent.denominator > 1) and not shared_sign(base):
        raise Imprecise
    if exponent.denominator == 2:
        base = libmp.mpi_sqrt(base, precision)
    elif exponent.denominator > 2:
        scaled = libmp.mpi_mul(
            enclosures.log(base, precision), enclose(exponent, precision), precision
        )
        return enclosures.exp(scaled, precision)
    result: Interval = libmp.libmpi.mpi_pow_int(base, exponent.numerator, precision)
    return result


def sign_at(number: Number, precision: int) -> int | None:
    try:
        return shared_sign(enclose(number, precision))
    except Imprecise:
        return None


def refined_sign(number: Number) -> int:
    """Raises the precision until the sign shows, or an algebraic number can only be zero."""
    found = sign_at(number, FIRST_PRECISION)
    if found is not None:
        return found
    gap = _separation(number)
    limit = MAX_PRECISION if gap is None else MAX_ALGEBRAIC_PRECISION
    precision = FIRST_PRECISION
    while precision < limit:
        precision *= 2
        try:
            interval = enclose(number, precision)
        except Imprecise:
            continue
        found = shared_sign(interval)
        if found is not None:
            return found
        if gap is not None:
            least = libmp.from_man_exp(1, -gap)
            if all(libmp.mpf_lt(libmp.mpf_abs(end), least) for end in interval):
                return 0
    raise Undecided("two numbers agree to over 1,000 digits, but could not be shown equal")


def _separation(number: Number) -> int | None:
    """A `gap` such that the number is 0 or at least 2**-gap in size, if one is within reach.

    By Liouville's inequality, the degree times the logarithmic Weil height will do."""
    heights: dict[int, int] = {}
    degrees: list[int] = []

    def height(part: Number) -> int:
        if not isinstance(part, Symbolic):
            return bits(part)
        if id(part) not in heights:
            heights[id(part)] = symbolic_height(part)
        return heights[id(part)]

    def symbolic_height(part: Symbolic) -> int:
        if part.kind in ("sin", "cos") and (count := turns(part.args[0])):
            degrees.append(2 * count.denominator)  # it is half the sum of two roots of unity
            return 2
        if part.kind in enclosures.FUNCTIONS:
            return MAX_ALGEBRAIC_PRECISION
        if part.kind == "root":
            coefficients = part.args[0].coefficients
            degrees.append(len(coefficients) - 1)
            return bits(sum(map(abs, coefficients)))
        if part.kind == "pow":
            base, exponent = part.args
            degrees.append(exponent.denominator)
            return math.ceil(max(abs(exponent), 1) * height(base))
        carry = len(part.args).bit_length() if part.kind == "add" else 0
        return carry + sum(map(height, part.args))

    gap = height(number) * math.prod(degrees)
    return gap if gap < MAX_ALGEBRAIC_PRECISION else None


def nearest_integer(number: Number) -> int:
    """An integer that is less than 1 away."""
    precision = FIRST_PRECISION
    while precision <= MAX_PRECISION:
        with suppress(Imprecise):
            low, high = enclose(number, precision)
            is_narrow = libmp.mpf_lt(libmp.mpf_sub(high, low, precision, "c"), libmp.fhalf)
            if is_narrow and libmp.mpf_lt(libmp.mpf_abs(low), libmp.from_man_exp(1, MAX_PRECISION)):
                return int(libmp.to_int(low, "n"))
        precision *= 4
    raise Undecided(TOO_LARGE)


def decimal(number: Number, digits: int) -> str:
    """An approximation, for people and for searches."""
    precision = 2 * FIRST_PRECISION
    while precision <= MAX_PRECISION:
        if sign_at(number, precision) is not None:
            return str(libmp.to_str(enclose(number, 2 * precision)[0], digits))
        precision *= 4
    return "0.0"
