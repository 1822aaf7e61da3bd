"""The order in which tactics are tried on a goal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps

from ..kernel.facts import Fact, Rejected
from ..terms import Term, TooLarge, subterms
from ..terms import build as b
from . import ground
from .bounds import chains
from .calculus import convexity, monotone, slopes
from .goals import laws
from .goals.context import Context, Effort
from .goals.shapes import has_binder, size, sums, surface
from .logic import finite, induction, quantifiers, structure
from .rewriting import congruence, permutations, simplifying
from .sums import forward, lemmas, termwise, weights

LARGE = 45  # parts of a goal that is simplified before its normal form is tried
HUGE = 120  # and of one that is split into cases before that
Tactic = Callable[[Context, Term, Effort], Fact | None]


def prove(context: Context, goal: Term, effort: Effort) -> Fact | None:
    search = context.search
    key = ("failed", goal, effort, search.epoch if effort <= Effort.SIGNS else search.round)
    if key in context.cache:
        return None
    context.cache[key] = True  # also stops a goal from being its own subgoal
    for tactic in _tactics(context, goal, effort):
        if effort >= Effort.ALGEBRA and search.calls > search.limit:
            del context.cache[key]
            return None
        if effort >= Effort.ALGEBRA and not context.plausible(goal):
            return None
        outer = search.limit
        if tactic not in _LOGICAL:  # one tactic that leads nowhere must not starve the others
            share = 3 if tactic is termwise.compare and effort >= Effort.LEMMAS else 1
            search.limit = min(outer, search.calls + share * search.round.allowance)
        is_guess = tactic.__name__ in _GUESSING
        search.guesses += is_guess
        try:
            fact = tactic(context, goal, effort)
        except (TooLarge, b.SortError, Rejected):  # a guess that cannot be stated
            continue
        finally:
            search.limit, search.guesses = outer, search.guesses - is_guess
        if fact:
            context.proved[goal] = fact
            search.tactics.setdefault(fact, _NAMES.get(tactic, tactic.__name__))
            return fact
    if effort >= Effort.ALGEBRA and context.samples():
        search.unproved.append((context, goal))
    return None


def _tactics(context: Context, goal: Term, effort: Effort) -> Iterator[Tactic]:
    if effort >= Effort.LEMMAS and not context.parent:
        yield quantifiers.instantiated
    negated = goal.args[0].op if goal.op == "not" else None
    if goal.op in ("all", "every", "and"):
        if goal.op == "all" and effort >= Effort.LEMMAS:
            yield forward.at_the_worst_index
        if goal.op != "every" and effort >= Effort.LEMMAS:
            yield induction.with_invariants
        yield structure.conjunction if goal.op == "and" else structure.universal
        if goal.op != "every" and effort >= Effort.LEMMAS:
            yield induction.on_a_recurrence
        if goal.op == "all" and effort >= Effort.ALGEBRA:
            yield finite.write_out
        return
    if negated == "and":
        yield structure.without_earlier_items
    if effort >= Effort.SIGNS:
        yield from (congruence.by_congruence, permutations.in_order)
    yield _at_most(Effort.SIGNS, ground.linear)
    if effort < Effort.SIGNS or not context.plausible(goal):
        return
    if negated == "and":
        yield from (structure.disjunction, ground.close)
        if effort >= Effort.LEMMAS:
            yield from (induction.along_chains, induction.on_a_recurrence)
        return
    if negated in ("all", "every"):
        yield structure.existential
    # In the first round, a goal with sums waits for the cheaper comparison term by term.
    if not has_binder(goal) or effort == Effort.SIGNS < context.search.round.effort:
        yield ground.close
    if effort >= Effort.ALGEBRA and size(goal) > LARGE:
        yield simplifying.simplified
        if context.search.round.effort < Effort.INDUCTION and simplifying.has_shrunk(context, goal):
            return
        if size(goal) > HUGE:
            yield structure.by_forks
    elif effort >= Effort.LEMMAS:
        yield simplifying.simplified
    if effort >= Effort.LEMMAS:
        yield from _FIRST
    if effort >= Effort.ALGEBRA:
        yield from _ALGEBRA
    if effort >= Effort.LEMMAS and not sums(goal):
        yield termwise.tight_hypotheses
        yield _at_most(Effort.LEMMAS, structure.contrapositive)
    if effort >= Effort.LEMMAS:
        yield from _LEMMAS
    if effort >= Effort.INDUCTION:
        yield from _INDUCTION


def _at_most(most: Effort, tactic: Tactic) -> Tactic:
    @wraps(tactic)
    def attempt(context: Context, goal: Term, effort: Effort) -> Fact | None:
        return tactic(context, goal, min(effort, most))

    return attempt


def _simple(context: Context, goal: Term, effort: Effort) -> Fact | None:
    if goal.op in ("le", "eq") or (goal.op == "not" and goal.args[0].op in ("le", "eq")):
        return ground.close(context, goal, effort)
    return context.prove(goal, effort) if goal is not b.FALSE else None


def _on_normal_form(tactic: Tactic) -> Tactic:
    @wraps(tactic)
    def attempt(context: Context, goal: Term, effort: Effort) -> Fact | None:
        form, equation = context.normal(goal)
        fact = context.follows(form, []) if form is b.TRUE else tactic(context, form, effort)
        return fact and context.follows(goal, [fact, equation])

    return attempt


def _sums_as_written(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """Do the algebra around the sums, and leave them closed."""
    linear = all(t.op not in ("mul", "inv", "sqrt") for t in surface(goal))
    if linear or context.keeps_sums_closed:
        return None
    inner = context.assume(b.TRUE)
    inner.keeps_sums_closed = True
    simplified = _on_normal_form(_simple)(inner, goal, Effort.ALGEBRA)
    return simplified or monotone.square(inner, goal, Effort.SIGNS)


def _by_rearranging(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """An equation of sums that holds whatever the functions of sums in it are."""
    if goal.op != "eq" or not any(map(laws.is_function_of_sums, subterms([goal]))):
        return None
    form, equation = laws.rearranged(context, goal.args[0])
    return context.follows(goal, [equation]) if form is b.ZERO else None


_FIRST: tuple[Tactic, ...] = (
    induction.along_chains,
    induction.with_invariants,
    induction.on_a_recurrence,
    forward.by_inner_products,
    weights.by_weights,
    chains.briefly,
    monotone.extremes,
    _at_most(Effort.ALGEBRA, _on_normal_form(convexity.gibbs)),
    slopes.by_slope,
)
_ALGEBRA: tuple[Tactic, ...] = (
    _at_most(Effort.SIGNS, termwise.compare),
    _at_most(Effort.SIGNS, ground.close),
    _by_rearranging,
    monotone.extremes,
    monotone.quotient_bound,
    _on_normal_form(_simple),
    termwise.compare,
    _on_normal_form(termwise.compare),
    structure.nonzero,
    ground.close,
    finite.write_out,
    structure.cases,
)
_LEMMAS: tuple[Tactic, ...] = (
    finite.each_remainder,
    _sums_as_written,
    monotone.exponentiate,
    _on_normal_form(monotone.exponentiate),
    _on_normal_form(monotone.take_logarithms),
    _on_normal_form(convexity.gibbs),
    forward.summed_hypotheses,
    _at_most(Effort.ALGEBRA, termwise.compare_widely),
    termwise.tight_hypotheses,
    monotone.compare_parts,
    monotone.square,
    _on_normal_form(monotone.square),
    lemmas.with_lemmas,
    _on_normal_form(termwise.compare_widely),
    convexity.jensen,
    chains.briefly,  # goes on from where it stopped
    termwise.symmetrise,
    _on_normal_form(termwise.symmetrise),
)
_INDUCTION: tuple[Tactic, ...] = (
    _at_most(Effort.LEMMAS, finite.each_size),
    induction.on_a_size,
    chains.by_bounds,
    termwise.compare_widely,
    _at_most(Effort.LEMMAS, structure.both_sides),
    _at_most(Effort.LEMMAS, structure.contrapositive),
)
_NAMES: dict[Tactic, str] = {chains.briefly: "by_bounds", structure.by_forks: "cases"}
# No chain of bounds is sought for the goals that these guess.
_GUESSING = ("compare", "compare_widely", "gibbs")
# These only take a goal apart, so it is the tactics on its parts that have an allowance.
_LOGICAL = (
    permutations.in_order,
    simplifying.simplified,
    quantifiers.instantiated,
    structure.universal,
    structure.conjunction,
    structure.without_earlier_items,
    structure.disjunction,
    structure.nonzero,
    structure.cases,
    structure.by_forks,
    monotone.extremes,
    finite.write_out,
)
