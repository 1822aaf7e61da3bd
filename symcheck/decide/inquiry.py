"""Shares the time for one claim between the prover and the refuter."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from symcheck import clock, prove, pytorch
from symcheck.decide.defaults import hidden_constants
from symcheck.decide.doubt import Doubt
from symcheck.decide.records import accident, resolved
from symcheck.exact import Inputs, Tally
from symcheck.language.core import Claim
from symcheck.refute import DIG, GLANCE, LOOK, PEEK, Found, Search, denial, describe, smallest
from symcheck.results import Result

QUICK_SECONDS = 1.0  # a backstop: a quick proof is bounded by its work
FIRST_TURN = 0.15  # seconds for the prover before the refuter has had a proper look

# Shares of the time that is left.
PROVER_SHARE = {True: 0.85, False: 0.4}  # in all its turns, by whether a proof is expected
SHRINKING_SHARE = 0.8
EXAMPLE_SHARE = 0.3
WIDE_SHARE = 0.05  # for exact runs of code with many weights
ALL_BUT_THE_END = 0.95

TOLERANCE = "if the two sides differ a little, allow for that, as in `abs(a - b) <= 1e-6`"
NO_SEED = "it may fail for some values of the random draws, but none of the seeds tried gives those"
FOR_ANY_DRAW = (
    "state what holds for any draw, or compare calls through `seeded`, which does not reach "
    "draws in a loop over a size, from the code's own `Generator`, or after its own seed; "
    "for a constructor's draws, use `state()` or `initial`"
)
CROSS_CHECK_STEPS = 100_000
DISAGREEMENT = "the prover and the evaluator disagree, which is a fault in symcheck"


def try_proof(
    claim: Claim,
    seconds: float,
    depth: prove.Depth,
    is_called_off: Callable[[], bool] | None = None,
) -> prove.Proof | prove.Stuck:
    """An accident in the prover leaves the refuter its turn."""
    try:
        return prove.prove(claim, seconds, depth, is_called_off)
    except Exception as error:
        return prove.Stuck("", None, accident(error))


def proves_quickly(claim: Claim) -> bool:
    return isinstance(try_proof(claim, QUICK_SECONDS, "quick"), prove.Proof)


@dataclass(eq=False)
class Inquiry:
    """Fills in `result`. Each step returns whether it reached a verdict."""

    written: Claim
    result: Result
    deadline: float
    explain: bool = False
    report: Callable[[Result], None] = lambda result: None
    proved: Claim | None = None  # the theorem that a hypothesis was dropped from, once proved
    refutes: bool = True  # whether to look for a counterexample beyond the first few inputs

    def __post_init__(self) -> None:
        self.claim = resolved(self.written, self.result)
        self.is_traced = self.claim is not self.written
        self.has_many_weights = self.is_traced and pytorch.has_many_weights(self.written)
        self.found: Found | None = None
        self.stuck: prove.Stuck | None = None
        self.plain_example: Inputs | None = None  # seen before any timing could matter
        self.allowance = 0.0  # the seconds that the prover may still use

    @cached_property
    def search(self) -> Search:
        return Search(self.claim, proves_quickly, self._fails_in_torch if self.is_traced else None)

    def _fails_in_torch(self, inputs: Inputs) -> bool:
        return pytorch.confirms(self.written, self.search.judge.program.write(inputs))

    def until(self, share: float) -> float:
        """The moment when this share of the remaining time is used."""
        now = clock.now()
        return now + share * (self.deadline - now)

    def run(self, expects_proof: bool) -> None:
        """Cheap steps come first, and among those the ones for the expected verdict.

        The refuter always goes on where it stopped, but the prover not if its time ran out. So at
        most its first turn is cut short: the others draw on one allowance, like a single turn."""
        self.allowance = PROVER_SHARE[expects_proof] * (self.deadline - clock.now())
        is_settled = (
            (self._as_theorem() if expects_proof else self._as_false())
            or self._prove("full")
            or (self.search.judge.example is None and self._is_vacuous(share=0.25))
            or self._refute(None, share=ALL_BUT_THE_END)
        )
        if is_settled:
            self.result.reason = self.result.goal = self.result.searched = self.result.advice = ""

    def _as_theorem(self) -> bool:
        if self._refute(PEEK, share=0.3):
            return True
        judge = self.search.judge
        self.plain_example = judge.example
        doubt = None
        if self.refutes and not (self.has_many_weights or judge.survey.has_quantifier):
            doubt = Doubt(self.search, self.deadline, self.is_traced or judge.survey.is_wide)
            is_settled = self._prove("quick", doubt=doubt)
        else:
            is_settled = self._prove("quick", FIRST_TURN) or self._refute(LOOK, share=0.2)
        return is_settled or self._prove("medium", doubt=doubt) or self._refute(DIG + 1, share=0.13)

    def _as_false(self) -> bool:
        return (
            self._refute(LOOK, share=0.3)
            or self._prove("quick", FIRST_TURN)
            or self._refute(DIG, share=0.2)
            or self._prove("medium")
            or self._refute(DIG + 1, share=0.3)
        )

    # Proofs.

    def _prove(
        self, depth: prove.Depth, most: float = math.inf, doubt: Doubt | None = None
    ) -> bool:
        began = clock.now()
        if self.search.is_exhausted:
            self.allowance = math.inf
        seconds = min(self.until(ALL_BUT_THE_END) - began, self.allowance, most)
        if (seconds <= 0 and self.stuck) or self.search.judge.rejected:  # it fails on exact numbers
            return False
        answer = try_proof(self.claim, seconds, depth, doubt.is_false if doubt else None)
        self.allowance -= clock.now() - began
        if doubt and (found := doubt.found()):
            return self._accept_failure(found)
        if isinstance(answer, prove.Proof):
            self._accept(answer, self.plain_example if doubt else self.search.judge.example)
            return True
        self.stuck = answer
        self._note_progress(report=depth != "quick")
        return False

    def _accept(self, proof: prove.Proof, example: Inputs | None) -> None:
        """A proof is worth little until some input is seen to meet the hypotheses."""
        result = self.result
        steps, certificate = (proof.steps(), proof.certificate()) if self.explain else ([], None)
        if example is None or not all(example[name] for name in self.claim.sizes):
            examples = Search(denial(self.claim), proves_quickly)
            example = self._example(examples, GLANCE) or example
            for last, share in ((LOOK, 0.1), (DIG + 2, 0.4)):
                example = self._example(examples, last) if example is None else example
                example = self.search.judge.example if example is None else example
                if example is None and self._is_vacuous(share):
                    return
        if self.search.judge.rejected:
            raise AssertionError(DISAGREEMENT)
        result.example = None if example is None else self.search.judge.program.write(example)
        if result.example:  # without the unknowns of traced code
            result.example.values = {
                p.name: result.example.values[p.name] for p in self.written.params
            }
        result.verdict, result.steps, result.certificate = "proved", steps, certificate

    def _example(self, examples: Search, last: int) -> Inputs | None:
        found = examples.find(self.until(EXAMPLE_SHARE), last)
        if found is None:
            return None
        outcome = self.search.judge.program.run(found.inputs, Tally(CROSS_CHECK_STEPS))
        if outcome.fails or found.outcome.place is not self.claim.place:
            raise AssertionError(DISAGREEMENT)
        return found.inputs

    def _is_vacuous(self, share: float) -> bool:
        clash = prove.contradiction(self.claim, self.until(share) - clock.now())
        if clash is not None:
            self.result.verdict, self.result.clash = "vacuous", clash
        return clash is not None

    # Counterexamples.

    def _refute(self, last: int | None, share: float) -> bool:
        search = self.search
        if last != PEEK and not self.refutes:
            return False
        if self.has_many_weights:  # only the plainest inputs are cheap
            last, share = GLANCE, min(share, WIDE_SHARE)
        found = search.find(self.until(min(2 * share, ALL_BUT_THE_END)), last, self.until(share))
        if found is None:
            self._note_progress(report=False)
            return False
        return self._accept_failure(found)

    def _accept_failure(self, found: Found) -> bool:
        if self.search.round > DIG:  # it was hard to find, and shrinking it may be cut short
            self._record(found)
            self.report(self.result)
        self._record(smallest(self.search, found, self.until(SHRINKING_SHARE), self.proved))
        return True

    def _record(self, found: Found) -> None:
        self.found = found
        counterexample = describe(self.search.judge, found, lambda: hidden_constants(self.written))
        if self.is_traced:
            pytorch.complete(self.written, counterexample)
        self.result.verdict, self.result.counterexample = "refuted", counterexample

    # What to say if neither comes.

    def _note_progress(self, *, report: bool) -> None:
        result, judge = self.result, self.search.judge
        reasons = []
        if judge.rejected and (escaping := pytorch.escaping(self.written)):
            names = ", ".join(f"`{name}`" for name in escaping)
            reasons.append(f"it may fail for another value of {names}, which other code may change")
            result.goal, result.advice = "", "declare it with `state()`, and assume what it may be"
        elif judge.rejected and pytorch.draws(self.written):
            reasons.append(NO_SEED)
            result.goal, result.advice = "", FOR_ANY_DRAW
        elif judge.rejected:  # so there is no proof to advise on
            reasons.append("\n".join([pytorch.UNCONFIRMED, *hidden_constants(self.written)]))
            result.goal, result.advice = "", TOLERANCE
        elif self.stuck:
            place = self.stuck.place
            line = f"{place.file}:{place.line}: " if place and self.stuck.goal else ""
            result.goal, result.advice = line + self.stuck.goal, self.stuck.advice
            reasons.append(self.stuck.reason)
        if judge.doubt and judge.doubt not in reasons:
            reasons.append(f"some inputs could not be judged: {judge.doubt}")
        if judge.example is None and not judge.rejected and not judge.doubt:
            reasons.append("no input was found that meets the hypotheses")
        result.reason, result.searched = "; ".join(reasons), self.search.searched()
        if report:
            self.report(result)
