"""What a usage gives: the shapes of its results and weights, and where gradients go."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symcheck.pytorch.trials.data import Outcome, Output

from ..usage.domains import DOMAINS
from ..usage.signature import Axis, Part, Sizes, Usage, length
from ..usage.traits import NO_GRADIENT
from .hints import Uncallable
from .trying import attempt, draw, run

if TYPE_CHECKING:
    from symcheck.pytorch.trials.running import Callee

Runs = Sequence[tuple[Sizes, Sequence[Output]]]
LARGEST_OFFSET = 4  # as in `h - 2`, after a window of 3
MOST_FACTORS = 4


def measured(callee: Callee, usage: Usage, sizes: Sizes) -> Usage:
    """Raises `Uncallable` if it does not run at `sizes`."""
    varied = [sizes, *(sizes | {name: sizes[name] + 2} for name in usage.sizes)]
    outcomes = [(each, attempt(callee, usage, each)) for each in varied]
    first = outcomes[0][1]
    if first.kind != "returned":
        raise Uncallable(f"{usage} gave {first.message}")
    ran = [(each, outcome) for each, outcome in outcomes if outcome.kind == "returned"]
    usage = replace(
        usage,
        results=_parts(usage, [(each, outcome.values) for each, outcome in ran]),
        state=_parts(usage, [(each, outcome.state) for each, outcome in ran]),
        holds_tensors=first.holds_tensors,
        is_random=first.is_random,
        written=frozenset(k for k, slot in enumerate(usage.slots) if slot.name in first.written),
    )
    return _with_gradients(callee, usage, sizes, first)


def _parts(usage: Usage, runs: Runs) -> tuple[Part, ...]:
    parts = []
    for value in runs[0][1]:
        seen = [(sizes, {v.key: v.shape for v in values}.get(value.key)) for sizes, values in runs]
        shapes = [(sizes, shape) for sizes, shape in seen if shape is not None]
        ranks = {len(shape) for _, shape in shapes}
        axes: list[Axis | None] = [None]
        if len(shapes) == len(runs) and len(ranks) == 1:
            axes = [_axis(usage, [(s, shape[k]) for s, shape in shapes]) for k in range(*ranks)]
        found = None if None in axes else tuple(filter(None, axes))
        part = Part(value.key, found, value.item, value.has_gradient, value.is_buffer)
        parts.append(part if part.is_nameable else replace(part, shape=None))
    return tuple(parts)


def _axis(usage: Usage, seen: list[tuple[Sizes, int]]) -> Axis | None:
    """A formula that gives each of these lengths."""
    fits = (f for f in _formulas(usage, *seen[0]) if all(length(f, s) == n for s, n in seen))
    return next(fits, None)


def _formulas(usage: Usage, sizes: Sizes, wanted: int) -> Iterator[Axis]:
    yield str(wanted)
    yield from (axis for slot in usage.slots for axis in slot.shape)
    for count in range(1, MOST_FACTORS + 1):
        for names in itertools.combinations_with_replacement(usage.sizes, count):
            product = " * ".join(names)
            value = length(product, sizes)
            if wanted % value == 0:
                yield product if wanted == value else f"{wanted // value} * {product}"
            if count == 1 and abs(wanted - value) <= LARGEST_OFFSET:
                yield f"{product} + {wanted - value}"


def _with_gradients(callee: Callee, usage: Usage, sizes: Sizes, plain: Outcome) -> Usage:
    """An argument is left out if the code cannot take it with gradients, as for `.numpy()`."""
    arrays = draw(usage, sizes) or {}
    is_reached = any(value.has_gradient for value in plain.values)
    slots, traits = [], []
    for slot in usage.slots:
        is_differentiable = not DOMAINS[slot.domain].is_discrete and not (
            slot.is_number or slot.is_built
        )
        if is_differentiable:
            recording = arrays | {slot: arrays[slot]._replace(records=True)}
            outcome = run(callee, usage, sizes, recording)
            gradient = outcome.gradients.get(slot.name, "unsupported")
            is_differentiable = gradient != "unsupported"
            is_reached |= any(value.has_gradient for value in outcome.values)
            traits += [NO_GRADIENT + slot.path] * (gradient == "absent")
        slots.append(replace(slot, is_differentiable=is_differentiable))
    return replace(usage, slots=tuple(slots), traits=tuple(traits * is_reached))
