"""An opaque operation as an unknown function, which is one and the same throughout a claim."""

from __future__ import annotations

from collections.abc import Sequence

from ..language import core
from . import build as b
from . import values as v
from .binders import bind, substitute
from .inputs import SORTS, Inputs
from .term import Sort, Symbol, Term

_MARK = " by kernel "


def label_of(symbol: Symbol) -> str | None:
    """What messages call an opaque operation, if the symbol stands for one."""
    label, mark, _ = symbol.name.partition(_MARK)
    return label if mark else None


def applied(
    node: core.Opaque, args: Sequence[v.TermValue], shape: tuple[Term, ...], inputs: Inputs
) -> v.TermValue:
    if any(arg is v.NOTHING for arg in args):
        return v.NOTHING
    indices = tuple(v.fresh() for _ in shape)
    operands = [_packed(arg, indices[: node.batch]) for arg in args]
    ranks = [len(arg.shape) - node.batch if isinstance(arg, v.Grid) else 0 for arg in args]
    params = (*[Sort.REAL] * len(args), *[Sort.INT] * (len(shape) - node.batch))
    symbol = Symbol(
        f"{node.label}{_MARK}{node.kernel}{node.options}{ranks}", SORTS[node.item.name], params
    )
    inputs.extents[symbol] = (None,) * len(params)
    entry = b.app(symbol, [*operands, *indices[node.batch :]])
    return v.Grid(shape, indices, entry) if shape else entry


def _packed(value: v.TermValue, batch: Sequence[Term]) -> Term:
    """One number for all the entries of one item of the batch."""
    if not isinstance(value, v.Grid):
        return v.number(value)
    packed = v.number(value.entry)
    for size, index in reversed(list(zip(value.shape, value.indices, strict=True))[len(batch) :]):
        packed = bind("pack", size, index, packed)
    return substitute(packed, dict(zip(value.indices, batch, strict=False)))
