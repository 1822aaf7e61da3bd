"""What the steps of a loop carry and write to, as far as the steps so far have shown."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from symcheck.language.core import Place
from symcheck.tensor.loops.symbols import innermost, loop_name, step_symbol
from symcheck.tensor.memory import Storage
from symcheck.tensor.symbolic.arrays import Array
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import FALSE, TRUE, Sort

from ..tracing.values.scalars import number_of
from ..tracing.values.tensors import SymbolicTensor
from . import kinds
from .heap import MISSING, Heap, Slot
from .kinds import Counter, Held, Kind, Plain, Same
from .lists import Growth, Relearn, Unstable
from .series import Stretch
from .sites import sites

_WRITES = ("write", "index_put", "_index_put_impl", "loop")


class Body(NamedTuple):
    site: Place
    step: Callable[[Any], None]
    unread: list[Slot]
    left: list[Slot]
    stack: Callable[[Stretch], Tensor]  # stacks the items of a run, by a loop of its own


@dataclass
class Store:
    """The entries of an outer tensor that the steps write to."""

    name: str
    sort: Sort
    is_partial: bool = False  # whether a step writes to a part of it
    tracked: SymbolicTensor | None = None  # the tensor whose history the writes extend


class Columns:
    def __init__(self, run: Stretch, body: Body, reads: dict[int, bool]) -> None:
        self.run, self.body, self.serial = run, body, next(sites.get().serials)
        self.step = step_symbol(loop_name(self.serial), run.length)
        for slot in (*body.unread, *body.left):
            slot.set(MISSING)
        self.heap = Heap(body.step, run.item)
        self.growths = [Growth.of(each, reads.get(id(each))) for each in self.heap.lists]
        if self.growths:
            self.heap = Heap(body.step, run.item, *(each.marks for each in self.growths))
        self.kinds: dict[Slot, Kind] = {}
        self.starts: dict[Slot, Any] = {}
        self.misfits: list[Slot] = []
        self.left: dict[Slot, Kind | None] = {}  # None where the last value cannot be given
        self.stores: dict[Storage, Store] = {}
        self.flagged: set[str] = set()  # the columns that may hold NaN or an infinity
        self.is_first = False  # whether the running step is step 0

    def names(self, slot: Slot) -> list[tuple[str, kinds.Leaf]]:
        """The name of the column for each leaf of a slot."""
        known, letter = (self.kinds, "c") if slot in self.kinds else (self.left, "l")
        prefix, kind = loop_name(self.serial, f"{letter}{list(known).index(slot)}"), known[slot]
        return [
            (f"{prefix}.{k}", leaf) for k, leaf in enumerate(kinds.leaves(kind) if kind else ())
        ]

    def carried_names(self) -> set[str]:
        return {name for slot in self.kinds for name, _ in self.names(slot)}

    # Learning. Each says whether the step was entered with too narrow a state.

    def _learn_slots(self) -> Iterator[bool]:
        changed = dict(self.heap.changes())
        for slot in self.body.left:
            if slot not in self.left or self.left[slot] is not None:
                kind = self._lasting_kind(slot.get())
                old = self.left.setdefault(slot, kind)
                self.left[slot] = kind and old and kinds.joined(old, kind)
        for slot in dict.fromkeys([*self.kinds, *changed]):
            if slot not in self.body.left and slot not in self.body.unread:
                start = self.starts.setdefault(slot, changed.get(slot))
                yield self._learn(slot, start, slot.get())

    def _lasting_kind(self, value: Any) -> Kind | None:
        """None for what a later step could not be given: a new object, or a shape that varies."""
        kind = kinds.kind_of(value)
        if isinstance(kind, kinds.Group):
            parts = tuple(map(self._lasting_kind, value))
            return None if None in parts else replace(kind, parts=parts)  # type: ignore[arg-type]
        if isinstance(kind, Held) and innermost(*kind.shape) == self.serial:
            return None
        if (
            isinstance(kind, Held)
            and innermost(*kind.layout.strides, *kind.layout.doubts) == self.serial
        ):
            return replace(kind, layout=kinds.unknown_layout(kind.shape))
        is_new = isinstance(kind, Same) and not isinstance(value, bool | str | None)
        return None if is_new and value is not MISSING and id(value) not in self.heap.seen else kind

    def _learn(self, slot: Slot, start: Any, value: Any) -> bool:
        old = self.kinds.get(slot)
        if isinstance(old, Counter):
            if _is_integer(value) and number_of(value).term is old.before(self.step + 1):
                return False
            old = Plain(int)
        elif (old is None or slot in self.misfits) and is_as_before(value, start):
            return False
        kind = self._lasting_kind(value)
        if kind is None:
            raise Unstable("carrying a new object, or a tensor whose shape changes,")
        if old is None and self.is_first and _is_integer(start) and _is_integer(value):
            first, stride = number_of(start).term, number_of(value).term - number_of(start).term
            if innermost(stride) != self.serial:
                self.kinds[slot] = Counter(first, stride)
                return True
        new = kind if old is None else kinds.joined(old, kind)
        if new is None:
            raise Unstable("a variable whose shape or type changes")
        if new is self.kinds.get(slot):
            return False
        self._set_kind(slot, start, new)
        return True

    def _set_kind(self, slot: Slot, start: Any, kind: Kind) -> None:
        both = kinds.joined(kind, kinds.kind_of(start))
        is_kept = isinstance(kind, Same | Plain) and both != kind  # a flag, or exact Python floats
        fits = both is not None and not is_kept and not kinds.is_infinite(both, start)
        self.kinds[slot] = both if both and fits else kind
        self.misfits = [each for each in self.misfits if each != slot] + [slot] * (not fits)

    def _learn_writes(self, before: dict[object, Any]) -> bool:
        is_news = False
        for tensor in self.heap.tensors:
            root, history = tensor.cell.root, (tensor.requires_grad, tensor.grad_fn)
            is_tracked = history != before[id(tensor)]
            if root.node is before[root]:
                if is_tracked:
                    unsupported("changing whether a tensor from outside records gradients")
                continue
            old = self.stores.get(root)
            name = loop_name(self.serial, f"s{len(self.stores)}")
            store = replace(old) if old else Store(name, kinds.sort_of(tensor.dtype))
            store.is_partial |= root.node.primitive in _WRITES
            if not old and not store.is_partial and before[root].exact.entry.bad is TRUE:
                raise Unstable("an infinity that stays")
            if before[root].exact.entry.bad is not FALSE:
                self.flagged.add(store.name)
            if is_tracked:
                if sum(each.cell.root is root for each in self.heap.tensors) > 1:
                    unsupported("writing to a tensor that has another name outside")
                store.tracked = tensor
            self.stores[root] = store
            is_news |= not old or old.tracked is not store.tracked
        return is_news

    def _learn_flags(self, left: dict[str, Array]) -> None:
        arrays = [*left.items(), *self.start_arrays().items()]
        odd = {name for name, array in arrays if array.entry.bad is not FALSE}
        carried = self.carried_names() | {store.name for store in self.stores.values()}
        if not self.flagged >= odd & carried:
            self.flagged |= odd & carried
            raise Relearn

    def start_values(self) -> dict[str, Any]:
        """What each column starts with, but for those of slots that start unset."""
        slots = (slot for slot in self.kinds if slot not in self.misfits)
        pairs = (zip(self.names(s), kinds.flat(self.kinds[s], self.starts[s])) for s in slots)
        return {name: value for each in pairs for (name, _), value in each}

    def start_arrays(self) -> dict[str, Array]:
        arrays = ((name, kinds.array_in(value)) for name, value in self.start_values().items())
        return {name: array for name, array in arrays if array}


def _is_integer(value: Any) -> bool:
    return type(value) in (int, torch.SymInt)


def is_as_before(value: Any, start: Any) -> bool:
    return value is start or (
        type(value) is type(start)
        and type(value) in (int, float, str)
        and repr(value) == repr(start)
    )
