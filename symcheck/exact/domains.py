"""The values of a type, once its sizes are known. All types here have `Const` sizes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product

from symcheck.exact.blocks import LARGE, Blocks, constant
from symcheck.exact.values import NUMBERS, Abstract, Table, Tensor, Value
from symcheck.language.core import (
    AbstractType,
    Const,
    Expr,
    FinType,
    FloatType,
    FunctionType,
    ListType,
    ScalarType,
    TensorType,
    TupleType,
    Type,
)
from symcheck.language.formats import FORMATS

MAX_VALUES = 100_000


class Empty(Exception):
    """A type has no value at these sizes."""


def sized(kind: Type, size: Callable[[Expr], int]) -> Type:
    """The type with each of its sizes worked out."""
    match kind:
        case FinType():
            return FinType(Const(size(kind.size)))
        case TensorType():
            return TensorType(sized(kind.item, size), tuple(Const(size(s)) for s in kind.shape))
        case ListType():
            return ListType(sized(kind.item, size))
        case TupleType():
            return TupleType(tuple(sized(i, size) for i in kind.items), kind.record, kind.fields)
        case FunctionType():
            params = tuple(sized(param, size) for param in kind.params)
            result = sized(kind.result, size)
            if _is_empty(result) and any(map(_is_empty, params)):
                result = ScalarType("Nat")  # no call can return, but a table needs some default
            return FunctionType(params, result)
    return kind


def _is_empty(kind: Type) -> bool:
    match kind:
        case FinType():
            return extent(kind.size) <= 0
        case TensorType():
            least = min(map(extent, kind.shape))
            return least < 0 or (least > 0 and _is_empty(kind.item))
        case TupleType():
            return any(map(_is_empty, kind.items))
    return isinstance(kind, FunctionType) and _is_empty(kind.result)


def extent(size: Expr) -> int:
    assert isinstance(size, Const)
    return int(size.value)


def shape_of(kind: TensorType) -> tuple[int, ...]:
    shape = tuple(map(extent, kind.shape))
    if min(shape) < 0:
        raise Empty
    return shape


def belongs(value: Value, kind: Type) -> bool:
    match kind:
        case FloatType():
            return type(value) in (int, Fraction) and FORMATS[kind.dtype].nearest(value) == value
        case ScalarType(name="Real"):
            return type(value) in NUMBERS
        case ScalarType(name="bool"):
            return type(value) is bool
        case ScalarType():
            return type(value) is int and (kind.name == "int" or value >= 0)
        case FinType():
            return type(value) is int and 0 <= value < extent(kind.size)
        case AbstractType():
            return isinstance(value, Abstract) and value.key == kind.key
        case TensorType():
            return (
                isinstance(value, Tensor)
                and value.shape == tuple(map(extent, kind.shape))
                and min(value.shape) >= 0
                and (isinstance(value, Blocks) or len(value.entries) == math.prod(value.shape))
                and all(belongs(entry, kind.item) for entry in value.cells)
            )
        case ListType():
            return isinstance(value, list) and all(belongs(item, kind.item) for item in value)
        case TupleType():
            return isinstance(value, tuple) and _all_belong(value, kind.items)
        case FunctionType():
            return (
                isinstance(value, Table)
                and value.arity == len(kind.params)
                and all(belongs(result, kind.result) for result in [value.default, *value.results])
                and all(_all_belong(args, kind.params) for args in value.arguments)
            )


def _all_belong(values: Sequence[Value], kinds: Sequence[Type]) -> bool:
    return len(values) == len(kinds) and all(map(belongs, values, kinds))


def filled(kind: Type, number: int) -> Value:
    """A value with `number`, or the nearest that fits, throughout. A list has that many items."""
    match kind:
        case ScalarType(name="bool"):
            return number > 0
        case ScalarType():
            return max(number, 0) if kind.name == "Nat" else number
        case FinType():
            if extent(kind.size) <= 0:
                raise Empty
            return max(0, min(number, extent(kind.size) - 1))
        case AbstractType():
            return Abstract(kind.name, kind.key, max(number, 0))
        case TensorType():
            shape = shape_of(kind)
            count = math.prod(shape)
            if count > LARGE:
                return constant(shape, filled(kind.item, number))
            return Tensor(shape, [filled(kind.item, number)] * count if count else [])
        case ListType():
            try:
                return [filled(kind.item, number)] * number
            except Empty:
                return []
        case TupleType():
            return tuple(filled(item, number) for item in kind.items)
        case FunctionType():
            return Table(len(kind.params), filled(kind.result, number))


def every_value(kind: Type) -> Sequence[Value] | None:
    """All the values of a type, unless there are too many to run through."""
    match kind:
        case ScalarType(name="bool"):
            return [False, True]
        case FinType() if extent(kind.size) <= MAX_VALUES:
            return range(extent(kind.size))
        case TupleType():
            return _combinations([every_value(item) for item in kind.items])
        case TensorType():
            shape = tuple(map(extent, kind.shape))
            if min(shape) < 0:
                return []
            if math.prod(shape) <= MAX_VALUES.bit_length():
                rows = _combinations([every_value(kind.item)] * math.prod(shape))
                return None if rows is None else [Tensor(shape, list(row)) for row in rows]
    return None


def _combinations(choices: list[Sequence[Value] | None]) -> list[tuple[Value, ...]] | None:
    known = [choice for choice in choices if choice is not None]
    if len(known) < len(choices) or math.prod(map(len, known)) > MAX_VALUES:
        return None
    return list(product(*known))
