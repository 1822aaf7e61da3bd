"""Facts that the hypotheses give once they are summed, or read where something is extreme."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from ...kernel.facts import Fact
from ...terms import Function, Term, at, bind, subterms
from ...terms import build as b
from ...terms.binders import over
from .. import ground
from ..bounds import library
from ..goals.context import Context, Effort
from ..goals.laws import rearranged
from ..goals.shapes import MARK, comparison, sums, surface

MAX_SUMMED = 4  # hypotheses
MAX_VECTORS = 5


def _total(context: Context, formula: Term) -> Term | None:
    """The sum of a hypothesis's gap over all its indices, where its conditions hold."""
    if formula.op == "all":
        inner = context.enter(formula.args[0])
        body = _total(inner, at(formula, inner.index))
        return body and bind("sum", formula.args[0], inner.index, body)
    if formula.op == "not" and formula.args[0].op == "and":
        guards = [part for part in formula.args[0].args if _is_about_indices(part)]
        rest = b.not_(b.and_(*[part for part in formula.args[0].args if part not in guards]))
        body = _total(context, rest) if guards else None
        return body and b.ite(b.and_(*guards), body, b.ZERO)
    known = comparison(formula)
    return known.gap if known and len(b.summands(known.gap)[1]) > 1 else None


def _is_about_indices(formula: Term) -> bool:
    return all(term.integer for term in subterms([formula]) if term.op == "app")


def summed_hypotheses(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """From `z[i] @ z[j] <= c` for all i != j, a bound on c, since `z.sum(0)` has a length."""
    universal = [f.formula for f in context.all_hypotheses() if f.formula.op == "all"]
    facts: list[Fact | None] = []
    for total in list(filter(None, (_total(context, f) for f in universal)))[:MAX_SUMMED]:
        form, equation = context.normal(total)
        for sign in (1, -1) if form is not b.ZERO else ():
            known = context.check(b.le(b.ZERO, b.scale(total, sign)), Effort.SIGNS)
            facts += [
                known and context.follows(b.le(b.ZERO, b.scale(form, sign)), [known, equation])
            ]
        facts += [context.check(b.le(b.ZERO, t), Effort.ALGEBRA) for t in sums(form)]
    if not any(facts):
        return None
    form, equation = context.normal(goal)
    found = ground.close(context, form, Effort.ALGEBRA, list(filter(None, facts)))
    return found and context.follows(goal, [found, equation])


def at_the_worst_index(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """With `v == r + gamma * p @ v`, bound v where it is greatest: there `p @ v` is at most it."""
    count, claim = goal.args[0], comparison(at(goal, MARK))
    is_worth_it = any(t.op == "top" for t in surface(at(goal, MARK))) or any(
        _is_fixed_point(fact.formula, goal) for fact in context.all_hypotheses()
    )
    if not claim or not is_worth_it:
        return None
    inner, wanted, facts = context.enter(count), b.lt if claim.kind == ">" else b.le, []
    for sign in (-1, 1) if claim.kind == "==" else (-1,):
        excess = Function((MARK,), b.scale(claim.gap, sign))
        here = excess(inner.index)
        worst = inner.assume(bind("all", count, MARK, b.le(excess.body, here)))
        fact = worst.prove(wanted(here, b.ZERO), Effort.LEMMAS)
        bounded = b.implies(b.positive(count), wanted(over("top", count, excess), b.ZERO))
        each = [inner.lift(worst.lift(fact))] if fact else []
        if not each or not (known := ground.linear(context, bounded, Effort.LOOKUP, each)):
            return None
        facts.append(known)
    return ground.linear(context, goal, Effort.LOOKUP, facts)


def _is_fixed_point(formula: Term, goal: Term) -> bool:
    """Whether a hypothesis reads data of the goal at its own index, and under a sum too."""
    if formula.op != "all":
        return False
    body = at(formula, MARK)
    reads = [t for t in subterms([body]) if t.op == "app" and t.args and t.data in goal.free]
    own = {t.data for t in reads if not t.loose}
    return any(t.loose and t.data in own for t in reads)


def _vectors(context: Context, goal: Term) -> Iterator[tuple[Term, Function]]:
    """Those whose squared length stands in the goal or in a hypothesis, with their sizes."""
    for formula in (goal, *ground.instances_for(context, goal)):
        for total in sums(formula):
            powers = b.factors(b.primitive(at(total, MARK))[1])
            if all(times % 2 == 0 for _, times in powers):
                yield total.args[0], Function((MARK,), b.product((t, k // 2) for t, k in powers))


def by_inner_products(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Cauchy-Schwarz for each two vectors whose lengths are spoken of, such as `u - a` and `b`.
    What is left is arithmetic on the lengths and the inner products."""
    vectors = list(dict.fromkeys(_vectors(context, goal)))[:MAX_VECTORS]
    pairs = [(n, x, y) for (n, x), (m, y) in combinations(vectors, 2) if n is m]
    if not pairs or not context.first_time("inner products", goal, context.search.round):
        return None
    stated = [
        f for f in ground.instances_for(context, goal) if (c := comparison(f)) and not c.gap.integer
    ]
    known = [fact for formula in stated if (fact := context.check(formula, Effort.LOOKUP))]
    bounds = [library.at_values(context, "cauchy_schwarz", *pair) for pair in pairs]
    products = list(filter(None, bounds))
    totals = [t for fact in (*known, *products) for t in sums(fact.formula)]
    known += [rearranged(context, t)[1] for t in dict.fromkeys([*sums(goal), *totals])]
    work = ground.NONLINEAR_WORK * context.search.round.work
    if found := context.solve(goal, [*known, *products], "real", work):
        return found
    for size in (1, 2) if context.search.is_stalled else ():
        for chosen in combinations(products, size):
            if found := context.solve(goal, [*known, *chosen], "real", work):
                return found
            if size == 1 and context.search.is_stalled:
                return None
    return None
