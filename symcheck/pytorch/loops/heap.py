"""All that the body of a loop can reach, so that what a step changes can be found and undone."""

from __future__ import annotations

import logging
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, partial
from numbers import Number
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    MemberDescriptorType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
    WrapperDescriptorType,
)
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import unsupported

from ..tracing.outside.snapshots import snapshot
from ..tracing.values.scalars import SYMBOLS
from ..tracing.values.tensors import SymbolicTensor
from .series import Growing, Once, Steps
from .sites import sites


class _Missing:
    """What an unbound variable, or a key that is absent, holds."""


MISSING = _Missing()

_UNCHANGING = (
    *(Number, str, bytes, type(None), type(...), range, Enum, re.Pattern, logging.Logger, _Missing),
    *(ModuleType, MethodDescriptorType, WrapperDescriptorType, *SYMBOLS),
    *(torch.dtype, torch.device, torch.layout, torch.memory_format, torch.finfo, torch.iinfo),
)
# A step may use but not change these, which `snapshot` would see. It follows globals too.
_WATCHED = (FunctionType, type, set, frozenset, deque)
_FOREIGN = ("torch._ops", "torch._C", "torch.distributed", "symcheck.tensor", "typing")
_TRACERS_OWN = ("cell", "layout_at_sample")
_HEAP_TYPE = 1 << 9


@dataclass(frozen=True)
class Slot:
    """A variable, an attribute, or an item of a list or a dict."""

    identity: int
    key: Any
    holder: Any = field(compare=False, repr=False)

    def get(self) -> Any:
        return _contents(self.holder).get(self.key, MISSING)

    def set(self, value: Any) -> None:
        holder, kind = self.holder, type(self.holder)
        if value is MISSING and self.get() is MISSING:
            return
        if issubclass(kind, dict | list):
            holder.pop(self.key) if value is MISSING else holder.__setitem__(self.key, value)
        elif value is MISSING:
            object.__delattr__(holder, self.key)
        else:
            object.__setattr__(holder, self.key, value)


def slot_of(holder: Any, key: Any) -> Slot:
    return Slot(id(holder), key, holder)


def variables(function: Any, names: tuple[str, ...]) -> list[Slot]:
    if not names:
        return []
    cells = zip(function.__code__.co_freevars, function.__closure__, strict=True)
    return [slot_of(cell, "cell_contents") for name, cell in cells if name in names]


def _contents(holder: Any) -> dict[Any, Any]:
    kind: Any = type(holder)
    if issubclass(kind, dict):
        return dict(dict.items(holder))
    if issubclass(kind, list):
        return dict(enumerate(list.__iter__(holder)))
    if issubclass(kind, torch.Tensor):
        return {"grad": holder.grad} if holder.is_leaf and holder.grad is not None else {}
    found = {}
    for name in ["cell_contents"] if kind is CellType else _slot_names(kind):
        with suppress(AttributeError, ValueError):
            found[name] = object.__getattribute__(holder, name)
    return found


@cache
def _slot_names(kind: type) -> list[str]:
    bases = (base for base in kind.__mro__ if "__slots__" in vars(base))
    members = (item for base in bases for item in vars(base).items())
    return [name for name, member in members if type(member) is MemberDescriptorType]


@cache
def _is_all_python(kind: type) -> bool:
    """Whether an instance has no state but its attributes, as an iterator's position would be."""
    if issubclass(kind, torch.autograd.function.FunctionCtx):
        return True
    return all(
        base in (object, SimpleNamespace)
        or (
            base.__flags__ & _HEAP_TYPE
            and type(vars(base).get("__new__")) is not BuiltinFunctionType
            and WrapperDescriptorType not in map(type, vars(base).values())
        )
        for base in kind.__mro__
    )


class Heap:
    def __init__(self, *roots: object) -> None:
        self.tensors: list[SymbolicTensor] = []
        self.lists: list[Growing] = []
        self.saved: list[tuple[Any, dict[Any, Any]]] = []
        self.watched: list[object] = []
        self.seen: dict[int, object] = {}
        pending = list(roots)
        for thing in pending:
            if id(thing) not in self.seen:
                self.seen[id(thing)] = thing
                pending += self._parts(thing)
        # `snapshot` follows only so many items of one container.
        self.groups = tuple(
            tuple(self.watched[k : k + 512]) for k in range(0, len(self.watched), 512)
        )
        self.before = snapshot(self.groups)
        held = (getattr(value, "value", None) for _, value in self.before.values())
        if any(type(each) is SymbolicTensor and id(each) not in self.seen for each in held):
            unsupported("reading a tensor from a global")

    def _parts(self, thing: Any) -> list[Any]:
        kind: Any = type(thing)
        if issubclass(kind, _UNCHANGING) or kind.__module__.startswith(_FOREIGN):
            return []
        if issubclass(kind, BuiltinFunctionType | MethodWrapperType | MethodType):
            return [thing.__self__, getattr(thing, "__func__", None)]
        if kind is slice:
            return [thing.start, thing.stop, thing.step]
        if issubclass(kind, Steps):
            self.lists += [thing] * (kind is Growing)
            self.watched += [vars(thing)] * (kind is Once)
            return list(thing.runs)
        if issubclass(kind, _WATCHED) or kind.__module__ == "numpy":
            self.watched.append(thing)
            if kind is FunctionType:
                return [thing.__closure__, thing.__defaults__, thing.__kwdefaults__]
            return list(thing) if issubclass(kind, set | frozenset | deque) else []
        parts = [] if kind is CellType else [getattr(thing, "__dict__", None)]
        if kind is SymbolicTensor:
            self.tensors.append(thing)
            self.watched.append(own := vars(thing))
            parts = [value for name, value in own.items() if name not in _TRACERS_OWN]
        elif issubclass(kind, tuple):
            return [*parts, *thing]
        elif kind is partial:
            return [*parts, thing.func, thing.args, thing.keywords]
        elif hasattr(thing, "cache_info") and kind.__module__ == "functools":
            return [thing.__wrapped__]
        elif not issubclass(kind, CellType | dict | list | torch.Tensor):
            if not _is_all_python(kind):
                unsupported(f"using a `{kind.__name__}` from outside")
            self.watched.append(kind)
        self.saved.append((thing, contents := _contents(thing)))
        return [*parts, *contents.values(), *(contents if issubclass(kind, dict) else ())]

    def changes(self) -> Iterator[tuple[Slot, Any]]:
        """Each slot that holds another object now, with what it held."""
        for holder, before in self.saved:
            now = _contents(holder)
            if type(holder) is list and len(now) != len(before):
                sites.get().has_grown(holder)
            if isinstance(holder, list) and len(now) != len(before):
                unsupported(f"changing the length of a `{type(holder).__name__}`")
            if [key for key in now if key in before] != [key for key in before if key in now]:
                unsupported("changing the order of a dict")
            for key in before | now:
                if before.get(key, MISSING) is not now.get(key, MISSING):
                    yield slot_of(holder, key), before.get(key, MISSING)

    def restore(self) -> None:
        for slot, old in list(self.changes()):
            slot.set(old)

    def expect_nothing_else(self) -> None:
        """After `restore`."""
        now = snapshot(self.groups)
        for place in self.before | now:
            if self.before.get(place) != now.get(place):
                name, _ = self.before.get(place) or now[place]
                unsupported(f"changing `{name}`" if name.isidentifier() else "changing this object")
