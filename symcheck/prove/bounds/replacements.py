"""The terms that one step can put in place of a term: a rule applied to it, or to a part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, product
from typing import NamedTuple

from ...algebra.matching import Matcher, Values, filled, tidied
from ...kernel.facts import Fact
from ...terms import Function, Sort, Symbol, Term, at, bind, substitute, subterms
from ...terms import build as b
from .. import ground
from ..goals.context import Context, Effort
from ..goals.laws import same, specialised
from ..goals.shapes import accesses, atoms_of, size, sums
from . import library
from .library import Rule
from .places import Place, Side, carried, places

MAX_MATCHES = 40  # of one rule at one term
MAX_INDICES = 3  # at which an index that a rule leaves open is tried


class Bound(NamedTuple):
    term: Term
    prove: Callable[[], Fact | None]  # that it lies on the side that was asked for
    source: object  # the rule that it comes from


class Bounds:
    """Bounds for the proof of one goal, whose own parts fill in what a match leaves open: with
    `norm(y)` at hand, `norm(x)` is at most `norm(y) + norm(x - y)`."""

    def __init__(self, context: Context, goal: Term) -> None:
        self.context = context
        stated = [fact.formula for fact in context.all_hypotheses()]
        self._pools = {context: _atoms([goal, *stated])}
        self._found: dict[tuple[Context, Term, Side], list[Bound]] = {}
        theorems = [*context.search.theorems, *library.usable_for(context.search.claim)]
        self._familiar = set(subterms([goal, *stated]))
        ops = {term.op for term in self._familiar}
        foreign = set() if ops & {"exp", "log", "pow", "prod"} else {"exp", "log"}
        self._general = [
            rule
            for claim in theorems
            for rule in library.theorem_rules(claim)
            if foreign.isdisjoint(term.op for term in subterms([rule.bound]))
        ]

    def foreign(self, term: Term) -> int:
        """How many of its `exp` and `log` are in neither the goal nor a hypothesis."""
        return sum(t.op in ("log", "exp") and t not in self._familiar for t in subterms([term]))

    def of(self, context: Context, term: Term, side: Side) -> list[Bound]:
        key = (context, term, side)
        if key not in self._found:
            self._found[key] = []  # another way to write a term may lead back to it
            found = {} if term.op == "const" else self._gather(context, term, side)
            self._found[key] = list(found.values())
        return self._found[key]

    def _gather(self, context: Context, term: Term, side: Side) -> dict[Term, Bound]:
        found: dict[Term, Bound] = {}
        for bound in self._own(context, term, side):
            if bound.term not in found and context.plausible(side.of(term, bound.term)):
                is_stated = isinstance(bound.source, Rule) and not bound.source.theorem
                if is_stated or not context.plausible(b.equal(term, bound.term)):
                    found[bound.term] = bound._replace(prove=cache(bound.prove))
        for place in places(context, term, side):
            for inner in self.of(place.context, place.term, place.side):
                if not place.context.plausible(place.guard(inner.term)):
                    continue
                prove = cache(partial(_from_part, context, term, side, place, inner))
                try:
                    new = place.whole(inner.term)
                except b.SortError:  # a real in place of an integer
                    continue
                found.setdefault(new, Bound(new, prove, inner.source))
        found.pop(term, None)
        return found

    def _pool(self, context: Context) -> list[Term]:
        """The atoms of the goal and the hypotheses, opened at the indices of this context."""
        if context not in self._pools:
            assert context.parent
            outer = self._pool(context.parent)
            binders = [t for t in outer if t.op in ("sum", "top", "all")]
            bodies = [at(t, context.index) for t in binders if t.args[0] is context.count]
            self._pools[context] = list(dict.fromkeys([*_atoms(bodies), *outer]))
        return self._pools[context]

    def _rules(self, context: Context) -> dict[object, list[Rule]]:
        def gather() -> dict[object, list[Rule]]:
            formulas = [fact.formula for fact in context.facts()]
            formulas += [_bounds_each(t) for t in self._pool(context) if t.op == "top"]
            own = [rule for formula in formulas for rule in library.fact_rules(formula)]
            table: dict[object, list[Rule]] = {}
            for rule in dict.fromkeys([*own, *self._general]):
                table.setdefault(rule.trigger.op, []).append(rule)
            return table

        found: dict[object, list[Rule]] = context.remember((self, "rules"), gather)
        return found

    def _own(self, context: Context, term: Term, side: Side) -> Iterator[Bound]:
        rules = self._rules(context).get(term.op, [])
        tolerated = self.foreign(term) + 1 + any(t.op == "log" for t in subterms([term]))
        for rule in (rule for rule in rules if rule.side in (side, Side.EQUAL)):
            for values in islice(self._values(context, rule, term), MAX_MATCHES):
                try:
                    condition, bound = filled(rule.condition, values), filled(rule.bound, values)
                except TypeError:
                    continue
                if not context.plausible(condition):
                    continue
                new = _shortened(context, bound) if rule.theorem else bound
                if not rule.theorem or self.foreign(new) <= tolerated:
                    yield Bound(new, partial(_apply, context, rule, values, term, side, new), rule)
        if term.op == "add" and side:
            yield from _without_a_summand(context, term, side)
        if term.op == "sum" and side:
            for index in self._indices(context, term.args[0], term):
                yield from self._but_for_one(context, term, side, index)

    def _but_for_one(self, context: Context, total: Term, side: Side, i: Term) -> Iterator[Bound]:
        """Keep one term of a sum, and bound the rest, in which hypotheses on `j != i` apply."""
        inner = context.enter(total.args[0])
        test, body = b.equal(inner.index, i), at(total, inner.index)
        if test in subterms([body]):
            return
        rest = bind("sum", total.args[0], inner.index, b.ite(test, b.ZERO, body))
        apart = b.add(at(total, i), rest)

        def prove(bound: Bound) -> Fact | None:
            fact = bound.prove()
            goal = side.of(total, b.add(at(total, i), bound.term))
            return fact and context.follows(goal, [fact, same(context, total, apart)])

        dropped = Bound(b.ZERO, partial(context.prove, side.of(rest, b.ZERO), Effort.ALGEBRA), None)
        for bound in (dropped, *self.of(context, rest, side)):
            if not (isinstance(bound.source, Rule) and bound.source.theorem):
                yield Bound(b.add(at(total, i), bound.term), partial(prove, bound), bound.source)

    def _indices(self, context: Context, count: Term, term: Term) -> list[Term]:
        """The positions that the goal singles out among those of a range."""
        read = {slot for slot, _ in accesses(at(term, b.ZERO))} if term.op == "sum" else None
        found = [
            index
            for atom in self._pool(context)
            for slot, index in accesses(atom)
            if index.free and (read is None or slot in read)
        ]
        inside = [i for i in dict.fromkeys(found) if context.plausible(b.within(i, count))]
        return inside[:MAX_INDICES]

    def _values(self, context: Context, rule: Rule, term: Term) -> Iterator[Values]:
        matcher = Matcher(rule.unknowns)
        for values in matcher.matches(rule.trigger, term, {}):
            missing = (rule.bound.free | rule.condition.free) & rule.unknowns - values.keys()
            if not missing:
                yield values
            elif all(symbol.sort is Sort.NAT and not symbol.params for symbol in missing):
                indices = [i for atom in self._pool(context) for _, i in accesses(atom)]
                options = [Function((), i) for i in dict.fromkeys(indices)][:MAX_INDICES]
                for chosen in product(options, repeat=len(missing)):
                    yield {**values, **dict(zip(sorted(missing), chosen, strict=True))}
            elif pattern := _naming(rule, frozenset(missing)):
                for other in self._pool(context):
                    if other.op == pattern.op and other not in (term, *term.args):
                        yield from matcher.matches(pattern, other, values)


def _atoms(formulas: Sequence[Term]) -> list[Term]:
    return list(dict.fromkeys(atom for formula in formulas for atom in atoms_of(formula)))


def _bounds_each(top: Term) -> Term:
    index = b.variable("bounded")
    return bind("all", top.args[0], index, b.le(at(top, index), top))


def _naming(rule: Rule, missing: frozenset[Symbol]) -> Term | None:
    """The least part of a rule's bound that speaks of just these unknowns, and of sizes."""
    options = [
        atom
        for atom in atoms_of(rule.bound)
        if atom.op != "app"
        and missing == {symbol for symbol in atom.free if symbol.sort is not Sort.NAT}
    ]
    return min(options, key=size, default=None)


def _shortened(context: Context, bound: Term) -> Term:
    """Tidied, and with 1 for the total of weights that seem to add up to it."""
    bound = tidied(bound)
    ones = [t for t in sums(bound) if context.samples() and context.plausible(b.equal(t, b.ONE))]
    return tidied(substitute(bound, dict.fromkeys(ones, b.ONE))) if ones else bound


def _from_part(context: Context, term: Term, side: Side, place: Place, inner: Bound) -> Fact | None:
    return carried(context, term, side, place, inner.term, inner.prove())


def _apply(
    context: Context, rule: Rule, values: Values, term: Term, side: Side, new: Term
) -> Fact | None:
    goal = side.of(term, new)
    if rule.theorem is None:
        return context.prove(goal, Effort.SIGNS) or context.prove(goal, Effort.ALGEBRA)
    facts = [context.prove(filled(rule.condition, values), Effort.ALGEBRA)]
    for old, written in ((rule.trigger, term), (rule.bound, new)):
        facts.append(facts[-1] and same(context, filled(old, values), written))
    general = facts[-1] and context.search.statement(rule.theorem)
    instance = general and specialised(context, general, values)
    if not instance:
        return None
    known = [instance, *filter(None, facts)]
    return context.follows(goal, known) or ground.linear(context, goal, Effort.SIGNS, known)


def _without_a_summand(context: Context, term: Term, side: Side) -> Iterator[Bound]:
    for part, weight in b.summands(term)[1]:
        rest = b.linear([(term, 1), (part, -weight)])
        if rest is not b.ZERO:
            yield Bound(rest, partial(context.prove, side.of(term, rest), Effort.ALGEBRA), None)
