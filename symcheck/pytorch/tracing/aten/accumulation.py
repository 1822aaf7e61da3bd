"""The first gradient that `backward` leaves in `.grad`, which gets the layout of its leaf.

Autograd keeps the gradient itself (`detach`) if its strides are the leaf's, and otherwise copies it
(`new_empty_strided`). It takes every traced tensor for contiguous, so it would keep the expanded
gradient of `p.sum()`, and a second `backward` could not add to that.
"""

from __future__ import annotations

from typing import Any

from torch import Tensor

from symcheck.tensor import layout, memory

from ... import private
from ..values.tensors import cell_of, stored
from .dispatch import perform
from .handlers import handles


@handles("detach", "new_empty_strided")
def _kept(op: private.Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    result, leaf = perform(op, args, kwargs), private.accumulating_leaf()
    if leaf is None or leaf.grad is not None or (_is_dense(leaf) and _is_dense(result)):
        return result
    how = layout.dense(result.cell.shape)
    if not _is_dense(leaf) or private.has_gradient_hooks(leaf):  # the call may be a hook's
        how = layout.doubting(how, [layout.UNKNOWN])
    copy = stored(result.cell.read(), how)
    if op.is_view:  # at some sizes, such as 1, the strides agree after all
        copy.cell = memory.twin_of(result.cell, copy.cell.read(), how, None)
    return copy


def _is_dense(tensor: Tensor) -> bool:
    """Whether it is contiguous at all the sizes of the case."""
    cell = cell_of(tensor)
    try:
        return layout.is_contiguous(cell.layout, cell.shape)
    except layout.Open:
        return False
