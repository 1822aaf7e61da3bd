"""Bounds on sums, in any order of their items, and on the other reductions."""

from __future__ import annotations

import math
from math import inf
from typing import NamedTuple

from .entries import INTEGERS, Adding, Entry, fresh
from .numbers import errors, spans
from .numbers.errors import NONE, UNKNOWN, Bounds, Error
from .numbers.spans import Span, above, between, product, quotient
from .relations.norms import mass
from .relations.sides import Knowledge, Side
from .relations.witnesses import witnesses


def bounds(known: Knowledge, entry: Entry) -> Bounds:
    item = known.of(entry.table.operands[0])
    computed, exact = Side(known, False), Side(known, True)
    if entry.op not in ("sum", "mean"):
        value = _extreme(computed, entry)
        if item.error == NONE:
            return errors.exactly(value)
        if item.exact == spans.ANYTHING:
            return Bounds(value, spans.ANYTHING, UNKNOWN)
        return Bounds(value, _extreme(exact, entry), UNKNOWN if item.value.nan else item.error)
    total = _total(computed, entry)
    if item.error == NONE and _is_exact(computed, entry) and not total.overflows:
        return errors.exactly(_total(exact, entry).span)
    if item.exact == spans.ANYTHING:
        return Bounds(total.span, spans.ANYTHING, UNKNOWN)
    meant = _total(exact, entry)
    is_lost = total.overflows or total.span.nan or meant.span.nan or not item.error.is_known
    error = UNKNOWN if is_lost else _error(computed, entry, item, total, meant)
    return Bounds(total.span, meant.span, error)


def _extreme(side: Side, entry: Entry) -> Span:
    items, count = side.span(entry.table.operands[0]), side.count(entry.extents)
    is_upper = entry.op in ("greatest", "any")
    found = items
    for witness in witnesses(side, entry) if items.only is None else ():
        found = found.within(witness.low, inf) if is_upper else found.within(-inf, witness.high)
    if entry.op in ("any", "all") and count.low == 0:
        found |= spans.truths(not is_upper, is_upper)
    return found.with_nan(items.nan)


class _Total(NamedTuple):
    span: Span
    mass: float  # of the finite items; for a mean, of each on average
    overflows: bool = False


def _total(side: Side, entry: Entry) -> _Total:
    at = fresh(entry.extents, entry)
    items, count = side.span(entry.item(at)), side.count(entry.extents)
    is_mean, finite = entry.op == "mean", items.finite
    found = spans.span([(end, end) for end in (-inf, inf) if items.has(end)], items.nan)
    if count.low == 0:
        found |= spans.NAN if is_mean else spans.FALSE
    count = count.within(1, inf)
    if not finite.pieces or not count.pieces:
        return _Total(found.with_nan(found.has(inf) and found.has(-inf)), 0)
    whole = min(product(count.high, finite.size), mass(side, entry.item(at), at, 1))
    most = product(whole, above(1 + side.drift(entry))) if side.drift(entry) else whole
    each = between(-_highest(side, entry, -finite.low), _highest(side, entry, finite.high))
    sums = spans.multiply(each, between(count.low, count.high)).within(-most, most)
    format = None if side.is_exact else entry.data.stored or entry.data.format
    beyond = [format.nearest(end) for end in (sums.low, sums.high)] if format else []
    overflows = [(end, end) for end in beyond if math.isinf(end)]
    if is_mean:
        most, whole = quotient(most, count.low), min(finite.size, quotient(whole, count.low))
        sums = each.within(-most, most)
    if format and 0 < finite.size < format.least_normal:
        # Wide products of 0.3 times the least float16 add up to 0.9, which is stored as 1.
        slack = product(1 if is_mean else count.high, format.least)
        sums = between(sums.low - slack * (finite.low < 0), sums.high + slack * (finite.high > 0))
    if finite.low >= 0:
        sums &= _from_one_item(side, entry, finite, count.high if is_mean else 1)
    found |= sums | spans.span(overflows)
    clash = found.has(inf) and found.has(-inf) and count.high > 1
    return _Total(found.with_nan(clash), whole, bool(overflows))


def _highest(side: Side, entry: Entry, end: float) -> float:
    """Items up to `end` have a computed sum of at most their number times this.

    Rounding is monotone, so that is `end` itself if all its multiples are exact."""
    drift = side.drift(entry)
    if not drift or not end or math.isinf(end):
        return end
    format = entry.data.stored or entry.data.format
    odd = abs(end).as_integer_ratio()[0]
    odd //= odd & -odd
    if odd * side.count(entry.extents).high <= 2**format.digits and abs(end) >= format.least_normal:
        return end
    return (
        product(end, above(1 + drift))
        if end > 0
        else min(0, end + above(product(-end, drift)) * 1.001)
    )


def _from_one_item(side: Side, entry: Entry, items: Span, divisor: float) -> Span:
    """Adding numbers from 0 up never gives less than any of them."""
    least = max([items.low, *(witness.low for witness in witnesses(side, entry))])
    nonzero = items.pieces[1][0] if items.pieces[0] == (0, 0) and items.size else items.low
    found = between(max(least, nonzero), inf) | (spans.FALSE if least <= 0 else spans.EMPTY)
    if format := not side.is_exact and (entry.data.stored or entry.data.format):
        ends = ((format.down(low), high) for low, high in found.pieces)
        found = spans.span((max(low, format.least) if high else low, high) for low, high in ends)
        found |= spans.FALSE if format.down(least) <= 0 else spans.EMPTY
    return spans.divide(found, between(1.0, divisor)).numbers if divisor > 1 else found


def _is_exact(side: Side, entry: Entry) -> bool:
    """Whether it counts, and every count is a number of its format."""
    adding: Adding = entry.data
    item = entry.table.operands[0]
    if (format := adding.stored or adding.format) is None:
        return True
    items = side.span(item)
    is_whole = side.seen(item).table.holds == INTEGERS or all(
        low == high and float(low).is_integer() for low, high in items.pieces
    )
    return is_whole and product(items.size, side.count(entry.extents).high) <= 2**format.digits


def _error(side: Side, entry: Entry, item: Bounds, total: _Total, meant: _Total) -> Error:
    count = 1.0 if entry.op == "mean" else side.count(entry.extents).high
    drift = 0.0 if _is_exact(side, entry) else side.drift(entry)
    absolute, relative, floor = item.error
    flushed = product(count, entry.data.format.least_normal) if entry.data.flushes else 0.0
    floor = product(count, floor)
    absolute = min(product(count, absolute), floor + product(relative, meant.mass))
    absolute += product(drift, total.mass) + flushed
    if item.exact.low >= 0 or item.exact.high <= 0:
        relative += product(drift, 1 + relative)
        return errors.error(absolute, relative, product(floor, 1 + drift) + flushed)
    return errors.error(absolute)
