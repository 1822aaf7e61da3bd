"""Questions about steps and sizes that their form does not settle, such as whether block k of
n // 128 ends inside n entries. The solver answers them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..symbolic.cases import Case, truth
from ..symbolic.folds import rewriter
from ..symbolic.scalars import not_
from ..symbolic.solving import impossible
from ..symbolic.terms import SymTerm, subterms
from .symbols import innermost


def compares_integers(condition: SymTerm) -> bool:
    return condition.op in ("is_zero", "is_nonnegative") and condition.args[0].sort == "int"


def _reads_entries(term: SymTerm) -> bool:
    reads = (each for each in subterms(term) if each.op in ("input", "lookup", "state"))
    return any(each.op != "input" or len(each.args) > 1 for each in reads)


def is_possible(case: Case) -> bool:
    facts = (fact if holds else not_(fact) for fact, holds in case.facts.items() if fact.fixed)
    return not (known := tuple(facts)) or not impossible(known)


def follows(condition: SymTerm, facts: Iterable[tuple[SymTerm, bool]]) -> bool:
    """From the facts about the loops that it depends on. A path through an inner loop says
    nothing about an outer one, since no step may take that path."""
    depth = innermost(condition)
    known = (
        fact if holds else not_(fact)
        for fact, holds in facts
        if compares_integers(fact) and innermost(fact) <= depth
    )
    return impossible((*known, not_(condition)))


@dataclass(frozen=True)
class SolvedCase(Case):
    """A case that answers every question about integers that its facts settle."""

    def question(self, condition: SymTerm) -> bool | SymTerm:
        answer = super().question(condition)
        if answer is condition and compares_integers(condition):
            if follows(condition, self.facts.items()):
                return True
            if follows(not_(condition), self.facts.items()):
                return False
        return answer

    def simplified(self, term: SymTerm) -> SymTerm:
        """Without the settled tests on steps and positions, as of a mask that hides nothing."""

        def answered(part: SymTerm) -> SymTerm | None:
            if not compares_integers(part) or _reads_entries(part):
                return None
            answer = self.question(part)
            return truth(answer) if isinstance(answer, bool) else None

        return rewriter(answered)(term)
