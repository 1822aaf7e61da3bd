"""Derivatives, and the axiom that a function rises where its derivative is not negative."""

from __future__ import annotations

from ..terms import build as b
from ..terms.binders import Function, at, every, over
from ..terms.curves import HALF, PI, cos, sin
from ..terms.term import Sort, Term
from .facts import Rejected, axiom, require


def slope(term: Term, x: Term) -> Term:
    """The derivative by a real variable, wherever the term is `smooth`."""
    if x.data not in term.free:
        return b.ZERO
    args = term.args
    match term.op:
        case "app" if term is x:
            return b.ONE
        case "add":
            return b.linear((slope(part, x), weight) for part, weight in b.summands(term)[1])
        case "mul":
            powers = b.factors(term)
            return b.linear(
                (b.product([(slope(base, x), 1), *[(t, j - (t is base)) for t, j in powers]]), k)
                for base, k in powers
            )
        case "sum" if x.data not in args[0].free:
            return over("sum", args[0], lambda i: slope(at(term, i), x))
        case "ite" if x.data not in args[0].free:
            return b.ite(args[0], slope(args[1], x), slope(args[2], x))
        case "pow" if x.data not in args[1].free:
            outer = b.mul(b.maximum(args[1], b.ZERO), b.power(args[0], b.sub(args[1], b.ONE)))
        case "inv":
            outer = b.neg(b.mul(term, term))
        case "sqrt":
            outer = b.scale(b.inv(term), HALF)
        case "exp":
            outer = term
        case "log":
            outer = b.inv(args[0])
        case "sin":
            outer = cos(args[0])
        case "cos":
            outer = b.neg(sin(args[0]))
        case "erf":
            outer = b.scale(b.div(b.exp(b.neg(b.mul(*args, *args))), b.sqrt(PI)), 2)
        case _:
            raise Rejected("the term may have no derivative")
    return b.mul(outer, slope(args[0], x))


def smooth(term: Term, x: Term) -> Term:
    """That no quotient, root or logarithm in which x occurs is at a point that breaks it."""
    if x.data not in term.free:
        return b.TRUE
    if term.op == "sum":
        return over("all", term.args[0], lambda i: smooth(at(term, i), x))
    inside = b.and_(*[smooth(arg, x) for arg in term.args])
    if term.op == "inv":
        return b.and_(inside, b.nonzero(term.args[0]))
    return b.and_(inside, b.positive(term.args[0])) if term.op in ("sqrt", "log") else inside


def rises_at(f: Function, low: Term, high: Term) -> Term:
    """That f's variable, if it lies from `low` to `high`, is at a point where f does not fall."""
    [x] = f.params
    require(x.op == "app" and not x.args and x.sort is Sort.REAL, "not a real variable")
    require(x.data not in low.free | high.free, "an end depends on the variable")
    rises = b.le(b.ZERO, slope(f.body, x))
    return b.implies(b.and_(b.le(low, x), b.le(x, high)), b.and_(rises, smooth(f.body, x)))


@axiom
def mean_value(f: Function, low: Term, high: Term) -> Term:
    throughout = every(f.params[0].data, rises_at(f, low, high))
    return b.implies(b.and_(b.le(low, high), throughout), b.le(f(low), f(high)))
