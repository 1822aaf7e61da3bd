"""The arguments of an ATen operation, as the graph records them and as its rule takes them."""

from __future__ import annotations

import math
from itertools import product
from typing import Any

import torch

from symcheck.tensor import edges
from symcheck.tensor.graph import Node, Scalar
from symcheck.tensor.symbolic.arrays import Array, array
from symcheck.tensor.symbolic.cases import same, unsupported
from symcheck.tensor.symbolic.constants import meaning_as_threshold
from symcheck.tensor.symbolic.irrationals import irrational_meaning
from symcheck.tensor.symbolic.numbers import floor, number

from ... import private
from ...private import Operation
from ..context import trace
from ..values.dtypes import SMALL_INTEGERS, converted, dtype_name, fits
from ..values.scalars import SYMBOLS, number_of, scalar_of
from ..values.tensors import node_of
from .shadows import name_of

# PyTorch's result shows what these do.
_SETTINGS = {"dtype", "layout", "device", "pin_memory", "memory_format", "non_blocking"}
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
# They raise on a number that the result cannot hold.
_FILLING = ("full", "full_like", "new_full", "fill", "scalar_tensor", "index_fill", "masked_fill")
# Given a `dtype`, they cast each entry before anything else.
_CASTING = ("sum", "nansum", "prod", "cumsum", "cumprod", "mean", "linalg_vector_norm", "norm")


def recorded(
    op: Operation, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """In the order of the schema, with the defaults filled in."""
    name = name_of(op)
    if name in _FILLING and (held := kwargs.get("dtype") or getattr(args[0], "dtype", None)):
        args = tuple(as_held(arg, held) for arg in args)
    if name == "linspace" and not (kwargs.get("dtype") or torch.float32).is_floating_point:
        unsupported("`linspace` of integers, which rounding decides,")
    if name == "arange" and any(isinstance(each, SYMBOLS) for each in args):
        _expect_exact_length(*args)
    is_averaging = name in ("scatter_reduce", "index_reduce") and args[4] == "mean"
    if is_averaging and not args[0].is_floating_point():
        unsupported("a mean of integers")
    positional, keywords, dtype = [], {}, None
    for position, (parameter, kind, default, by_name, is_out) in enumerate(private.parameters(op)):
        given = args[position] if position < len(args) else kwargs.get(parameter, default)
        if parameter in _SETTINGS or is_out:
            dtype = given if parameter == "dtype" else dtype
        elif by_name:
            keywords[parameter] = _recorded(given, kind, name)
        else:
            positional.append(_recorded(given, kind, name))
    if dtype is not None and name in _CASTING:
        positional[0] = cast(positional[0], dtype)
    if name == "nan_to_num" and args[0].is_floating_point():
        positional[2:] = _with_limits(positional[2], positional[3], torch.finfo(args[0].dtype).max)
    if torch.Tag.pointwise in op.tags:
        _refuse_wrapped_operands(positional)
    elif name in _FILLING:
        _refuse_wrapped_operands(positional, dtype)
    return positional, keywords


def _expect_exact_length(first: Any, end: Any = None, step: Any = 1) -> None:
    """PyTorch counts in floats, as Python would: `arange(0, 7 * 0.01, 0.01)` has 8 entries."""
    start, end = (0, first) if end is None else (first, end)
    if any(isinstance(each, float | torch.SymFloat) for each in (start, end, step)):
        steps = torch.sym_float(end - start) / step  # type: ignore[no-untyped-call]
        if not same(number_of(math.ceil(steps)).term, (-floor(-number_of(steps))).term):
            unsupported("a length of `arange` that rounding decides")


def as_held(value: Any, dtype: torch.dtype) -> Any:
    """A Python number on its way into a tensor: `len(x) * 0.29` in a long one may be 28."""
    if dtype.is_floating_point or dtype is torch.bool or not isinstance(value, SYMBOLS):
        return value
    value = math.trunc(value) if isinstance(value, torch.SymFloat) else value
    if dtype in SMALL_INTEGERS and not fits(number_of(value), dtype):
        unsupported(f"a number that {dtype} may not hold")
    return value


def exact(value: Any) -> Any:
    """A recorded argument, as a rule takes it."""
    if isinstance(value, Node):
        return value.exact
    if isinstance(value, Scalar):
        return array(value.exact)
    return list(map(exact, value)) if isinstance(value, list) else value


def cast(node: Node, dtype: torch.dtype) -> Node:
    if node.dtype == dtype_name(dtype):
        return node
    value = truncated(node, converted(node.exact, dtype), dtype)
    return Node("_to_copy", (node,), {}, dtype_name(dtype), value, trace().locate())


def truncated(source: Node | Scalar, value: Array, dtype: torch.dtype) -> Array:
    """`value` is the exact result of putting `source` into this type."""
    is_integer = not dtype.is_floating_point and dtype is not torch.bool
    return edges.on_either_side("trunc", [source], value) if is_integer else value


def _recorded(value: Any, kind: str, name: str) -> Any:
    if value is None:
        return None
    if isinstance(value, list | tuple):
        return [_recorded(item, kind, name) for item in value]
    if isinstance(value, torch.Tensor):
        return node_of(value)
    if isinstance(value, complex):
        unsupported("a complex number")
    if kind not in ("TensorType", "NumberType"):
        return number_of(value).term if kind == "SymIntType" else value
    if isinstance(value, SYMBOLS):
        return scalar_of(value)
    is_threshold = name in _COMPARISONS and isinstance(value, float) and math.isfinite(value)
    kind_of_value = next(each for each in (bool, int, float) if isinstance(value, each))
    meant = (irrational_meaning(value) or meaning_as_threshold(value)) if is_threshold else value
    return Scalar(kind_of_value, value, number(meant))


def _with_limits(high: float | None, low: float | None, largest: float) -> list[float]:
    trace().tells_dtype |= None in (high, low)
    return [largest if high is None else high, -largest if low is None else low]


def _refuse_wrapped_operands(operands: list[Any], wanted: torch.dtype | None = None) -> None:
    """Beside a uint8 tensor, -1 may first become 255, as may a wider tensor of no axes."""
    dtypes = {getattr(torch, each.dtype) for each in operands if isinstance(each, Node)}
    dtypes = dtypes if wanted is None else {wanted}
    for dtype, other in product(dtypes.intersection(SMALL_INTEGERS), operands):
        if _is_single_integer(other) and not fits(exact(other).entry, dtype):
            unsupported(f"a number that {dtype} may not hold")


def _is_single_integer(value: Any) -> bool:
    if isinstance(value, Node):
        return not value.shape and value.dtype in ("int32", "int64")
    return isinstance(value, Scalar) and value.kind is int
