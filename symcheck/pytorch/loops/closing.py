"""Gives the state what it holds after the last step."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from symcheck.tensor.graph import Node
from symcheck.tensor.loops.recurrences import Solution
from symcheck.tensor.loops.symbols import innermost
from symcheck.tensor.symbolic.arrays import Array, indices_of
from symcheck.tensor.symbolic.cases import decide, unsupported
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.scalars import and_, less
from symcheck.tensor.symbolic.terms import FALSE, TRUE, ZERO, SymTerm, index

from ..tracing.context import trace
from ..tracing.values.scalars import symbol
from ..tracing.values.tensors import SymbolicTensor, fresh, node_of
from . import kinds, sharing
from .gradient import with_history
from .kinds import Counter, Held, Plain, Same
from .lists import Growth, Unstable, Unwritable, dtype_of
from .paths import Path
from .phases import Phases, with_flags
from .sites import sites
from .survey import Survey, recast


class Block(NamedTuple):
    """The items of all steps, with an axis for the step and one for the item within it."""

    padded: Array
    exists: SymTerm  # at the first two indices
    dtype: torch.dtype


def _number(parts: list[SymTerm]) -> Number:
    value, bad, nan, minus = *parts, *[FALSE] * (4 - len(parts))
    return Number(value) if bad is FALSE else Number(value, bad, and_(bad, nan), minus)


class Closing:
    def __init__(self, survey: Survey, may_start_later: bool) -> None:
        sharing.check_sharing(survey)
        self.survey, self.phases = survey, Phases(survey)
        self.solution = Solution(survey.step, list(self.phases.columns.values()))
        self.growths = [each for each in survey.growths if each.kinds]
        self.starts = [(store.name, root.node) for root, store in survey.stores.items()]
        starts = survey.start_values().items()
        self.starts += [(name, node_of(each)) for name, each in starts if isinstance(each, Tensor)]
        self.nexts = [pair for ending in survey.endings() for pair in ending.nodes.items()]
        self.marks = {id(each.marks) for each in survey.growths}
        self.slots = [s for s in (*survey.kinds, *survey.left) if s.identity not in self.marks]
        names = [name for slot in self.slots for name in self.phases.of_slot[slot]]
        names += [store.name for store in survey.stores.values()]
        self.finals = {name: self._final(name) for name in names}
        self.blocks = {
            survey.block_name(growth, k): self._block(survey.block_name(growth, k), kind)
            for growth in self.growths
            for k, kind in enumerate(growth.kinds)
            if isinstance(kind, Plain | Held)
        }
        is_uneven = any(block.exists is not TRUE for block in self.blocks.values())
        is_awkward = self.solution.has_recurrence or is_uneven
        if may_start_later and self.phases.has_special_start and is_awkward:
            raise Unstable("a first step that is unlike the others")

    def _final(self, name: str) -> Array:
        names = (each for each in with_flags(name) if each in self.phases.columns)
        parts = list(map(self.solution.final, names))
        return Array(self.phases.columns[name].shape, _number(parts))

    def _block(self, name: str, kind: Plain | Held) -> Block:
        if innermost(*kind.shape) == self.survey.serial:
            unsupported("appending tensors whose shape changes from step to step")

        def length_of(path: Path) -> SymTerm | None:
            array = path.value and path.value.arrays.get(name)
            return array.shape[0] if array else path.value and ZERO

        length = self.phases.combined(length_of) or ZERO
        shape = (length, *kind.shape)

        def part(number: int, path: Path) -> SymTerm | None:
            array = path.value and path.value.arrays.get(name)
            return array.at(indices_of(shape)).parts[number] if array else None

        resolved = self.solution.resolved
        parts = [resolved(self.phases.combined(partial(part, k)) or FALSE) for k in range(4)]
        whole, entries, exists = self.solution.across.stacked(tuple(map(resolved, shape)), parts)
        return Block(Array(whole, _number(entries)), exists, dtype_of(kind))

    def finish(self) -> None:
        survey, run = self.survey, trace()
        unset = [s for s in survey.misfits if s in self.slots and not self._is_set(s)]
        slots = [slot for slot in self.slots if slot not in unset]
        tensors = with_history(self, self._tensors(slots))
        run.hidden.draws = survey.drawn
        for fault, origin in self.phases.faults():
            run.faults.append((self.solution.anywhere(fault), origin))
        if None in survey.left.values():
            sites.get().lossy.add(survey.body.site)
        for slot in slots:
            if kind := survey.kinds.get(slot) or survey.left[slot]:
                values = (self._value(name, leaf, tensors) for name, leaf in survey.names(slot))
                slot.set(kinds.built(kind, values))
        for root, store in survey.stores.items():
            if store.tracked is not None:
                with torch.enable_grad():
                    store.tracked.copy_(tensors[store.name])
            root.write(self._node(store.name, root.node, self.finals[store.name]))
            torch.autograd.graph.increment_version(
                t for t in survey.heap.tensors if t.cell.root is root
            )
        for growth in self.growths:
            self._extend(growth, tensors)
        sharing.link(survey, tensors)

    def _is_set(self, slot: Any) -> bool:
        return decide(self.solution.final(self.phases.flag(slot)))

    def _tensors(self, slots: list[Any]) -> dict[str, SymbolicTensor]:
        survey = self.survey
        named = (pair for slot in slots for pair in survey.names(slot))
        made = {n: leaf.made(self.finals[n]) for n, leaf in named if isinstance(leaf, Held)}
        for store in survey.stores.values():
            if store.tracked is not None:
                shown = store.tracked.cell.shown(self.finals[store.name])
                made[store.name] = fresh(shown, store.tracked.dtype)
        made |= {name: fresh(block.padded, block.dtype) for name, block in self.blocks.items()}
        for name, tensor in made.items():
            root = tensor.cell.root
            root.node = self._node(name, root.node, root.node.exact)
        return made

    def _node(self, name: str, like: Node, value: Array) -> Node:
        return recast(like, "loop", (name, self.starts, self.nexts), value)

    def _value(self, name: str, leaf: kinds.Leaf, tensors: dict[str, SymbolicTensor]) -> Any:
        if isinstance(leaf, Same):
            return leaf.value
        if isinstance(leaf, Counter):
            return symbol(int, leaf.before(self.survey.run.length))
        return tensors[name] if isinstance(leaf, Held) else leaf.made(self.finals[name])

    def _extend(self, growth: Growth, tensors: dict[str, SymbolicTensor]) -> None:
        stacks = {}
        for k in range(len(growth.kinds)):
            if (name := self.survey.block_name(growth, k)) in self.blocks:
                tensors[name] = stacks[k] = _rows(tensors[name], self.blocks[name], growth.at_front)
                if sharing.may_repeat(self.survey, name):
                    stacks[k].cell = Unwritable(stacks[k].cell.read(), stacks[k].cell.layout)
        if decide(less(ZERO, next(iter(stacks.values())).cell.shape[0])):
            growth.finish(stacks)


def _rows(padded: Tensor, block: Block, is_reversed: bool | None) -> Any:
    """The items that exist, in the order of the list."""
    shape = block.padded.shape[:2]
    with torch.enable_grad():
        padded = padded.flip(0) if is_reversed else padded
        if block.exists is TRUE:
            return padded.flatten(0, 1).clone()
        exists: Tensor = fresh(Array(shape, Number(block.exists)), torch.bool)
        exists = exists.flip(0) if is_reversed else exists
        return padded[:, 0][exists[:, 0]] if index(1, shape[1]) is ZERO else padded[exists]
