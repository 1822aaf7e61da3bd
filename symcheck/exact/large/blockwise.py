"""The meaning that `Compiler` gives, worked out once for each stretch of like steps of a loop.

The index of a loop is a `Span`. Only variables hold one: `loose` code may give a `Moving` integer,
and all other code gives a plain value that is right for every step that the spans have left.
Each stretch is run at its first step, so a run stops at the same error as a plain one.
"""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import reduce

from symcheck.exact.blocks import Blocks, Runs, joined
from symcheck.exact.compiler import Compiler, locate
from symcheck.exact.errors import Undefined
from symcheck.exact.frames import Code, Frame, Slots
from symcheck.exact.large.spans import (
    Dependent,
    Moving,
    Remainder,
    Span,
    can_move,
    first_of,
    fixed,
    keep_side,
)
from symcheck.exact.values import Closure, Table, Tensor, Value
from symcheck.language import core, walk

STRETCH_COST = 3  # in the steps of a plain run

_CORNERED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "min": min,
    "max": max,
}
_EDGES = {"lt": (0,), "le": (1,), "eq": (0, 1)}  # where the answer changes, in left - right


class Blockwise(Compiler):
    notes_sides = False  # a subclass that watches each `Shown` needs its plain value

    # Integers that move.

    def loose(self, node: core.Expr, slots: Slots) -> Code:
        match node:
            case core.Var():
                return super().on_var(node, slots)
            case core.Shown() if not self.notes_sides:
                return self.loose(node.value, slots)
            case core.If():
                condition = self.compile(node.condition, slots)
                then, otherwise = self.loose(node.then, slots), self.loose(node.otherwise, slots)
                return lambda frame: then(frame) if condition(frame) else otherwise(frame)
            case core.Prim(op) if op in _CORNERED:
                return self._arithmetic(node, slots)
            case core.Prim("floordiv" | "mod"):
                return self._division(node, slots)
        return self.compile(node, slots)

    def _loosely(self, nodes: Sequence[core.Expr], slots: Slots) -> Code:
        codes = [self.loose(node, slots) for node in nodes]
        return lambda frame: [code(frame) for code in codes]

    def _plainly(self, node: core.Prim) -> Code:
        """The plain operation, as code that takes a list of its operands."""
        return super().operation(node, [operator.itemgetter(k) for k in range(len(node.args))])

    def _arithmetic(self, node: core.Prim, slots: Slots) -> Code:
        args, plain = self._loosely(node.args, slots), self._plainly(node)
        operation = _CORNERED[node.op]

        def combined(left: Value, right: Value) -> Value:
            if can_move(left, right):
                return Dependent(operation, left, right)
            return operation(fixed(left), fixed(right))

        def run(frame: Frame) -> Value:
            values = args(frame)
            if not any(isinstance(value, Moving) for value in values):
                return plain(values)
            if all(isinstance(value, Moving) or type(value) is int for value in values):
                return reduce(combined, values)
            return plain(list(map(fixed, values)))

        return run

    def _division(self, node: core.Prim, slots: Slots) -> Code:
        left, right = self.loose(node.args[0], slots), self.compile(node.args[1], slots)
        plain = self._plainly(node)

        def run(frame: Frame) -> Value:
            dividend, divisor = left(frame), right(frame)
            if not can_move(dividend, divisor) or divisor <= 0:
                return plain([fixed(dividend), divisor])
            if node.op == "mod":
                return Remainder(operator.mod, dividend, divisor)
            return Dependent(operator.floordiv, dividend, divisor)

        return run

    def bound(self, node: core.Expr, slots: Slots) -> Code:
        return self.loose(node, slots)

    def on_var(self, node: core.Var, slots: Slots) -> Code:
        slot = slots.of[node.name]
        return lambda frame: fixed(frame[slot])

    def on_prim(self, node: core.Prim, slots: Slots) -> Code:
        if node.op in ("floordiv", "mod", "min", "max"):  # these can stand still as a span moves
            code = self.loose(node, slots)
            return lambda frame: fixed(code(frame))
        if node.op not in _EDGES:
            return super().on_prim(node, slots)
        args, compare = self._loosely(node.args, slots), self.operations[node.op]

        def run(frame: Frame) -> Value:
            left, right = args(frame)
            if not can_move(left, right):
                return compare(fixed(left), fixed(right))
            for edge in _EDGES[node.op]:
                keep_side(Dependent(operator.sub, left, right), edge)
            return compare(first_of(left), first_of(right))

        return run

    # Reading at them.

    def on_at(self, node: core.At, slots: Slots) -> Code:
        source, indices = self.compile(node.source, slots), self._loosely(node.indices, slots)

        def run(frame: Frame) -> Value:
            value, position = source(frame), indices(frame)
            if type(value) is Blocks:
                locate(node, value.shape, map(first_of, position))
                return read(value.runs, position)
            is_tensor = isinstance(value, Tensor)
            shape, items = (value.shape, value.entries) if is_tensor else ([len(value)], value)
            return items[locate(node, shape, map(fixed, position))]

        return run

    def on_apply(self, node: core.Apply, slots: Slots) -> Code:
        function, args = self.compile(node.function, slots), self._loosely(node.args, slots)
        return lambda frame: self.applied(function(frame), args(frame))

    def applied(self, function: Value, args: list[Value]) -> Value:
        if type(function) is Closure:
            return function(*args)
        firsts = tuple(map(first_of, args))
        if type(function) is not Table or firsts in function.arguments:
            return function(*map(fixed, args))
        for listed in function.arguments:
            _keep_apart(args, listed)
        return function.default

    def on_lambda(self, node: core.Lambda, slots: Slots) -> Code:
        """It may outlive the stretch, so what it reads from there must not move."""
        code = super().on_lambda(node, slots)
        named = {n.name for n in walk.nodes(node, walk.is_shared) if isinstance(n, core.Var)}
        return _on_fixed(code, [slots.of[name] for name in named & slots.of.keys()])

    def on_quantifier(self, node: core.Quantifier, slots: Slots) -> Code:
        return _on_fixed(super().on_quantifier(node, slots), list(slots.of.values()))

    # Loops.

    def on_build(self, node: core.Build, slots: Slots) -> Code:
        sizes = self.several(node.shape, slots)
        slots, slot = slots.bind(*node.indices)
        entry = self.compile(node.entry, slots)

        def runs(frame: Frame, shape: tuple[int, ...], axis: int) -> Value:
            if axis == len(shape):
                return entry(frame)
            spans = _stretches(frame, slot + axis, shape[axis])
            items = ((runs(frame, shape, axis + 1), span) for span in spans)
            return joined((span.last + 1, item) for item, span in items)

        def run(frame: Frame) -> Value:
            shape = tuple(sizes(frame))
            return Blocks(shape, runs(frame, shape, 0)) if all(shape) else Tensor(shape, [])

        return run

    def _counted(self, clauses: Sequence[object], item: core.Expr, slots: Slots) -> Code:
        """Code that gives each item with how often it occurs, which is known once all are in."""
        if not clauses:
            code = self.compile(item, slots)
            return lambda frame: ([code(frame), 1],)
        clause, rest = clauses[0], clauses[1:]
        if isinstance(clause, core.When):
            condition, kept = (
                self.compile(clause.condition, slots),
                self._counted(rest, item, slots),
            )
            return lambda frame: kept(frame) if condition(frame) else ()
        assert isinstance(clause, core.For | core.Let)
        inside, slot = slots.bind(clause.name)
        inner = self._counted(rest, item, inside)
        if isinstance(clause, core.For) and isinstance(clause.source, core.Range):
            count = self.compile(clause.source.count, slots)

            def stretched(frame: Frame) -> Iterator[list[Value]]:
                for span in _stretches(frame, slot, count(frame)):
                    pairs = []
                    for pair in inner(frame):
                        pairs.append(pair)
                        yield pair
                    for pair in pairs:
                        pair[1] *= span.last + 1 - span.first

            return stretched
        if isinstance(clause, core.For):
            source = self.compile(clause.source, slots)
        else:
            source = self._loosely([clause.value], slots)

        def listed(frame: Frame) -> Iterator[list[Value]]:
            values = source(frame)
            frame[0].spend(len(values))
            for frame[slot] in values:
                yield from inner(frame)

        return listed

    def on_reduce(self, node: core.Reduce, slots: Slots) -> Code:
        if node.op == "argmax" and sum(type(c) is core.For for c in node.over.clauses) > 1:
            return super().on_reduce(node, slots)  # like items are then not side by side
        counted, fold = self._counted(node.over.clauses, node.over.item, slots), self.folds[node.op]
        if node.op in ("all", "any"):
            return lambda frame: fold(value for value, _ in counted(frame))
        repeated = {"sum": self.operations["mul"], "prod": self.partial_operations["pow"]}

        def run(frame: Frame) -> Value:
            pairs = list(counted(frame))
            if repeat := repeated.get(node.op):
                return fold([value if n == 1 else repeat(value, n) for value, n in pairs])
            if not pairs:
                raise Undefined(f"there is nothing to take the {node.op} of", node.place)
            best = fold([value for value, _ in pairs])
            return sum(n for _, n in pairs[:best]) if node.op == "argmax" else best

        return run


def read(runs: Runs, position: Sequence[Value]) -> Value:
    """The entry at a position that starts inside the tensor, and is kept inside one block."""
    item: Value = runs
    for index in position:
        stops = item.stops
        k = bisect_right(stops, first_of(index))
        if isinstance(index, Moving):
            index.keep(stops[k - 1] if k else 0, stops[k] - 1)
        item = item.items[k]
    return item


def _stretches(frame: Frame, slot: int, count: int) -> Iterator[Span]:
    """Each begins as all the steps that are left. The next begins where it has come to end."""
    start = 0
    while start < count:
        frame[0].spend(STRETCH_COST)
        span = frame[slot] = Span(start, count - 1)
        yield span
        start = span.last + 1


def _keep_apart(args: list[Value], listed: tuple[Value, ...]) -> None:
    """Keeps arguments from reaching a row of a table, from which they differ at first."""
    differing = [(arg, at) for arg, at in zip(args, listed, strict=True) if first_of(arg) != at]
    if all(isinstance(arg, Moving) for arg, _ in differing):
        arg, at = differing[0]
        if type(at) is int:
            keep_side(arg, at + (at < arg.first))
        else:
            fixed(arg)


def _on_fixed(code: Code, slots: list[int]) -> Code:
    def run(frame: Frame) -> Value:
        frame = frame.copy()
        for slot in slots:
            frame[slot] = fixed(frame[slot])
        return code(frame)

    return run
