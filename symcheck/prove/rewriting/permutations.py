"""Sums that read their index through a permutation, as `(noise.argsort().argsort() >= k).sum()`."""

from __future__ import annotations

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, substitute, subterms
from ...terms import build as b
from ...terms.binders import over
from ..bounds.places import rewritten
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import MARK, depends, has_binder
from ..normal.injections import onto


def in_order(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """What is left speaks of no order, so it is tried without the long facts about one."""
    found = any(map(_is_order, subterms([goal]))) and rewritten(context, goal, _unpermuted)
    if not found:
        return None
    now, same = found
    short = (fact for fact in context.all_hypotheses() if not has_binder(fact.formula))
    bare: Context = context.remember("bare", lambda: context.only(short))
    proved = bare.prove(now, effort) or context.prove(now, effort)
    return proved and context.follows(goal, [proved, same])


def _is_order(term: Term) -> bool:
    """Whether it is an integer that is an unknown function of a whole tensor, as a sort's is."""
    return term.op == "app" and term.integer and any(arg.op == "pack" for arg in term.args)


def _unpermuted(context: Context, total: Term) -> Rewrite | None:
    if total.op != "sum":
        return None
    count, body, place = total.args[0], at(total, MARK), b.variable("place")
    for read in subterms([body], ground=True):
        is_order = _is_order(read) and MARK in read.args
        value = substitute(body, {read: place}) if is_order else body
        if not is_order or depends(value, MARK):
            continue
        listed, term = Function((MARK,), read), Function((place,), value)
        if not (is_one_to_one := context.prove(ranges.injects(count, listed, count), Effort.SIGNS)):
            continue
        image = over(
            "sum", count, lambda i: b.ite(ranges.reached(count, listed, i), term(i), b.ZERO)
        )
        new = over("sum", count, term)
        if image.op == new.op == "sum" and (
            known := onto(context, count, listed, count, is_one_to_one)
        ):
            inner = context.enter(count)
            same = b.equal(at(image, inner.index), at(new, inner.index))
            here = ranges.all_at(known.formula, inner.index)
            each = inner.follows(same, [known, here, *inner.hypotheses])
            laws = ranges.image(count, listed, count, term), ranges.congruence(image, new)
            return rewrite(context, total, new, is_one_to_one, each and inner.lift(each), *laws)
    return None
