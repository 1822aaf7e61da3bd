"""The lists that a loop appends to. The items of all steps are stacked, leaf by leaf."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from symcheck.tensor.graph import Node
from symcheck.tensor.memory import Storage
from symcheck.tensor.symbolic.cases import unsupported
from symcheck.tensor.symbolic.terms import ONE, ZERO, SymTerm

from ..tracing.values.scalars import SYMBOLS, number_of, symbol
from ..tracing.values.tensors import SymbolicTensor, array_of, fresh
from .heap import MISSING
from .kinds import Held, Kind, Plain, Same, array_in, joined, kind_of
from .series import Growing, Stretch, viewer

_DTYPES = {bool: torch.bool, int: torch.int64, float: torch.float64}
_READING = "reading the earlier items of a list that is growing"


class Relearn(Exception):
    """The step has shown that it was entered with too narrow an idea of the state."""


class ReadsBack(BaseException):
    """The body reads the latest item of a list, so that must be carried."""


class Unstable(Exception):
    """The steps leave things of different kinds. After a step by itself, they may not."""


def parts_of(item: Any) -> tuple[Any, list[Any]]:
    """The structure of nested tuples, lists and dicts, and its leaves."""
    kind = type(item)
    if kind not in (list, dict, tuple) and not (issubclass(kind, tuple) and hasattr(kind, "_make")):
        return None, [item]
    pairs = list(map(parts_of, item.values() if kind is dict else item))
    structure = kind, tuple(item) if kind is dict else None, tuple(inner for inner, _ in pairs)
    return structure, [leaf for _, leaves in pairs for leaf in leaves]


def _assembled(structure: Any, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, inner = structure
    parts = [_assembled(each, leaves) for each in inner]
    return dict(zip(keys, parts)) if kind is dict else getattr(kind, "_make", kind)(parts)


def _as_tensor(leaf: Any) -> Tensor:
    if isinstance(leaf, Tensor):
        return leaf
    kind = leaf.node.kind if isinstance(leaf, SYMBOLS) else type(leaf)
    return fresh(array_in(leaf), _DTYPES[kind])  # type: ignore[arg-type]


@dataclass
class Growth:
    """`marks` has the slots by which a step knows the earlier ones: the length, the latest item."""

    items: Growing
    marks: SimpleNamespace
    reads_front: bool | None  # the end at which the body reads it, if any
    has_grown: bool = False
    at_front: bool | None = None
    structure: Any = MISSING
    kinds: tuple[Kind, ...] = ()
    earlier: tuple[Stretch, ...] = ()  # what the list held when the step began

    @classmethod
    def of(cls, items: Growing, reads_front: bool | None) -> Growth:
        marks = SimpleNamespace(length=symbol(int, items.length))
        if reads_front is not None:
            marks.latest = items[0 if reads_front else -1] if items else None
        return cls(items, marks, reads_front)

    def enter(self) -> None:
        if self.has_grown:
            length, ends = number_of(self.marks.length).term, self.reads_front
            latest, identity = getattr(self.marks, "latest", None), id(self.items)
            at_front = self.at_front

            def item(at: SymTerm) -> Any:
                sides = [side for side, end in ((False, length - 1), (True, ZERO)) if at is end]
                if not sides or (ends is not None and ends not in sides):
                    unsupported(_READING)
                if ends is None:
                    raise ReadsBack(identity, sides[-1] if at_front else sides[0])
                return latest

            self.items.runs = (Stretch(length, item),)
        self.earlier = self.items.runs

    def added(self) -> tuple[Stretch, ...]:
        """In this step."""
        runs, count = self.items.runs, len(self.items.runs) - len(self.earlier)
        if runs is self.earlier:
            return ()
        if not self.has_grown:
            self.has_grown = True
            raise Relearn
        at_front = count > 0 and runs[-1] is self.earlier[0]
        is_kept = count > 0 and runs[-1 if at_front else 0] is self.earlier[0]
        if not is_kept or self.at_front not in (None, at_front):
            unsupported("changing a list other than at one end")
        self.at_front, self.marks.length = at_front, symbol(int, self.items.length)
        if self.reads_front is not None:
            if self.reads_front != at_front:
                unsupported(_READING)
            self.marks.latest = self.items[0 if at_front else -1]
        return runs[:-1] if at_front else runs[1:]

    def learn(self, runs: tuple[Stretch, ...]) -> list[Any]:
        """The leaves of one item of each run."""
        found = []
        for run in runs:
            structure, leaves = parts_of(run.item(ZERO))
            kinds = tuple(Plain(bool) if type(each) is bool else kind_of(each) for each in leaves)
            if self.structure is not MISSING:
                both = tuple(map(joined, self.kinds, kinds))
                if structure != self.structure or None in both:
                    raise Unstable("appending items of different shapes or types")
                kinds = both  # type: ignore[assignment]
            if any(isinstance(k, Same) and not isinstance(k.value, str | None) for k in kinds):
                unsupported("appending an object that is no tensor or number")
            self.structure, self.kinds = structure, kinds
            found += leaves
        return found

    def blocks(
        self, runs: tuple[Stretch, ...], stack: Callable[[Stretch], Tensor]
    ) -> dict[int, Tensor]:
        """For each leaf of an item, those of this step on a new first axis."""

        def block(run: Stretch, number: int) -> Tensor:
            if run.stacked:
                return run.stacked()
            leaf = Stretch(run.length, lambda k: _as_tensor(parts_of(run.item(k))[1][number]))
            return leaf.item(ZERO).unsqueeze(0) if run.length is ONE else stack(leaf)

        numbers = [k for k, kind in enumerate(self.kinds) if not isinstance(kind, Same)]
        if not numbers:
            unsupported("appending an object that is no tensor or number")
        with torch.enable_grad():
            return {k: torch.cat([block(run, k) for run in runs]) for k in numbers}

    def finish(self, stacks: dict[int, SymbolicTensor]) -> None:
        """Adds the items of all steps, which are the rows of these tensors."""
        first, kinds, structure = next(iter(stacks.values())), self.kinds, self.structure
        views = {k: viewer(each, each.select) for k, each in stacks.items()}

        def leaf(number: int, kind: Kind, at: SymTerm) -> Any:
            if isinstance(kind, Same):
                return kind.value
            row = views[number](0, symbol(int, at))
            return kind.made(array_of(row)) if isinstance(kind, Plain) else row

        def item(at: SymTerm) -> Any:
            return _assembled(structure, (leaf(k, kind, at) for k, kind in enumerate(kinds)))

        is_one_tensor = structure is None and isinstance(kinds[0], Held)
        run = Stretch(first.cell.shape[0], item, (lambda: first) if is_one_tensor else None)
        runs = self.items.runs
        self.items.runs = (run, *runs) if self.at_front else (*runs, run)


def dtype_of(kind: Plain | Held) -> torch.dtype:
    return kind.dtype if isinstance(kind, Held) else _DTYPES[kind.type]


class Unwritable(Storage):
    """Stacked items, of which several may be one tensor."""

    def write(self, _node: Node) -> None:
        unsupported("writing to an item that a loop may have appended twice")
