"""What Python would hold where a spec has a value, as far as its type does not tell.

A `Real` may be a float or a tensor of no axes, and a `Tensor[Real, n]` may have been passed a
mask. They compute alike but for a few operations, which are refused where it would show.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from symcheck.language.ops import types
from symcheck.language.ops.types import Function, List, Tensor, Tuple, Type

if TYPE_CHECKING:
    from symcheck.language.ops.builder import Typed

# A list or tensor that a variable owns has a number from 1 up.
Objects = frozenset[int]
NEW: Objects = frozenset()
OUTSIDE: Objects = frozenset({0})  # whatever the caller passed


class Dtype(IntEnum):
    MASK = 0
    WHOLE = 1
    REAL = 2


class Flat(IntEnum):
    """How PyTorch's shape may differ from the type's when the tensor is empty.

    With n = 0, `tensor([[0] * d for _ in range(n)])` has the shape (0,), not (0, d)."""

    NO = 0
    EMPTY = 1  # an empty tensor of another shape, as that one is
    SHORT = 2  # fewer axes, and perhaps entries: its `.sum(-1)` is one number, not (0,)


class Indices(NamedTuple):
    """The second part of `x.max(dim)`. It reads no variable younger than `birth`."""

    make: Callable[[], Typed]
    birth: int


class Nature(NamedTuple):
    """That of a list or a function also describes its items or results."""

    tensor: bool = True  # its numbers may be tensors of no axes
    surely: bool = False  # they all are
    dtype: Dtype = Dtype.REAL  # the narrowest that it may have kept when it was given a wider type
    pair: bool = False  # it may be the pair that `x.max(dim)` gives
    bare: bool = False  # it may be the number that a `sum` of no tensors is
    flat: Flat = Flat.NO
    fresh: bool = False  # a function's results are new objects
    held: Objects = NEW  # the objects that it shares memory with
    own: Objects | None = None  # which of them it is; None if others may reach it too
    fields: tuple[Nature, ...] | None = None  # of a tuple; otherwise each is like the whole
    indices: Indices | None = None

    def field(self, index: int) -> Nature:
        return self.item() if self.fields is None else self.fields[index].item(self.held)

    def item(self, held: Objects | None = None) -> Nature:
        return self._replace(held=self.held if held is None else held, own=None, indices=None)

    def outline(self) -> Nature:
        """Without what names objects of one definition."""
        fields = self.fields and tuple(field.outline() for field in self.fields)
        return self._replace(held=NEW, own=None, fields=fields, indices=None)


UNKNOWN = Nature()
PLAIN = Nature(tensor=False, fresh=True, own=NEW)
TENSOR = Nature(surely=True, fresh=True, own=NEW)
TRACED = Nature(own=NEW)
ARGUMENT = Nature(dtype=Dtype.WHOLE)  # of a function that is passed as a value
PARAMETER = PLAIN._replace(held=OUTSIDE, own=None)
EMPTY = PLAIN._replace(surely=True)  # of a list with no items


def either(a: Nature, b: Nature) -> Nature:
    if a == b and a.indices is None:
        return a
    fields = None
    if a.fields is not None or b.fields is not None:
        count = len(a.fields or b.fields or ())
        left, right = (n.fields or (n.item(),) * count for n in (a, b))
        fields = tuple(map(either, left, right)) if len(left) == len(right) else None
    return Nature(
        a.tensor or b.tensor,
        a.surely and b.surely,
        min(a.dtype, b.dtype),
        a.pair or b.pair,
        a.bare or b.bare,
        max(a.flat, b.flat),
        a.fresh and b.fresh,
        a.held | b.held,
        None if a.own is None or b.own is None else a.own | b.own,
        fields,
    )


def of_list(items: Iterable[Nature]) -> Nature:
    return reduce(either, items, EMPTY)._replace(own=NEW, indices=None)


def of_tuple(items: Iterable[Nature]) -> Nature:
    fields = tuple(item._replace(indices=None) for item in items)
    return of_list(item._replace(fields=None) for item in fields)._replace(fields=fields)


def of_items(xs: Typed) -> Nature:
    """That of an item of a list or tuple, or of a row of a tensor."""
    nature = xs.nature
    if isinstance(xs.type, Tensor):
        return nature.item()._replace(tensor=True, surely=True, bare=False)
    if isinstance(xs.type, Tuple):
        common = types.common(xs.type.items)
        each = (widened(nature.field(k), type, common) for k, type in enumerate(xs.type.items))
        return of_list(each).item(nature.held)
    return nature.item(nature.held - (nature.own or NEW))


def dtype_of(type: Type) -> Dtype:
    """That of a number, or of the numbers in a tensor or list."""
    while isinstance(type, Tensor | List):
        type = type.item
    if type == types.BOOL:
        return Dtype.MASK
    return Dtype.WHOLE if types.is_integer(type) and type != types.NEVER else Dtype.REAL


def widened(nature: Nature, source: Type, target: Type) -> Nature:
    """After a `source` is passed as a `target`, which in Python changes nothing."""
    if source == target:
        return nature
    if isinstance(source, Tuple) and isinstance(target, Tuple):
        before = nature.fields or (nature.item(),) * len(source.items)
        fields = tuple(map(widened, before, source.items, target.items))
        return nature._replace(dtype=of_tuple(fields).dtype, fields=fields)
    if isinstance(source, List) and isinstance(target, List):
        return widened(nature, source.item, target.item)
    if isinstance(source, Function) and isinstance(target, Function):
        return widened(nature, source.result, target.result)
    had = dtype_of(source)
    return nature._replace(dtype=min(nature.dtype, had)) if had < dtype_of(target) else nature


def narrowest(x: Typed) -> Dtype:
    """The narrowest dtype that it may have in PyTorch."""
    return min(x.nature.dtype, dtype_of(x.type))


def may_be_tensor(x: Typed) -> bool:
    return x.nature.tensor or types.holds(x.type, Tensor)


def is_tensor(x: Typed) -> bool:
    if isinstance(x.type, Tensor):
        return not x.nature.bare
    return x.nature.surely and types.is_number(x.type)


def is_pair(x: Typed) -> bool:
    """Whether Python may have the pair of `.max(dim)` where the spec has its values."""
    return x.nature.pair and (isinstance(x.type, Tensor) or types.is_number(x.type))


def values_of(x: Typed) -> Typed:
    return x.being(x.nature._replace(pair=False, indices=None))
