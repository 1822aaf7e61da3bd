"""Proving a whole claim: each of its goals in turn, from what comes before it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from .. import clock, solver
from ..kernel import Theorem
from ..kernel import facts as rules
from ..kernel.certificate import Json
from ..kernel.facts import Fact
from ..language.core import Claim, Place
from ..terms import GOALS, Event, Lowered, Term, TooLarge, Unsupported, lower, show
from ..terms import build as b
from ..terms.term import memo, trim
from . import advice, search, steps
from .bounds import library
from .goals.context import Context, Effort, OutOfTime, Round, Search, Use
from .logic.quantifiers import grounded
from .normal import oracle

EASY_CALLS = 10  # to the solver, before any sample is drawn
ADVICE_SHARE = 0.06  # of the time, for finding the step that is missing
HINT_SHARE = 0.85  # of the time left, for proving a theorem that is called as a hint
RECENT_ASSERTS = 6  # earlier ones are used only where all of their sums occur
_QUICK = (Round(Effort.SIGNS), Round(Effort.ALGEBRA, 100, work=2, total=100))
_FULL = (
    *_QUICK,
    Round(Effort.ALGEBRA, 100, work=2),
    Round(Effort.LEMMAS, 150, work=2),
    Round(Effort.INDUCTION, 400, work=8),
    Round(Effort.INDUCTION, 2000, work=40),
    Round(Effort.INDUCTION, work=400),
)
Depth = Literal["quick", "medium", "full"]
_ROUNDS = {"quick": _QUICK, "medium": _FULL[:4], "full": _FULL}
OUT_OF_TIME = "the time ran out"
_EXHAUSTED = "no proof method applies"
_paused: dict[Claim, _Job] = memo()  # a search that a greater one can go on from


@dataclass
class Proof:
    theorem: Theorem
    made_by: dict[Fact, set[str]] = field(default_factory=dict)

    @property
    def tactics(self) -> set[str]:
        """The names of those that the proof rests on."""
        return {name for fact in steps.used(self.theorem) for name in self.made_by.get(fact, ())}

    def certificate(self) -> Json:
        return self.theorem.certificate()

    def steps(self) -> list[str]:
        return steps.describe(self.theorem)


@dataclass
class Stuck:
    goal: str
    place: Place | None
    reason: str
    advice: str = ""


def _root(lowered: Lowered, deadline: float) -> Context:
    state = Search(search.prove, oracle.normalise, lowered.extents, deadline, _QUICK[0])
    state.loops = lowered.recurrences
    return Context(state)


def _apply(root: Context, hint: Fact) -> None:
    """Add a theorem's instance, less the hypotheses of it that hold here."""
    root.search.round, root.search.limit, root.search.sample_from = _QUICK[-1], inf, 0
    for part in b.conjuncts(hint.formula):
        whole = rules.conjunct(hint, part)
        conditions = part.args[0].args if part.op == "not" and part.args[0].op == "and" else ()
        met = [known for c in conditions if (known := root.check(c, Effort.ALGEBRA))]
        rest = [c for c in conditions if all(c is not known.formula for known in met)]
        if met and (fact := root.follows(b.not_(b.and_(*rest)), [whole, *met])):
            _apply(root, fact)
        else:
            root.add(whole)


def prove(
    claim: Claim,
    seconds: float,
    effort: Depth = "full",
    is_called_off: Callable[[], bool] | None = None,
) -> Proof | Stuck:
    """Search for a proof for all sizes. A lesser search stops after a bounded amount of work, and
    a greater one that follows it goes on from there. `is_called_off` is asked between steps."""
    trim()
    is_thorough = effort in ("medium", "full")
    solver.reset(method for method in solver.METHODS if is_thorough or method != "linear")
    deadline, rounds = clock.now() + seconds, _ROUNDS[effort]
    try:
        job = _paused.pop(claim, None) or _Job(claim, {})
    except (Unsupported, TooLarge) as error:
        return Stuck("", claim.place, f"the prover cannot read this claim: {error}")
    job.root.search.is_called_off = is_called_off
    answer = job.run(rounds, deadline - ADVICE_SHARE * seconds)
    is_last = effort == "full" or (isinstance(answer, Stuck) and answer.reason is OUT_OF_TIME)
    if isinstance(answer, Stuck) and is_last:
        job.advise(answer, deadline)
    if isinstance(answer, Stuck) and answer.reason is _EXHAUSTED and not job.unproved:
        _paused.clear()
        _paused[claim] = job
    return answer


class _Job:
    """The search for one claim's proof, which stops at the first goal that its rounds leave."""

    def __init__(self, claim: Claim, lemmas: dict[Claim, Theorem | None]) -> None:
        self.claim, self.lemmas = claim, lemmas
        self.lowered = lower(claim)
        self.root = _root(self.lowered, 0)
        self.root.search.claim = claim
        self.root.search.statement = self._statement
        self.pending = deque(self.lowered.events)
        self.rounds_done = 0  # on the first pending event
        self.facts: list[Fact] = []
        self.hints: dict[Claim, Theorem] = {}
        self.unproved: list[str] = []
        self.asserted: deque[Term] = deque()

    def run(self, rounds: Sequence[Round], deadline: float) -> Proof | Stuck:
        self.root.search.deadline = deadline
        while self.pending:
            event = self.pending[0]
            try:
                if event.theorem:
                    self._hint(event.theorem, event.formula, rounds)
                elif event.kind not in GOALS:
                    self.root.add(rules.assume(event.formula))
                elif not self._goal(event, rounds):
                    return _stuck(self.lowered, event, _EXHAUSTED, self.unproved)
            except OutOfTime:
                return _stuck(self.lowered, event, OUT_OF_TIME, self.unproved)
            self.pending.popleft()
            self.rounds_done = 0
        return Proof(
            Theorem(self.claim, self.facts, list(self.hints.values())), self.root.search.tactics
        )

    def advise(self, stuck: Stuck, deadline: float) -> None:
        event, self.root.search.deadline = self.pending[0], deadline
        if event.kind == "assert" and not self.unproved:
            step = advice.missing_steps(self.root, event.formula, self.lowered.labels)
            stuck.advice = step or stuck.advice
        if stuck.reason is OUT_OF_TIME and event.kind != "modelled":
            more = "a higher --timeout may prove it"
            stuck.advice = f"{stuck.advice}; or {more}" if stuck.advice else more

    def _lemma(self, claim: Claim, rounds: Sequence[Round]) -> Theorem | None:
        if claim not in self.lemmas:
            self.lemmas[claim] = library.stored(claim)
            if self.lemmas[claim] is None:
                end = clock.now() + HINT_SHARE * self.root.search.seconds()
                answer = _Job(claim, self.lemmas).run(rounds, end)
                self.lemmas[claim] = answer.theorem if isinstance(answer, Proof) else None
        return self.lemmas[claim]

    def _hint(self, claim: Claim, instance: Term, rounds: Sequence[Round]) -> None:
        if theorem := self._lemma(claim, rounds):
            self.hints[claim] = theorem
            self.root.search.theorems.append(claim)
            _apply(self.root, rules.assume(instance))
        else:
            self.unproved.append(claim.name)

    def _statement(self, claim: Claim) -> Fact | None:
        theorem = self._lemma(claim, _FULL)
        return library.statement(self.root, theorem) if theorem else None

    def _goal(self, event: Event, rounds: Sequence[Round]) -> bool:
        root, goal = self.root, event.formula
        if not (fact := self._search(goal, rounds)):
            return False
        self.facts.append(fact)
        root.search.subgoals.clear()
        root.search.wasted.clear()
        if event.kind != "assert":
            root.learn(rules.assume(goal), Use.IF_COVERED)
            return True
        root.add(rules.assume(goal))
        self.asserted.append(goal)
        if len(self.asserted) > RECENT_ASSERTS:
            root.retire(self.asserted.popleft())
        return True

    def _search(self, goal: Term, rounds: Sequence[Round]) -> Fact | None:
        root, state = self.root, self.root.search
        if not self.rounds_done and "samples" not in root.cache:
            state.sample_from = state.calls + EASY_CALLS
        for attempt in rounds[self.rounds_done :]:
            state.round, state.limit = attempt, state.calls + attempt.total
            if attempt not in _QUICK:
                state.sample_from = 0
            if attempt.effort >= Effort.LEMMAS:
                root = self.root.remember(("grounded", goal), lambda: grounded(self.root, goal))
            if attempt.effort is Effort.INDUCTION:
                root.distrust_samples(goal)
            if fact := root.prove(goal, attempt.effort):
                return fact
            self.rounds_done += 1
        return None


def _stuck(lowered: Lowered, event: Event, reason: str, unproved: list[str]) -> Stuck:
    goal = show(event.formula, lowered.labels)
    if event.kind == "hint":
        return Stuck(f"the hypotheses of {event.text}", event.place, reason)
    if event.kind == "modelled":
        return Stuck("", event.place, event.text)
    if event.kind == "defined":
        where = f" in {event.place.text}" if event.place else ""
        remedy = f"assume or assert beforehand what keeps this defined: {goal}"
        return Stuck(f"that the operation{where} is defined: {goal}", event.place, reason, remedy)
    remedy = (
        "assert an intermediate step before this line, such as the inequality for a single term, "
        "or call a theorem that gives one"
    )
    if unproved:
        remedy = f"the hint {', '.join(unproved)} is not proved itself, so it was not used"
    return Stuck(f"{event.text}\n  that is, {goal}", event.place, reason, remedy)


def contradiction(claim: Claim, seconds: float) -> list[str] | None:
    """Hypotheses that no input meets together, at any size; none if the types alone clash."""
    deadline = clock.now() + seconds
    try:
        lowered = lower(claim)
        for attempt in (_FULL[0], *_FULL[2:4]):
            root = _root(lowered, deadline)
            root.search.round = attempt
            if (clash := _clash(root, lowered.events, attempt.effort)) is not None:
                return [e.text for e in lowered.events if e.kind == "assume" and e.formula in clash]
    except (OutOfTime, TooLarge, Unsupported):
        pass
    return None


def _clash(root: Context, events: Sequence[Event], effort: Effort) -> frozenset[Term] | None:
    """Assumptions that contradict each other before anything in the claim can fail."""
    stated = [k for k, event in enumerate(events) if event.kind in ("given", "assume")]
    for event in events[: max(stated, default=-1) + 1]:
        if event.kind in GOALS:
            if not (fact := root.prove(event.formula, effort)):
                return None
            root.learn(fact, Use.IF_COVERED)
        elif event.kind != "hint":
            if fact := root.check(b.not_(event.formula), effort):
                return fact.assumptions | {event.formula}
            root.add(rules.assume(event.formula))
    fact = root.prove(b.FALSE, effort)
    return fact.assumptions if fact else None
