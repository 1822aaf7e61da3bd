"""The numbers that are written in the code, near which it may do something else."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from itertools import islice
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ...state.functions import names_in
from ...target import Target, is_users_object

_DEVICES = {"cuda", "cpu", "is_cuda", "is_cpu", "is_available"}
_MOST_PARTS = 5000
_MOST_CONSTANTS = 16


def _written(target: Target) -> Iterator[Any]:
    """The function or class, and what it holds and names."""
    pending, seen = [target.function], set()
    for thing in pending:
        yield thing
        if id(thing) not in seen:
            seen.add(id(thing))
            pending += _parts(thing)


def constants_of(target: Target) -> list[float]:
    numbers = (x for x in islice(_written(target), _MOST_PARTS) if type(x) in (int, float))
    sizes = (float(abs(x)) for x in numbers if abs(x) < 1e300 and abs(x) not in (0, 1, 2))
    return list(dict.fromkeys(sizes))[:_MOST_CONSTANTS]


def names_a_device(target: Target) -> bool:
    texts = (x.co_names if isinstance(x, CodeType) else [x] for x in _written(target))
    return any(type(x) is str and x in _DEVICES for names in texts for x in names)


def _parts(thing: Any) -> Iterator[Any]:
    if type(thing) is tuple:
        yield from thing[:_MOST_CONSTANTS]
    elif isinstance(thing, CodeType):
        yield from thing.co_consts
    elif isinstance(thing, FunctionType):
        yield getattr(thing, "__wrapped__", None)
        if is_users_object(thing):
            yield from (thing.__code__, thing.__defaults__, *(thing.__kwdefaults__ or {}).values())
            yield from map(thing.__globals__.get, names_in(thing.__code__))
    elif inspect.isclass(thing):
        yield from (*vars(thing).values(), *thing.__bases__) if is_users_object(thing) else ()
    elif isinstance(thing, ModuleType):
        yield from vars(thing).values() if is_users_object(thing) else ()
    elif isinstance(thing, staticmethod | classmethod):
        yield thing.__func__
    elif callable(thing):
        yield type(thing)
