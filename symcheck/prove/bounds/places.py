"""The parts of a term that can be replaced, and the proof that the whole then moves with them.

To bound `c * sqrt(x)` from above, bound x from above, given that c and x are at least 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from ...algebra.matching import as_one_sum, quotient
from ...algebra.polynomials import monomials
from ...kernel import ranges
from ...kernel.facts import Fact
from ...terms import Function, Sort, Term, at, bind, rebuild
from ...terms import build as b
from ...terms.binders import index_variable, nest
from ...terms.term import Rational
from .. import ground
from ..calculus.monotone import as_logarithms
from ..goals.context import Context, Effort
from ..goals.laws import law, same, summed
from ..goals.shapes import body_of, depends, has_binder, opened

MAX_LEVEL = 5  # of nested indices


class Side(IntEnum):
    """Where the replacement of a term must lie."""

    BELOW = -1
    EQUAL = 0
    ABOVE = 1

    def times(self, sign: Rational) -> Side:
        return self if sign > 0 else Side(-self)

    def of(self, old: Term, new: Term) -> Term:
        """That `new` lies on this side of `old`."""
        if self is Side.EQUAL:
            return b.equal(old, new)
        return b.le(old, new) if self is Side.ABOVE else b.le(new, old)


@dataclass(frozen=True)
class Place:
    """A part of a term, in the context in which it stands."""

    context: Context
    term: Term
    side: Side
    whole: Callable[[Term], Term]  # the term around it, with a replacement in it
    carry: Callable[[Term, Fact], list[Fact | None]]  # from a fact on that, facts on the whole
    guard: Callable[[Term], Term] = lambda new: b.TRUE  # what a replacement must meet


def parts(context: Context, term: Term) -> Iterator[Place]:
    """The direct parts of a term, each to be replaced by its equal."""
    if term.op in ("sum", "prod", "top", "all", "first") and context.level < MAX_LEVEL:
        yield _under_binder(context, term, Side.EQUAL)
    if term.op == "ite":
        yield from _branches(context, term, Side.EQUAL)
    if term.op not in ("every", "choice", "pack"):
        count = 1 if term.op in ("ite", "sum", "prod", "top", "all", "first") else len(term.args)
        for position in range(count):
            yield _argument(context, term, position)


def _argument(context: Context, term: Term, position: int) -> Place:
    old = term.args[position]

    def whole(new: Term) -> Term:
        return rebuild(term, [*term.args[:position], new, *term.args[position + 1 :]])

    def carry(new: Term, fact: Fact) -> list[Fact | None]:
        hole = b.variable("hole", Sort.INT if old.integer else old.sort)
        return [fact, ranges.leibniz(Function((hole,), whole(hole)), old, new)]

    return Place(context, old, Side.EQUAL, whole, carry)


def places(context: Context, term: Term, side: Side) -> Iterator[Place]:
    """The parts by which a term can be moved to one side, and other ways to write it."""
    if side is Side.EQUAL:
        yield from (place for place in parts(context, term) if not place.term.integer)
        return
    inside = term.args[0] if term.args else b.ZERO
    match term.op:
        case "add":
            yield from _summands(context, term, side)
            yield from _joined(context, term, side)
            yield from _merged_logarithms(context, term, side)
        case "mul":
            yield from _factors(context, term, side)
        case "sum" | "top" if context.level < MAX_LEVEL:
            yield _under_binder(context, term, side)
            yield from _swapped(context, term, side)
            yield from _split(context, term, side)
        case "ite":
            yield from _branches(context, term, side)
        case "abs":
            yield from _magnitudes(context, term, side)
        case "exp":
            yield _monotone(context, inside, side, b.exp, lambda _: b.TRUE)
        case "sqrt":
            yield _monotone(context, inside, side, b.sqrt, _from_zero)
        case "log":
            yield _monotone(context, inside, side, b.log, b.positive)
        case "inv":
            yield _monotone(context, inside, Side(-side), b.inv, b.positive, falls=True)
        case "pow":
            yield _monotone(context, inside, side, b.power, _from_zero, term.args[1])
        case "max" | "min":
            choose = b.maximum if term.op == "max" else b.minimum
            for part, other in (term.args, term.args[::-1]):
                yield _monotone(context, part, side, choose, lambda *_: b.TRUE, other)


def _from_zero(x: Term, *_: Term) -> Term:
    return b.le(b.ZERO, x)


def _monotone(
    context: Context,
    old: Term,
    side: Side,
    function: Callable[..., Term],
    guard: Callable[..., Term],
    *more: Term,
    falls: bool = False,
) -> Place:
    """`function(x, *more)` is monotone in x, from any x that meets `guard(x, *more)` up."""

    def state(low: Term, high: Term, *rest: Term) -> Term:
        ends = function(low, *rest), function(high, *rest)
        ordered = b.le(*ends[::-1]) if falls else b.le(*ends)
        return b.implies(b.and_(guard(low, *rest), b.le(low, high)), ordered)

    def carry(new: Term, fact: Fact) -> list[Fact | None]:
        low, high = (old, new) if side is Side.ABOVE else (new, old)
        allowed = context.check(allows(new), Effort.ALGEBRA)
        return [fact, allowed, allowed and law(context, state, (low, high, *more))]

    def allows(new: Term) -> Term:
        return guard(old if side is Side.ABOVE else new, *more)

    return Place(context, old, side, lambda new: function(new, *more), carry, allows)


def _view(context: Context, term: Term, side: Side, other: Term) -> Place:
    return _in_place_of(context, term, side, term, other)


def _scaled(context: Context, part: Term, side: Side, weight: Rational, rest: Term) -> Place:
    def whole(new: Term) -> Term:
        return b.add(rest, b.scale(new, weight))

    return Place(context, part, side.times(weight), whole, lambda _, fact: [fact])


def _summands(context: Context, term: Term, side: Side) -> Iterator[Place]:
    for part, weight in b.summands(term)[1]:
        yield _scaled(context, part, side, weight, b.linear([(term, 1), (part, -weight)]))


def _joined(context: Context, term: Term, side: Side) -> Iterator[Place]:
    """The sums over one range, as one sum."""
    index, groups = index_variable(context.level), dict[Term, list[Term]]()
    for part, weight in monomials(term):
        if found := as_one_sum(part, index):
            groups.setdefault(found[0], []).append(b.scale(part, weight))
    for count, group in groups.items():
        joint = as_one_sum(b.add(*group), index, count) if len(group) > 1 else None
        if joint and (total := bind("sum", count, index, joint[1])).op == "sum":
            yield _in_place_of(context, term, side, b.add(*group), total)


def _merged_logarithms(context: Context, term: Term, side: Side) -> Iterator[Place]:
    """`log(x) - log(y) + s` as one logarithm, with and without the s."""
    for weight, argument, rest in as_logarithms(term):
        plain = b.linear(
            p for p in b.summands(rest)[1] if p[0].op == "app" and weight.op == "const"
        )
        for taken in dict.fromkeys((b.ZERO, plain)):
            if len(monomials(old := b.add(b.sub(term, rest), taken))) > 1:
                merged = b.mul(weight, b.log(b.mul(argument, b.exp(b.div(taken, weight)))))
                yield _in_place_of(context, term, side, old, merged)


def _in_place_of(context: Context, term: Term, side: Side, old: Term, equal: Term) -> Place:
    """Some or all of a term's summands, written in another way."""
    rest = b.sub(term, old)
    return Place(
        context, equal, side, partial(b.add, rest), lambda _, f: [f, same(context, old, equal)]
    )


def _swapped(context: Context, total: Term, side: Side) -> Iterator[Place]:
    if total.op == "sum" and len((nested := opened(total, context.level))[0]) == 2:
        yield _view(context, total, side, nest("sum", nested[0][::-1], nested[1]))


def _split(context: Context, total: Term, side: Side) -> Iterator[Place]:
    """`(p - q) @ (x - y)` as `p @ (x - y) - q @ (x - y)`."""
    index = index_variable(context.level)
    body = at(total, index)
    powers = b.factors(b.primitive(body)[1])
    differences = [t for t, k in powers if t.op == "add" and k == 1 and depends(t, index)]
    for base in differences if total.op == "sum" and len(differences) == 2 else ():
        rest = quotient(body, [(base, 1)])
        apart = [(b.mul(part, rest), weight) for part, weight in monomials(base)]
        other = b.linear((bind("sum", total.args[0], index, t), weight) for t, weight in apart)
        yield _view(context, total, side, other)


def _factors(context: Context, term: Term, side: Side) -> Iterator[Place]:
    powers = b.factors(term)
    if len(powers) == 1:
        yield from _power(context, term, side)
        return
    varying = [pair for pair in powers if pair[0].args or pair[0].op != "app"]
    groups = [[pair] for pair in powers] + [varying] * (1 < len(varying) < len(powers))
    for group in groups:
        part, rest = b.product(group), quotient(term, group)
        sign = next((s for s in (1, -1) if context.plausible(_from_zero(b.scale(rest, s)))), 0)
        if sign:
            yield _monotone(
                context,
                part,
                side.times(sign),
                b.mul,
                (lambda _, c: _from_zero(c)) if sign > 0 else (lambda _, c: b.le(c, b.ZERO)),
                rest,
                falls=sign < 0,
            )
        else:
            yield _by_magnitude(context, part, rest, side)


def _by_magnitude(context: Context, part: Term, rest: Term, side: Side) -> Place:
    """`x * c` lies within `|c|` times a bound on `|x|`."""

    def state(x: Term, bound: Term, c: Term) -> Term:
        within = b.le(b.scale(b.mul(x, c), side), b.mul(bound, b.absolute(c)))
        return b.implies(b.le(b.absolute(x), bound), within)

    return Place(
        context,
        b.absolute(part),
        Side.ABOVE,
        lambda new: b.scale(b.mul(new, b.absolute(rest)), side),
        lambda new, fact: [fact, law(context, state, (part, new, rest))],
    )


def _power(context: Context, term: Term, side: Side) -> Iterator[Place]:
    [(base, times)] = b.factors(term)
    if times % 2 or base.sign:
        guard = (lambda _: b.TRUE) if times % 2 else _from_zero
        yield _monotone(context, base, side, lambda x: b.product([(x, times)]), guard)
    else:
        yield _view(context, term, side, b.product([(b.absolute(base), times)]))


def _magnitudes(context: Context, term: Term, side: Side) -> Iterator[Place]:
    [inside] = term.args
    for signed in (inside, b.neg(inside)):
        if context.samples() and context.plausible(_from_zero(signed)):
            yield _view(context, term, side, signed)
            return
    if inside.op == "mul":
        sizes = b.product((b.absolute(base), k) for base, k in b.factors(inside))
        yield _view(context, term, side, sizes)
    else:
        yield _argument(context, term, 0)


def _branches(context: Context, term: Term, side: Side) -> Iterator[Place]:
    test, then, otherwise = term.args
    yes, no = context.assume(test), context.assume(b.not_(test))
    yield Place(yes, then, side, lambda x: b.ite(test, x, otherwise), lambda _, f: [yes.lift(f)])
    yield Place(no, otherwise, side, lambda x: b.ite(test, then, x), lambda _, f: [no.lift(f)])


def _under_binder(context: Context, binder: Term, side: Side) -> Place:
    count = binder.args[0]
    inner = context.enter(count)
    old = at(binder, inner.index)

    def whole(new: Term) -> Term:
        return bind(binder.op, count, inner.index, new)

    def carry(new: Term, fact: Fact) -> list[Fact | None]:
        each, other = inner.lift(fact), whole(new)
        if side is Side.EQUAL and other.op == binder.op and other.args[0] is count:
            return [each, ranges.congruence(binder, other)]
        if binder.op != "sum":
            return [ground.linear(context, side.of(binder, other), Effort.SIGNS, [each])]
        sign = b.const(side or 1)
        pairs = (sign, Function((inner.index,), new)), (b.neg(sign), body_of(binder))
        slack = b.mul(sign, b.sub(new, old))
        facts = [*summed(inner, slack, fact), ranges.linearity(count, pairs)]
        return [ground.linear(context, side.of(binder, other), Effort.SIGNS, facts)]

    return Place(inner, old, side, whole, carry)


def carried(
    context: Context, term: Term, side: Side, place: Place, new: Term, fact: Fact | None
) -> Fact | None:
    """That the term lies on one side of itself with a part replaced, given that of the part."""
    facts = place.carry(new, fact) if fact else [None]
    goal = side.of(term, place.whole(new))
    if not all(facts):
        return None
    known = list(filter(None, facts))
    return context.follows(goal, known) or ground.close(context, goal, Effort.SIGNS, known)


Rewriter = Callable[[Context, Term], tuple[Term, Fact] | None]


def rewritten(context: Context, term: Term, rewriter: Rewriter) -> tuple[Term, Fact] | None:
    """The term with each part rewritten, from the outside in, and nothing multiplied out."""

    def step(now: Term) -> tuple[Term, Fact | None] | None:
        if found := rewriter(context, now):
            return found
        for place in parts(context, now):
            if inner := rewritten(place.context, place.term, rewriter):
                return place.whole(inner[0]), carried(context, now, Side.EQUAL, place, *inner)
        return None

    def rewrite() -> tuple[Term, Fact] | None:
        seen, facts = [term], []
        while (found := step(seen[-1])) and found[1] and found[0] not in seen:
            seen.append(found[0])
            facts.append(found[1])
        fact = context.follows(b.equal(term, seen[-1]), facts) if facts else None
        return (seen[-1], fact) if fact else None

    if not term.args or not (term.free or has_binder(term)):
        return None
    result: tuple[Term, Fact] | None = context.remember((rewriter, term), rewrite)
    return result
