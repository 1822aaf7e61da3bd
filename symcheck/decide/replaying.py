"""The verdict on one stored input."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symcheck import language, pytorch, refute
from symcheck.decide.forms import in_each_form
from symcheck.decide.inquiry import proves_quickly
from symcheck.decide.records import blank, misfit, recording, resolved
from symcheck.decide.routing import counts_floating
from symcheck.language.core import Claim
from symcheck.language.formats import FORMATS
from symcheck.language.walk import is_floating
from symcheck.results import Example, Result


def replay(
    claim: Claim, dropped: Sequence[str], example: Example, dtypes: Sequence[str] = tuple(FORMATS)
) -> Result:
    """The verdict on one input alone: `proved` says only that the claim does not fail there."""

    def settle(variant: Claim, part: Result, _end: float) -> None:
        judge = refute.Search(resolved(variant, part), proves_quickly).judge
        try:
            inputs = judge.program.read(example)
        except ValueError as error:
            # Many weights are stored as a seed, from which only a real run builds them.
            if not (pytorch.is_traced(variant) and pytorch.has_many_weights(variant)):
                misfit(part, error)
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

            running.replay(asked, example, result, dtypes, counts_floating(claim, dropped, dtypes))
    return result
