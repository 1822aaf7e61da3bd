"""ATen operations that need more than a rule, such as those that answer Python or draw numbers.

A handler gets the operation's own arguments, with real tensors among them, and gives its result.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import torch

from symcheck.tensor.symbolic import drift, numbers
from symcheck.tensor.symbolic.arrays import array, expect_same, pointwise
from symcheck.tensor.symbolic.cases import check, decide, pin, same
from symcheck.tensor.symbolic.scalars import not_

from ...private import Operation
from ..values.scalars import plain_if_needed, symbol
from ..values.tensors import array_of
from .shadows import on_shadows

Handler = Callable[[Operation, tuple[Any, ...], dict[str, Any]], Any]
_Handler = TypeVar("_Handler", bound=Handler)

HANDLERS: dict[str, Handler] = {}


def handles(*names: str) -> Callable[[_Handler], _Handler]:
    """Registers a handler for every overload of these operations: "normal" and "normal_" differ."""

    def register(function: _Handler) -> _Handler:
        HANDLERS.update(dict.fromkeys(names, function))
        return function

    return register


def _query(name: str, function: Callable[..., Any]) -> None:
    HANDLERS[name] = lambda _op, args, _kwargs: function(*args)


def _item(tensor: torch.Tensor) -> Any:
    kind = float if tensor.is_floating_point() else bool if tensor.dtype is torch.bool else int
    value = array_of(tensor)
    expect_same([value.count()], [array(1).count()])
    item = symbol(kind, entry := value.reshape(()).entry)
    if kind is float:
        item.node.drift = drift.of_item(entry, torch.finfo(tensor.dtype).eps)
    return plain_if_needed(item)


def _equal(first: torch.Tensor, second: torch.Tensor) -> bool:
    left, right = array_of(first), array_of(second)
    if left.rank != right.rank or not all(map(same, left.shape, right.shape)):
        return False
    differ = pointwise(lambda x, y: not_(numbers.equal(x, y)), left, right)
    return not decide(differ.any().entry.value)


def _assert(tensor: torch.Tensor, message: str = "an assertion fails") -> None:
    check(not_(array_of(tensor).reshape(()).entry.zero), message)


_query("_local_scalar_dense", _item)
_query("equal", _equal)
_query("lift_fresh", lambda constant: constant)
_query("_assert_async", _assert)
_query("size", lambda tensor: [pin(extent) for extent in array_of(tensor).shape])
_query("numel", lambda tensor: pin(array_of(tensor).count()))
handles("promote_types", "result_type", "can_cast")(on_shadows)
