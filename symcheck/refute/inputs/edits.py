"""Ways to take a value apart and to change it, guided by its type at known sizes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from symcheck.exact import Blocks, Table, Tensor, Value, decimal_text
from symcheck.exact.domains import extent, filled, shape_of
from symcheck.language.core import (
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
from symcheck.refute.inputs import large

Leaf = tuple[Value, Type]


def is_real(kind: Type) -> bool:
    return isinstance(kind, ScalarType) and kind.name == "Real"


def is_integer(kind: Type) -> bool:
    return isinstance(kind, ScalarType) and kind.name in ("int", "Nat")


def rewrite(value: Value, kind: Type, change: Callable[[Value, Type], Value]) -> Value:
    """The value with each scalar changed. Its tables are plain ones, which no longer grow."""
    match kind:
        case TensorType():
            return value.map(lambda entry: change(entry, kind.item))
        case ListType():
            return [rewrite(item, kind.item, change) for item in value]
        case TupleType():
            return tuple(rewrite(v, k, change) for v, k in zip(value, kind.items, strict=True))
        case FunctionType():
            default = rewrite(value.default, kind.result, change)
            cases = rewrite(value.arguments, ListType(TupleType(kind.params)), change)
            results = rewrite(value.results, ListType(kind.result), change)
            return Table(value.arity, default, cases, results)
    return change(value, kind)


def held(value: Value, kind: Type) -> Value:
    """A number of a float type that is near `value`. Any other scalar stays as it is."""
    if not isinstance(kind, FloatType):
        return value
    format = FORMATS[kind.dtype]
    number = value if isinstance(value, int | Fraction) else Fraction(decimal_text(value, 17))
    rounded = Fraction(max(-format.largest, min(format.nearest(number), format.largest)))
    return rounded.numerator if rounded.denominator == 1 else rounded


def leaves(value: Value, kind: Type) -> list[Leaf]:
    found: list[Leaf] = []
    rewrite(value, kind, lambda leaf, leaf_kind: found.append((leaf, leaf_kind)))
    return found


def with_leaves(value: Value, kind: Type, scalars: Sequence[Value]) -> Value:
    supply = iter(scalars)
    return rewrite(value, kind, lambda leaf, leaf_kind: next(supply))


def refit(value: Value, old: Type, new: Type, start: int) -> Value:
    """The value at other sizes. An axis loses or gains its entries at position `start`."""

    def kept(before: int, after: int) -> list[int | None]:
        cut = min(start, before, after)
        if after <= before:
            return [*range(cut), *range(cut + before - after, before)]
        return [*range(before), *[before - 1 if before else None] * (after - before)]

    match old, new:
        case FinType(), FinType():
            lost = extent(old.size) - extent(new.size)
            return filled(new, value if value < start or lost < 0 else max(start, value - lost))
        case TensorType(), TensorType() if isinstance(value, Blocks) and all(shape_of(new)):
            resized = large.resized(value, shape_of(new), start)
            return resized.map(lambda entry: refit(entry, old.item, new.item, start))
        case TensorType(), TensorType():
            strides = [math.prod(value.shape[axis + 1 :]) for axis in range(len(value.shape))]

            def entry(index: tuple[int | None, ...]) -> Value:
                if None in index:
                    return filled(new.item, 0)
                offset = sum((i or 0) * stride for i, stride in zip(index, strides, strict=True))
                return refit(value.entries[offset], old.item, new.item, start)

            shape = shape_of(new)
            return Tensor(shape, list(map(entry, product(*map(kept, value.shape, shape)))))
        case ListType(item=FinType(size=before)), ListType(item=FinType(size=after)):
            gone = range(start, start + extent(before) - extent(after))
            return [refit(item, old.item, new.item, start) for item in value if item not in gone]
        case ListType(), ListType():
            return [refit(item, old.item, new.item, start) for item in value]
        case TupleType(), TupleType():
            return tuple(map(refit, value, old.items, new.items, [start] * len(value)))
        case FunctionType(), FunctionType():
            params = TupleType(old.params), TupleType(new.params)
            return Table(
                value.arity,
                refit(value.default, old.result, new.result, start),
                [refit(args, *params, start) for args in value.arguments],
                [refit(result, old.result, new.result, start) for result in value.results],
            )
    return value


def cuts(length: int) -> Iterator[tuple[int, int]]:
    """Stretches to remove, as a start and a count: long ones first."""
    count = length
    while count:
        last = length - count
        starts = range(last, -1, -count) if length <= 8 * count else (last, last // 2)
        yield from ((start, count) for start in dict.fromkeys([*starts, 0]))
        count //= 2


def shorter(value: Value, kind: Type) -> Iterator[Value]:
    """The value with some list items, table rows or blocks removed."""
    if isinstance(kind, TensorType) and large.is_large(value):
        yield from large.coarser(value)
    elif isinstance(kind, ListType):
        yield from (value[:start] + value[start + count :] for start, count in cuts(len(value)))
        for k, item in enumerate(value):
            yield from ([*value[:k], part, *value[k + 1 :]] for part in shorter(item, kind.item))
    elif isinstance(kind, TupleType):
        yield from _shorter_together(value)
        for k, item in enumerate(value):
            parts = shorter(item, kind.items[k])
            yield from ((*value[:k], part, *value[k + 1 :]) for part in parts)
    elif isinstance(kind, FunctionType):
        rows = list(zip(value.arguments, value.results, strict=True))
        for default in [value.default, *value.results[:4]]:
            others = [row for row in rows if row[1] != default]
            options = [others[:at] + others[at + count :] for at, count in cuts(len(others))]
            for kept in [*options, others] if len(others) < len(rows) else options:
                yield Table(
                    value.arity, default, [args for args, _ in kept], [result for _, result in kept]
                )


def _shorter_together(items: tuple[Value, ...]) -> Iterator[Value]:
    """Cuts the lists of one length alike, as a hypothesis may tie their lengths."""
    lengths = [len(item) if isinstance(item, list) else None for item in items]
    for length in dict.fromkeys(lengths):
        if length and lengths.count(length) > 1:
            for start, count in cuts(length):
                yield tuple(
                    item[:start] + item[start + count :] if size == length else item
                    for item, size in zip(items, lengths, strict=True)
                )
