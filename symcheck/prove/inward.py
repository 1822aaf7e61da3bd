"""Moving a function of sums inside them, as the triangle, Jensen and log-sum inequalities do.

Samples choose the guess; the inequality itself is then a goal like any other."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ..kernel import ranges
from ..kernel.facts import Fact
from ..terms import Function, Term, at, substitute
from ..terms import build as b
from . import ground
from .context import Context, Effort
from .moments import total_of
from .shapes import (
    comparison,
    surface,
)
from .termwise import summed


def _guesses(context: Context, term: Term) -> Iterator[Term]:
    """For f(sum(a), sum(b), ...): sum(f(a, b, ...)), and sum(w * f(a / w, b / w, ...))."""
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


def _without(term: Term, part: Term) -> Term:
    content, rest = b.primitive(term)
    return b.scale(b.product((t, k - (t is part)) for t, k in b.factors(rest)), content)


def under_a_sum(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Bound the terms of one of the goal's sums, and go on with the sum of the bounds."""
    claim = comparison(goal)
    for total in [t for t in surface(goal) if t.op == "sum"][:4] if claim else ():
        inner = context.enter(total.args[0])
        term = at(total, inner.index)
        for guess, upper in product(_guesses(inner, term), (True, False)):
            bound, slack = total_of(inner, guess), b.sub(*(guess, term)[:: 1 if upper else -1])
            rest = substitute(goal, {total: bound})
            hopeful = context.samples() and not inner.plausible(b.equal(slack, b.ZERO))
            if not (hopeful and inner.plausible(b.le(b.ZERO, slack)) and context.plausible(rest)):
                continue
            outer = context.prove(rest, min(effort, Effort.LEMMAS))
            each = outer and inner.prove(b.le(b.ZERO, slack), Effort.LEMMAS)
            if each:
                pairs = [
                    (b.const(k), Function((inner.index,), t)) for k, t in ((1, guess), (-1, term))
                ]
                pairs = pairs if upper else [(b.neg(k), f) for k, f in pairs]
                facts = [*summed(inner, slack, each), ranges.linearity(total.args[0], tuple(pairs))]
                if outer and (
                    found := ground.close(context, goal, Effort.ALGEBRA, [outer, *facts])
                ):
                    return found
    return None
