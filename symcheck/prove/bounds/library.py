"""Inequalities as rules that replace a term by a bound: those of `symcheck.lemmas`, of the
theorems that a claim calls, and of its hypotheses."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from ... import language
from ...algebra.matching import quotient
from ...algebra.polynomials import monomials
from ...kernel import Rejected, Theorem, replay
from ...kernel import facts as rules
from ...kernel.facts import Fact
from ...language.core import Claim
from ...terms import GOALS, Symbol, Term, at, lower, subterms
from ...terms import build as b
from ...terms.term import memo, order
from ..goals.context import Context
from ..goals.shapes import comparison, per_term
from .places import Side

FOLDER = Path(__file__).parents[2] / "lemmas"
PROOFS = FOLDER / "proofs.zip"
FILES = ("scalars", "sums", "norms", "information")  # a lemma may use those before it
_rules_of: dict[Claim, list[Rule]] = memo()


class Rule(NamedTuple):
    """For any values of the unknowns that meet the condition, `bound` is on `side` of `trigger`."""

    trigger: Term
    side: Side
    bound: Term
    condition: Term
    unknowns: frozenset[Symbol]
    theorem: Claim | None = None  # with none, it follows from the facts at hand


@cache
def lemmas() -> list[Claim]:
    loader = language.Loader()  # which imports the reader, at first need
    found = [claim for name in FILES for claim in loader.load(FOLDER / f"{name}.py").claims]
    return [claim for claim in found if isinstance(claim, Claim)]


def usable_for(claim: Claim | None) -> list[Claim]:
    """All the lemmas, or for one of them those before it."""
    return list(takewhile(lambda lemma: not claim or lemma.place != claim.place, lemmas()))


def stored(claim: Claim) -> Theorem | None:
    """A lemma of the library, from its certificate, which is far quicker than a search."""
    try:
        with ZipFile(PROOFS) as archive:
            return replay(json.loads(archive.read(f"{claim.name}.json")), claim)
    except (KeyError, Rejected):
        return None


def theorem_rules(claim: Claim) -> list[Rule]:
    """A lemma of the library replaces the left side of its last assertion. Of a user's theorem,
    any part of any assertion is replaced."""
    if claim not in _rules_of:
        events = lower(claim).events
        condition = b.and_(*[e.formula for e in events if e.kind in ("given", "assume")])
        stated = [event for event in events if event.kind == "assert"]
        left = None
        if claim in lemmas():
            stated = stated[-1:]
            is_less = any(
                isinstance(n, ast.LtE) for n in ast.walk(ast.parse(f"({stated[0].text})"))
            )
            left = Side.ABOVE if is_less else Side.BELOW
        unknowns = frozenset().union(*[event.formula.free for event in events])
        _rules_of[claim] = [
            rule._replace(theorem=claim)
            for event in stated
            for rule in _rules(event.formula, condition, unknowns, left)
        ]
    return _rules_of[claim]


@per_term
def fact_rules(formula: Term) -> list[Rule]:
    return list(_rules(formula, b.TRUE, frozenset(), None))


def _rules(
    formula: Term, condition: Term, unknowns: frozenset[Symbol], only: Side | None
) -> Iterator[Rule]:
    if formula.op == "and":
        for part in formula.args:
            yield from _rules(part, condition, unknowns, only)
    elif formula.op == "all":
        index = b.variable(f"each{len(unknowns)}")
        inside = b.and_(condition, b.lt(index, formula.args[0]))
        yield from _rules(at(formula, index), inside, unknowns | {index.data}, only)
    elif formula.op == "not" and formula.args[0].op == "and":
        guards = formula.args[0].args
        for part in guards:
            rest = b.and_(condition, *[other for other in guards if other is not part])
            yield from _rules(b.not_(part), rest, unknowns, only)
    elif (known := comparison(formula)) and not _is_about_indices(known.gap):
        is_equation = known.kind == "=="
        yield from _solved(
            known.gap, is_equation, Rule(b.ZERO, Side.EQUAL, b.ZERO, condition, unknowns), only
        )


def _is_about_indices(gap: Term) -> bool:
    return gap.integer and all(part.op in ("app", "const") for part, _ in monomials(gap))


def _solved(gap: Term, is_equation: bool, like: Rule, only: Side | None) -> Iterator[Rule]:
    """`gap >= 0`, solved for each of its summands."""
    parts = b.summands(gap)[1]
    if only and any(_is_compound(part) for part, _ in parts):  # not the x**2 of a series
        parts = [pair for pair in parts if _is_compound(pair[0])]
    for part, weight in parts:
        side = Side.EQUAL if is_equation else Side.BELOW.times(weight)
        if only not in (None, side) or (part.op == "app" and part.data in like.unknowns):
            continue
        bound = b.sub(part, b.scale(gap, Fraction(1) / weight))
        rule = like._replace(trigger=part, side=side, bound=bound)
        yield rule
        if part.op == "abs" and side is Side.ABOVE:
            [inside] = part.args
            if only is None:
                for signed in (inside, b.neg(inside)):
                    yield from _solved(b.sub(bound, signed), False, like, None)
            elif inside.op != "add":
                yield rule._replace(trigger=inside)
                yield rule._replace(trigger=inside, side=Side.BELOW, bound=b.neg(bound))
        elif part.op == "mul" and only is None:  # c * x <= y bounds x by y / c
            factor = b.product(pair for pair in b.factors(part) if _is_scalar(pair[0]))
            if factor not in (b.ONE, part):
                yield rule._replace(
                    trigger=quotient(part, b.factors(factor)),
                    bound=b.div(bound, factor),
                    condition=b.and_(like.condition, b.positive(factor)),
                )


def _is_compound(term: Term) -> bool:
    return any(atom.op not in ("app", "add", "mul", "inv") for atom in subterms([term]))


def _is_scalar(term: Term) -> bool:
    return all(map(_is_scalar, term.args)) if term.op in ("inv", "add", "mul") else not term.args


def statement(context: Context, theorem: Theorem) -> Fact | None:
    """That a theorem's hypotheses imply its assertions, as one fact with no assumptions."""
    goals = [event for event in theorem.lowered.events if event.kind in GOALS]
    proved: list[Fact] = []
    for fact in theorem.facts:
        proved.append(rules.cut(fact, tuple(p for p in proved if p.formula in fact.assumptions)))
    asserted = [fact for fact, event in zip(proved, goals, strict=True) if event.kind == "assert"]
    asserted = asserted[-1:] if theorem.claim in lemmas() else asserted
    whole = context.follows(b.and_(*[fact.formula for fact in asserted]), asserted)
    for assumption in sorted(whole.assumptions, key=order) if whole else ():
        whole = whole and rules.discharge(assumption, whole)
    return whole
