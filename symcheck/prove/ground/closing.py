"""Closing a goal with the solver: linear reasoning from many facts, nonlinear from few."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from ...kernel import facts as rules
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Term, at
from ...terms import build as b
from ..goals.context import LINEAR_WORK, Context, Effort
from ..goals.shapes import atoms_of, integer_products, sums, surface
from . import functions
from .instances import Instances, stated
from .products import by_products, with_factors_named

NONLINEAR_WORK = 30_000
MAX_SIGNED_SUMS = 16
FEW_SUMS = 4  # whose single terms are looked at
ROUNDS = 3  # of instances, before the solver is asked
MAX_UNKNOWNS = 24  # of a nonlinear query
MAX_LINKED = 6  # unknowns of a fact that brings them all into the query
MAX_NONLINEAR_FACTS = 60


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
        self.cores: dict[Term, list[Term]] = {}  # the facts from which a formula follows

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
        found = self.context.find(self.goal) or self._rounds("shallow", ROUNDS, deep=False)
        if found or not self.context.plausible(self.goal):
            return found
        if effort >= Effort.SIGNS:
            self._sign_sums(sums(self.goal), effort)
        if found := self._ask() or self._rounds(
            ("deep", len(self.instances.signs)), ROUNDS - 1, deep=True
        ):
            return found
        if effort < Effort.ALGEBRA:
            return None
        self._sign_sums([atom for atom in self.instances.atoms if atom.op == "sum"], Effort.SIGNS)
        for total in sums(self.goal)[:FEW_SUMS]:
            for upward in (True, False):
                self.instances.add(stated(ranges.sum_sign, total, upward))
        if found := self._rounds("deeper", ROUNDS, deep=True):
            return found
        if self.context.search.round.effort < Effort.LEMMAS or not self._first("pairs"):
            return None
        self.instances.pairs_of_terms(sums(self.goal)[: FEW_SUMS // 2])
        if found := self._rounds("pairs of terms", 1, deep=False):
            return found
        stated_sums = [t for fact in self.context.all_hypotheses() for t in sums(fact.formula)]
        for total in stated_sums[:FEW_SUMS] if self.extra else ():  # a positive one has such a term
            self.instances.add(stated(ranges.sum_sign, total, False))
        return self._rounds("terms of hypotheses", ROUNDS - 1, deep=True) if self.extra else None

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
        """Ask about the goal's own unknowns first, then about those that facts tie to them."""
        context, goal = self.context, self.goal
        if effort < Effort.SIGNS or not context.plausible(goal):
            return None
        work = NONLINEAR_WORK * (1 if effort < Effort.ALGEBRA else context.search.round.work)
        focus = set(_unknowns(goal)).union(*[_unknowns(fact.formula) for fact in self.extra])
        for reach in range(2 if effort < Effort.ALGEBRA else 3):
            formulas = self._about(focus)
            worth = any(map(_is_nonlinear, (goal, *formulas))) and self._first(*formulas, work)
            if worth and (found := self._solve(formulas, work, effort >= Effort.ALGEBRA)):
                return self._keep(found)
            stated_here = self.instances.payloads if reach else [f.formula for f in context.facts()]
            near = [atoms for atoms in map(_unknowns, stated_here) if len(atoms) <= MAX_LINKED]
            focus.update(*[atoms for atoms in near if not focus.isdisjoint(atoms)])
            if len(focus) > MAX_UNKNOWNS:
                break
        return None

    def _solve(self, formulas: Sequence[Term], work: int, hard: bool) -> Fact | None:
        """The formulas are proved only once the goal is known to follow from them."""
        context, goal = self.context, self.goal
        guesses = [rules.assume(formula) for formula in formulas]
        found = context.solve(goal, guesses, "real", work)
        if hard and not found:
            stalled = context.search.is_stalled
            found = with_factors_named(context, goal) if stalled else None
            if not found and (stalled or integer_products(goal)):
                found = context.solve(goal, guesses, "exact", work // 4)
            if not found and (
                lines := [stated(*law) for law in functions.tangents(atoms_of(goal))]
            ):
                found = context.solve(goal, [*guesses, *lines], "real", work)
            if not found and stalled and context.search.round.effort >= Effort.LEMMAS:
                found = by_products(context, goal, guesses)
        if not found:
            return None
        needed = [self._derive(formula) for formula in formulas if formula in found.assumptions]
        return rules.cut(found, tuple(filter(None, needed))) if all(needed) else None

    def _about(self, focus: set[Term]) -> list[Term]:
        """What the instances show about just these unknowns, free of guards and quantifiers."""
        context, facts = self.context, self.instances.facts
        wanted = [
            f
            for f in self.instances.payloads
            if (atoms := _unknowns(f)) and focus.issuperset(atoms)
        ]
        if not any(map(_is_nonlinear, (self.goal, *wanted))):
            return []
        signed = [
            a for a in self.instances.atoms if a in focus and a.sort and a.op not in ("exp", "inv")
        ]
        signs = [(b.lt(b.ZERO, a), b.le(b.ZERO, a), b.le(a, b.ZERO), b.nonzero(a)) for a in signed]
        options = [*[(formula,) for formula in wanted[:MAX_NONLINEAR_FACTS]], *signs]
        unasked = [
            formula
            for formula in dict.fromkeys(chain(*options))
            if not self._holds(formula)
            and self._first(formula, len(facts))
            and context.plausible(formula)
        ]
        if unasked:
            cores = zip(
                unasked, context.cores(unasked, list(facts), LINEAR_WORK // 10), strict=True
            )
            self.cores.update((formula, core) for formula, core in cores if core is not None)
        strongest = (next(filter(self._holds, group), b.TRUE) for group in options)
        return [formula for formula in dict.fromkeys(strongest) if formula is not b.TRUE]

    def _holds(self, formula: Term) -> bool:
        known = formula is b.TRUE or formula in self.instances.facts or formula in self.cores
        return known or self.context.find(formula) is not None

    def _derive(self, formula: Term) -> Fact | None:
        facts = self.instances.facts
        if found := facts.get(formula) or self.context.find(formula):
            return found
        core = [facts[premise] for premise in self.cores[formula]]
        return self.context.solve(formula, core, "linear", LINEAR_WORK)


def _unknowns(formula: Term) -> list[Term]:
    """The atoms that a nonlinear solver needs variables for."""
    outside = surface(formula)
    return [atom for atom in atoms_of(formula) if atom in outside]


def _is_nonlinear(formula: Term) -> bool:
    return any(term.op in ("mul", "inv", "sqrt", "floordiv") for term in surface(formula))


def instances_for(context: Context, goal: Term) -> list[Term]:
    """What the hypotheses say at the indices that the goal mentions."""

    def gather() -> list[Term]:
        instances = Instances(context, goal, ())
        for _ in range(2):
            instances.grow(deep=False)
        return list(instances.payloads)

    found: list[Term] = context.remember(("instances", goal), gather)
    return found
