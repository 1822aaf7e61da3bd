"""Applies the rule of each ATen operation that the code, or autograd, performs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from symcheck.tensor.outcomes import causes
from symcheck.tensor.real import RULES
from symcheck.tensor.real.creation import full
from symcheck.tensor.real.views import View
from symcheck.tensor.symbolic import numbers
from symcheck.tensor.symbolic.arrays import Array, array, expect_same, pointwise
from symcheck.tensor.symbolic.cases import Origin, Refused, check, decide, pin, same, unsupported
from symcheck.tensor.symbolic.folds import canonical
from symcheck.tensor.symbolic.scalars import not_, operands
from symcheck.tensor.symbolic.terms import FALSE

from ..target import describe
from .scalars import SYMBOLS, number_of, symbol
from .state import trace
from .tensors import (
    Storage,
    SymbolicTensor,
    Window,
    array_of,
    converted,
    fresh,
    shadow_of,
    twin_of,
    wrap,
)

Operation = Any  # a torch._ops.OpOverload

# PyTorch's result shows what these do.
_SETTINGS = {"dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking", "out"}
_DIVISIONS = {"div", "floor_divide", "remainder"}
_ABOUT_DTYPES = {"promote_types", "result_type", "can_cast"}
_RESHAPES = {"view", "_unsafe_view"}


class Dispatcher(TorchDispatchMode):  # type: ignore[no-untyped-call]
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or PyTorch imports its compiler, which takes seconds

    def __torch_dispatch__(
        self, op: Operation, _types: object, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = op.overloadpacket.__name__
        if name in _QUERIES:
            return _QUERIES[name](*args)
        if name in _ABOUT_DTYPES:
            return _on_shadows(op, name, args, kwargs or {})
        return _perform(op, args, kwargs or {})


def _item(tensor: torch.Tensor) -> Any:
    kind = float if tensor.is_floating_point() else bool if tensor.dtype is torch.bool else int
    value = array_of(tensor)
    expect_same([value.count()], [array(1).count()])
    return symbol(kind, value.reshape(()).entry)


def _equal(first: torch.Tensor, second: torch.Tensor) -> bool:
    left, right = array_of(first), array_of(second)
    if left.rank != right.rank or not all(map(same, left.shape, right.shape)):
        return False
    differ = pointwise(lambda x, y: not_(numbers.equal(x, y)), left, right)
    return not decide(differ.any().entry.value)


def _assert(tensor: torch.Tensor, message: str = "an assertion fails") -> None:
    check(not_(array_of(tensor).reshape(()).entry.zero), message)


# Operations that make no tensor.
_QUERIES: dict[str, Callable[..., Any]] = {
    "_local_scalar_dense": _item,
    "equal": _equal,
    "lift_fresh": lambda constant: constant,
    "_assert_async": _assert,
    "size": lambda tensor: [pin(extent) for extent in array_of(tensor).shape],
    "numel": lambda tensor: pin(array_of(tensor).count()),
}


@cache
def _rule_of(op: Operation) -> tuple[str, Callable[..., Any] | None]:
    """In-place and copying variants share the rule of the plain operation."""
    name, overload = op.__name__.split(".")
    name = name.removesuffix("_")
    names = (f"{name}.{overload}", name, name.removesuffix("_copy"))
    return name, next((RULES[each] for each in names if each in RULES), None)


def _perform(op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    name, rule = _rule_of(op)
    if rule is None:
        unsupported(f"the operation `{name}`")
    positional, keywords = _translated(op, args, kwargs)
    try:
        result = rule(*positional, **keywords)
    except Exception as error:
        if not _shape_depends_on_data(name, args):
            _on_shadows(op, name, args, kwargs)  # PyTorch's own error says it best
        if isinstance(error, Refused):
            raise
        unsupported(f"this use of `{name}` ({describe(error)})")
    results = list(result) if isinstance(result, list | tuple) else [result]
    _note_origins(name, results)
    if _shape_depends_on_data(name, args):
        outputs: list[Any] = [_unshadowed(name, args, result)]
    else:
        shadows = _on_shadows(op, name, args, kwargs)
        shadows = shadows if isinstance(shadows, list | tuple) else [shadows]
        outputs = [_output(op, args[:1], *pair) for pair in zip(results, shadows, strict=True)]
    if name == "native_batch_norm" and args[5]:
        for statistic in args[3:5]:
            _forget_running_statistic(statistic)
    if op._schema.is_mutable:
        return _store(kwargs.get("out", args[0]), outputs[0])
    return outputs if isinstance(result, list | tuple) else outputs[0]


def _translated(
    op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    positional, keywords = [], {}
    for position, (name, kind, default, by_name) in enumerate(_parameters(op)):
        given = args[position] if position < len(args) else kwargs.get(name, default)
        if name in _SETTINGS:
            continue
        if by_name:
            keywords[name] = _translate(given, kind)
        else:
            positional.append(_translate(given, kind))
    return positional, keywords


@cache
def _parameters(op: Operation) -> list[tuple[str, str, Any, bool]]:
    return [
        (each.name, _kind(each.real_type), each.default_value, each.kwarg_only)
        for each in op._schema.arguments
    ]


def _kind(schema_type: Any) -> str:
    """The kind of a type, or of what it is a list or an option of."""
    inner = schema_type.containedTypes()
    return _kind(inner[0]) if inner else str(schema_type.kind())


def _translate(value: Any, kind: str) -> Any:
    if value is None:
        return None
    if isinstance(value, list | tuple):
        return [_translate(item, kind) for item in value]
    if isinstance(value, torch.Tensor):
        return array_of(value)
    if kind in ("TensorType", "NumberType"):
        return array(number_of(value))
    return number_of(value).term if kind == "SymIntType" else value


def _on_shadows(op: Operation, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
    def real(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(real, value))
        if isinstance(value, torch.Tensor):
            return shadow_of(value, integer=int(name in _DIVISIONS))
        return sampled_scalar(value)

    op = torch.ops.aten.reshape.default if name in _RESHAPES else op
    try:
        return op(*real(args), **{key: real(value) for key, value in kwargs.items()})
    except Exception:
        split_off_least_sizes(args, 0)
        raise


def split_off_least_sizes(args: Iterable[Any], *sizes: int) -> None:
    """An error at the sample sizes may not come at these, so each gets a case of its own."""
    for tensor in args:
        for extent in array_of(tensor).shape if isinstance(tensor, SymbolicTensor) else ():
            for size in sizes:
                same(extent, size)


def sampled_scalar(value: Any) -> Any:
    if not isinstance(value, SYMBOLS):
        return value
    return value.node.kind(trace().sample(number_of(value).value))


def _shape_depends_on_data(name: str, args: tuple[Any, ...]) -> bool:
    if name in ("index", "index_put", "_index_put_impl"):
        dtypes = {index.dtype for index in args[1] if index is not None}
        return unsupported("a mask of bytes") if torch.uint8 in dtypes else torch.bool in dtypes
    return name in ("nonzero", "bincount", "masked_scatter", "_pdist_forward", "_pdist_backward")


def _unshadowed(name: str, args: tuple[Any, ...], result: Array) -> SymbolicTensor:
    if name == "bincount":
        with torch._C._DisableTorchDispatch():
            shadows: Any = (shadow_of(arg) for arg in args[:2] if arg is not None)
            dtype = torch.bincount(*shadows).dtype
        return fresh(result, dtype)
    if ("put" in name or "scatter" in name) and args[0].dtype is not args[2].dtype:
        raise RuntimeError(f"{name} needs the source and the destination to have one dtype")
    return fresh(result, torch.int64 if name == "nonzero" else args[0].dtype)


def _output(
    op: Operation, first: tuple[Any, ...], result: Array | View, shadow: torch.Tensor | None
) -> SymbolicTensor | None:
    if shadow is None:
        return None
    if isinstance(result, Array):
        return wrap(Storage(converted(result, shadow.dtype)), shadow)
    (source,) = first
    parent = source.cell if isinstance(source, SymbolicTensor) else _Constant(array_of(source))
    window = Window(parent, result)
    name = _rule_of(op)[0]
    if name.endswith("_copy"):
        return wrap(Storage(window.read()), shadow)
    if name in _RESHAPES and not can_view(source, tuple(shadow.shape)):
        return wrap(twin_of(window), shadow)
    return wrap(window, shadow)


def can_view(tensor: torch.Tensor, sizes: tuple[int, ...]) -> bool:
    try:
        with torch._C._DisableTorchDispatch():
            shadow_of(tensor).view(sizes)
    except RuntimeError:
        return False
    return True


class _Constant(Storage):
    def write(self, _array: Array) -> None:
        unsupported("changing a tensor that outlives the call")


def _store(target: torch.Tensor, output: Any) -> torch.Tensor:
    """Finishes an in-place operation."""
    if not isinstance(target, SymbolicTensor):
        unsupported("changing a tensor that outlives the call")
    if isinstance(output.cell, Window):  # only the shape changes
        target.cell, target.layout_at_sample = output.cell, output.layout_at_sample
        with torch._C._DisableTorchDispatch():
            target.data = output
        return target
    value, shape = output.cell.read(), array_of(target).shape
    expect_same(value.shape, shape)
    target.cell.write(value.expand(shape))
    return target


def _forget_running_statistic(tensor: torch.Tensor | None) -> None:
    """Batch norm updates these in place, though its schema does not say so."""
    if tensor is not None:
        unset = full(array_of(tensor).shape, numbers.unmodelled("updated running statistics"))
        _store(tensor, fresh(unset, tensor.dtype))


def _note_origins(name: str, results: list[Any]) -> None:
    """Blames each NaN or infinity on this operation, unless it only passes one on."""
    run = trace()
    for result in results:
        if isinstance(result, Array) and result.entry.bad is not FALSE:
            for cause in causes(result.entry.bad):
                parts = map(canonical, [cause, *operands("and", cause)])
                known = next((run.origins[part] for part in parts if part in run.origins), None)
                new = f"`{name}` gives NaN or an infinity"
                run.origins[cause] = known or Origin(new, run.locate())
