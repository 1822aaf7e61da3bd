"""The summed products of premises in which a given monomial occurs.

For `sum(p[j] * v[j])` and the premise `top - v[j] >= 0`, that is `sum(p[j] * (top - v[j]))`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ...algebra.polynomials import monomials
from ...terms import Term, at, substitute
from ...terms import build as b
from ...terms.binders import nest
from ..goals.context import Context, Effort
from ..goals.shapes import accesses, depends, offset
from ..ground.instances import stated
from .premises import PREMISE, Premise, Spans, polynomial

Factors = tuple[Term, ...]
Indices = dict[Term, Term]


class Product(NamedTuple):
    """Its sum is at least 0, as each factor is; or is 0, as the first factor is."""

    spans: Spans
    factors: Factors
    is_equation: bool = False

    def total(self) -> Term:
        return nest("sum", self.spans, b.mul(*self.factors))


class _Pattern(NamedTuple):
    """One monomial of a premise."""

    premise: Premise
    is_positive: bool
    spans: Spans  # of its own sums
    factors: Factors


class _Use(NamedTuple):
    premise: Premise
    gap: Term
    summed: tuple[Term, ...]  # the indices that the premise's own sums take
    left: Factors


def opened(monomial: Term, name: str) -> tuple[Spans, Factors]:
    """A product of sums as one sum over all their indices."""
    spans, factors, pending = list[tuple[Term, Term]](), [], [monomial]
    for term in pending:
        for base in (base for base, times in b.factors(term) for _ in range(times)):
            if base.op == "sum":
                spans.append((base.args[0], b.variable(f"{name}{len(spans)}")))
                pending.append(at(base, spans[-1][1]))
            else:
                factors.append(base)
    return tuple(spans), tuple(factors)


class Covers:
    def __init__(self, context: Context, premises: Sequence[Premise]) -> None:
        self.context = context
        self.patterns: list[_Pattern] = []
        self.signs: list[_Pattern] = []  # of premises such as `p[j] >= 0`
        self._is_signed: dict[Term, bool] = {}
        for premise in premises:
            parts = monomials(polynomial(context, premise.gap)[0])
            for part, weight in parts:
                spans, factors = opened(part, f"{PREMISE} sum")
                unknowns = frozenset(index.data for _, index in (*premise.spans, *spans))
                pattern = _Pattern(premise, weight > 0, spans, factors)
                is_sign = len(parts) == len(factors) == 1 and weight > 0 and not spans
                if factors and unknowns <= frozenset().union(*(f.free for f in factors)):
                    is_sign &= not premise.is_equation
                    (self.signs if is_sign else self.patterns).append(pattern)

    def of(self, monomial: Term, is_positive: bool) -> Iterator[tuple[Product, list[Premise]]]:
        """Those in which it has this sign, each with the premises that it multiplies."""
        spans, factors = opened(monomial, "summed")

        def joined(
            *uses: _Use, is_equation: bool = False
        ) -> Iterator[tuple[Product, list[Premise]]]:
            parts = (*(use.gap for use in uses), *uses[-1].left)
            taken = [index for use in uses for index in use.summed]
            if not any(depends(part, index) for part in parts for index in taken):
                kept = tuple(span for span in spans if span[1] not in taken)
                yield Product(kept, parts, is_equation), [use.premise for use in uses]

        if is_positive and self._are_signed(factors):
            yield Product(spans, factors), []
        for position, first in enumerate(self.patterns):
            for use in _uses(self.context, first, spans, factors):
                if first.premise.is_equation:
                    gap = use.gap if first.is_positive == is_positive else b.neg(use.gap)
                    yield from joined(use._replace(gap=gap), is_equation=True)
                    continue
                if first.is_positive == is_positive and self._are_signed(use.left):
                    yield from joined(use)
                for second in self.patterns[position:]:
                    has_sign = (first.is_positive == second.is_positive) == is_positive
                    if has_sign and not second.premise.is_equation:
                        for other in _uses(self.context, second, spans, use.left):
                            yield from joined(use, other) if self._are_signed(other.left) else ()

    def _are_signed(self, factors: Factors) -> bool:
        return all(k % 2 == 0 or self._has_sign(base) for base, k in b.factors(b.mul(*factors)))

    def _has_sign(self, factor: Term) -> bool:
        if factor not in self._is_signed:
            matches = (_matches(each.factors, (factor,), {}) for each in self.signs)
            self._is_signed[factor] = bool(factor.sign or any(any(found) for found in matches))
        return self._is_signed[factor]


def _matches(wanted: Factors, left: Factors, values: Indices) -> Iterator[tuple[Indices, Factors]]:
    """With each way to find these factors among others, the rest."""
    if not wanted:
        yield values, left
        return
    for k, factor in enumerate(left):
        if (factor.op, factor.data) == (wanted[0].op, wanted[0].data) and factor not in left[:k]:
            for more in stated(_readings, wanted[0], factor):
                if all(values.get(index, value) is value for index, value in more.items()):
                    yield from _matches(wanted[1:], left[:k] + left[k + 1 :], {**values, **more})


def _readings(pattern: Term, atom: Term) -> list[Indices]:
    """The values of a premise's indices at which one of its atoms is this one."""
    indices = [b.app(symbol) for symbol in sorted(pattern.free) if symbol.name.startswith(PREMISE)]

    def options(index: Term) -> dict[Term, None]:
        shifts = ((slot, offset(place, index)) for slot, place in accesses(pattern))
        starts = {(slot, shift[1]): None for slot, shift in shifts if shift and shift[0] == 1}
        pairs = product(starts, accesses(atom))
        return {
            b.sub(place, start): None for (slot, start), (other, place) in pairs if slot == other
        }

    guesses = (dict(zip(indices, each, strict=True)) for each in product(*map(options, indices)))
    return [values for values in guesses if substitute(pattern, values) is atom]


def _uses(context: Context, pattern: _Pattern, spans: Spans, factors: Factors) -> Iterator[_Use]:
    counts = {index: count for count, index in spans}
    for values, left in _matches(pattern.factors, factors, {}):
        own, given = (
            [(substitute(count, values), values[index]) for count, index in each]
            for each in (pattern.spans, pattern.premise.spans)
        )
        summed = tuple(index for _, index in own)
        fits = all(span in spans for span in own) and len(set(summed)) == len(summed)
        fits = fits and all(counts.get(index, count) is count for count, index in given)
        # A step's equation at `t + 1` would lead to `t + 2`, past the last step.
        shifted = (
            b.within(i, n)
            for n, i in given
            if i.op == "add" and not any(depends(i, k) for k in counts)
        )
        if fits and all(context.check(inside, Effort.LOOKUP) for inside in shifted):
            yield _Use(pattern.premise, substitute(pattern.premise.gap, values), summed, left)
