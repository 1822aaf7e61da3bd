"""Hypotheses that are equations, used from left to right to rewrite atoms."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from ...terms import Term, at, substitute, subterms
from ...terms import build as b
from ...terms.binders import counterinstance
from ..goals.context import Context, Effort, Use
from ..goals.laws import Rewrite
from ..goals.shapes import accesses, depends, per_term, surface

MAX_INDICES = 6  # at which an equation is tried


class Rule(NamedTuple):
    """A guess that `left == right` for indices in place of `variables`. Each use is proved."""

    variables: tuple[Term, ...]
    left: Term
    right: Term
    mirrors: bool = False  # it swaps two indices, so it is used only to put the inner one first


def _equations(
    formula: Term, variables: tuple[Term, ...]
) -> Iterator[tuple[tuple[Term, ...], Term]]:
    if formula.op == "eq":
        yield variables, formula.args[0]
    elif formula.op == "all":
        variable = b.variable(f"any{len(variables)}")
        yield from _equations(at(formula, variable), (*variables, variable))
    elif formula.op == "and":
        for part in formula.args:
            yield from _equations(part, variables)
    elif formula.op == "not" and formula.args[0].op == "and":
        for part in formula.args[0].args:
            yield from _equations(b.not_(part), variables)
    elif formula.op == "not" and formula.args[0].op == "every" and not variables:
        yield from _equations(b.not_(counterinstance(formula.args[0])), variables)


def _head(term: Term) -> object:
    return term.data if term.op == "app" else term.args[0] if term.op == "choice" else term.op


def _rule(variables: tuple[Term, ...], gap: Term) -> Rule | None:
    """Solve for the atom that has the most indices, and among those the largest."""

    def rank(atom: Term) -> tuple[int, bool, bool, str, int]:
        name = atom.data.name.rjust(8) if atom.op == "app" else ""
        indexed = sum(depends(atom, variable) for variable in variables)
        return indexed, atom.op != "choice", atom.op != "app", name.replace("i", "~"), atom.key

    parts = dict(b.summands(gap)[1])
    solvable = [t for t in parts if t.op in ("app", "sum", "prod", "top", "sqrt", "choice")]
    for left in sorted(solvable, key=rank, reverse=True):
        right = b.sub(left, b.scale(gap, Fraction(1) / parts[left]))
        own = tuple(variable for variable in variables if depends(left, variable))
        right = substitute(right, {v: b.ZERO for v in variables if v not in own})
        if left.integer and not right.integer and left.op == "app":
            continue
        alike = [
            t for t in _reads(right) if t is left or (t.op == "app" and _head(t) == _head(left))
        ]
        if (
            len(own) == 2
            and left.op == "app"
            and alike == [substitute(left, dict(zip(own, own[::-1], strict=True)))]
        ):
            return Rule(own, left, right, mirrors=True)
        if all(not t.loose and sum(depends(t, v) for v in own) < len(own) for t in alike):
            if left.op == "sqrt":
                return Rule(own, left.args[0], b.mul(right, right))
            return Rule(own, left, right)
    return None


@per_term
def _rules_of(formula: Term) -> list[Rule]:
    return list(filter(None, (_rule(*equation) for equation in _equations(formula, ()))))


def rules(context: Context) -> list[Rule]:
    def own() -> list[Rule]:
        aside = context.remember("aside", dict)
        usable = [
            f for f, fact in context.own.items() if context.search.uses[fact] is not Use.IF_COVERED
        ]
        # A loop's equation would be solved for the data that it reads.
        steps = {
            f.formula for f in context.hypotheses if f.formula.free & context.search.loops.keys()
        }
        usable = [f for f in usable if not aside.get(f) and not (f in steps and f.op == "all")]
        return list(dict.fromkeys(rule for f in usable for rule in _rules_of(f)))

    outer = rules(context.parent) if context.parent else []
    return [*outer, *context.remember("rules", own)]


def set_aside(context: Context, formula: Term, aside: bool) -> None:
    """Stop, or go back to, rewriting by a hypothesis."""
    if _rules_of(formula):
        context.remember("aside", dict)[formula] = aside
        forget(context)


def forget(context: Context) -> None:
    context.cache.pop("rules", None)
    context.search.epoch += 1


def rewrites(context: Context, atom: Term) -> Iterator[Rewrite | None]:
    for variables, left, right, mirrors in rules(context):
        if _head(left) != _head(atom):
            continue
        indices = [t for t in dict.fromkeys(index for _, index in accesses(atom)) if variables]
        for choice in product(indices[:MAX_INDICES], repeat=len(variables)):
            values = dict(zip(variables, choice, strict=True))
            if substitute(left, values) is atom:
                if mirrors and _depth(choice[0]) >= _depth(choice[1]):
                    continue
                new = substitute(right, values)
                if new is not atom and (fact := context.check(b.equal(atom, new), Effort.SIGNS)):
                    yield new, fact


def _reads(term: Term) -> Iterator[Term]:
    """The subterms, less the formulas that only name a witness."""
    return subterms([term], ground=any(t.op == "choice" for t in surface(term)))


def _depth(index: Term) -> tuple[list[str], int]:
    inside = sorted(
        (symbol.name.rjust(4) for symbol in index.free if symbol.name[0] == "i"), reverse=True
    )
    return inside, index.key
