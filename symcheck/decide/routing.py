"""Chooses what settles a claim: the prover and the exact refuter, floating point, or real runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from symcheck import clock, pytorch
from symcheck.decide.forms import in_each_form
from symcheck.decide.inquiry import Inquiry
from symcheck.language import core, walk
from symcheck.refute import GLANCE
from symcheck.results import Result

if TYPE_CHECKING:
    from symcheck.pytorch.refuter.search import Trials

# For code with a gap in its model: seconds of real runs, of the exact search, and of more runs.
FIRST_RUNS, EXACT_TURN, LAST_RUNS = 1.2, 1.2, 1.2
PLAINEST = 0.2  # seconds for constant weights, which give the shortest counterexamples
RESERVE = 0.12  # the share of a traced claim's time that is kept for real runs, up to LAST_RUNS


def counts_floating(claim: core.Claim, dropped: Sequence[str], dtypes: Sequence[str]) -> bool:
    """Whether NaN in float32, on ordinary inputs, refutes a claim on traced code."""
    return not dropped and not claim.exact and "float32" in dtypes


@dataclass(eq=False)
class Route:
    """`inquire` runs an inquiry on the claim in one form."""

    claim: core.Claim
    dtypes: Sequence[str]
    inquire: Callable[[core.Claim, Result, float], Inquiry]
    counts_floating: bool = False
    expects_proof: bool = False
    explain: bool = False
    report: Callable[[Result], None] = lambda result: None
    suggests: bool = True  # whether to look for what would mend a false claim
    _has_gap: bool = False  # some input was beyond the model, so real runs may still refute it
    _is_wide: bool = False  # its code has too many weights for exact runs

    def settle(self, result: Result, deadline: float) -> None:
        if not pytorch.is_traced(self.claim):
            self.inquire(self.claim, result, deadline)
            return
        pytorch.require_torch(walk.traced(self.claim)[0].place)
        from symcheck.decide import floating, running

        if walk.is_floating(self.claim):
            floating.settle(
                self.claim,
                result,
                deadline,
                self.expects_proof,
                self.explain,
                self.report,
                self.suggests,
            )
            return
        reserve = min(RESERVE * (deadline - clock.now()), LAST_RUNS)
        in_each_form(self.claim, result, deadline - reserve, self.dtypes, self._in_form)
        if result.verdict in ("proved", "unknown") and self.counts_floating:
            running.on_ordinary_inputs(self.claim, result)
        if result.verdict == "unknown" and self._has_gap:
            self.report(result)
            end = deadline if self._is_wide else min(deadline, clock.now() + LAST_RUNS)
            if not self._runs_fail(result, end):
                result.searched = "; ".join(filter(None, [result.searched, self.trials.searched()]))

    def run_only(self, result: Result, deadline: float) -> None:
        """For code that takes too long to trace: this can refute the claim, and never prove it."""
        pytorch.require_torch(walk.traced(self.claim)[0].place)
        from symcheck.decide import running

        if found := self.trials.find(deadline):
            running.record(self.trials, found, result, deadline, may_trace=False)
        else:
            result.reason, result.searched = "the code was only run", self.trials.searched()

    @cached_property
    def trials(self) -> Trials:
        from symcheck.decide import running

        return running.in_place_of_a_model(self.claim, self.dtypes, self.counts_floating)

    def _runs_fail(self, result: Result, deadline: float, rounds: float = float("inf")) -> bool:
        from symcheck.decide import running

        if found := self.trials.find(deadline, rounds):
            running.record(self.trials, found, result, deadline + LAST_RUNS / 2)
        return found is not None

    def _in_form(self, variant: core.Claim, part: Result, end: float) -> None:
        """No proof gets past a gap in the model that an input reaches, so its turn is short."""
        is_new = not self._has_gap
        if is_new and pytorch.has_many_weights(variant):
            self._has_gap = self._is_wide = True
            is_plain = Inquiry(variant, part, end).search.find(clock.now() + PLAINEST, GLANCE)
            seconds = FIRST_RUNS if self.expects_proof else (end - clock.now()) / 2
            if not is_plain and self._runs_fail(part, min(end, clock.now() + seconds), rounds=1):
                return
        has_gap = any(map(_is_gap, walk.nodes(pytorch.resolve(variant))))
        turn = (
            min(end, clock.now() + (EXACT_TURN if is_new else EXACT_TURN / 4)) if has_gap else end
        )
        inquiry = self.inquire(variant, part, turn)
        if part.verdict != "unknown":
            return
        judge = inquiry.search.judge
        part.searched = part.searched if judge.tried > judge.undecided else ""
        self._has_gap |= bool(judge.doubt or judge.rejected)
        if (
            has_gap
            and is_new
            and self._runs_fail(part, min(end, clock.now() + FIRST_RUNS), rounds=3)
        ):
            return
        if has_gap and not judge.doubt and clock.now() < end:
            self.inquire(variant, part, end)


def _is_gap(node: walk.Node) -> bool:
    condition = node.condition if isinstance(node, core.Modelled) else None
    return isinstance(condition, core.Const) and not condition.value
