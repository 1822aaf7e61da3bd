"""Sees what a call leaves behind in its instance."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import torch
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from symcheck.tensor.symbolic.arrays import Shape
from symcheck.tensor.symbolic.cases import same
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.terms import const

from ..standalone.isolation import CACHED
from ..state.foreign import FIXED
from ..state.functions import variables_in
from ..state.holdings import Held, Holdings, holdings_of
from ..state.lifetime import changes_of
from ..state.methods import builders_of, may_read, own_methods_of
from ..state.others import Others, changes_to, views_of_arrays
from ..state.paths import Path, is_under
from ..state.variables import changes_its_closure
from ..target import is_users_object
from ..unknowns import widest
from .context import trace
from .outside.snapshots import Snapshot, hidden_state, objects_in, snapshot
from .traits import Traits
from .values.scalars import SYMBOLS, number_of
from .values.tensors import (
    SymbolicTensor,
    array_of,
    node_of,
)


def kind_of(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        is_real, is_flag = value.dtype.is_floating_point, value.dtype is torch.bool
    else:
        kind = value.node.kind if isinstance(value, SYMBOLS) else type(value)
        is_real, is_flag = issubclass(kind, float), kind is bool
    return "Real" if is_real else "bool" if is_flag else "int"


def shape_of(value: Any) -> Shape:
    if isinstance(value, SymbolicTensor):
        return value.cell.shape
    return tuple(map(const, value.shape)) if isinstance(value, torch.Tensor) else ()


def entry_of(value: Any) -> Number:
    return array_of(value).entry if isinstance(value, torch.Tensor) else number_of(value)


class Watch:
    """Made just before a call."""

    def __init__(
        self,
        others: Others,
        settled: set[Path],
        unlike: list[str],
        sources: list[Path],
        takes_gradients: bool,
    ) -> None:
        """`sources` are the attributes whose gradients are asked for."""
        self.instance = instance = others.whole.value
        self.others = others
        self.settled, self.unlike, self.globals = settled, unlike, others.changing_globals()
        self.before = self._with_gradients()
        self.traits = Traits(self.before, sources, takes_gradients)
        self.learning = [
            (path, held.value, held.value.requires_grad)
            for path, held in self.before.items()
            if isinstance(held.value, torch.nn.Parameter) and is_under(path, sources)
        ]
        self.marks = {path: _mark(held.value) for path, held in self.before.items()}
        self.paths: dict[int, Path] = {id(instance): ()}
        for path, held in self.before.items():
            is_plain = isinstance(held.value, FIXED)
            if not is_plain and not isinstance(held.value, torch.nn.Parameter):
                self.paths.setdefault(_identity(held.value), path)
        self.held = {id(instance), *(id(held.value) for held in self.before.values())}
        self.closures, self.switches = self._closures(), self._switches()
        self.shapes = {path: shape_of(held.value) for path, held in self.before.items()}

    def _switches(self) -> dict[Path, object]:
        """The mode and the hooks of each module, which the holdings leave out."""
        parts = {(): self.instance} | {path: held.value for path, held in self.before.items()}
        return {
            (*path, name): list(value) if isinstance(value, dict) else id(value)
            for path, part in parts.items()
            if isinstance(part, torch.nn.Module)
            for name, value in vars(part).items()
            if name == "training" or name.endswith("_hooks")
        }

    def _closures(self) -> dict[Path, tuple[Snapshot, list[object]]]:
        """What each function that the instance holds has captured, besides the instance's own."""
        found = {
            path: snapshot(held.value, self.held)
            for path, held in self.before.items()
            if isinstance(held.value, FunctionType | MethodType | partial)
        }
        return {
            path: (parts, [_mark(x) for x in objects_in(parts) if self._is_captured_tensor(x)])
            for path, parts in found.items()
        }

    def _is_captured_tensor(self, value: object) -> bool:
        return isinstance(value, SymbolicTensor) and id(value) not in self.held

    def _changing_closures(self) -> Iterator[str]:
        """If one function changes what it has captured, another may read that."""
        reached = (each for parts, _ in self.closures.values() for each in objects_in(parts))
        functions = [*(self.before[path].value for path in self.closures), *reached]
        own = (each for each in functions if type(each) is FunctionType and is_users_object(each))
        if self.closures != self._closures() or any(changes_its_closure(f, self.held) for f in own):
            yield from (self.before[path].attribute for path in self.closures)

    def path_of(self, value: object) -> Path | None:
        """Of a held object, or of the tensor other than a weight that this is a view of."""
        return self.paths.get(_identity(value))

    def _with_gradients(self) -> Holdings:
        holdings = holdings_of(self.instance)
        for path, held in list(holdings.items()):
            if isinstance(held.value, torch.nn.Parameter) and held.value.grad is not None:
                holdings[*path, "grad"] = held._replace(value=held.value.grad, attribute="grad")
        return holdings

    def note_changes(self, entry: str) -> None:
        """Tells the run what a later call could find changed, but which was not unknown."""
        notes, after = trace().hidden.state, self._with_gradients()
        kinds = {kind for held in after.values() for _, kind in held.owners} | {type(self.instance)}
        changed = {}
        for path in self.before | after:
            old, new = self.before.get(path), after.get(path)
            if old and new and self.marks[path] == _mark(new.value):
                continue
            source = self.path_of(new.value) if new and new.is_numeric else None
            if new and source and source != path and changes_to(path, new):
                notes.handed.add(source)  # `self.kept = self.mask`, which another method changes
            if path[-1] == "grad" and path[:-1] in self.shapes:  # gradients add up over calls
                changed.update({} if path in self.settled else {path: "Real"})
            elif old and new and self._is_like(path, old, new):
                was, now = kind_of(old.value), kind_of(new.value)
                if path not in self.settled or widest(was, now) != was:
                    changed[path] = now if now in ("Real", "bool") else "Nat"
            elif (held := old or new) and may_read(kinds, entry, held.attribute):
                notes.remembered = notes.remembered or held.attribute
        notes.changed += changed.items()
        notes.coverage.lines = notes.coverage.running
        for path, weight, learns in self.learning:
            if weight.requires_grad != learns:
                notes.remembered = ".".join((*path, "requires_grad"))
        for path, value in self._switches().items():
            if value != self.switches.get(path):  # `self.drop(x)` and then `self.drop.eval()`
                notes.remembered = ".".join(path)
        for name in self._beyond_unknowns():
            if not notes.remembered and may_read(kinds, entry, name):
                notes.remembered = name
        notes.remembered = notes.remembered or next(self._read_globals(), "")
        for name, how in self.traits.gained(after, partial(may_read, kinds, entry)):
            if not notes.remembered:
                notes.remembered, notes.remembered_as = name, how

    def _read_globals(self) -> Iterator[str]:
        """Those that a method changes, and that the call may read or the instance may hold."""
        if not self.globals:
            return
        traced, roots = self.others.traced, [held.value for held in self.before.values()]
        for kind in self.others.kinds:
            roots += [each for name, each in own_methods_of(kind) if name in builders_of(kind)]
        names, classes = set().union(*map(variables_in, traced)), set(map(id, self.others.classes))
        in_reach = classes.union(map(id, objects_in(snapshot((*traced, *roots), classes))))
        for name, value in self.globals:
            below = (held.value for held in holdings_of(value).values())
            parts = [value, *(each for each in below if not isinstance(each, type | FunctionType))]
            parts = [each for each in parts if not isinstance(each, FIXED)]
            if name in names or not in_reach.isdisjoint(map(id, parts)):
                yield name

    def _beyond_unknowns(self) -> Iterator[str]:
        """The attributes that some method reshapes or adds, and NumPy's that one changes."""
        yield from self.unlike
        yield from self._changing_closures()
        yield from (held.attribute for held in self.before.values() if type(held.value) is CACHED)
        if any(isinstance(held.value, LRScheduler) for held in self.before.values()):
            stepped = (
                h for h in self.before.values() if isinstance(h.value, LRScheduler | Optimizer)
            )
            yield from (held.attribute for held in stepped)
        for path, held in self.before.items():
            is_numpy = type(held.value).__module__ == "numpy" and not held.is_numeric
            hows = changes_to(path, held) if is_numpy or held.is_numeric else set()
            if "longer" in hows or (is_numpy and hows):
                yield from (held.attribute, *(views_of_arrays(self.before) if is_numpy else ()))
        for holder in (self.instance, *(held.value for held in self.before.values())):
            kind: Any = type(holder)
            for (name, *deeper), *_ in changes_of(kind) if is_users_object(kind) else ():
                if not deeper and name.isidentifier() and not hasattr(holder, name):
                    yield name

    def _is_like(self, path: Path, old: Held, new: Held) -> bool:
        """Whether an unknown in the place of the old value stands for the new one too."""
        if not old.is_numeric or not new.is_numeric:
            return False
        was, now = kind_of(old.value), kind_of(new.value)
        if isinstance(old.value, torch.Tensor) and widest(was, now) != was:
            return False
        is_turned = isinstance(old.value, torch.Tensor) != isinstance(new.value, torch.Tensor)
        if is_turned and self.others.may_ask_kind_of(old.attribute):
            return False
        shape = shape_of(new.value)
        return len(shape) == len(self.shapes[path]) and all(map(same, shape, self.shapes[path]))


def _identity(value: object) -> int:
    return id(value.cell.root if isinstance(value, SymbolicTensor) else value)


def _mark(value: Any) -> object:
    """Equal for two values only if nothing has changed."""
    if isinstance(value, SymbolicTensor):
        return node_of(value).exact, value.is_floating_point() or value.dtype  # `self.w.to(x)`
    if isinstance(value, SYMBOLS):
        return number_of(value)
    if isinstance(value, Iterator):  # nothing shows how far it has got
        return object()
    is_plain = isinstance(value, int | float | str | bytes | None)
    return repr(value) if is_plain else (id(value), hidden_state(value))
