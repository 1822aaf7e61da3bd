"""The functions that look at strides, which PyTorch's own code takes to be contiguous."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor import layout, memory
from symcheck.tensor.symbolic.arrays import Shape
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import SymTerm

from ..aten.shadows import is_in_order
from ..values.tensors import SymbolicTensor, cell_of


def _needs_copy(tensor: Tensor, new: Shape) -> bool:
    cell = cell_of(tensor)
    return layout.reshaped(cell.layout, cell.shape, new) is None


def _for_sure(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except layout.Open as doubt:
        memory.answer(doubt.question)  # ends the run, and the next one knows more
        raise


def _view(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def view(tensor: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        result = function(tensor, *args, **kwargs)
        if _for_sure(lambda: _needs_copy(tensor, cell_of(result).shape)):
            raise RuntimeError("view size is not compatible with the tensor's size and stride")
        return result

    return view


def _reshape(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Where it copies, autograd must see the copy, or a later write would reach the source."""

    def reshape(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        result = function(input, *args, **kwargs)
        try:
            copies = result is not input and _needs_copy(input, cell_of(result).shape)
        except layout.Open:
            return result  # the dispatcher has made it a twin, and a write will ask
        return function(_copy(input), *args, **kwargs) if copies else result

    return reshape


def _copy(tensor: Tensor) -> Tensor:
    return tensor.clone(memory_format=torch.contiguous_format)


def _is_contiguous(tensor: Tensor, memory_format: object = torch.contiguous_format) -> bool:
    if memory_format != torch.contiguous_format:
        unsupported("a memory format")
    cell = cell_of(tensor)
    return layout.is_contiguous(cell.layout, cell.shape)


def _contiguous(tensor: Tensor, memory_format: object = torch.contiguous_format) -> Tensor:
    try:
        return tensor if _is_contiguous(tensor, memory_format) else _copy(tensor)
    except layout.Open as doubt:
        return _twin(tensor, _copy(tensor), doubt.question)


def _twin(tensor: Tensor, copy: Tensor, question: SymTerm | None) -> Tensor:
    assert isinstance(copy, SymbolicTensor)
    copy.cell = memory.twin_of(cell_of(tensor), copy.cell.read(), copy.cell.layout, question)
    return copy


def _to(tensor: Tensor, *args: Any, memory_format: Any = None, **kwargs: Any) -> Tensor:
    """Whether a memory format makes it copy is a guess of PyTorch's, from the strides."""
    result = tensor.to(*args, **kwargs)
    if memory_format in (None, torch.preserve_format):
        return result
    copy = result.clone(memory_format=memory_format)
    if result is not tensor:
        return copy
    if not is_in_order(tensor):
        cell_of(copy).layout = layout.doubting(cell_of(copy).layout, [layout.UNKNOWN])
    return _twin(tensor, copy, None)


_RESHAPES = (torch.reshape, Tensor.reshape, Tensor.reshape_as, torch.flatten, Tensor.flatten)

RESHAPING: dict[object, Callable[..., Any]] = {
    **{function: _view(function) for function in (Tensor.view, Tensor.view_as)},
    **{function: _reshape(function) for function in _RESHAPES},
    **dict.fromkeys([torch.ravel, Tensor.ravel], lambda input: _contiguous(input).view(-1)),
    Tensor.contiguous: _contiguous,
    Tensor.to: _to,
    Tensor.is_contiguous: lambda *args, **kwargs: _for_sure(
        lambda: _is_contiguous(*args, **kwargs)
    ),
}
