"""The verdict on a claim and on each hypothesis that it needs, or on one stored input."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from symcheck import clock, language, pytorch, refute
from symcheck.decide.forms import in_each_form
from symcheck.decide.inquiry import Inquiry, proves_quickly
from symcheck.decide.records import blank, recording, resolved
from symcheck.decide.repair import suggest
from symcheck.decide.routing import Route
from symcheck.language.core import Claim
from symcheck.language.formats import FORMATS
from symcheck.language.walk import is_floating
from symcheck.results import Example, Result, Sought

REPAIR_SECONDS = 2.0
UNCHECKED = "the time ran out before this hypothesis was tried"


def check(
    claim: Claim,
    dropped: Sequence[str] = (),
    where: str | None = None,
    *,
    timeout: float,
    needs: bool = True,
    explain: bool = False,
    suggests: bool = True,
    seeks: Sought = "verdict",
    progress: Callable[[Result], None] | None = None,
    dtypes: Sequence[str] = tuple(FORMATS),
) -> Result:
    """`timeout` covers the claim and its `needs`. `explain` adds the steps and the certificate of
    a proof. `progress` gets results that are safe to report if the work is cut short."""
    deadline = clock.now() + timeout
    report = progress or (lambda result: None)
    expects_proof = claim.kind == "theorem" and not dropped and where is None
    with recording(blank(claim, dropped)) as result:
        asked = language.without(claim, dropped)
        asked = asked if where is None else language.restricted(asked, where)

        def settle(variant: Claim, part: Result, end: float) -> Inquiry:
            inquiry = Inquiry(
                variant, part, end, explain=explain, report=report, refutes=seeks != "proof"
            )
            inquiry.run(expects_proof)
            if expects_proof and suggests and inquiry.found:
                report(part)
                end = min(deadline, clock.now() + REPAIR_SECONDS)
                with suppress(Exception):  # a fault in a suggestion must not cost the verdict
                    part.suggestion = suggest(claim, inquiry.found, end, dtypes)
            return inquiry

        route = Route(asked, dtypes, settle, not dropped, expects_proof, explain, report)
        (route.run_only if seeks == "failure" else route.settle)(result, deadline)
        if expects_proof and needs and result.verdict == "proved":
            _check_needs(claim, result, deadline, report, dtypes)
    return result


def _check_needs(
    claim: Claim,
    result: Result,
    deadline: float,
    report: Callable[[Result], None],
    dtypes: Sequence[str],
) -> None:
    def settle(variant: Claim, part: Result, end: float) -> Inquiry:
        inquiry = Inquiry(variant, part, end, proved=claim)
        inquiry.run(False)
        return inquiry

    result.needs = [replace(blank(claim, [name]), reason=UNCHECKED) for name in claim.needs]
    for position, name in enumerate(claim.needs):
        report(result)
        now, share = clock.now(), 2 / (len(claim.needs) - position + 1)
        with recording(blank(claim, [name])) as need:
            end = now + share * (deadline - now)
            Route(language.without(claim, [name]), dtypes, settle, False).settle(need, end)
        result.needs[position] = need


def replay(
    claim: Claim, dropped: Sequence[str], example: Example, dtypes: Sequence[str] = tuple(FORMATS)
) -> Result:
    """The verdict on one input alone: `proved` says only that the claim does not fail there."""

    def settle(variant: Claim, part: Result, _end: float) -> None:
        judge = refute.Search(resolved(variant, part), proves_quickly).judge
        try:
            inputs = judge.program.read(example)
        except ValueError as error:
            part.verdict, part.reason = "error", f"the stored input no longer fits: {error}"
            return
        found = judge.confirm(inputs)
        if found and pytorch.is_traced(variant) and pytorch.may_be_rounding(variant, example):
            part.reason = pytorch.UNCONFIRMED
        elif found:
            part.verdict, part.counterexample = "refuted", refute.describe(judge, found)
        elif judge.doubt:
            part.reason = judge.doubt
        else:
            part.verdict = "proved"

    with recording(blank(claim, dropped)) as result:
        asked = language.without(claim, dropped)
        if not is_floating(asked):
            in_each_form(asked, result, math.inf, dtypes, settle)
        if pytorch.is_traced(asked) and result.verdict in ("proved", "unknown"):
            from symcheck.decide import running

            running.replay(asked, example, result, dtypes, not dropped and not claim.exact)
    return result
