"""Runs the body of a loop on unknowns, until it leaves the state of the kind that it found.

A slot may start with something that no later step leaves there, such as None or the 0 of a sum of
tensors. It is then *unset*, and the step is traced for each *phase*: each set of unset slots.
"""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor.graph import Node
from symcheck.tensor.loops.symbols import loop_name, read
from symcheck.tensor.memory import SERIALS
from symcheck.tensor.symbolic import terms
from symcheck.tensor.symbolic.arrays import Array, Shape, indices_of
from symcheck.tensor.symbolic.cases import Origin, unsupported
from symcheck.tensor.symbolic.folds import fold
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.scalars import and_, is_zero
from symcheck.tensor.symbolic.terms import TRUE, Sort, SymTerm, node

from ..target import describe, place_of_error
from ..tracing.context import trace
from ..tracing.purity import watching
from ..tracing.values.scalars import symbol
from ..tracing.values.tensors import SymbolicTensor, node_of
from . import kinds
from .columns import Body, Columns, is_as_before
from .cut import Cut
from .heap import Slot
from .kinds import Counter, Held, Plain, Same
from .lists import Growth, Relearn, Unstable, Unwritable
from .paths import Paths, explored, paths_in
from .series import Stretch

FLAGS = ("bad", "nan", "minus")
_MOST_ROUNDS = 24
_MOST_PHASES = 8
# What the code itself may raise. Any other error may come from a variable that was left unbound.
_ERRORS = (RuntimeError, AssertionError, ValueError, LookupError, ArithmeticError)

_NOT_FINITE = terms.unknown("bool", "carrying NaN or an infinity through this loop")

Phase = frozenset[Slot]


@dataclass
class Ending:
    """What one path through a step leaves, by the name of each column or block."""

    cut: Cut
    unset: Phase = frozenset()
    arrays: dict[str, Array] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)  # of those that are tensors
    graphs: dict[str, Tensor] = field(default_factory=dict)  # those that record gradients
    roots: list[tuple[str, object]] = field(default_factory=list)  # see `Survey._root_of`
    written: set[str] = field(default_factory=set)  # the carried tensors that it writes to


def unknown(name: str, sort: Sort, shape: Shape, has_flags: bool = False) -> Array:
    at = indices_of(shape)
    flags = [read(f"{name}.{flag}", "bool", at) for flag in FLAGS] if has_flags else []
    return Array(shape, Number(read(name, sort, at), *flags))


class Survey(Columns):
    def __init__(self, run: Stretch, body: Body, reads: dict[int, bool]) -> None:
        super().__init__(run, body, reads)
        self.born = next(SERIALS)
        self.sources = [tensor.cell.root.node for tensor in self.heap.tensors]
        self.first_draw = self.drawn = trace().hidden.draws
        self.first: Paths | None = None  # step 0, if a slot starts unset
        self.phases: dict[Phase, Paths] = {}

    def complete(self) -> None:
        for _ in range(_MOST_ROUNDS):
            try:
                self._trace_phases()
            except Relearn:
                continue
            return
        unsupported("a body that changes something new at each step")

    def _trace_phases(self) -> None:
        self.first, self.phases, pending = None, {}, [Phase()]
        if self.misfits or not (self.kinds or self.stores):
            first = self._paths(Phase(self.misfits), is_first=True)
            if all(path.value is None for path in paths_in(first)):
                raise Unstable("an error in every step")
            if self.misfits:
                self.first, pending = first, self._next_phases(first)
        for phase in pending:
            if phase not in self.phases:
                if len(self.phases) >= _MOST_PHASES:
                    raise Unstable("so many variables that only some steps set")
                self.phases[phase] = self._paths(phase, is_first=False)
                pending += self._next_phases(self.phases[phase])
        if not any(path.value for tree in self.phases.values() for path in paths_in(tree)):
            raise Unstable("an error in every step")

    def _next_phases(self, tree: Paths) -> list[Phase]:
        return [path.value.unset for path in paths_in(tree) if path.value]

    def endings(self) -> list[Ending]:
        trees = [*self.phases.values(), *([self.first] if self.first else [])]
        return [path.value for tree in trees for path in paths_in(tree) if path.value]

    def _paths(self, phase: Phase, is_first: bool) -> Paths:
        facts = {node("is_nonnegative", "bool", (self.run.length - 1 - self.step,)): True}
        facts |= {is_zero(self.step): True} if is_first else {}
        self.is_first = is_first
        return explored(self.serial, facts, partial(self._attempt, phase))

    def _carried(self, name: str, like: Node, value: Array) -> Node:
        return recast(like, "carried", (name, self.sources), value)

    def block_name(self, growth: Growth, leaf: int) -> str:
        number = next(k for k, each in enumerate(self.growths) if each is growth)
        return loop_name(self.serial, f"b{number}.{leaf}")

    # One attempt.

    def _attempt(self, phase: Phase) -> Ending | None:
        cut, run = Cut(), trace()
        with ExitStack() as undo:
            undo.callback(torch.set_grad_enabled, records := torch.is_grad_enabled())
            before = self._enter(cut, phase, undo)
            try:
                with watching() as caught, cut:
                    self.body.step(self.run.item(self.step))
            except Exception as error:
                if run.stop or isinstance(error, RecursionError):
                    raise
                if not isinstance(error, _ERRORS):
                    raise Unstable(f"a step that raises {describe(error)}") from None
                place = place_of_error(error) or run.locate()
                run.faults.append((TRUE, Origin(f"the code raises {describe(error)}", place)))
                return None
            if caught or records != torch.is_grad_enabled():
                unsupported(caught[0] if caught else "switching gradients on or off for good")
            ending = self._leave(Ending(cut), before)
        self.heap.expect_nothing_else()
        return ending

    def _enter(self, cut: Cut, phase: Phase, undo: ExitStack) -> dict[object, Any]:
        """Returns the node of each storage and the history of each tensor, as the step begins."""
        before: dict[object, Any] = {}
        hidden = trace().hidden  # each step draws anew, and draws as often on like paths
        undo.callback(setattr, hidden, "steps", hidden.steps)
        undo.callback(lambda: setattr(self, "drawn", max(self.drawn, hidden.draws)))
        hidden.steps, hidden.draws = (*hidden.steps, self.step), self.first_draw
        tracked = {id(store.tracked) for store in self.stores.values()}
        for tensor in self.heap.tensors:
            cut.replace(tensor, id(tensor) in tracked, undo)
            before[id(tensor)] = tensor.requires_grad, tensor.grad_fn
        for root in dict.fromkeys(tensor.cell.root for tensor in self.heap.tensors):
            undo.callback(setattr, root, "node", root.node)
            if store := self.stores.get(root):
                value = unknown(store.name, store.sort, root.shape, store.name in self.flagged)
                root.node = self._carried(store.name, root.node, value)
            before[root] = root.node
        undo.callback(self.heap.restore)
        for slot, kind in self.kinds.items():
            if slot not in phase:
                values = (self._entering(cut, *each) for each in self.names(slot))
                slot.set(kinds.built(kind, values))
        before |= {name: each.cell.root.node for name, each in cut.carried.items()}
        for growth in self.growths:
            undo.callback(setattr, growth.items, "runs", growth.items.runs)
            growth.enter()
        return before

    def _entering(self, cut: Cut, name: str, leaf: kinds.Leaf) -> Any:
        if isinstance(leaf, Same):
            return leaf.value
        if isinstance(leaf, Counter):
            return symbol(int, leaf.before(self.step))
        value = leaf.made(unknown(name, leaf.sort, leaf.shape, name in self.flagged))
        if not isinstance(leaf, Held):
            return value
        root = value.cell.root
        root.node = self._carried(name, root.node, root.node.exact)
        return cut.carry(name, value, leaf.records)

    def _leave(self, ending: Ending, before: dict[object, Any]) -> Ending:
        added = [(growth, runs) for growth in self.growths if (runs := growth.added())]
        news = [self._learn_writes(before), *self._learn_slots()]
        if any(news):
            raise Relearn
        ending.unset = Phase(s for s in self.misfits if is_as_before(s.get(), self.starts[s]))
        for slot in (*self.kinds, *self.left):
            if slot not in ending.unset and (kind := self.kinds.get(slot) or self.left[slot]):
                for (name, leaf), value in zip(self.names(slot), kinds.flat(kind, slot.get())):
                    if isinstance(leaf, Plain | Held):
                        self._note(ending, name, value, leaf.shape)
        for root, store in self.stores.items():
            ending.arrays[store.name] = root.node.exact
            ending.nodes[store.name] = root.node
            if store.tracked is not None:
                ending.graphs[store.name] = ending.cut.lasting(store.tracked)
        self._learn_flags(ending.arrays)
        for growth, runs in added:
            leaves = growth.learn(runs)
            blocks = growth.blocks(runs, self.body.stack)
            for number, block in blocks.items():
                name = self.block_name(growth, number)
                self._note(ending, name, block, None)
                shared = leaves[number :: len(growth.kinds)]
                ending.roots += [(name, self._root_of(ending, each)) for each in shared]
        carried = ending.cut.carried
        ending.written = {
            name for name in carried if carried[name].cell.root.node is not before[name]
        }
        return ending

    def _note(self, ending: Ending, name: str, value: Any, shape: Shape | None) -> None:
        array = kinds.array_in(value)
        assert array is not None
        ending.arrays[name] = array if shape is None else array.expand(shape)
        if isinstance(value, Tensor):
            ending.nodes[name] = node_of(value)
            ending.roots.append((name, self._root_of(ending, value)))
            if value.requires_grad:
                ending.graphs[name] = ending.cut.lasting(value)

    def _root_of(self, ending: Ending, value: Any) -> object:
        """Whose entries it shares: a carried tensor's name, an outer storage, or a new one's id."""
        if not isinstance(value, SymbolicTensor):
            return object()
        root = value.cell.root
        root = min(root.twins.members if root.twins else [root], key=lambda each: each.serial)
        owners = (name for name, each in ending.cut.carried.items() if each.cell.root is root)
        return next(
            owners, root if root.serial < self.born or isinstance(root, Unwritable) else root.serial
        )


def recast(like: Node, primitive: str, args: tuple[Any, ...], value: Array) -> Node:
    return replace(like, primitive=primitive, args=args, keywords={}, exact=value, output=0)


def doubt_where(bad: SymTerm) -> SymTerm:
    """A fault that leaves the call unmodelled, if a value that was taken to be finite is not."""
    return and_(fold("any", bad.free, bad), _NOT_FINITE)
