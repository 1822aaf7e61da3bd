"""Values at which to use a quantifier over a type."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from ...terms import Function, Sort, Symbol, Term, at, substitute, subterms
from ...terms import build as b
from ...terms.binders import instance, nest
from ...terms.term import RANGED

MAX_CANDIDATES = 12
MAX_EDGES = 3  # between each two of which the middle is tried
MAX_PLACES = 2  # at which a unit vector is tried


def candidates(quantified: Term, atoms: Sequence[Term]) -> list[Function]:
    sort, sorts = quantified.data
    params = tuple(b.variable(f"param{k}", kind) for k, kind in enumerate(sorts))
    unknown = Symbol("unknown", sort, sorts)
    body = instance(quantified, Function(params, b.app(unknown, params)))
    if sort is Sort.BOOL:
        found = [b.TRUE, b.FALSE]
    else:
        solutions = list(_solutions(body, unknown, params, ()))
        edges = [value for value, on_edge in solutions if on_edge]
        between = [
            b.scale(b.add(*pair), Fraction(1, 2)) for pair in combinations(edges[:MAX_EDGES], 2)
        ]
        nearby = [value for value, on_edge in solutions if not on_edge]
        found = [*edges, *_matches(body, unknown, atoms), b.ZERO, *between, *nearby]
        found += [a for a in atoms if a.op in ("app", "choice") and not params and a.sort]
        others = dict.fromkeys(
            t.data for t in subterms([*atoms, quantified]) if t.op == "app" and t.args
        )
        found += [b.app(symbol, params) for symbol in others if symbol[1:] == (sort, sorts)]
        places = [a.args for a in atoms if a.op == "app" and params and a.data.params == sorts]
        found += [
            b.indicator(b.and_(*map(b.equal, params, place))) for place in places[:MAX_PLACES]
        ]
    fitted = []
    for value in found:
        if sort is Sort.NAT and value.integer:
            value = b.maximum(value, b.ZERO)
        if value.sort <= sort:
            fitted.append(Function(params, value))
    return list(dict.fromkeys(fitted))[:MAX_CANDIDATES]


def _matches(body: Term, unknown: Symbol, atoms: Sequence[Term]) -> Iterator[Term]:
    """What stands in the atoms where the body passes the unknown to a function."""
    for use in subterms([body]):
        for position, arg in enumerate(use.args if use.op == "app" else ()):
            if arg.op == "app" and arg.data == unknown and not arg.args:
                yield from (a.args[position] for a in atoms if a.op == "app" and a.data == use.data)


def _solutions(
    formula: Term, unknown: Symbol, params: tuple[Term, ...], ranges: tuple[tuple[Term, Term], ...]
) -> Iterator[tuple[Term, bool]]:
    """The values that put some comparison in the formula on its boundary (True), or off it."""
    if unknown not in formula.free:
        return
    if formula.op in RANGED:
        index = b.variable(f"place{len(ranges)}")
        inner = (*ranges, (formula.args[0], index))
        yield from _solutions(at(formula, index), unknown, params, inner)
    elif formula.op in ("not", "and"):
        for part in formula.args:
            yield from _solutions(part, unknown, params, ranges)
    elif formula.op in ("le", "eq"):
        gap = formula.args[0]
        for part, weight in b.summands(gap)[1]:
            if part.op == "abs" and unknown in part.free and not params:  # a step that is small
                room = b.scale(b.sub(b.scale(part, weight), gap), Fraction(1) / weight)
                length = substitute(part, {b.app(unknown): b.ONE})
                value = b.div(room, b.add(b.ONE, nest("top", ranges, length)))
                if all(s not in value.free for s in (unknown, *[i.data for _, i in ranges])):
                    yield value, True
            for use in (base for base, _ in b.factors(part)):
                if use.op == "app" and use.data == unknown:
                    rest = b.scale(b.sub(b.scale(part, weight), gap), Fraction(1) / weight)
                    value = b.div(rest, b.product(p for p in b.factors(part) if p[0] is not use))
                    if unknown not in value.free:
                        yield from _closed(value, use, params, ranges, formula.op == "le")


def _closed(
    value: Term,
    use: Term,
    params: tuple[Term, ...],
    ranges: Sequence[tuple[Term, Term]],
    near: bool,
) -> Iterator[tuple[Term, bool]]:
    """A solution as a function of the parameters; other indices go to 0, or to an extreme."""
    names = {arg: param for arg, param in zip(use.args, params, strict=True) if arg.free}
    others = [(count, index) for count, index in ranges if index not in names]
    options = [substitute(value, {index: b.ZERO for _, index in others})]
    if near and others:
        options += [nest("top", others, value), b.neg(nest("top", others, b.neg(value)))]
    for option in options:
        for shift in (0, 1, -1) if near else (0,):
            yield b.add(substitute(option, names), b.const(shift)), shift == 0
