"""Recognises, in the term of one step, the forms that `recurrences` can solve."""

from __future__ import annotations

from collections.abc import Iterator

from ..symbolic import scalars
from ..symbolic.arrays import indices_of
from ..symbolic.cases import current
from ..symbolic.folds import assuming, fold, rebuilt, substitute
from ..symbolic.scalars import and_, ite, less, not_, operands, or_
from ..symbolic.tables import opened
from ..symbolic.terms import FALSE, ONE, TRUE, ZERO, SymTerm, add, linear_in, mul, subterms
from .integers import compares_integers
from .symbols import Column, names_in, nothing


def backward_reads(term: SymTerm, variable: SymTerm) -> int:
    reads = (each for each in subterms(term) if each.op in ("input", "lookup", "state"))
    lines = (linear_in(arg, variable) for each in reads for arg in each.args[1:])
    return sum(1 for line in lines if line and line[0].op == "const" and line[0].data < 0)


def guarded_product(term: SymTerm) -> tuple[SymTerm, SymTerm]:
    """A condition, and a value, of a product that is 0 unless that condition holds."""
    if term.op == "mul":
        conditions, values = zip(*map(guarded_product, term.args), strict=True)
        return and_(*conditions), mul(*values)
    if outer := scalars.as_guarded(term):
        condition, value = guarded_product(outer[1])
        return and_(outer[0], condition), value
    return TRUE, term


def roots(condition: SymTerm, variable: SymTerm) -> Iterator[SymTerm]:
    """Where each comparison in a condition turns, if that is defined at every position."""
    case = current.get().case
    for test in filter(compares_integers, subterms(condition)):
        slope, rest = linear_in(test.args[0], variable) or (ZERO, ZERO)
        reads = (each for each in subterms(rest) if each.op in ("input", "lookup", "state", "ite"))
        if slope.free or variable in rest.free or any(each.free for each in reads):
            continue
        if case.question(less(ZERO, slope)) is True:
            slope, rest = -slope, -rest
        if case.question(less(slope, ZERO)) is True:
            yield scalars.floordiv(rest, -slope)
            yield scalars.floordiv(rest - 1, -slope)


def aligned(term: SymTerm, column: Column, equal_to: dict[SymTerm, SymTerm]) -> SymTerm:
    """`out[i][j] = x` leaves "if row == i, the old out[i, column]" in a row. That is `own`."""
    if column.name not in names_in(term):
        return term
    if term.op == "input":
        return column.own if term is substitute(column.own, equal_to) else term
    if term.op not in ("ite", "and", "or", "not", "add"):
        return term
    args = []
    for number, arg in enumerate(term.args):
        given = {
            "ite": term.args[:1] if number == 1 else (),
            "and": term.args[:number],
            "or": tuple(map(not_, term.args[:number])),
        }.get(term.op, ())
        tests = (test for each in given for test in operands("and", each))
        found = dict(filter(None, (pinned_axis(test, column) for test in tests)))
        args.append(aligned(arg, column, equal_to | found))
    return rebuilt(term, tuple(args))


def pinned_axis(test: SymTerm, column: Column) -> tuple[SymTerm, SymTerm] | None:
    """The index of an axis, and the one value of it that passes a test."""
    if compares_integers(test) and test.op == "is_zero":
        for variable in indices_of(column.shape):
            slope, rest = linear_in(test.args[0], variable) or (ZERO, ZERO)
            if slope in (ONE, -ONE) and not rest.free:
                return variable, -rest * slope
    return None


def affine(term: SymTerm, column: Column) -> tuple[SymTerm, SymTerm] | None:
    """`a` and `g`, neither of which reads the column, where the term is a * own + g."""
    if column.sort == "bool":
        return None
    if column.name not in names_in(term):
        return ZERO, term
    if term is column.own:
        return ONE, ZERO
    holds = [column.name in names_in(arg) for arg in term.args]
    first = 1 if term.op == "ite" else 0
    is_linear = {
        "add": True,
        "mul": sum(holds) == 1,
        "div": not holds[-1],
        "ite": not holds[0],
    }.get(term.op)
    lines = [affine(arg, column) for arg in term.args[first:]] if is_linear else [None]
    if None in lines:
        return None
    slopes, rests = zip(*filter(None, lines), strict=True)
    match term.op:
        case "add":
            return add(*slopes), add(*rests)
        case "ite":
            return ite(term.args[0], *slopes), ite(term.args[0], *rests)
        case "div":
            return scalars.div(slopes[0], rests[1]), scalars.div(*rests)
    return mul(*(a if held else g for a, g, held in zip(slopes, rests, holds))), mul(*rests)


def written(term: SymTerm, own: SymTerm) -> tuple[SymTerm, SymTerm]:
    """A condition and a value, where the term is that value if the condition holds, else `own`."""
    if term is own:
        return FALSE, nothing(own.sort)
    if term.op in ("and", "or") and own in term.args:
        others = [arg for arg in term.args if arg is not own]
        if not any(own in subterms(arg) for arg in others):
            return (or_(*others), TRUE) if term.op == "or" else (not_(and_(*others)), FALSE)
    if term.op != "ite":
        return TRUE, term
    test, then, otherwise = term.args
    (first, one), (second, other) = written(then, own), written(otherwise, own)
    value = one if second is FALSE else other if first is FALSE else ite(test, one, other)
    condition = ite(test, first, second)
    return condition, assuming(value, condition)


def exponential(term: SymTerm, name: str) -> tuple[SymTerm, SymTerm] | None:
    """`e` and `r`, where the term is exp(e) * r and only `e` reads the column.

    So the running maximum leaves the sum over a tile, and can cancel."""
    if name not in names_in(term):
        return ZERO, term
    if term.op == "exp":
        exponent = add(*(part for part in operands("add", term.args[0]) if name in names_in(part)))
        return exponent, scalars.exp(term.args[0] - exponent)
    if term.op == "lookup" and term.args[0].data[0] == "sum":
        params, whole = opened(term.args[0])
        inner, args = exponential(whole.body, name), dict(zip(params, term.args[1:], strict=True))
        if inner is None or not set(whole.variables).isdisjoint(inner[0].free):
            return None
        rest = fold("sum", whole.variables, inner[1], whole.guard)
        return substitute(inner[0], args), substitute(rest, args)
    parts = [exponential(arg, name) for arg in term.args] if term.op == "mul" else [None]
    if None in parts:
        return None
    exponents, rests = zip(*filter(None, parts), strict=True)
    return add(*exponents), mul(*rests)
