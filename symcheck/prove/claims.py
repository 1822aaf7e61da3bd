"""Proving a whole claim: each of its goals in turn, from what comes before it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .. import solver
from ..kernel import Theorem
from ..kernel import facts as rules
from ..kernel.certificate import Json
from ..kernel.facts import Fact
from ..language.core import Claim, Place
from ..terms import GOALS, Event, Lowered, Term, TooLarge, Unsupported, lower, show
from ..terms import build as b
from ..terms.term import trim
from . import oracle, search, steps
from .context import Context, Effort, OutOfTime, Round, Search, Use

EASY_CALLS = 40
QUICK_CALLS = 120
RECENT_ASSERTS = 6  # earlier ones are used only where all of their sums occur
_QUICK = (Round(Effort.SIGNS), Round(Effort.ALGEBRA, 100, work=2))
_FULL = (
    *_QUICK,
    Round(Effort.LEMMAS, 150, work=2),
    Round(Effort.INDUCTION, 400, work=8),
    Round(Effort.INDUCTION, 2000, work=40),
    Round(Effort.INDUCTION, work=400),
)


@dataclass
class Proof:
    theorem: Theorem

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
    return Context(Search(search.prove, oracle.normalise, lowered.extents, deadline, _QUICK[0]))


def _settle(root: Context, goal: Term, quick: bool) -> Fact | None:
    root.search.sample_from = 0 if "samples" in root.cache else root.search.calls + EASY_CALLS
    for attempt in _QUICK if quick else _FULL:
        root.search.round = attempt
        if attempt.effort >= Effort.LEMMAS:
            root.search.sample_from = 0
        if attempt.effort is Effort.INDUCTION:
            root.distrust_samples(goal)
        if fact := root.prove(goal, attempt.effort):
            return fact
    return None


def _apply(root: Context, hint: Fact) -> None:
    """Add a theorem's instance, less the hypotheses of it that hold here."""
    root.search.round, root.search.sample_from = _QUICK[-1], 0
    for part in b.conjuncts(hint.formula):
        whole = rules.conjunct(hint, part)
        conditions = part.args[0].args if part.op == "not" and part.args[0].op == "and" else ()
        met = [known for c in conditions if (known := root.check(c, Effort.ALGEBRA))]
        rest = [c for c in conditions if all(c is not known.formula for known in met)]
        if met and (fact := root.follows(b.not_(b.and_(*rest)), [whole, *met])):
            _apply(root, fact)
        else:
            root.add(whole)


def prove(claim: Claim, seconds: float, effort: Literal["quick", "full"] = "full") -> Proof | Stuck:
    """Search for a proof for all sizes. A quick search stops after a little work."""
    trim()
    solver.reset(method for method in solver.METHODS if effort == "full" or method != "linear")
    return _prove(claim, time.monotonic() + seconds, effort == "quick", {})


def _prove(
    claim: Claim, deadline: float, quick: bool, lemmas: dict[Claim, Proof | Stuck]
) -> Proof | Stuck:
    try:
        lowered = lower(claim)
    except (Unsupported, TooLarge) as error:
        return Stuck("", claim.place, f"the prover cannot read this claim: {error}")
    root = _root(lowered, deadline)
    facts: list[Fact] = []
    hints: dict[Claim, Theorem] = {}
    unproved: list[str] = []
    asserted: list[Term] = []
    for event in lowered.events:
        if event.theorem:
            if event.theorem not in lemmas:
                halfway = (time.monotonic() + deadline) / 2
                lemmas[event.theorem] = _prove(event.theorem, halfway, quick, lemmas)
            if isinstance(lemma := lemmas[event.theorem], Stuck):
                unproved.append(event.theorem.name)
                continue
            hints[event.theorem] = lemma.theorem
        if quick:
            root.search.last_call = root.search.calls + QUICK_CALLS
        try:
            if event.kind not in GOALS:
                (_apply if event.theorem else Context.add)(root, rules.assume(event.formula))
                continue
            fact = _settle(root, event.formula, quick)
        except OutOfTime:
            return _stuck(lowered, event, "the time ran out", unproved)
        if fact is None:
            return _stuck(lowered, event, "no proof method applies", unproved)
        facts.append(fact)
        if event.kind == "assert":
            root.add(rules.assume(event.formula))
            asserted.append(event.formula)
            if len(asserted) > RECENT_ASSERTS:
                root.retire(asserted.pop(0))
        else:
            root.learn(rules.assume(event.formula), Use.IF_COVERED)
    return Proof(Theorem(claim, facts, list(hints.values())))


def _stuck(lowered: Lowered, event: Event, reason: str, unproved: list[str]) -> Stuck:
    goal = show(event.formula, lowered.labels)
    if event.kind == "hint":
        return Stuck(f"the hypotheses of {event.text}", event.place, reason)
    if event.kind == "modelled":
        return Stuck(goal, event.place, event.text)
    if event.kind == "defined":
        where = f" in {event.place.text}" if event.place else ""
        advice = f"assume or assert beforehand what keeps this defined: {goal}"
        return Stuck(f"that the operation{where} is defined: {goal}", event.place, reason, advice)
    advice = (
        "assert an intermediate step before this line, such as the inequality for a single term, "
        "or call a theorem that gives one"
    )
    if unproved:
        advice = f"the hint {', '.join(unproved)} is not proved itself, so it was not used"
    return Stuck(f"{event.text}, that is, {goal}", event.place, reason, advice)


def contradiction(claim: Claim, seconds: float) -> list[str] | None:
    """Hypotheses that no input meets together, at any size; none if the types alone clash."""
    deadline = time.monotonic() + seconds
    try:
        lowered = lower(claim)
        for attempt in _FULL[:3]:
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
