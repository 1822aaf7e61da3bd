"""Lists, and iteration over anything that has items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import nature, scalars, sizes, types
from symcheck.language.ops.builder import (
    Builder,
    Region,
    Typed,
    at,
    field,
    integer,
    length,
    literal,
    shape,
    tuple_of,
)
from symcheck.language.ops.convert import choose, in_range, unify, within
from symcheck.language.ops.sizes import ONE, ZERO, Poly
from symcheck.language.ops.types import BOOL, INT, NAT, Fin, List, Tensor, Tuple

Clause = core.For | core.When | core.Let
Fold = Literal["sum", "prod", "min", "max", "argmax", "all", "any"]


class Slice(NamedTuple):
    start: Typed | None = None
    stop: Typed | None = None
    step: Typed | None = None


class Span(NamedTuple):
    """The positions `first`, `first + step`, and so on: `total` of them."""

    first: Poly
    step: Poly
    total: Poly

    def position(self, index: Typed) -> Typed:
        assert index.size is not None
        return integer(self.first + self.step * index.size)


def list_of(b: Builder, items: Sequence[Typed]) -> Typed:
    items, common = unify(b, items)
    expr = core.ListOf(tuple(item.expr for item in items))
    type = types.checked(List(common, sizes.constant(len(items))))
    is_pure, made = all(item.pure for item in items), nature.of_list(item.nature for item in items)
    return Typed(expr, type, pure=is_pure, parts=tuple(items), nature=made)


def with_kind(xs: Typed, kind: Literal["list", "range", "iterator", "generator"]) -> Typed:
    assert isinstance(xs.type, List)
    return xs._replace(type=xs.type._replace(kind=kind))


def row(b: Builder, shared: Typed, index: Typed) -> Typed:
    """The item of a list, or the row of a tensor, at an index that is in range."""
    return b.build(shape(shared)[1:], lambda rest: at(shared, [index, *rest]))


def as_list(b: Builder, xs: Typed) -> Typed:
    """Python's `list(xs)`."""
    if isinstance(xs.type, List):
        return with_kind(xs, "list")
    if isinstance(xs.type, Tensor):
        xs = b.share(xs)
        return b.tabulate(shape(xs)[0], lambda i: row(b, xs, i)).being(nature.of_items(xs))
    return list_of(b, members(b, xs))


def members(b: Builder, xs: Typed) -> Sequence[Typed]:
    """The items of a tuple, each to be evaluated once."""
    if not isinstance(xs.type, Tuple) or xs.type.record:
        raise Misuse(f"{types.show(xs.type)} has no items to go through")
    if xs.parts is not None:
        return [part.being(xs.nature.field(i)) for i, part in enumerate(xs.parts)]
    shared = b.share(xs)
    return [field(shared, i) for i in range(len(xs.type.items))]


def indexable(b: Builder, xs: Typed) -> Typed:
    """A shared list or tensor with the items of `xs`, all of them evaluated."""
    if is_generator(xs):
        raise Misuse("a generator cannot be used here; write a list comprehension, in `[...]`")
    return b.share(xs if isinstance(xs.type, Tensor) else as_list(b, xs))


def loop(b: Builder, xs: Typed, hint: str = "") -> tuple[list[Clause], Typed, Poly | None]:
    """Clauses that go through `xs`, the item, and the number of items. It emits no step."""
    if is_generator(xs):
        assert isinstance(xs.expr, core.Comprehension) and isinstance(xs.type, List)
        name = b.fresh(hint)
        clauses = [*xs.expr.clauses, core.Let(name, xs.expr.item)]
        return clauses, b.variable(name, xs.type.item), xs.type.length
    if isinstance(xs.type, Tensor) and isinstance(xs.expr, core.Var) and None not in xs.type.shape:
        count = shape(xs)[0]
        clause, index = b.index(count)
        item = row(b, xs, index)
        name = b.fresh(hint)
        return [clause, core.Let(name, item.expr)], b.variable(name, item.type), count
    source = b.scoped(lambda: as_list(b, xs))
    assert isinstance(source.type, List)
    name = b.fresh(hint)
    return [core.For(name, source.expr)], b.variable(name, source.type.item), source.type.length


def each(b: Builder, xs: Typed, item: Callable[[Typed], Typed]) -> Typed:
    """The generator of `item(x)` for each `x` of `xs`. A generator stays lazy."""
    with Region(b) as region:
        if is_generator(xs):
            assert isinstance(xs.expr, core.Comprehension) and isinstance(xs.type, List)
            clauses, count = list(xs.expr.clauses), xs.type.length
            result = region.close(item(Typed(xs.expr.item, xs.type.item)))
        else:
            clauses, x, count = loop(b, xs)
            result = region.close(item(x))
    expr = core.Comprehension(tuple(clauses), result.expr)
    return Typed(expr, List(result.type, count, "generator"))


def is_generator(xs: Typed) -> bool:
    return isinstance(xs.type, List) and xs.type.kind == "generator"


def is_iterator(xs: Typed) -> bool:
    return isinstance(xs.type, List) and xs.type.kind == "iterator"


def fold(b: Builder, op: Fold, xs: Typed) -> Typed:
    """Reduces numbers or conditions to one."""
    lazy = op in ("all", "any")
    if not lazy and isinstance(xs.expr, core.Comprehension):
        xs = with_kind(xs, "generator")
    items = each(b, xs, scalars.truth if lazy else scalars.number)
    assert isinstance(items.expr, core.Comprehension) and isinstance(items.type, List)
    item = items.type.item
    if lazy:
        type: types.Type = BOOL
    elif op == "argmax":
        type = NAT if items.type.length is None else Fin(items.type.length, declared=False)
    elif op in ("min", "max") and isinstance(item, Fin):
        type = item
    else:
        type = types.arithmetic(item)
    return Typed(core.Reduce(op, items.expr, b.place), type)


def size_of(b: Builder, xs: Typed) -> Typed:
    """Python's `len(xs)`."""
    if isinstance(xs.type, Tuple) and not xs.type.record:
        b.share(xs)
        return literal(len(xs.type.items))
    if not isinstance(xs.type, Tensor):
        _sequence(xs, "length")
    assert isinstance(xs.type, Tensor | List)
    known = xs.type.length if isinstance(xs.type, List) else xs.type.shape[0]
    if xs.pure and known is not None:
        return length(known)
    return Typed(core.Size(xs.expr), NAT, known)


def range_of(b: Builder, start: Typed, stop: Typed, step: Typed | None = None) -> Typed:
    what = "a bound of `range`"
    if step is None and start.pure and start.size == ZERO:
        end = b.size(stop, what)
        count = end if types.is_natural(stop.type) else sizes.maximum(ZERO, end)
        return Typed(core.Range(end.expr()), List(Fin(end, declared=False), count, "range"))
    first, end = b.size(start, what), b.size(stop, what)
    stride, forward = _stride(b, step)
    span = Span(first, stride, _steps(b, first, end, stride, forward))
    item: types.Type = INT
    if forward and (types.is_natural(start.type) or first.natural()):
        item = Fin(end, declared=False, least=first.constant or 0)
    elif not forward and (end + 1).natural():
        item = Fin(first + 1, declared=False, least=(end + 1).constant or 0)
    return Typed(b.tabulate(span.total, span.position).expr, List(item, span.total, "range"))


def span_of(b: Builder, part: Slice, count: Poly) -> Span:
    """The positions that a slice takes from `count` items, clamped as Python does."""

    def clamp(bound: Typed, highest: Poly | None, lowest: Poly) -> Poly:
        """`highest` is None where a bound past the end would leave the slice empty anyway."""
        size = b.size(bound, "a bound of a slice")
        above = size if highest is None else sizes.minimum(size, highest)
        if types.is_natural(bound.type) or size.natural():
            return above
        below = sizes.maximum(lowest, count + size)
        if (-size).positive():
            return below
        negative = core.Prim("lt", (size.expr(), core.Const(0)))
        clamped = core.If(negative, below.expr(), above.expr())
        return b.size(Typed(clamped, NAT if lowest == ZERO else INT))

    stride, forward = _stride(b, part.step)
    if forward:
        first = ZERO if part.start is None else clamp(part.start, None, ZERO)
        end = count if part.stop is None else clamp(part.stop, count, ZERO)
    else:
        first = count - 1 if part.start is None else clamp(part.start, count - 1, -ONE)
        end = -ONE if part.stop is None else clamp(part.stop, None, -ONE)
    if part.start is None and part.stop is None and stride.constant in (1, -1):
        return Span(first, stride, count)
    return Span(first, stride, _steps(b, first, end, stride, forward))


def sliced(b: Builder, xs: Typed, part: Slice) -> Typed:
    kind = _sequence(xs, "slices").kind
    xs = b.share(xs)
    span = span_of(b, part, shape(xs)[0])
    items = b.tabulate(span.total, lambda i: at(xs, [span.position(i)]))
    return with_kind(items, kind).being(nature.of_list([nature.of_items(xs)]))


def may_wrap(index: Typed, count: Poly | None) -> bool:
    """Whether an index may count from the end. `n - 1` does not: if it is -1, there is no item."""
    if types.is_natural(index.type):
        return False
    size = index.size
    return size is None or not (size.never_negative() or (count and (size + 1 - count).natural()))


def wrapped(b: Builder, index: Typed, count: Poly) -> Typed:
    """The position that an index names among `count` items, which may be out of range."""
    size = b.size(index)
    if (-size).positive():
        return integer(count + size)
    negative = core.Prim("lt", (size.expr(), core.Const(0)))
    return Typed(core.If(negative, (count + size).expr(), size.expr()), INT)


def item_at(b: Builder, xs: Typed, index: Typed) -> Typed:
    type = _sequence(xs, "items by position")
    if not types.is_integer(index.type):
        raise Misuse(f"an index must be an integer, not {types.show(index.type)}")
    if may_wrap(index, type.length):
        xs = b.share(xs)
        index = wrapped(b, index, shape(xs)[0])
    safe = type.length is not None and within(index, type.length)
    item = core.At(xs.expr, (index.expr,), b.place, safe)
    return Typed(item, type.item, nature=nature.of_items(xs))


def position(b: Builder, index: Typed, count: Poly) -> Typed:
    """The position that an index names among `count` items, checked now."""
    if not types.is_integer(index.type):
        raise Misuse(f"an index must be an integer, not {types.show(index.type)}")
    found = written = b.share(index)
    if may_wrap(written, count):
        found = wrapped(b, written, count)
        found = found if found.pure else b.share(found)
    if not within(found, count):
        reason = "the index {} is out of range for the size {}"
        b.require(in_range(found, count), reason, written.expr, count.expr())
    return found


def assigned(b: Builder, shared: Typed, index: Typed, item: Typed) -> Typed:
    """The list with another item at `index`."""
    count = _plain(shared, "assignment").length or ZERO
    where = position(b, index, count)

    def chosen(i: Typed) -> Typed:
        return choose(b, scalars.equal(b, i, where).expr, item, at(shared, [i]))

    made = b.tabulate(count, chosen)
    assert isinstance(made.type, List) and isinstance(shared.type, List)
    old = nature.widened(nature.of_items(shared), shared.type.item, made.type.item)
    return made.being(nature.of_list([old, nature.widened(item.nature, item.type, made.type.item)]))


def concat(b: Builder, lists: Sequence[Typed]) -> Typed:
    total: Poly | None = ZERO
    for xs in lists:
        known = _plain(xs, "`+`").length
        total = None if total is None or known is None else total + known
    lists, common = unify(b, lists)
    assert isinstance(common, List)
    parts: list[core.Expr] = []
    for xs in lists:
        parts += xs.expr.parts if isinstance(xs.expr, core.Concat) else [xs.expr]
    made = nature.of_list(map(nature.of_items, lists))
    return Typed(core.Concat(tuple(parts)), List(common.item, total), nature=made)


def repeat(b: Builder, xs: Typed, times: Typed) -> Typed:
    item = _plain(xs, "`*`").item
    single = b.share(xs.parts[0]) if xs.parts is not None and len(xs.parts) == 1 else None
    if single is None:
        xs = b.share(xs)
    count = sizes.maximum(ZERO, b.size(times, "the number of copies"))
    if single is not None:
        return b.tabulate(count, lambda _: single)
    outer, _ = b.index(count)
    clauses, x, _ = loop(b, xs)
    return Typed(core.Comprehension((outer, *clauses), x.expr), List(item, count * shape(xs)[0]))


def flatten(b: Builder, lists: Typed) -> Typed:
    """The items of each list in turn."""
    outer, xs, _ = loop(b, as_list(b, lists))
    _plain(xs, "`+`")
    inner, x, _ = loop(b, xs)
    return Typed(core.Comprehension((*outer, *inner), x.expr), List(x.type))


def zipped(b: Builder, sources: Sequence[Typed], strict: bool = False) -> Typed:
    shared = [indexable(b, xs) for xs in sources]
    count = shape(shared[0])[0]
    for xs in shared[1:]:
        other = shape(xs)[0]
        if not strict:
            count = sizes.minimum(count, other)
            count = count if count.small else b.size(Typed(count.expr(), NAT))
        elif other != count:
            lengths = (count.expr(), other.expr())
            b.require(core.Prim("eq", lengths), "`zip` is given {} and {} items", *lengths)
    pairs = b.tabulate(count, lambda i: tuple_of([row(b, xs, i) for xs in shared]))
    return with_kind(pairs, "iterator")


def enumerated(b: Builder, xs: Typed, start: Typed | None = None) -> Typed:
    xs = indexable(b, xs)
    first = None if start is None else Span(b.size(start, "`start`"), ONE, ZERO)

    def pair(i: Typed) -> Typed:
        return tuple_of([i if first is None else first.position(i), row(b, xs, i)])

    return with_kind(b.tabulate(shape(xs)[0], pair), "iterator")


def reverse(b: Builder, xs: Typed) -> Typed:
    if isinstance(xs.type, List):
        _sequence(xs, "reverse")
    xs = indexable(b, xs)
    span = span_of(b, Slice(step=literal(-1)), shape(xs)[0])
    return with_kind(b.tabulate(span.total, lambda i: row(b, xs, span.position(i))), "iterator")


def matches(b: Builder, xs: Typed, x: Typed) -> Typed:
    """The generator that says of each item whether it equals `x`."""
    x = b.share(x)
    return each(b, xs, lambda item: scalars.equal(b, item, x))


def distinct(b: Builder, xs: Typed) -> Typed:
    xs = as_list(b, xs)
    scalars.comparable(xs.type)
    return Typed(core.Prim("distinct", (xs.expr,)), BOOL)


def _stride(b: Builder, step: Typed | None) -> tuple[Poly, bool]:
    """The step, and whether it goes forward."""
    if step is None:
        return ONE, True
    stride = b.size(step, "a step")
    if stride.positive() or (-stride).positive():
        return stride, stride.positive()
    if stride == ZERO:
        raise Misuse("a step must not be 0")
    ends = (core.Const(0), stride.expr())
    b.require(core.Prim("not", (core.Prim("eq", ends),)), "the step is 0")
    if not types.is_natural(step.type):
        b.model(core.Prim("lt", ends), "a computed step is negative")
    return stride, True


def _steps(b: Builder, first: Poly, end: Poly, stride: Poly, forward: bool) -> Poly:
    """How many strides from `first` stay short of `end`."""
    distance, stride = (end - first, stride) if forward else (first - end, -stride)
    distance = sizes.maximum(ZERO, distance)
    if stride == ONE:
        return distance
    if (exact := distance.quotient(stride)) is not None:
        return exact
    count = scalars.binary(b, "floordiv", integer(distance + stride - 1), integer(stride))
    return b.size(count._replace(type=NAT))


def _sequence(xs: Typed, what: str) -> List:
    if not isinstance(xs.type, List):
        raise Misuse(f"{types.show(xs.type)} has no {what}")
    if xs.type.kind not in ("list", "range"):
        raise Misuse(f"this {xs.type.kind} has no {what}; make a list with `list(...)`")
    return xs.type


def _plain(xs: Typed, operation: str) -> List:
    if not isinstance(xs.type, List) or xs.type.kind != "list":
        advice = "; make a list with `list(...)`" if isinstance(xs.type, List | Tensor) else ""
        raise Misuse(f"{operation} on lists does not take {types.show(xs.type)}{advice}")
    return xs.type
