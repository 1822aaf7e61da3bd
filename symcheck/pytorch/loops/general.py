"""Runs a loop over a run of symbolic length."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import Origin, Unsupported
from symcheck.tensor.symbolic.terms import ONE, ZERO

from ..tracing.context import trace
from .closing import Closing
from .columns import Body
from .heap import variables
from .lists import ReadsBack, Unstable
from .series import Growing, Stretch, after, run_of
from .sites import sites
from .survey import Survey

_MOST_APART = 2  # of the first steps, which run by themselves until the state has settled
_WHERE = ", in a loop over a size,"


def stepped(
    run: Stretch, step: Callable[[Any], None], unread: tuple[str, ...], left: tuple[str, ...]
) -> Iterator[Any]:
    """Does all that it can by one general step. Gives the items that must run by themselves."""
    learnt = sites.get()
    body = Body(trace().locate(), step, variables(step, unread), variables(step, left), _stacked)
    runs, last = [run], []
    if body.site in learnt.last_apart and run.known_length() is None:
        runs, last = run_of(run.length - 1, run.item), [run.part(run.length - 1, ONE)]
    problem = learnt.unrolled.get(body.site)
    for apart in range(_MOST_APART + 1):
        if problem or not runs or runs[0].known_length() is not None:
            break
        try:
            _all_steps(runs[0], body, may_start_later=not apart)
            runs = []
        except Unstable as reason:
            if apart == _MOST_APART:
                problem = Origin(str(reason), body.site)
            else:
                yield runs[0].item(ZERO)
                runs = after(runs[0], ONE)
        except Unsupported as reason:
            learnt.unroll(body.site, reason)
    for each in (*runs, *last):
        yield from _one_by_one(each, problem)


def _one_by_one(run: Stretch, problem: Origin | None) -> Iterator[Any]:
    """So a loop that is not modelled can still be refuted at its small lengths."""
    if problem is None:
        return run.items()
    try:
        return run.items(problem.reason.removesuffix(_WHERE).rstrip(",") + _WHERE)
    except Unsupported as stop:
        stop.place = problem.place
        raise


def _all_steps(run: Stretch, body: Body, may_start_later: bool) -> None:
    reads: dict[int, bool] = {}
    while True:
        survey = Survey(run, body, reads)
        try:
            survey.complete()
        except ReadsBack as read:
            if read.args[0] not in map(id, survey.heap.lists):
                raise
            reads[read.args[0]] = read.args[1]
        else:
            return Closing(survey, may_start_later).finish()


def blocks_of(run: Stretch) -> list[torch.Tensor]:
    """The items of a run, on a new first axis: in one tensor, or in a few."""
    if run.stacked:
        return [run.stacked()]
    if run.known_length():
        return [torch.stack([item]) for item in run.items()]
    items = Growing(())
    for item in stepped(run, items.append, (), ()):
        items.append(item)
    if not all(each.stacked or each.known_length() for each in items.runs):
        raise TypeError("expected Tensor as element 0 in argument 0")
    return [part for each in items.runs for part in blocks_of(each)]


def _stacked(run: Stretch) -> torch.Tensor:
    return torch.cat(blocks_of(run))
