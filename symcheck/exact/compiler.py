"""Turns core expressions into Python closures. This file is the meaning of the language."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import NoReturn
from weakref import WeakKeyDictionary

from symcheck.exact import kernels
from symcheck.exact.blocks import is_same
from symcheck.exact.display import value_text
from symcheck.exact.domains import sized
from symcheck.exact.errors import Astray, Undecided, Undefined, Unmet, Violated
from symcheck.exact.frames import Callee, Code, Frame, Slots, Tally
from symcheck.exact.operations import FOLDS, OPERATIONS, PARTIAL
from symcheck.exact.quantifiers import quantify
from symcheck.exact.reals.symbolic import whole
from symcheck.exact.values import Closure, Tensor, Value
from symcheck.language import core


class _Unmade:
    """A tensor that stops the run only if it is read."""

    def __init__(self, error: Astray) -> None:
        self.error = error

    def __getattr__(self, _name: str) -> NoReturn:
        raise self.error

    def __len__(self) -> NoReturn:
        raise self.error


def locate(node: core.At, shape: Iterable[int], positions: Iterable[int]) -> int:
    """The offset of an entry, which must be in range."""
    offset = 0
    for size, index in zip(shape, positions, strict=True):
        if not 0 <= index < size:
            message = f"index {value_text(index)} is out of range for length {size}"
            raise (Astray if node.safe else Undefined)(message, node.place)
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
        slots, _ = Slots().bind(*params)
        code = self.compile(body, slots)
        spare = [None] * (slots.width[0] - 1 - len(params))
        return lambda start: code(start + spare)

    def compile(self, node: object, slots: Slots) -> Code:
        code: Code = getattr(self, "on_" + type(node).__name__.lower())(node, slots)
        return code

    def several(self, nodes: Sequence[core.Expr], slots: Slots) -> Code:
        codes = [self.compile(node, slots) for node in nodes]
        return lambda frame: [code(frame) for code in codes]

    def bound(self, node: core.Expr, slots: Slots) -> Code:
        """Code for a value that goes straight into a variable."""
        code = self.compile(node, slots)

        def table(frame: Frame) -> Value:
            try:
                return code(frame)
            except Astray as error:  # a model's table is made even for a result with no entries
                return _Unmade(error)

        return table if isinstance(node, core.Build) else code

    # Scalars and control.

    def on_const(self, node: core.Const, slots: Slots) -> Code:
        value = whole(node.value) if isinstance(node.value, Fraction) else node.value
        return lambda frame: value

    def on_var(self, node: core.Var, slots: Slots) -> Code:
        return operator.itemgetter(slots.of[node.name])

    def on_prim(self, node: core.Prim, slots: Slots) -> Code:
        return self.operation(node, [self.compile(arg, slots) for arg in node.args])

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

    def on_if(self, node: core.If, slots: Slots) -> Code:
        condition = self.compile(node.condition, slots)
        then, otherwise = self.compile(node.then, slots), self.compile(node.otherwise, slots)
        return lambda frame: then(frame) if condition(frame) else otherwise(frame)

    def on_shown(self, node: core.Shown, slots: Slots) -> Code:
        return self.compile(node.value, slots)

    def on_traced(self, node: core.Traced, slots: Slots) -> Code:
        raise Undecided(f"{node.name} is PyTorch code that has not been traced", node.place)

    # Blocks.

    def on_block(self, node: core.Block, slots: Slots) -> Code:
        steps: list[tuple[int, Code]] = []  # slot 0 marks a step that binds nothing
        for step in node.steps:
            if isinstance(step, core.Let):
                value = self.bound(step.value, slots)
                slots, slot = slots.bind(step.name)
                steps.append((slot, value))
            elif not isinstance(step, core.Use | core.Known):
                steps.append((0, self.compile(step, slots)))
        result = self.compile(node.result, slots)

        def run(frame: Frame) -> Value:
            for slot, code in steps:
                if slot:
                    frame[slot] = code(frame)
                else:
                    code(frame)
            return result(frame)

        return run

    def on_require(self, node: core.Require, slots: Slots) -> Code:
        condition = self.compile(node.condition, slots)

        def run(frame: Frame) -> None:
            if not condition(frame):
                message, *pieces = node.reason.split("{}", len(node.values))
                for shown, piece in zip(node.values, pieces, strict=False):
                    message += value_text(self.aside(shown, slots, frame)) + piece
                raise Undefined(message, node.place)

        return run

    def aside(self, node: core.Expr, slots: Slots, frame: Frame) -> Value:
        """The value of an expression that is seldom needed, and so not compiled ahead."""
        return self.function(list(slots.of), node)([frame[0], *slots.values(frame).values()])

    def on_modelled(self, node: core.Modelled, slots: Slots) -> Code:
        condition = self.compile(node.condition, slots)

        def run(frame: Frame) -> None:
            if not condition(frame):
                raise Undecided(node.reason, node.place)

        return run

    def test(self, step: core.Assert | core.Assume, slots: Slots) -> Code:
        return self.compile(step.condition, slots)

    def on_assert(self, node: core.Assert, slots: Slots) -> Code:
        condition = self.test(node, slots)

        def run(frame: Frame) -> None:
            if not condition(frame):
                raise Violated("", node.place)

        return run

    def on_assume(self, node: core.Assume, slots: Slots) -> Code:
        condition = self.test(node, slots)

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

    def on_tupleof(self, node: core.TupleOf, slots: Slots) -> Code:
        items = self.several(node.items, slots)
        return lambda frame: tuple(items(frame))

    def on_field(self, node: core.Field, slots: Slots) -> Code:
        source, index = self.compile(node.source, slots), node.index
        return lambda frame: source(frame)[index]

    def on_listof(self, node: core.ListOf, slots: Slots) -> Code:
        return self.several(node.items, slots)

    def on_range(self, node: core.Range, slots: Slots) -> Code:
        count = self.compile(node.count, slots)

        def run(frame: Frame) -> Value:
            stop = max(count(frame), 0)
            frame[0].spend(stop // 4)
            return list(range(stop))

        return run

    def on_concat(self, node: core.Concat, slots: Slots) -> Code:
        parts = self.several(node.parts, slots)

        def run(frame: Frame) -> Value:
            lists = parts(frame)
            frame[0].spend(sum(map(len, lists)))
            return [item for part in lists for item in part]

        return run

    def clauses(self, clauses: Sequence[object], item: core.Expr, slots: Slots) -> Code:
        """Code that gives the items of a comprehension, one at a time."""
        if not clauses:
            code = self.compile(item, slots)
            return lambda frame: (code(frame),)
        clause, rest = clauses[0], clauses[1:]
        if isinstance(clause, core.When):
            condition = self.compile(clause.condition, slots)
            kept = self.clauses(rest, item, slots)
            return lambda frame: kept(frame) if condition(frame) else ()
        assert isinstance(clause, core.For | core.Let)
        listed = clause.source if isinstance(clause, core.For) else core.ListOf((clause.value,))
        source = self.compile(listed, slots)
        slots, slot = slots.bind(clause.name)
        inner = self.clauses(rest, item, slots) if rest else self.compile(item, slots)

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

    def on_comprehension(self, node: core.Comprehension, slots: Slots) -> Code:
        items = self.clauses(node.clauses, node.item, slots)
        return lambda frame: list(items(frame))

    def on_reduce(self, node: core.Reduce, slots: Slots) -> Code:
        items = self.clauses(node.over.clauses, node.over.item, slots)
        fold = self.folds[node.op]
        if node.op in ("all", "any"):
            return lambda frame: fold(items(frame))

        def run(frame: Frame) -> Value:
            values = list(items(frame))
            if not values and node.op not in ("sum", "prod"):
                raise Undefined(f"there is nothing to take the {node.op} of", node.place)
            return fold(values)

        return run

    def on_build(self, node: core.Build, slots: Slots) -> Code:
        sizes = self.several(node.shape, slots)
        slots, first = slots.bind(*node.indices)
        indices = slice(first, first + len(node.indices))
        entry = self.compile(node.entry, slots)

        def run(frame: Frame) -> Value:
            shape = tuple(sizes(frame))
            count = math.prod(shape)
            frame[0].spend(count)
            entries = []
            for frame[indices] in product(*map(range, shape)) if count else ():
                entries.append(entry(frame))
            return Tensor(shape, entries)

        return run

    def on_scan(self, node: core.Scan, slots: Slots) -> Code:
        count, start = self.compile(node.count, slots), self.compile(node.start, slots)
        slots, slot = slots.bind(node.index, node.state)
        step = self.compile(node.step, slots)

        def run(frame: Frame) -> Value:
            steps, states = count(frame), [start(frame)]
            for frame[slot] in range(steps):
                frame[0].spend(1)
                frame[slot + 1] = states[-1]
                states.append(step(frame))
            return states

        return run

    def on_size(self, node: core.Size, slots: Slots) -> Code:
        source, axis = self.compile(node.source, slots), node.axis

        def run(frame: Frame) -> Value:
            value = source(frame)
            return value.shape[axis] if isinstance(value, Tensor) else len(value)

        return run

    def on_at(self, node: core.At, slots: Slots) -> Code:
        source = self.compile(node.source, slots)
        indices = [self.compile(index, slots) for index in node.indices]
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

    def on_lambda(self, node: core.Lambda, slots: Slots) -> Code:
        inner, first = slots.bind(*node.params)
        body = self.compile(node.body, inner)
        return lambda frame: Closure(node, body, slots.of, first, frame.copy())

    def on_apply(self, node: core.Apply, slots: Slots) -> Code:
        function, args = self.compile(node.function, slots), self.several(node.args, slots)
        return lambda frame: function(frame)(*args(frame))

    def on_opaque(self, node: core.Opaque, slots: Slots) -> Code:
        shape, args = self.several(node.shape, slots), self.several(node.args, slots)
        name, options = node.kernel, node.options
        return lambda frame: kernels.run(name, options, tuple(shape(frame)), *args(frame))

    def on_call(self, node: core.Call, slots: Slots) -> Code:
        call, args = self.callee(node.definition), [self.bound(arg, slots) for arg in node.args]
        return lambda frame: call(frame[0], [arg(frame) for arg in args])

    def callee(self, definition: core.Definition) -> Callee:
        """A repeated call is free, so that definitions that share others do not explode."""
        if definition not in self.definitions:
            body = self.function(definition.params, definition.body)

            def call(tally: Tally, values: list[Value]) -> Value:
                last = tally.calls.get(body)
                if last is None or not all(map(is_same, last[0], values)):
                    tally.spend(1)
                    last = tally.calls[body] = values, body([tally, *values])
                return last[1]

            self.definitions[definition] = call
        return self.definitions[definition]

    def on_quantifier(self, node: core.Quantifier, slots: Slots) -> Code:
        inner, slot = slots.bind(node.name)
        body = self.compile(node.body, inner)

        def run(frame: Frame) -> Value:
            def body_at(value: Value) -> Value:
                frame[0].spend(1)
                frame[slot] = value
                return body(frame)

            kind = sized(node.type, lambda size: self.aside(size, slots, frame))
            visible = slots.values(frame)
            return quantify(node, kind, visible, body_at, frame[0].settle)

        return run
