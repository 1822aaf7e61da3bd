"""Bounds on what a loop over a size carries, which hold before and after every step."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from math import inf

from symcheck.language.formats import FORMATS

from ..graph import Node
from ..symbolic.terms import SymTerm
from .analysis import joined
from .numbers import errors, spans
from .numbers.errors import UNKNOWN, Bounds
from .numbers.spans import ANYTHING, EMPTY, Span, above, between, product
from .values import NoRule

Named = Sequence[tuple[str, Node]]
State = dict[str, Bounds]
_Ranges = dict[tuple[str, str], Span]  # by a name, and "value", "exact" or "error"

# By how much a bound that is still moving is moved further, in each round.
_LEAPS = (1, 1, 2, 2, 4, 4, 16, 16, 256, 256, 2.0**12, 2.0**24, 2.0**48, inf, inf, inf)
_NARROWINGS = 3


class Loop:
    """`reader` gives the bounds of a step's nodes, from those of what is carried into it."""

    def __init__(
        self,
        starts: Named,
        nexts: Named,
        reader: Callable[[State], Callable[[Node], Bounds]],
        steps: float,
    ) -> None:
        self.nexts, self.reader, self.steps = nexts, reader, steps
        self.names = list(dict.fromkeys(name for name, _ in (*starts, *nexts)))
        read = reader({})
        self.starts = [(name, read(node)) for name, node in starts]

    def invariant(self, has_errors: bool) -> State:
        """The ranges come first, since an error grows with the sizes of the numbers."""
        known = self._solved({}, "value")
        if known is None:
            raise NoRule("a loop whose values keep growing")
        for part in ("exact", "error") if has_errors else ():
            known = self._solved(known, part) or known
        return self._state(known)

    def _solved(self, settled: _Ranges, part: str) -> _Ranges | None:
        def ranges(pairs: Sequence[tuple[str, Bounds]]) -> _Ranges:
            found = {(name, part): EMPTY for name in self.names}
            for name, bounds in pairs:
                found[name, part] |= _part(bounds, part)
            return found

        def step(before: _Ranges) -> _Ranges:
            return ranges([*self.starts, *self._after(self._state(settled | before))])

        known = ranges(self.starts)
        for leap in _LEAPS:
            after = step(known)
            if all(_is_within(span, known[key]) for key, span in after.items()):
                for _ in range(_NARROWINGS if after != known else 0):
                    after = step(after)
                return settled | after
            known = {key: _widened(known[key], span, leap) for key, span in after.items()}
        return None

    def _state(self, ranges: _Ranges) -> State:
        def bounds(name: str) -> Bounds:
            most = max(ranges.get((name, "error"), spans.NATURALS).high, 0)
            error = errors.error(most) if most < inf else UNKNOWN
            return Bounds(ranges[name, "value"], ranges.get((name, "exact"), ANYTHING), error)

        return {name: bounds(name) for name in self.names}

    def _after(self, before: State) -> list[tuple[str, Bounds]]:
        """A total has a bound from the number of steps, if all its items have one."""
        read, found = self.reader(before), []
        for name in dict.fromkeys(name for name, _ in self.nexts):
            paths = [
                node for own, node in self.nexts if own == name and not _is_carried(node, name)
            ]
            after = joined(map(read, paths))
            items = {node: item for node in paths if (item := _added_item(name, node))}
            if items:
                starts = [bounds for own, bounds in self.starts if own == name]
                start = joined([*starts, *(read(node) for node in paths if node not in items)])
                dtype = next(iter(items)).dtype
                total = total_of(start, joined(map(read, items.values())), self.steps, dtype)
                error = min(after.error, total.error)
                after = Bounds(after.value & total.value, after.exact & total.exact, error)
            found.append((name, after))
        return found


def _part(bounds: Bounds, part: str) -> Span:
    if part == "error":
        return between(0.0, bounds.error.absolute)
    return bounds.value if part == "value" else bounds.exact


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


def _is_carried(node: object, name: str) -> bool:
    return isinstance(node, Node) and node.primitive == "carried" and node.args[0] == name


def _added_item(name: str, node: Node) -> Node | None:
    """The `item` of `total = total + item`."""
    if node.primitive != "add" or getattr(node.keywords["alpha"], "value", None) != 1:
        return None
    for own, item in (node.args, node.args[::-1]):
        is_alike = isinstance(item, Node) and item.dtype == node.dtype and node.dtype in FORMATS
        if _is_carried(own, name) and is_alike and own.dtype == node.dtype:
            return item  # type: ignore[no-any-return]
    return None


def most_steps(name: str, nexts: Named, span_of: Callable[[SymTerm], Span]) -> float:
    """The length of the loop that carries this name, if some value tells its step."""
    step = f"{name.rpartition('#')[0]}#{name.rpartition('#')[2].partition('.')[0]}.step"
    pending, seen = [part for _, node in nexts for part in node.exact.entry.parts], set()
    for term in pending:
        if term.op == "input" and term.data[0] == step:
            return span_of(term.args[0]).high
        if term not in seen:
            seen.add(term)
            pending += term.args
    return inf


def total_of(start: Bounds, item: Bounds, steps: float, dtype: str) -> Bounds:
    """Of a start and up to so many items, each added with one rounding."""
    format = FORMATS[dtype]

    def total(first: Span, items: Span, drift: float) -> Span:
        if not (first.is_finite and items.is_finite and math.isfinite(steps)):
            return ANYTHING
        below, up = (
            above(product(max(a, 0) + product(max(b, 0), steps), above(1 + drift)))
            for a, b in ((-first.low, -items.low), (first.high, items.high))
        )
        return between(-below, up)

    drift = product(steps, format.unit)
    value, exact = total(start.value, item.value, drift), total(start.exact, item.exact, 0)
    if value.size >= format.largest:
        return Bounds(ANYTHING, exact, UNKNOWN)
    mass = start.value.size + product(steps, item.value.size)
    error = start.error.absolute + product(steps, item.error.absolute) + product(drift, mass)
    return Bounds(value, exact, errors.error(error))
