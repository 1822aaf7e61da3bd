"""Closing a goal with inequalities between its sums, the cheapest kinds first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product, takewhile

from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Term, at, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.shapes import MARK, sums
from ..ground.products import independent
from . import quadratic, weights

MAX_INEQUALITIES = 10  # nonlinear ones
MAX_WRITTEN = 40  # sums that were multiplied out on the way to a goal
MAX_OPEN = 4  # uses of Cauchy-Schwarz that bring in a new sum


def _relevant(context: Context, goal: Term) -> list[Term]:
    """The normal sums of the goal, then those of the hypotheses."""
    own = set(sums(goal))
    near = [f for f in ground.instances_for(context, goal) if not own.isdisjoint(sums(f))]
    formulas = (goal, *near, *[fact.formula for fact in context.facts()])
    totals = dict.fromkeys(total for formula in formulas for total in sums(formula))
    return [t for t in totals if set(sums(context.normal(t)[0])) <= {t}]


def _written(context: Context, goal: Term, totals: Sequence[Term]) -> list[Term]:
    """The sums of the goal as written, and those that were multiplied out on the way to it."""
    seen = [t for outer in context.chain() for t in outer.cache.get("written sums", ())]
    made = [(t, set(sums(context.normal(t)[0]))) for t in seen[:MAX_WRITTEN] if t.op == "sum"]
    return [*sums(goal), *[t for t, parts in made if len(parts) > 1 and parts <= set(totals)]]


def _affordable(context: Context) -> bool:
    """Inequalities take many cheap calls, so they may overdraw the tactic's allowance once."""
    search = context.search
    return search.calls <= search.limit + search.round.allowance


def _tidy(context: Context, facts: Iterable[Fact | None]) -> list[Fact]:
    affordable = takewhile(lambda _: _affordable(context), facts)
    normal = (context.normal_fact(fact) for fact in affordable if fact)
    return list({fact.formula: fact for fact in normal if fact.formula is not b.TRUE}.values())


def with_inequalities(context: Context, goal: Term, effort: Effort) -> Fact | None:
    """The goal as it is written comes first: it often has fewer unknowns and a lower degree."""
    form, equation = context.normal(goal)
    if form is not goal and 1 < len(sums(goal)) <= weights.MAX_BODIES:
        facts = list(islice(filter(None, quadratic.between_sums(context, sums(goal))), MAX_OPEN))
        if facts and (found := ground.close(context, goal, Effort.ALGEBRA, facts)):
            return found
    for facts, nonlinear in _between_sums(context, goal, _relevant(context, form)):
        if not _affordable(context):
            break
        method = ground.close if nonlinear else ground.linear
        if facts and (found := method(context, form, Effort.ALGEBRA, facts)):
            return context.follows(goal, [found, equation])
    return None


def _between_sums(
    context: Context, goal: Term, totals: Sequence[Term]
) -> Iterator[tuple[list[Fact], bool]]:
    """Sets of facts in normal form to try, and whether with nonlinear reasoning too."""

    def new_sums(split: quadratic.Split) -> int:
        forms = [context.normal(term)[0] for term in quadratic.inner_products(split)]
        return len({total for form in forms for total in sums(form)} - set(totals))

    yield list(filter(None, weights.summed_hypotheses(context))), True
    candidates = list(dict.fromkeys([*_written(context, goal, totals), *totals]))
    splits = sorted(quadratic.splits(context, candidates), key=new_sums) if totals else []
    closed = [split for split in splits if not new_sums(split)]
    lengths = [total for split in closed for total in quadratic.squared_lengths(split)]
    if not sums(goal):  # a squared length that comes to 0 says something of each entry
        yield [context.normal(t)[1] for t in lengths if context.normal(t)[0] is b.ZERO], False
    products = _tidy(context, map(quadratic.cauchy_schwarz, closed))
    yield products, False
    swaps = [f for f in _tidy(context, _swaps(context, totals)) if {*sums(f.formula)} <= {*totals}]
    linear = _tidy(context, weights.linear_inequalities(context, totals))
    linear = independent(context, [*linear, *swaps])
    yield [*linear, *_tidy(context, (weights.nonnegative(context, t) for t in lengths))], True
    products = _tidy(context, [*products, *quadratic.between_sums(context, totals)])
    del products[MAX_INEQUALITIES:]
    yield from (([fact, *linear], True) for fact in products)
    for split in splits[len(closed) :][:MAX_OPEN]:
        yield [*_tidy(context, [quadratic.cauchy_schwarz(split)]), *linear], True


def _swaps(context: Context, totals: Sequence[Term]) -> Iterator[Fact]:
    """With `a @ u == c * u` and `a @ v == d * v`, `v @ a @ u` summed in both orders."""
    reads = [t.data for t in subterms(totals) if t.op == "app" and len(t.args) == 1 and t.sort]
    for formula in (fact.formula for fact in context.all_hypotheses()):
        if formula.op == "all" and at(formula, MARK).op == "eq":
            rows = context.enter(formula.args[0])
            for total, symbol in product(sums(at(formula, rows.index)), dict.fromkeys(reads)):
                column = rows.enter(total.args[0]).index
                term = b.mul(b.app(symbol, [rows.index]), at(total, column))
                cell = Function((rows.index, column), term)
                yield ranges.swap(formula.args[0], total.args[0], cell)
