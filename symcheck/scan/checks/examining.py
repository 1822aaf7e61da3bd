"""The checks of `scan` on one loss."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from symcheck.results import Result

from ..asking.rounds import ONLY_RUNNING, Aim, Ask, Home, Line, Work, answer_to, one, together
from ..evidence.pasting import Input
from ..evidence.witnesses import Evidence, smallest, witness
from ..specs.claims import Claim, slopes
from ..specs.text import Subject, adapters_module, spec
from ..usage.signature import Usage
from ..usage.traits import ORDERLESS
from .outcomes import Place

CHECKS = ("value", "gradient", "floating", "arguments")
# Seconds of processor time for one claim, where the user has set no limit.
SECONDS = {"value": 4.0, "gradient": 4.0, "floating": 1.5, "arguments": 3.0}
# To trace the gradients or the arguments takes a run for each, once the value has been traced.
TRACING = {"gradient": 12.0, "arguments": 8.0}
# The longest axis in a claim about floating point. A sum of 256 entries near 20 may overflow in
# float16, which is no ordinary input, so a finding has to show at the second length.
LONG, SHORT = 256, 8
TRAITS_TRIED = 8  # of one loss, which may have many arguments that get no gradient
TRAIT_SECONDS, ORDER_SECONDS = 0.3, 1.2  # a permutation takes the prover's second round
PROVER_ALONE = Aim(5.0, "proof")
OUT_OF_TIME = "the time ran out"  # in the reason of a claim that the prover may yet settle
STOPPED = "stopped"  # begins the reason of one that overran its time
MILD = 0.1  # in place of a smaller value that was made up for an option
MADE_UP = "it fails only with the small value that was made up for an option"
# What an argument of which nothing is said is narrowed to, before a failure counts as a finding.
NARROWER = {"real": "nonnegative", "nonnegative": "unit", "cosine": "unit"}


@dataclass
class Settled:
    claim: Claim
    result: Result
    is_asked: bool = True  # else there was nothing to claim


@dataclass
class Examiner:
    home: Home
    place: Place
    dtypes: Sequence[str]
    announce: Callable[[Result], None]  # hears of each finding at once
    settled: list[Settled] = field(default_factory=list)  # the checks, and the proved traits
    _is_untraced: bool = False  # a trace of it was too slow or had a gap, as the others would
    _is_hard: bool = False  # its value is unknown, and a proof of its gradients would be harder
    _at_hand: list[tuple[Claim, Result]] = field(default_factory=list)  # asked ahead of their turn

    def examine(self, usage: Usage) -> Line[None]:
        value = yield from self._settle(Claim(usage, "value"))
        usage, given = value.claim.usage, _unproved(value)
        self._is_hard = value.result.verdict == "unknown"
        self._is_untraced = self._is_hard and _is_untraced(value.result)
        if given and not self._is_hard and slopes(usage):
            claims = [Claim(usage, check, given) for check in ("arguments", "gradient")]
            yield from self._ask_ahead(claims)
            self._is_untraced = _is_untraced(self._at_hand[-1][1])
        gradient, arguments, traits = yield [
            self._gradient(Claim(usage, "gradient", given)),
            self._settle(Claim(usage, "arguments", given)),
            self._proved([Claim(usage, trait) for trait in _traits(usage) if not given]),
        ]
        usage, given = gradient.claim.usage, given | _unproved(gradient)
        usage = replace(usage, longest=max(LONG, *usage.least.values(), 0))
        floating = yield from together(
            [self._settle(Claim(usage, "floating", given, dtype)) for dtype in self.dtypes]
        )
        value.result.properties = [each.claim.check for each in traits]
        self.settled = [value, gradient, *floating, arguments, *traits]

    def _ask(self, claims: Sequence[Claim]) -> Ask:
        """They have one usage."""
        usage = claims[0].usage
        subject = Subject.of(usage)
        if adapters := adapters_module([subject]):
            subject = replace(subject, adapters=self.home.save(adapters).stem)
        text = spec([subject.declaration(), *(each.text(subject) for each in claims)], usage.sizes)
        return Ask((self.home,), text, list(map(self._aim, claims)))

    def _aim(self, claim: Claim) -> Aim:
        if self._is_untraced or (self._is_hard and claim.check != "arguments"):
            return ONLY_RUNNING
        if claim.check not in CHECKS:
            return Aim(ORDER_SECONDS if claim.check == ORDERLESS else TRAIT_SECONDS, "proof")
        tracing = None if claim.given else TRACING.get(claim.check)
        is_doubtful = claim.check == "floating" and claim.given  # it is seldom proved
        return Aim(SECONDS[claim.check] / (2 if is_doubtful else 1), tracing=tracing)

    def _ask_ahead(self, claims: Sequence[Claim]) -> Line[None]:
        answers = yield from one(self._ask(claims))
        self._at_hand += zip(claims, answers)

    def _answer(self, claim: Claim) -> Line[Result]:
        """With the value go all the claims that are asked if it is proved."""
        usage, ask = claim.usage, self._ask([claim])
        if claim.check == "value" and usage.has_failed:  # runs find that again sooner than a trace
            tried: Result = (yield from one(replace(ask, aims=[ONLY_RUNNING])))[0]
            if tried.verdict == "refuted":
                return tried
        claims = [claim]
        if claim.check == "value":
            checks = [*["gradient"] * bool(slopes(usage)), "arguments", *_traits(usage)]
            claims += [Claim(usage, check) for check in checks]
            yield from self._ask_ahead(claims)
        answer = yield from answer_to(ask, self._answer_at_hand(claim))
        is_open = OUT_OF_TIME in answer.reason and not claim.given and claim.check != "floating"
        if not is_open or self.place.session.timeout:
            return answer
        # The prover had to share its time. Now that no run has failed, it gets a turn of its own.
        longer = self._ask(claims)
        first, *others = yield from one(replace(longer, aims=[PROVER_ALONE, *longer.aims[1:]]))
        self._at_hand += zip(claims[1:], others)
        return first if first.verdict == "proved" else answer

    def _answer_at_hand(self, claim: Claim) -> Result | None:
        return next((answer for asked, answer in self._at_hand if asked == claim), None)

    def _gradient(self, claim: Claim) -> Line[Settled]:
        usage = claim.usage
        if slopes(usage):
            return (yield from self._settle(claim))
        result = self.place.result("gradient", "proved", usage, "no argument takes a gradient")
        if any(part.shape is None and part.item == "Real" for part in usage.results):
            result.verdict, result.reason = "unknown", "the shape of its result depends on the data"
        return Settled(claim, result, is_asked=False)

    def _proved(self, traits: Sequence[Claim]) -> Line[list[Settled]]:
        while left := [claim for claim in traits if not self._answer_at_hand(claim)]:
            if any(answer.reason.startswith(STOPPED) for _, answer in self._at_hand):
                break  # each of the others would trace it again, and as slowly
            yield from self._ask_ahead(left)
        answers = ((claim, self._answer_at_hand(claim)) for claim in traits)
        return [
            Settled(c, answer) for c, answer in answers if answer and answer.verdict == "proved"
        ]

    def _settle(self, claim: Claim) -> Line[Settled]:
        """Asks again for as long as a failure may be the fault of what was assumed."""
        while True:
            usage = claim.usage
            answer = yield from self._answer(claim)
            seen = None
            if answer.counterexample is not None:
                given = Input.of(usage, answer.counterexample)
                if narrower := _narrowed(claim, given):
                    claim = replace(claim, usage=narrower)
                    continue
                seen = yield from self._evidence(claim, given)
                milder = _with_mild_options(claim) if isinstance(seen, Evidence) else None
                if milder and not isinstance((yield from self._evidence(milder, given)), Evidence):
                    return Settled(claim, self.place.result(claim.check, "unknown", usage, MADE_UP))
            if isinstance(seen, Evidence) and not seen.is_rejected:
                result = self.place.finding(claim.check, usage, answer, seen)
                self.announce(result)
                return Settled(claim, result)
            if isinstance(seen, Evidence) and not usage.rejects:
                claim = replace(claim, usage=replace(usage, rejects=True))
            elif needs_new_instance(usage, answer):
                claim = replace(claim, usage=replace(usage, is_fresh=True))
            else:
                return Settled(claim, self.place.answered(claim.check, usage, answer))

    def _evidence(self, claim: Claim, given: Input) -> Line[object]:
        look = partial(witness, str(self.home.folder), claim)
        return (yield from one(Work((self.home,), partial(smallest, claim.usage, look, given))))


def _with_mild_options(claim: Claim) -> Claim | None:
    """`logdet(I + z.T @ z / eps)` overflows with an `eps` of 1e-6, which nobody has asked for."""

    def mild(options: Mapping[str, object]) -> dict[str, object]:
        return {k: MILD if isinstance(v, float) and 0 < v < MILD else v for k, v in options.items()}

    usage = claim.usage
    other = replace(usage, built_with=mild(usage.built_with), called_with=mild(usage.called_with))
    is_made_up = claim.check == "floating" and not usage.source and other != usage
    return replace(claim, usage=other) if is_made_up else None


def _traits(usage: Usage) -> list[str]:
    """The one that is likeliest to overrun its time comes last."""
    return sorted(usage.traits[:TRAITS_TRIED], key=ORDERLESS.__eq__)


def needs_new_instance(usage: Usage, answer: Result) -> bool:
    """Whether the answer may rest on a state that no real sequence of calls leaves behind."""
    is_about_state = answer.verdict == "refuted" or "`initial" in answer.reason + answer.advice
    return usage.is_class and not (usage.is_fresh or usage.needs_adapter) and is_about_state


def _is_untraced(answer: Result) -> bool:
    return answer.verdict == "unknown" and not answer.graph


def _unproved(settled: Settled) -> frozenset[str]:
    is_open = settled.is_asked and settled.result.verdict != "proved"
    return frozenset([settled.claim.check] * is_open)


def _narrowed(claim: Claim, given: Input) -> Usage | None:
    """`dice(a, b)` divides by zero for negative numbers, which nobody passes to it."""
    usage = claim.usage
    if claim.check == "floating":
        short = max(SHORT, *usage.least.values(), 0)
        is_long = max(given.sizes.values(), default=0) > short
        return replace(usage, longest=short) if is_long and usage.longest > short else None
    if claim.check == "arguments":
        return None
    doubtful = [slot for slot in usage.slots if slot.is_doubtful and slot.domain in NARROWER]
    if all(0 <= entry <= 1 for slot in doubtful for entry in given.entries(slot)):
        return None
    for slot in doubtful:
        usage = usage.with_slot(slot, replace(slot, domain=NARROWER[slot.domain]))
    return usage
