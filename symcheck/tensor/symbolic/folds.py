"""Reductions and substitution, which call each other.

Before a reduction is made, its indices are changed to the ones that a person would write.
`reindexing` proposes such changes, and each is made only if it is shown to be one to one. That of
`x[mask]` is so by definition.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import combinations

from . import listings, scalars
from .reindexing import Change, Piece, proposals
from .scalars import and_, equal, floordiv, ite, less, mod, not_, numeric, or_, within
from .signs import in_range, nonnegative, positive
from .solving import at_least_0, impossible
from .tables import Fold, fresh_indices, is_affine, opened, uses_in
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
    mul,
    node,
    polynomial,
    subterms,
)

_OF_NOTHING = {"sum": ZERO, "prod": ONE, "any": FALSE, "max": ZERO, "min": ZERO}
_JOIN: dict[str, Callable[[SymTerm, SymTerm], SymTerm]] = {
    "sum": add,
    "prod": mul,
    "any": or_,
    "max": scalars.maximum,
    "min": scalars.minimum,
}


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
    checked = (change for change in proposals(whole) if _is_sound(whole, change))
    if change := _unselected(whole) or next(checked, None):
        parts = (_under(whole, change.old, piece) for piece in change.pieces)
        return reduce(_JOIN[op], parts)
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


@lru_cache(maxsize=1 << 16)  # a deep model reads each of its tables at many places
def lookup(table: SymTerm, *args: SymTerm) -> SymTerm:
    """Reads a table. A plain part of it, such as its diagonal, becomes a table of its own."""
    params, whole = opened(table)
    pairs = [(arg, extent_of(param)) for arg, param in zip(args, params, strict=True)]
    renamed = all(arg.op == "index" and arg.args[0] is extent for arg, extent in pairs)
    plain = all(is_affine(arg) and in_range(arg, extent) for arg, extent in pairs)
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
    are_lines = all(hole.op == "is_zero" and is_affine(hole.args[0]) for hole in holes)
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


def _unselected(whole: Fold) -> Change | None:
    """`rank` is by definition one to one, from the selected positions to those of `x[mask]`."""
    for variable, term, name in uses_in(whole, "nth"):
        mask, number = term.args
        if number is name and extent_of(variable) is count(mask):
            position = whole.fresh(*map(extent_of, mask.args[1:]))
            picked = [nth(mask, variable, axis) for axis in range(len(position))]
            piece = Piece(position, picked, [rank(mask, *position)], selects(mask, position))
            return Change([variable], [piece])
    return None


# The one rule for a change of indices.


def _under(whole: Fold, old: Sequence[SymTerm], piece: Piece) -> SymTerm:
    values = dict(zip((*piece.from_old, *old), (*piece.new, *piece.to_old), strict=True))
    kept = (variable for variable in whole.variables if variable not in old)
    body = assuming(substitute(whole.body, values), piece.guard)
    guard = and_(piece.guard, substitute(whole.guard, values))
    return fold(whole.op, (*kept, *piece.new), body, guard)


def _is_sound(whole: Fold, change: Change) -> bool:
    """Whether the pieces join to the value of the whole."""
    if not _is_well_formed(whole, change):
        return False
    extents = [extent_of(each) for piece in change.pieces for each in piece.new]
    known = (*extents, *change.signs)
    if not all(map(nonnegative, known)):
        return False
    if whole.op in ("max", "min") and len(change.pieces) > 1:  # an empty piece would count as 0
        guards = {whole.guard, *(piece.guard for piece in change.pieces)}
        if guards != {TRUE} or not all(map(positive, extents)):
            return False
    given = tuple(map(at_least_0, known))
    return all(each is FALSE or impossible((*given, each)) for each in _flaws(whole, change))


def _is_well_formed(whole: Fold, change: Change) -> bool:
    """Each map reads its own side's indices, and those that stay."""
    old, present = set(change.old), set(free_in((whole.body, whole.guard, *whole.variables)))
    is_about_it = old <= set(whole.variables) and (present - old).issuperset(free_in(change.signs))
    return is_about_it and all(
        list(piece.new) == whole.fresh(*map(extent_of, piece.new))
        and not free_in(map(extent_of, piece.new))
        and all(term.sort == "int" for term in (*piece.from_old, *piece.to_old))
        and present.issuperset(free_in(piece.from_old))
        and (present - old).union(piece.new).issuperset(free_in((*piece.to_old, piece.guard)))
        for piece in change.pieces
    )


def _flaws(whole: Fold, change: Change) -> Iterator[SymTerm]:
    """Unless one of these can hold, each item that counts is in one piece, once."""
    covers = []
    for piece in change.pieces:
        there = _returns(change.old, piece.to_old, piece.new, piece.from_old)
        yield and_(piece.guard, not_(there))
        back = _returns(piece.new, piece.from_old, change.old, piece.to_old)
        covers.append(and_(back, substitute(piece.guard, dict(zip(piece.new, piece.from_old)))))
    yield from (and_(*pair) for pair in combinations(covers, 2))
    guarded = scalars.as_guarded(whole.body) if whole.op == "sum" else None
    counts = whole.body if whole.op == "any" else guarded[0] if guarded else TRUE
    yield and_(counts, not_(or_(*covers)))


def _returns(
    far: Sequence[SymTerm],
    there: Sequence[SymTerm],
    near: Sequence[SymTerm],
    back: Sequence[SymTerm],
) -> SymTerm:
    """That `there` is in the range of the indices `far`, and `back` leads from it to `near`."""
    values = list(zip(far, there, strict=True))
    inside = (within(term, extent_of(variable)) for variable, term in values)
    pairs = zip(near, back, strict=True)
    return and_(*inside, *(equal(substitute(term, dict(values)), start) for start, term in pairs))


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
