"""Numeric descent toward a failure, which is then rounded to exact numbers and replayed."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial
from random import Random

from symcheck.exact import Inputs, Program, Stop, Value
from symcheck.exact.reals.symbolic import whole
from symcheck.language.core import Type
from symcheck.refute.inputs.draw import Draw
from symcheck.refute.inputs.edits import is_integer, is_real, leaves, rewrite, with_leaves
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.inputs.structures import restored, structures_of
from symcheck.refute.judge import RUN_COST, Found, Judge, presume_none
from symcheck.refute.methods.approximate import Approximate, BlockwiseApproximate, Measured

Score = tuple[float, float]  # lower is nearer to a counterexample: hypotheses missed, then a gap
FAILS: Score = (-math.inf, 0)
USELESS: Score = (math.inf, 0)
DENOMINATORS = (1, 2, 4, 10, 30, 100, 1000, 10**4, 10**6, 10**9, 10**15)
MAX_STEPS = 100_000


class Descent:
    def __init__(self, judge: Judge, rng: Random) -> None:
        self.judge = judge
        self.rng = rng
        self.arithmetic = BlockwiseApproximate() if judge.survey.is_wide else Approximate()
        self.program = Program(judge.claim, self.arithmetic)

    def run(self, start: Inputs, shape: Shape, work: int) -> Found | None:
        """Takes random steps, keeps those that help, and lengthens them while they do."""
        judge, rng = self.judge, self.rng
        kind, exact = judge.kind(start), judge.values(start)
        structures = structures_of(exact, kind)
        self.arithmetic.softness = rng.choice((1e-9, 1e-9, 0.1, 1.0, 1000.0))
        self.draw = Draw(rng, judge.survey, shape, plain=True)
        point = rewrite(exact, kind, lambda x, of: float(x) if is_real(of) else x)
        self.leaves = leaves(point, kind)
        self.reals = [k for k, (_, of) in enumerate(self.leaves) if is_real(of)]
        if not self.leaves:
            return None
        here, score = [x for x, _ in self.leaves], self._score(start, point)
        stride, stale, end = 0.3, 0, judge.work + work
        before: list[Value] | None = None
        while score != FAILS and judge.work < end and stale < 40 + 8 * len(here):
            moved = self._onward(before, here) if before else self._step(here, stride)
            candidate = with_leaves(point, kind, moved)
            if any(structures) and rng.random() < 0.7:
                candidate = restored(candidate, kind, structures)
            new = self._score(start, candidate)
            is_better = new[0] < score[0] or (new[0] == score[0] and new[1] < score[1] * 0.9999)
            before, stale = (here, 0) if is_better else (None, stale + 1)
            stride = min(stride * 1.5, 3) if is_better else max(stride * 0.95, 1e-6)
            if new <= score:
                point, score = candidate, new
                here = [x for x, _ in leaves(point, kind)]
        if score != FAILS and score[1] > 1e-3:
            return None
        for denominator in DENOMINATORS:
            rounded = rewrite(point, kind, partial(_rounded, denominator))
            for values in [rounded, restored(rounded, kind, structures)][: 1 + any(structures)]:
                if found := judge.attempt(judge.inputs(start, values)).found:
                    return found
        return None

    def _score(self, sizes: Inputs, values: tuple[Value, ...]) -> Score:
        tally = Measured(MAX_STEPS, self.judge.deadline, presume_none)
        score = USELESS
        with suppress(OverflowError, Stop):
            outcome = self.program.run(self.judge.inputs(sizes, values), tally)
            if outcome.fails:
                score = FAILS
            elif outcome.status != "undecided" and not math.isnan(tally.gap):
                score = -tally.met, tally.gap
        self.judge.spend(RUN_COST + (tally.steps + len(self.leaves)) // 2)
        return score

    def _onward(self, before: list[Value], here: list[Value]) -> list[Value]:
        """The last step again, twice as far."""
        moved = list(here)
        for k in self.reals:
            moved[k] = 3 * here[k] - 2 * before[k]
        return moved

    def _step(self, here: list[Value], stride: float) -> list[Value]:
        rng, moved = self.rng, list(here)
        k = rng.randrange(len(here))
        kind = self.leaves[k][1]
        if is_integer(kind) and rng.random() < 0.8:
            jump = rng.choice((-1, 1)) * rng.choice((1, 1, 2, rng.randint(1, abs(here[k]) + 1)))
            moved[k] = here[k] + jump if here[k] + jump >= 0 or here[k] < 0 else 0
        elif not is_real(kind):
            moved[k] = self.draw.source(kind)()
        elif rng.random() < 0.12:
            moved[k] = rng.choice((0.0, 1.0, -here[k], here[rng.choice(self.reals)]))
        else:
            siblings = [j for j in self.reals if self.leaves[j][1] is kind]
            level = [j for j in siblings if here[j] == here[k]]
            group = rng.choice(([k], [k], level, siblings, self.reals))
            stride *= rng.choice((0.1, 1, 1, 5))
            common, is_relative = rng.gauss(0, stride), rng.random() < 0.5
            is_common = group is level or rng.random() < 0.3
            for j in group:
                change = common if is_common else rng.gauss(0, stride)
                moved[j] = here[j] * math.exp(change) if is_relative else here[j] + change
        return moved


def _rounded(denominator: int, scalar: Value, kind: Type) -> Value:
    if not isinstance(scalar, float):
        return scalar
    return whole(Fraction(scalar).limit_denominator(denominator)) if math.isfinite(scalar) else 0
