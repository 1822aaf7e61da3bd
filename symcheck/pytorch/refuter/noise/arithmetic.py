"""Follows the rounding of arithmetic outside PyTorch, on Python's floats and NumPy's arrays.

Each operator and each call of a library passes through `Noise`. A result that hangs on rounding, as
`(x + 1e17) - 1e17` does, then differs between runs. A library's function counts as one step.
"""

from __future__ import annotations

import builtins
import operator
import re
import sys
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, pairwise
from math import copysign, isfinite, isinf
from random import Random
from types import FunctionType
from typing import Any, NamedTuple

from torch import Tensor

from ...recompiling import Swap, swapped
from . import jumps
from .hooks import HOOK, IN_PLACE, has_hooks
from .shadows import MOVING, NOISE, SHORT, UNDERFLOW, Shadows

_ALSO_MOVING = re.compile(
    r"shape|transpose|squeeze|ravel|flatten|take|unique|diag|item|tolist|empty"
)
# On short fractions, an infinity from the first is a true one, and a short result of the second is.
_POLES = re.compile(r"div|log|pow|reciprocal|atanh|arctanh|gamma|entr|array")
_EXACT = re.compile(
    r"add|sub|mul|div|mod|pow|sum|mean|var|std|dot|sqrt|square|norm|array|astype|float"
)
_NEAR = 2.0**-16  # relative; well above the noise of a number that leaves PyTorch
_NEAR_ZERO = 2.0**-36  # as a share of the largest number
_JUMPS = re.compile(
    f"^({jumps.COMPARISONS.pattern})|{jumps.AT_HALVES.pattern}|^arg(max|min|sort)|unique"
)
# They part floats that differ by rounding.
_MATCHING = {"set", "frozenset", "dict", "Counter", "fromkeys", "add", "get", "setdefault"}
_MATCHING |= {"count", "index", "remove", "discard", "update"}
_CONTAINERS = (list, tuple, set, frozenset, dict)
_MOST_DIRECTIONS = 1009  # a larger array repeats them


class _Sizes(NamedTuple):
    entries: int
    largest: float
    is_short: bool  # whether all are fractions that add and multiply without rounding


_NONE = _Sizes(0, 0.0, True)


def _is_of_container(owner: object) -> bool:
    """Whether it is a built-in container, or the class of one."""
    return issubclass(owner if isinstance(owner, type) else type(owner), _CONTAINERS)


class Noise:
    """It leans as the shadows do."""

    def __init__(self, shadows: Shadows) -> None:
        self.shadows, self.rng = shadows, Random(shadows.lean)
        self.numpy: Any = sys.modules.get("numpy")
        self.is_active = False
        self.largest = 1.0  # of the results so far, any of which may have cancelled
        self.keys: list[float] = []  # that have been matched, in order

    @contextmanager
    def active(self, swaps: list[Swap]) -> Iterator[None]:
        vars(builtins)[HOOK] = self  # it stays, since a closure may outlive the run
        with swapped(swaps):
            self.is_active = True
            try:
                yield
            finally:
                self.is_active = False

    # What the rewritten code calls.

    def literal(self, number: float) -> float:
        """`0.1` means 1/10."""
        return number + number * NOISE / 8 * self._direction() if self.is_active else number

    def operator(self, name: str, left: Any, right: Any) -> Any:
        return self._step(name, getattr(operator, name), left, right)

    def compared(self, name: str, left: Any, right: Any) -> Any:
        compare = getattr(operator, name)
        result = compare(left, right)
        if isinstance(left, _CONTAINERS):
            self.matched([left, right])
        is_numeric = all(isinstance(side, int) or self._is_real(side) for side in (left, right))
        if not (self._takes_jumps and is_numeric and any(map(self._is_real, (left, right)))):
            return result
        is_tie = self._is_near(left, right)
        return result | is_tie if compare(0, 0) else result > is_tie

    def matched(self, value: Any) -> Any:
        """A key, or a side of `in`: `{0.1 + 0.2, 0.3}` has two items, but one over the reals."""
        if self._takes_jumps and self.shadows.lean == 1:
            for number in self._reals_in(value):
                at = bisect(self.keys, number)
                if self._has_near_tie([number, *self.keys[max(at - 1, 0) : at + 1]]):
                    self.shadows.doubt = "rounding may decide whether two floats are the same"
                self.keys.insert(at, number)
        return value

    def _matching(self, function: Any, /, *args: Any, **keywords: Any) -> Any:
        given = [list(each) if isinstance(each, Iterator) else each for each in args]
        self.matched([getattr(function, "__self__", None), *given])
        return function(*given, **keywords)

    def _reals_in(self, value: Any) -> Iterator[float]:
        if isinstance(value, _CONTAINERS):
            yield from chain.from_iterable(map(self._reals_in, value))
        elif self._is_real(value):
            yield from [value] if type(value) is float else value.ravel().tolist()

    def callee(self, function: Any) -> Any:
        name = getattr(function, "__name__", "")
        owner = getattr(function, "__self__", function)
        if self._takes_jumps and not isinstance(owner, Tensor) and _JUMPS.search(name):
            return partial(self._jump, name, function)
        if self._takes_jumps and not isinstance(owner, Tensor) and name in ("allclose", "isclose"):
            return partial(self._close, function)
        if self._takes_jumps and name in _MATCHING and _is_of_container(owner):
            return partial(self._matching, function)
        package = (getattr(function, "__module__", None) or type(owner).__module__).split(".")[0]
        code = getattr(function, "__func__", function)
        is_followed = isinstance(code, FunctionType) and has_hooks(code.__code__)
        if function not in (sum, pow) and (is_followed or package in ("builtins", "torch", "sys")):
            return function
        is_moving = name not in ("softmax", "log_softmax") and bool(
            MOVING.search(name) or _ALSO_MOVING.search(name)
        )
        return function if is_moving else partial(self._step, name, function)

    # Steps that jump, as in `jumps`.

    @property
    def _takes_jumps(self) -> bool:
        return self.is_active and self.shadows.takes_jumps

    def _is_near(self, x: Any, jump: Any) -> Any:
        gap = abs(x - jump)
        return (gap < _NEAR * abs(jump)) | (gap < _NEAR_ZERO * self.largest)

    def _jump(self, name: str, function: Any, /, *args: Any, **keywords: Any) -> Any:
        is_method = self._is_real(getattr(function, "__self__", None))
        x, *rest = (function.__self__, *args) if is_method else args or (None,)
        if jumps.ORDERS.search(name):
            if self.shadows.lean == 1 and self._has_near_tie(x):
                self.shadows.doubt = f"rounding may decide the order in `{name}`"
        elif self._is_real(x):
            x = self._put_on(
                x, rest[0] if jumps.COMPARISONS.match(name) else (2 * x + 0.5) // 1 / 2
            )
            function, args = (getattr(x, name), args) if is_method else (function, (x, *rest))
        if name == "astype":  # which may round as well
            return self._step(name, function, *args, **keywords)
        return function(*args, **keywords)

    def _close(self, function: Any, /, *args: Any, **keywords: Any) -> Any:
        """A tolerance may be less than the rounding, as after `x + 1e12 - 1e12`."""
        if len(args) >= 2 and all(map(self._is_real, args[:2])):
            args = self._put_on(*args[:2]), *args[1:]
        return function(*args, **keywords)

    def _put_on(self, x: Any, jump: Any) -> Any:
        is_near = self._is_near(x, jump)
        if type(is_near) is bool:
            return jump if is_near else x
        return self.numpy.where(is_near, jump, x)[()]

    def _has_near_tie(self, items: Any) -> bool:
        if self._is_real(items) and type(items) is not float:
            items = items.ravel().tolist()
        numbers = sorted(filter(self._is_real, items)) if type(items) in (list, tuple) else []
        return any(a != b and self._is_near(a, b) for a, b in pairwise(numbers))

    # One step.

    def _step(self, name: str, function: Any, /, *args: Any, **keywords: Any) -> Any:
        if not self.is_active:
            return function(*args, **keywords)
        given = [getattr(function, "__self__", None), *args, *keywords.values()]
        sizes = self._sizes(given)  # before a change in place
        result = function(*args, **keywords)
        if type(result) in (tuple, list):
            return type(result)(self._moved(name, each, sizes) for each in result)
        return self._moved(name, result, sizes)

    def _moved(self, name: str, result: Any, operands: _Sizes) -> Any:
        if not self._is_real(result):
            return result
        own = self._sizes(result)
        self.largest = max(self.largest, own.largest if isfinite(own.largest) else 0)
        is_pole = operands.is_short and _POLES.search(name)  # log(0) is infinite over the reals too
        if isinf(own.largest) and isfinite(operands.largest) and not is_pole:
            self.shadows.doubt = f"`{name}` overflows outside PyTorch"
        if not own.entries or (own.is_short and operands.is_short and _EXACT.search(name)):
            return result
        # The error of a sum is a share of its items, and not of what is left of them.
        is_sum = "matmul" in name or operands.entries > 2 * own.entries
        floor = operands.largest if is_sum and isfinite(operands.largest) else 0.0
        floor += UNDERFLOW / NOISE if operands.largest and not _EXACT.search(name) else 0.0
        if type(result) is not float:
            return self._moved_array(result, floor, is_in_place=name in IN_PLACE)
        step = NOISE * (result + copysign(floor, result))
        return result + step * self._direction() if isfinite(result) else result

    def _moved_array(self, result: Any, floor: float, is_in_place: bool) -> Any:
        numpy = self.numpy
        share = max(NOISE, 8 * float(numpy.finfo(result.dtype).eps))
        directions = [self._direction() for _ in range(min(result.size, _MOST_DIRECTIONS))]
        step = share * (result + numpy.copysign(floor, result, dtype=float))
        step = numpy.where(numpy.isfinite(result), step * numpy.resize(directions, result.shape), 0)
        if is_in_place and result.ndim:  # other names may stand for the same array
            return numpy.add(result, step, out=result)
        return (result + step).astype(result.dtype)

    def _direction(self) -> float:
        return (self.shadows.lean or self.rng.choice((-1, 1))) * self.rng.uniform(0.25, 1)

    def _is_real(self, value: object) -> bool:
        if self.numpy and isinstance(value, self.numpy.ndarray | self.numpy.generic):
            return bool(value.dtype.kind == "f")
        return type(value) is float

    def _sizes(self, value: Any) -> _Sizes:
        if type(value) in (list, tuple):
            entries, largest, is_short = zip(_NONE, *map(self._sizes, value), strict=True)
            return _Sizes(sum(entries), max(largest), all(is_short))
        if isinstance(value, int | float):
            size = abs(value) if isinstance(value, float) else float(min(abs(value), 2**1023))
            return _Sizes(1, size, size <= SHORT and (size * SHORT).is_integer())
        if not self._is_real(value):
            return _NONE
        sizes = abs(self.numpy.asarray(value, dtype=float))
        size = float(self.numpy.fmax.reduce(sizes, None, initial=0))
        return _Sizes(sizes.size, size, size <= SHORT and not (sizes * SHORT % 1).any())
