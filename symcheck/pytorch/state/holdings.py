"""All that an instance holds, by path."""

from __future__ import annotations

import threading
from argparse import Namespace
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from queue import Queue
from types import MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

import torch

from ..standalone.parts import NUMBERS
from ..target import is_users_object
from .changes import Change
from .escapes import Escape, escapes_of
from .lifetime import changes_of
from .paths import LENGTH, SOME, Path, field, matches

_MODULES_OWN = frozenset(vars(torch.nn.Module()))  # its tables, its hooks and `training`
_MODULES_TABLES = ("_parameters", "_buffers", "_modules")
# The classes of Python and PyTorch whose attributes are the user's state.
HOLDERS: tuple[type, ...] = (SimpleNamespace, Namespace, threading.local, Queue)
HOLDERS += (UserDict, UserList, ChainMap, torch.nn.Module, torch.amp.GradScaler)
HOLDERS += (torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler)
_WITH_LENGTH = (torch.nn.Sequential, torch.nn.ModuleList, torch.nn.ModuleDict)
_MOST_ITEMS = 1_000  # that are followed in one container; its length and its end are always seen


Use = tuple[Path, Change | Escape]  # the holder whose method has it, and its path from the instance


class Held(NamedTuple):
    value: Any
    attribute: str  # the last attribute on its path, which may go on through keys and positions
    owners: tuple[tuple[int, type], ...]  # each object on its path: at what depth, and its class
    shared: tuple[Use, ...] = ()  # by other holders of what is on its path
    is_item: bool = False  # of a container, and no attribute

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.value, (torch.Tensor, *NUMBERS))


Holdings = dict[Path, Held]


def holdings_of(instance: object, is_thorough: bool = False) -> Holdings:
    """An object that is held twice is entered once, by its shortest path. `is_thorough` adds each
    module's mode, and what the body of a class holds besides numbers."""
    found: Holdings = {}
    seen: dict[int, Path] = {id(instance): ()}
    shared: list[Use] = []
    pending: deque[tuple[Path, Held]] = deque([((), Held(instance, "", ()))])
    while pending:
        path, (holder, attribute, owners, *_) = pending.popleft()
        if _is_object(holder):
            owners = (*owners, (len(path), type(holder)))
        for key, value in _parts(holder, is_thorough):
            is_attribute = _is_object(holder) and key != LENGTH
            held = Held(value, key if is_attribute else attribute, owners, (), not is_attribute)
            found[*path, key] = held
            if id(value) not in seen and not held.is_numeric:
                seen[id(value)] = (*path, key)
                pending.append(((*path, key), held))
            elif first := seen.get(id(value)):
                shared += _uses_below((*path, key), held, first) if has_parts(value) else ()
    more = tuple(dict.fromkeys(shared))
    return {path: held._replace(shared=more) for path, held in found.items()} if more else found


def is_array(value: object) -> bool:
    is_numpy = type(value).__module__ == "numpy" and not isinstance(value, float)
    return is_numpy or isinstance(value, torch.Tensor)


def has_parts(value: object) -> bool:
    return isinstance(value, dict | list | tuple | deque | set) or _is_object(value)


def _uses_below(path: Path, held: Held, first: Path) -> Iterator[Use]:
    """As a scheduler makes of a dict that it shares with the module, which has it at `first`."""
    for depth, kind in (each for each in held.owners if is_users_object(each[1])):
        holder, way = path[:depth], path[depth:]
        for change in changes_of(kind):
            if (rest := change.path[len(way) :]) and matches(change.path[: len(way)], way, False):
                yield holder, change._replace(path=(*first, *rest), is_blind=rest[-1] != SOME)
        for escape in (each for each in escapes_of(kind) if each.reach != "named"):
            if matches(escape.path[: len(way)], way, False):
                yield holder, escape._replace(path=(*first, *escape.path[len(way) :]))
            elif escape.is_above(way):
                yield holder, escape._replace(path=first)


def _is_object(holder: object) -> bool:
    kind = type(holder)
    if isinstance(holder, type | list | tuple | dict):
        return False
    return issubclass(kind, HOLDERS) or is_users_object(kind)


def _parts(holder: Any, is_thorough: bool) -> Iterator[tuple[str, object]]:
    if isinstance(holder, dict):
        items = deque(dict.items(holder), _MOST_ITEMS)
        yield from ((str(id(k) if isinstance(k, torch.Tensor) else k), v) for k, v in items)
        yield from ((f"key {id(k)}", k) for k, _ in items if _is_object(k))  # a loop takes these
        yield LENGTH, str(dict.__len__(holder))
    elif isinstance(holder, list | tuple | deque | set):
        names = getattr(type(holder), "_fields", ())
        for k, item in deque(enumerate(holder), _MOST_ITEMS):
            yield field(names[k], k) if names else str(k), item
        yield LENGTH, str(len(holder))
    elif _is_object(holder):
        own: Mapping[str, object] = getattr(holder, "__dict__", {})
        if isinstance(holder, torch.nn.Module):
            own = {name: value for name, value in own.items() if name not in _MODULES_OWN}
            yield from [("training", holder.training)] * is_thorough
            for table in _MODULES_TABLES:  # `named_buffers` leaves out one that is None
                parts = enumerate(dict(vars(holder)[table].items()).items())
                is_listed = isinstance(holder, torch.nn.Sequential)
                yield from ((field(name, k) if is_listed else name, v) for k, (name, v) in parts)
        if isinstance(holder, _WITH_LENGTH):
            yield LENGTH, str(len(holder))
        yield from (_of_class(type(holder), is_thorough) | dict(own)).items()
        yield from slots_of(holder)


def slots_of(holder: object) -> Iterator[tuple[str, object]]:
    for base in type(holder).__mro__:
        for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
            if isinstance(slot, MemberDescriptorType):
                with suppress(AttributeError):  # it is not set
                    yield name, slot.__get__(holder)


def _of_class(kind: type, takes_all: bool) -> dict[str, object]:
    """Defaults such as `steps = 0` in the body of a class, which `self.steps += 1` then hides."""
    bases = (base for base in reversed(kind.__mro__) if is_users_object(base))
    members = {k: v for base in bases for k, v in vars(base).items() if k[:2] != "__"}
    data = {k: v for k, v in members.items() if not hasattr(type(v), "__get__")}  # no method
    return {k: v for k, v in data.items() if takes_all or isinstance(v, int | float)}
