"""Reductions and substitution.

A reduction is a closed `table`, whose arguments are its body, its guard, its parameters and the
indices that it reduces, and a `lookup` reads it. So no term has a binder with free variables.

Before a table is made, its indices are changed to the ones that a person would write: a sum over
`x[mask]`, over a flattened axis or over the parts of `cat` ranges over the original axes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import permutations
from typing import NamedTuple

from . import listings, scalars
from .scalars import and_, equal, floordiv, ite, less, mod, not_, numeric, or_
from .signs import in_range, nonnegative, positive
from .terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    SymTerm,
    add,
    atoms,
    const,
    extent_of,
    free_in,
    index,
    linear_in,
    long_division,
    mul,
    node,
    polynomial,
    subterms,
)

_MOST_LISTED = 25
_OF_NOTHING = {"sum": ZERO, "prod": ONE, "any": FALSE, "max": ZERO, "min": ZERO}
_JOIN: dict[str, Callable[[SymTerm, SymTerm], SymTerm]] = {
    "sum": add,
    "prod": mul,
    "any": or_,
    "max": scalars.maximum,
    "min": scalars.minimum,
}


class Fold(NamedTuple):
    op: str
    variables: tuple[SymTerm, ...]
    body: SymTerm
    guard: SymTerm

    def fresh(self, *extents: SymTerm) -> list[SymTerm]:
        return fresh_indices((self.body, self.guard, *self.variables), extents)

    def changed(
        self,
        old: Sequence[SymTerm],
        new: Sequence[SymTerm],
        values: Mapping[SymTerm, SymTerm],
        guard: SymTerm,
    ) -> Fold:
        """The fold over `new` where `guard` holds, in place of `old`."""
        kept = (variable for variable in self.variables if variable not in old)
        body = assuming(substitute(self.body, values), guard)
        return Fold(self.op, (*kept, *new), body, and_(guard, substitute(self.guard, values)))


def fresh_indices(avoiding: Sequence[SymTerm], extents: Sequence[SymTerm]) -> list[SymTerm]:
    start = 1 + max((variable.data for variable in free_in(avoiding)), default=-1)
    return [index(start + offset, extent) for offset, extent in enumerate(extents)]


@lru_cache(maxsize=1 << 14)
def fold(op: str, variables: tuple[SymTerm, ...], body: SymTerm, guard: SymTerm = TRUE) -> SymTerm:
    """The sum, prod, any, max, min or argmax of `body` where `guard` holds.

    `max` and `min` need ranges that are not empty, and are 0 if the guard never holds."""
    if op == "argmax":
        return argmax(variables[0], body)
    variables = tuple(variable for variable in variables if variable is not ZERO)
    nothing = _OF_NOTHING[op]
    if guard is FALSE or body is nothing or ZERO in map(extent_of, variables):
        return nothing
    if op not in ("max", "min") or not variables:
        body, guard = ite(guard, body, nothing), TRUE
    if not variables:
        return body
    if op == "any" and body.op == "or":
        return or_(*(fold(op, variables, part) for part in body.args))
    whole = Fold(op, variables, body, guard)
    for change in (_unselected, _solved, _cut, _unflattened, _off_diagonal, _unskipped, _listed):
        if parts := change(whole):
            return reduce(_JOIN[op], (fold(*part) for part in parts))
    used = tuple(variable for variable in free_in((body, guard)) if variable in variables)
    if len(used) == len(variables) or op == "prod":
        return _tabulated(whole if op == "prod" else whole._replace(variables=used))
    repeats = mul(*(extent_of(variable) for variable in variables if variable not in used))
    once = fold(op, used, body, guard)
    if op == "any":
        return and_(less(ZERO, repeats), once)
    return repeats * once if op == "sum" else once


def argmax(variable: SymTerm, body: SymTerm) -> SymTerm:
    """The first position of the greatest item, in a range that is not empty."""
    if variable not in body.free:
        return ZERO
    return _tabulated(Fold("argmax", (variable,), body, TRUE))


def _tabulated(whole: Fold) -> SymTerm:
    """A table is indexed by positions in a masked axis, not by ranks among the selected ones."""
    picks = [
        term
        for term in subterms(whole.body, whole.guard)
        if term.op == "nth" and term.args[1].op == "index" and term.args[1] not in whole.variables
    ]
    stand_ins = whole.fresh(*(extent_of(pick.args[0].args[1 + pick.data]) for pick in picks))
    hidden = dict(zip(picks, stand_ins, strict=True))
    parts = [substitute(part, hidden) for part in (whole.body, whole.guard)]
    params = [variable for variable in free_in(parts) if variable not in whole.variables]
    names = _numbered((*params, *whole.variables))
    args = (*(substitute(part, names) for part in parts), *names.values())
    table = node(
        "table", "int" if whole.op == "argmax" else whole.body.sort, args, (whole.op, len(params))
    )
    shown = dict(zip(stand_ins, picks, strict=True))
    return node("lookup", table.sort, (table, *(shown.get(param, param) for param in params)))


def _numbered(variables: Sequence[SymTerm]) -> dict[SymTerm, SymTerm]:
    return {old: index(position, extent_of(old)) for position, old in enumerate(variables)}


@lru_cache(maxsize=1 << 16)
def canonical(term: SymTerm) -> SymTerm:
    """The term with its indices numbered in order of appearance."""
    return substitute(term, _numbered(term.free))


def opened(table: SymTerm) -> tuple[tuple[SymTerm, ...], Fold]:
    """The parameters of a table, and its fold."""
    op, count = table.data
    body, guard, *variables = table.args
    return tuple(variables[:count]), Fold(op, tuple(variables[count:]), body, guard)


@lru_cache(maxsize=1 << 16)  # a deep model reads each of its tables at many places
def lookup(table: SymTerm, *args: SymTerm) -> SymTerm:
    """Reads a table. A plain part of it, such as its diagonal, becomes a table of its own."""
    params, whole = opened(table)
    pairs = [(arg, extent_of(param)) for arg, param in zip(args, params, strict=True)]
    renamed = all(arg.op == "index" and arg.args[0] is extent for arg, extent in pairs)
    plain = all(_is_affine(arg) and in_range(arg, extent) for arg, extent in pairs)
    if (renamed and len(set(args)) == len(args)) or not plain:
        return node("lookup", table.sort, (table, *args))
    variables = fresh_indices(args, [extent_of(variable) for variable in whole.variables])
    values = dict(zip((*params, *whole.variables), (*args, *variables), strict=True))
    body, guard = (substitute(part, values) for part in (whole.body, whole.guard))
    return fold(whole.op, tuple(variables), body, guard)


# Positions under a `mask`, whose arguments are a condition and its indices.


@lru_cache(maxsize=1 << 10)
def count(mask: SymTerm) -> SymTerm:
    """A matrix less some diagonals has a count in sizes alone, so `view(n, -1)` can divide it."""
    total = fold("sum", mask.args[1:], numeric(mask.args[0]))
    closed = add(*(mul(const(c), *map(_less_holes, xs)) for xs, c in polynomial(total).items()))
    return closed if all(atom.op == "size" for atom in atoms(closed)) else total


def _less_holes(total: SymTerm) -> SymTerm:
    """A sum of one number wherever no equation holds, as that of all less those where one does."""
    if total.op != "lookup" or total.args[0].data != ("sum", 0):
        return total
    whole = opened(total.args[0])[1]
    condition, item = scalars.as_guarded(whole.body) or (TRUE, whole.body)
    holes = [not_(part) for part in scalars.operands("and", condition)]
    are_lines = all(hole.op == "is_zero" and _is_affine(hole.args[0]) for hole in holes)
    if item.op != "const" or not are_lines:
        return total
    firsts = (and_(hole, *map(not_, holes[:k])) for k, hole in enumerate(holes))
    left_out = add(*(fold("sum", whole.variables, item, first) for first in firsts))
    return fold("sum", whole.variables, item) - left_out


def selects(mask: SymTerm, position: Sequence[SymTerm]) -> SymTerm:
    return substitute(mask.args[0], dict(zip(mask.args[1:], position, strict=True)))


def rank(mask: SymTerm, *position: SymTerm) -> SymTerm:
    """How many selected positions come before this one, which must be selected."""
    return node("rank", "int", (mask, *position))


def nth(mask: SymTerm, number: SymTerm, axis: int) -> SymTerm:
    """One coordinate of the selected position that has this rank."""
    if mask.args[1 + axis] is ZERO:
        return ZERO
    if number.op == "rank" and number.args[0] is mask:
        return number.args[1 + axis]
    return node("nth", "int", (mask, number), axis)


# Changes of variables. Each gives folds that join to the same value, or none.


@lru_cache(maxsize=1 << 14)
def _uses(terms: tuple[SymTerm, ...], variable: SymTerm) -> list[tuple[SymTerm, SymTerm]]:
    """The subterms that work on an integer made from a variable, with the variable's name there."""
    found = []
    for term in subterms(*terms):
        if variable in term.free and term.args[-1].sort == "int":
            found.append((term, variable))
        if term.op == "lookup" and variable in term.args:
            params, inner = opened(term.args[0])
            param = params[term.args.index(variable) - 1]
            if extent_of(param) is extent_of(variable):
                found += _uses((inner.body, inner.guard), param)
    return list(dict.fromkeys(found))


def _all_uses(whole: Fold, *ops: str) -> Iterator[tuple[SymTerm, SymTerm, SymTerm]]:
    for variable in whole.variables:
        for term, name in _uses((whole.body, whole.guard), variable):
            if term.op in ops:
                yield variable, term, name


def _unselected(whole: Fold) -> list[Fold]:
    for variable, term, name in _all_uses(whole, "nth"):
        mask, number = term.args
        if number is name and extent_of(variable) is count(mask):
            position = whole.fresh(*map(extent_of, mask.args[1:]))
            values = {variable: rank(mask, *position)}
            return [whole.changed([variable], position, values, selects(mask, position))]
    return []


def _solved(whole: Fold) -> list[Fold]:
    """A fold whose items vanish unless i == e has one item."""
    body = whole.body
    if whole.op == "sum" and (guarded := scalars.as_guarded(body)):
        body = guarded[0]
    elif whole.op != "any":
        return []
    for test in scalars.operands("and", body):
        for variable in whole.variables if test.op == "is_zero" else ():
            root = _root(test, variable)
            if root and variable not in root.free and (test is body or _is_affine(root)):
                inside = scalars.within(root, extent_of(variable))
                return [whole.changed([variable], [], {variable: root}, inside)]
    return []


def _is_affine(term: SymTerm) -> bool:
    """Such a term is defined everywhere, so it may leave the guards around it."""
    return all(atom.op == "index" or atom.fixed for atom in atoms(term))


def _root(test: SymTerm, variable: SymTerm) -> SymTerm | None:
    """The value of the variable at which the tested term is 0."""
    line = linear_in(test.args[0], variable)
    if line is None or line[0] not in (ONE, -ONE) or line[1].sort != "int":
        return None
    return -line[1] * line[0]


def _unflattened(whole: Fold) -> list[Fold]:
    """But a sum along an axis of a weight stays whole, as a claim about patches would write it."""
    reads = _all_uses(whole, "input")
    along_weights = {each for each, read, name in reads if read.data[2:] and name in read.args}
    for variable, term, name in _all_uses(whole, "floordiv", "mod"):
        dividend, width = term.args
        if variable in along_weights:
            continue
        if dividend is name and not width.free and nonnegative(width):
            height, rest = long_division(extent_of(variable), width)
            if rest is ZERO and nonnegative(height):
                row, column = whole.fresh(height, width)
                values = {variable: row * width + column}
                return [whole.changed([variable], [row, column], values, TRUE)]
    return []


def _off_diagonal(whole: Fold) -> list[Fold]:
    """In a flat n by n matrix, a * (n + 1) + b + 1 for a < n - 1 and b < n is each position off
    the diagonal, once."""
    for a, b in permutations(whole.variables, 2):
        n = extent_of(b)
        if extent_of(a) is n - 1:
            flat = a * (n + 1) + b + 1
            row, column = whole.fresh(n, n)
            values = {floordiv(flat, n): row, mod(flat, n): column}
            changed = whole.changed([a, b], [row, column], values, not_(equal(row, column)))
            if not {a, b} & set(free_in((changed.body, changed.guard))):
                return [changed]
    return []


def _unskipped(whole: Fold) -> list[Fold]:
    for term in subterms(whole.body, whole.guard):
        if term.op == "skip" and term.args[0] in whole.variables:
            variable, gap = term.args
            (other,) = whole.fresh(extent_of(variable) + 1)
            changed = whole.changed([variable], [other], {term: other}, not_(equal(other, gap)))
            gone = variable not in free_in((changed.body, changed.guard))
            if gone and in_range(gap, extent_of(other)):
                return [changed]
    return []


def _cut(whole: Fold) -> list[Fold]:
    """Splits a range at a point that its index is compared with."""
    if whole.guard is not TRUE:
        return []
    allowed = positive if whole.op in ("max", "min") else nonnegative
    for variable, term, name in _all_uses(whole, "is_zero", "is_nonnegative"):
        point = _turning_point(term, name)
        extent = extent_of(variable)
        if point and point not in (ZERO, extent) and allowed(point) and allowed(extent - point):
            low, high = whole.fresh(point, extent - point)
            return [
                whole.changed([variable], [low], {variable: low}, TRUE),
                whole.changed([variable], [high], {variable: high + point}, TRUE),
            ]
    return []


def _listed(whole: Fold) -> list[Fold]:
    """Writes out a short range that picks from a constant, such as a 3 by 3 filter."""
    for variable, term, _ in _all_uses(whole, "is_zero", "is_nonnegative"):
        extents = [extent_of(each) for each in term.free if each in whole.variables]
        is_own = len(extents) == len(term.free) and _is_affine(term.args[0])
        if is_own and whole.guard is TRUE and variable in term.free:
            count = mul(*extents)
            if count.op == "const" and count.data <= _MOST_LISTED:
                steps = map(const, range(extent_of(variable).data))
                return [whole.changed([variable], [], {variable: k}, TRUE) for k in steps]
    return []


def _turning_point(test: SymTerm, variable: SymTerm) -> SymTerm | None:
    root = _root(test, variable)
    if root is None or not root.fixed:
        return None
    if test.op == "is_zero":
        return ONE if root is ZERO else root
    return root if test.args[0] is variable - root else root + 1


# Substitution.

_BUILDERS: dict[str, Callable[..., SymTerm]] = {
    "add": add,
    "mul": mul,
    "div": scalars.div,
    "floordiv": floordiv,
    "mod": mod,
    "sqrt": scalars.sqrt,
    "exp": scalars.exp,
    "log": scalars.log,
    "sin": scalars.sin,
    "cos": scalars.cos,
    "asin": scalars.asin,
    "erf": scalars.erf,
    "floor": scalars.floor,
    "abs": scalars.absolute,
    "max": scalars.maximum,
    "min": scalars.minimum,
    "skip": scalars.skip,
    "ite": ite,
    "not": not_,
    "and": and_,
    "or": or_,
    "is_zero": scalars.is_zero,
    "is_nonnegative": scalars.is_nonnegative,
    "lookup": lookup,
}


@lru_cache(maxsize=1 << 16)
def rebuilt(term: SymTerm, args: tuple[SymTerm, ...]) -> SymTerm:
    if args == term.args:
        return term
    if term.op in _BUILDERS:
        return _BUILDERS[term.op](*args)
    if term.op == "index":
        return index(term.data, *args)
    if term.op == "place":
        return scalars.place(args[0], args[1:], term.data)
    if term.op == "nth":
        return nth(args[0], args[1], term.data)
    if term.op == "opaque" and term.data.name == listings.LISTED:
        return listings.read(term, *args)
    return node(term.op, term.sort, args, term.data)


def substitute(term: SymTerm, values: Mapping[SymTerm, SymTerm]) -> SymTerm:
    """Replaces subterms that hold indices, all at once."""
    done = {old: new for old, new in values.items() if old.free}
    if all(old is new for old, new in done.items()):
        return term

    def visit(term: SymTerm) -> SymTerm:
        if term not in done:
            if not term.free or term.op == "index":
                return term
            done[term] = rebuilt(term, tuple(map(visit, term.args)))
        return done[term]

    return visit(term)


def assuming(term: SymTerm, condition: SymTerm) -> SymTerm:
    """The term, for use only where the condition holds."""
    if condition.op == "not":
        parts = [not_(part) for part in scalars.operands("or", condition.args[0])]
    else:
        parts = list(scalars.operands("and", condition))
    return substitute(term, dict(map(as_fact, parts)))


def as_fact(condition: SymTerm) -> tuple[SymTerm, SymTerm]:
    """A term, and the value that it has if the condition holds."""
    return (condition.args[0], FALSE) if condition.op == "not" else (condition, TRUE)


def rewriter(replacement: Callable[[SymTerm], SymTerm | None]) -> Callable[[SymTerm], SymTerm]:
    """A function that replaces subterms everywhere, inside tables and sizes too."""
    done: dict[SymTerm, SymTerm] = {}

    def visit(term: SymTerm) -> SymTerm:
        if term not in done:
            new = None if term.op in BINDERS else replacement(term)
            if new is None:
                new = visit_lookup(term) if term.op == "lookup" else visit_args(term)
                new = new if new is term else replacement(new) or new
            done[term] = new
        return done[term]

    def visit_args(term: SymTerm) -> SymTerm:
        return rebuilt(term, tuple(map(visit, term.args)))

    def visit_lookup(term: SymTerm) -> SymTerm:
        table, *args = term.args
        if all(visit(part) is part for part in table.args):
            return rebuilt(term, (table, *map(visit, args)))
        params, whole = opened(table)
        variables = tuple(map(visit, whole.variables))
        general = fold(whole.op, variables, visit(whole.body), visit(whole.guard))
        return substitute(general, dict(zip(map(visit, params), map(visit, args), strict=True)))

    return visit
