"""Kernels that PyTorch does not decompose, or only by way of strides, written in others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from symcheck.tensor.symbolic.cases import check, unsupported
from symcheck.tensor.symbolic.scalars import not_

from ... import private
from ..values.tensors import array_of, left_open
from .opaque import UNFACTORED


def _require(condition: Tensor, message: str) -> None:
    check(not_(array_of(condition.all()).entry.zero), message)


def _written(view: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def scatter(x: Tensor, source: Tensor, *args: Any) -> Tensor:
        result = x.clone()
        part = view(result, *args)
        if part.shape != source.shape:
            raise RuntimeError("the source must have the shape of the part that it replaces")
        part.copy_(source)
        return result

    return scatter


def _hardswish_backward(grad: Tensor, x: Tensor) -> Tensor:
    """It is left open where the vectorised kernel and the scalar one disagree."""
    slope = torch.where(x <= -3, 0, torch.where(x < 3, grad * (x / 3 + 0.5), grad))
    is_open = x.isnan() if private.HARDSWISH_KINKS_AGREE else x.isnan() | (x.abs() == 3)
    return torch.where(
        is_open, left_open(slope, "the gradient of `hardswish` at this input"), slope
    )


def _put(x: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    if index.numel() != source.numel():
        raise IndexError("put: the source and the index must have as many entries")
    return x.flatten().index_put((index.flatten(),), source.flatten(), accumulate).view(x.shape)


def _addbmm(bias: Tensor, x: Tensor, y: Tensor, beta: Any = 1, alpha: Any = 1) -> Any:
    product = torch.bmm(x, y).sum(0) * alpha
    bias = bias.expand(product.shape)
    return product if beta == 0 else product + bias * beta


def _trilinear(x: Tensor, y: Tensor, z: Tensor, *axes: list[int]) -> Tensor:
    """Each factor gains some axes, and the product is summed over others."""
    product = x.new_ones(())
    for factor, gained in zip((x, y, z), axes, strict=False):
        for axis in sorted(gained):
            factor = factor.unsqueeze(axis)
        product = product * factor
    return product.sum(axes[3]) if axes[3] else product


def _weight_norm_backward(grad: Tensor, v: Tensor, g: Tensor, norms: Tensor, dim: int) -> Any:
    others = [axis for axis in range(v.dim()) if axis != dim % v.dim()]
    along = (grad * v).sum(others, keepdim=True) if others else grad * v
    return g / norms * (grad - v * along / (norms * norms)), along / norms


def _quantised(x: Tensor, scale: float, zero: int, least: int, most: int) -> Any:
    level = (x / scale).round() + zero
    return (level.clamp(least, most) - zero) * scale, (least <= level) & (level <= most)


def _embedding_bag(
    table: Tensor,
    indices: Tensor,
    offsets: Tensor,
    _by_frequency: bool = False,
    mode: int = 0,
    _sparse: bool = False,
    weights: Tensor | None = None,
    has_end: bool = False,
    padding: int = -1,
) -> tuple[Tensor, ...]:
    """With no gradient. The modes are sum, mean and max."""
    count, kept = indices.shape[0], indices != padding
    ends = offsets if has_end else F.pad(offsets, (0, 1), value=0) + count * _last(offsets)
    _require((ends[:-1] <= ends[1:]) & (ends[0] == 0), "the offsets are not in order from 0")
    if has_end and ends[-1] != count:
        unsupported("`embedding_bag` whose last offset is not the number of indices")
    places = torch.arange(count)
    members = ((ends[:-1, None] <= places) & (places < ends[1:, None]) & kept)[..., None]
    rows = F.embedding(indices, table) * (1 if weights is None else weights[:, None])
    if mode == 2:
        rows = F.pad(torch.where(members, rows, -torch.inf), (0, 0, 0, 1), value=-torch.inf)
        result = torch.where(members.any(1), rows.amax(1), 0)
    else:
        result = torch.where(members, rows, 0).sum(1) / (members.sum(1).clamp(min=1) if mode else 1)
    return result, *[indices.new_empty(())] * 3


def _unpooled(x: Tensor, indices: Tensor, sizes: Sequence[int], *_window: object) -> Tensor:
    """Its decomposition would count a negative index from the end."""
    if x.shape != indices.shape:
        raise RuntimeError("max_unpool: the input and the indices must have one shape")
    rows, result = x.flatten(-len(sizes)), x.new_zeros((*x.shape[: -len(sizes)], *sizes))
    flat = result.flatten(-len(sizes)).scatter(-1, indices.flatten(-len(sizes)), rows)
    return flat.view(result.shape)


def _last(offsets: Tensor) -> Tensor:
    return torch.arange(offsets.shape[0] + 1) == offsets.shape[0]


# Linear algebra, in terms of the inverse.


def _inverse(x: Tensor) -> Tensor:
    return torch.linalg.inv_ex(x)[0]  # type: ignore[no-any-return]


def _solve(a: Tensor, b: Tensor, left: bool = True, check_errors: bool = False) -> Any:
    inverse, code = torch.linalg.inv_ex(a, check_errors=check_errors)
    is_vector = b.dim() == 1 or (b.dim() == a.dim() - 1 and b.shape == a.shape[:-1])
    column = b[..., None] if is_vector else b
    result = inverse @ column if left else column @ inverse
    # Whether the kernel factorises `a` or its transpose is its own affair, so no gradient is given.
    pivots = torch.empty(a.shape[:-1], dtype=code.dtype)
    return result[..., 0] if is_vector else result, torch.empty_like(a), pivots, code


def _lu_solve(
    a: Tensor, pivots: Tensor, b: Tensor, left: bool = True, adjoint: bool = False
) -> Any:
    if array_of(pivots).entry.term is not UNFACTORED:
        unsupported("`lu_solve`")
    inverse = _inverse(a.mT if adjoint else a)
    return inverse @ b if left else b @ inverse


def _triangle(a: Tensor, upper: bool, unitriangular: bool = False) -> Tensor:
    part = a.triu(int(unitriangular)) if upper else a.tril(-int(unitriangular))
    return part + torch.eye(a.shape[-1], dtype=a.dtype) if unitriangular else part


def _solve_triangular(a: Tensor, b: Tensor, upper: bool, left: bool = True, **unit: bool) -> Tensor:
    inverse = _inverse(_triangle(a, upper, **unit))
    return inverse @ b if left else b @ inverse


def _cholesky_inverse(factor: Tensor, upper: bool = False) -> Tensor:
    inverse = _inverse(_triangle(factor, upper))
    return inverse @ inverse.mT if upper else inverse.mT @ inverse


# Each has the exact value of the kernel of that name.
SPELLINGS: dict[str, Callable[..., Any]] = {
    "diagonal_scatter": _written(Tensor.diagonal),
    "select_scatter": _written(Tensor.select),
    "slice_scatter": _written(torch.ops.aten.slice),
    "put": _put,
    "max_unpool2d": _unpooled,
    "max_unpool3d": _unpooled,
    "addbmm": _addbmm,
    "_trilinear": _trilinear,
    "hardswish_backward": _hardswish_backward,
    "_weight_norm_interface_backward": _weight_norm_backward,
    "fake_quantize_per_tensor_affine_cachemask": _quantised,
    "_linalg_solve_ex": _solve,
    "linalg_solve_triangular": _solve_triangular,
    "cholesky_inverse": _cholesky_inverse,
    "cholesky_solve": lambda b, factor, upper=False: _cholesky_inverse(factor, upper) @ b,
}


# The shapes of these depend on the entries.


def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    if mask.dtype is not torch.bool:
        raise RuntimeError("masked_select: expected BoolTensor for mask")
    input, mask = torch.broadcast_tensors(input, mask)  # type: ignore[no-untyped-call]
    return input[mask]


def _masked_scatter_backward(grad: Tensor, mask: Tensor, shape: Sequence[int]) -> Tensor:
    """Each entry of the source goes to the position that has so many selected before it."""
    chosen, source = mask.expand(grad.shape).flatten(), grad.new_zeros(shape)
    before = chosen.cumsum(0) - 1
    lands = chosen & (before == torch.arange(source.numel())[:, None])
    return torch.where(lands, grad.flatten(), 0).sum(1).view(shape)


def _runs(
    x: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: Any = None
) -> Any:
    """Each run of equal entries once, the run of each entry, and the length of each run."""
    if dim is not None and x.dim() != 1:
        unsupported("`unique` along an axis")
    flat = x.flatten()
    places = torch.arange(flat.shape[0])
    starts = (places == 0) | (flat != flat.roll(1))
    runs = starts.cumsum(0) - 1
    lengths, nothing = (runs[starts][:, None] == runs).sum(1), places.new_empty(0)
    return (
        flat[starts],
        runs.view(x.shape) if return_inverse else nothing,
        lengths if return_counts else nothing,
    )


def _unique(x: Tensor, _sorted: bool = True, inverse: bool = False, counts: bool = False) -> Any:
    if x.is_floating_point() and x.isnan().any():
        unsupported("`unique` of NaN")
    values, order = x.flatten().sort(stable=True)
    values, runs, lengths = _runs(values, inverse, counts)
    return values, runs[order.argsort()].view(x.shape) if inverse else runs, lengths


def _check_codes(codes: Tensor, name: str, is_matrix: bool) -> None:
    _require(codes == 0, f"{name}: the matrix cannot be factorised")


# The graph holds their parts, since a shadow would give another shape, or be refused.
MOVES: dict[str, Callable[..., Any]] = {
    "masked_select.default": masked_select,
    "masked_scatter_backward.default": _masked_scatter_backward,
    "nanmedian.default": lambda x: x[~x.isnan()].median(),
    "unique_consecutive.default": _runs,
    "linalg_lu_solve.default": _lu_solve,
    "cholesky.default": lambda x, upper=False: torch.linalg.cholesky(x, upper=upper),
    "_unique2.default": _unique,
    "_linalg_check_errors.default": _check_codes,
    **dict.fromkeys(
        ("_embedding_bag.default", "_embedding_bag_forward_only.default"), _embedding_bag
    ),
}
