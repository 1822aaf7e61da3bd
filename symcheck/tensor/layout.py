"""Strides for all sizes, which decide whether a new shape is a view, a copy or an error."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from .real.views import View
from .symbolic.arrays import Array, Shape, indices_of
from .symbolic.cases import current
from .symbolic.numbers import Number
from .symbolic.scalars import equal
from .symbolic.terms import ONE, ZERO, SymTerm, add, linear_in, mul, unknown


class Layout(NamedTuple):
    """The stride of an axis of length 1 means nothing."""

    strides: Shape
    doubts: tuple[SymTerm, ...] = ()  # open questions whose answers may change the strides


class Open(Exception):
    """The answer rests on a question that the case leaves open."""

    def __init__(self, question: SymTerm) -> None:
        self.question = question


UNKNOWN = unknown("bool", "a tensor's layout in memory")


def dense(shape: Shape, order: Sequence[int] | None = None) -> Layout:
    """With no gaps. `order` lists the axes from the outermost, which by default is the first."""
    axes = list(range(len(shape)) if order is None else order)
    inner = {axis: mul(*(shape[k] for k in axes[rank + 1 :])) for rank, axis in enumerate(axes)}
    return Layout(tuple(inner[axis] for axis in range(len(shape))))


def doubting(layout: Layout, doubts: Sequence[SymTerm]) -> Layout:
    answers = map(current.get().case.question, (*layout.doubts, *doubts))
    return Layout(
        layout.strides, tuple(dict.fromkeys(q for q in answers if isinstance(q, SymTerm)))
    )


def degeneracies(shape: Shape) -> list[SymTerm]:
    return [equal(extent, value) for extent in shape for value in (0, 1)]


def through(layout: Layout, shape: Shape, view: View) -> Layout:
    """The layout of a view that merges and splits no axes, such as a slice or a transpose."""
    offset = add(*map(mul, indices_of(shape), layout.strides))
    offset = view.read(Array(shape, Number(offset))).entry.term
    lines = [(ONE, ZERO) if i is ZERO else linear_in(offset, i) for i in indices_of(view.shape)]
    if any(line is None or line[0].free for line in lines):
        return doubting(dense(view.shape), [UNKNOWN])
    return Layout(tuple(line[0] for line in lines if line), layout.doubts)


def reshaped(layout: Layout, shape: Shape, new: Shape) -> Layout | None:
    """The layout of a view in the new shape, or None if that needs a copy. May raise `Open`."""
    case = current.get().case
    evident = _viewed(layout, shape, new, lambda condition: case.question(condition) is True)
    if evident is not None:
        return evident
    if _is_empty(shape):
        return dense(new)
    _settle(layout)
    return _viewed(layout, shape, new, _holds)


def is_contiguous(layout: Layout, shape: Shape) -> bool:
    """May raise `Open`."""
    axes = [axis for axis in zip(shape, layout.strides, dense(shape).strides) if axis[0] is not ONE]
    if not layout.doubts and all(stride is wanted for _, stride, wanted in axes):
        return True
    if _is_empty(shape):
        return True
    _settle(layout)
    return all(_holds(equal(got, wanted)) for n, got, wanted in axes if not _holds(equal(n, 1)))


def _holds(condition: SymTerm) -> bool:
    answer = current.get().case.question(condition)
    if isinstance(answer, SymTerm):
        raise Open(answer)
    return answer


def _is_empty(shape: Shape) -> bool:
    return any(_holds(equal(extent, 0)) for extent in shape)


def _settle(layout: Layout) -> None:
    for doubt in layout.doubts:
        _holds(doubt)


def _viewed(
    layout: Layout, shape: Shape, new: Shape, holds: Callable[[SymTerm], bool]
) -> Layout | None:
    """Neighbouring axes with no gap between them form a run, which the new axes may cut anew."""
    runs: list[tuple[SymTerm, SymTerm]] = []  # the length and stride of each, from the innermost
    for extent, stride in reversed(list(zip(shape, layout.strides, strict=True))):
        if holds(equal(extent, 1)):
            continue
        if runs and not layout.doubts and holds(equal(stride, mul(*runs[-1]))):
            runs[-1] = runs[-1][0] * extent, runs[-1][1]
        else:
            runs.append((extent, stride))
    strides: list[SymTerm] = []
    used = ONE  # the length of the new axes in the present run
    for extent in reversed(new):
        strides.append(used * (runs[0][1] if runs else ONE))
        used *= extent
        if len(runs) > 1 and holds(equal(used, runs[0][0])):
            runs, used = runs[1:], ONE
    return Layout(tuple(reversed(strides)), layout.doubts) if len(runs) <= 1 else None
