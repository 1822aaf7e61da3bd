"""The core language's operations, on enclosures and on what is built of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import torch
from torch import Tensor

from . import enclosures as e
from .enclosures import Enclosure, Undecided

Enclosed = Any  # an `Enclosure`, a `Grid`, a list, a tuple or a function


class Grid(NamedTuple):
    """A tensor. Its own axes come before those of the loops that it was made in."""

    entries: Enclosure
    rank: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.entries.low.shape[: self.rank])


class StepByStep(Exception):
    """A loop cannot be run all at once."""


def stacked(items: Sequence[Enclosure]) -> Enclosure:
    if len({item.low.dtype for item in items}) > 1:
        items = e.alike(*items)
    return e.both(lambda *parts: torch.stack(torch.broadcast_tensors(*parts)), *items)  # type: ignore[no-untyped-call]


def folded(op: str, items: Enclosure, rank: int) -> Enclosure:
    dims = tuple(range(rank))
    if op == "sum":
        return e.total(items, dims)
    if op != "argmax":
        fold = {"all": torch.all, "any": torch.any, "min": torch.amin, "max": torch.amax}[op]
        return items.map(lambda x: fold(x, dims))  # type: ignore[operator]
    items = items.number()
    first = items.low.argmax(0)
    if not items.is_exact and ((items.high >= items.low.amax(0)).sum(0) > 1).any():
        raise Undecided("it is too close to tell which item is the greatest")
    return Enclosure(first)


def whole_quotient(op: str, x: Enclosure, y: Enclosure) -> Enclosure:
    if x.is_real or not x.is_exact or not y.is_exact:
        whole = e.divide(x, y).map(torch.floor)
        return whole if op == "floordiv" else e.add(x, e.negative(e.multiply(whole, y)))
    divisor = torch.where(y.low == 0, 1, y.low)  # in a branch that is not taken
    return Enclosure(x.low // divisor if op == "floordiv" else x.low % divisor)


def _equal(x: Enclosed, y: Enclosed) -> Enclosure:
    if isinstance(x, Enclosure):
        return e.compare("eq", x, y)
    if isinstance(x, Grid):
        if x.shape != y.shape or x.entries.low.dim() + y.entries.low.dim() > 2 * x.rank:
            if x.shape == y.shape:
                raise StepByStep
            return e.of(False)
        return e.compare("eq", x.entries, y.entries).map(torch.all)
    return _every([e.of(len(x) == len(y)), *map(_equal, x, y)])


def _every(conditions: Sequence[Enclosure]) -> Enclosure:
    return reduce(lambda a, b: e.both(torch.logical_and, a, b), conditions, e.of(True))


def _extreme(function: Callable[[Tensor, Tensor], Tensor]) -> Callable[..., Enclosure]:
    return lambda *args: reduce(lambda a, b: e.both(function, a, b), e.alike(*args))


def _against(op: str, bound: int) -> Callable[[Enclosure], Enclosure]:
    return lambda x: e.compare(op, e.of(bound), x)


_NONZERO = (lambda x: e.negation(_against("eq", 0)(x))), "a divisor is 0"
DOMAINS: dict[str, tuple[Callable[[Enclosure], Enclosure], str]] = {
    **dict.fromkeys(("div", "floordiv", "mod"), _NONZERO),
    "sqrt": (_against("le", 0), "a square root is taken of a negative number"),
    "log": (_against("lt", 0), "a logarithm is taken of a number that is not positive"),
    "pow": (_against("le", 0), "an exponent is negative"),
    "asin": (lambda x: e.compare("le", e.absolute(x), e.of(1)), "a sine is outside [-1, 1]"),
}
OPERATIONS: dict[str, Callable[..., Enclosure]] = {
    "add": lambda *args: reduce(e.add, args).number(),
    "mul": lambda *args: reduce(e.multiply, args).number(),
    "sub": lambda x, y: e.add(x, e.negative(y)),
    "div": e.divide,
    "neg": e.negative,
    "abs": e.absolute,
    "min": _extreme(torch.minimum),
    "max": _extreme(torch.maximum),
    "floor": lambda x: x.real().map(lambda each: each.floor().clamp(-(2.0**62), 2.0**62).long()),
    "pi": lambda: e.of(Fraction(math.pi) + Fraction(1, 10**16)),
    "lt": lambda x, y: e.compare("lt", x, y),
    "le": lambda x, y: e.compare("le", x, y),
    "eq": _equal,
    "not": e.negation,
    "distinct": lambda items: _every([e.negation(_equal(*two)) for two in combinations(items, 2)]),
}
