"""Inequalities between the sums of a goal, found by trying them term by term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, bind, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import MARK, comparison, depends, size, sums, surface

MAX_TERMS = 9


def by_range(context: Context, totals: Sequence[Term]) -> dict[Context, list[Term]]:
    """The bodies of the sums, grouped by the context of their index."""
    groups: dict[Context, list[Term]] = {}
    for total in dict.fromkeys(totals):
        inner = context.enter(total.args[0])
        groups.setdefault(inner, []).append(at(total, inner.index))
    return {inner: sorted(terms, key=size)[:MAX_TERMS] for inner, terms in groups.items()}


def total_of(inner: Context, term: Term) -> Term:
    assert inner.count
    return bind("sum", inner.count, inner.index, term)


def sum_up(context: Context, inner: Context, term: Term, effort: Effort) -> Fact | None:
    """The sum of `term >= 0`, in normal form."""
    fact = inner.check(b.le(b.ZERO, term), effort)
    total = total_of(inner, term)
    signed = fact and ground.linear(
        context, b.le(b.ZERO, total), Effort.LOOKUP, summed(inner, term, fact)
    )
    if not signed:
        return None
    form, equation = context.normal(total)
    return context.follows(b.le(b.ZERO, form), [signed, equation])


def _generators(inner: Context, terms: Sequence[Term]) -> list[Term]:
    """Quantities known to be at least 0 at each index: indicators, and what hypotheses bound."""
    found = []
    for term in terms:
        for part in surface(term):
            if b.is_indicator(part) and depends(part, inner.index):
                found += [part, b.sub(b.ONE, part)]
    for term in terms:
        powers = b.factors(b.primitive(term)[1])
        bases = [base for base, _ in powers if len(powers) > 1 and base.op in ("pow", "exp", "abs")]
        bases += [base for base, _ in powers if base.op == "inv"]
        found += [base for base in bases if depends(base, inner.index)]
    for fact in inner.facts():
        if fact.formula.op == "all" and fact.formula.args[0] is inner.count:
            for part in b.conjuncts(at(fact.formula, inner.index)):
                bound = comparison(part)
                if bound and bound.kind != "==":
                    for inside in (t for t in surface(part) if t.op == "abs"):
                        found += [
                            b.add(b.add(bound.gap, inside), b.scale(inside.args[0], s))
                            for s in (1, -1)
                        ]
                    found.append(bound.gap)
    return list(dict.fromkeys(found))[:10]


def linear_lemmas(context: Context, totals: Sequence[Term]) -> Iterator[Fact | None]:
    """Sums of what is at least 0 term by term, and speaks only of the given sums."""
    known = set(totals)
    for inner, terms in by_range(context, totals).items():
        for x, y in permutations([*terms, b.ONE, b.ZERO], 2):
            if {x, y} != {b.ONE, b.ZERO}:
                yield sum_up(context, inner, b.sub(y, x), Effort.SIGNS)
        for x, y in combinations(terms if inner.samples() else (), 2):
            if not inner.plausible(b.and_(b.le(b.ZERO, x), b.le(b.ZERO, y))):
                yield sum_up(context, inner, b.add(x, y), Effort.SIGNS)
            if x.op == y.op == "ite":  # two conditions may exclude each other, or cover all
                excess = b.sub(b.add(x, y), b.ONE)
                yield from (
                    sum_up(context, inner, t, Effort.SIGNS) for t in (excess, b.neg(excess))
                )
        generators = _generators(inner, terms)
        tests = [g for g in generators if b.is_indicator(g)]
        regions = product(*[(t, b.sub(b.ONE, t)) for t in tests]) if 2 < len(tests) < 5 else ()
        divided = [t for t in combinations(generators, 3) if any(g.op == "inv" for g in t)]
        for factors in (
            *combinations(generators, 1),
            *combinations(generators, 2),
            *divided,
            *regions,
        ):
            term = b.mul(*factors)
            fresh = set(sums(context.normal(total_of(inner, term))[0])) - known
            if not fresh or all(f in tests or b.sub(b.ONE, f) in tests for f in factors):
                yield sum_up(context, inner, term, Effort.SIGNS)


def equation_lemmas(context: Context, totals: Sequence[Term]) -> Iterator[Fact | None]:
    """An equation that holds at each index, times some data at that index, summed."""
    known = set(totals)
    reads = [t for total in totals for t in subterms([total]) if t.op == "app" and len(t.args) == 1]
    for fact in context.all_hypotheses():
        if fact.formula.op != "all" or at(fact.formula, MARK).op != "eq":
            continue
        inner = context.enter(fact.formula.args[0])
        gap = at(fact.formula, inner.index).args[0]
        for weight in dict.fromkeys(
            [b.ONE, *[b.app(t.data, [inner.index]) for t in reads if t.sort]]
        ):
            term = b.mul(gap, weight)
            if known.issuperset(sums(context.normal(total_of(inner, term))[0])):
                yield from (
                    sum_up(context, inner, side, Effort.SIGNS) for side in (term, b.neg(term))
                )
            for part in sums(gap):  # summed in the other order, it may meet another equation
                deeper = inner.enter(part.args[0])
                cell = Function((inner.index, deeper.index), b.mul(weight, at(part, deeper.index)))
                yield ranges.swap(fact.formula.args[0], part.args[0], cell)
