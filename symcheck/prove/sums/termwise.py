"""Comparing sums term by term: a comparison becomes one sum, whose terms have a sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice, permutations, product

from ...algebra.polynomials import expand, monomials, quotient
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, subterms
from ...terms import build as b
from ...terms.binders import nest, over
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import MARK, accesses, comparison, opened, sums, surface

MAX_LEVEL = 6
MAX_CHOICES = 6  # of the sum in each product that is opened
FEW_CHOICES = 2
MAX_POSITIONS = 3  # at which what is not a sum is added to one term
MAX_HYPOTHESES = 4  # of which multiples are taken
MAX_JOININGS = 12
_SHARES = [Fraction(k, n) for k, n in ((1, 1), (1, 2), (1, 3), (2, 3), (1, 4), (3, 4))]
Pair = tuple[Term, Function]  # a weight, and the terms of a sum


@dataclass
class Joined:
    """One sum that equals a gap, or all of it but a rest which holds no sum over its range."""

    context: Context
    count: Term
    pairs: list[Pair]
    exact: bool

    @property
    def inner(self) -> Context:
        return self.context.enter(self.count)

    @property
    def term(self) -> Term:
        return b.add(*[b.mul(weight, body(self.inner.index)) for weight, body in self.pairs])

    @property
    def apart(self) -> Term:
        return b.add(*[b.mul(w, over("sum", self.count, f)) for w, f in self.pairs])

    def conclude(self, goal: Term, gap: Term, facts: Sequence[Fact]) -> Fact | None:
        """The goal, from facts about the joined sum."""
        context = self.context
        facts = [*facts, ranges.linearity(self.count, tuple(self.pairs))]
        if found := ground.linear(context, goal, Effort.SIGNS, facts):
            return found
        return ground.close(context, goal, Effort.ALGEBRA, [*facts, *self.equations(gap)])

    def equations(self, gap: Term) -> list[Fact]:
        """How the joined sum is related to the gap."""
        linearity = ranges.linearity(self.count, tuple(self.pairs))
        return [linearity, self.context.normal(b.sub(gap, self.apart))[1]]


def _views(context: Context, total: Term, count: Term) -> list[Function]:
    """The ways to see a sum as one over `count`, with one of its indices outermost."""
    spans, body = opened(total, context.level)
    index, views = b.variable("outer"), []
    for span in spans:
        if span[0] is count:
            rest = nest("sum", [other for other in spans if other is not span], body)
            views.append(Function((index,), Function((span[1],), rest)(index)))
    return list(dict.fromkeys(views))


def _options(context: Context, monomial: Term, count: Term, swap: bool) -> list[Pair]:
    options = []
    for total, _ in b.factors(monomial):
        if total.op == "sum" and (swap or total.args[0] is count):
            rest = b.product([(t, k - (t is total)) for t, k in b.factors(monomial)])
            views = _views(context, total, count)
            options += [(rest, view) for view in (views if swap else views[:1])]
    return options


def _flat(gap: Term) -> Term:
    """Multiply out as far as it takes to make each sum a factor."""
    buried = any(
        base.op == "add" and sums(base) for part, _ in monomials(gap) for base, _ in b.factors(part)
    )
    return expand(gap) if buried else gap


def _per_term(rest: Term, count: Term) -> Term:
    parts = []
    for monomial, weight in monomials(rest):
        powers = b.factors(monomial)
        size = next((t for t, _ in powers if t in (count, b.maximum(count, b.ZERO))), None)
        part = b.product((t, k - (t is size)) for t, k in powers)
        parts.append((part if size else b.div(part, count), weight))
    return b.linear(parts)


def _multiples(rest: Term, count: Term) -> Term:
    """The part of a polynomial that is a multiple of the count."""
    if count.op == "add":
        return expand(b.mul(quotient(rest, count), count))
    return b.linear(part for part in monomials(rest) if count in dict(b.factors(part[0])))


def _as_terms(
    context: Context, count: Term, rest: Term, gap: Term, wide: bool
) -> Iterator[list[Pair]]:
    """Ways to write what is not a sum as one: evenly, by known weights, or at a single index."""
    index = b.variable("outer")
    one = Function((index,), b.ONE)
    yield [(_per_term(rest, count), one)]
    for formula in ground.instances_for(context, b.le(b.ZERO, gap)) if wide else ():
        if formula.op == "eq":
            constant, parts = b.summands(formula.args[0])
            if constant and len(parts) == 1 and parts[0][0].op == "sum":
                for view in _views(context, parts[0][0], count):
                    yield [(b.scale(rest, -Fraction(parts[0][1]) / constant), view)]
    if wide and rest.integer and gap.integer:  # a position counts those before it
        for sign in (1, -1):
            length = b.scale(rest, sign)
            if context.check(b.within(length, b.add(count, b.ONE)), Effort.LOOKUP):
                yield [(b.const(sign), Function((index,), b.indicator(b.lt(index, length))))]
    even = _multiples(rest, count)
    for position in list(dict.fromkeys(i for _, i in accesses(gap)))[: MAX_POSITIONS * wide]:
        if context.check(b.within(position, count), Effort.LOOKUP):
            there = Function((index,), b.indicator(b.equal(index, position)))
            yield [(_per_term(even, count), one), (b.sub(rest, even), there)]
    for total in sums(gap)[: FEW_CHOICES * wide]:
        if total.args[0] is count and any(t.op == "ite" for t in surface(at(total, MARK))):
            hit = over("first", count, lambda i: b.nonzero(at(total, i)))
            yield [(rest, Function((index,), b.indicator(b.equal(index, hit))))]


def joinings(context: Context, gap: Term, wide: bool, swap: bool = True) -> Iterator[Joined]:
    """Without `swap`, only sums as they are written. A range that divides the rest comes first."""
    parts = monomials(_flat(gap))
    totals = [base for part, _ in parts for base, _ in b.factors(part) if base.op == "sum"]
    counts = [total.args[0] for total in totals]
    counts += [n for total in totals if swap for n, _ in opened(total, context.level)[0]]
    plain = b.linear(p for p in parts if all(t.op != "sum" for t, _ in b.factors(p[0])))

    def divides(count: Term) -> bool:
        return plain is not b.ZERO and count.op != "add" and _multiples(plain, count) is plain

    for count in sorted(dict.fromkeys(counts), key=divides, reverse=True):
        rows = [(_options(context, part, count, swap), part, weight) for part, weight in parts]
        rest = b.linear((part, weight) for options, part, weight in rows if not options)
        spread = [plain, b.ZERO] if divides(count) else [b.ZERO, plain]
        spread += [rest] * swap + ([_multiples(plain, count)] if wide else [])
        choices = [[(b.scale(w, weight), f) for w, f in options] for options, _, weight in rows]
        most = 0 if context.level >= MAX_LEVEL else MAX_CHOICES if wide else FEW_CHOICES
        for pairs, part in product(
            islice(product(*filter(None, choices)), most), dict.fromkeys(spread)
        ):
            for more in [[]] if part is b.ZERO else _as_terms(context, count, part, gap, wide):
                yield Joined(context, count, [*pairs, *more], part is rest)


def _with_hypotheses(context: Context, gap: Term) -> Iterator[Term]:
    """The gap, less multiples of what hypotheses about sums show to be at least 0."""
    counts = {t.args[0] for part, _ in monomials(gap) for t, _ in b.factors(part) if t.op == "sum"}
    formulas = [fact.formula for fact in context.all_hypotheses()]
    stated = [
        c for c in map(comparison, formulas) if c and any(t.args[0] in counts for t in sums(c.gap))
    ]
    multiples = [[c.gap, *[b.neg(c.gap)] * (c.kind == "==")] for c in stated[:MAX_HYPOTHESES]]
    yield from (b.sub(gap, part) for options in multiples for part in options)
    for first, second in combinations(multiples, 2):
        yield from (b.sub(gap, b.add(*parts)) for parts in product(first, second))
    constants = [Fraction(b.summands(t)[0]) for t in (gap, *[c.gap for c in stated[:2]])]
    for share in _SHARES[: (0, 1, None)[len(constants) - 1]]:
        if all(constants):  # Hölder: 1 is a third of `(x**3).sum()` and two thirds of another
            weights = [
                constants[0] * k / c
                for k, c in zip((share, 1 - share), constants[1:], strict=False)
            ]
            yield b.linear(
                [(gap, 1), *[(c.gap, -w) for c, w in zip(stated, weights, strict=False)]]
            )
    # A median m is nearer to the data than any c. That half of the data lie on each side of m
    # is needed `abs(c - m)` times.
    points = [
        t for t in subterms([gap]) if t.op == "app" and not t.args and not t.integer and t.sort
    ]
    bounds = [c.gap for c in stated[:MAX_HYPOTHESES] if c.kind != "=="]
    for (x, y), (up, down) in product(
        combinations(points[:MAX_POSITIONS], 2), permutations(bounds, 2)
    ):
        ahead, behind = (b.maximum(b.ZERO, b.sub(p, q)) for p, q in ((x, y), (y, x)))
        yield b.sub(gap, b.add(b.mul(ahead, up), b.mul(behind, down)))


def compare(context: Context, goal: Term, effort: Effort, wide: bool = False) -> Fact | None:
    """A wide comparison also tries weights, single terms and multiples of hypotheses."""
    claim = comparison(goal)
    if claim is None or not sums(goal):
        return None
    for gap in (claim.gap, *(_with_hypotheses(context, claim.gap) if wide else ())):
        inner_effort = effort if gap is claim.gap else Effort.ALGEBRA
        for joined in joinings(context, gap, wide, swap=effort >= Effort.ALGEBRA):
            rest = b.sub(gap, joined.inner.total(joined.term))
            if not (joined.exact or wide or context.plausible(claim.weakly(rest))):
                continue
            for termwise in dict.fromkeys((claim.about(joined.term), claim.weakly(joined.term))):
                if fact := joined.inner.check(termwise, inner_effort):
                    facts = summed(joined.inner, joined.term, fact)
                    if effort < Effort.ALGEBRA:
                        facts.append(ranges.linearity(joined.count, tuple(joined.pairs)))
                        if found := ground.linear(context, goal, effort, facts):
                            return found
                        break
                    found = joined.conclude(goal, gap, facts)
                    found = found or _with_the_rest(joined, goal, gap, facts)
                    if found := found or _unless_empty(joined, goal, gap, facts):
                        return found
                    break
    return None


def compare_widely(context: Context, goal: Term, effort: Effort) -> Fact | None:
    return compare(context, goal, effort, wide=True)


def _with_the_rest(joined: Joined, goal: Term, gap: Term, facts: Sequence[Fact]) -> Fact | None:
    """Sums over another range are compared by themselves, as the penalty of ridge regression."""
    context, count = joined.context, joined.count
    rest = b.linear(p for p in monomials(_flat(gap)) if not _options(context, p[0], count, True))
    if joined.exact or len(sums(rest)) < 2:
        return None
    signed = context.check(b.le(b.ZERO, rest), Effort.ALGEBRA)
    return signed and joined.conclude(goal, gap, [*facts, signed])


def _unless_empty(joined: Joined, goal: Term, gap: Term, facts: Sequence[Fact]) -> Fact | None:
    """Spreading a constant over a range is exact only if the range is not empty."""
    context, filled = joined.context, b.lt(b.ZERO, joined.count)
    if context.check(filled, Effort.LOOKUP):
        return None
    some, none = context.assume(filled), context.assume(b.not_(filled))
    inside = Joined(some, joined.count, joined.pairs, joined.exact).conclude(goal, gap, facts)
    outside = inside and none.prove(goal, Effort.ALGEBRA)
    if not inside or not outside:
        return None
    return context.follows(goal, [some.lift(inside), none.lift(outside)])


def symmetrise(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Join a comparison into one sum over pairs, and add each pair's term to its mirror's."""
    claim = comparison(goal)
    if claim is None:
        return None
    for outer in islice((j for j in joinings(context, claim.gap, True) if j.exact), MAX_CHOICES):
        count, rows = outer.count, outer.inner
        for inner in islice(joinings(rows, outer.term, True), MAX_JOININGS):
            if inner.count is not count or not inner.exact:
                continue
            cells = inner.inner
            pair = Function((rows.index, cells.index), inner.term)
            term = b.add(pair.body, pair(cells.index, rows.index))
            if cells.check(claim.weakly(term), Effort.ALGEBRA):
                total = nest("sum", [(count, rows.index), (count, cells.index)], term)
                signed = context.prove(claim.weakly(total), Effort.ALGEBRA)
                link = context.normal(b.sub(total, b.scale(claim.gap, 2)))[1]
                found = signed and ground.close(context, goal, Effort.ALGEBRA, [signed, link])
                if found:
                    return found
    return None
