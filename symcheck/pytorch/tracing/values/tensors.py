"""The tensor that traced code sees.

PyTorch's own code takes it to be contiguous. Its true strides are those of its cell's layout.
"""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from symcheck.tensor import layout
from symcheck.tensor.graph import Node, ancestors
from symcheck.tensor.layout import Layout
from symcheck.tensor.memory import Cell, Storage, known_strides
from symcheck.tensor.symbolic import listings
from symcheck.tensor.symbolic.arrays import Array, Shape, flat_position, indices_of
from symcheck.tensor.symbolic.cases import current, unsupported
from symcheck.tensor.symbolic.numbers import Number, choose, number, unmodelled
from symcheck.tensor.symbolic.scalars import less
from symcheck.tensor.symbolic.terms import FALSE, ONE, SymTerm, const
from symcheck.tensor.symbolic.unknowns import Kernel, opaque

from ... import private
from ...target import is_users
from ..context import Trace, trace
from .dtypes import converted, dtype_name, meaning_of_entries
from .history import doubts_about
from .scalars import stride, symbol
from .text import placeholder

# Code that reads a tensor's form only to keep its books: ours, and these parts of PyTorch.
_NEUTRAL = (
    str(Path(__file__).parents[3]) + os.sep,
    *(str(Path(torch.__file__).parent / part) + os.sep for part in ("autograd", "distributed")),
    *(str(each.__file__) for each in (torch.nn.parameter, torch.nn.modules.module, torch.nn.init)),
)
LARGEST_CONSTANT = 4096
_LARGEST_SHADOW = 1 << 40
_GRAD_FN: Any = torch.Tensor.grad_fn  # to read it unwatched

SampleLayout = tuple[tuple[int, ...], tuple[int, ...]]  # sizes and strides


def _watched(name: str, note: Callable[[Trace, SymbolicTensor], None]) -> property:
    """An attribute by which code can tell one form from another."""
    plain = getattr(torch.Tensor, name)

    def read(tensor: SymbolicTensor) -> Any:
        run = current.get(None)
        if isinstance(run, Trace) and not sys._getframe(1).f_code.co_filename.startswith(_NEUTRAL):
            note(run, tensor)
        return plain.__get__(tensor)

    return property(read, plain.__set__)


def _note_dtype(run: Trace, tensor: SymbolicTensor) -> None:
    run.tells_dtype |= "float" in tensor.cell.root.node.dtype


def note_recording(run: Trace, tensor: SymbolicTensor) -> None:
    run.tells_recording = True
    sources = ancestors([tensor.cell.root.node])
    run.asked_about.update(node.args[0] for node in sources if node.primitive == "input")
    # `(x * self.weight).requires_grad` is false under `no_grad`, and a weight's own is not.
    run.tells_grad_mode |= _GRAD_FN.__get__(tensor) is not None
    if run.hidden.is_trained and isinstance(tensor, torch.nn.Parameter):
        run.hidden.state.assumed["requires_grad"] = "of each weight as constructed"
    for doubt in doubts_about(tensor):
        doubt()


def _refuse_history(_run: Trace, _tensor: SymbolicTensor) -> None:
    """Each step of an optimiser changes a weight's `_version`."""
    if is_users(sys._getframe(2).f_code.co_filename):
        unsupported("reading a tensor's `_version` or `_base`")


class SymbolicTensor(torch.Tensor):
    cell: Cell
    layout_at_sample: SampleLayout

    __torch_function__ = private.NO_TORCH_FUNCTION

    dtype = _watched("dtype", _note_dtype)
    itemsize = _watched("itemsize", _note_dtype)
    requires_grad = _watched("requires_grad", note_recording)
    grad_fn = _watched("grad_fn", note_recording)
    is_leaf = _watched("is_leaf", note_recording)
    _version = _watched("_version", _refuse_history)
    _base = _watched("_base", _refuse_history)

    def __deepcopy__(self, memo: dict[int, Any]) -> torch.Tensor:
        note_recording(trace(), self)
        if not self.is_leaf:
            raise RuntimeError("Only Tensors created explicitly by the user support deepcopy")
        if memo.setdefault(id(self.cell.root), self) is not self:
            unsupported("a deep copy of tensors that share their entries")
        result: torch.Tensor = self.detach().clone().requires_grad_(self.requires_grad)
        result.grad = deepcopy(self.grad, memo)
        extra = {name: each for name, each in vars(self).items() if name not in vars(result)}
        vars(result).update(deepcopy(extra, memo))
        return result

    def __repr__(self, **_options: Any) -> str:  # type: ignore[override]
        """An error that holds a tensor, as a KeyError may, is described after the run."""
        return placeholder("tensor(...)")

    @classmethod
    def __torch_dispatch__(cls, *_args: Any, **_kwargs: Any) -> Any:
        raise RuntimeError("a traced tensor was kept after the call that made it")


def wrap(cell: Cell, shadow: torch.Tensor) -> SymbolicTensor:
    if tuple(shadow.shape) != sampled(cell.shape):
        unsupported("a shape that differs from the one over exact numbers")
    tensor: SymbolicTensor = private.wrapper(
        SymbolicTensor,
        [symbol(int, extent) for extent in cell.shape],
        list(map(stride, layout.dense(cell.shape).strides)),
        shadow.dtype,
    )
    tensor.cell = cell
    with private.no_overrides():  # they refuse `stride`
        tensor.layout_at_sample = tuple(shadow.shape), shadow.stride()
    return tensor


def fresh(array: Array, dtype: torch.dtype, name: str | None = None) -> SymbolicTensor:
    """A new contiguous tensor: the input of this name, or else one known by its value alone."""
    source = ("opaque", "it is computed outside ATen") if name is None else ("input", name)
    return made(source[0], source[1:], array, dtype)


def left_open(like: torch.Tensor, what: str) -> SymbolicTensor:
    """A claim that depends on its entries is `unknown`, and names `what` as the reason."""
    return fresh(Array(cell_of(like).shape, unmodelled(what)), like.dtype)


def made(primitive: str, args: tuple[Any, ...], array: Array, dtype: torch.dtype) -> SymbolicTensor:
    """A new contiguous tensor, for which the graph has this primitive."""
    exact, place = converted(array, dtype), trace().locate()
    return stored(Node(primitive, args, {}, dtype_name(dtype), exact, place))


def stored(node: Node, how: Layout | None = None) -> SymbolicTensor:
    how = how or layout.dense(node.shape)
    node = replace(node, strides=known_strides(how))
    with private.no_dispatch(), private.no_overrides():
        strides = [max(1, trace().sample(step)) for step in how.strides]
        dtype = getattr(torch, node.dtype)
        shadow = torch.empty_strided(sampled(node.shape), strides, dtype=dtype, device="meta")
        return wrap(Storage(node, how), shadow)


def sampled(shape: Shape) -> tuple[int, ...]:
    sizes = tuple(map(trace().sample, shape))
    if math.prod(sizes) > _LARGEST_SHADOW:
        unsupported(f"a case whose tensors have more than {_LARGEST_SHADOW} entries")
    return sizes


def sample_layout(tensor: torch.Tensor) -> SampleLayout:
    if isinstance(tensor, SymbolicTensor):
        return tensor.layout_at_sample
    return tuple(tensor.shape), tensor.stride()


def shadow_of(tensor: torch.Tensor, integer: int = 0) -> torch.Tensor:
    """A real tensor of the same layout, with entries that no kernel refuses."""
    sizes, strides = sample_layout(tensor)
    length = 1 + sum(max(size - 1, 0) * step for size, step in zip(sizes, strides, strict=True))
    value = 0.5 if tensor.dtype.is_floating_point else integer
    return torch.full((length,), value, dtype=tensor.dtype).as_strided(sizes, strides)


def array_of(tensor: torch.Tensor) -> Array:
    return node_of(tensor).exact


def node_of(tensor: torch.Tensor) -> Node:
    return cell_of(tensor).read()


def cell_of(tensor: torch.Tensor) -> Cell:
    """A tensor that the code did not compute in this call is a constant."""
    if isinstance(tensor, SymbolicTensor):
        return tensor.cell
    if isinstance(tensor, torch.nn.Parameter) and trace().hidden.is_trained:
        unsupported("a parameter that the constructor has not made")
    if trace().imported.may_differ(tensor):
        unsupported("a constant tensor that an import may have made from random numbers")
    with private.no_dispatch():
        entries = [0] if private.has_no_storage(tensor) else tensor.detach().flatten().tolist()
    entries = entries[:1] if len(set(map(repr, entries))) == 1 else entries
    if len(entries) > LARGEST_CONSTANT:
        unsupported(f"a constant tensor of more than {LARGEST_CONSTANT} entries")
    shape, strides = (tuple(map(const, sizes)) for sizes in sample_layout(tensor))
    exact = constant(shape, meaning_of_entries(entries, tensor.dtype))
    node = Node("constant", tuple(entries), {}, dtype_name(tensor.dtype), exact, trace().locate())
    return Storage(node, Layout(strides), read_only="a tensor that outlives the call")


def is_dense(tensor: torch.Tensor) -> bool:
    """Whether it is contiguous at all the sizes of the case."""
    cell = cell_of(tensor)
    try:
        return layout.is_contiguous(cell.layout, cell.shape)
    except layout.Open:
        return False


def constant(shape: Shape, entries: list[Number]) -> Array:
    def pick(offset: SymTerm, entries: list[Number]) -> Number:
        if len(set(entries)) <= 1:
            return entries[0] if entries else number(ONE)
        half = len(entries) // 2
        later = pick(offset - half, entries[half:])
        return choose(less(offset, half), pick(offset, entries[:half]), later)

    offset = flat_position(indices_of(shape), shape)
    is_plain = all(each.bad is FALSE and each.term.op == "const" for each in entries)
    if (
        is_plain
        and len(set(entries)) > listings.LONG
        and any(x.term.sort == "real" for x in entries)
    ):
        listing = listings.Listing([each.term.data for each in entries])
        entry = opaque(Kernel(listings.LISTED, (listing,)), "real", offset)
        return Array(shape, Number(listings.bounded(entry, listing)))
    return Array(shape, pick(offset, entries))
