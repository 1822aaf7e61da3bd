"""What to tell the user of a goal that is left: a step that is missing, which they can assert."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..terms import Symbol, Term, bind, show
from ..terms import build as b
from .goals.context import Context, Effort, OutOfTime
from .goals.shapes import size

MAX_TRIED = 4
WIDTH = 600
CALLS = 60  # to the solver, for the goal once a step is granted


def missing_step(root: Context, goal: Term, labels: Mapping[Symbol, str]) -> str:
    """The smallest subgoal that holds on the samples, was not proved, and gives the goal."""
    search = root.search
    closed = dict.fromkeys(_closed(context, formula) for context, formula in search.unproved)
    named = [f for f in closed if f.free <= labels.keys() and size(f) < size(goal)]
    for step in sorted(named, key=size)[:MAX_TRIED]:
        search.limit = search.calls + CALLS
        try:
            if root.plausible(step) and root.assume(step).prove(goal, Effort.ALGEBRA):
                return _worded(show(step, labels, WIDTH))
        except OutOfTime:
            break
    return ""


def _closed(context: Context, formula: Term) -> Term:
    """A subgoal as a statement about the claim's own inputs."""
    for scope in reversed(context.chain()):
        if scope.count:
            formula = bind("all", scope.count, scope.index, formula)
        else:
            formula = b.implies(scope.assumption, formula)
    return formula


def _worded(step: str) -> str:
    if re.search(r"\.\.\.|@\(|\b(witness|first|list)\b", step):  # no spec can say these
        return f"the rest is proved, given this step: {step}"
    return f"the rest is proved, given this step: `assert {step}`. Put it first, and prove that"
