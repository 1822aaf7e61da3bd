"""Comparisons that survive rounding because it is monotone, such as x <= x.max()."""

from __future__ import annotations

from math import inf

from ..entries import Entry, fits, fresh
from ..numbers import spans
from .sides import Side

_DEPTH = 10


def at_most(side: Side, a: Entry, b: Entry, depth: int = _DEPTH) -> bool:
    """Whether a <= b, wherever neither is NaN."""
    key = "at_most", side.is_exact, a, b
    if key not in side.known.memo:
        side.known.memo[key] = depth > 0 and _at_most(side, side.seen(a), side.seen(b), depth - 1)
    return side.known.memo[key]  # type: ignore[no-any-return]


def _at_most(side: Side, a: Entry, b: Entry, depth: int) -> bool:
    def below(x: Entry, y: Entry) -> bool:
        return at_most(side, x, y, depth)

    if side.span(a).high <= side.span(b).low or side.same(a, b):
        return True
    if a.op == b.op == "round" and a.data == b.data and a.data.is_nearest:
        if below(a.operands[0], b.operands[0]):
            return True
    elif a.op == b.op and a.op in ("add", "sub", "mul", "div"):
        (x, y), (u, v) = a.operands, b.operands
        if side.same(y, v) and (a.op in ("add", "sub") or side.span(y).low > 0) and below(x, u):
            return True
    elif (a.op, b.op) == ("least", "greatest") and a.extents == b.extents:
        at = fresh(a.extents, a, b)
        return below(a.item(at), b.item(at))
    return any(below(x, b) for x in _beyond(side, a, b, 1)) or any(
        below(a, y) for y in _beyond(side, b, a, -1)
    )


def _beyond(side: Side, entry: Entry, other: Entry, direction: int) -> list[Entry]:
    """For direction 1, entries x for which x <= other shows entry <= other; -1 is its mirror."""
    if entry.table.bound:
        extreme = "least" if direction > 0 else "greatest"
        items = [entry.item(at) for at in side.positions(entry.extents, other)]
        if entry.op == "sum" and direction < 0:  # a sum of numbers from 0 up is at least each
            format = None if side.is_exact else entry.data.stored or entry.data.format
            is_held = format is None or fits(other.table.holds, format)
            return items if is_held and side.span(entry.table.operands[0]).low >= 0 else []
        return items if entry.op == extreme else []
    operands = list(entry.operands)
    match entry.op:
        case "round" if not entry.data.ulps and fits(other.table.holds, entry.data.format):
            return operands
        case "min" | "max" if (entry.op == "min") == (direction > 0):
            return operands
        case "abs" if direction < 0:
            return operands
        case "add":
            signs = [side.span(x) if direction < 0 else -side.span(x) for x in operands]
            return [x for x, rest in zip(operands, signs[::-1], strict=True) if rest.low >= 0]
        case "sub":
            taken = side.span(operands[1])
            return operands[:1] if (taken if direction > 0 else -taken).low >= 0 else []
        case "mul" if direction > 0 and all(side.span(x).low >= 0 for x in operands):
            pairs = zip(operands, operands[::-1], strict=True)
            return [x for x, factor in pairs if side.span(factor).high <= 1]
    return []


def distance(side: Side, a: Entry, b: Entry, depth: int = _DEPTH) -> float:
    """A bound on abs(a - b), for two ways to round one formula, such as two means of one row."""
    if side.same(a, b):
        return 0.0
    a, b = side.seen(a), side.seen(b)
    if side.is_exact or not depth or not (side.span(a).is_finite and side.span(b).is_finite):
        return inf
    for x, y in ((a, b), (b, a)):
        if x.op == "round":
            step = spans.product(x.data.relative, side.span(x.operands[0]).size) + x.data.tiny
            return spans.above(step + distance(side, x.operands[0], y, depth - 1))
    if a.op == b.op == "sub" and side.same(a.operands[0], b.operands[0]):
        return distance(side, a.operands[1], b.operands[1], depth - 1)
    if a.op == b.op == "mean" and a.extents == b.extents and not (a.data.flushes or b.data.flushes):
        at = fresh(a.extents, a, b)
        if side.same(a.item(at), b.item(at)):
            return spans.product(side.drift(a) + side.drift(b), side.span(a.item(at)).size)
    return inf
