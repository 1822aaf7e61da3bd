"""A general entry of a tensor, as an expression in which every rounding is written out.

An expression is a `Table` read at a position, and a table's operands are again such entries. So a
view only changes a position, and each table is bounded once, however often it is read. With its
roundings left out, an expression is the exact value of the same entry.

| Operation | Operands | Data |
| --- | --- | --- |
| `input` | | Its name, and the `Bounds` of its entries |
| `constant` | | Its `Bounds` |
| `term` | | An integer or a condition, in sizes and indices |
| `round` | 1 | The `Rounding` |
| `neg`, `abs`, `sign`, `square`, `isnan`, `not`, `exp` and the other functions | 1 | |
| `power` | 1 | The exponent |
| `add`, `sub`, `mul`, `div`, `max`, `min`, `lt`, `le`, `eq`, `and`, `or` | 2 | |
| `choose` | A condition, and two | |
| `sum`, `mean` | 1, over `bound` | The `Adding`; a mean is that sum, divided exactly |
| `greatest`, `least`, `any`, `all` | 1, over `bound` | |
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from symcheck.language.formats import Format

from ..symbolic import terms
from ..symbolic.arrays import Position, Shape
from ..symbolic.folds import substitute
from ..symbolic.terms import ZERO, SymTerm
from .numbers.rounding import Rounding, includes

INTEGERS = "integers"  # as `holds`; a condition is 0 or 1
Holds = Format | str | None


class Adding(NamedTuple):
    """How a sum is added up, in any order. Without a format it is exact."""

    format: Format | None = None
    stored: Format | None = None  # a narrower one, in which partial sums are kept a few times
    flushes: bool = False  # it may take subnormal numbers for 0


@dataclass(eq=False, repr=False)
class Table:
    op: str
    operands: tuple[Entry, ...]
    data: Any
    variables: tuple[SymTerm, ...]
    bound: tuple[SymTerm, ...]
    holds: Holds  # what every computed entry is known to be a number of
    height: int
    is_indexed: bool  # whether it tests indices, so that a special position can say more
    is_repeatable: bool  # whether equal operands give an equal result


class Entry(NamedTuple):
    table: Table
    position: tuple[SymTerm, ...]

    @property
    def op(self) -> str:
        return self.table.op

    @property
    def data(self) -> Any:
        return self.table.data

    @property
    def free(self) -> tuple[SymTerm, ...]:
        return terms.free_in(self.position)

    @property
    def operands(self) -> tuple[Entry, ...]:
        """Of anything but a reduction."""
        return _unfolded(self, ())

    @property
    def term(self) -> SymTerm:
        """Of a `term` entry."""
        return substitute(self.data, dict(zip(self.table.variables, self.position, strict=True)))

    @property
    def extents(self) -> list[SymTerm]:
        return [terms.extent_of(variable) for variable in self.table.bound]

    def item(self, at: Sequence[SymTerm]) -> Entry:
        """What a reduction reduces, at these values of its own indices."""
        return _unfolded(self, tuple(at))[0]

    def moved(self, values: dict[SymTerm, SymTerm]) -> Entry:
        return Entry(self.table, tuple(substitute(each, values) for each in self.position))

    def __repr__(self) -> str:
        return f"{self.op}@{self.table.height}{list(self.position)}"


class Grid(NamedTuple):
    """A tensor or a list; with no indices, a number."""

    indices: tuple[SymTerm, ...]
    entry: Entry

    @property
    def shape(self) -> Shape:
        return tuple(map(terms.extent_of, self.indices))

    def at(self, position: Position) -> Entry:
        return self.entry.moved(dict(zip(self.indices, position, strict=True)))


@lru_cache(maxsize=1 << 14)
def _unfolded(entry: Entry, bound: tuple[SymTerm, ...]) -> tuple[Entry, ...]:
    table = entry.table
    old, new = (*table.variables, *table.bound), (*entry.position, *bound)
    if old == new:
        return table.operands
    values = dict(zip(old, new, strict=True))
    return tuple(operand.moved(values) for operand in table.operands)


_interned: WeakValueDictionary[object, Table] = WeakValueDictionary()
_SELECTING = ("max", "min", "neg", "abs", "greatest", "least")
_WHOLE = ("add", "sub", "mul", "square", "sum")
_CONDITIONS = ("lt", "le", "eq", "and", "or", "not", "any", "all", "isnan")


def make(
    op: str,
    *operands: Entry,
    data: Any = None,
    bound: Sequence[SymTerm] = (),
    at: Sequence[SymTerm] = (),
) -> Entry:
    """Two calls give one table, unless its kernel may round equal operands differently.

    Such a table also varies with `at`, the indices of its tensor: the rows of
    `v.expand(n, d).sigmoid()` may differ, since a vector's code computes only some entries."""
    if op == "mul" and operands[0] == operands[1]:
        op, operands = "square", operands[:1]
    is_repeatable = _is_repeatable(op, data)
    read = [each for operand in operands for each in operand.position]
    free = terms.free_in(read if is_repeatable else [*read, *at])
    variables = tuple(variable for variable in free if variable not in bound)
    key = op, operands, data, tuple(bound)
    table = _interned.get(key)
    if table is None:
        height = 1 + max(operand.table.height for operand in operands)
        is_indexed = not bound and any(operand.table.is_indexed for operand in operands)
        holds = _holds(op, [operand.table.holds for operand in operands], data)
        table = Table(
            op, operands, data, variables, key[3], holds, height, is_indexed, is_repeatable
        )
        if is_repeatable:
            _interned[key] = table
    return Entry(table, variables)


def _is_repeatable(op: str, data: Any) -> bool:
    if op in ("sum", "mean"):
        return data.format is None
    return op != "round" or bool(data.is_nearest)


def _holds(op: str, held: list[Holds], data: Any) -> Holds:
    if op in _CONDITIONS or data == INTEGERS:
        return INTEGERS
    if op == "round" and data.is_optional:
        return held[0] if fits(data.format, held[0]) else None
    if op == "round":
        return data.format  # type: ignore[no-any-return]
    if op == "sum" and data.format:
        return data.format  # type: ignore[no-any-return]
    options = held[1:] if op == "choose" else held
    if op in _WHOLE:
        return INTEGERS if set(options) == {INTEGERS} else None
    if op == "choose" or op in _SELECTING:
        return next((each for each in options if all(fits(other, each) for other in options)), None)
    return None


def fits(narrow: Holds, wide: Holds) -> bool:
    if isinstance(narrow, Format) and isinstance(wide, Format):
        return includes(wide, narrow)
    return narrow is not None and narrow == wide


def leaf(op: str, data: Any, variables: Iterable[SymTerm] = (), holds: Holds = None) -> Entry:
    free = tuple(variable for variable in variables if variable is not ZERO)
    return Entry(Table(op, (), data, free, (), holds, 0, op == "term" and bool(free), False), free)


def of_term(term: SymTerm) -> Entry:
    table = _interned.get(term)
    if table is None:
        table = _interned[term] = leaf("term", term, term.free, INTEGERS).table
    return Entry(table, table.variables)


def rounded(entry: Entry, rounding: Rounding, at: Sequence[SymTerm] = ()) -> Entry:
    if not rounding.ulps and fits(entry.table.holds, rounding.format):
        return entry
    return make("round", entry, data=rounding, at=at)


def fresh(extents: Sequence[SymTerm], *avoiding: Entry) -> tuple[SymTerm, ...]:
    """New indices, which none of these entries mention."""
    start = 1 + max((variable.data for entry in avoiding for variable in entry.free), default=-1)
    return tuple(terms.index(start + k, extent) for k, extent in enumerate(extents))


def cone(entry: Entry, depth: int) -> list[Entry]:
    """The entry and what it is made of entry by entry, so many operations down."""
    found, level = {entry: None}, [entry]
    for _ in range(depth):
        below = (each for e in level if not e.table.bound for each in e.operands)
        level = [each for each in dict.fromkeys(below) if each not in found]
        found.update(dict.fromkeys(level))
    return list(found)


def tables_under(roots: Iterable[Table], known: Container[Table] = ()) -> list[Table]:
    """Each after its operands. It does not enter those that are `known`."""
    seen = dict.fromkeys(roots)
    pending = list(seen)
    while pending:
        for operand in pending.pop().operands:
            if operand.table not in seen and operand.table not in known:
                seen[operand.table] = None
                pending.append(operand.table)
    return sorted(seen, key=lambda table: table.height)
