"""The tensor that traced code sees.

PyTorch takes it to be contiguous. Its true strides are those of its `shadow`, a real tensor at the
sample sizes, on which each operation is also run.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import torch

from symcheck.tensor.real.creation import full
from symcheck.tensor.real.views import View
from symcheck.tensor.symbolic import numbers
from symcheck.tensor.symbolic.arrays import Array, Shape, flat_position, indices_of
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.numbers import Number, choose, number
from symcheck.tensor.symbolic.scalars import less, not_
from symcheck.tensor.symbolic.signs import in_range
from symcheck.tensor.symbolic.terms import ONE, ZERO, Term, const, mul

from .scalars import stride, symbol
from .state import trace

_INTEGERS = (torch.int32, torch.int64)
_SMALL_INTEGERS = 128  # those below it wrap around in no dtype
_FLOAT32_DIGITS = 6
_LARGEST_CONSTANT = 4096
_LARGEST_SHADOW = 1 << 24


@dataclass(eq=False)
class Storage:
    """The entries of a tensor that is no view."""

    array: Array
    twins: list[Storage] = field(default_factory=list)  # copies that at some sizes are views

    @property
    def root(self) -> Storage:
        return self

    def read(self) -> Array:
        return self.array

    def write(self, array: Array) -> None:
        self.array = array
        for twin in self.twins:
            twin.forget("writing to a `reshape` that may or may not be a copy")

    def forget(self, what: str) -> None:
        self.array = full(self.array.shape, numbers.unmodelled(what))


@dataclass(eq=False)
class Window:
    """The entries of a view."""

    parent: Storage | Window
    view: View
    _last: tuple[Array, Array] | None = None

    @property
    def root(self) -> Storage:
        return self.parent.root

    def read(self) -> Array:
        whole = self.parent.read()
        if self._last is None or self._last[0] is not whole:
            self._last = whole, self.view.read(whole)
        return self._last[1]

    def write(self, array: Array) -> None:
        self.parent.write(self.view.write(self.parent.read(), array))


def twin_of(cell: Storage | Window) -> Storage:
    twin = Storage(cell.read(), [cell.root])
    cell.root.twins.append(twin)
    return twin


class SymbolicTensor(torch.Tensor):
    cell: Storage | Window
    layout_at_sample: tuple[tuple[int, ...], tuple[int, ...]]  # sizes and strides

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]

    @classmethod
    def __torch_dispatch__(cls, *_args: Any, **_kwargs: Any) -> Any:
        raise RuntimeError("a traced tensor was kept after the call that made it")


def wrap(cell: Storage | Window, shadow: torch.Tensor) -> SymbolicTensor:
    shape = cell.view.shape if isinstance(cell, Window) else cell.array.shape
    if tuple(shadow.shape) != sampled(shape):
        unsupported("an operation whose shape differs from PyTorch's")
    tensor: SymbolicTensor = torch.Tensor._make_wrapper_subclass(
        SymbolicTensor,
        [symbol(int, extent) for extent in shape],
        [stride(mul(*shape[axis + 1 :])) for axis in range(len(shape))],
        dtype=shadow.dtype,
    )
    tensor.cell = cell
    tensor.layout_at_sample = tuple(shadow.shape), shadow.stride()
    return tensor


def fresh(array: Array, dtype: torch.dtype) -> SymbolicTensor:
    """A new contiguous tensor."""
    with torch._C._DisableTorchDispatch():
        shadow = torch.empty(sampled(array.shape), dtype=dtype)
    return wrap(Storage(converted(array, dtype)), shadow)


def sampled(shape: Shape) -> tuple[int, ...]:
    sizes = tuple(map(trace().sample, shape))
    if math.prod(sizes) > _LARGEST_SHADOW:
        unsupported(f"a case whose tensors have more than {_LARGEST_SHADOW} entries")
    return sizes


def shadow_of(tensor: torch.Tensor, integer: int = 0) -> torch.Tensor:
    """A real tensor of the same layout, with entries that no kernel refuses."""
    if isinstance(tensor, SymbolicTensor):
        sizes, strides = tensor.layout_at_sample
    else:
        sizes, strides = tuple(tensor.shape), tensor.stride()
    length = 1 + sum(size * stride for size, stride in zip(sizes, strides, strict=True))
    value = 0.5 if tensor.dtype.is_floating_point else integer
    return torch.full((length,), value, dtype=tensor.dtype).as_strided(sizes, strides)


def converted(array: Array, dtype: torch.dtype) -> Array:
    if dtype is torch.bool:
        return array.map(lambda x: not_(x.zero))
    if dtype.is_floating_point:
        trace().epsilon = max(trace().epsilon, torch.finfo(dtype).eps)
        return array.map(lambda x: Number(x.term, *x.parts[1:]))
    fits = ZERO in array.shape or in_range(array.entry.term, const(_SMALL_INTEGERS))
    if dtype not in _INTEGERS and (dtype.is_complex or not fits):
        unsupported(f"the dtype {dtype}")
    overflow = numbers.unmodelled("NaN or an infinity as an integer").term
    return array.map(lambda x: choose(x.bad, overflow, numbers.truncated(x).term))


def array_of(tensor: torch.Tensor) -> Array:
    """A tensor that the code did not compute in this call is a constant."""
    if isinstance(tensor, SymbolicTensor):
        return tensor.cell.read()
    if trace().random_constants and tensor.dim():
        unsupported("a constant tensor of a module whose import draws random numbers")
    with torch._C._DisableTorchDispatch():
        entries = tensor.detach().flatten().tolist()
    if len(entries) > _LARGEST_CONSTANT and len(set(entries)) > 1:
        unsupported(f"a constant tensor of more than {_LARGEST_CONSTANT} entries")
    if tensor.dtype is torch.float32:
        entries = list(map(_meaning_of_float32, entries))
    return constant(tuple(map(const, tensor.shape)), list(map(number, entries)))


def _meaning_of_float32(value: float) -> Fraction | float:
    if not math.isfinite(value):
        return value
    short = float(f"{value:.{_FLOAT32_DIGITS}g}")
    with torch._C._DisableTorchDispatch():
        is_short = torch.tensor(short, dtype=torch.float32).item() == value
    return short if is_short else numbers.meaning_of_float(value, _FLOAT32_DIGITS + 1)


def constant(shape: Shape, entries: list[Number]) -> Array:
    def pick(offset: Term, entries: list[Number]) -> Number:
        if len(set(entries)) <= 1:
            return entries[0] if entries else number(ONE)
        half = len(entries) // 2
        later = pick(offset - half, entries[half:])
        return choose(less(offset, half), pick(offset, entries[:half]), later)

    return Array(shape, pick(flat_position(indices_of(shape), shape), entries))
