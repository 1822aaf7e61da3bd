"""PyTorch functions whose own code needs plain sizes, written again in ones that take symbols."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import FALSE

from .tensors import array_of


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
    """On finite exact numbers, it does not matter whether a matrix product is used."""
    is_finite = all(array_of(each).entry.bad is FALSE for each in (x1, x2))
    if p == 2 and not is_finite and not compute_mode.startswith("donot"):
        unsupported("`cdist` of what may be infinite")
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


def _tolist(tensor: Tensor) -> Any:
    return [_tolist(row) for row in tensor.unbind()] if tensor.dim() else tensor.item()


COMPOSITES: dict[object, Callable[..., Any]] = {
    Tensor.fill_diagonal_: _fill_diagonal,
    **dict.fromkeys([torch.diagonal, Tensor.diagonal], _diagonal),
    **dict.fromkeys([torch.diag, Tensor.diag], _diag),
    **dict.fromkeys([torch.trace, Tensor.trace], _trace),
    **dict.fromkeys([torch.masked_select, Tensor.masked_select], _masked_select),
    **dict.fromkeys([torch.take_along_dim, Tensor.take_along_dim], _take_along_dim),
    **dict.fromkeys([torch.allclose, Tensor.allclose], _allclose),
    **dict.fromkeys([torch.cov, Tensor.cov], _cov),
    **dict.fromkeys([torch.corrcoef, Tensor.corrcoef], _corrcoef),
    **dict.fromkeys([torch.sgn, Tensor.sgn], torch.sign),  # whose gradient takes symbolic sizes
    torch.triu_indices: _indices_of(torch.triu),
    torch.tril_indices: _indices_of(torch.tril),
    torch.linspace: _linspace,
    torch.cdist: _cdist,
    Tensor.tolist: _tolist,
}
