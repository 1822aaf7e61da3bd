"""Inequalities by derivatives: a gap that is 0 at a point, and rises away from it, is positive."""

from __future__ import annotations

from fractions import Fraction

from ...kernel import calculus, ranges
from ...kernel import facts as rules
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, substitute, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import comparison, size

MAX_ORDER = 4  # of the derivatives taken
MAX_VARIABLES = 3
MAX_LIMITS = 2
CURVES = ("exp", "log", "sin", "cos", "erf", "pow")
_SHARES = (Fraction(1, 10), Fraction(3, 5), 1)  # of the way from one end to the other


def by_slope(context: Context, goal: Term, effort: Effort, order: int = 0) -> Fact | None:
    """`exp(x) <= 1 + x + x**2 / 2` below 0: the gap is 0 at 0, and so is its derivative."""
    claim = comparison(goal)
    if not claim or claim.kind == "==" or order == MAX_ORDER or not context.samples():
        return None
    curved = list(subterms(t for t in subterms([goal]) if t.op in CURVES))
    reals = [t for t in subterms([goal]) if t.op == "app" and t.sort is Sort.REAL and not t.loose]
    moving = sorted((x for x in reals if x in curved), key=lambda x: not x.args)
    t = b.variable(f"between{order}", Sort.REAL)
    if order:  # a derivative is taken again by the same variable
        moving = [b.variable(f"between{order - 1}", Sort.REAL)]
    for x in moving[:MAX_VARIABLES] if t.data not in goal.free else ():
        f = Function((t,), substitute(claim.gap, {x: t}))
        starts = [b.ZERO, b.ONE, *[y for y in reals if y is not x], *_limits(context, x)]
        exact = [a for a in dict.fromkeys(starts) if context.plausible(b.equal(f(a), b.ZERO))]
        for start in dict.fromkeys([*exact, *_limits(context, x)]):
            if context.plausible(claim.about(f(start))) and (
                found := _from(context, goal, f, x, start, order)
            ):
                return found
    return None


def _limits(context: Context, x: Term) -> list[Term]:
    """What the hypotheses compare x with."""
    found = []
    for known in filter(None, map(comparison, ground.instances_for(context, b.le(b.ZERO, x)))):
        weight = dict(b.summands(known.gap)[1]).get(x)
        if weight and x not in subterms([rest := b.linear([(known.gap, 1), (x, -weight)])]):
            found.append(b.scale(rest, Fraction(-1) / weight))
    return sorted(found, key=size)[:MAX_LIMITS]


def _from(
    context: Context, goal: Term, f: Function, x: Term, start: Term, order: int
) -> Fact | None:
    """The goal, if f does not fall on the way from `start` to x."""
    [t], claim, ways, sides = f.params, comparison(goal), [], []
    assert claim
    for low, high, sign in ((start, x, 1), (x, start, -1)):
        if behind := context.check(b.le(high, low), Effort.SIGNS):
            sides.append(behind)
        else:
            points = [b.add(start, b.scale(b.sub(x, start), share)) for share in _SHARES]
            inner = context.choose(t, b.and_(b.le(low, t), b.le(t, high)), points)
            g = Function((t,), b.scale(f.body, sign))
            rises, smooth = b.le(b.ZERO, calculus.slope(g.body, t)), calculus.smooth(g.body, t)
            if not inner.plausible(b.and_(rises, smooth)):
                return None
            ways.append((inner, rises, smooth, g, low, high))
    facts = [context.prove(claim.about(f(start)), Effort.ALGEBRA)]
    for inner, rises, smooth, g, low, high in ways if facts[0] else ():
        known = inner.prove(smooth, Effort.ALGEBRA)
        steep = known and _rises(inner, rises, order)
        both = steep and inner.follows(b.and_(rises, smooth), [known, steep])
        each = both and context.follows(calculus.rises_at(g, low, high), [inner.lift(both)])
        if not each:
            return None
        facts += [rules.for_every(t.data, each), calculus.mean_value(g, low, high)]
    if not all(facts):
        return None
    facts += [*sides, ranges.leibniz(f, start, x)]
    return ground.linear(context, goal, Effort.SIGNS, list(filter(None, facts)))


def _rises(inner: Context, goal: Term, order: int) -> Fact | None:
    if found := inner.prove(goal, Effort.ALGEBRA):
        return found
    if found := by_slope(inner, goal, Effort.ALGEBRA, order + 1):
        return found
    form, equation = inner.normal(goal)
    fact = by_slope(inner, form, Effort.ALGEBRA, order + 1) if form is not goal else None
    return fact and inner.follows(goal, [fact, equation])
