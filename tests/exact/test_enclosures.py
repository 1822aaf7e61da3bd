"""Every enclosure holds the value that a second implementation gives: series on `decimal`."""

import random
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import count

import pytest
from mpmath import libmp

from symcheck.exact import Symbolic, parse_number
from symcheck.exact.reals import enclosures, intervals, numbers

DIGITS = 420  # far more than any enclosure here has
PRECISIONS = (64, 128, 256, 512)
ANCHORS = (0, *(Fraction(2) ** k for k in range(-3, 4)), Fraction(22, 7), Fraction(11, 7))


def summed(first, ratio):
    total = term = first
    for k in count(1):
        term *= ratio(k)
        if total + term == total:
            return total
        total += term


def atan(x):
    if abs(x) > 0.1:
        return 2 * atan(x / (1 + (1 + x * x).sqrt()))
    return summed(x, lambda k: -x * x * (2 * k - 1) / (2 * k + 1))


@cache
def pi():
    return 4 * atan(Decimal(1))


SECOND = {
    "exp": Decimal.exp,
    "log": Decimal.ln,
    "sin": lambda x: summed(x, lambda k: -x * x / (2 * k) / (2 * k + 1)),
    "cos": lambda x: summed(Decimal(1), lambda k: -x * x / (2 * k) / (2 * k - 1)),
    "asin": lambda x: 2 * atan(x / (1 + (1 - x * x).sqrt())),
    "erf": lambda x: 2 / pi().sqrt() * summed(x, lambda k: -x * x * (2 * k - 1) / k / (2 * k + 1)),
}


@pytest.fixture(autouse=True)
def many_digits():
    with localcontext(prec=DIGITS):
        yield


def decimal(ratio):
    return Decimal(ratio.numerator) / ratio.denominator


def check(interval, value, precision):
    low, high = (Fraction(*libmp.to_rational(end)) for end in interval)
    assert low <= Fraction(value) <= high
    if precision:  # near 1, asin loses half the bits
        assert (high - low) * 2 ** (precision // 2 - 8) <= max(1, abs(Fraction(value)))


def operand(rng):
    """Often a hair from a power of two, and longer than the precision."""
    hair = Fraction(rng.randint(-99, 99), 2 ** rng.choice((6, 30, 70, 100, 150, 300, 600)))
    return rng.choice((1, 1, -1)) * Fraction(round((rng.choice(ANCHORS) + hair) * 2**700), 2**700)


def binary(ratio):
    return libmp.from_man_exp(int(ratio * 2**700), -700)


def test_each_function_has_a_second_implementation():
    assert {*SECOND, "pi"} == set(enclosures.FUNCTIONS)


@pytest.mark.parametrize("name", SECOND)
def test_a_point_is_enclosed_narrowly(name):
    rng = random.Random(name)
    for _ in range(150):
        x, precision = operand(rng), rng.choice(PRECISIONS)
        if x and (name != "log" or x > 0) and (name != "asin" or abs(x) <= 1):
            interval = enclosures.FUNCTIONS[name]((binary(x), binary(x)), precision)
            check(interval, SECOND[name](decimal(x)), precision)


@pytest.mark.parametrize("name", SECOND)
def test_all_of_an_interval_is_enclosed(name):
    rng = random.Random(name)
    for _ in range(30):
        low, x, high = sorted(operand(rng) for _ in range(3))
        if x and (name != "log" or low > 0) and (name != "asin" or abs(x) <= 1):
            ends = enclosures.FUNCTIONS[name]((binary(low), binary(high)), 64)
            check(ends, SECOND[name](decimal(x)), 0)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_pi_and_powers_are_enclosed(precision):
    check(enclosures.pi(precision), pi(), precision)
    rng = random.Random(precision)
    for _ in range(20):
        x, k = abs(operand(rng)) or 3, Fraction(rng.randint(-9, 9), rng.choice((1, 2, 3, 7)))
        power = Symbolic("pow", x, k)
        value = (decimal(x).ln() * decimal(k)).exp() if k.denominator > 1 else x**k
        check(intervals.enclose(power, precision), value, precision)


def test_the_log_of_a_narrow_enclosure_just_above_a_quarter():
    x = Fraction(1, 4) + numbers.exp(-100)
    intervals.enclose(x, 1024)
    assert numbers.log(x) < -1


@pytest.mark.parametrize(
    ("text", "floor"),
    [("pi", 3), ("-pi", -4), ("sqrt(2)**2", 2), ("2 - exp(-200)", 1), ("log(exp(3)*2/2)", 3)],
)
def test_floor_is_exact(text, floor):
    assert numbers.floor(parse_number(text)) == floor
