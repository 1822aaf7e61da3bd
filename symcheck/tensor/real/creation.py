"""Operations that make a tensor from sizes and scalars."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..symbolic import numbers
from ..symbolic.arrays import Array, Operand, array, build
from ..symbolic.cases import Refused, check, decide, unsupported
from ..symbolic.scalars import and_, at_most, equal, floor_of_ratio, is_nonnegative
from ..symbolic.terms import FALSE, ONE, ZERO, SymTerm
from .registry import RULES, rule


@rule("full")
def full(shape: Sequence[SymTerm], value: Operand) -> Array:
    check(and_(*map(is_nonnegative, shape)), "a size is negative")
    return Array(tuple(shape), array(value).entry)


@rule("full_like")
def full_like(x: Array, value: Operand) -> Array:
    return full(x.shape, value)


@rule("new_full")
def new_full(_x: Array, shape: Sequence[SymTerm], value: Operand) -> Array:
    return full(shape, value)


UNSET = numbers.unmodelled("reading an entry of `empty` that was never set")

for _name, _value in (("zeros", 0), ("ones", 1), ("empty", UNSET)):
    RULES[_name] = partial(full, value=_value)
    RULES[f"{_name}_like"] = partial(full_like, value=_value)
    RULES[f"new_{_name}"] = partial(new_full, value=_value)

RULES["zero"] = RULES["zeros_like"]


@rule("new_empty_strided")
def new_empty_strided(_x: Array, shape: Sequence[SymTerm], _strides: Sequence[SymTerm]) -> Array:
    return full(shape, UNSET)


@rule("scalar_tensor")
def scalar_tensor(value: Array) -> Array:
    return value


@rule("eye")
def eye(rows: SymTerm, columns: SymTerm | None = None) -> Array:
    return build(full((rows, columns or rows), 0).shape, lambda i: equal(*i))


@rule("arange.default")
def arange_below(end: Array) -> Array:
    return arange(array(ZERO), end)


@rule("arange")
def arange(start: Array, end: Array, step: Array | None = None) -> Array:
    step = step or array(ONE)
    steps = ((end - start) / step).entry
    length = floor_of_ratio(-steps.term)
    if length is None or steps.bad is not FALSE:
        unsupported("`arange` with these bounds")
    if not decide(at_most(ZERO, steps.term)):
        raise Refused("the bounds do not agree with the sign of the step")
    return build([-length], lambda i: start.entry + step.entry * i[0])


@rule("linspace")
def linspace(start: Array, end: Array, steps: int) -> Array:
    step = (end - start) / max(1, steps - 1)
    return build([ONE * steps], lambda i: start.entry + step.entry * i[0])
