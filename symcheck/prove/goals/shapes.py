"""Questions about the shape of a term that several tactics ask."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Literal, NamedTuple, TypeVar

from ...terms import Function, Term, at, subterms
from ...terms import build as b
from ...terms.binders import index_variable
from ...terms.term import BINDERS, Rational, memo, permanent

MARK = permanent(b.variable("mark"))  # the index at which a body is opened to look at it
_ARITHMETIC = ("const", "true", "add", "mul", "ite", "abs", "max", "min", "not", "and", "le", "eq")
_OPAQUE = BINDERS | {"app", "choice"}
T = TypeVar("T")
Slot = tuple[object, int]  # a symbol or a witness, and the position of one of its arguments


class Comparison(NamedTuple):
    """The formula `gap >= 0`, `gap > 0` or `gap == 0`."""

    gap: Term
    kind: Literal[">=", ">", "=="]

    def about(self, gap: Term) -> Term:
        relation = {">=": b.le, ">": b.lt, "==": b.equal}[self.kind]
        return relation(b.ZERO, gap)

    def weakly(self, gap: Term) -> Term:
        return b.le(b.ZERO, gap) if self.kind == ">" else self.about(gap)


def comparison(formula: Term) -> Comparison | None:
    if formula.op == "le":
        return Comparison(b.neg(formula.args[0]), ">=")
    if formula.op == "eq":
        return Comparison(formula.args[0], "==")
    if formula.op == "not" and formula.args[0].op == "le":
        gap = formula.args[0].args[0]
        return Comparison(b.sub(gap, b.ONE), ">=") if gap.integer else Comparison(gap, ">")
    return None


def per_term(compute: Callable[[Term], T]) -> Callable[[Term], T]:
    """Remember a function's result for each term."""
    table: dict[Term, T] = memo()

    @wraps(compute)
    def lookup(term: Term) -> T:
        if term not in table:
            table[term] = compute(term)
        return table[term]

    return lookup


@per_term
def atoms_of(term: Term) -> list[Term]:
    """The subterms outside binders that are more than arithmetic or logic to a solver."""
    return [t for t in subterms([term], ground=True) if t.op not in _ARITHMETIC]


@per_term
def surface(term: Term) -> dict[Term, None]:
    """The subterms that are neither inside a binder nor in a symbol's argument."""
    found: dict[Term, None] = {}
    stack = [term]
    while stack:
        part = stack.pop()
        if part not in found:
            found[part] = None
            stack += () if part.op in _OPAQUE else part.args
    return found


@per_term
def integer_products(term: Term) -> list[Term]:
    return [t for t in subterms([term], ground=True) if t.op == "mul" and t.integer]


def sums(term: Term) -> list[Term]:
    return [atom for atom in atoms_of(term) if atom.op == "sum"]


def has_binder(term: Term) -> bool:
    return any(atom.op in BINDERS for atom in atoms_of(term))


@per_term
def accesses(term: Term) -> list[tuple[Slot, Term]]:
    """Each closed integer argument of a symbol or a witness, under binders too, with its slot."""
    found: dict[tuple[Slot, Term], None] = {}
    if term.op in ("app", "choice"):
        head = term.data if term.op == "app" else term.args[0]
        for position, arg in enumerate(term.args):
            if arg.integer and not arg.loose:
                found[(head, position), arg] = None
    for arg in term.args[term.op == "choice" :] if term.op != "first" else ():
        found.update(dict.fromkeys(accesses(arg)))
    return list(found)


def offset(term: Term, index: Term) -> tuple[int, Term] | None:
    """If the term is ±index + rest, the sign and the rest."""
    weight = dict(b.summands(term)[1]).get(index)
    if weight not in (1, -1):
        return None
    rest = b.sub(term, b.scale(index, weight))
    return None if index.data in rest.free else (int(weight), rest)


def stride(term: Term, index: Term) -> tuple[Term, Term] | None:
    """If the expanded term is step * index + start, the step and the start."""
    steps: list[tuple[Term, Rational]] = []
    rest: list[tuple[Term, Rational]] = []
    for part, weight in b.summands(term)[1]:
        others = b.product((base, k - (base is index)) for base, k in b.factors(part))
        if depends(others, index):
            return None
        (rest if others is part else steps).append((others, weight))
    return (b.linear(steps), b.linear(rest, b.summands(term)[0])) if steps else None


def body_of(binder: Term, index: Term = MARK) -> Function:
    return Function((index,), at(binder, index))


def opened(binder: Term, level: int) -> tuple[list[tuple[Term, Term]], Term]:
    """The counts and indices of directly nested sums over fixed ranges, and their body."""
    ranges: list[tuple[Term, Term]] = []
    while binder.op == "sum" and all(i.data not in binder.args[0].free for _, i in ranges):
        ranges.append((binder.args[0], index_variable(level + len(ranges))))
        binder = at(binder, ranges[-1][1])
    return ranges, binder


def depends(term: Term, index: Term) -> bool:
    return index.data in term.free


@per_term
def size(term: Term) -> int:
    return sum(1 for _ in subterms([term]))


@per_term
def capped(formula: Term) -> set[Term]:
    """The sums that a formula may bound from above."""
    found: set[Term] = set()
    seen: set[tuple[Term, bool]] = set()

    def visit(term: Term, above: bool) -> None:
        """`above`: the formula is the more likely to hold, the smaller or truer the term is."""
        if (term, above) in seen or (term.op in _OPAQUE and term.op != "sum"):
            return
        seen.add((term, above))
        if term.op == "sum":
            found.update([term] * above)
            return
        for position, arg in enumerate(term.args):
            for side in _sides(term, position):
                visit(arg, above == side)

    visit(formula, True)
    return found


def _sides(term: Term, position: int) -> tuple[bool, ...]:
    """Whether a term grows with an argument, falls with it, or may do either."""
    if term.op == "add":
        return (term.data[1][position] > 0,)
    if term.op in ("and", "le", "exp", "max", "min") or (
        term.op in ("mul", "sqrt") and all(arg.sign for arg in term.args)
    ):
        return (True,)
    return (False,) if term.op == "not" else (True, False)
