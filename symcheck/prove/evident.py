"""Why an assertion holds that needed no proof, as `x * x >= 0` needs none: it lowers to True."""

from __future__ import annotations

from typing import NamedTuple

from ..language import core, walk
from ..terms import Event, Sort, Term
from ..terms import build as b
from ..terms import values as v
from ..terms.interpret import Env, Interpreter, NeedsMembers
from ..terms.lowering import run_claim

DEEPEST = 3  # as in "a sum of products of squares"
_NOUNS = {
    "exp": ("an exponential", "exponentials"),
    "abs": ("an absolute value", "absolute values"),
    "sqrt": ("a square root", "square roots"),
    "square": ("a square", "squares"),
    "even": ("an even power", "even powers"),
    "relu": ("a maximum with a number from 0 up", "maxima with a number from 0 up"),
    "whole": ("a natural number", "natural numbers"),
    "other": ("a number from 0 up", "numbers from 0 up"),
}
_JOINING = {
    "add": ("a sum", "sums"),
    "sum": ("a sum", "sums"),
    "mul": ("a product", "products"),
    "prod": ("a product", "products"),
    "top": ("a maximum", "maxima"),
    "min": ("a minimum", "minima"),
    "inv": ("the reciprocal", "reciprocals"),
    "div": ("a quotient", "quotients"),
}


class Step(NamedTuple):
    form: str  # with `{}` for each term
    terms: tuple[Term, ...]
    reason: str


class _Watcher(Interpreter):
    """Notes the two sides of each comparison in an assertion that lowers to True."""

    def __init__(self) -> None:
        super().__init__(frozenset())
        self.evident: dict[core.Place, list[Term]] = {}
        self._sides: list[Term] = []

    def run(self, expr: core.Expr, env: Env) -> v.TermValue:
        value = super().run(expr, env)
        if isinstance(expr, core.Shown) and expr.role != "comparison":
            entry = value.entry if isinstance(value, v.Grid) else value
            self._sides += [entry] if isinstance(entry, Term) else []
        return value

    def step(self, step: core.Step, env: Env) -> None:
        if not isinstance(step, core.Assert):
            return super().step(step, env)
        self._sides = []
        if self.truth(step.condition, env) is b.TRUE:
            self.evident[step.place] = self._sides


def evident(claim: core.Claim, events: list[Event]) -> dict[core.Place, Step | None]:
    """For each assertion that left no goal. There is a step if it is one comparison of numbers."""
    asserted = {node.place for node in walk.nodes(claim) if isinstance(node, core.Assert)}
    if not (plain := asserted - {event.place for event in events if event.kind == "assert"}):
        return {}
    v.restart()
    watcher = _Watcher()
    try:
        run_claim(claim, {}, watcher)
    except NeedsMembers:
        return {}
    return {
        place: _step(*s) if len(s) == 2 else None
        for place, s in watcher.evident.items()
        if place in plain
    }


def _step(left: Term, right: Term) -> Step | None:
    if left is right:
        return Step("both sides are {}", (left,), "the definitions, written out")
    for low, high in ((left, right), (right, left)):
        if Sort.BOOL not in (low.sort, high.sort) and (gap := b.sub(high, low)).sign:
            relation = ">" if b.lt(low, high) is b.TRUE else ">="
            subject = "" if low is b.ZERO else "the difference is "
            return Step(f"{{}} {relation} {{}}", (high, low), subject + _kind(gap))
    return None


def _kind(term: Term, depth: int = 0) -> str:
    """What a term is, such that it cannot be negative. Inside another it is in the plural."""
    parts = term.args[-1:] if term.op in ("sum", "prod", "top") else term.args
    if term.op == "const":
        return "a positive number" if not depth else "positive numbers"
    if term.op == "add" and len(parts) == 1 and not term.data[0]:  # a positive multiple
        return _kind(parts[0], depth)
    if term.integer and term.op == "add":  # a size such as n + 1
        name = "whole"
    elif term.op == "mul" and all(times % 2 == 0 for times in term.data):
        name = "square" if set(term.data) == {2} else "even"
    elif term.op in _JOINING and depth < DEEPEST:
        joining = term.op
        if joining == "mul" and any(part.op == "inv" for part in parts):
            divisors = (part.args[0] for part in parts if part.op == "inv")
            parts = (*(part for part in parts if part.op != "inv"), *divisors)
            joining = "div"
        kinds = [_kind(part, depth + 1) if part.sign else _NOUNS["even"][1] for part in parts]
        kinds += ["a positive number"] * (term.op == "add" and term.data[0] > 0)
        return f"{_JOINING[joining][depth > 0]} of {' and '.join(dict.fromkeys(kinds))}"
    else:
        name = {"max": "relu", "app": "whole"}.get(term.op, term.op)
    return _NOUNS.get(name, _NOUNS["other"])[depth > 0]
