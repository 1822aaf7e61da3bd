"""The trusted rules. Only they make a `Fact`, and only facts for all goals make a `Theorem`."""

from __future__ import annotations

from collections.abc import Sequence

from .. import clock
from .. import solver as solvers
from ..language.core import Claim
from ..terms import Term, show
from ..terms.build import not_
from . import calculus, curves, normal, numbers, ranges
from .certificate import Json, Theorem, replay
from .facts import Fact, Rejected

__all__ = [
    "Fact",
    "Rejected",
    "Theorem",
    "calculus",
    "curves",
    "normal",
    "numbers",
    "ranges",
    "replay",
    "verify",
]


def verify(claim: Claim, certificate: Json, solver: str = "z3", seconds: float = 4) -> list[str]:
    """Recheck a certificate with z3, and with "cvc5" also by that solver.

    Raises `Rejected` unless it proves the claim. Returns the queries that cvc5 left undecided
    in its `seconds`."""
    undecided: list[str] = []
    deadline = clock.now() + seconds

    def cvc5_denies(formulas: Sequence[Term], method: str) -> bool:
        answer = solvers.second_opinion(formulas, method, (deadline - clock.now()) / 4)
        if answer is None:
            undecided.append(show(not_(formulas[-1]), limit=120))
        return bool(answer)

    replay(certificate, claim, cvc5_denies if solver == "cvc5" else None)
    return undecided
