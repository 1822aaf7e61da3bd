"""Questions about integers that the form of a term does not settle. z3 answers them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from symcheck import solver, terms
from symcheck.terms import build

from .scalars import and_, at_most, less, not_, or_, without_gap
from .signs import nonnegative
from .terms import SymTerm, mul, node

_WORK = 200_000  # in z3's resource units
_SECONDS = 2
_LIMITS = (1 << 6, 1 << 9, 1 << 12, 1 << 16, 1 << 24)  # of the values in an example
_SAME = {
    "add": build.add,
    "mul": build.mul,
    "floordiv": build.floordiv,
    "mod": build.mod,
    "max": build.maximum,
    "min": build.minimum,
    "abs": build.absolute,
    "ite": build.ite,
    "not": build.not_,
    "and": build.and_,
    "or": build.or_,
    "is_zero": lambda term: build.equal(term, build.ZERO),
    "is_nonnegative": lambda term: build.le(build.ZERO, term),
}


class _Translation:
    """All but integer arithmetic and logic becomes a variable."""

    def __init__(self) -> None:
        self.done: dict[SymTerm, terms.Term] = {}
        self.ranges: list[terms.Term] = []

    def __call__(self, term: SymTerm) -> terms.Term:
        if term not in self.done:
            self.done[term] = self._translated(term)
        return self.done[term]

    def _translated(self, term: SymTerm) -> terms.Term:
        if term.op == "const" and term.sort == "bool":
            return build.TRUE if term.data else build.FALSE
        if term.op == "const":
            return build.const(term.data)
        if term.op in ("skip", "unskip"):
            return self(without_gap(term))
        if term.op in _SAME and all(arg.sort != "real" for arg in term.args):
            return _SAME[term.op](*map(self, term.args))  # type: ignore[operator, no-any-return]
        sort = terms.Sort.BOOL if term.sort == "bool" else terms.Sort.INT
        self.done[term] = variable = build.variable(f"v{len(self.done)}", sort)
        if term.op == "size":
            self.ranges.append(build.le(build.const(term.data[1]), variable))
        elif term.sort == "int" and nonnegative(term):
            self.ranges.append(build.le(build.ZERO, variable))
        if term.op == "index" or (term.op == "input" and term.data[1] == "Fin"):
            bound = self(term.args[0])
            is_read = build.lt(build.ZERO, bound) if len(term.args) > 1 else build.TRUE
            self.ranges.append(build.implies(is_read, build.lt(variable, bound)))
        return variable


@lru_cache(maxsize=1 << 12)
def impossible(conditions: tuple[SymTerm, ...]) -> bool:
    """True only if they cannot all hold, with every index and step in its range."""
    translate = _Translation()
    formulas = list(map(translate, conditions))
    formulas += [translate(fact) for term in list(translate.done) for fact in _products(term)]
    formulas += translate.ranges
    answer = solver.satisfiable(formulas, "linear", _WORK, _SECONDS)
    if answer is not False and any(map(_is_nonlinear, translate.done)):
        answer = solver.satisfiable(formulas, "mixed", _WORK, _SECONDS)
    return answer is False


def _products(term: SymTerm) -> Iterator[SymTerm]:
    """What shows, with products as unknowns, that block k < n // s ends inside n entries."""
    if term.op == "floordiv" and _is_nonlinear(term):
        dividend, divisor = term.args
        rest = dividend - term * divisor
        yield or_(at_most(divisor, 0), and_(at_least_0(rest), at_least_0(divisor - rest - 1)))
    elif term.op == "mul" and _is_nonlinear(term):
        factors = [arg for arg in term.args if arg.op != "const"]
        for k, factor in enumerate(factors):
            others = mul(*factors[:k], *factors[k + 1 :])
            is_step = factor.op == "input" and factor.data[1] == "Fin" and len(factor.args) == 1
            for gap in (
                (factor, factor.args[0] - 1 - factor) if is_step or factor.op == "index" else ()
            ):
                yield or_(less(others, 0), at_least_0(others * gap))


def at_least_0(term: SymTerm) -> SymTerm:
    """Not simplified, as the solver must be told even what the signs show."""
    return node("is_nonnegative", "bool", (term,))


def _is_nonlinear(term: SymTerm) -> bool:
    if term.op in ("floordiv", "mod"):
        return term.args[1].op != "const"
    return term.op == "mul" and sum(arg.op != "const" for arg in term.args) > 1


def example(
    facts: Iterable[tuple[SymTerm, bool]], quantities: Iterable[SymTerm]
) -> dict[SymTerm, int] | None:
    """Small values that meet facts about integers."""
    translate = _Translation()
    formulas = [translate(fact if holds else not_(fact)) for fact, holds in facts]
    variables = {each: translate(each) for each in quantities}
    for limit in _LIMITS:
        small = [build.le(each, build.const(limit)) for each in variables.values()]
        if model := solver.find_model([*formulas, *translate.ranges, *small], _WORK, _SECONDS):
            return {term: int(model[each]) for term, each in variables.items() if each in model}  # type: ignore[arg-type]
    return None
