"""Proposes better indices for a reduction: a sum over a flattened axis, or over the parts of
`cat`, should range over the original axes. Untrusted, since `folds` checks each proposal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from .scalars import as_guarded, equal, floordiv, less, mod, not_, numeric, operands, within
from .signs import in_range, nonnegative, positive
from .tables import Fold, is_affine, uses_in
from .terms import (
    ONE,
    TRUE,
    ZERO,
    SymTerm,
    const,
    extent_of,
    linear_in,
    long_division,
    mul,
    subterms,
)

_MOST_LISTED = 25


class Piece(NamedTuple):
    """A part of the old range, under new indices."""

    new: Sequence[SymTerm]
    from_old: Sequence[SymTerm]  # each new index, in terms of the old ones
    to_old: Sequence[SymTerm]  # and each old one, in terms of the new
    guard: SymTerm = TRUE  # on the new ones


class Change(NamedTuple):
    old: Sequence[SymTerm]
    pieces: Sequence[Piece]
    signs: Sequence[SymTerm] = ()  # terms whose form shows them not negative, for z3 to be told


def proposals(whole: Fold) -> Iterator[Change]:
    for propose in (_solved, _cut, _unflattened, _off_diagonal, _unskipped, _listed):
        yield from propose(whole)


def _solved(whole: Fold) -> Iterator[Change]:
    """A fold whose items vanish unless i == e has one item."""
    body = whole.body
    if whole.op == "sum" and (guarded := as_guarded(body)):
        body = guarded[0]
    elif whole.op != "any":
        return
    for test in operands("and", body):
        for variable in whole.variables if test.op == "is_zero" else ():
            root = _root(test, variable)
            if root and variable not in root.free and (test is body or is_affine(root)):
                yield Change([variable], [Piece([], [], [root], within(root, extent_of(variable)))])


def _root(test: SymTerm, variable: SymTerm) -> SymTerm | None:
    """The value of the variable at which the tested term is 0."""
    line = linear_in(test.args[0], variable)
    if line is None or line[0] not in (ONE, -ONE) or line[1].sort != "int":
        return None
    return -line[1] * line[0]


def _cut(whole: Fold) -> Iterator[Change]:
    """Splits a range at a point that its index is compared with."""
    if whole.guard is not TRUE:
        return
    allowed = positive if whole.op in ("max", "min") else nonnegative
    for variable, term, name in uses_in(whole, "is_zero", "is_nonnegative"):
        point = _turning_point(term, name)
        extent = extent_of(variable)
        if point and point not in (ZERO, extent) and allowed(point) and allowed(extent - point):
            (low,), (high,) = whole.fresh(point), whole.fresh(extent - point)
            below = Piece([low], [variable], [low])
            yield Change([variable], [below, Piece([high], [variable - point], [high + point])])


def _turning_point(test: SymTerm, variable: SymTerm) -> SymTerm | None:
    root = _root(test, variable)
    if root is None or not root.fixed:
        return None
    if test.op == "is_zero":
        return ONE if root is ZERO else root
    return root if test.args[0] is variable - root else root + 1


def _unflattened(whole: Fold) -> Iterator[Change]:
    """But a sum along an axis of a weight stays whole, as a claim about patches would write it."""
    reads = uses_in(whole, "input")
    along_weights = {each for each, read, name in reads if read.data[2:] and name in read.args}
    for variable, term, name in uses_in(whole, "floordiv", "mod"):
        dividend, width = term.args
        if variable in along_weights:
            continue
        if dividend is name and not width.free and nonnegative(width):
            height, rest = long_division(extent_of(variable), width)
            if rest is ZERO and nonnegative(height):
                row, column = new = whole.fresh(height, width)
                from_old = [floordiv(variable, width), mod(variable, width)]
                yield Change([variable], [Piece(new, from_old, [row * width + column])])


def _off_diagonal(whole: Fold) -> Iterator[Change]:
    """In a flat n by n matrix, a * (n + 1) + b + 1 for a < n - 1 and b < n is each position off
    the diagonal, once."""
    for a, b in permutations(whole.variables, 2):
        n = extent_of(b)
        if extent_of(a) is n - 1:
            flat = a * (n + 1) + b + 1
            if _are_only_in([floordiv(flat, n), mod(flat, n)], [a, b], whole):
                wraps = numeric(less(n - 1, a + b + 1))
                from_old = [a + wraps, a + b + 1 - wraps * n]
                row, column = new = whole.fresh(n, n)
                is_below = numeric(less(column, row))
                to_old = [row - is_below, column - row - 1 + is_below * (n + 1)]
                yield Change([a, b], [Piece(new, from_old, to_old, not_(equal(row, column)))])


def _unskipped(whole: Fold) -> Iterator[Change]:
    for term in subterms(whole.body, whole.guard):
        if term.op == "skip" and term.args[0] in whole.variables:
            variable, gap = term.args
            (other,) = whole.fresh(extent_of(variable) + 1)
            if _are_only_in([term], [variable], whole) and in_range(gap, extent_of(other)):
                to_old = other - numeric(less(gap, other))
                piece = Piece([other], [term], [to_old], not_(equal(other, gap)))
                yield Change([variable], [piece], [gap, extent_of(variable) - gap])


def _are_only_in(terms: list[SymTerm], variables: list[SymTerm], whole: Fold) -> bool:
    seen, pending = set(terms), [whole.body, whole.guard]
    for term in pending:
        if term not in seen and any(each in term.free for each in variables):
            if term in variables:
                return False
            seen.add(term)
            pending += term.args
    return True


def _listed(whole: Fold) -> Iterator[Change]:
    """Writes out a short range that picks from a constant, such as a 3 by 3 filter."""
    for variable, term, _ in uses_in(whole, "is_zero", "is_nonnegative"):
        extents = [extent_of(each) for each in term.free if each in whole.variables]
        is_own = len(extents) == len(term.free) and is_affine(term.args[0])
        if is_own and whole.guard is TRUE and variable in term.free:
            count = mul(*extents)
            if count.op == "const" and count.data <= _MOST_LISTED:
                steps = map(const, range(extent_of(variable).data))
                yield Change([variable], [Piece([], [], [k]) for k in steps])
