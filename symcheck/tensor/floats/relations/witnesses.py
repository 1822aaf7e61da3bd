"""Items that a reduction surely has. The sum in a softmax is at least 1 by one of them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, permutations

from ...symbolic import scalars, terms
from ...symbolic.signs import in_range
from ...symbolic.terms import ZERO, SymTerm
from ..entries import Entry, cone, fresh, of_term, tables_under
from ..numbers import spans
from ..numbers.spans import Span
from .implications import implied
from .sides import Side

_DEPTH = 24
_MOST_ORDERS = 6


def witnesses(side: Side, entry: Entry) -> Iterator[Span]:
    """For each, some item of the reduction is in that set, if it has any items."""
    at = fresh(entry.extents, entry)
    item = entry.item(at)
    yield from _at_extremes(side, item, at)
    if item.table.is_indexed:
        yield from _at_special_indices(side, entry, item, at)
    yield from _from_hypotheses(side, entry, item, at)


def _axes_like(extents: list[SymTerm], at: tuple[SymTerm, ...]) -> Iterator[tuple[SymTerm, ...]]:
    orders = permutations(at, len(extents))
    fitting = (order for order in orders if list(map(terms.extent_of, order)) == extents)
    return islice(fitting, _MOST_ORDERS)


def _at_extremes(side: Side, item: Entry, at: tuple[SymTerm, ...]) -> Iterator[Span]:
    """Where x attains its maximum, x - x.max() is 0."""
    parts = cone(item, _DEPTH)
    for extreme in (part for part in parts if part.op in ("greatest", "least")):
        others = tuple(index for index in at if index not in extreme.free)
        for axes in _axes_like(extreme.extents, others):
            if (attained := extreme.item(axes)) in parts:
                found = [(attained, side.span(extreme))]
                there = side.known.given(side, found, (attained, extreme))
                yield Side(there, side.is_exact).span(item)


def _at_special_indices(
    side: Side, entry: Entry, item: Entry, at: tuple[SymTerm, ...]
) -> Iterator[Span]:
    """A causal mask keeps the diagonal, and a diagonal mask keeps what is beside it."""
    anywhere = Side(side.known.given(side, []), side.is_exact)
    if len(at) == 2 and entry.extents[0] is entry.extents[1]:
        pairs = [(at[1], at[0])]
    else:
        pairs = [(k, i) for k in at for i in entry.free if in_range(i, terms.extent_of(k))]
    for own, other in pairs:
        yield anywhere.span(item.moved({own: other}))
        if side.count([terms.extent_of(own)]).low >= 2:
            apart = [(of_term(scalars.equal(own, other)), spans.FALSE)]
            yield Side(side.known.given(side, apart), side.is_exact).span(item)
    yield anywhere.span(item.moved(dict.fromkeys(at, ZERO)))
    yield anywhere.span(item.moved({index: terms.extent_of(index) - 1 for index in at}))


def _from_hypotheses(
    side: Side, entry: Entry, item: Entry, at: tuple[SymTerm, ...]
) -> Iterator[Span]:
    """`mask.any(1).all()` says that each row keeps an entry."""
    for fact in (fact for fact in side.known.facts if fact.some):
        if entry.table in tables_under([fact.entry.table.operands[0].table]):
            continue  # it would need the bounds that are being worked out
        for reduction in side.instances(fact.entry, item):
            others = tuple(index for index in at if index not in reduction.free)
            for axes in _axes_like(reduction.extents, others):
                stated = Side(side.known, fact.is_exact)
                findings = implied(stated, reduction.item(axes), fact.span)
                found = [
                    (each.entry, each.span) for each in findings if not each.every and not each.some
                ]
                yield Side(side.known.given(stated, found), side.is_exact).span(item)
