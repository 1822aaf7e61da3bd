"""What the form of a term shows about its sign. Every answer errs towards "not known"."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from .terms import (
    ONE,
    TRUE,
    ZERO,
    SymTerm,
    add,
    atoms,
    const,
    extent_of,
    linear_in,
    long_division,
    mul,
    polynomial,
    sorted_extent,
)

_ANY, _NONNEGATIVE, _POSITIVE = range(3)


def nonnegative(term: SymTerm) -> bool:
    return _sign(term) >= _NONNEGATIVE


def positive(term: SymTerm) -> bool:
    return _sign(term) == _POSITIVE


def in_range(term: SymTerm, extent: SymTerm) -> bool:
    return nonnegative(term) and positive(extent - term)


@lru_cache(maxsize=1 << 16)
def _sign(term: SymTerm) -> int:
    sign = _sign_of_form(term)
    if sign == _POSITIVE or term.sort != "int":
        return sign
    bound = _lower_bound(term, lambda atom: atom.op != "size")
    return sign if bound is None else max(sign, _sign_in_sizes(bound))


def _sign_in_sizes(term: SymTerm) -> int:
    """Writes each size as its least value plus an excess, and looks at the coefficients."""
    summands = (
        mul(const(coefficient), *(size + size.data[1] for size in factors))
        for factors, coefficient in polynomial(term).items()
    )
    shifted = polynomial(add(*summands))
    if any(coefficient < 0 for coefficient in shifted.values()):
        return _ANY
    return _POSITIVE if shifted.get((), 0) > 0 else _NONNEGATIVE


@lru_cache(maxsize=1 << 16)
def _sign_of_form(term: SymTerm) -> int:
    args = term.args
    match term.op:
        case "const":
            return _POSITIVE if term.data > 0 else _NONNEGATIVE if term.data == 0 else _ANY
        case "exp" | "pi":
            return _POSITIVE
        case "log":
            return _sign(args[0] - 1)
        case "erf" | "asin":
            return _sign(args[0])
        case "sqrt" | "abs":
            return max(_NONNEGATIVE, _sign(args[0]))
        case "add":
            signs = [_sign_of_form(arg) for arg in args]
            return max(signs) if min(signs) > _ANY else _ANY
        case "mul":
            squared = {arg: _NONNEGATIVE for arg in args if args.count(arg) % 2 == 0}
            return min(max(_sign(arg), squared.get(arg, _ANY)) for arg in args)
        case "div":
            return _sign(args[0]) if nonnegative(args[1]) else _ANY
        case "ite":
            return min(map(_sign, args[1:]))
        case "min":
            return min(map(_sign, args))
        case "max":
            return max(map(_sign, args))
        case "repeated":
            return _sign(args[0])
        case "lookup":
            return _sign_of_table(args[0])
        case "size":
            return _POSITIVE if term.data[1] else _NONNEGATIVE
        case "index" | "nth" | "rank" | "skip" | "unskip" | "place":
            return _NONNEGATIVE
        case "input":
            return _NONNEGATIVE if term.data[1] in ("Nat", "Fin") else _ANY
        case "floordiv" | "floor":
            return min(_NONNEGATIVE, *map(_sign, args))
        case "mod":
            return min(_NONNEGATIVE, _sign(args[1]))
    return _ANY


def _sign_of_table(table: SymTerm) -> int:
    body, guard, *variables = table.args
    if table.data[0] == "argmax":
        return _NONNEGATIVE
    inhabited = all(positive(extent_of(variable)) for variable in variables[table.data[1] :])
    return _sign(body) if guard is TRUE and inhabited else min(_NONNEGATIVE, _sign(body))


def _lower_bound(term: SymTerm, unwanted: Callable[[SymTerm], bool]) -> SymTerm | None:
    """An integer term that is at most `term`, and has no unwanted atom."""
    while candidates := [atom for atom in atoms(term) if unwanted(atom)]:
        atom = max(candidates, key=lambda atom: (atom.height, atom.digest))
        line = linear_in(term, atom)
        if line is None:
            return None
        slope, rest = line
        if nonnegative(slope):
            limit = _least(atom)
        else:
            limit = greatest(atom) if nonnegative(-slope) else None
        if limit is None:
            return None
        term = slope * limit + rest
    return term


def upper_bound(term: SymTerm) -> SymTerm | None:
    """An integer term that is at least `term`, and has no index among its atoms."""
    negated = _lower_bound(-term, lambda atom: bool(atom.free))
    return negated and -negated


def _least(atom: SymTerm) -> SymTerm | None:
    return (None, ZERO, ONE)[_sign_of_form(atom)]


@lru_cache(maxsize=1 << 16)
def greatest(atom: SymTerm) -> SymTerm | None:
    args = atom.args
    match atom.op:
        case "index":
            return args[0] - 1
        case "input" if atom.data[1] == "Fin":
            return args[0] - 1
        case "mod" if nonnegative(args[1]):
            return args[1] - 1
        case "floordiv" if nonnegative(args[1]):
            return _greatest_quotient(*args)
        case "skip":
            return args[0] + 1
        case "unskip":
            return args[2] - 2
        case "nth":
            return extent_of(args[0].args[1 + atom.data]) - 1
        case "place":
            return sorted_extent(args[0]) - 1
        case "min":
            return next((arg for arg in args if arg.fixed), None)
        case "ite" if args[1].op == args[2].op == "const":
            return const(max(args[1].data, args[2].data))
        case "lookup" if args[0].data[0] == "argmax":
            return extent_of(args[0].args[-1]) - 1
        case "lookup" if args[0].data[0] in ("max", "min"):
            negated = _lower_bound(-args[0].args[0], lambda atom: not atom.fixed)
            # Where its guard never holds, the table is 0.
            if negated and (args[0].args[1] is TRUE or nonnegative(-negated)):
                return -negated
    return None


def _greatest_quotient(dividend: SymTerm, divisor: SymTerm) -> SymTerm | None:
    greatest = upper_bound(dividend)
    if greatest is None or divisor.free:
        return None
    quotient, rest = long_division(greatest + 1, divisor)
    if nonnegative(-rest):
        return quotient - 1
    if nonnegative(divisor - rest):
        return quotient
    if not nonnegative(dividend) or not positive(divisor):
        return None
    return greatest - 1 if positive(dividend) and positive(divisor - 1) else greatest  # n // 4 < n
