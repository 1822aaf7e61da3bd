"""All that an instance holds, by path, and which of it a claim must take for unknown."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import torch

from ..replay.calling import NUMBERS
from ..target import is_users_object
from .changes import How, Path, changes_of, counts_with, matches
from .escapes import escapes_of
from .methods import may_read, run_by
from .replacements import Form, replacements_of

_MODULES_OWN = frozenset(vars(torch.nn.Module()))  # its tables, its hooks and `training`
_TORCH_HOLDERS = (torch.nn.Module, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler)
_MOST_ITEMS = 1_000  # that are followed in one container; its length and its end are always seen


class Held(NamedTuple):
    value: Any
    attribute: str  # the last attribute on its path, which may go on through keys and positions
    owners: tuple[tuple[int, type], ...]  # each object on its path: at what depth, and its class

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.value, (torch.Tensor, *NUMBERS))


Holdings = dict[Path, Held]


def holdings_of(instance: object) -> Holdings:
    """An object that is held twice is entered once, by its shortest path."""
    found: Holdings = {}
    seen = {id(instance)}
    pending: deque[tuple[Path, Held]] = deque([((), Held(instance, "", ()))])
    while pending:
        path, (holder, attribute, owners) = pending.popleft()
        if _is_object(holder):
            owners = (*owners, (len(path), type(holder)))
        for key, value in _parts(holder):
            held = found[*path, key] = Held(value, key if _is_object(holder) else attribute, owners)
            if id(value) not in seen and not held.is_numeric:
                seen.add(id(value))
                pending.append(((*path, key), held))
    return found


def _is_object(holder: object) -> bool:
    kind = type(holder)
    if isinstance(holder, type | list | tuple | dict):
        return False
    return issubclass(kind, (SimpleNamespace, *_TORCH_HOLDERS)) or is_users_object(kind)


def _parts(holder: Any) -> Iterator[tuple[str, object]]:
    if isinstance(holder, dict):
        items = deque(dict.items(holder), _MOST_ITEMS)
        yield from ((str(id(k) if isinstance(k, torch.Tensor) else k), v) for k, v in items)
        yield "<length>", str(dict.__len__(holder))
    elif isinstance(holder, list | tuple | deque | set):
        yield from ((str(k), item) for k, item in deque(enumerate(holder), _MOST_ITEMS))
        yield "<length>", str(len(holder))
    elif _is_object(holder):
        own: Mapping[str, object] = getattr(holder, "__dict__", {})
        if isinstance(holder, torch.nn.Module):
            own = {name: value for name, value in own.items() if name not in _MODULES_OWN}
            yield from holder.named_parameters(recurse=False, remove_duplicate=False)
            yield from holder.named_buffers(recurse=False, remove_duplicate=False)
            yield from holder.named_children()
        yield from (_numbers_of_class(type(holder)) | dict(own)).items()
        slots = (slot for base in type(holder).__mro__ for slot in vars(base).get("__slots__", ()))
        yield from ((slot, getattr(holder, slot, None)) for slot in slots if slot[:2] != "__")


def _numbers_of_class(kind: type) -> dict[str, object]:
    """Defaults such as `steps = 0` in the body of a class, which `self.steps += 1` then hides."""
    bases = (base for base in reversed(kind.__mro__) if is_users_object(base))
    members = {name: value for base in bases for name, value in vars(base).items()}
    return {k: v for k, v in members.items() if isinstance(v, int | float) and k[:2] != "__"}


def changes_to(path: Path, held: Held) -> set[How]:
    """How the methods of the objects on its path may change a number or a tensor."""
    is_tensor = isinstance(held.value, torch.Tensor) or type(held.value).__module__ == "numpy"
    return {
        change.how
        for depth, kind in held.owners
        for change in changes_of(kind)
        if matches(change.path, path[depth:], is_tensor, is_item=path[-1] != held.attribute)
    }


def is_counted_with(held: Held) -> bool:
    return any(held.attribute in counts_with(kind) for _, kind in held.owners)


def _bound_in(function: object) -> Iterator[object]:
    if isinstance(function, partial):
        yield from (*function.args, *function.keywords.values())
    elif isinstance(function, FunctionType):
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # an empty cell
                yield cell.cell_contents


class Others:
    """What the methods that a call does not run may do, beyond the changes plain to see."""

    def __init__(self, instance: object, entry: str, holdings: Holdings) -> None:
        parts = {kind for held in holdings.values() for depth, kind in held.owners if depth}
        self.kinds, self.entry = {type(instance), *parts}, entry
        self.own, self.below = run_by(type(instance), entry, parts)
        self.bound = {id(each) for held in holdings.values() for each in _bound_in(held.value)}

    def _runs(self, method: str, depth: int) -> bool:
        return method in (self.below if depth else self.own)

    def may_ask_for_history(self) -> bool:
        """Whether the call can tell a tensor that autograd has recorded from one that is built."""
        names = ("requires_grad", "grad_fn", "is_leaf")
        return any(may_read(self.kinds, self.entry, name) for name in names)

    def let_escape(self, path: Path, held: Held) -> bool:
        is_tensor = isinstance(held.value, torch.Tensor)
        is_optimised = any(issubclass(kind, torch.optim.Optimizer) for _, kind in held.owners)
        if is_tensor and (id(held.value) in self.bound or (is_optimised and "params" in path)):
            return True
        return any(
            escape.covers(path[depth:], is_tensor)
            for depth, kind in held.owners
            for method, escape in escapes_of(kind)
            if not self._runs(method, depth)
        )

    def replacements(self, path: Path, held: Held) -> list[frozenset[Form]]:
        """For each assignment to a number or a whole tensor, what the new value evidently is."""
        is_tensor, is_item = isinstance(held.value, torch.Tensor), path[-1] != held.attribute
        return [
            forms
            for depth, kind in held.owners
            for method, pattern, forms in replacements_of(kind)
            if not self._runs(method, depth)
            and matches(pattern, path[depth:], is_tensor and pattern[-1] == "**", is_item)
        ]
