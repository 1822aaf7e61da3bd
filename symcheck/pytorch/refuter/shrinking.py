"""Makes a failing input smaller and plainer, for as long as it fails in the same way."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import torch
from torch import Tensor

from symcheck import clock
from symcheck.exact.domains import Empty

from ..nested import tensors_in
from .calls import Surroundings
from .drawing.fills import Palette, cycle
from .drawing.inputs import Input
from .search import Outcome, Trials

_MOST_RUNS = 160
_MOST_SINGLY = 8  # entries of a tensor, each of which is made plainer by itself
_LARGEST_CUT = 1 << 22  # entries, beyond which one run takes seconds

Change = Callable[[Palette, Tensor], Tensor]


def smallest(trials: Trials, found: Outcome, deadline: float) -> Outcome:
    shrinker = _Shrinker(trials, found, deadline)
    if trials.inputs.entries(found.input.sizes) <= _LARGEST_CUT:
        with trials.active():
            shrinker.run()
    return shrinker.best


class _Shrinker:
    def __init__(self, trials: Trials, found: Outcome, deadline: float) -> None:
        self.trials, self.inputs, self.best, self.deadline = trials, trials.inputs, found, deadline
        self.runs = 0

    def offer(self, input: Input) -> bool:
        if self.runs >= _MOST_RUNS or clock.now() > self.deadline:
            return False
        self.runs += 1
        outcome = self.trials.confirmed(input, self.best.claim)
        if outcome.failure and self.best.failure and outcome.failure.kind == self.best.failure.kind:
            self.best = outcome
        return self.best is outcome

    def run(self) -> None:
        for around in (Surroundings(0, "zero"), Surroundings(0, self.best.input.around.weights)):
            if self.best.input.around != around and self.offer(
                self.best.input._replace(around=around)
            ):
                break
        self._each(_evenly, is_large=True)
        for name in self.best.input.sizes:
            self._cut(name)
        self._each(_evenly, is_large=False)
        self._each(_singly, is_large=False)

    def _each(self, changes: Callable[[Tensor], Iterator[list[Change]]], is_large: bool) -> None:
        """Of each list of changes, it keeps the first under which the input still fails."""
        for name in self.inputs.names:
            parts = tensors_in(self.best.input.values[name])
            if not parts or not parts[0].numel() or (is_large and parts[0].numel() <= _MOST_SINGLY):
                continue
            for options in changes(parts[0]):
                for change in options:
                    input = self.inputs.changed(self.best.input, name, change)
                    pairs = zip(
                        tensors_in(input.values[name]), tensors_in(self.best.input.values[name])
                    )
                    if all(torch.equal(*pair) for pair in pairs) or self.offer(input):
                        break

    def _is_offset(self, name: str) -> bool:
        """Whether no tensor is empty where this size is 0, as with the shape n + 1."""
        with suppress(Empty):
            cut = self.inputs.cropped(self.best.input, self.best.input.sizes | {name: 0}, True)
            return all(each.numel() for each in tensors_in(list(cut.values.values())))
        return False

    def _cut(self, name: str) -> None:
        """The least size that fails, if every greater one does too."""

        def fails_at(size: int) -> bool:
            sizes = self.best.input.sizes | {name: size}
            with suppress(Empty):
                ends = (True, False) if self.inputs.shapes.admits(sizes) else ()
                return any(
                    self.offer(self.inputs.cropped(self.best.input, sizes, end)) for end in ends
                )
            return False

        low = 0 if self._is_offset(name) else self.inputs.shapes.least(name, 0)
        probes = [low, low + 1]
        while low < (high := self.best.input.sizes[name]):
            size = min(probes.pop(0), high - 1) if probes else (low + high) // 2
            if not fails_at(size):
                low = size + 1


def _to_digits(entries: Tensor, digits: int) -> Tensor:
    scale = 10 ** (digits - 1 - entries.abs().clamp(min=1e-300).log10().floor())
    return ((entries * scale).round() / scale).nan_to_num(0)


_PLAINER: list[Callable[[Tensor], Tensor]] = [
    torch.zeros_like,
    torch.ones_like,
    torch.sign,
    *(partial(_to_digits, digits=digits) for digits in (1, 2, 3, 5)),
]


def _evenly(entries: Tensor) -> Iterator[list[Change]]:
    def repeating(period: int) -> Change:
        return lambda _, x: cycle(x.flatten()[:period].tolist(), tuple(x.shape))

    def filled(pick: Callable[[Tensor], Tensor]) -> Change:
        return lambda _, x: pick(x).expand(x.shape)

    fills = [filled(torch.max), filled(torch.min), repeating(2), repeating(3), repeating(8)]
    yield [lambda _, x: torch.zeros_like(x), *(fills if entries.numel() > 1 else ())]
    yield [lambda _, x, plain=plain: plain(x) for plain in _PLAINER[1:]]  # type: ignore[misc]


def _singly(entries: Tensor) -> Iterator[list[Change]]:
    def at(position: int, plain: Callable[[Tensor], Tensor]) -> Change:
        return lambda _, x: torch.where(
            torch.arange(x.numel()).reshape(x.shape) == position, plain(x), x
        )

    count = math.prod(entries.shape)
    for position in range(count) if 1 < count <= _MOST_SINGLY else ():
        yield [at(position, plain) for plain in _PLAINER]
