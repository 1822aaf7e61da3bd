"""Operations with no rule of their own, written in others, by PyTorch wherever it has done so."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch

from symcheck.tensor.graph import Node, ancestors
from symcheck.tensor.real import RULES, views
from symcheck.tensor.real.elementwise import if_finite
from symcheck.tensor.symbolic.cases import same
from symcheck.tensor.symbolic.terms import FALSE

from ... import private
from ...nested import tensors_in
from ...private import Operation
from ..context import trace
from ..values.tensors import array_of, fresh, node_of
from .opaque import as_unknown_function
from .spellings import MOVES, SPELLINGS

_under_way: ContextVar[tuple[Operation, ...]] = ContextVar("decompositions", default=())
_MOVING = {
    *(name for name, rule in RULES.items() if getattr(rule, "__module__", "") == views.__name__),
    *("clone", "copy", "_to_copy", "write", "constant", "where", "masked_fill"),
    *("index", "index_select", "gather", "index_put", "scatter.src", "scalar_tensor"),
    *(f"{start}{fill}" for start in ("", "new_") for fill in ("zeros", "full", "empty")),
}
# Each has a spelling in others, but the CPU has a kernel for it, which rounds in another way.
_WITH_KERNELS = ("mish_backward.default", "silu_backward.default")


def respelled(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The result of an operation that is no kernel of its own, or `NotImplemented`."""
    if op.namespace == "prims":
        return op.impl_aten(*args, **kwargs)
    if op.namespace == "profiler":  # an optimiser's step is labelled for it
        with private.no_dispatch():
            return op(*args, **kwargs)
    if op.__name__.startswith("_foreach_"):
        return _for_each(op, args, kwargs)
    if op.__name__ in _WITH_KERNELS:
        return NotImplemented
    return MOVES.get(op.__name__, op.decompose)(*args, **kwargs)


def decomposed(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A kernel's exact result, or `NotImplemented`. The dispatcher is active."""
    if torch.Tag.nondeterministic_seeded in op.tags:
        return NotImplemented
    function = SPELLINGS.get(op.overloadpacket.__name__) or private.decomposition(op)
    if function is None or op in _under_way.get():  # `lgamma` is written in terms of `lgamma`
        return as_unknown_function(op, args, kwargs)
    is_plain = torch.Tag.pointwise in op.tags or op.is_view
    if not is_plain:
        _split_off_empty(args)
    operands = list(map(node_of, tensors_in([*args, *kwargs.values()])))
    token = _under_way.set((*_under_way.get(), op))
    try:
        with _blind_to_forms():
            result = function(*args, **kwargs)
    finally:
        _under_way.reset(token)
    return result if is_plain else _if_finite(result, operands)


def _if_finite(result: Any, operands: list[Node]) -> Any:
    """A kernel may add up in another way than its decomposition, and so spread NaN otherwise.

    One that only moves entries about cannot."""
    doubtful = [node.exact for node in operands if node.exact.entry.bad is not FALSE]
    if isinstance(result, list | tuple) and doubtful:
        return [_if_finite(part, operands) for part in result]
    if not isinstance(result, torch.Tensor) or not doubtful:
        return result
    steps = set(ancestors([node_of(result)])) - set(ancestors(operands))
    if all("float" not in step.dtype or step.primitive in _MOVING for step in steps):
        return result
    return fresh(if_finite(array_of(result), *doubtful), result.dtype)


def _split_off_empty(args: tuple[Any, ...]) -> None:
    """A kernel may refuse what its decomposition takes. In a case of its own, a shadow shows it."""
    for tensor in tensors_in(args):
        for extent in array_of(tensor).shape:
            same(extent, 0)


@contextmanager
def _blind_to_forms() -> Iterator[None]:
    """A decomposition reads dtypes to choose a precision, which changes no exact value.

    Only the limits of a type do."""
    run, asked = trace(), []
    before = run.tells_dtype, run.tells_recording, set(run.asked_about)
    with private.watching_finfo(lambda: asked.append(True)):
        yield
    run.tells_dtype, run.tells_recording, run.asked_about = before
    run.tells_dtype |= bool(asked)


@cache
def pure_variant(op: Operation) -> Operation | None:
    """The operation that gives what this one writes in place, or to `out`."""
    name = op.overloadpacket.__name__
    name = name.replace("__i", "__") if name.endswith("__") else name.removesuffix("_")
    packet = getattr(getattr(torch.ops, op.namespace), name, None)
    wanted = [(each.name, each.kind) for each in private.parameters(op) if not each.is_out]
    for overload in packet.overloads() if packet else ():
        other = getattr(packet, overload)
        is_alike = [(each.name, each.kind) for each in private.parameters(other)] == wanted
        if is_alike and not private.is_mutating(other) and not other.is_view:
            return other
    return None


def _with_factor(name: str) -> Callable[..., Any]:
    return lambda x, y, z, value=1: getattr(x, name)(y, z, value=value)


# The others have the names and the parameters of ATen's own operations.
_EACH: dict[str, Callable[..., Any]] = {
    **{name: _with_factor(name) for name in ("addcmul", "addcmul_", "addcdiv", "addcdiv_")},
    **{f"maximum{end}": getattr(torch.ops.aten, f"clamp_min{end}") for end in ("", "_")},
    **{f"minimum{end}": getattr(torch.ops.aten, f"clamp_max{end}") for end in ("", "_")},
    "norm": lambda x, ord=2, dtype=None: torch.linalg.vector_norm(x, ord, dtype=dtype),
    "powsum": lambda x, ord=2, dtype=None: x.abs().pow(ord).sum(dtype=dtype),
}


def _for_each(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """On a CPU, such an operation is a loop over its lists."""
    name = op.overloadpacket.__name__.removeprefix("_foreach_")
    function = _EACH.get(name) or getattr(torch.ops.aten, name, None)
    if function is None or "out" in kwargs:
        return NotImplemented
    if name.startswith("addc") and isinstance(args[-1], torch.Tensor):
        args = (*args[:-1], [factor.item() for factor in args[-1].unbind()])
    [count, *others] = {len(arg) for arg in args if isinstance(arg, list | tuple)}
    if others or not count:
        raise RuntimeError("Tensor lists must have the same number of tensors, and at least one")
    columns = (arg if isinstance(arg, list | tuple) else [arg] * count for arg in args)
    results = [function(*row, **kwargs) for row in zip(*columns, strict=True)]
    return None if private.is_mutating(op) else results
