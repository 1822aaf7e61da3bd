"""The verdict on a claim and on each hypothesis that it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from symcheck import clock, language
from symcheck.decide.inquiry import Inquiry
from symcheck.decide.records import blank, end_of_turn, recording
from symcheck.decide.repair import suggest
from symcheck.decide.routing import Route, counts_floating
from symcheck.language.core import Claim
from symcheck.language.formats import FORMATS
from symcheck.results import Result, Sought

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
    a proof, and makes the search for a repair thorough. `progress` gets results that are safe to
    report if the work is cut short."""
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
                    part.suggestion = suggest(inquiry, claim, end, dtypes, explain)
            return inquiry

        floats_count = counts_floating(claim, dropped, dtypes)
        route = Route(asked, dtypes, settle, floats_count, expects_proof, explain, report, suggests)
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
        inquiry.run(expects_proof=False)
        return inquiry

    result.needs = [replace(blank(claim, [name]), reason=UNCHECKED) for name in claim.needs]
    for position, name in enumerate(claim.needs):
        report(result)
        with recording(blank(claim, [name])) as need:
            end = end_of_turn(deadline, waiting=len(claim.needs) - position - 1)
            Route(language.without(claim, [name]), dtypes, settle).settle(need, end)
        result.needs[position] = need
