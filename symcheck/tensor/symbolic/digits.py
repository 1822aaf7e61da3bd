"""An estimate of how many binary digits the exact value of a term needs."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from functools import lru_cache

from .terms import ZERO, SymTerm, polynomial

_FLOAT_BITS = 53
_COUNT_BITS = 20  # of a size or an integer: its square is still a float, and its cube is not


def fits_a_float(term: SymTerm) -> bool:
    high, low = _digits(term)
    return high - low <= _FLOAT_BITS


@lru_cache(maxsize=1 << 12)
def _digits(term: SymTerm) -> tuple[float, float]:
    """The binary places of its first digit and of its finest step.

    Different counts in one product share their bits, as the sizes of a tensor must."""
    if term is ZERO:
        return -math.inf, math.inf
    if term.op == "floordiv":
        return _digits(term.args[0])
    if term.op == "div":
        (high, low), (above, below) = map(_digits, term.args)
        return high - below, low - above
    if term.op in ("ite", "max", "min", "abs"):
        spans = [_digits(arg) for arg in term.args if arg.sort != "bool"]
    elif term.op in ("add", "mul", "const"):
        spans = [_digits_of_product(factor, atoms) for atoms, factor in polynomial(term).items()]
    else:
        spans = [(_COUNT_BITS if term.sort == "int" else 0, 0)]
    return max((high for high, _ in spans), default=0), min((low for _, low in spans), default=0)


def _digits_of_product(factor: int | Fraction, atoms: tuple[SymTerm, ...]) -> tuple[float, float]:
    counts = Counter(atom for atom in atoms if atom.sort == "int")
    others = [_digits(atom) for atom in atoms if atom.sort != "int"]
    low = sum(low for _, low in others) - math.log2(factor.denominator)
    high = sum(high for high, _ in others) + _COUNT_BITS * max(counts.values(), default=0)
    return high + math.log2(abs(factor.numerator)) - math.log2(factor.denominator), low
