"""Conditions and functions on terms, simplified as they are built.

`and`, `or` and `ite` are lazy, so their operands keep their order.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, isqrt, lcm

from .signs import in_range, nonnegative, positive
from .terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Rational,
    SymTerm,
    as_term,
    atoms,
    const,
    joint_sort,
    linear_in,
    long_division,
    mul,
    node,
    polynomial,
    sorted_extent,
)


def not_(condition: SymTerm) -> SymTerm:
    if condition.op == "const":
        return FALSE if condition.data else TRUE
    return condition.args[0] if condition.op == "not" else node("not", "bool", (condition,))


def and_(*conditions: SymTerm) -> SymTerm:
    return _connective("and", conditions, neutral=TRUE, decisive=FALSE)


def or_(*conditions: SymTerm) -> SymTerm:
    return _connective("or", conditions, neutral=FALSE, decisive=TRUE)


def operands(op: str, term: SymTerm) -> tuple[SymTerm, ...]:
    return term.args if term.op == op else (term,)


def _connective(
    op: str, conditions: tuple[SymTerm, ...], neutral: SymTerm, decisive: SymTerm
) -> SymTerm:
    parts = dict.fromkeys(part for each in conditions for part in operands(op, each))
    parts.pop(neutral, None)
    negated = (part.args[0] for part in parts if part.op == "not")
    if decisive in parts or any(parts.keys() >= set(operands(op, each)) for each in negated):
        return decisive
    return node(op, "bool", tuple(parts)) if len(parts) > 1 else next(iter(parts), neutral)


def xor(left: SymTerm, right: SymTerm) -> SymTerm:
    return FALSE if left is right else ite(left, not_(right), right)


def ite(condition: SymTerm, then: SymTerm, otherwise: SymTerm) -> SymTerm:
    if condition.op == "const":
        return then if condition.data else otherwise
    if condition.op == "not":
        return ite(condition.args[0], otherwise, then)
    if then.op == "ite" and then.args[0] is condition:
        then = then.args[1]
    if otherwise.op == "ite" and otherwise.args[0] is condition:
        otherwise = otherwise.args[2]
    if then is otherwise:
        return then
    if then.sort != "bool" or otherwise.sort != "bool":
        branches = numeric(then), numeric(otherwise)
        return node("ite", joint_sort(branches), (condition, *branches))
    if then.op == "const":
        return or_(condition, otherwise) if then.data else and_(not_(condition), otherwise)
    if otherwise.op == "const":
        return or_(not_(condition), then) if otherwise.data else and_(condition, then)
    return node("ite", "bool", (condition, then, otherwise))


def numeric(term: SymTerm) -> SymTerm:
    return ite(term, ONE, ZERO) if term.sort == "bool" else term


def equal(left: SymTerm, right: SymTerm | Rational) -> SymTerm:
    return is_zero(left - right)


def at_most(left: SymTerm, right: SymTerm | Rational) -> SymTerm:
    return is_nonnegative(as_term(right) - left)


def less(left: SymTerm, right: SymTerm | Rational) -> SymTerm:
    return not_(is_nonnegative(left - right))


def within(term: SymTerm, extent: SymTerm) -> SymTerm:
    return and_(is_nonnegative(term), less(term, extent))


@lru_cache(maxsize=1 << 16)
def is_zero(term: SymTerm) -> SymTerm:
    if term is ZERO:
        return TRUE
    if positive(term) or positive(-term):
        return FALSE
    if term.op == "mul":
        return or_(*map(is_zero, term.args))
    if term.op in ("div", "sqrt", "abs"):
        return is_zero(term.args[0])
    if cases := _by_cases(is_zero, term):
        return cases
    if term.sort == "int":
        coefficients = polynomial(term)
        common = gcd(*(int(c) for factors, c in coefficients.items() if factors))
        if coefficients.get((), 0) % common:
            return FALSE
        term = term * Fraction(1, common)
    return node("is_zero", "bool", (term if _leads_up(term) else -term,))


@lru_cache(maxsize=1 << 16)
def is_nonnegative(term: SymTerm) -> SymTerm:
    if nonnegative(term):
        return TRUE
    if nonnegative(-term):
        return is_zero(term)
    if cases := _by_cases(is_nonnegative, term):
        return cases
    if term.sort == "int" and nonnegative(term + 1):
        return not_(is_zero(term + 1))
    if term.sort == "int" and not _leads_up(term):
        return not_(is_nonnegative(-term - 1))
    return node("is_nonnegative", "bool", (term,))


def _leads_up(term: SymTerm) -> bool:
    return next(iter(polynomial(term).values())) > 0


def _by_cases(test: Callable[[SymTerm], SymTerm], term: SymTerm) -> SymTerm | None:
    """The test of a term that takes one of two constant values."""
    atom, *others = atoms(term)
    if others or not _is_two_valued(atom):
        return None
    line = linear_in(term, atom)
    if line is None:
        return None
    then, otherwise = (test(line[0] * value + line[1]) for value in atom.args[1:])
    return ite(atom.args[0], then, otherwise)


def maximum(left: SymTerm, right: SymTerm) -> SymTerm:
    return _extreme("max", left, right, left - right)


def minimum(left: SymTerm, right: SymTerm) -> SymTerm:
    return _extreme("min", left, right, right - left)


def _extreme(op: str, left: SymTerm, right: SymTerm, advantage: SymTerm) -> SymTerm:
    if nonnegative(advantage):
        return left
    if nonnegative(-advantage):
        return right
    return node(op, joint_sort((left, right)), (left, right))


def absolute(term: SymTerm) -> SymTerm:
    if nonnegative(term):
        return term
    return -term if nonnegative(-term) else node("abs", term.sort, (term,))


def exp(term: SymTerm) -> SymTerm:
    for factors, coefficient in polynomial(term).items():
        if len(factors) == 1 and factors[0].op == "log" and abs(coefficient) == 1:
            rest, argument = exp(term - factors[0] * coefficient), factors[0].args[0]
            return rest * argument if coefficient > 0 else div(rest, argument)
    return ONE if term is ZERO else node("exp", "real", (term,))


def sin(term: SymTerm) -> SymTerm:
    return ZERO if term is ZERO else node("sin", "real", (term,))


def cos(term: SymTerm) -> SymTerm:
    return ONE if term is ZERO else node("cos", "real", (term,))


def erf(term: SymTerm) -> SymTerm:
    return ZERO if term is ZERO else node("erf", "real", (term,))


def plus(left: SymTerm, right: SymTerm) -> SymTerm:
    """A sum in which 1 - mask stays a mask."""
    for mask, other in ((left, right), (right, left)):
        if _is_two_valued(mask) and other.op == "const":
            return ite(mask.args[0], mask.args[1] + other, mask.args[2] + other)
    return left + right


def times(left: SymTerm, right: SymTerm) -> SymTerm:
    """A product in which a mask becomes a condition, and a squared norm has no root."""
    if left is right and left.op == "sqrt":
        return left.args[0]
    for mask, other in ((left, right), (right, left)):
        if _is_two_valued(mask) and other.op == "const":
            return ite(mask.args[0], mask.args[1] * other, mask.args[2] * other)
    for mask, other in ((left, right), (right, left)):
        if (outer := as_guarded(mask)) and _is_two_valued(mask):
            condition, value = as_guarded(other) or (TRUE, other)
            return ite(and_(outer[0], condition), outer[1] * value, ZERO)
    return left * right


def _is_two_valued(term: SymTerm) -> bool:
    return term.op == "ite" and term.args[1].op == term.args[2].op == "const"


def as_guarded(term: SymTerm) -> tuple[SymTerm, SymTerm] | None:
    """The condition and the value of a term that is 0 unless the condition holds."""
    if term.op != "ite" or ZERO not in term.args[1:]:
        return None
    condition, then, otherwise = term.args
    return (condition, then) if otherwise is ZERO else (not_(condition), otherwise)


def skip(position: SymTerm, gap: SymTerm) -> SymTerm:
    """The natural number at `position` when `gap` is left out."""
    if position.op == "unskip" and position.args[1] is gap:
        return position.args[0]
    before = less(position, gap)
    if before.op == "const":
        return position if before.data else position + 1
    return node("skip", "int", (position, gap))


def without_gap(term: SymTerm) -> SymTerm:
    """A `skip` or an `unskip`, in plain terms."""
    position, gap = term.args[:2]
    if term.op == "skip":
        return position + numeric(at_most(gap, position))
    return position - numeric(less(gap, position))


def place(ordering: SymTerm, position: Sequence[SymTerm], is_rank: bool) -> SymTerm:
    """Where the entry comes from that a sort puts here, or with `is_rank`, where this one goes."""
    axis: int = ordering.data.axis
    inner = position[axis]
    if sorted_extent(ordering) is ONE:
        return ZERO
    if inner.op == "place" and inner.args[0] is ordering and inner.data != is_rank:
        start = inner.args[1 + axis]
        if inner.args[1:] == (*position[:axis], start, *position[axis + 1 :]):
            return start
    return node("place", "int", (ordering, *position), is_rank)


# The partial operations. Their callers guard them.


def unskip(value: SymTerm, gap: SymTerm, extent: SymTerm) -> SymTerm:
    """The position of `value` among the numbers below `extent` but for `gap`, another number."""
    return node("unskip", "int", (value, gap, extent))


def div(dividend: SymTerm, divisor: SymTerm) -> SymTerm:
    if divisor.op == "const" and divisor.data:
        return dividend * (1 / Fraction(divisor.data))
    if dividend is ZERO and divisor is not ZERO:
        return ZERO
    return node("div", "real", (dividend, divisor))


def sqrt(term: SymTerm) -> SymTerm:
    if term.op == "const" and term.data >= 0:
        root = Fraction(isqrt(term.data.numerator), isqrt(term.data.denominator))
        if root * root == term.data:
            return const(root)
    if term.op == "mul" and term.sort == "int":  # as for the side of a square of tokens
        [(factors, coefficient)] = polynomial(term).items()
        side = mul(const(isqrt(abs(int(coefficient)))), *factors[::2])
        if side * side is term:
            return absolute(side)
    return node("sqrt", "real", (term,))


def log(term: SymTerm) -> SymTerm:
    if term.op == "exp":
        return term.args[0]
    return ZERO if term is ONE else node("log", "real", (term,))


def floordiv(dividend: SymTerm, divisor: SymTerm) -> SymTerm:
    return _evident_quotient(dividend, divisor) or node("floordiv", "int", (dividend, divisor))


def mod(dividend: SymTerm, divisor: SymTerm) -> SymTerm:
    quotient = _evident_quotient(dividend, divisor)
    return dividend - quotient * divisor if quotient else node("mod", "int", (dividend, divisor))


def _evident_quotient(dividend: SymTerm, divisor: SymTerm) -> SymTerm | None:
    if divisor is ZERO or in_range(dividend, divisor):
        return ZERO
    quotient, rest = long_division(dividend, divisor)
    if rest is ZERO or rest.op == divisor.op == "const" or in_range(rest, divisor):
        return quotient
    return quotient - 1 if in_range(rest + divisor, divisor) else None


def asin(term: SymTerm) -> SymTerm:
    return ZERO if term is ZERO else node("asin", "real", (term,))


def floor(term: SymTerm) -> SymTerm:
    return floor_of_ratio(term) or node("floor", "int", (term,))


def floor_of_ratio(term: SymTerm) -> SymTerm | None:
    """If it is a ratio of integers."""
    dividend, divisor = term.args if term.op == "div" else (term, ONE)
    scale = lcm(*(coefficient.denominator for coefficient in polynomial(dividend).values()))
    dividend, divisor = dividend * scale, divisor * scale
    return floordiv(dividend, divisor) if joint_sort((dividend, divisor)) == "int" else None
