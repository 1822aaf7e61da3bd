"""Which of the values that an import has made are the same at every import."""

from __future__ import annotations

import linecache
import random
import re
import sys
from collections import deque
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import torch

from symcheck import clock

from ..target import Target, Workspace
from .memory import parts_of

_MOST_IMPORTS = 20  # two may agree by chance, as on `FLIP = random.random() < 0.5`
_SECONDS = 0.5  # for the imports after the second
_OWN_SOURCES = re.compile(r"default_rng|Random\(|RandomState|urandom|secrets|uuid|Generator\(")

Row = tuple[str, object, Any]  # the name that led to a value, what to compare, and the value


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
    sources = "".join(line for file in files for line in linecache.getlines(file))
    if not workspace.used_generators and not _OWN_SOURCES.search(sources):
        return Imported()
    ours, end = _rows(target.function), None
    found = Imported(is_random=True)
    for _ in range(_MOST_IMPORTS):
        try:
            theirs = _rows(_imported_again(target))
        except (Exception, SystemExit):  # as when a module registers its names once only
            found.differing.update(id(row[2]) for row in ours if isinstance(row[2], torch.Tensor))
            return found
        for (name, mine, value), (_, other, twin) in zip(ours, theirs):
            if isinstance(value, torch.Tensor):
                if not isinstance(twin, torch.Tensor) or not _is_same(value, twin):
                    found.differing.add(id(value))
            elif mine != other:
                found.number = found.number or name
        end = end or clock.now() + _SECONDS
        if found.number or clock.now() > end:
            break
    pairs = ((row[2], other[2]) for row, other in zip(ours, theirs))
    apart = (a for a, b in pairs if a is not b or not workspace.used_generators or _is_own(target))
    found.steady = {id(each) for each in apart} - found.differing
    return found


def _is_own(target: Target) -> bool:
    """An installed module is not imported again, so nothing shows that its tensors are steady."""
    name = target.name.partition(":")[0]
    return any(module.__name__ == name for module in target.workspace.own_modules())


def _imported_again(target: Target) -> object:
    name, _, path = target.holder.partition(":")
    torch.default_generator.seed()
    random.seed()
    if numpy := sys.modules.get("numpy.random"):
        numpy.seed()
    module = Workspace(target.workspace.near, target.workspace.path).imported(name)
    if isinstance(module, BaseException):
        raise module
    return reduce(getattr, path.split("."), module)


def _is_same(first: torch.Tensor, second: torch.Tensor) -> bool:
    is_alike = first.shape == second.shape and first.dtype == second.dtype
    return is_alike and bool(((first == second) | (first.isnan() & second.isnan())).all())


def _rows(root: object) -> list[Row]:
    rows: list[Row] = []
    seen, pending = {id(root)}, deque([("", root)])
    while pending:
        origin, holder = pending.popleft()
        for key, value in parts_of(holder):
            is_plain = isinstance(value, int | float | str | bytes | None)
            rows.append((origin or key, repr(value) if is_plain else type(value).__name__, value))
            if not is_plain and id(value) not in seen:
                seen.add(id(value))
                pending.append((origin or key, value))
    return rows
