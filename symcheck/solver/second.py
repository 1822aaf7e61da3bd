"""cvc5, for a second opinion on the final queries."""

from __future__ import annotations

import time
from collections.abc import Sequence

from .. import clock
from ..terms.term import Term
from .queries import script

MIN_SECONDS = 0.02
_SETTINGS: tuple[dict[str, str], ...] = (
    {},
    {"nl-ext-tplanes": "true"},
    {"nl-cov": "true", "nl-ext": "light"},
)


def second_opinion(formulas: Sequence[Term], method: str, seconds: float) -> bool | None:
    """Whether cvc5 finds the query that z3 gets satisfiable, in `seconds` of processor time."""
    text, share = script(formulas, method), max(MIN_SECONDS, seconds / len(_SETTINGS))
    for setting in _SETTINGS:
        wait = share
        while True:  # cvc5 reads the wall clock, so it gets longer if load took its time
            wall, used = time.monotonic(), clock.now()
            if (said := _ask(text, setting, wait)) in ("sat", "unsat"):
                return said == "sat"
            if time.monotonic() - wall < wait or clock.now() - used > share / 2:
                break
            wait *= 2
    return None


def _ask(text: str, setting: dict[str, str], seconds: float) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for option, value in {**setting, "tlimit-per": str(int(seconds * 1000))}.items():
        solver.setOption(option, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "query")
    said = ""
    while not (command := parser.nextCommand()).isNull():
        said += command.invoke(solver, parser.getSymbolManager())
    return said.strip()
