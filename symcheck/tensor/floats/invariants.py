"""Ranges for what a loop over a size carries, which hold before and after every step."""

from __future__ import annotations

import math
from collections.abc import Callable
from math import inf

from ..graph import Node
from ..symbolic import terms
from . import spans
from .spans import EMPTY, Span, between

Ranges = dict[str, Span]

# By how much a bound that is still moving is moved further, in each round.
_LEAPS = (1, 1, 2, 2, 4, 4, 16, 16, 256, 256, 2.0**12, 2.0**24, 2.0**48, inf, inf, inf)
_NARROWINGS = 3


def invariant(starts: Ranges, step: Callable[[Ranges], Ranges]) -> Ranges | None:
    """`step` gives the ranges after a step from those before it.

    A total in floating point has one too, as it stops growing once its items are too small."""
    known = starts
    for leap in _LEAPS:
        after = _joined(starts, step(known))
        if all(_is_within(span, known.get(name, EMPTY)) for name, span in after.items()):
            for _ in range(_NARROWINGS):
                after = _joined(starts, step(after))
            return after
        known = {name: _widened(known.get(name, EMPTY), span, leap) for name, span in after.items()}
    return None


def _joined(first: Ranges, second: Ranges) -> Ranges:
    return {name: first.get(name, EMPTY) | second.get(name, EMPTY) for name in first | second}


def _is_within(inner: Span, outer: Span) -> bool:
    covered = all(
        any(a <= low and high <= b for a, b in outer.pieces) for low, high in inner.pieces
    )
    return covered and outer.nan >= inner.nan


def _widened(old: Span, new: Span, leap: float) -> Span:
    both = old | new
    finite = both.finite
    if not finite.pieces or not old.finite.pieces:
        return both

    def moved(end: float, before: float) -> float:
        return end if end <= before or leap == 1 else end * leap if end > 0 else 0.0

    return both | between(-moved(-finite.low, -old.finite.low), moved(finite.high, old.finite.high))


def added_item(name: str, node: Node) -> Node | None:
    """The `item` of `total = total + item`."""
    if node.primitive != "add" or getattr(node.keywords["alpha"], "value", None) != 1:
        return None
    for own, item in (node.args, node.args[::-1]):
        is_own = isinstance(own, Node) and own.primitive == "carried" and own.args[0] == name
        if is_own and isinstance(item, Node) and item.dtype == node.dtype == own.dtype:
            return item
    return None


def most_steps(name: str, item: Node, span_of: Callable[[terms.Term], Span]) -> float:
    """The length of the loop, if the item tells its step."""
    step = f"{name.rpartition('#')[0]}#{name.rpartition('#')[2].partition('.')[0]}.step"
    pending, seen = list(item.exact.entry.parts), set()
    for term in pending:
        if term.op == "input" and term.data[0] == step:
            return span_of(term.args[0]).high
        if term not in seen:
            seen.add(term)
            pending += term.args
    return inf


def total(start: Span, items: Span, steps: float, unit: float) -> Span:
    """Of a start and up to so many items, each added with one rounding."""
    if not (start.is_finite and items.is_finite and math.isfinite(steps)):
        return spans.ANYTHING
    growth = spans.above(1 + (steps + 1) * unit)
    ends = (
        max(a, 0) + spans.product(max(b, 0), steps)
        for a, b in ((-start.low, -items.low), (start.high, items.high))
    )
    below, up = (spans.above(spans.product(end, growth)) for end in ends)
    return between(-below, up)


def by_name(pairs: list[tuple[str, Node]], span: Callable[[Node], Span]) -> Ranges:
    found: dict[str, Span] = {}
    for name, node in pairs:
        found[name] = found.get(name, EMPTY) | span(node)
    return found
