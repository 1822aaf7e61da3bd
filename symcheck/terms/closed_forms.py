"""Solves the recurrences that only gather: sums, products, extremes, flags and single writes."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from . import build as b
from . import values as v
from .binders import bind, substitute
from .term import Sort, Term


class Rule(NamedTuple):
    """A number that is `start` at first. If it is `before` at `time`, it is `step` one later."""

    steps: Term
    time: Term
    before: Term
    start: Term
    step: Term
    is_known: Callable[[Term], bool]  # whether a term is free of all states that are unsolved


# What one operation gathers into `before` to give a term: the part that still holds `before`,
# and the new item.
Split = Callable[[Rule, Term], tuple[Term, v.Items] | None]


def solve(rule: Rule) -> Term | None:
    """Its value at `time`, if that can be written without a recurrence."""
    time, start = rule.time, rule.start
    if rule.step is rule.before:
        return start
    if rule.is_known(rule.step):
        last = substitute(rule.step, {time: b.sub(time, b.ONE)})
        return b.ite(b.le(time, b.ZERO), start, last)
    if rule.before.sort is Sort.BOOL:
        return _flag(rule)
    if (written := _written_once(rule)) is not None:
        return written
    if items := _gathered(rule, _summand):
        return b.add(start, v.fold("sum", items, v.number))
    if items := _gathered(rule, _factor):
        return b.mul(start, v.fold("prod", items, v.number))
    if items := _gathered(rule, lambda *args: _rival("max", *args)):
        return v.greatest(v.Joined((v.Single(start), items)), v.number)
    if items := _gathered(rule, lambda *args: _rival("min", *args)):
        negated = v.greatest(v.Joined((v.Single(start), items)), lambda x: b.neg(v.number(x)))
        return b.neg(negated)
    return None


def expanded(rule: Rule) -> Term | None:
    """Its value after all steps, if each step multiplies it by one number and adds another."""
    line = _affine(rule, rule.step)
    if line is None or rule.time.data in line[0].free:
        return None
    (factor, added), steps, age = line, rule.steps, v.fresh()
    term = substitute(added, {rule.time: b.sub(b.sub(steps, b.ONE), age)})
    total = bind("sum", steps, age, b.mul(b.power(factor, age), term))
    return b.add(b.mul(b.power(factor, steps), rule.start), total)


def _affine(rule: Rule, term: Term) -> tuple[Term, Term] | None:
    """The `p` and `q` for which `term` is `p * before + q`."""
    if term is rule.before:
        return b.ONE, b.ZERO
    if rule.is_known(term):
        return b.ZERO, term
    if term.op == "add":
        constant, parts = b.summands(term)
        lines = [(line, weight) for part, weight in parts if (line := _affine(rule, part))]
        slope, offset = (b.linear((line[k], weight) for line, weight in lines) for k in (0, 1))
        return (slope, b.add(offset, b.const(constant))) if len(lines) == len(parts) else None
    scaled = _factor(rule, term)
    line = scaled and _affine(rule, scaled[0])
    if scaled is None or line is None:
        return None
    weight = v.fold("prod", scaled[1], v.number)
    return b.mul(weight, line[0]), b.mul(weight, line[1])


def _flag(rule: Rule) -> Term | None:
    """A condition that can only turn false, or only turn true."""
    on, off = (substitute(rule.step, {rule.before: value}) for value in (b.TRUE, b.FALSE))
    if off is b.FALSE and rule.is_known(on):
        return b.and_(rule.start, b.le(rule.time, bind("first", rule.steps, rule.time, b.not_(on))))
    if on is b.TRUE and rule.is_known(off):
        return b.or_(rule.start, b.lt(bind("first", rule.steps, rule.time, off), rule.time))
    return None


def _written_once(rule: Rule) -> Term | None:
    """An entry that one step alone can change, as `out[i] = x[i] ** 2` does in a loop over `i`."""
    if rule.step.op != "ite" or rule.step.args[2] is not rule.before:
        return None
    condition, time = rule.step.args[0], rule.time
    first_change = substitute(rule.step.args[1], {rule.before: rule.start})
    if not rule.is_known(condition) or not rule.is_known(first_change):
        return None
    for part in b.conjuncts(condition):
        weight = dict(b.summands(part.args[0])[1]).get(time) if part.op == "eq" else None
        if weight not in (1, -1):
            continue
        moment = b.sub(time, b.scale(part.args[0], weight))
        if moment.integer and time.data not in moment.free:
            holds, value = (substitute(term, {time: moment}) for term in (condition, first_change))
            return b.ite(b.and_(b.within(moment, time), holds), value, rule.start)
    return None


def _gathered(rule: Rule, split: Split) -> v.Items | None:
    """The items of all steps before `time`."""

    def items(term: Term) -> v.Items | None:
        if term is rule.before:
            return v.EMPTY
        if term.op == "ite" and rule.is_known(term.args[0]):
            then, otherwise = items(term.args[1]), items(term.args[2])
            if then is None or otherwise is None:
                return None
            if then == v.EMPTY:
                return v.Either(b.not_(term.args[0]), otherwise, then)
            return v.Either(term.args[0], then, otherwise)
        parts = split(rule, term)
        earlier = parts and items(parts[0])
        if parts is None or earlier is None:
            return None
        return parts[1] if earlier == v.EMPTY else v.Joined((earlier, parts[1]))

    found, index = items(rule.step), v.fresh()
    if found is None:
        return None
    return v.Loop(rule.time, index, v.items(v.replace(found, {rule.time: index})))


def _summand(rule: Rule, term: Term) -> tuple[Term, v.Items] | None:
    match [pair for pair in b.summands(term)[1] if not rule.is_known(pair[0])]:
        case [(rest, 1)] if rest is not term:
            return rest, v.Single(b.sub(term, rest))
    return None


def _factor(rule: Rule, term: Term) -> tuple[Term, v.Items] | None:
    content, product = b.primitive(term)
    known = [pair for pair in b.factors(product) if rule.is_known(pair[0])]
    match [pair for pair in b.factors(product) if pair not in known]:
        case [(rest, 1)] if rest is not term:
            return rest, v.Single(b.scale(b.product(known), content))
    return None


def _rival(op: str, rule: Rule, term: Term) -> tuple[Term, v.Items] | None:
    """`max(best, x)`, or `x if wanted and x > best else best`; and so for `min`."""
    if term.op == op:
        for rest, new in (term.args, term.args[::-1]):
            if rule.is_known(new):
                return rest, v.Single(new)
    if term.op != "ite":
        return None
    test, then, otherwise = term.args
    for condition, new, rest in ((test, then, otherwise), (b.not_(test), otherwise, then)):
        low, high = (rest, new) if op == "max" else (new, rest)
        parts = b.conjuncts(condition) if condition.op == "and" else (condition,)
        others = [part for part in parts if part not in (b.lt(low, high), b.le(low, high))]
        if len(others) < len(parts) and all(map(rule.is_known, (new, *others))):
            return rest, v.Either(b.and_(*others), v.Single(new), v.EMPTY)
    return None
