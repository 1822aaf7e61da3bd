"""Tensors of expressions, and the arithmetic of one kernel, in which the rules are written."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import Any

from symcheck.language.formats import FLOAT32, FORMATS, Format

from ..graph import Node
from ..symbolic import arrays, terms
from ..symbolic.arrays import Array, Dims, Position, Shape, indices_of
from ..symbolic.constants import meaning_of_float
from ..symbolic.numbers import NAN
from ..symbolic.terms import ONE, ZERO, SymTerm
from .analysis import Analysis
from .entries import INTEGERS, Adding, Entry, Holds, leaf, make, of_term, rounded
from .numbers import errors, functions, spans
from .numbers.errors import Bounds
from .numbers.rounding import LIBRARY_ULPS, Rounding
from .relations.sides import Side

ANCHORED = ("exp", "expm1", "sigmoid", "tanh", "erf", "power", "sin", "cos")
_serials = count()


class NoRule(Exception):
    """The model of floating point does not cover something. The text says what."""


class OneOrMany(Exception):
    """A kernel works in another way on one entry, so each part of a count is read apart."""

    def __init__(self, count: SymTerm) -> None:
        self.count, self.parts = count, (spans.between(0.0, 1.0), spans.between(2.0, math.inf))


def constant(values: Sequence[float], exact: Fraction | float, holds: Holds = None) -> Entry:
    return leaf("constant", errors.of_constant(values, exact), (), holds)


def exact_constant(number: Fraction | int) -> Entry:
    if number.denominator == 1:
        return of_term(terms.const(number))
    return leaf("constant", errors.exactly(spans.point(Fraction(number))))


def any_of(bounds: Bounds, shape: Shape, holds: Holds = None) -> Entry:
    """Entries of which nothing is known but these bounds."""
    return leaf("input", ("", bounds), indices_of(shape), holds)


def unknown_position(extent: SymTerm, depends_on: Position) -> SymTerm:
    return terms.node("input", "int", (extent, *depends_on), (f"position#{next(_serials)}", "Fin"))


@dataclass(frozen=True)
class Kernel:
    """Half types compute in float32. Without a format, the arithmetic is exact."""

    analysis: Analysis
    node: Node
    format: Format | None
    is_fused: bool = False  # it may fuse a product with a sum
    rounds_temporaries: bool = False  # or keep a temporary in a half type
    device: str = "cpu"

    @property
    def working(self) -> Format | None:
        return FLOAT32 if self.is_half else self.format

    @property
    def is_half(self) -> bool:
        return self.format is not None and self.format.digits < FLOAT32.digits

    @property
    def adding_in_half(self) -> Adding:
        """For the sums that may be added up in the result's own type."""
        return Adding(self.format)

    def value(self, operand: Operand) -> FloatArray:
        """A Python number here is one of the kernel's own constants or options."""
        if isinstance(operand, FloatArray):
            return replace(operand, kernel=self)
        if isinstance(operand, SymTerm):
            return self.after(FloatArray(self, (), of_term(operand)))
        exact = meaning_of_float(float(operand)) if math.isfinite(operand) else operand
        return FloatArray(self, (), self.number(operand, exact, self.rounds_temporaries))

    def number(self, number: float, exact: Fraction | float, may_be_half: bool) -> Entry:
        if self.format is None or self.working is None:
            return exact_constant(int(number))
        wide = self.working.nearest(number if isinstance(number, float) else Fraction(number))
        narrow = self.format.nearest(wide)
        holds = self.format if narrow == wide else self.working
        return constant([wide, narrow] if may_be_half else [wide], exact, holds)

    def irrational(self, number: float, is_rounded: bool = False) -> FloatArray:
        """A constant such as log(2), of which `number` is the nearest double or next to it."""
        near = leaf("constant", errors.exactly(spans.widened(spans.point(number), 2.0**-50, 0)))
        return self.after(FloatArray(self, (), near)) if is_rounded else FloatArray(self, (), near)

    def after(self, x: FloatArray, is_product: bool = False) -> FloatArray:
        """The result of one step."""
        x = self.value(x)
        if self.working is None:
            return x
        x = x.rounded(Rounding(self.working, is_optional=self.is_fused and is_product))
        return self.temporary(x) if self.rounds_temporaries else x

    def temporary(self, x: FloatArray) -> FloatArray:
        """As it is, or rounded to the kernel's half type."""
        if self.format is None or not self.is_half:
            return x
        return x.rounded(Rounding(self.format, is_optional=True))

    def apply(self, op: str, *operands: Operand, data: Any = None) -> FloatArray:
        """An operation that needs no rounding."""
        values = [self.value(operand) for operand in operands]
        shape = arrays.broadcast_shape(*(value.shape for value in values))
        return FloatArray(
            self, shape, make(op, *(v.expand(shape).entry for v in values), data=data)
        )

    def step(self, op: str, *operands: Operand) -> FloatArray:
        return self.after(self.apply(op, *operands), is_product=op == "mul")

    def call(self, name: str, x: Operand, data: Any = None) -> FloatArray:
        """A function of the mathematical library."""
        return self.approximate(self.apply(name, x, data=data), is_anchored=name in ANCHORED)

    def approximate(
        self, x: FloatArray, ulps: float = LIBRARY_ULPS, is_anchored: bool = False
    ) -> FloatArray:
        rounding = Rounding(self.working or FLOAT32, ulps, is_anchored=is_anchored)
        return self.after(x.rounded(rounding))

    def noisy(self, x: FloatArray, size: FloatArray, ulps: float) -> FloatArray:
        """`x`, with the error of some roundings of numbers as large as `size`."""
        working = self.working or FLOAT32
        step = spans.above(2 * ulps * working.unit * size.size + working.least_normal)
        noise = Bounds(spans.between(-step, step), spans.FALSE, errors.error(step))
        moved = self.step("add", x, FloatArray(self, x.shape, any_of(noise, x.shape)))
        return self.unless_near_overflow(moved, size)

    def within(
        self, span: spans.Span, *sources: FloatArray, shape: Shape | None = None
    ) -> FloatArray:
        """For a kernel of which only a range is known, and only where its operands are finite."""
        shape = self.node.shape if shape is None else shape
        is_safe = self.format and span.is_finite and span.size <= self.format.largest
        if not is_safe or not all(each.bounds.value.is_finite for each in sources):
            return self.anything(shape)
        return FloatArray(self, shape, any_of(Bounds(span, spans.ANYTHING, errors.UNKNOWN), shape))

    def unless_near_overflow(self, x: FloatArray, *temporaries: FloatArray) -> FloatArray:
        """`x`, for a kernel that may or may not go through these, or numbers of their size."""
        limit = (self.working or FLOAT32).largest / 2
        ranges = (each.bounds.value for each in temporaries)
        return x if all(not r.nan and r.size <= limit for r in ranges) else self.anything(x.shape)

    def up_to(self, size: float, *sources: FloatArray) -> FloatArray:
        return self.within(spans.between(-size, size), *sources)

    def drift(self, steps: SymTerm) -> float:
        """The factor by which so many roundings in the result's type can enlarge a number."""
        unit = self.format.unit if self.format else 0
        return spans.above(functions.exp(unit * (self.count(steps).high + 8)))

    def where(self, condition: FloatArray, then: Operand, otherwise: Operand) -> FloatArray:
        return self.apply("choose", condition, then, otherwise)

    def condition(self, shape: Shape, test: Callable[[Shape], SymTerm]) -> FloatArray:
        return FloatArray(self, shape, of_term(test(indices_of(shape))))

    def anything(self, shape: Shape = ()) -> FloatArray:
        bounds = Bounds(spans.ANYTHING, spans.ANYTHING, errors.UNKNOWN)
        return FloatArray(self, shape, any_of(bounds, shape))

    def count(self, term: SymTerm) -> spans.Span:
        return Side(self.analysis, True).count([term])

    @property
    def exactly(self) -> Kernel:
        """For the steps that only describe a function, whose error is stated as a whole."""
        return replace(self, format=None, rounds_temporaries=False)

    @property
    def widely(self) -> Kernel:
        return replace(self, rounds_temporaries=False)


@dataclass(frozen=True)
class FloatArray:
    """Its entry is written in the indices of its axes, as an `Array`'s is."""

    kernel: Kernel
    shape: Shape
    entry: Entry

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def bounds(self) -> Bounds:
        return self.kernel.analysis.of(self.entry)

    @property
    def size(self) -> float:
        """The greatest absolute value that PyTorch may compute."""
        return self.bounds.value.size

    @property
    def _layout(self) -> Array:
        return Array(self.shape, NAN)

    def count(self, dims: Dims = None) -> SymTerm:
        return self._layout.count(dims)

    def at(self, position: Position) -> Entry:
        return self.entry.moved(dict(zip(indices_of(self.shape), position, strict=True)))

    def somewhere(self, depends_on: Position) -> Entry:
        """An entry at a position that rounding does not change, and that is not known."""
        return self.at([unknown_position(extent, depends_on) for extent in self.shape])

    def rounded(self, rounding: Rounding) -> FloatArray:
        return replace(self, entry=rounded(self.entry, rounding, indices_of(self.shape)))

    def cast(self, format: Format) -> FloatArray:
        """PyTorch reaches the half types by way of float32."""
        wide = self.rounded(Rounding(FLOAT32)) if format.digits < FLOAT32.digits else self
        return wide.rounded(Rounding(format))

    def read(self, shape: Shape, source: Callable[[Shape], Position]) -> FloatArray:
        return FloatArray(self.kernel, shape, self.at(source(indices_of(shape))))

    def expand(self, shape: Shape) -> FloatArray:
        if shape == self.shape:
            return self
        return self.read(shape, lambda i: arrays.broadcast_position(i, self.shape))

    def reshape(self, shape: Shape) -> FloatArray:
        return self.read(shape, lambda i: arrays.reshaped_position(i, shape, self.shape))

    def unsqueeze(self, dim: int) -> FloatArray:
        return self.reshape(arrays.inserted(self.shape, arrays.axis_of(dim, self.rank + 1), ONE))

    def reduce(self, op: str, dims: Dims, keepdim: bool, data: Any = None) -> FloatArray:
        axes, indices = self._layout.axes(dims), indices_of(self.shape)
        bound = [indices[axis] for axis in axes if indices[axis] is not ZERO]
        entry = make(op, self.entry, data=data, bound=bound, at=indices) if bound else self.entry
        shape = tuple(ONE if k in axes else n for k, n in enumerate(self.shape))
        kept = FloatArray(self.kernel, shape, entry)
        return (
            kept
            if keepdim
            else kept.reshape(tuple(n for k, n in enumerate(shape) if k not in axes))
        )

    def sum(
        self, dims: Dims = None, keepdim: bool = False, adding: Adding | None = None
    ) -> FloatArray:
        total = self.reduce("sum", dims, keepdim, adding or Adding(self.kernel.working))
        return self.kernel.after(total)

    def mean(
        self, dims: Dims = None, keepdim: bool = False, adding: Adding | None = None
    ) -> FloatArray:
        kernel, working = self.kernel, self.kernel.working
        mean = self.reduce("mean", dims, keepdim, adding or Adding(working))
        if working and (
            kernel.device != "cpu" or kernel.count(self.count(dims)).high > 2**working.digits
        ):
            return kernel.approximate(mean, 1.5)  # it is multiplied by a rounded 1 / n
        return kernel.after(mean)

    def __add__(self, other: Operand) -> FloatArray:
        return self.kernel.step("add", self, other)

    def __sub__(self, other: Operand) -> FloatArray:
        return self.kernel.step("sub", self, other)

    def __rsub__(self, other: Operand) -> FloatArray:
        return self.kernel.step("sub", other, self)

    def __mul__(self, other: Operand) -> FloatArray:
        return self.kernel.step("mul", self, other)

    def __truediv__(self, other: Operand) -> FloatArray:
        return self.kernel.step("div", self, other)

    def __rtruediv__(self, other: Operand) -> FloatArray:
        return self.kernel.step("div", other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> FloatArray:
        return self.kernel.apply("neg", self)

    def __abs__(self) -> FloatArray:
        return self.kernel.apply("abs", self)

    def __lt__(self, other: Operand) -> FloatArray:
        return self.kernel.apply("lt", self, other)

    def __le__(self, other: Operand) -> FloatArray:
        return self.kernel.apply("le", self, other)

    def __gt__(self, other: Operand) -> FloatArray:
        return self.kernel.apply("lt", other, self)

    def __ge__(self, other: Operand) -> FloatArray:
        return self.kernel.apply("le", other, self)

    def __invert__(self) -> FloatArray:
        return self.kernel.apply("not", self)

    def __and__(self, other: FloatArray) -> FloatArray:
        return self.kernel.apply("and", self, other)

    def __or__(self, other: FloatArray) -> FloatArray:
        return self.kernel.apply("or", self, other)

    def equals(self, other: Operand) -> FloatArray:
        return self.kernel.apply("eq", self, other)

    def truth(self) -> FloatArray:
        """Whether it is not 0."""
        found = self.bounds
        if self.entry.table.holds == INTEGERS:
            if (found.value | found.exact | spans.EITHER) == spans.EITHER:
                return self
            if found.value.within(0, 1) == found.value == found.exact:
                return self.equals(1)
        return ~self.equals(0)

    def max(self, other: Operand) -> FloatArray:
        return self.kernel.apply("max", self, other)

    def min(self, other: Operand) -> FloatArray:
        return self.kernel.apply("min", self, other)

    def exp(self) -> FloatArray:
        return self.kernel.call("exp", self)

    def log(self) -> FloatArray:
        return self.kernel.call("log", self)

    def log1p(self) -> FloatArray:
        return self.kernel.call("log1p", self)

    def sigmoid(self) -> FloatArray:
        return self.kernel.call("sigmoid", self)

    def sqrt(self) -> FloatArray:
        return self.kernel.call("power", self, 0.5)


Operand = FloatArray | SymTerm | float


def format_of(dtype: str) -> Format | None:
    if dtype not in FORMATS and ("float" in dtype or "complex" in dtype):
        raise NoRule(f"the type {dtype}")
    return FORMATS.get(dtype)
