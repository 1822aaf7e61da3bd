"""Tactics that follow the logical form of a goal, split cases, or use induction."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ...kernel import facts as rules
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Symbol, Term, at, bind, substitute, subterms
from ...terms import build as b
from ...terms.binders import index_variable, instance, over
from ...terms.term import RANGED
from ..goals.context import Context, Effort
from ..goals.shapes import Comparison, atoms_of, comparison, has_binder, size, surface
from ..ground import witnesses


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


def without_earlier_items(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """That an item of an `all` is defined seldom rests on the items before it being true."""
    indices = [outer.index for outer in context.chain() if outer.count]
    parts = goal.args[0].args
    kept = [part for part in parts if part.op != "all" or part.args[0] not in indices]
    fact = context.check(b.not_(b.and_(*kept)), effort) if len(kept) < len(parts) else None
    return fact and context.follows(goal, [fact])


def disjunction(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Prove one of the alternatives, given that the others fail."""
    options = [b.not_(part) for part in goal.args[0].args]

    def promise(option: Term) -> tuple[bool, bool, int]:
        negative = option.op == "not" and option.args[0].op != "le"
        return negative and has_binder(option), not has_binder(option), -size(option)

    tries = 1 if not has_binder(goal) else 2 if effort < Effort.LEMMAS else 3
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
    count = negated.args[0]
    for position in _positions(context, negated):
        wanted = b.and_(b.within(position, count), b.not_(at(negated, position)))
        if fact := context.check(wanted, effort):
            return context.follows(goal, [fact, ranges.all_at(negated, position)])
    return _on_average(context, goal, effort) if effort >= Effort.LEMMAS else None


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


def nonzero(context: Context, goal: Term, effort: Effort) -> Fact | None:
    if goal.op != "not" or goal.args[0].op != "eq":
        return None
    gap = goal.args[0].args[0]
    if gap.op == "mul":
        fact = context.prove(b.and_(*map(b.nonzero, gap.args)), effort)
        return fact and context.follows(goal, [fact])
    for side in (gap, b.neg(gap)):
        if fact := context.check(b.lt(b.ZERO, side), effort):
            return context.follows(goal, [fact])
    return None


def both_sides(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """An equation as two inequalities."""
    if goal.op != "eq":
        return None
    gap = goal.args[0]
    fact = context.prove(b.and_(b.le(gap, b.ZERO), b.le(b.ZERO, gap)), effort)
    return fact and context.follows(goal, [fact])


def contrapositive(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Refute a hypothesis about sums from the negation of the goal."""
    if any(outer.denies_goal for outer in context.chain()):
        return None
    targets = [
        f for f in context.all_hypotheses() if any(a.op == "sum" for a in surface(f.formula))
    ]
    for target in sorted(targets, key=lambda fact: -size(fact.formula))[:3]:
        inner = context.denying(goal, target)
        if fact := inner.check(b.not_(target.formula), effort):
            return context.follows(goal, [inner.lift(fact), target])
    return None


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


def forks(goal: Term) -> list[Term]:
    """The conditions on positions that choose between whole sums, as a shard's number does."""
    choices = [t for t in surface(goal) if t.op == "ite" and all(map(has_binder, t.args[1:]))]
    tests = [t.args[0] for t in choices if t.args[0].op in ("le", "eq")]
    return [test for test in tests if all(t.op == "app" and not t.args for t in atoms_of(test))]


def by_forks(context: Context, goal: Term, effort: Effort) -> Fact | None:
    return _split(context, goal, effort, forks(goal), ())


def cases(context: Context, goal: Term, effort: Effort) -> Fact | None:
    plain = list(_conditions(goal, hidden=False))
    return _split(context, goal, effort, plain, _conditions(goal, effort >= Effort.INDUCTION))


def _split(
    context: Context, goal: Term, effort: Effort, plain: list[Term], others: Iterable[Term]
) -> Fact | None:
    """Split on the first open condition. A split on any but a plain one costs effort."""
    depth = sum(outer.count is None for outer in context.chain())
    for condition in dict.fromkeys([*plain, *others]):
        sides = condition, b.not_(condition)
        if depth > 8 or any(context.check(side, Effort.LOOKUP) for side in sides):
            continue
        facts = []
        for side, value in zip(sides, (b.TRUE, b.FALSE), strict=True):
            hole = b.variable("case", Sort.BOOL)
            shape = Function((hole,), substitute(goal, {condition: hole}))
            inner = context.assume(side)
            fact = inner.prove(shape(value), effort if condition in plain else Effort.LEMMAS)
            if fact is None:
                return None
            facts += [inner.lift(fact), ranges.leibniz(shape, condition, value)]
        return context.follows(goal, facts)
    return None
