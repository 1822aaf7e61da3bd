"""Ranges of a known, small length, which can be written out."""

from __future__ import annotations

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, substitute, subterms, unroll
from ...terms import build as b
from ...terms.term import RANGED
from ..goals.context import Context, Effort
from ..goals.shapes import per_term, surface

FEW_TERMS = 12  # more than this only once the general methods have failed
MAX_TERMS = 5000
MAX_SIZE = 8


@per_term
def _length(term: Term) -> int:
    """About how many times the innermost parts are repeated once written out."""
    literal = term.op in RANGED and term.args[0].op == "const"
    return max(map(_length, term.args), default=1) * (int(term.args[0].data) if literal else 1)


def _written_out(context: Context, fact: Fact) -> Fact | None:
    if not 1 < _length(fact.formula) <= MAX_TERMS:
        return None
    return context.follows(unroll(fact.formula), [fact, ranges.literal_ranges(fact.formula)])


def write_out(context: Context, goal: Term, effort: Effort) -> Fact | None:
    limit = MAX_TERMS if effort >= Effort.INDUCTION or not goal.free else FEW_TERMS
    if not 1 < _length(goal) <= limit or unroll(goal) is goal:
        return None
    known = list(filter(None, [_written_out(context, fact) for fact in context.all_hypotheses()]))
    inner = context.assume(b.and_(*[fact.formula for fact in known]))
    fact = inner.prove(unroll(goal), effort)
    return fact and context.follows(goal, [inner.lift(fact), *known, ranges.literal_ranges(goal)])


def each_size(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """A size that the hypotheses keep small takes each of its values in turn."""
    counts = [term.args[0] for term in subterms([goal]) if term.op in RANGED]
    for n in (t for t in subterms(counts) if t.op == "app" and not t.args and t.sort is Sort.NAT):
        if not (small := context.check(b.le(n, b.const(MAX_SIZE)), Effort.LOOKUP)):
            continue
        about = [fact for fact in context.all_hypotheses() if n.data in fact.formula.free]
        claim = Function((n,), b.implies(b.and_(*[fact.formula for fact in about]), goal))
        facts: list[Fact | None] = [small, *about]
        for size in map(b.const, range(MAX_SIZE + 1)):
            excluded = context.check(b.not_(b.equal(n, size)), Effort.LOOKUP)
            facts += [
                excluded or context.prove(claim(size), effort),
                ranges.leibniz(claim, n, size),
            ]
            if not all(facts):
                return None
        return context.follows(goal, facts)
    return None


def each_remainder(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """A product of integers that is divided by a small number: try each remainder of a factor."""
    for quotient in (t for t in surface(goal) if t.op == "floordiv" and t.args[1].op == "const"):
        top, modulus = quotient.args
        factors = [x for t in surface(top) if t.op == "mul" for x in surface(t) if x.op == "app"]
        if not factors or not 1 < modulus.data <= MAX_SIZE:
            continue
        x, hole = factors[0], b.variable("hole", Sort.INT)
        claim, facts = Function((hole,), substitute(goal, {x: hole})), []
        for remainder in range(modulus.data):
            value = b.add(b.mul(modulus, b.floordiv(x, modulus)), b.const(remainder))
            form, equation = context.normal(claim(value))
            if not (fact := context.prove(form, Effort.ALGEBRA)):
                return None
            facts += [fact, equation, ranges.leibniz(claim, x, value)]
        return context.follows(goal, facts)
    return None
