"""Entries against norms: abs(x) / x.norm() is at most 1, and so is a cosine, but for rounding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import wraps
from math import inf
from typing import Any, NamedTuple, TypeVar

from ...symbolic import terms
from ...symbolic.terms import SymTerm
from ..entries import Adding, Entry, fresh, make
from ..numbers import integers
from ..numbers.spans import above, power, product, quotient
from .order import distance
from .sides import Side

DEPTH = 14
_MOST_FLOORS = 40
Function = TypeVar("Function", bound=Callable[..., Any])


class Norm(NamedTuple):
    """Of `item` over `indices`. With no indices it is the size of one number."""

    item: Entry
    indices: tuple[SymTerm, ...] = ()
    order: float = inf

    @property
    def extents(self) -> list[SymTerm]:
        return list(map(terms.extent_of, self.indices))

    def at(self, position: tuple[SymTerm, ...]) -> Entry:
        return self.item.moved(dict(zip(self.indices, position, strict=True)))


class Line(NamedTuple):
    """A bound `scale * x + slack`. The slack is what underflow costs."""

    scale: float
    slack: float

    def of(self, inner: Line) -> Line:
        slack = product(self.scale, inner.slack) + self.slack
        return Line(product(self.scale, inner.scale), above(slack))


class Floor(NamedTuple):
    """About an entry b: the product of the norms is at most `line` at abs(b) ** exponent."""

    norms: tuple[Norm, ...]
    line: Line
    exponent: float

    def scaled(self, factor: float, slack: float = 0.0) -> Floor:
        return self._replace(line=self.line.of(Line(above(factor), above(slack))))


def remembered(function: Function) -> Function:
    """The last argument is the depth that is left, which only limits what is found."""

    @wraps(function)
    def remembering(side: Side, *args: Any) -> Any:
        key = function.__name__, side.is_exact, *args[:-1]
        if key not in side.known.memo:
            side.known.memo[key] = function(side, *args)
        return side.known.memo[key]

    return remembering  # type: ignore[return-value]


def rounding_line(side: Side, entry: Entry) -> Line:
    """The size of a rounded number, from the size before."""
    rounding, x = entry.data, side.span(entry.operands[0])
    if rounding.may_overflow(x):
        return Line(inf, inf)
    return Line(1 + max(rounding.relative, 2.0**-52), rounding.tiny_for(x))


@remembered
def floors(side: Side, entry: Entry, depth: int) -> list[Floor]:
    entry = side.seen(entry)
    if not entry.table.operands and side.span(entry).only is not None:
        return []
    found = list(_inherited(side, entry, depth - 1)) if depth else []
    usable = [floor for floor in found if max(floor.line) < inf]
    return [Floor((Norm(entry),), Line(1, 0), 1), *usable[-_MOST_FLOORS:]]


def _inherited(side: Side, entry: Entry, depth: int) -> Iterator[Floor]:
    if entry.table.bound:
        yield from _of_reduction(side, entry, depth)
        return
    parts = [floors(side, operand, depth) for operand in entry.operands[:2]]
    ranges = [side.span(operand) for operand in entry.operands]
    match entry.op:
        case "neg" | "abs":
            yield from parts[0]
        case "square" | "power":
            exponent = 2 if entry.op == "square" else entry.data
            yield from (each._replace(exponent=each.exponent / exponent) for each in parts[0])
        case "round":
            unit, tiny = max(entry.data.relative, 2.0**-52), entry.data.tiny_for(ranges[0])
            for each in parts[0]:
                if 0 < each.exponent <= 1:
                    factor = power(1 - unit, -each.exponent)
                    yield each.scaled(factor, factor * power(tiny, each.exponent))
                elif not tiny and not entry.data.may_overflow(ranges[0]):
                    yield each.scaled(power(1 - unit, -abs(each.exponent)))
        case "add" | "max":
            for own, span, rest in zip(parts, ranges, ranges[::-1], strict=True):
                if span.low >= 0 and (rest.low >= 0 or entry.op == "max"):
                    yield from (each for each in own if each.exponent > 0)
        case "mul":
            for own, other in zip(parts, ranges[::-1], strict=True):
                for each in own:
                    end = other.least_size if each.exponent > 0 else other.size
                    yield each.scaled(power(end, -each.exponent) if 0 < end < inf else inf)
            yield from _of_two_norms(parts, [span.size for span in ranges])
        case "div":
            for each in parts[0]:
                end = ranges[1].size if each.exponent > 0 else ranges[1].least_size
                yield each.scaled(power(end, each.exponent) if 0 < end < inf else inf)
            if top := ranges[0].only:
                for each in parts[1]:
                    yield each.scaled(power(abs(top), each.exponent))._replace(
                        exponent=-each.exponent
                    )


def _of_two_norms(parts: list[list[Floor]], sizes: list[float]) -> Iterator[Floor]:
    """The divisor of a cosine."""
    lengths = [[f for f in part if len(f.norms) == 1 and f.norms[0].order == 2] for part in parts]
    for a in lengths[0]:
        for b in (b for b in lengths[1] if b.exponent == a.exponent > 0):
            top = [product(f.line.scale, power(size, f.exponent)) for f, size in zip((a, b), sizes)]
            slack = product(a.line.slack, top[1] + b.line.slack) + product(b.line.slack, top[0])
            line = Line(product(a.line.scale, b.line.scale), above(slack))
            yield Floor(a.norms + b.norms, line, a.exponent)


def _of_reduction(side: Side, entry: Entry, depth: int) -> Iterator[Floor]:
    at = fresh(entry.extents, entry)
    item, count = entry.item(at), side.count(entry.extents).high
    if entry.op not in ("sum", "mean", "greatest") or side.span(item).low < 0:
        return
    for each in floors(side, item, depth):
        (norm, *others), (scale, slack), exponent = each
        if others or norm.indices or not 0 < exponent <= 1:
            continue
        if entry.op == "greatest":
            yield each._replace(norms=(Norm(norm.item, at),))
        elif side.drift(entry) < 1:
            lost = (count if entry.op == "mean" else 1) / (1 - side.drift(entry))
            line = Line(
                above(scale * power(lost, exponent)), above(product(slack, power(count, exponent)))
            )
            yield Floor((Norm(norm.item, at, 1 / exponent),), line, exponent)


@remembered
def multiple(side: Side, a: Entry, norms: tuple[Norm, ...], depth: int) -> list[Line]:
    """Bounds on abs(a) in terms of the product of the norms."""
    a, (norm, *others) = side.seen(a), norms
    if not others:
        for at in side.positions(norm.extents, a):
            if side.same(a, item := norm.at(at)):
                return [Line(1, 0)]
            if a.op == side.seen(item).op == "sub" and (gap := distance(side, a, item)) < inf:
                return [Line(1, gap)]
    if not depth:
        return []
    if a.op in ("sum", "mean"):
        lines = _of_inner_product(side, a, norms, depth - 1)
        share = quotient(1, side.count(a.extents).low) if a.op == "mean" else 1
        return [Line(above((1 + side.drift(a)) * share), 0).of(line) for line in lines]

    def through(operand: Entry, outer: Line) -> list[Line]:
        return [outer.of(line) for line in multiple(side, operand, norms, depth - 1)]

    match a.op, () if a.table.bound else a.operands:
        case "neg" | "abs", [x]:
            return through(x, Line(1, 0))
        case "min", [x, y] if min(side.span(x).low, side.span(y).low) >= 0:
            return through(x, Line(1, 0)) + through(y, Line(1, 0))
        case "round", [x]:
            return through(x, rounding_line(side, a))
        case "mul", [x, y]:
            return through(x, Line(side.span(y).size, 0)) + through(y, Line(side.span(x).size, 0))
        case "div", [x, y]:
            return through(x, Line(quotient(1, side.span(y).least_size), 0))
        case "choose", [test, x, y] if side.span(y).only == 0:
            return through(test, Line(side.span(x).size, 0)) + through(x, Line(1, 0))
        case "choose", [test, x, y] if side.span(x).only == 0:
            kept = test.operands[0] if test.op == "not" else make("not", test)
            return through(kept, Line(side.span(y).size, 0)) + through(y, Line(1, 0))
    return []


def _of_inner_product(side: Side, total: Entry, norms: tuple[Norm, ...], depth: int) -> list[Line]:
    """Hölder's inequality: a weighted sum against its weights, or Cauchy-Schwarz."""
    if any(norm.extents != total.extents for norm in norms) or not side.span(total).is_finite:
        return []
    at = fresh(total.extents, total, *(norm.item for norm in norms))
    item, count = side.seen(total.item(at)), side.count(total.extents).high
    entries = [(Norm(norm.at(at)),) for norm in norms]
    if [norm.order for norm in norms] == [1]:
        lines = multiple(side, item, entries[0], depth)
        return [Line(scale, product(count, slack)) for scale, slack in lines]
    outer = Line(1, 0)
    while item.op == "round":
        outer, item = outer.of(rounding_line(side, item)), side.seen(item.operands[0])
    if item.op != "mul" or any(norm.order != 2 for norm in norms):
        return []
    scales = []
    for x, y in (item.operands, item.operands[::-1]):
        firsts = multiple(side, x, entries[0], depth)
        seconds = [Line(mass(side, y, at, 2), 0)]
        if len(norms) == 2:
            seconds = multiple(side, y, entries[1], depth)
        scales += [
            product(a.scale, b.scale) for a in firsts for b in seconds if not a.slack + b.slack
        ]
    return [Line(product(outer.scale, scale), product(count, outer.slack)) for scale in scales]


@remembered
def _lines(side: Side, a: Entry, b: Entry, exponent: int, depth: int) -> list[Line]:
    found = [
        line.of(floor.line)
        for floor in floors(side, b, DEPTH)
        if floor.exponent == exponent
        for line in multiple(side, a, floor.norms, DEPTH)
    ]
    b = side.seen(b)
    if exponent == 1 and depth and b.op == "round":
        unit, tiny = max(b.data.relative, 2.0**-52), b.data.tiny_for(side.span(b.operands[0]))
        before = Line(above(1 / (1 - unit)), 2 * tiny)
        found += [line.of(before) for line in _lines(side, a, b.operands[0], 1, depth - 1)]
    elif (
        exponent == 1 and depth and b.op == "add" and min(side.span(x).low for x in b.operands) >= 0
    ):
        # An overlap is at most each of two areas, and so at most half of their sum.
        halves = [_lines(side, a, x, 1, depth - 1) for x in b.operands]
        found += [min(half) for half in halves if half]
        if all(halves) and min((first := min(halves[0])).scale, (second := min(halves[1])).scale):
            scale = above(1 / (1 / first.scale + 1 / second.scale))
            found.append(Line(scale, max(first.slack, second.slack)))
    elif exponent == 1 and depth and b.op == "sub" and side.same(a, b.operands[1]):
        # An overlap is at most half of two areas, and so at most their union.
        for scale, slack in _lines(side, a, b.operands[0], 1, depth - 1):
            gain = quotient(1, (1 - scale) * (1 - 2.0**-50))
            found.append(Line(product(scale, gain), product(slack, gain)))
    return [line for line in found if max(line) < inf]


def smoothed_ratio(side: Side, a: Entry, b: Entry) -> float:
    """A bound on the size of (x + c) / (y + c), as in a Dice score: that of x / y, or 1."""
    factor, parts = 1.0, []
    for entry in (a, b):
        while (entry := side.seen(entry)).op == "round":
            scale, slack = rounding_line(side, entry)
            factor = inf if slack else product(factor, scale, 1 + 2 * (scale - 1) ** 2 + 2.0**-50)
            entry = entry.operands[0]
        if entry.op != "add":
            return inf
        parts.append(sorted(entry.operands, key=lambda each: each.op == "constant"))
    (x, top), (y, bottom) = parts
    if side.span(y).low < 0:
        return inf
    size, least = side.span(top).size, side.span(bottom).low
    bounds = (max(scale, quotient(slack + size, least)) for scale, slack in lines(side, x, y))
    return above(product(factor, min(bounds, default=inf))) if least > 0 else inf


def lines(side: Side, a: Entry, b: Entry, exponent: int = 1) -> list[Line]:
    """Bounds on abs(a) in terms of abs(b) ** exponent."""
    return _lines(side, a, b, exponent, 6)


def mass(side: Side, entry: Entry, over: tuple[SymTerm, ...], order: int) -> float:
    """A bound on the 1-norm or the 2-norm of the entry over these indices."""
    return _mass(side, entry, over, order, DEPTH)


@remembered
def _mass(side: Side, entry: Entry, over: tuple[SymTerm, ...], order: int, depth: int) -> float:
    entry, count = side.seen(entry), side.count(list(map(terms.extent_of, over))).high
    spread = above(power(count, 1 / order)) if order > 1 else count
    found = [product(spread, side.span(entry).size)]
    if side.known.facts and side.span(entry).low >= 0 and side.known.of(entry).error.absolute == 0:
        total = make("sum", entry, data=Adding(), bound=over)
        found.append(Side(side.known, True).stated(total).size)
    for index in over if len(over) > 1 else ():  # each row of a softmax adds up to 1
        others = side.count([terms.extent_of(each) for each in over if each is not index]).high
        found.append(
            product(above(power(others, 1 / order)), _mass(side, entry, (index,), order, depth))
        )
    if entry.op == "round" and not side.is_exact and (error := side.known.of(entry).error).is_known:
        exact = _mass(Side(side.known, True), entry, over, order, depth)
        found.append(above(product(1 + error.relative, exact) + product(error.floor, spread)))
    if entry.op == "exp" and side.is_exact and _is_log_share(side, entry.operands[0], over):
        found.append(1.0)
    if depth and not entry.table.bound:
        found += _masses(side, entry, over, order, spread, depth - 1)
    return min(found)


def _masses(
    side: Side, entry: Entry, over: tuple[SymTerm, ...], order: int, spread: float, depth: int
) -> Iterator[float]:
    def of(operand: Entry, order: int = order) -> float:
        return _mass(side, operand, over, order, depth)

    match entry.op, entry.operands:
        case "neg" | "abs", [x]:
            yield of(x)
        case "round", [x]:
            scale, slack = rounding_line(side, entry)
            yield above(product(scale, of(x)) + product(slack, spread))
        case "add" | "sub", [x, y]:
            yield above(of(x) + of(y))
        case "choose", [test, x, y]:
            yield above(of(x) + of(y))
            if side.span(y).only == 0:
                yield product(of(test), side.span(x).size)
        case "term", _ if entry.term.op == "is_zero" and len(over) == 1:
            line = terms.linear_in(entry.term.args[0], over[0])  # true at one index alone
            if line and line[0].op == "const" and line[0].data and over[0] not in line[1].free:
                yield 1.0
        case "square", [x]:
            yield product(of(x, 2), of(x, 2) if order == 1 else side.span(x).size)
        case "mul", [x, y]:
            for a, b in ((x, y), (y, x)):
                yield product(of(a), side.span(b).size)
                for scale, slack in _normalised(side, a, b, over, order, -1, spread):
                    yield above(scale + product(slack, side.span(b).size))
            if order == 1:
                yield product(of(x, 2), of(y, 2))
        case "div", [x, y]:
            least = side.span(y).least_size
            yield quotient(of(x), least)
            for scale, slack in _normalised(side, x, y, over, order, 1, spread):
                yield above(scale + quotient(slack, least))
            if order == 1 and (divisor := side.seen(y)).op == "term" and not divisor.free:
                count = terms.mul(*map(terms.extent_of, over))  # the gradient of a mean
                share = integers.ratio(count, divisor.term, side.known.terms)
                yield product(side.span(x).size, share.size) if not share.nan else inf


def _normalised(
    side: Side,
    a: Entry,
    b: Entry,
    over: tuple[SymTerm, ...],
    order: int,
    exponent: int,
    spread: float,
) -> Iterator[Line]:
    """Bounds on the norm of `a` over these indices, in terms of abs(b) ** exponent."""
    extents = list(map(terms.extent_of, over))
    for floor in floors(side, b, DEPTH) if not set(over) & set(b.free) else ():
        norm, *others = floor.norms
        if (
            floor.exponent == exponent
            and not others
            and norm.extents == extents
            and norm.order <= order
        ):
            for scale, slack in multiple(side, a, (Norm(norm.at(over)),), DEPTH):
                yield Line(scale, product(slack, spread)).of(floor.line)


def _is_log_share(side: Side, entry: Entry, over: tuple[SymTerm, ...]) -> bool:
    """Whether it is x - log(sum(exp(x))) over these indices, perhaps with x shifted."""
    if (entry := side.seen(entry)).op != "sub":
        return False
    x, level = entry.operands[0], side.seen(entry.operands[1])
    if level.op == "add":
        x, level = make("sub", x, level.operands[1]), side.seen(level.operands[0])
    if level.op != "log" or set(over) & set(level.free):
        return False
    total = side.seen(level.operands[0])
    is_whole = total.op == "sum" and total.extents == list(map(terms.extent_of, over))
    return is_whole and side.same(total.item(over), make("exp", x))
