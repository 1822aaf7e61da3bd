"""An ordering in the core language: two unknown functions, and what is known of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symcheck.language import core
from symcheck.language.core import At, Expr, Prim, Var

from .symbolic.arrays import Shape, indices_of, replaced
from .symbolic.folds import substitute
from .symbolic.terms import ZERO, SymTerm
from .symbolic.unknowns import STABLE, Order, shape_of

_NAT = core.ScalarType("Nat")


def moved(items: Sequence[SymTerm], axis: int) -> tuple[SymTerm, ...]:
    return (*replaced(items, axis), items[axis])


def opened(ordering: SymTerm) -> tuple[Shape, list[SymTerm], SymTerm]:
    """The shape and the keys, with the sorted axis last, and the count."""
    value, level, count, *indices = ordering.args
    shape = moved(shape_of(ordering), ordering.data.axis)
    names = dict(zip(moved(indices, ordering.data.axis), indices_of(shape), strict=True))
    keys = [value] if level is ZERO else [level, value]
    return shape, [substitute(key, names) for key in keys], count


def steps(
    name: str, order: Order, keys: Sequence[Expr], count: Expr, shape: Sequence[Expr]
) -> Iterator[core.Step]:
    """Binds `name` to the order and the ranks. The sorted axis is the last one here.

    `keys` are tensors, compared one after the other."""
    names = [f"{name}.key{k}" for k in range(len(keys))]
    yield from map(core.Let, names, keys)
    is_stable = order.kernel is STABLE
    args = (*[count] * (not is_stable), *map(Var, names))
    batch = len(shape) - 1 if is_stable else 0  # it is the same for equal rows
    options = [
        (is_rank, *order.kernel.options, *[order.axis] * (not is_stable)) for is_rank in (0, 1)
    ]
    both = (
        core.Opaque(label, order.kernel.name, each, args, _NAT, tuple(shape), batch)
        for label, each in zip(("order", "rank"), options, strict=True)
    )
    yield core.Let(name, core.TupleOf(tuple(both)))

    rows = [Var(f"{name}.row{k}") for k in range(len(shape) - 1)]
    i, j = Var(f"{name}.i"), Var(f"{name}.j")

    def read(source: Expr, at: Expr) -> Expr:
        return At(source, (*rows, at), safe=True)

    def known(condition: Expr, *indices: Var) -> core.Known:
        extents = [*shape[:-1], *[shape[-1]] * len(indices)]
        loops = (
            core.For(v.name, core.Range(n)) for v, n in zip((*rows, *indices), extents, strict=True)
        )
        return core.Known(core.Reduce("all", core.Comprehension(tuple(loops), condition)))

    places = [core.Field(Var(name), k) for k in (0, 1)]
    for there in places:
        yield known(Prim("lt", (read(there, i), shape[-1])), i)
    for there, back in (places, places[::-1]):
        yield known(Prim("eq", (read(back, read(there, i)), i)), i)

    def pair(source: Expr | None) -> tuple[Expr, Expr]:
        first, second = read(places[0], i), read(places[0], j)
        return (first, second) if source is None else (read(source, first), read(source, second))

    rising = _rising([pair(Var(key)) for key in names] + [pair(None)] * is_stable)
    is_before = (
        [Prim("lt", (i, j))]
        if order.is_sorted
        else [Prim("lt", (i, count)), Prim("le", (count, j))]
    )
    yield known(Prim("or", (Prim("not", (Prim("and", tuple(is_before)),)), rising)), i, j)


def _rising(pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
    """The first items are at most the second ones, as Python compares tuples."""
    first, *rest = pairs
    if not rest:
        return Prim("le", first)
    return Prim("and", (Prim("le", first), Prim("or", (Prim("lt", first), _rising(rest)))))
