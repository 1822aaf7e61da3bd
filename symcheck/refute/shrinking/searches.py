"""The smallest counterexample: edits of the one in hand, and new searches at smaller sizes."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symcheck.language import core, hypotheses
from symcheck.refute.inputs import order
from symcheck.refute.inputs.draw import Draw
from symcheck.refute.inputs.shapes import Shape, Shapes
from symcheck.refute.inputs.survey import Survey, mentions
from symcheck.refute.judge import MAX_STEPS, Found, OutOfTime
from symcheck.refute.methods.guesses import Walk
from symcheck.refute.search import DIG, SMALL_EFFORT, Attempts, Search
from symcheck.refute.shrinking.shrinker import Shrinker

LEAST_SHAPES = 8  # that are searched again; the solver gets the first half
MAX_CUTS = 200
MAX_RETRIES = 8
FEW_NUMBERS, SOME_NUMBERS = 4, 8  # in an input
PLAIN_DRAWS, PLAIN_WORK = 150, 8000


def smallest(
    search: Search, found: Found, deadline: float, proved: core.Claim | None = None
) -> Found:
    """`proved` is the claim with more hypotheses, if that is known to be true."""
    judge, also = search.judge, search.judge.also
    if also and judge.survey.is_wide:  # each run of real code is slow, so try the last alone
        try:
            judge.also = None
            best = _shrunk(search, found, deadline, proved)
        finally:
            judge.also = also
        if best is found or also(best.inputs):
            return best
    return _shrunk(search, found, deadline, proved)


def _shrunk(search: Search, found: Found, deadline: float, proved: core.Claim | None) -> Found:
    search.judge.deadline, search.settlings = deadline, 0
    shrinker = Shrinker(search.judge, found)
    with suppress(OutOfTime):
        shrinker.cut()
        if shrinker.key.sizes.zeros and not _holds_at_positive_sizes(search, proved):
            _take_first(shrinker, search.look(edges=False))
        while _take_first(shrinker, _at_smaller_shapes(search, shrinker)):
            pass
        shrinker.simplify()
        if _take_first(shrinker, _with_plain_values(search, shrinker)):
            shrinker.simplify()
    search.settlings = 0
    return shrinker.best


def _holds_at_positive_sizes(search: Search, proved: core.Claim | None) -> bool:
    """Without `assume(hn=0 < n)` a theorem fails only at n = 0, so other sizes need no search."""
    claim = search.claim
    if proved is not None:
        ours = {step.name for step in hypotheses(claim)}
        more = [step for step in hypotheses(proved) if step.name not in ours]
        if all(mentions(step.condition) <= set(proved.sizes) for step in more):
            covered = Shapes(Survey(proved))
            if all(map(covered.admits, islice(search.shapes.ascending(), LEAST_SHAPES))):
                return True
    positive = (
        core.Assume(f"0 < {name}", core.Prim("lt", (core.Const(0), core.Var(name))), claim.place)
        for name in claim.sizes
    )
    body = replace(claim.body, steps=(*positive, *claim.body.steps))
    return search.proves(replace(claim, body=body))


def _take_first(shrinker: Shrinker, attempts: Iterable[Found | None]) -> bool:
    for found in filter(None, attempts):
        rival = Shrinker(shrinker.judge, found)
        rival.cut()
        if shrinker.offer(rival.best):
            return True
    return False


def _at_smaller_shapes(search: Search, shrinker: Shrinker) -> Attempts:
    key = shrinker.key
    if not key.sizes.zeros:
        least = islice(search.shapes.ascending(), LEAST_SHAPES)
        lower = [sizes for sizes in least if order.size_key(list(sizes.values())) < key.sizes]
        for rank, sizes in enumerate(lower):
            walk = search.walk(Shape(sizes, length=2), plain=key.sizes.total < FEW_NUMBERS)
            yield walk.run(trials=24, work=3000)
            if rank < LEAST_SHAPES // 2:
                yield search.solve(walk)
                yield from _harder(search, walk)
    if max(key.sizes.each, default=0) > 2 or key.length > 1:
        yield from _solved_after_cuts(search, shrinker)


def _solved_after_cuts(search: Search, shrinker: Shrinker) -> Attempts:
    """A cut that does not fail as it is may fail with other values."""
    seen = set()
    for inputs in islice(shrinker.reshaped(), MAX_CUTS):
        key = order.key(search.claim, inputs)
        sizes = {name: inputs[name] for name in search.claim.sizes}
        if key.form < shrinker.key.form and key.form not in seen and search.shapes.admits(sizes):
            seen.add(key.form)
            walk = search.walk(Shape(sizes, key.length))
            yield walk.run(trials=12, work=2000, steps=MAX_STEPS)
            if len(key.weights) > FEW_NUMBERS:
                yield search.like(inputs, SMALL_EFFORT, "levels")
            if len(key.weights) <= SOME_NUMBERS:
                yield search.like(inputs)
                yield from _harder(search, walk)


def _harder(search: Search, walk: Walk) -> Attempts:
    """A counterexample that was hard to find earns a harder look at smaller sizes."""
    for _ in range(min(3 * (search.round - DIG), MAX_RETRIES)):
        yield walk.run(trials=30, work=2000)
        yield search.like(walk.best, SMALL_EFFORT, "levels")
        yield search.descend(walk, work=4000)


def _with_plain_values(search: Search, shrinker: Shrinker) -> Attempts:
    """Fresh simple values can be out of reach of changes to one number at a time."""
    judge, inputs, key = search.judge, shrinker.best.inputs, shrinker.key
    if not key.irrationals and max(key.weights, default=0) <= order.weight(-2):
        return
    shape = Shape({name: inputs[name] for name in search.claim.sizes}, max(key.length, 1))
    draw, kind = Draw(search.rng, judge.survey, shape, plain=True), judge.kind(inputs)
    rival, end = Shrinker(judge, shrinker.best), judge.work + PLAIN_WORK
    while rival.improve((judge.inputs(inputs, draw.value(kind)) for _ in range(PLAIN_DRAWS)), end):
        pass
    yield rival.best
