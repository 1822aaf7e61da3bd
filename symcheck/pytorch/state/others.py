"""What may happen to an instance's attributes between two calls, by lines that are not traced."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from inspect import getattr_static
from types import FunctionType
from typing import Literal

import torch

from .. import private
from ..target import is_users_object
from .aliases import LENGTH, Path, is_under, matches
from .changes import Change, changes_of, counts_with
from .coverage import Findings, has_run
from .escapes import Escape, escapes_of
from .growth import How
from .holdings import Held, Holdings
from .methods import may_ask_kind_of, may_read, run_by
from .replacements import Replacement, Trait, replacements_of
from .results import writers_to_results

# Whether a new value is of the old one's kind and shape. "expected" rests on what callers pass.
Likeness = Literal["evident", "expected", "unlike"]


def changes_to(path: Path, held: Held) -> set[How]:
    """How the methods of the objects on its path may change it, in plain sight."""
    return {change.how for _, change in _changes(path, held)}


def _changes(path: Path, held: Held) -> Iterator[tuple[int, Change]]:
    is_array = _is_array(held.value)
    own = ((depth, changes_of(kind)) for depth, kind in held.owners)
    for depth, changes in (*own, (0, held.shared)):
        for change in changes:
            if matches(change.path, path[depth:], is_array, is_item=path[-1] != held.attribute):
                yield depth, change


def _is_array(value: object) -> bool:
    is_numpy = type(value).__module__ == "numpy" and not isinstance(value, float)
    return is_numpy or isinstance(value, torch.Tensor)


def views_of_arrays(holdings: Holdings) -> Iterator[str]:
    """The attributes whose entries are another object's, as after `torch.from_numpy`."""
    for held in holdings.values():
        if type(tensor := held.value) is torch.Tensor and tensor.layout is torch.strided:
            with private.no_overrides():
                is_borrowed = not tensor.untyped_storage().resizable()
            yield from [held.attribute] * is_borrowed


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
    def __init__(self, instance: object, entry: str, holdings: Holdings, found: Findings) -> None:
        parts = {kind for held in holdings.values() for depth, kind in held.owners if depth}
        self.kinds, self.entry = {type(instance), *parts}, entry
        self.holdings, self.found, self.whole = holdings, found, Held(instance, "", ())
        own: type = type(instance)
        self.own, self.below = run_by(own, entry, frozenset(parts))
        self.bound = {id(each) for held in holdings.values() for each in _bound_in(held.value)}

    def read_sources(self) -> None:
        """Once for each class. It takes a second for a subclass of `PreTrainedModel`."""
        for kind in self.kinds:
            changes_of(kind)
            escapes_of(kind)
            replacements_of(kind)

    def may_read(self, attribute: str) -> bool:
        return may_read(self.kinds, self.entry, attribute)

    def may_ask_kind_of(self, attribute: str) -> bool:
        return may_ask_kind_of(self.kinds, self.entry, attribute)

    def _is_named(self, method: str, depth: int) -> bool:
        return method in (self.below if depth else self.own)

    def _is_traced(self, use: Change | Escape | Replacement, holder: Path) -> bool:
        if not self._is_named(use.method, len(holder)):
            return False
        if (lines := self.found.lines) is None:
            return True
        return bool(use.sites) and all(
            has_run(lines, None if position else holder, site)
            for position, site in enumerate(use.sites)
        )

    def changes(self, path: Path, held: Held) -> list[Change]:
        """Without the doubtful ones on lines that run, where the run shows what they do."""
        found = _changes(path, held)
        return [c for depth, c in found if c.is_sure or not self._is_traced(c, path[:depth])]

    def strides(self, path: Path, held: Held) -> set[Path] | None:
        """If every change leaves it a natural number, the attributes that must be such for that."""
        changes, found = self.changes(path, held), set[Path]()
        for depth, change in (pair for pair in _changes(path, held) if pair[1] in changes):
            if change.strides is None:
                return None
            found.update((*path[:depth], *each) for each in change.strides)
        return found

    def let_escape(self, path: Path, held: Held) -> bool:
        is_tensor = _is_array(held.value)
        is_optimised = any(issubclass(kind, torch.optim.Optimizer) for _, kind in held.owners)
        if is_tensor and (id(held.value) in self.bound or (is_optimised and "params" in path)):
            return True
        return path in self.found.handed or any(
            escape.covers(path[depth:], is_tensor, is_item=path[-1] != held.attribute)
            and (not self._is_traced(escape, path[:depth]) or self._is_handed_back(escape, held))
            for depth, kind in held.owners
            for escape in escapes_of(kind)
        )

    def _is_handed_back(self, escape: Escape, held: Held) -> bool:
        """Whether a `return` that the call runs may also serve a method that writes to it."""
        writers = (
            (depth, name) for depth, kind in held.owners for name in writers_to_results(kind)
        )
        return escape.may_be_returned and any(not self._is_named(n, d) for d, n in writers)

    def replacements(self, path: Path, held: Held) -> list[tuple[Path, Replacement]]:
        """The assignments to a number or a whole tensor, each after the path of its `self`."""
        is_tensor, is_item = isinstance(held.value, torch.Tensor), path[-1] != held.attribute
        return [
            (path[:depth], each)
            for depth, kind in held.owners
            for each in replacements_of(kind)
            if matches(each.path, path[depth:], is_tensor and each.path[-1] == "**", is_item)
            and not self._is_traced(each, path[:depth])
        ]

    def likeness(self, path: Path, needed: set[Trait], is_single: bool = False) -> Likeness:
        """Of all that may replace a number or a tensor, which `is_single` if it has one entry."""
        held, found = self.holdings[path], set()
        for holder, each in self.replacements(path, held):
            has_numbers = all(self._stays_number((*holder, *source)) for source in each.sources)
            if needed <= each.evident and (
                has_numbers or ("number" not in needed and "in place" in each.evident)
            ):
                continue
            if "number" in needed and (not has_numbers or self.may_ask_kind_of(held.attribute)):
                return "unlike"
            if not needed <= each.expected or (is_single and "axes" in each.expected):
                return "unlike"
            found.add(each)
        return "expected" if found else "evident"

    def _stays_number(self, pattern: Path) -> bool:
        sources = {p: held for p, held in self.holdings.items() if matches(pattern, p, False)}
        return bool(sources) and all(
            held.is_numeric
            and not isinstance(held.value, torch.Tensor)
            and all("number" in each.expected for _, each in self.replacements(path, held))
            for path, held in sources.items()
            if path[-1] != LENGTH
        )

    def replaced(self) -> Iterator[tuple[str, bool]]:
        """The attributes that no unknown stands for, that a method sets and the call may read.
        With each, whether the call names that method."""
        for path, held in self.holdings.items():
            owners = tuple(each for each in held.owners if is_users_object(each[1]))
            changes = [] if held.is_numeric else list(_changes(path, held._replace(owners=owners)))
            is_array = not held.is_numeric and _is_array(held.value)  # `np.copyto(self.w, v)`
            may_change = changes or (is_array and self.let_escape(path, held))
            readers = [held.attribute, *(views_of_arrays(self.holdings) if is_array else ())]
            if may_change and any(map(self.may_read, readers)):
                name = ".".join(path[: held.owners[-1][0] + 1]).removesuffix(f".{LENGTH}")
                yield name, any(self._is_named(each.method, depth) for depth, each in changes)

    def switched(self, sources: list[Path]) -> Iterator[str]:
        """The modules whose mode or hooks a method sets, and the weights among `sources` that one
        freezes or thaws, each with the name of that flag."""
        for path, held in {(): self.whole, **self.holdings}.items():
            is_source = isinstance(held.value, torch.nn.Parameter) and is_under(path, sources)
            is_module = isinstance(held.value, torch.nn.Module)
            owners = held.owners or ((0, type(held.value)),)
            for flag in ["requires_grad"] * is_source + ["training", "hooks"] * is_module:
                changes = _changes((*path, flag), Held(None, flag, owners))
                if (path or flag == "hooks") and any(each.path[-1] == flag for _, each in changes):
                    yield ".".join((*path, flag))

    def swapped(self) -> Iterator[str]:
        """The methods that the call runs and a method replaces: `self.forward = self.fused`."""
        users = filter(is_users_object, self.kinds)
        names = {each.path[-1] for kind in users for each in changes_of(kind) if each.path}
        for name in sorted(names & (self.own | self.below)):
            for path, held in {(): self.whole, **self.holdings}.items():
                if isinstance(getattr_static(type(held.value), name, None), FunctionType):
                    owners = (*held.owners, (len(path), type(held.value)))
                    changes = _changes((*path, name), Held(None, name, owners))
                    if any(each.path[-1] == name for _, each in changes):
                        yield ".".join((*path, name))

    def differs_with(self, found: Findings) -> bool:
        """Whether the lines that have not run may change more than was allowed for."""
        later = copy(self)
        later.found = found
        return any(
            self.replacements(path, held) != later.replacements(path, held)
            or self.changes(path, held) != later.changes(path, held)
            or (
                not isinstance(held.value, torch.nn.Parameter)
                and self.let_escape(path, held) != later.let_escape(path, held)
            )
            for path, held in self.holdings.items()
            if held.is_numeric
        )
