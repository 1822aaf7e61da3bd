"""Taking a monotone function off both sides of a comparison, or putting one on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ...algebra.polynomials import factor, monomials
from ...kernel import numbers
from ...kernel.facts import Fact
from ...terms import Term, at, subterms
from ...terms import build as b
from ...terms.binders import over
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import comparison, has_binder, sums, surface
from ..normal import oracle

MAX_POWER = 8  # to which the argument of a logarithm is raised
MAX_ROOTS = 3
_EXPONENTIAL = ("exp", "pow", "prod")


def as_logarithms(gap: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Ways to write the gap as `weight * log(argument) + rest`."""
    groups: dict[Term, list[tuple[Term, Fraction]]] = {}
    for monomial, coefficient in monomials(gap):
        for base, times in b.factors(monomial):
            if base.op == "log" and times == 1:
                weight = b.product(pair for pair in b.factors(monomial) if pair[0] is not base)
                groups.setdefault(weight, []).append((base, Fraction(coefficient)))
    for weight, logs in groups.items():
        unit = abs(Fraction(b.primitive(b.linear(logs))[0]))
        if all(abs(c / unit) <= MAX_POWER for _, c in logs):
            powers = [(log.args[0], int(c / unit)) for log, c in logs]
            argument = b.product((x if k > 0 else b.inv(x), abs(k)) for x, k in powers)
            rest = b.sub(gap, b.linear((b.mul(weight, log), c) for log, c in logs))
            yield b.scale(weight, unit), argument, rest


def absorbed(context: Context, weight: Term, argument: Term, rest: Term) -> Term:
    """The x for which the gap is `weight * log(x)`, where the weight is not 0."""
    exponent = context.assume(b.nonzero(weight)).normal(b.div(rest, weight))[0]
    return b.mul(argument, b.exp(exponent))


def _cleared(product: Term) -> Term:
    """A product's numerator less its denominator."""
    content, rest = b.primitive(product)
    above = b.product(pair for pair in b.factors(rest) if pair[0].op != "inv")
    below = b.product((base.args[0], k) for base, k in b.factors(rest) if base.op == "inv")
    return b.sub(b.scale(above, content), below)


def by_normal_forms(context: Context, goal: Term, facts: Sequence[Fact | None]) -> Fact | None:
    form, equation = context.normal(goal)
    normal = [context.normal_fact(fact) for fact in facts if fact]
    found = ground.close(context, form, Effort.ALGEBRA, normal)
    return found and context.follows(goal, [found, equation])


def exponentiate(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """`log(x) >= 0` from `x >= 1`."""
    claim = comparison(goal)
    for weight, argument, rest in as_logarithms(claim.gap) if claim else ():
        assert claim
        if not context.check(b.lt(b.ZERO, weight)):
            continue
        whole = absorbed(context, weight, argument, rest)
        positive = context.check(b.lt(b.ZERO, whole))
        # Logarithms under a sum are better met term by term, unless products are about.
        inside = subterms([rest], ground=any(t.op in _EXPONENTIAL for t in subterms([argument])))
        if not positive or any(t.op in ("log", "exp") for t in inside):
            continue
        cleared = context.check(claim.about(_cleared(whole)), effort)
        if bound := cleared and by_normal_forms(
            context, claim.about(b.sub(whole, b.ONE)), [cleared]
        ):
            facts = [bound, positive, numbers.log_order(whole, b.ONE)]
            signed = context.follows(claim.about(b.log(whole)), facts)
            if found := by_normal_forms(context, goal, [signed]):
                return found
    return None


def _sides(gap: Term) -> tuple[Term, Term]:
    """The gap as a greater side less a smaller one."""
    parts = monomials(gap)
    return b.linear(p for p in parts if p[1] > 0), b.neg(b.linear(p for p in parts if p[1] < 0))


def take_logarithms(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Compare two positive products, one with an exponential, by their logarithms."""
    claim = comparison(goal)
    if not claim or all(t.op not in _EXPONENTIAL for t in surface(goal)):
        return None
    high, low = _sides(claim.gap)
    bases = [t for side in (high, low) for t, _ in b.factors(b.primitive(factor(side))[1])]
    if all(t.op not in _EXPONENTIAL for t in bases) or any(
        t.op == "add" and has_binder(t) for t in bases
    ):
        return None
    positive = context.check(b.and_(b.lt(b.ZERO, high), b.lt(b.ZERO, low)))
    if not positive:
        return None
    form, equation = context.normal(claim.about(b.sub(b.log(high), b.log(low))))
    fact = context.prove(form, effort)
    return fact and context.follows(goal, [fact, equation, positive, numbers.log_order(high, low)])


def square(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Compare two sides with a root or an absolute value of a sum by their squares."""
    claim = comparison(goal)
    if not claim:
        return None

    def rooted(part: Term) -> bool:
        bases = [base.args[0] if base.op == "inv" else base for base, _ in b.factors(part)]
        return any(base.op in ("sqrt", "abs") and sums(base) for base in bases)

    roots = [part for part in monomials(claim.gap) if rooted(part[0])]
    if not 0 < len(roots) <= MAX_ROOTS:
        return None
    part, weight = min(roots, key=lambda root: sum(w * root[1] > 0 for _, w in roots))
    alone = b.scale(part, weight)
    rest = b.sub(claim.gap, alone)
    above = weight > 0 and context.plausible(b.le(b.ZERO, alone))
    high, low = (alone, b.neg(rest)) if above else (rest, b.neg(alone))
    signs = b.and_(b.le(b.ZERO, high), b.le(b.ZERO, low) if claim.kind == "==" else b.TRUE)
    squares = claim.about(b.sub(b.mul(high, high), b.mul(low, low)))
    signed = context.plausible(squares) and context.check(signs, Effort.ALGEBRA)
    if not signed:
        return None
    form, equation = oracle.with_sums_closed(context, squares)
    if not (fact := ground.close(context, form, Effort.SIGNS)):
        form, equation = context.normal(squares)
        fact = context.prove(form, effort)
    fact = fact and context.follows(squares, [fact, equation])
    law = numbers.square_order(high, low)
    return fact and context.follows(goal, [fact, signed, law])


def by_arguments(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """`max(x, y) <= c` as `x <= c and y <= c`, and `x // y <= c` as `x < (c + 1) * y`, where
    the solver cannot see it for the sums in them."""
    claim = comparison(goal)
    if claim is None or claim.kind == "==":
        return None
    for part, weight in b.summands(claim.gap)[1]:
        rest, laws = b.linear([(claim.gap, 1), (part, -weight)]), []

        def bounds(value: Term) -> Term:
            return claim.about(b.add(rest, b.scale(value, weight)))

        if part.op == "floordiv" and abs(weight) == 1 and rest.integer and sums(part):
            (x, y), limit = part.args, b.neg(rest) if weight > 0 else b.add(rest, b.ONE)
            below = b.lt(x, b.mul(limit, y))
            wanted = b.and_(b.positive(y), b.not_(below) if weight > 0 else below)
            laws.append(numbers.quotient_against(x, y, limit))
        elif part.op not in ("abs", "max", "min", "top") or (weight > 0) != (part.op == "min"):
            continue
        elif part.op == "top":
            each = over("all", part.args[0], lambda i: bounds(at(part, i)))
            wanted = b.and_(each, b.implies(b.le(part.args[0], b.ZERO), bounds(b.ZERO)))
        elif has_binder(part) or sums(rest):
            options = (part.args[0], b.neg(part.args[0])) if part.op == "abs" else part.args
            wanted = b.and_(*map(bounds, options))
        else:
            continue
        fact = context.prove(wanted, effort)
        return fact and ground.linear(context, goal, Effort.LOOKUP, [fact, *laws])
    return None
