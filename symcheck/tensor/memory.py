"""Which tensors share entries. Reading gives a node of the graph, and writing replaces one."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import count
from weakref import WeakSet

from .graph import Node
from .layout import UNKNOWN, Layout
from .real.views import View
from .symbolic.arrays import Array, Shape, indices_of
from .symbolic.cases import current, decide, unsupported
from .symbolic.folds import fold
from .symbolic.numbers import Number, unmodelled
from .symbolic.scalars import and_, equal, not_
from .symbolic.terms import FALSE, SymTerm

SERIALS = count()  # of storages, by which a loop tells those that its body made


@dataclass(eq=False)
class Twins:
    """Storages of which one is a `reshape` of another, and so a view at some sizes alone."""

    members: WeakSet[Storage] = field(default_factory=WeakSet)
    questions: list[SymTerm] = field(default_factory=list)  # whose answers would tell
    are_from_loop: bool = False  # then a write to one makes the others unknown


@dataclass(eq=False)
class Storage:
    """The entries of a tensor that is no view."""

    node: Node
    layout: Layout
    twins: Twins | None = None
    read_only: str = ""  # what it is, if no write to it is modelled
    serial: int = field(default_factory=SERIALS.__next__)

    @property
    def root(self) -> Storage:
        return self

    @property
    def shape(self) -> Shape:
        return self.node.shape

    def read(self) -> Node:
        return self.node

    def shown(self, whole: Array) -> Array:
        return whole

    def write(self, node: Node) -> None:
        if self.read_only:
            unsupported(f"changing {self.read_only}")
        if self.twins and self.twins.are_from_loop:
            lost = unmodelled("writing to a tensor that a loop may have left under two names")
            for twin in self.twins.members:
                twin.node = replace(twin.node, exact=Array(twin.shape, lost))
        else:
            self.expect_no_twin()
        self.node = replace(node, strides=known_strides(self.layout))

    def expect_no_twin(self) -> None:
        if self.twins and len(self.twins.members) > 1:
            for question in self.twins.questions:
                answer(question)  # ends the run, and the next one knows which it is
            unsupported("changing a tensor that may or may not be a copy of another")


@dataclass(eq=False)
class Window:
    """The entries of a view. `made` is its node when it was made, of its first argument."""

    parent: Cell
    view: View
    made: Node
    layout: Layout

    @property
    def root(self) -> Storage:
        return self.parent.root

    @property
    def shape(self) -> Shape:
        return self.view.shape

    def read(self) -> Node:
        whole = self.parent.read()
        if self.made.args[0] is not whole:
            args = (whole, *self.made.args[1:])
            self.made = replace(self.made, args=args, exact=self.view.read(whole.exact))
        return self.made

    def shown(self, whole: Array) -> Array:
        """What this view would hold if its root held `whole`."""
        return self.view.read(self.parent.shown(whole))

    def write(self, node: Node) -> None:
        whole = self.parent.read()
        exact = self.view.write(whole.exact, node.exact)
        args = whole, self.read(), node
        self.parent.write(Node("write", args, {}, whole.dtype, exact, current.get().locate()))


Cell = Storage | Window


def known_strides(layout: Layout) -> Shape | None:
    return None if layout.doubts else layout.strides


def answer(question: SymTerm) -> bool:
    """Of a question about a layout."""
    return unsupported(UNKNOWN.data) if question is UNKNOWN else decide(question)


def twin_of(cell: Cell, node: Node, layout: Layout, question: SymTerm | None) -> Storage:
    twins = cell.root.twins = cell.root.twins or Twins()
    twin = Storage(node, layout, twins, cell.root.read_only)
    twins.are_from_loop = False
    twins.members.update((cell.root, twin))
    twins.questions += [] if question is None else [question]
    return twin


def may_share(first: Cell, second: Cell) -> bool:
    return first.root is second.root


def overlap(target: Cell, source: Cell, is_entrywise: bool) -> SymTerm:
    """Whether an in-place operation reads an entry that it also writes, as `x[1:] = x[:-1]` does.

    An operation that works entry by entry may read the very entry that it is writing."""
    if not may_share(target, source):
        return FALSE
    root = target.root.shape
    both = indices_of((*target.shape, *source.shape))
    here, there = both[: len(target.shape)], both[len(target.shape) :]
    axes = [Array(root, Number(coordinate)) for coordinate in indices_of(root)]
    pairs = [(target.shown(axis), source.shown(axis)) for axis in axes]
    if is_entrywise and all(first == second for first, second in pairs):
        return FALSE
    meets = and_(*(equal(first.at(here).term, second.at(there).term) for first, second in pairs))
    if is_entrywise and (target.shape, target.layout) == (source.shape, source.layout):
        meets = and_(meets, not_(and_(*map(equal, here, there))))
    return fold("any", both, meets)
