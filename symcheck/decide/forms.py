"""A claim on traced code must hold in each form that the code can tell apart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from symcheck import pytorch
from symcheck.decide.records import end_of_turn
from symcheck.language.core import Claim
from symcheck.results import Json, Result

Settle = Callable[[Claim, Result, float], object]  # fills in the result, before the deadline

_PRECEDENCE = ("refuted", "error", "unknown", "proved", "vacuous")


def in_each_form(
    claim: Claim, result: Result, deadline: float, dtypes: Sequence[str], settle: Settle
) -> None:
    """Fills in `result`. It is vacuous only if no input meets the hypotheses in any form."""
    if not pytorch.is_traced(claim):
        settle(claim, result, deadline)
        return
    try:
        forms = pytorch.forms(claim, dtypes)
    finally:
        result.depends = pytorch.sources(claim)
    parts: list[Result] = []
    for position, variant in enumerate(forms.variants):
        parts.append(part := replace(result))
        settle(
            variant.claim, part, end_of_turn(deadline, waiting=len(forms.variants) - position - 1)
        )
        _name_form(part, variant.form, variant.is_notable)
        if part.verdict == "refuted":
            break
    vars(result).update(vars(min(parts, key=lambda part: _PRECEDENCE.index(part.verdict))))
    if result.verdict == "proved":
        result.dtypes, result.left_out = forms.dtypes, forms.left_out
        result.assumed = forms.assumed
    if result.certificate is not None and len(parts) > 1:
        result.certificate = joined([part.certificate for part in parts])


def _name_form(result: Result, form: str, is_notable: bool) -> None:
    if result.counterexample and not result.counterexample.form:
        result.counterexample.form = form
        if is_notable:
            result.counterexample.explanation.append(f"the code is called in {form}")
    elif result.verdict == "unknown" and is_notable:
        result.reason = f"in {form}: {result.reason}"


def joined(certificates: Sequence[Json]) -> Json:
    """One for each form, or None where the claim is vacuous."""
    statement = " ".join(each["statement"] for each in certificates if each)
    return {"statement": statement, "forms": list(certificates)}


def separated(certificate: Json) -> list[Json]:
    is_joined = isinstance(certificate, dict) and isinstance(certificate.get("forms"), list)
    return list(certificate["forms"]) if is_joined else [certificate]
