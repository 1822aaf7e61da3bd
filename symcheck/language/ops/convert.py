"""Passing a value as a type: what is an error, and what is checked during the run."""

from __future__ import annotations

from collections.abc import Sequence

from symcheck.language import core
from symcheck.language.errors import Misuse, count
from symcheck.language.ops import nature, types
from symcheck.language.ops.builder import Builder, Region, Typed, at, field, literal, shape
from symcheck.language.ops.sizes import Poly
from symcheck.language.ops.types import BOOL, NAT, REAL, Fin, Function, List, Tensor, Tuple, Type


class _Mismatch(Exception):
    pass


def convert(b: Builder, value: Typed, target: Type, what: str = "the value") -> Typed:
    """`value` as a `target`. `what` names it in messages, as in "argument `x` of `f`"."""
    try:
        converted = _convert(b, value, target, what)
        if converted is value:
            return value
        return converted.being(nature.widened(value.nature, value.type, target))
    except _Mismatch as mismatch:
        wanted, found = types.show(target), types.show(value.type)
        message = f"{what} must be {wanted}, not {found}"
        inner_found, inner_wanted = map(types.show, mismatch.args)
        if inner_found == inner_wanted:
            message += f": these are two different types named {inner_found}"
        elif wanted == found:
            message = f"{what} must hold {inner_wanted} where it holds {inner_found}"
        elif isinstance(target, Tensor) and isinstance(value.type, List):
            message += "; `tensor(...)` makes one"
        elif isinstance(target, List) and isinstance(value.type, Tensor):
            message += "; `list(...)` makes one"
        elif isinstance(target, Tensor) and mismatch.args == (value.type, target):
            axes = count(len(target.shape), "axis", "axes")
            message = f"{what} must be a tensor with {axes}, not {found}"
        elif types.is_number(target) and isinstance(value.type, Tensor):
            message += "; for each entry, write `tensor([f(v) for v in x])`"
        raise Misuse(message) from None


def unify(b: Builder, values: Sequence[Typed]) -> tuple[list[Typed], Type]:
    """The values in the least type that holds them all. Nothing is evaluated yet."""
    common = types.common(value.type for value in values)

    def widen(value: Typed) -> Typed:
        with Region(b) as region:
            widened = convert(b, value, common)
        is_same = widened.expr is value.expr and not region.steps
        return value.being(widened.nature) if is_same else region.close(widened)

    return [widen(value) for value in values], common


def choose(b: Builder, condition: core.Expr, then: Typed, otherwise: Typed) -> Typed:
    """Evaluates one of two values."""
    (then, otherwise), common = unify(b, (then, otherwise))
    either = nature.either(then.nature, otherwise.nature)
    return Typed(core.If(condition, then.expr, otherwise.expr), common, nature=either)


def within(value: Typed, bound: Poly) -> bool:
    """Whether an integer is certainly from 0 up and below `bound`."""
    if isinstance(value.type, Fin) and (bound - value.type.size).natural():
        return True
    size = value.size
    return size is not None and size.natural() and (bound - size).positive()


def in_range(value: Typed, bound: Poly) -> core.Expr:
    """The condition that a shared integer is from 0 up and below `bound`."""
    below = core.Prim("lt", (value.expr, bound.expr()))
    if types.is_natural(value.type):
        return below
    return core.Prim("and", (core.Prim("le", (core.Const(0), value.expr)), below))


def _convert(b: Builder, value: Typed, target: Type, what: str) -> Typed:
    source = value.type
    if source == target:
        return value
    if source == types.NEVER:
        return Typed(value.expr, target)
    if types.is_number(source) and types.is_number(target):
        return _number(b, value, target, what)
    if isinstance(source, List) and isinstance(target, List):
        return _list(b, value, source, target, what)
    if isinstance(source, Tuple) and isinstance(target, Tuple) and types.alike(source, target):
        if all(_is_free(b, s, t, what) for s, t in zip(source.items, target.items, strict=True)):
            return Typed(value.expr, target, pure=value.pure)
        value = b.share(value)
        items = [_convert(b, field(value, i), t, what) for i, t in enumerate(target.items)]
        return Typed(core.TupleOf(tuple(item.expr for item in items)), target)
    match source, target:
        case Tensor(shape=found), Tensor(shape=wanted) if len(found) == len(wanted):
            return _tensor(b, value, source, target, what)
        case Function(params=taken), Function(params=given) if len(taken) == len(given):
            return _function(b, value, source, target, what)
    raise _Mismatch(source, target)


def _is_free(b: Builder, source: Type, target: Type, what: str) -> bool:
    """Whether every `source` is a `target` as it stands."""
    if source == target:
        return True
    if (source, target) not in b.free:
        with Region(b) as region:
            probe = b.variable(b.fresh(), source)
            is_same = _convert(b, probe, target, what).expr is probe.expr
        b.free[source, target] = is_same and not region.steps
    return b.free[source, target]


def _number(b: Builder, value: Typed, target: Type, what: str) -> Typed:
    if target in (BOOL, types.NEVER) or value.type == REAL:
        raise _Mismatch(value.type, target)
    if value.type == BOOL and isinstance(value.expr, core.Const):
        value = literal(int(value.expr.value))
    elif value.type == BOOL:
        value = Typed(core.Prim("add", (value.expr,)), NAT)
    if isinstance(target, Fin) and not within(value, target.size):
        value = b.share(value)
        reason = f"{what} is {{}}, which is outside Fin[{{}}]"
        b.require(in_range(value, target.size), reason, value.expr, target.size.expr())
    elif target == NAT and value.type == types.INT and not (value.size and value.size.natural()):
        value = b.share(value)
        condition = core.Prim("le", (core.Const(0), value.expr))
        b.require(condition, f"{what} is {{}}, which is not a Nat", value.expr)
    return Typed(value.expr, target, None if target == REAL else value.size, value.pure)


def _list(b: Builder, value: Typed, source: List, target: List, what: str) -> Typed:
    result = List(target.item, source.length, target.kind)
    what = f"an item of {what}"
    if _is_free(b, source.item, target.item, what):
        return Typed(value.expr, result, pure=value.pure)

    def item(part: Typed) -> core.Expr:
        return b.scoped(lambda: _convert(b, part, target.item, what)).expr

    if value.parts is not None and isinstance(value.expr, core.ListOf):
        return Typed(core.ListOf(tuple(map(item, value.parts))), result)
    name = b.fresh()
    loop = core.For(name, value.expr)
    return Typed(core.Comprehension((loop,), item(b.variable(name, source.item))), result)


def _tensor(b: Builder, value: Typed, source: Tensor, target: Tensor, what: str) -> Typed:
    entry = f"an entry of {what}"
    is_free = _is_free(b, source.item, target.item, entry)
    pairs = list(zip(source.shape, target.shape, strict=True))
    result = Tensor(target.item, tuple(s if t is None else t for s, t in pairs))
    if is_free and result.shape == source.shape:
        return Typed(value.expr, result, pure=value.pure)
    value = b.share(value)
    for axis, (found, wanted) in enumerate(zip(shape(value), target.shape, strict=True)):
        if wanted is not None:
            b.require_equal(
                found, wanted, f"axis {axis} of {what} has size {{}}, but must have {{}}"
            )
    if not is_free:
        value = b.build(shape(value), lambda ix: _convert(b, at(value, ix), target.item, entry))
    return Typed(value.expr, result)


def _function(b: Builder, value: Typed, source: Function, target: Function, what: str) -> Typed:
    argument, result = f"an argument of {what}", f"the result of {what}"
    pairs = zip(target.params, source.params, strict=True)
    takes_all = all(_is_free(b, given, taken, argument) for given, taken in pairs)
    if takes_all and _is_free(b, source.result, target.result, result):
        return Typed(value.expr, target, pure=value.pure)
    function = b.share(value).expr

    def body(args: list[Typed]) -> Typed:
        given = zip(args, source.params, strict=True)
        passed = tuple(_convert(b, arg, taken, argument).expr for arg, taken in given)
        return _convert(
            b, Typed(core.Apply(function, passed), source.result), target.result, result
        )

    return Typed(b.function(target.params, body).expr, target)
