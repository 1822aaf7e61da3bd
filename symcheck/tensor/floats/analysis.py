"""Works out the bounds of expressions, in general and under assumptions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from symcheck import clock

from ..symbolic import terms
from ..symbolic.terms import SymTerm
from . import operations, reductions
from .entries import Entry, Table, cone, tables_under
from .numbers import errors, integers, spans
from .numbers.errors import NONE, UNKNOWN, Bounds
from .numbers.spans import ANYTHING, EMPTY, FALSE, TRUE, Span
from .relations.implications import Finding, implied
from .relations.sides import Fact, Side

_FUEL = 300  # for one table, and for each case of a split
_REACH = 40  # how many operations above an assumption it is followed
_MOST_NESTING = 3  # of assumptions within assumptions
_SPLIT_DEPTH = 16
_EVEN_CUTS = 8
_MOST_HALVINGS = 160
_GAIN = 2.0**-12  # the share by which a halving must move an end
_NOTHING = Bounds(EMPTY, EMPTY, NONE)
_ANY = Bounds(ANYTHING, ANYTHING, UNKNOWN)


class Effort(NamedTuple):
    errors: bool = False  # else it bounds ranges alone
    splits: bool = False  # it takes an entry that both operands read range by range
    boxes: int = 1  # into how many the ranges of the sizes are cut, each analysed by itself


RANGES, ERRORS = Effort(), Effort(errors=True)


class _Knowledge:
    root: Analysis
    nesting = 0
    is_thorough = False

    def __init__(self) -> None:
        self.terms: dict[SymTerm, Span] = {}
        self.equals: dict[tuple[Entry, bool], Entry] = {}
        self.facts: list[Fact] = []
        self.memo: dict[object, Any] = {}

    def of(self, entry: Entry) -> Bounds:
        raise NotImplementedError

    def given(
        self,
        side: Side,
        found: Iterable[tuple[Entry, Span]],
        equal: tuple[Entry, Entry] | None = None,
    ) -> _Assuming:
        return _Assuming(self, side.is_exact, found, equal)

    def _where(self, is_exact: bool, entry: Entry, span: Span) -> _Assuming:
        side = Side(self, is_exact)
        findings = (each for each in implied(side, entry, span) if not each.every and not each.some)
        return self.given(side, [(each.entry, each.span) for each in findings])

    def _learn_term(self, term: SymTerm, span: Span) -> None:
        for part, found in list(integers.implied(term, span, self.terms)):
            self.terms[part] = self.terms.get(part, spans.NUMBERS) & found

    def _computed(self, entry: Entry) -> Bounds:
        match entry.op:
            case "input":
                return entry.data[1]  # type: ignore[no-any-return]
            case "constant":
                return entry.data  # type: ignore[no-any-return]
            case "term":
                return errors.exactly(integers.span_of(entry.term, self.terms))
            case "choose":
                return errors.settled(*self._chosen(entry))
        if entry.table.bound:
            return errors.settled(*reductions.bounds(self, entry))
        found = operations.bounds(self, self.root, entry)
        if not self.root.effort.errors and found.error != NONE:
            return Bounds(found.value, ANYTHING, UNKNOWN)
        return errors.settled(*found)

    def _chosen(self, entry: Entry) -> Bounds:
        test, *branches = entry.operands
        condition = self.of(test)

        def branch(is_exact: bool, outcome: Span, taken: Entry) -> Bounds:
            possible = condition.exact if is_exact else condition.value
            if not possible.has(outcome.low):
                return _NOTHING
            is_settled = possible == outcome
            if is_settled or self.nesting >= _MOST_NESTING or taken.op == "constant":
                return self.of(taken)
            return self._where(is_exact, test, outcome).of(taken)

        computed = [branch(False, *pair) for pair in zip((TRUE, FALSE), branches, strict=True)]
        found = joined(computed)
        if condition.error == NONE:
            return found
        if condition.exact == ANYTHING:
            return Bounds(found.value, ANYTHING, UNKNOWN)
        meant = joined(branch(True, *pair) for pair in zip((TRUE, FALSE), branches, strict=True))
        return Bounds(found.value, meant.exact, self._of_wrong_branch(entry, found.error))

    def _of_wrong_branch(self, entry: Entry, error: errors.Error) -> errors.Error:
        """Rounding can change a comparison only where its two sides nearly meet."""
        test, *branches = entry.operands
        test = test.operands[0] if test.op == "not" else test
        if test.op not in ("lt", "le") or self.nesting >= _MOST_NESTING or not error.is_known:
            return UNKNOWN
        varying, other = sorted(
            test.operands, key=lambda e: self.of(e).exact.low - self.of(e).exact.high
        )
        x, y = self.of(varying), self.of(other)
        if not x.error.is_known or not y.error.is_known:
            return UNKNOWN
        near = spans.widened(y.exact, 0, spans.above(x.error.absolute + y.error.absolute))
        there = self._where(True, varying, near)
        gap = spans.add(there.of(branches[0]).exact, -there.of(branches[1]).exact)
        return errors.error(error.absolute + gap.size) if gap.is_finite else UNKNOWN


def joined(cases: Iterable[Bounds]) -> Bounds:
    values, exacts, found = zip(_NOTHING, *(c for c in cases if not c.value.is_empty), strict=True)
    return Bounds(spans.joined(values), spans.joined(exacts), errors.worst(*found))


def _narrowed(bounds: Bounds, value: Span, exact: Span) -> Bounds:
    value, exact = bounds.value & value, bounds.exact & exact
    if bounds.error.absolute < inf:
        exact &= spans.widened(value, 0, bounds.error.absolute)
    return errors.settled(value, exact, bounds.error)


class Analysis(_Knowledge):
    """Raises `TimeoutError` after the deadline."""

    def __init__(self, effort: Effort = RANGES, deadline: float = inf) -> None:
        super().__init__()
        self.root, self.effort, self.deadline = self, effort, deadline
        self.is_thorough = effort != RANGES
        self.fuel = 0  # how many more entries may be worked out again under assumptions
        self.is_contradictory = False
        self.depth = 0  # of the entries that are being worked out under assumptions
        self._general: dict[Table, Bounds] = {}
        self._stated: dict[Table, list[Span]] = {}  # of every entry: as computed, and exactly

    def assume(self, condition: Entry, holds: bool = True, *, is_exact: bool = True) -> None:
        for finding in list(implied(Side(self, is_exact), condition, TRUE if holds else FALSE)):
            self._learn(finding, is_exact)
        self._general, self.memo = {}, {}

    def assume_term(self, term: SymTerm, span: Span) -> None:
        self._learn_term(term, span)
        self.is_contradictory |= integers.span_of(term, self.terms).is_empty
        self._general, self.memo = {}, {}

    def _learn(self, finding: Finding, is_exact: bool) -> None:
        entry, span, every, some = finding
        unread = [terms.extent_of(index) for index in every if index not in entry.free]
        if Side(self, True).count(unread).low < 1:  # what holds of every item of nothing
            return
        if span.is_empty and not entry.free and not some:
            self.is_contradictory = True
        if entry.op == "term":
            if not entry.free:
                self._learn_term(entry.term, span)
        elif not some and _is_general(entry):
            stated = self._stated.setdefault(entry.table, [ANYTHING, ANYTHING])
            stated[is_exact] &= span
            if entry.table.operands:
                self.facts.append(Fact(entry, span, is_exact))
        elif entry.op != "constant":
            self.facts.append(Fact(entry, span, is_exact, some))

    def of(self, entry: Entry) -> Bounds:
        table = entry.table
        if table not in self._general:
            for each in tables_under([table], self._general):
                if each not in self._general:
                    self._general[each] = self._of_table(each)
        found = self._general[table]
        if entry.position == table.variables or table.operands:
            return found
        if table.op == "term":
            return self._computed(entry)
        return self._with_facts(entry, found) if table.op == "input" and self.facts else found

    def _of_table(self, table: Table) -> Bounds:
        if clock.now() > self.deadline:
            raise TimeoutError
        entry, fuel, self.fuel = Entry(table, table.variables), self.fuel, _FUEL
        self._general[table] = _ANY  # a hypothesis that is tried on the way may hold this table
        found = self._general[table] = self._computed(entry)
        if table in self._stated:
            found = _narrowed(found, *self._stated[table])
        if self.facts and table.op not in ("constant", "term"):
            found = self._with_facts(entry, found)
        if self.effort.splits and table.op in ("add", "sub", "mul", "div", "max", "min"):
            self._general[table] = found
            for cases in self._cases(entry):
                found = errors.settled(*found & joined(cases))
        self.fuel = fuel
        return found

    def _in_case(self, case: _Assuming, entry: Entry) -> Bounds:
        self.fuel = _FUEL // 4
        return case.of(entry)

    def _with_facts(self, entry: Entry, found: Bounds) -> Bounds:
        stated = [Side(self, is_exact).stated(entry) for is_exact in (False, True)]
        return found if stated == [ANYTHING, ANYTHING] else _narrowed(found, *stated)

    def _cases(self, entry: Entry) -> Iterator[list[Bounds]]:
        """The bounds in each case of a split on what both operands read, as x in x * exp(-x)."""
        left, right = (cone(operand, _SPLIT_DEPTH) for operand in entry.operands)
        shared = [part for part in left if part in right and self.of(part).value.only is None]
        shared.sort(key=lambda part: part.table.height)
        side = Side(self, False)
        for part in shared:
            if part.op in ("max", "min"):  # it is one of its operands
                found = self.of(part).value
                if not found.nan:
                    cases = [self.given(side, [(x, found)], (x, part)) for x in part.operands]
                    yield [self._in_case(case, entry) for case in cases]
        for part in dict.fromkeys(shared[-1:] + shared[:1]):
            yield self._by_pieces(part, entry)

    def _by_pieces(self, part: Entry, entry: Entry) -> list[Bounds]:
        """The piece that gives an end is halved while that helps: exp(x) - x is nearly 1 at 0."""

        def within(piece: Span) -> Bounds:
            return self._in_case(self._where(False, part, piece), entry)

        found = {piece: within(piece) for piece in _pieces(self.of(part).value)}
        for end in (_negated_low, _high):
            for _ in range(_MOST_HALVINGS if found else 0):
                worst = max(found, key=lambda piece: end(found[piece]))
                middle, before = worst.low / 2 + worst.high / 2, end(found[worst])
                if not worst.low < middle < worst.high:
                    break
                halves = worst.within(-inf, middle), worst.within(middle, inf)
                del found[worst]
                found |= {half: within(half) for half in halves}
                if not max(end(found[half]) for half in halves) < before - _GAIN * abs(before):
                    break
        return list(found.values())


def _negated_low(bounds: Bounds) -> float:
    return -bounds.value.low


def _high(bounds: Bounds) -> float:
    return bounds.value.high


def _is_general(entry: Entry) -> bool:
    """Whether it ranges over all of its table."""
    position, variables = entry.position, entry.table.variables
    is_plain = all(index.op == "index" for index in position) and len(set(position)) == len(
        position
    )
    return is_plain and all(a.args == b.args for a, b in zip(position, variables, strict=True))


def _pieces(span: Span) -> list[Span]:
    """Even cuts, and ever finer ones towards 0."""
    finite = span.finite
    cuts = {0.0}
    if 0 < finite.size < inf:
        step = finite.high / _EVEN_CUTS - finite.low / _EVEN_CUTS
        cuts |= {finite.low + step * k for k in range(1, _EVEN_CUTS)}
        top = math.frexp(finite.size)[1] - 1
        exponents = {top, top - 1, top - 2, top - 4, top - 8, top - 16, 4, 2, 0, -2, -8, -24}
        cuts |= {sign * math.ldexp(1, e) for e in exponents for sign in (-1, 1)}
    ends = [-inf, *sorted(cut for cut in cuts if span.low < cut < span.high), inf]
    parts = [span.within(low, high) for low, high in pairwise(ends)]
    pieces = [Span((piece,)) for part in parts for piece in part.pieces]
    return [*pieces, *[spans.NAN] * span.nan]


class _Assuming(_Knowledge):
    """What holds where some entries are in some sets. It does not look into reductions."""

    def __init__(
        self,
        outer: _Knowledge,
        is_exact: bool,
        found: Iterable[tuple[Entry, Span]],
        equal: tuple[Entry, Entry] | None,
    ) -> None:
        super().__init__()
        self.outer, self.root, self.nesting = outer, outer.root, outer.nesting + 1
        self.terms, self.equals = dict(outer.terms), dict(outer.equals)
        self._assumed: dict[Entry, list[Span]] = {}
        self._known: dict[Entry, Bounds] = {}
        self._reached: dict[Table, bool] = {}
        for entry, span in found:
            if entry.op == "term":
                self._learn_term(entry.term, span)
            self._assumed.setdefault(entry, [ANYTHING, ANYTHING])[is_exact] &= span
        if equal:
            is_shared = all(outer.of(entry).error == NONE for entry in equal)
            for side in (False, True) if is_shared else (is_exact,):
                self.equals[equal[0], side] = equal[1]
        self._reached = dict.fromkeys((entry.table for entry in self._assumed), True)
        self._is_about_indices = not self._assumed or self.terms != outer.terms
        self._lowest = min((table.height for table in self._reached), default=0)
        self._highest = max((table.height for table in self._reached), default=0) + _REACH

    def _is_reached(self, table: Table) -> bool:
        if self._is_about_indices and table.is_indexed:
            return True
        if table not in self._reached:
            is_near = self._lowest < table.height <= self._highest and not table.bound
            self._reached[table] = is_near and any(
                self._is_reached(x.table) for x in table.operands
            )
        return self._reached[table]

    def of(self, entry: Entry) -> Bounds:
        if entry not in self._known:
            found = self.outer.of(entry)
            is_affordable = self.root.depth < _REACH and self.root.fuel > 0
            if is_affordable and self._is_reached(entry.table) and not entry.table.bound:
                self.root.fuel -= 1
                self._known[entry] = found
                self.root.depth += 1
                try:
                    found &= self._computed(entry)
                finally:
                    self.root.depth -= 1
            if entry in self._assumed:
                found = _narrowed(found, *self._assumed[entry])
            self._known[entry] = found
        return self._known[entry]
