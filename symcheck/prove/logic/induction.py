"""Induction on a size or an index, with the invariants that it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from ...algebra.matching import Matcher, filled
from ...algebra.polynomials import expand, monomials
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Symbol, Term, at, rebuild, substitute, subterms
from ...terms import build as b
from ...terms.binders import nest, over, written_out
from ...terms.term import RANGED
from .. import ground
from ..bounds import library
from ..bounds.places import Side, rewritten
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import (
    MARK,
    Comparison,
    accesses,
    atoms_of,
    body_of,
    comparison,
    depends,
    offset,
    surface,
)

MAX_MEASURES = 3
MAX_GUESSES = 12  # of invariants, for all the sequences of one count


class Series(NamedTuple):
    """A symbol whose next value a hypothesis gives or bounds."""

    steps: Term
    read: Term  # at MARK, and at `ranges`
    ranges: tuple[tuple[Term, Term], ...]


def _sequences(context: Context) -> list[Series]:
    found: dict[object, Series] = {}

    def visit(formula: Term, steps: Term, spans: tuple[tuple[Term, Term], ...]) -> None:
        if formula.op == "all":
            index = b.variable(f"entry{len(spans)}")
            visit(at(formula, index), steps, (*spans, (formula.args[0], index)))
        for read in subterms([formula]) if formula.op != "all" else ():
            if read.op == "app" and read.args[:1] == (b.add(MARK, b.ONE),) and not read.loose:
                now = b.app(read.data, (MARK, *read.args[1:]))
                found.setdefault(now, Series(steps, now, spans))
            elif read.op == "app" and read.args[:1] == (b.add(MARK, b.ONE),):
                found.setdefault(read.data, Series(steps, read, ()))

    for fact in context.all_hypotheses():
        if fact.formula.op == "all":
            visit(at(fact.formula, MARK), fact.formula.args[0], ())
    return list(found.values())


def _measures(goal: Term) -> list[Term]:
    """The natural variables that bound a range, are an exponent, or index the data."""
    places = [t.args[t.op == "pow"] for t in subterms([goal]) if t.op in (*RANGED, "pow")]
    places += [index for _, index in accesses(goal)]
    found = [t for t in subterms(places) if t.op == "app" and not t.args and t.sort is Sort.NAT]
    return list(dict.fromkeys(found))


def on_a_recurrence(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Products, powers, running totals and neighbouring terms suggest induction."""
    series = {s.read.data for s in _sequences(context)}
    parts = list(subterms([goal]))
    reads = [t.args[0] for t in parts if t.op == "app" and t.data in series and t.args]
    shifted = [arg for t in parts if t.op == "app" for arg in t.args if arg.op == "add"]
    has_no_data = all(t.op != "app" or not t.args for t in parts)
    is_running = any(t.op in RANGED and (t.args[0].loose or has_no_data) for t in parts)
    if any(outer.inducts for outer in context.chain()):
        return None
    if times := [t for t in _measures(goal) if any(depends(read, t) for read in reads)]:
        return _on(context, goal, times, effort)
    if any(outer.count for outer in context.chain()) or goal.op in ("all", "and"):
        return None
    suggested = series or is_running or any(t.op in ("prod", "pow") for t in parts)
    if suggested or any(arg.loose and arg.data[0] == 1 for arg in shifted):
        return _on(context, goal, _measures(goal), effort)
    return None


def on_a_size(context: Context, goal: Term, effort: Effort) -> Fact | None:
    return _on(context, goal, _measures(goal), Effort.LEMMAS)


def _on(context: Context, goal: Term, measures: Sequence[Term], effort: Effort) -> Fact | None:
    """The data, and the hypotheses about all of it, are held fixed."""
    levels = (Effort.ALGEBRA, Effort.LEMMAS)[: 1 + (context.search.round.effort >= effort)]
    reads = [index for _, index in accesses(goal)]
    timed = [n for n in measures if any(depends(index, n) for index in reads)]
    for level, n in product(levels, (timed or measures)[:MAX_MEASURES]):
        about = [
            fact
            for fact in context.all_hypotheses()
            if n.data in fact.formula.free
            and not any(a.op == "all" for a in atoms_of(fact.formula))
        ]
        for invariant, premises in product(
            _invariants(context, goal, n), dict.fromkeys([(), tuple(about)])
        ):
            given = b.and_(*[fact.formula for fact in premises])
            claim = Function(
                invariant.params, b.implies(substitute(given, {n: MARK}), invariant.body)
            )
            if fact := _induct(context, claim, n, level):
                reached = context.follows(invariant(n), [fact, *premises])
                if reached and reached.formula is goal:
                    return reached
                if found := reached and ground.close(context, goal, Effort.ALGEBRA, [reached]):
                    return found
    return None


def _invariants(context: Context, goal: Term, n: Term) -> Iterator[Function]:
    """The goal at an earlier time, with and without a potential such as the distance left."""
    series = {s.read.data for s in _sequences(context)}
    for earlier in dict.fromkeys([substitute(goal, {n: MARK}), _timed(goal, n, series)]):
        claim = comparison(earlier)
        for potential in _potentials(claim.gap, series) if claim and claim.kind != "==" else ():
            assert claim
            yield Function((MARK,), claim.about(b.sub(claim.gap, potential)))
        yield Function((MARK,), earlier)


def _potentials(gap: Term, series: set[Symbol]) -> Iterator[Term]:
    """What the gap has to spare: a term at the first time, less the same at the last; and what
    the last term of a sum would cancel against the next."""
    starts = [t for t in surface(gap) if t.op in ("app", "sum") and not depends(t, MARK)]
    decays = any(t.op == "pow" for t in surface(gap))  # `gamma**t * x[0]` does not telescope
    for start, shift in product(() if decays else starts, (b.ZERO, b.ONE)):
        if (later := _later(start, series, b.add(MARK, shift))) is not start:
            yield b.sub(gap, substitute(gap, {start: b.sub(start, later)}))
    for total, weight in b.summands(gap)[1]:
        if total.op == "sum" and depends(last := b.sub(total.args[0], b.ONE), MARK) and last.sign:
            parts = monomials(expand(b.scale(at(total, last), weight)))
            if len(parts) > 1:
                yield b.linear(pair for pair in parts if pair[1] > 0)


def _timed(term: Term, n: Term, series: set[Symbol]) -> Term:
    """With MARK for n where it counts steps, but not in the likes of `x[i] / n`."""
    if not depends(term, n):
        return term
    args = [_timed(arg, n, series) for arg in term.args]
    if term.op in (*RANGED, "pow") or (term.op == "app" and term.data in series):
        args[term.op == "pow"] = substitute(args[term.op == "pow"], {n: MARK})
    return rebuild(term, args)


def _later(term: Term, series: set[Symbol], time: Term) -> Term:
    """With the sequences read at this time in place of 0."""
    args = [_later(arg, series, time) for arg in term.args]
    is_start = term.op == "app" and term.data in series and args[0] is b.ZERO
    return rebuild(term, [time, *args[1:]] if is_start else args)


def _induct(context: Context, claim: Function, n: Term, effort: Effort) -> Fact | None:
    inner = context.enter(n)
    before, after = claim(inner.index), claim(b.add(inner.index, b.ONE))
    if not context.plausible(claim(b.ZERO)) or not inner.plausible(b.and_(before, after)):
        return None
    given = inner.assume(before)
    given.inducts = True
    one_step = inner.remember(("one step", before), lambda: partial(_one_step, inner.index, before))
    unfolded, equation = rewritten(inner, after, one_step) or (after, None)
    step = given.prove(unfolded, effort)
    step = step and given.follows(after, [step, equation])
    base = step and context.prove(claim(b.ZERO), effort)
    steps = step and base and inner.lift(given.lift(step))
    return steps and context.follows(claim(n), [base, steps, ranges.induction(claim, n)])


def _one_step(time: Term, before: Term, context: Context, term: Term) -> Rewrite | None:
    """What stands at the next time, in terms of this one: a range without its last term, and a
    sequence by its equation."""
    place = term.args[0] if term.args and term.op in (*RANGED, "app") else b.ZERO
    shift = offset(place, time)
    if not shift or shift[0] < 0 or shift[1].op != "const" or shift[1].data < 1:
        return None
    if any(
        (t.op, t.data, t.args[:1]) == (term.op, term.data, (place,)) for t in subterms([before])
    ):
        return None  # the hypothesis speaks of this time already
    if term.op in ("sum", "prod", "all"):
        last = b.sub(place, b.ONE)
        whole = written_out(term.op, [over(term.op, last, body_of(term)), at(term, last)])
        if term.op != "all":
            return rewrite(context, term, whole, ranges.split(term, last))
        fact = ground.linear(context, b.equal(term, whole), Effort.LOOKUP)
        return (whole, fact) if fact else None
    for rule in (r for f in context.all_hypotheses() for r in library.fact_rules(f.formula)):
        is_next = rule.trigger.op == "app" and rule.trigger.data == term.data
        if is_next and rule.side is Side.EQUAL and rule.trigger.args[0].op == "add":
            for values in Matcher(rule.unknowns).matches(rule.trigger, term, {}):
                new = filled(rule.bound, values)
                if fact := context.check(b.equal(term, new), Effort.LOOKUP):
                    return new, fact
    return None


def with_invariants(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Learn what the samples suggest of each sequence at all times, such as its sign, as far as
    those guesses prove each other."""
    root, learnt = context.chain()[0], False
    series = [s for s in _sequences(root) if s.read.args[0] is MARK and s.read.data in goal.free]
    for steps in dict.fromkeys(s.steps for s in series):
        if root.samples() and root.first_time("invariants", steps):
            together = [s for s in _sequences(root) if s.steps is steps and not s.read.loose]
            totals = [t for t in subterms([goal]) if t.op == "sum" and not t.loose]
            learnt |= _learn(root, steps, together, totals)
    return context.prove(goal, min(effort, Effort.SIGNS)) if learnt else None


def _learn(root: Context, steps: Term, series: Sequence[Series], totals: Sequence[Term]) -> bool:
    times, now = root.enter(b.add(steps, b.ONE)), root.enter(steps)
    running = [
        over("sum", MARK, body_of(t, b.variable("each"))) for t in totals if t.args[0] is steps
    ]
    closed = [
        b.equal(s.read, b.div(total, share))
        for s, share, total in product(series, (b.ONE, MARK), running)
        if not s.ranges and s.read.sort is Sort.REAL and s.read.data not in total.free
    ]
    options = [Function((MARK,), guess) for guess in (*closed, *_guesses(root, series))]
    kept = [guess for guess in options if times.plausible(guess(times.index))]
    kept = [guess for guess in kept if root.prove(guess(b.ZERO), Effort.SIGNS)][:MAX_GUESSES]
    one_step = partial(_one_step, now.index, b.TRUE)
    while kept:
        given = now.assume(b.and_(*[guess(now.index) for guess in kept]))
        nexts = [guess(b.add(now.index, b.ONE)) for guess in kept]
        goals = [(rewritten(now, after, one_step) or (after,))[0] for after in nexts]
        stable = [g for g, goal in zip(kept, goals, strict=True) if given.prove(goal, Effort.SIGNS)]
        if len(stable) == len(kept):
            whole = Function((MARK,), b.and_(*[guess.body for guess in kept]))
            fact = _induct(times, whole, times.index, Effort.SIGNS)
            for guess in kept if fact else ():
                if each := times.follows(guess(times.index), [fact]):
                    root.learn(times.lift(each))
            return fact is not None
        kept = stable
    return False


def _guesses(root: Context, series: Sequence[Series]) -> Iterator[Term]:
    stated = [atom for fact in root.all_hypotheses() for atom in atoms_of(fact.formula)]
    numbers = [t for t in dict.fromkeys(stated) if t.op == "app" and not t.args and not t.integer]
    for s in (s for s in series if s.read.sort is not Sort.BOOL):
        start, started = substitute(s.read, {MARK: b.ZERO}), b.positive(MARK)
        guesses = [b.equal(s.read, b.add(start, MARK)), b.positive(s.read), b.le(b.ZERO, s.read)]
        guesses += [b.implies(started, b.positive(s.read)), b.le(s.read, b.ONE)]
        guesses += [b.le(start, s.read), b.le(s.read, start)]
        guesses += [b.le(*pair) for x in numbers for pair in ((x, s.read), (s.read, x)) if x.sort]
        yield from (nest("all", s.ranges, guess) for guess in guesses)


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
