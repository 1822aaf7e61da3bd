"""The few PyTorch functions that read a size or a stride before any ATen operation runs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from symcheck.tensor.graph import PYTHON_NUMBER
from symcheck.tensor.real.indexing import one_hot
from symcheck.tensor.symbolic.cases import refused
from symcheck.tensor.symbolic.terms import const

from ... import private
from ...state.backward import backward_may_write
from ...target import is_users, is_users_object
from ..aten.arguments import as_held
from ..aten.dispatch import rebind
from ..aten.draws import dropout
from ..aten.shadows import sampled_scalar
from ..context import trace
from ..values.scalars import SYMBOLS, number_of, scalar_of
from ..values.tensors import (
    SymbolicTensor,
    array_of,
    constant,
    made,
    node_of,
    note_recording,
    shadow_of,
)
from ..values.text import placeholder
from . import inference
from .composites import COMPOSITES
from .fused import FUSED
from .reshaping import RESHAPING

_OF_SYMBOLS = "it is made of sizes or entries"


def _from_data(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """`torch.tensor` and its like, which would round floats and need plain sizes."""

    def make(*args: Any, **kwargs: Any) -> Tensor:
        items: list[Any] = []

        def sampled(data: Any) -> Any:
            if isinstance(data, list | tuple):
                return list(map(sampled, data))
            items.append(data)
            return shadow_of(data) if isinstance(data, Tensor) else sampled_scalar(data)

        if not args or not isinstance(args[-1], (list, tuple, int, float, *SYMBOLS)):
            return function(*args, **kwargs)
        with private.no_dispatch():
            model = function(*map(sampled, args), **kwargs)
        entries = [
            array_of(item).reshape(()).entry
            if isinstance(item, Tensor)
            else number_of(as_held(item, model.dtype))
            for item in items[len(args) - 1 :]
        ]
        value = constant(tuple(map(const, model.shape)), entries)
        if any(isinstance(item, (Tensor, *SYMBOLS)) for item in items[len(args) - 1 :]):
            is_plain = len(entries) == 1 and not isinstance(items[-1], Tensor)
            why = (PYTHON_NUMBER, scalar_of(items[-1])) if is_plain else (_OF_SYMBOLS,)
            tensor = made("opaque", why, value, model.dtype)
        else:
            with private.no_dispatch():
                held = tuple(model.flatten().tolist())
            tensor = made("constant", held, value, model.dtype)
        return tensor.requires_grad_(model.requires_grad)

    return make


def _one_hot(input: Tensor, num_classes: Any = -1) -> Tensor:
    if input.dtype is not torch.int64:
        raise RuntimeError("one_hot is only applicable to index tensor of type LongTensor")
    classes = input.max().item() + 1 if num_classes == -1 else num_classes
    count = number_of(classes).term
    return made("one_hot", (node_of(input), count), one_hot(array_of(input), count), torch.int64)


def _sliced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Indexing, which would read a tensor that is an index or a bound as a plain number."""

    def symbolic(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(symbolic, part))
        if is_integer(part) and not part.dim():
            return part.item()
        if not isinstance(part, slice):
            return part
        return slice(
            *(x.item() if is_integer(x) else x for x in (part.start, part.stop, part.step))
        )

    def is_integer(bound: object) -> bool:
        return isinstance(bound, SymbolicTensor) and bound.dtype is torch.int64

    return lambda tensor, index, *value: function(*_selected(tensor, symbolic(index)), *value)


def _selected(tensor: Tensor, index: Any) -> tuple[Tensor, Any]:
    """Applies the symbolic integers of an index, as PyTorch applies plain ones before the rest."""
    parts = index if isinstance(index, tuple) else (index,)
    if not any(isinstance(part, torch.SymInt) for part in parts):
        return tensor, index
    widths = list(map(_axes_taken, parts))
    if sum(widths) > tensor.dim():
        raise IndexError(f"too many indices for tensor of dimension {tensor.dim()}")
    rest, axis, skipped = [], 0, tensor.dim() - sum(widths)
    for part, width in zip(parts, widths, strict=True):
        if isinstance(part, torch.SymInt):
            tensor = tensor.select(axis, part)
        else:
            rest.append(part)
            axis += skipped if part is ... else width
    return tensor, tuple(rest)


def _axes_taken(part: Any) -> int:
    if part is None or part is ... or isinstance(part, bool):
        return 0
    held = torch.as_tensor(part) if isinstance(part, list | tuple) else part
    return held.dim() if isinstance(held, Tensor) and held.dtype is torch.bool else 1


_MEMORY = (
    *("stride", "storage_offset", "data_ptr", "untyped_storage"),
    *("numpy", "__array__", "__dlpack__", "apply_", "map_", "is_inference"),
)
OVERRIDES: dict[object, Callable[..., Any]] = {
    **COMPOSITES,
    **FUSED,
    **RESHAPING,
    Tensor.__getitem__: _sliced(Tensor.__getitem__),
    Tensor.__setitem__: _sliced(Tensor.__setitem__),
    torch.tensor: _from_data(torch.tensor),
    torch.as_tensor: _from_data(torch.as_tensor),
    Tensor.new_tensor: _from_data(Tensor.new_tensor),
    torch.nn.functional.dropout: dropout,
    torch.nn.functional.one_hot: _one_hot,
    Tensor.__repr__: lambda *_args, **_kwargs: placeholder("tensor(...)"),
    Tensor.__format__: lambda *_args: placeholder("tensor(...)"),
    Tensor.data.__set__: rebind,  # type: ignore[attr-defined]
    torch.is_inference: refused("is_inference"),
    **{getattr(Tensor, name): refused(name) for name in _MEMORY},
}


# Each copies in some float types alone.
_CASTS = frozenset(
    {Tensor.to, Tensor.type, Tensor.type_as, torch.as_tensor, torch.asarray}
    | {Tensor.float, Tensor.double, Tensor.half, Tensor.bfloat16}
)
_NAMES_DTYPE = frozenset({torch.result_type, Tensor.element_size})
_SETS_RECORDING = frozenset({Tensor.requires_grad_, Tensor.requires_grad.__set__})  # type: ignore[attr-defined]


def _note_switch(tensor: SymbolicTensor) -> None:
    """`(x * 2).requires_grad_(False)` raises if `x` records gradients."""
    if is_users(sys._getframe(2).f_code.co_filename):
        note_recording(trace(), tensor)


def _note_function(kind: type, args: tuple[Any, ...]) -> None:
    """A custom function learns from `needs_input_grad` which arguments record gradients."""
    for arg in args if is_users_object(kind) else ():
        if isinstance(arg, SymbolicTensor):
            note_recording(trace(), arg)
            path_of = trace().hidden.path_of
            if path_of and (path := path_of(arg)) and backward_may_write(kind):
                trace().hidden.state.handed.add(path)


private.watch_functions(_note_function)


class Overrides(TorchFunctionMode):
    """PyTorch switches a mode off while it handles a call. That call may be `backward`, which
    runs the user's own code again, so the engine switches it back on."""

    def __enter__(self) -> Overrides:
        self.engine = private.around_backward(Overrides)
        self.engine.__enter__()
        return super().__enter__()  # type: ignore[no-untyped-call, no-any-return]

    def __exit__(self, *error: Any) -> None:
        super().__exit__(*error)  # type: ignore[no-untyped-call]
        self.engine.__exit__(None, None, None)

    def __torch_function__(
        self, function: Any, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in _CASTS or function in _NAMES_DTYPE or torch.is_autocast_enabled("cpu"):
            trace().tells_dtype = True
        if function in _SETS_RECORDING and isinstance(args[0], SymbolicTensor):
            _note_switch(args[0])
        stand_in = OVERRIDES.get(function, function)
        if trace().inference:
            return inference.guarded(
                stand_in, getattr(function, "__name__", ""), args, kwargs or {}
            )
        return stand_in(*args, **(kwargs or {}))
