"""Two runs of one deep computation are equal if all that they read is.

A transformer block at position t reads `x[j]` and `y[j]` only under the mask `j <= t`, where a
hypothesis makes them equal. So each part of the goal is put in one form, with what is known where
it stands, until the two sides cancel. Nothing is multiplied out.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, at, bind, rebuild, substitute
from ...terms import build as b
from ...terms.term import RANGED, Sign
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import Rewrite, rewrite
from ..goals.shapes import comparison, depends, has_binder, per_term
from ..normal import equations

DEEP = 3  # nested sums, from which a goal is worth the pass
_CLOSED = ("every", "predicate", "choice")


@per_term
def _depth(term: Term) -> int:
    return (term.op in RANGED) + max(map(_depth, term.args), default=0)


def by_congruence(context: Context, goal: Term, _effort: Effort) -> Fact | None:
    equation = goal.args[0] if goal.op == "not" else goal
    if equation.op != "eq" or _depth(goal) < DEEP:
        return None
    total = equation.args[0]
    if goal is not equation and total.op == "sum" and total.args[1].sign is Sign.POSITIVE:
        is_filled = _known(context, b.positive(total.args[0]))  # as the total of a softmax is
        return context.follows(goal, [is_filled, ranges.sum_at(total, True, (b.ZERO,))])
    calls = context.search.calls
    found = _Pass(context).plain(context, goal)
    context.search.calls = calls  # its work is bounded by the goal, and should starve no other
    return context.follows(goal, [found[1]]) if found and found[0] is b.TRUE else None


def _guard(term: Term) -> Term | None:
    """A factor that is 0 unless a condition holds, as a masked weight of attention is."""
    if term.op not in ("add", "mul"):
        return None
    factors = (factor for factor, _ in b.factors(b.primitive(term)[1]))
    return next((each for each in factors if each.op == "ite" and b.ZERO in each.args[1:]), None)


def _is_part(term: Term) -> bool:
    """Whether it has a rule of its own. Other terms only follow their parts."""
    is_extreme = term.op in ("min", "max") and term.integer
    return term.op in ("app", "ite", *RANGED) or is_extreme or _guard(term) is not None


def _parts(term: Term) -> Iterator[Term]:
    for arg in term.args if term.op not in _CLOSED else ():
        yield from [arg] if _is_part(arg) else _parts(arg)


def _filled(term: Term, parts: Mapping[Term, Term]) -> Term:
    args = (parts.get(arg, arg) if _is_part(arg) else _filled(arg, parts) for arg in term.args)
    return term if term.op in _CLOSED else rebuild(term, list(args))


def _hole(*terms: Term) -> Term:
    return b.variable("hole", Sort.INT if all(term.integer for term in terms) else Sort.REAL)


def _known(context: Context, condition: Term) -> Fact | None:
    """By the bounds on indices and the conditions around."""

    def ask() -> Fact | None:
        plain = (fact for fact in context.all_hypotheses() if not has_binder(fact.formula))
        return context.follows(condition, plain)

    fact: Fact | None = context.remember(("known", condition), ask)
    return fact


class _Pass:
    def __init__(self, base: Context) -> None:
        self.base = base

    def plain(self, context: Context, term: Term) -> Rewrite | None:
        while context is not self.base and context.parent and not _bears_on(context, term):
            context = context.parent
        found: Rewrite | None = context.remember(("plain", term), lambda: self._rule(context, term))
        return found

    def _then(self, context: Context, term: Term, step: Rewrite | None) -> Rewrite | None:
        """The step, and then the rest of the way."""
        further = step and self.plain(context, step[0])
        if not step or not further:
            return step
        return rewrite(context, term, further[0], step[1], further[1]) or step

    def _rule(self, context: Context, term: Term) -> Rewrite | None:
        if term.op in RANGED:
            inner = self._binder(context, term)
            narrowed = _narrowed(context, inner[0] if inner else term)
            return _joined(context, term, inner, narrowed)
        if term.op == "ite":
            return self._choice(context, term)
        if guard := _guard(term):
            return self._then(context, term, _guard_outside(context, term, guard))
        inner = self._by_parts(context, term)
        now = inner[0] if inner else term
        own = _by_hypothesis(context, now) if now.op == "app" else _extreme(context, now)
        return _joined(context, term, inner, own)

    def _by_parts(self, context: Context, term: Term) -> Rewrite | None:
        facts, done = [], dict[Term, Term]()
        for part in dict.fromkeys(_parts(term)):
            found = part.sort is not Sort.BOOL and self.plain(context, part)
            if found and (found[0].integer or not part.integer):
                hole = _hole(part, found[0])
                around = Function((hole,), _filled(term, {**done, part: hole}))
                facts += [found[1], ranges.leibniz(around, part, found[0])]
                done[part] = found[0]
        return rewrite(context, term, _filled(term, done), *facts)

    def _choice(self, context: Context, term: Term) -> Rewrite | None:
        test = self.plain(context, term.args[0])
        condition, same = test or (term.args[0], None)
        sides = (condition, term.args[1]), (b.not_(condition), term.args[2])
        for holds, value in sides if not has_binder(condition) else ():
            if known := _known(context, holds):
                return self._then(context, term, rewrite(context, term, value, known, same))
        values, facts = [], [same]
        for holds, value in sides:
            found = self.plain(inner := context.assume(holds), value)
            values.append(found[0] if found else value)
            facts.append(found and inner.lift(found[1]))
        return rewrite(context, term, b.ite(condition, *values), *facts)

    def _binder(self, context: Context, term: Term) -> Rewrite | None:
        count, inner = self.plain(context, term.args[0]), context.enter(term.args[0])
        body = at(term, inner.index)
        found = self.plain(inner, body)
        new = bind(term.op, count[0] if count else term.args[0], inner.index, (found or [body])[0])
        if new is term or new.op != term.op:
            return None
        facts = count and count[1], found and inner.lift(found[1]), ranges.congruence(term, new)
        return rewrite(context, term, new, *facts)


def _bears_on(context: Context, term: Term) -> bool:
    """Whether the term has the context's index, or the innermost index of its condition."""
    scopes = (outer for outer in reversed(context.chain()) if outer.count is not None)
    index = next((s.index for s in scopes if depends(context.assumption, s.index)), None)
    return index is None or depends(term, index)


def _joined(
    context: Context, term: Term, first: Rewrite | None, second: Rewrite | None
) -> Rewrite | None:
    if first and second:
        return rewrite(context, term, second[0], first[1], second[1]) or first
    return first or second


def _guard_outside(context: Context, term: Term, guard: Term) -> Rewrite | None:
    """`v * (w if c else 0)` as `v * w if c else 0`, so that `v` too is read under `c`."""
    (content, product), hole = b.primitive(term), _hole(guard)
    factors = [(hole if factor is guard else factor, k) for factor, k in b.factors(product)]
    around = Function((hole,), b.scale(b.product(factors), content))
    new = b.ite(guard.args[0], around(guard.args[1]), around(guard.args[2]))
    return rewrite(context, term, new, *(ranges.leibniz(around, guard, x) for x in guard.args[1:]))


def _narrowed(context: Context, total: Term) -> Rewrite | None:
    """A sum whose terms are 0 past some index, as the sum up to that index."""
    if total.op != "sum":
        return None
    index = context.enter(total.args[0]).index
    body = at(total, index)
    if body.op != "ite" or b.ZERO not in body.args[1:]:
        return None
    test, then, otherwise = body.args
    tests = b.conjuncts(test if otherwise is b.ZERO else b.not_(test))
    for bound in tests:
        compared = comparison(bound)
        if not compared or compared.kind != ">=" or not compared.gap.integer:
            continue
        cut = b.add(compared.gap, index, b.ONE)
        fits = b.and_(b.le(b.ZERO, cut), b.le(cut, total.args[0]))
        if not depends(cut, index) and (known := _known(context, fits)):
            rest = b.ite(b.and_(*set(tests) - {bound}), b.add(then, otherwise), b.ZERO)
            head, new = (bind("sum", cut, index, each) for each in (body, rest))
            if head.op == new.op == "sum":
                inner = context.enter(cut)
                each = _known(inner, b.equal(body, rest))
                facts = known, each and inner.lift(each), ranges.congruence(head, new)
                return rewrite(context, total, new, *facts, ranges.split(total, cut))
    return None


def _extreme(context: Context, term: Term) -> Rewrite | None:
    for value in term.args if term.op in ("min", "max") and term.integer else ():
        if known := _known(context, b.equal(term, value)):
            return value, known
    return None


def _by_hypothesis(context: Context, entry: Term) -> Rewrite | None:
    for variables, left, right, mirrors in equations.rules(context):
        if left.op != "app" or left.data != entry.data or mirrors:
            continue
        values = {}
        for pattern, actual in zip(left.args, entry.args, strict=True):
            for variable in variables:
                offset = b.sub(pattern, variable)
                if not any(depends(offset, other) for other in variables):
                    values[variable] = b.sub(actual, offset)
        new = substitute(right, values) if len(values) == len(variables) else entry
        if new is not entry and (
            fact := ground.linear(context, b.equal(entry, new), Effort.LOOKUP)
        ):
            return new, fact
    return None
