"""Sums of squares: Cauchy-Schwarz and its linear forms, for the sums of a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from ...algebra.polynomials import factor
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at
from ...terms import build as b
from ...terms.binders import nest
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import law, rearranged
from ..goals.shapes import comparison, depends, opened, size, sums
from .weights import MAX_BODIES, by_range

MAX_SPLITS = 16
MAX_VECTORS = 5
MAX_DEGREE = 4  # of a term that is seen as an inner product
_COMBINATIONS = list(product((1, 2), (1, -1, 2, -2), (1, -1, 2, -2)))
Split = tuple[list[Context], Term, Term, Term]  # nested indices, a weight, and two factors


def _cauchy_schwarz(inner: Context, f: Term, g: Term, h: Term, each: Fact | None) -> Fact | None:
    """Sum `h**2 <= f * g` over the innermost index."""
    context, count = inner.parent, inner.count
    assert context and count
    signs = each and inner.check(b.and_(b.le(b.ZERO, f), b.le(b.ZERO, g)))
    whole = signs and inner.follows(b.and_(signs.formula, _dominated(f, g, h)), [signs, each])
    if not whole:
        return None
    axiom = ranges.cauchy_schwarz(count, *[Function((inner.index,), term) for term in (f, g, h)])
    goal = _dominated(*[inner.total(term) for term in (f, g, h)])
    return context.follows(goal, [inner.lift(whole), axiom])


def _dominated(f: Term, g: Term, h: Term) -> Term:
    return b.le(b.mul(h, h), b.mul(f, g))


def between_sums(context: Context, totals: Sequence[Term]) -> Iterator[Fact | None]:
    """Cauchy-Schwarz between the given sums."""
    for inner, bodies in by_range(context, totals).items():
        terms = sorted(bodies, key=size)[:MAX_BODIES]
        signed = [t for t in (*terms, b.ONE) if inner.plausible(b.le(b.ZERO, t))]
        for (f, g), h in product(combinations(signed, 2), (*terms, b.ONE)):
            if h not in (f, g) and not all(t.integer and t.sign for t in (f, g, h)):
                # Only a tight bound is worth having; a looser one follows from others.
                tight = b.ONE in (f, g) or inner.plausible(b.equal(b.mul(h, h), b.mul(f, g)))
                each = inner.check(_dominated(f, g, h), Effort.ALGEBRA) if tight else None
                yield _cauchy_schwarz(inner, f, g, h, each)
        for g, h in product(signed, terms):
            if g.op == "app" and g is not h and inner.check(b.lt(b.ZERO, g)):
                f = b.div(b.mul(h, h), g)
                if set(sums(context.normal(inner.total(f))[0])) <= set(totals):
                    each = inner.prove(_dominated(f, g, h), Effort.ALGEBRA)
                    yield _cauchy_schwarz(inner, f, g, h, each)


def _factorings(
    inner: Context, term: Term, indices: Sequence[Term]
) -> Iterator[tuple[Term, Term, Term]]:
    """Ways to see a term as weight * x * y, up to what does not depend on the indices."""
    powers = b.factors(b.primitive(term)[1])
    if len(powers) == 1 and powers[0][1] == 1:  # a root, an exponential or a sum may come apart
        powers = b.factors(b.primitive(factor(inner.normal(term)[0]))[1])
    moving = [t for t, k in powers if any(depends(t, i) for i in indices) for _ in range(k)]
    places = range(len(moving)) if len(moving) <= MAX_DEGREE else ()
    for weights in [(), *combinations(places, 1)] if places else ():
        rest = [k for k in places if k not in weights]
        weight = b.mul(*[moving[k] for k in weights])
        if inner.plausible(b.le(b.ZERO, weight)):
            for first in (*combinations(rest, 1), *combinations(rest, 2 if len(rest) == 4 else 1)):
                second = [moving[k] for k in rest if k not in first]
                yield weight, b.mul(*[moving[k] for k in first]), b.mul(*second)


def splits(context: Context, totals: Sequence[Term]) -> list[Split]:
    """Each sum as an inner product of two tensors, over one or two of its indices."""
    found: dict[object, Split] = {}
    for total in totals:
        spans, body = opened(total, context.level + 2)
        for chosen in (*combinations(spans, 1), *combinations(spans, 2)):
            scopes = [context]
            for count, _ in chosen:
                scopes.append(scopes[-1].enter(count))
            indices = [scope.index for scope in scopes[1:]]
            term = nest("sum", [span for span in spans if span not in chosen], body)
            term = Function(tuple(index for _, index in chosen), term)(*indices)
            for weight, x, y in _factorings(scopes[-1], term, indices):
                found.setdefault(
                    (scopes[-1], weight, frozenset((x, y))), (scopes[1:], weight, x, y)
                )
                if x is y and len(chosen) == 2 and chosen[0][0] is chosen[1][0]:  # the trace
                    diagonal = b.indicator(b.equal(*indices))
                    found.setdefault((scopes[-1], weight, x), (scopes[1:], weight, x, diagonal))
    norms = [split for split in found.values() if split[2] is split[3]]
    pairs = [(*s[:3], t[2]) for s, t in combinations(norms[:MAX_VECTORS], 2) if s[:2] == t[:2]]
    return [*[split for split in found.values() if split[2] is not split[3]], *pairs][:MAX_SPLITS]


def _nested(scopes: Sequence[Context], term: Term) -> Term:
    for scope in reversed(scopes):
        term = scope.total(term)
    return term


def inner_products(split: Split) -> list[Term]:
    scopes, weight, x, y = split
    return [_nested(scopes, b.mul(weight, p, q)) for p, q in ((x, x), (y, y), (x, y))]


def squared_lengths(split: Split) -> list[Term]:
    """Those of the difference and of the sum."""
    scopes, weight, x, y = split
    return [_nested(scopes, b.mul(weight, side, side)) for side in (b.sub(x, y), b.add(x, y))]


def cauchy_schwarz(split: Split) -> Fact | None:
    scopes, weight, x, y = split
    terms = [b.mul(weight, p, q) for p, q in ((x, x), (y, y), (x, y))]
    fact = scopes[-1].prove(_dominated(*terms), Effort.SIGNS)
    for scope in reversed(scopes):
        fact = _cauchy_schwarz(scope, terms[0], terms[1], terms[2], fact)
        terms = [scope.total(term) for term in terms]
    return fact


def _vectors(context: Context, goal: Term) -> Iterator[tuple[Context, Term]]:
    """Those whose squared length stands in the goal or in a hypothesis, at an index."""
    for formula in (goal, *ground.instances_for(context, goal)):
        for total in sums(formula):
            inner = context.enter(total.args[0])
            powers = b.factors(b.primitive(at(total, inner.index))[1])
            if all(times % 2 == 0 for _, times in powers):
                yield inner, b.product((t, k // 2) for t, k in powers)


def _between_lengths(context: Context, split: Split) -> Fact | None:
    """Cauchy-Schwarz with roots, in which a goal on norms has a lower degree."""

    def rooted(f: Term, g: Term, h: Term) -> Term:
        return b.le(b.absolute(h), b.mul(b.sqrt(f), b.sqrt(g)))

    totals = inner_products(split)
    step = law(context, lambda *parts: b.implies(_dominated(*parts), rooted(*parts)), totals)
    return context.follows(rooted(*totals), [cauchy_schwarz(split), step])


def _squares_of_three(
    context: Context, vectors: Sequence[tuple[Context, Term]], goal: Term
) -> Iterator[Term]:
    """Squared lengths such as that of `a - 2 * b + c`, which say more of three vectors than
    Cauchy-Schwarz does of each two."""
    formulas = (goal, *ground.instances_for(context, goal))
    stated = {t for f in formulas for total in sums(f) for t in sums(rearranged(context, total)[0])}
    for (inner, x), (i, y), (j, z) in combinations(vectors, 3):
        crossed = (inner.total(b.mul(*pair)) for pair in combinations((x, y, z), 2))
        if inner is i is j and all(stated.issuperset(sums(t)) for t in crossed):
            for weights in _COMBINATIONS:
                side = b.linear(zip((x, y, z), weights, strict=True))
                yield inner.total(b.mul(side, side))


def by_inner_products(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Cauchy-Schwarz for each two vectors whose lengths are spoken of, such as `u - a` and `b`.
    What is left is arithmetic on the lengths and the inner products."""
    vectors = list(dict.fromkeys(_vectors(context, goal)))[:MAX_VECTORS]
    pairs = [(i, x, y) for (i, x), (j, y) in combinations(vectors, 2) if i is j]
    if not pairs or not context.first_time("inner products", goal, context.search.round):
        return None
    stated = [
        f for f in ground.instances_for(context, goal) if (c := comparison(f)) and not c.gap.integer
    ]
    known = [fact for formula in stated if (fact := context.check(formula, Effort.LOOKUP))]
    bounds = (_between_lengths(context, ([inner], b.ONE, x, y)) for inner, x, y in pairs)
    products = list(filter(None, bounds))
    totals = [t for fact in (*known, *products) for t in sums(fact.formula)]
    known += [rearranged(context, t)[1] for t in dict.fromkeys([*sums(goal), *totals])]
    squares = [rearranged(context, t)[1] for t in _squares_of_three(context, vectors, goal)]
    if squares and (found := ground.linear(context, goal, Effort.SIGNS, [*known, *squares])):
        return found
    work = ground.NONLINEAR_WORK * context.search.round.work
    if found := context.solve(goal, [*known, *products], "real", work):
        return found
    for count in (1, 2) if context.search.is_stalled else ():
        for chosen in combinations(products, count):
            if found := context.solve(goal, [*known, *chosen], "real", work):
                return found
            if count == 1 and context.search.is_stalled:
                return None
    return None
