"""The verdict on a claim about floating point: bounds and the kernel, against runs of real code."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from symcheck import clock, kernel, language, prove, pytorch
from symcheck.decide import running
from symcheck.decide.inquiry import proves_quickly, try_proof
from symcheck.language import core, walk
from symcheck.pytorch.floating.cases import Bounding
from symcheck.pytorch.refuter.search import Outcome, Trials
from symcheck.refute import LOOK, Search, denial
from symcheck.results import Json, Result
from symcheck.tensor.floats.analysis import ERRORS, RANGES, Effort
from symcheck.tensor.floats.claims import lemmas
from symcheck.tensor.floats.claims.lemmas import Lemma, Unproved

DISAGREEMENT = (
    "a real run fails a claim that was proved in floating point, which is a fault in symcheck"
)
FEW_BOXES, MANY_BOXES = 24, 160
ADVICE_SECONDS = 2.0
_BOUNDS = [m * 10.0**e for e in range(-3, 1) for m in (1, 2, 5)] + [*range(6, 100)]
_BOUNDS += [m * 10.0**e for e in range(1, 38) for m in range(10, 100)]
_SIZES = [2**k for k in range(31)]


@dataclass(eq=False)
class _Proof:
    lemma: Lemma
    proofs: list[prove.Proof]  # one for each form
    effort: Effort
    is_abstract: bool


Step = Callable[[], "_Proof | Outcome | None"]


def _variants(lemma: Lemma, dtype: str) -> list[core.Claim]:
    if not pytorch.is_traced(lemma.claim):
        return [lemma.claim]
    return [pytorch.resolve(each.claim) for each in pytorch.forms(lemma.claim, [dtype]).variants]


def _dtypes(claim: core.Claim) -> list[str]:
    calls = [call for call in walk.traced(claim) if call.wrappers.floating]
    pinned = [pin for call in calls for _, pin in call.pins if "float" in pin]
    return list(dict.fromkeys([calls[0].form.dtype, *pinned]))


class _Prover:
    def __init__(self, claim: core.Claim, bounding: Bounding, is_stable: bool = False) -> None:
        self.claim, self.bounding = claim, bounding
        self.reason = self.advice = self.goal = ""
        self.is_hopeless = False
        self.effort: Effort | None = None  # the last that has bounded every call and its error
        self.is_stable = is_stable

    def lemma(self, effort: Effort, is_abstract: bool) -> Lemma:
        return lemmas.real_claim(
            self.claim,
            lambda site: self.bounding.bounds(self.claim, site, effort, self.is_stable),
            is_abstract,
        )

    def attempt(
        self, effort: Effort, is_abstract: bool, depth: prove.Depth, deadline: float
    ) -> _Proof | None:
        if self.is_hopeless or clock.now() >= deadline:
            return None
        self.bounding.deadline = deadline
        try:
            lemma = self.lemma(effort, is_abstract)
        except Unproved as error:
            self.reason, self.advice, self.is_hopeless = str(error), error.advice, error.is_final
            return None
        except TimeoutError:
            self.reason = self.reason or "the time ran out"
            return None
        self.advice, self.effort = "", effort if effort.errors else self.effort
        proofs = []
        for variant in _variants(lemma, _dtypes(self.claim)[0]):
            answer = try_proof(variant, deadline - clock.now(), depth)
            if isinstance(answer, prove.Stuck):
                is_own = answer.place is None or "assert" in answer.place.text or not lemma.doubts
                where = f" (line {answer.place.line})" if answer.place else ""
                lines = [*dict.fromkeys(lemma.lines), f"the claim{where} was not proved from that"]
                self.reason = "; ".join(lines) if is_own else lemma.doubts[0]
                return None
            proofs.append(answer)
        return _Proof(lemma, proofs, effort, is_abstract)

    def with_models(self, depth: prove.Depth, deadline: float) -> _Proof | None:
        """With each call's exact value written out, as a claim against a definition needs it."""
        return self.attempt(self.effort, False, depth, deadline) if self.effort else None


def settle(
    written: core.Claim,
    result: Result,
    deadline: float,
    expects_proof: bool,
    explain: bool,
    report: Callable[[Result], None],
    suggests: bool,
) -> None:
    """Cheap steps come first, and among those the ones for the expected verdict."""
    claim, traces = lemmas.typed(written), Bounding()
    result.depends = pytorch.sources(claim)
    prover, trials = _Prover(claim, traces), Trials(claim, "twin", [None])

    def until(share: float) -> float:
        return clock.now() + share * (deadline - clock.now())

    def bounding(effort: Effort, share: float, depth: prove.Depth = "quick") -> Step:
        return lambda: prover.attempt(
            effort, True, depth, until(share if expects_proof else share / 3)
        )

    def running_for(share: float, rounds: float) -> Step:
        return lambda: trials.find(until(share if expects_proof else min(3 * share, 0.9)), rounds)

    asks_error = not all(call.wrappers.floating for call in walk.traced(claim))
    first = [*[bounding(RANGES, 0.5)] * (not asks_error), bounding(ERRORS, 0.4)]
    steps: list[Step] = [
        *([*first, running_for(0.1, 1)] if expects_proof else [running_for(0.1, 2), *first]),
        lambda: prover.with_models("medium", until(0.3)),
        bounding(Effort(asks_error, splits=True), 0.3),
        running_for(0.15, 2),
        bounding(Effort(asks_error, boxes=MANY_BOXES), 0.5),
        bounding(Effort(True, True, FEW_BOXES), 0.5, "medium"),
        lambda: prover.with_models("full", until(0.7 if expects_proof else 0.1)),
        running_for(0.9, math.inf),
    ]
    for step in steps:
        found = step()
        if isinstance(found, _Proof):
            _accept(claim, found, trials, result, until(0.5), explain)
            return
        if found:
            running.record(trials, found, result, until(0.7))
            if expects_proof and suggests:
                report(result)
                with suppress(Exception):  # a fault in advice must not cost the verdict
                    _advise(written, traces, result, min(deadline, clock.now() + ADVICE_SECONDS))
            return
        result.reason, result.advice, result.searched = (
            prover.reason,
            prover.advice,
            trials.searched(),
        )
        if not trials.judged and trials.doubt:
            result.reason = "; ".join(filter(None, [prover.reason, trials.doubt]))
        report(result)


def _accept(
    claim: core.Claim, proof: _Proof, trials: Trials, result: Result, deadline: float, explain: bool
) -> None:
    """Real runs check the proof, and show that some input meets its hypotheses."""
    result.reason = result.advice = result.searched = ""
    if trials.check(deadline) or (trials.example is None and trials.find(deadline, 2)):
        raise AssertionError(DISAGREEMENT)
    is_open = trials.example is None and not pytorch.is_traced(bare := denial(claim))
    example = trials.example and trials.inputs.write(trials.example)
    if is_open and (found := (search := Search(bare, proves_quickly)).find(deadline, LOOK)):
        example = search.judge.program.write(found.inputs)
    elif is_open and (clash := prove.contradiction(bare, deadline - clock.now())) is not None:
        result.verdict, result.clash = "vacuous", clash
        return
    result.verdict, result.floats, result.runs = "proved", _dtypes(claim), trials.judged
    result.example = example
    if explain:
        certificates = [each.certificate() for each in proof.proofs]
        result.steps = [*dict.fromkeys(proof.lemma.lines), *proof.proofs[0].steps()]
        result.certificate = {
            "statement": " ".join(each["statement"] for each in certificates),
            "forms": certificates,
            "floating": {"effort": list(proof.effort), "abstract": proof.is_abstract},
        }


def recheck(
    written: core.Claim, certificate: Json, result: Result, solver: str, timeout: float
) -> None:
    """The bounds are worked out again, and the kernel checks the rest."""
    claim = lemmas.typed(written)
    result.depends = pytorch.sources(claim)
    match certificate:
        case {
            "floating": {
                "effort": [bool(errors), bool(splits), int(boxes)],
                "abstract": bool(is_abstract),
            },
            "forms": list(forms),
        } if 1 <= boxes <= MANY_BOXES:
            effort = Effort(errors, splits, boxes)
            try:
                variants = _variants(
                    _Prover(claim, Bounding()).lemma(effort, is_abstract), _dtypes(claim)[0]
                )
                if len(variants) != len(forms):
                    raise kernel.Rejected("the code has other forms now")
                undecided = [
                    query
                    for pair in zip(variants, forms)
                    for query in kernel.verify(*pair, solver, timeout / 2)
                ]
            except (Unproved, kernel.Rejected) as error:
                result.reason = f"the certificate is rejected: {error}"
                return
            if undecided:
                result.reason = (
                    f"z3 confirms it, but {solver} could not decide: {'; '.join(undecided)}"
                )
            else:
                result.verdict, result.floats = "proved", _dtypes(claim)
        case _:
            result.reason = "the certificate is rejected: it is not one about floating point"


# What would make a false claim true.


def _advise(written: core.Claim, bounding: Bounding, result: Result, deadline: float) -> None:
    @cache
    def holds(*texts: str) -> bool:
        claim = written
        for text in texts:
            claim = language.assuming(claim, text)
        return (
            _Prover(lemmas.typed(claim), bounding).attempt(ERRORS, True, "quick", deadline)
            is not None
        )

    reals = [
        p for p in written.params if getattr(getattr(p.type, "item", p.type), "name", "") == "Real"
    ]
    forms = [
        f"(abs({p.name}) <= {{:g}}).all()"
        if isinstance(p.type, core.TensorType)
        else f"abs({p.name}) <= {{:g}}"
        for p in reals
    ]
    options = [([form], _BOUNDS) for form in forms] + [
        ([f"{name} <= {{}}"], _SIZES) for name in written.sizes
    ]
    for templates, bounds in (*options, *[(forms, _BOUNDS)] * (len(forms) > 1)):
        low, high = 0, len(bounds)  # the claim is proved below `low`, and not from `high` on
        while low < high and holds(*(each.format(bounds[0]) for each in templates)):
            middle = (low + high) // 2
            low, high = (
                (middle + 1, high)
                if holds(*(each.format(bounds[middle]) for each in templates))
                else (low, middle)
            )
        text = " and ".join(each.format(bounds[low - 1]) for each in templates)
        if low and _is_met(language.assuming(written, text), deadline):
            result.suggestion = text
            break
    result.advice = _stable_forms(lemmas.typed(written), bounding, deadline)


def _is_met(claim: core.Claim, deadline: float) -> bool:
    trials = Trials(lemmas.typed(claim), "twin", [None])
    return trials.check(deadline) is None and trials.example is not None


def _stable_forms(claim: core.Claim, bounding: Bounding, deadline: float) -> str:
    """Of the first call: a gradient's graph is that of the code as it is written."""
    call = next(call for call in walk.traced(claim) if call.wrappers.floating)
    steps = claim.body.steps
    end = next(k for k, step in enumerate(steps) if call in walk.traced(step))
    if call.wrappers.readings:
        return ""
    first = replace(claim, body=core.Block(steps[: end + 1], core.Const(True)))
    if (
        _Prover(first, bounding, is_stable=True).attempt(ERRORS, True, "quick", deadline)
        and bounding.stable
    ):
        forms = ", and ".join(dict.fromkeys(bounding.stable))
        return (
            f"write {forms}. That is the same over the reals, and {call.name} is then proved finite"
        )
    return ""
