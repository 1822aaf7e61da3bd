"""Versions of `len`, `int`, `float`, `isinstance` and `math` that keep a size symbolic.

Python's own must return a plain number, which would tie a run to one size. These stand in for them
in the user's modules during a run.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any

import torch

from ..symbolic import numbers
from ..symbolic.cases import check
from ..symbolic.numbers import Number
from ..symbolic.scalars import not_
from .scalars import SYMBOLS, number_of, symbol
from .tensors import SymbolicTensor

_SYMBOLIC = (SymbolicTensor, *SYMBOLS)


def _scalar(value: Any) -> Any:
    return value.item() if isinstance(value, torch.Tensor) else value


def _len(value: Any) -> Any:
    return value.shape[0] if isinstance(value, SymbolicTensor) and value.dim() else len(value)


def _isinstance(value: Any, kinds: Any) -> bool:
    plain = value.node.kind() if isinstance(value, SYMBOLS) else value
    return isinstance(value, kinds) or isinstance(plain, kinds)


class _Conversion(type):
    """The type of a class that passes for `int` or `float`, but converts symbols too."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        kind = cls.__mro__[1]
        if len(args) != 1 or not isinstance(args[0], _SYMBOLIC):
            return kind(*args, **kwargs)
        value = symbol(float, number_of(_scalar(args[0])))
        return math.trunc(value) if kind is int else value

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.__mro__[1])

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is cls.__mro__[1]

    def __hash__(cls) -> int:
        return hash(cls.__mro__[1])


def _function(plain: Callable[..., float], exact: Callable[[Number], Number]) -> Any:
    def function(*args: Any) -> Any:
        if len(args) != 1 or not isinstance(args[0], _SYMBOLIC):
            return plain(*args)
        argument = number_of(_scalar(args[0]))
        result = exact(argument)
        check(not_(result.bad), "math domain error")
        return symbol(float, result)

    return function


_MATH = {
    "sqrt": _function(math.sqrt, numbers.sqrt),
    "log": _function(math.log, numbers.log),
    "exp": _function(math.exp, numbers.exp),
}
_REPLACEMENTS = {
    id(math): SimpleNamespace(**(vars(math) | _MATH)),
    **{id(getattr(math, name)): function for name, function in _MATH.items()},
}
_BUILTINS = {
    "len": _len,
    "isinstance": _isinstance,
}
_CONVERSIONS = {
    "int": _Conversion("int", (int,), {}),
    "float": _Conversion("float", (float,), {}),
}


def needs_real_type(error: BaseException) -> bool:
    """`dtype=float` takes the real `float` alone."""
    return isinstance(error, TypeError) and _Conversion.__name__ in str(error)


@contextmanager
def standing_in(modules: Iterable[ModuleType], conversions: bool) -> Iterator[None]:
    builtins = _BUILTINS | (_CONVERSIONS if conversions else {})
    changes = []
    for module in modules:
        names = vars(module)
        replaced = {name: old for name, old in names.items() if id(old) in _REPLACEMENTS}
        added = {name: new for name, new in builtins.items() if name not in names}
        names.update(added, **{name: _REPLACEMENTS[id(old)] for name, old in replaced.items()})
        changes.append((names, added, replaced))
    try:
        yield
    finally:
        for names, added, replaced in changes:
            names.update(replaced)
            for name in added:
                names.pop(name, None)
