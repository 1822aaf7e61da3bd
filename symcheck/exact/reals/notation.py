"""Exact numbers as text that SymPy reads, and back, with no `eval`."""

from __future__ import annotations

import ast
import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from symcheck.exact.errors import Stop, Undecided
from symcheck.exact.reals import numbers
from symcheck.exact.reals.symbolic import Number, Rational, Symbolic, pi, raised

MAX_TEXT = 200_000
MAX_DEGREE = 64
FUNCTIONS = {
    function.__name__: function
    for function in (
        *(numbers.sqrt, numbers.exp, numbers.log),
        *(numbers.sin, numbers.cos, numbers.asin, numbers.erf),
    )
}


def simplified(number: Number) -> Number:
    if isinstance(number, Symbolic):
        from symcheck.exact.reals.waves import WaveNormaliser

        with suppress(Undecided):
            return WaveNormaliser().simplify(number)
    return number


def number_text(number: Number) -> str:
    return _text(simplified(number))


def decimal_text(number: Number, digits: int = 6) -> str:
    if isinstance(number, Symbolic):
        from symcheck.exact.reals.intervals import decimal

        return decimal(number, digits)
    return f"{Decimal(number.numerator) / number.denominator:.{digits}g}"


def _text(number: Number) -> str:
    if not isinstance(number, Symbolic):
        text = str(Decimal(number.numerator))  # `str` of an `int` stops at 4,300 digits
        return text if number.denominator == 1 else f"{text}/{Decimal(number.denominator)}"
    if number.kind == "add":
        text = _joined([_text(term) for term in number.args])
    elif number.kind in ("mul", "pow"):
        text = _product(_factors(number))
    elif number.kind == "root":
        root = number.args[0]
        terms = [_monomial(c, power) for power, c in enumerate(root.coefficients) if c]
        text = f"CRootOf({_joined(terms[::-1])}, {root.index})"
    elif number.kind == "pi":
        text = "pi"
    else:
        text = f"{number.kind}({_text(number.args[0])})"
    if len(text) > MAX_TEXT:
        raise Undecided("the exact value is too long to write out")
    return text


def _monomial(coefficient: int, power: int) -> str:
    if power == 0:
        return str(coefficient)
    factor = {1: "", -1: "-"}.get(coefficient, f"{coefficient}*")
    return f"{factor}x" if power == 1 else f"{factor}x**{power}"


def _joined(terms: list[str]) -> str:
    if terms[0].startswith("-") and not terms[-1].startswith("-"):
        terms = terms[1:] + terms[:1]
    return " + ".join(terms).replace("+ -", "- ")


def _factors(number: Number) -> list[tuple[Number, Rational]]:
    if isinstance(number, Symbolic) and number.kind == "mul":
        return [factor for arg in number.args for factor in _factors(arg)]
    if isinstance(number, Symbolic) and number.kind == "pow":
        return [(number.args[0], number.args[1])]
    return [(number, 1)]


def _product(factors: list[tuple[Number, Rational]]) -> str:
    rationals: dict[Rational, Rational] = {}  # by exponent, so that sqrt(2)*sqrt(3) is sqrt(6)
    others: list[tuple[Number, Rational]] = []
    for base, exponent in factors:
        if isinstance(base, Symbolic):
            others.append((base, exponent))
        else:
            rationals[exponent] = rationals.get(exponent, 1) * base
    coefficient = rationals.pop(1, 1)
    powers = [(base, exponent) for exponent, base in rationals.items()] + others
    above = [_power(base, exponent) for base, exponent in powers if exponent > 0]
    below = [_power(base, -exponent) for base, exponent in powers if exponent < 0]
    if abs(coefficient.numerator) != 1 or not above:
        above.insert(0, _text(abs(coefficient.numerator)))
    if coefficient.denominator != 1:
        below.insert(0, _text(coefficient.denominator))
    text = "-" * (coefficient < 0) + "*".join(above)
    if len(below) > 1:
        return f"{text}/({'*'.join(below)})"
    return "/".join([text, *below])


def _power(base: Number, exponent: Rational) -> str:
    text = _text(base)
    if exponent == Fraction(1, 2):
        return f"sqrt({text})"
    is_call = isinstance(base, Symbolic) and base.kind not in ("add", "mul", "pow")
    if not (is_call or text.isdigit()):
        text = f"({text})"
    if exponent == 1:
        return text
    return f"{text}**{exponent}" if exponent.denominator == 1 else f"{text}**({exponent})"


def parse_number(text: str) -> Number:
    """Reads what `number_text` writes. Raises `ValueError` on anything else."""
    try:
        return _read(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError, Stop) as error:
        raise ValueError(f"{text[:60]!r} is not an exact number") from error


def _read(node: ast.expr) -> Number:
    match node:
        case ast.Constant(value=int(value)):
            return value + 0
        case ast.Name(id="E"):
            return numbers.exp(1)
        case ast.Name(id="pi"):
            return pi()
        case ast.UnaryOp(op=ast.USub()):
            return -_read(node.operand)
        case ast.BinOp(op=ast.Add()):
            return _read(node.left) + _read(node.right)
        case ast.BinOp(op=ast.Sub()):
            return _read(node.left) - _read(node.right)
        case ast.BinOp(op=ast.Mult()):
            return numbers.multiply(_read(node.left), _read(node.right))
        case ast.BinOp(op=ast.Div()):
            return numbers.divide(_read(node.left), _read(node.right))
        case ast.BinOp(op=ast.Pow()):
            base, exponent = _read(node.left), _read(node.right)
            if isinstance(exponent, Symbolic):
                return numbers.exp(exponent * numbers.log(base))
            if base > 0 or (exponent.denominator == 1 and (base != 0 or exponent >= 0)):
                return raised(base, exponent)
        case ast.Call(func=ast.Name(id=name), args=[operand], keywords=[]) if name in FUNCTIONS:
            return FUNCTIONS[name](_read(operand))
        case ast.Call(func=ast.Name(id="CRootOf"), args=[body, ast.Constant(value=int(index))]):
            from symcheck.exact.reals.roots import real_root

            terms = _monomials(body)
            powers = range(max(power for power, _ in terms) + 1)
            return real_root([sum(c for p, c in terms if p == power) for power in powers], index)
    raise SyntaxError


def _monomials(node: ast.expr) -> list[tuple[int, int]]:
    """The powers and coefficients of an expanded polynomial in one variable."""
    match node:
        case ast.Constant(value=int(value)):
            return [(0, value)]
        case ast.Name():
            return [(1, 1)]
        case ast.UnaryOp(op=ast.USub()):
            return [(power, -c) for power, c in _monomials(node.operand)]
        case ast.BinOp(op=ast.Add()):
            return _monomials(node.left) + _monomials(node.right)
        case ast.BinOp(op=ast.Sub()):
            return _monomials(node.left) + [(power, -c) for power, c in _monomials(node.right)]
        case ast.BinOp(op=ast.Mult()):
            powers, factors = zip(*_monomials(node.left), *_monomials(node.right), strict=True)
            if len(powers) == 2 and sum(powers) <= MAX_DEGREE:
                return [(sum(powers), math.prod(factors))]
        case ast.BinOp(left=ast.Name(), op=ast.Pow(), right=ast.Constant(value=int(power))):
            if power <= MAX_DEGREE:
                return [(power, 1)]
    raise SyntaxError
