"""The kernel's facts for a combination: each product's sign, and the goal from its multiple."""

from __future__ import annotations

from collections.abc import Sequence

from ...algebra.polynomials import atoms, expand, monomials
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Term, substitute, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import summed
from ..goals.shapes import comparison
from .covers import Product
from .premises import is_number


def proved(context: Context, product: Product) -> Fact | None:
    facts: Sequence[Fact | None]
    if product.spans:
        (size, index), *rest = product.spans
        inner = context.enter(size)
        new = {index: inner.index}
        spans = tuple((substitute(n, new), i) for n, i in rest)
        each = product._replace(
            spans=spans, factors=tuple(substitute(f, new) for f in product.factors)
        )
        fact = proved(inner, each)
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
    return ground.close(context, sign, Effort.SIGNS, list(map(ranges.top_attained, tops)))


def cleared(context: Context, gap: Term) -> Term:
    """Times each number such as `1 - gamma` that it divides by, and no hypothesis does."""
    stated = set(subterms(fact.formula for fact in context.all_hypotheses()))
    for atom in (atom for atom in atoms(gap) if atom not in stated):
        for sign in (1, -1) if atom.op == "inv" and is_number(atom.args[0]) else ():
            if context.check(b.positive(bottom := b.scale(atom.args[0], sign)), Effort.SIGNS):
                rows = [(dict(b.factors(part)), w) for part, w in monomials(expand(gap))]
                powers = [row.pop(atom, 0) for row, _ in rows]
                gap = b.linear(
                    (b.product([*row.items(), (bottom, max(powers) - k)]), w * sign**k)
                    for (row, w), k in zip(rows, powers, strict=True)
                )
    return gap


def divided(context: Context, goal: Term, facts: list[Fact]) -> Fact | None:
    """The goal from what `cleared` made of it."""
    compared = ((fact, comparison(fact.formula)) for fact in context.all_hypotheses())
    signs = [fact for fact, known in compared if known and is_number(known.gap)]
    work = ground.NONLINEAR_WORK * context.search.round.work
    return context.follows(goal, facts) or context.solve(goal, [*facts, *signs], "real", work)
