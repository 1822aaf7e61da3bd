"""The few PyTorch functions that read a size or a stride before any ATen operation runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from symcheck.tensor.real.indexing import one_hot
from symcheck.tensor.symbolic.cases import refused, unsupported
from symcheck.tensor.symbolic.terms import const

from .composites import COMPOSITES
from .dispatch import can_view, sampled_scalar, split_off_least_sizes
from .scalars import SYMBOLS, number_of
from .tensors import SymbolicTensor, array_of, constant, fresh, shadow_of, twin_of
from .text import placeholder


def _checked_view(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def view(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        result = function(tensor, *args, **kwargs)
        if not can_view(tensor, tuple(map(sampled_scalar, result.shape))):
            split_off_least_sizes([tensor], 0, 1)
            raise RuntimeError("view size is not compatible with the tensor's size and stride")
        return result

    return view


def _contiguous(tensor: Tensor, memory_format: object = torch.contiguous_format) -> Tensor:
    if memory_format != torch.contiguous_format:
        unsupported("a memory format")
    with torch._C._DisableTorchDispatch():
        if shadow_of(tensor).is_contiguous():
            return tensor
    copy = tensor.clone(memory_format=torch.contiguous_format)
    if isinstance(tensor, SymbolicTensor) and isinstance(copy, SymbolicTensor):
        copy.cell = twin_of(tensor.cell)
    return copy


def _from_data(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`torch.tensor` and its like, which would round floats and need plain sizes."""

    def make(*args: Any, **kwargs: Any) -> Tensor:
        items: list[Any] = []

        def sampled(data: Any) -> Any:
            if isinstance(data, list | tuple):
                return list(map(sampled, data))
            items.append(data)
            return shadow_of(data) if isinstance(data, Tensor) else sampled_scalar(data)

        if not args or not isinstance(args[-1], (list, tuple, int, float, *SYMBOLS)):
            return function(*args, **kwargs)
        with torch._C._DisableTorchDispatch():
            model = function(*map(sampled, args), **kwargs)
        entries = [
            array_of(item).reshape(()).entry if isinstance(item, Tensor) else number_of(item)
            for item in items[len(args) - 1 :]
        ]
        made = fresh(constant(tuple(map(const, model.shape)), entries), model.dtype)
        return made.requires_grad_(model.requires_grad)

    return make


def _one_hot(input: Tensor, num_classes: Any = -1) -> Tensor:
    if input.dtype is not torch.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor")
    classes = input.max().item() + 1 if num_classes == -1 else num_classes
    return fresh(one_hot(array_of(input), number_of(classes).term), torch.int64)


def _sliced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Indexing, which would read a slice's bound that is a tensor as a plain number."""

    def symbolic(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(symbolic, part))
        if not isinstance(part, slice):
            return part
        return slice(
            *(x.item() if is_integer(x) else x for x in (part.start, part.stop, part.step))
        )

    def is_integer(bound: object) -> bool:
        return isinstance(bound, SymbolicTensor) and bound.dtype is torch.int64

    return lambda tensor, index, *value: function(tensor, symbolic(index), *value)


_MEMORY = (
    *("stride", "is_contiguous", "storage_offset", "data_ptr", "untyped_storage"),
    *("numpy", "__array__", "__dlpack__", "apply_", "map_"),
)
_OVERRIDES: dict[object, Callable[..., Any]] = {
    **COMPOSITES,
    Tensor.view: _checked_view(Tensor.view),
    Tensor.view_as: _checked_view(Tensor.view_as),
    Tensor.__getitem__: _sliced(Tensor.__getitem__),
    Tensor.__setitem__: _sliced(Tensor.__setitem__),
    Tensor.contiguous: _contiguous,
    torch.tensor: _from_data(torch.tensor),
    torch.as_tensor: _from_data(torch.as_tensor),
    Tensor.new_tensor: _from_data(Tensor.new_tensor),
    torch.nn.functional.one_hot: _one_hot,
    Tensor.__repr__: lambda *_args, **_kwargs: placeholder("tensor(...)"),
    Tensor.__format__: lambda *_args: placeholder("tensor(...)"),
    Tensor.data.__set__: refused("data = ..."),  # type: ignore[attr-defined]
    **{getattr(Tensor, name): refused(name) for name in _MEMORY},
}


class Overrides(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        return _OVERRIDES.get(function, function)(*args, **(kwargs or {}))
