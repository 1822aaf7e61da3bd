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
    "restored",
    "verify",
]

_WORK, _SECONDS = (1_000_000, 30_000_000), 20


def _by_z3(formulas: Sequence[Term], method: str) -> bool:
    """Each encoding is sound, so where the search's own stalls, another may stand in."""
    for work in _WORK:
        for encoding in dict.fromkeys((method, "real", "exact")):
            if solvers.satisfiable(formulas, encoding, work, _SECONDS) is False:
                return True
            solvers.reset([encoding])
    return False


def restored(claim: Claim, certificate: Json) -> Theorem:
    """Raises `Rejected` unless the certificate proves the claim."""
    return replay(certificate, claim, _by_z3)


def verify(claim: Claim, certificate: Json, solver: str = "z3", seconds: float = 4) -> list[str]:
    """Recheck a certificate with z3, and with "cvc5" also by that solver.

    Raises `Rejected` unless it proves the claim. Returns the queries that cvc5 left undecided
    in its `seconds`."""
    undecided: list[str] = []
    deadline = clock.now() + seconds

    def by_both(formulas: Sequence[Term], method: str) -> bool:
        answer = solvers.second_opinion(formulas, method, (deadline - clock.now()) / 4)
        if answer is None:
            undecided.append(show(not_(formulas[-1]), limit=120))
        return not answer and _by_z3(formulas, method)

    replay(certificate, claim, by_both if solver == "cvc5" else _by_z3)
    return undecided
