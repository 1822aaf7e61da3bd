"""How a float that Python computes may differ from its exact value.

That matters only where the exact value is at or near a whole number that it is rounded to, or what
it is compared with: `int(10 * (1 - 0.9))` is 0. There the trace follows Python, or stops.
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
from .constants import fits_a_single
from .digits import fits_a_float
from .numbers import Number, choose
from .scalars import and_, not_, or_
from .signs import nonnegative
from .terms import FALSE, SymTerm, subterms

_UNIT = Fraction(1, 2**53)  # the greatest relative error of a rounding; it can be half as much
_NEAR = Fraction(1, 10**12)  # a relative gap that a few roundings may close
_LEAST = Fraction(1, 10**300)  # and an absolute one, by underflow
_SINGLE = Fraction(1, 2**23)  # the `eps` of float32
_ROUNDINGS = 8  # that a tensor of constants may have gone through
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
    bulk: Number | None = None  # what its error is relative to, if parts of it may have cancelled
    is_wide: bool = False  # whether it may need more digits than a float has

    @property
    def is_tight(self) -> bool:
        return self.grade <= Grade.NEAREST or self.grade is Grade.FROM_TENSOR


EXACT = Drift(Grade.EXACT)
Rounded = tuple[Number, Drift]


def of_constant(value: float, exact: Number) -> Drift:
    if not math.isfinite(value) or value == 0:
        return EXACT
    if exact.term.op != "const":
        return Drift(Grade.KEEPS_ZERO)  # it stands for an irrational, such as pi
    meant = Fraction(exact.term.data)
    error = Fraction(value) / meant - 1
    if not error and fits_a_single(value):
        return Drift(Grade.EXACT, error=error)
    return Drift(Grade.NEAREST if float(meant) == value else Grade.KEEPS_ZERO, error=error)


def of_value(x: Number) -> Drift:
    """Of a float whose history is not known: an argument, an entry or a converted integer."""
    term = x.term
    if term.sort == "int":
        return _widened(EXACT, x)
    if _reads_entries(term):
        return Drift(Grade.FROM_TENSOR)
    is_root = term.op == "sqrt" and term.args[0].sort == "int"
    return Drift(Grade.NEAREST if is_root or term.op in ("input", "const") else Grade.LOOSE)


def of_item(x: Number, epsilon: float) -> Drift:
    """Of a tensor of constants and sizes: `torch.tensor(0.1).item()` is above 0.1. A float64 one
    may stand for a buffer, which was built in float32."""
    drift, term = of_value(x), x.term
    is_held = term.sort == "int" or (term.op == "const" and fits_a_single(float(term.data)))
    if drift.grade is Grade.FROM_TENSOR or is_held or reads_argument(term):
        return drift
    error = _ROUNDINGS * max(Fraction(epsilon), _SINGLE)
    return Drift(Grade.LOOSE, bulk=numbers.absolute(x) * (error / _NEAR))


@lru_cache(maxsize=1 << 12)
def _reads_entries(term: SymTerm) -> bool:
    if term.op == "input":
        return term.sort == "real" and len(term.args) > 1
    return not term.fixed and any(map(_reads_entries, term.args))


def of_sum(left: Rounded, right: Rounded, result: Number) -> Drift:
    worst = max(left[1].grade, right[1].grade)
    if worst is Grade.FROM_TENSOR:
        return Drift(worst)
    grade = {Grade.EXACT: Grade.EXACT, Grade.NEAREST: Grade.KEEPS_ZERO}.get(worst, Grade.LOOSE)
    drift = _widened(Drift(grade), result, left, right)
    return drift if drift.is_tight else drift._replace(bulk=_bulk(left) + _bulk(right))


def of_product(left: Rounded, right: Rounded, result: Number) -> Drift:
    drift = _widened(_of_product(left[1], right[1], right[0]), result, left, right)
    return drift._replace(bulk=_bulk(left) * _bulk(right)) if _may_cancel(left, right) else drift


def _of_product(first: Drift, second: Drift, right: Number) -> Drift:
    if _is_power_of_two(second, right):
        return first._replace(error=None)
    for one, other in ((first, second), (second, first)):
        if one.grade is Grade.EXACT and other.grade is not Grade.EXACT and other.error is not None:
            return _scaled(other.error)
    worst = max(first.grade, second.grade)
    return Drift(Grade.KEEPS_ZERO if worst is Grade.NEAREST else worst)


def of_quotient(left: Rounded, right: Rounded, result: Number) -> Drift:
    drift = _widened(_of_quotient(left[1], right[1], right[0]), result, left, right)
    if not _may_cancel(left, right):
        return drift
    bulk = _bulk(left) / numbers.absolute(right[0])
    if right[1].bulk is not None:
        bulk = bulk * right[1].bulk / numbers.absolute(right[0])
    return drift._replace(bulk=bulk)


def _of_quotient(first: Drift, second: Drift, right: Number) -> Drift:
    if _is_power_of_two(second, right):
        return first._replace(error=None)
    if first.grade is second.grade is Grade.EXACT:
        return Drift(Grade.NEAREST)
    if first.grade is Grade.EXACT and second.error is not None:
        return _scaled(1 / (1 + second.error) - 1)
    return Drift(max(first.grade, second.grade, Grade.KEEPS_ZERO))


def of_unrounded_quotient(first: Drift, second: Drift, rounded: Drift) -> Drift:
    if first.grade is second.grade is Grade.EXACT:
        return EXACT
    grade = max(first.grade, second.grade, Grade.KEEPS_ZERO)
    return Drift(grade, bulk=rounded.bulk, is_wide=rounded.is_wide)


def of_power(base: Rounded, exponent: Rounded, result: Number) -> Drift:
    power = exponent[0].term
    if base[1].grade is exponent[1].grade is Grade.EXACT and power.op == "const":
        if power.sort == "int" and power.data >= 0:
            return _widened(EXACT, result)
        if power.data == Fraction(1, 2):
            return of_function("sqrt", [base], result)
    return of_function("pow", [base, exponent], result)


def of_function(name: str, operands: list[Rounded], result: Number) -> Drift:
    """Of a function of `math`. Its exact result tells nothing: `exp(log(5))` is below 5."""
    worst = max(drift.grade for _, drift in operands)
    if worst is Grade.FROM_TENSOR:
        return Drift(worst)
    if name == "fabs":
        return operands[0][1]
    if name == "sqrt" and worst is Grade.EXACT and result.term.sort == "int":
        return EXACT
    worst = max(_widened(drift, value).grade for value, drift in operands)
    if name == "sqrt" and worst is Grade.EXACT:
        return Drift(Grade.NEAREST)
    keeps_ratios = name in ("sqrt", "exp", "pow", "hypot") and not _may_cancel(*operands)
    if worst is Grade.EXACT or keeps_ratios:
        return Drift(Grade.LOOSE)
    bulk = sum(map(_bulk, operands), numbers.number(1))  # `log(1 + t)` is 0 for a small t
    return Drift(Grade.LOOSE, bulk=(numbers.absolute(result) + 1) * bulk)


def of_choice(left: Rounded, right: Rounded, _result: Number) -> Drift:
    bulk = _bulk(left) + _bulk(right) if _may_cancel(left, right) else None
    is_wide = left[1].is_wide or right[1].is_wide
    return Drift(max(left[1].grade, right[1].grade), bulk=bulk, is_wide=is_wide)


def _bulk(x: Rounded) -> Number:
    value, drift = x
    return numbers.absolute(value) if drift.bulk is None else drift.bulk


def _may_cancel(*operands: Rounded) -> bool:
    return any(drift.bulk is not None for _, drift in operands)


def _widened(drift: Drift, result: Number, *operands: Rounded) -> Drift:
    """`n + 2**-60` and `1 - 1 / n**8` lose their last part, though each step looks harmless."""
    if drift.grade is Grade.FROM_TENSOR:
        return drift
    if fits_a_float(result.term) and not any(each.is_wide for _, each in operands):
        return drift
    return Drift(max(drift.grade, Grade.KEEPS_ZERO), is_wide=True)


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
    if drift.grade is Grade.LOOSE or drift.is_wide:  # `int(math.tanh(20))` is 1
        room = _room((x, drift))
        is_on_edge = not_(numbers.equal(rounding(x - room), rounding(x + room)))
    if drift.grade is Grade.KEEPS_ZERO:
        is_on_edge = and_(not_(x.zero), is_on_edge)
    if nonnegative(x.term) and way not in drift.ways:
        return exact
    if nonnegative(x.term) and drift.ways == {way}:
        return choose(is_on_edge, exact + way, exact)
    if decide(is_on_edge):
        unsupported("an integer that Python's rounding of floats decides")
    return exact


def _room(*operands: Rounded) -> Number:
    return sum(map(_bulk, operands), numbers.number(0)) * _NEAR + _LEAST


def expect_no_tie(left: Number, first: Drift, right: Number, second: Drift) -> None:
    """Before a comparison."""
    if Grade.FROM_TENSOR in (first.grade, second.grade):
        return
    if first.is_tight and second.is_tight:
        return
    for one, other in ((first, second), (second, first)):
        if one.ways == {0} and other.grade is Grade.EXACT:
            return
    worst = max(first.grade, second.grade)
    is_free = any(map(reads_argument, (left.term, right.term)))  # `1 - t` is 1.0 at t = 1e-20
    is_tie = numbers.equal(left, right)
    is_fine = any(map(_is_fine, (left, right)))
    is_wide = _widened(first, left - right, (right, second)).is_wide
    if worst is Grade.LOOSE or is_free or is_fine or is_wide:
        room = _room((left, first), (right, second))  # `1 - 0.9**400` is 1.0
        is_tie = numbers.at_most(numbers.absolute(left - right), room)
    if worst is Grade.KEEPS_ZERO and not is_fine:
        nonzero = not_(left.zero), not_(right.zero)
        may_underflow = any(map(_multiplies_arguments, (left.term, right.term)))
        is_tie = and_((or_ if may_underflow else and_)(*nonzero), is_tie)
    if decide(is_tie):
        unsupported("a comparison that Python's rounding of floats decides")


def expect_clear_of(edge: int, x: Number, drift: Drift) -> None:
    """Before Python takes a root or a logarithm, or divides: `sqrt(100 * 0.29 - 29)` raises."""
    may_cross = not nonnegative(x.term - edge) or any(t.op == "exp" for t in subterms(x.term))
    if drift.grade is Grade.LOOSE and (may_cross or drift.is_wide):
        expect_no_tie(x, drift, numbers.number(edge), EXACT)
    elif edge == 0 and decide(_may_underflow(x.term)):
        unsupported("a Python float that may underflow")  # `1 / math.exp(-800)` raises


def _may_underflow(term: SymTerm) -> SymTerm:
    """Whether exponentials make it 0 in floats: one factor of a product, or each term of a sum."""
    if term.op == "exp":
        return numbers.less(term.args[0], -_GREATEST_LOG)
    if term.op == "repeated":  # a power that a loop has made
        return numbers.less(numbers.absolute(numbers.number(term)), _LEAST)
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
    """Whether it holds a constant so small that a product may underflow, as `t * 1e-200` does."""
    constants = (term.data for term in subterms(x.term) if term.op == "const")
    return any(0 < abs(each) < _FINE for each in constants)


def reads_argument(term: SymTerm) -> bool:
    return any(each.op == "input" and each.sort == "real" for each in subterms(term))


def _multiplies_arguments(term: SymTerm) -> bool:
    """`t * t` is 0.0 at t = 1e-200."""
    products = (each for each in subterms(term) if each.op == "mul")
    return any(sum(map(reads_argument, each.args)) > 1 for each in products)
