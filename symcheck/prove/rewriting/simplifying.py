"""Settling the conditions and the index arithmetic in a goal, with nothing multiplied out.

Traced code is full of both, and its normal form can be too large to work with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations

from ...algebra.polynomials import expand
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, bind, substitute, subterms
from ...terms import build as b
from .. import ground
from ..bounds.places import rewritten
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite, settled, summed
from ..goals.shapes import body_of, depends, has_binder, opened, size, sums, surface
from ..ground.products import multiplied_out
from ..normal import indices

SHRUNK = 0.8  # of its size, at which a goal is no longer tried as it was


def _simpler(context: Context, goal: Term) -> Rewrite | None:
    is_worth_it = any(map(_may_settle, subterms([goal]))) and context.samples()
    return rewritten(context, goal, _settled) if is_worth_it else None


def simplified(context: Context, goal: Term, effort: Effort) -> Fact | None:
    found = _simpler(context, goal)
    fact = found and context.prove(found[0], effort)
    return found and fact and context.follows(goal, [fact, found[1]])


def has_shrunk(context: Context, goal: Term) -> bool:
    found = _simpler(context, goal)
    return found is not None and size(found[0]) < SHRUNK * size(goal)


def _may_settle(term: Term) -> bool:
    return term.op in ("ite", "floordiv") or (term.op in ("max", "min") and term.integer)


def _settled(context: Context, term: Term) -> Rewrite | None:
    if term.op == "mul" and term.integer and all(t.op != "ite" for t in surface(term)):
        fact = None if has_binder(term) else multiplied_out(context, term)
        return (expand(term), fact) if fact else None
    if term.op in ("le", "eq") and term.args[0].integer:
        return next(filter(None, indices.by_digits(context, term)), None)
    return next(filter(None, _rewrites(context, term)), None) if _may_settle(term) else None


def _rewrites(context: Context, term: Term) -> Iterator[Rewrite | None]:
    if term.op == "floordiv":
        yield from indices.divide(context, term)
        return
    yield from settled(context, term, Effort.LOOKUP)
    if term.op == "ite":
        yield from _selected(context, term)


def _selected(context: Context, choice: Term) -> Iterator[Rewrite | None]:
    """`x[mask]` finds its k-th entry as the one with k picked entries before it. Where k is that
    count at some position, the entry is the one at that position."""
    test, scopes = choice.args[0], [outer for outer in context.chain() if outer.count]
    for total in [t for part in b.conjuncts(test) if part.op == "eq" for t in sums(part)]:
        depth = len(opened(total, context.level)[0])
        own, outer = scopes[-depth:], scopes[:-depth]
        if not total.integer or not all(depends(total, scope.index) for scope in own):
            continue
        for others in permutations(outer, depth):
            pairs = [(x.index, y.index) for x, y in zip(own, others, strict=True)]
            there = b.and_(*[b.equal(*pair) for pair in pairs])
            alike = all(x.count is y.count for x, y in zip(own, others, strict=True))
            if alike and context.plausible(b.iff(test, there)):
                facts = _only_there(context, test, total, dict(pairs))
                if all(facts):
                    yield rewrite(context, choice, b.ite(there, *choice.args[1:]), *facts)


def _only_there(
    context: Context, test: Term, count: Term, point: dict[Term, Term]
) -> list[Fact | None]:
    """Facts that show the test to hold at the point and nowhere else."""
    met = context.prove(substitute(test, point), Effort.ALGEBRA)
    if not met:
        return [None]
    context.learn(met)
    facts: list[Fact | None] = [met]
    moved = test
    for index, value in point.items():
        facts.append(ranges.leibniz(Function((index,), moved), index, value))
        moved = substitute(moved, {index: value})
    inner, other = context.assume(test), substitute(count, point)
    here, there = list(point), list(point.values())
    apart = []
    for low, high, witness in ((count, other, here), (other, count, there)):
        counted = high
        for index in witness:
            counted = at(counted, index)
        before = inner.assume(b.positive(counted))
        less = _exceeds(before, high, low, witness)
        apart += [less and before.lift(less)]
    if not all(apart):
        return [None]
    same = b.and_(*[b.equal(*pair) for pair in point.items()])
    found = ground.close(inner, same, Effort.ALGEBRA, list(filter(None, apart)))
    return [*facts, found and inner.lift(found)]


def _exceeds(context: Context, high: Term, low: Term, point: Sequence[Term]) -> Fact | None:
    """That one nested sum is greater than another: nowhere less, and greater at a point."""
    if not point:
        return context.prove(b.lt(low, high), Effort.SIGNS)
    inner, each = context.enter(high.args[0]), _nowhere_less(context, high, low, len(point))
    strict = each and _exceeds(context, at(high, point[0]), at(low, point[0]), point[1:])
    if not strict:
        return None
    total = bind(
        "sum", high.args[0], inner.index, b.sub(at(high, inner.index), at(low, inner.index))
    )
    facts = [strict, *each, ranges.sum_at(total, True, (point[0],))]
    return ground.linear(context, b.lt(low, high), Effort.LOOKUP, facts)


def _nowhere_less(context: Context, high: Term, low: Term, depth: int) -> list[Fact]:
    inner = context.enter(high.args[0])
    x, y = at(high, inner.index), at(low, inner.index)
    if depth > 1:
        each = inner.follows(b.le(y, x), _nowhere_less(inner, x, y, depth - 1))
    else:
        each = inner.prove(b.le(y, x), Effort.SIGNS)
    pairs = (b.ONE, body_of(high)), (b.const(-1), body_of(low))
    return (
        [*summed(inner, b.sub(x, y), each), ranges.linearity(high.args[0], pairs)] if each else []
    )
