"""Induction on a size or an index."""

from __future__ import annotations

from collections.abc import Iterator

from ..kernel import ranges
from ..kernel.facts import Fact
from ..terms import Function, Sort, Term, at, substitute, subterms
from ..terms import build as b
from ..terms.binders import over, written_out
from ..terms.term import RANGED
from . import ground
from .context import Context, Effort
from .shapes import (
    MARK,
    Comparison,
    accesses,
    body_of,
    comparison,
    depends,
    surface,
)
from .shapes import ground as atoms_of


def _measures(goal: Term) -> list[Term]:
    """The natural variables that bound a range, are an exponent, or index the data."""
    places = [t.args[t.op == "pow"] for t in subterms([goal]) if t.op in (*RANGED, "pow")]
    places += [index for _, index in accesses(goal)]
    found = [t for t in subterms(places) if t.op == "app" and not t.args and t.sort is Sort.NAT]
    return list(dict.fromkeys(found))[:3]


def on_a_size(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """On a size, with the data and the hypotheses about all of it held fixed."""
    for n in _measures(goal):
        about = [
            fact
            for fact in context.all_hypotheses()
            if n.data in fact.formula.free
            and not any(a.op == "all" for a in atoms_of(fact.formula))
        ]
        for premises in dict.fromkeys([(), tuple(about)]):
            claim = Function((n,), b.implies(b.and_(*[f.formula for f in premises]), goal))
            if fact := _induct(context, claim, n, Effort(effort - 1)):
                return context.follows(goal, [fact, *premises])
    return None


def _chains(context: Context) -> Iterator[tuple[Term, Function, Comparison]]:
    """Each hypothesis that compares neighbours: its count, the sequence, and the relation."""
    for fact in context.all_hypotheses():
        step = comparison(at(fact.formula, MARK)) if fact.formula.op == "all" else None
        if step is None:
            continue
        parts = [(t, c) for t, c in b.summands(step.gap)[1] if depends(t, MARK)]
        for earlier, weight in parts if len(parts) == 2 else ():
            sequence = Function((MARK,), b.scale(earlier, -weight))
            rest = b.sub(step.gap, b.sub(sequence(b.add(MARK, b.ONE)), sequence.body))
            if rest.op == "const":
                yield fact.formula.args[0], sequence, step._replace(gap=rest)


def along_chains(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """What holds between neighbours, as in a sorted list, holds between any two."""
    learnt = False
    for count, sequence, step in _chains(context):
        if not context.first_time("chain", sequence):
            continue
        length = b.add(count, b.ONE)
        outer = context.enter(length)
        inner = outer.enter(length)
        i, j = outer.index, inner.index
        gap = b.add(b.sub(sequence(j), sequence(i)), b.mul(step.gap, b.sub(j, i)))
        claim = Function((j,), b.implies(b.lt(i, j), step.about(gap)))
        if fact := _induct(inner, claim, j, Effort.SIGNS):
            context.learn(outer.lift(inner.lift(fact)))
            learnt = True
    return ground.close(context, goal, Effort.ALGEBRA) if learnt else None


def _induct(context: Context, claim: Function, n: Term, effort: Effort) -> Fact | None:
    inner = context.enter(n)
    before, after = claim(inner.index), claim(b.add(inner.index, b.ONE))
    if not inner.plausible(b.and_(before, after)):
        return None
    base, given = context.prove(claim(b.ZERO), effort), inner.assume(before)
    peeled, laws = _without_last_terms(after, inner.index)
    step = base and given.prove(peeled, effort)
    step = step and ground.close(given, after, Effort.SIGNS, [step, *laws])
    steps = step and inner.lift(given.lift(step))
    return steps and context.follows(claim(n), [base, steps, ranges.induction(claim, n)])


def on_a_recurrence(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Products, powers and neighbouring terms suggest induction, on the goal as a whole."""
    formulas = [goal, *[fact.formula for fact in context.all_hypotheses()]]
    reads = [arg for t in subterms(formulas) if t.op == "app" for arg in t.args]
    shifted = any(arg.op == "add" and arg.loose and arg.data[0] == 1 for arg in reads)
    repeated = any(t.op in ("prod", "pow") for t in subterms([goal]))
    return on_a_size(context, goal, effort) if shifted or repeated else None


def _without_last_terms(goal: Term, index: Term) -> tuple[Term, list[Fact]]:
    """Take the last term out of each range that has just grown, to meet the hypothesis."""
    changes, laws = {}, []
    for binder in (t for t in surface(goal) if t.op in ("sum", "prod")):
        last = b.sub(binder.args[0], b.ONE)
        if last.sign and depends(last, index) and not depends(binder.args[1], index):
            rest = over(binder.op, last, body_of(binder))
            changes[binder] = written_out(binder.op, [rest, at(binder, last)])
            laws.append(ranges.split(binder, last))
    return substitute(goal, changes), laws
