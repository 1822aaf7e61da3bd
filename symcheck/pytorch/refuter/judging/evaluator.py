"""Runs a claim on enclosures, with whole loops at once, so that it keeps up with the real code.

Inside a loop that is run at once, each number is a tensor with an axis for each loop around it,
the innermost first. A loop that cannot be run so, or in which something may be undefined, is run
again step by step.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, reduce
from itertools import product
from typing import Any

import torch
from torch import Tensor

from symcheck.language import core
from symcheck.refute.inputs.survey import mentions

from . import enclosures as e
from .enclosures import Enclosure, Undecided
from .operations import (
    DOMAINS,
    OPERATIONS,
    Enclosed,
    Grid,
    StepByStep,
    folded,
    stacked,
    whole_quotient,
)

MOST_STEPS = 30_000
MOST_ENTRIES = 1 << 25
_GREATEST_EXPONENT = 64

Variables = Mapping[str, Enclosed]


class Unmet(Exception):
    """The hypothesis of this name is false."""


class Fails(Exception):
    is_rejection = False  # whether it is the code's own `raise` or `assert`

    def __init__(self, kind: str, message: str, place: core.Place | None) -> None:
        self.kind, self.message, self.place = kind, message, place


class _Index(Enclosure):
    """A loop's variable. Reading a whole axis with it needs no tensor of positions."""

    def __init__(self, level: int, count: int) -> None:
        self.level, self.count = level, count

    @cached_property
    def low(self) -> Tensor:  # type: ignore[override]
        return torch.arange(self.count).reshape(self.count, *[1] * self.level)

    @property
    def high(self) -> Tensor:  # type: ignore[override]
        return self.low


class Evaluator:
    """One run. `call` gives the value of a traced call, from the values of its arguments."""

    def __init__(
        self, call: Callable[[core.Traced, list[Enclosed]], Enclosed], asserts: bool
    ) -> None:
        self.call, self.asserts = call, asserts
        self.loops: list[int] = []
        self.active: Tensor | None = None  # where the loops' present branch may be taken
        self.is_sure = True  # whether the present branch is known to be taken
        self.steps = 0
        self.is_open = False  # whether an assertion was too close to tell
        self.closeness = -math.inf  # of the assertions to failing, from -1 to 0
        self.held: list[str] = []
        self.shown: dict[
            str, tuple[core.Shown, Enclosed]
        ] = {}  # the last comparison, and its sides
        self._is_asserting = False

    def of(self, node: core.Expr, scope: Variables) -> Enclosed:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise Undecided("the claim itself takes too long to run")
        return getattr(self, f"_{type(node).__name__.lower()}")(node, scope)

    def integer(self, value: Enclosure) -> int:
        if value.low.numel() != 1:
            raise StepByStep
        if not value.is_exact:
            raise Undecided("an integer is not known exactly")
        return int(value.low.item())

    def require(self, holds: Enclosure, reason: str, place: core.Place | None) -> None:
        if (holds.low if self.active is None else holds.low | ~self.active).all():
            return
        if self.loops:
            raise StepByStep
        if holds.high or not self.is_sure:
            raise Undecided(f"it is too close to tell whether {reason}")
        raise Fails("undefined", reason, place)

    @contextmanager
    def _where(self, test: Enclosure) -> Iterator[None]:
        saved = self.active, self.is_sure
        if self.loops:
            self.active = test.high if self.active is None else self.active & test.high
        else:
            self.is_sure &= bool(test.low)
        try:
            yield
        finally:
            self.active, self.is_sure = saved

    # Steps.

    def _block(self, node: core.Block, scope: Variables) -> Enclosed:
        scope = dict(scope)
        for step in node.steps:
            match step:
                case core.Let(name, value):
                    scope[name] = self.of(value, scope)
                case core.Require(condition, reason, place):
                    self.require(self.of(condition, scope), reason.replace("{}", "this"), place)
                case core.Modelled(condition, reason) if not self.of(condition, scope).low.all():
                    raise Undecided(reason)
                case core.Assume():
                    self._assume(step, scope)
                case core.Assert():
                    self._assert(step, scope)
        return self.of(node.result, scope)

    def _assume(self, step: core.Assume, scope: Variables) -> None:
        try:
            holds = self.of(step.condition, scope).low
        except Fails:
            if not step.is_filter:
                raise
            holds = False
        if not holds:
            raise Unmet(step.name)
        self.held.append(step.name)

    def _assert(self, step: core.Assert, scope: Variables) -> None:
        self._is_asserting, self.shown = True, {}
        holds = self.of(step.condition, scope)
        self._is_asserting = False
        if (
            not self.asserts
            or (holds.low if self.active is None else holds.low | ~self.active).all()
        ):
            return
        if self.loops:
            raise StepByStep
        if not holds.high and self.is_sure:
            raise Fails("assertion", "", step.place)
        self.is_open = True

    # Plain nodes.

    def _const(self, node: core.Const, _: Variables) -> Enclosed:
        return e.of(node.value)

    def _var(self, node: core.Var, scope: Variables) -> Enclosed:
        return scope[node.name]

    def _shown(self, node: core.Shown, scope: Variables) -> Enclosed:
        value = self.of(node.value, scope)
        if not self.loops:
            self.shown[node.role] = node, value
        return value

    def _tupleof(self, node: core.TupleOf, scope: Variables) -> Enclosed:
        return tuple(self.of(item, scope) for item in node.items)

    def _field(self, node: core.Field, scope: Variables) -> Enclosed:
        return self.of(node.source, scope)[node.index]

    def _listof(self, node: core.ListOf, scope: Variables) -> Enclosed:
        return [self.of(item, scope) for item in node.items]

    def _range(self, node: core.Range, scope: Variables) -> Enclosed:
        count = self.integer(self.of(node.count, scope))
        if count > MOST_STEPS:
            raise Undecided("the claim itself takes too long to run")
        return [Enclosure(each) for each in torch.arange(max(count, 0))]

    def _concat(self, node: core.Concat, scope: Variables) -> Enclosed:
        return [item for part in node.parts for item in self.of(part, scope)]

    def _comprehension(self, node: core.Comprehension, scope: Variables) -> Enclosed:
        return list(self._items(node.clauses, node.item, scope))

    def _items(
        self, clauses: Sequence[Any], item: core.Expr, scope: Variables
    ) -> Iterator[Enclosed]:
        match clauses:
            case []:
                yield self.of(item, scope)
            case [core.For(name, source), *rest]:
                for each in self.of(source, scope):
                    yield from self._items(rest, item, {**scope, name: each})
            case [core.Let(name, value), *rest]:
                yield from self._items(rest, item, {**scope, name: self.of(value, scope)})
            case [core.When(condition), *rest] if self.integer(self.of(condition, scope)):
                yield from self._items(rest, item, scope)

    def _scan(self, node: core.Scan, scope: Variables) -> Enclosed:
        states = [self.of(node.start, scope)]
        for index in self._range(core.Range(node.count), scope):
            states.append(self.of(node.step, {**scope, node.index: index, node.state: states[-1]}))
        return states

    def _size(self, node: core.Size, scope: Variables) -> Enclosed:
        source = self.of(node.source, scope)
        return e.of(source.shape[node.axis] if isinstance(source, Grid) else len(source))

    def _lambda(self, node: core.Lambda, scope: Variables) -> Enclosed:
        return lambda *args: self.of(node.body, {**scope, **dict(zip(node.params, args))})

    def _apply(self, node: core.Apply, scope: Variables) -> Enclosed:
        return self.of(node.function, scope)(*(self.of(arg, scope) for arg in node.args))

    def _call(self, node: core.Call, scope: Variables) -> Enclosed:
        args = [self.of(arg, scope) for arg in node.args]
        return self.of(node.definition.body, dict(zip(node.definition.params, args, strict=True)))

    def _quantifier(self, *_: object) -> Enclosed:
        raise Undecided("a quantifier cannot be run")

    def _traced(self, node: core.Traced, scope: Variables) -> Enclosed:
        if self.loops:
            raise StepByStep
        args = [self.of(arg, scope) for arg in node.args]
        try:
            return self.call(node, args)
        except Fails:
            if self.is_sure:
                raise
        raise Undecided("it is too close to tell whether a call is made")

    def _if(self, node: core.If, scope: Variables) -> Enclosed:
        test = self.of(node.condition, scope)
        if test.low.all() or not test.high.any():
            return self.of(node.then if test.low.all() else node.otherwise, scope)
        with self._where(test):
            then = self.of(node.then, scope)
        with self._where(e.negation(test)):
            otherwise = self.of(node.otherwise, scope)
        if isinstance(then, Enclosure):
            return e.chosen(test, then, otherwise)
        raise StepByStep if self.loops else Undecided("a condition is too close to tell")

    # Tensors and loops.

    def _at_once(self, counts: Mapping[str, int], body: core.Expr, scope: Variables) -> Enclosure:
        """The body at every index, with these loops' axes first, in their order."""
        outer = self.loops
        self.loops = [*outer, *reversed(list(counts.values()))]
        try:
            if math.prod(self.loops) > MOST_ENTRIES:
                raise Undecided("the claim itself needs too much memory")
            levels = range(len(self.loops) - 1, len(outer) - 1, -1)
            indices = {name: _Index(level, n) for level, (name, n) in zip(levels, counts.items())}
            found: Enclosure = self.of(body, {**scope, **indices})
        finally:
            self.loops = outer

        def spread(x: Tensor) -> Tensor:
            x = x.reshape([1] * (len(counts) + len(outer) - x.dim()) + list(x.shape))
            return x.expand(*counts.values(), *x.shape[len(counts) :])

        return found.map(spread)

    def _build(self, node: core.Build, scope: Variables) -> Enclosed:
        shape = [self.integer(self.of(size, scope)) for size in node.shape]
        if 0 in shape:
            return Grid(
                Enclosure(torch.zeros(shape + [1] * len(self.loops), dtype=torch.bool)), len(shape)
            )
        try:
            return Grid(
                self._at_once(dict(zip(node.indices, shape)), node.entry, scope), len(shape)
            )
        except StepByStep:
            if self.loops:
                raise
        positions = (dict(zip(node.indices, map(e.of, at))) for at in product(*map(range, shape)))
        entries = stacked([self.of(node.entry, {**scope, **at}) for at in positions])
        return Grid(entries.map(lambda x: x.reshape(shape)), len(shape))

    def _reduce(self, node: core.Reduce, scope: Variables) -> Enclosed:
        clauses, op = node.over.clauses, node.op
        ranges = [
            c for c in clauses if isinstance(c, core.For) and isinstance(c.source, core.Range)
        ]
        is_box = len(ranges) == len(clauses) and not (
            len(ranges) > 1 and any(mentions(c.source) & {c.name for c in ranges} for c in ranges)
        )
        if is_box and op not in ("prod", "argmax"):
            try:
                counts = {c.name: self.integer(self.of(c.source.count, scope)) for c in ranges}  # type: ignore[union-attr]
                if min(counts.values()) > 0:
                    return folded(op, self._at_once(counts, node.over.item, scope), len(counts))
            except StepByStep:
                if self.loops:
                    raise
        items = self._items(clauses, node.over.item, scope)
        if op in ("all", "any"):
            return self._connected(op == "all", items)
        found = list(items)
        if op in ("sum", "prod"):
            return reduce(e.add if op == "sum" else e.multiply, found, e.of(int(op == "prod")))
        self.require(e.of(bool(found)), f"`{op}` is taken of nothing", node.place)
        return folded(op, stacked(found), 1)

    def _connected(self, is_all: bool, items: Iterator[Enclosure]) -> Enclosure:
        """`and` or `or`, which stop at an item that decides them."""
        result = e.of(is_all)
        while (going := result if is_all else e.negation(result)).high.any():
            with self._where(going):
                item = next(items, None)
            if item is None:
                break
            result = e.both(torch.logical_and if is_all else torch.logical_or, result, item)
        return result

    def _at(self, node: core.At, scope: Variables) -> Enclosed:
        source = self.of(node.source, scope)
        indices = [self.of(index, scope) for index in node.indices]
        shape = source.shape if isinstance(source, Grid) else (len(source),)
        is_whole = all(isinstance(i, _Index) and i.count == n for i, n in zip(indices, shape))
        if isinstance(source, Grid) and is_whole and source.entries.low.dim() == source.rank:
            levels = [index.level for index in indices]
            if len(set(levels)) == len(levels):
                places = [len(self.loops) - 1 - level for level in levels]
                padding = (..., *[None] * (len(self.loops) - source.rank))
                return source.entries.map(
                    lambda x: x[padding].movedim(tuple(range(len(places))), places)
                )
        for index, extent in zip(indices, shape, strict=True):
            if not index.is_exact:
                raise Undecided("an index is not known exactly")
            self.require(
                Enclosure((index.low >= 0) & (index.low < extent)),
                "an index is out of range",
                node.place,
            )
        if 0 in shape:
            raise StepByStep
        if not isinstance(source, Grid):
            return source[min(max(self.integer(indices[0]), 0), len(source) - 1)]
        own = [index.low.long().clamp(0, n - 1) for index, n in zip(indices, shape)]
        around = source.entries.low.shape[source.rank :]
        loops = [_Index(len(around) - 1 - axis, n).low for axis, n in enumerate(around)]
        return source.entries.map(lambda x: x[(*own, *loops)])

    # Arithmetic.

    def _prim(self, node: core.Prim, scope: Variables) -> Enclosed:
        op = node.op
        if op in ("and", "or"):
            return self._connected(op == "and", (self.of(arg, scope) for arg in node.args))
        args = [self.of(arg, scope) for arg in node.args]
        if op in DOMAINS:
            holds, reason = DOMAINS[op]
            self.require(holds(args[-1]), reason, node.place)
        if op in ("lt", "le") and self._is_asserting and self.asserts:
            left, right = args[0].real().high, args[1].real().low
            gaps = (left - right) / (left.abs() + right.abs() + 1e-300)
            self.closeness = max(self.closeness, gaps.nan_to_num(-1).max().item())
        if op == "pow":
            if (exponent := self.integer(args[1])) > _GREATEST_EXPONENT:
                raise Undecided("an exponent is too large")
            return e.power(args[0], max(exponent, 0))
        if op in ("floordiv", "mod"):
            return whole_quotient(op, *e.alike(*args))
        if op in OPERATIONS:
            return OPERATIONS[op](*args)
        return e.function(op, args[0])
