"""Guesses at one shape: a random walk that keeps the hypotheses that it has met."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from random import Random

from symcheck.exact import Blocks, Inputs, Stop, Value
from symcheck.exact.domains import Empty, belongs, extent, filled
from symcheck.exact.values import parts
from symcheck.language.core import ListType, TensorType, TupleType, Type
from symcheck.refute.inputs.draw import Draw, Growing
from symcheck.refute.inputs.edits import is_real
from symcheck.refute.inputs.large import spiked
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.judge import Found, Judge, Trial

PATIENCE = 25  # steps with no hypothesis gained, before starting afresh
BLOCKS_COST = 20
SPIKES = (1, 30, -30)
SPIKE_STEPS = 5000
RUN_STEPS = 50_000


def entries(kind: Type, length: int, draw: Draw) -> int:
    """Roughly how many scalars it takes to draw a value."""
    match kind:
        case TensorType():
            count = math.prod(max(extent(size), 1) for size in kind.shape)
            return BLOCKS_COST if draw.in_blocks(count) else count
        case ListType():
            return length * entries(kind.item, min(length, 3), draw)
        case TupleType():
            return sum(entries(item, length, draw) for item in kind.items)
    return 1


class Walk:
    """`best` is the latest input among those that met the most hypotheses."""

    def __init__(self, judge: Judge, rng: Random, shape: Shape, *, plain: bool = False) -> None:
        self.judge = judge
        self.rng = rng
        self.shape = shape
        self.draw = Draw(rng, judge.survey, shape, plain=plain)
        self.best: Inputs | None = None
        self.most = -1
        self.openings = [1, 0]  # at new sizes, inputs with this number throughout come first

    def run(self, *, trials: int, work: int, steps: int = RUN_STEPS) -> Found | None:
        """Stops once `work` is spent in all. `steps` bounds each run."""
        judge = self.judge
        if not judge.has_inputs(self.shape.sizes):
            return None
        size = entries(judge.kind(self.shape.sizes), self.shape.length, self.draw)
        if size > steps:
            return None
        if not self.draw.is_dense:  # stripes, once flattened, are thousands of blocks
            steps = min(steps, max(4 * work, SPIKE_STEPS))
        end = judge.work + work
        try:
            for number, trial in enumerate(islice(self._trials(steps), trials)):
                judge.spend(size)
                is_spent = judge.work > end and number >= min(2, trials // 8)
                if trial.found or not judge.names or is_spent:
                    return trial.found
        except (Empty, Stop):
            pass
        return None

    def _trials(self, steps: int) -> Iterator[Trial]:
        judge = self.judge
        kinds = judge.kind(self.shape.sizes).items
        openings = self.openings if self.openings and judge.is_new(self.shape.sizes) else []
        current: tuple[Value, ...] = ()
        held: Trial | None = None
        stale = 0
        while True:
            if openings:
                number = openings.pop(0)
                values = tuple(filled(kind, number) for kind in kinds)
            elif held is None or stale > PATIENCE:
                values, held = tuple(map(self.draw.value, kinds)), None
            else:
                values = self._next(current, kinds, held)
            inputs = judge.completed(judge.inputs(self.shape.sizes, values))
            trial = judge.attempt(inputs, steps)
            if trial.met >= self.most:
                self.best, self.most = inputs, trial.met
            yield trial
            if trial.outcome.status == "unmet" and not self._suspects(trial):
                return  # only other sizes can meet it
            is_gain = held is None or trial.met > held.met or trial.outcome.status == "holds"
            stale = 0 if is_gain else stale + 1
            if held is None or trial.met >= held.met:
                current, held = values, trial

    def spikes(self) -> Iterator[Found | None]:
        """Plain fills, then zeros with an entry that outweighs the rest where indices of 0 point.

        Random blocks seldom have the label and the logit that a cross-entropy needs."""
        judge, sizes = self.judge, self.shape.sizes
        with suppress(Empty, Stop):
            kinds = judge.kind(sizes).items if judge.has_inputs(sizes) else ()
            series = [[filled(kind, number) for kind in kinds] for number in (0, -1)]
            zeros = [filled(kind, int(is_real(kind))) for kind in kinds]
            for value, in_each_row, k in product(SPIKES, (True, False), range(len(kinds))):
                if isinstance(zeros[k], Blocks) and is_real(getattr(kinds[k], "item", kinds[k])):
                    tensor = spiked(zeros[k], value, in_each_row=in_each_row)
                    series.append([*zeros[:k], tensor, *zeros[k + 1 :]])
            for values in series if kinds else ():
                yield judge.attempt(judge.inputs(sizes, tuple(values)), SPIKE_STEPS).found

    def _suspects(self, trial: Trial) -> list[int]:
        """The positions of the values to change: those that a false hypothesis reads."""
        names = self.judge.names
        if trial.outcome.status != "unmet":
            return list(range(len(names)))
        reads = self.judge.survey.reads.get(trial.outcome.message, names)
        return [position for position, name in enumerate(names) if name in reads]

    def _next(
        self, current: tuple[Value, ...], kinds: tuple[Type, ...], held: Trial
    ) -> tuple[Value, ...]:
        rng, draw = self.rng, self.draw
        suspects = self._suspects(held)
        values = list(current)
        for k in rng.sample(suspects, rng.choice((1, 1, rng.randint(1, len(suspects))))):
            chance = rng.random()
            others = [
                value
                for value, kind in (zip(current, kinds, strict=True) if chance < 0.2 else ())
                if kind == kinds[k] or not any(isinstance(p, Growing) for p in parts(value))
            ]  # a function that is shared would gain rows of both types
            twins = [value for value in others if value is not current[k]]
            twins = [twin for twin in twins if belongs(twin, kinds[k])]
            if twins:
                twin = rng.choice(twins)
                values[k] = twin if rng.random() < 0.4 else draw.changed(twin, kinds[k])
            elif chance > 0.9:
                values[k] = filled(kinds[k], rng.choice((0, 0, 1, -1)))
            elif chance > 0.72:
                values[k] = draw.changed(values[k], kinds[k])
            else:
                values[k] = draw.value(kinds[k])
        return tuple(values)
