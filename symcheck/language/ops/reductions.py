"""Operations that fold axes of a tensor. `dims` of None means every axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symcheck.language import composites, core
from symcheck.language.errors import Misuse
from symcheck.language.ops import layout, lists, scalars, sizes, tensors, types
from symcheck.language.ops.builder import Builder, Region, Typed, at, length, shape
from symcheck.language.ops.formulas import Formula
from symcheck.language.ops.sizes import ONE, Poly
from symcheck.language.ops.types import BOOL, List

Dims = Sequence[int] | None


class Fibre(NamedTuple):
    """The entries that one entry of a result is made from."""

    b: Builder
    extents: list[Poly]
    entry: Callable[[list[Typed]], Typed]
    within: str = ""  # the operation, for messages

    def size(self) -> Formula:
        size = length(sizes.product(self.extents))
        return Formula(self.b, size, self.within, _describe(size))

    def sum(self, term: Callable[[Formula], Formula]) -> Formula:
        total = self.fold("sum", lambda x: term(Formula(self.b, x)).value)
        return Formula(self.b, total, self.within)

    def fold(self, op: lists.Fold, term: Callable[[Typed], Typed] = lambda x: x) -> Typed:
        extents = self.extents or [ONE]
        with Region(self.b) as region:
            loops = [self.b.index(size) for size in extents]
            item = region.close(term(self.entry([index for _, index in loops])))
        expr = core.Comprehension(tuple(loop for loop, _ in loops), item.expr)
        items = Typed(expr, List(item.type, sizes.product(extents), "generator"))
        if item.type == BOOL and op in ("min", "max"):
            return scalars.truth(lists.fold(self.b, op, items))
        return lists.fold(self.b, op, items)


def over(b: Builder, x: Typed, dims: Dims, keepdim: bool, entry: Callable[[Fibre], Typed]) -> Typed:
    """The tensor of `entry(fibre)` for each fibre along `dims`."""
    x = tensors.operand(b, x)
    extents = shape(x)
    folded = list(range(len(extents)))
    if dims is not None:
        folded = sorted(tensors.axis_of(dim, len(extents) or 1) for dim in dims)
        if len(set(folded)) != len(folded) or not folded:
            raise Misuse("`dim` must name at least one axis, and none twice")
        folded = folded if extents else []
    kept = [axis for axis in range(len(extents)) if keepdim or axis not in folded]

    def result(outer: list[Typed]) -> Typed:
        def source(inner: list[Typed]) -> Typed:
            indices = dict(zip(kept, outer, strict=True)) | dict(zip(folded, inner, strict=False))
            return at(x, [indices[axis] for axis in range(len(extents))])

        return entry(Fibre(b, [extents[axis] for axis in folded], source))

    return b.build([ONE if axis in folded else extents[axis] for axis in kept], result)


def fold(b: Builder, op: lists.Fold, x: Typed, dims: Dims = None, keepdim: bool = False) -> Typed:
    return over(b, x, dims, keepdim, lambda fibre: fibre.fold(op))


def _composite(
    name: str, b: Builder, x: Typed, dims: Dims, keepdim: bool, formula: Callable[[Fibre], Formula]
) -> Typed:
    return over(b, x, dims, keepdim, lambda fibre: formula(fibre._replace(within=name)).value)


def mean(b: Builder, x: Typed, dims: Dims = None, keepdim: bool = False) -> Typed:
    return _composite("mean", b, x, dims, keepdim, composites.mean)


def var(b: Builder, x: Typed, dims: Dims, keepdim: bool, correction: Typed) -> Typed:
    x = tensors.operand(b, x)
    correction = b.share(scalars.number(correction))

    def formula(fibre: Fibre) -> Formula:
        freedom = fibre.size()
        if correction.size != sizes.ZERO:
            text = f"{freedom.text} - {_describe(correction, 'the correction')}"
            freedom = Formula(b, scalars.monus(b, freedom.value, correction), text=text)
        return composites.var(fibre, freedom)

    return _composite("var", b, x, dims, keepdim, formula)


def norm(b: Builder, x: Typed, order: int = 2, dims: Dims = None, keepdim: bool = False) -> Typed:
    return _composite("norm", b, x, dims, keepdim, lambda fibre: composites.norm(fibre, order))


def logsumexp(b: Builder, x: Typed, dims: Dims = None, keepdim: bool = False) -> Typed:
    return _composite("logsumexp", b, x, dims, keepdim, composites.logsumexp)


def softmax(b: Builder, x: Typed, dim: int) -> Typed:
    weights = b.share(tensors.unary(b, "exp", x))
    total = fold(b, "sum", weights, [dim], keepdim=len(shape(weights)) > 1)
    return tensors.binary(b, "div", weights, total, "the sum of exponentials")


def log_softmax(b: Builder, x: Typed, dim: int) -> Typed:
    return tensors.unary(b, "log", softmax(b, x, dim))


def cumsum(b: Builder, x: Typed, dim: int) -> Typed:
    return running(b, "sum", x, dim)


def running(b: Builder, op: lists.Fold, x: Typed, dim: int) -> Typed:
    x = tensors.operand(b, x)
    axis = tensors.axis_of(dim, len(shape(x)))

    def entry(ix: list[Typed]) -> Typed:
        count = b.size(ix[axis]) + 1
        return Fibre(b, [count], lambda k: at(x, [*ix[:axis], *k, *ix[axis + 1 :]])).fold(op)

    return b.build(shape(x), entry)


def matmul(b: Builder, x: Typed, y: Typed) -> Typed:
    """PyTorch's `@`: vectors, matrices, and batches of matrices."""
    x, y = tensors.operand(b, x), tensors.operand(b, y)
    left, right = shape(x), shape(y)
    if not left or not right:
        raise Misuse(f"`@` needs tensors, not {types.show(x.type)} and {types.show(y.type)}")
    inner = right[-2:][0]
    b.require_equal(left[-1], inner, "`@` and `dot` need equal inner sizes, not {} and {}")
    batch = tensors.broadcast(b, [left[:-2], right[:-2]])
    rows, columns = left[-2:-1], right[-1:] if len(right) > 1 else ()

    def entry(ix: list[Typed]) -> Typed:
        outer, own = ix[: len(batch)], ix[len(batch) :]

        def term(k: list[Typed]) -> Typed:
            p = at(x, [*tensors.stretched(left[:-2], batch, outer), *own[: len(rows)], *k])
            q = at(y, [*tensors.stretched(right[:-2], batch, outer), *k, *own[len(rows) :]])
            return scalars.binary(b, "mul", p, q)

        return Fibre(b, [inner], term).fold("sum")

    return b.build([*batch, *rows, *columns], entry)


def outer(b: Builder, x: Typed, y: Typed) -> Typed:
    x, y = vector(b, x), vector(b, y)
    return tensors.binary(b, "mul", layout.unsqueeze(b, x, 1), y)


def vector(b: Builder, x: Typed) -> Typed:
    x = tensors.operand(b, x)
    if len(shape(x)) != 1:
        raise Misuse(f"a vector is needed here, not {types.show(x.type)}")
    return x


def fold_items(b: Builder, op: lists.Fold, xs: Typed) -> Typed:
    """Python's `sum`, `min` and the like. Tensors add up and multiply entry by entry."""
    type = xs.type
    if isinstance(type, types.Tuple):
        return fold_items(b, op, lists.as_list(b, xs))
    if isinstance(type, types.Tensor) and (len(type.shape) == 1 or op in ("sum", "prod")):
        return fold(b, op, xs, [0])
    if isinstance(type, List) and isinstance(type.item, types.Tensor) and op in ("sum", "prod"):
        if None in type.item.shape:
            raise Misuse(f"`{op}` needs tensors of one shape; stack them with `tensor(...)`")
        return fold(b, op, tensors.from_items(b, lists.as_list(b, xs)), [0])
    return lists.fold(b, op, xs)


def _describe(value: Typed, otherwise: str = "the number of entries") -> str:
    return str(value.size) if value.size is not None and value.size.rigid else otherwise
