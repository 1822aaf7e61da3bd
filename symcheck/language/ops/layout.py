"""Operations that move the entries of a tensor and compute nothing."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, scalars, sizes, tensors, types
from symcheck.language.ops.builder import Builder, Typed, at, integer, length, literal, shape
from symcheck.language.ops.convert import choose
from symcheck.language.ops.sizes import ONE, ZERO, Poly
from symcheck.language.ops.tensors import axis_of, operand
from symcheck.language.ops.types import NAT, List, Tensor


def permute(b: Builder, x: Typed, dims: Sequence[int]) -> Typed:
    x = operand(b, x)
    extents = shape(x)
    order = [axis_of(dim, len(extents)) for dim in dims]
    if sorted(order) != list(range(len(extents))):
        raise Misuse("`permute` needs each axis once")
    if order == sorted(order):
        return x
    sources = [order.index(axis) for axis in range(len(order))]
    return b.build([extents[axis] for axis in order], lambda ix: at(x, [ix[k] for k in sources]))


def transpose(b: Builder, x: Typed, first: int, second: int) -> Typed:
    x = operand(b, x)
    order = list(range(len(shape(x))))
    i, j = axis_of(first, len(order)), axis_of(second, len(order))
    order[i], order[j] = j, i
    return permute(b, x, order)


def reverse_axes(b: Builder, x: Typed) -> Typed:
    x = operand(b, x)
    return permute(b, x, range(len(shape(x)))[::-1])


def unsqueeze(b: Builder, x: Typed, dim: int) -> Typed:
    x = operand(b, x)
    extents = list(shape(x))
    axis = axis_of(dim, len(extents) + 1)
    extents.insert(axis, ONE)
    return b.build(extents, lambda ix: at(x, ix[:axis] + ix[axis + 1 :]))


def squeeze(b: Builder, x: Typed, dims: Sequence[int] | None) -> Typed:
    x = operand(b, x)
    extents = shape(x)
    axes = range(len(extents)) if dims is None else [axis_of(dim, len(extents)) for dim in dims]
    for axis in axes:
        if extents[axis].constant is None and not (extents[axis] - 1).positive():
            raise Misuse(f"whether `squeeze` drops axis {axis} depends on its size; index it")
    kept = [axis for axis, size in enumerate(extents) if axis not in axes or size != ONE]

    def entry(ix: list[Typed]) -> Typed:
        indices = dict(zip(kept, ix, strict=True))
        return at(x, [indices.get(axis, literal(0)) for axis in range(len(extents))])

    return b.build([extents[axis] for axis in kept], entry)


def flip(b: Builder, x: Typed, dims: Sequence[int]) -> Typed:
    x = operand(b, x)
    extents = shape(x)
    axes = {axis_of(dim, len(extents)) for dim in dims}
    if len(axes) != len(dims):
        raise Misuse("`flip` takes each axis at most once")

    def source(axis: int, index: Typed) -> Typed:
        return integer(extents[axis] - 1 - b.size(index)) if axis in axes else index

    return b.build(extents, lambda ix: at(x, [source(*pair) for pair in enumerate(ix)]))


def expand(b: Builder, x: Typed, wanted: Sequence[Typed]) -> Typed:
    x = operand(b, x)
    own = shape(x)
    if len(wanted) < len(own):
        raise Misuse("`expand` needs a size for every axis")
    added = len(wanted) - len(own)
    goal = [tensors.extent(b, size) for size in wanted[:added]]
    for old, size in zip(own, wanted[added:], strict=True):
        new = old if _is_wildcard(size) else _given(b, size)
        if old not in (new, ONE):
            [both] = tensors.broadcast(b, [[old], [new]])
            b.require_equal(both, new, "the size {} cannot be expanded to {}")
        goal.append(new)
    return b.build(goal, lambda ix: at(x, tensors.stretched(own, goal, ix)))


def reshape(b: Builder, x: Typed, wanted: Sequence[Typed]) -> Typed:
    """One of `wanted` may be a written -1, which stands for the size that fits."""
    x = operand(b, x)
    total = sizes.product(shape(x))
    goal = [_given(b, size) for size in wanted if not _is_wildcard(size)]
    given = sizes.product(goal)
    if len(wanted) - len(goal) > 1:
        raise Misuse("only one size can be -1")
    if len(goal) < len(wanted):
        if not given.positive():
            some = core.Prim("lt", (core.Const(0), given.expr()))
            b.require(some, "the size -1 is ambiguous beside a size of 0")
        missing = total.quotient(given)
        if missing is None:
            missing = b.size(scalars.binary(b, "floordiv", length(total), length(given)))
        goal.insert([_is_wildcard(size) for size in wanted].index(True), missing)
    b.require_equal(total, sizes.product(goal), "{} entries do not fit a shape that holds {}")
    return regroup(b, x, goal)


def flatten(b: Builder, x: Typed, first: int = 0, last: int = -1) -> Typed:
    x = operand(b, x)
    extents = shape(x) or (ONE,)
    start, end = axis_of(first, len(extents)), axis_of(last, len(extents)) + 1
    if start >= end:
        raise Misuse("`start_dim` must not come after `end_dim`")
    return regroup(b, x, [*extents[:start], sizes.product(extents[start:end]), *extents[end:]])


def regroup(b: Builder, shared: Typed, goal: Sequence[Poly]) -> Typed:
    """The same entries in the same order, in a shape that holds as many."""
    own = shape(shared)

    def entry(ix: list[Typed]) -> Typed:
        indices: list[Typed] = []
        for old, new in _groups(own, goal):
            flat = ZERO
            for axis in new:
                if goal[axis] != ONE:
                    flat = flat * goal[axis] + b.size(ix[axis])
            indices += _unravel(b, flat, [own[axis] for axis in old])
        return at(shared, indices)

    return b.build(goal, entry)


def cat(b: Builder, xs: Typed, dim: int = 0) -> Typed:
    if isinstance(xs.type, Tensor):
        raise Misuse("`cat` takes a list or tuple of tensors")
    xs = b.share(lists.as_list(b, xs))
    assert isinstance(xs.type, List)
    if not isinstance(xs.type.item, Tensor):
        raise Misuse(f"`cat` joins tensors, not {types.show(xs.type.item)}")
    rank = len(xs.type.item.shape)
    axis = axis_of(dim, rank)
    require_some(b, xs, "cat")
    others = tensors.common_shape(b, xs, skip=axis)
    if xs.parts is not None:
        return _cat_written(b, xs.parts, axis, others)
    pieces, piece, _ = lists.loop(b, xs)
    clause, index = b.index(shape(piece)[axis])
    layer = b.build(others, lambda ix: at(piece, [*ix[:axis], index, *ix[axis:]]))
    each = xs.type.item.shape[axis]
    count = None if each is None else each * shape(xs)[0]
    comprehension = core.Comprehension((*pieces, clause), layer.expr)
    layers = b.share(Typed(comprehension, List(layer.type, count)))
    return b.build(
        [*others[:axis], *shape(layers), *others[axis:]],
        lambda ix: at(at(layers, [ix[axis]]), ix[:axis] + ix[axis + 1 :]),
    )


def stack(b: Builder, xs: Typed, dim: int = 0) -> Typed:
    xs = b.share(lists.as_list(b, xs))
    require_some(b, xs, "stack")
    stacked = b.share(tensors.from_items(b, xs))
    order = list(range(1, len(shape(stacked))))
    order.insert(axis_of(dim, len(order) + 1), 0)
    return permute(b, stacked, order)


def require_some(b: Builder, shared: Typed, operation: str) -> None:
    if not shape(shared)[0].positive():
        b.require(scalars.truth(shared).expr, f"`{operation}` is given no tensors")


def _cat_written(b: Builder, parts: Sequence[Typed], axis: int, others: list[Poly]) -> Typed:
    starts = [ZERO]
    for part in parts:
        end = starts[-1] + shape(part)[axis]
        starts.append(end if end.small else b.size(Typed(end.expr(), NAT)))

    def entry(ix: list[Typed], low: int, high: int) -> Typed:
        if high - low == 1:
            own = integer(b.size(ix[axis]) - starts[low])
            return at(parts[low], [*ix[:axis], own, *ix[axis + 1 :]])
        middle = (low + high) // 2
        early = core.Prim("lt", (ix[axis].expr, starts[middle].expr()))
        return choose(b, early, entry(ix, low, middle), entry(ix, middle, high))

    goal = [*others[:axis], starts[-1], *others[axis:]]
    return b.build(goal, lambda ix: entry(ix, 0, len(parts)))


def _groups(own: Sequence[Poly], goal: Sequence[Poly]) -> list[tuple[range, range]]:
    """Splits both shapes into runs of axes that hold equally many entries."""
    groups = []
    i = j = 0
    while cut := _next_cut(own, goal, i, j):
        groups.append((range(i, cut[0]), range(j, cut[1])))
        i, j = cut
    return [*groups, (range(i, len(own)), range(j, len(goal)))]


def _next_cut(own: Sequence[Poly], goal: Sequence[Poly], i: int, j: int) -> tuple[int, int] | None:
    for old in range(i + 1, len(own) + 1):
        for new in range(j + 1, len(goal) + 1):
            if sizes.product(list(own[i:old])) == sizes.product(list(goal[j:new])):
                return old, new
    return None


def _unravel(b: Builder, flat: Poly, extents: list[Poly]) -> list[Typed]:
    indices = []
    for axis, size in enumerate(extents):
        index = length(flat)
        if (stride := sizes.product(extents[axis + 1 :])) != ONE:
            index = scalars.binary(b, "floordiv", index, length(stride))
        if sizes.product(extents[:axis]) != ONE:
            index = scalars.binary(b, "mod", index, length(size))
        indices.append(literal(0) if size == ONE else index)
    return indices


def _is_wildcard(size: Typed) -> bool:
    return isinstance(size.expr, core.Const) and size.size == -ONE


def _given(b: Builder, size: Typed) -> Poly:
    """A size that PyTorch would read as "whatever fits" if it came to -1."""
    if not types.is_natural(size.type):
        size = integer(b.size(size))
        ordinary = scalars.compare(b, "!=", size, literal(-1))
        b.model(ordinary.expr, "a computed size is -1; write -1 itself")
    return tensors.extent(b, size)
