"""Division that rounds, and operations on bits."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..symbolic import numbers
from ..symbolic.arrays import Array, pointwise
from ..symbolic.cases import unsupported
from ..symbolic.numbers import Number, absolute, choose
from ..symbolic.scalars import and_, floordiv, is_zero, ite, mod, not_, numeric, or_, within, xor
from ..symbolic.signs import in_range
from ..symbolic.terms import ZERO, SymTerm, add, const, unknown
from .elementwise import applied, check_none
from .registry import RULES, rule

_MOST_BITS = 16  # up to which an unknown integer is taken apart
_MOST_SHIFT = 31  # a longer one may pass the width of the type


def _rounding(op: Callable[[SymTerm, SymTerm], SymTerm], x: Array, y: Array) -> Array:
    """`floordiv` or `mod`."""
    if x.entry.term.sort == y.entry.term.sort == "int":
        check_none(pointwise(lambda x, y: or_(y.zero, x.bad, y.bad), x, y), "division by zero")
        return pointwise(lambda x, y: numbers.integer_division(op, x.term, y.term), x, y)

    def entry(x: Number, y: Number) -> Number:
        times = numbers.floor(Number(x.term) / y.term).term
        value = times if op is floordiv else x.term - y.term * times
        beyond = numbers.unmodelled("rounding division by an infinity")
        return choose(or_(x.bad, y.nan, y.zero), numbers.SPOILT, choose(y.infinite, beyond, value))

    return pointwise(entry, x, y)


RULES["floor_divide"] = partial(_rounding, floordiv)
RULES["remainder"] = partial(_rounding, mod)


@rule("fmod")
def fmod(x: Array, y: Array) -> Array:
    return _rounding(mod, x.map(absolute), y.map(absolute)) * x.map(numbers.sign)


@rule("div")
def div(x: Array, y: Array, rounding_mode: str | None = None) -> Array:
    if rounding_mode is None:
        return x / y
    if rounding_mode == "floor":
        return _rounding(floordiv, x, y)
    signs = pointwise(lambda x, y: numbers.sign(x) * numbers.sign(y), x, y)
    return _rounding(floordiv, x.map(absolute), y.map(absolute)) * signs


def _bits(term: SymTerm, count: int) -> list[SymTerm]:
    return [not_(is_zero(mod(floordiv(term, const(1 << k)), const(2)))) for k in range(count)]


def _width(term: SymTerm) -> int | None:
    """How many bits hold an integer that is not negative."""
    if term.op == "const":
        return int(term.data).bit_length() if term.data >= 0 else None
    return next((k for k in range(1, _MOST_BITS + 1) if in_range(term, const(1 << k))), None)


def _shared(x: SymTerm, y: SymTerm) -> SymTerm:
    """x & y."""
    known = [(width, term) for term in (x, y) if (width := _width(term)) is not None]
    if not known:
        unsupported("a bitwise operation on two integers of any size")
    width, narrow = min(known, key=lambda pair: pair[0])
    if narrow is const((1 << width) - 1):
        return mod(y if narrow is x else x, narrow + 1)
    pairs = zip(_bits(x, width), _bits(y, width), strict=True)
    return add(*(numeric(and_(*pair)) * (1 << k) for k, pair in enumerate(pairs)))


def _bitwise(logic: Callable[[SymTerm, SymTerm], SymTerm], x: Number, y: Number) -> SymTerm:
    if x.value.sort == y.value.sort == "bool":
        return logic(x.value, y.value)
    if in_range(x.term, const(2)) and in_range(y.term, const(2)):
        return numeric(logic(not_(x.zero), not_(y.zero)))
    both = _shared(x.term, y.term)
    return both if logic is and_ else x.term + y.term - both * (1 if logic is or_ else 2)


def _shifted(move: Callable[[SymTerm, SymTerm], SymTerm], x: Number, count: Number) -> SymTerm:
    if count.term.op == "const" and 0 <= count.term.data <= _MOST_SHIFT:
        return move(x.term, const(1 << count.term.data))
    result = ZERO
    for k in range(_MOST_SHIFT + 1):
        result = ite(is_zero(count.term - k), move(x.term, const(1 << k)), result)
    return ite(within(count.term, const(_MOST_SHIFT + 1)), result, unknown("int", "a long shift"))


_ON_BITS: dict[str, Callable[..., SymTerm]] = {
    "bitwise_not": lambda x: not_(x.value) if x.value.sort == "bool" else -x.term - 1,
    "bitwise_and": partial(_bitwise, and_),
    "bitwise_or": partial(_bitwise, or_),
    "bitwise_xor": partial(_bitwise, xor),
    "bitwise_left_shift": partial(_shifted, SymTerm.__mul__),
    "bitwise_right_shift": partial(_shifted, floordiv),
}
RULES.update({name: partial(applied, formula) for name, formula in _ON_BITS.items()})
RULES.update({f"__{side[0]}shift__": RULES[f"bitwise_{side}_shift"] for side in ("left", "right")})
