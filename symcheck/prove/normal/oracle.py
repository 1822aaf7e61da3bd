"""What the normaliser is told: the proved equations that simplify an atom where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf

from ...kernel import normal
from ...kernel.facts import Fact, truth
from ...terms import Sort, Term, subterms
from ...terms import build as b
from ..goals.context import Context, Effort, Use
from ..goals.laws import Rewrite, rewrite, settled
from ..goals.shapes import sums
from ..ground import curves
from . import equations, indices, injections, reindex, series


def normalise(context: Context, term: Term) -> tuple[Term, Fact]:
    for outer in context.chain():
        _normalise_hypotheses(outer)
    if term not in context.normal_forms:
        context.normal_forms[term] = normal.normalise(term, context.level, partial(_ask, context))
    return context.normal_forms[term]


def with_sums_closed(context: Context, term: Term) -> tuple[Term, Fact]:
    """With each sum as one number, as suits a formula in the counts of a confusion matrix."""

    def ask(part: Term, path: normal.Path, written: bool) -> Rewrite | None:
        return (part, truth()) if part.op == "sum" else _ask(context, part, path, written)

    return normal.normalise(term, context.level, ask)


def _normalise_hypotheses(context: Context) -> None:
    """Learn each hypothesis in normal form too, so that it speaks of the atoms of normal goals."""
    if context.first_time("hypotheses"):
        for fact in context.hypotheses if context.count is None else ():
            equations.set_aside(context, fact.formula, True)  # or it would rewrite itself to True
            with suppress(b.TooLarge):
                normal_fact = context.normal_fact(fact)
                context.learn(normal_fact, Use.IF_RELATED)
                if normal_fact.formula in (b.TRUE, fact.formula):
                    equations.set_aside(context, fact.formula, False)
            equations.forget(context)
        injections.learn_images(context)
        context.normal_forms.clear()


def _ask(context: Context, term: Term, path: normal.Path, written: bool) -> Rewrite | None:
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


def _as_written(context: Context, term: Term) -> Iterator[Rewrite | None]:
    if term.op in ("abs", "max", "min", "log", "sqrt", "inv", "exp"):
        yield indices.one_hot(context, term)
    if term.op in ("inv", "sqrt", "log"):
        _learn_sign(context, term.args[0])
    elif term.op in ("ite", "abs", "max", "min"):
        yield from settled(context, term, Effort.SIGNS)
        if term.op == "ite":
            test = indices.without_extremes(term.args[0])
            yield rewrite(context, term, b.ite(test, *term.args[1:]))
    elif term.op in ("sum", "prod"):
        context.remember("written sums", dict)[term] = None
        yield from reindex.as_written(context, term)


def _learn_sign(context: Context, term: Term) -> None:
    """A sign that shows as written, such as a variance's, is lost in the normal form."""
    if term.op in ("const", "app") or not context.first_time("sign", term):
        return
    form, equation = context.normal(term)
    if form is term:
        return
    for sign in (b.positive, lambda x: b.le(b.ZERO, x), lambda x: b.positive(b.neg(x)), b.nonzero):
        if known := context.check(sign(term)):
            if fact := context.follows(sign(form), [known, equation]):
                context.publish(context.normal_fact(fact))
            return


def _has_distinct(context: Context) -> bool:
    """Whether a hypothesis keeps entries apart, so that `x[j] <= x[i]` denies `x[i] <= x[j]`."""

    def find() -> bool:
        parts = subterms(fact.formula for fact in context.all_hypotheses())
        tests = [t.args[0] for t in parts if t.op == "eq" and t.loose.bit_count() > 1]
        return any(t.integer for t in tests) and not all(t.integer for t in tests)

    return bool(context.remember("distinct", find))


def _normal(context: Context, term: Term) -> Iterator[Rewrite | None]:
    if term.sort is Sort.BOOL:
        # A relation between several sums is a goal for the tactics, or was learnt beforehand.
        several = term.op in ("le", "eq") and len(sums(term)) > 1 and term.args[0].op == "add"
        effort = Effort.LOOKUP if several else Effort.SIGNS
        if known := context.check(term, effort) or context.check(b.not_(term), effort):
            yield rewrite(context, term, b.TRUE if known.formula is term else b.FALSE, known)
        if term.op == "le" and term.args[0].integer:
            yield from indices.threshold(context, term)
        elif term.op == "le" and b.primitive(term.args[0])[0] < 0 and _has_distinct(context):
            if apart := context.check(b.nonzero(term.args[0]), Effort.LOOKUP):
                yield rewrite(context, term, b.lt(term.args[0], b.ZERO), apart)
        elif term.op == "all":
            yield from indices.one_point(context, term)
        return
    if term.op in ("abs", "max", "min"):
        yield from settled(context, term, Effort.SIGNS)
    elif term.op == "app" and not term.args and term.sort is Sort.NAT:
        yield indices.only_index(context, term)
    elif term.op == "floordiv":
        yield from indices.divide(context, term)
    elif term.op in ("sin", "cos"):
        yield from curves.without_arcs(context, term)
    elif term.op == "pow":
        yield from series.split_power(context, term)
    elif term.op == "log" and term.args[0].op == "pow":
        yield series.logarithm_of_power(context, term)
    elif term.op in ("sum", "prod"):
        yield from reindex.rewrites(context, term)
    yield from equations.rewrites(context, term)
