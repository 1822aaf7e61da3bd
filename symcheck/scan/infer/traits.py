"""Which properties survive some trial runs, and so are worth an attempt at a proof."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from symcheck.pytorch.trials.data import Array

from ..usage.signature import Sizes, Slot, Usage
from ..usage.traits import NEVER_NEGATIVE, ORDERLESS, SCALELESS, SYMMETRIC
from .trying import Arrays, draw, run

if TYPE_CHECKING:
    from symcheck.pytorch.trials.running import Callee

SAMPLES = 4
TOLERANCE = 1e-4
SCALES = (3.0, 2.0**-50)  # at the second, an `eps` shows


def traits(callee: Callee, usage: Usage, sizes: Sizes) -> list[str]:
    """They are said of the first result."""
    if usage.results[0].shape is None or usage.is_random:
        return []

    def value(arrays: Arrays) -> Sequence[float]:
        outcome = run(callee, usage, sizes, arrays)
        return outcome.values[0].entries if outcome.is_finite and outcome.values else [math.nan]

    def survives(change: Callable[[Arrays], Arrays]) -> bool:
        pairs = ((before, value(change(arrays))) for arrays, before in samples)
        return all(len(a) == len(b) and all(map(_is_close, a, b)) for a, b in pairs)

    drawn = filter(None, (draw(usage, sizes, seed) for seed in range(SAMPLES)))
    samples = [(arrays, value(arrays)) for arrays in drawn]
    found = []
    if all(entry >= 0 for _, entries in samples for entry in entries):
        found.append(NEVER_NEGATIVE)
    batched, pair, scaled = usage.batched, usage.pair, usage.scalable
    if batched and survives(lambda a: a | {slot: _rotated(a[slot]) for slot in batched}):
        found.append(ORDERLESS)
    if pair and survives(lambda a: a | {pair[0]: a[pair[1]], pair[1]: a[pair[0]]}):
        found.append(SYMMETRIC)
    if scaled and all(survives(partial(_scaled, scaled, factor)) for factor in SCALES):
        found.append(SCALELESS)
    return found


def _is_close(left: float, right: float) -> bool:
    return math.isclose(left, right, rel_tol=TOLERANCE, abs_tol=TOLERANCE**2)


def _rotated(array: Array) -> Array:
    row = math.prod(array.shape[1:])
    return array._replace(entries=[*array.entries[row:], *array.entries[:row]])


def _scaled(slots: Sequence[Slot], factor: float, arrays: Arrays) -> Arrays:
    entries = {slot: [factor * entry for entry in arrays[slot].entries] for slot in slots}
    return arrays | {slot: arrays[slot]._replace(entries=entries[slot]) for slot in slots}
