"""What may happen to an instance's attributes between two calls, by lines that are not traced."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from functools import cached_property, partial
from inspect import getattr_static, isroutine
from types import FunctionType
from typing import Literal

import torch

from .. import private
from ..target import is_users_object
from .aliases import Site
from .changes import WRITERS, Change, counts_with
from .coverage import Findings, has_run
from .escapes import Escape, escapes_of
from .foreign import changing_attributes, is_closed
from .functions import captured_by
from .growth import How
from .holdings import Held, Holdings, holdings_of, is_array
from .lifetime import built_by, changes_of, repeats_of
from .methods import (
    may_ask_kind_of,
    may_read,
    named_from,
    named_in,
    own_methods_of,
    reached_by,
    run_by,
)
from .paths import LENGTH, TENSOR_BELOW, VAGUE, Path, is_under, matches
from .replacements import Replacement, Trait, replacements_of
from .results import writers_to_results
from .stores import OF_ITEMS, Store, later_functions, stores_in
from .ties import may_record, may_tie
from .variables import changing_globals

# Whether a new value is of the old one's kind and shape. "expected" rests on what callers pass.
Likeness = Literal["evident", "expected", "unlike"]
_WRITING = WRITERS | OF_ITEMS | {"step"}


def changes_to(path: Path, held: Held) -> set[How]:
    """How the methods of the objects on its path may change it, in plain sight."""
    return {change.how for _, change in _changes(path, held)}


def _changes(path: Path, held: Held) -> Iterator[tuple[int, Change]]:
    has_entries = is_array(held.value)
    own = ((depth, changes_of(kind)) for depth, kind in held.owners)
    shared = tuple(each for _, each in held.shared if isinstance(each, Change))
    for depth, changes in (*own, (0, shared)):
        for change in changes:
            if matches(change.path, path[depth:], has_entries, held.is_item):
                is_named = VAGUE.isdisjoint(change.path[: len(path) - depth])
                yield depth, change._replace(is_sure=change.is_sure and is_named)


def _escapes(path: Path, held: Held) -> Iterator[tuple[Path, Path, Escape]]:
    """For each: the object whose method has it, the path from there, and the escape itself.
    If the instance returns itself, that matters only where it calls that method."""
    for depth, kind in held.owners:
        for escape in escapes_of(kind):
            if depth or escape.path or escape.reach != "below" or escape.method in named_in(kind):
                yield path[:depth], path[depth:], escape
    yield from ((holder, path, each) for holder, each in held.shared if isinstance(each, Escape))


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
        yield from captured_by(function).values()


def _written_by(function: object) -> Iterator[object]:
    """What a held function with no source of the user's may change, as `self.queue.append` does."""
    if isinstance(function, partial | FunctionType):
        inner = getattr(function, "func", None)
        if getattr(inner, "__name__", "") in _WRITING:
            yield from _bound_in(function)
        parts = (inner, *_bound_in(function))
        yield from (x for f in parts if type(f) is not FunctionType for x in _written_by(f))
    elif isroutine(function) and getattr(function, "__name__", "") in _WRITING:
        yield getattr(function, "__self__", None)


class Others:
    def __init__(self, instance: object, entry: str, holdings: Holdings, found: Findings) -> None:
        parts = {kind for held in holdings.values() for depth, kind in held.owners if depth}
        self.kinds, self.entry = {type(instance), *parts}, entry
        self.holdings, self.found, self.whole = holdings, found, Held(instance, "", ())
        own: type = type(instance)
        self.own, self.below = run_by(own, entry, frozenset(parts))
        self.classes = {base for kind in self.kinds for base in kind.__mro__}
        self.traced = reached_by(frozenset(self.kinds), entry)
        self.bound = {id(each) for held in holdings.values() for each in _bound_in(held.value)}
        written = (each for held in holdings.values() for each in _written_by(held.value))
        self.written = set(map(id, written))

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
        is_tensor = is_array(held.value)
        is_optimised = any(issubclass(kind, torch.optim.Optimizer) for _, kind in held.owners)
        if is_tensor and (id(held.value) in self.bound or (is_optimised and "params" in path)):
            return True
        if isinstance(held.value, torch.Tensor) and held.value.requires_grad:
            return True  # it is trained as a weight is, as SAC's `log_alpha` often is
        is_given_away = any(  # a scheduler that is given an optimiser sets its rates
            (escape.covers(way, is_tensor) or (is_optimised and escape.is_above(way)))
            and self._is_unseen(escape, holder, held)
            for holder, way, escape in _escapes(path, held)
        )
        is_unseen = self.may_be_set(path, held) or self._may_be_reset(path, held)
        return path in self.found.handed or is_given_away or is_unseen

    def _may_be_reset(self, path: Path, held: Held) -> bool:
        """By a constructor's helper that is called again: one that copies a weight to a teacher,
        or a layer's that undoes what the module around it has set."""
        owners = [(depth, kind) for depth, kind in held.owners if is_users_object(kind)]

        def is_hit(change: Change, depth: int) -> bool:
            return matches(change.path, path[depth:], is_array(held.value), held.is_item)

        return any(
            not self._ways_to_weights.isdisjoint(change.reads or ())
            or any(is_hit(each, top) for top, outer in owners[:k] for each in built_by(outer))
            for k, (depth, kind) in enumerate(owners)
            for change in repeats_of(kind)
            if is_hit(change, depth)
        )

    @cached_property
    def _ways_to_weights(self) -> set[str]:
        """The attributes on their paths, and the methods that name one."""
        weights = (p for p, h in self.holdings.items() if isinstance(h.value, torch.nn.Parameter))
        keys = {key for path in weights for key in path} | {"parameters", "named_parameters"}
        methods = [each for kind in self.kinds for each in own_methods_of(kind)]
        return keys | {name for name, _ in methods if keys & named_from(methods, [name])}

    def may_be_set(self, path: Path, held: Held, by_name: bool = False) -> bool:
        """Whether its holder gets out of sight, and some line sets such a key of some object.
        With `by_name`, a computed key does not count."""
        if isinstance(self._at(path[:-1]), tuple):
            return False
        holders = (self._at(path[:end]) for end in range(len(path)))
        if self.written and any(id(each) in self.written for each in holders):
            return True
        keys = {path[-1], getattr(path[-1], "position", "")}
        stores = [each for each in self._stores if any(each.may_set(k, held.is_item) for k in keys)]
        stores = [each for each in stores if not by_name or each.key == path[-1]]
        if not stores:
            return False
        lines = self.found.lines
        unrun = [
            each for each in stores if lines is not None and not has_run(lines, None, each.site)
        ]
        around = [(by, each) for by, way, each in _escapes(path, held) if each.is_above(way)]
        return (
            any(id(self._at(path[:end])) in self.bound for end in range(len(path)))
            or any(self._is_unseen(each, holder, held) for holder, each in around)
            or any(around or (each.is_stray and not held.is_item) for each in unrun)
        )

    def is_replaced_blindly(self, path: Path, held: Held) -> bool:
        changes = (each for each in self.changes(path, held) if each.is_blind)
        return any(changes) or self.may_be_set(path, held)

    def _at(self, path: Path) -> object:
        return self.holdings.get(path, self.whole).value

    @cached_property
    def _stores(self) -> list[Store]:
        return list(stores_in(later_functions(self.kinds, self.holdings)))

    def _is_unseen(self, escape: Escape, holder: Path, held: Held) -> bool:
        return not self._is_traced(escape, holder) or self._is_handed_back(escape, held)

    def _is_handed_back(self, escape: Escape, held: Held) -> bool:
        """Whether what the call gives away may come back to a method that writes to results."""
        writers = (
            (depth, name) for depth, kind in held.owners for name in writers_to_results(kind)
        )
        return escape.reach != "tensor" and any(not self._is_named(n, d) for d, n in writers)

    def replacements(self, path: Path, held: Held) -> list[tuple[Path, Replacement]]:
        """The assignments to a number or a whole tensor, each after the path of its `self`."""
        is_tensor = isinstance(held.value, torch.Tensor)
        return [
            (path[:depth], each)
            for depth, kind in held.owners
            for each in replacements_of(kind)
            if matches(
                each.path, path[depth:], is_tensor and each.path[-1] == TENSOR_BELOW, held.is_item
            )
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
            has_entries = not held.is_numeric and is_array(held.value)  # `np.copyto(self.w, v)`
            may_change = changes or (has_entries and self.let_escape(path, held))
            may_change = may_change or (not held.is_numeric and self.may_be_set(path, held))
            may_change = may_change or (is_closed(held.value) and self._is_handled(path, held))
            may_change = may_change or isinstance(held.value, defaultdict)  # a read adds a key
            readers = [held.attribute, *(views_of_arrays(self.holdings) if has_entries else ())]
            if may_change and any(map(self.may_read, readers)):
                name = ".".join(path[: held.owners[-1][0] + 1]).removesuffix(f".{LENGTH}")
                yield name, any(self._is_named(each.method, depth) for depth, each in changes)

    def _is_handled(self, path: Path, held: Held) -> bool:
        """Whether a line that has not run calls a method of it, or hands it on."""
        return any(
            escape.covers(way, is_tensor=True) and self._is_unseen(escape, holder, held)
            for holder, way, escape in _escapes(path, held)
            if escape.method
        )

    def _changed_in_classes(self) -> Iterator[str]:
        """The containers and tensors in the body of a class that a method may change."""
        for path, held in holdings_of(self.whole.value, is_thorough=True).items():
            name = next((k for end, k in enumerate(path, 1) if path[:end] not in self.holdings), "")
            may_escape = self.let_escape if held.is_numeric else self.may_be_set
            if name not in ("", "training") and (
                self.changes(path, held) or may_escape(path, held)
            ):
                yield name

    def changed_elsewhere(self) -> list[str]:
        """Attributes that may change, and whose place no unknown can take."""
        foreign = changing_attributes(self.holdings, self._stores, self.traced)
        return [*self._changed_in_classes(), *foreign]

    def changing_globals(self) -> list[tuple[str, object]]:
        def is_traced(function: FunctionType, site: Site) -> bool:
            lines = self.found.lines
            return function in self.traced and (lines is None or has_run(lines, None, site))

        later = later_functions(self.kinds, self.holdings)
        return sorted(changing_globals(later, self.classes, is_traced), key=lambda each: each[0])

    def switched(self, sources: list[Path]) -> Iterator[str]:
        """The modules whose mode or hooks a method sets, and the weights among `sources` that one
        freezes or thaws, each with the name of that flag."""
        for path, held in {(): self.whole, **self.holdings}.items():
            is_source = isinstance(held.value, torch.nn.Parameter) and is_under(path, sources)
            is_source |= isinstance(held.value, torch.Tensor) and self.may_read("requires_grad")
            is_module = isinstance(held.value, torch.nn.Module)
            for flag in ["requires_grad", "hooks"] * is_source + ["training", "hooks"] * is_module:
                own = ((len(path), type(held.value)),) * is_module
                place = (*path, flag), Held(None, flag, (*held.owners, *own), held.shared)
                is_set = any(each.path[-1] == flag for _, each in _changes(*place))
                is_set |= flag == "training" and self._is_out_of_step(path)
                if (path or flag == "hooks") and (is_set or self.may_be_set(*place, by_name=True)):
                    yield ".".join((*path, flag))

    def _is_out_of_step(self, path: Path) -> bool:
        """After `self.teacher.eval()` in a constructor, any `model.train()` switches it back."""
        parts = (self._at(path[:end]) for end in range(len(path) + 1))
        *above, own = (each.training for each in parts if isinstance(each, torch.nn.Module))
        return above[-1:] == [not own] and self.may_read("training")

    def may_tie(self) -> bool:
        later = later_functions(self.kinds, self.holdings)
        return any(may_tie(each) for each in later if each not in self.traced)

    def may_keep_graph(self, path: Path, held: Held) -> bool:
        """As a buffer does after `self.center = 0.9 * self.center + 0.1 * self.weight`."""
        if isinstance(held.value, torch.nn.Parameter) or not isinstance(held.value, torch.Tensor):
            return False
        changes = (each for each in self.changes(path, held) if each.literal is None)
        methods = [each for _, kind in held.owners for each in own_methods_of(kind)]
        return held.value.is_floating_point() and any(
            may_record(function, change.sites[0].lines if change.sites else range(0))
            for change in changes
            for name, function in methods
            if name == change.method and name not in self.own
        )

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
        return self._allowed() != later._allowed()

    def _allowed(self) -> list[object]:
        found: list[object] = [name for name, _ in self.changing_globals()]
        found += [*self._changed_in_classes(), *self.replaced(), *self.switched(sources=[()])]
        for path, held in self.holdings.items():
            if held.is_numeric:
                is_weight = isinstance(held.value, torch.nn.Parameter)
                found += [self.replacements(path, held), self.changes(path, held)]
                found += [self.may_be_set(path, held), is_weight or self.let_escape(path, held)]
        return found
