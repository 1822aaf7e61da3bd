"""Closing a goal with inequalities between its sums, the cheapest kinds first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from ...kernel.facts import Fact
from ...terms import Term
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import (
    sums,
)
from ..ground.products import independent
from . import moments, quadratic

MAX_LEMMAS = 10


def _relevant(context: Context, goal: Term) -> list[Term]:
    """The normal sums of the goal, then those of the hypotheses."""
    own = set(sums(goal))
    near = [f for f in ground.instances_for(context, goal) if not own.isdisjoint(sums(f))]
    formulas = (goal, *near, *[fact.formula for fact in context.facts()])
    totals = dict.fromkeys(total for formula in formulas for total in sums(formula))
    return [t for t in totals if set(sums(context.normal(t)[0])) <= {t}]


def _written(context: Context, goal: Term, totals: Sequence[Term]) -> list[Term]:
    """The sums of the goal as written, and those that were multiplied out on the way to it."""
    seen = [t for outer in context.chain() for t in outer.cache.get("written sums", ())]
    made = [(t, set(sums(context.normal(t)[0]))) for t in seen[:40] if t.op == "sum"]
    return [*sums(goal), *[t for t, parts in made if len(parts) > 1 and parts <= set(totals)]]


def _affordable(context: Context) -> bool:
    """Lemmas take many cheap calls, so they may overdraw the tactic's allowance once."""
    search = context.search
    return search.calls <= search.limit + search.round.allowance


def _tidy(context: Context, lemmas: Iterable[Fact | None]) -> list[Fact]:
    affordable = takewhile(lambda _: _affordable(context), lemmas)
    normal = (context.normal_fact(lemma) for lemma in affordable if lemma)
    return list({fact.formula: fact for fact in normal if fact.formula is not b.TRUE}.values())


def with_lemmas(context: Context, goal: Term, effort: Effort) -> Fact | None:
    form, equation = context.normal(goal)
    if form is not goal and 1 < len(sums(goal)) < 8:
        # As written, a goal often has fewer unknowns and a lower degree.
        direct = list(filter(None, quadratic.between_sums(context, sums(goal))))[:4]
        if direct and (found := ground.close(context, goal, Effort.ALGEBRA, direct)):
            return found
    totals = _relevant(context, form)
    for lemmas, nonlinear in _selections(context, goal, totals) if totals else ():
        if not _affordable(context):
            break
        method = ground.close if nonlinear else ground.linear
        if lemmas and (found := method(context, form, Effort.ALGEBRA, lemmas)):
            return context.follows(goal, [found, equation])
    return None


def _selections(
    context: Context, goal: Term, totals: Sequence[Term]
) -> Iterator[tuple[list[Fact], bool]]:
    """Sets of lemmas to try, and whether with nonlinear reasoning too."""

    def strangers(terms: Iterable[Term]) -> int:
        return len({t for term in terms for t in sums(context.normal(term)[0])} - set(totals))

    found = quadratic.splits(
        context, list(dict.fromkeys([*_written(context, goal, totals), *totals]))
    )
    novelty = {id(split): strangers(quadratic.inner_products(split)) for split in found}
    found.sort(key=lambda split: novelty[id(split)])
    closed = [split for split in found if not novelty[id(split)]]
    if not sums(goal):  # a squared length that comes to 0 says something of each entry
        lengths = [total for split in closed for total in quadratic.squared_lengths(split)]
        yield [context.normal(t)[1] for t in lengths if context.normal(t)[0] is b.ZERO], False
    products = _tidy(context, map(quadratic.cauchy_schwarz, closed))
    yield products, False
    linear = _tidy(context, moments.linear_lemmas(context, totals))
    linear += [
        f
        for f in _tidy(context, moments.equation_lemmas(context, totals))
        if not strangers([f.formula])
    ]
    squares = _tidy(
        context, (fact for split in closed for fact in quadratic.squares(context, split))
    )
    linear = independent(context, linear)
    yield [*linear, *squares], True
    products = _tidy(context, [*products, *quadratic.between_sums(context, totals)])[:MAX_LEMMAS]
    yield [*products, *linear], False
    for lemma in products:
        yield [lemma, *linear], True
    if len(products) > 1:
        yield [*products, *linear], True
    for split in found[len(closed) : len(closed) + 4]:
        yield [*_tidy(context, [quadratic.cauchy_schwarz(split)]), *linear], True
