"""Structures that hypotheses often ask for, and that random entries never have.

Each is a projection of a grid of numbers, exact or float, given row by row with its width.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from symcheck.exact import Blocks, Stop, Tensor, Value
from symcheck.exact.reals import numbers
from symcheck.exact.reals.notation import simplified
from symcheck.language.core import ListType, TensorType, TupleType, Type
from symcheck.refute.inputs.edits import is_real

Projection = Callable[[list[Value], int], list[Value]]


def _total(row: list[Value]) -> Value:
    return sum(row) if any(isinstance(x, float) for x in row) else numbers.total(row)


def _scaled(row: list[Value], by: Value) -> list[Value]:
    if not by:
        return row
    if isinstance(by, float):
        return [x / by for x in row]
    by, different = simplified(by), {id(x): x for x in row}
    quotients = {key: simplified(numbers.divide(x, by)) for key, x in different.items()}
    return [quotients[id(x)] for x in row]


def _by_row(change: Callable[[list[Value]], list[Value]]) -> Projection:
    return lambda grid, width: [
        x for start in range(0, len(grid), width) for x in change(grid[start : start + width])
    ]


def _by_column(project: Projection) -> Projection:
    def transposed(grid: list[Value], width: int) -> list[Value]:
        return [x for column in range(width) for x in grid[column::width]]

    return lambda grid, width: transposed(
        project(transposed(grid, width), len(grid) // width), len(grid) // width
    )


def _summing_to_one(row: list[Value]) -> list[Value]:
    sizes = [abs(x) for x in row]
    return _scaled(sizes, _total(sizes))


def _centred(row: list[Value]) -> list[Value]:
    [mean] = _scaled([_total(row)], float(len(row)) if isinstance(row[0], float) else len(row))
    return [x - mean for x in row]


def _of_unit_norm(row: list[Value]) -> list[Value]:
    square = _total([x * x for x in row])
    return _scaled(row, math.sqrt(square) if isinstance(square, float) else numbers.sqrt(square))


def symmetric(grid: list[Value], width: int) -> list[Value]:
    if len(grid) != width * width:
        return grid
    return [grid[min(i, j) * width + max(i, j)] for i in range(width) for j in range(width)]


def collapsed(grid: list[Value], width: int) -> list[Value]:
    return grid[:width] * (len(grid) // width)


def diagonal(grid: list[Value], width: int) -> list[Value]:
    return [x if k // width == k % width else 0 * x for k, x in enumerate(grid)]


def distribution(grid: list[Value], width: int) -> list[Value]:
    return _summing_to_one(grid)


ARRANGEMENTS: list[Projection] = [symmetric, collapsed, _by_column(collapsed), diagonal]
SCALINGS: list[Projection] = [
    distribution,
    _by_row(_summing_to_one),
    _by_column(_by_row(_centred)),
    _by_row(_centred),
    _by_row(_of_unit_norm),
    _by_column(_by_row(_summing_to_one)),
    _by_column(_by_row(_of_unit_norm)),
]


def _grids(value: Value, kind: Type) -> Iterator[tuple[list[Value], int]]:
    """The entries and the width of each real tensor or list that is not inside a list."""
    if isinstance(kind, TupleType):
        for item, item_kind in zip(value, kind.items, strict=True):
            yield from _grids(item, item_kind)
    elif isinstance(kind, TensorType) and is_real(kind.item):
        yield [] if isinstance(value, Blocks) else value.entries, value.shape[-1]
    elif isinstance(kind, ListType) and is_real(kind.item):
        yield value, len(value)


def structures_of(value: Value, kind: Type) -> list[list[Projection]]:
    """For each grid in a value, the structures that it seems to have."""

    def having(grid: list[Value], width: int) -> Iterator[Projection]:
        is_vector, rough = len(grid) == width, list(map(float, grid))
        for project in [SCALINGS[0], *SCALINGS[3:5]] if is_vector else ARRANGEMENTS + SCALINGS:
            if any(rough) and all(map(_is_near, project(rough, width), rough)):
                yield project

    try:
        return [list(having(grid, width)) for grid, width in _grids(value, kind)]
    except (OverflowError, Stop):
        return []


def _is_near(left: float, right: float) -> bool:
    return math.isclose(left, right, rel_tol=1e-9, abs_tol=1e-15)


def restored(value: Value, kind: Type, structures: list[list[Projection]]) -> Value:
    """A changed value, given back the structures that it had."""
    supply = iter(structures)

    def project(grid: list[Value], width: int) -> list[Value]:
        for projection in next(supply):
            with suppress(Stop):
                grid = projection(grid, width) if grid else grid
        return grid

    def visit(part: Value, part_kind: Type) -> Value:
        if isinstance(part_kind, TupleType):
            return tuple(map(visit, part, part_kind.items))
        if isinstance(part_kind, TensorType) and is_real(part_kind.item):
            if isinstance(part, Blocks):
                next(supply)
                return part
            return Tensor(part.shape, project(part.entries, part.shape[-1]))
        if isinstance(part_kind, ListType) and is_real(part_kind.item):
            return project(part, len(part))
        return part

    return visit(value, kind)
