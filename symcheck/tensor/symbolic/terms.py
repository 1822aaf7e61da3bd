"""Hash-consed scalar terms, with sums and products in a normal form.

Every term is defined whenever its indices are in range: a partial operation sits under an `ite`
that guards it. Integer terms are expanded polynomials, so equal sizes are one object.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, Literal
from weakref import WeakValueDictionary
from zlib import crc32

Sort = Literal["bool", "int", "real"]
Rational = int | Fraction

# Closed terms: they bind every index in them.
BINDERS = ("table", "mask", "recurrence", "grid", "ordering")
_VARYING = ("input", "index", "unknown", "opaque", *BINDERS)


@dataclass(eq=False, repr=False)
class SymTerm:
    op: str
    sort: Sort
    args: tuple[SymTerm, ...]
    data: Any
    digest: int  # orders terms the same way in every process
    height: int
    free: tuple[SymTerm, ...]  # its indices, in order of appearance
    fixed: bool  # whether the sizes alone determine it

    def __add__(self, other: SymTerm | Rational) -> SymTerm:
        return add(self, as_term(other))

    def __sub__(self, other: SymTerm | Rational) -> SymTerm:
        return add(self, -as_term(other))

    def __mul__(self, other: SymTerm | Rational) -> SymTerm:
        return mul(self, as_term(other))

    def __neg__(self) -> SymTerm:
        return self * -1

    def __repr__(self) -> str:
        parts = [] if self.data is None else [str(self.data)]
        return f"{self.op}({', '.join(parts + [repr(arg) for arg in self.args])})"


Monomial = tuple[SymTerm, ...]
Polynomial = dict[Monomial, Rational]

_interned: WeakValueDictionary[object, SymTerm] = WeakValueDictionary()


def node(op: str, sort: Sort, args: tuple[SymTerm, ...] = (), data: object = None) -> SymTerm:
    """The term with exactly these parts."""
    key = (op, sort, args, data)
    term = _interned.get(key)
    if term is None:
        digest = hash((crc32(f"{op} {data}".encode()), *(arg.digest for arg in args)))
        height = 1 + max((arg.height for arg in args), default=0)
        free = () if op in BINDERS else free_in(args)
        fixed = op not in _VARYING and all(arg.fixed for arg in args)
        term = _interned[key] = SymTerm(op, sort, args, data, digest, height, free, fixed)
        if op == "index":
            term.free = (term,)
    return term


def free_in(terms: Iterable[SymTerm]) -> tuple[SymTerm, ...]:
    return tuple(dict.fromkeys(index for term in terms for index in term.free))


def subterms(*roots: SymTerm) -> list[SymTerm]:
    """Each distinct subterm once, not looking inside binders or the size of an index."""
    seen: dict[SymTerm, None] = {}
    pending = list(reversed(roots))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen[term] = None
            if term.op != "index" and term.op not in BINDERS:
                pending.extend(reversed(term.args))
    return list(seen)


def holds_unknown(*roots: SymTerm) -> bool:
    """Inside binders too."""
    seen, pending = set(roots), list(roots)
    for term in pending:
        fresh = [arg for arg in term.args if arg not in seen]
        seen.update(fresh)
        pending += fresh
    return any(term.op == "unknown" for term in seen)


def const(value: Rational) -> SymTerm:
    if value.denominator == 1:
        return node("const", "int", data=int(value))
    return node("const", "real", data=value)


def as_term(value: SymTerm | Rational) -> SymTerm:
    return value if isinstance(value, SymTerm) else const(value)


ZERO = const(0)
ONE = const(1)
PI = node("pi", "real")
TRUE = node("const", "bool", data=True)
FALSE = node("const", "bool", data=False)


def size(name: str, least: int) -> SymTerm:
    """A size that is `least` or more."""
    return node("size", "int", data=(name, least))


def index(position: int, extent: SymTerm) -> SymTerm:
    """A variable from 0 below `extent`. An array's axis k has the index at position k."""
    return ZERO if extent is ONE else node("index", "int", (extent,), position)


def extent_of(variable: SymTerm) -> SymTerm:
    return ONE if variable is ZERO else variable.args[0]


def sorted_extent(ordering: SymTerm) -> SymTerm:
    """An ordering holds a key, a level and a count, and then the indices."""
    return extent_of(ordering.args[3 + ordering.data.axis])


def unknown(sort: Sort, reason: str) -> SymTerm:
    """A value that is not modelled. No verdict is drawn from a run that needs it."""
    return node("unknown", sort, data=reason)


def joint_sort(terms: Iterable[SymTerm]) -> Sort:
    return "int" if all(term.sort == "int" for term in terms) else "real"


def polynomial(term: SymTerm) -> Polynomial:
    """The coefficient of each product of factors. Do not change the result."""
    return dict(map(_monomial, term.args if term.op == "add" else (term,)))


def _monomial(term: SymTerm) -> tuple[Monomial, Rational]:
    factors = term.args if term.op == "mul" else (term,)
    if factors[0].op == "const":
        return factors[1:], factors[0].data
    return factors, 1


def atoms(term: SymTerm) -> list[SymTerm]:
    return list(dict.fromkeys(atom for factors in polynomial(term) for atom in factors))


def from_polynomial(parts: Iterable[tuple[Monomial, Rational]]) -> SymTerm:
    total: Polynomial = {}
    for factors, coefficient in parts:
        key = tuple(sorted(factors, key=lambda factor: factor.digest))
        total[key] = total.get(key, 0) + coefficient
    ordered = sorted(total, key=lambda factors: (-len(factors), [f.digest for f in factors]))
    summands = tuple(_product(total[factors], factors) for factors in ordered if total[factors])
    if len(summands) <= 1:
        return summands[0] if summands else ZERO
    return node("add", joint_sort(summands), summands)


def _product(coefficient: Rational, factors: Monomial) -> SymTerm:
    if coefficient != 1 or not factors:
        factors = (const(coefficient), *factors)
    return factors[0] if len(factors) == 1 else node("mul", joint_sort(factors), factors)


@lru_cache(maxsize=1 << 16)
def add(*terms: SymTerm) -> SymTerm:
    total = from_polynomial(part for term in terms for part in polynomial(term).items())
    return _rejoined(total) if total.op == "add" and total.sort == "int" else total


@lru_cache(maxsize=1 << 16)
def mul(*terms: SymTerm) -> SymTerm:
    varying = [term for term in terms if term.op != "const"]
    if len(varying) <= 1 or joint_sort(varying) == "int":
        choices = product(*(polynomial(term).items() for term in terms))
    else:
        choices = product(*([_monomial(term)] for term in terms))
    parts = [(sum((f for f, _ in parts), ()), prod(c for _, c in parts)) for parts in choices]
    return from_polynomial(parts)


def linear_in(term: SymTerm, atom: SymTerm) -> tuple[SymTerm, SymTerm] | None:
    """`slope` and `rest`, both without `atom` as a factor, where term = slope * atom + rest."""
    parts = polynomial(term).items()
    if any(factors.count(atom) > 1 for factors, _ in parts):
        return None
    slope = [(tuple(f for f in fs if f is not atom), c) for fs, c in parts if atom in fs]
    rest = [(factors, c) for factors, c in parts if atom not in factors]
    return from_polynomial(slope), from_polynomial(rest)


def _rejoined(term: SymTerm) -> SymTerm:
    """Turns (p // m) * m + p % m back into p."""
    present = atoms(term)
    for atom in present:
        if atom.op != "mod":
            continue
        quotient = node("floordiv", "int", atom.args)
        if quotient in present and (line := linear_in(term, atom)):
            whole, divisor = atom.args
            joined = line[0] * (whole - quotient * divisor) + line[1]
            if quotient not in atoms(joined):
                return joined
    return term


def long_division(dividend: SymTerm, divisor: SymTerm) -> tuple[SymTerm, SymTerm]:
    """Integer polynomials q and r with dividend = q * divisor + r, and r as plain as it gets."""
    lead, scale = next(iter(polynomial(divisor).items()))
    quotient, rest = ZERO, dividend
    while scale and (step := _division_step(rest, lead, scale)):
        quotient, rest = quotient + step, rest - step * divisor
    return quotient, rest


def _division_step(dividend: SymTerm, lead: Monomial, scale: Rational) -> SymTerm | None:
    for factors, coefficient in polynomial(dividend).items():
        divides = all(factors.count(atom) >= lead.count(atom) for atom in lead)
        if divides and coefficient // scale and (not factors or coefficient % scale == 0):
            remaining = list(factors)
            for atom in lead:
                remaining.remove(atom)
            return from_polynomial([(tuple(remaining), coefficient // scale)])
    return None
