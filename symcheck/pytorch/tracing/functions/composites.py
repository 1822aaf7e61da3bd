"""PyTorch functions whose own code needs plain sizes, written again in ones that take symbols."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import FALSE

from ... import private
from ..aten.draws import expect_countable
from ..aten.spellings import masked_select
from ..values.tensors import array_of, left_open
from .layers import LAYERS, rehearse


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
    positions = positions.expand(*others, -1)
    positions = positions % source.shape[-1] if private.TAKES_FROM_THE_END else positions
    return source.expand(*others, -1).gather(-1, positions).movedim(-1, dim)


def _trace(input: Tensor) -> Tensor:
    if input.dim() != 2:
        raise RuntimeError("trace: expected a matrix")
    if private.TRACE_GRADIENT_WRAPS and input.requires_grad and input.shape[0] > input.shape[1]:
        wrapped = input.flatten()[:: input.shape[1] + 1].sum()
        return input.detach().diagonal().sum() + (wrapped - wrapped.detach())
    return input.diagonal().sum()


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


def _cov(input: Tensor, *, correction: int = 1, fweights: Any = None, aweights: Any = None) -> Any:
    if fweights is not None or aweights is not None:
        return torch.cov(input, correction=correction, fweights=fweights, aweights=aweights)
    if input.dim() > 2 or input.dtype is torch.bool:
        raise RuntimeError("cov(): expected numbers, in two or fewer dimensions")
    rows = input if input.dim() == 2 else input.view(1, -1)
    count = rows.shape[1]
    centred = rows - rows.sum(1, keepdim=True) / count
    return (centred @ centred.T / max(count - correction, 0)).squeeze()


def _corrcoef(input: Tensor) -> Any:
    covariance = _cov(input)
    if covariance.dim() == 0:
        return covariance / covariance
    spread = covariance.diagonal().sqrt()
    return (covariance / spread[:, None] / spread).clamp(-1, 1)


def _has_symbols(*tensors: Tensor) -> bool:
    return any(isinstance(extent, torch.SymInt) for tensor in tensors for extent in tensor.shape)


def _quantile(
    input: Tensor, q: Any, dim: int | None = None, keepdim: bool = False, **how: Any
) -> Any:
    if private.SELECTS_QUANTILES and input.requires_grad:
        entries, input = input.detach(), input.clone()
        input.register_hook(lambda _: _refuse_ties(entries, dim))  # type: ignore[no-untyped-call]
    if not _has_symbols(input):
        return torch.quantile(input, q, dim, keepdim, **how)
    if how.get("interpolation", "linear") != "linear" or input.numel() == 0:
        unsupported("this use of `quantile`")
    rows = input.flatten() if dim is None else input.movedim(dim, -1)
    expect_countable(array_of(rows).shape[-1], "quantile")
    rehearse(torch.quantile, input, q, dim, keepdim)
    shares = q if isinstance(q, Tensor) else input.new_full((), q)
    if not ((shares >= 0) & (shares <= 1)).all() or input.isnan().any():
        unsupported("`quantile` of NaN, or beyond 0 and 1")
    values = rows.sort().values
    ranks = shares.reshape(-1) * (values.shape[-1] - 1)
    low, high = (values[..., each.long()] for each in (ranks.floor(), ranks.ceil()))
    result = low.lerp(high, ranks - ranks.floor()).movedim(-1, 0)
    shape = input.sum(dim, keepdim).shape
    return result.reshape((*shares.shape, *shape))


def _refuse_ties(input: Tensor, dim: int | None) -> None:
    rows = input.flatten() if dim is None else input.movedim(dim, -1)
    if (rows[..., None] == rows[..., None, :]).triu(1).any():
        unsupported("the gradient of `quantile` among equal entries")


def _kron(input: Tensor, other: Tensor) -> Tensor:
    rank = max(input.dim(), other.dim())
    left, right = ([1] * (rank - each.dim()) + list(each.shape) for each in (input, other))
    outer = input.reshape([n for extent in left for n in (extent, 1)])
    inner = other.reshape([n for extent in right for n in (1, extent)])
    return (outer * inner).reshape([a * b for a, b in zip(left, right, strict=True)])


def _block_diag(*tensors: Tensor) -> Tensor:
    if not _has_symbols(*tensors) or any(each.dim() > 2 for each in tensors):
        return torch.block_diag(*tensors)  # type: ignore[no-untyped-call, no-any-return]
    blocks = [each if each.dim() == 2 else each.reshape(1, each.numel()) for each in tensors]
    widths = [each.shape[1] for each in blocks]
    margins = [(sum(widths[:k]), sum(widths[k + 1 :])) for k in range(len(blocks))]
    return torch.cat(list(map(F.pad, blocks, margins)))


def _pad_sequence(
    sequences: Sequence[Tensor], batch_first: bool, value: float, side: str = "right"
) -> Any:
    is_alike = all(x.shape[1:] == sequences[0].shape[1:] for x in sequences)
    if not (is_alike and _has_symbols(*sequences)) or len({x.dtype for x in sequences}) > 1:
        return private.pad_sequence(sequences, batch_first, value, side)
    rehearse(private.pad_sequence, sequences, batch_first, value, side)
    longest, rows = max(x.shape[0] for x in sequences), []
    for x in sequences:
        filling = x.new_full((longest - x.shape[0], *x.shape[1:]), value)
        rows.append(torch.cat([x, filling] if side == "right" else [filling, x]))
    return torch.stack(rows, 0 if batch_first else 1)


def _as_factors(input: Tensor) -> Tensor:
    """The gradient of a real product divides it by each factor, and that of a traced one
    multiplies the others. They agree only where all are finite."""
    if not (input.requires_grad and torch.is_grad_enabled()) or array_of(input).entry.bad is FALSE:
        return input
    are_finite, factors = input.isfinite().all(), input.view_as(input)

    def if_finite(grad: Tensor) -> Tensor:
        lost = left_open(grad, "the gradient of a product that holds NaN or an infinity")
        return torch.where(are_finite, grad, lost)

    factors.register_hook(if_finite)  # type: ignore[no-untyped-call]
    return factors


def _prod(input: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    return torch.prod(_as_factors(input), *args, **kwargs)


def _cumprod(input: Tensor, dim: int, **settings: Any) -> Tensor:
    """Its gradient loops over the axis."""
    input = _as_factors(input)
    if not (input.requires_grad and _has_symbols(input)) or settings:
        return torch.cumprod(input, dim, **settings)
    rows = input.movedim(dim, -1)
    is_seen = torch.ones(rows.shape[-1], rows.shape[-1], dtype=torch.bool).tril()
    return torch.where(is_seen, rows.unsqueeze(-2), 1).prod(-1).movedim(-1, dim).contiguous()


def _matrix_norm(function: Callable[..., Any]) -> Callable[..., Any]:
    def norm(input: Tensor, *args: Any, **kwargs: Any) -> Any:
        order = args[0] if args else kwargs.get("ord")
        if input.dim() != 2 or order not in ("nuc", 2) or len(args) + len(kwargs) > 1:
            return function(input, *args, **kwargs)
        values = torch.linalg.svdvals(input)
        return values.amax() if order == 2 else values.sum()

    return norm


def _tensor_split(input: Tensor, *args: Any, **kwargs: Any) -> Any:
    args = tuple(_tolist(each) if isinstance(each, Tensor) else each for each in args)
    return torch.tensor_split(input, *args, **kwargs)


def _tolist(tensor: Tensor) -> Any:
    return [_tolist(row) for row in tensor.unbind()] if tensor.dim() else tensor.item()


def _matmul(input: Tensor, other: Tensor, **out: Any) -> Tensor:
    if out or max(input.dim(), other.dim()) < 3 or min(input.dim(), other.dim()) == 0:
        return torch.matmul(input, other, **out)
    if other.dim() == 1:
        return _matmul(input, other[:, None]).squeeze(-1)
    if input.dim() == 1:
        return _matmul(input[None], other).squeeze(-2)
    batch = torch.broadcast_shapes(input.shape[:-2], other.shape[:-2])  # type: ignore[no-untyped-call]
    left, right = (x.expand(*batch, -1, -1).flatten(0, -3) for x in (input, other))
    return torch.bmm(left, right).view(*batch, input.shape[-2], other.shape[-1])


_PRODUCTS = () if private.MULTIPLIES_BATCHES else (torch.matmul, Tensor.matmul, Tensor.__matmul__)
COMPOSITES: dict[object, Callable[..., Any]] = {
    Tensor.fill_diagonal_: _fill_diagonal,
    **dict.fromkeys([torch.diagonal, Tensor.diagonal], _diagonal),
    **dict.fromkeys([torch.diag, Tensor.diag], _diag),
    **dict.fromkeys([torch.trace, Tensor.trace], _trace),
    **dict.fromkeys(_PRODUCTS, _matmul),
    **LAYERS,
    **dict.fromkeys([torch.take_along_dim, Tensor.take_along_dim], _take_along_dim),
    **dict.fromkeys([torch.allclose, Tensor.allclose], _allclose),
    **dict.fromkeys([torch.cov, Tensor.cov], _cov),
    **dict.fromkeys([torch.corrcoef, Tensor.corrcoef], _corrcoef),
    **dict.fromkeys([torch.sgn, Tensor.sgn], torch.sign),  # whose gradient takes symbolic sizes
    **dict.fromkeys([torch.quantile, Tensor.quantile], _quantile),
    **dict.fromkeys([torch.kron, Tensor.kron], _kron),
    **dict.fromkeys([torch.prod, Tensor.prod], _prod),
    **dict.fromkeys([torch.cumprod, Tensor.cumprod], _cumprod),
    **{norm: _matrix_norm(norm) for norm in (torch.linalg.norm, torch.linalg.matrix_norm)},
    **dict.fromkeys([torch.tensor_split, Tensor.tensor_split], _tensor_split),
    **dict.fromkeys([torch.masked_select, Tensor.masked_select], masked_select),
    torch.block_diag: _block_diag,
    private.pad_sequence: _pad_sequence,
    torch.triu_indices: _indices_of(torch.triu),
    torch.tril_indices: _indices_of(torch.tril),
    torch.linspace: _linspace,
    torch.cdist: _cdist,
    Tensor.tolist: _tolist,
}
