"""The numbers that are written in the code, near which it may do something else."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from ..target import Target, is_users_object

_MOST_FUNCTIONS = 40
_MOST_CONSTANTS = 16


def constants_of(target: Target) -> list[float]:
    """Their sizes, in the function or class and in what it names."""
    pending, seen = [target.function], set()
    numbers: dict[float, None] = {}
    for thing in pending:
        if type(thing) in (int, float) and math.isfinite(thing) and abs(thing) not in (0, 1, 2):
            numbers[float(abs(thing))] = None
        elif id(thing) not in seen and len(seen) < 50 * _MOST_FUNCTIONS:
            seen.add(id(thing))
            pending += _parts(thing)
    return list(numbers)[:_MOST_CONSTANTS]


def _parts(thing: Any) -> Iterator[Any]:
    if type(thing) is tuple:
        yield from thing[:_MOST_CONSTANTS]
    elif isinstance(thing, CodeType):
        yield from thing.co_consts
    elif isinstance(thing, FunctionType):
        yield getattr(thing, "__wrapped__", None)
        if is_users_object(thing):
            yield from (thing.__code__, thing.__defaults__, *(thing.__kwdefaults__ or {}).values())
            yield from (thing.__globals__.get(name) for name in thing.__code__.co_names)
    elif inspect.isclass(thing):
        yield from vars(thing).values() if is_users_object(thing) else ()
    elif callable(thing):
        yield type(thing)
