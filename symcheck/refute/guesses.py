"""Guesses at one shape: a random walk that keeps the hypotheses that it has met."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from random import Random

from symcheck.exact import Inputs, Stop, Value
from symcheck.exact.domains import Empty, belongs, extent, filled
from symcheck.language.core import ListType, TensorType, TupleType, Type
from symcheck.refute.draw import Draw
from symcheck.refute.judge import Found, Judge, Trial
from symcheck.refute.shapes import Shape

PATIENCE = 25  # steps with no hypothesis gained, before starting afresh
BLOCKS_COST = 20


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

    def run(self, trials: int, work: int, limit: int = 50_000) -> Found | None:
        """Stops once `work` is spent in all. `limit` is for each run."""
        judge = self.judge
        if not judge.has_inputs(self.shape.sizes):
            return None
        size = entries(judge.kind(self.shape.sizes), self.shape.length, self.draw)
        if size > limit:
            return None
        end = judge.work + work
        try:
            for number, trial in enumerate(islice(self._trials(limit), trials)):
                judge.spend(size)
                is_spent = judge.work > end and number >= min(2, trials // 8)
                if trial.found or not judge.names or is_spent:
                    return trial.found
        except (Empty, Stop):
            pass
        return None

    def _trials(self, limit: int) -> Iterator[Trial]:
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
            trial = judge.attempt(inputs, limit)
            if trial.met >= self.most:
                self.best, self.most = inputs, trial.met
            yield trial
            if trial.outcome.status == "unmet" and not self._suspects(trial):
                return  # only other sizes can meet it
            is_gain = held is None or trial.met > held.met or trial.outcome.status == "holds"
            stale = 0 if is_gain else stale + 1
            if held is None or trial.met >= held.met:
                current, held = values, trial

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
            twins = [v for v in current if chance < 0.2 and v is not current[k]]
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
