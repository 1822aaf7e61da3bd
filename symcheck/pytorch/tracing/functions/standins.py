"""Versions of `len`, `int`, `float`, `type`, `isinstance` and `math` that keep a size symbolic.

Python's own must return a plain number, which would tie a run to one size. These stand in for them
in the user's modules during a run. So do refusals for the clock and the system's randomness.
"""

from __future__ import annotations

import logging
import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from itertools import product
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn
from unittest.mock import patch

import torch

from symcheck.tensor.symbolic import curves, drift, numbers
from symcheck.tensor.symbolic.cases import check, decide, refused, unsupported
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.scalars import not_
from symcheck.tensor.symbolic.terms import PI, SymTerm

from ... import private
from ..context import trace
from ..values.scalars import SYMBOLS, computed, drift_of, expect_in_range, number_of, symbol
from ..values.tensors import SymbolicTensor
from . import grad_mode, inference
from .bindings import bindings_of

_SYMBOLIC = (SymbolicTensor, *SYMBOLS)


def _scalar(value: Any) -> Any:
    return value.item() if isinstance(value, torch.Tensor) else value


def _len(value: Any) -> Any:
    return value.shape[0] if isinstance(value, SymbolicTensor) and value.dim() else len(value)


def _names_dtype(kinds: Any) -> bool:
    """As `torch.FloatTensor` does."""
    if isinstance(kinds, tuple):
        return any(map(_names_dtype, kinds))
    return isinstance(getattr(kinds, "dtype", None), torch.dtype)


def _isinstance(value: Any, kinds: Any) -> bool:
    if isinstance(value, SymbolicTensor) and _names_dtype(kinds):
        trace().tells_dtype = True
    if isinstance(value, torch.SymFloat) and isinstance(0, kinds) != isinstance(0.0, kinds):
        trace().tells_ints = True
    return isinstance(value, kinds) or isinstance(_like(value), kinds)


def _like(value: Any) -> Any:
    """For a symbol, a number of the type that it stands for."""
    return value.node.kind() if isinstance(value, SYMBOLS) else value


def _missing_attribute(value: Any, name: str) -> NoReturn:
    if name.startswith("__") or name == "node":  # as `copy` asks of one that is not yet filled in
        raise AttributeError(name)
    if hasattr(_like(value), name):
        unsupported(f"`{name}` of a size or of an entry")
    raise AttributeError(f"{type(_like(value)).__name__!r} object has no attribute {name!r}")


class _Conversion(type):
    """The type of a class that passes for `int` or `float`, but converts symbols too."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        kind = cls.__mro__[1]
        if len(args) != 1 or not isinstance(args[0], _SYMBOLIC):
            return kind(*args, **kwargs)
        value = _scalar(args[0])
        value = value if isinstance(value, torch.SymFloat) else symbol(float, number_of(value))
        return math.trunc(value) if kind is int else value

    def __instancecheck__(cls, value: object) -> bool:
        return _isinstance(value, cls.__mro__[1])  # as `case int():` asks

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.__mro__[1]

    def __hash__(cls) -> int:
        return hash(cls.__mro__[1])


class _TypeOf(_Conversion):
    """The type of a class that passes for `type`, but names what a symbol stands for."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        kind = type(*args, **kwargs)
        if kind in SYMBOLS:
            kind = args[0].node.kind
            trace().tells_ints |= kind is float
        return torch.Tensor if kind is SymbolicTensor else _STAND_INS.get(kind, kind)


def _function(name: str, exact: Callable[..., Number | SymTerm]) -> Callable[..., Any]:
    def function(*args: Any) -> Any:
        if not any(isinstance(arg, _SYMBOLIC) for arg in args):
            return getattr(math, name)(*args)
        scalars = list(map(_scalar, args))
        for edge in _EDGES.get(name, ()):
            drift.expect_clear_of(edge, number_of(scalars[0]), drift_of(scalars[0]))
        result = exact(*map(number_of, scalars))
        if isinstance(result, SymTerm):
            expect_in_range(*(each.node for each in scalars if isinstance(each, SYMBOLS)))
            return decide(result)
        check(not_(result.bad), "math domain error")
        if name in ("exp", "expm1", "pow", "sinh", "cosh"):
            drift.expect_no_overflow(result, *map(number_of, scalars))
        return computed(name, scalars, result)

    return function


def _log(x: Number, base: numbers.Operand | None = None) -> Number:
    if base is None:
        return numbers.log(x)
    return numbers.log(x) / numbers.log(numbers.number(base))


def _replacing(module: ModuleType, functions: Mapping[str, object]) -> dict[int, object]:
    """Stand-ins for a module and for some of its functions, by the identity of each."""
    replaced = {id(getattr(module, name)): function for name, function in functions.items()}
    return {id(module): SimpleNamespace(**{**vars(module), **functions}), **replaced}


_EXACT: dict[str, Callable[..., Number | SymTerm]] = {
    "sqrt": numbers.sqrt,
    "exp": numbers.exp,
    "pow": numbers.power,
    "log": _log,
    "log2": lambda x: _log(x, 2),
    "log10": lambda x: _log(x, 10),
    **curves.FUNCTIONS,
    "fabs": numbers.absolute,
    "hypot": lambda *sides: numbers.sqrt(sum((x * x for x in sides), numbers.number(0))),
    "radians": lambda x: x * PI / 180,
    "degrees": lambda x: x * 180 / PI,
    "isnan": lambda x: x.nan,
    "isinf": lambda x: x.infinite,
    "isfinite": lambda x: not_(x.bad),
}
# Where the domain of each ends.
_EDGES: dict[str, tuple[int, ...]] = dict.fromkeys(("sqrt", "pow", "log", "log2", "log10"), (0,))
_EDGES |= dict.fromkeys(("asin", "acos", "atanh"), (-1, 1)) | {"log1p": (-1,), "acosh": (1,)}
_MATH = {name: _function(name, exact) for name, exact in _EXACT.items()}
_MATH["isqrt"] = lambda x: math.floor(_MATH["sqrt"](x)) if isinstance(x, SYMBOLS) else math.isqrt(x)
_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")
# Tracing makes them true, and `nn.MultiheadAttention` would then leave its real path.
_NOT_OVERRIDDEN: dict[str, Any] = {
    f"has_torch_function{ending}": lambda *_: False for ending in ("", "_unary", "_variadic")
}
_REPLACEMENTS = {
    **{id(getattr(torch.overrides, name)): answer for name, answer in _NOT_OVERRIDDEN.items()},
    **{id(getattr(torch, name)): answer for name, answer in grad_mode.QUESTIONS.items()},
    **_replacing(math, _MATH),
    **_replacing(os, {"urandom": refused("os.urandom")}),
    **_replacing(time, {f"{c}{ns}": refused(f"time.{c}") for c in _CLOCKS for ns in ("", "_ns")}),
}
_ON_ENTRIES = (*curves.FUNCTIONS, "sqrt", "exp", "log", "log2", "log10", "floor", "ceil", "abs")


def _from_numpy(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """`np.cos` of a tensor reads it as an array, and gives a tensor."""

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        if kwargs or len(args) != 1 or not isinstance(x := args[0], SymbolicTensor):
            return function(*args, **kwargs)
        trace().tells_dtype = trace().tells_recording = True  # it raises on some forms
        with private.no_dispatch(), private.no_overrides():
            dtype = function(torch.ones((), dtype=x.dtype, requires_grad=x.requires_grad)).dtype
        return getattr(x.to(dtype), name)()

    return stand_in


class _Numpy(ModuleType):
    """NumPy makes many of its attributes on demand, so they cannot be copied."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules["numpy"], name)


@cache
def _numpy_replacements(numpy: ModuleType | None) -> dict[int, object]:
    if numpy is None:
        return {}
    module = _Numpy("numpy")
    replacements: dict[int, object] = {id(numpy): module}
    for name in _ON_ENTRIES:
        if function := getattr(numpy, spelt := _in_numpy(name), None):
            vars(module)[spelt] = replacements[id(function)] = _from_numpy(name, function)
    return replacements


def _in_numpy(name: str) -> str:
    return re.sub("^a(?=sin|cos|tan)", "arc", name)


_BUILTINS = {
    "len": _len,
    "isinstance": _isinstance,
    "hasattr": lambda value, name: hasattr(_like(value), name),
}
_STAND_INS: dict[type, type] = {
    int: _Conversion("int", (int,), {}),
    float: _Conversion("float", (float,), {}),
    type: _TypeOf("type", (type,), {}),
}
_CONVERSIONS = {kind.__name__: stand_in for kind, stand_in in _STAND_INS.items()}


def _with_numpy(_self: Any, function: Any, method: str, *operands: Any, **options: Any) -> Any:
    """NumPy computes with symbols as Python objects, to which `np.int8(100)` is a plain 100."""
    numpy = sys.modules["numpy"]
    for each in operands:
        is_numpys = isinstance(each, numpy.generic | numpy.ndarray)
        if is_numpys and each.dtype.name not in ("bool", "int32", "int64", "float64", "object"):
            unsupported(f"NumPy's {each.dtype.name} with a size or an entry")
    held = (numpy.array(each, object) if isinstance(each, SYMBOLS) else each for each in operands)
    return getattr(function, method)(*held, **options)


# NumPy's functions of these names call such methods, and logging formats a number.
_METHODS = {name: _MATH[name] for name in ("sqrt", "exp", "log", "log2", "log10", "fabs")}
_METHODS |= {_in_numpy(name): _MATH[name] for name in curves.FUNCTIONS}
_METHODS |= {"__array_ufunc__": _with_numpy, "__getattr__": _missing_attribute}
_METHODS["__format__"] = lambda value, _spec: repr(value)
for _kind, (_name, _method) in product(SYMBOLS, _METHODS.items()):
    setattr(_kind, _name, _method)


# They test `isinstance(rate, float)`, and so would refuse a symbol.
_ASKING_FOR_NUMBERS = [
    module for name, module in sys.modules.items() if name.startswith("torch.distributions.")
]


def needs_real_type(error: BaseException) -> bool:
    """`dtype=float` takes the real `float` alone."""
    return isinstance(error, TypeError) and _Conversion.__name__ in str(error)


def _without_logging() -> AbstractContextManager[object]:
    """To make a record reads the clock, and a framework such as Ray does that in its own code."""
    return patch.object(logging.Logger, "_log", lambda *_args, **_keywords: None)


@contextmanager
def standing_in(modules: Iterable[ModuleType], conversions: bool) -> Iterator[None]:
    builtins = _BUILTINS | (_CONVERSIONS if conversions else {})
    replacements = _REPLACEMENTS | _numpy_replacements(sys.modules.get("numpy"))
    modules = list(dict.fromkeys([*modules, *_ASKING_FOR_NUMBERS]))
    replaced = bindings_of(replacements, modules)
    added = [
        (names, name) for names in map(vars, modules) for name in builtins if name not in names
    ]
    for names, name, old in replaced:
        names[name] = replacements[id(old)]
    for names, name in added:
        names[name] = builtins[name]
    try:
        with (
            private.without_inference_mode(inference.standing_in),
            private.importing_untraced(),
            patch.multiple(torch.overrides, **_NOT_OVERRIDDEN),
            patch.multiple(torch, **grad_mode.QUESTIONS),
            _without_logging(),
        ):
            yield
    finally:
        for names, name, old in replaced:
            names[name] = old
        for names, name in added:
            names.pop(name, None)
