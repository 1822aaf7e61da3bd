"""Multiples of what holds of each entry, summed: from `v <= top`, that `p @ v <= top * p.sum()`.

Only products that speak of the sums at hand are taken. The solver finds how much of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product

from ...algebra.polynomials import expand, monomials
from ...kernel.facts import Fact
from ...terms import Term, at
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import comparison, depends, sums, surface
from .moments import sum_up

MAX_PRODUCTS = 14
MAX_SUMS = 16
MAX_TRADES = 2  # products that bring in one new sum


def by_weights(context: Context, goal: Term, effort: Effort) -> Fact | None:
    form, equation = context.normal(goal)
    known = [fact.formula for fact in context.facts()]
    formulas = (form, *ground.instances_for(context, form), *known)
    stated = [total for formula in formulas for total in sums(formula)][:MAX_SUMS]
    forms = [context.normal(total) for total in dict.fromkeys(stated)]
    totals = list(dict.fromkeys(t for value, _ in forms for t in sums(value)))
    facts = []
    for count in dict.fromkeys(total.args[0] for total in totals):
        inner = context.enter(count)
        bodies = [at(total, inner.index) for total in totals if total.args[0] is count]
        for term in islice(dict.fromkeys(_products(inner, bodies)), MAX_PRODUCTS):
            facts.append(sum_up(context, inner, term, Effort.SIGNS))
    if not any(facts):
        return None
    proved = [*filter(None, facts), *[fact for _, fact in forms if fact.formula is not b.TRUE]]
    found = ground.close(context, form, Effort.ALGEBRA, proved)
    return found and context.follows(goal, [found, equation])


def _moving(inner: Context, polynomial: Term) -> set[Term]:
    """The part of each monomial that changes with the index."""
    return {
        b.product(pair for pair in b.factors(part) if depends(pair[0], inner.index))
        for part, _ in monomials(expand(polynomial))
    }


def _limits(inner: Context, bodies: Sequence[Term]) -> list[Term]:
    """What the facts keep from being negative at each index."""
    found = []
    for formula in ground.instances_for(inner, b.le(b.ZERO, b.add(*bodies))):
        known = comparison(formula)
        if known and known.kind != "==" and not known.gap.integer:
            gaps = [known.gap]
            for part, weight in b.summands(known.gap)[1]:
                if part.op == "abs" and weight < 0 and depends(part, inner.index):
                    rest = b.linear([(known.gap, 1), (part, -weight)])
                    gaps += [b.linear([(rest, 1), (part.args[0], k)]) for k in (weight, -weight)]
            found += [gap for gap in gaps if depends(gap, inner.index)]
    return [gap for gap in dict.fromkeys(found) if inner.plausible(b.le(b.ZERO, gap))]


def _products(inner: Context, bodies: Sequence[Term]) -> Iterator[Term]:
    limits = _limits(inner, bodies)
    factors = dict.fromkeys(base for body in bodies for base, _ in b.factors(body))
    weights = [b.ONE, *[t for t in factors if inner.plausible(b.le(b.ZERO, t))], *limits]
    known, loose = {b.ONE, *bodies, *weights}, dict[Term, set[Term]]()
    for weight, limit in product(weights, limits):
        parts = _moving(inner, b.mul(weight, limit))
        if len(parts) > 1 and not parts.isdisjoint(bodies):
            if parts <= known:
                yield b.mul(weight, limit)
            elif len(parts - known) == 1 and len(_moving(inner, limit) - {b.ONE}) > 1:
                loose[b.mul(weight, limit)] = parts  # p * (top - u + v) trades p @ u for p @ v
    for term, parts in islice(loose.items(), MAX_TRADES):
        known |= parts
        yield term
    for x, y in combinations([t for t in bodies if t.integer], 2):  # counts of disjoint sets
        excess = b.sub(b.add(x, y), b.ONE)
        yield from (excess, b.neg(excess), b.sub(x, y), b.sub(y, x))
    # The positive and the negative part of g weigh the two ends of a range, for a sum of g * v.
    for size in (t for t in dict.fromkeys(t for body in bodies for t in surface(body))):
        for sign, limit in product((1, -1), limits) if size.op == "abs" else ():
            parts = _moving(inner, b.mul(size.args[0], limit))
            if parts <= known | _moving(inner, size.args[0]) and not parts.isdisjoint(bodies):
                yield b.mul(b.add(size, b.scale(size.args[0], sign)), limit)
