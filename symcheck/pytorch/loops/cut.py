"""Cuts a step off from what autograd recorded before it.

Each tensor from outside keeps its Python object, but for the step gets an inside with no history.
So the step's graph ends at known leaves, and writes in place leave the outer graph as it was.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from symcheck.tensor.symbolic.cases import unsupported

from .. import private
from ..tracing.context import trace
from ..tracing.values import history
from ..tracing.values.tensors import SymbolicTensor, sampled, wrap

_BACKWARD = (Tensor.backward, torch.autograd.backward, torch.autograd.grad)
_HOOKS = (Tensor.register_hook, Tensor.retain_grad, Tensor.register_post_accumulate_grad_hook)


def twin(tensor: SymbolicTensor) -> SymbolicTensor:
    """A tensor with the same entries and no history, at the present sample sizes."""
    cell = tensor.cell
    strides = [max(0, trace().sample(step)) for step in cell.layout.strides]
    with private.no_dispatch():
        shadow = torch.empty_strided(
            sampled(cell.shape), strides, dtype=tensor.dtype, device="meta"
        )
    return wrap(cell, shadow)


class _FromOutside(torch.autograd.Function):
    """Makes a tensor that is no leaf, so that it may be written to."""

    @staticmethod
    def forward(_ctx: Any, leaf: SymbolicTensor) -> Tensor:
        return twin(leaf)

    @staticmethod
    def backward(_ctx: Any, slope: Tensor) -> Tensor:
        return slope


def graph_of(outputs: Iterable[Tensor]) -> list[Any]:
    """The nodes of autograd's graph behind these tensors, and the leaves at which it ends."""
    found = {id(each): each for each in (output.grad_fn or output for output in outputs)}
    pending = list(found.values())
    for node in pending:
        behind: list[Any] = (
            [] if isinstance(node, Tensor) else [each for each, _ in node.next_functions]
        )
        for each in (
            after if (leaf := private.leaf_of_step(after)) is None else leaf
            for after in behind
            if after
        ):
            if id(each) not in found:
                found[id(each)] = each
                pending.append(each)
    return pending


class Cut(TorchFunctionMode):
    """For one attempt at a step."""

    def __init__(self) -> None:
        super().__init__()
        self.leaves: dict[object, Tensor] = {}  # by the name of a column, or an outer tensor's id
        self.insides: dict[int, SymbolicTensor] = {}  # hold the step's insides once it has ended
        self.borders: dict[int, Any] = {}  # the nodes behind which history is missing
        self.carried: dict[str, SymbolicTensor] = {}
        self.asked: set[object] = set()  # the leaves of which the step asks whether they record

    def carry(self, name: str, tensor: SymbolicTensor, records: bool) -> SymbolicTensor:
        self.carried[name] = self._recording(name, tensor, True) if records else tensor
        return self.carried[name]

    def _recording(self, key: object, leaf: SymbolicTensor, may_vary: bool) -> SymbolicTensor:
        self.leaves[key] = leaf.requires_grad_()
        with torch.enable_grad():
            tensor: SymbolicTensor = _FromOutside.apply(leaf)  # type: ignore[no-untyped-call]
        self.borders[id(tensor.grad_fn)] = tensor.grad_fn
        history.mark(tensor, [partial(self.asked.add, key)] * may_vary)
        return tensor

    def replace(self, tensor: SymbolicTensor, gains_history: bool, undo: ExitStack) -> None:
        inside, slope = twin(tensor), None
        if tensor.is_leaf and tensor.requires_grad:
            self.leaves[id(tensor)], slope = inside.requires_grad_(), tensor.grad
        elif tensor.requires_grad or gains_history:
            may_vary = gains_history or bool(history.doubts_about(tensor))
            inside = self._recording(id(tensor), inside, may_vary)
        self.insides[id(tensor)] = inside
        private.swap_insides(tensor, inside)
        undo.callback(private.swap_insides, tensor, inside)
        undo.callback(setattr, tensor, "layout_at_sample", tensor.layout_at_sample)
        tensor.layout_at_sample = inside.layout_at_sample
        if slope is not None:
            tensor.grad = slope

    def is_own(self, doubt: history.Doubt) -> bool:
        return isinstance(doubt, partial) and doubt.func == self.asked.add

    def lasting(self, tensor: Tensor) -> Tensor:
        """The object that will have this tensor's history after the step."""
        return self.insides.get(id(tensor), tensor)

    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in _BACKWARD:
            outputs = [args[0]] if isinstance(args[0], Tensor) else args[0]
            if not self.borders.keys().isdisjoint(map(id, graph_of(outputs))):
                unsupported("a backward pass from a step into what came before it")
        elif function in _HOOKS and id(args[0]) in {*self.insides, *map(id, self.carried.values())}:
            unsupported("a hook on a tensor from outside the step")
        return function(*args, **(kwargs or {}))
