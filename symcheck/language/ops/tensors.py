"""Making tensors, and working on them entry by entry. A number is a tensor with no axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import laziness, lists, scalars, sizes, types
from symcheck.language.ops.builder import Builder, Typed, at, integer, literal, shape
from symcheck.language.ops.convert import choose, convert
from symcheck.language.ops.sizes import ONE, Poly
from symcheck.language.ops.types import BOOL, NAT, List, Tensor, Tuple


def operand(b: Builder, x: Typed) -> Typed:
    """A shared tensor or single entry."""
    if not isinstance(x.type, Tensor | types.Abstract) and not types.is_number(x.type):
        advice = "; `tensor(...)` makes one" if isinstance(x.type, List) else ""
        raise Misuse(f"a tensor or a number is needed here, not {types.show(x.type)}{advice}")
    return b.share(x)


def axis_of(dim: int, rank: int) -> int:
    if not -rank <= dim < rank:
        raise Misuse(f"`dim` is {dim}, but the axes here run from {-rank} to {rank - 1}")
    return dim % rank


def broadcast(b: Builder, shapes: Sequence[Sequence[Poly]]) -> list[Poly]:
    """The shape that all of `shapes` stretch to."""
    result: list[Poly] = []
    for other in shapes:
        result = [ONE] * (len(other) - len(result)) + result
        for axis, size in enumerate(other, len(result) - len(other)):
            if (both := _stretch(b, result[axis], size)) is None:
                shown = (f"[{', '.join(map(str, shape))}]" for shape in shapes if shape)
                raise Misuse(
                    f"the shapes {' and '.join(shown)} do not broadcast: matched from the last "
                    f"axis, {result[axis]} meets {size}"
                )
            result[axis] = both
    return result


def stretched(own: Sequence[Poly], full: Sequence[Poly], indices: Sequence[Typed]) -> list[Typed]:
    """The indices into shape `own` for `indices` into the shape `full` that it stretches to."""
    skipped = len(full) - len(own)
    result = []
    for size, goal, index in zip(own, full[skipped:], indices[skipped:], strict=True):
        if size == goal:
            result.append(index)
        elif size == ONE:
            result.append(literal(0))
        else:
            result.append(Typed(core.If(_is_one(size), core.Const(0), index.expr), NAT))
    return result


def elementwise(b: Builder, function: Callable[..., Typed], *operands: Typed) -> Typed:
    """`function` of the operands' entries, with broadcasting."""
    if not any(isinstance(x.type, Tensor) for x in operands):
        return function(*operands)
    shared = [operand(b, x) for x in operands]
    full = broadcast(b, [shape(x) for x in shared])
    return b.build(
        full, lambda ix: function(*[at(x, stretched(shape(x), full, ix)) for x in shared])
    )


def binary(b: Builder, op: core.Op, x: Typed, y: Typed, operand: str = "") -> Typed:
    entries = [side.entry_type for side in (x, y)]
    is_tensor = isinstance(x.type, Tensor) or isinstance(y.type, Tensor)
    if is_tensor and entries == [BOOL, BOOL] and op in ("mul", "min", "max"):
        return logical(b, "|" if op == "max" else "&", x, y)  # the same numbers, and still a mask
    return elementwise(b, lambda p, q: scalars.binary(b, op, p, q, operand), x, y)


def unary(b: Builder, op: core.Op, x: Typed, operand: str = "") -> Typed:
    return elementwise(b, lambda p: scalars.unary(b, op, p, operand), x)


def compare(b: Builder, relation: scalars.Relation, x: Typed, y: Typed) -> Typed:
    return elementwise(b, lambda p, q: scalars.compare(b, relation, p, q), x, y)


def invert(b: Builder, x: Typed) -> Typed:
    return elementwise(b, lambda p: scalars.negate(_flag(b, p, "the operand of `~`")), x)


def logical(b: Builder, symbol: str, x: Typed, y: Typed) -> Typed:
    """`&`, `|` or `^`, which evaluate both sides."""

    def entry(p: Typed, q: Typed) -> Typed:
        flags = [_flag(b, side, f"an operand of `{symbol}`") for side in (p, q)]
        if symbol == "^":
            return scalars.compare(b, "!=", *flags)
        return scalars.connect("and" if symbol == "&" else "or", flags)

    return elementwise(b, entry, operand(b, x), operand(b, y))


def where(b: Builder, condition: Typed, x: Typed, y: Typed) -> Typed:
    """An entry that is dropped may be undefined."""
    condition = operand(b, condition)
    (first, then), (second, otherwise) = _branch(b, x), _branch(b, y)
    full = broadcast(b, [shape(condition), first, second])

    def entry(ix: list[Typed]) -> Typed:
        flag = at(condition, stretched(shape(condition), full, ix))
        test = _flag(b, flag, "the condition of `where`").expr
        return choose(
            b, test, then(stretched(first, full, ix)), otherwise(stretched(second, full, ix))
        )

    return b.build(full, entry)


def _branch(b: Builder, x: Typed) -> tuple[Sequence[Poly], Callable[[list[Typed]], Typed]]:
    """Its shape, and its entries."""
    type = x.type
    waits = laziness.may_wait(x.expr)
    if waits and types.is_number(type):
        return (), lambda _: x
    function = laziness.by_entry(x.expr) if waits else None
    if function and isinstance(type, Tensor) and None not in type.shape:
        name = b.fresh()
        b.emit(core.Let(name, function))

        def entry(ix: list[Typed]) -> Typed:
            return Typed(core.Apply(core.Var(name), tuple(i.expr for i in ix)), type.item)

        return shape(x), entry
    x = operand(b, x)
    return shape(x), lambda ix: at(x, ix)


def stored(value: Typed, item: types.Type) -> Typed:
    """A number as an entry of a tensor of `item`, whose dtype holds it."""
    if isinstance(value.expr, core.Const) and item != types.REAL and value.expr.value % 1 == 0:
        return literal(bool(value.expr.value) if item == BOOL else int(value.expr.value))
    return value


def clamp(b: Builder, x: Typed, low: Typed | None, high: Typed | None) -> Typed:
    """Where the bounds cross, the upper one wins."""
    if low is None and high is None:
        raise Misuse("`clamp` needs `min` or `max`")
    if low is not None:
        x = binary(b, "max", x, low)
    return x if high is None else binary(b, "min", x, high)


def full(b: Builder, extents: Sequence[Typed], entry: Typed) -> Typed:
    polys = [extent(b, size) for size in extents]
    entry = b.share(entry)
    return b.build(polys, lambda _: entry)


def extent(b: Builder, size: Typed) -> Poly:
    """A size that the user gave for a new axis."""
    poly = b.size(size)
    if not types.is_natural(size.type):
        b.require_natural(poly, "a tensor cannot have the size {}")
    return poly


def eye(b: Builder, rows: Typed, columns: Typed | None = None) -> Typed:
    height = extent(b, rows)
    width = height if columns is None else extent(b, columns)
    return b.build([height, width], lambda ij: _on_diagonal(b, ij, literal(1)))


def diag(b: Builder, x: Typed) -> Typed:
    """The diagonal matrix of a vector, or the diagonal of a matrix."""
    x = operand(b, x)
    if len(shape(x)) == 1:
        return b.build(shape(x) * 2, lambda ij: _on_diagonal(b, ij, at(x, ij[:1])))
    return diagonal(b, x)


def diagonal(b: Builder, x: Typed) -> Typed:
    x = matrix(b, x)
    return b.build([sizes.minimum(*shape(x))], lambda ix: at(x, ix * 2))


def triangle(b: Builder, x: Typed, relation: scalars.Relation, offset: Typed) -> Typed:
    """Keeps the entries whose column, less their row, has `relation` to `offset`."""
    x, shift = matrix(b, x), integer(b.size(offset, "`diagonal`"))

    def entry(ij: list[Typed]) -> Typed:
        kept = scalars.compare(b, relation, ij[1], scalars.binary(b, "add", ij[0], shift))
        return choose(b, kept.expr, at(x, ij), _zero(at(x, ij)))

    return b.build(shape(x), entry)


def matrix(b: Builder, x: Typed) -> Typed:
    x = operand(b, x)
    if len(shape(x)) != 2:
        raise Misuse(f"a matrix is needed here, not {types.show(x.type)}")
    return x


def from_items(b: Builder, xs: Typed) -> Typed:
    """The tensor of a nested list, or of a list of tensors."""
    if isinstance(xs.type, Tuple):
        xs = lists.as_list(b, xs)
    if not isinstance(xs.type, List):
        return operand(b, xs)
    if (direct := _comprehension_as_tensor(xs.expr, xs.type)) is not None:
        return direct
    xs = b.share(lists.as_list(b, xs))
    assert isinstance(xs.type, List)
    if isinstance(xs.type.item, List | Tuple):
        xs = b.share(lists.as_list(b, lists.each(b, xs, lambda row: from_items(b, row))))
    inner = common_shape(b, xs)
    return b.build([*shape(xs), *inner], lambda ix: at(at(xs, ix[:1]), ix[1:]))


def common_shape(b: Builder, xs: Typed, skip: int | None = None) -> list[Poly]:
    """The shape of every item of a shared list, leaving out the axis `skip`."""
    assert isinstance(xs.type, List)
    if not isinstance(xs.type.item, Tensor):
        return []
    reason = "the items have different sizes: {} and {}"
    result = []
    for axis, size in enumerate(xs.type.item.shape):
        if axis == skip:
            continue
        if size is None and xs.parts:
            size = shape(xs.parts[0])[axis]
            for part in xs.parts[1:]:
                b.require_equal(size, shape(part)[axis], reason)
        elif size is None:
            size = _size_of_first(b, xs, axis)
        elif not size.natural():  # it is a tensor's size only if there is an item
            size = sizes.maximum(sizes.ZERO, size)
        result.append(size)
    return result


def _size_of_first(b: Builder, xs: Typed, axis: int) -> Poly:
    first = core.Size(at(xs, [literal(0)]).expr, axis)
    size = b.size(Typed(core.If(scalars.truth(xs).expr, first, core.Const(0)), NAT))

    def agrees(item: Typed) -> Typed:
        return Typed(core.Prim("eq", (core.Size(item.expr, axis), size.expr())), BOOL)

    b.require(lists.fold(b, "all", lists.each(b, xs, agrees)).expr, "the items differ in size")
    return size


def _comprehension_as_tensor(expr: core.Expr, type: List) -> Typed | None:
    """Reads `[[... for j in range(d)] for i in range(n)]` as one `Build`."""
    names, extents = [], []
    item: types.Type = type
    while isinstance(item, List):
        if not isinstance(expr, core.Comprehension) or item.length is None:
            return None
        loop = expr.clauses[0]
        if len(expr.clauses) > 1 or not isinstance(loop, core.For) or not item.length.natural():
            return None
        if not isinstance(loop.source, core.Range) or not _is_total(loop.source.count):
            return None
        names.append(loop.name)
        extents.append(item.length)
        expr, item = expr.item, item.item
    if isinstance(item, Tensor | Tuple):
        return None
    built = core.Build(tuple(size.expr() for size in extents), tuple(names), expr)
    return Typed(built, Tensor(types.entry(item), tuple(extents)))


def _is_total(expr: core.Expr) -> bool:
    if isinstance(expr, core.Prim):
        return expr.op in ("add", "sub", "mul", "min", "max") and all(map(_is_total, expr.args))
    if isinstance(expr, core.Size):
        return _is_total(expr.source)
    return isinstance(expr, core.Const | core.Var)


def _stretch(b: Builder, x: Poly, y: Poly) -> Poly | None:
    if y in (x, ONE):
        return x
    if x == ONE:
        return y
    if x.rigid and y.rigid:
        return None
    fits = core.Prim("or", (core.Prim("eq", (x.expr(), y.expr())), _is_one(x), _is_one(y)))
    b.require(fits, "the sizes {} and {} do not broadcast", x.expr(), y.expr())
    return b.size(Typed(core.If(_is_one(x), y.expr(), x.expr()), NAT))


def _is_one(size: Poly) -> core.Expr:
    return core.Prim("eq", (size.expr(), core.Const(1)))


def _flag(b: Builder, x: Typed, what: str) -> Typed:
    return convert(b, x, BOOL, what)


def _zero(like: Typed) -> Typed:
    return literal(False if scalars.number(like).type == BOOL else 0)


def _on_diagonal(b: Builder, ij: list[Typed], entry: Typed) -> Typed:
    return choose(b, scalars.equal(b, *ij).expr, entry, _zero(entry))
