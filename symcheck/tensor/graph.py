"""What a run of tensor code did, unsimplified: one node for each tensor that it made.

The graph has no writes. An in-place operation makes a new node, and a write through a view makes
a `write` node for the whole tensor. Besides the names of ATen's operations, a primitive is one of:

| Primitive | Arguments |
| --- | --- |
| `input` | Its name, and for a draw its distribution. Weights and state are inputs too. |
| `constant` | Its entries in row-major order, as the tensor holds them, or one entry for all. |
| `write` | A tensor, a view of that tensor, and what the view holds afterwards. |
| `one_hot` | The labels, and the number of classes. |
| `loop` | A name, and (name, node) pairs: before the first step, and after a step by each path. |
| `carried` | A name, and the nodes that its loop can read: what has that name before a step. |
| `accumulated` | How often at most, and parts: a sum in a loop's gradient, in any order. |
| `opaque` | Why only its exact value is known. |
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from symcheck.language.core import Place

from .symbolic.arrays import Array, Shape
from .symbolic.cases import current
from .symbolic.numbers import Number

PYTHON_NUMBER = "it is a Python number"  # as the reason of an `opaque` node, before its `Scalar`


@dataclass(frozen=True)
class Scalar:
    """A Python number that stands where a tensor may."""

    kind: type  # bool, int or float
    value: bool | int | float | None  # as Python holds it; None if it comes from sizes or entries
    exact: Number
    # For a float that Python computed from symbols: its last step, such as "sub" or "log".
    op: str = field(default="", compare=False, repr=False)
    operands: tuple[Scalar, ...] = field(default=(), compare=False, repr=False)


@dataclass(eq=False)
class Node:
    """The arguments are those of the operation's schema, with defaults filled in: a `Node` for a
    tensor, a `Scalar` for a number, a `SymTerm` for a size, lists of those, or plain options."""

    primitive: str  # as the table of rules names it: "exp", "max.dim"
    args: tuple[Any, ...]
    keywords: Mapping[str, Any]
    dtype: str  # as PyTorch names it: "bfloat16", "int64", "bool"
    exact: Array = field(repr=False)  # its value over the reals, which branches on data need
    place: Place = field(repr=False)  # the user's line
    strides: Shape | None = None  # None where they are not known for all sizes
    output: int = 0  # which result of the operation it is

    def __post_init__(self) -> None:
        if run := current.get(None):
            run.recorded.append(self)

    @property
    def shape(self) -> Shape:
        return self.exact.shape

    @property
    def operands(self) -> list[Node]:
        return list(_nodes_among([*self.args, *self.keywords.values()]))


def _nodes_among(values: Iterable[Any]) -> Iterator[Node]:
    for value in values:
        if isinstance(value, Node):
            yield value
        elif type(value) in (list, tuple):
            yield from _nodes_among(value)


def ancestors(roots: Iterable[Node]) -> list[Node]:
    """The roots and all that they were computed from, each after its operands."""
    found: dict[Node, None] = {}
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            found[node] = None
        elif node not in found:
            pending += [(node, True), *((each, False) for each in reversed(node.operands))]
    return list(found)
