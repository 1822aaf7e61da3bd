"""The search: cheap inputs first, the same ones in every run, and then shrinking."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import chain, count, islice, product
from random import Random
from typing import Literal, NamedTuple

from symcheck import clock
from symcheck.exact.domains import Empty
from symcheck.language import core, walk
from symcheck.results import Example
from symcheck.tensor.floats.numbers import spans

from ..declarations.preparation import prepared
from ..standalone import calling
from .calls import (
    LARGEST_WEIGHTS,
    WEIGHTS,
    Caller,
    LeftOpen,
    Purpose,
    Refuses,
    States,
    Surroundings,
)
from .drawing import fills
from .drawing.constants import constants_of
from .drawing.inputs import Input, Inputs
from .judging.enclosures import Undecided
from .judging.evaluator import Evaluator, Fails, Unmet

ORDINARY_RUNS = 48
_PATIENCE = 100  # inputs, none of which could be judged
_REDRAWS = 6  # of what a false hypothesis reads
_SECONDS_AN_ENTRY = 4e-8  # at best; a shape that would not end in time is not begun
_MOST_ENTRIES = 45_000_000
_MOST_DRAWN = 1 << 22  # entries, in all the ordinary runs at one shape
_CHEAP = 4096  # entries that cost about as much as starting a run


class Outcome(NamedTuple):
    status: Literal["holds", "unmet", "undecided", "fails"]
    input: Input
    claim: core.Claim  # in the form that was run
    evaluator: Evaluator
    caller: Caller
    failure: Fails | None = None
    unmet: str = ""


def in_form(claim: core.Claim, dtype: str | None, is_plain: bool) -> core.Claim:
    """With every scalar a Python number, or none. Without a dtype, each call keeps its own."""

    def change(node: walk.Node) -> walk.Node:
        if not isinstance(node, core.Traced):
            return node
        plain = frozenset(param.name for param in node.params if is_plain)
        return replace(node, form=core.Form(dtype or node.form.dtype, plain=plain))

    return walk.transform(claim, change)


def _has_free_scalars(claim: core.Claim) -> bool:
    return any(not leaf.pin for call in walk.traced(claim) for leaf in prepared(call)[0].leaves)


class Trials:
    """`dtypes` are the float types to run in. A claim with `floating` has its own."""

    def __init__(
        self,
        claim: core.Claim,
        purpose: Purpose,
        dtypes: Sequence[str | None],
        counts_floating: bool = False,
    ) -> None:
        self.claim, self.purpose, self.counts_floating = claim, purpose, counts_floating
        self.targets = [prepared(call)[1] for call in walk.traced(claim)]
        plains = (False, True) if _has_free_scalars(claim) else (False,)
        self.forms = [in_form(claim, dtype, plain) for dtype in dtypes for plain in plains]
        constants = [c for target in dict.fromkeys(self.targets) for c in constants_of(target)]
        usual = {"ordinary": fills.ORDINARY, "twin": spans.NUMBERS}.get(purpose)
        largest = 2 * max([10.0, *(abs(c) for c in constants if abs(c) < 1e6)])
        self.inputs = Inputs(
            claim, constants, usual or spans.between(-largest, largest), purpose == "real"
        )
        self.weights = (*WEIGHTS, LARGEST_WEIGHTS) if purpose == "twin" else WEIGHTS
        self.rng, self.deadline = Random(0), math.inf
        self.judged = self.ordinary = self.tried = 0
        self.largest = dict.fromkeys(claim.sizes, 0)
        self.example: Input | None = None  # on which the claim was seen to hold
        self.doubt = self.left_open = ""
        self._closest: dict[tuple[int, ...], tuple[float, Input]] = {}  # to failing, at each shape
        self._attempts = self._rounds()

    @property
    def is_blind(self) -> bool:
        return bool(self.doubt) and not self.judged and self.tried > _PATIENCE

    @contextmanager
    def active(self) -> Iterator[None]:
        with ExitStack() as stack:
            for workspace in dict.fromkeys(target.workspace for target in self.targets):
                stack.enter_context(workspace.active())
            yield

    def run(
        self,
        input: Input,
        claim: core.Claim,
        is_careful: bool = False,
        explains: bool = False,
        states: States | None = None,
    ) -> Outcome:
        caller = Caller(self.purpose, input.around, self.counts_floating, is_careful, explains)
        caller.states.update(states or {})
        evaluator = Evaluator(caller, asserts=self.purpose != "ordinary")
        outcome = Outcome("holds", input, claim, evaluator, caller)
        try:
            with calling.seeded(input.around.seed):
                evaluator.of(claim.body, self.inputs.scope(input))
        except Unmet as unmet:
            return outcome._replace(status="unmet", unmet=str(unmet))
        except Fails as failure:
            if self.purpose == "ordinary" and failure.kind != "floating":
                return outcome._replace(status="undecided")
            return outcome._replace(status="fails", failure=failure)
        except Undecided as doubt:
            self.doubt = str(doubt)
            if isinstance(doubt, LeftOpen):
                self.left_open = self.doubt
            if isinstance(doubt, Refuses) and claim in self.forms and len(self.forms) > 1:
                self.forms.remove(claim)
            return outcome._replace(status="undecided")
        return outcome

    def confirmed(self, input: Input, claim: core.Claim) -> Outcome:
        """A failure counts only if it is still one within the margins that noise shows."""
        outcome = self.run(input, claim)
        if outcome.status == "fails":
            return self.run(input, claim, is_careful=True)
        return outcome

    def _attempt(self, input: Input) -> Outcome:
        """Draws again what a false hypothesis reads."""
        self.tried += 1
        for redraw in range(_REDRAWS + 1):
            outcome = self.confirmed(input, self.forms[self.tried % len(self.forms)])
            read = self.inputs.survey.reads.get(outcome.unmet, [])
            read = [name for name in read if name in input.values]
            if not read or clock.now() > self.deadline:
                break
            if redraw % 3 == 0 and (twins := self.inputs.almost_equal(input, read, self.rng)):
                input = twins
                continue
            read = read if redraw % 3 == 2 else [self.rng.choice(read)]
            kept = {name: value for name, value in input.values.items() if name not in read}
            input = input._replace(
                values=self.inputs.drawn(input.sizes, self.rng, kept, redraw % 2 == 1)
            )
        self._note(outcome)
        return outcome

    def _note(self, outcome: Outcome) -> None:
        input = outcome.input
        self.ordinary += bool(outcome.caller.ordinary)
        if outcome.status != "holds":
            return
        self.judged += 1
        self.largest = {name: max(size, input.sizes[name]) for name, size in self.largest.items()}
        if self.example is None:
            self.example = input
        key, closeness = tuple(input.sizes.values()), outcome.evaluator.closeness
        is_small = self.inputs.entries(input.sizes) <= 16 * _CHEAP
        if is_small and closeness > self._closest.get(key, (-1,))[0]:
            self._closest[key] = closeness, input

    # Which inputs.

    def _drawn(self, sizes: dict[str, int]) -> Input:
        rng, near = self.rng, self._closest.get(tuple(sizes.values()))
        if near and self.inputs.names and rng.random() < 0.4:
            return self.inputs.changed(
                near[1], rng.choice(self.inputs.names), lambda p, x: fills.nudged(p, rng, x)
            )
        around = Surroundings(rng.randrange(1000), rng.choice(self.weights))
        return Input(sizes, self.inputs.drawn(sizes, rng, {}), around)

    def _at(self, sizes: dict[str, int], openings: Iterable[int], draws: int) -> Iterator[Outcome]:
        with suppress(Empty):
            for number in openings:
                yield self._attempt(self.inputs.opening(sizes, number, self.rng))
            for _ in range(draws):
                yield self._attempt(self._drawn(sizes))

    def _rounds(self) -> Iterator[Outcome | None]:
        """None ends a round. Each takes in shapes with more entries, and opens them first."""
        inputs, begun = self.inputs, set()
        for round in count():
            small = inputs.small(4 + 2 * round) + inputs.empty()
            large = inputs.corners + (inputs.large if round or not small else [])
            most = min(max(_CHEAP, 2 * _CHEAP * 16**round // 16), _MOST_ENTRIES)
            shapes = (*small, *(each for each in large if inputs.entries(each) <= most))
            distinct = {tuple(each.values()): each for each in shapes}
            new = [sizes for key, sizes in distinct.items() if key not in begun]
            for sizes in filter(self._ends_in_time, new):
                begun.add(tuple(sizes.values()))
                yield from self._at(sizes, range(fills.OPENINGS), 0)
            for sizes in filter(self._ends_in_time, distinct.values()):
                is_cheap = inputs.entries(sizes) <= 64 * _CHEAP
                draws = 8 if sizes in small else 3 if is_cheap else int(sizes not in new)
                yield from self._at(sizes, (), draws)
            yield None

    def _ends_in_time(self, sizes: dict[str, int]) -> bool:
        entries = self.inputs.entries(sizes)
        return entries <= min(_MOST_ENTRIES, (self.deadline - clock.now()) / _SECONDS_AN_ENTRY)

    def find(self, deadline: float, rounds: float = math.inf) -> Outcome | None:
        """Goes on where it stopped."""
        self.deadline = deadline
        if self.is_blind:
            return None
        with self.active():
            before = self.tried
            while rounds > 0 and clock.now() < deadline:
                outcome = next(self._attempts)
                if outcome is None:
                    rounds = rounds - 1 if self.tried > before and not self.is_blind else 0
                    before = self.tried
                elif outcome.status == "fails":
                    return outcome
        return None

    def check(self, deadline: float) -> Outcome | None:
        """A few runs at the corners, for a claim that is proved."""
        shapes = self.inputs.small(4) or self.inputs.empty()
        with self.active():
            for sizes in shapes[-1:] + shapes[:-1][:1]:
                for outcome in self._at(sizes, range(3), 1):
                    if outcome.status == "fails" or clock.now() > deadline:
                        return outcome if outcome.status == "fails" else None
        return None

    def replay(self, input: Input, seed: int | None) -> Outcome | None:
        with self.active():
            for claim, weights in product(list(self.forms), self.weights):
                outcome = self.confirmed(
                    input._replace(around=Surroundings(seed or 0, weights)), claim
                )
                self._note(outcome)
                if outcome.status == "fails":
                    return outcome
        return None

    def find_ordinary(self, deadline: float, examples: Iterable[Example]) -> Outcome | None:
        """A fixed series. `examples` meet the hypotheses, for where drawing rarely does."""
        self.deadline = deadline
        shapes = self.inputs.small(6) or self.inputs.empty()
        shapes = [shapes[k] for k in dict.fromkeys((0, len(shapes) // 2, -1))] if shapes else []
        shapes += self.inputs.empty()[:1]
        share = ORDINARY_RUNS // max(len(shapes), 1) - fills.CORNERS if self.inputs.names else 1
        openings = range(fills.CORNERS if self.inputs.names else 0)
        with self.active():
            series = (self._at(sizes, openings, self._affordable(sizes, share)) for sizes in shapes)
            for outcome in chain.from_iterable(series):
                if outcome.status == "fails":
                    return outcome
                if clock.now() > deadline:
                    break
        wanted = ORDINARY_RUNS // 4
        wanted = max(1, self._affordable(shapes[0], wanted)) if shapes else wanted
        return self.find_among(islice(examples, wanted)) if self.ordinary < wanted else None

    def _affordable(self, sizes: dict[str, int], runs: int) -> int:
        """Fewer for a batch of images, where each takes a good part of a second."""
        return min(runs, int(_MOST_DRAWN / max(self.inputs.entries(sizes), 1)))

    def find_among(self, examples: Iterable[Example]) -> Outcome | None:
        for example in examples:
            with suppress(ValueError, Empty, OverflowError), self.active():
                input = self.inputs.read(example)
                for name in self.inputs.names:
                    input = self.inputs.changed(input, name, lambda _, entries: entries)
                for claim in list(self.forms):
                    self._note(outcome := self.confirmed(input, claim))
                    if outcome.status == "fails":
                        return outcome
        return None

    def searched(self) -> str:
        sizes = ", ".join(f"{name} up to {size}" for name, size in self.largest.items())
        text = f"{self.judged:,} input{'s' * (self.judged != 1)} on the real code"
        return f"{text}, with {sizes}" if sizes and self.judged else text
