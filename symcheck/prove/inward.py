"""Replacing part of a goal by a bound on it.

The bound is one that a fact gives, or a function of sums moved inside them, as the triangle, Jensen
and log-sum inequalities do. Samples choose the guess, which is then a goal like any other."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

from ..algebra.polynomials import monomials
from ..kernel import ranges
from ..kernel.facts import Fact
from ..terms import Function, Term, at, substitute, subterms
from ..terms import build as b
from . import ground
from .context import Context, Effort
from .moments import total_of
from .shapes import comparison, has_binder, surface
from .termwise import summed

MAX_DEPTH = 3


def _guesses(context: Context, term: Term) -> Iterator[Term]:
    """For f(sum(a), sum(b), ...): sum(f(a, b, ...)), and sum(w * f(a / w, b / w, ...))."""
    for extreme in (t for t in surface(term) if t.op in ("min", "max") and has_binder(t)):
        yield from (substitute(term, {extreme: option}) for option in extreme.args)
    if term.op == "mul" and term.data == (2,) and 1 < len(parts := monomials(term.args[0])) < 4:
        yield b.linear((b.mul(part, part), len(parts) * weight**2) for part, weight in parts)
    if term.op == "ite" and term.args[0].op == "all" and term.args[1:] == (b.ZERO, b.ONE):
        inner = context.enter(term.args[0].args[0])  # the union bound
        yield total_of(inner, b.indicator(b.not_(at(term.args[0], inner.index))))
    totals = [t for t in surface(term) if t.op == "sum"]
    for count in dict.fromkeys(total.args[0] for total in totals):
        inner = context.enter(count)
        bodies = {t: at(t, inner.index) for t in totals if t.args[0] is count}
        yield total_of(inner, substitute(term, bodies))
        shared = [dict(b.factors(b.primitive(body)[1])) for body in bodies.values()]
        for weight in shared[0]:
            if all(weight in powers for powers in shared) and inner.plausible(b.le(b.ZERO, weight)):
                values = {t: _without(body, weight) for t, body in bodies.items()}
                yield total_of(inner, b.mul(weight, substitute(term, values)))
        values = {t: b.mul(count, body) for t, body in bodies.items()}
        yield b.div(total_of(inner, substitute(term, values)), count)


def _without(term: Term, part: Term) -> Term:
    content, rest = b.primitive(term)
    return b.scale(b.product((t, k - (t is part)) for t, k in b.factors(rest)), content)


def _bounds(context: Context, term: Term) -> Iterator[tuple[Term, int]]:
    """Guesses that the samples put on one side of the term: above it (1) or below (-1)."""
    for guess, side in product(_guesses(context, term) if context.samples() else (), (1, -1)):
        slack = b.scale(b.sub(guess, term), side)
        if context.plausible(b.le(b.ZERO, slack)) and not context.plausible(b.equal(slack, b.ZERO)):
            yield guess, side


def _rest(context: Context, goal: Term, old: Term, new: Term) -> Fact | None:
    """The goal with a part replaced."""
    depth, rest = context.search.replacements, substitute(goal, {old: new})
    if depth >= MAX_DEPTH or not context.samples():
        return None
    context.search.replacements += 1
    try:
        return context.check(rest, Effort.LEMMAS)
    finally:
        context.search.replacements = depth


def under_a_sum(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound the terms of one of the goal's sums, and go on with the sum of the bounds."""
    for total in [t for t in surface(goal) if t.op == "sum"][:4] if comparison(goal) else ():
        inner = context.enter(total.args[0])
        term = at(total, inner.index)
        for guess, side in _bounds(inner, term):
            slack = b.scale(b.sub(guess, term), side)
            outer = _rest(context, goal, total, total_of(inner, guess))
            if outer and (each := inner.prove(b.le(b.ZERO, slack), Effort.LEMMAS)):
                parts = ((side, guess), (-side, term))
                pairs = tuple((b.const(k), Function((inner.index,), t)) for k, t in parts)
                facts = [outer, *summed(inner, slack, each), ranges.linearity(total.args[0], pairs)]
                if found := ground.close(context, goal, Effort.ALGEBRA, facts):
                    return found
    return None


def of_a_sum(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound the logarithm, root or exponential of a sum."""
    for term in [t for t in surface(goal) if t.op in ("log", "sqrt", "exp")][:3]:
        for guess, side in _bounds(context, term):
            ordered = b.le(b.ZERO, b.scale(b.sub(guess, term), side))
            outer = None if ordered is goal else _rest(context, goal, term, guess)
            each = outer and context.prove(ordered, Effort.LEMMAS)
            if (
                outer
                and each
                and (found := ground.close(context, goal, Effort.ALGEBRA, [outer, each]))
            ):
                return found
    return None


def _known_bounds(context: Context, goal: Term) -> Iterator[tuple[Term, Term]]:
    """Atoms of the goal, each with what some instance of a fact bounds it by."""
    for known in filter(None, map(comparison, ground.instances_for(context, goal))):
        for atom, weight in b.summands(known.gap)[1]:
            if atom.op in ("top", "app", "sum") and not atom.integer and atom in surface(goal):
                bound = b.sub(atom, b.scale(known.gap, Fraction(1) / weight))
                if has_binder(bound) and atom not in subterms([bound]):
                    yield atom, bound


def by_a_fact(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Replace a maximum by one of its terms, or a quantity by a sum that bounds it."""
    for atom, bound in islice(dict.fromkeys(_known_bounds(context, goal)), 4):
        outer = _rest(context, goal, atom, bound)
        if outer and (found := ground.close(context, goal, Effort.ALGEBRA, [outer])):
            return found
    return None
