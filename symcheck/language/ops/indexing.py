"""PyTorch's `z[...]`: integers, slices, `None`, `...`, index tensors and masks."""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import lists, reductions, tensors, types
from symcheck.language.ops.builder import Builder, Value, at, integer, literal, shape
from symcheck.language.ops.convert import in_range, within
from symcheck.language.ops.lists import Slice
from symcheck.language.ops.sizes import ONE, Poly
from symcheck.language.ops.types import BOOL, Fin, List, Tensor


class Index(NamedTuple):
    """An integer, a mask, or a list or tensor of integers."""

    value: Value
    from_end: bool = False  # it is written out, so that a negative number counts from the end


Key = Index | Slice | EllipsisType | None


def index(b: Builder, x: Value, keys: Sequence[Key]) -> Value:
    assert isinstance(x.type, Tensor)
    single = [key for key in keys if isinstance(key, Index) and _is_single(key.value)]
    if len(single) == len(keys) == len(x.type.shape):
        return _entry(b, x, single)
    x = b.share(x)
    extents = shape(x)
    keys = _spelled_out(b, keys, len(extents))
    result: list[Poly] = []  # the axes that slices and None give
    sources: dict[int, Value | tuple[lists.Span, int]] = {}
    gathers: dict[int, Value] = {}
    gaps = set()  # where among those axes the index tensors stand
    for key in keys:
        axis = len(sources) + len(gathers)
        if key is None:
            result.append(ONE)
        elif isinstance(key, Slice):
            span = lists.span_of(b, key, extents[axis])
            if (-span.step).positive():
                raise Misuse("a tensor's slice cannot go backwards; use `.flip(dim)`")
            sources[axis] = span, len(result)
            result.append(span.total)
        elif isinstance(key, Index) and _is_single(key.value):
            sources[axis] = _checked(b, key, extents[axis])
        elif isinstance(key, Index):
            gaps.add(len(result))
            gathers |= enumerate(_gathers(b, key, extents[axis:]), axis)
    picked = tensors.broadcast(b, [shape(gather) for gather in gathers.values()])
    start = gaps.pop() if len(gaps) == 1 else 0

    def entry(ix: list[Value]) -> Value:
        inner, outer = ix[start : start + len(picked)], ix[:start] + ix[start + len(picked) :]

        def position(axis: int) -> Value:
            if axis in gathers:
                return at(gathers[axis], tensors.stretched(shape(gathers[axis]), picked, inner))
            source = sources[axis]
            return source if isinstance(source, Value) else source[0].position(outer[source[1]])

        return at(x, [position(axis) for axis in range(len(extents))])

    return b.build([*result[:start], *picked, *result[start:]], entry)


def gather(b: Builder, x: Value, dim: int, indices: Value) -> Value:
    """PyTorch's `gather`."""
    x, indices = tensors.operand(b, x), tensors.operand(b, indices)
    extents = shape(x)
    axis = tensors.axis_of(dim, len(extents))
    if len(shape(indices)) != len(extents):
        raise Misuse("`gather` needs an index with as many axes as the tensor")
    if not isinstance(indices.type, Tensor) or not _is_position(indices.type.item):
        raise Misuse(f"`gather` needs integers as its index, not {types.show(indices.type)}")

    def entry(ix: list[Value]) -> Value:
        chosen = [*ix[:axis], at(indices, ix), *ix[axis + 1 :]]
        return _entry(b, x, [Index(value) for value in chosen])

    return b.build(shape(indices), entry)


def _entry(b: Builder, x: Value, keys: Sequence[Index]) -> Value:
    if any(key.from_end for key in keys):
        x = b.share(x)
    assert isinstance(x.type, Tensor)
    indices, safe = [], True
    for (value, from_end), size in zip(keys, x.type.shape, strict=True):
        if from_end and size is not None:
            value = integer(size + b.size(value))
        indices.append(value.expr)
        safe = safe and size is not None and within(value, size)
    return Value(core.At(x.expr, tuple(indices), b.place, safe), x.type.item)


def _spelled_out(b: Builder, keys: Sequence[Key], rank: int) -> list[Key]:
    """With lists as tensors, and a slice for every axis that `keys` leave out."""
    result: list[Key] = []
    used = 0
    for key in keys:
        if isinstance(key, Index) and not _is_single(key.value):
            key = key._replace(value=b.share(tensors.from_items(b, key.value)))
            type = key.value.type
            if not isinstance(type, Tensor) or not types.is_integer(type.item):
                advice = "; `//` divides to an integer" * (type == types.REAL)
                raise Misuse(f"a tensor cannot be indexed by {types.show(type)}{advice}")
            used += len(type.shape) if type.item == BOOL else 1
        elif isinstance(key, Index | Slice):
            used += 1
        result.append(key)
    if used > rank:
        raise Misuse(f"{count(used, 'index', 'indices')} for {count(rank, 'axis', 'axes')}")
    gaps = [position for position, key in enumerate(result) if key is ...]
    if len(gaps) > 1:
        raise Misuse("an index can hold only one `...`")
    gap = gaps[0] if gaps else len(result)
    result[gap : gap + 1] = [Slice()] * (rank - used)
    return result


def _checked(b: Builder, key: Index, size: Poly) -> Value:
    value = integer(size + b.size(key.value)) if key.from_end else b.share(key.value)
    if not within(value, size):
        reason = "the index {} is out of range for the size {}"
        written = key.value if key.from_end else value
        b.require(in_range(value, size), reason, written.expr, size.expr())
    return value


def _gathers(b: Builder, key: Index, extents: Sequence[Poly]) -> list[Value]:
    """For each axis that `key` covers, a shared tensor of indices that are in range."""
    indices, size = key.value, extents[0]
    assert isinstance(indices.type, Tensor)
    item = indices.type.item
    if item == BOOL:
        return _positions(b, indices, extents)
    if key.from_end:
        negative = tensors.compare(b, "<", indices, literal(0))
        wrapped = tensors.binary(b, "add", indices, integer(size))
        indices = b.share(tensors.where(b, negative, wrapped, indices))
    elif within(Value(indices.expr, item), size):
        return [indices]
    fits = tensors.elementwise(b, lambda i: Value(in_range(i, size), BOOL), indices)
    reason = "an index in {} is out of range for the size {}"
    b.require(reductions.fold(b, "all", fits).expr, reason, key.value.expr, size.expr())
    return [indices]


def _positions(b: Builder, mask: Value, extents: Sequence[Poly]) -> list[Value]:
    """Where a mask is true, in order: one vector for each of its axes."""
    for own, size in zip(shape(mask), extents, strict=False):
        b.require_equal(own, size, "the mask has the size {} where the tensor has {}")
    result: list[Value] = []
    for axis, size in enumerate(shape(mask)):
        loops = [b.index(own) for own in shape(mask)]
        ix = [variable for _, variable in loops]
        clauses: list[lists.Clause] = [loop for loop, _ in loops]
        clauses.append(core.When(at(mask, ix).expr))
        known = shape(result[0])[0] if result else None
        expr = core.Comprehension(tuple(clauses), ix[axis].expr)
        found = Value(expr, List(Fin(size, declared=False), known))
        result.append(b.share(found))
    return result


def _is_position(type: types.Type) -> bool:
    return types.is_integer(type) and type != BOOL


def _is_single(value: Value) -> bool:
    if value.type == BOOL:
        raise Misuse("a single bool does not index a tensor; use `int(...)`")
    return _is_position(value.type)
