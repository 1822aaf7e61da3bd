"""What a slot may hold between two steps. A general step starts from an unknown of that kind."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch

from symcheck.tensor import layout
from symcheck.tensor.layout import Layout
from symcheck.tensor.loops.symbols import is_carried
from symcheck.tensor.symbolic.arrays import Array, Shape
from symcheck.tensor.symbolic.cases import current, decide
from symcheck.tensor.symbolic.drift import Drift, Grade
from symcheck.tensor.symbolic.numbers import number
from symcheck.tensor.symbolic.scalars import equal
from symcheck.tensor.symbolic.terms import TRUE, Sort, SymTerm, polynomial, subterms

from ..tracing.values.scalars import SYMBOLS, Node, number_of, symbol
from ..tracing.values.tensors import SymbolicTensor, array_of, cell_of, fresh, stored

_SORTS: dict[object, Sort] = {bool: "bool", int: "int", float: "real", torch.bool: "bool"}


@dataclass(frozen=True, eq=False)
class Same:
    """One object, such as None or a string."""

    value: Any


@dataclass(frozen=True)
class Counter:
    """An integer that each step moves by the same stride."""

    start: SymTerm
    stride: SymTerm

    def before(self, step: SymTerm) -> SymTerm:
        return self.start + self.stride * step


@dataclass(frozen=True)
class Plain:
    """A Python number."""

    type: type
    grade: Grade = Grade.EXACT
    shape: Shape = ()
    records = False

    @property
    def sort(self) -> Sort:
        return _SORTS[self.type]

    def made(self, array: Array) -> Any:
        if self.type is bool:
            return decide(array.entry.value)  # no symbol passes `flag is True`
        value = symbol(self.type, array.entry)
        if self.type is float:
            # After 1,075 steps of `t *= 0.5`, each exact by itself, `t` is 0.
            is_power = any(term.op == "repeated" for term in subterms(array.entry.term))
            value.node.drift = Drift(max(self.grade, Grade.LOOSE) if is_power else self.grade)
        return value


@dataclass(frozen=True)
class Held:
    """A tensor."""

    shape: Shape
    dtype: torch.dtype
    layout: Layout
    records: bool  # gradients

    @property
    def sort(self) -> Sort:
        return sort_of(self.dtype)

    def made(self, array: Array) -> SymbolicTensor:
        return stored(fresh(array, self.dtype).cell.read(), self.layout)


@dataclass(frozen=True)
class Group:
    """A tuple."""

    type: Any
    parts: tuple[Kind, ...]


Leaf = Same | Counter | Plain | Held
Kind = Leaf | Group


def sort_of(dtype: torch.dtype) -> Sort:
    return "real" if dtype.is_floating_point else _SORTS.get(dtype, "int")


def kind_of(value: Any) -> Kind:
    kind = type(value)
    if issubclass(kind, torch.Tensor):
        cell = cell_of(value)
        return Held(cell.shape, value.dtype, cell.layout, value.requires_grad)
    if kind in (int, float, *SYMBOLS):
        node = value.node if kind in SYMBOLS else Node(int, number(0)).wrap_float(value)
        kind, grade = node.kind, node.drift.grade
        is_exact = grade is Grade.EXACT and _only_adds(node.value.term)
        return Plain(kind, grade if is_exact or grade is Grade.FROM_TENSOR else Grade.LOOSE)
    if kind is tuple or (issubclass(kind, tuple) and hasattr(kind, "_make")):
        return Group(kind, tuple(map(kind_of, value)))
    return Same(value)


def _only_adds(term: SymTerm) -> bool:
    """As `t + 1.0` does to what the step began with. Enough steps of `t * 0.5` or `t + t`, each
    exact by itself, leave the range of floats."""
    if term.sort != "real":
        return True
    parts = [pair for pair in polynomial(term).items() if any(map(is_carried, pair[0]))]
    return len(parts) <= 1 and all(
        abs(factor) == 1 and [atom.op for atom in atoms] == ["input"] for atoms, factor in parts
    )


def joined(first: Kind, second: Kind) -> Kind | None:
    """A kind that covers both. It is `first` itself if that does."""
    match first, second:
        case Same(one), Same(other) if one is other or (
            type(one) is type(other) is str and one == other
        ):
            return first
        case (
            (Same(bool()) | Plain(type=builtins.bool)),
            (Same(bool()) | Plain(type=builtins.bool)),
        ):
            return first if isinstance(first, Plain) else Plain(bool)
        case Plain(), Plain() if first.type is second.type:
            return (
                first if first.grade in (second.grade, Grade.LOOSE) else Plain(float, Grade.LOOSE)
            )
        case Held(), Held() if first.dtype is second.dtype and same_shape(
            first.shape, second.shape
        ):
            how = first.layout if first.layout == second.layout else unknown_layout(first.shape)
            both = replace(first, layout=how, records=first.records or second.records)
            return first if both == first else both
        case Group(), Group() if first.type is second.type and len(first.parts) == len(
            second.parts
        ):
            parts = tuple(map(joined, first.parts, second.parts))
            if None not in parts:
                return first if parts == first.parts else Group(first.type, parts)  # type: ignore[arg-type]
    return None


def same_shape(first: Shape, second: Shape) -> bool:
    tests = (current.get().case.question(equal(*pair)) for pair in zip(first, second))
    return len(first) == len(second) and all(answer is True for answer in tests)


def unknown_layout(shape: Shape) -> Layout:
    return Layout(layout.dense(shape).strides, (layout.UNKNOWN,))


def leaves(kind: Kind) -> list[Leaf]:
    if isinstance(kind, Group):
        return [leaf for part in kind.parts for leaf in leaves(part)]
    return [kind]


def flat(kind: Kind, value: Any) -> list[Any]:
    """The part of a value of this kind for each leaf."""
    if isinstance(kind, Group):
        return [leaf for pair in zip(kind.parts, value, strict=True) for leaf in flat(*pair)]
    return [value]


def built(kind: Kind, values: Iterator[Any]) -> Any:
    if isinstance(kind, Group):
        parts = [built(part, values) for part in kind.parts]
        return getattr(kind.type, "_make", tuple)(parts)
    return next(values)


def array_in(value: Any) -> Array | None:
    if isinstance(value, torch.Tensor):
        return array_of(value)
    return Array((), number_of(value)) if type(value) in (bool, int, float, *SYMBOLS) else None


def is_infinite(kind: Kind, value: Any) -> bool:
    """As the start of a running maximum is. No unknown stands for that."""
    return any(
        each is not None and each.entry.bad is TRUE for each in map(array_in, flat(kind, value))
    )
