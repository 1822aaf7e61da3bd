"""The ranges of terms in sizes and indices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import product
from math import inf

from ...symbolic import terms
from ...symbolic.tables import opened
from ...symbolic.terms import SymTerm
from . import spans
from .spans import EITHER, NATURALS, NUMBERS, Span, between

Known = Mapping[SymTerm, Span]
_MOST_CORNERS = 4  # sizes in a ratio, each tried at both of its ends


def span_of(term: SymTerm, known: Known) -> Span:
    found = _computed(term, known)
    return found & known[term] if term in known else found


def _computed(term: SymTerm, known: Known) -> Span:
    if term.op == "const":
        return spans.point(Fraction(term.data))
    if term.op == "size":
        return between(float(term.data[1]), inf)
    if term.op == "lookup":
        return _of_count(term, known)
    if term.op == "input" and term.data[1] in ("Fin", "Nat"):
        most = span_of(term.args[0], known).high - 1 if term.data[1] == "Fin" else inf
        return between(0.0, most)
    if term.op not in _RULES:
        return EITHER if term.sort == "bool" else NUMBERS
    found = _RULES[term.op](*(span_of(arg, known) for arg in term.args)).numbers
    if term.op == "add" and term.sort == "int" and found.low < 1 and len(terms.atoms(term)) > 1:
        return found & _at_corners(term, terms.ONE, known)  # n * m - n is 1 at least if m > 1
    return found


def _of_count(term: SymTerm, known: Known) -> Span:
    """The number of entries that a mask selects is the size of an axis."""
    _, whole = opened(term.args[0])
    if whole.op != "sum" or term.sort != "int":
        return EITHER if term.sort == "bool" else NUMBERS
    items = span_of(whole.body, {}) | spans.FALSE
    count = span_of(terms.mul(*map(terms.extent_of, whole.variables)), known)
    total = spans.multiply(items, count) | spans.FALSE
    return between(total.low, total.high)


def _floor_quotient(x: Span, y: Span) -> Span:
    if y.low < 1 or max(x.size, y.size) == inf or not x.pieces or not y.pieces:
        return NATURALS if x.low >= 0 < y.low else NUMBERS
    ends = [float(int(a) // int(b)) for a in (x.low, x.high) for b in (y.low, y.high)]
    return between(min(ends), max(ends))


_RULES: dict[str, Callable[..., Span]] = {
    "index": lambda extent: between(0.0, extent.high - 1),
    "add": lambda *parts: reduce(spans.add, parts),
    "mul": lambda *parts: reduce(spans.multiply, parts),
    "max": spans.maximum,
    "min": spans.minimum,
    "abs": abs,
    "floordiv": _floor_quotient,
    "mod": lambda _, y: between(0.0, y.high - 1) if y.low > 0 else NUMBERS,
    "ite": lambda test, x, y: spans.joined([x] * test.has(1) + [y] * test.has(0)),
    "not": lambda x: spans.truths(x.has(0), x.has(1)),
    "and": lambda *xs: spans.truths(all(x.has(1) for x in xs), any(x.has(0) for x in xs)),
    "or": lambda *xs: spans.truths(any(x.has(1) for x in xs), all(x.has(0) for x in xs)),
    "is_zero": lambda x: spans.truths(x.has(0), x.size > 0),
    "is_nonnegative": lambda x: spans.truths(x.high >= 0, x.low < 0),
}


def implied(term: SymTerm, span: Span, known: Known) -> Iterator[tuple[SymTerm, Span]]:
    """What follows if the term is in the set."""
    yield term, span
    if term.sort == "bool" and span.only is not None:
        holds = bool(span.only)
        if term.op == "not":
            yield from implied(term.args[0], spans.truths(not holds, holds), known)
        elif term.op == ("and" if holds else "or"):
            for part in term.args:
                yield from implied(part, span, known)
        elif term.op in ("is_zero", "is_nonnegative") and term.args[0].sort == "int":
            below, zero, up = between(-inf, -1.0), spans.FALSE, between(1.0, inf)
            options = (below | up, zero) if term.op == "is_zero" else (below, NATURALS)
            yield from implied(term.args[0], options[holds], known)
    elif term.sort == "int" and term.op in ("add", "mul"):
        for atom in terms.atoms(term):
            line = terms.linear_in(term, atom)
            if line and not (slope := span_of(line[0], known)).has(0):
                found = spans.divide(spans.add(span, -span_of(line[1], known)), slope)
                yield atom, whole_numbers(found)


def whole_numbers(x: Span) -> Span:
    def end(number: float, direction: int) -> float:
        return number if math.isinf(number) else direction * float(math.floor(direction * number))

    return spans.span([(end(low, -1), end(high, 1)) for low, high in x.pieces])


def ratio(above: SymTerm, below: SymTerm, known: Known) -> Span:
    """`above / below`. For n / (n - 1) that is at most 2, whatever the greatest n."""
    plain = spans.divide(span_of(above, known), span_of(below, known))
    if span_of(below, known).low <= 0:
        return plain
    whole, rest = terms.long_division(above, below)
    if rest is terms.ZERO:
        return span_of(whole, known)
    whole, rest = terms.long_division(below, above)
    if rest is terms.ZERO:
        return spans.divide(spans.TRUE, span_of(whole, known)) & plain
    return _at_corners(above, below, known) & plain


def _at_corners(above: SymTerm, below: SymTerm, known: Known) -> Span:
    """A ratio that is linear in each size is greatest and least where each is at an end."""
    atoms = list(dict.fromkeys([*terms.atoms(above), *terms.atoms(below)]))
    is_linear = all(terms.linear_in(side, atom) for side in (above, below) for atom in atoms)
    ends = [span_of(atom, known) for atom in atoms]
    if (
        not is_linear
        or len(atoms) > _MOST_CORNERS
        or not all(e.is_finite and e.pieces for e in ends)
    ):
        return spans.ANYTHING
    values = []
    for corner in product(*((end.low, end.high) for end in ends)):
        at = dict(zip(atoms, map(Fraction, corner), strict=True))
        top, bottom = (
            sum(
                c * math.prod(at[atom] for atom in atoms)
                for atoms, c in terms.polynomial(t).items()
            )
            for t in (above, below)
        )
        if bottom <= 0:
            return spans.ANYTHING
        values.append(spans.point(Fraction(top) / bottom))
    found = spans.joined(values)
    return between(found.low, found.high)
