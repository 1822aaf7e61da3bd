"""Inequalities between the sums of a goal, found by trying them term by term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

from ..algebra.polynomials import factor, quotient
from ..kernel import ranges
from ..kernel.facts import Fact
from ..terms import Function, Term, at, bind
from ..terms import build as b
from . import ground
from .context import Context, Effort
from .products import independent
from .shapes import comparison, depends, has_binder, size, sums, surface
from .termwise import summed

MAX_TERMS = 9
MAX_LEMMAS = 12


def _by_range(context: Context, totals: Sequence[Term]) -> dict[Context, list[Term]]:
    """The bodies of the sums, grouped by the context of their index."""
    groups: dict[Context, list[Term]] = {}
    for total in dict.fromkeys(totals):
        inner = context.enter(total.args[0])
        groups.setdefault(inner, []).append(at(total, inner.index))
    return {inner: sorted(terms, key=size)[:MAX_TERMS] for inner, terms in groups.items()}


def _total(inner: Context, term: Term) -> Term:
    assert inner.count
    return bind("sum", inner.count, inner.index, term)


def _sum_up(context: Context, inner: Context, term: Term, effort: Effort) -> Fact | None:
    """The sum of `term >= 0`, in normal form."""
    fact = inner.check(b.le(b.ZERO, term), effort)
    total = _total(inner, term)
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
    for inner, terms in _by_range(context, totals).items():
        for x, y in permutations([*terms, b.ONE, b.ZERO], 2):
            if {x, y} != {b.ONE, b.ZERO}:
                yield _sum_up(context, inner, b.sub(y, x), Effort.SIGNS)
        for x, y in permutations(terms, 2):
            if inner.samples() and not inner.plausible(b.le(b.ZERO, x)):
                yield _sum_up(context, inner, b.add(x, y), Effort.SIGNS)
        generators = _generators(inner, terms)
        tests = [g for g in generators if b.is_indicator(g)]
        regions = product(*[(t, b.sub(b.ONE, t)) for t in tests]) if 2 < len(tests) < 5 else ()
        for factors in (*combinations(generators, 1), *combinations(generators, 2), *regions):
            term = b.mul(*factors)
            fresh = set(sums(context.normal(_total(inner, term))[0])) - known
            if (
                not fresh
                or len(factors) > 2
                or all(f in tests or b.sub(b.ONE, f) in tests for f in factors)
            ):
                yield _sum_up(context, inner, term, Effort.SIGNS)


def _cauchy_schwarz(inner: Context, f: Term, g: Term, h: Term, effort: Effort) -> Fact | None:
    context, count, index = inner.parent, inner.count, inner.index
    assert context and count
    parts = b.le(b.mul(h, h), b.mul(f, g)), b.le(b.ZERO, f), b.le(b.ZERO, g)
    if not all(map(inner.plausible, parts)) or not (fact := inner.prove(b.and_(*parts), effort)):
        return None
    x, y, z = (_total(inner, term) for term in (f, g, h))
    law = ranges.cauchy_schwarz(count, *[Function((index,), term) for term in (f, g, h)])
    return context.follows(b.le(b.mul(z, z), b.mul(x, y)), [inner.lift(fact), law])


def quadratic_lemmas(
    context: Context, totals: Sequence[Term], effort: Effort
) -> Iterator[Fact | None]:
    """Cauchy-Schwarz between the given sums, and bounds of a sum by a product of two."""
    for inner, terms in _by_range(context, totals).items():
        signed = [t for t in (*terms, b.ONE) if inner.plausible(b.le(b.ZERO, t))]
        for (f, g), h in product(combinations(signed, 2), (*terms, b.ONE)):
            if h not in (f, g) and not all(t.integer and t.sign for t in (f, g, h)):
                nested = any(map(has_binder, (f, g, h)))
                yield _cauchy_schwarz(inner, f, g, h, effort if nested else Effort.ALGEBRA)
        for f, g in [*combinations(signed, 2), *zip(signed, signed, strict=True)]:
            if b.ONE not in (f, g) and b.mul(f, g) in terms and not b.mul(f, g).integer:
                x, y, z = (_total(inner, term) for term in (f, g, b.mul(f, g)))
                yield context.check(b.le(z, b.mul(x, y)), Effort.ALGEBRA)


def product_lemmas(context: Context, totals: Sequence[Term]) -> Iterator[Fact | None]:
    """Cauchy-Schwarz for the factors of each sum as it is written."""
    for inner, terms in _by_range(context, totals).items():
        for term in terms:
            powers = b.factors(b.primitive(term)[1])
            if len(powers) == 1:  # a root or an exponential may come apart
                powers = b.factors(b.primitive(factor(inner.normal(term)[0]))[1])
            moving = [base for base, k in powers if depends(base, inner.index) for _ in range(k)]
            for first in dict.fromkeys(moving) if len(moving) <= 4 else ():
                others = list(moving)
                others.remove(first)
                for weight in (b.ONE, *others[: 2 * (len(others) > 1 or others == moving[:0])]):
                    second = list(others)
                    if weight is not b.ONE:
                        second.remove(weight)
                    x, y = first, b.mul(*second)
                    f, g, h = b.mul(weight, x, x), b.mul(weight, y, y), b.mul(weight, x, y)
                    yield _cauchy_schwarz(inner, f, g, h, Effort.SIGNS)


def _relevant(context: Context, goal: Term) -> list[Term]:
    """The sums of the goal, then those of the hypotheses."""
    stated = [fact.formula for fact in context.facts()]
    attempt = ground.instances_for(context, goal)
    near = [
        f for f in (*stated, *attempt) if not set(sums(f)).isdisjoint(sums(goal)) or f in stated
    ]
    return list(dict.fromkeys([*sums(goal), *[total for f in near for total in sums(f)]]))


def with_lemmas(context: Context, goal: Term, effort: Effort) -> Fact | None:
    form, equation = context.normal(goal)
    totals = [t for t in _relevant(context, form) if set(sums(context.normal(t)[0])) <= {t}]
    if not totals:
        return None

    def tidy(lemmas: Iterator[Fact | None]) -> list[Fact]:
        found = {}
        for lemma in filter(None, lemmas):
            fact = context.normal_fact(lemma)
            if fact.formula is not b.TRUE:
                found[fact.formula] = fact
        return list(found.values())

    def attempt(lemmas: Sequence[Fact]) -> Fact | None:
        found = ground.close(context, form, Effort.ALGEBRA, lemmas) if lemmas else None
        return found and context.follows(goal, [found, equation])

    linear = independent(context, tidy(linear_lemmas(context, totals)))
    if found := attempt(linear):
        return found
    quadratic = tidy(quadratic_lemmas(context, totals, effort))
    written = [
        f for f in tidy(product_lemmas(context, _written(context, goal))) if f not in quadratic
    ]
    lemmas = list({fact.formula: fact for fact in (*quadratic, *written)}.values())[:MAX_LEMMAS]
    if found := ground.linear(context, form, Effort.SIGNS, [*lemmas, *linear]):
        return context.follows(goal, [found, equation])
    for lemma in lemmas:
        if found := attempt([lemma, *linear]):
            return found
    return attempt([*quadratic[:MAX_LEMMAS], *linear]) if len(quadratic) > 1 else None


def compare_parts(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Relate the sums as they are written, and the arguments of functions of them, in pairs."""
    facts = []
    for x, y in permutations(sums(goal)[:5], 2):
        ratio = quotient(
            context.normal(x)[0], context.normal(y)[0] if sums(context.normal(y)[0]) else b.ONE
        )
        if ratio is not b.ZERO and not has_binder(ratio):
            form, equation = context.normal(b.sub(x, b.mul(ratio, y)))
            facts += [equation] if form is b.ZERO else []
    if facts and (found := ground.close(context, goal, Effort.ALGEBRA, facts)):
        return found
    inside = [
        t for t in surface(goal) if t.op in ("sqrt", "log", "exp", "inv", "abs") and has_binder(t)
    ]
    proved = []
    for this, that in permutations(inside[:5], 2):
        if this.op == that.op and context.samples():
            proved.append(
                context.check(b.le(this.args[0], that.args[0]), min(effort, Effort.LEMMAS))
            )
    ordered = list(filter(None, proved))
    return ground.close(context, goal, Effort.ALGEBRA, [*facts, *ordered]) if ordered else None


def _written(context: Context, goal: Term) -> list[Term]:
    """The sums of the goal, and those that were multiplied out on the way to it."""
    seen = [
        t for outer in context.chain() for t in outer.cache.get("written sums", ()) if t.op == "sum"
    ]
    mine = set(sums(context.normal(goal)[0]))
    spread = [
        t for t in seen[:40] if len(made := set(sums(context.normal(t)[0]))) > 1 and made <= mine
    ]
    return [*sums(goal), *spread]
