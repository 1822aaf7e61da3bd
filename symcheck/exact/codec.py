"""Values to and from the JSON form of the manual."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import cycle, islice

from symcheck.exact.blocks import Blocks, Box, constant, in_blocks
from symcheck.exact.display import value_text
from symcheck.exact.domains import extent
from symcheck.exact.reals.notation import parse_number
from symcheck.exact.values import Abstract, Table, Tensor, Value
from symcheck.language.core import (
    AbstractType,
    FunctionType,
    ListType,
    ScalarType,
    TensorType,
    TupleType,
    Type,
)
from symcheck.results import Json

MAX_LISTED = 1024  # entries of a tensor in blocks that is still written as an array


def to_json(value: Value, kind: Type) -> Json:
    match kind:
        case ScalarType(name="bool"):
            return bool(value)
        case TensorType() if isinstance(value, Blocks) and math.prod(value.shape) > MAX_LISTED:
            return blocks_json(in_blocks(value), lambda entry: to_json(entry, kind.item))
        case TensorType() if isinstance(value, Tensor):
            return [to_json(row, kind if value.shape[1:] else kind.item) for row in value.rows()]
        case ListType():
            return [to_json(item, kind.item) for item in value]
        case TupleType():
            items = list(map(to_json, value, kind.items))
            return dict(zip(kind.fields, items, strict=True)) if kind.record else items
        case FunctionType():
            table = [
                [list(map(to_json, args, kind.params)), to_json(result, kind.result)]
                for args, result in zip(value.arguments, value.results, strict=True)
            ]
            return {"table": table, "default": to_json(value.default, kind.result)}
    return value_text(value)


def blocks_json(tensor: Blocks, written: Callable[[Value], Json]) -> Json:
    fill, patches = tensor.patches()
    blocks = [[list(map(list, box)), written(entry)] for box, entry in patches]
    return {"shape": list(tensor.shape), "fill": written(fill), "blocks": blocks}


def from_json(data: Json, kind: Type) -> Value:
    """Reads a value of a type with known sizes. Raises `ValueError` if it has another form."""
    match kind, data:
        case ScalarType(name="bool"), bool():
            return data
        case AbstractType(), str() if data.startswith(kind.name + "#"):
            return Abstract(kind.name, kind.key, int(data.removeprefix(kind.name + "#")))
        case TensorType(), list() if len(data) == extent(kind.shape[0]):
            shape = tuple(map(extent, kind.shape))
            if len(shape) == 1:
                return Tensor(shape, [from_json(entry, kind.item) for entry in data])
            rows = [from_json(row, TensorType(kind.item, kind.shape[1:])) for row in data]
            return Tensor(shape, [entry for row in rows for entry in row.entries])
        case TensorType(), {"cycle": [_, *_] as entries}:  # a long tensor that repeats
            shape, once = tuple(map(extent, kind.shape)), [from_json(x, kind.item) for x in entries]
            return Tensor(shape, list(islice(cycle(once), math.prod(shape))))
        case TensorType(), {"shape": list(sizes), "fill": fill, "blocks": list(blocks)}:
            shape = tuple(map(extent, kind.shape))
            if sizes == list(shape) and min(shape) > 0:
                tensor = constant(shape, from_json(fill, kind.item))
                for box, entry in blocks:
                    tensor = tensor.with_box(_box(box, shape), from_json(entry, kind.item))
                return tensor
        case ListType(), list():
            return [from_json(item, kind.item) for item in data]
        case TupleType(), dict() if kind.record and set(data) == set(kind.fields):
            return tuple(map(from_json, map(data.get, kind.fields), kind.items))
        case TupleType(), list() if len(data) == len(kind.items):
            return tuple(map(from_json, data, kind.items))
        case FunctionType(), {"table": list(rows), "default": default}:
            row = TupleType((TupleType(kind.params), kind.result))
            cases = [from_json(case, row) for case in rows]
            arguments, results = [case[0] for case in cases], [case[1] for case in cases]
            return Table(len(kind.params), from_json(default, kind.result), arguments, results)
        case _, str() | int() if not isinstance(kind, AbstractType):
            return parse_number(str(data))
    raise ValueError(f"{str(data)[:60]} is not a value of the declared type")


def _box(data: Json, shape: tuple[int, ...]) -> Box:
    box = tuple((int(start), int(stop)) for start, stop in data)
    if not all(0 <= start < stop <= size for (start, stop), size in zip(box, shape, strict=True)):
        raise ValueError(f"the block {data} is not inside a tensor of shape {list(shape)}")
    return box
