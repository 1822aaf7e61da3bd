"""Sums that read their data through distinct positions."""

from __future__ import annotations

from collections.abc import Iterator

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, substitute
from ...terms import build as b
from ...terms.binders import over
from ..goals.context import Context
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import MARK, accesses, depends, offset, size, surface
from . import equations


def _injections(context: Context) -> list[tuple[Term, Function, Term, Fact]]:
    """Each list of indices that the hypotheses show to be distinct, with the range it lies in."""

    def find() -> list[tuple[Term, Function, Term, Fact]]:
        found = []
        for fact in context.hypotheses:
            if fact.formula.op != "all" or (bound := _upper_bound(at(fact.formula, MARK))) is None:
                continue
            count, listed = fact.formula.args[0], Function((MARK,), bound[0])
            if known := context.check(ranges.injects(count, listed, bound[1])):
                found.append((count, listed, bound[1], known))
        return found

    outer = _injections(context.parent) if context.parent else []
    return [*outer, *context.remember("injections", find)]


def _upper_bound(formula: Term) -> tuple[Term, Term] | None:
    """If the formula says `xs[index] < limit`, those two terms."""
    negated = formula.op == "not"
    core = formula.args[0] if negated else formula
    if core.op != "le" or not core.args[0].integer:
        return None
    gap = b.sub(b.ONE, core.args[0]) if negated else core.args[0]
    for part, weight in b.summands(gap)[1]:
        limit = b.add(b.sub(part, gap), b.ONE)
        if weight == 1 and part.op == "app" and MARK in part.args and not depends(limit, MARK):
            return part, limit
    return None


def learn_images(context: Context) -> None:
    """Learn how many positions a list of distinct indices reaches."""
    for count, listed, limit, known in _injections(context) if context.parent is None else ():
        one = Function((MARK,), b.ONE)
        hits = over("sum", limit, lambda i: b.indicator(ranges.reached(count, listed, i)))
        sized = context.check(b.le(b.ZERO, limit))
        reached = over("all", limit, lambda i: ranges.reached(count, listed, i))
        facts = [known, sized, ranges.pigeonhole(count, listed, limit)]
        for goal in (b.le(count, limit), b.implies(b.equal(count, limit), reached)):
            if fact := context.follows(goal, facts):
                context.learn(fact)
        law = ranges.image(count, listed, limit, one)
        if fact := context.follows(b.equal(b.maximum(count, b.ZERO), hits), [known, law]):
            context.learn(context.normal_fact(fact))
    equations.forget(context)


def onto(context: Context, count: Term, listed: Function, limit: Term, known: Fact) -> Fact | None:
    """That positions which are known to be distinct reach their whole range, if it is as long."""
    full = context.check(b.equal(count, limit))
    reached = over("all", limit, lambda i: ranges.reached(count, listed, i))
    law = ranges.pigeonhole(count, listed, limit)
    return full and context.follows(reached, [known, full, context.check(b.le(b.ZERO, limit)), law])


def through_injection(context: Context, total: Term) -> Iterator[Rewrite | None]:
    """A sum that reads its data through distinct positions, as one over those that are reached."""
    place, count = b.variable("place"), total.args[0]
    options = [
        (f, limit) for n, f, limit, _ in _injections(context) if context.normal(n)[0] is count
    ]
    for slot, index in accesses(at(total, MARK)):
        extent = context.search.extent(slot)
        if extent and depends(index, MARK) and not offset(index, MARK) and _is_arithmetic(index):
            options.append((Function((MARK,), index), extent))
    for listed, limit in options:
        value = Function((place,), substitute(at(total, MARK), {listed.body: place}))
        if depends(value.body, MARK) or not (
            known := context.check(ranges.injects(count, listed, limit))
        ):
            continue
        hit = ranges.reached(count, listed, place)
        image = over("sum", limit, Function((place,), b.ite(hit, value.body, b.ZERO)))
        if reaches_all := onto(context, count, listed, limit, known):
            context.publish(context.normal_fact(reaches_all))
        yield rewrite(context, total, image, known, ranges.image(count, listed, limit, value))


def _is_arithmetic(index: Term) -> bool:
    return all(
        t is MARK or not depends(t, MARK) for t in surface(index) if t.op in ("app", "first", "sum")
    )


def by_fibres(context: Context, total: Term) -> Iterator[Rewrite | None]:
    """Group a sum by the value that it reads, if a division by that value's count then cancels."""
    count, body = total.args[0], at(total, MARK)
    if all(base.op != "inv" for base, _ in b.factors(body)):
        return
    place = b.variable("place")
    for listed, limit in _bounded(context, count):
        value = substitute(body, {listed: place})
        if not depends(value, MARK):
            cell = Function((MARK, place), b.mul(b.indicator(b.equal(listed, place)), value))
            law = ranges.swap(count, limit, cell)
            grouped = over("sum", limit, lambda c: over("sum", count, lambda k: cell(k, c)))
            direct = over("sum", count, lambda k: over("sum", limit, lambda c: cell(k, c)))
            form, equation = context.normal(grouped)
            if size(form) < size(total):
                yield rewrite(context, total, form, law, equation, context.normal(direct)[1])


def _bounded(context: Context, count: Term) -> Iterator[tuple[Term, Term]]:
    for fact in context.all_hypotheses():
        if fact.formula.op == "all" and fact.formula.args[0] is count:
            yield from filter(None, [_upper_bound(at(fact.formula, MARK))])
