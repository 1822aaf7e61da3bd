"""Symbolic values: what the language's lists, tensors, tuples and functions are, as terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from . import build as b
from .binders import Function, at, bind, over, substitute, written_out
from .term import Sort, Symbol, Term

_made: list[Term] = []


class Unsupported(Exception):
    """The claim has a form that cannot be lowered."""


def fresh() -> Term:
    """A variable that is bound again before lowering ends."""
    _made.append(b.variable(f"%{len(_made)}"))
    return _made[-1]


def is_fresh(symbol: Symbol) -> bool:
    return symbol.name[0] == "%" and symbol.name[1:].isdigit()


def restart() -> None:
    """Number the variables from 0 again, so that a claim always lowers to the same terms."""
    _made.clear()


class Nothing:
    """The item of an empty list. Only a path that is already undefined can read it."""


class Record(NamedTuple):
    items: tuple[TermValue, ...]


class Grid(NamedTuple):
    """A tensor."""

    shape: tuple[Term, ...]
    indices: tuple[Term, ...]
    entry: Term


class Routine(NamedTuple):
    """A function: `code(captured, arguments)`."""

    code: Callable[[tuple[TermValue, ...], Sequence[TermValue]], TermValue]
    captured: tuple[TermValue, ...]


# A list keeps the way in which it was made, so that a fold over it needs no positions.


class Single(NamedTuple):
    item: TermValue


class Joined(NamedTuple):
    parts: tuple[Items, ...]


class Either(NamedTuple):
    """One of two lists or functions."""

    condition: Term
    then: TermValue
    otherwise: TermValue


class Loop(NamedTuple):
    """The lists `part`, joined for `position` from 0 below `size`, which is not negative."""

    size: Term
    position: Term
    part: Items

    def at(self, index: Term) -> Items:
        return items(replace(self.part, {self.position: index}))


Items = Single | Joined | Either | Loop
TermValue = Term | Record | Grid | Routine | Items | Nothing
NOTHING = Nothing()
EMPTY = Joined(())


def scalar(value: TermValue) -> Term:
    if value is NOTHING:
        return b.ZERO
    if not isinstance(value, Term):
        raise TypeError("a scalar is needed")
    return value


def number(value: TermValue) -> Term:
    term = scalar(value)
    return b.indicator(term) if term.sort is Sort.BOOL else term


def truth(value: TermValue) -> Term:
    term = scalar(value)
    return term if term.sort is Sort.BOOL else b.nonzero(term)


def items(value: TermValue) -> Items:
    if value is NOTHING:
        return EMPTY
    if not isinstance(value, Items):
        raise TypeError("a list is needed")
    return value


def replace(value: TermValue, changes: Mapping[Term, Term]) -> TermValue:
    """Substitute in a value. Its own bound variables are never among the new terms'."""

    def term(old: Term) -> Term:
        return substitute(old, changes)

    def visit(old: TermValue) -> TermValue:
        match old:
            case Term():
                return term(old)
            case Record(fields):
                return Record(tuple(map(visit, fields)))
            case Grid(shape, indices, entry):
                return Grid(tuple(map(term, shape)), indices, term(entry))
            case Routine(code, captured):
                return Routine(code, tuple(map(visit, captured)))
            case Single(item):
                return Single(visit(item))
            case Joined(parts):
                return Joined(tuple(items(visit(part)) for part in parts))
            case Either(condition, then, otherwise):
                return Either(term(condition), visit(then), visit(otherwise))
            case Loop(size, position, part):
                return Loop(term(size), position, items(visit(part)))
        return old

    return visit(value)


def entry(grid: Grid, indices: Sequence[Term]) -> Term:
    return substitute(grid.entry, dict(zip(grid.indices, indices, strict=True)))


def merge(condition: Term, then: TermValue, otherwise: TermValue) -> TermValue:
    """`then if condition else otherwise`."""
    if condition is b.TRUE or otherwise is NOTHING or then is otherwise:
        return then
    if condition is b.FALSE or then is NOTHING:
        return otherwise
    if isinstance(then, Term) and isinstance(otherwise, Term):
        if then.sort is otherwise.sort:
            return b.ite(condition, then, otherwise)
        return b.ite(condition, number(then), number(otherwise))
    if isinstance(then, Record) and isinstance(otherwise, Record):
        pairs = zip(then.items, otherwise.items, strict=True)
        return Record(tuple(merge(condition, x, y) for x, y in pairs))
    if isinstance(then, Grid) and isinstance(otherwise, Grid):
        sizes = zip(then.shape, otherwise.shape, strict=True)
        indices = tuple(fresh() for _ in then.shape)
        cell = scalar(merge(condition, entry(then, indices), entry(otherwise, indices)))
        return Grid(tuple(b.ite(condition, x, y) for x, y in sizes), indices, cell)
    return Either(condition, then, otherwise)


def _locate(size: Term, width: Function, position: Term) -> Term:
    """Which of `size` consecutive stretches, of the given widths, holds a position."""
    return over("first", size, lambda i: b.lt(position, b.add(over("sum", i, width), width(i))))


def _regrouped(loop: Loop) -> Loop:
    """A loop over the positions of a filtered or flattened list, as one over its source."""
    total = loop.size
    if total.op != "sum" or not total.args[1].sign:
        return loop
    i, j = fresh(), fresh()
    width = Function((i,), at(total, i))
    located = replace(loop.part, {_locate(total.args[0], width, loop.position): i})
    if located == loop.part:
        return loop
    start, size = over("sum", i, width), width.body
    if b.is_indicator(size):
        part = replace(located, {loop.position: start})
        return Loop(total.args[0], i, Either(size.args[0], part, EMPTY))
    part = replace(located, {loop.position: b.add(start, j)})
    return Loop(total.args[0], i, Loop(size, j, items(part)))


def fold(op: str, source: TermValue, each: Callable[[TermValue], Term]) -> Term:
    """The `sum`, `prod` or `all` of a term for each item."""
    match items(source):
        case Single(item):
            return each(item)
        case Joined(parts):
            return written_out(op, [fold(op, part, each) for part in parts])
        case Either(condition, then, otherwise):
            if otherwise == EMPTY and isinstance(then, Either) and then.otherwise == EMPTY:
                both = b.and_(condition, then.condition)
                return fold(op, Either(both, then.then, EMPTY), each)
            return b.ite(condition, fold(op, then, each), fold(op, otherwise, each))
        case Loop() as loop:
            loop, index = _regrouped(loop), fresh()
            return bind(op, loop.size, index, fold(op, loop.at(index), each))


def length(source: TermValue) -> Term:
    return fold("sum", source, lambda _: b.ONE)


def _occupied(source: TermValue) -> Term:
    return b.not_(fold("all", source, lambda _: b.FALSE))


def greatest(source: TermValue, each: Callable[[TermValue], Term]) -> Term:
    """The greatest term over the items, if there are any."""
    match items(source):
        case Single(item):
            return each(item)
        case Joined(parts):

            def larger(x: tuple[Term, Term], y: tuple[Term, Term]) -> tuple[Term, Term]:
                best = b.ite(x[0], b.ite(y[0], b.maximum(x[1], y[1]), x[1]), y[1])
                return b.or_(x[0], y[0]), best

            tops = [(_occupied(part), greatest(part, each)) for part in parts]
            return reduce(larger, tops, (b.FALSE, b.ZERO))[1]
        case Either(condition, then, otherwise):
            if otherwise == EMPTY:
                return greatest(then, each)
            return b.ite(condition, greatest(then, each), greatest(otherwise, each))
        case Loop() as loop:
            loop, index = _regrouped(loop), fresh()
            part = loop.at(index)
            occupied, best = _occupied(part), greatest(part, each)
            if index.data in occupied.free:  # an empty part stands in for the first full one
                start = bind("first", loop.size, index, occupied)
                best = b.ite(occupied, best, substitute(best, {index: start}))
            return bind("top", loop.size, index, best)


def item_at(source: TermValue, index: Term) -> TermValue:
    """The item at a position, if that is in range."""
    match items(source):
        case Single(item):
            return item
        case Joined(parts):
            cases, start = [], b.ZERO
            for part in parts:
                end = b.add(start, length(part))
                inside = b.lt(index, end)
                if inside is not b.FALSE:
                    cases.append((inside, item_at(part, b.sub(index, start))))
                if inside is b.TRUE:
                    break
                start = end
            result: TermValue = NOTHING
            for inside, found in reversed(cases):
                result = merge(inside, found, result)
            return result
        case Either(condition, then, otherwise):
            return merge(condition, item_at(then, index), item_at(otherwise, index))
        case Loop() as loop:
            j = fresh()
            width = Function((j,), length(loop.at(j)))
            if j.data not in width.body.free:
                return item_at(loop.at(b.floordiv(index, width.body)), b.mod(index, width.body))
            where = _locate(loop.size, width, index)
            return item_at(loop.at(where), b.sub(index, over("sum", where, width)))


def same(x: TermValue, y: TermValue) -> Term:
    """Python's `==`, with tensors compared whole."""
    if x is NOTHING or y is NOTHING:
        return b.TRUE
    if isinstance(x, Term) and isinstance(y, Term):
        return b.equal(x, y) if x.sort is y.sort else b.equal(number(x), number(y))
    if isinstance(x, Record) and isinstance(y, Record):
        return b.and_(*[same(p, q) for p, q in zip(x.items, y.items, strict=True)])
    if isinstance(x, Grid) and isinstance(y, Grid):
        indices = [fresh() for _ in x.shape]
        entries = same(entry(x, indices), entry(y, indices))
        for size, index in reversed(list(zip(x.shape, indices, strict=True))):
            entries = bind("all", size, index, entries)
        return b.and_(entries, *[b.equal(p, q) for p, q in zip(x.shape, y.shape, strict=True)])
    index, size = fresh(), length(x)
    pairs = bind("all", size, index, same(item_at(x, index), item_at(y, index)))
    return b.and_(b.equal(size, length(y)), pairs)


def _apart(xs: TermValue, ys: TermValue) -> Term:
    return fold("all", xs, lambda x: fold("all", ys, lambda y: b.not_(same(x, y))))


def distinct(source: TermValue) -> Term:
    match items(source):
        case Single():
            return b.TRUE
        case Joined(parts):
            across = [_apart(p, q) for k, p in enumerate(parts) for q in parts[:k]]
            return b.and_(*map(distinct, parts), *across)
        case Either(condition, then, otherwise):
            return b.ite(condition, distinct(then), distinct(otherwise))
        case Loop() as loop:
            i, j = fresh(), fresh()
            pairs = b.or_(b.equal(i, j), _apart(loop.at(i), loop.at(j)))
            each = b.and_(distinct(loop.at(i)), bind("all", loop.size, j, pairs))
            return bind("all", loop.size, i, each)
