"""Closing a goal with the solver: linear reasoning from many facts, nonlinear from few."""

from __future__ import annotations

from collections.abc import Sequence

from ..kernel import ranges
from ..kernel.facts import Fact
from ..terms import Sort, Term, at
from ..terms import build as b
from . import functions
from .context import Context, Effort
from .instances import Instances, stated
from .products import by_products
from .shapes import ground, sums, surface

NONLINEAR_WORK = 60_000
MAX_SIGNED_SUMS = 16


def linear(context: Context, goal: Term, effort: Effort, extra: Sequence[Fact] = ()) -> Fact | None:
    return _Attempt.of(context, goal, extra).linear(effort)


def close(context: Context, goal: Term, effort: Effort, extra: Sequence[Fact] = ()) -> Fact | None:
    """Linear reasoning, and then nonlinear."""
    attempt = _Attempt.of(context, goal, extra)
    return attempt.linear(effort) or attempt.nonlinear(effort)


def sum_sign(context: Context, total: Term, upward: bool, effort: Effort) -> Fact | None:
    """That every term of a sum is at least 0, or at most 0."""
    while context.parent and context.count and context.index.data not in total.free:
        context = context.parent
    inner = context.enter(total.args[0])
    term = at(total, inner.index)
    signed = inner.check(b.le(b.ZERO, term if upward else b.neg(term)), effort)
    return signed and inner.lift(signed)


class _Attempt:
    """The work done on one goal, kept so that a greater effort goes on from it."""

    def __init__(self, context: Context, goal: Term, extra: Sequence[Fact]) -> None:
        self.context, self.goal, self.extra = context, goal, extra
        self.instances = Instances(context, goal, extra)
        self.tried: set[object] = set()

    @staticmethod
    def of(context: Context, goal: Term, extra: Sequence[Fact]) -> _Attempt:
        key = ("attempt", goal, tuple(extra), sum(len(c.own) for c in context.chain()))
        attempt: _Attempt = context.remember(key, lambda: _Attempt(context, goal, extra))
        return attempt

    def _first(self, *key: object) -> bool:
        new = key not in self.tried
        self.tried.add(key)
        return new

    def _ask(self) -> Fact | None:
        facts = self.instances.facts
        if not self._first("ask", len(facts)):
            return None
        return self._keep(self.context.follows(self.goal, facts.values()))

    def _keep(self, fact: Fact | None) -> Fact | None:
        if fact:
            self.context.proved[self.goal] = fact
        return fact

    def _rounds(self, stage: object, count: int, deep: bool) -> Fact | None:
        for _ in range(count if self._first(stage) else 0):
            if not self.instances.grow(deep):
                break
        return self._ask()

    def linear(self, effort: Effort) -> Fact | None:
        found = self.context.find(self.goal) or self._rounds("shallow", 3, deep=False)
        if found or not self.context.plausible(self.goal):
            return found
        if effort >= Effort.SIGNS:
            self._sign_sums(sums(self.goal), effort)
        if found := self._ask() or self._rounds(("deep", len(self.instances.signs)), 2, deep=True):
            return found
        if effort < Effort.ALGEBRA:
            return None
        self._sign_sums([atom for atom in self.instances.atoms if atom.op == "sum"], Effort.SIGNS)
        for total in sums(self.goal)[:4]:
            for upward in (True, False):
                self.instances.add(stated(ranges.sum_sign, total, upward))
        if found := self._rounds("deeper", 3, deep=True):
            return found
        if self.context.search.round.effort < Effort.LEMMAS or not self._first("pairs"):
            return None
        self.instances.pairs_of_terms(sums(self.goal)[:2])
        return self._rounds("pairs of terms", 1, deep=False)

    def _sign_sums(self, totals: Sequence[Term], effort: Effort) -> None:
        for total in totals[:MAX_SIGNED_SUMS]:
            for upward in (True, False):
                if signed := sum_sign(self.context, total, upward, min(effort, Effort.SIGNS)):
                    axiom = stated(ranges.sum_sign, total, upward)
                    bound = b.le(b.ZERO, total if upward else b.neg(total))
                    self.instances.facts.update({f.formula: f for f in (signed, axiom)})
                    self.instances.payloads[bound] = None
                    self.instances.signs.setdefault(total, upward)

    def nonlinear(self, effort: Effort) -> Fact | None:
        context, goal = self.context, self.goal
        if effort < Effort.SIGNS or not context.plausible(goal):
            return None
        work = NONLINEAR_WORK * context.search.round.work * (1 if effort < Effort.ALGEBRA else 4)
        focus = set(_unknowns(goal))
        for fact in self.extra:
            focus.update(_unknowns(fact.formula))
        for reach in range(2 if effort < Effort.ALGEBRA else 3):
            facts = self._about(focus)
            formulas = (goal, *[fact.formula for fact in facts])
            if any(map(_is_nonlinear, formulas)) and self._first(formulas, work):
                if found := context.solve(goal, facts, "real", work):
                    return self._keep(found)
                if effort >= Effort.ALGEBRA and (found := self._harder(facts, work)):
                    return self._keep(found)
            stated_here = self.instances.payloads if reach else [f.formula for f in context.facts()]
            near = [_unknowns(formula) for formula in stated_here]
            focus.update(
                *[atoms for atoms in near if not focus.isdisjoint(atoms) and len(atoms) < 7]
            )
            if len(focus) > 24:
                break
        return None

    def _harder(self, facts: list[Fact], work: int) -> Fact | None:
        context, goal = self.context, self.goal
        if found := context.solve(goal, facts, "exact", work // 4):
            return found
        thorough = context.search.round.effort >= Effort.LEMMAS
        if thorough and self._first(*facts) and (found := by_products(context, goal, facts)):
            return found
        lines = [stated(*law) for law in functions.tangents(ground(goal))]
        return context.solve(goal, [*facts, *lines], "real", work) if lines else None

    def _about(self, focus: set[Term]) -> list[Fact]:
        """What the instances show about just these unknowns, free of guards and quantifiers."""
        wanted = [
            formula
            for formula in self.instances.payloads
            if (atoms := _unknowns(formula)) and focus.issuperset(atoms)
        ]
        found = [fact for formula in wanted[:60] if (fact := self._derive(formula))]
        for atom in self.instances.atoms:
            if atom in focus and atom.sort is not Sort.BOOL and atom.op not in ("exp", "inv"):
                signs = b.lt(b.ZERO, atom), b.le(b.ZERO, atom), b.le(atom, b.ZERO), b.nonzero(atom)
                known = (self._derive(sign) for sign in signs if sign is not b.TRUE)
                found += [fact for fact in [next(filter(None, known), None)] if fact]
        return list({fact.formula: fact for fact in found}.values())

    def _derive(self, formula: Term) -> Fact | None:
        context, facts = self.context, self.instances.facts
        found = facts.get(formula) or context.find(formula)
        if not found and self._first("derive", formula, len(facts)) and context.plausible(formula):
            found = context.follows(formula, facts.values())
            if found:
                context.proved[formula] = found
        return found


def _unknowns(formula: Term) -> list[Term]:
    """The atoms that a nonlinear solver needs variables for."""
    outside = surface(formula)
    return [atom for atom in ground(formula) if atom in outside]


def _is_nonlinear(formula: Term) -> bool:
    return any(term.op in ("mul", "inv", "sqrt", "floordiv") for term in surface(formula))


def instances_for(context: Context, goal: Term) -> list[Term]:
    """What the hypotheses say at the indices that the goal mentions."""
    instances = Instances(context, goal, ())
    for _ in range(2):
        instances.grow(deep=False)
    return list(instances.payloads)
