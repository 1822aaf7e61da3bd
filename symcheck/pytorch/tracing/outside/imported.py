"""Which of the values that an import has made are the same at every import."""

from __future__ import annotations

import linecache
import re
from dataclasses import dataclass, field
from functools import reduce
from itertools import zip_longest
from typing import Any, NamedTuple

import torch

from ...target import Target, Workspace
from .flow import affected_names
from .import_draws import ImportDraws
from .snapshots import parts_of

_OWN_SOURCES = re.compile(r"default_rng|Random\(|RandomState|urandom|secrets|uuid|Generator\(")
_PLAIN = int | float | str | bytes | None


class _Row(NamedTuple):
    origin: str  # the name by which the target's own code gets to it
    name: str
    value: Any


@dataclass
class Imported:
    is_random: bool = False  # whether an import may have drawn without a seed
    steady: set[int] = field(default_factory=set)  # tensors seen to be the same each time
    differing: set[int] = field(default_factory=set)
    number: str = ""  # the name of anything else that the target reaches, and that differs

    def may_differ(self, tensor: torch.Tensor) -> bool:
        """One with no axes that was not seen at all has been made during the call."""
        is_unseen = self.is_random and id(tensor) not in self.steady and tensor.dim() > 0
        return is_unseen or id(tensor) in self.differing


def imported_by(target: Target) -> Imported:
    known, key = target.workspace.models, ("imported", target.name)
    if key not in known:
        known[key] = _compared(target)
    found: Imported = known[key]
    return found


def _compared(target: Target) -> Imported:
    """Imports the user's own modules again, if they have anything to do with random numbers."""
    workspace = target.workspace
    files = (getattr(module, "__file__", None) or "" for module in workspace.own_modules())
    sources = {file: "".join(linecache.getlines(file)) for file in files}
    if not workspace.used_generators and not any(map(_OWN_SOURCES.search, sources.values())):
        return Imported()
    ours, found, draws = _rows(target), Imported(is_random=True), ImportDraws()
    try:
        theirs = _rows(_imported_again(target, draws))
    except (Exception, SystemExit):  # as when a module registers its names once only
        theirs = []
        draws.lines = {(file, k + 1) for file in sources for k in range(sources[file].count("\n"))}
    doubtful = affected_names(sources, draws.lines)
    for mine, twin in zip_longest(ours, theirs[: len(ours)]):
        is_same = twin is None or _is_same(mine.value, twin.value)
        if mine.name in doubtful or not (is_same or isinstance(mine.value, torch.Tensor)):
            found.number = found.number or mine.origin
        if not isinstance(mine.value, torch.Tensor):
            continue
        if twin is None or not is_same or draws.made(twin.value):
            found.differing.add(id(mine.value))
        elif mine.value is not twin.value or not workspace.used_generators or _is_own(target):
            found.steady.add(id(mine.value))
    return found


def _is_own(target: Target) -> bool:
    """An installed module is not imported again, so nothing shows that its tensors are steady."""
    name = target.name.partition(":")[0]
    return any(module.__name__ == name for module in target.workspace.own_modules())


def _imported_again(target: Target, draws: ImportDraws) -> Target:
    name, _, path = target.holder.partition(":")
    with draws.following():
        module = Workspace(target.workspace.near, target.workspace.path).imported(name)
    if isinstance(module, BaseException):
        raise module
    return target._replace(function=reduce(getattr, path.split("."), module))


def _is_same(first: Any, second: Any) -> bool:
    """Of objects with parts, only the kinds are compared."""
    if type(first).__name__ != type(second).__name__:
        return False
    if not isinstance(first, torch.Tensor):
        return not isinstance(first, _PLAIN) or repr(first) == repr(second)
    is_alike = first.shape == second.shape and first.dtype == second.dtype
    return is_alike and bool(((first == second) | (first.isnan() & second.isnan())).all())


def _rows(target: Target) -> list[_Row]:
    """The target, and all that it reaches."""
    name = target.holder.partition(":")[2].partition(".")[0]
    rows, seen = [_Row(name, name, target.function)], set()
    for position, holder in enumerate(rows):
        if not isinstance(holder.value, _PLAIN) and id(holder.value) not in seen:
            seen.add(id(holder.value))
            for key, value in parts_of(holder.value):
                rows.append(_Row(holder.origin if position else key, key.split(".")[-1], value))
    return rows
