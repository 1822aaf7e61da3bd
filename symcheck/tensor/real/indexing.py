"""Reading and writing at positions that tensors give: indices, masks, gather and scatter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ..symbolic import numbers
from ..symbolic.arrays import (
    Array,
    Position,
    Shape,
    axis_of,
    broadcast_shape,
    build,
    expect_fit,
    expect_same,
    pointwise,
    replaced,
)
from ..symbolic.cases import Refused, check, decide, same, unsupported
from ..symbolic.numbers import Number, choose
from ..symbolic.scalars import and_, at_most, equal, ite, less, maximum, not_, or_
from ..symbolic.selections import selection
from ..symbolic.signs import in_range, nonnegative
from ..symbolic.terms import ONE, ZERO, SymTerm, free_in
from ..symbolic.unknowns import inverse_order
from .creation import full
from .elementwise import check_none, is_true
from .reductions import cumsum, extreme
from .registry import rule
from .views import stack


def out_of_range(position: SymTerm, extent: SymTerm, least: SymTerm = ZERO) -> SymTerm:
    return or_(less(position, least), not_(less(position, extent)))


def _checked(index: Array, extent: SymTerm, least: SymTerm = ZERO, others: Shape = ()) -> Array:
    """Whether each index is out of range, which PyTorch refuses. It may not look, if one of the
    `others` among the tensor's axes is empty: `torch.ones(1, 0)[[3]]` is no error."""
    faults = index.map(lambda x: out_of_range(x.term, extent, least))
    is_sure = all(nonnegative(length - 1) for length in others)
    check_none(faults, "an index is out of range", is_sure)
    return faults


def _scattered(
    x: Array,
    over: Shape,
    item: Callable[[Position, Position], tuple[SymTerm, Number]],
    accumulate: bool,
) -> Array:
    """`item(i, p)` says whether the update at position p of `over` lands on i, and its value."""
    spread = full((*x.shape, *over), 0)
    axes = range(x.rank, spread.rank)
    lands, value = item(spread.indices[: x.rank], spread.indices[x.rank :])

    def summed(entry: numbers.Operand) -> Number:
        items = Array(spread.shape, numbers.number(entry))
        return (items.sum(axes) if over else items).entry

    if accumulate:
        return Array(x.shape, x.entry + summed(choose(lands, value, 0)))
    hits = summed(lands)
    if any(variable.data in axes for variable in free_in(value.parts)):
        clash = numbers.unmodelled("writing different values to one position")
        value = choose(less(ONE, hits.term), clash, summed(choose(lands, value, 0)))
    return Array(x.shape, choose(is_true(hits), value, x.entry))


@dataclass
class _Indexer:
    """Advanced indices, as one integer array for each indexed axis, all of one shape."""

    source: Shape
    positions: dict[int, Array]
    faults: list[Array]
    over: Shape

    @property
    def start(self) -> int:
        """Where the indexed axes go in the result."""
        first, last = min(self.positions), max(self.positions)
        return first if last - first < len(self.positions) else 0

    def arranged(self, at_source: Position, at_over: Position) -> Shape:
        others = [i for axis, i in enumerate(at_source) if axis not in self.positions]
        return (*others[: self.start], *at_over, *others[self.start :])

    @property
    def shape(self) -> Shape:
        return self.arranged(self.source, self.over)


def _indexer(x: Array, indices: Sequence[Array | None]) -> _Indexer:
    positions: dict[int, Array] = {}
    faults = []
    axis = 0
    for index in indices:
        if index is None:
            axis += 1
        elif index.entry.value.sort == "bool":
            expect_same(index.shape, x.shape[axis : axis + index.rank])
            positions.update(enumerate(_coordinates(index), axis))
            axis += index.rank
        else:
            extent = x.shape[axis]
            faults.append(_checked(index, extent, -extent, replaced(x.shape, axis)))
            at = index.entry.term
            positions[axis] = Array(index.shape, Number(ite(less(at, 0), at + extent, at)))
            axis += 1
    over = broadcast_shape(*(each.shape for each in positions.values()))
    positions = {axis: each.expand(over) for axis, each in positions.items()}
    return _Indexer(x.shape, positions, [each.expand(over) for each in faults], over)


def _coordinates(mask: Array) -> list[Array]:
    chosen = selection(mask)
    line = full([chosen.count], 0)
    return [Array(line.shape, Number(each)) for each in chosen.position(line.indices[0])]


@rule("index")
def index(x: Array, indices: Sequence[Array | None]) -> Array:
    indexer = _indexer(x, indices)

    def entry(i: Position) -> Number:
        start, end = indexer.start, indexer.start + len(indexer.over)
        others = iter((*i[:start], *i[end:]))
        given = {axis: each.at(i[start:end]).term for axis, each in indexer.positions.items()}
        fault = or_(*(each.at(i[start:end]).value for each in indexer.faults))
        return choose(fault, 0, x.at([given.get(axis) or next(others) for axis in range(x.rank)]))

    return build(indexer.shape, entry)


@rule("index_put", "_index_put_impl")
def index_put(
    x: Array,
    indices: Sequence[Array | None],
    values: Array,
    accumulate: bool,
    _unsafe: bool = False,
) -> Array:
    indexer = _indexer(x, indices)
    while values.rank > len(indexer.shape) and values.shape[0] is ONE:
        values = values.reshape(values.shape[1:])
    expect_fit(values.shape, indexer.shape)
    values = values.expand(indexer.shape)
    only, *others = (each for each in indices if each is not None)
    if not others and only.entry.value.sort == "bool":
        at = [x.indices[axis] for axis in indexer.positions]
        value = values.at(indexer.arranged(x.indices, [selection(only).rank(at)]))
        value = x.entry + value if accumulate else value
        return Array(x.shape, choose(only.at(at).value, value, x.entry))

    def item(i: Position, p: Position) -> tuple[SymTerm, Number]:
        lands = (equal(each.at(p).term, i[axis]) for axis, each in indexer.positions.items())
        return and_(*lands), values.at(indexer.arranged(i, p))

    return _scattered(x, indexer.over, item, accumulate)


def _on_axis(x: Array, dim: int, positions: Array) -> list[Array | None]:
    _checked(positions, x.shape[dim], others=replaced(x.shape, axis_of(dim, x.rank)))
    return [*[None] * axis_of(dim, x.rank), positions.reshape((positions.count(),))]


@rule("index_select")
def index_select(x: Array, dim: int, positions: Array) -> Array:
    if not x.rank:
        expect_same([positions.count()], [ONE])
        return index_select(x.unsqueeze(0), 0, positions).reshape(())
    return index(x, _on_axis(x, dim, positions))


@rule("index_add")
def index_add(x: Array, dim: int, positions: Array, source: Array, alpha: Array) -> Array:
    if not x.rank:
        return index_add(x.unsqueeze(0), 0, positions, _with_an_axis(source), alpha).reshape(())
    expect_same(source.shape, replaced(x.shape, axis_of(dim, x.rank), positions.count()))
    return index_put(x, _on_axis(x, dim, positions), source * alpha, accumulate=True)


@rule("index_copy")
def index_copy(x: Array, dim: int, positions: Array, source: Array) -> Array:
    """Its decomposition would count a negative index from the end."""
    if not x.rank:
        return index_copy(x.unsqueeze(0), 0, positions, _with_an_axis(source)).reshape(())
    source = _with_an_axis(source)
    expect_same(source.shape, replaced(x.shape, axis_of(dim, x.rank), positions.count()))
    return index_put(x, _on_axis(x, dim, positions), source, accumulate=False)


@rule("index_fill")
def index_fill(x: Array, dim: int, positions: Array, value: Array) -> Array:
    if not x.rank:
        return index_fill(x.unsqueeze(0), 0, positions, value).reshape(())
    return index_put(x, [*[None] * axis_of(dim, x.rank), positions], value, accumulate=False)


@rule("nonzero")
def nonzero(x: Array) -> Array:
    if not x.rank:
        return full([numbers.number(is_true(x.entry)).term, ZERO], 0)
    return stack(_coordinates(x), 1)


def _with_an_axis(x: Array) -> Array:
    return x if x.rank else x.unsqueeze(0)


def _expect_no_larger(small: Shape, large: Shape) -> None:
    if not all(decide(at_most(a, b)) for a, b in zip(small, large, strict=True)):
        raise Refused("the index is larger than the tensor")


@rule("gather")
def gather(x: Array, dim: int, positions: Array, sparse_grad: bool = False) -> Array:
    if ZERO in positions.shape:
        return full(positions.shape, 0)
    if not x.rank or not positions.rank:
        return gather(_with_an_axis(x), 0, _with_an_axis(positions)).reshape(positions.shape)
    axis = axis_of(dim, x.rank)
    _expect_no_larger(replaced(positions.shape, axis), replaced(x.shape, axis))
    fault = _checked(positions, x.shape[axis]).entry.value
    picked = x.at(replaced(positions.indices, axis, positions.entry.term))
    return Array(positions.shape, choose(fault, 0, picked))


@rule("scatter.src", "scatter.value")
def scatter(x: Array, dim: int, positions: Array, source: Array, accumulate: bool = False) -> Array:
    if not x.rank or not positions.rank:
        line, places = _with_an_axis(x), _with_an_axis(positions)
        return scatter(line, 0, places, source, accumulate).reshape(x.shape)
    if ZERO in positions.shape:
        return x
    axis = axis_of(dim, x.rank)
    item = _landing(x, axis, positions, source)
    if ranks := inverse_order(positions, axis, x.shape):  # each position is hit at most once
        rank = ranks.entry.term
        value = item(x.indices, [rank])[1]
        is_hit = less(rank, positions.shape[axis])
        return Array(x.shape, choose(is_hit, x.entry + value if accumulate else value, x.entry))
    return _scattered(x, (positions.shape[axis],), item, accumulate)


def added_at(x: Array, axis: int, positions: Array, source: Array) -> Array:
    """As `scatter_add`, for positions that are known to be in range."""
    return _scattered(x, (positions.shape[axis],), _items(axis, positions, source), accumulate=True)


def _landing(
    x: Array, axis: int, positions: Array, source: Array
) -> Callable[[Position, Position], tuple[SymTerm, Number]]:
    source = source if source.rank else full(positions.shape, source)
    _expect_no_larger(replaced(positions.shape, axis), replaced(x.shape, axis))
    _expect_no_larger(positions.shape, source.shape)
    _checked(positions, x.shape[axis])
    return _items(axis, positions, source)


def _items(
    axis: int, positions: Array, source: Array
) -> Callable[[Position, Position], tuple[SymTerm, Number]]:
    """Whether the entry at p on the axis of the source lands on i, and its value."""

    def item(i: Position, p: Position) -> tuple[SymTerm, Number]:
        at = replaced(i, axis, *p)
        inside = and_(*map(less, at, positions.shape))
        return and_(inside, equal(positions.at(at).term, i[axis])), source.at(at)

    return item


@rule("scatter_add")
def scatter_add(x: Array, dim: int, positions: Array, source: Array) -> Array:
    return scatter(x, dim, positions, source, accumulate=True)


@rule("scatter_reduce", "scatter.reduce", "scatter.value_reduce")
def scatter_reduce(
    x: Array, dim: int, positions: Array, source: Array, reduce: str, include_self: bool = True
) -> Array:
    if not x.rank or not positions.rank:
        line, places = _with_an_axis(x), _with_an_axis(positions)
        return scatter_reduce(line, 0, places, source, reduce, include_self).reshape(x.shape)
    if same(positions.count(), 0):
        return x
    zeros = full(x.shape, 0)
    hits = scatter_add(zeros, dim, positions, full(positions.shape, 1))
    neutral, fold, join = _REDUCTIONS[reduce]
    item = _landing(x, axis_of(dim, x.rank), positions, source)

    def entry(i: Position) -> Number:
        return choose(*item(i[:-1], i[-1:]), neutral)

    result = build((*x.shape, positions.shape[dim]), entry).reduce(fold, -1, keepdim=False)
    result = pointwise(join, result, x) if include_self else result
    if reduce == "mean":
        result = result / (hits + 1 if include_self else hits.map(lambda n: maximum(n.term, ONE)))
    if include_self:
        return result
    return pointwise(lambda n, old, new: choose(n.zero, old, new), hits, x, result)


_REDUCTIONS: dict[str, tuple[numbers.Operand, Callable[..., Number], Callable[..., Number]]] = {
    **dict.fromkeys(("sum", "add", "mean"), (0, numbers.total, Number.__add__)),
    **dict.fromkeys(("prod", "multiply"), (1, numbers.product, Number.__mul__)),
    "amax": (-numbers.INFINITY, partial(numbers.extreme, "max"), numbers.maximum),
    "amin": (numbers.INFINITY, partial(numbers.extreme, "min"), numbers.minimum),
}


@rule("index_reduce")
def index_reduce(
    x: Array, dim: int, positions: Array, source: Array, reduce: str, include_self: bool
) -> Array:
    axis, line = axis_of(dim, x.rank), positions.reshape((positions.count(),))
    if x.rank:
        expect_same(source.shape, replaced(x.shape, axis, line.count()))
        line = build(source.shape, lambda i: line.at([i[axis]]))
    return scatter_reduce(x, dim, line, source, reduce, include_self)


def one_hot(labels: Array, classes: SymTerm) -> Array:
    if not decide(less(ZERO, classes)):
        raise Refused("there must be at least one class")
    _checked(labels, classes)
    return build((*labels.shape, classes), lambda i: equal(labels.entry.term, i[-1]))


@rule("bincount")
def bincount(labels: Array, weights: Array | None, length: SymTerm) -> Array:
    if not in_range(labels.entry.term, length) and not same(labels.count(), 0):
        length = maximum(length, extreme("max", labels).entry.term + 1)
    weights = weights or full(labels.shape, 1)
    expect_same(weights.shape, labels.shape)
    return scatter_add(full([length], 0), 0, labels, weights)


@rule("repeat_interleave.Tensor")
def repeated_positions(repeats: Array, output_size: SymTerm | None) -> Array:
    """Each position, as many times as `repeats` says."""
    check_none(repeats.map(lambda x: less(x.term, 0)), "a count of repeats is negative")
    length = repeats.map(lambda x: maximum(x.term, ZERO)).sum().entry.term
    if output_size is not None:
        check(equal(output_size, length), "`output_size` is not the sum of the repeats")
    ends = cumsum(repeats, 0)
    passed = build(
        (output_size or length, *ends.shape), lambda i: at_most(ends.at(i[1:]).term, i[0])
    )
    return passed.sum(1)


@rule("embedding")
def embedding(table: Array, positions: Array, *_gradient_settings: object) -> Array:
    _checked(positions, table.shape[0])
    return index(table, [positions])


@rule("masked_scatter")
def masked_scatter(x: Array, mask: Array, source: Array) -> Array:
    shape = broadcast_shape(x.shape, mask.shape)
    x, mask = x.expand(shape), mask.expand(shape)
    chosen = selection(mask)
    if not decide(at_most(chosen.count, source.count())):
        raise Refused("the source has too few entries")
    value = source.reshape((source.count(),)).at([chosen.rank(x.indices)])
    return Array(x.shape, choose(mask.entry.value, value, x.entry))


@rule("isin")
def isin(x: Array, options: Array, assume_unique: bool, invert: bool) -> Array:
    if assume_unique:
        unsupported("`isin` with assume_unique=True")
    found = pointwise(numbers.equal, x.unsqueeze(-1), options.reshape((options.count(),))).any(-1)
    return found.map(lambda x: x.zero) if invert else found
