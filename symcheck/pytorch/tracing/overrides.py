"""The few PyTorch functions that read a size or a stride before any ATen operation runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from ..ops.indexing import one_hot
from ..symbolic.cases import refused, unsupported
from ..symbolic.terms import const
from .dispatch import can_view, sampled_scalar, split_off_least_sizes
from .scalars import SYMBOLS, number_of
from .tensors import SymbolicTensor, array_of, constant, fresh, shadow_of, twin_of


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


def _fill_diagonal(tensor: Tensor, fill_value: Any, wrap: bool = False) -> Tensor:
    if wrap or tensor.dim() != 2:
        unsupported("this use of `fill_diagonal_`")
    tensor.diagonal().fill_(fill_value)
    return tensor


def _diagonal(input: Tensor, offset: Any = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    if isinstance(offset, torch.SymInt):
        matrices = input.movedim((dim1, dim2), (-2, -1))
        part = matrices[..., offset:] if offset >= 0 else matrices[..., -offset:, :]
        return part.diagonal(0, -2, -1)
    return input.diagonal(offset, dim1, dim2)


def _diag(input: Tensor, diagonal: Any = 0) -> Tensor:
    return _diagonal(input, diagonal).clone() if input.dim() == 2 else input.diag(diagonal)


def _take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    if dim is None:
        return input.flatten().gather(0, indices.flatten())
    source, positions = input.movedim(dim, -1), indices.movedim(dim, -1)
    others = (source.sum(-1) + positions.sum(-1)).shape
    positions = positions.expand(*others, -1) % source.shape[-1]
    return source.expand(*others, -1).gather(-1, positions).movedim(-1, dim)


def _trace(input: Tensor) -> Tensor:
    if input.dim() != 2:
        raise RuntimeError("trace: expected a matrix")
    return input.diagonal().sum()


def _masked_select(input: Tensor, mask: Tensor) -> Tensor:
    if mask.dtype is not torch.bool:
        raise RuntimeError("masked_select: expected BoolTensor for mask")
    input, mask = torch.broadcast_tensors(input, mask)  # type: ignore[no-untyped-call]
    return input[mask]


def _cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "") -> Any:
    """On exact numbers, it does not matter whether a matrix product is used."""
    return torch.cdist(x1, x2, p, "donot_use_mm_for_euclid_dist")


def _allclose(*args: Any, **kwargs: Any) -> bool:
    return bool(torch.isclose(*args, **kwargs).all())


def _indices_of(triangle: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def indices(row: Any, col: Any, offset: Any = 0, **settings: Any) -> Tensor:
        return triangle(torch.ones(row, col, dtype=torch.bool), offset).nonzero().T.to(**settings)

    return indices


def _linspace(start: Any, end: Any, steps: Any, **settings: Any) -> Any:
    ones = torch.ones(steps, **settings)
    if type(steps) is int or not ones.is_floating_point():
        return torch.linspace(start, end, steps, **settings)
    return start + ones * torch.arange(steps) * (end - start) / max(steps - 1, 1)


def _cov(input: Tensor, *, correction: int = 1, **weights: Tensor | None) -> Tensor:
    if any(each is not None for each in weights.values()):
        unsupported("`cov` with weights")
    if input.dim() > 2 or input.dtype is torch.bool:
        raise RuntimeError("cov(): expected numbers, in two or fewer dimensions")
    rows = input if input.dim() == 2 else input.view(1, -1)
    count = rows.shape[1]
    centred = rows - rows.sum(1, keepdim=True) / count
    return (centred @ centred.T / max(count - correction, 0)).squeeze()


def _corrcoef(input: Tensor) -> Tensor:
    covariance = _cov(input)
    if covariance.dim() == 0:
        return covariance / covariance
    spread = covariance.diagonal().sqrt()
    return (covariance / spread[:, None] / spread).clamp(-1, 1)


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


def _tolist(tensor: Tensor) -> Any:
    return [_tolist(row) for row in tensor.unbind()] if tensor.dim() else tensor.item()


_MEMORY = (
    *("stride", "is_contiguous", "storage_offset", "data_ptr", "untyped_storage"),
    *("numpy", "__array__", "__dlpack__", "apply_", "map_"),
)
_OVERRIDES: dict[object, Callable[..., Any]] = {
    Tensor.view: _checked_view(Tensor.view),
    Tensor.view_as: _checked_view(Tensor.view_as),
    Tensor.__getitem__: _sliced(Tensor.__getitem__),
    Tensor.__setitem__: _sliced(Tensor.__setitem__),
    Tensor.contiguous: _contiguous,
    torch.tensor: _from_data(torch.tensor),
    torch.as_tensor: _from_data(torch.as_tensor),
    Tensor.new_tensor: _from_data(Tensor.new_tensor),
    torch.nn.functional.one_hot: _one_hot,
    Tensor.fill_diagonal_: _fill_diagonal,
    **dict.fromkeys([torch.diagonal, Tensor.diagonal], _diagonal),
    **dict.fromkeys([torch.diag, Tensor.diag], _diag),
    **dict.fromkeys([torch.trace, Tensor.trace], _trace),
    **dict.fromkeys([torch.masked_select, Tensor.masked_select], _masked_select),
    **dict.fromkeys([torch.take_along_dim, Tensor.take_along_dim], _take_along_dim),
    **dict.fromkeys([torch.allclose, Tensor.allclose], _allclose),
    **dict.fromkeys([torch.cov, Tensor.cov], _cov),
    **dict.fromkeys([torch.corrcoef, Tensor.corrcoef], _corrcoef),
    torch.triu_indices: _indices_of(torch.triu),
    torch.tril_indices: _indices_of(torch.tril),
    torch.linspace: _linspace,
    torch.cdist: _cdist,
    Tensor.tolist: _tolist,
    Tensor.__repr__: lambda *_args, **_kwargs: "tensor(...)",
    Tensor.__format__: lambda *_args: "tensor(...)",
    Tensor.data.__set__: refused("data = ..."),  # type: ignore[attr-defined]
    **{getattr(Tensor, name): refused(name) for name in _MEMORY},
}


class Overrides(TorchFunctionMode):
    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        return _OVERRIDES.get(function, function)(*args, **(kwargs or {}))
