"""An expression read as PyTorch computes it, or as its exact value."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple, Protocol

from ...symbolic import terms
from ...symbolic.signs import in_range
from ...symbolic.terms import SymTerm
from ..entries import INTEGERS, Adding, Entry, fits, fresh
from ..numbers import integers, spans
from ..numbers.errors import NONE, Bounds
from ..numbers.rounding import Rounding
from ..numbers.spans import Span

_MOST_INSTANCES = 12
_DEPTH = 40  # of a comparison of two expressions
_COMMUTING = ("add", "mul", "max", "min", "eq", "and", "or")


class Fact(NamedTuple):
    """For all values of its indices, the entry is in the set. With `some`, it is a reduction,
    and one of its items is."""

    entry: Entry
    span: Span
    is_exact: bool
    some: bool = False


class Knowledge(Protocol):
    is_thorough: bool
    terms: dict[SymTerm, Span]
    equals: dict[tuple[Entry, bool], Entry]  # on the exact side, or on the other
    facts: list[Fact]
    memo: dict[object, Any]

    def of(self, entry: Entry) -> Bounds: ...

    def given(
        self,
        side: Side,
        found: Iterable[tuple[Entry, Span]],
        equal: tuple[Entry, Entry] | None = None,
    ) -> Knowledge: ...


@dataclass(frozen=True, slots=True)
class Side:
    known: Knowledge
    is_exact: bool

    def span(self, entry: Entry) -> Span:
        found = self.known.of(entry)
        return found.exact if self.is_exact else found.value

    def count(self, extents: Sequence[SymTerm]) -> Span:
        count = integers.span_of(terms.mul(*extents), self.known.terms) & spans.NATURALS
        is_short = any(integers.span_of(each, self.known.terms).low < 0 for each in extents)
        return count | spans.FALSE if is_short else count  # as for range(n - 1)

    def seen(self, entry: Entry) -> Entry:
        """Past the roundings that change nothing, and the choices that are settled."""
        while True:
            if entry.op == "round" and (self.is_exact or self.is_idle(entry)):
                entry = entry.operands[0]
            elif entry.op == "choose" and (test := self.span(entry.operands[0]).only) is not None:
                entry = entry.operands[1 if test else 2]
            elif self.known.equals and (entry, self.is_exact) in self.known.equals:
                return self.known.equals[entry, self.is_exact]
            else:
                return entry

    def is_idle(self, entry: Entry) -> bool:
        """Whether a rounding is of numbers that its format holds."""
        rounding: Rounding = entry.data
        (operand,) = entry.operands
        if rounding.ulps:
            return False
        x, format = self.known.of(operand).value, rounding.format
        if operand.table.holds == INTEGERS:
            return x.size <= 1 << format.digits
        if operand.op == "choose" and fits(self.seen(operand).table.holds, format):
            return True
        return all(low == high == format.nearest(low) for low, high in x.pieces)

    def drift(self, entry: Entry) -> float:
        """The error of a sum, as a share of the sizes of its items added up."""
        adding: Adding = entry.data
        if self.is_exact or adding.format is None:
            return 0.0
        steps = max(self.count(entry.extents).high - 1, 0)
        drift = spans.product(steps, adding.format.unit)
        if adding.stored and steps:
            drift += 3 * adding.stored.unit * (1 + drift)
        return spans.above(drift)

    def same(self, a: Entry, b: Entry, depth: int = _DEPTH) -> bool:
        """Whether the two are one number, or both NaN."""
        if a == b:
            return True
        key = "same", self.is_exact, a, b
        if key not in self.known.memo:
            self.known.memo[key] = depth > 0 and self._same(self.seen(a), self.seen(b), depth - 1)
        return self.known.memo[key]  # type: ignore[no-any-return]

    def _same(self, a: Entry, b: Entry, depth: int) -> bool:
        if a == b:
            return True
        if not a.table.operands or not b.table.operands:
            only = self.span(a).only
            is_one = a.op == b.op == "term" and a.term is b.term
            return is_one or (only is not None and only == self.span(b).only)
        if a.op != b.op or a.extents != b.extents:
            return False
        is_alike = a.table.is_repeatable and a.data == b.data
        if not is_alike and not (self.is_exact and a.op in ("sum", "mean")):
            return False
        if a.table.bound:
            at = fresh(a.extents, a, b)
            return self.same(a.item(at), b.item(at), depth)
        orders = [b.operands, b.operands[::-1]] if a.op in _COMMUTING else [b.operands]
        return any(
            all(self.same(x, y, depth) for x, y in zip(a.operands, other, strict=True))
            for other in orders
        )

    def positions(self, extents: Sequence[SymTerm], near: Entry) -> Iterator[tuple[SymTerm, ...]]:
        """Positions within these extents, made of what `near` is read at."""
        known = dict.fromkeys([*near.position, *near.free])
        options = [[term for term in known if in_range(term, extent)] for extent in extents]
        return islice(product(*options), _MOST_INSTANCES)

    def instances(self, pattern: Entry, near: Entry) -> Iterator[Entry]:
        """The pattern, with its indices replaced by what `near` is read at."""
        for at in self.positions(list(map(terms.extent_of, pattern.free)), near):
            yield pattern.moved(dict(zip(pattern.free, at, strict=True)))

    def applies(self, fact: Fact, entry: Entry) -> bool:
        """Whether a fact about `entry` on some side is one about this side."""
        return fact.is_exact == self.is_exact or self.known.of(entry).error == NONE

    def stated(self, entry: Entry) -> Span:
        """What the hypotheses say of this very expression."""
        found = spans.ANYTHING
        for fact in self.known.facts:
            if fact.entry.op == entry.op and not fact.some and fact.is_exact == self.is_exact:
                instances = self.instances(fact.entry, entry)
                if any(self._is_instance(each, entry) for each in instances):
                    found &= fact.span
        return found

    def _is_instance(self, pattern: Entry, entry: Entry) -> bool:
        """It asks nothing about `entry` itself, whose bounds are being worked out."""
        if not entry.table.operands or entry.op in ("round", "choose"):
            return pattern == entry
        return self._same(pattern, entry, _DEPTH)
