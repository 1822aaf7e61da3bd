"""`torch.stack` and `torch.cat` of a sequence whose length is a size."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch
from torch import Tensor

from .general import blocks_of
from .series import JOINS, Series


def _blocks(items: Series) -> list[Tensor]:
    if items.kind is range:
        raise TypeError("argument 'tensors' must be tuple of Tensors, not range")
    return [part for run in items.runs for part in blocks_of(run)]


def stack(items: Series, dim: int = 0, *, axis: int | None = None) -> Tensor:
    blocks = _blocks(items)
    if len({block.dim() for block in blocks}) > 1:
        raise RuntimeError("stack expects each tensor to be equal size")
    return torch.cat(
        [block.movedim(0, dim if axis is None else axis) for block in blocks],
        dim if axis is None else axis,
    )


def cat(items: Series, dim: int = 0, *, axis: int | None = None) -> Tensor:
    dim, parts = dim if axis is None else axis, []
    for block in _blocks(items):
        rank = block.dim() - 1
        if not -rank <= dim < rank:
            raise RuntimeError(f"tensors of {rank} dimensions cannot be concatenated along {dim}")
        parts.append(block.movedim(0, dim % rank).flatten(dim % rank, dim % rank + 1))
    return torch.cat(parts, dim)


def _at_least(rank: int, dim: int, items: Series) -> Any:
    """`vstack` and `hstack`."""
    parts = []
    for block in _blocks(items):
        while block.dim() <= rank:
            block = block.unsqueeze(1)
        axis = min(dim, block.dim() - 2)
        parts.append(block.movedim(0, axis).flatten(axis, axis + 1))
    return torch.cat(parts, axis if parts else 0)


JOINS[torch.stack] = stack
JOINS.update(dict.fromkeys([torch.cat, torch.concat, torch.concatenate], cat))
JOINS[torch.vstack] = partial(_at_least, 2, 0)
JOINS[torch.hstack] = partial(_at_least, 1, 1)
