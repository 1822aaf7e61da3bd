"""Ways to make and to change a large tensor that has few blocks."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice
from random import Random

from symcheck.exact import Blocks, Tensor, Value
from symcheck.exact.blocks import LARGE, Runs, constant, in_blocks, joined
from symcheck.exact.reals.numbers import divide, sqrt, total

MAX_CELLS = 12  # of a small tensor that is stretched
MAX_COARSER = 40


def is_large(tensor: Tensor) -> bool:
    return isinstance(tensor, Blocks) or len(tensor.entries) > LARGE


def spiked(tensor: Tensor, value: Value, *, in_each_row: bool) -> Blocks:
    """With this value as its first entry, or as the first of each row."""
    rows = [(0, size if in_each_row else 1) for size in tensor.shape[:-1]]
    return in_blocks(tensor).with_box((*rows, (0, 1)), value)


def few(rng: Random, shape: Sequence[int]) -> tuple[int, ...]:
    """A small shape that can be stretched to this one."""
    while True:
        small = tuple(min(size, rng.choice((1, 2, 2, 3))) for size in shape)
        if math.prod(small) <= MAX_CELLS:
            return small


def stretched(small: Tensor, shape: tuple[int, ...], rng: Random) -> Blocks:
    """Its last position on each axis is repeated, or all of them are, about evenly."""
    is_even = rng.random() < 0.3

    def runs(item: Value, sizes: tuple[int, ...]) -> Value:
        if not sizes:
            return item
        rows = item.rows()
        step = sizes[0] // len(rows) if is_even else 1
        stops = [*accumulate([step] * (len(rows) - 1)), sizes[0]]
        return joined((stop, runs(row, sizes[1:])) for stop, row in zip(stops, rows, strict=True))

    return Blocks(shape, runs(small, shape))


def sprinkled(fill: Value, odd: Sequence[Value], shape: tuple[int, ...], rng: Random) -> Blocks:
    """Each odd value takes an entry, or a whole slice, mostly at an end, where indices point."""
    tensor = constant(shape, fill)
    for value in odd:
        share = rng.choice((0, 0.5))
        starts = [rng.choice((0, 0, 0, 1 % n, n - 1, rng.randrange(n))) for n in shape]
        box = [(0, n) if rng.random() < share else (k, k + 1) for k, n in zip(starts, shape)]
        tensor = tensor.with_box(tuple(box), value)
    return tensor


# Scalings, of each row along the last axis. A row that cannot be scaled stays as it is.


def _by_row(change: Callable[[Runs], list[Value]]) -> Callable[[Blocks], Blocks]:
    def changed(runs: Runs) -> Runs:
        is_row = type(runs.items[0]) is not Runs
        return Runs(runs.stops, change(runs) if is_row else list(map(changed, runs.items)))

    return lambda tensor: Blocks(tensor.shape, changed(tensor.runs))


def _total(row: Runs, term: Callable[[Value], Value]) -> Value:
    return total([term(item) * (stop - start) for start, stop, item in row.spans()])


def _summing_to_one(row: Runs) -> list[Value]:
    mass = _total(row, abs)
    return [divide(abs(item), mass) if mass else divide(1, row.stops[-1]) for item in row.items]


def _of_unit_length(row: Runs) -> list[Value]:
    length = sqrt(_total(row, lambda item: item * item))
    return [divide(item, length) for item in row.items] if length else row.items


def _centred(row: Runs) -> list[Value]:
    mean = divide(_total(row, lambda item: item), row.stops[-1])
    return [total([item, -mean]) for item in row.items]


SCALINGS = [_by_row(each) for each in (_summing_to_one, _summing_to_one, _of_unit_length, _centred)]


# Shrinking.


def resized(tensor: Blocks, shape: tuple[int, ...], start: int) -> Tensor:
    """An axis loses positions from `start`, or repeats its last. A small result is written out."""

    def runs(item: Value, sizes: tuple[int, ...]) -> Value:
        if not sizes:
            return item
        cut, lost = min(start, sizes[0]), max(item.stops[-1] - sizes[0], 0)
        stops = [stop if stop <= cut else max(cut, stop - lost) for stop in item.stops]
        stops[-1] = sizes[0]
        spans = Runs(stops, item.items).spans()
        return joined((stop, runs(row, sizes[1:])) for begin, stop, row in spans if begin < stop)

    result = Blocks(shape, runs(tensor.runs, shape))
    return result if math.prod(shape) > LARGE else Tensor(shape, result.entries)


def coarser(tensor: Tensor) -> Iterator[Blocks]:
    """The tensor with like neighbours joined, or with a run given to its neighbour."""

    def options(runs: Runs) -> Iterator[Runs]:
        stops, items = runs
        for k in range(len(items) - 1):
            rest = stops[:k] + stops[k + 1 :]
            yield from (Runs(rest, items[:gone] + items[gone + 1 :]) for gone in (k, k + 1))
        for k, item in enumerate(items):
            for other in options(item) if type(item) is Runs else ():
                yield Runs(stops, [*items[:k], other, *items[k + 1 :]])

    yield (merged := in_blocks(tensor))
    fill, patches = merged.patches()
    for box, value in patches[:4]:  # alone, and in the first corner
        corner = tuple((0, stop - start) for start, stop in box)
        yield from (constant(tensor.shape, fill).with_box(at, value) for at in (corner, box))
    for runs in islice(options(merged.runs), MAX_COARSER):
        yield in_blocks(Blocks(tensor.shape, runs))
