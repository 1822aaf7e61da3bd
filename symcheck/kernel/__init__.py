"""The trusted rules. Only they make a `Fact`, and only facts for all goals make a `Theorem`."""

from __future__ import annotations

from collections.abc import Sequence

from .. import solver as solvers
from ..language.core import Claim
from ..terms import Term, show
from ..terms.build import not_
from . import normal, numbers, ranges
from .certificate import Json, Theorem, replay
from .facts import Fact, Rejected, z3

__all__ = ["Fact", "Rejected", "Theorem", "normal", "numbers", "ranges", "verify"]

_WORK, _SECONDS = 100_000_000, 60


def verify(claim: Claim, certificate: Json, solver: str = "z3") -> list[str]:
    """Recheck a certificate with z3, and with "cvc5" also by that solver.

    Raises `Rejected` unless it proves the claim. Returns the queries that cvc5 left undecided."""
    undecided: list[str] = []
    first = z3(_WORK, _SECONDS)

    def both(formulas: Sequence[Term], method: str) -> bool:
        answer = solvers.second_opinion(formulas, method)
        if answer is None:
            undecided.append(show(not_(formulas[-1]), limit=120))
        return not answer and first(formulas, method)

    replay(certificate, claim, both if solver == "cvc5" else first)
    return undecided
