"""Entries for a claim's inputs: corners, zeros, constants, spikes, cycles and noise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random

import torch
from torch import Tensor

from symcheck.language.formats import FLOAT32, Format
from symcheck.tensor.floats.numbers import spans
from symcheck.tensor.floats.numbers.rounding import held
from symcheck.tensor.floats.numbers.spans import Span

Shape = tuple[int, ...]

_USUAL = (0.0, 1.0, -1.0, 2.0, 0.5, -0.5, 3.0, -2.0)
_SIZES = (0.001, 0.01, 0.1, 5.0, 10.0, 12.0, 17.0, 20.0, 40.0, 100.0, 300.0, 1e3, 1e4, 1e10, 1e20)
_TINY = (1e-4, 1e-7, 1e-10, 1e-20, 1e-30)
_PERIODS = (2, 3, 8, 16)
_LARGEST_INTEGER = 1000
CORNERS = 6  # the openings that hold the ends of a range alone
OPENINGS = CORNERS + 1
_CLUSTER = (0, 3, 1, 5, 2, 6, 4)  # the distances of nearly equal entries, in units of their type


class Palette:
    """The numbers that one parameter's entries may be. Without a format they are integers."""

    def __init__(
        self, span: Span, format: Format | None, constants: Sequence[float], is_plain: bool
    ) -> None:
        """With `is_plain`, most are short fractions, with which float64 computes exactly."""
        largest = format.largest if format else max(_LARGEST_INTEGER, *map(abs, (0, *constants)))
        inside = span.within(-largest, largest)
        inside = inside if inside.pieces or format else span.finite.within(-(2.0**53), 2.0**53)
        self.span = held(format, inside) if format else inside
        self.format, self.is_plain, self._constants = format, is_plain, constants
        ends = [end for piece in self.span.pieces for end in piece]
        self.corners = self._allowed([*ends, 0.0]) or [0.0]
        self.usual = self._allowed(_USUAL) or self.corners

    @cached_property
    def notable(self) -> list[float]:
        """Near the code's constants and the type's limits. Most searches end before they ask."""
        format, constants, is_plain = self.format, self._constants, self.is_plain
        near = [c * (1 + step) for c in constants for step in (0, 2.0**-6, -(2.0**-6))]
        near += [c + step for c in constants if abs(c) >= 1 for step in (1, -1)]
        sizes = [*near, *_SIZES, *(_TINY if format and not is_plain else ())]
        if format and not is_plain:
            sizes += [
                format.least,
                format.least_normal,
                1 - format.unit,
                *(1 / c for c in constants if c),
            ]
        return self._allowed([sign * size for size in sizes for sign in (1, -1)]) or self.corners

    def _allowed(self, numbers: Sequence[float]) -> list[float]:
        nearest = self.format.nearest if self.format else lambda x: float(round(x))
        return list(dict.fromkeys(x for x in map(nearest, numbers) if self.span.has(x)))

    def fitted(self, entries: Tensor) -> Tensor:
        """Each moved to a number of the palette."""
        if not self.span.pieces:
            return entries
        entries = entries.double().nan_to_num(0).clamp(self.span.low, self.span.high)
        for (_, below), (above, _) in zip(self.span.pieces, self.span.pieces[1:]):
            moved = torch.where(entries < below / 2 + above / 2, entries.clamp(max=below), above)
            entries = torch.where((below < entries) & (entries < above), moved, entries)
        return (
            entries.to(getattr(torch, self.format.dtype)).double()
            if self.format
            else entries.round()
        )

    def number(self, rng: Random) -> float:
        source = rng.choice((self.corners, self.corners, self.usual, self.notable, None))
        if source:
            return rng.choice(source)
        low, high = rng.choice(self.span.pieces or [(0.0, 0.0)])
        share = rng.random()
        return low * share + high * (1 - share)

    def opening(self, number: int, position: int, shape: Shape) -> Tensor:
        """What is tried first at each shape. Sums are largest, and so worst, in the first ones."""
        low, high = (self.span.low, self.span.high) if self.span.pieces else (0.0, 0.0)
        if number == CORNERS:  # with all their digits in use, a difference of squares cancels
            centre, unit = max(low, high, key=abs) / math.sqrt(3), (self.format or FLOAT32).unit
            near = [centre * (1 + 2 * unit * (k + position)) for k in _CLUSTER]
            return self.fitted(cycle(near, shape))
        cycles = [
            [high],
            [high] * 7 + [low] if position % 2 else [high],
            [low, high],
            [min(self.corners, key=abs)],
            [low],
            [high] if position % 2 else [low],
        ]
        return cycle(cycles[number], shape, torch.float64 if self.format else torch.int64)


def cycle(numbers: Sequence[float], shape: Shape, dtype: torch.dtype = torch.float64) -> Tensor:
    count = math.prod(shape)
    once = torch.tensor(numbers, dtype=torch.float64).to(dtype)
    if len(numbers) == 1:
        return once[0].expand(shape)
    return once.repeat(-(-count // len(numbers)))[:count].reshape(shape)


def _noise(rng: Random, shape: Shape) -> Tensor:
    """From -1 to 1."""
    generator = torch.Generator().manual_seed(rng.getrandbits(32))
    return torch.rand(shape, generator=generator, dtype=torch.float64) * 2 - 1


def _constant(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    return cycle([palette.number(rng)], shape)


def _spike(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    """One entry, one row, one column or the diagonal differs from the rest."""
    entries, other = _constant(palette, rng, shape).clone(), palette.number(rng)
    if len(shape) > 1 and rng.random() < 0.2:
        entries.diagonal(0, -2, -1).fill_(other)
    elif entries.numel():
        at = [rng.choice((0, size - 1, rng.randrange(size), slice(None))) for size in shape]
        entries[tuple(at)] = other
    return entries


def _periodic(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    period = rng.choice(_PERIODS)
    return cycle([palette.number(rng)] * (period - 1) + [palette.number(rng)], shape)


def _mixed(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    options = torch.tensor(
        [palette.number(rng) for _ in range(rng.choice((2, 3, 8)))], dtype=torch.float64
    )
    return options[(_noise(rng, shape).abs() * len(options)).long().clamp(max=len(options) - 1)]


def _uniform(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    low, high = sorted((palette.number(rng), palette.number(rng)))
    if low == high or rng.random() < 0.5:
        scale = rng.choice((1, 3, 20, palette.span.size))
        low, high = max(palette.span.low, -scale), min(palette.span.high, scale)
    return (low / 2 + high / 2) + (high / 2 - low / 2) * _noise(rng, shape)


def _clustered(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    """Large beside their differences, as a variance fears them."""
    return _constant(palette, rng, shape) * (1 + _noise(rng, shape) * 2.0 ** -rng.randint(2, 22))


def _equal_rows(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    kept = rng.randrange(len(shape)) if shape else 0
    return _uniform(palette, rng, tuple(1 if k == kept else n for k, n in enumerate(shape))).expand(
        shape
    )


def _structured(palette: Palette, rng: Random, shape: Shape) -> Tensor:
    """What hypotheses often ask for: probabilities, an order, a permutation or a symmetry."""
    entries = _uniform(palette, rng, shape)
    if not shape or not entries.numel():
        return entries
    kind = rng.choice(("shares", "shares", "one", "sorted", "ranks", "symmetric"))
    if kind == "symmetric" and len(shape) > 1 and shape[-1] == shape[-2]:
        return torch.maximum(entries, entries.mT)
    if kind == "sorted":
        return entries.sort(descending=rng.random() < 0.5).values
    if kind == "ranks" or not palette.format:
        return _noise(rng, shape).argsort(-1).double()
    axis = rng.choice((1, -1)) if len(shape) > 2 else -1  # an image has its classes on axis 1
    weights = (_noise(rng, shape) + 1.5) / (4 * shape[axis]) * (kind == "shares")
    grid = 2.0 ** (shape[axis].bit_length() + 4)
    weights = (weights * grid).floor() / grid
    weights.select(axis, rng.randrange(shape[axis])).add_(1 - weights.sum(axis))
    return weights


_FILLS: Sequence[Callable[[Palette, Random, Shape], Tensor]] = (
    *(_constant, _constant, _spike, _spike, _periodic, _mixed, _mixed),
    *(_uniform, _uniform, _uniform, _clustered, _equal_rows, _structured),
)


def drawn(palette: Palette, rng: Random, shape: Shape, is_structured: bool = False) -> Tensor:
    entries = (_structured if is_structured else rng.choice(_FILLS))(palette, rng, shape)
    if palette.is_plain and not is_structured and rng.random() < 0.7:
        entries = torch.where(entries.abs() > 0.25, (entries * 8).round() / 8, entries)
    return palette.fitted(entries)


def related(palette: Palette, rng: Random, other: Tensor) -> Tensor:
    """Equal to another argument, opposite to it, or very near it."""
    unit = (palette.format or FLOAT32).unit
    near = 1 + _noise(rng, tuple(other.shape)) * unit * rng.choice((4, 64, 1024))
    return palette.fitted(other.double() * rng.choice((1, 1, -1, near, near)))


def nudged(palette: Palette, rng: Random, entries: Tensor) -> Tensor:
    shape = tuple(entries.shape)
    if rng.random() < 0.5:
        return palette.fitted(entries * (1 + _noise(rng, shape) * 2.0 ** -rng.randint(1, 20)))
    is_kept = _noise(rng, shape) < rng.choice((0, 0.8))
    return torch.where(is_kept, entries.double(), drawn(palette, rng, shape))


ORDINARY = spans.span([(-20.0, -0.001), (0.0, 0.0), (0.001, 20.0)])
