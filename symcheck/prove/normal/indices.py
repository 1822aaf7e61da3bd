"""Rewrites of index arithmetic: bounds on an index, and integer division."""

from __future__ import annotations

from collections.abc import Iterator

from ...algebra.polynomials import expand, quotient
from ...kernel import numbers, ranges
from ...terms import Function, Sort, Term, at, rebuild, substitute
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import MARK, depends, stride, surface
from ..ground import functions
from ..ground.products import multiplied_out

MAX_SHIFT = 2  # in a bound such as i <= k + 2, which is taken apart step by step


def without_extremes(condition: Term) -> Term:
    """A comparison with a maximum or minimum as one with each of its arguments."""
    if condition.op in ("and", "not"):
        return rebuild(condition, [without_extremes(part) for part in condition.args])
    gap = condition.args[0] if condition.op == "le" else b.ZERO
    for part, weight in b.summands(gap)[1]:
        if part.op in ("max", "min"):
            rest = b.linear([(gap, 1), (part, -weight)])
            cases = [b.le(b.add(rest, b.scale(x, weight)), b.ZERO) for x in part.args]
            return b.and_(*cases) if (part.op == "max") == (weight > 0) else b.or_(*cases)
    return condition


def threshold(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """Bring a bound on an index to the form `i <= k`, or to an equation if it is one."""
    gap = term.args[0]
    if not any(outer.count and outer.index in surface(gap) for outer in context.chain()):
        return
    constant = b.summands(gap)[0]
    yield rewrite(context, term, without_extremes(term))
    yield from by_digits(context, term)
    yield from _by_quotient(context, term)
    at_most, at_edge = b.equal(gap, b.ZERO), b.equal(gap, b.ONE)
    if known := context.check(b.le(b.ZERO, gap), Effort.LOOKUP):
        yield rewrite(context, term, at_most, known)
    if known := context.check(b.le(gap, b.ONE), Effort.LOOKUP):
        yield rewrite(context, term, b.not_(at_edge), known)
    if 0 < constant <= MAX_SHIFT:
        yield rewrite(context, term, b.and_(b.le(gap, b.ONE), b.not_(at_edge)))
    elif -MAX_SHIFT <= constant < 0:
        yield rewrite(context, term, b.or_(b.lt(gap, b.ZERO), at_most))


def by_digits(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """Flat positions `i * d + j` compare as the pairs (i, j) do."""
    gap = term.args[0]
    counts = [scope.count for scope in context.chain() if scope.count]
    for width in (t for t in dict.fromkeys(counts) if t.op == "app" and t in surface(gap)):
        rows = functions.quotients(gap, width)[0]
        rest = b.sub(gap, expand(b.mul(rows, width)))
        if rows.op != "add" or not rest.free:
            continue
        small = b.and_(
            b.lt(b.neg(width), rest), b.le(rest, width) if term.op == "le" else b.lt(rest, width)
        )
        if known := context.check(small, Effort.LOOKUP):
            level = b.and_(b.equal(rows, b.ZERO), rebuild(term, [rest]))
            new = level if term.op == "eq" else b.or_(b.lt(rows, b.ZERO), level)
            laws = (
                numbers.multiples(width, rows, b.ZERO),
                multiplied_out(context, b.mul(rows, width)),
            )
            yield rewrite(context, term, new, known, *laws)


def _by_quotient(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """`i * s <= k` is `i <= k // s`, which a sum over i can use."""
    gap = term.args[0]
    indices = [
        outer.index for outer in context.chain() if outer.count and depends(gap, outer.index)
    ]
    for index in (
        indices if len(indices) > 1 and all(t.op != "floordiv" for t in surface(gap)) else ()
    ):
        step, start = stride(gap, index) or (b.ONE, b.ZERO)
        for sign in (1, -1) if step not in (b.ONE, b.const(-1)) else ():
            width = b.scale(step, sign)
            if known := context.check(b.positive(width)):
                top = b.neg(start) if sign > 0 else b.sub(start, b.ONE)
                below = b.lt(b.floordiv(top, width), index)
                laws = (
                    numbers.quotient_against(top, width, index),
                    multiplied_out(context, b.mul(index, width)),
                )
                yield rewrite(context, term, b.not_(below) if sign > 0 else below, known, *laws)


def one_point(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """`all(i * s + r != k)` says that the one candidate for i is not a solution in range."""
    body = at(term, MARK)
    if (
        body.op == "not"
        and body.args[0].op == "eq"
        and (found := stride(body.args[0].args[0], MARK))
    ):
        for sign in (1, -1):
            width, top = b.scale(found[0], sign), b.scale(found[1], -sign)
            if top.integer and width.integer and context.check(b.positive(width)):
                only = b.floordiv(top, width)
                new = b.implies(b.within(only, term.args[0]), at(term, only))
                fact = ground.linear(
                    context, b.equal(term, new), Effort.SIGNS, [ranges.all_at(term, only)]
                )
                yield (new, fact) if fact else None


def divide(context: Context, term: Term) -> Iterator[Rewrite | None]:
    x, y = term.args
    whole = quotient(x, y) if y.op == "add" else functions.quotients(x, y)[0]
    if whole is not b.ZERO and whole.integer and (known := context.check(b.nonzero(y))):
        rest = expand(b.sub(x, b.mul(whole, y)))
        same = multiplied_out(context, b.add(rest, b.mul(whole, y)))
        law = numbers.quotient_shift(rest, y, whole)
        yield rewrite(context, term, b.add(whole, b.floordiv(rest, y)), known, same, law)
    for guess in (b.ZERO, b.ONE, b.const(-1)):
        if known := context.check(b.within(b.sub(x, b.mul(guess, y)), y)):
            yield rewrite(context, term, guess, known, numbers.quotient_is(x, y, guess))
    if x.op == "floordiv" and (
        known := context.check(b.and_(b.positive(y), b.positive(x.args[1])))
    ):
        joined = b.floordiv(x.args[0], b.mul(x.args[1], y))
        yield rewrite(
            context, term, joined, known, numbers.quotient_of_quotient(x.args[0], x.args[1], y)
        )


def only_index(context: Context, index: Term) -> Rewrite | None:
    """In the case `d == 1`, an index below d is 0."""
    for scope in context.chain():
        if scope.count and scope.index is index and context.find(b.equal(scope.count, b.ONE)):
            return rewrite(context, index, b.ZERO, context.check(b.equal(index, b.ZERO)))
    return None


def one_hot(context: Context, term: Term) -> Rewrite | None:
    """`abs(p[i] - int(i == y))` is one thing at y and another elsewhere."""
    for test in (choice.args[0] for choice in surface(term) if choice.op == "ite"):
        is_position = test.op == "eq" and test.args[0].integer
        if is_position and context.level and depends(test, context.index):
            hole = b.variable("case", Sort.BOOL)
            shape = Function((hole,), substitute(term, {test: hole}))
            laws = [ranges.leibniz(shape, test, value) for value in (b.TRUE, b.FALSE)]
            return rewrite(context, term, b.ite(test, shape(b.TRUE), shape(b.FALSE)), *laws)
    return None
