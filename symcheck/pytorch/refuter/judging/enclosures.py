"""Many numbers at once, each between two bounds, so that no rounding of ours decides a claim.

Integers are int64 and reals float64. A condition is a pair of bools: it surely holds, it may hold.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

import torch
from torch import Tensor

from symcheck.language.formats import FLOAT64

_STEP = 2.0**-50  # more than the relative error of any one function of a double
_GRID = 2.0**24  # multiples of its reciprocal add up exactly, to a total of 2**28
_LARGEST_INTEGER = 2.0**62


class Undecided(Exception):
    """This input can be neither passed nor failed. The text says why."""


class Enclosure:
    """`low` is `high` itself where every number is known exactly."""

    def __init__(self, low: Tensor, high: Tensor | None = None) -> None:
        self.low, self.high = low, low if high is None else high

    @property
    def is_exact(self) -> bool:
        return self.low is self.high or torch.equal(self.low, self.high)

    @property
    def is_real(self) -> bool:
        return self.low.is_floating_point()

    @property
    def middle(self) -> Tensor:
        return (
            self.low if self.low is self.high or not self.is_real else self.low / 2 + self.high / 2
        )

    def map(self, rising: Callable[[Tensor], Tensor]) -> Enclosure:
        """Of an exact function that never falls."""
        return Enclosure(rising(self.low), None if self.low is self.high else rising(self.high))

    def number(self) -> Enclosure:
        return self.map(Tensor.long) if self.low.dtype is torch.bool else self

    def real(self) -> Enclosure:
        return self if self.is_real else self.map(Tensor.double)


def of(number: bool | int | float | Fraction) -> Enclosure:
    if isinstance(number, int) and abs(number) < _LARGEST_INTEGER:
        return Enclosure(torch.tensor(number))
    low, high = (
        torch.tensor(end, dtype=torch.float64) for end in (FLOAT64.down(number), FLOAT64.up(number))
    )
    return Enclosure(low, None if low == high else high)


def both(function: Callable[..., Tensor], *operands: Enclosure) -> Enclosure:
    """Of an exact function that never falls in any operand."""
    low = function(*(each.low for each in operands))
    if all(each.low is each.high for each in operands):
        return Enclosure(low)
    return Enclosure(low, function(*(each.high for each in operands)))


def alike(*operands: Enclosure) -> list[Enclosure]:
    """As numbers of one type."""
    is_real = any(each.is_real for each in operands)
    return [each.real() if is_real else each.number() for each in operands]


def _outward(low: Tensor, high: Tensor, is_exact: Tensor | None = None) -> Enclosure:
    if low is high and is_exact is not None and is_exact.all():
        return Enclosure(low)
    wide = low - (low.abs() * _STEP + FLOAT64.least), high + (high.abs() * _STEP + FLOAT64.least)
    if is_exact is not None:
        wide = torch.where(is_exact, low, wide[0]), torch.where(is_exact, high, wide[1])
    return Enclosure(
        wide[0].nan_to_num(-math.inf, None, -math.inf), wide[1].nan_to_num(math.inf, math.inf)
    )


def _is_short(x: Tensor) -> Tensor:
    """Two such numbers have a product that a double holds."""
    return x == x.float()


def negative(x: Enclosure) -> Enclosure:
    flipped = x.number().map(torch.neg)
    return Enclosure(flipped.high, flipped.low)


def absolute(x: Enclosure) -> Enclosure:
    x = x.number()
    if x.low is x.high:
        return Enclosure(x.low.abs())
    return Enclosure(torch.maximum(x.low, -x.high).clamp(min=0), torch.maximum(-x.low, x.high))


def add(x: Enclosure, y: Enclosure) -> Enclosure:
    x, y = alike(x, y)
    total = both(torch.add, x, y)
    if not total.is_real:
        return total
    is_exact = (total.low - x.low == y.low) & (total.low - y.low == x.low)
    if total.low is not total.high:
        is_exact &= (total.high - x.high == y.high) & (total.high - y.high == x.high)
    return _outward(total.low, total.high, is_exact)


def _corners(function: Callable[[Tensor, Tensor], Tensor], x: Enclosure, y: Enclosure) -> Enclosure:
    if x.low is x.high and y.low is y.high:
        return Enclosure(function(x.low, y.low))
    values = [function(a, b) for a in (x.low, x.high) for b in (y.low, y.high)]
    return Enclosure(reduce(torch.minimum, values), reduce(torch.maximum, values))


def _is_point(x: Enclosure, at: float | None = None) -> Tensor:
    return (x.low == x.high) if at is None else (x.low == at) & (x.high == at)


def multiply(x: Enclosure, y: Enclosure) -> Enclosure:
    if x.low.dtype is y.low.dtype is torch.bool:
        return both(torch.logical_and, x, y).number()
    x, y = alike(x, y)
    product = _corners(torch.mul, x, y)
    if product.is_real:
        is_short = _is_point(x) & _is_point(y) & _is_short(x.low) & _is_short(y.low)
        return _outward(product.low, product.high, is_short | _is_point(x, 0) | _is_point(y, 0))
    if product.low.numel() and _size(x) * _size(y) >= _LARGEST_INTEGER:
        raise Undecided("an integer is too large")
    return product


def _size(x: Enclosure) -> float:
    return float(max(x.high.max().item(), -x.low.min().item()))


def divide(x: Enclosure, y: Enclosure) -> Enclosure:
    x, y = x.real(), y.real()
    found = _corners(torch.div, x, y)
    is_exact = _is_short(found.low) & _is_short(y.low) & (found.low * y.low == x.low)
    return _outward(
        found.low, found.high, (is_exact & _is_point(x) & _is_point(y)) | _is_point(x, 0)
    )


def power(x: Enclosure, exponent: int) -> Enclosure:
    if exponent <= 1:
        return x.number() if exponent else of(1)
    half = absolute(power(x, exponent // 2))
    return multiply(multiply(half, half), x) if exponent % 2 else multiply(half, half)


_RISING: dict[str, tuple[Callable[[Tensor], Tensor], float]] = {  # with where each is exact
    "exp": (torch.exp, 0),
    "log": (torch.log, 1),
    "erf": (torch.erf, 0),
    "asin": (torch.asin, 0),
    "sqrt": (torch.sqrt, 0),
}


def function(name: str, x: Enclosure) -> Enclosure:
    x = x.real()
    if name in ("sin", "cos"):
        value, spread = getattr(torch, name)(x.low), x.high - x.low
        return _outward(value - spread, value + spread, _is_point(x, 0))
    rising, exact_at = _RISING[name]
    found, is_exact = x.map(rising), _is_point(x, exact_at)
    if name == "sqrt":
        is_exact = _is_point(x) & _is_short(found.low) & (found.low * found.low == x.low)
    return _outward(found.low, found.high, is_exact)


def total(x: Enclosure, dims: tuple[int, ...]) -> Enclosure:
    if not x.is_real:
        return x.map(lambda each: each.sum(dims))
    size = torch.maximum(-x.low, x.high).sum(dims)
    is_whole = (_is_point(x) & ((x.low * _GRID).frac() == 0)).all(dims)
    count = math.prod(x.low.shape[dim] for dim in dims)
    error = torch.where(is_whole & (size < 2**28), 0, size * (count * _STEP))
    if x.low is x.high and not error.any():
        return Enclosure(x.low.sum(dims))
    return Enclosure(x.low.sum(dims) - error, x.high.sum(dims) + error)


def compare(op: str, x: Enclosure, y: Enclosure) -> Enclosure:
    if x.low.dtype is not y.low.dtype:
        x, y = alike(x, y)
    is_exact = x.low is x.high and y.low is y.high
    if op == "eq" and is_exact:
        return Enclosure(x.low == y.low)
    if op == "eq":
        return both(torch.logical_and, compare("le", x, y), compare("le", y, x))
    test = torch.lt if op == "lt" else torch.le
    return Enclosure(test(x.high, y.low), None if is_exact else test(x.low, y.high))


def negation(x: Enclosure) -> Enclosure:
    flipped = x.map(torch.logical_not)
    return Enclosure(flipped.high, flipped.low)


def chosen(test: Enclosure, x: Enclosure, y: Enclosure) -> Enclosure:
    if x.low.dtype is not y.low.dtype:
        x, y = alike(x, y)
    sure = both(lambda a, b: torch.where(test.low, a, b), x, y)
    if test.is_exact:
        return sure
    perhaps = both(lambda a, b: torch.where(test.high, a, b), x, y)
    return Enclosure(torch.minimum(sure.low, perhaps.low), torch.maximum(sure.high, perhaps.high))
