"""Runs a loop over a run of symbolic length."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch

from symcheck.tensor.symbolic.cases import Unsupported
from symcheck.tensor.symbolic.terms import ONE, ZERO

from ..tracing.state import trace
from .closing import Closing
from .heap import variables
from .lists import ReadsBack, Unstable
from .series import Growing, Run, after
from .sites import sites
from .survey import Body, Survey

_MOST_APART = 2  # of the first steps, which run by themselves until the state has settled


def stepped(
    run: Run, step: Callable[[Any], None], unread: tuple[str, ...], left: tuple[str, ...]
) -> Iterator[Any]:
    """Does all that it can by one general step. Gives the items that must run by themselves."""
    body = Body(step, variables(step, unread), variables(step, left), _stacked)
    for apart in range(_MOST_APART + 1):
        if run.known_length() is not None:
            yield from run.items()
            return
        try:
            return _all_steps(run, body, may_start_later=not apart)
        except Unstable as reason:
            what = str(reason)
        except Unsupported as reason:
            if sites.get().is_stale:
                raise
            trace().stop = None
            return _give_up(run, str(reason), reason.place)
        if apart < _MOST_APART:
            yield run.item(ZERO)
            rest = after(run, ONE)
            if not rest:
                return
            (run,) = rest
    _give_up(run, what, trace().locate())


def _give_up(run: Run, what: str, place: Any) -> None:
    """Ends this run, for those of the small lengths. Each of them runs the loop as it is."""
    try:
        run.items(what if what.endswith(_WHERE) else f"{what.rstrip(',')}{_WHERE}")
    except Unsupported as stop:
        stop.place = place
        raise
    raise AssertionError("a length that is known needs no general step")


_WHERE = ", in a loop over a size,"


def _all_steps(run: Run, body: Body, may_start_later: bool) -> None:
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


def blocks_of(run: Run) -> list[torch.Tensor]:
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


def _stacked(run: Run) -> torch.Tensor:
    return torch.cat(blocks_of(run))
