"""Products of many factors, in which each reciprocal of a norm cancels one other factor.

The gradient of `x * rsqrt(mean(x * x) + eps)` has the term x * sum(g * x) * r**3. Two of the three
`r` are spent on x and on the sum, so it grows with 1 / sqrt(eps) and not with its cube.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from ..entries import Entry
from ..numbers.spans import above, product, quotient
from .norms import lines, rounding_line
from .sides import Side

_DEPTH = 24
_MOST_FACTORS = 12


class _Product(NamedTuple):
    """A size is at most `scale` times those of the factors, over the divisors', plus `slack`."""

    factors: tuple[Entry, ...]
    divisors: tuple[Entry, ...] = ()
    scale: float = 1.0
    slack: float = 0.0


def _flattened(side: Side, entry: Entry, depth: int) -> _Product:
    entry = side.seen(entry)
    if not depth or entry.op not in ("neg", "abs", "round", "mul", "square", "div"):
        return _Product((entry,))
    operands = entry.operands
    first = _flattened(side, operands[0], depth - 1)
    if entry.op == "round":
        if len(first.factors) + len(first.divisors) == 1:
            return _Product((entry,))
        scale, slack = rounding_line(side, entry)
        return first._replace(
            scale=product(first.scale, scale), slack=product(first.slack, scale) + slack
        )
    if entry.op == "div":
        slack = quotient(first.slack, side.span(operands[1]).least_size)
        return first._replace(divisors=(*first.divisors, operands[1]), slack=slack)
    if entry.op in ("neg", "abs"):
        return first
    second = first if entry.op == "square" else _flattened(side, operands[1], depth - 1)
    if len(first.factors) + len(second.factors) > _MOST_FACTORS:
        return _Product((entry,))
    # With |a| <= A + s and |b| <= B + t, the product is at most A B + s |b| + t |a| + s t.
    a, b = (side.span(each).size for each in (operands[0], operands[-1]))
    slack = product(first.slack, b + second.slack) + product(second.slack, a)
    scale = product(first.scale, second.scale)
    return _Product(first.factors + second.factors, first.divisors + second.divisors, scale, slack)


def size_of(side: Side, entry: Entry) -> float:
    whole = _flattened(side, entry, _DEPTH)
    if len(whole.factors) + len(whole.divisors) < 3:
        return inf
    sizes = [side.span(each).size for each in whole.factors]
    sizes += [quotient(1, side.span(each).least_size) for each in whole.divisors]
    parts = [*whole.factors, *whole.divisors]
    unpaired, paired = set(range(len(parts))), []
    for k, norm in enumerate(parts):
        exponent = -1 if k < len(whole.factors) else 1
        options = [
            (quotient(bound, product(sizes[k], sizes[other])), other, bound)
            for other in sorted(unpaired - {k})
            if k in unpaired and other < len(whole.factors)
            for scale, slack in lines(side, parts[other], norm, exponent)
            if (bound := scale + product(slack, sizes[k])) < product(sizes[k], sizes[other])
        ]
        if options:
            _, other, bound = min(options)
            unpaired -= {k, other}
            paired.append(above(bound))
    return above(product(whole.scale, *paired, *(sizes[k] for k in unpaired)) + whole.slack)
