"""Multiples of what holds of each entry, summed: from `v <= top`, that `p @ v <= top * p.sum()`.

Only products that speak of the sums at hand are taken. The solver finds how much of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice, permutations, product

from ...algebra.polynomials import expand, monomials
from ...kernel.facts import Fact
from ...terms import Term, at, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import comparison, depends, size, sums, surface

MAX_PRODUCTS = 14
MAX_SUMS = 16
MAX_BODIES = 9  # of the sums over one range, the smallest first
MAX_SUMMED = 4  # hypotheses
MAX_FACTORS = 10
MAX_TESTS = 4  # whose truth table is counted
MAX_TRADES = 2  # products that bring in one new sum


def by_weights(context: Context, goal: Term, effort: Effort) -> Fact | None:
    form, equation = context.normal(goal)
    known = [fact.formula for fact in context.facts()]
    formulas = (form, *ground.instances_for(context, form), *known)
    stated = [total for formula in formulas for total in sums(formula)][:MAX_SUMS]
    forms = [context.normal(total) for total in dict.fromkeys(stated)]
    totals = [t for value, _ in forms for t in sums(value)]
    # The count of the positions that a list reaches has the list's length as its normal form.
    totals += [t for t in stated if t.integer and not sums(context.normal(t)[0])]
    facts = [
        sum_up(context, inner, term)
        for inner, bodies in by_range(context, totals).items()
        for term in islice(dict.fromkeys(_products(inner, bodies, form)), MAX_PRODUCTS)
    ]
    if not any(facts):
        return None
    proved = [*filter(None, facts), *[fact for _, fact in forms if fact.formula is not b.TRUE]]
    found = ground.close(context, form, Effort.ALGEBRA, proved)
    return found and context.follows(goal, [found, equation])


def by_range(context: Context, totals: Sequence[Term]) -> dict[Context, list[Term]]:
    """The bodies of the sums, grouped by the context of their index."""
    groups: dict[Context, list[Term]] = {}
    for total in dict.fromkeys(totals):
        inner = context.enter(total.args[0])
        groups.setdefault(inner, []).append(at(total, inner.index))
    return groups


def sum_up(context: Context, inner: Context, term: Term) -> Fact | None:
    """The sum of `term >= 0`, in normal form."""
    fact, total = inner.check(b.le(b.ZERO, term)), inner.total(term)
    facts = summed(inner, term, fact) if fact else []
    signed = fact and ground.linear(context, b.le(b.ZERO, total), Effort.LOOKUP, facts)
    return signed and nonnegative(context, total, signed)


def nonnegative(context: Context, total: Term, signed: Fact | None = None) -> Fact | None:
    """That a sum whose sign is known, or shows as it is written, is at least 0 in normal form."""
    if not (signed := signed or context.check(b.le(b.ZERO, total))):
        return None
    form, equation = context.normal(total)
    return context.follows(b.le(b.ZERO, form), [signed, equation])


def _moving(inner: Context, polynomial: Term) -> set[Term]:
    """The part of each monomial that changes with the index."""
    return {
        b.product(pair for pair in b.factors(part) if depends(pair[0], inner.index))
        for part, _ in monomials(expand(polynomial))
    }


def _limits(inner: Context, bodies: Sequence[Term], goal: Term = b.TRUE) -> list[Term]:
    """What the facts, or the extremes in a goal, keep from being negative at each index."""
    tops = [t for t in surface(goal) if t.op == "top" and t.args[0] is inner.count]
    found = [b.sub(top, at(top, inner.index)) for top in tops]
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


def _products(inner: Context, bodies: Sequence[Term], goal: Term) -> Iterator[Term]:
    limits = _limits(inner, bodies, goal)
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
    magnitudes = dict.fromkeys(t for body in bodies for t in surface(body) if t.op == "abs")
    for magnitude, sign, limit in product(magnitudes, (1, -1), limits):
        [g] = magnitude.args
        parts = _moving(inner, b.mul(g, limit))
        if parts <= known | _moving(inner, g) and not parts.isdisjoint(bodies):
            yield b.mul(b.add(magnitude, b.scale(g, sign)), limit)


def linear_inequalities(context: Context, totals: Sequence[Term]) -> Iterator[Fact | None]:
    """A wider search than `by_weights`: the order of any two sums, the counts in a truth table,
    and products with a quotient, such as Kantorovich's `(top - x) * (x - low) / x`."""
    for inner, bodies in by_range(context, totals).items():
        terms = sorted(bodies, key=size)[:MAX_BODIES]
        parts = dict.fromkeys(t for term in terms for t in surface(term) if depends(t, inner.index))
        tests = [(t, b.sub(b.ONE, t)) for t in parts if b.is_indicator(t)][:MAX_TESTS]
        factors = [t for t in parts if t.op in ("pow", "exp", "abs", "inv")]
        factors = [*chain(*tests), *factors, *_limits(inner, terms)][:MAX_FACTORS]
        yield from (sum_up(context, inner, b.mul(*row)) for row in product(*tests) if row)
        for x, y in permutations([*terms, b.ONE, b.ZERO] if len(tests) < 3 else (), 2):
            yield sum_up(context, inner, b.sub(y, x)) if x.free or y.free else None
        divided = [t for t in combinations(factors, 3) if any(g.op == "inv" for g in t)]
        for chosen in (*combinations(factors, 2), *divided) if len(tests) < 3 else ():
            if set(totals).issuperset(sums(context.normal(inner.total(b.mul(*chosen)))[0])):
                yield sum_up(context, inner, b.mul(*chosen))


def summed_hypotheses(context: Context) -> Iterator[Fact | None]:
    """From `z[i] @ z[j] <= c` for all i != j, a bound on c, since `z.sum(0)` has a length."""
    universal = [f.formula for f in context.all_hypotheses() if f.formula.op == "all"]
    for total in islice(filter(None, (_total(context, f) for f in universal)), MAX_SUMMED):
        if (form := context.normal(total)[0]) is not b.ZERO:
            yield from (nonnegative(context, side) for side in (total, b.neg(total)))
            yield from (context.check(b.le(b.ZERO, t), Effort.ALGEBRA) for t in sums(form))


def _total(context: Context, formula: Term) -> Term | None:
    """The sum of a hypothesis's gap over all its indices, where its conditions hold."""
    if formula.op == "all":
        inner = context.enter(formula.args[0])
        body = _total(inner, at(formula, inner.index))
        return body and inner.total(body)
    if formula.op == "not" and formula.args[0].op == "and":
        guards = [part for part in formula.args[0].args if _is_about_indices(part)]
        rest = b.not_(b.and_(*[part for part in formula.args[0].args if part not in guards]))
        body = _total(context, rest) if guards else None
        return body and b.ite(b.and_(*guards), body, b.ZERO)
    known = comparison(formula)
    return known.gap if known and len(b.summands(known.gap)[1]) > 1 else None


def _is_about_indices(formula: Term) -> bool:
    return all(term.integer for term in subterms([formula]) if term.op == "app")
