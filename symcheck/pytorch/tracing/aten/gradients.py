"""The layouts that autograd picks for gradients. It takes every traced tensor for contiguous."""

from __future__ import annotations

from typing import Any

from symcheck.tensor import layout, memory

from ... import private
from ..context import trace
from ..values.tensors import cell_of, is_dense, stored
from .dispatch import perform
from .handlers import handles


@handles("detach", "new_empty_strided")
def _kept(op: private.Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The first gradient in `.grad`. Autograd keeps it (`detach`) if it has the strides of the
    leaf, and otherwise copies it, as it must the expanded gradient of `p.sum()`."""
    result, leaf = perform(op, args, kwargs), private.leaf_of_step(private.running_backward_step())
    if leaf is None or leaf.grad is not None or (is_dense(leaf) and is_dense(result)):
        return result
    how = layout.dense(result.cell.shape)
    if not is_dense(leaf) or private.has_gradient_hooks(leaf):  # the call may be a hook's
        how = layout.doubting(how, [layout.UNKNOWN])
    copy = stored(result.cell.read(), how)
    if op.is_view:  # at some sizes, such as 1, the strides agree after all
        copy.cell = memory.twin_of(result.cell, copy.cell.read(), how, None)
    return copy


@handles("mm", "addmm")
def _product(op: private.Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The gradient of a transposed factor is computed transposed."""
    result, notes = perform(op, args, kwargs), trace().strided_products
    if isinstance(result.cell, memory.Storage) and (step := private.running_backward_step()):
        kept = [cell_of(factor).root.serial for factor in args[-2:]]
        # `grad @ second.T` is the first factor's gradient, and `first.T @ grad` the second's.
        for side, serial in notes.get(private.number_of_step(step), {}).items():
            if kept[side] != serial or kept[1 - side] == serial:
                result.cell.layout = layout.doubting(result.cell.layout, [layout.UNKNOWN])
    factors = enumerate(args[-2:])
    strided = {side: cell_of(x).root.serial for side, x in factors if not is_dense(x)}
    notes.setdefault(private.last_backward_step(), strided)
    return result
