"""Each operation also runs on shadows: real tensors at the sample sizes. So PyTorch itself gives
the result's dtype and the order of its axes in memory, and raises its own errors."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import torch

from symcheck.tensor import layout
from symcheck.tensor.layout import Layout
from symcheck.tensor.symbolic.arrays import Shape
from symcheck.tensor.symbolic.cases import same

from ... import private
from ...private import Operation
from ..context import trace
from ..values.scalars import SYMBOLS, number_of
from ..values.tensors import SymbolicTensor, array_of, cell_of, sample_layout, shadow_of

RESHAPES = ("view", "_unsafe_view")
_MOST_ENTRIES = 1 << 18  # beyond which shadows have no entries, as on the meta device
_DIVISIONS = ("div", "floor_divide", "remainder", "fmod")
# Their results are contiguous, however their operands are laid out.
_CONTIGUOUS = ("mm", "bmm", "addmm", "baddbmm", "_softmax", "_log_softmax", "native_layer_norm")


def name_of(op: Operation) -> str:
    """The same for an operation and its in-place variant."""
    name: str = op.overloadpacket.__name__
    return name if name.endswith("__") else name.removesuffix("_")


def on_shadows(op: Operation, args: Any, kwargs: dict[str, Any]) -> Any:
    name = name_of(op)

    def real(value: Any, is_large: bool) -> Any:
        if isinstance(value, list | tuple):
            return [real(item, is_large) for item in value]
        if isinstance(value, torch.Tensor) and is_large:
            return torch.empty_strided(*sample_layout(value), dtype=value.dtype, device="meta")
        if isinstance(value, torch.Tensor):
            return shadow_of(value, integer=int(name in _DIVISIONS))
        return sampled_scalar(value)

    def run(is_large: bool) -> Any:
        settings = {key: real(value, is_large) for key, value in kwargs.items()}
        if is_large and any(each.name == "device" for each in private.parameters(op)):
            settings["device"] = torch.device("meta")
        return op(*real(args, is_large), **settings)

    op = torch.ops.aten.reshape.default if name in RESHAPES else op
    if max(map(_entries, args), default=0) > _MOST_ENTRIES:
        with suppress(Exception):  # the kernel's own error is the one that counts
            return run(is_large=True)
    try:
        return run(is_large=False)
    except Exception:
        _split_off(args, (0, 1) if private.is_mutating(op) else (0,))
        raise


def _entries(value: Any) -> int:
    """Of a tensor, or of one that has this shape."""
    if isinstance(value, torch.Tensor):
        return math.prod(sample_layout(value)[0])
    if not isinstance(value, list | tuple):
        return 0
    if all(isinstance(each, int | torch.SymInt) for each in value):
        return math.prod(map(sampled_scalar, value))
    return max(map(_entries, value))


def _split_off(args: Iterable[Any], lengths: tuple[int, ...]) -> None:
    """An error at the sample sizes may not come on an empty tensor, nor that of
    `column.add_(row)` on an axis of 1. Those get their own cases."""
    for tensor in args:
        for extent in array_of(tensor).shape if isinstance(tensor, SymbolicTensor) else ():
            any(same(extent, length) for length in lengths)


def sampled_scalar(value: Any) -> Any:
    if not isinstance(value, SYMBOLS):
        return value
    return value.node.kind(trace().sample(number_of(value).value))


def layout_of_result(
    name: str,
    shape: Shape,
    shadow: torch.Tensor,
    operands: Sequence[torch.Tensor],
    memory_format: object = None,
) -> Layout:
    """A new tensor has no gaps, and its axes lie in the shadow's order.

    That order follows the operands'. If theirs is unusual, it may be another where an axis has
    length 1: a convolution of one channel does not see that its input has the channels last."""
    strides = shadow.stride()
    order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
    if len(shape) < 2 or name in _CONTIGUOUS or memory_format is torch.contiguous_format:
        return layout.dense(shape)
    is_plain = shadow.is_contiguous() and "linalg" not in name
    is_plain &= memory_format in (None, torch.preserve_format)
    if is_plain and all(map(is_in_order, operands)):
        return layout.dense(shape)
    cells = list(map(cell_of, operands))
    doubts = [doubt for cell in cells for doubt in cell.layout.doubts]
    doubts += layout.degeneracies((*shape, *(n for cell in cells for n in cell.shape)))
    # Whether a convolution keeps the channels last turns on its backend, and so on size and type.
    if not shadow.permute(order).is_contiguous() or ("conv" in name and len(shape) > 3):
        doubts.append(layout.UNKNOWN)
    return layout.doubting(layout.dense(shape, order), doubts)


def is_in_order(tensor: torch.Tensor) -> bool:
    """Whether each axis lies outside the later ones at all sizes, as after a slice."""
    sizes, strides = sample_layout(tensor)
    if isinstance(tensor, SymbolicTensor):
        cell = tensor.cell
        if cell.layout == layout.dense(cell.shape):
            return True
        is_telling = all(size > 1 or n.op == "const" for size, n in zip(sizes, cell.shape))
        if cell.layout.doubts or not is_telling:
            return False
    steps = [stride for size, stride in zip(sizes, strides) if size > 1 and stride]
    return steps == sorted(steps, reverse=True)
