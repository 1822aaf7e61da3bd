"""Tactics that follow the logical form of a goal."""

from __future__ import annotations

from collections.abc import Iterator

from ...kernel import facts as rules
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Symbol, Term, at, bind, subterms
from ...terms import build as b
from ...terms.binders import index_variable, instance, over
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import MARK, Comparison, atoms_of, comparison, has_binder, size, sums, surface
from ..ground import witnesses

MAX_OPTIONS = 3  # of a disjunction
MAX_DENIED = 3  # hypotheses, the largest first


def conjunction(context: Context, goal: Term, effort: Effort) -> Fact | None:
    facts = []
    for part in goal.args:
        facts.append(context.prove(part, effort))
        if facts[-1] is None:
            return None
    return context.follows(goal, facts)


def universal(context: Context, goal: Term, effort: Effort) -> Fact | None:
    if goal.op == "all":
        inner = context.enter(goal.args[0])
        fact = inner.prove(at(goal, inner.index), effort)
        return fact and context.follows(goal, [inner.lift(fact)])
    sort, sorts = goal.data
    symbol = Symbol(f"any{goal.key % 10**8}", sort, sorts)
    params = tuple(b.variable(f"param{k}", kind) for k, kind in enumerate(sorts))
    if any(symbol in fact.formula.free for fact in context.facts()):
        return None
    fact = context.prove(instance(goal, Function(params, b.app(symbol, params))), effort)
    return fact and context.follows(goal, [rules.for_every(symbol, fact)])


def disjunction(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Prove one of the alternatives, given that the others fail."""
    options = [b.not_(part) for part in goal.args[0].args]

    def promise(option: Term) -> tuple[bool, bool, int]:
        negative = option.op == "not" and option.args[0].op != "le"
        return negative and has_binder(option), not has_binder(option), -size(option)

    tries = 1 if not has_binder(goal) else MAX_OPTIONS - (effort < Effort.LEMMAS)
    for option in sorted(options, key=promise)[:tries]:
        inner = context.assume(b.and_(*[b.not_(other) for other in options if other is not option]))
        if fact := inner.prove(option, effort):
            return context.follows(goal, [inner.lift(fact)])
    return None


def existential(context: Context, goal: Term, effort: Effort) -> Fact | None:
    negated = goal.args[0]
    if negated.op == "every":
        atoms = [atom for fact in context.facts() for atom in atoms_of(fact.formula)]
        for value in witnesses.candidates(negated, atoms):
            if fact := context.check(b.not_(instance(negated, value)), effort):
                return context.follows(goal, [fact, ranges.every_at(negated, value)])
        return None
    if effort >= Effort.LEMMAS and (found := _on_average(context, goal, effort)):
        return found
    count = negated.args[0]
    for position in _positions(context, negated):
        wanted = b.and_(b.within(position, count), b.not_(at(negated, position)))
        if fact := context.check(wanted, effort):
            return context.follows(goal, [fact, ranges.all_at(negated, position)])
    return None


def _on_average(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Some term is at least 0 if the sum is."""
    count, index = goal.args[0].args[0], index_variable(context.level)
    wanted = b.not_(at(goal.args[0], index))
    claim = comparison(wanted)
    if wanted.op == "all":  # it has fewer than one exception
        exceptions = over("sum", wanted.args[0], lambda k: b.indicator(b.not_(at(wanted, k))))
        claim = Comparison(b.sub(b.ONE, exceptions), ">")
    if claim is None or claim.kind == "==":
        return None
    total = claim.about(bind("sum", count, index, claim.gap))
    denied = context.assume(b.not_(goal))
    fact = context.check(total, effort)
    opposite = fact and denied.prove(b.not_(total), Effort.ALGEBRA)
    return opposite and context.follows(goal, [fact, denied.lift(opposite)])


def _positions(context: Context, negated: Term) -> Iterator[Term]:
    """Indices that may refute a universal: the ends, and where one side of it is extreme."""
    count, index = negated.args[0], index_variable(context.level)
    yield from (b.ZERO, b.sub(count, b.ONE))
    body = b.not_(at(negated, index))
    for part in (part for part in b.conjuncts(body) if part.op == "eq" and part is not body):
        yield over("first", count, Function((index,), part))
    inner = body.args[0] if body.op == "not" else body
    if inner.op == "le":
        gap = inner.args[0] if body.op == "not" else b.neg(inner.args[0])
        top = over("top", count, Function((index,), gap))
        yield over("first", count, Function((index,), b.le(top, gap)))


def by_order(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """`x != 0` from the sign of x, and `x == 0` as two inequalities."""
    equation = goal.args[0] if goal.op == "not" else goal
    if equation.op != "eq":
        return None
    [gap] = equation.args
    options = [b.positive(gap), b.positive(b.neg(gap))]
    if goal is equation:
        options = [b.and_(b.le(gap, b.ZERO), b.le(b.ZERO, gap))]
    fact = next(filter(None, (context.check(option, effort) for option in options)), None)
    return fact and context.follows(goal, [fact])


def contrapositive(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Refute a hypothesis about sums from the negation of the goal."""
    if any(outer.denies_goal for outer in context.chain()):
        return None
    stated = context.all_hypotheses()
    targets = [f for f in stated if any(a.op == "sum" for a in surface(f.formula))]
    if not targets and any(sums(fact.formula) for fact in context.facts()):
        targets = [f for f in stated if comparison(f.formula)]  # the length of a list counts too
    for target in sorted(targets, key=lambda fact: -size(fact.formula))[:MAX_DENIED]:
        inner = context.denying(goal, target)
        if fact := inner.check(b.not_(target.formula), effort):
            return context.follows(goal, [inner.lift(fact), target])
    return None


def at_the_worst_index(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """With `v == r + gamma * p @ v`, bound v where it is greatest: there `p @ v` is at most it."""
    if goal.op != "all":
        return None
    count, claims = goal.args[0], list(map(comparison, b.conjuncts(at(goal, MARK))))
    is_worth_it = any(t.op == "top" for t in surface(at(goal, MARK))) or any(
        _is_fixed_point(fact.formula, goal) for fact in context.all_hypotheses()
    )
    if not all(claims) or not is_worth_it:
        return None
    sides = [(c, sign) for c in claims if c for sign in ((-1, 1) if c.kind == "==" else (-1,))]
    inner, facts = context.enter(count), []
    for claim, sign in sides:
        excess = Function((MARK,), b.scale(claim.gap, sign))
        here, wanted = excess(inner.index), b.lt if claim.kind == ">" else b.le
        worst = inner.assume(bind("all", count, MARK, b.le(excess.body, here)))
        fact = worst.prove(wanted(here, b.ZERO), effort)
        bounded = b.implies(b.positive(count), wanted(over("top", count, excess), b.ZERO))
        each = [inner.lift(worst.lift(fact))] if fact else []
        if not each or not (known := ground.linear(context, bounded, Effort.LOOKUP, each)):
            return None
        facts.append(known)
    return ground.linear(context, goal, Effort.LOOKUP, facts)


def _is_fixed_point(formula: Term, goal: Term) -> bool:
    """Whether a hypothesis reads data of the goal at its own index, and under a sum too."""
    if formula.op != "all":
        return False
    body = at(formula, MARK)
    reads = [t for t in subterms([body]) if t.op == "app" and t.args and t.data in goal.free]
    own = {t.data for t in reads if not t.loose}
    return any(t.loose and t.data in own for t in reads)
