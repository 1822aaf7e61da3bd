"""Rewrites of sums that change their range.

The aim is one form for each sum: its index runs over a whole axis of the data that it reads,
and any narrower range is a factor of 0 or 1."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ...algebra.polynomials import factor
from ...kernel import ranges
from ...kernel.facts import Fact
from ...kernel.normal import normalise
from ...terms import Function, Term, at, substitute, subterms
from ...terms import build as b
from ...terms.binders import nest, over, written_out
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import MARK, accesses, body_of, depends, offset, opened, sums
from . import equations, injections, series

MAX_PEELED = 4  # terms at the end of a range such as n + 2


def _axes(context: Context, binder: Term) -> list[tuple[Term | None, int, Term]]:
    """For each read at ±index + start: the length of that axis, the sign and the start."""
    found = []
    for slot, arg in accesses(at(binder, MARK)):
        if shift := offset(arg, MARK):
            extent = context.search.extent(slot)
            found.append((extent and context.normal(extent)[0], *shift))
    return found


def _aligned(context: Context, binder: Term) -> bool:
    return (binder.args[0], 1, b.ZERO) in _axes(context, binder)


def _cut(context: Context, binder: Term, cut: Term) -> Rewrite | None:
    count, body = binder.args[0], body_of(binder)
    known = context.check(b.and_(b.le(b.ZERO, cut), b.le(cut, count)), Effort.LOOKUP)
    if not known:
        return None
    tail = over(binder.op, b.sub(count, cut), lambda i: body(b.add(cut, i)))
    whole = written_out(binder.op, [over(binder.op, cut, body), tail])
    return rewrite(context, binder, whole, known, ranges.split(binder, cut))


def _thresholds(binder: Term) -> Iterator[Term]:
    """Each k for which the body asks whether its index is below k."""
    for term in subterms([at(binder, MARK)]):
        bounds = term.op == "le" and not term.loose and term.args[0].integer
        if bounds and (shift := offset(term.args[0], MARK)):
            yield b.sub(b.ONE, shift[1]) if shift[0] > 0 else shift[1]


def as_written(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    """Take apart a range that was joined from pieces, or flattened from a grid."""
    count = context.normal(binder.args[0])[0]
    if count is not binder.args[0] or _aligned(context, binder):
        return
    yield _unblocked(context, binder)
    inner = context.enter(count)
    for cut in _thresholds(binder):
        below = b.lt(inner.index, cut)
        if not inner.check(below, Effort.LOOKUP) and not inner.check(b.not_(below), Effort.LOOKUP):
            yield _cut(context, binder, cut)
            yield _cut(context, binder, b.maximum(b.ZERO, b.minimum(cut, count)))
    yield from _grid(context, binder)
    reads = [index for _, index in accesses(at(binder, MARK)) if depends(index, MARK)]
    shifted = all(offset(index, MARK) for index in reads)
    if shifted and count.op != "const" and 0 < (last := b.summands(count)[0]) <= MAX_PEELED:
        yield _cut(context, binder, b.sub(count, b.const(last)))


def _grid(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    count = binder.args[0]
    divisors = [
        term.args[1]
        for term in subterms([at(binder, MARK)])
        if term.op == "floordiv" and term.args[0] is MARK and not term.args[1].loose
    ]
    for width in dict.fromkeys(divisors if binder.op == "sum" else ()):
        yield _blocks(context, binder, count, width)


def _blocks(context: Context, binder: Term, count: Term, width: Term) -> Rewrite | None:
    (top, whole), (bottom, part) = (
        b.primitive(factor(context.normal(t)[0])) for t in (count, width)
    )
    powers = dict(b.factors(whole))
    for base, times in b.factors(part):
        powers[base] = powers.get(base, 0) - times
    if not bottom or min(powers.values(), default=0) < 0:
        return None
    rows = b.scale(b.product(powers.items()), Fraction(top) / bottom)
    signs = rows.integer and context.check(b.and_(b.le(b.ZERO, rows), b.le(b.ZERO, width)))
    if not signs:
        return None
    body = body_of(binder)
    grid = over(
        "sum", rows, lambda i: over("sum", width, lambda j: body(b.add(b.mul(i, width), j)))
    )
    sized = context.normal(b.mul(rows, width))[1], context.normal(count)[1]
    return rewrite(context, binder, grid, signs, *sized, ranges.blocks(binder, rows, width))


def rewrites(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    """For a sum of one monomial, or a product, in normal form."""
    count = binder.args[0]
    if known := context.check(b.le(count, b.ZERO), Effort.LOOKUP):
        yield rewrite(context, binder, written_out(binder.op, []), known, ranges.empty(binder))
    if binder.op == "sum":
        yield _vanishing(context, binder)
        yield series.closed_form(context, binder)
        yield from injections.through_injection(context, binder)
        yield from injections.by_fibres(context, binder)
    if not _aligned(context, binder):
        yield from _align(context, binder)
    if binder.op == "sum":
        yield from _inner_rewrites(context, binder)
    else:
        yield series.positive_product(context, binder)


def _unblocked(context: Context, total: Term) -> Rewrite | None:
    """A sum over the n // s whole blocks of `x.split(s)`, as one over their entries."""
    spans, body = opened(total, context.level)
    for (rows, i), (width, j) in permutations(spans, 2) if len(spans) == 2 else ():
        quotients = [t for t, _ in b.summands(rows)[1] if t.op == "floordiv"]
        if not any(t.args[1] is width for t in quotients):
            continue
        flat = Function((j,), substitute(body, {i: b.ZERO}))
        whole = over("sum", b.mul(rows, width), flat)
        if flat(b.add(b.mul(i, width), j)) is body and whole.op == "sum":
            signs = context.check(b.and_(b.le(b.ZERO, rows), b.le(b.ZERO, width)), Effort.LOOKUP)
            swap = ranges.swap(rows, width, Function((i, j), body))
            return rewrite(context, total, whole, signs, swap, ranges.blocks(whole, rows, width))
    return None


def _vanishing(context: Context, total: Term) -> Rewrite | None:
    spans, body = opened(total, context.level)
    if not any(b.is_indicator(base) for base, _ in b.factors(body)):
        return None
    inner = context
    for count, _ in spans:
        inner = inner.enter(count)
    if not inner.check(b.equal(body, b.ZERO), Effort.LOOKUP):
        return None
    fact = ground.linear(context, b.equal(total, b.ZERO), Effort.SIGNS)
    return (b.ZERO, fact) if fact else None


def _align(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    count, body, op = binder.args[0], body_of(binder), binder.op
    axes = sorted(_axes(context, binder), key=lambda a: (a[1] < 0, a[2] is not b.ZERO, a[2].key))
    plain = any(sign > 0 and start is b.ZERO for _, sign, start in axes)
    for extent, sign, start in sorted(axes, key=lambda axis: axis[0] is None):
        if plain and (extent is None or op == "prod"):
            continue
        size = extent or (b.add(start, count) if sign > 0 else b.add(start, b.ONE))
        last = b.add(start, b.scale(b.sub(count, b.ONE), sign))
        fits = b.or_(b.le(count, b.ZERO), b.and_(b.within(start, size), b.within(last, size)))
        if known := context.check(fits, Effort.LOOKUP):
            position = b.scale(b.sub(MARK, start), sign)
            moved = b.ite(b.within(position, count), body(position), written_out(op, []))
            wide = over(op, size, Function((MARK,), moved))
            if extent is not None or start is not b.ZERO:
                law = ranges.window(binder, size, start, sign > 0)
                yield rewrite(context, binder, wide, known, law)


def _inner_rewrites(context: Context, total: Term) -> Iterator[Rewrite | None]:
    """An equation about a sum may apply only once another index is the innermost."""
    spans, body = opened(total, context.level)
    about_sums = any(rule.left.op == "sum" or rule.mirrors for rule in equations.rules(context))
    for span in spans if len(spans) > 1 else ():
        own = [base for base, _ in b.factors(body) if depends(base, span[1])]
        countable = all(base is span[1] or base.op == "ite" for base in own)
        wraps = len(own) == 1 and any(t.op == "floordiv" for t in subterms(own))  # x[(i - j) % n]
        if not (about_sums or countable or wraps or _is_ordered(total, context.level)):
            continue
        rotated = nest("sum", [*[other for other in spans if other is not span], span], body)
        form, equation = context.normal(rotated)
        del context.normal_forms[rotated]  # it was worked out while `total` had no answer
        same = plain_equation(context, total), plain_equation(context, rotated)
        (n, i), (m, j), *others = spans
        swap = ranges.swap(n, m, Function((i, j), nest("sum", others, body)))
        weight = dict(b.summands(form)[1]).get(total, 0)
        value = (
            form
            if weight == 1
            else b.scale(b.linear([(form, 1), (total, -weight)]), Fraction(1) / (1 - weight))
        )
        rivals = [t for t in sums(value) if _is_ordered(t, context.level) or _same_reads(t, total)]
        if all(t.key < total.key for t in rivals):
            yield rewrite(context, total, value, equation, swap, *same)


def _is_ordered(total: Term, level: int) -> bool:
    """Whether a sum over several indices compares two of them, as a triangular one does."""
    spans, body = opened(total, level)
    tests = [base.args[0] for base, _ in b.factors(body) if base.op == "ite"]
    return any(t.op == "le" and sum(i in t.args[0].args for _, i in spans) > 1 for t in tests)


def plain_equation(context: Context, term: Term) -> Fact:
    """That a term equals the normal form which it has with no hypotheses."""
    return normalise(term, context.level, lambda *_: None)[1]


def _same_reads(x: Term, y: Term) -> bool:
    """Whether two sums are as deep and read the same symbols as often."""

    def reads(total: Term) -> tuple[int, list[tuple[str, int]]]:
        spans, body = opened(total, 99)
        powers = Counter[str]()
        for base, times in b.factors(body):
            powers[base.data.name if base.op == "app" else base.op] += times
        return len(spans), sorted(powers.items())

    return reads(x) == reads(y)
