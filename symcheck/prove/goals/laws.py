"""Facts about arbitrary values, proved once and used at any terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations

from ...algebra.matching import Values
from ...algebra.polynomials import quotient
from ...kernel import facts as rules
from ...kernel import normal, ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term
from ...terms import build as b
from ...terms.binders import instance
from .context import Context, Effort
from .shapes import has_binder, sums

MAX_SUMS = 5  # that are compared in pairs
Rewrite = tuple[Term, Fact]  # a new term, and that it equals the old one


def specialised(context: Context, general: Fact, values: Values) -> Fact | None:
    """A fact that rests on no assumption, with values in place of its symbols."""
    symbols = [symbol for symbol in values if symbol in general.formula.free]
    for symbol in reversed(symbols):
        general = rules.for_every(symbol, general)
    return instantiated(context, general, [values[symbol] for symbol in symbols])


def instantiated(context: Context, general: Fact, values: Sequence[Function]) -> Fact | None:
    """A fact on all values, at these."""
    formula, steps = general.formula, [general]
    try:
        for value in values:
            steps.append(ranges.every_at(formula, value))
            formula = instance(formula, value)
    except (TypeError, ValueError, rules.Rejected):  # such as a size that may be negative
        return None
    return context.follows(formula, steps)


def law(context: Context, state: Callable[..., Term], terms: Sequence[Term]) -> Fact | None:
    """`state(*terms)`, if it holds of all numbers. The solver then never sees the terms, whose
    roots and quotients could stall it."""
    names = [
        b.variable(f"number{k}", Sort.INT if term.integer else Sort.REAL)
        for k, term in enumerate(terms)
    ]
    formula, known = state(*names), context.search.laws
    if formula not in known:
        known[formula] = Context(context.search).prove(formula, Effort.SIGNS)
    values = {name.data: Function((), term) for name, term in zip(names, terms, strict=True)}
    general = known[formula]
    return general and specialised(context, general, values)


def same(context: Context, x: Term, y: Term) -> Fact | None:
    """That two ways to write one value are equal."""
    if x is y:
        return rules.truth()
    form, equation = context.normal(b.sub(x, y))
    if form is b.ZERO:
        return context.follows(b.equal(x, y), [equation])
    return context.prove(b.equal(x, y), Effort.ALGEBRA)


def _left_alone(term: Term, path: normal.Path, written: bool) -> tuple[Term, Fact] | None:
    return (term, rules.truth()) if is_function_of_sums(term) else None


def is_function_of_sums(term: Term) -> bool:
    return term.op in ("inv", "sqrt", "exp", "log", "abs", "max", "min") and has_binder(term)


def rearranged(context: Context, term: Term) -> tuple[Term, Fact]:
    """The normal form and its equation, with functions of sums left as they are written."""
    return normal.normalise(term, context.level, _left_alone)


def proportions(context: Context, goal: Term) -> list[Fact]:
    """The equations of sums that are multiples of each other, as `var(c * x)` is of `var(x)`."""
    facts = []
    forms = {total: context.normal(total)[0] for total in sums(goal)[:MAX_SUMS]}
    for x, y in permutations(forms, 2):
        ratio = quotient(forms[x], forms[y]) if sums(forms[y]) else b.ZERO
        if ratio is not b.ZERO and not has_binder(ratio):
            form, equation = context.normal(b.sub(x, b.mul(ratio, y)))
            facts += [equation] if form is b.ZERO else []
    return facts


def rewrite(context: Context, old: Term, new: Term, *reasons: Fact | None) -> Rewrite | None:
    fact = None if new is old else context.follows(b.equal(old, new), reasons)
    return (new, fact) if fact else None


def settled(context: Context, choice: Term, effort: Effort) -> Iterator[Rewrite | None]:
    """An `ite`, `abs`, `max` or `min` as the branch that it is known to take."""
    x, y = (*choice.args, b.neg(*choice.args)) if choice.op == "abs" else choice.args[-2:]
    if choice.op == "ite":
        options = [(choice.args[0], x), (b.not_(choice.args[0]), y)]
    else:
        first, second = (y, x) if choice.op == "min" else (x, y)
        options = [(b.le(y, x), first), (b.le(x, y), second)]
    for condition, value in options:
        if known := context.check(condition, effort):
            yield rewrite(context, choice, value, known)


def summed(inner: Context, term: Term, fact: Fact) -> list[Fact]:
    """Sum a fact `term >= 0`, `term > 0` or `term == 0` over the innermost index."""
    assert inner.parent
    total, facts = inner.total(term), [inner.lift(fact)]
    for upward in (True, False):
        signed = inner.follows(b.le(b.ZERO, term if upward else b.neg(term)), [fact])
        if signed and total.op == "sum":
            inner.proved[signed.formula] = signed
            laws = [inner.lift(signed), ranges.sum_sign(total, upward)]
            bound = inner.parent.follows(b.le(b.ZERO, total if upward else b.neg(total)), laws)
            facts += [bound] if bound else []
    return facts
