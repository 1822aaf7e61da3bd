"""Large tensors that are constant on blocks, such as zeros with one -1."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symcheck.exact.errors import Undecided
from symcheck.exact.values import Tensor, Value

LARGE = 256  # entries, above which a tensor is worth keeping as blocks
MAX_WRITTEN_OUT = 2_000_000

Box = tuple[tuple[int, int], ...]  # a start and a stop on each axis


class Runs(NamedTuple):
    """One axis. Each item lasts until its stop, and is an entry or the `Runs` of the next axis."""

    stops: list[int]
    items: list[Value]

    def spans(self) -> Iterator[tuple[int, int, Value]]:
        return zip([0, *self.stops], self.stops, self.items, strict=False)

    def at(self, position: int) -> Value:
        return self.items[bisect_right(self.stops, position)]


def is_same(left: Value, right: Value) -> bool:
    """A quick test, which may miss that two values are equal."""
    if left is right:
        return True
    if type(left) is type(right) is Runs:
        return left.stops == right.stops and all(map(is_same, left.items, right.items))
    return type(left) is type(right) in (int, Fraction, float) and left == right


def joined(pieces: Iterable[tuple[int, Value]]) -> Runs:
    """From each stop and its item. Neighbours that are the same become one run."""
    stops: list[int] = []
    items: list[Value] = []
    for stop, item in pieces:
        if items and is_same(items[-1], item):
            stops[-1] = stop
        else:
            stops.append(stop)
            items.append(item)
    return Runs(stops, items)


class Blocks(Tensor):
    """It has at least one entry. `entries` writes them all out, for code that knows no better."""

    __slots__ = ("_entries", "runs")

    def __init__(self, shape: tuple[int, ...], runs: Runs) -> None:
        self.shape, self.runs = shape, runs
        self._entries: list[Value] | None = None

    @property
    def entries(self) -> list[Value]:  # type: ignore[override]
        if self._entries is None:
            if math.prod(self.shape) > MAX_WRITTEN_OUT:
                raise Undecided(f"a tensor has more than {MAX_WRITTEN_OUT:,} entries to write out")
            self._entries = _written_out(self.runs)
        return self._entries

    @property
    def cells(self) -> list[Value]:
        return [value for _, value in self.boxes()]

    def boxes(self) -> Iterator[tuple[Box, Value]]:
        """Each block with its value, in the order of their first entries."""
        return _boxes(self.runs, ())

    def at(self, position: Sequence[int]) -> Value:
        item: Value = self.runs
        for index in position:
            item = item.at(index)
        return item

    def rows(self) -> list[Value]:
        rows: list[Value] = []
        for start, stop, item in self.runs.spans():
            rows += [Blocks(self.shape[1:], item) if self.shape[1:] else item] * (stop - start)
        return rows

    def map(self, change: Callable[[Value], Value]) -> Blocks:
        """The same blocks, with other values."""

        def mapped(item: Value) -> Value:
            is_axis = type(item) is Runs
            return Runs(item.stops, list(map(mapped, item.items))) if is_axis else change(item)

        return Blocks(self.shape, mapped(self.runs))

    def with_box(self, box: Box, value: Value) -> Blocks:
        return Blocks(self.shape, _with_box(self.runs, box, value))

    def patches(self) -> tuple[Value, list[tuple[Box, Value]]]:
        """The commonest value, and the blocks that have another."""
        boxes = list(self.boxes())
        keys = [v if isinstance(v, int | Fraction | float) else (id(v),) for _, v in boxes]
        counts: Counter[Value] = Counter()
        for key, (box, _) in zip(keys, boxes, strict=True):
            counts[key] += math.prod(stop - start for start, stop in box)
        [(usual, _)] = counts.most_common(1)
        others = [each for key, each in zip(keys, boxes, strict=True) if key is not usual != key]
        return boxes[keys.index(usual)][1], others

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tensor) or self.shape != other.shape:
            return False
        return all(left == right for left, right in paired(self, other))

    def __repr__(self) -> str:
        return f"Blocks({self.shape}, {self.runs})"


def constant(shape: tuple[int, ...], value: Value) -> Blocks:
    for size in reversed(shape):
        value = Runs([size], [value])
    return Blocks(shape, value)


def in_blocks(tensor: Tensor) -> Blocks:
    """The same tensor, which has an entry, in as few runs as a quick look finds."""

    def merged(item: Value) -> Value:
        if type(item) is Runs:
            return joined(zip(item.stops, map(merged, item.items), strict=True))
        return joined(enumerate(map(merged, item.rows()), 1)) if type(item) is Tensor else item

    return Blocks(tensor.shape, merged(tensor.runs if isinstance(tensor, Blocks) else tensor))


def paired(left: Tensor, right: Tensor) -> Iterator[tuple[Value, Value]]:
    """The values that two tensors of one shape have at the same positions."""

    def pairs(a: Value, b: Value) -> Iterator[tuple[Value, Value]]:
        if type(a) is not Runs:
            yield a, b
            return
        for stop in sorted({*a.stops, *b.stops}):
            yield from pairs(a.at(stop - 1), b.at(stop - 1))

    if type(left) is type(right) is Tensor:
        return zip(left.entries, right.entries, strict=True)
    return pairs(in_blocks(left).runs, in_blocks(right).runs)


def _written_out(runs: Runs) -> list[Value]:
    entries: list[Value] = []
    for start, stop, item in runs.spans():
        entries += (_written_out(item) if type(item) is Runs else [item]) * (stop - start)
    return entries


def _boxes(runs: Runs, outer: Box) -> Iterator[tuple[Box, Value]]:
    for start, stop, item in runs.spans():
        if type(item) is Runs:
            yield from _boxes(item, (*outer, (start, stop)))
        else:
            yield (*outer, (start, stop)), item


def _with_box(item: Value, box: Box, value: Value) -> Value:
    if not box:
        return value
    (start, end), inner = box[0], box[1:]
    return joined(
        (stop, _with_box(item.at(stop - 1), inner, value) if start < stop <= end else old)
        for stop in sorted({*item.stops, start, end} - {0})
        for old in [item.at(stop - 1)]
    )
