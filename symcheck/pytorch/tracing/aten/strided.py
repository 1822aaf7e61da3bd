"""Operations that name strides. They are traced where the memory is plain."""

from __future__ import annotations

from typing import Any

import torch

from symcheck.tensor import layout
from symcheck.tensor.memory import Storage
from symcheck.tensor.real.creation import UNSET, full
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import ONE

from ...private import Operation
from ..values.scalars import number_of
from ..values.tensors import SymbolicTensor, fresh
from .dispatch import perform
from .handlers import handles


@handles("as_strided", "as_strided_", "as_strided_copy")
def _as_strided(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A view's memory holds more than its entries, and a copy may be a view in another form."""
    cell = args[0].cell if isinstance(args[0], SymbolicTensor) else None
    if type(cell) is not Storage or cell.twins or cell.layout != layout.dense(cell.shape):
        unsupported("`as_strided` of a view, or of a tensor that is not contiguous")
    return perform(op, args, kwargs)


@handles("empty_strided")
def _empty_strided(_op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    shape, strides = (tuple(number_of(each).term for each in values) for values in args)
    pairs = zip(shape, strides, layout.dense(shape).strides, strict=True)
    if any(extent is not ONE and given is not wanted for extent, given, wanted in pairs):
        unsupported("`empty_strided` with strides that are not contiguous")
    return fresh(full(shape, UNSET), kwargs.get("dtype") or torch.get_default_dtype())
