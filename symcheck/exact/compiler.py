"""Turns core expressions into Python closures. This file is the meaning of the language.

Each closure takes a frame: a list that holds the `Run`, then one slot for each bound variable.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

from symcheck import clock
from symcheck.exact import kernels
from symcheck.exact.blocks import is_same
from symcheck.exact.display import value_text
from symcheck.exact.domains import sized
from symcheck.exact.errors import Undecided, Undefined, Unmet, Violated
from symcheck.exact.operations import FOLDS, OPERATIONS, PARTIAL
from symcheck.exact.quantifiers import Settle, give_up, quantify
from symcheck.exact.symbolic import whole
from symcheck.exact.values import Closure, Tensor, Value
from symcheck.language import core

Frame = list[Any]
Code = Callable[[Frame], Value]
Callee = Callable[["Run", list[Value]], Value]

MAX_STEPS = 20_000_000


class Run:
    """What one run has used and met so far."""

    __slots__ = ("calls", "deadline", "limit", "met", "settle", "steps")

    def __init__(
        self, limit: int = MAX_STEPS, deadline: float = math.inf, settle: Settle = give_up
    ) -> None:
        self.limit = limit
        self.deadline = deadline  # on `clock.now`
        self.settle = settle
        self.steps = 0
        self.met = 0  # hypotheses
        self.calls: dict[Code, tuple[list[Value], Value]] = {}  # each definition's last call

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.limit:
            raise Undecided(f"the run takes more than {self.limit:,} steps")
        if clock.now() > self.deadline:
            raise Undecided("the run took too long")


class Scope:
    """The slot of each visible variable. Scopes of one frame share its `width`."""

    def __init__(self, slots: dict[str, int] | None = None, width: list[int] | None = None):
        self.slots = slots or {}
        self.width = width or [1]

    def bind(self, *names: str) -> tuple[Scope, int]:
        """A scope with these names in new slots, one after another, and the first of those."""
        first = self.width[0]
        self.width[0] += len(names)
        added = {name: first + offset for offset, name in enumerate(names)}
        return Scope(self.slots | added, self.width), first

    def values(self, frame: Frame) -> dict[str, Value]:
        return {name: frame[slot] for name, slot in self.slots.items()}


def locate(node: core.At, shape: Iterable[int], positions: Iterable[int]) -> int:
    """The offset of an entry, which must be in range."""
    offset = 0
    for size, index in zip(shape, positions, strict=True):
        if not 0 <= index < size:
            message = f"index {value_text(index)} is out of range for length {size}"
            raise (Undecided if node.safe else Undefined)(message, node.place)
        offset = offset * size + index
    return offset


class Compiler:
    """A method for each kind of node. Subclasses watch a run, or change its arithmetic."""

    def __init__(self) -> None:
        self.operations = dict(OPERATIONS)
        self.partial_operations = dict(PARTIAL)
        self.folds = dict(FOLDS)
        self.definitions: WeakKeyDictionary[core.Definition, Callee] = WeakKeyDictionary()

    def function(self, params: Sequence[str], body: core.Expr) -> Code:
        """Code for a closed body, to be given a list of the run and the arguments."""
        scope, _ = Scope().bind(*params)
        code = self.compile(body, scope)
        spare = [None] * (scope.width[0] - 1 - len(params))
        return lambda start: code(start + spare)

    def compile(self, node: object, scope: Scope) -> Code:
        code: Code = getattr(self, "on_" + type(node).__name__.lower())(node, scope)
        return code

    def several(self, nodes: Sequence[core.Expr], scope: Scope) -> Code:
        codes = [self.compile(node, scope) for node in nodes]
        return lambda frame: [code(frame) for code in codes]

    def bound(self, node: core.Expr, scope: Scope) -> Code:
        """Code for a value that goes straight into a variable."""
        return self.compile(node, scope)

    # Scalars and control.

    def on_const(self, node: core.Const, scope: Scope) -> Code:
        value = whole(node.value) if isinstance(node.value, Fraction) else node.value
        return lambda frame: value

    def on_var(self, node: core.Var, scope: Scope) -> Code:
        return operator.itemgetter(scope.slots[node.name])

    def on_prim(self, node: core.Prim, scope: Scope) -> Code:
        return self.operation(node, [self.compile(arg, scope) for arg in node.args])

    def operation(self, node: core.Prim, args: list[Code]) -> Code:
        if node.op in ("and", "or"):
            fold = self.folds["all" if node.op == "and" else "any"]
            return lambda frame: fold(arg(frame) for arg in args)
        if node.op in self.partial_operations:
            return self.partial(node, args)
        operation = self.operations[node.op]
        if len(args) == 2:
            left, right = args
            return lambda frame: operation(left(frame), right(frame))
        if node.op in ("add", "mul", "min", "max"):
            fold = self.folds[{"add": "sum", "mul": "prod"}.get(node.op, node.op)]
            return lambda frame: fold([arg(frame) for arg in args])
        if not args:
            return lambda frame: operation()
        [only] = args
        return lambda frame: operation(only(frame))

    def partial(self, node: core.Prim, args: list[Code]) -> Code:
        operation = self.partial_operations[node.op]
        first, last = args[0], args[-1]
        is_binary = len(args) == 2
        role = "exponent" if node.op == "pow" else "divisor" if is_binary else "operand"
        is_literal = not (node.operand or "").strip("-.0123456789")
        operand = f"the {role}" if is_literal else node.operand
        within, place = node.within or ("" if is_binary else node.op), node.place

        def run(frame: Frame) -> Value:
            values = (first(frame), last(frame)) if is_binary else (last(frame),)
            try:
                return operation(*values)
            except Undefined as error:
                message = f"{operand} {error.message}" + f" in {within}" * bool(within)
                raise Undefined(message, place) from None

        return run

    def on_if(self, node: core.If, scope: Scope) -> Code:
        condition = self.compile(node.condition, scope)
        then, otherwise = self.compile(node.then, scope), self.compile(node.otherwise, scope)
        return lambda frame: then(frame) if condition(frame) else otherwise(frame)

    def on_shown(self, node: core.Shown, scope: Scope) -> Code:
        return self.compile(node.value, scope)

    def on_traced(self, node: core.Traced, scope: Scope) -> Code:
        raise Undecided(f"{node.name} is PyTorch code that has not been traced", node.place)

    # Blocks.

    def on_block(self, node: core.Block, scope: Scope) -> Code:
        steps: list[tuple[int, Code]] = []  # slot 0 marks a step that binds nothing
        for step in node.steps:
            if isinstance(step, core.Let):
                value = self.bound(step.value, scope)
                scope, slot = scope.bind(step.name)
                steps.append((slot, value))
            elif not isinstance(step, core.Use | core.Known):
                steps.append((0, self.compile(step, scope)))
        result = self.compile(node.result, scope)

        def run(frame: Frame) -> Value:
            for slot, code in steps:
                if slot:
                    frame[slot] = code(frame)
                else:
                    code(frame)
            return result(frame)

        return run

    def on_require(self, node: core.Require, scope: Scope) -> Code:
        condition = self.compile(node.condition, scope)

        def run(frame: Frame) -> None:
            if not condition(frame):
                message, *pieces = node.reason.split("{}", len(node.values))
                for shown, piece in zip(node.values, pieces, strict=False):
                    message += value_text(self.aside(shown, scope, frame)) + piece
                raise Undefined(message, node.place)

        return run

    def aside(self, node: core.Expr, scope: Scope, frame: Frame) -> Value:
        """The value of an expression that is seldom needed, and so not compiled ahead."""
        return self.function(list(scope.slots), node)([frame[0], *scope.values(frame).values()])

    def on_modelled(self, node: core.Modelled, scope: Scope) -> Code:
        condition = self.compile(node.condition, scope)

        def run(frame: Frame) -> None:
            if not condition(frame):
                raise Undecided(node.reason, node.place)

        return run

    def test(self, step: core.Assert | core.Assume, scope: Scope) -> Code:
        return self.compile(step.condition, scope)

    def on_assert(self, node: core.Assert, scope: Scope) -> Code:
        condition = self.test(node, scope)

        def run(frame: Frame) -> None:
            if not condition(frame):
                raise Violated("", node.place)

        return run

    def on_assume(self, node: core.Assume, scope: Scope) -> Code:
        condition = self.test(node, scope)

        def run(frame: Frame) -> None:
            try:
                holds = condition(frame)
            except (Undefined, Violated):
                if not node.is_filter:
                    raise
                holds = False
            if not holds:
                raise Unmet(node.name, node.place)
            frame[0].met += 1

        return run

    # Tuples, lists and tensors.

    def on_tupleof(self, node: core.TupleOf, scope: Scope) -> Code:
        items = self.several(node.items, scope)
        return lambda frame: tuple(items(frame))

    def on_field(self, node: core.Field, scope: Scope) -> Code:
        source, index = self.compile(node.source, scope), node.index
        return lambda frame: source(frame)[index]

    def on_listof(self, node: core.ListOf, scope: Scope) -> Code:
        return self.several(node.items, scope)

    def on_range(self, node: core.Range, scope: Scope) -> Code:
        count = self.compile(node.count, scope)

        def run(frame: Frame) -> Value:
            stop = max(count(frame), 0)
            frame[0].spend(stop // 4)
            return list(range(stop))

        return run

    def on_concat(self, node: core.Concat, scope: Scope) -> Code:
        parts = self.several(node.parts, scope)

        def run(frame: Frame) -> Value:
            lists = parts(frame)
            frame[0].spend(sum(map(len, lists)))
            return [item for part in lists for item in part]

        return run

    def clauses(self, clauses: Sequence[object], item: core.Expr, scope: Scope) -> Code:
        """Code that gives the items of a comprehension, one at a time."""
        if not clauses:
            code = self.compile(item, scope)
            return lambda frame: (code(frame),)
        clause, rest = clauses[0], clauses[1:]
        if isinstance(clause, core.When):
            condition = self.compile(clause.condition, scope)
            kept = self.clauses(rest, item, scope)
            return lambda frame: kept(frame) if condition(frame) else ()
        assert isinstance(clause, core.For | core.Let)
        listed = clause.source if isinstance(clause, core.For) else core.ListOf((clause.value,))
        source = self.compile(listed, scope)
        scope, slot = scope.bind(clause.name)
        inner = self.clauses(rest, item, scope) if rest else self.compile(item, scope)

        def run(frame: Frame) -> Iterator[Value]:
            values = source(frame)
            frame[0].spend(len(values))
            if rest:
                for frame[slot] in values:
                    yield from inner(frame)
            else:
                for frame[slot] in values:
                    yield inner(frame)

        return run

    def on_comprehension(self, node: core.Comprehension, scope: Scope) -> Code:
        items = self.clauses(node.clauses, node.item, scope)
        return lambda frame: list(items(frame))

    def on_reduce(self, node: core.Reduce, scope: Scope) -> Code:
        items = self.clauses(node.over.clauses, node.over.item, scope)
        fold = self.folds[node.op]
        if node.op in ("all", "any"):
            return lambda frame: fold(items(frame))

        def run(frame: Frame) -> Value:
            values = list(items(frame))
            if not values and node.op not in ("sum", "prod"):
                raise Undefined(f"there is nothing to take the {node.op} of", node.place)
            return fold(values)

        return run

    def on_build(self, node: core.Build, scope: Scope) -> Code:
        sizes = self.several(node.shape, scope)
        scope, first = scope.bind(*node.indices)
        slots = slice(first, first + len(node.indices))
        entry = self.compile(node.entry, scope)

        def run(frame: Frame) -> Value:
            shape = tuple(sizes(frame))
            count = math.prod(shape)
            frame[0].spend(count)
            entries = []
            for frame[slots] in product(*map(range, shape)) if count else ():
                entries.append(entry(frame))
            return Tensor(shape, entries)

        return run

    def on_scan(self, node: core.Scan, scope: Scope) -> Code:
        count, start = self.compile(node.count, scope), self.compile(node.start, scope)
        scope, slot = scope.bind(node.index, node.state)
        step = self.compile(node.step, scope)

        def run(frame: Frame) -> Value:
            steps, states = count(frame), [start(frame)]
            for frame[slot] in range(steps):
                frame[0].spend(1)
                frame[slot + 1] = states[-1]
                states.append(step(frame))
            return states

        return run

    def on_size(self, node: core.Size, scope: Scope) -> Code:
        source, axis = self.compile(node.source, scope), node.axis

        def run(frame: Frame) -> Value:
            value = source(frame)
            return value.shape[axis] if isinstance(value, Tensor) else len(value)

        return run

    def on_at(self, node: core.At, scope: Scope) -> Code:
        source = self.compile(node.source, scope)
        indices = [self.compile(index, scope) for index in node.indices]
        first, last = indices[0], indices[-1]

        def one_axis(frame: Frame) -> Value:
            value, index = source(frame), first(frame)
            items = value.entries if isinstance(value, Tensor) else value
            return items[index if 0 <= index < len(items) else locate(node, [len(items)], [index])]

        def two_axes(frame: Frame) -> Value:
            value, i, j = source(frame), first(frame), last(frame)
            rows, columns = value.shape
            is_inside = 0 <= i < rows and 0 <= j < columns
            offset = i * columns + j if is_inside else locate(node, value.shape, [i, j])
            return value.entries[offset]

        def more_axes(frame: Frame) -> Value:
            value = source(frame)
            return value.entries[locate(node, value.shape, [index(frame) for index in indices])]

        return {1: one_axis, 2: two_axes}.get(len(indices), more_axes)

    # Functions and quantifiers.

    def on_lambda(self, node: core.Lambda, scope: Scope) -> Code:
        inner, first = scope.bind(*node.params)
        body = self.compile(node.body, inner)
        return lambda frame: Closure(node, body, scope.slots, first, frame.copy())

    def on_apply(self, node: core.Apply, scope: Scope) -> Code:
        function, args = self.compile(node.function, scope), self.several(node.args, scope)
        return lambda frame: function(frame)(*args(frame))

    def on_opaque(self, node: core.Opaque, scope: Scope) -> Code:
        shape, args = self.several(node.shape, scope), self.several(node.args, scope)
        name, options = node.kernel, node.options
        return lambda frame: kernels.run(name, options, tuple(shape(frame)), *args(frame))

    def on_call(self, node: core.Call, scope: Scope) -> Code:
        call, args = self.callee(node.definition), [self.bound(arg, scope) for arg in node.args]
        return lambda frame: call(frame[0], [arg(frame) for arg in args])

    def callee(self, definition: core.Definition) -> Callee:
        """A repeated call is free, so that definitions that share others do not explode."""
        if definition not in self.definitions:
            body = self.function(definition.params, definition.body)

            def call(run: Run, values: list[Value]) -> Value:
                last = run.calls.get(body)
                if last is None or not all(map(is_same, last[0], values)):
                    run.spend(1)
                    last = run.calls[body] = values, body([run, *values])
                return last[1]

            self.definitions[definition] = call
        return self.definitions[definition]

    def on_quantifier(self, node: core.Quantifier, scope: Scope) -> Code:
        inner, slot = scope.bind(node.name)
        body = self.compile(node.body, inner)

        def run(frame: Frame) -> Value:
            def body_at(value: Value) -> Value:
                frame[0].spend(1)
                frame[slot] = value
                return body(frame)

            kind = sized(node.type, lambda size: self.aside(size, scope, frame))
            visible = scope.values(frame)
            return quantify(node, kind, visible, body_at, frame[0].settle)

        return run
