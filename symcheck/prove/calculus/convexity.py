"""Inequalities with logarithms and convex functions, by tangent lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from ...kernel import calculus, numbers, ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, rebuild, substitute, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import comparison, depends, surface
from ..sums.termwise import Joined, joinings
from .monotone import absorbed, as_logarithms, by_normal_forms

MAX_JOININGS = 12
MAX_TANGENTS = 6  # that Gibbs' inequality tries
MAX_DATA = 4  # terms at whose mean a tangent is taken


def _log_bound(inner: Context, term: Term, weight: Term, argument: Term, rest: Term) -> Fact | None:
    """That the term, `weight * log(argument) + rest`, is at least its tangent at 1."""
    goal = b.le(_tangent_at_one(weight, argument, rest), term)
    some, none = inner.assume(b.lt(b.ZERO, weight)), inner.assume(b.le(weight, b.ZERO))
    positive = some.check(b.lt(b.ZERO, b.inv(argument)))
    line = b.le(b.log(b.inv(argument)), b.sub(b.inv(argument), b.ONE))
    tangent = positive and some.follows(
        line, [positive, numbers.log_tangent(b.inv(argument), b.ONE)]
    )
    inside = tangent and by_normal_forms(some, goal, [tangent])
    outside = inside and none.prove(goal, Effort.ALGEBRA)
    if not inside or not outside:
        return None
    return inner.follows(goal, [some.lift(inside), none.lift(outside)])


class Tangent(NamedTuple):
    """A line below each term of a sum."""

    joined: Joined
    line: Term
    prove: Callable[[], Fact | None]  # that it is
    most: Effort = Effort.ALGEBRA  # for the sum of the lines


def by_tangents(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound each term of a sum by a tangent whose own sum is at least 0."""
    claim = comparison(goal)
    if not claim or claim.kind == "==":
        return None
    at_means = _at_means(context, claim.gap) if effort >= Effort.LEMMAS else ()
    for joined, line, prove, most in chain(_at_one(context, claim.gap), at_means):
        inner, enough = joined.inner, b.le(b.ZERO, joined.inner.total(line))
        is_likely = context.plausible(enough) and inner.plausible(b.le(line, joined.term))
        if is_likely and (above := prove()) and (total := context.prove(enough, min(effort, most))):
            slack = b.sub(joined.term, line)
            parts = tuple((b.ONE, Function((inner.index,), part)) for part in (slack, line))
            facts = [total, *summed(inner, slack, above), ranges.linearity(joined.count, parts)]
            if found := joined.conclude(goal, claim.gap, facts):
                return found
    return None


def _exact(context: Context, gap: Term) -> Iterator[Joined]:
    return islice((j for j in joinings(context, gap, True) if j.exact), MAX_JOININGS)


def _log_bounds(context: Context, gap: Term) -> Iterator[tuple[Joined, Term, Term, Term]]:
    """Ways to join the gap whose terms are `weight * log(x) + rest`, with a weight from 0 up."""
    for joined in _exact(context, gap):
        inner = joined.inner
        for weight, argument, rest in as_logarithms(inner.normal(joined.term)[0]):
            if depends(b.mul(weight, argument), inner.index) and inner.check(b.le(b.ZERO, weight)):
                yield joined, weight, absorbed(inner, weight, argument, rest), b.ZERO
                yield joined, weight, argument, rest
                if any(t.op == "sqrt" for t in subterms([rest])):
                    yield joined, b.scale(weight, 2), b.sqrt(argument), rest


def _tangent_at_one(weight: Term, x: Term, rest: Term) -> Term:
    return b.add(b.mul(weight, b.sub(b.ONE, b.inv(x))), rest)


def _at_one(context: Context, gap: Term) -> Iterator[Tangent]:
    """The tangents of logarithms at 1, as in Gibbs' inequality."""

    def clutter(option: tuple[Joined, Term, Term, Term]) -> int:
        return sum(t.op in ("log", "exp") for t in subterms([_tangent_at_one(*option[1:])]))

    def prove(joined: Joined, *parts: Term) -> Fact | None:
        term, equation = joined.inner.normal(joined.term)
        fact = _log_bound(joined.inner, term, *parts)
        above = b.le(_tangent_at_one(*parts), joined.term)
        return fact and joined.inner.follows(above, [fact, equation])

    if any(t.op == "log" for t in subterms([gap])):
        for joined, *parts in sorted(_log_bounds(context, gap), key=clutter)[:MAX_TANGENTS]:
            line = _tangent_at_one(*parts)
            yield Tangent(joined, line, partial(prove, joined, *parts), Effort.INDUCTION)


def _slope_at(term: Term, x: Term, point: Term) -> Term:
    """The derivative by an atom outside binders; at a kink, that of one side."""
    t = b.variable("tangent", Sort.REAL)

    def smoothed(part: Term) -> Term:
        if part is x or x not in surface(part):
            return t if part is x else part
        if part.sort is Sort.BOOL:
            return substitute(part, {x: point})
        args = [smoothed(arg) for arg in part.args]
        if part.op not in ("max", "min", "abs"):
            return rebuild(part, args)
        other = b.neg(args[0]) if part.op == "abs" else args[1]
        return b.ite(smoothed(b.equal(part, part.args[0])), args[0], other)

    return substitute(calculus.slope(smoothed(term), t), {t: point})


def _at_means(context: Context, gap: Term) -> Iterator[Tangent]:
    """The tangents at a mean of the data, as in Jensen's inequality."""
    for joined in _exact(context, gap):
        inner, term = joined.inner, joined.term
        data = [t for t in surface(term) if t.op in ("app", "sum") and depends(t, inner.index)]
        data = [t for t in data if t.sort is Sort.REAL][:MAX_DATA]
        for x in data:
            for weight in (b.ONE, *[w for w in data if w is not x]):
                point = context.normal(b.div(inner.total(b.mul(weight, x)), inner.total(weight)))[0]
                slope = _slope_at(term, x, point)
                line = b.add(substitute(term, {x: point}), b.mul(slope, b.sub(x, point)))
                if line is not term:
                    yield Tangent(joined, line, partial(_above, inner, line, term, x, point))


def _above(inner: Context, line: Term, term: Term, x: Term, point: Term) -> Fact | None:
    goal = b.le(line, term)
    exponents = [t.args[0] for t in surface(term) if t.op == "exp" and x in surface(t)]
    laws = [numbers.exp_tangent(here, substitute(here, {x: point})) for here in exponents]
    if not laws:
        return inner.prove(goal, Effort.ALGEBRA)
    return ground.close(inner, goal, Effort.ALGEBRA, laws) or by_normal_forms(inner, goal, laws)
