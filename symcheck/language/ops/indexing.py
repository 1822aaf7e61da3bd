"""PyTorch's `z[...]`: integers, slices, `None`, `...`, index tensors and masks."""

from __future__ import annotations

from collections.abc import Sequence
from types import EllipsisType
from typing import NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import layout, lists, reductions, sizes, tensors, types
from symcheck.language.ops.builder import Builder, Typed, at, integer, length, literal, shape
from symcheck.language.ops.convert import choose, in_range, within
from symcheck.language.ops.lists import Slice
from symcheck.language.ops.sizes import ONE, ZERO, Poly
from symcheck.language.ops.types import BOOL, Fin, List, Tensor


class Index(NamedTuple):
    """An integer, a mask, or a list or tensor of integers."""

    value: Typed
    is_list: bool = False  # whether a list has been made this tensor


Key = Index | Slice | EllipsisType | None
_MASK_SIZE = "the mask has the size {} where the tensor has {}"


def index(b: Builder, x: Typed, keys: Sequence[Key]) -> Typed:
    assert isinstance(x.type, Tensor)
    single = [key for key in keys if isinstance(key, Index) and _is_single(key.value)]
    if len(single) == len(keys) == len(x.type.shape):
        return _entry(b, x, [key.value for key in single])
    x = b.share(x)
    extents = shape(x)
    keys = _spelled_out(b, keys, len(extents))
    result: list[Poly] = []  # the axes that slices and None give
    sources: dict[int, Typed | tuple[lists.Span, int]] = {}
    gathers: dict[int, Typed] = {}
    unchecked: dict[int, Typed] = {}  # the index tensors as written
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
            sources[axis] = lists.position(b, key.value, extents[axis])
        elif isinstance(key, Index):
            gaps.add(len(result))
            gathers |= enumerate(_gathers(b, key, extents[axis:]), axis)
            if not _is_mask(key.value):
                unchecked[axis] = key.value
    picked = tensors.broadcast(b, [shape(gather) for gather in gathers.values()])
    for axis, written in unchecked.items():
        others = [*result, *picked] if len(gathers) > 1 else result
        _check(b, gathers[axis], written, extents[axis], sizes.product(others))
    start = gaps.pop() if len(gaps) == 1 else 0

    def entry(ix: list[Typed]) -> Typed:
        inner, outer = ix[start : start + len(picked)], ix[:start] + ix[start + len(picked) :]

        def position(axis: int) -> Typed:
            if axis in gathers:
                return at(gathers[axis], tensors.stretched(shape(gathers[axis]), picked, inner))
            source = sources[axis]
            return source if isinstance(source, Typed) else source[0].position(outer[source[1]])

        return at(x, [position(axis) for axis in range(len(extents))])

    return b.build([*result[:start], *picked, *result[start:]], entry)


def assigned(b: Builder, shared: Typed, keys: Sequence[Key], value: Typed) -> Typed:
    """The tensor after `shared[keys] = value`, for integers and slices, or for one mask."""
    extents, value = shape(shared), tensors.operand(b, value)
    assert isinstance(shared.type, Tensor)
    item = shared.type.item
    match keys:
        case [Index(mask)] if _is_mask(mask):
            mask = b.share(mask)
            if shape(value) or len(shape(mask)) > len(extents):
                raise Misuse("a mask can assign one number alone; use `where`")
            for own, size in zip(shape(mask), extents, strict=False):
                b.require_equal(own, size, _MASK_SIZE)
            new = b.share(tensors.stored(value, item))
            return b.build(
                extents,
                lambda ix: choose(b, at(mask, ix[: len(shape(mask))]).expr, new, at(shared, ix)),
            )
    spans = [
        _written_span(b, key, size)
        for key, size in zip(_spelled_out(b, keys, len(extents)), extents)
    ]
    part = [span.total for span, is_axis in spans if is_axis]
    value = b.share(layout.expand(b, value, [length(size) for size in part]))

    def entry(ix: list[Typed]) -> Typed:
        tests: list[core.Expr] = []
        inner = []
        for index, (span, is_axis), size in zip(ix, spans, extents, strict=True):
            offset = integer(b.size(index) - span.first)
            if not is_axis:
                tests.append(core.Prim("eq", (index.expr, span.first.expr())))
                continue
            inner.append(offset)
            if span.total != size:
                tests.append(in_range(offset, span.total))
        new = b.scoped(lambda: tensors.stored(at(value, inner), item))
        return choose(b, core.Prim("and", tuple(tests)), new, at(shared, ix))

    return b.build(extents, entry)


def _written_span(b: Builder, key: Key, size: Poly) -> tuple[lists.Span, bool]:
    """The positions that a key writes to, and whether they make an axis."""
    if isinstance(key, Index) and _is_single(key.value):
        return lists.Span(b.size(lists.position(b, key.value, size)), ONE, ONE), False
    if isinstance(key, Slice) and key.step is None:
        return lists.span_of(b, key, size), True
    raise Misuse("an assignment takes integers and slices without a step, or one mask")


def is_view(keys: Sequence[Key]) -> bool:
    """Whether PyTorch copies nothing."""
    return all(_is_single(key.value) for key in keys if isinstance(key, Index))


def gather(b: Builder, x: Typed, dim: int, indices: Typed) -> Typed:
    """PyTorch's `gather`."""
    x, indices = tensors.operand(b, x), tensors.operand(b, indices)
    extents = shape(x)
    axis = tensors.axis_of(dim, len(extents))
    if len(shape(indices)) != len(extents):
        raise Misuse("`gather` needs an index with as many axes as the tensor")
    if not isinstance(indices.type, Tensor) or not types.is_position(indices.type.item):
        raise Misuse(f"`gather` needs integers as its index, not {types.show(indices.type)}")

    def entry(ix: list[Typed]) -> Typed:
        chosen = [*ix[:axis], at(indices, ix), *ix[axis + 1 :]]
        return entry_at(b, x, chosen)

    return b.build(shape(indices), entry)


def _entry(b: Builder, x: Typed, indices: Sequence[Typed]) -> Typed:
    assert isinstance(x.type, Tensor)
    if any(map(lists.may_wrap, indices, x.type.shape)):
        x = b.share(x)
        indices = [
            lists.wrapped(b, index, size) if lists.may_wrap(index, size) else index
            for index, size in zip(indices, shape(x), strict=True)
        ]
    return entry_at(b, x, indices)


def entry_at(b: Builder, x: Typed, indices: Sequence[Typed]) -> Typed:
    """No index counts from the end."""
    assert isinstance(x.type, Tensor)
    pairs = zip(indices, x.type.shape, strict=True)
    safe = all(size is not None and within(index, size) for index, size in pairs)
    return Typed(core.At(x.expr, tuple(i.expr for i in indices), b.place, safe), x.type.item)


def _spelled_out(b: Builder, keys: Sequence[Key], rank: int) -> list[Key]:
    """With lists as tensors, and a slice for every axis that `keys` leave out."""
    result: list[Key] = []
    used = 0
    for key in keys:
        if isinstance(key, Index) and not _is_single(key.value):
            key = Index(b.share(tensors.from_items(b, key.value)), isinstance(key.value.type, List))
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


def _gathers(b: Builder, key: Index, extents: Sequence[Poly]) -> list[Typed]:
    """For each axis that `key` covers, a shared tensor of indices."""
    indices = key.value
    assert isinstance(indices.type, Tensor)
    if _is_mask(indices):
        return _positions(b, indices, extents, key.is_list)
    if types.is_natural(indices.type.item):
        return [indices]
    negative = tensors.compare(b, "<", indices, literal(0))
    wrapped = tensors.binary(b, "add", indices, integer(extents[0]))
    return [b.share(tensors.where(b, negative, wrapped, indices))]


def _check(b: Builder, indices: Typed, written: Typed, size: Poly, entries: Poly) -> None:
    """PyTorch looks at no index if the result has no `entries`."""
    assert isinstance(indices.type, Tensor)
    if within(Typed(indices.expr, indices.type.item), size):
        return
    each = tensors.elementwise(b, lambda i: Typed(in_range(i, size), BOOL), indices)
    fits = reductions.fold(b, "all", each).expr
    if not entries.positive():
        fits = core.Prim("or", (core.Prim("eq", (entries.expr(), core.Const(0))), fits))
    b.require(fits, "an index in {} is out of range for the size {}", written.expr, size.expr())


def _is_mask(x: Typed) -> bool:
    return isinstance(x.type, Tensor) and x.type.item == BOOL


def _positions(b: Builder, mask: Typed, extents: Sequence[Poly], is_list: bool) -> list[Typed]:
    """Where a mask is true, in order: one vector for each of its axes."""
    for own, size in zip(shape(mask), extents, strict=False):
        if is_list and own != size and not own.positive():  # `x[[]]` picks nothing
            fits = [core.Prim("eq", (own.expr(), end.expr())) for end in (ZERO, size)]
            b.require(core.Prim("or", tuple(fits)), _MASK_SIZE, own.expr(), size.expr())
        else:
            b.require_equal(own, size, _MASK_SIZE)
    result: list[Typed] = []
    for axis, size in enumerate(shape(mask)):
        loops = [b.index(own) for own in shape(mask)]
        ix = [variable for _, variable in loops]
        clauses: list[lists.Clause] = [loop for loop, _ in loops]
        clauses.append(core.When(at(mask, ix).expr))
        known = shape(result[0])[0] if result else None
        expr = core.Comprehension(tuple(clauses), ix[axis].expr)
        found = Typed(expr, List(Fin(size, declared=False), known))
        result.append(b.share(found))
    return result


def _is_single(value: Typed) -> bool:
    if value.type == BOOL:
        raise Misuse("a single bool does not index a tensor; use `int(...)`")
    return types.is_position(value.type)
