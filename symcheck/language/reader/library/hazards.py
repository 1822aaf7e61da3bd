"""The uses of a value in which Python would compute something else than the core does.

Each is refused, or limited to the runs in which the two agree. `ops/nature` tells them apart.
"""

from __future__ import annotations

from symcheck.language import core
from symcheck.language.errors import Misuse
from symcheck.language.ops import lists, nature, reductions, tensors, types
from symcheck.language.ops.builder import Builder, Typed, literal, tuple_of
from symcheck.language.ops.nature import (
    NEW,
    Dtype,
    is_pair,
    may_be_tensor,
    narrowest,
    values_of,
)
from symcheck.language.ops.sizes import Poly

PAIR = "in PyTorch `.max(dim)` and `.min(dim)` give a pair; write `.values` after them"
GENERATOR = "a generator cannot be used here; write a list, in `[...]`"
BARE = (
    "a sum of no tensors is the number 0 in Python, which has no shape; "
    "start the sum from a tensor, as in `sum(rows, zeros(d))`"
)


def refuse_pair(x: Typed) -> Typed:
    if is_pair(x):
        raise Misuse(PAIR)
    return x


def as_pair(b: Builder, x: Typed) -> Typed:
    """`x` as Python has it: with its indices, if it is the result of `.max(dim)`."""
    if x.nature.indices is None:
        return refuse_pair(x)
    indices = b.scoped(x.nature.indices.make).being(nature.TENSOR)
    if x.nature.own != NEW:
        indices = indices.being(indices.nature.item())
    return tuple_of([values_of(x), indices])


def check_operands(op: core.Op, x: Typed, y: Typed) -> None:
    """`+` joins two pairs, and `*` with an integer repeats one."""
    if op == "add":
        check_sum(x, y)
    for one, other in ((x, y), (y, x)):
        repeats = op == "mul" and narrowest(other) <= Dtype.WHOLE
        if is_pair(one) and (repeats or (op == "add" and is_pair(other))):
            raise Misuse(PAIR)


def check_sum(x: Typed, y: Typed) -> None:
    if narrowest(x) == narrowest(y) == Dtype.MASK and (may_be_tensor(x) or may_be_tensor(y)):
        raise Misuse(
            "`+` on two bool tensors is `or` in PyTorch; write `a | b`, or to count them "
            "`a.long() + b.long()` or `int(a) + int(b)`"
        )


def check_exponent(b: Builder, base: Typed, exponent: Typed) -> None:
    """`2 ** tensor(-1)` is 0."""
    item = exponent.entry_type
    is_whole = max(narrowest(base), narrowest(exponent)) <= Dtype.WHOLE
    if (
        is_whole
        and may_be_tensor(exponent)
        and types.is_number(item)
        and not types.is_natural(item)
    ):
        natural = reductions.fold(b, "all", tensors.compare(b, ">=", exponent, literal(0)))
        b.model(natural.expr, "PyTorch rounds a negative power of integers; use `.float()`")


def check_stored(x: Typed, value: Typed) -> None:
    """A tensor keeps its dtype when `value` is written into it."""
    needed = nature.dtype_of(value.type)
    if isinstance(value.expr, core.Const) and value.expr.value % 1 == 0:
        needed = Dtype.MASK if value.expr.value in (0, 1) else Dtype.WHOLE
    if narrowest(x) < needed:
        kind = "bool" if narrowest(x) == Dtype.MASK else "integer"
        raise Misuse(f"PyTorch would round this value to fit a tensor of {kind}s; use `.float()`")


def rules_out(b: Builder, count: Poly) -> bool:
    """Whether a sum of `count` tensors can be taken to have their shape, as `sum(rows)[0]` needs.

    That is so in a narrow reading (see `Builder`), which draws no verdict where `count` is 0."""
    b.could_narrow = True
    if b.is_narrow:
        some = core.Prim("lt", (core.Const(0), count.expr()))
        b.model(some, "a sum of no tensors is the number 0 in Python; assume that there is one")
    return b.is_narrow


def refuse_generator(value: Typed) -> Typed:
    if lists.is_generator(value):
        raise Misuse(GENERATOR)
    return value
