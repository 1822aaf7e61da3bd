"""Runs a model on whole tensors at once. Entry by entry, a layer of real width would take minutes.

Each loop's index is a range along an axis of its own, counted from the right, so a value is a
tensor that broadcasts over the loops around it."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor

from symcheck.language import core

from ..kernels import in_floats
from ..standalone import runtime
from .source import NotRunnable

_MOST_ENTRIES = 1 << 26  # of one value
_FOLDED: dict[str, Callable[..., Tensor]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "min": torch.minimum,
    "max": torch.maximum,
    "pow": torch.pow,
    "lt": operator.lt,
    "le": operator.le,
    "eq": operator.eq,
    "div": lambda a, b: a.double() / b,
    "floordiv": lambda a, b: a // torch.where(b == 0, 1, b),
    "mod": lambda a, b: a % torch.where(b == 0, 1, b),
}
_ON_REALS = ("sqrt", "exp", "log", "sin", "cos", "erf", "asin")
_REDUCTIONS: dict[str, tuple[Callable[..., Tensor], Any]] = {  # each with its neutral item
    "sum": (torch.sum, 0),
    "prod": (torch.prod, 1),
    "any": (torch.any, False),
    "all": (torch.all, True),
    "max": (torch.amax, -math.inf),
    "min": (torch.amin, math.inf),
    "argmax": (torch.argmax, -math.inf),
}


class _Scope(NamedTuple):
    values: Mapping[str, Any]
    loops: tuple[int, ...] = ()  # the length of each loop around, the outermost last
    live: Tensor | bool = True  # where the expression is really evaluated

    def bound(self, name: str, value: Any) -> _Scope:
        return self._replace(values={**self.values, name: value})

    def where(self, condition: Tensor) -> _Scope:
        return self._replace(live=condition & self.live)

    def loop(self, name: str, count: Any) -> _Scope:
        if count.dim():
            raise NotRunnable
        loops = (max(0, int(count)), *self.loops)
        if math.prod(loops) > _MOST_ENTRIES:
            raise NotRunnable
        index = torch.arange(loops[0]).view(loops[0], *[1] * len(self.loops))
        return self.bound(name, index)._replace(loops=loops)


def value_of(model: core.Definition, args: Sequence[Any], hidden: Sequence[Tensor | None]) -> Any:
    """As `runtime` holds it. Raises `AssertionError` where it is undefined, and `NotRunnable`."""
    given = [_tensor(runtime.tensor_of(arg)) for arg in args]
    values = dict(zip(model.params, (*given, *(_tensor(each) for each in hidden)), strict=True))

    def plain(value: Any) -> Any:
        if isinstance(value, Tensor):
            return runtime.plain(value)
        return type(value)(map(plain, value))

    return plain(_value(model.body, _Scope(values)))


def _tensor(value: Any) -> Tensor:
    if isinstance(value, Tensor):
        return value.double() if value.is_floating_point() else value
    is_whole = isinstance(value, int)
    return torch.tensor(value) if is_whole else torch.tensor(float(value or 0), dtype=torch.float64)


def _value(node: core.Expr, scope: _Scope) -> Any:
    match node:
        case core.Const(value):
            return _tensor(value)
        case core.Var(name):
            return scope.values[name]
        case core.Prim(op, args):
            return _primitive(op, args, scope)
        case core.If(condition, then, otherwise):
            test = _value(condition, scope).bool()
            if not test.dim():
                return _value(then if test else otherwise, scope)
            branches = _value(then, scope.where(test)), _value(otherwise, scope.where(~test))
            return torch.where(test, *branches)
        case core.Block(steps, result):
            for step in steps:
                scope = _step(step, scope)
            return _value(result, scope)
        case core.TupleOf(items) | core.ListOf(items):
            return tuple(_value(item, scope) for item in items)
        case core.Field(source, index):
            return _value(source, scope)[index]
        case core.At(source, indices) | core.Apply(source, indices):
            return _entries(_value(source, scope), [_value(each, scope) for each in indices])
        case core.Build(shape, indices, entry) if not scope.loops:
            for name, extent in reversed(list(zip(indices, shape, strict=True))):
                scope = scope.loop(name, _value(extent, scope))
            return _value(entry, scope).expand(scope.loops)
        case core.Reduce(op, core.Comprehension(clauses, item)):
            return _reduced(op, clauses, item, scope)
        case core.Opaque(_, kernel, options, args, _, shape) if not scope.loops:
            sizes = [int(_value(extent, scope)) for extent in shape]
            operands = (runtime.plain(_value(arg, scope)) for arg in args)
            return _tensor(runtime.tensor_of(in_floats(kernel, options, sizes, *operands)))
    raise NotRunnable


def _step(step: core.Step, scope: _Scope) -> _Scope:
    if isinstance(step, core.Let):
        return scope.bound(step.name, _value(step.value, scope))
    if isinstance(step, core.Require | core.Modelled):
        fails = ~_value(step.condition, scope).bool() & scope.live
        runtime.require(0 in scope.loops or not fails.any(), step.reason)
    return scope


def _entries(source: Any, position: list[Tensor]) -> Tensor:
    """An index may be out of range where the value is not live."""
    if not isinstance(source, Tensor):
        raise NotRunnable
    position = position[len(position) - source.dim() :]
    if not source.numel():
        return source.new_zeros(())
    return source[tuple(i.long().clamp(0, n - 1) for i, n in zip(position, source.shape))]


def _number(value: Tensor) -> Tensor:
    return value.long() if value.dtype is torch.bool else value


def _primitive(op: str, args: Sequence[core.Expr], scope: _Scope) -> Tensor:
    if op in ("and", "or"):
        open_ = torch.tensor(True)  # where no operand has decided yet
        for arg in args:
            open_ = open_ & (_value(arg, scope.where(open_)).bool() == (op == "and"))
        return open_ if op == "and" else ~open_
    values = [_number(_value(arg, scope)) for arg in args]
    if op in _FOLDED:  # small operands first, so that few products are large
        ordered = sorted(values, key=Tensor.numel) if op in ("add", "mul") else values
        return reduce(_FOLDED[op], ordered)
    if op == "pi":
        return _tensor(math.pi)
    if op == "not":
        return values[0] == 0
    if op in (*_ON_REALS, "neg", "abs", "floor"):
        result: Tensor = getattr(torch, op)(values[0].double() if op in _ON_REALS else values[0])
        return result.long() if op == "floor" else result
    raise NotRunnable


def _reduced(op: str, clauses: Sequence[Any], item: core.Expr, scope: _Scope) -> Tensor:
    depth, chosen = len(scope.loops), None
    for clause in clauses:
        if isinstance(clause, core.For) and isinstance(clause.source, core.Range):
            scope = scope.loop(clause.name, _value(clause.source.count, scope))
        elif isinstance(clause, core.When):
            test = _value(clause.condition, scope).bool()
            chosen, scope = test if chosen is None else chosen & test, scope.where(test)
        else:
            raise NotRunnable
    fold, neutral = _REDUCTIONS[op]
    items = _value(item, scope)
    items = items if op in ("any", "all") else _number(items)
    items = items if chosen is None else torch.where(chosen, items, _tensor(neutral))
    inner = scope.loops[: len(scope.loops) - depth]
    outer = (*[1] * depth, *items.shape)[len(items.shape) :]
    if 0 in inner:
        return _tensor(neutral)
    return fold(items.expand(*inner, *outer).flatten(0, len(inner) - 1), 0)
