"""Records each ATen operation that the code, or autograd, performs, with its exact value."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

import torch

from symcheck.tensor import edges, layout, memory, zeros
from symcheck.tensor.graph import Node, Scalar
from symcheck.tensor.memory import Cell, Storage, Window
from symcheck.tensor.outcomes import causes
from symcheck.tensor.real import RULES
from symcheck.tensor.real.layers import running_statistics
from symcheck.tensor.real.views import View
from symcheck.tensor.symbolic.arrays import Array, expect_same
from symcheck.tensor.symbolic.cases import Origin, Refused, check, same, unsupported
from symcheck.tensor.symbolic.folds import canonical
from symcheck.tensor.symbolic.scalars import not_, operands
from symcheck.tensor.symbolic.terms import FALSE

from ... import private
from ...nested import tensors_in
from ...private import Operation
from ...target import describe
from ..context import trace
from ..values.dtypes import converted, dtype_name
from ..values.tensors import (
    SymbolicTensor,
    array_of,
    cell_of,
    fresh,
    node_of,
    sampled,
    shadow_of,
    stored,
    wrap,
)
from . import arguments
from .decompositions import decomposed, pure_variant, respelled
from .handlers import HANDLERS
from .missing import guessed
from .shadows import RESHAPES, is_in_order, layout_of_result, name_of, on_shadows

_OVERLAP = "an in-place operation reads entries that it also writes"


class Dispatcher(private.DispatchMode):  # type: ignore[no-untyped-call]
    def __torch_dispatch__(
        self, op: Operation, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        with private.no_overrides(), _unwatched(op):  # both are for the user's code
            return HANDLERS.get(op.overloadpacket.__name__, perform)(op, args, kwargs or {})


@contextmanager
def _unwatched(op: Operation) -> Iterator[None]:
    """The trace function of `purity` halves the speed of the rules, which call no user's code.

    A custom operator may. From Python 3.12, each change of that function is slow itself."""
    if op.namespace != "aten" or sys.version_info >= (3, 12):
        yield
        return
    watcher = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(watcher)


@cache
def _rule_of(op: Operation) -> tuple[str, Callable[..., Any] | None]:
    """The primitive and its rule. In-place and copying variants share those of the plain one."""
    name, overload = name_of(op), op.__name__.partition(".")[2]
    names = [f"{name}.{overload}", name]
    if op.overloadpacket.__name__.endswith("_copy") and torch.Tag.view_copy in op.tags:
        names += [each.replace("_copy", "") for each in names]
    primitive = next((each for each in names if each in RULES), name)
    return primitive, RULES.get(primitive) if op.namespace == "aten" else None


def perform(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if _rule_of(op)[1] is None:
        return _perform_in_parts(op, args, kwargs)
    call = _Call(op, args, kwargs, *arguments.recorded(op, args, kwargs))
    result = call.value()
    results = list(result) if isinstance(result, list | tuple) else [result]
    _note_origins(call.name, results)
    if call.has_shape_from_data:
        outputs: list[Any] = [call.unshadowed(result)]
    else:
        shadows = on_shadows(op, args, kwargs)
        shadows = shadows if isinstance(shadows, list | tuple) else [shadows]
        outputs = [
            call.output(k, *pair) for k, pair in enumerate(zip(results, shadows, strict=True))
        ]
    if call.name == "native_batch_norm" and args[5]:
        _update_running_statistics(args[0], args[3:5], args[6])
    if private.is_mutating(op):
        return _finish_in_place(op, args, kwargs, outputs)
    return outputs if isinstance(result, list | tuple) else outputs[0]


def _perform_in_parts(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A decomposition gives the exact value. The graph holds the kernel that PyTorch really runs,
    whose rounding may differ, and the result has that kernel's memory and layout."""
    with Dispatcher():
        result = respelled(op, args, kwargs)
    if result is not NotImplemented:
        return result
    if private.is_mutating(op) and (pure := pure_variant(op)):
        outs = {each.name for each in private.parameters(op) if each.is_out}
        result = perform(pure, args, {name: kwargs[name] for name in kwargs.keys() - outs})
        on_shadows(op, args, kwargs)  # it may refuse a result of a wider type
        return _finish_in_place(op, args, kwargs, tensors_in(result))
    with Dispatcher():
        result = decomposed(op, args, kwargs)
    if result is NotImplemented:
        return guessed(op, args, kwargs)
    if private.is_mutating(op) or op.is_view or not tensors_in(result):
        return result
    call = _Call(op, args, kwargs, *arguments.recorded(op, args, kwargs))
    numbering = count()

    def as_the_kernel(part: Any, shadow: Any) -> Any:
        if isinstance(part, list | tuple):
            return list(map(as_the_kernel, part, shadow))
        number = next(numbering)
        if not isinstance(part, torch.Tensor) or shadow is None:
            return part
        if sampled(array_of(part).shape) != tuple(shadow.shape):
            return fresh(array_of(part), shadow.dtype)  # the kernel's own buffer for its backward
        return call.output(number, array_of(part), shadow)

    return as_the_kernel(result, on_shadows(op, args, kwargs))


@dataclass
class _Call:
    op: Operation
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    positional: list[Any]  # as the graph records them
    keywords: dict[str, Any]

    @property
    def name(self) -> str:
        return name_of(self.op)

    @property
    def tensors(self) -> list[torch.Tensor]:
        return tensors_in([*self.args, *self.kwargs.values()])

    def value(self) -> Any:
        rule = _rule_of(self.op)[1]
        assert rule
        divisors = self.positional[1:] if self.name == "div" else self.positional
        nodes = [each for each in divisors if isinstance(each, Node)]
        trace().has_minus_zero = lambda: zeros.may_be_minus_zero(*nodes)
        keywords = {name: arguments.exact(value) for name, value in self.keywords.items()}
        try:
            return rule(*map(arguments.exact, self.positional), **keywords)
        except Exception as error:
            if not self.has_shape_from_data:
                on_shadows(self.op, self.args, self.kwargs)  # PyTorch's own error says it best
            if isinstance(error, Refused | RecursionError):
                raise
            unsupported(f"this use of `{self.name}` ({describe(error)})")

    def node(self, value: Array, dtype: torch.dtype, output: int = 0) -> Node:
        primitive, args, place = _rule_of(self.op)[0], tuple(self.positional), trace().locate()
        trace().forward_lines.setdefault(private.last_backward_step(), place)
        return Node(primitive, args, self.keywords, dtype_name(dtype), value, place, None, output)

    def in_type(self, result: Array, dtype: torch.dtype) -> Array:
        value = converted(result, dtype)
        operands = [each for each in self.positional if isinstance(each, Node | Scalar)]
        if self.name in ("_to_copy", "copy", "fill"):
            return arguments.truncated(operands[-1], value, dtype)
        if mode := self.keywords.get("rounding_mode"):
            return edges.on_either_side(f"{mode}_divide", operands, value)
        return value if self.keywords else edges.on_either_side(self.name, operands, value)

    def output(
        self, number: int, result: Array | View, shadow: torch.Tensor | None
    ) -> SymbolicTensor | None:
        if shadow is None:
            return None
        if isinstance(result, Array):
            node = self.node(self.in_type(result, shadow.dtype), shadow.dtype, number)
        else:
            node = self.node(result.read(self.positional[0].exact), shadow.dtype, number)
        if isinstance(result, Array) or torch.Tag.view_copy in self.op.tags:
            wish = self.kwargs.get("memory_format")
            how = layout_of_result(self.name, node.shape, shadow, self.tensors, wish)
            cell: Cell = Storage(node, how)
        else:
            cell = _view(cell_of(self.args[0]), result, node, self.name in RESHAPES)
        node.strides = memory.known_strides(cell.layout)
        return wrap(cell, shadow)

    @property
    def has_shape_from_data(self) -> bool:
        """A shadow's entries would then give it another shape."""
        if self.name in ("index", "index_put", "_index_put_impl"):
            dtypes = {index.dtype for index in self.args[1] if index is not None}
            return unsupported("a mask of bytes") if torch.uint8 in dtypes else torch.bool in dtypes
        return self.name in _UNSHADOWED

    def unshadowed(self, result: Array) -> SymbolicTensor:
        args, dtype = self.args, self.args[0].dtype
        how = layout.dense(result.shape)
        if self.name in ("index", "nonzero", "bincount"):
            shaping = tensors_in(args[1] if self.name == "index" else args[0])
            trace().reads += [(node_of(each), None) for each in shaping]
        if self.name == "bincount":
            shadows: Any = (shadow_of(arg) for arg in args[:2] if arg is not None)
            dtype = torch.bincount(*shadows).dtype
        elif self.name == "nonzero":
            dtype = torch.int64
        elif ("put" in self.name or "scatter" in self.name) and dtype is not args[2].dtype:
            raise RuntimeError(
                f"{self.name} needs the source and the destination to have one dtype"
            )
        if result.rank > 1 and (self.name == "nonzero" or not all(map(is_in_order, self.tensors))):
            how = layout.doubting(how, [layout.UNKNOWN])
        return stored(self.node(converted(result, dtype), dtype), how)


_UNSHADOWED = (
    "nonzero",
    "repeat_interleave",
    "bincount",
    "masked_scatter",
    "_pdist_forward",
    "_pdist_backward",
)


def _view(source: Cell, view: View, node: Node, is_reshape: bool) -> Cell:
    """PyTorch takes every tensor for contiguous, so each `reshape` arrives here as `view`."""
    if not is_reshape:
        return Window(source, view, node, layout.through(source.layout, source.shape, view))
    try:
        how = layout.reshaped(source.layout, source.shape, view.shape)
    except layout.Open as doubt:
        how = layout.doubting(layout.dense(view.shape), [doubt.question])
        return memory.twin_of(source, node, how, doubt.question)
    if how is None:
        return memory.twin_of(source, node, layout.dense(view.shape), None)
    return Window(source, view, node, how)


def _finish_in_place(
    op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any], outputs: list[Any]
) -> Any:
    outs = [each.name for each in private.parameters(op) if each.is_out]
    targets = [kwargs[name] for name in outs] or args[:1]
    others = [value for name, value in kwargs.items() if name not in outs]
    sources = tensors_in([*args[0 if outs else 1 :], *others])
    is_entrywise = torch.Tag.pointwise in op.tags or name_of(op) in ("copy", "masked_fill")
    for target, output in zip(targets, outputs, strict=True):
        if isinstance(output.cell, Window) and not outs:  # only the shape changes
            rebind(target, output)
            continue
        cell, shape = cell_of(target), cell_of(output).shape
        if outs and (len(shape) != len(cell.shape) or not all(map(same, shape, cell.shape))):
            unsupported("`out=` a tensor of another shape, which PyTorch resizes,")
        for source in sources:
            if isinstance(source, SymbolicTensor):
                overlap = memory.overlap(cell, source.cell, is_entrywise)
                check(not_(overlap), _OVERLAP, is_sure=False)
        store(target, node_of(output))
    return targets[0] if len(targets) == 1 else tuple(targets)


def store(target: torch.Tensor, node: Node) -> None:
    """Makes a tensor, and all that share its entries, hold what an operation gave."""
    cell = cell_of(target)
    expect_same(node.shape, cell.shape)
    node = arguments.cast(node, target.dtype)
    if node.shape != cell.shape:  # equal in this case, but written in another way
        value = node.exact.expand(cell.shape)
        node = Node("expand", (node, list(cell.shape)), {}, node.dtype, value, node.place)
    trace().tells_recording = True  # autograd forbids `out=`, and writes under the parts of `chunk`
    cell.write(node)


def rebind(target: torch.Tensor, source: torch.Tensor) -> None:
    """Makes a tensor stand for the entries of another, as `target.data = source` does."""
    if not isinstance(target, SymbolicTensor):
        unsupported("changing a tensor that outlives the call")
    target.cell.root.expect_no_twin()  # `contiguous` may have given the very same object
    if not isinstance(source, SymbolicTensor):
        source = wrap(cell_of(source), source)
    target.cell, target.layout_at_sample = source.cell, source.layout_at_sample
    with private.no_dispatch():
        target.data = source


def _update_running_statistics(x: torch.Tensor, statistics: Any, momentum: float) -> None:
    """Batch norm does so in place, though its schema does not say so."""
    if statistics[0] is not None:
        if trace().hidden.is_trained and not 0 <= momentum <= 1:  # the variance may turn negative
            unsupported("a momentum outside 0 to 1")
        mean, variance = map(array_of, statistics)
        values = running_statistics(array_of(x), mean, variance, momentum)
        for tensor, value in zip(statistics, values, strict=True):
            store(tensor, node_of(fresh(value, tensor.dtype)))


def _culprit(name: str) -> Origin:
    """In a backward pass the user wrote `sqrt`, and not the `div` that its gradient runs."""
    run, what = trace(), f"`{_as_written(name)}`"
    place = run.locate()
    if (step := private.running_backward_step()) is not None:
        forward = re.sub(r"Backward\d*$", "", step.name().rpartition("::")[2])
        what = f"the gradient of `{_as_written(re.sub(r'(?<=[a-z])(?=[A-Z])', '_', forward))}`"
        place = run.forward_lines.get(private.number_of_step(step), place)
    return Origin(f"{what} gives NaN or an infinity", place)


def _as_written(name: str) -> str:
    """The user wrote `1 / x`, `softmax` and `norm`, whatever ATen calls them."""
    plain = re.sub(r"^(_|native_|linalg_vector_)|_forward$", "", name.lower())
    return "div" if plain == "reciprocal" else plain


def _note_origins(name: str, results: list[Any]) -> None:
    """Blames each NaN or infinity on this operation, unless it only passes one on."""
    run = trace()
    for result in results:
        if isinstance(result, Array) and result.entry.bad is not FALSE:
            for cause in causes(result.entry.bad):
                parts = map(canonical, [cause, *operands("and", cause)])
                known = next((run.origins[part] for part in parts if part in run.origins), None)
                run.origins[cause] = known or _culprit(name)
