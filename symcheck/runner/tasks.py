"""What a worker is asked to do. Each function imports its part of the engine there."""

from __future__ import annotations

import importlib
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from symcheck.results import Example, Json, Result

from .errors import NoValue
from .worker import Channel

if TYPE_CHECKING:
    from symcheck.language.core import Claim, Expr, Type

Core = TypeVar("Core")

SECONDS = 10.0
TRACED_SECONDS = 30.0


@dataclass
class Subject(Generic[Core]):
    core: Core  # a claim or an expression
    root: str | None  # of its project, where traced code is looked for
    timeout: float | None  # None for the default


def import_nothing() -> None:
    """Prepares a worker that may need only a small part of the engine."""


def import_search() -> None:
    """Prepares a worker for `check`, while the parent is still reading."""
    importlib.import_module("symcheck.decide.checking")


def import_kernel() -> None:
    importlib.import_module("symcheck.decide.rechecking")


def check(
    subject: Subject[Claim],
    dropped: tuple[str, ...],
    where: str | None,
    needs: bool,
    explain: bool,
    channel: Channel,
) -> Result:
    from symcheck.decide import check

    timeout = _start(subject, channel)
    options = {"needs": needs, "explain": explain}
    return check(
        subject.core, dropped, where, timeout=timeout, progress=channel.progress, **options
    )


def recheck(subject: Subject[Claim], certificate: Json, solver: str, channel: Channel) -> Result:
    from symcheck.decide import recheck

    return recheck(subject.core, certificate, solver, _start(subject, channel))


def replay(
    subject: Subject[Claim], dropped: tuple[str, ...], example: Example, channel: Channel
) -> Result:
    from symcheck.decide import replay

    _start(subject, channel)
    return replay(subject.core, dropped, example)


def evaluate(subject: Subject[Expr], kind: Type | None, channel: Channel) -> str | NoValue:
    from symcheck.decide import evaluating

    _start(subject, channel)
    try:
        return evaluating.evaluate(subject.core, kind)
    except evaluating.NoValue as error:
        return NoValue(str(error))


def _start(subject: Subject[Any], channel: Channel) -> float:
    """Starts the task's clock, after torch's import if it needs that, and gives its limit."""
    from symcheck import pytorch

    default = SECONDS
    if pytorch.is_traced(subject.core):
        default = TRACED_SECONDS
        channel.spoil()
        pytorch.load()
        if subject.root is not None and sys.path[0] != subject.root:
            sys.path.insert(0, subject.root)
    channel.start_clock(subject.timeout or default)
    return subject.timeout or default
