"""Rewrites of sums that change their range.

The aim is one form for each sum: its index runs over a whole axis of the data that it reads,
and any narrower range is a factor of 0 or 1."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import comb

from ..algebra.polynomials import factor
from ..kernel import ranges
from ..kernel.facts import Fact
from ..kernel.normal import normalise
from ..terms import Function, Term, at, substitute, subterms
from ..terms import build as b
from ..terms.binders import nest, over
from . import equations, ground
from .context import Context, Effort
from .equations import Rewrite, rewrite
from .shapes import MARK, accesses, body_of, depends, offset, opened, sums, surface

MAX_WRITTEN_OUT = 64


def _axes(context: Context, binder: Term) -> list[tuple[Term | None, int, Term]]:
    """For each read at ±index + start: the length of that axis, the sign and the start."""
    found = []
    for (symbol, position), arg in accesses(at(binder, MARK)):
        if shift := offset(arg, MARK):
            extents = context.search.extents.get(symbol)
            extent = extents[position] if extents else None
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
    whole = ranges.written_out(binder.op, [over(binder.op, cut, body), tail])
    return rewrite(context, binder, whole, known, ranges.split(binder, cut))


def _thresholds(binder: Term) -> Iterator[Term]:
    """Each k for which the body asks whether its index is below k."""
    for term in subterms([at(binder, MARK)]):
        if term.op == "le" and not term.loose and term.args[0].integer:
            if shift := offset(term.args[0], MARK):
                yield b.sub(b.ONE, shift[1]) if shift[0] > 0 else shift[1]


def as_written(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    """Take apart a range that was joined from pieces, or flattened from a grid."""
    count = context.normal(binder.args[0])[0]
    if count is not binder.args[0] or _aligned(context, binder):
        return
    inner = context.enter(count)
    for cut in _thresholds(binder):
        below = b.lt(inner.index, cut)
        if not inner.check(below, Effort.LOOKUP) and not inner.check(b.not_(below), Effort.LOOKUP):
            yield _cut(context, binder, cut)
            yield _cut(context, binder, b.maximum(b.ZERO, b.minimum(cut, count)))
    yield from _grid(context, binder)
    if count.op != "const" and 0 < (last := b.summands(count)[0]) <= 4:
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
        yield rewrite(
            context, binder, ranges.written_out(binder.op, []), known, ranges.empty(binder)
        )
    if binder.op == "sum":
        yield _vanishing(context, binder)
        yield _closed_form(context, binder)
        yield from _through_injection(context, binder)
    if not _aligned(context, binder):
        yield from _align(context, binder)
    if binder.op == "sum":
        yield from _inner_rewrites(context, binder)
    else:
        yield from _product(context, binder)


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
    return fact and (b.ZERO, fact)


def _power_sum(power: int, n: Term) -> Term:
    """The sum of i ** power below n, from the telescoping sum of (i + 1) ** (power + 1)."""
    lower = [(_power_sum(k, n), -comb(power + 1, k)) for k in range(power)]
    return b.scale(b.linear([(b.product([(n, power + 1)]), 1), *lower]), Fraction(1, power + 1))


def _closed_form(context: Context, total: Term) -> Rewrite | None:
    count, inner = total.args[0], context.enter(total.args[0])
    index, body = inner.index, at(total, inner.index)
    (base, power), *others = b.factors(body)
    if others:
        return None
    if base is index and power <= 8:
        closed = Function((index,), _power_sum(power, index))
    elif base.op == "pow" and base.args[1] is index and not depends(base.args[0], index):
        ratio = b.product([(base.args[0], power)])
        if not context.check(b.nonzero(b.sub(ratio, b.ONE))):
            return None
        closed = Function((index,), b.div(body, b.sub(ratio, b.ONE)))
    else:
        return None
    step = b.sub(closed(b.add(index, b.ONE)), closed(index))
    form, equation = inner.normal(b.sub(step, body))
    same = inner.follows(b.equal(step, body), [equation]) if form is b.ZERO else None
    if not same:
        return None
    steps = over("sum", count, Function((index,), step))
    reasons = [inner.lift(same), ranges.telescope(count, closed)]
    reasons += [ranges.congruence(steps, total)] if steps.op == "sum" else []
    value = b.sub(closed(b.maximum(count, b.ZERO)), closed(b.ZERO))
    for size in (count, b.ZERO):
        reasons.append(ranges.leibniz(closed, b.maximum(count, b.ZERO), size))
    return rewrite(context, total, value, *reasons, ranges.empty(total))


def _align(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    count, body, op = binder.args[0], body_of(binder), binder.op
    axes = sorted(_axes(context, binder), key=lambda a: (a[1] < 0, a[2] is not b.ZERO, a[2].key))
    plain = any(sign > 0 and start is b.ZERO for _, sign, start in axes)
    for extent, sign, start in sorted(axes, key=lambda axis: axis[0] is None):
        if extent is None and plain:
            continue
        size = extent or (b.add(start, count) if sign > 0 else b.add(start, b.ONE))
        last = b.add(start, b.scale(b.sub(count, b.ONE), sign))
        fits = b.or_(b.le(count, b.ZERO), b.and_(b.within(start, size), b.within(last, size)))
        if known := context.check(fits, Effort.LOOKUP):
            position = b.scale(b.sub(MARK, start), sign)
            moved = b.ite(b.within(position, count), body(position), ranges.written_out(op, []))
            wide = over(op, size, Function((MARK,), moved))
            if extent is not None or start is not b.ZERO:
                law = ranges.window(binder, size, start, sign > 0)
                yield rewrite(context, binder, wide, known, law)
    constant = b.summands(count)[0]
    if count.op == "const":
        if constant <= MAX_WRITTEN_OUT and not any(extent for extent, _, _ in axes):
            yield _cut(context, binder, b.const(constant // 2))
    elif 0 < constant <= 4:
        yield _cut(context, binder, b.sub(count, b.const(constant)))
    elif -4 <= constant < 0:
        longer = over(op, b.sub(count, b.const(constant)), body)
        if op == "sum" and (known := context.check(b.le(b.ZERO, count), Effort.LOOKUP)):
            extra = [body(b.add(count, b.const(k))) for k in range(-int(constant))]
            law = ranges.split(longer, count)
            yield rewrite(context, binder, b.sub(longer, b.add(*extra)), known, law)


def _inner_rewrites(context: Context, total: Term) -> Iterator[Rewrite | None]:
    """An equation about a sum may apply only once another index is the innermost."""
    spans, body = opened(total, context.level)
    about_sums = any(rule.left.op == "sum" for rule in equations.rules(context))
    for span in spans if len(spans) > 1 else ():
        own = [base for base, _ in b.factors(body) if depends(base, span[1])]
        countable = all(base is span[1] or base.op == "ite" for base in own)
        if not (about_sums or countable or _is_ordered(total, context.level)):
            continue
        rotated = nest("sum", [*[other for other in spans if other is not span], span], body)
        form, equation = context.normal(rotated)
        del context.cache["normal", rotated]  # it was worked out while `total` had no answer
        same = plain_equation(context, total), plain_equation(context, rotated)
        swap = ranges.swap(
            *[n for n, _ in spans[:2]],
            Function((spans[0][1], spans[1][1]), nest("sum", spans[2:], body)),
        )
        weight = dict(b.summands(form)[1]).get(total, 0)
        value = (
            form
            if weight == 1
            else b.scale(b.linear([(form, 1), (total, -weight)]), Fraction(1) / (1 - weight))
        )
        rivals = [t for t in sums(value) if t is total or _is_ordered(t, context.level)]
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


def _product(context: Context, binder: Term) -> Iterator[Rewrite | None]:
    law, logarithm, positive = product_logarithm(binder)
    if known := context.check(positive):
        yield rewrite(context, binder, b.exp(logarithm), known, law)


def product_logarithm(binder: Term) -> tuple[Fact, Term, Term]:
    """The law that a product of positive terms is an exponential; its exponent; its condition."""
    count, body = binder.args[0], body_of(binder)
    positive = over("all", count, lambda i: b.lt(b.ZERO, body(i)))
    logarithm = over("sum", count, lambda i: b.log(body(i)))
    return ranges.product_of_positives(binder), logarithm, positive


# Lists of distinct indices.


def _injections(context: Context) -> list[tuple[Term, Function, Term, Fact]]:
    """Each list of indices that the hypotheses show to be distinct, with the range it lies in."""

    def find() -> list[tuple[Term, Function, Term, Fact]]:
        found = []
        for fact in context.hypotheses:
            if fact.formula.op != "all" or (bound := _upper_bound(at(fact.formula, MARK))) is None:
                continue
            count, listed = fact.formula.args[0], Function((MARK,), bound[0])
            if known := context.check(ranges.injects(count, listed, bound[1])):
                found.append((count, listed, bound[1], known))
        return found

    outer = _injections(context.parent) if context.parent else []
    return [*outer, *context.remember("injections", find)]


def _upper_bound(formula: Term) -> tuple[Term, Term] | None:
    """If the formula says `xs[index] < limit`, those two terms."""
    negated = formula.op == "not"
    core = formula.args[0] if negated else formula
    if core.op != "le" or not core.args[0].integer:
        return None
    gap = b.sub(b.ONE, core.args[0]) if negated else core.args[0]
    for part, weight in b.summands(gap)[1]:
        limit = b.add(b.sub(part, gap), b.ONE)
        if weight == 1 and part.op == "app" and MARK in part.args and not depends(limit, MARK):
            return part, limit
    return None


def learn_images(context: Context) -> None:
    """Learn how many positions a list of distinct indices reaches."""
    for count, listed, limit, known in _injections(context) if context.parent is None else ():
        one = Function((MARK,), b.ONE)
        size = over("sum", limit, lambda i: b.indicator(ranges.reached(count, listed, i)))  # noqa: B023
        sized = context.check(b.le(b.ZERO, limit))
        onto = over("all", limit, lambda i: ranges.reached(count, listed, i))  # noqa: B023
        for goal in (b.le(count, limit), b.implies(b.equal(count, limit), onto)):
            if fact := context.follows(
                goal, [known, sized, ranges.pigeonhole(count, listed, limit)]
            ):
                context.learn(fact)
        law = ranges.image(count, listed, limit, one)
        if fact := context.follows(b.equal(b.maximum(count, b.ZERO), size), [known, law]):
            context.learn(context.normal_fact(fact))
    equations.forget(context)


def _through_injection(context: Context, total: Term) -> Iterator[Rewrite | None]:
    """A sum that reads its data through distinct positions, as one over those that are reached."""
    place, count = b.variable("place"), total.args[0]
    options = [
        (f, limit) for n, f, limit, _ in _injections(context) if context.normal(n)[0] is count
    ]
    for (symbol, position), index in accesses(at(total, MARK)):
        extent = (context.search.extents.get(symbol) or [None] * (position + 1))[position]
        if extent and any(t.op == "floordiv" and depends(t, MARK) for t in surface(index)):
            options.append((Function((MARK,), index), extent))
    for listed, limit in options:
        value = Function((place,), substitute(at(total, MARK), {listed.body: place}))
        if depends(value.body, MARK) or not (
            known := context.check(ranges.injects(count, listed, limit))
        ):
            continue
        hit = ranges.reached(count, listed, place)
        image = over("sum", limit, Function((place,), b.ite(hit, value.body, b.ZERO)))
        if full := context.check(b.equal(count, limit)):
            facts = [
                known,
                full,
                context.check(b.le(b.ZERO, limit)),
                ranges.pigeonhole(count, listed, limit),
            ]
            if onto := context.follows(over("all", limit, Function((place,), hit)), facts):
                context.publish(context.normal_fact(onto))
        yield rewrite(context, total, image, known, ranges.image(count, listed, limit, value))
