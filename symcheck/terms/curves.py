"""Constructors of pi, sin, cos, asin, erf and floor. Each keeps the meaning, as in `build`."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from . import build as b
from .term import Rational, Sign, Sort, Term, node, permanent

PI = permanent(node("pi", None, (), Sort.REAL, Sign.POSITIVE))
HALF = Fraction(1, 2)
_SURDS = {Fraction(1, 6): 3, Fraction(1, 4): 2, Fraction(1, 3): 1}  # cos(c pi) = sqrt(k) / 2


def turns(count: Rational) -> Term:
    """count * pi."""
    return b.scale(PI, count)


def _is_negated(term: Term) -> bool:
    """True of exactly one of x and -x, unless x is 0."""
    return b.primitive(term)[0] < 0


def cos(angle: Term) -> Term:
    """Symmetries leave cos or sin of an angle that holds less than a quarter turn of pi."""
    b.numeric([angle])
    count = dict(b.summands(angle)[1]).get(PI, 0)
    rest = b.sub(angle, turns(count))
    if rest is b.ZERO:
        return _cos_of_turns(abs(Fraction(count + 1) % 2 - 1))
    if _is_negated(rest):
        return cos(b.neg(angle))
    quarters, count = divmod(count, HALF)
    wave = node("sin" if quarters % 2 else "cos", None, (b.add(rest, turns(count)),), Sort.REAL)
    return b.neg(wave) if quarters % 4 in (1, 2) else wave


def _cos_of_turns(count: Rational) -> Term:
    """For a count from 0 to 1."""
    if count > HALF:
        return b.neg(_cos_of_turns(1 - count))
    if count in (0, HALF):
        return b.const(1 - 2 * count)
    if count in _SURDS:
        return b.scale(b.sqrt(b.const(_SURDS[Fraction(count)])), HALF)
    return node("cos", None, (turns(count),), Sort.REAL)


def sin(angle: Term) -> Term:
    b.numeric([angle])
    return cos(b.sub(angle, turns(HALF)))


def _odd(op: str, term: Term) -> Term:
    """An odd function that has the sign of its operand."""
    b.numeric([term])
    if _is_negated(term):
        return b.neg(_odd(op, b.neg(term)))
    return term if term is b.ZERO else node(op, None, (term,), Sort.REAL, term.sign)


def erf(term: Term) -> Term:
    return _odd("erf", term)


def asin(term: Term) -> Term:
    if term.op == "const" and abs(term.data) >= 1:
        return turns(HALF if term.data > 0 else -HALF)
    return _odd("asin", term)


def floor(term: Term) -> Term:
    """Integers are taken outside: floor(x + k) is floor(x) + k."""
    b.numeric([term])
    constant, parts = b.summands(term)
    integers = [(part, weight) for part, weight in parts if part.integer and weight % 1 == 0]
    whole = b.linear(integers, math.floor(constant))
    rest = b.sub(term, whole)
    if rest.op == "const":
        return whole
    return b.add(whole, node("floor", None, (rest,), Sort.INT, min(rest.sign, Sign.NONNEGATIVE)))


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "pi": lambda: PI,
    "sin": sin,
    "cos": cos,
    "asin": asin,
    "erf": erf,
    "floor": floor,
}
