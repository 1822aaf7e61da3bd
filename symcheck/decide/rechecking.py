"""Checks a certificate with the kernel alone."""

from __future__ import annotations

import math
from collections.abc import Sequence

from symcheck import kernel, pytorch
from symcheck.decide.forms import in_each_form, separated
from symcheck.decide.records import blank, recording, resolved
from symcheck.language.core import Claim
from symcheck.language.formats import FORMATS
from symcheck.language.walk import is_floating
from symcheck.results import Json, Result


def recheck(
    claim: Claim,
    certificate: Json,
    solver: str = "z3",
    timeout: float = 10,
    dtypes: Sequence[str] = tuple(FORMATS),
) -> Result:
    proofs = iter(separated(certificate))

    def settle(variant: Claim, part: Result, _end: float) -> None:
        proof: Json = next(proofs, {})
        variant = resolved(variant, part)
        if proof is None:
            from symcheck import prove  # a contradiction has no certificate

            is_vacuous = prove.contradiction(variant, timeout / 2) is not None
            part.verdict = "vacuous" if is_vacuous else "unknown"
            return
        try:
            undecided = kernel.verify(variant, proof, solver, timeout / 2)
        except kernel.Rejected as error:
            part.reason = f"the certificate is rejected: {error}"
        else:
            if undecided:
                queries = "; ".join(undecided)
                part.reason = f"z3 confirms it, but {solver} could not decide: {queries}"
            else:
                part.verdict = "proved"

    with recording(blank(claim)) as result:
        if is_floating(claim):
            pytorch.require_torch(claim.place)
            from symcheck.decide import floating

            floating.recheck(claim, certificate, result, solver, timeout)
        else:
            in_each_form(claim, result, math.inf, dtypes, settle)
    return result
