"""Whether the form of a matrix shows it to be positive definite, as `I + z.T @ z` is."""

from __future__ import annotations

from .arrays import Array
from .folds import substitute
from .scalars import equal
from .signs import nonnegative, positive
from .tables import fresh_indices, opened
from .terms import ZERO, SymTerm, extent_of, mul

_ANY, _SEMIDEFINITE, _DEFINITE = range(3)  # the last two are symmetric


def is_positive_definite(x: Array) -> bool:
    """Of each square matrix on the last two axes, where it is finite."""
    i, j = x.indices[-2:]
    if i is ZERO or j is ZERO:
        return i is j and positive(x.entry.term)
    return extent_of(i) is extent_of(j) and _kind(x.entry.term, i, j) == _DEFINITE


def _kind(term: SymTerm, i: SymTerm, j: SymTerm) -> int:
    def having(*indices: SymTerm) -> SymTerm:
        return mul(*(each for each in args if {i, j}.intersection(each.free) == set(indices)))

    args = term.args
    if {i, j}.isdisjoint(term.free):
        return min(_SEMIDEFINITE, _of_scale(term))
    match term.op:
        case "add":
            kinds = [_kind(arg, i, j) for arg in args]
            return max(kinds) if min(kinds) > _ANY else _ANY
        case "mul" if substitute(having(i), {i: j}) is having(j):
            both = [each for each in args if i in each.free and j in each.free]
            kind = min((_kind(each, i, j) for each in both), default=_SEMIDEFINITE)
            is_plain = having(i).op == "const"  # `v[i] * v[j]` may be 0
            return min(kind, _of_scale(having()), _DEFINITE if is_plain else _SEMIDEFINITE)
        case "div" if {i, j}.isdisjoint(args[1].free) and nonnegative(args[1]):
            return _kind(args[0], i, j)
        case "ite" if args[0] is equal(i, j) and args[2] is ZERO:
            return _of_scale(args[1])
        case "ite" if {i, j}.isdisjoint(args[0].free):
            return min(_kind(arg, i, j) for arg in args[1:])
        case "lookup" if args[0].data[0] == "sum":
            params, whole = opened(args[0])
            inner = fresh_indices([term, i, j], list(map(extent_of, whole.variables)))
            values = dict(zip((*params, *whole.variables), (*args[1:], *inner), strict=True))
            return min(_SEMIDEFINITE, _kind(substitute(whole.body, values), i, j))
    return _ANY


def _of_scale(term: SymTerm) -> int:
    return _DEFINITE if positive(term) else _SEMIDEFINITE if nonnegative(term) else _ANY
