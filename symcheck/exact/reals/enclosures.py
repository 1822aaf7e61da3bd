"""Intervals that hold all values of a transcendental function on an interval.

mpmath promises no rounding direction for a series, and takes short cuts on an operand that is
longer than the precision: its log of a hair above 1/4 is near 0. So it is only asked about
operands that have been rounded, for more bits than are kept, and its answer is widened.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from mpmath import libmp

from symcheck.exact.errors import Undecided
from symcheck.exact.reals.symbolic import TOO_LARGE

Interval = tuple[Any, Any]  # of mpmath's raw binary numbers, rounded outward

GUARD_BITS = 24
MAX_OPERAND = libmp.from_int(1 << 40)  # of exp, sin and cos
MAX_ERF_SQUARE = 256  # beyond this, the series of erf is too slow
_ONE = libmp.fone, libmp.fone


class Imprecise(Exception):
    """An enclosure of a divisor, or of the operand of a logarithm, holds zero."""


def shared_sign(interval: Interval) -> int | None:
    low, high = (int(libmp.mpf_sign(end)) for end in interval)
    return low if low == high else None


def _rounded(operand: Interval, precision: int) -> Interval:
    return libmp.mpf_pos(operand[0], precision, "f"), libmp.mpf_pos(operand[1], precision, "c")


def _moderate(operand: Interval) -> Interval:
    if any(libmp.mpf_gt(libmp.mpf_abs(end), MAX_OPERAND) for end in operand):
        raise Undecided(TOO_LARGE)
    return operand


def _widened(nearly: Interval, precision: int) -> Interval:
    slack = libmp.from_man_exp(1, -precision)
    around_one = libmp.mpf_sub(libmp.fone, slack), libmp.mpf_add(libmp.fone, slack)
    result: Interval = libmp.mpi_mul(nearly, around_one, precision)
    return result


def _rising(function: Callable[..., Any], operand: Interval, precision: int) -> Interval:
    low, high = (function(end, precision + GUARD_BITS) for end in _rounded(operand, precision))
    return _widened((low, high), precision)


def exp(operand: Interval, precision: int) -> Interval:
    return _rising(libmp.mpf_exp, _moderate(operand), precision)


def log(operand: Interval, precision: int) -> Interval:
    if shared_sign(operand) != 1:
        raise Imprecise
    return _rising(libmp.mpf_log, operand, precision)


def pi(precision: int) -> Interval:
    nearly = libmp.mpf_pi(precision + GUARD_BITS)
    return _widened((nearly, nearly), precision)


def _wave(function: Callable[..., Any], operand: Interval, precision: int) -> Interval:
    """Its slope is at most 1, so it stays within the operand's width of its value at one end."""
    low, high = _rounded(_moderate(operand), precision)
    nearly, width = function(low, precision + GUARD_BITS), libmp.mpf_sub(high, low, precision, "c")
    reach = libmp.mpf_add(width, libmp.from_man_exp(1, -precision), precision, "c")
    result: Interval = libmp.mpi_add((nearly, nearly), (libmp.mpf_neg(reach), reach), precision)
    return result


def _odd(at: Callable[[Any, int], Interval], operand: Interval, precision: int) -> Interval:
    """A rising odd function, from its enclosure `at` a point that is not negative."""

    def signed(end: Any) -> Interval:
        size = at(libmp.mpf_abs(end), precision)
        return libmp.mpi_neg(size) if libmp.mpf_sign(end) < 0 else size

    low, high = _rounded(operand, precision)
    return signed(low)[0], signed(high)[1]


def _asin_at(x: Any, precision: int) -> Interval:
    """2 atan(x / (1 + sqrt(1 - x²))). The true operand is at most 1, if its enclosure is not."""
    point = (x, x) if libmp.mpf_lt(x, libmp.fone) else _ONE
    rest = libmp.mpi_sub(_ONE, libmp.mpi_mul(point, point), precision)
    below = libmp.mpi_add(_ONE, libmp.mpi_sqrt(rest, precision), precision)
    low, high = _rising(libmp.mpf_atan, libmp.mpi_div(point, below, precision), precision)
    return libmp.mpf_shift(low, 1), libmp.mpf_shift(high, 1)


def _erf_at(x: Any, precision: int) -> Interval:
    """2x exp(-x²) / sqrt(pi) times the sum over k of (2x²)^k / (1 * 3 * ... * (2k + 1))."""
    square = libmp.mpf_mul(x, x)
    bits = min(precision, MAX_ERF_SQUARE)
    if libmp.mpf_gt(square, libmp.from_int(bits)):  # 1 - erf(x) is below exp(-x²)
        return libmp.mpf_sub(libmp.fone, libmp.from_man_exp(1, -bits)), libmp.fone
    work = precision + GUARD_BITS
    ratio = libmp.to_int(libmp.mpf_shift(square, work + 1), "f")  # 2x², in fixed point
    low = high = least = most = 1 << work  # a term and the sum, rounded down and up
    for odd in count(3, 2):
        low, high = (low * ratio >> work) // odd, (high * (ratio + 1) >> work) // odd + 1
        least, most = least + low, most + high
        if odd << work > 2 * ratio + 2 and high << precision < least:
            break  # each later term is under half the one before, so together they are below this
    series = libmp.from_man_exp(least, 1 - work), libmp.from_man_exp(most + high, 1 - work)
    decay = exp(libmp.mpi_neg((square, square)), work)
    above = libmp.mpi_mul(libmp.mpi_mul(series, (x, x)), decay, work)
    result: Interval = libmp.mpi_div(above, libmp.mpi_sqrt(pi(work), work), precision)
    return result


FUNCTIONS: dict[str, Callable[..., Interval]] = {
    "exp": exp,
    "log": log,
    "pi": pi,
    "sin": partial(_wave, libmp.mpf_sin),
    "cos": partial(_wave, libmp.mpf_cos),
    "asin": partial(_odd, _asin_at),
    "erf": partial(_odd, _erf_at),
}
