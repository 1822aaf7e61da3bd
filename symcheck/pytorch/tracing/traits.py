"""What a call may leave in a tensor besides its values. The next call's unknown has none of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations

import torch

from ..state.holdings import Holdings
from ..state.paths import Path, is_under
from .values.tensors import SymbolicTensor, is_dense

_SEEING_HISTORY = ("backward", "grad", "requires_grad", "grad_fn", "is_leaf", "numpy")


def _tensors(holdings: Holdings) -> dict[Path, SymbolicTensor]:
    held = ((path, each.value) for path, each in holdings.items() if path[-1] != "grad")
    return {path: value for path, value in held if isinstance(value, SymbolicTensor)}


def _sharing(tensors: dict[Path, SymbolicTensor]) -> set[tuple[Path, Path]]:
    groups: dict[int, list[Path]] = {}
    for path, tensor in tensors.items():
        groups.setdefault(id(tensor.cell.root.twins or tensor.cell.root), []).append(path)
    return {pair for group in groups.values() for pair in combinations(sorted(group), 2)}


class Traits:
    """Made just before a call. `sources` are the attributes whose gradients are asked for."""

    def __init__(self, before: Holdings, sources: list[Path], takes_gradients: bool) -> None:
        tensors = _tensors(before)
        self.shared, self.takes_gradients = _sharing(tensors), takes_gradients
        self.dense = [path for path, tensor in tensors.items() if is_dense(tensor)]
        self.detached = [
            path
            for path, tensor in tensors.items()
            if not isinstance(tensor, torch.nn.Parameter) and not is_under(path, sources)
            if not tensor.requires_grad
        ]

    def gained(self, after: Holdings, may_read: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """Each attribute that a later call could tell from an unknown, and by what."""
        tensors, found = _tensors(after), list[tuple[Path, str]]()
        for first, second in sorted(_sharing(tensors) - self.shared):
            for path, other in ((first, second), (second, first)):
                found.append((path, f"shares its entries with `{after[other].attribute}`"))
        strided = (path for path in self.dense if path in tensors and not is_dense(tensors[path]))
        found += [(path, "is left with other strides") for path in strided]
        attached = [path for path in self.detached if path in tensors and tensors[path].grad_fn]
        if attached and (self.takes_gradients or any(map(may_read, _SEEING_HISTORY))):
            found += [(path, "is left with the graph of an earlier call") for path in attached]
        named = ((after[path].attribute, how) for path, how in found)
        return ((name, how) for name, how in named if may_read(name))
