"""The positions that a boolean mask selects, in row-major order."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from . import folds
from .arrays import Array, Position, flat_position, unflat_position
from .scalars import and_, equal, floordiv, less, mod, not_, numeric, skip, unskip, without_gap
from .tables import fresh_indices
from .terms import FALSE, TRUE, ZERO, SymTerm, extent_of, node


class Selection(NamedTuple):
    count: SymTerm  # type: ignore[assignment]
    position: Callable[[SymTerm], Position]  # of the selected entry with this rank
    rank: Callable[[Position], SymTerm]  # of a selected position


def selection(mask: Array) -> Selection:
    condition, shape = not_(mask.entry.zero), mask.shape
    if condition in (TRUE, FALSE):
        return Selection(
            mask.count() if condition is TRUE else ZERO,
            lambda number: unflat_position(number, shape),
            lambda position: flat_position(position, shape),
        )
    if mask.rank == 2 and shape[0] is shape[1]:
        diagonal = equal(*mask.indices)
        if condition is diagonal:
            return Selection(shape[0], lambda number: (number, number), lambda at: at[0])
        if condition is not_(diagonal):
            return _off_diagonal(shape[0])
    closed = node("mask", "bool", (condition, *mask.indices))
    return Selection(
        folds.count(closed),
        lambda number: [folds.nth(closed, number, axis) for axis in range(mask.rank)],
        lambda position: folds.rank(closed, *position),
    )


def _off_diagonal(side: SymTerm) -> Selection:
    def position(number: SymTerm) -> Position:
        row = floordiv(number, side - 1)
        return row, skip(mod(number, side - 1), row)

    def rank(at: Position) -> SymTerm:
        return at[0] * (side - 1) + unskip(at[1], at[0], side)

    return Selection(side * (side - 1), position, rank)


def spelled_out(term: SymTerm) -> SymTerm:
    """A change of position in plain terms, for when no change of variables has removed it."""
    if term.op in ("skip", "unskip"):
        return without_gap(term)
    mask, *args = term.args
    shape = tuple(map(extent_of, mask.args[1:]))
    other = tuple(fresh_indices(args, shape))
    selected = folds.selects(mask, other)
    if term.op == "rank":
        earlier = less(flat_position(other, shape), flat_position(args, shape))
        return folds.fold("sum", other, numeric(and_(selected, earlier)))
    found = and_(selected, equal(folds.rank(mask, *other), args[0]))
    return folds.fold("sum", other, other[term.data], found)
