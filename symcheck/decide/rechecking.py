"""Checks a certificate with the kernel alone."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck import kernel
from symcheck.decide.records import blank, recording, resolved
from symcheck.language.core import Claim
from symcheck.language.formats import FORMATS
from symcheck.results import Json, Result


def recheck(
    claim: Claim,
    certificate: Json,
    solver: str = "z3",
    timeout: float = 10,
    dtypes: Sequence[str] = tuple(FORMATS),
) -> Result:
    with recording(blank(claim)) as result:
        try:
            undecided = kernel.verify(resolved(claim, result), certificate, solver, timeout / 2)
        except kernel.Rejected as error:
            result.reason = f"the certificate is rejected: {error}"
        else:
            if undecided:
                queries = "; ".join(undecided)
                result.reason = f"z3 confirms it, but {solver} could not decide: {queries}"
            else:
                result.verdict = "proved"
    return result
