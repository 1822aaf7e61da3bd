"""The search for a counterexample: cheap rounds first, each one the same in every run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import takewhile
from random import Random
from typing import TYPE_CHECKING

from symcheck import clock, solver
from symcheck.exact import Inputs, Stop, Undecided, Value
from symcheck.exact.domains import Empty, filled
from symcheck.language import core
from symcheck.refute.inputs.literals import bindings
from symcheck.refute.inputs.shapes import Shape, Shapes
from symcheck.refute.judge import MAX_STEPS, Found, Judge, OutOfTime
from symcheck.refute.methods.guesses import Walk
from symcheck.terms.term import trim

if TYPE_CHECKING:
    from symcheck.refute.methods.descent import Descent
    from symcheck.refute.methods.models import Freedom, Models

Attempts = Iterator[Found | None]

PEEK, GLANCE, LOOK, DIG = range(4)  # rounds of about 0.5, 2 and 40 ms; then each doubles
SMALL_EFFORT = 20_000  # of the solver
MAX_EFFORT = 2_000_000
MAX_DOUBLINGS = 20
SOLVER_REACH = 16  # the largest size that the solver is asked about, for each depth
SOLVED_LARGE, SOLVED_RANDOM = 0.4, 0.15  # the share of such shapes that it is asked about
SHAPE_COST, SETTLING_COST = 100, 3000  # in the judge's steps
MAX_SETTLINGS = 60
BLIND = 0.98  # the share of inputs that cannot be judged, from which a search is given up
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
        self.seconds = 0.0  # that `find` has taken
        self._is_amid_a_proof = False
        self.is_exhausted = False
        self._attempts: Attempts | None = None  # the rest of a round
        self.settlings = 0  # quantifiers that were settled in this round

    @cached_property
    def _models(self) -> Models:
        from symcheck.refute.methods.models import Models

        return Models(self.judge)

    @cached_property
    def descent(self) -> Descent:
        from symcheck.refute.methods.descent import Descent

        return Descent(self.judge, self.rng)

    def find(
        self, deadline: float, last: int | None = None, pause: float = math.inf
    ) -> Found | None:
        """Goes on with the rounds up to `last`. On `clock.now`, the deadline
        costs the rest of a round, while after `pause` the next call takes the round up again."""
        self.judge.deadline, began = deadline, clock.now()
        try:
            return self._go_on(last, pause)
        except OutOfTime:
            return None
        finally:
            self.seconds += clock.now() - began

    @contextmanager
    def amid_a_proof(self) -> Iterator[None]:
        """Leaves the prover's terms and solvers as they are. Not for a claim with a quantifier,
        which may take a proof of its own."""
        self._is_amid_a_proof = True
        try:
            with solver.apart():
                yield
        finally:
            self._is_amid_a_proof = False

    def _go_on(self, last: int | None, pause: float) -> Found | None:
        while self._attempts or self._begin_round(last):
            attempts, self._attempts = self._attempts, None
            for found in attempts or ():
                if found:
                    return found
                if clock.now() > pause:
                    self._attempts = attempts
                    return None
            is_blind = self.round > DIG and self.judge.undecided > BLIND * self.judge.tried
            self.is_exhausted = is_blind or not self.claim.variables
        return None

    def _begin_round(self, last: int | None) -> bool:
        number = self.round
        if self.is_exhausted or (last is not None and number > last):
            return False
        rounds = {PEEK: self._peek, GLANCE: self._glance, LOOK: self.look}
        self._attempts = rounds[number]() if number in rounds else self._dig(number - LOOK)
        self.round, self.settlings = number + 1, 0
        return True

    def searched(self) -> str:
        """What has been tried, for a reader."""
        judge = self.judge
        sizes = ", ".join(f"{name} up to {size}" for name, size in judge.largest.items())
        text = f"{judge.judged:,} input{'s' * (judge.judged != 1)}"
        return f"{text}, with {sizes}" if sizes else text

    # Single tries.

    def walk(self, shape: Shape, *, plain: bool = False) -> Walk:
        return Walk(self.judge, self.rng, shape, plain=plain)

    def descend(self, walk: Walk, work: int) -> Found | None:
        with suppress(Stop, OverflowError):
            return self.descent.run(walk.best, walk.shape, work) if walk.best else None
        return None

    def solve(self, walk: Walk, effort: int = SMALL_EFFORT) -> Found | None:
        """Asks the solver at the form of the walk's best input, and with all lists alike."""
        if walk.best is None:
            return None
        forms = [walk.best]
        if self.shapes.has_lengths:
            with suppress(Empty):
                kind = self.judge.kind(walk.best)
                forms.insert(0, self.judge.inputs(walk.best, filled(kind, walk.shape.length)))
        return next(filter(None, (self.like(form, effort) for form in forms)), None)

    def like(
        self, inputs: Inputs | None, effort: int = SMALL_EFFORT, *freedoms: Freedom
    ) -> Found | None:
        """Asks the solver for a failing input of the same form."""
        if inputs is None:
            return None
        if not self._is_amid_a_proof:
            trim()
        return self._models.like(inputs, effort, *freedoms)

    # The rounds.

    def _peek(self) -> Attempts:
        for rank, shape in enumerate(self.shapes.small(count=3)):
            walk = self.walk(shape, plain=True)
            if rank:
                walk.openings = []
            yield walk.run(trials=4, work=400)

    def _glance(self) -> Attempts:
        for shape in self.shapes.small(count=2) if self.judge.survey.is_wide else ():
            yield from self.walk(shape).spikes()
        for shape in self.shapes.small(count=1):
            yield self.walk(shape, plain=True).run(trials=6, work=3000)
        for shape in self.shapes.edges(count=6):
            yield self.walk(shape, plain=True).run(trials=4, work=1000)
        for shape in self.shapes.small(count=5):
            yield self.walk(shape, plain=True).run(trials=10, work=1500)

    def look(self, *, edges: bool = True) -> Attempts:
        small = [self.walk(shape) for shape in self.shapes.small(count=8)]
        if len(small) == 1 and self.judge.survey.is_wide:  # as in Tensor[Real, 256, 768]
            yield small[0].run(trials=150, work=12_000)
        else:
            yield from (walk.run(trials=40, work=4000) for walk in small)
        for shape in self.shapes.edges(count=16) if edges else ():
            yield self.walk(shape).run(trials=12, work=1000)
        yield from map(self.solve, small[:2])
        for walk in self._large(work=20_000):
            yield walk.run(trials=6, work=600, steps=3000)

    def _large(self, work: int) -> Iterator[Walk]:
        end = self.judge.work + work
        return map(self.walk, takewhile(lambda _: self.judge.work < end, self.shapes.large))

    def _dig(self, depth: int) -> Attempts:
        """Small sizes, large ones, and random ones, with twice the work at each depth."""
        judge, scale = self.judge, 2 ** min(depth, MAX_DOUBLINGS)
        effort = min(SMALL_EFFORT * scale, MAX_EFFORT)
        steps = min(250_000 * scale, MAX_STEPS)  # a type may have large literal sizes
        small = [self.walk(shape) for shape in self.shapes.small(count=4 + 2 * depth)]
        yield from (walk.run(trials=30 * scale, work=2500 * scale, steps=steps) for walk in small)
        yield from (self.solve(walk, effort) for walk in small[: 3 + 2 * depth])
        if judge.survey.is_wide:  # blocks do not make a ramp, or labels that all differ
            for walk in small[:2]:
                walk.draw.is_dense = True
                yield walk.run(trials=8 * scale, work=10_000 * scale, steps=steps)
        steps = min(5000 * scale, steps // 10)
        for walk in self._large(work=60_000 * scale):
            yield walk.run(trials=12 * scale, work=400 * scale, steps=steps)
            size = max([*walk.shape.sizes.values(), walk.shape.length])
            if depth > 1 and size <= SOLVER_REACH * depth and self.rng.random() < SOLVED_LARGE:
                yield self.solve(walk)
        end = judge.work + 40_000 * scale
        while judge.work < end:
            walk = self.walk(self.shapes.random(self.rng, spread=2 + depth))
            judge.spend(SHAPE_COST)
            yield walk.run(trials=self.rng.choice((8, 30)), work=2000 * scale)
            if walk.best is not None and self.rng.random() < SOLVED_RANDOM:
                yield self.like(walk.best)
            yield self.descend(walk, work=3000 * (1 + depth))

    # Quantifiers over infinite types.

    def _settle(self, node: core.Quantifier, kind: core.Type, visible: Inputs) -> list[Value]:
        self.settlings += 1
        self.judge.spend(SETTLING_COST)
        if self.settlings > MAX_SETTLINGS:
            raise _unsettled(node)
        return settle(node, kind, visible, self.proves, self.judge.deadline)


def settle(
    node: core.Quantifier,
    kind: core.Type,
    visible: Inputs,
    proves: Callable[[core.Claim], bool],
    deadline: float,
) -> list[Value]:
    """States that no value decides the quantifier here, and proves or refutes that."""
    place = node.place or NOWHERE
    usual = node.body if node.kind == "forall" else core.Prim("not", (node.body,))
    others = {name: value for name, value in visible.items() if name != node.name}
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
