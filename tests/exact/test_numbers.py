import random
from fractions import Fraction

import mpmath
import pytest
import sympy

from symcheck.exact import Undecided, Undefined, number_text, parse_number, real_root
from symcheck.exact.reals import numbers
from symcheck.exact.reals.numbers import divide, exp, log, sqrt
from symcheck.exact.reals.symbolic import pi

SIXTH = Fraction(1, 6)
EQUAL = [
    ("sqrt(2)**2", "2"),
    ("sqrt(8)", "2*sqrt(2)"),
    ("sqrt(1009*1013)", "sqrt(1009)*sqrt(1013)"),
    ("sqrt(3 + 2*sqrt(2))", "1 + sqrt(2)"),
    ("sqrt(5 + 2*sqrt(6))", "sqrt(2) + sqrt(3)"),
    ("1/(1 + sqrt(2))", "sqrt(2) - 1"),
    ("log(6)", "log(2) + log(3)"),
    ("log(1009*1013)", "log(1009) + log(1013)"),
    ("log(exp(3)*exp(sqrt(2)))", "3 + sqrt(2)"),
    ("exp(2*log(3) + 1)", "9*exp(1)"),
    ("exp(log(2)/2)", "sqrt(2)"),
    ("sqrt(exp(2))", "exp(1)"),
    ("sqrt((1 - exp(1))**2)", "exp(1) - 1"),
    ("log(exp(1) + exp(2))", "1 + log(1 + exp(1))"),
    ("log(1 + exp(1)) + log(1 + exp(2))", "log(1 + exp(1) + exp(2) + exp(3))"),
    ("log(sqrt(2) - 1)", "-log(sqrt(2) + 1)"),
    ("1/(1 + exp(-3)) + 1/(1 + exp(3))", "1"),
    ("(2**(1/3))**3", "2"),
    ("CRootOf(x**3 - x - 1, 0)**3", "CRootOf(x**3 - x - 1, 0) + 1"),
    ("CRootOf(x**4 - 10*x**2 + 1, 0)", "-sqrt(2) - sqrt(3)"),
    ("cos(pi)", "-1"),
    ("sin(7*pi/6)", "-1/2"),
    ("4*cos(pi/5)", "1 + sqrt(5)"),
    ("sin(1)**2 + cos(1)**2", "1"),
    ("sin(1/2)*cos(1/3) + cos(1/2)*sin(1/3)", "sin(5/6)"),
    ("cos(2 + pi/3)", "cos(2)/2 - sqrt(3)*sin(2)/2"),
    ("sin(3 + 5*pi)", "sin(-3)"),
    ("1 + (sin(2)/cos(2))**2", "1/cos(2)**2"),
    ("cos(asin(3/5))", "4/5"),
    ("sin(2*asin(3/5) + 1)", "24*cos(1)/25 + 7*sin(1)/25"),
    ("asin(-1/2)", "-pi/6"),
    ("erf(-sqrt(2))", "-erf(2/sqrt(2))"),
]


@pytest.mark.parametrize(("left", "right"), EQUAL)
def test_equal_numbers_are_equal_and_near_ones_are_not(left, right):
    a, b = parse_number(left), parse_number(right)
    assert a == b
    assert a <= b
    assert not a < b
    assert a < b + Fraction(1, 10**200)
    assert a > b - exp(-300)


def test_softmax_sums_to_exactly_one():
    weights = [exp(Fraction(k * k - 20, 7)) for k in range(30)]
    whole = numbers.total(weights)
    assert number_text(numbers.total([divide(w, whole) for w in weights])) == "1"


def test_a_difference_far_below_any_precision_is_seen():
    assert 1 + exp(-(10**6)) > 1


def test_an_unrecognised_tie_is_undecided():
    with pytest.raises(Undecided):
        _ = sqrt(exp(2) + 2 * exp(1) + 1) == exp(1) + 1


@pytest.mark.parametrize("operation", [lambda x: divide(1, x), log])
def test_a_hidden_zero_is_still_zero(operation):
    with pytest.raises(Undefined):
        operation(sqrt(2) * sqrt(3) - sqrt(6))


def test_huge_numbers_are_given_up():
    with pytest.raises(Undecided):
        numbers.power(9, 9**9)
    with pytest.raises(Undecided):
        _ = exp(exp(exp(exp(10)))) > 1
    assert numbers.power(-1, 10**100 + 1) == -1


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("1/sqrt(2)", "sqrt(2)/2"),
        ("sqrt(2)*sqrt(3)", "sqrt(6)"),
        ("log(4) - 1", "2*log(2) - 1"),
        ("exp(1)*exp(2)", "exp(3)"),
        ("-6/4", "-3/2"),
        ("log(2) + 1/(1 + exp(1)) + 1/(1 + exp(-1))", "1 + log(2)"),
    ],
)
def test_text_is_simplified(text, shown):
    assert number_text(parse_number(text)) == shown


@pytest.mark.parametrize("text", ["__import__('os')", "1/0", "9**9**9**9", "", "(-1)**(1/2)", "x"])
def test_only_numbers_are_parsed(text):
    with pytest.raises(ValueError, match="not an exact number"):
        parse_number(text)


def test_roots_come_in_order():
    roots = [real_root([1, -3, 0, 1], index) for index in range(3)]
    assert roots[0] < 0 < roots[1] < 1 < roots[2]
    assert sum(roots) == 0
    assert all(parse_number(number_text(root)) == root for root in roots)


def draw(rng, depth):
    """A number, and the same one from mpmath."""
    if depth == 0:
        value = Fraction(rng.randint(-4, 6), rng.randint(1, 3))
        return value, mpmath.mpf(value.numerator) / value.denominator
    (a, x), (b, y) = draw(rng, depth - 1), draw(rng, rng.randrange(depth))
    options = [lambda: (a + b, x + y), lambda: (a - b, x - y), lambda: (a * b, x * y)]
    if abs(y) > 1e-9:
        options.append(lambda: (divide(a, b), x / y))
    if abs(x) > 1e-9:
        options.append(lambda: (sqrt(abs(a)), mpmath.sqrt(abs(x))))
        options.append(lambda: (log(abs(a)), mpmath.log(abs(x))))
    if abs(x) < 9:
        options.append(lambda: (exp(a), mpmath.exp(x)))
        options.append(lambda: (numbers.erf(a), mpmath.erf(x)))
        options.append(lambda: (numbers.sin(a), mpmath.sin(x)))
        options.append(
            lambda: (numbers.cos(a + b * pi() * SIXTH), mpmath.cos(x + y * mpmath.pi / 6))
        )
    if abs(x) < 0.99:
        options.append(lambda: (numbers.asin(a), mpmath.asin(x)))
    return rng.choice(options)()


def test_normal_forms_keep_the_value_and_sympy_reads_them():
    rng = random.Random(0)
    with mpmath.workdps(80):
        for _ in range(300):
            number, expected = draw(rng, 4)
            text = number_text(number)
            read = mpmath.mpf(str(sympy.sympify(text).evalf(60)))
            assert abs(read - expected) <= 1e-40 * (1 + abs(expected)), text
            if abs(expected) > 1e-40:
                assert (number > 0) == (expected > 0)
