"""What follows about the parts of an expression from a set that it is known to be in."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf, nextafter
from typing import NamedTuple

from symcheck.language.formats import Format

from ...symbolic import terms
from ...symbolic.terms import SymTerm
from ..entries import INTEGERS, Entry, Holds, fits, make
from ..numbers import functions, integers, spans
from ..numbers.errors import NONE
from ..numbers.rounding import held
from ..numbers.spans import FALSE, NUMBERS, TRUE, Span, between
from .sides import Side

_DEPTH = 24


class Finding(NamedTuple):
    entry: Entry
    span: Span
    every: tuple[SymTerm, ...] = ()  # the indices of the reductions that were opened
    some: bool = False  # the span is that of one item of the entry, a reduction


def implied(
    side: Side, entry: Entry, span: Span, every: tuple[SymTerm, ...] = (), depth: int = _DEPTH
) -> Iterator[Finding]:
    known = side.span(entry)
    span = _held(side, entry, span & known)
    if span == known and not known.is_empty:
        return
    yield Finding(entry, span, every)
    if not depth or span.is_empty:
        return
    if entry.table.bound:
        yield from _of_reduction(side, entry, span, every, depth - 1)
    elif entry.op in ("and", "or") and span.only == (entry.op == "or"):
        options = [implied(side, part, span, every, depth - 1) for part in entry.operands]
        yield from _in_common(*options)
    else:
        for part, inner in _of_operands(side, entry, span):
            yield from implied(side, part, inner, every, depth - 1)


def _in_common(first: Iterator[Finding], second: Iterator[Finding]) -> Iterator[Finding]:
    """One of two conditions holds, as in (y == 0) | (y == 1)."""
    options: list[dict[Finding, Span]] = [{}, {}]
    for known, findings in zip(options, (first, second), strict=True):
        for finding in (each for each in findings if not each.some):
            key = finding._replace(span=spans.EMPTY)
            known[key] = known.get(key, spans.ANYTHING) & finding.span
    for key, span in options[0].items():
        if key in options[1]:
            yield key._replace(span=span | options[1][key])


def _holds(side: Side, entry: Entry) -> Holds:
    is_computed = not side.is_exact or side.known.of(entry).error == NONE
    return entry.table.holds if is_computed or entry.table.holds == INTEGERS else None


def _held(side: Side, entry: Entry, span: Span) -> Span:
    holds = _holds(side, entry)
    if holds == INTEGERS:
        return integers.whole_numbers(span)
    return held(holds, span) if isinstance(holds, Format) else span


def _without(side: Side, entry: Entry, span: Span, number: float) -> Span:
    """No double lies between `number` and the next, but an exact real may."""
    if _holds(side, entry) is None:
        return Span(tuple(piece for piece in span.pieces if piece != (number, number)), span.nan)
    below = span.within(-inf, nextafter(number, -inf)) if number > -inf else spans.EMPTY
    up = span.within(nextafter(number, inf), inf) if number < inf else spans.EMPTY
    return (below | up).with_nan(span.nan)


def _of_reduction(
    side: Side, entry: Entry, span: Span, every: tuple[SymTerm, ...], depth: int
) -> Iterator[Finding]:
    start = 1 + max((index.data for index in (*every, *entry.free)), default=-1)
    at = tuple(terms.index(start + k, extent) for k, extent in enumerate(entry.extents))
    item = entry.item(at)
    each, some = None, None
    if span.nan:
        return
    if entry.op in ("any", "all") and span.only is not None:
        each, some = (span, None) if span.only == (entry.op == "all") else (None, span)
    elif entry.op in ("greatest", "least"):
        each = between(-inf, span.high) if entry.op == "greatest" else between(span.low, inf)
        some = span
    elif entry.op in ("sum", "mean") and side.span(item).low >= 0:
        each = (
            between(0.0, span.high)
            if entry.op == "sum" and not side.drift(entry) and side.is_exact
            else None
        )
        some = _without(side, item, side.span(item), 0) if span.low > 0 else None
    if each is not None:
        yield from implied(side, item, each, (*every, *at), depth)
    if some is not None:
        yield Finding(entry, some, every, some=True)


def _of_operands(side: Side, entry: Entry, span: Span) -> Iterator[tuple[Entry, Span]]:
    operands = entry.operands
    ranges = [side.span(operand) for operand in operands]
    only = span.only
    if entry.op in ("lt", "le", "eq") and only is not None:
        yield from _of_comparison(side, entry.op, operands, bool(only))
    elif entry.op in ("and", "or") and only is not None:
        yield from ((operand, span) for operand in operands)
    elif entry.op == "not" and only is not None:
        yield operands[0], FALSE if only else TRUE
    elif entry.op == "isnan" and only is not None:
        yield operands[0], spans.NAN if only else NUMBERS
    elif entry.op == "neg":
        yield operands[0], -span
    elif entry.op == "abs":
        yield operands[0], span | -span
    elif entry.op == "round":
        yield operands[0], span if side.is_exact or side.is_idle(entry) else _unrounded(entry, span)
    elif entry.op == "square":
        root = functions.raised(span.within(0, inf), 0.5)
        yield operands[0], (root | -root).with_nan(span.nan)
    elif entry.op == "power" and entry.data == 0.5 and not span.nan:
        yield operands[0], spans.square(span) | spans.point(-inf)
    elif entry.op in ("max", "min") and not span.nan:
        side_of = between(-inf, span.high) if entry.op == "max" else between(span.low, inf)
        yield from ((operand, side_of) for operand in operands)
    elif len(operands) == 2 and all(each.is_finite for each in ranges) and not span.nan:
        x, y = ranges
        if entry.op in ("add", "sub"):
            yield operands[0], spans.add(span, y if entry.op == "sub" else -y)
            yield operands[1], spans.add(x, -span) if entry.op == "sub" else spans.add(span, -x)
        elif entry.op == "div" and not y.has(0):
            yield operands[0], spans.multiply(span, y)
        elif entry.op == "mul":
            pairs = zip(operands, (y, x), strict=True)
            yield from ((a, spans.divide(span, b)) for a, b in pairs if not b.has(0))


def _unrounded(entry: Entry, span: Span) -> Span:
    rounding = entry.data
    edge = rounding.format.largest * (1 - 2 * rounding.relative)
    before = spans.widened(span, 2 * rounding.relative, 2 * rounding.tiny)
    before |= spans.span([(edge, inf)] * span.has(inf) + [(-inf, -edge)] * span.has(-inf))
    return before.within(0 if span.low > 0 else -inf, 0 if span.high < 0 else inf).with_nan(
        span.nan
    )


def _of_comparison(
    side: Side, op: str, operands: tuple[Entry, ...], holds: bool
) -> Iterator[tuple[Entry, Span]]:
    a, b = operands
    if op == "eq":
        for x, y in ((a, b), (b, a)):
            other = side.span(y)
            if holds:
                yield x, other.numbers
            elif other.only is not None:
                yield x, _without(side, x, side.span(x), other.only)
        return
    small, large = (a, b) if holds else (b, a)
    is_strict = (op == "lt") == holds
    for x, y, direction in ((small, large, 1), (large, small, -1)):
        other = side.span(y)
        if holds or not other.nan:
            end = other.high if direction > 0 else other.low
            found = side.span(x) & between(*sorted((end, -direction * inf))).with_nan(not holds)
            yield x, _without(side, x, found, end) if is_strict else found
    if all(side.span(x).only is None and side.span(x).is_finite for x in operands):
        gap = between(_least_gap(side, a, b) if is_strict else 0.0, inf)
        yield make("sub", large, small), gap
        yield make("sub", small, large), -gap


def _least_gap(side: Side, a: Entry, b: Entry) -> float:
    first, second = _holds(side, a), _holds(side, b)
    if first is None or not (fits(first, second) and fits(second, first)):
        return 0.0
    return first.least if isinstance(first, Format) else 1.0
