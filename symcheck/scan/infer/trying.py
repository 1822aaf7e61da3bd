"""Runs a usage on drawn inputs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, Any

from symcheck.pytorch.trials.data import Array, Outcome

from ..usage.domains import ALONG_AN_AXIS, DOMAINS
from ..usage.signature import Sizes, Slot, Usage, length

if TYPE_CHECKING:
    from symcheck.pytorch.trials.running import Callee

MOST_ENTRIES = 200_000
BY_ROWS = (*ALONG_AN_AXIS, "boxes", "mask", "binary", "bits")
Arrays = dict[Slot, Array]


def draw(usage: Usage, sizes: Sizes, seed: int = 0) -> Arrays | None:
    """None if the sizes give a tensor that is empty or huge."""
    arrays = {}
    for position, slot in enumerate(usage.slots):
        shape = tuple(length(axis, sizes) for axis in slot.shape)
        bound = length(slot.bound, sizes)
        if math.prod(shape) > MOST_ENTRIES or min(*shape, bound, 1) < 1:
            return None
        if slot.domain == "selection" and bound > math.prod(shape):
            return None
        entries = _entries(slot.domain, shape, slot.axis, bound, 100 * seed + position)
        if slot.domain == "padded" and entries[1:]:
            entries = [slot.ignored, *entries[1:]]
        arrays[slot] = Array(shape, DOMAINS[slot.domain].dtype, entries, False, slot.name)
    return arrays


def run(callee: Callee, usage: Usage, sizes: Sizes, arrays: Arrays | None) -> Outcome:
    if arrays is None:
        return Outcome("raised", "no input has these sizes")
    built, keywords = dict(usage.built_with), dict(usage.called_with)
    for name, axis in usage.sized.items():
        (keywords if name in usage.of_the_call else built)[name] = length(axis, sizes)
    args = []
    for name, slots in usage.arguments.items():
        parts = [arrays[slot].entries[0] if slot.is_number else arrays[slot] for slot in slots]
        value: Any = parts[0] if slots[0].key is None else parts
        if isinstance(slots[0].key, str):
            value = {slot.key: part for slot, part in zip(slots, parts)}
        if slots[0].is_built:
            built[name] = value
        elif name in usage.keyword_only:
            keywords[name] = value
        else:
            args.append(value)
    return callee.run(built, args, keywords)


def attempt(callee: Callee, usage: Usage, sizes: Sizes, seed: int = 0) -> Outcome:
    """An overflow in float32 is a fault to find, and no sign of a wrong input: float64 decides."""
    arrays = draw(usage, sizes, seed)
    outcome = run(callee, usage, sizes, arrays)
    if arrays and outcome.kind == "returned" and not outcome.is_finite:
        wide = {s: a._replace(dtype="float64") if s.is_float else a for s, a in arrays.items()}
        outcome.is_finite = run(callee, usage, sizes, wide).is_finite
    return outcome


@lru_cache(maxsize=512)
def _entries(
    domain: str, shape: tuple[int, ...], axis: int, bound: int, seed: int
) -> Sequence[float]:
    rng, draw_row = Random(seed), DOMAINS[domain].draw
    if not shape or domain not in BY_ROWS:
        return draw_row(rng, math.prod(shape), bound)
    axis %= len(shape)
    entries: list[float] = []
    for _ in range(math.prod(shape[:axis])):
        rows = [draw_row(rng, shape[axis], bound) for _ in range(math.prod(shape[axis + 1 :]))]
        entries += itertools.chain.from_iterable(zip(*rows))
    return entries
