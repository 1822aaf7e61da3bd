"""Runs a claim or a model on floats as `source` would, but a block at a time."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Any

import torch

from symcheck import exact
from symcheck.exact.blocks import LARGE, Blocks, Runs, joined, paired
from symcheck.exact.errors import Unmet, Violated
from symcheck.exact.frames import MAX_STEPS, Code, Frame, Slots
from symcheck.exact.large.blockwise import Blockwise
from symcheck.language import core
from symcheck.refute.inputs.edits import is_real, rewrite

from ..standalone import runtime
from .source import NotRunnable

_OF_MATH = ("exp", "sin", "cos", "erf", "floor")
_RUNS = 3  # on each axis of a random tensor


class InFloats(Blockwise):
    """`call` gives the Python function for a traced call. The last `sides` compared are kept."""

    notes_sides = True

    def __init__(self, tolerant: bool, call: Callable[[core.Traced], Any] | None = None) -> None:
        super().__init__()
        self.call = call
        self.sides: dict[str, exact.Value] = {}
        self.operations |= {name: getattr(math, name) for name in _OF_MATH}
        self.operations |= {"mul": operator.mul, "pi": lambda: math.pi}
        self.partial_operations |= {name: getattr(math, name) for name in ("sqrt", "log", "asin")}
        self.partial_operations |= {"div": operator.truediv, "pow": runtime.power}
        self.folds |= {"sum": sum, "prod": math.prod}
        if tolerant:
            self.operations |= {"lt": runtime.less, "le": runtime.at_most, "eq": _equal}
            self.operations["distinct"] = lambda items: runtime.distinct(as_grids(items))

    def on_const(self, node: core.Const, slots: Slots) -> Code:
        if isinstance(node.value, Fraction) and node.value.denominator > 1:
            return lambda frame: float(node.value)
        return super().on_const(node, slots)

    def on_shown(self, node: core.Shown, slots: Slots) -> Code:
        code = self.compile(node.value, slots)

        def side(frame: Frame) -> exact.Value:
            self.sides[node.role] = value = code(frame)
            return value

        return code if node.role == "comparison" else side

    def on_traced(self, node: core.Traced, slots: Slots) -> Code:
        assert self.call
        function, args = self.call(node), self.several(node.args, slots)
        return lambda frame: as_values(function(*as_grids(args(frame))))


def run(code: Code, args: list[exact.Value], steps: int = MAX_STEPS) -> exact.Value:
    """Raises what the Python form would, or `NotRunnable`."""
    try:
        return code([exact.Tally(steps), *args])
    except Unmet as stop:
        raise runtime.Unmet(stop.message) from None
    except Violated as stop:
        raise AssertionError(stop.place and stop.place.text) from None
    except exact.Undefined as stop:
        raise AssertionError(stop.message) from None
    except exact.Undecided:
        raise NotRunnable from None


def _equal(left: exact.Value, right: exact.Value) -> bool:
    if isinstance(left, exact.Tensor):
        return left.shape == right.shape and all(_equal(*pair) for pair in paired(left, right))
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(_equal, left, right))
    return runtime.equal(left, right)


# Between blocks and the tensors of `runtime`.


def as_grids(value: exact.Value) -> Any:
    if isinstance(value, Blocks):
        return runtime.Grid(value.shape, runtime.Entries(tensor_of(value)))
    if isinstance(value, exact.Tensor):
        return runtime.Grid(value.shape, dict(zip(runtime.positions(value.shape), value.entries)))
    return type(value)(map(as_grids, value)) if isinstance(value, list | tuple) else value


def floated(value: exact.Value, kind: core.Type) -> exact.Value:
    return rewrite(value, kind, lambda entry, of: float(entry) if is_real(of) else entry)


def as_values(value: Any) -> exact.Value:
    if isinstance(value, runtime.Grid):
        if isinstance(value.entries, runtime.Entries):
            return blocks_of(value.entries.tensor)
        return exact.Tensor(value.shape, list(value.entries.values()))
    return type(value)(map(as_values, value)) if isinstance(value, list | tuple) else value


def tensor_of(blocks: Blocks) -> torch.Tensor:
    is_whole = all(isinstance(cell, int) for cell in blocks.cells)
    dtype = torch.int64 if is_whole else torch.float64
    return runtime.patched(torch.empty(blocks.shape, dtype=dtype), blocks.boxes())


def blocks_of(tensor: torch.Tensor) -> Blocks:
    def runs(part: torch.Tensor) -> Runs:
        differs = (part[1:] != part[:-1]).unsqueeze(-1).flatten(1).any(1)
        starts = (differs.nonzero().flatten() + 1).tolist()
        firsts = [0, *starts]
        items = part[firsts].tolist() if part.dim() == 1 else [runs(part[k]) for k in firsts]
        return Runs([*starts, len(part)], items)

    return Blocks(tuple(tensor.shape), runs(tensor.detach()))


def few_blocks(tensor: torch.Tensor, most: int) -> Blocks | None:
    """A large tensor as blocks, unless it has too many different entries for that to be short."""
    if tensor.numel() <= LARGE:
        return None
    flat = tensor.detach().flatten()
    changes = int((flat[1:] != flat[:-1]).sum())
    if changes > most * len(flat) // max(tensor.shape[-1], 4 * most):
        return None
    blocks = blocks_of(tensor)
    return blocks if len(blocks.patches()[1]) <= most else None


def random_grid(shape: list[int], entry: Callable[[], Any], random: Random) -> runtime.Grid:
    """Cut at random places, which differ from row to row, so that a misplaced entry shows."""

    def runs(sizes: list[int]) -> Any:
        if not sizes:
            return entry()
        cuts = random.sample(range(1, sizes[0]), min(_RUNS, sizes[0]) - 1)
        return joined((stop, runs(sizes[1:])) for stop in [*sorted(cuts), sizes[0]])

    grid: runtime.Grid = as_grids(Blocks(tuple(shape), runs(shape)))
    return grid
