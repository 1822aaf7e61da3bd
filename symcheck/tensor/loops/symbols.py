"""The unknowns of a general step, and how they are replaced.

While the body runs, the step's number and the carried values are closed terms, like inputs. So a
shape may hold them, as that of `x[:i]` does. Only at the end does the step become an index. A range
whose length held it is then widened to its greatest length, and gets a guard.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..symbolic.arrays import Shape, indices_of
from ..symbolic.cases import unsupported
from ..symbolic.folds import fold, rebuilt, substitute
from ..symbolic.scalars import and_, ite, less, maximum
from ..symbolic.signs import nonnegative, upper_bound
from ..symbolic.tables import opened
from ..symbolic.terms import (
    BINDERS,
    FALSE,
    TRUE,
    ZERO,
    Sort,
    SymTerm,
    extent_of,
    free_in,
    index,
    node,
    subterms,
)

_OPEN = "loop#"  # of a loop that is being traced
_BOUND = "scan#"  # inside a `recurrence`
_KINDS = {"real": "Real", "int": "int", "bool": "bool"}
_SPARE_AXIS = 1000  # no array has it


def step_symbol(name: str, count: SymTerm) -> SymTerm:
    """A number from 0 below `count`."""
    return node("input", "int", (count,), (name, "Fin"))


def read(name: str, sort: Sort, position: Sequence[SymTerm]) -> SymTerm:
    return node("input", sort, (ZERO, *position), (name, _KINDS[sort]))


def loop_name(serial: int, part: object = "step") -> str:
    """An inner loop has a greater serial number than the loops around it."""
    return f"{_OPEN}{serial}.{part}"


def serial_of(name: str) -> int:
    return int(name.partition("#")[2].partition(".")[0])


@lru_cache(maxsize=1 << 16)
def names_in(term: SymTerm) -> frozenset[str]:
    """Of the unknowns of loops that a term holds, in its tables and sizes too."""
    names = frozenset[str]().union(*map(names_in, term.args))
    if term.op == "input" and term.data[0].startswith((_OPEN, _BOUND)):
        return names | {term.data[0]}
    return names - set(bound_names(term.data, len(term.args))) if term.op == "recurrence" else names


def innermost(*terms: SymTerm) -> int:
    """The serial number of the innermost loop on which the terms depend, or 0."""
    names = (name for term in terms for name in names_in(term) if name.startswith(_OPEN))
    return max(map(serial_of, names), default=0)


def is_carried(term: SymTerm) -> bool:
    """Whether it holds a real number that a loop carries, or has carried."""
    reals = (each for each in subterms(term) if each.sort == "real")
    return any(
        each.op in ("repeated", "recurrence") or (each.op == "input" and innermost(each))
        for each in reals
    )


def nothing(sort: Sort) -> SymTerm:
    return FALSE if sort == "bool" else ZERO


class Column(NamedTuple):
    """An array that a loop carries. `start` and `step` are its entry at the indices of its axes."""

    name: str
    sort: Sort
    shape: Shape
    start: SymTerm
    step: SymTerm

    @property
    def own(self) -> SymTerm:
        return read(self.name, self.sort, indices_of(self.shape))

    def at(self, entry: SymTerm, position: Sequence[SymTerm]) -> SymTerm:
        return substitute(entry, dict(zip(indices_of(self.shape), position, strict=True)))


# A `recurrence` is closed: it binds a step and some columns. A `state` reads one of its columns.


def bound_names(level: int, count: int) -> list[str]:
    """The step's name, and then each column's."""
    return [f"{_BOUND}{level}.{part}" for part in range(count)]


@lru_cache(maxsize=1 << 16)
def _level(term: SymTerm) -> int:
    return term.data if term.op == "recurrence" else max(map(_level, term.args), default=0)


def recurrence(step: SymTerm, columns: Sequence[Column]) -> SymTerm:
    """Equal loops give one term, since the bound names depend on nothing else."""
    count = step.args[0]
    level = 1 + max(_level(term) for each in columns for term in (count, each.start, each.step))
    level = max([level, *(1 + serial_of(name) for name in _enclosing(step, columns))])
    turn, *names = bound_names(level, 1 + len(columns))
    changes = {each.name: _renamed(name, each.sort) for each, name in zip(columns, names)}
    rename = Rebinder({step.data[0]: lambda: step_symbol(turn, count), **changes})
    parts = (
        node("column", each.sort, (each.start, rename(each.step), *indices_of(each.shape)))
        for each in columns
    )
    return node("recurrence", "int", (count, *parts), level)


def _enclosing(step: SymTerm, columns: Sequence[Column]) -> set[str]:
    """The names of recurrences around this one, which it must not capture."""
    terms = (term for each in columns for term in (step, each.start, each.step))
    names = {name for term in terms for name in names_in(term) if name.startswith(_BOUND)}
    return names - {step.data[0], *(each.name for each in columns)}


def _renamed(name: str, sort: Sort, *leading: SymTerm) -> Callable[..., SymTerm]:
    return lambda *position: read(name, sort, (*leading, *position))


def opened_recurrence(whole: SymTerm) -> tuple[SymTerm, list[Column]]:
    count, *parts = whole.args
    turn, *names = bound_names(whole.data, len(whole.args))
    columns = [
        Column(name, part.sort, tuple(map(extent_of, part.args[2:])), *part.args[:2])
        for name, part in zip(names, parts, strict=True)
    ]
    return step_symbol(turn, count), columns


def state(whole: SymTerm, column: int, steps: SymTerm, position: Sequence[SymTerm]) -> SymTerm:
    """An entry of a column after this many steps."""
    return node("state", whole.args[1 + column].sort, (whole, steps, *position), column)


class Rebinder:
    """Replaces unknowns by name: each by a function of the position at which it is read.

    `spare` is the one free index that replacements may hold besides that position. With a
    `condition`, the tables that hold `watched` names are left empty where it fails: a table is
    computed whole, even if only the branch that reads it was traced under that condition."""

    def __init__(
        self,
        changes: Mapping[str, Callable[..., SymTerm]],
        spare: SymTerm | None = None,
        condition: SymTerm = TRUE,
        watched: frozenset[str] = frozenset(),
    ) -> None:
        self.changes, self.spare, self.condition = changes, spare, condition
        self.watched = watched | changes.keys()
        self.done: dict[SymTerm, SymTerm] = {}

    def __call__(self, term: SymTerm) -> SymTerm:
        if self.watched.isdisjoint(names_in(term)):
            return term
        if term not in self.done:
            self.done[term] = self._changed(term)
        return self.done[term]

    def _changed(self, term: SymTerm) -> SymTerm:
        if term.op == "input" and term.data[0] in self.changes:
            return self.changes[term.data[0]](*map(self, term.args[1:]))
        if term.op == "index":
            return index(term.data, self.extent(term.args[0]))
        if term.op in ("lookup", "state") and not self.watched.isdisjoint(names_in(term.args[0])):
            return self._lookup(term) if term.op == "lookup" else self._state(term)
        if term.op == "mask" and (self.spare or self.condition is not TRUE):
            unsupported("this use of a boolean index in a loop over a size")
        args = tuple(map(self, term.args))
        if term.op in BINDERS and self.spare in free_in(args):  # it would pass for one at all steps
            unsupported("sorting, or a kernel that is not modelled, on the values of one step")
        return rebuilt(term, args)

    def extent(self, old: SymTerm) -> SymTerm:
        """A length that holds no index, and is never below the old one or below 0."""
        if self.watched.isdisjoint(names_in(old)):
            return old
        new = self(old)
        if not new.free and self.condition is TRUE:
            return new
        widest = _widest(new)
        return widest if nonnegative(widest) else maximum(widest, ZERO)

    def inside(self, variables: Sequence[SymTerm]) -> SymTerm:
        """Whether the widened indices are in their old ranges."""
        pairs = ((self(each), self(extent_of(each))) for each in variables)
        return and_(*(less(new, extent) for new, extent in pairs if extent.free))

    def _lookup(self, term: SymTerm) -> SymTerm:
        table, *args = term.args
        params, whole = opened(table)
        variables, body = tuple(map(self, whole.variables)), self(whole.body)
        is_read, is_item = and_(self.condition, self.inside(params)), self.inside(whole.variables)
        if whole.op == "argmax":  # a tie goes to the first item, so copies of it change nothing
            first = substitute(body, {variables[0]: ZERO})
            body = ite(is_read, ite(is_item, body, first), ZERO)
        general = fold(whole.op, variables, body, and_(is_read, is_item, self(whole.guard)))
        return substitute(general, dict(zip(map(self, params), map(self, args), strict=True)))

    def _state(self, term: SymTerm) -> SymTerm:
        """An inner loop becomes one loop for all values of the spare index, on a new first axis."""
        whole, steps, *position = term.args
        step, columns = opened_recurrence(whole)
        leading = (self.spare,) if self.spare else ()
        turn = step_symbol(step.data[0], self.extent(step.args[0]))
        changes = {each.name: _renamed(each.name, each.sort, *leading) for each in columns}
        changes |= {**self.changes, step.data[0]: lambda: turn}
        count = self(step.args[0])
        runs = and_(self.condition, less(turn, count) if count.free else TRUE)
        inner = Rebinder(changes, self.spare, runs, self.watched)
        new = []
        for each in columns:
            old = indices_of(each.shape)
            axes = (*leading, *map(self, old))
            shape, exists = tuple(map(extent_of, axes)), and_(self.condition, self.inside(old))
            start = ite(exists, self(each.start), nothing(each.sort))
            after = substitute(inner(each.step), dict(zip(map(inner, old), map(self, old))))
            after = ite(and_(exists, runs), after, read(each.name, each.sort, axes))
            moved = dict(zip(axes, indices_of(shape), strict=True))
            entries = substitute(start, moved), substitute(after, moved)
            new.append(Column(each.name, each.sort, shape, *entries))
        place = (*leading, *map(self, position))
        return state(recurrence(turn, new), term.data, self(steps), place)


def _widest(extent: SymTerm) -> SymTerm:
    if not extent.free:
        return extent
    if extent.op in ("max", "ite"):
        return maximum(*map(_widest, extent.args[-2:]))
    if extent.op == "min" and (closed := [arg for arg in extent.args if not arg.free]):
        return closed[0]
    bound = upper_bound(extent)
    if bound is None or bound.free:
        unsupported("a length that changes from step to step in this way")
    return bound


def guarded(term: SymTerm, condition: SymTerm, serial: int) -> SymTerm:
    """A term that was traced under a condition on a step, made safe to stand beside others."""
    names = (name for name in names_in(term) if name.startswith(_OPEN))
    watched = frozenset(name for name in names if serial_of(name) == serial)
    return Rebinder({}, condition=condition, watched=watched)(term)


class Across(Rebinder):
    """Turns a loop's step into the index `spare`."""

    spare: SymTerm

    def __init__(self, step: SymTerm) -> None:
        variable = index(_SPARE_AXIS, step.args[0])
        super().__init__({step.data[0]: lambda: variable}, variable)

    def stacked(
        self, shape: Shape, entries: Sequence[SymTerm]
    ) -> tuple[Shape, list[SymTerm], SymTerm]:
        """Arrays of one step, stacked for all: the shape, their entries, and which ones exist."""
        old = indices_of(shape)
        axes, exists = (self.spare, *map(self, old)), self.inside(old)
        whole = tuple(map(extent_of, axes))
        moved = dict(zip(axes, indices_of(whole), strict=True))
        padded = (ite(exists, self(entry), nothing(entry.sort)) for entry in entries)
        return whole, [substitute(each, moved) for each in padded], substitute(exists, moved)

    def anywhere(self, condition: SymTerm) -> SymTerm:
        """Whether a condition holds at some step."""
        return fold("any", (self.spare,), self(condition))
