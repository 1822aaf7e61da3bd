"""cvc5, for a second opinion on the final queries."""

from __future__ import annotations

from collections.abc import Sequence

from ..terms.term import Term
from .queries import script

_SETTINGS: tuple[dict[str, str], ...] = (
    {},
    {"nl-ext-tplanes": "true"},
    {"nl-cov": "true", "nl-ext": "light"},
)


def second_opinion(formulas: Sequence[Term], method: str, seconds: float) -> bool | None:
    """Whether cvc5 finds the query that z3 gets satisfiable."""
    import cvc5

    text = script(formulas, method)
    for setting in _SETTINGS:
        solver = cvc5.Solver(cvc5.TermManager())
        limit = str(max(20, int(seconds * 1000 / len(_SETTINGS))))
        for option, value in {**setting, "tlimit-per": limit}.items():
            solver.setOption(option, value)
        parser = cvc5.InputParser(solver)
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
        said = ""
        while not (command := parser.nextCommand()).isNull():
            said += command.invoke(solver, parser.getSymbolManager())
        if said.strip() in ("sat", "unsat"):
            return said.strip() == "sat"
    return None
