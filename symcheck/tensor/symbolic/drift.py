"""How a float that Python computes may differ from its exact value.

That matters only where the exact value is a whole number that is then rounded, or equals what it
is compared with: `int(10 * (1 - 0.9))` is 0. There the trace follows Python, or stops.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from . import numbers
from .cases import decide, unsupported
from .numbers import Number, choose
from .scalars import and_, not_, or_
from .signs import nonnegative
from .terms import FALSE, SymTerm, subterms

_UNIT = Fraction(1, 2**53)  # the greatest relative error of a rounding; it can be half as much
_NEAR = Fraction(1, 10**12)  # a relative gap that a few roundings may close
_LEAST = Fraction(1, 10**300)  # and an absolute one, by underflow
_FINE = Fraction(1, 10**7)
_GREATEST_LOG = 700  # of a float, with room to spare
_EITHER_WAY = frozenset({-1, 0, 1})


class Grade(IntEnum):
    EXACT = 0  # a whole number or a short binary fraction, as are their sums and products
    NEAREST = 1  # the float nearest to the exact value
    KEEPS_ZERO = 2  # it is 0 where the exact value is
    LOOSE = 3
    FROM_TENSOR = 4  # computed from entries, and so exact, as all that tensors compute


class Drift(NamedTuple):
    grade: Grade
    ways: frozenset[int] = _EITHER_WAY  # at a whole number: nearer to 0, equal, or farther
    error: Fraction | None = None  # of a constant, relative to its exact value

    @property
    def is_tight(self) -> bool:
        return self.grade <= Grade.NEAREST or self.grade is Grade.FROM_TENSOR


EXACT = Drift(Grade.EXACT)


def of_constant(value: float, exact: Number) -> Drift:
    if not math.isfinite(value) or value == 0:
        return EXACT
    if exact.term.op != "const":
        return Drift(Grade.KEEPS_ZERO)  # it stands for an irrational, such as pi
    meant = Fraction(exact.term.data)
    error = Fraction(value) / meant - 1
    if not error and (math.frexp(value)[0] * 2**24).is_integer():
        return Drift(Grade.EXACT, error=error)
    return Drift(Grade.NEAREST if float(meant) == value else Grade.KEEPS_ZERO, error=error)


def of_value(x: Number) -> Drift:
    """Of a float whose history is not known: an argument, an entry, or what `math` gave."""
    term = x.term
    if term.sort == "int":
        return EXACT
    if _reads_entries(term):
        return Drift(Grade.FROM_TENSOR)
    is_root = term.op == "sqrt" and term.args[0].sort == "int"
    return Drift(Grade.NEAREST if is_root or term.op in ("input", "const") else Grade.LOOSE)


@lru_cache(maxsize=1 << 12)
def _reads_entries(term: SymTerm) -> bool:
    if term.op == "input":
        return term.sort == "real" and len(term.args) > 1
    return not term.fixed and any(map(_reads_entries, term.args))


def of_sum(first: Drift, second: Drift, _right: Number) -> Drift:
    worst = max(first.grade, second.grade)
    if worst in (Grade.EXACT, Grade.FROM_TENSOR):
        return Drift(worst)
    return Drift(Grade.KEEPS_ZERO if worst is Grade.NEAREST else Grade.LOOSE)


def of_product(first: Drift, second: Drift, right: Number) -> Drift:
    if _is_power_of_two(second, right):
        return first._replace(error=None)
    for one, other in ((first, second), (second, first)):
        if one.grade is Grade.EXACT and other.grade is not Grade.EXACT and other.error is not None:
            return _scaled(other.error)
    worst = max(first.grade, second.grade)
    return Drift(Grade.KEEPS_ZERO if worst is Grade.NEAREST else worst)


def of_quotient(first: Drift, second: Drift, right: Number) -> Drift:
    if _is_power_of_two(second, right):
        return first._replace(error=None)
    if first.grade is second.grade is Grade.EXACT:
        return Drift(Grade.NEAREST)
    if first.grade is Grade.EXACT and second.error is not None:
        return _scaled(1 / (1 + second.error) - 1)
    return Drift(max(first.grade, second.grade, Grade.KEEPS_ZERO))


def of_unrounded_quotient(first: Drift, second: Drift) -> Drift:
    is_exact = first.grade is second.grade is Grade.EXACT
    return EXACT if is_exact else Drift(max(first.grade, second.grade, Grade.KEEPS_ZERO))


def of_power(first: Drift, second: Drift, right: Number) -> Drift:
    if first.grade is second.grade is Grade.EXACT:
        if right.term.op == "const" and right.term.sort == "int" and right.term.data >= 0:
            return EXACT
        if right.term.op == "const" and right.term.data == Fraction(1, 2):
            return Drift(Grade.NEAREST)
    return Drift(max(first.grade, second.grade, Grade.LOOSE))


def of_choice(first: Drift, second: Drift, _right: Number) -> Drift:
    return Drift(max(first.grade, second.grade))


def _is_power_of_two(drift: Drift, x: Number) -> bool:
    if drift.grade is not Grade.EXACT or x.term.op != "const":
        return False
    return bool((x.term.data.numerator * x.term.data.denominator).bit_count() == 1)


def _scaled(error: Fraction) -> Drift:
    """Of an exact number times a constant: the product's own rounding may undo a small error."""
    way = 1 if error > 0 else -1
    ways = {0} if abs(error) <= _UNIT / 2 else {way} if abs(error) > _UNIT else {0, way}
    return Drift(Grade.KEEPS_ZERO, frozenset(ways))


def rounded(x: Number, drift: Drift, rounding: Callable[[Number], Number], way: int) -> Number:
    """`rounding` of what Python holds, where it moves a positive number this `way`."""
    exact = rounding(x)
    if drift.is_tight or drift.ways == {0}:
        return exact
    is_on_edge = numbers.equal(exact, x)
    if drift.grade is Grade.KEEPS_ZERO:
        is_on_edge = and_(not_(x.zero), is_on_edge)
    if nonnegative(x.term) and way not in drift.ways:
        return exact
    if nonnegative(x.term) and drift.ways == {way}:
        return choose(is_on_edge, exact + way, exact)
    if decide(is_on_edge):
        unsupported("an integer that Python's rounding of floats decides")
    return exact


def expect_no_tie(left: Number, first: Drift, right: Number, second: Drift) -> None:
    """Before a comparison."""
    if Grade.FROM_TENSOR in (first.grade, second.grade):
        return
    if first.is_tight and second.is_tight:
        return
    for one, other in ((first, second), (second, first)):
        if one.ways == {0} and other.grade is Grade.EXACT:
            return
    room = (numbers.absolute(left) + numbers.absolute(right)) * _NEAR + _LEAST
    is_near = numbers.at_most(numbers.absolute(left - right), room)
    is_free = any(map(reads_argument, (left.term, right.term)))  # `1 - t` is 1.0 at t = 1e-20
    is_tie = is_near if is_free else numbers.equal(left, right)
    if Grade.LOOSE in (first.grade, second.grade) or any(map(_is_fine, (left, right))):
        is_tie = is_near  # `1 - 0.9**400` is 1.0
    elif max(first.grade, second.grade) is Grade.KEEPS_ZERO:
        nonzero = not_(left.zero), not_(right.zero)
        may_underflow = any(map(_multiplies_arguments, (left.term, right.term)))
        is_tie = and_((or_ if may_underflow else and_)(*nonzero), is_tie)
    if decide(is_tie):
        unsupported("a comparison that Python's rounding of floats decides")


def expect_clear_of(edge: int, x: Number, drift: Drift) -> None:
    """Before Python takes a root or a logarithm, or divides: `sqrt(100 * 0.29 - 29)` raises."""
    may_cross = not nonnegative(x.term - edge) or any(t.op == "exp" for t in subterms(x.term))
    if x.term.fixed and drift.grade is Grade.LOOSE and may_cross:
        expect_no_tie(x, drift, numbers.number(edge), EXACT)
    elif edge == 0 and decide(_may_underflow(x.term)):
        unsupported("a Python float that may underflow")  # `1 / math.exp(-800)` raises


def _may_underflow(term: SymTerm) -> SymTerm:
    """Whether exponentials make it 0 in floats: one factor of a product, or each term of a sum."""
    if term.op == "exp":
        return numbers.less(term.args[0], -_GREATEST_LOG)
    join = {"mul": or_, "add": and_}.get(term.op)
    return join(*map(_may_underflow, term.args)) if join else FALSE


def expect_no_overflow(x: Number, *operands: Number) -> None:
    """After Python takes a power or an exponential: `1.5 ** 2000` raises."""
    given = {term for each in operands if not each.term.fixed for term in subterms(each.term)}
    for term in subterms(x.term):
        is_new = term.op == "exp" and term not in given and not nonnegative(-term.args[0])
        if is_new and decide(numbers.less(_GREATEST_LOG, term.args[0])):
            unsupported("a Python float that may overflow")


def _is_fine(x: Number) -> bool:
    """Whether it holds a constant that a sum may swallow, as `n + 1e-12` does."""
    constants = (term.data for term in subterms(x.term) if term.op == "const")
    return any(0 < abs(each) < _FINE for each in constants)


def reads_argument(term: SymTerm) -> bool:
    return any(each.op == "input" and each.sort == "real" for each in subterms(term))


def _multiplies_arguments(term: SymTerm) -> bool:
    """`t * t` is 0.0 at t = 1e-200."""
    products = (each for each in subterms(term) if each.op == "mul")
    return any(sum(map(reads_argument, each.args)) > 1 for each in products)
