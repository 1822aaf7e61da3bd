"""What the normaliser is told: the proved equations that simplify an atom where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from ..algebra.polynomials import expand, quotient
from ..kernel import normal, numbers, ranges
from ..kernel.facts import Fact, truth
from ..terms import Sort, Term, at, rebuild
from ..terms import build as b
from . import equations, functions, ground, injections, reindex, series
from .context import Context, Effort, Use
from .equations import Rewrite, rewrite
from .products import multiplied_out
from .shapes import MARK, depends, stride, sums, surface


def normalise(context: Context, term: Term) -> tuple[Term, Fact]:
    for outer in context.chain():
        _normalise_hypotheses(outer)
    key = ("normal", term)
    if key not in context.cache:
        context.cache[key] = normal.normalise(term, context.level, lambda *q: _ask(context, *q))
    result: tuple[Term, Fact] = context.cache[key]
    return result


def _normalise_hypotheses(context: Context) -> None:
    """Learn each hypothesis in normal form too, so that it speaks of the atoms of normal goals."""
    if "hypotheses" not in context.cache:
        context.cache["hypotheses"] = True
        for fact in context.hypotheses if context.count is None else ():
            equations.set_aside(context, fact.formula, True)  # or it would rewrite itself to True
            with suppress(b.TooLarge):
                normal_fact = context.normal_fact(fact)
                context.learn(normal_fact, Use.IF_RELATED)
                if normal_fact.formula in (b.TRUE, fact.formula):
                    equations.set_aside(context, fact.formula, False)
            equations.forget(context)
        injections.learn_images(context)
        for key in [key for key in context.cache if type(key) is tuple and key[0] == "normal"]:
            del context.cache[key]


def _ask(context: Context, term: Term, path: normal.Path, written: bool) -> Rewrite | None:
    if term.op == "sum" and context.cache.get("opaque"):
        return term, truth()
    for step, index in path:
        context = context.assume(step) if index is None else context.enter(step)
    key = ("answer", term, written)
    answer, epoch = context.cache.get(key, (None, -1))
    if answer is None and epoch < context.search.epoch:
        context.cache[key] = None, inf  # working out the answer may ask again
        try:
            answer = next(filter(None, (_as_written if written else _normal)(context, term)), None)
        finally:
            context.cache[key] = answer, context.search.epoch
    result: Rewrite | None = answer
    return result


def decide(context: Context, condition: Term, effort: Effort = Effort.SIGNS) -> Fact | None:
    """The condition or its negation."""
    return context.check(condition, effort) or context.check(b.not_(condition), effort)


def _as_written(context: Context, term: Term) -> Iterator[Rewrite | None]:
    if term.op in ("inv", "sqrt", "log"):
        _learn_sign(context, term.args[0])
    elif term.op == "ite" and (known := decide(context, term.args[0])):
        yield rewrite(context, term, term.args[1 if known.formula is term.args[0] else 2], known)
    elif term.op == "ite":
        yield rewrite(context, term, b.ite(_without_extremes(term.args[0]), *term.args[1:]))
    elif term.op in ("abs", "max", "min"):
        yield from _extreme(context, term)
    elif term.op in ("sum", "prod"):
        context.remember("written sums", dict)[term] = None
        yield from reindex.as_written(context, term)


def _learn_sign(context: Context, term: Term) -> None:
    """A sign that shows as written, such as a variance's, is lost in the normal form."""
    if term.op in ("const", "app") or context.remember(("sign", term), list):
        return
    context.cache["sign", term].append(term)
    form, equation = context.normal(term)
    if form is term:
        return
    for sign in (_positive, lambda x: b.le(b.ZERO, x), lambda x: _positive(b.neg(x)), b.nonzero):
        if known := context.check(sign(term)):
            if fact := context.follows(sign(form), [known, equation]):
                context.publish(context.normal_fact(fact))
            return


def _positive(term: Term) -> Term:
    return b.lt(b.ZERO, term)


def _extreme(context: Context, term: Term) -> Iterator[Rewrite | None]:
    x, y = (term.args[0], b.neg(term.args[0])) if term.op == "abs" else term.args
    for low, high in ((y, x), (x, y)):
        if known := context.check(b.le(low, high)):
            yield rewrite(context, term, low if term.op == "min" else high, known)


def _normal(context: Context, term: Term) -> Iterator[Rewrite | None]:
    if term.sort is Sort.BOOL:
        # A relation between several sums is a goal for the tactics, or was learnt beforehand.
        several = term.op in ("le", "eq") and len(sums(term)) > 1 and term.args[0].op == "add"
        if known := decide(context, term, Effort.LOOKUP if several else Effort.SIGNS):
            yield rewrite(context, term, b.TRUE if known.formula is term else b.FALSE, known)
        if term.op == "le" and term.args[0].integer:
            yield from _threshold(context, term)
        elif term.op == "all":
            yield from _one_point(context, term)
        return
    if term.op in ("abs", "max", "min"):
        yield from _extreme(context, term)
    elif term.op == "floordiv":
        yield from _quotient(context, term)
    elif term.op == "pow":
        yield from _power(context, term)
    elif term.op == "log" and (inside := term.args[0]).op in ("pow", "prod"):
        yield from _logarithm(context, term, inside)
    elif term.op in ("sum", "prod"):
        yield from reindex.rewrites(context, term)
    yield from equations.rewrites(context, term)


def _without_extremes(condition: Term) -> Term:
    """A comparison with a maximum or minimum as one with each of its arguments."""
    if condition.op in ("and", "not"):
        return rebuild(condition, [_without_extremes(part) for part in condition.args])
    gap = condition.args[0] if condition.op == "le" else b.ZERO
    for part, weight in b.summands(gap)[1]:
        if part.op in ("max", "min"):
            rest = b.linear([(gap, 1), (part, -weight)])
            cases = [b.le(b.add(rest, b.scale(x, weight)), b.ZERO) for x in part.args]
            return b.and_(*cases) if (part.op == "max") == (weight > 0) else b.or_(*cases)
    return condition


def _threshold(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """Bring a bound on an index to the form `i <= k`, or to an equation if it is one."""
    gap = term.args[0]
    if not any(outer.count and outer.index in surface(gap) for outer in context.chain()):
        return
    constant = b.summands(gap)[0]
    yield rewrite(context, term, _without_extremes(term))
    yield from _by_quotient(context, term)
    at_most, at_edge = b.equal(gap, b.ZERO), b.equal(gap, b.ONE)
    if known := context.check(b.le(b.ZERO, gap), Effort.LOOKUP):
        yield rewrite(context, term, at_most, known)
    if known := context.check(b.le(gap, b.ONE), Effort.LOOKUP):
        yield rewrite(context, term, b.not_(at_edge), known)
    if 0 < constant <= 2:
        yield rewrite(context, term, b.and_(b.le(gap, b.ONE), b.not_(at_edge)))
    elif -2 <= constant < 0:
        yield rewrite(context, term, b.or_(b.lt(gap, b.ZERO), at_most))


def _quotient(context: Context, term: Term) -> Iterator[Rewrite | None]:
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
    if x.op == "floordiv" and (known := context.check(b.and_(_positive(y), _positive(x.args[1])))):
        joined = b.floordiv(x.args[0], b.mul(x.args[1], y))
        yield rewrite(
            context, term, joined, known, numbers.quotient_of_quotient(x.args[0], x.args[1], y)
        )


def _power(context: Context, term: Term) -> Iterator[Rewrite | None]:
    base, exponent = term.args
    constant, parts = b.summands(exponent)
    steps = [b.ONE] if -4 < constant < 5 and parts else []
    steps += [part for part, weight in parts if weight > 0 and part is not exponent]
    for step in steps:
        rest = b.sub(exponent, step)
        if step is b.ONE and constant <= 0 and rest.op == "add" and len(parts) == 1:
            continue
        if known := context.check(b.and_(b.le(b.ZERO, step), b.le(b.ZERO, rest)), Effort.LOOKUP):
            split = b.mul(b.power(base, step), b.power(base, rest))
            yield rewrite(context, term, split, known, numbers.power_add(base, step, rest))
    if base.op == "mul":
        x, y = base.args[0], b.product([(base.args[0], base.data[0] - 1), *b.factors(base)[1:]])
        split = b.mul(b.power(x, exponent), b.power(y, exponent))
        yield rewrite(context, term, split, numbers.power_of_product(x, y, exponent))
    if base.op == "exp" and (known := context.check(b.le(b.ZERO, exponent))):
        law = numbers.power_of_positive(base, exponent)
        yield rewrite(context, term, b.exp(b.mul(exponent, b.log(base))), known, law)


def _logarithm(context: Context, term: Term, inside: Term) -> Iterator[Rewrite | None]:
    if inside.op == "pow":
        base, exponent = inside.args
        law, value = numbers.power_of_positive(base, exponent), b.mul(exponent, b.log(base))
        condition = b.and_(_positive(base), b.le(b.ZERO, exponent))
    else:
        law, value, condition = series.product_logarithm(inside)
    if known := context.check(condition):
        yield rewrite(context, term, value, known, law, numbers.log_against(inside, value))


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
            if known := context.check(_positive(width)):
                top = b.neg(start) if sign > 0 else b.sub(start, b.ONE)
                below = b.lt(b.floordiv(top, width), index)
                laws = (
                    numbers.quotient_against(top, width, index),
                    multiplied_out(context, b.mul(index, width)),
                )
                yield rewrite(context, term, b.not_(below) if sign > 0 else below, known, *laws)


def _one_point(context: Context, term: Term) -> Iterator[Rewrite | None]:
    """`all(i * s + r != k)` says that the one candidate for i is not a solution in range."""
    body = at(term, MARK)
    if (
        body.op == "not"
        and body.args[0].op == "eq"
        and (found := stride(body.args[0].args[0], MARK))
    ):
        for sign in (1, -1):
            width, top = b.scale(found[0], sign), b.scale(found[1], -sign)
            if top.integer and width.integer and context.check(_positive(width)):
                only = b.floordiv(top, width)
                new = b.implies(b.within(only, term.args[0]), at(term, only))
                fact = ground.linear(
                    context, b.equal(term, new), Effort.SIGNS, [ranges.all_at(term, only)]
                )
                yield (new, fact) if fact else None
