"""Inputs of a claim: those that meet its hypotheses, and random ones."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from symcheck.exact import Inputs
from symcheck.exact.domains import Empty
from symcheck.exact.quantifiers import give_up
from symcheck.language import core, hypotheses
from symcheck.refute.inputs.draw import Draw
from symcheck.refute.inputs.shapes import Shape
from symcheck.refute.judge import Judge


def denial(claim: core.Claim) -> core.Claim:
    """The claim that no input meets these hypotheses: its counterexamples are the examples."""
    steps = list(claim.body.steps)
    if sum(isinstance(step, core.Assume) for step in steps) == len(hypotheses(claim)):
        while steps and not isinstance(steps[-1], core.Assume):
            steps.pop()
    else:
        steps.append(core.Let("#rest", claim.body.result))
    steps.append(core.Assert(core.Const(False), claim.place))
    return replace(claim, body=core.Block(tuple(steps), core.Const(True)))


def samples(claim: core.Claim, count: int, seed: int = 0, largest: int = 3) -> Iterator[Inputs]:
    """Up to `count` random inputs. Their functions choose results as they are called."""
    judge, rng = Judge(claim, give_up), Random(seed)
    for _ in range(count):
        sizes = {name: rng.randint(0, largest) for name in claim.sizes}
        if judge.has_inputs(sizes):
            draw = Draw(rng, judge.survey, Shape(sizes, rng.randint(1, largest)))
            with suppress(Empty):
                yield judge.inputs(sizes, draw.value(judge.kind(sizes)))
