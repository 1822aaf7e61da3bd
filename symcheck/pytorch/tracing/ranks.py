"""Traces each rank of a group, with the collectives of `standalone.group` on symbolic tensors."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor

from symcheck.tensor.graph import Node
from symcheck.tensor.loops.symbols import innermost
from symcheck.tensor.symbolic.arrays import Array, build, pointwise
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.numbers import Number, choose, unmodelled
from symcheck.tensor.symbolic.terms import FALSE, const

from .. import private
from ..declarations.signature import Signature
from ..standalone import calling, group
from ..target import generator_states
from ..unknowns import NEVER_DRAWN, Unknown
from .aten.dispatch import Dispatcher, store
from .aten.handlers import HANDLERS
from .context import trace
from .functions.overrides import Overrides
from .values.tensors import array_of, fresh, node_of


class _World(group.World):
    def refuse(self, what: str) -> None:
        unsupported(what)

    def exchange(self, channel: Any, *others: Any) -> group.Work:
        if innermost(*trace().case.facts):
            unsupported("a collective")
        return super().exchange(channel, *others)

    def write(self, output: Tensor, value: Tensor) -> None:
        _overwrite(output, node_of(value))

    def in_flight(self, outputs: group.Tensors) -> None:
        unknown = unmodelled("reading the output of a collective before `wait`")
        for output in outputs:
            old = node_of(output)
            _overwrite(output, replace(old, exact=Array(old.shape, unknown)))

    def mark(self, tensor: Tensor) -> object:
        return array_of(tensor)

    def left_open(self, value: Tensor, where: Tensor, what: str) -> Tensor:
        def entry(x: Number, is_open: Number) -> Number:
            return choose(is_open.value, unmodelled(what), x)

        if array_of(where).entry.value is FALSE:
            return value
        return fresh(pointwise(entry, array_of(value), array_of(where)), value.dtype)

    def left_over(self, tensor: Tensor) -> Tensor:
        """Any value. The other ranks' results of `reduce` can then stand beside the one in use."""
        shape, kind = array_of(tensor).shape, "Real" if tensor.is_floating_point() else "int"
        label = f"left over {self.rank} {self.calls.total()}"
        unknown = Unknown("draw", label, kind, ("Nat",) * len(shape), NEVER_DRAWN, len(shape))
        change = build(shape, lambda position: trace().hidden.entry(unknown, *position))
        return fresh(array_of(tensor) + change, tensor.dtype)


def _overwrite(tensor: Tensor, node: Node) -> None:
    run = trace()
    told = run.tells_recording  # a collective may write where autograd would forbid it
    store(tensor, node)
    run.tells_recording = told


def _set_up(plan: calling.Plan) -> None:
    """It runs on real numbers, and what it leaves in globals passes for constants."""
    before = generator_states()
    calling.set_up(plan)
    if before != generator_states():
        unsupported("a `setup` that seeds or draws random numbers")


def on_each_rank(signature: Signature, values: dict[str, Any], call: Callable[..., Any]) -> Any:
    """`call` takes the values of one rank, and what sets its draws apart from the others'."""
    plan = signature.plan

    def turn(rank: int) -> Any:
        _set_up(plan)
        with Dispatcher():
            own = {
                name: value[rank] if name in plan.ranked else value
                for name, value in values.items()
            }
            own = {name: x.clone() if isinstance(x, Tensor) else x for name, x in own.items()}
        return call(own, (const(rank),))

    results = _World(plan.ranks).run(turn)
    with Overrides(), Dispatcher():
        return group.stacked(results)


# The functional collectives are operations, whose kernels would call the group on real tensors.


def _functional(name: str, make: Callable[..., Any]) -> None:
    def handler(_op: private.Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        tensors, *others, members = (*args, *kwargs.values())
        members = group.named(members) if isinstance(members, str) else members
        with Dispatcher(), torch.no_grad():
            each = [
                make(x.clone(memory_format=torch.contiguous_format), *others, members)
                for x in (tensors if isinstance(tensors, list) else [tensors])
            ]
        return each if isinstance(tensors, list) else each[0]

    HANDLERS[name] = HANDLERS[f"{name}_coalesced"] = handler


def _options(kind: Any, how: str) -> Any:
    options = kind()
    options.reduceOp = getattr(dist.ReduceOp, how.upper())
    return options


def _all_reduce(tensor: Tensor, how: str, members: group.Group) -> Tensor:
    members.allreduce([tensor], _options(dist.AllreduceOptions, how)).wait()
    return tensor


def _broadcast(tensor: Tensor, source: int, members: group.Group) -> Tensor:
    options = dist.BroadcastOptions()
    options.rootRank = source
    members.broadcast([tensor], options).wait()
    return tensor


def _all_gather(tensor: Tensor, count: int, members: group.Group) -> Tensor:
    rows = tensor if tensor.dim() else tensor[None]
    whole = rows.new_empty(count * rows.shape[0], *rows.shape[1:])
    members.all_gather_single(whole, tensor).wait()
    return whole


def _reduce_scatter(tensor: Tensor, how: str, count: int, members: group.Group) -> Tensor:
    part = tensor.new_empty(tensor.shape[0] // count, *tensor.shape[1:])
    members.reduce_scatter_single(part, tensor, _options(dist.ReduceScatterOptions, how)).wait()
    return part


def _all_to_all(tensor: Tensor, gets: list[Any], gives: list[Any], members: group.Group) -> Tensor:
    whole = tensor.new_empty(sum(gets), *tensor.shape[1:])
    members.all_to_all_single(whole, tensor, gets, gives).wait()
    return whole


def _copied(_op: private.Operation, args: tuple[Any, ...], _kwargs: dict[str, Any]) -> Any:
    with Dispatcher():
        return args[0].clone()


_functional("all_reduce", _all_reduce)
_functional("broadcast", _broadcast)
_functional("all_gather_into_tensor", _all_gather)
_functional("reduce_scatter_tensor", _reduce_scatter)
_functional("all_to_all_single", _all_to_all)
HANDLERS["wait_tensor"] = HANDLERS["_wrap_tensor_autograd"] = _copied
