"""The gradient of a loop: the backward pass of one step, solved over the steps in reverse.

The closed form is never differentiated, since it has lost each `detach` and custom backward.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from symcheck.tensor.graph import Node
from symcheck.tensor.loops.recurrences import Solution
from symcheck.tensor.loops.symbols import Column, Rebinder, loop_name
from symcheck.tensor.symbolic.arrays import Array, indices_of
from symcheck.tensor.symbolic.cases import Origin, Unsupported, unsupported
from symcheck.tensor.symbolic.numbers import Number
from symcheck.tensor.symbolic.scalars import and_
from symcheck.tensor.symbolic.terms import FALSE, ONE, ZERO, SymTerm, unknown

from .. import private
from ..standalone import calling
from ..target import describe, running_place
from ..tracing.context import trace
from ..tracing.values import history
from ..tracing.values.tensors import SymbolicTensor, array_of, cell_of, made, node_of, stored
from . import survey
from .cut import graph_of
from .lists import Unstable
from .paths import Path, Paths, explored, mapped
from .phases import Trees
from .reach import Links, Reach
from .sites import sites

if TYPE_CHECKING:
    from .closing import Closing

_WHICH = unknown("bool", "telling NaN from an infinity in the gradient of a loop")
_MAY_RECORD = "asking for `requires_grad` of a tensor that has it at only some steps"


def with_history(loop: Closing, results: dict[str, SymbolicTensor]) -> dict[str, SymbolicTensor]:
    """The results, as the outputs of one node in autograd's graph."""
    endings = loop.survey.endings()
    recorded = [name for name in results if any(name in each.graphs for each in endings)]
    if not recorded and not any(each.cut.asked for each in endings):
        return results
    adjoint = _Adjoint(loop, recorded)
    if adjoint.is_asked_in_doubt():
        raise Unstable(_MAY_RECORD)
    if not recorded:
        return results
    with torch.enable_grad():
        outputs = _Loop.apply(
            adjoint, lambda: [results[n] for n in recorded], *adjoint.inputs.values()
        )  # type: ignore[no-untyped-call]
    history.mark(outputs[0], [adjoint.give_up] * (not adjoint.surely_recording() >= {*recorded}))
    adjoint.watch(dict(zip(recorded, outputs, strict=True)))
    return results | dict(zip(recorded, outputs, strict=True))


class _Loop(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, adjoint: _Adjoint, results: Any, *_inputs: Tensor) -> tuple[Tensor, ...]:
        ctx.adjoint = adjoint
        ctx.set_materialize_grads(False)
        return tuple(results())

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor | None) -> tuple[Tensor | None, ...]:
        try:
            if torch.is_grad_enabled():
                unsupported("a second derivative")
            given = [name for name, slope in zip(ctx.adjoint.outputs, slopes) if slope is not None]
            if ctx.adjoint.reach.varies(given) and running_place(calling.called.__code__):
                unsupported("`backward` through a gradient that only some steps pass on")
            return None, None, *ctx.adjoint.solve(slopes)
        except Unsupported as reason:
            sites.get().unroll(ctx.adjoint.survey.body.site, reason)


class _Adjoint:
    def __init__(self, loop: Closing, outputs: list[str]) -> None:
        self.loop, self.outputs, self.survey = loop, outputs, loop.survey
        self.endings = self.survey.endings()
        self.tracked = {
            id(s.tracked): s.name for s in self.survey.stores.values() if s.tracked is not None
        }
        self.leaves = {id(ending): self._leaves(ending, ending.graphs) for ending in self.endings}
        used = {key for leaves in self.leaves.values() for key in leaves}
        outer: dict[object, Tensor] = {
            self.tracked.get(id(each), id(each)): each for each in self.survey.heap.tensors
        }
        outer |= {
            key: leaf
            for each in self.leaves.values()
            for key, leaf in each.items()
            if not isinstance(leaf, SymbolicTensor)
        }
        outer.update(self.survey.start_values().items())
        self.inputs = {
            key: each for key, each in outer.items() if key in used and each.requires_grad
        }
        self.shapes = {key: (cell_of(each).shape, each.dtype) for key, each in self.inputs.items()}
        self.watched: list[tuple[Tensor, int, list[Tensor]]] = []
        self.reach = Reach(outer, list(map(self._links, self.endings)))

    def _links(self, ending: survey.Ending) -> Links:
        recorded = {name: frozenset(self._leaves(ending, [name])) for name in ending.graphs}
        return dict.fromkeys(ending.arrays, frozenset[object]()) | recorded

    def surely_recording(self) -> set[object]:
        """After any step."""
        for each in self.endings:
            doubts = chain.from_iterable(map(history.doubts_about, each.graphs.values()))
            if not all(map(each.cut.is_own, doubts)):  # those of an inner loop
                return set()
        return self.reach.surely_recording()

    def is_asked_in_doubt(self) -> bool:
        asked = {self.tracked.get(key, key) for each in self.endings for key in each.cut.asked}  # type: ignore[call-overload]
        return bool(asked) and not asked <= self.reach.sure & self.surely_recording()

    def give_up(self) -> None:
        try:
            unsupported(_MAY_RECORD)
        except Unsupported as reason:
            sites.get().unroll(self.survey.body.site, reason)

    def _leaves(self, ending: survey.Ending, names: Iterable[str]) -> dict[object, Tensor]:
        """Where the graph of a path ends: by a column's name, or by the id of an outer tensor."""
        keys = {id(leaf): self.tracked.get(key, key) for key, leaf in ending.cut.leaves.items()}  # type: ignore[call-overload]
        found: dict[object, Tensor] = {}
        for leaf in graph_of(ending.graphs[name] for name in names):
            if not isinstance(leaf, Tensor):
                continue
            if id(leaf) in keys or not isinstance(leaf, SymbolicTensor):
                found[keys.get(id(leaf), id(leaf))] = leaf
            elif leaf.cell.root.serial < self.survey.born:
                unsupported("a gradient that leaves the body by an unknown way")
        return found

    def watch(self, outputs: dict[str, Tensor]) -> None:
        """Autograd refuses a saved tensor that has been written to. The body's graph has saved
        other tensors than those that later code writes to, so they are marked in their turn."""
        for tensor in self.survey.heap.tensors:
            self._watch(tensor, [each.cut.insides[id(tensor)] for each in self.endings])
        for key, held in [*outputs.items(), *self.inputs.items()]:
            self._watch(held, self._held_as(key))
        for name in {name for each in self.endings for name in each.written}:
            torch.autograd.graph.increment_version(self._held_as(name))

    def _held_as(self, name: object) -> list[Tensor]:
        holders = (held for each in self.endings for held in (each.graphs, each.cut.carried))
        return [held[name] for held in holders if name in held]  # type: ignore[index]

    def _watch(self, tensor: Tensor, insides: list[Tensor]) -> None:
        self.watched.append((tensor.detach(), private.version_of(tensor), insides))

    def solve(self, slopes: Sequence[Tensor | None]) -> list[Tensor | None]:
        for tensor, version, insides in self.watched:
            if private.version_of(tensor) != version:
                torch.autograd.graph.increment_version(insides)
        given = {n: array_of(slope) for n, slope in zip(self.outputs, slopes) if slope is not None}
        self.items = {name: array for name, array in given.items() if name in self.loop.blocks}
        # For floating point, the graph has the backward pass as further columns of the loop.
        self.starts, self.nexts = list(self.loop.starts), list(self.loop.nexts)
        pairs = zip(self.outputs, slopes, strict=True)
        self.starts += [(self._name(n), node_of(slope)) for n, slope in pairs if slope is not None]
        self.live = {name: array.shape for name, array in given.items() if name not in self.items}
        while True:  # a column that gets a gradient passes it on in the step before
            count = len(self.live)
            trees = self._backward_trees()
            if len(self.live) == count:
                break
        solution = Solution(
            self.survey.step, [self._column(n, given.get(n), trees) for n in self.live]
        )
        for fault, origin in self.loop.phases.faults(trees):
            trace().faults.append((solution.anywhere(self._reversed(fault)), origin))
        return [self._slope(key, solution, trees) for key in self.inputs]

    def _name(self, column: str) -> str:
        return loop_name(self.survey.serial, "d" + column.partition(".")[2])

    def _record(self, name: str, slope: Node) -> None:
        self.starts.append((name, survey.recast(slope, "accumulated", (ZERO,), slope.exact)))
        is_passed_on = slope.primitive == "carried"
        self.nexts.append((name, slope if is_passed_on else _accumulated(slope, ONE)))

    def _name_of_leaf(self, key: object) -> str:
        if isinstance(key, str):
            return self._name(key)
        return loop_name(self.survey.serial, f"g{key}")

    def _backward_trees(self) -> Trees:
        self.reached: set[object] = set()
        start, phases = self.loop.phases.trees
        later = {phase: mapped(tree, self._through) for phase, tree in phases.items()}
        return start and mapped(start, self._through), later

    def _through(self, path: Path) -> Paths:
        if path.value is None:
            return path._replace(faults={})
        attempt = partial(self._step, path.value)
        return explored(self.survey.serial, path.facts, attempt, path.sample)

    def _step(self, ending: survey.Ending) -> tuple[survey.Ending, dict[object, Array]]:
        """The gradient of each leaf of a path, from unknown gradients of what it leaves."""
        outputs, slopes, leaves = [], [], self.leaves[id(ending)]
        for name, output in ending.graphs.items():
            shape = cell_of(output).shape
            if name in self.items:
                slope = Array(shape, self.items[name].at((self.survey.step, *indices_of(shape))))
            elif name in self.live:
                slope = survey.unknown(self._name(name), "real", shape)
            else:
                continue
            outputs.append(output)
            slopes.append(made("carried", (self._name(name), []), slope, output.dtype))
        if not outputs or not leaves:
            return ending, {}
        try:
            found = torch.autograd.grad(
                outputs, list(leaves.values()), slopes, retain_graph=True, allow_unused=True
            )
        except Exception as error:
            unsupported(f"a backward pass that raises {describe(error)}")
        arrays = {}
        for (key, leaf), got in zip(leaves.items(), found, strict=True):
            if got is not None:
                array = array_of(got).expand(cell_of(leaf).shape)
                arrays[key] = _finite(array) if isinstance(key, str) else array
                self.reached.add(key)
                self._record(self._name_of_leaf(key), node_of(got))
                if isinstance(key, str):
                    self.live.setdefault(key, array.shape)
        return ending, arrays

    def _part(self, key: object, number: int, path: Path) -> SymTerm | None:
        if path.value is None:
            return None
        ending, arrays = path.value
        if key in arrays:
            return arrays[key].entry.parts[number]  # type: ignore[no-any-return]
        is_unset = key in self.survey.carried_names() and key not in ending.cut.carried
        return None if is_unset else FALSE if number else ZERO

    def _reversed(self, term: SymTerm) -> SymTerm:
        step = self.survey.step
        forward = self.loop.solution.resolved(term)
        return Rebinder({step.data[0]: lambda: step.args[0] - 1 - step})(forward)

    def _general(self, key: object, number: int, trees: Trees) -> SymTerm:
        term = self.loop.phases.combined(partial(self._part, key, number), trees)
        return self._reversed(term or (FALSE if number else ZERO))

    def _column(self, name: str, given: Array | None, trees: Trees) -> Column:
        shape = self.live[name]
        start = ZERO if given is None else _finite(given).entry.term
        return Column(self._name(name), "real", shape, start, self._general(name, 0, trees))

    def _slope(self, key: object, solution: Solution, trees: Trees) -> Tensor | None:
        shape, dtype = self.shapes[key]
        if key not in self.reached:
            return None
        if isinstance(key, str):
            total, times = Number(solution.final(self._name(key))), ONE
        else:
            value, bad = (self._general(key, number, trees) for number in (0, 1))
            bad = solution.anywhere(bad)
            flags = () if bad is FALSE else (bad, and_(bad, _WHICH), _WHICH)
            total, times = Number(solution.total(value), *flags), self.survey.run.length
        column = self._name_of_leaf(key), self.starts, self.nexts
        each = made("loop", column, Array(shape, total), dtype)
        # Added to a gradient from outside the loop, a part may move it by twice its own size.
        return stored(_accumulated(node_of(each), times * 2))


def _accumulated(total: Node, times: SymTerm) -> Node:
    parts, pending = [], [total]
    for node in pending:
        is_sum = node.primitive == "add" and getattr(node.keywords["alpha"], "value", None) == 1
        if is_sum and len(node.operands) == 2:
            pending += node.operands
        else:
            parts.append(node)
    return survey.recast(total, "accumulated", (times, *parts), total.exact)


def _finite(slope: Array) -> Array:
    run = trace()
    if slope.entry.bad is not FALSE:
        run.faults.append((survey.doubt_where(slope.entry.bad), Origin("", run.locate())))
    return slope.map(lambda x: x.value)
