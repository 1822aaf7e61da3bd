"""Several claims about one function as one task, so that it is traced once for them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from symcheck.results import Result
from symcheck.runner.workers.pool import Stopped
from symcheck.runner.workers.worker import Channel, Isolated, Task


def in_turn(tasks: Sequence[Task | Isolated]) -> Isolated:
    """The tasks check claims about the same code."""
    isolated = cast(Sequence[Isolated], tasks)
    return replace(isolated[0], work=partial(_run, [each.work for each in isolated]))


def answers_in(answer: Any) -> list[Any]:
    """One for each task that was begun."""
    if not isinstance(answer, Stopped):
        return list(answer)
    done, progress = answer.partial or ([], None)
    return [*done, replace(answer, partial=progress)]


@dataclass
class _Relay:
    """A channel whose reports also hold the answers so far."""

    channel: Channel
    done: list[Any] = field(default_factory=list)

    def start_clock(self, seconds: float) -> None:
        self.channel.start_clock(seconds)

    def progress(self, partial: object) -> None:
        self.channel.progress((self.done, partial))


def _run(works: Sequence[Task], channel: Channel) -> list[Any]:
    relay = _Relay(channel)
    for work in works:
        relay.progress(None)
        relay.done.append(answer := work(cast(Channel, relay)))
        # With no graph, the code did what a trace cannot follow, and may have changed this process.
        if isinstance(answer, Result) and (not answer.graph or _is_moot(relay.done[0])):
            break
    return relay.done


def _is_moot(first: object) -> bool:
    return isinstance(first, Result) and first.verdict != "proved"
