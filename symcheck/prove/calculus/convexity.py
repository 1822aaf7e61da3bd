"""Inequalities with logarithms and convex functions, by tangent lines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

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


def _through(
    joined: Joined, goal: Term, gap: Term, bound: Term, above: Sequence[Fact], effort: Effort
) -> Fact | None:
    """The goal, given that each term is at least `bound`, if the sum of that is at least 0."""
    context, term, index = joined.context, joined.term, joined.inner.index
    total = context.prove(b.le(b.ZERO, joined.inner.total(bound)), effort)
    if not total:
        return None
    slack = b.sub(term, bound)
    parts = tuple((b.ONE, Function((index,), part)) for part in (slack, bound))
    facts = [
        total,
        *summed(joined.inner, slack, above[0]),
        *map(joined.inner.lift, above[1:]),
        ranges.linearity(joined.count, parts),
    ]
    return joined.conclude(goal, gap, facts)


def _log_bounds(context: Context, gap: Term) -> Iterator[tuple[Joined, Term, Term, Term]]:
    """Ways to join the gap whose terms are `weight * log(x) + rest`, with a weight from 0 up."""
    for joined in islice((j for j in joinings(context, gap, True) if j.exact), MAX_JOININGS):
        inner = joined.inner
        for weight, argument, rest in as_logarithms(inner.normal(joined.term)[0]):
            if depends(b.mul(weight, argument), inner.index) and inner.check(b.le(b.ZERO, weight)):
                yield joined, weight, absorbed(inner, weight, argument, rest), b.ZERO
                yield joined, weight, argument, rest
                if any(t.op == "sqrt" for t in subterms([rest])):
                    yield joined, b.scale(weight, 2), b.sqrt(argument), rest


def _tangent_at_one(weight: Term, x: Term, rest: Term) -> Term:
    return b.add(b.mul(weight, b.sub(b.ONE, b.inv(x))), rest)


def gibbs(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound each logarithm in a sum by its tangent at 1, as in Gibbs' inequality."""
    claim = comparison(goal)
    if not claim or claim.kind == "==" or all(t.op != "log" for t in subterms([goal])):
        return None

    def clutter(option: tuple[Joined, Term, Term, Term]) -> int:
        return sum(t.op in ("log", "exp") for t in subterms([_tangent_at_one(*option[1:])]))

    for joined, *parts in sorted(_log_bounds(context, claim.gap), key=clutter)[:MAX_TANGENTS]:
        inner, bound = joined.inner, _tangent_at_one(*parts)
        term, equation = inner.normal(joined.term)
        enough = context.plausible(b.le(b.ZERO, joined.inner.total(bound)))
        if not enough or not inner.plausible(b.le(bound, term)):
            continue
        fact = _log_bound(inner, term, *parts)
        if above := fact and inner.follows(b.le(bound, joined.term), [fact, equation]):
            strict = _strictly(inner, joined.term, *parts) if claim.kind == ">" else []
            if found := _through(joined, goal, claim.gap, bound, [above, *strict], effort):
                return found
    return None


def _strictly(inner: Context, term: Term, weight: Term, x: Term, rest: Term) -> list[Fact]:
    """Away from the point of contact, the term is strictly above the tangent."""
    apart = inner.assume(b.and_(b.lt(b.ZERO, weight), inner.normal(b.not_(b.equal(x, b.ONE)))[0]))
    signs = apart.check(
        b.and_(b.lt(b.ZERO, b.inv(x)), b.not_(b.equal(b.inv(x), b.ONE))), Effort.ALGEBRA
    )
    line = b.lt(b.log(b.inv(x)), b.sub(b.inv(x), b.ONE))
    tangent = apart.follows(line, [signs, numbers.log_tangent(b.inv(x), b.ONE)])
    fact = tangent and by_normal_forms(
        apart, b.lt(_tangent_at_one(weight, x, rest), term), [tangent]
    )
    return [apart.lift(fact)] if fact else []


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


def jensen(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound each term by its tangent at a mean of the data."""
    claim = comparison(goal)
    if not claim or claim.kind == "==":
        return None
    for joined in islice((j for j in joinings(context, claim.gap, True) if j.exact), MAX_JOININGS):
        inner, term = joined.inner, joined.term
        data = [t for t in surface(term) if t.op in ("app", "sum") and depends(t, inner.index)]
        data = [t for t in data if t.sort is Sort.REAL][:MAX_DATA]
        for x in data:
            for weight in (b.ONE, *[w for w in data if w is not x]):
                mean = b.div(joined.inner.total(b.mul(weight, x)), joined.inner.total(weight))
                point = context.normal(mean)[0]
                slope = _slope_at(term, x, point)
                line = b.add(substitute(term, {x: point}), b.mul(slope, b.sub(x, point)))
                if line is term or not context.plausible(b.le(b.ZERO, joined.inner.total(line))):
                    continue
                above = inner.plausible(b.le(line, term)) and _tangent(inner, line, term, x, point)
                if above and (
                    found := _through(joined, goal, claim.gap, line, [above], Effort.ALGEBRA)
                ):
                    return found
    return None


def _tangent(inner: Context, line: Term, term: Term, x: Term, point: Term) -> Fact | None:
    goal = b.le(line, term)
    laws = []
    for atom in surface(term):
        if atom.op in ("exp", "log") and x in surface(atom):
            here, there = atom.args[0], substitute(atom.args[0], {x: point})
            if atom.op == "exp":
                laws.append(numbers.exp_tangent(here, there))
            else:
                laws += [numbers.log_tangent(here, there), numbers.log_tangent(there, here)]
    if not laws:
        return inner.prove(goal, Effort.ALGEBRA)
    return ground.close(inner, goal, Effort.ALGEBRA, laws) or by_normal_forms(inner, goal, laws)
