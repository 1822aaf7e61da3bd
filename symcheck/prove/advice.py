"""What to tell the user of a goal that is left: the steps that are missing, to assert."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from ..algebra.matching import collected, quotient
from ..terms import Symbol, Term, bind, show
from ..terms import build as b
from .goals.context import Context, Effort, OutOfTime
from .goals.shapes import comparison, size

MAX_STEPS = 3
WIDTH = 600
CALLS = 100  # to the solver, for the goal once a step is granted
_WEIGHT = re.compile(r"\w\.[a-zA-Z_]\w*\(")  # of traced code, as in `head.proj.bias(i)`
_UNSPEAKABLE = re.compile(r"\.\.\.|@\(|'|\b(witness|first|list|lambda)\b")  # in a spec


def missing_steps(root: Context, goal: Term, labels: Mapping[Symbol, str]) -> str:
    """Grants the smallest subgoal that is left, and then the next, until the goal is proved."""
    search, granted, steps, is_enough = root.search, root, list[Term](), False
    with suppress(OutOfTime):
        step = _smallest(granted, goal, labels)
        while step and len(steps) < MAX_STEPS:
            steps.append(step)
            search.subgoals.clear()
            granted, search.limit = granted.assume(step), search.calls + CALLS
            granted.cache["samples"] = root.samples()
            is_enough = granted.prove(goal, Effort.ALGEBRA) is not None
            step = None if is_enough else _smallest(granted, goal, labels)
    return _worded([show(step, labels, WIDTH) for step in steps], is_enough) if steps else ""


def _smallest(base: Context, goal: Term, labels: Mapping[Symbol, str]) -> Term | None:
    """Of the parts and single terms that the search took the goal apart into."""
    left = [
        (size(formula), step)
        for context, formula in list(base.search.subgoals)
        if size(formula) < size(goal) and base in context.chain() and not context.find(formula)
        if (step := _closed(base, context, _undivided(formula))).free <= labels.keys()
        if context.samples() and context.plausible(formula)
    ]
    return min(left, key=lambda pair: pair[0])[1] if left else None


def _undivided(formula: Term) -> Term:
    """A term of a mean is compared as `x[i] / n`, where the user would write `x[i]`."""
    if (claim := comparison(formula)) is None:
        return formula
    gap = collected(claim.gap)
    powers = b.factors(b.primitive(gap)[1])
    return claim.about(quotient(gap, [(t, k) for t, k in powers if t.op == "inv" and t.sign]))


def _closed(base: Context, context: Context, formula: Term) -> Term:
    """A subgoal as a statement about the claim's own inputs."""
    for scope in reversed(context.chain()[len(base.chain()) :]):
        if scope.count:
            formula = bind("all", scope.count, scope.index, formula)
        else:
            formula = b.implies(scope.assumption, formula)
    return formula


def _worded(steps: list[str], is_enough: bool) -> str:
    these, them = ("this step", "it") if len(steps) == 1 else ("these steps", "them")
    head = f"the rest is proved, given {these}" if is_enough else f"the search stopped at {these}"
    if any(map(_WEIGHT.search, steps)):
        return f"{head}: {'; '.join(steps)}. To assert that, declare its weights with `state()`"
    if any(map(_UNSPEAKABLE.search, steps)):
        return f"{head}: {'; '.join(steps)}"
    asserts = ", ".join(f"`assert {step}`" for step in steps)
    return f"{head}: {asserts}. Put {them} first, and prove that"
