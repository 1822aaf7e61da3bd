"""The functions that look at strides, which PyTorch's own code takes to be contiguous."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor import layout, memory
from symcheck.tensor.symbolic.arrays import Shape
from symcheck.tensor.symbolic.cases import unsupported

from .tensors import SymbolicTensor, cell_of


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
        copy = _copy(tensor)
        assert isinstance(copy, SymbolicTensor)
        copy.cell = memory.twin_of(
            cell_of(tensor), copy.cell.read(), copy.cell.layout, doubt.question
        )
        return copy


_RESHAPES = (torch.reshape, Tensor.reshape, Tensor.reshape_as, torch.flatten, Tensor.flatten)

RESHAPING: dict[object, Callable[..., Any]] = {
    **{function: _view(function) for function in (Tensor.view, Tensor.view_as)},
    **{function: _reshape(function) for function in _RESHAPES},
    **dict.fromkeys([torch.ravel, Tensor.ravel], lambda input: _contiguous(input).view(-1)),
    Tensor.contiguous: _contiguous,
    Tensor.is_contiguous: lambda *args, **kwargs: _for_sure(
        lambda: _is_contiguous(*args, **kwargs)
    ),
}
