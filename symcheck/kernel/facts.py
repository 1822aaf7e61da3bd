"""Facts, and the logical rules that make them. Nothing outside the kernel makes a fact."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

from .. import solver
from ..terms import build as b
from ..terms.binders import bind, every
from ..terms.term import Symbol, Term

P = ParamSpec("P")


class Rejected(Exception):
    """A step does not follow."""


@dataclass(frozen=True, eq=False, slots=True, init=False)
class Fact:
    """For all values of their free symbols, the assumptions imply the formula."""

    formula: Term
    assumptions: frozenset[Term]
    rule: str
    args: tuple[Any, ...]  # the rule's arguments, from which a certificate makes it again

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only a rule of the kernel makes a fact")


def _sealed(formula: Term, assumptions: frozenset[Term], rule: str, args: tuple[Any, ...]) -> Fact:
    """The one way to make a fact. A test keeps it inside the kernel."""
    fact = object.__new__(Fact)
    for name, value in zip(Fact.__match_args__, (formula, assumptions, rule, args), strict=True):
        object.__setattr__(fact, name, value)
    return fact


RULES: dict[str, Callable[..., Fact]] = {}


def require(condition: object, message: str) -> None:
    if not condition:
        raise Rejected(message)


def rule(derive: Callable[P, tuple[Term, frozenset[Term]]]) -> Callable[P, Fact]:
    """Register a function that gives a formula and its assumptions."""
    if not derive.__module__.startswith(f"{__package__}."):
        raise TypeError("only the kernel has rules")

    @wraps(derive)
    def apply(*args: P.args, **keywords: P.kwargs) -> Fact:
        return _sealed(*derive(*args, **keywords), derive.__name__, args)

    RULES[derive.__name__] = apply
    return apply


def axiom(state: Callable[P, Term]) -> Callable[P, Fact]:
    """Register a function that gives a true formula, whatever its arguments."""

    @wraps(state)
    def derive(*args: P.args, **keywords: P.kwargs) -> tuple[Term, frozenset[Term]]:
        return state(*args, **keywords), frozenset()

    return rule(derive)


@axiom
def truth() -> Term:
    return b.TRUE


@rule
def assume(formula: Term) -> tuple[Term, frozenset[Term]]:
    return b.and_(formula), frozenset((formula,))


@rule
def discharge(premise: Term, fact: Fact) -> tuple[Term, frozenset[Term]]:
    return b.implies(premise, fact.formula), fact.assumptions - {premise}


@rule
def cut(fact: Fact, lemmas: Sequence[Fact]) -> tuple[Term, frozenset[Term]]:
    """An assumption that has been proved rests on what its proof does."""
    rest = fact.assumptions - {lemma.formula for lemma in lemmas}
    return fact.formula, rest.union(*[lemma.assumptions for lemma in lemmas])


@rule
def conjunct(fact: Fact, part: Term) -> tuple[Term, frozenset[Term]]:
    require(part in b.conjuncts(fact.formula), "not a part of the conjunction")
    return part, fact.assumptions


def _unconstrained(symbol: Symbol, assumptions: frozenset[Term]) -> frozenset[Term]:
    require(all(symbol not in a.free for a in assumptions), "the variable is not arbitrary")
    return assumptions


@rule
def for_each(index: Term, count: Term, fact: Fact) -> tuple[Term, frozenset[Term]]:
    """What holds of an arbitrary index below `count` holds of all."""
    require(index.data not in count.free, "the range depends on its index")
    rest = _unconstrained(index.data, fact.assumptions - {b.lt(index, count)})
    return bind("all", count, index, fact.formula), rest


@rule
def for_every(symbol: Symbol, fact: Fact) -> tuple[Term, frozenset[Term]]:
    return every(symbol, fact.formula), _unconstrained(symbol, fact.assumptions)


class Answer(NamedTuple):
    fact: Fact | None
    is_stalled: bool = False  # the solver ran into a limit, so more work may still give the fact


def solve(goal: Term, premises: Sequence[Fact], method: str, work: int, seconds: float) -> Answer:
    """The goal, if z3 finds within these limits that it follows from the premises."""
    require(method in solver.METHODS, "no such method")
    found = solver.satisfiable(denial(goal, premises), method, work, seconds)
    if found is not False:
        return Answer(None, found is None)
    assumptions = frozenset().union(*[fact.assumptions for fact in premises])
    return Answer(_sealed(goal, assumptions, "solve", (goal, tuple(premises), method)))


def denial(goal: Term, premises: Sequence[Fact]) -> list[Term]:
    """The formulas that cannot all hold if the goal follows."""
    return [*[fact.formula for fact in premises], b.not_(goal)]
