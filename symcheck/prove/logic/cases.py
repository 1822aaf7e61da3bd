"""Splitting a goal into a few cases, and writing out ranges of a known length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, substitute, subterms, unroll
from ...terms import build as b
from ...terms.term import RANGED
from ..goals.context import Context, Effort
from ..goals.shapes import atoms_of, has_binder, per_term, surface

FEW_TERMS = 12  # more than this only once the general methods have failed
MAX_TERMS = 5000
MAX_VALUES = 8  # of a size or a remainder
MAX_DEPTH = 8  # of conditions around a goal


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


class Split(NamedTuple):
    """A part of a goal that has one of a few values."""

    part: Term
    values: Sequence[Term] = (b.TRUE, b.FALSE)
    effort: Effort = Effort.INDUCTION  # the most for each case
    hypotheses: Sequence[Fact] = ()  # in which the part is replaced too


def by_cases(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """On a condition that the goal tests. With more effort, also on the sign under an `abs`, on an
    empty range, and on a small integer."""
    if sum(outer.count is None for outer in context.chain()) > MAX_DEPTH:
        return None
    splits = list(map(Split, dict.fromkeys([*forks(goal), *_conditions(goal, hidden=False)])))
    if effort >= Effort.LEMMAS:
        splits += _remainders(goal)
    if effort >= Effort.INDUCTION:
        splits += _small_sizes(context, goal)
        splits += [Split(test, effort=Effort.LEMMAS) for test in _conditions(goal, hidden=True)]
    for part, values, most, hypotheses in splits:
        cases = {value: b.equal(part, value) for value in values}
        if part.sort is Sort.BOOL and any(context.check(c, Effort.LOOKUP) for c in cases.values()):
            continue
        hole = b.variable("case", Sort.INT if part.sort is Sort.NAT else part.sort)
        whole = b.implies(b.and_(*[fact.formula for fact in hypotheses]), goal)
        claim, facts = Function((hole,), substitute(whole, {part: hole})), [*hypotheses]
        for value, case in cases.items():
            inner = context.assume(case)
            is_number = part.sort is not Sort.BOOL
            if is_number and (excluded := context.check(b.not_(case), Effort.LOOKUP)):
                facts.append(excluded)
            elif fact := inner.prove(claim(value), min(effort, most)):
                facts += [inner.lift(fact), ranges.leibniz(claim, part, value)]
            else:
                return None
        return context.follows(goal, [*facts, context.check(b.or_(*cases.values()), Effort.LOOKUP)])
    return None


def forks(goal: Term) -> list[Term]:
    """The conditions on positions that choose between whole sums, as a shard's number does."""
    choices = [t for t in surface(goal) if t.op == "ite" and all(map(has_binder, t.args[1:]))]
    tests = [t.args[0] for t in choices if t.args[0].op in ("le", "eq")]
    return [test for test in tests if all(t.op == "app" and not t.args for t in atoms_of(test))]


def _conditions(goal: Term, hidden: bool) -> Iterator[Term]:
    """The closed conditions on which the value of a sum in the goal turns."""
    outside = surface(goal)
    transcendental = any(term.op in ("exp", "log", "pow", "sin", "cos") for term in outside)
    for term in subterms([goal]):
        if term in outside and not has_binder(term) and not transcendental:
            continue
        if term.op == "ite":
            condition = term.args[0]
        elif term.op in ("max", "min") and (hidden or term.integer):
            condition = b.le(*term.args)
        elif term.op == "abs" and hidden:
            condition = b.le(b.ZERO, term.args[0])
        elif term.op in RANGED and hidden:
            condition = b.le(term.args[0], b.ZERO)
        else:
            continue
        if not condition.loose and condition.free:
            yield condition.args[0] if condition.op == "not" else condition


def _small_sizes(context: Context, goal: Term) -> Iterator[Split]:
    """`x.var()`, where the hypotheses give `n == 2`."""
    for n in subterms(term.args[0] for term in subterms([goal]) if term.op in RANGED):
        is_size = n.op == "app" and not n.args and n.sort is Sort.NAT
        if is_size and context.check(b.le(n, b.const(MAX_VALUES)), Effort.LOOKUP):
            about = [fact for fact in context.all_hypotheses() if n.data in fact.formula.free]
            yield Split(n, [b.const(k) for k in range(MAX_VALUES + 1)], Effort.LEMMAS, about)


def _remainders(goal: Term) -> Iterator[Split]:
    """`x * x % 2`, with x as `2 * (x // 2)` and as that plus 1."""
    for top, modulus in (t.args for t in surface(goal) if t.op == "floordiv"):
        factors = [x for t in surface(top) if t.op == "mul" for x in surface(t) if x.op == "app"]
        if factors and modulus.op == "const" and 1 < modulus.data <= MAX_VALUES:
            multiple = b.mul(modulus, b.floordiv(factors[0], modulus))
            values = [b.add(multiple, b.const(k)) for k in range(modulus.data)]
            yield Split(factors[0], values, Effort.ALGEBRA)
