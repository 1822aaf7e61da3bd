"""Hypotheses on an unknown function, such as that it is convex, read at the points at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice, product

from ...algebra.matching import Matcher
from ...kernel.facts import Fact
from ...terms import Function, Sort, Symbol, Term, at, subterms
from ...terms import build as b
from ...terms.binders import index_variable, instance
from ...terms.term import RANGED
from ..goals.context import Context
from ..goals.laws import instantiated

MAX_INSTANCES = 12  # of one hypothesis
Point = tuple[Function, tuple[Term, ...]]  # a value, and the counts of the indices that it reads


def grounded(root: Context, goal: Term) -> Context:
    """Where to search. No sample can be seen to meet a `forall`, so the samples meet its instances
    instead, if those seem to be enough for the goal."""
    general = [fact for fact in root.hypotheses if fact.formula.op == "every"]
    if not general:
        return root
    plain = [fact for fact in root.hypotheses if fact not in general]
    calls = list(_calls(0, [goal, *[fact.formula for fact in plain]], ()))
    inner = root.only([*plain, *[f for g in general for f in _instances(root, g, calls)]])
    return inner if inner.samples() and inner.plausible(goal) else root


def _calls(
    level: int, formulas: Sequence[Term], counts: tuple[Term, ...]
) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """The applications of functions of reals, each with the ranges around it."""
    for term in subterms(formulas, ground=True):
        if term.op == "app" and Sort.REAL in term.data.params:
            yield term, counts
        elif term.op in RANGED - {"pack"}:
            body = at(term, index_variable(level + len(counts)))
            yield from _calls(level, [body], (*counts, term.args[0]))


def _instances(
    context: Context, fact: Fact, calls: Sequence[tuple[Term, tuple[Term, ...]]]
) -> Iterator[Fact]:
    body, unknowns = fact.formula, list[Symbol]()
    while body.op == "every":
        sort, sorts = body.data
        unknowns.append(Symbol(f"unknown{len(unknowns)}", sort, sorts))
        params = tuple(b.variable(f"param{k}", kind) for k, kind in enumerate(sorts))
        body = instance(body, Function(params, b.app(unknowns[-1], params)))
    points: dict[Symbol, dict[Point, None]] = {unknown: {} for unknown in unknowns}
    matcher = Matcher(frozenset(unknowns))
    for (pattern, _), (call, counts) in product(_calls(context.level, [body], ()), calls):
        for values in matcher.matches(pattern, call, {}) if pattern.data == call.data else ():
            for unknown in values.keys() & points.keys():
                points[unknown][values[unknown], counts] = None
    for chosen in islice(product(*points.values()), MAX_INSTANCES):
        counts = max((counts for _, counts in chosen), key=len)
        if all(own == counts[: len(own)] for _, own in chosen):
            yield from filter(None, [_at(context, fact, [value for value, _ in chosen], counts)])


def _at(
    context: Context, fact: Fact, values: Sequence[Function], counts: Sequence[Term]
) -> Fact | None:
    if not counts:
        return instantiated(context, fact, values)
    inner = context.enter(counts[0])
    each = _at(inner, fact, values, counts[1:])
    return each and inner.lift(each)
