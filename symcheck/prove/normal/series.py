"""Closed forms of sums, and the laws of products and powers."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import comb

from ...kernel import numbers, ranges
from ...terms import Function, Term, at
from ...terms import build as b
from ...terms.binders import over
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import depends

MAX_DEGREE = 8  # of an index whose sum is given in closed form
MAX_PEELED = 4  # factors of a power such as x ** (n + 2)


def _power_sum(power: int, n: Term) -> Term:
    """The sum of i ** power below n, from the telescoping sum of (i + 1) ** (power + 1)."""
    lower = [(_power_sum(k, n), -comb(power + 1, k)) for k in range(power)]
    return b.scale(b.linear([(b.product([(n, power + 1)]), 1), *lower]), Fraction(1, power + 1))


def closed_form(context: Context, total: Term) -> Rewrite | None:
    count, inner = total.args[0], context.enter(total.args[0])
    index, body = inner.index, at(total, inner.index)
    (base, power), *others = b.factors(body)
    if others:
        return None
    if base is index and power <= MAX_DEGREE:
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


def positive_product(context: Context, product: Term) -> Rewrite | None:
    count = product.args[0]
    known = context.check(over("all", count, lambda i: b.lt(b.ZERO, at(product, i))))
    value = b.exp(over("sum", count, lambda i: b.log(at(product, i))))
    law = ranges.product_of_positives(product)
    return rewrite(context, product, value, known, law) if known else None


def split_power(context: Context, term: Term) -> Iterator[Rewrite | None]:
    base, exponent = term.args
    constant, parts = b.summands(exponent)
    steps = [b.ONE] if -MAX_PEELED < constant <= MAX_PEELED and parts else []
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


def logarithm_of_power(context: Context, term: Term) -> Rewrite | None:
    base, exponent = term.args[0].args
    value = b.mul(exponent, b.log(base))
    known = context.check(b.and_(b.positive(base), b.le(b.ZERO, exponent)))
    laws = numbers.power_of_positive(base, exponent), numbers.log_against(term.args[0], value)
    return rewrite(context, term, value, known, *laws) if known else None
