"""Gathers products, outward from those that share a monomial with the goal, until some give it.

It is how `v <= r + gamma * p @ v` is weighed by an occupancy, or a chain is shown to contract. Only
the products that the linear program uses are proved."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count
from operator import le

from ...algebra.polynomials import atoms, expand, monomials
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Term, substitute, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import Comparison, comparison, depends, surface
from ..ground.products import combination
from .covers import Covers, Factors, Product, opened
from .premises import Premise, Spans, is_flag, polynomial, premises, stated_in

FIRST_BATCH = 24  # products, before the solver is first asked; each later batch doubles them
PRODUCTS_PER_WORK = {Effort.ALGEBRA: 200, Effort.LEMMAS: 400}
MAX_PRODUCTS = 3000
MAX_FACTORS = 2  # by which the goal may be multiplied, such as `1 - gamma`
CURVED = ("exp", "log", "sqrt", "prod")  # a goal with one is left to the chains of bounds
# A product costs 1 more than the one that it comes from, and these on top.
SECOND_PREMISE, REPEATED_PREMISE, NEW_MONOMIAL = 2, 4, 0.5

Need = tuple[Term, bool]  # a monomial, and whether with a positive coefficient
Path = tuple[Premise, ...]  # those on the way from the goal


class _Search:
    def __init__(self, context: Context, claim: Comparison) -> None:
        cleared = _cleared(context, polynomial(context, claim.gap)[0])
        formulas = [fact.formula for fact in context.all_hypotheses()]
        stated = premises(formulas, _cleared(context, claim.gap))
        self.context, self.claim, self.covers = context, claim, Covers(context, stated)
        self.products: dict[Comparison, Product] = {}  # by what each says, as a polynomial
        self.needs: set[Need] = set()
        self.queued: set[Product] = set()
        self.queue: list[tuple[float, int, Product, Term, Path]] = []
        self.order, self.taken = count(), 0
        numbers = [p.gap for p in stated if p.gap.op == "add" and not p.spans and _is_number(p.gap)]
        factors = [x for x in numbers if x.free.isdisjoint(cleared.free)]
        factors = [x for x in factors if context.check(b.positive(x), Effort.LOOKUP)]
        self.goals = [b.mul(cleared, x) for x in (b.ONE, *factors[:MAX_FACTORS])]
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
            facts = [_proved(context, self.products[each]) for each in used]
            if all(facts):
                totals = [goal, *(self.products[each].total() for each in used)]
                facts += [polynomial(context, total)[1] for total in totals]
                return context.follows(form.about(goal), facts)
            for each, fact in zip(used, facts, strict=True):
                if not fact:
                    del self.products[each]
        return None


def _bulk(spans: Spans, factors: Factors) -> tuple[int, ...]:
    """How many indices, plain numbers and flags a monomial has."""
    return len(spans), sum(map(_is_number, factors)), sum(map(is_flag, factors))


def _signs(form: Comparison) -> list[Need]:
    signs = [(part, weight > 0) for part, weight in b.summands(form.gap)[1]]
    return signs + [(part, not sign) for part, sign in signs if form.kind == "=="]


def _cancelling(goal: Comparison, known: list[Comparison]) -> list[Comparison] | None:
    """Those whose every monomial another can cancel; None if one of the goal's is in none."""
    rows = {each: _signs(each) for each in known}
    wanted = [(part, not sign) for part, sign in _signs(goal)]
    while True:
        offers = Counter([*wanted, *(need for row in rows.values() for need in row)])
        kept = {
            each: row
            for each, row in rows.items()
            if all(offers[part, not sign] > (each.kind == "==") for part, sign in row)
        }
        if len(kept) == len(rows):
            is_met = all(offers[need] > (goal.kind == "==") for need in _signs(goal))
            return list(kept) if is_met else None
        rows = kept


def _proved(context: Context, product: Product) -> Fact | None:
    facts: Sequence[Fact | None]
    if product.spans:
        (size, index), *rest = product.spans
        inner = context.enter(size)
        new = {index: inner.index}
        spans = tuple((substitute(n, new), i) for n, i in rest)
        each = product._replace(
            spans=spans, factors=tuple(substitute(f, new) for f in product.factors)
        )
        fact = _proved(inner, each)
        facts = [*summed(inner, each.total(), fact)] if fact else [None]
    else:
        odd = [f for f in dict.fromkeys(product.factors) if product.factors.count(f) % 2]
        signs = [b.le(b.ZERO, factor) for factor in odd]
        signs = [b.equal(product.factors[0], b.ZERO)] if product.is_equation else signs
        facts = [_shown(context, sign) for sign in signs]
    goal = (b.equal if product.is_equation else b.le)(b.ZERO, product.total())
    return context.follows(goal, facts) if all(facts) else None


def _shown(context: Context, sign: Term) -> Fact | None:
    """The index at which a maximum is attained lies in its range."""
    tops = (t for t in subterms([sign]) if t.op == "top" and not t.loose)
    return ground.linear(context, sign, Effort.SIGNS, list(map(ranges.top_attained, tops)))


def _is_number(term: Term) -> bool:
    return all(part.op in ("add", "mul") or not part.args for part in subterms([term]))


def _cleared(context: Context, gap: Term) -> Term:
    """Times each number that it divides by, such as `1 - gamma`, made positive."""
    for atom in atoms(gap):
        for sign in (1, -1) if atom.op == "inv" and _is_number(atom.args[0]) else ():
            if context.check(b.positive(bottom := b.scale(atom.args[0], sign)), Effort.SIGNS):
                rows = [(dict(b.factors(part)), w) for part, w in monomials(expand(gap))]
                powers = [row.pop(atom, 0) for row, _ in rows]
                gap = b.linear(
                    (b.product([*row.items(), (bottom, max(powers) - k)]), w * sign**k)
                    for (row, w), k in zip(rows, powers, strict=True)
                )
    return gap


def has_tied_data(context: Context) -> bool:
    """Whether a hypothesis ties each entry to a sum, as `v == r + gamma * p @ v` does. The other
    tactics are slow to fail there."""

    def is_tie(premise: Premise) -> bool:
        reads = [t for t in surface(premise.gap) if t.op == "app" and t.args]
        totals = [t for t in subterms([premise.gap]) if t.op == "sum"]
        indices = [index for _, index in premise.spans if any(depends(t, index) for t in totals)]
        return any(depends(read, index) for read in reads for index in indices)

    def find() -> bool:
        return any(is_tie(p) for fact in context.all_hypotheses() for p in stated_in(fact.formula))

    return bool(context.remember("tied", find))


def by_multipliers(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Goes on from where it last stopped on this goal."""
    claim, state = comparison(goal), context.search
    stated = [goal, *(fact.formula for fact in context.all_hypotheses())]
    if not claim or claim.kind == ">" or claim.gap.integer or state.is_guessing:
        return None
    if not any(part.op == "sum" for part in subterms(stated)) or any(
        part.op in CURVED for part in subterms([goal])
    ):
        return None
    search: _Search = context.remember(("multipliers", goal), lambda: _Search(context, claim))
    found = search.run(
        min(PRODUCTS_PER_WORK[min(effort, Effort.LEMMAS)] * state.round.work, MAX_PRODUCTS)
    )
    return found and _divided(context, goal, [found, polynomial(context, claim.gap)[1]])


def _divided(context: Context, goal: Term, facts: list[Fact]) -> Fact | None:
    """The goal from a positive multiple of it, which holds for any values of the other atoms."""
    signs = [
        f for f in context.all_hypotheses() if (c := comparison(f.formula)) and _is_number(c.gap)
    ]
    work = ground.NONLINEAR_WORK * context.search.round.work
    return context.follows(goal, facts) or context.solve(goal, [*facts, *signs], "real", work)
