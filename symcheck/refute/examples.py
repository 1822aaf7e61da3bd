"""Inputs of a claim: those that meet its hypotheses, and random ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from symcheck.exact import Inputs, Program
from symcheck.exact.domains import Empty
from symcheck.exact.quantifiers import give_up
from symcheck.language import core, hypotheses, walk
from symcheck.refute.inputs.draw import Draw
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.judge import Judge
from symcheck.results import Example

SAMPLES = 200


def denial(claim: core.Claim) -> core.Claim:
    """The claim that no input meets these hypotheses: its counterexamples are the examples."""
    body = claim.body
    if sum(isinstance(step, core.Assume) for step in body.steps) == len(hypotheses(claim)):
        steps = _to_last_hypothesis(body.steps)
    else:
        steps = (*body.steps, core.Let("#rest", body.result))
    return _of_steps(claim, (*steps, core.Assert(core.Const(False), claim.place)))


def meeting_hypotheses(claim: core.Claim) -> Iterator[Example]:
    """Random ones. None if it has no hypothesis, or one that calls traced code."""
    plain = [step for step in claim.body.steps if isinstance(step, core.Let | core.Assume)]
    bare = _of_steps(claim, _to_last_hypothesis(plain))
    if bare.body.steps and not walk.traced(bare):
        program = Program(bare)
        met = (each for each in samples(bare, SAMPLES) if program.run(each).status == "holds")
        yield from map(program.write, met)


def _to_last_hypothesis(steps: Sequence[core.Step]) -> tuple[core.Step, ...]:
    ends = (k + 1 for k, step in enumerate(steps) if isinstance(step, core.Assume))
    return tuple(steps[: max(ends, default=0)])


def _of_steps(claim: core.Claim, steps: tuple[core.Step, ...]) -> core.Claim:
    return replace(claim, body=core.Block(steps, core.Const(True)))


def samples(claim: core.Claim, count: int, seed: int = 0, largest: int = 3) -> Iterator[Inputs]:
    """Up to `count` random inputs. Their functions choose results as they are called."""
    judge, rng = Judge(claim, give_up), Random(seed)
    for _ in range(count):
        sizes = {name: rng.randint(0, largest) for name in claim.sizes}
        if judge.has_inputs(sizes):
            draw = Draw(rng, judge.survey, Shape(sizes, rng.randint(1, largest)))
            with suppress(Empty):
                yield judge.inputs(sizes, draw.value(judge.kind(sizes)))
