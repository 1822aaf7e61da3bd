"""Quotients that are means, though the code divides a sum by a count of its own."""

from __future__ import annotations

from math import inf

from ...symbolic import terms
from ..entries import Adding, Entry, fresh, leaf, make
from ..numbers import errors, integers, spans
from ..numbers.errors import NONE
from ..numbers.rounding import Rounding
from ..numbers.spans import above, product, quotient
from .norms import lines
from .sides import Side


def _unrounded(side: Side, entry: Entry) -> tuple[Entry, list[Rounding]]:
    """With the roundings on top of it, the last one first."""
    roundings = []
    while (entry := side.seen(entry)).op == "round":
        roundings.append(entry.data)
        entry = entry.operands[0]
    return entry, roundings


def as_mean(side: Side, entry: Entry) -> Entry | None:
    """A sum of n items over n - 1 is their mean times a ratio that is at most 2."""
    divisor = side.seen(entry.operands[1])
    if divisor.op != "term" or divisor.free or not side.span(entry.operands[0]).is_finite:
        return None
    total, roundings = _unrounded(side, entry.operands[0])
    if total.op != "sum" or side.count(total.extents).low < 1 or side.span(divisor).low < 1:
        return None
    share = integers.ratio(terms.mul(*total.extents), divisor.term, side.known.terms)
    at = fresh(total.extents, total)
    mean = make("mean", total.item(at), data=total.data, bound=at)
    for each in reversed(roundings):
        loose = Rounding(each.format, max(each.ulps, 0.5), is_optional=True)
        mean = make("round", mean, data=loose)
    return make("mul", mean, leaf("constant", errors.exactly(share)))


def error_of_masked_mean(side: Side, entry: Entry, size: float) -> float:
    """Of `(x * mask).sum() / mask.sum()`: an item that the mask drops has no error.

    `size` bounds the exact quotient."""
    top, divisor = map(side.known.of, entry.operands)
    total, roundings = _unrounded(side, entry.operands[0])
    if total.op != "sum" or total.data.flushes or top.error.absolute == inf or divisor.share >= 1:
        return inf
    at = fresh(total.extents, total, entry.operands[1])
    item, least = side.known.of(total.item(at)), divisor.value.least_size
    growth, tiny = 1 + side.drift(total), 0.0
    for each in reversed(roundings):
        growth, tiny = growth * (1 + each.relative), 2 * tiny + each.tiny
    each_kept = item.error.absolute + product(above(growth) - 1, item.value.size)
    kept = [
        scale + quotient(slack, least)
        for mask in _masks(side, total.item(at))
        for scale, slack in lines(
            side, make("sum", mask, data=Adding(), bound=at), entry.operands[1]
        )
    ]
    of_divisor = product(size, divisor.share / (1 - divisor.share))
    return above(product(min(kept, default=inf), each_kept) + quotient(tiny, least) + of_divisor)


def _masks(side: Side, item: Entry) -> list[Entry]:
    """Entries that are exactly 0 or 1, and that make the item 0 where they are."""
    item, roundings = _unrounded(side, item)
    found = list(item.operands) if item.op == "mul" else []
    if item.op == "choose":
        test, *branches = item.operands
        negated = test.operands[0] if test.op == "not" else make("not", test)
        zeros = [side.known.of(each) == errors.exactly(spans.FALSE) for each in branches]
        found = [negated] * zeros[0] + [test] * zeros[1]
    if any(each.ulps for each in roundings) or not side.span(item).is_finite:
        return []
    flags = (each for each in found if side.span(each) | spans.EITHER == spans.EITHER)
    return [each for each in flags if side.known.of(each).error == NONE]
