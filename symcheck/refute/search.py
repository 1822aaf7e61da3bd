"""The search for a counterexample: cheap rounds first, each one the same in every run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from random import Random
from typing import TYPE_CHECKING

from symcheck import clock
from symcheck.exact import Inputs, Stop, Undecided, Value
from symcheck.exact.domains import Empty, filled
from symcheck.language import core, hypotheses
from symcheck.refute import order
from symcheck.refute.draw import Draw
from symcheck.refute.guesses import Walk
from symcheck.refute.judge import MAX_STEPS, Found, Judge, OutOfTime
from symcheck.refute.literals import bindings
from symcheck.refute.shapes import Shape, Shapes
from symcheck.refute.shrink import Shrinker
from symcheck.refute.survey import Survey, mentions

if TYPE_CHECKING:
    from symcheck.refute.descent import Descent
    from symcheck.refute.models import Models

Attempts = Iterator[Found | None]

PEEK, GLANCE, LOOK, DIG = range(4)  # rounds of about 0.5, 2 and 40 ms; then each doubles
SMALL_EFFORT = 20_000  # of the solver
MAX_SETTLINGS = 60
NOWHERE = core.Place("", 1, 1, "")


class Search:
    """`proves` is a quick prover. It settles quantifiers, and spares searches that cannot succeed.
    `also` is a further test that a counterexample must pass."""

    def __init__(
        self,
        claim: core.Claim,
        proves: Callable[[core.Claim], bool] = lambda claim: False,
        also: Callable[[Inputs], bool] | None = None,
    ) -> None:
        self.claim = claim
        self.proves = proves
        self.judge = Judge(claim, self._settle, also)
        self.shapes = Shapes(self.judge.survey)
        self.rng = Random(0)
        self.round = PEEK  # the next one
        self.is_exhausted = False
        self._attempts: Attempts | None = None  # the rest of a round
        self._settlings = 0

    @cached_property
    def models(self) -> Models:
        from symcheck.refute.models import Models

        return Models(self.judge)

    @cached_property
    def descent(self) -> Descent:
        from symcheck.refute.descent import Descent

        return Descent(self.judge, self.rng)

    def find(
        self, deadline: float, last: int | None = None, pause: float = math.inf
    ) -> Found | None:
        """Goes on with the rounds up to `last`. On `clock.now`, the deadline
        costs the rest of a round, while after `pause` the next call takes the round up again."""
        self.judge.deadline = deadline
        with suppress(OutOfTime):
            while self._attempts or self._begin_round(last):
                attempts, self._attempts = self._attempts, None
                for found in attempts or ():
                    if found:
                        return found
                    if clock.now() > pause:
                        self._attempts = attempts
                        return None
                is_blind = self.round > DIG and self.judge.undecided > 0.98 * self.judge.tried
                self.is_exhausted = is_blind or not self.claim.variables
        return None

    def _begin_round(self, last: int | None) -> bool:
        number = self.round
        if self.is_exhausted or (last is not None and number > last):
            return False
        rounds = {PEEK: self._peek, GLANCE: self._glance, LOOK: self._look}
        self._attempts = rounds[number]() if number in rounds else self._dig(number - LOOK)
        self.round, self._settlings = number + 1, 0
        return True

    def smallest(self, found: Found, deadline: float, proved: core.Claim | None = None) -> Found:
        """`proved` is this claim with more hypotheses, if that is known to be true."""
        judge, also = self.judge, self.judge.also
        if also and judge.survey.is_wide:  # each run of real code is slow, so try the last alone
            try:
                judge.also = None
                best = self._shrunk(found, deadline, proved)
            finally:
                judge.also = also
            if best is found or also(best.inputs):
                return best
        return self._shrunk(found, deadline, proved)

    def _shrunk(self, found: Found, deadline: float, proved: core.Claim | None) -> Found:
        self.judge.deadline, self._settlings = deadline, 0
        shrinker = Shrinker(self.judge, found)
        with suppress(OutOfTime):
            shrinker.cut()
            if shrinker.key.sizes[0] and not self._holds_at_positive_sizes(proved):
                self._take_first(shrinker, self._look(edges=False))
            while self._take_first(shrinker, self._at_smaller_shapes(shrinker)):
                pass
            shrinker.simplify()
            if self._take_first(shrinker, self._with_plain_values(shrinker)):
                shrinker.simplify()
        self._settlings = 0
        return shrinker.best

    def searched(self) -> str:
        """What has been tried, for a reader."""
        judge = self.judge
        sizes = ", ".join(f"{name} up to {size}" for name, size in judge.largest.items())
        text = f"{judge.judged:,} input{'s' * (judge.judged != 1)}"
        return f"{text}, with {sizes}" if sizes else text

    # Finding.

    def _walk(self, shape: Shape, *, plain: bool = False) -> Walk:
        return Walk(self.judge, self.rng, shape, plain=plain)

    def _peek(self) -> Attempts:
        for rank, shape in enumerate(self.shapes.small(3)):
            walk = self._walk(shape, plain=True)
            if rank:
                walk.openings = []
            yield walk.run(4, 400)

    def _glance(self) -> Attempts:
        for shape in self.shapes.small(2) if self.judge.survey.is_wide else ():
            yield from self._walk(shape).spikes()
        yield from (self._walk(s, plain=True).run(6, 3000) for s in self.shapes.small(1))
        edges = self.shapes.edges(6)
        yield from (self._walk(shape, plain=True).run(4, 1000) for shape in edges)
        yield from (self._walk(s, plain=True).run(10, 1500) for s in self.shapes.small(5))

    def _look(self, *, edges: bool = True) -> Attempts:
        walks = [self._walk(shape) for shape in self.shapes.small(8)]
        trials, work = (
            (150, 12_000) if len(walks) == 1 and self.judge.survey.is_wide else (40, 4000)
        )
        yield from (walk.run(trials, work) for walk in walks)
        if edges:
            yield from (self._walk(shape).run(12, 1000) for shape in self.shapes.edges(16))
        yield from (self._solve(walk, SMALL_EFFORT) for walk in walks[:2])
        yield from (walk.run(6, 600, 3000) for walk in self._large(20_000))

    def _large(self, work: int) -> Iterator[Walk]:
        end = self.judge.work + work
        return map(self._walk, takewhile(lambda _: self.judge.work < end, self.shapes.large))

    def _dig(self, depth: int) -> Attempts:
        judge, scale = self.judge, 2 ** min(depth, 20)
        effort = min(SMALL_EFFORT * scale, 2_000_000)
        limit = min(250_000 * scale, MAX_STEPS)  # a type may have large literal sizes
        small = [self._walk(shape) for shape in self.shapes.small(4 + 2 * depth)]
        yield from (walk.run(30 * scale, 2500 * scale, limit) for walk in small)
        yield from (self._solve(walk, effort) for walk in small[: 3 + 2 * depth])
        if judge.survey.is_wide:  # blocks do not make a ramp, or labels that all differ
            for walk in small[:2]:
                walk.draw.is_dense = True
                yield walk.run(8 * scale, 10_000 * scale, limit)
        for walk in self._large(60_000 * scale):
            yield walk.run(12 * scale, 400 * scale, min(5000 * scale, limit // 10))
            is_in_reach = max([*walk.shape.sizes.values(), walk.shape.length]) <= 16 * depth
            if depth > 1 and is_in_reach and self.rng.random() < 0.4:
                yield self._solve(walk, SMALL_EFFORT)
        end = judge.work + 40_000 * scale
        while judge.work < end:
            walk = self._walk(self.shapes.random(self.rng, 2 + depth))
            judge.spend(100)
            yield walk.run(self.rng.choice((8, 30)), 2000 * scale)
            if walk.best is not None and self.rng.random() < 0.15:
                yield self.models.like(walk.best, SMALL_EFFORT)
            yield self._descend(walk, 3000 * (1 + depth))

    def _descend(self, walk: Walk, work: int) -> Found | None:
        with suppress(Stop, OverflowError):
            return self.descent.run(walk.best, walk.shape, work) if walk.best else None
        return None

    def _solve(self, walk: Walk, effort: int) -> Found | None:
        """Asks the solver at the form of the walk's best input, and with all lists alike."""
        if walk.best is None:
            return None
        forms = [walk.best]
        if self.shapes.has_lengths:
            with suppress(Empty):
                kind = self.judge.kind(walk.best)
                forms.insert(0, self.judge.inputs(walk.best, filled(kind, walk.shape.length)))
        return next(filter(None, (self.models.like(form, effort) for form in forms)), None)

    # Shrinking that needs a new search.

    def _holds_at_positive_sizes(self, proved: core.Claim | None) -> bool:
        if proved is not None:
            ours = {step.name for step in hypotheses(self.claim)}
            more = [step for step in hypotheses(proved) if step.name not in ours]
            if all(mentions(step.condition) <= set(proved.sizes) for step in more):
                covered = Shapes(Survey(proved))
                if all(map(covered.admits, islice(self.shapes.ascending(), 8))):
                    return True
        return self.proves(_at_positive_sizes(self.claim))

    def _take_first(self, shrinker: Shrinker, attempts: Iterable[Found | None]) -> bool:
        for found in filter(None, attempts):
            rival = Shrinker(self.judge, found)
            rival.cut()
            if shrinker.offer(rival.best):
                return True
        return False

    def _at_smaller_shapes(self, shrinker: Shrinker) -> Attempts:
        key = shrinker.key
        if key.sizes[0] == 0:
            lower = [
                sizes
                for sizes in islice(self.shapes.ascending(), 8)
                if order.size_key(list(sizes.values())) < key.sizes
            ]
            for rank, sizes in enumerate(lower):
                walk = self._walk(Shape(sizes, 2), plain=key.sizes[1] < 4)
                yield walk.run(24, 3000)
                if rank < 4:
                    yield self._solve(walk, SMALL_EFFORT)
                    yield from self._harder(walk)
        if max(key.sizes[2], default=0) > 2 or key.length > 1:
            yield from self._solved_after_cuts(shrinker)

    def _solved_after_cuts(self, shrinker: Shrinker) -> Attempts:
        """A cut that does not fail as it is may fail with other values."""
        seen = set()
        for inputs in islice(shrinker.reshaped(), 200):
            key = order.key(self.claim, inputs)
            sizes = {name: inputs[name] for name in self.claim.sizes}
            if key[:2] < shrinker.key[:2] and key[:2] not in seen and self.shapes.admits(sizes):
                seen.add(key[:2])
                walk = self._walk(Shape(sizes, key.length))
                yield walk.run(12, 2000, MAX_STEPS)
                if len(key.weights) > 4:
                    yield self.models.like(inputs, SMALL_EFFORT, "levels")
                if len(key.weights) <= 8:
                    yield self.models.like(inputs, SMALL_EFFORT)
                    yield from self._harder(walk)

    def _harder(self, walk: Walk) -> Attempts:
        """A counterexample that was hard to find earns a harder look at smaller sizes."""
        for _ in range(min(3 * (self.round - DIG), 8)):
            yield walk.run(30, 2000)
            if walk.best is not None:
                yield self.models.like(walk.best, SMALL_EFFORT, "levels")
            yield self._descend(walk, 4000)

    def _with_plain_values(self, shrinker: Shrinker) -> Attempts:
        """Fresh simple values can be out of reach of changes to one number at a time."""
        judge, inputs, key = self.judge, shrinker.best.inputs, shrinker.key
        if not key.irrationals and max(key.weights, default=0) <= order.weight(-2):
            return
        shape = Shape({name: inputs[name] for name in self.claim.sizes}, max(key.length, 1))
        draw, kind = Draw(self.rng, judge.survey, shape, plain=True), judge.kind(inputs)
        rival, end = Shrinker(judge, shrinker.best), judge.work + 8000
        while rival.improve((judge.inputs(inputs, draw.value(kind)) for _ in range(150)), end):
            pass
        yield rival.best

    # Quantifiers over infinite types.

    def _settle(self, node: core.Quantifier, kind: core.Type, scope: Inputs) -> list[Value]:
        self._settlings += 1
        self.judge.spend(3000)
        if self._settlings > MAX_SETTLINGS:
            raise _unsettled(node)
        return settle(node, kind, scope, self.proves, self.judge.deadline)


def settle(
    node: core.Quantifier,
    kind: core.Type,
    scope: Inputs,
    proves: Callable[[core.Claim], bool],
    deadline: float,
) -> list[Value]:
    """States that no value decides the quantifier here, and proves or refutes that."""
    place = node.place or NOWHERE
    usual = node.body if node.kind == "forall" else core.Prim("not", (node.body,))
    others = {name: value for name, value in scope.items() if name != node.name}
    body = core.Block((*bindings(others, node.body), core.Assert(usual, place)), core.Const(True))
    params = (core.Param(node.name, kind),)
    instance = core.Claim(node.kind, "theorem", (), params, body, (), "", place)
    if proves(instance):
        return []
    if found := Search(instance, proves).find(deadline, LOOK):
        return [found.inputs[node.name]]
    raise _unsettled(node)


def _unsettled(node: core.Quantifier) -> Undecided:
    return Undecided(f"`{node.kind}` could be neither witnessed nor ruled out", node.place)


def _at_positive_sizes(claim: core.Claim) -> core.Claim:
    positive = (
        core.Assume(f"0 < {name}", core.Prim("lt", (core.Const(0), core.Var(name))), claim.place)
        for name in claim.sizes
    )
    return replace(claim, body=replace(claim.body, steps=(*positive, *claim.body.steps)))
