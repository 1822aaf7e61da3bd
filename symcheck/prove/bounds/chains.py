"""An inequality as a chain of bounds, as on paper: `a <= b <= c <= d`.

The chain is planned on samples alone, which costs little: a step that makes the goal false on one
is dropped. Only a chain whose end has been proved has its steps proved."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from ...kernel import facts as rules
from ...kernel.facts import Fact
from ...terms import Term, subterms
from ...terms import build as b
from .. import ground
from ..calculus import monotone
from ..goals import samples, sampling
from ..goals.context import Context, Effort
from ..goals.shapes import Comparison, comparison, sums
from .places import Side
from .replacements import Bound, Bounds

MAX_STEPS = 7
MAX_REPEATS = 3  # of one rule in a chain
STEPS_PER_END = 2  # links that are extended for each that is tried as the end
FIRST_TURNS = 3  # in which most chains are found
TICKS_PER_TURN = 5000
WASTE = 5000  # ticks of brief searches that fail, for each unit of a round's work
END_CALLS = 40


@dataclass(eq=False)
class _Link:
    """A gap that is at most the one before it, and still at least 0 on the samples."""

    gap: Term
    slack: float  # its mean share of the goal's own gap
    before: _Link | None = None
    step: Bound | None = None
    is_broken: bool = False

    def chain(self) -> list[_Link]:
        return [*self.before.chain(), self] if self.before else [self]


class _Search:
    def __init__(self, context: Context, goal: Term, claim: Comparison) -> None:
        self.context, self.goal, self.claim = context, goal, claim
        self.bounds = Bounds(context, goal)
        self.sharp: list[samples.Sample] = []
        self.loose = [s for s in context.samples() if any(samples.values([s], claim.gap))]
        self.extended = 0
        self.learnt: dict[Term, Fact] = {}
        self.seen = {claim.gap}
        self.order = count()
        self.open: list[tuple[float, int, _Link]] = []
        self.ends: list[tuple[float, int, _Link]] = []
        self._push(start := _Link(claim.gap, 1))
        with suppress(b.TooLarge):
            self._add_normal_form(start)

    def _push(self, link: _Link) -> None:
        steps, bulk = len(link.chain()), self._bulk(link.gap)
        if steps <= MAX_STEPS:
            heappush(self.open, (steps / 2 + bulk + 2 * link.slack, next(self.order), link))
        rank = steps / 4 + bulk + 2 * link.slack if link.slack else -1 / bulk
        if link.step and link.step.source is not _Link:  # a normal form has been tried already
            heappush(self.ends, (rank, next(self.order), link))

    def _bulk(self, gap: Term) -> float:
        """A gap is the harder for each sum and root, and most for an `exp` or `log` that neither
        the goal nor a hypothesis has."""
        parts = list(subterms([gap]))
        hard = sum(t.op in ("sum", "top", "sqrt", "log", "exp", "abs") for t in parts)
        return len(parts) / 12 + hard / 4 + self.bounds.foreign(gap) / 2

    def _take(self, queue: list[tuple[float, int, _Link]]) -> _Link | None:
        while queue:
            link = heappop(queue)[2]
            if not any(earlier.is_broken for earlier in link.chain()) and self._holds(link.gap):
                return link
        return None

    def _add(self, link: _Link, step: Bound) -> None:
        if step.term in self.seen:
            return
        if sum(k.step.source is step.source for k in link.chain() if k.step) >= MAX_REPEATS:
            return
        self.seen.add(step.term)
        context = self.context
        if self._holds(step.term) and context.plausible(b.le(step.term, link.gap)):
            self._push(_Link(step.term, self._slack(step.term), link, step))

    def _add_normal_form(self, link: _Link) -> None:
        form, equation = self.context.normal(link.gap)
        self._add(link, Bound(form, lambda: equation, _Link))

    def _holds(self, gap: Term) -> bool:
        wanted = self.claim.about(gap)
        return all(samples.values(self.sharp, wanted)) and self.context.plausible(wanted)

    def _sharpen(self) -> None:
        stated = [fact.formula for fact in self.context.all_hypotheses()]
        self.sharp = sampling.sharpened(stated, self.claim.gap, self.context.samples())

    def _slack(self, gap: Term) -> float:
        shares = list(samples.values(self.loose, b.div(gap, self.claim.gap)))
        return sum(shares) / len(shares) if shares else 1

    def run(self, turns: int) -> Fact | None:
        context, search = self.context, self.context.search
        last = search.ticks + turns * TICKS_PER_TURN
        for _ in range(turns):
            for _ in range(STEPS_PER_END):
                if (self.ends and self.ends[0][0] < 0) or search.ticks > last:
                    break
                if link := self._take(self.open):
                    self.extended += 1
                    if self.extended == 2:
                        self._sharpen()
                    for step in self.bounds.of(context, link.gap, Side.BELOW):
                        self._add(link, step)
            is_exact = self.ends and self.ends[0][0] < 0  # a gap of 0 is always worth a try
            link = self._take(self.ends) if is_exact or search.ticks <= last else None
            if link and (found := self._finish(link)):
                return found
            if search.ticks > last:
                break
        return None

    def _finish(self, link: _Link) -> Fact | None:
        context, search = self.context, self.context.search
        outer, search.limit = search.limit, search.calls + END_CALLS
        try:
            end = next(filter(None, self._endings(link)), None)
            if end is None:
                self._add_normal_form(link)
                return None
        except b.TooLarge:
            return None
        finally:
            search.limit = outer
        search.limit = search.calls + search.round.allowance
        try:
            facts = self._steps(link)
        finally:
            search.limit = outer
        whole = facts and context.follows(b.le(link.gap, self.claim.gap), facts)
        return rules.cut(end, (whole,)) if whole else None

    def _endings(self, link: _Link) -> Iterator[Fact | None]:
        """Proofs of the goal that assume the chain up to this link."""
        context, wanted = self.context, self.claim.about(link.gap)
        reached = rules.assume(b.le(link.gap, self.claim.gap))
        for tactic in (Context.prove, monotone.square, monotone.exponentiate):
            if fact := tactic(context, wanted, Effort.ALGEBRA):
                yield context.follows(self.goal, [fact, reached])
        form, equation = context.normal(link.gap)
        if not sums(form):  # as in v <= r + gamma * v, which bounds v only once it is solved
            inner = context.assume(reached.formula)
            fact = ground.close(inner, self.goal, Effort.ALGEBRA, [equation])
            yield fact and context.follows(self.goal, [inner.lift(fact), reached])

    def _steps(self, end: _Link) -> list[Fact]:
        facts = []
        for link in end.chain()[1:]:
            assert link.step
            if (fact := link.step.prove()) is None:
                link.is_broken = True
                return []
            facts.append(fact)
        return facts


def by_chains(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Goes on from where it last stopped on this goal. Short of the last effort it takes a few
    turns, and leaves the rest of a round to other tactics once chains have led nowhere."""
    claim, state, before = comparison(goal), context.search, context.search.ticks
    if claim is None or claim.kind == "==" or state.is_guessing or not context.samples():
        return None
    is_brief, wasted = effort < Effort.INDUCTION, state.wasted.get(state.round, 0)
    if is_brief and (_is_counting(goal) or wasted > WASTE * state.round.work):
        return None
    search: _Search = context.remember(("chains", goal), lambda: _Search(context, goal, claim))
    with context.aside(search.learnt):
        found = search.run(FIRST_TURNS if is_brief else state.round.work)
    if is_brief and not found:
        state.wasted[state.round] = state.wasted.get(state.round, 0) + state.ticks - before
    return found


def _is_counting(goal: Term) -> bool:
    """Other tactics do better on counts, unless the union bound applies."""
    has_union = any(term.op == "all" for term in subterms([goal]))
    return bool(sums(goal)) and all(total.integer for total in sums(goal)) and not has_union
