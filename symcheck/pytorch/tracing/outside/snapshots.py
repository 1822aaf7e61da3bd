"""What code can remember between calls: the state that it reaches, apart from its arguments."""

from __future__ import annotations

import dis
import itertools
import operator
import pickle
import random
from array import array
from collections import deque
from collections.abc import Container, Iterator
from contextvars import ContextVar
from functools import cache, partial
from io import IOBase
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ...state.functions import captured_by, imported_in, names_in
from ...state.holdings import HOLDERS, slots_of
from ...target import is_users_object

_PLAIN = (bool, int, float, str, bytes, type(None))
_CONTAINERS = (dict, list, tuple, set, deque)
_MOST_ITEMS = 1_000  # whose own parts are followed, from the end of one container

Named = Iterator[tuple[str, object]]
Snapshot = dict[tuple[int, str], tuple[str, object]]


def snapshot(function: object, apart: Container[int] = ()) -> Snapshot:
    """For each part of each reachable object: the name that led to it, and its present value.

    Objects stand for themselves by identity, so two snapshots are equal if nothing was changed.
    Those whose identities are in `apart` are not entered."""
    found: Snapshot = {}
    seen = {id(function): function}
    pending: deque[tuple[str, Any]] = deque([("", function)])
    while pending:
        origin, holder = pending.popleft()
        if type(holder) in _CONTAINERS and len(holder) > _MOST_ITEMS:
            found[id(holder), "items"] = origin, _SameItems(holder)
        for key, value in parts_of(holder):
            name = key if isinstance(holder, FunctionType | type) else origin or key
            is_plain = type(value) in _PLAIN
            found[id(holder), key] = name, repr(value) if is_plain else _Same(value)
            if isinstance(holder, FunctionType) and _may_advance_unseen(value):
                found[id(value), "place"] = name, object()
            if not is_plain and id(value) not in seen and id(value) not in apart:
                seen[id(value)] = value
                pending.append((name, value))
    return found


def objects_in(found: Snapshot) -> list[object]:
    return [part.value for _, part in found.values() if isinstance(part, _Same)]


class _Same:
    """Equal only for one object, which it keeps alive so that no other can take its identity."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


class _SameItems:
    def __init__(self, container: Any) -> None:
        self.items = list(container.values() if isinstance(container, dict) else container)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SameItems) and all(map(operator.is_, self.items, other.items))


def _may_advance_unseen(value: object) -> bool:
    """As a global `itertools.cycle` does, if a function names it."""
    is_iterator = issubclass(kind := type(value), Iterator) and not issubclass(kind, IOBase)
    return is_iterator and hidden_state(value) is None and not is_users_object(kind)


def parts_of(holder: Any) -> Named:
    kind = type(holder)
    if kind is FunctionType:
        yield from _of_function(holder)
    elif kind is MethodType:
        yield from {"__func__": holder.__func__, "__self__": holder.__self__}.items()
    elif kind is partial:
        yield from {"func": holder.func, "args": holder.args, "keywords": holder.keywords}.items()
    elif issubclass(kind, (staticmethod, classmethod, property)):
        yield "", holder.fget if isinstance(holder, property) else holder.__func__
    elif issubclass(kind, _CONTAINERS):
        base: Any = next(each for each in _CONTAINERS if issubclass(kind, each))
        items = (
            dict.values(holder) if base is dict else base.__iter__(holder)
        )  # a subclass may be lazy
        yield "length", base.__len__(holder)
        yield from ((str(k), item) for k, item in enumerate(deque(items, _MOST_ITEMS)))
    elif (state := hidden_state(holder)) is not None:
        yield "state", state
    elif issubclass(kind, type) and is_users_object(holder):
        yield from _attributes(holder)
        yield "__bases__", holder.__bases__
    elif kind is ContextVar:
        yield "value", holder.get(None)
    elif issubclass(kind, HOLDERS) or is_users_object(kind):
        yield from _attributes(holder)
        yield from slots_of(holder)
        yield "__class__", kind


def _of_function(function: FunctionType) -> Named:
    """Its closure, defaults and attributes, and the globals and module attributes that it names."""
    yield from vars(function).items()
    yield from captured_by(function).items()
    if not is_users_object(function):
        return
    yield from {"defaults": function.__defaults__, "keywords": function.__kwdefaults__}.items()
    names, own = _all_names(function.__code__), _globals_in(function.__code__)
    imported = imported_in(function)
    spaces = [("", function.__globals__), ("", imported)]
    for prefix, space in spaces:
        for name in filter(space.__contains__, names if prefix else (*own, *imported)):
            value = space[name]
            yield prefix + name, value
            is_module = type(value) is ModuleType and is_users_object(value)
            if is_module and all(vars(value) is not other for _, other in spaces):
                spaces.append((f"{prefix}{name}.", vars(value)))


@cache
def _all_names(code: CodeType) -> list[str]:
    return list(dict.fromkeys(names_in(code)))


@cache
def _globals_in(code: CodeType) -> list[str]:
    """`self.scale` does not name a global `scale`. An import in the code may bring any name."""
    steps = list(dis.get_instructions(code))
    if any(step.opname == "IMPORT_NAME" for step in steps):
        return _all_names(code)
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    own = [step.argval for step in steps if step.opname.endswith(("_GLOBAL", "_NAME"))]
    return list(dict.fromkeys(itertools.chain(own, *map(_globals_in, inner))))


def _attributes(holder: object) -> Named:
    for name, value in list(getattr(holder, "__dict__", {}).items()):
        if not name.startswith("__") or isinstance(value, FunctionType):
            yield name, value


def hidden_state(holder: Any) -> str | None:
    """Of a counter, an array or a generator of random numbers: none has it in attributes."""
    kind = type(holder)
    if kind is itertools.count:
        return repr(holder)
    if kind in (bytearray, array):
        return str(hash(bytes(holder)))
    if kind is random.Random:
        return str(hash(holder.getstate()[1]))
    if kind.__module__ == "numpy" and kind.__name__ == "ndarray":
        return str(hash(holder.tobytes()))
    if kind.__module__.startswith("numpy.") and kind.__name__ in ("Generator", "RandomState"):
        return str(pickle.dumps(getattr(holder, "bit_generator", holder).__getstate__()))
    return None
