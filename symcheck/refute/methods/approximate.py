"""Runs a claim on floats, and measures how far it is from failing. It decides nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from symcheck.exact import Compiler, Stop, Tally, Tensor, Undefined, Value
from symcheck.exact.blocks import paired
from symcheck.exact.frames import Code, Frame, Slots
from symcheck.exact.large.blockwise import Blockwise
from symcheck.exact.reals import numbers
from symcheck.language import core

TOLERANCE = 1e-10


class Truth(int):
    """A condition, with a `gap` that shrinks as it comes closer to changing."""

    gap: float


def truth(value: object, gap: float) -> Truth:
    result = Truth(bool(value))
    result.gap = gap
    return result


def gap_of(condition: Value) -> float:
    return condition.gap if isinstance(condition, Truth) else 1.0


def _junction(decisive: bool) -> Callable[[Iterable[Value]], Truth]:
    """`any` or `all`. Unlike them it runs on, as every decisive item must change for it to."""

    def fold(items: Iterable[Value]) -> Truth:
        deciding, nearest = [], math.inf
        try:
            for item in items:
                if bool(item) == decisive:
                    deciding.append(gap_of(item))
                else:
                    nearest = min(nearest, gap_of(item))
        except Stop:
            if not deciding:
                raise
        return truth(decisive, sum(deciding)) if deciding else truth(not decisive, nearest)

    return fold


def _guarded(function: Callable[..., Value]) -> Callable[..., Value]:
    def run(*args: Value) -> Value:
        try:
            return function(*args)
        except (ZeroDivisionError, ValueError):
            raise Undefined from None

    return run


def _power(base: Value, exponent: int) -> Value:
    is_float = isinstance(base, float) and exponent >= 0
    return base**exponent if is_float else numbers.power(base, exponent)


class Measured(Tally):
    """`gap` is that of the hypothesis that failed, or the least of the assertions'."""

    gap = math.inf


class Approximate(Compiler):
    """A gap is a difference, relative to `softness` plus the size of the two sides."""

    def __init__(self) -> None:
        super().__init__()
        self.softness = 1.0
        self.operations |= {
            "mul": lambda a, b: numbers.multiply(a, b) if type(a) is type(b) is int else a * b,
            **{name: getattr(math, name) for name in ("exp", "erf")},
            **{name: _guarded(getattr(math, name)) for name in ("sin", "cos", "floor")},
            "pi": lambda: math.pi,
            "lt": lambda a, b: self._compare(a, b, lambda excess: excess < -TOLERANCE),
            "le": lambda a, b: self._compare(a, b, lambda excess: excess <= TOLERANCE),
            "eq": self._equal,
            "not": lambda condition: truth(not condition, gap_of(condition)),
        }
        self.partial_operations |= {
            "div": _guarded(lambda a, b: a / b),
            "pow": _power,
            "sqrt": _guarded(math.sqrt),
            "log": _guarded(math.log),
            "asin": _guarded(math.asin),
        }
        self.folds |= {
            "sum": sum,
            "prod": math.prod,
            "all": _junction(False),
            "any": _junction(True),
        }

    def _compare(self, left: Any, right: Any, test: Callable[[float], bool]) -> Truth:
        size, difference = abs(left) + abs(right), left - right
        return truth(test(difference / (size + 1e-3)), abs(difference) / (size + self.softness))

    def _equal(self, left: Value, right: Value) -> Value:
        if isinstance(left, Truth) or isinstance(right, Truth):
            return truth(left == right, min(gap_of(left), gap_of(right)))
        if isinstance(left, Tensor) and left.shape == right.shape:
            return self.folds["all"](self._equal(*pair) for pair in paired(left, right))
        if isinstance(left, list | tuple) and len(left) == len(right):
            return self.folds["all"](map(self._equal, left, right))
        if isinstance(left, int | float):
            return self._compare(left, right, lambda excess: abs(excess) <= TOLERANCE)
        return left == right

    def on_const(self, node: core.Const, slots: Slots) -> Code:
        if isinstance(node.value, Fraction) and node.value.denominator > 1:
            value = float(node.value)
            return lambda frame: value
        return super().on_const(node, slots)

    def test(self, step: core.Assert | core.Assume, slots: Slots) -> Code:
        condition = super().test(step, slots)

        def run(frame: Frame) -> Value:
            value = condition(frame)
            if isinstance(step, core.Assert):
                frame[0].gap = min(frame[0].gap, gap_of(value))
            elif not value:
                frame[0].gap = gap_of(value)
            return value

        return run


class BlockwiseApproximate(Approximate, Blockwise):
    pass
