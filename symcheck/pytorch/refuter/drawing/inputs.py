"""The inputs of one claim: which sizes to try, and a value for each parameter."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice, product
from random import Random
from typing import Any, NamedTuple

import torch
from torch import Tensor

from symcheck import exact
from symcheck.exact.domains import Empty, extent, shape_of
from symcheck.language import core
from symcheck.language.formats import FLOAT32, FORMATS
from symcheck.refute.inputs.shapes import Shapes
from symcheck.refute.inputs.survey import Survey
from symcheck.results import Example, Json
from symcheck.tensor.floats.analysis import Analysis
from symcheck.tensor.floats.claims import premises
from symcheck.tensor.floats.numbers import spans
from symcheck.tensor.floats.numbers.integers import span_of
from symcheck.tensor.floats.numbers.spans import Span

from ...comparing import large
from ..calls import Surroundings
from ..judging.enclosures import Enclosure
from ..judging.operations import Enclosed, Grid
from . import fills
from .fills import Palette

MOST_WRITTEN = 4096  # entries of a tensor; a longer one that repeats is written as its cycle
_LONGEST_CYCLE = 64
_LADDER = (5, 8, 17, 33, 70, 300, 1100, 4200, 17_000, 70_000, 1 << 20, 20_000_000)
_MOST_LADDER = 1100  # of a size that no hypothesis bounds
_MOST_SHAPES = 400

Leaf = core.ScalarType | core.FinType | core.AbstractType


class Input(NamedTuple):
    sizes: dict[str, int]
    values: dict[str, Any]  # tensors, in lists and tuples
    around: Surroundings = Surroundings()


def leaf_of(kind: core.Type) -> tuple[Any, tuple[int, ...]]:
    return (kind.item, shape_of(kind)) if isinstance(kind, core.TensorType) else (kind, ())


def mapped(change: Callable[..., Any], name: str, kind: core.Type, value: Any) -> Any:
    """With `change(name, kind, tensor)` in place of each tensor. A list's items share its name."""
    if isinstance(kind, core.ListType):
        return [mapped(change, name, kind.item, item) for item in value]
    if isinstance(kind, core.TupleType):
        keys = kind.fields or range(len(kind.items))
        return tuple(
            mapped(change, f"{name}.{k}", *each) for k, *each in zip(keys, kind.items, value)
        )
    return change(name, kind, value)


def typed(entries: Tensor, item: Leaf) -> Tensor:
    name = getattr(item, "name", "") if isinstance(item, core.ScalarType) else ""
    return entries.to({"Real": torch.float64, "bool": torch.bool}.get(name, torch.int64))


class Inputs:
    """`within` narrows every entry. Raises `Empty` for a claim over functions."""

    def __init__(
        self, claim: core.Claim, constants: Sequence[float], within: Span, is_plain: bool
    ) -> None:
        self.claim, self.within, self.is_plain = claim, within, is_plain
        self.header = exact.Program(replace(claim, body=core.Block((), core.Const(True))))
        self.survey = Survey(claim)
        self.shapes = Shapes(self.survey)
        self.names = [param.name for param in claim.params if param.name not in claim.sizes]
        own = (float(c) for c in self.survey.constants)
        self.constants = list(dict.fromkeys([*constants, *own]))
        self._palettes: dict[object, Palette] = {}
        self.analysis = Analysis()
        self.premises = premises.Premises(claim, {}, self.analysis)
        steps = list(claim.body.steps)
        first = next(
            (k for k, step in enumerate(steps) if isinstance(step, core.Assert)), len(steps)
        )
        self.premises.follow(steps[:first])

    def types(self, sizes: Mapping[str, int]) -> dict[str, core.Type]:
        return self.header.types(sizes)

    def palette(self, name: str, item: Leaf) -> Palette:
        bound = extent(item.size) if isinstance(item, core.FinType) else None
        if (name, bound) not in self._palettes:
            kind = item.name if isinstance(item, core.ScalarType) else "Nat"
            span = {"bool": spans.EITHER, "Nat": spans.NATURALS}.get(kind, spans.NUMBERS)
            if bound is not None and bound <= 0:
                raise Empty
            span = span.within(-math.inf, math.inf if bound is None else bound - 1)
            if grid := self.premises.leaves.get(name):
                span = (span & self.analysis.of(grid.entry).value).numbers
            usual = span & self.within
            format = FORMATS[item.dtype] if isinstance(item, core.FloatType) else FLOAT32
            self._palettes[name, bound] = Palette(
                usual if usual.pieces else span,
                format if kind == "Real" else None,
                self.constants,
                self.is_plain,
            )
        if not self._palettes[name, bound].span.pieces:
            raise Empty
        return self._palettes[name, bound]

    # Sizes.

    def entries(self, sizes: Mapping[str, int]) -> float:
        def count(kind: core.Type) -> int:
            if isinstance(kind, core.TupleType):
                return sum(map(count, kind.items))
            return (
                2 * count(kind.item)
                if isinstance(kind, core.ListType)
                else math.prod(leaf_of(kind)[1])
            )

        try:
            return sum(map(count, self.types(sizes).values()))
        except Empty:
            return math.inf

    def small(self, count: int) -> list[dict[str, int]]:
        return list(islice(self.shapes.ascending(), count))

    def empty(self) -> list[dict[str, int]]:
        edges = (shape.sizes for shape in self.shapes.edges(8))
        return [sizes for sizes in edges if self.shapes.admits(sizes)]

    @cached_property
    def large(self) -> list[dict[str, int]]:
        """At the hypotheses' bounds, around constants, and on the way there. Cheapest first."""
        names = self.claim.sizes
        floors = [{name: self.shapes.least(name, rank) for name in names} for rank in (0, 1)]
        steps = {name: self._steps(name) for name in names}
        found = [floor | {name: size} for floor in floors for name in names for size in steps[name]]
        tops = {name: [floors[0][name], *steps[name]][-1] for name in names}
        found += [{name: min(size, top) for name, top in tops.items()} for size in _LADDER]
        return self._cheapest_first(found)

    @cached_property
    def corners(self) -> list[dict[str, int]]:
        """Each size at its least or its greatest. What overflows anywhere mostly does there."""
        names = self.claim.sizes
        ends = [[self.shapes.least(name, 0), *self._steps(name)[-1:]] for name in names]
        return self._cheapest_first(
            dict(zip(names, at)) for at in islice(product(*ends), _MOST_SHAPES)
        )

    def _cheapest_first(self, shapes: Iterable[dict[str, int]]) -> list[dict[str, int]]:
        distinct = {tuple(sizes.values()): sizes for sizes in shapes if self.shapes.admits(sizes)}
        return sorted(distinct.values(), key=self.entries)

    def _steps(self, name: str) -> list[int]:
        most = span_of(self.premises.sizes[name], self.analysis.terms).high
        near = [int(c) + k for c in self.constants if c > 3 and c == int(c) for k in (0, 1, 2)]
        near += [2 * int(c) + 1 for c in self.constants if c > 3 and c == int(c)]
        ladder = [size for size in _LADDER if most < math.inf or size <= _MOST_LADDER]
        ends = [int(most)] if 0 <= most < math.inf else []
        return sorted({size for size in (*ladder, *near, *ends) if size <= min(most, 1 << 25)})

    # Values.

    def made(
        self,
        name: str,
        kind: core.Type,
        fill: Callable[[Palette, tuple[int, ...]], Tensor],
        rng: Random,
    ) -> Any:
        if isinstance(kind, core.FunctionType):
            raise Empty
        if isinstance(kind, core.ListType):
            return [self.made(name, kind.item, fill, rng) for _ in range(rng.choice((1, 2, 2, 3)))]
        if isinstance(kind, core.TupleType):
            keys = kind.fields or range(len(kind.items))
            return tuple(
                self.made(f"{name}.{k}", item, fill, rng) for k, item in zip(keys, kind.items)
            )
        item, shape = leaf_of(kind)
        return typed(
            fill(self.palette(name, item), shape) if math.prod(shape) else torch.zeros(shape), item
        )

    def opening(self, sizes: dict[str, int], number: int, rng: Random) -> Input:
        types = self.types(sizes)
        values = {
            name: self.made(name, types[name], lambda p, shape: p.opening(number, k, shape), rng)  # noqa: B023
            for k, name in enumerate(self.names)
        }
        return Input(sizes, values)

    def drawn(
        self,
        sizes: dict[str, int],
        rng: Random,
        kept: Mapping[str, Any],
        is_structured: bool = False,
    ) -> dict[str, Any]:
        types, values = self.types(sizes), dict(kept)

        def fill(palette: Palette, shape: tuple[int, ...]) -> Tensor:
            alike = [
                x
                for x in values.values()
                if isinstance(x, Tensor)
                and x.shape == shape
                and x.is_floating_point() == bool(palette.format)
            ]
            if alike and rng.random() < 0.3:
                return fills.related(palette, rng, rng.choice(alike))
            return fills.drawn(palette, rng, shape, is_structured)

        for name in self.names:
            if name not in kept:
                values[name] = self.made(name, types[name], fill, rng)
        return values

    def almost_equal(self, input: Input, names: Sequence[str], rng: Random) -> Input | None:
        """With two tensors alike but for one entry, which `x[:t] == y[:t]` is likely to allow."""
        tensors = {name: x for name in names if isinstance(x := input.values[name], Tensor)}
        for (_, x), (name, y) in combinations(tensors.items(), 2):
            if x.shape == y.shape and x.numel() > 1:
                entries, at = x.double().flatten().clone(), rng.randrange(x.numel())
                entries[at] += rng.choice((-1, 1))
                return self.changed(input, name, lambda *_: entries.view(x.shape))  # noqa: B023
        return None

    def changed(
        self, input: Input, name: str, change: Callable[[Palette, Tensor], Tensor]
    ) -> Input:
        def leaf(path: str, kind: core.Type, entries: Tensor) -> Tensor:
            item = leaf_of(kind)[0]
            if not entries.numel():
                return entries
            palette = self.palette(path, item)
            return typed(palette.fitted(change(palette, entries.double())), item)

        new = mapped(leaf, name, self.types(input.sizes)[name], input.values[name])
        return input._replace(values=input.values | {name: new})

    def cropped(self, input: Input, sizes: dict[str, int], keeps_start: bool) -> Input:
        """At smaller sizes. Raises `Empty`."""

        def leaf(_path: str, kind: core.Type, entries: Tensor) -> Tensor:
            item, shape = leaf_of(kind)
            pairs = list(zip(shape, entries.shape, strict=True))
            if any(new > old for new, old in pairs):
                raise Empty
            kept = entries[
                tuple(slice(new) if keeps_start else slice(old - new, old) for new, old in pairs)
            ]
            if isinstance(item, core.FinType) and extent(item.size) <= 0 < kept.numel():
                raise Empty
            return kept.clamp(max=extent(item.size) - 1) if isinstance(item, core.FinType) else kept

        types = self.types(sizes)
        values = {name: mapped(leaf, name, types[name], input.values[name]) for name in self.names}
        return Input(sizes, values, input.around)

    # Other forms of an input.

    def scope(self, input: Input) -> dict[str, Enclosed]:
        def leaf(_name: str, _kind: core.Type, entries: Tensor) -> Enclosed:
            return Grid(Enclosure(entries), entries.dim()) if entries.dim() else Enclosure(entries)

        types = self.types(input.sizes)
        known = {name: Enclosure(torch.tensor(size)) for name, size in input.sizes.items()}
        return known | {
            name: mapped(leaf, name, types[name], input.values[name]) for name in self.names
        }

    def write(self, input: Input) -> Example:
        types = self.types(input.sizes)
        values = {
            **{name: torch.tensor(size) for name, size in input.sizes.items()},
            **input.values,
        }
        return Example(
            dict(input.sizes), {name: _json(values[name], kind) for name, kind in types.items()}
        )

    def read(self, example: Example) -> Input:
        """Raises `ValueError`. A real becomes the nearest double."""
        values = self.header.read(example)
        types = self.types(example.sizes)

        def leaf(_name: str, kind: core.Type, value: Any) -> Tensor:
            item, shape = leaf_of(kind)
            if isinstance(value, exact.Blocks):
                return typed(large.tensor_of(value.map(_as_float)), item)
            entries = value.entries if isinstance(value, exact.Tensor) else [value]
            numbers = list(map(_as_float, entries))
            return typed(torch.tensor(numbers, dtype=torch.float64).reshape(shape), item)

        found = {name: mapped(leaf, name, types[name], values[name]) for name in self.names}
        return Input({name: example.sizes[name] for name in self.claim.sizes}, found)


def _as_float(value: exact.Value) -> float:
    return float(value.index if isinstance(value, exact.Abstract) else value)


def period_of(entries: Tensor) -> int | None:
    """After how many entries a tensor repeats, if that is soon."""
    flat = entries.flatten()
    for period in range(1, min(_LONGEST_CYCLE, len(flat) // 2) + 1):
        start = flat[: 4 * _LONGEST_CYCLE]
        if torch.equal(start[period:], start[:-period]) and torch.equal(
            flat[period:], flat[:-period]
        ):
            return period
    return None


def _json(value: Any, kind: core.Type) -> Json:
    if isinstance(kind, core.ListType):
        return [_json(item, kind.item) for item in value]
    if isinstance(kind, core.TupleType):
        items = list(map(_json, value, kind.items))
        return dict(zip(kind.fields, items, strict=True)) if kind.record else items
    item = leaf_of(kind)[0]

    def text(numbers: Any) -> Json:
        if isinstance(numbers, list):
            return list(map(text, numbers))
        if isinstance(item, core.AbstractType):
            return f"{item.name}#{numbers}"
        return numbers if isinstance(numbers, bool) else str(Fraction(numbers))

    if value.numel() > MOST_WRITTEN and (period := period_of(value)):
        return {"cycle": text(value.flatten()[:period].tolist())}
    return text(value.tolist())
