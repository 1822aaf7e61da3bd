"""Lets PyTorch's own layers be built with symbolic sizes."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor.real.creation import full
from symcheck.tensor.symbolic import numbers

from ..aten.dispatch import store
from ..values.tensors import SymbolicTensor, cell_of, fresh, node_of
from .bindings import bindings_of


@cache
def layer_modules() -> list[ModuleType]:
    """They apply `math.sqrt` and `isinstance` to sizes, as the user's code does."""
    names = (name for name in sys.modules if name.startswith("torch.nn.modules."))
    found = [sys.modules[name] for name in names if not name.endswith(".module")]
    return [torch.nn.init, *found]


def _truncated_normal(
    tensor: Tensor, mean: Any = 0.0, std: Any = 1.0, a: Any = -2.0, b: Any = 2.0, **named: Any
) -> Tensor:
    """It has the same support, and draws just once."""
    with torch.no_grad():
        return tensor.normal_(mean, std, **named).clamp_(a, b)


def _unmodelled(name: str) -> Any:
    def initialise(tensor: Tensor, *_args: Any, **_named: Any) -> Tensor:
        if isinstance(tensor, SymbolicTensor):
            unset = full(cell_of(tensor).shape, numbers.unmodelled(f"the values of `{name}`"))
            store(tensor, node_of(fresh(unset, tensor.dtype)))
        return tensor

    return initialise


_SIMPLER = {id(torch.nn.init.trunc_normal_): _truncated_normal} | {
    id(getattr(torch.nn.init, name)): _unmodelled(name)
    for name in ("orthogonal_", "sparse_", "dirac_")
}


@contextmanager
def simpler_initialisers(modules: Iterable[ModuleType]) -> Iterator[None]:
    """In a trace, and in the eager runs that it is compared with."""
    found = bindings_of(_SIMPLER, (torch.nn.init, *modules))
    try:
        for space, name, old in found:
            space[name] = _SIMPLER[id(old)]
        yield
    finally:
        for space, name, old in found:
            space[name] = old
