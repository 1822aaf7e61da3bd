"""Floats that stand for irrational numbers, such as `2 * math.pi` and `1 / math.sqrt(8)`."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache

from .scalars import div, log, sqrt
from .terms import ONE, PI, SymTerm, const

_SLACK = 5e-16  # the relative error of a few roundings
_SIMPLE = 10**5  # a fraction whose parts multiply to less is that near by chance once in 10**9
_LOGS = {math.log(2): const(2), math.log(10): const(10), math.log(2 * math.pi): PI * 2}
_UNITS = {math.pi: PI, **{value: log(term) for value, term in _LOGS.items()}}
_UNITS |= {1 / value: div(ONE, term) for value, term in _UNITS.items()}
_UNDER_ROOTS = {1.0: ONE, math.pi: PI, 1 / math.pi: div(ONE, PI)}


@lru_cache(maxsize=1 << 12)
def irrational_meaning(value: float) -> SymTerm | None:
    if not 1 / _SIMPLE < abs(value) < _SIMPLE or float(f"{value:.12g}") == value or _simple(value):
        return None
    side = 1 if value > 0 else -1
    for size, unit in _UNITS.items():
        if factor := _simple(value / size):
            return unit * factor
    for size, unit in _UNDER_ROOTS.items():
        if factor := _simple(value * value / size, 2):
            root = sqrt(unit * factor)
            return None if root.op == "const" else root * side
    count = _simple(math.exp(abs(value)), abs(value) + 1) if abs(value) < 12 else None
    return log(const(count)) * side if count and count != 1 else None  # as of so many classes


def _simple(value: float, roundings: float = 1) -> Fraction | None:
    ratio = Fraction(value).limit_denominator(_SIMPLE)
    is_near = math.isclose(ratio, value, rel_tol=_SLACK * roundings)
    return ratio if is_near and abs(ratio.numerator * ratio.denominator) < _SIMPLE else None
