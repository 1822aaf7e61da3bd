"""Gathers products, outward from those that share a monomial with the goal, until some give it.

It is how `v <= r + gamma * p @ v` is weighed by an occupancy, or a chain is shown to contract. Only
the products that the linear program uses are proved."""

from __future__ import annotations

from collections import Counter
from heapq import heappop, heappush
from itertools import count
from operator import le

from ...algebra.polynomials import monomials
from ...kernel.facts import Fact
from ...terms import Term, subterms
from ...terms import build as b
from ..goals.context import Context, Effort
from ..goals.shapes import Comparison, comparison
from ..ground.products import combination
from .covers import Covers, Factors, Product, opened
from .premises import Premise, Spans, is_flag, is_number, polynomial, premises
from .proving import cleared, divided, proved

FIRST_BATCH = 24  # products, before the solver is first asked; each later batch doubles them
PRODUCTS_PER_WORK = 400
MAX_PRODUCTS = 3000
MAX_FACTORS = 2  # by which the goal may be multiplied, such as `1 - gamma`
CURVED = {"exp", "log", "sqrt", "prod"}  # a goal with one is left to the chains of bounds
# A product costs 1 more than the one that it comes from, and these on top.
SECOND_PREMISE, REPEATED_PREMISE, NEW_MONOMIAL = 2, 4, 0.5

Need = tuple[Term, bool]  # a monomial, and whether with a positive coefficient
Path = tuple[Premise, ...]  # those on the way from the goal


class _Search:
    def __init__(self, context: Context, claim: Comparison) -> None:
        gap = cleared(context, polynomial(context, claim.gap)[0])
        formulas = [fact.formula for fact in context.all_hypotheses()]
        stated = premises(formulas, cleared(context, claim.gap))
        self.context, self.claim, self.covers = context, claim, Covers(context, stated)
        self.products: dict[Comparison, Product] = {}  # by what each says, as a polynomial
        self.needs: set[Need] = set()
        self.queued: set[Product] = set()
        self.queue: list[tuple[float, int, Product, Term, Path]] = []
        self.order, self.taken = count(), 0
        numbers = [p.gap for p in stated if p.gap.op == "add" and not p.spans and is_number(p.gap)]
        factors = [x for x in numbers if x.free.isdisjoint(gap.free)]
        factors = [x for x in factors if context.check(b.positive(x), Effort.LOOKUP)]
        self.goals = [b.mul(gap, x) for x in (b.ONE, *factors[:MAX_FACTORS])]
        self.forms = [claim._replace(gap=polynomial(context, goal)[0]) for goal in self.goals]
        # Else a fixed point would be unrolled for ever: no monomial is bulkier than the given ones.
        given = [opened(part, "summed") for f in self.forms for part, _ in monomials(f.gap)]
        given += [((*p.premise.spans, *p.spans), p.factors) for p in self.covers.patterns]
        self.most = tuple(map(max, zip((0, 0, 0), *(_bulk(*each) for each in given), strict=True)))
        for cost, form in enumerate(self.forms):
            for need in _signs(form):
                self._want(need, bool(cost), ())

    def _want(self, need: Need, cost: float, path: Path) -> None:
        self.needs.add(need)
        for product, used in self.covers.of(*need):
            if product not in self.queued and (product.is_equation or self.claim.kind != "=="):
                self.queued.add(product)
                total = cost + min(len(used), 1) + SECOND_PREMISE * (len(used) > 1)
                total += REPEATED_PREMISE * any(each in path for each in used)
                heappush(self.queue, (total, next(self.order), product, need[0], (*path, *used)))

    def _take(self) -> None:
        cost, _, product, source, path = heappop(self.queue)
        self.taken += 1
        self.context.search.seconds()
        form = Comparison(polynomial(self.context, product.total())[0], ">=")
        needs = ((part, not sign) for part, sign in _signs(form) if part is not source)
        new = [need for need in needs if need not in self.needs]
        if all(all(map(le, _bulk(*opened(part, "summed")), self.most)) for part, _ in new):
            self.products.setdefault(
                form._replace(kind="==") if product.is_equation else form, product
            )
            for need in new:
                self._want(need, cost + len(new) * NEW_MONOMIAL, path)

    def run(self, most: int) -> Fact | None:
        while self.queue and self.taken < most:
            end = min(most, max(FIRST_BATCH, 2 * self.taken))
            while self.queue and self.taken < end:
                self._take()
            for goal, form in zip(self.goals, self.forms, strict=True):
                if found := self._solve(goal, form):
                    return found
        return None

    def _solve(self, goal: Term, form: Comparison) -> Fact | None:
        context = self.context
        while (useful := _cancelling(form, list(self.products))) is not None:
            if (used := combination(context, form, useful)) is None:
                return None
            facts = [proved(context, self.products[each]) for each in used]
            if all(facts):
                totals = [goal, *(self.products[each].total() for each in used)]
                facts += [polynomial(context, total)[1] for total in totals]
                return context.follows(form.about(goal), facts)
            for each, fact in zip(used, facts, strict=True):
                if not fact:
                    del self.products[each]
        return None


def _bulk(spans: Spans, factors: Factors) -> tuple[int, ...]:
    """How many indices a monomial has, its highest power of a plain number, and how many flags."""
    degree = max((factors.count(each) for each in factors if is_number(each)), default=0)
    return len(spans), degree, sum(map(is_flag, factors))


def _signs(form: Comparison) -> list[Need]:
    signs = [(part, weight > 0) for part, weight in b.summands(form.gap)[1]]
    return signs + [(part, not sign) for part, sign in signs if form.kind == "=="]


def _cancelling(goal: Comparison, known: list[Comparison]) -> list[Comparison] | None:
    """Those whose every monomial another can cancel; None if that leaves one of the goal's."""
    denied = goal._replace(gap=b.neg(goal.gap))
    rows = {each: _signs(each) for each in (*known, denied)}

    def is_cancelled(each: Comparison) -> bool:
        is_equation = each.kind == "=="  # then it offers both signs itself, and serves either way
        met = [offers[part, not sign] > is_equation for part, sign in rows[each]]
        return all(met[: len(met) // 2]) or all(met[len(met) // 2 :]) if is_equation else all(met)

    while denied in rows:
        offers = Counter(need for row in rows.values() for need in row)
        kept = {each: row for each, row in rows.items() if is_cancelled(each)}
        if len(kept) == len(rows):
            return [each for each in known if each in kept]
        rows = kept
    return None


def by_multipliers(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Goes on from where it last stopped on this goal."""
    claim, state = comparison(goal), context.search
    if not claim or claim.kind == ">" or claim.gap.integer or state.is_guessing:
        return None
    own = {part.op for part in subterms([goal])}
    stated = {part.op for part in subterms(fact.formula for fact in context.all_hypotheses())}
    if own & CURVED or "sum" not in own | stated:
        return None
    search: _Search = context.remember(("multipliers", goal), lambda: _Search(context, claim))
    found = search.run(min(PRODUCTS_PER_WORK * state.round.work, MAX_PRODUCTS))
    return found and divided(context, goal, [found, polynomial(context, claim.gap)[1]])
