"""What rewritten code calls, and the built-in functions that consume a loop."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from types import BuiltinMethodType, FunctionType, MethodType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import torch

from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import ONE

from ..tracing.functions import standins
from ..tracing.values.scalars import SYMBOLS
from . import sources
from .general import stepped
from .joins import stack
from .series import Growing, Series, Steps, integer, run_of, steps_of
from .sites import sites


class Generated(NamedTuple):
    """A generator expression. With more clauses, each of its items is another of these."""

    source: Any
    over: Callable[[Any], Iterator[Any]]
    is_nested: bool

    def items(self) -> Iterator[Any]:
        items = self.over(self.source)
        return (each for inner in items for each in inner.items()) if self.is_nested else items


def feed(source: Any, sink: Callable[[Any], object]) -> None:
    """Calls `sink` on each item, in a loop that may be over a size."""
    is_generated = type(source) is Generated

    def step(item: Any) -> None:
        for each in source.over([item]) if is_generated else [item]:
            feed(each, sink) if is_generated and source.is_nested else sink(each)

    for item in Hooks.loop(source.source if is_generated else source, step, (), ()):
        step(item)


def _is_plain(source: Any) -> bool:
    if type(source) is Generated:
        return not source.is_nested and _is_plain(source.source)
    return steps_of(source) is None


def _reduced(join: Callable[[Any, Any], Any], source: Any, start: Any) -> Any:
    held = SimpleNamespace(value=start)
    feed(source, lambda item: setattr(held, "value", join(held.value, item)))
    return held.value


def _sum(source: Any, /, start: Any = 0) -> Any:
    return NotImplemented if _is_plain(source) else _reduced(operator.add, source, start)


def _prod(source: Any, /, *, start: Any = 1) -> Any:
    return NotImplemented if _is_plain(source) else _reduced(operator.mul, source, start)


def _best(beats: Callable[[Any, Any], Any], *args: Any, **options: Any) -> Any:
    if len(args) != 1 or options or _is_plain(args[0]):
        return NotImplemented
    best = _reduced(lambda old, new: new if old is None or beats(new, old) else old, args[0], None)
    return max(()) if best is None else best


def _settled_by(decisive: bool, source: Any) -> Any:
    """`any` or `all`. Items after the deciding one are computed too, which can only add faults."""
    if steps_of(source.source if type(source) is Generated else source) is None:
        return NotImplemented
    held = SimpleNamespace(count=0)
    feed(source, lambda item: setattr(held, "count", held.count + (bool(item) == decisive)))
    return bool(held.count > 0) == decisive


def _collected(kind: type, *args: Any) -> Any:
    if len(args) != 1 or _is_plain(args[0]):
        return NotImplemented
    if isinstance(args[0], Series):
        items = Growing(args[0].runs)
    else:
        items = Growing(())
        feed(args[0], items.append)
    if all(run.length is ONE for run in items.runs):
        return kind(iter(items))
    return items if kind is list else Series(items.runs, tuple)


def _tensor(function: Callable[..., Any], *args: Any, **settings: Any) -> Any:
    """`torch.tensor` of numbers that a loop gave. The first one shows what type it has."""
    if not args or not isinstance(args[-1], Series) or not args[-1].runs:
        return NotImplemented
    firsts = [run.item(run.length - 1) for run in args[-1].runs]
    if not all(isinstance(each, (int, float, *SYMBOLS, torch.Tensor)) for each in firsts):
        return NotImplemented
    model = function(*args[:-1], firsts, **settings)
    if model.dim() != 1:
        return NotImplemented
    entries = Growing(())
    feed(args[-1], lambda item: entries.append(function(*args[:-1], [item], dtype=model.dtype)[0]))
    return stack(entries).requires_grad_(model.requires_grad)


_STAND_INS: dict[object, Callable[..., Any]] = {
    range: sources.range_,
    zip: sources.zip_,
    enumerate: sources.enumerate_,
    reversed: sources.reversed_,
    map: sources.map_,
    len: sources.len_,
    sum: _sum,
    math.prod: _prod,
    max: partial(_best, operator.gt),
    min: partial(_best, operator.lt),
    any: partial(_settled_by, True),
    all: partial(_settled_by, False),
    list: partial(_collected, list),
    tuple: partial(_collected, tuple),
    torch.split: sources.split,
    torch.chunk: sources.chunk,
    torch.unbind: sources.unbind,
    torch.tensor: partial(_tensor, torch.tensor),
    torch.as_tensor: partial(_tensor, torch.as_tensor),
}
_BY_IDENTITY = {id(function): stand_in for function, stand_in in _STAND_INS.items()}
_METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sources, name) for name in ("split", "chunk", "unbind", "tolist")},
    "new_tensor": partial(_tensor, torch.Tensor.new_tensor),
}


def _stand_in(function: Any) -> Callable[..., Any] | None:
    is_method = isinstance(function, BuiltinMethodType | MethodType)
    if is_method and isinstance(function.__self__, torch.Tensor) and function.__name__ in _METHODS:
        return partial(_METHODS[function.__name__], function.__self__)
    is_len = type(function) is FunctionType and function.__globals__ is vars(standins)
    return _BY_IDENTITY.get(id(len if is_len and "len" in function.__name__ else function))


class Hooks:
    generated = Generated

    @staticmethod
    def loop(
        source: Any, step: Callable[[Any], None], unread: tuple[str, ...], left: tuple[str, ...]
    ) -> Any:
        steps = steps_of(source)
        return source if steps is None else _alone(steps, step, unread, left)

    @staticmethod
    def leaves(word: str) -> NoReturn:
        unsupported(f"`{word}`")

    @staticmethod
    def listed(items: Any, site: str) -> Any:
        if type(items) is not list:
            return items
        if site in sites.get().growing:
            return Growing(()) + items
        sites.get().made[id(items)] = items, site
        return items

    @staticmethod
    def repeated(left: Any, right: Any) -> Any:
        match (left, right) if type(left) is list else (right, left):
            case [int() | float() | torch.SymInt() | torch.SymFloat() as item], torch.SymInt() as n:
                return Growing(run_of(integer(n), lambda _step: item))
        return left * right

    @staticmethod
    def collected(source: Generated) -> Any:
        return Hooks.callee(list)(source)

    @staticmethod
    def callee(function: Any) -> Callable[..., Any]:
        stand_in = _stand_in(function)

        def call(*args: Any, **kwargs: Any) -> Any:
            result = stand_in(*args, **kwargs) if stand_in else NotImplemented
            if result is not NotImplemented:
                return result
            plain = (each.items() if type(each) is Generated else each for each in args)
            return function(*plain, **kwargs)

        return call


def _alone(
    steps: Steps, step: Callable[[Any], None], unread: tuple[str, ...], left: tuple[str, ...]
) -> Iterator[Any]:
    """Runs the general steps, and gives the items that the loop must run by itself."""
    runs, watch = steps.taken()
    for run in runs:
        for item in stepped(run, step, unread, left):
            yield item
            watch()
        watch()
    steps.finish()
