"""The order in which tactics are tried on a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ..algebra.polynomials import factor
from ..kernel.facts import Fact, Rejected
from ..terms import Term, TooLarge, subterms
from ..terms import build as b
from . import ground
from .bounds import chains
from .calculus import convexity, monotone, slopes
from .goals import laws
from .goals.context import Context, Effort
from .goals.shapes import comparison, has_binder, size, sums, surface
from .ground.products import multiplied_out
from .logic import cases, induction, structure
from .multipliers import combining
from .multipliers.premises import has_tied_data
from .rewriting import congruence, permutations, simplifying
from .sums import inequalities, quadratic, termwise, weights

LARGE = 45  # parts of a goal that is simplified before its normal form is tried
HUGE = 120  # and of one that is split into cases before that
TERMWISE_SHARE = 3  # allowances for a comparison term by term, whose terms need tactics too


class Role(Enum):
    SPLITS = auto()  # it only takes a goal apart, so the tactics on the parts have the allowance
    SEARCHES = auto()
    GUESSES = auto()  # its subgoals may well be too strong, so no chain of bounds is sought


class Tactic(NamedTuple):
    run: Callable[[Context, Term, Effort], Fact | None]
    role: Role = Role.SEARCHES
    most: Effort = Effort.INDUCTION
    is_normal: bool = False  # it is given the goal's normal form

    def on(self, context: Context, goal: Term, effort: Effort) -> Fact | None:
        form, equation = context.normal(goal) if self.is_normal else (goal, None)
        fact = self.run(context, form, min(effort, self.most))
        return fact and context.follows(goal, [fact, equation])


def prove(context: Context, goal: Term, effort: Effort) -> Fact | None:
    search = context.search
    key = ("failed", goal, effort, search.epoch if effort <= Effort.SIGNS else search.round)
    if key in context.cache:
        return None
    context.cache[key] = True  # also stops a goal from being its own subgoal
    if effort >= Effort.ALGEBRA and search.is_direct:
        search.subgoals[context, goal] = None
    for tactic in _tactics(context, goal, effort):
        if effort >= Effort.ALGEBRA and search.calls > search.limit:
            del context.cache[key]
            return None
        if effort >= Effort.ALGEBRA and not context.plausible(goal):
            return None
        if fact := _attempt(tactic, context, goal, effort):
            context.proved[goal] = fact
            search.tactics.setdefault(fact, set()).add(tactic.run.__name__)
            return fact
    return None


def _attempt(tactic: Tactic, context: Context, goal: Term, effort: Effort) -> Fact | None:
    """One tactic that leads nowhere must not starve the others, so each has an allowance."""
    search, is_termwise = context.search, tactic is _COMPARE
    before = search.limit, search.is_guessing, search.is_direct
    if tactic.role is not Role.SPLITS:
        share = TERMWISE_SHARE if is_termwise and effort >= Effort.LEMMAS else 1
        search.limit = min(search.limit, search.calls + share * search.round.allowance)
    search.is_guessing |= tactic.role is Role.GUESSES
    search.is_direct &= tactic.role is Role.SPLITS or is_termwise
    try:
        return tactic.on(context, goal, effort)
    except (TooLarge, b.SortError, Rejected):  # a guess that cannot be stated
        return None
    finally:
        search.limit, search.is_guessing, search.is_direct = before


def _tactics(context: Context, goal: Term, effort: Effort) -> Iterator[Tactic]:
    negated = goal.args[0].op if goal.op == "not" else None
    if goal.op in ("all", "every", "and"):
        yield from _for_all(context, goal, effort)
        return
    if effort >= Effort.SIGNS:
        yield from (Tactic(congruence.by_congruence), Tactic(permutations.in_order, Role.SPLITS))
    yield Tactic(ground.linear, most=Effort.SIGNS)
    if effort < Effort.SIGNS or not context.plausible(goal):
        return
    if negated == "and":
        yield from (Tactic(structure.disjunction, Role.SPLITS), _CLOSE)
        if effort >= Effort.LEMMAS:
            yield from (Tactic(induction.along_chains), Tactic(induction.on_a_recurrence))
        return
    if negated in ("all", "every"):
        yield Tactic(structure.existential)
    if effort >= Effort.ALGEBRA and has_tied_data(context):
        yield Tactic(combining.by_multipliers)
    # In the first round, a goal with sums waits for the cheaper comparison term by term.
    if not has_binder(goal) or effort == Effort.SIGNS < context.search.round.effort:
        yield _CLOSE
    if effort >= Effort.ALGEBRA:
        yield from _for_a_comparison(context, goal, effort)


def _for_all(context: Context, goal: Term, effort: Effort) -> Iterator[Tactic]:
    inducts = goal.op != "every" and effort >= Effort.LEMMAS
    if inducts or (effort == Effort.ALGEBRA and has_tied_data(context)):
        yield Tactic(structure.at_the_worst_index, most=Effort.LEMMAS)
    if inducts:
        yield Tactic(induction.with_invariants)
    yield Tactic(structure.conjunction if goal.op == "and" else structure.universal, Role.SPLITS)
    if inducts:
        yield Tactic(induction.on_a_recurrence)
    if goal.op == "all" and effort >= Effort.ALGEBRA:
        yield Tactic(cases.write_out, Role.SPLITS)


def _for_a_comparison(context: Context, goal: Term, effort: Effort) -> Iterator[Tactic]:
    is_deep = effort >= Effort.LEMMAS
    # A traced mean is `0 if n == 0 else total / n`, whose sum no comparison can reach.
    is_cluttered = size(goal) > LARGE or any(t.op == "ite" and sums(t) for t in surface(goal))
    if is_deep or is_cluttered:
        yield Tactic(simplifying.simplified, Role.SPLITS)
    is_early = context.search.round.effort < Effort.INDUCTION
    if is_early and size(goal) > LARGE and simplifying.has_shrunk(context, goal):
        return
    if size(goal) > HUGE and cases.forks(goal):
        yield Tactic(cases.by_cases, Role.SPLITS)
    yield from _FIRST if is_deep else ()
    yield from _ALGEBRA
    if goal.op == "not":
        yield Tactic(structure.by_order, Role.SPLITS)
    yield from (_CLOSE, Tactic(cases.write_out, Role.SPLITS), Tactic(cases.by_cases, Role.SPLITS))
    if is_deep and not sums(goal):
        yield _CONTRAPOSITIVE
    yield from _LEMMAS if is_deep else ()
    yield from _LAST if effort >= Effort.INDUCTION else ()


def by_algebra(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """For a goal in normal form."""
    if goal.op in ("le", "eq") or (goal.op == "not" and goal.args[0].op in ("le", "eq")):
        return ground.close(context, goal, effort) or _by_factors(context, goal)
    return context.prove(goal, effort) if goal is not b.FALSE else None


def _by_factors(context: Context, goal: Term) -> Fact | None:
    """`(a - b) * (x - y)` has a sign if its factors have the same one, whichever that is."""
    claim = comparison(goal)
    if not claim or sums(goal) or not context.plausible(goal):
        return None
    product = factor(claim.gap)
    if sum(base.op == "add" for base, _ in b.factors(b.primitive(product)[1])) < 2:
        return None
    equation = multiplied_out(context, product)
    return equation and ground.linear(context, goal, Effort.SIGNS, [equation])


def by_rearranging(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """A relation of sums that needs no look inside the functions of sums in it."""
    if not any(map(laws.is_function_of_sums, subterms([goal]))):
        return None
    if goal.op != "eq":
        has_root = any(t.op == "sqrt" and sums(t) for t in surface(goal))
        facts = laws.proportions(context, goal) if has_root else []
        return ground.close(context, goal, effort, facts) if facts else None
    form, equation = laws.rearranged(context, goal.args[0])
    return context.follows(goal, [equation]) if form is b.ZERO else None


_CLOSE = Tactic(ground.close)
_COMPARE = Tactic(termwise.compare, Role.GUESSES)
_CONTRAPOSITIVE = Tactic(structure.contrapositive, most=Effort.LEMMAS)
_FIRST = (
    Tactic(induction.along_chains),
    Tactic(induction.with_invariants),
    Tactic(induction.on_a_recurrence),
    Tactic(quadratic.by_inner_products),
    Tactic(weights.by_weights),
    Tactic(combining.by_multipliers),
    Tactic(chains.by_chains, most=Effort.LEMMAS),
    Tactic(monotone.by_arguments, Role.SPLITS),
    Tactic(convexity.by_tangents, Role.GUESSES, Effort.ALGEBRA, is_normal=True),
    Tactic(slopes.by_slope),
)
_ALGEBRA = (
    Tactic(termwise.compare, Role.GUESSES, Effort.SIGNS),
    Tactic(ground.close, most=Effort.SIGNS),
    Tactic(by_rearranging),
    Tactic(monotone.by_arguments, Role.SPLITS),
    Tactic(by_algebra, is_normal=True),
    _COMPARE,
    Tactic(termwise.compare, Role.GUESSES, is_normal=True),
)
_LEMMAS = (
    Tactic(monotone.square, most=Effort.SIGNS),
    Tactic(monotone.exponentiate),
    Tactic(monotone.exponentiate, is_normal=True),
    Tactic(monotone.take_logarithms, is_normal=True),
    Tactic(termwise.compare_widely, Role.GUESSES, Effort.ALGEBRA),
    Tactic(monotone.square),
    Tactic(monotone.square, is_normal=True),
    Tactic(termwise.symmetrise),
    Tactic(inequalities.with_inequalities),
    Tactic(termwise.compare_widely, Role.GUESSES, is_normal=True),
    Tactic(convexity.by_tangents, Role.GUESSES, is_normal=True),
    Tactic(chains.by_chains, most=Effort.LEMMAS),  # goes on from where it stopped
    Tactic(termwise.symmetrise, is_normal=True),
)
_LAST = (
    Tactic(induction.on_a_size),
    Tactic(chains.by_chains),
    Tactic(termwise.compare_widely, Role.GUESSES),
    Tactic(structure.by_order, most=Effort.LEMMAS),
    _CONTRAPOSITIVE,
)
